"""A mixed English and German export, from its upload to a verdict."""

import io
import re
import sqlite3

import pandas as pd
from playwright.sync_api import expect

from tests.browser import assert_sound, download, expand, finding, go, reload, set_number, settle, upload, upload_bytes
from tests.building import files_holding
from tests.messages.test_long_messages import prose
from tests.messages.test_making import HELPDESK, people_in


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def choose_templates_from_messages(page):
    page.get_by_text("Your messages", exact=True).click()
    settle(page)
    page.get_by_text("Make templates from them").click()


def test_an_export_is_reviewed_and_audited_in_both_languages_and_nobody_in_it_is_kept(visit, home):
    page = visit("Set up")
    choose_templates_from_messages(page)
    upload(page, "File of messages", HELPDESK)
    expect(page.get_by_text("49 messages from column “Description”")).to_be_visible()
    click(page, "Find the names")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text(re.compile(r"0 of \d+ words decided"))).to_be_visible()
    settle(page)
    expect(dialog.get_by_role("button", name="Next")).to_be_in_viewport()

    click(page, "Look up a word", role="radio")
    dialog.get_by_label("A word or a name").fill("zandi")
    page.keyboard.press("Enter")
    expect(dialog.get_by_text("If nobody decides, it is in no template")).to_be_visible()
    click(page, "A name")
    expect(dialog.get_by_text("As a name, it gets the audited name")).to_be_visible()
    click(page, "Whole messages", role="radio")
    click(page, "Accept")
    second = page.locator("div.message").inner_text()
    click(page, "Drop")
    click(page, "Undo dropping")
    reload(page)
    expect(page.locator("div.message")).to_have_text(second)
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(page.get_by_text(re.compile(r"^1 of \d+ templates reviewed"))).to_be_visible()
    saved = download(page, page.get_by_role("button", name="Download CSV").first).decode("utf-8-sig")
    assert "the courier wants {{Name|first|lower}} to sign for it in person" in saved

    expect(page.get_by_text("of the text is in German")).to_be_visible()
    maskers = page.get_by_test_id("stMultiSelect").filter(has=page.get_by_text("Maskers", exact=True))
    maskers.locator("input").click()
    page.keyboard.press("Backspace")
    settle(page)
    maskers.locator("input").fill("each language")
    page.get_by_role("option", name="each language").first.click()
    page.keyboard.press("Escape")
    settle(page)
    expect(page.get_by_text("of the text is in German")).to_have_count(0)
    expand(page, "Advanced")
    set_number(page, "Templates for each name", 1)
    click(page, "Run the audit")
    expect(page.get_by_role("heading", name="Fail")).to_be_visible()
    expect(page.get_by_role("button", name="Stop the run")).to_be_hidden()
    settle(page)
    templates = len(pd.read_csv(io.StringIO(saved)))
    expect(page.get_by_text(f"apply to text like these {templates} templates")).to_be_visible()
    expect(page.get_by_text("had found one before")).to_be_visible()
    expect(page.get_by_text("in German text").first).to_be_visible()
    assert_sound(page)
    go(page, "Why")
    expect(page.get_by_text(re.compile("misses .* “.*”.*, against")).first).to_be_visible()
    expect(finding(page)).not_to_be_empty()

    (run,) = home.rglob("run.sqlite")
    with sqlite3.connect(run) as stored:
        (plan,) = stored.execute("SELECT json_extract(value, '$.templates') FROM meta WHERE key = 'plan'").fetchone()
    uploads = [file.read_text(encoding="utf-8") for file in (home / "uploads").rglob("*") if file.is_file()]
    assert people_in(" ".join([plan, *uploads])) == []
    assert "zandile" not in plan
    assert not files_holding(home, "Venkataraman")


def test_a_long_message_is_reviewed_only_once_all_of_it_is_shown(visit):
    text = f"{prose(3_000)} Ask Dr Zielinski <now>. {prose(3_000, 1)} Tell Dr Venkataraman. {prose(3_000, 2)}"
    page = visit("Set up")
    choose_templates_from_messages(page)
    upload_bytes(page, "File of messages", "notes.csv", f"id,text\n1,{text}\n2,We moved to Virginia\n".encode())
    click(page, "Find the names")
    click(page, "Whole messages", role="radio")
    message = page.locator("div.message")
    expect(message).to_contain_text("Dr Zielinski <now>")
    assert len(message.inner_text()) < 1_000

    page.get_by_role("button", name="Show the whole message").click()
    settle(page)
    reload(page)
    expect(message).to_have_text(text)
    page.get_by_role("button", name="Undo").click()
    click(page, "Accept the passages")
    expect(page.get_by_text("You accepted only the passages of 1 long message")).to_be_visible()
    expect(page.get_by_role("dialog").get_by_text("0 of 1 template reviewed")).to_be_visible()
    click(page, "Read in full")
    click(page, "Accept")
    expect(page.get_by_text("Every template is reviewed")).to_be_visible()
