"""From a Fail to the engineers' download."""

import io
import zipfile

from playwright.sync_api import expect

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.corpus.catalog import load_names
from piiaudit.corpus.model import Selection
from piiaudit.engine import store
from tests.browser import assert_sound, download, expand, finding, go, settle, upload_bytes
from tests.building import cli


def click(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def handed_over(page):
    return zipfile.ZipFile(io.BytesIO(download(page, page.get_by_role("button", name="Download for the engineers"))))


def test_the_example_shows_the_whole_path_without_a_run(page):
    click(page, "Find a fix")
    expect(finding(page)).to_contain_text("The fix passes its validation")
    expand(page, "The search, and another attempt")
    expect(page.get_by_text("Too few equally common names were unused").first).to_be_visible()
    expect(page.get_by_text("Now hidden", exact=True).first).to_be_visible()
    assert {"recipe.toml", "name_masker.py", "confirming-audit/report.html"} < set(handed_over(page).namelist())
    assert_sound(page)
    assert not store.list_runs()


def test_a_further_masker_and_a_deny_list_lead_to_a_validation(visit, tmp_path):
    # A deny list counts only for a closed list, which must be the user's own.
    customers = load_names("census-first", Selection(per_group=60)).table[["name", "race"]]
    customers.to_csv(tmp_path / "customers.csv", index=False)
    inputs = "--names", tmp_path / "customers.csv", "--closed-list", "--templates", "chat", "--per-name", 3
    cli("run", *inputs, "--max-fnr", 15, "--max-gap", 20, "--out", tmp_path / "first")
    (first,) = store.list_runs()
    page = visit(audit=first.id)
    click(page, "Find a fix")
    expect(finding(page)).to_contain_text("none keeps to the policy")
    expect(page.get_by_text("would still be missed, most often")).to_be_visible()

    expand(page, "Give the search more to work with")
    maskers = page.get_by_test_id("stMultiSelect")
    expect(maskers).to_contain_text("BERT")
    maskers.locator("input").click()
    for _ in range(2):
        page.keyboard.press("Backspace")
        settle(page)
    maskers.locator("input").fill("multilingual")
    page.get_by_role("option", name="multilingual").first.click()
    page.keyboard.press("Escape")
    settle(page)
    click(page, "Add to the search")
    expect(page.get_by_test_id("stRadio").first).to_contain_text("multilingual")

    page.get_by_role("tab", name="A deny list").click()
    upload_bytes(page, "The deny list", "customers.txt", "\n".join(customers["name"]).encode())
    expect(finding(page)).to_contain_text("A fix is likely to pass")
    click(page, "Run the validation")
    expect(finding(page)).to_contain_text("The fix passes its validation")
    page.reload()
    expect(page.get_by_text("A list of customers is personal data")).to_be_visible()
    expect(page.get_by_text("only to the names on it").first).to_be_visible()
    assert {"deny-list.txt", "presidio.yaml"} < set(handed_over(page).namelist())
    validated = Audit.of(store.list_runs()[0])
    assert set(validated.names.table["name"]) < set(customers["name"])

    go(page, "Decide")
    assert_sound(page)
    go(page, "Fix")
    click(page, "Back to the search")
    expand(page, "The search, and another attempt")
    expect(page.get_by_text("Too few unused").first).to_be_visible()
    assert_sound(page)
