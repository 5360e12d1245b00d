"""From real messages and their redacted output to a verdict, as a data steward does it."""

from playwright.sync_api import expect

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store
from tests.browser import assert_sound, finding, reload, settle, upload
from tests.building import ROOT

CASE = ROOT / "tests" / "cases" / "as-written"


def with_the_list(visit):
    page = visit("Set up")
    page.get_by_text("Your messages", exact=True).click()
    upload(page, "File of names", CASE / "people.csv")
    return page


def run_to_the_verdict(page):
    page.get_by_role("button", name="Run the audit").click()
    expect(page.locator("h1").first).to_have_text("Verdict")
    settle(page)
    assert_sound(page)
    (run,) = store.list_runs()
    return Audit.of(run)


def test_a_column_of_redacted_output_is_offered_and_judged_after_a_reload(visit):
    page = with_the_list(visit)
    upload(page, "File of messages", CASE / "release.csv")
    reload(page)
    expect(page.get_by_text("Found 5 of 6 people in 5 of 6 messages.")).to_be_visible()
    expect(page.locator(".matches mark.audited", has_text="ZOE MUELLER")).to_be_visible()
    assert_sound(page)
    audit = run_to_the_verdict(page)
    expect(finding(page)).to_contain_text("3 of 5")
    assert audit.outcomes().missed.sum() == 3


def test_two_folders_are_joined_by_their_files_paths(visit, tmp_path):
    files = {
        "letters/may/1.txt": "Adaeze Okafor wants a refund.",
        "letters/june/1.txt": "Ring Will Harrow on Friday.",
        "release/may/1.txt.redacted": "<PERSON> wants a refund.",
        "release/june/1.txt.redacted": "Ring Will <PERSON> on Friday.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    page = with_the_list(visit)
    upload(page, "Or a folder of them", tmp_path / "letters")
    expect(page.get_by_text("Found 2 of 6 people in 2 of 2 messages.")).to_be_visible()
    page.get_by_text("Check redacted output that I have").click()
    upload(page, "Or a folder of it", tmp_path / "release")
    expect(page.get_by_text("The redacted output is 2 files in release, joined by name.")).to_be_visible()
    settle(page)
    audit = run_to_the_verdict(page)
    assert {template.label for template in audit.templates.templates} == {"may/1.txt", "june/1.txt"}
    assert audit.outcomes().missed.sum() == 1
