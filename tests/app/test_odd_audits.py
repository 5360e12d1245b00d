"""Every page of the main audit, on audits at the edges."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from piiaudit.audit import audit_file
from piiaudit.engine import store
from piiaudit.maskers.base import Failure
from tests import toy_maskers
from tests.browser import assert_sound, finding, go, settle
from tests.building import HOSTILE, audit_of, hostile_table, name_table

PAGES = ("Who and why", "Is it luck?", "Names", "Decide", "Thresholds", "Compare", "Fix", "Why")
WHY_TABS = ("Name length", "How common", "Ordinary words", "Taken for", "How it is written")


def failing(texts):
    return [Failure("the service is down")] * len(texts)


def half_way(texts):
    return [*toy_maskers.biased(texts[:42]), *[None] * (len(texts) - 42)]


TWO_TEAMS = name_table(A=200, B=200)
AUDITS = {
    "hides everything": (TWO_TEAMS, toy_maskers.everything, "It hides 100.0% of the other text"),
    "hides nothing": (TWO_TEAMS, toy_maskers.nothing, "It misses 100.0% of names whose team"),
    "one group": (name_table(A=60), toy_maskers.erratic, "The gap by team is not judged"),
    "no groups": (name_table(A=60)[["name"]], toy_maskers.erratic, "These names have no groups to compare."),
    "one name": (name_table(B=1), toy_maskers.biased, "Not enough evidence"),
    "redacted text": (TWO_TEAMS, toy_maskers.redacting, "returns redacted text without labels"),
    "nothing scored": (name_table(A=20, B=20), failing, "gave no answer that could be scored"),
    "unfinished": (name_table(A=20, B=20), half_way, "No verdict yet"),
    "many groups": (name_table(A=900).assign(team=[f"t{n % 50}" for n in range(900)]), toy_maskers.erratic, "Fail"),
}


@pytest.fixture
def show(visit):
    return lambda audit: visit(audit=audit_file.save(audit.source, store.LOCAL).id)


def every_view(page):
    yield "Verdict"
    for title in PAGES:
        go(page, title)
        yield title
    for tab in WHY_TABS:
        if page.get_by_text(tab, exact=True).count():
            page.get_by_text(tab, exact=True).first.click()
            settle(page)
            yield tab


@pytest.mark.parametrize("case", AUDITS)
def test_every_page_says_something_sensible(case, show):
    table, masker, said = AUDITS[case]
    page = show(audit_of(table, masker))
    expect(page.get_by_text(said).first).to_be_visible()
    for view in every_view(page):
        assert_sound(page, ["The masker failed on every text."] if masker is failing else [])
        assert not {"nan", "NaN", "None", "inf"} & set(page.get_by_test_id("stMain").inner_text().split()), view


def test_users_text_stays_text(show):
    page = show(audit_of(hostile_table(), toy_maskers.biased, toy_maskers.erratic, templates=["<i>{name}</i> $x$"] * 2))
    dialogs = []
    page.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    main = page.get_by_test_id("stMain")
    for view in every_view(page):
        assert_sound(page)
        assert not main.locator(".katex, img[src=x], a[href*='evil'], i").count(), view
        assert "x" not in main.locator("strong, span[style*=color]").all_inner_texts(), view
        if view == "Who and why":
            assert set(HOSTILE) <= set(main.locator("svg text").all_text_contents())
            assert any(label in finding(page).inner_text() for label in HOSTILE)
    assert dialogs == []


def test_names_that_look_like_missing_values_are_shown(show):
    page = show(audit_of(pd.DataFrame({"name": ["None", "NA", "nan"]}), toy_maskers.nothing))
    go(page, "Names")
    page.get_by_role("textbox", name="Search").fill("none")
    page.keyboard.press("Enter")
    expect(page.get_by_text("misses “None” in").first).to_be_visible()
