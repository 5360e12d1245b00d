"""No tab overwrites what another has saved, and nothing is destroyed at one click."""

import pytest
from playwright.sync_api import expect

from piiaudit.audit.creation import create_audit
from piiaudit.engine import store, stored, uploads
from tests.app.test_meeting_in_browser import button, click
from tests.browser import assert_sound, reload, settle, write
from tests.building import name_table, plan_of
from tests.toy_maskers import spec

ASKED = "Two tabs have changed"


def shown(page, text):
    return page.get_by_text(text, exact=True)


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ("Keep both", "We wait.\n\nWe sign."),
        ("Keep only the saved text", "We wait."),
        ("Keep only the unsaved text", "We sign."),
    ],
)
def test_notes_from_two_tabs_outlast_a_reload_until_the_user_chooses(visit, choice, kept):
    first, second = visit("Decide"), visit("Decide")
    for page, notes in ((first, "We wait."), (second, "We sign.")):
        click(page, "Write notes")
        page.get_by_label("Notes of the meeting").fill(notes)
    click(first, "Save the notes")
    second.get_by_text("Leave individual names out").click()  # draws the page again, with the first tab's notes stored
    settle(second)
    click(second, "Save the notes")
    expect(button(second, "Download the report")).to_be_disabled()
    reload(second)
    for notes in ("We wait.", "We sign."):
        expect(shown(second, notes)).to_be_visible()
    click(second, choice)
    reload(first)
    expect(first.get_by_text(ASKED)).to_be_hidden()
    click(first, "Edit the notes")
    expect(first.get_by_label("Notes of the meeting")).to_have_value(kept)


def test_two_drafts_of_a_decision_are_both_kept(visit):
    first, second = visit("Decide"), visit("Decide")
    for page, why in ((first, "Too many are missed."), (second, "The gap is wide.")):
        page.get_by_role("textbox", name="Why").fill(why)
        click(page, "Save the draft")
    expect(second.get_by_text(f"{ASKED} the reasons")).to_be_visible()
    click(second, "Keep both")
    both = "Too many are missed.\n\nThe gap is wide."
    expect(second.get_by_role("textbox", name="Why")).to_have_value(both)
    click(second, "Save the draft")
    reload(first)
    expect(first.get_by_role("textbox", name="Why")).to_have_value(both)
    assert_sound(second)


def test_pasted_names_from_two_tabs_are_both_kept(visit):
    first, second = visit("Set up"), visit("Set up")
    for page in (first, second):
        shown(page, "Paste").first.click()
        settle(page)
    write(first, "Pasted names", "names", "Ada")
    second.get_by_label("Pasted names").fill("Grace")
    click(second, "Save the names")
    click(second, "Keep both")
    click(second, "Edit the names")
    expect(second.get_by_label("Pasted names")).to_have_value("Ada\n\nGrace")


def test_an_audit_renamed_in_two_tabs_keeps_the_first_name_until_the_user_chooses(visit):
    run = create_audit(plan_of(name_table(A=2), maskers=[spec("nothing")]))
    first, second = visit("Saved audits"), visit("Saved audits")
    for page, name in ((first, "Spring"), (second, "Autumn")):
        click(page, "Rename")
        page.get_by_label("Its name").fill(name)
        page.keyboard.press("Enter")
        settle(page)
        page.keyboard.press("Escape")
    expect(second.get_by_text(f"{ASKED} the name")).to_be_visible()
    assert run.get(stored.NAME) == "Spring"
    click(second, "Keep both")
    assert run.get(stored.NAME) == "Spring / Autumn"


def test_the_uploaded_files_are_deleted_only_after_a_question(visit):
    upload = uploads.Drafts(store.LOCAL).put("names", "names.csv", b"Ada")
    page = visit("Saved audits")
    click(page, "Delete the uploaded files")
    expect(page.get_by_text("It cannot be undone.")).to_be_visible()
    assert upload.exists()
    click(page, "Delete them for good")
    expect(button(page, "Delete the uploaded files")).to_be_hidden()
    assert not upload.exists()
