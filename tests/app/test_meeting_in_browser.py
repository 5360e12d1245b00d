"""A review meeting, from its own files to a recorded decision, with nothing lost on the way."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from piiaudit.audit.views import closed_list
from piiaudit.corpus.catalog import load_names
from piiaudit.corpus.model import Selection
from piiaudit.engine import store, uploads
from tests.browser import (
    assert_sound,
    choose,
    download,
    expand,
    finding,
    go,
    new_visitor,
    reload,
    save_offered_file,
    serve,
    set_number,
    settle,
    upload_bytes,
    write,
)
from tests.building import TEMPLATES

GAP, CEILING = "Largest gap between groups, in points", "Highest miss rate of any group, in %"


def button(page, name):
    return page.get_by_role("button", name=name).first


def click(page, name):
    button(page, name).click()
    settle(page)


def after_a_reload(page, title, words):
    expect(finding(page)).to_contain_text(words)
    settle(page)
    said = finding(page).inner_text()
    reload(page)
    expect(page.locator("h1")).to_have_text(title)
    expect(finding(page)).to_have_text(said)
    assert_sound(page)


def test_the_whole_path_with_a_reload_at_every_step(page, browser, tmp_path):
    table = load_names("census-first", Selection(per_group=150)).table
    customers = table[["name", "race"]].to_csv(index=False).encode()
    go(page, "Set up")
    for question, label, name, content in [
        (0, "File of names", "customers.csv", customers),
        (1, "File of templates", "tickets.txt", "\n".join(TEMPLATES).encode()),
    ]:
        page.get_by_text("Upload a file").nth(question).click()
        upload_bytes(page, label, name, content)
    expand(page, "Advanced")
    set_number(page, GAP, 10)
    page.get_by_text(closed_list.LABEL).click()  # so that the fix's deny list counts
    settle(page)
    page.get_by_label("A name for this audit").fill("Spring **release**")
    page.keyboard.press("Enter")
    after_a_reload(page, "Set up", "put names into")
    for kept in ("Using customers.csv", "Using tickets.txt", "at most 10 percentage points"):
        expect(page.get_by_text(kept)).to_be_visible()

    button(page, "Run the audit").click()
    after_a_reload(page, "Verdict", "Presidio small fails the policy.")
    click(page, "Next: who and why")
    after_a_reload(page, "Who and why", "misses")
    page.locator("path[aria-roledescription=bar][aria-label*='Hispanic']").first.click()
    after_a_reload(page, "Names", "Hispanic-associated")
    name = page.get_by_label("Look at one name").input_value()
    assert name in set(table.query("race == 'Hispanic'")["name"])
    go(page, "Try a name")
    after_a_reload(page, "Try a name", f"“{name}”")
    expect(page.get_by_text("the audit “Spring **release**")).to_be_visible()

    click(page, "Next: find a fix")
    after_a_reload(page, "Fix", "none keeps to the policy")
    expand(page, "Give the search more to work with")
    page.get_by_role("tab", name="A deny list").click()
    upload_bytes(page, "The deny list", "customers.csv", customers)
    after_a_reload(page, "Fix", "A fix is likely to pass")
    button(page, "Run the validation").click()
    after_a_reload(page, "Fix", "The fix passes its validation")

    click(page, "Next: decide")
    page.get_by_text("Accept with conditions").click()
    page.get_by_label("Conditions", exact=True).fill("Keep the <b>list</b> up to date.")
    page.get_by_label("Decided by").fill("The privacy officer")
    click(page, "Save the draft")
    after_a_reload(page, "Decide", "The fix passes its validation. No decision is recorded yet.")
    button(page, "Record the decision").click()
    after_a_reload(page, "Decide", "was accepted with conditions")
    record = download(page, button(page, "Download the record"))
    text = record.decode()
    assert "Keep the &lt;b&gt;list&lt;/b&gt; up to date." in text and "The privacy officer (as typed)" in text
    assert "Presidio small fails the policy." in text and "only to the names on it" in text
    assert f">{name}<" not in text and "Spring **release**" in text

    go(page, "Saved audits")
    expect(page.get_by_text("Spring **release**")).to_be_visible()
    expect(page.get_by_text("Fail Presidio small")).to_be_visible()
    with serve(tmp_path / "a year later", PIIAUDIT_MODELS=str(tmp_path / "no models")) as url:
        later = new_visitor(browser, f"{url}/saved_audits")
        upload_bytes(later, "Check a filed record", "decision.html", record)
        expect(later.get_by_text("Worked out again, the verdict is “pass”")).to_be_visible()
        expect(later.get_by_text("not a digital signature")).to_be_visible()
        upload_bytes(later, "Check a filed record", "altered.html", record.replace(b"up to date", b"as it is"))
        expect(later.get_by_text("This record no longer matches its decision.")).to_be_visible()


@pytest.mark.parametrize("held", [0, 120], ids=["a quick tap", "an ordinary click"])
def test_notes_followed_at_once_by_download_are_in_the_report(visit, held):
    page = visit("Decide")
    for opener, typed, notes in (
        ("Write notes", "We wait.", "We wait."),
        ("Edit the notes", " We sign.", "We wait. We sign."),
    ):
        click(page, opener)
        field = page.get_by_label("Notes of the meeting")
        field.press("End")
        field.press_sequentially(typed)
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        for label in ("Download the report", "Excel workbook", "Audit file"):
            expect(button(page, label)).to_be_disabled()
        button(page, "Save the notes").click(delay=held)
        button(page, "Download the report").click(delay=held)
        expect(field).to_be_hidden()
        assert f"<p>{notes}</p>" in save_offered_file(page).decode()


def test_the_example_keeps_its_notes_and_choices_through_a_reload(visit):
    page = visit("Decide")
    click(page, "Write notes")
    page.get_by_label("Notes of the meeting").fill("Typed before a click elsewhere")
    page.get_by_text("Leave individual names out").click()
    settle(page)
    click(page, "Save the notes")
    expect(page.get_by_text("Saved with the audit.")).to_be_visible()
    click(page, "Edit the notes")
    page.get_by_label("Notes of the meeting").fill("Never saved")
    click(page, "Cancel")
    reload(page)
    expect(page.get_by_text("Typed before a click elsewhere")).to_be_visible()
    expect(page.get_by_role("checkbox", name="Leave individual names out")).to_be_checked()
    assert not store.list_runs()


def test_a_decisions_draft_outlasts_a_reload_and_the_last_words_are_recorded(visit):
    page = visit("Decide")
    why = page.get_by_role("textbox", name="Why")
    why.fill("Too many are missed.")
    page.get_by_text("Reject", exact=True).click()
    settle(page)
    page.get_by_label("Decided by").fill("The board")
    page.keyboard.press("Enter")
    click(page, "Save the draft")
    expect(page.get_by_text("The draft is saved.")).to_be_visible()
    after_a_reload(page, "Decide", "No decision is recorded yet.")
    expect(page.get_by_label("Decided by")).to_have_value("The board")
    why.press("End")
    why.press_sequentially(" We wait.")
    button(page, "Record the decision").click()
    expect(finding(page)).to_contain_text("was rejected")
    assert b"Too many are missed. We wait." in download(page, button(page, "Download the record"))


def test_pasted_names_outlast_a_reload_and_are_not_run_while_they_are_edited(visit):
    page = visit("Set up")
    page.get_by_text("Paste", exact=True).first.click()
    write(page, "Pasted names", "names", "Ann\nBea")
    reload(page)
    expect(button(page, "Run the audit")).to_be_enabled()
    click(page, "Edit the names")
    expect(page.get_by_label("Pasted names")).to_have_value("Ann\nBea")
    expect(button(page, "Run the audit")).to_be_hidden()
    write(page, "Pasted names", "names", "Cy")
    # The tab from before the reload has no claim to the first file.
    assert [path.read_text() for path in uploads.stored(store.LOCAL)] == ["Cy"]


def test_a_second_tab_keeps_the_first_ones_limit_and_both_can_be_reset(page, browser, url):
    second = new_visitor(browser, url)
    for tab, label, value in ((page, GAP, 60), (second, CEILING, 95)):
        click(tab, "Settings")
        set_number(tab, label, value)
        tab.keyboard.press("Escape")
    reload(page)
    for tab in (page, second):
        expect(finding(tab)).to_have_text("All 4 maskers pass the policy.")
        expect(tab.get_by_text("gap limit from 5 points to 60 points; miss-rate limit from 10% to 95%")).to_be_visible()
    click(page, "Reset")
    expect(finding(page)).to_have_text("All 4 maskers fail the policy.")


def test_a_clicked_name_shows_its_sentences_and_meanings_without_scrolling(visit):
    page = visit("Names")
    page.get_by_text("Ordinary words", exact=True).click()
    settle(page)
    listed = pd.read_csv(io.BytesIO(download(page, button(page, "Download CSV"))))
    assert listed["Also an ordinary word"].notna().all() and 0 < len(listed) < 800
    table, second_row = page.get_by_test_id("stDataFrame"), {"x": 30, "y": 35 * 2 + 18}
    # The grid overlooks a pointer that arrives and clicks in the same instant.
    table.hover(position=second_row)
    settle(page)
    table.click(position=second_row, delay=100)
    expect(page.get_by_text(f"“{listed['Name'][1]}” is also an ordinary word")).to_be_in_viewport(ratio=1)
    expect(page.locator(".senses li").first).to_contain_text(listed["Also an ordinary word"][1])
    for part in (".senses li", ".sentences td"):
        expect(page.locator(part).first).to_be_in_viewport()


def test_a_bar_or_point_opens_the_names_behind_it(visit):
    page = visit("Names")
    choose(page, "Masker", "BERT")
    for title, about in {"Thresholds": "threshold ", "Compare": "BERT", "Fix": "before"}.items():
        go(page, title)
        assert_opens(page, about)
    go(page, "Why")
    for tab, about in {"Template": "template ", "Name length": "characters", "Taken for": "taken for"}.items():
        page.get_by_text(tab, exact=True).click()
        settle(page)
        assert_opens(page, about)


def assert_opens(page, about):
    for downloads in (False, True):
        page.locator(".role-mark path:is([aria-roledescription=bar], [aria-roledescription=point])").nth(1).click()
        dialog = page.get_by_role("dialog")
        expect(dialog.locator("strong").first).to_contain_text(about)
        expect(dialog.locator(".sentences td").first).to_be_in_viewport()
        settle(page)
        if downloads:
            download(page, button(dialog, "Download CSV"))
            assert page.evaluate("document.activeElement.closest('[role=dialog]') !== null")
        page.keyboard.press("Escape")
        expect(dialog).to_be_hidden()
        settle(page)
    assert_sound(page)
