import json
import re

from playwright.sync_api import expect

from piiaudit.audit.stored import NamesPlan
from piiaudit.engine import store
from piiaudit.studies.passages.design import PassagePlan
from piiaudit.studies.pii_types.results import TypesPlan
from tests.browser import choose, finding, go, open_list, reload, settle, upload_bytes, write

TOKENS = "Ada B-PER B-PER\nmet O O\nBo B-PER O\nand O O\nJiří B-WITNESS B-PER\npřišel O O\n"


def click(page, text):
    page.get_by_text(text).first.click()
    settle(page)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_passages_ask_about_tags_and_take_a_label_and_an_encoding(visit):
    page = visit("Passages")
    click(page, "Upload your own")
    upload_bytes(page, "File of passages", "a.conll", TOKENS.encode("cp1250"))
    shows(page, "Several columns hold tags")
    click(page, "Column 2: 2 spans")
    shows(page, "1 passage with 2 names, from a.conll, read as tokens in column 1 with tags in column 2.")
    shows(page, "Labels not taken for persons: WITNESS (1).")
    choose(page, "Encoding", "Windows-1252")
    shows(page, "“Jiøí”")
    choose(page, "Encoding", "Windows-1250")
    open_list(page, page.get_by_test_id("stMultiSelect").filter(has_text="Other labels").locator("input"))
    page.get_by_role("option", name="WITNESS (1)").click()
    page.keyboard.press("Escape")
    settle(page)
    go(page, "Retraining")
    go(page, "Passages")
    shows(page, "1 passage with 3 names")
    page.get_by_role("button", name="Run the study").click()
    shows(page, "Compare two sets")
    (run,) = store.list_runs()
    plan = run.plan(PassagePlan)
    assert (plan.setup.reading.tag_column, plan.setup.reading.person_labels) == ("2", ("WITNESS",))
    assert plan.notes[0].startswith("1 passage with 3 names")


def test_a_label_that_answers_a_question_is_shown_as_chosen_after_a_reload(visit):
    page = visit("Passages")
    click(page, "Upload your own")
    upload_bytes(page, "File of passages", "a.csv", b"text,start,end,label\nAsk Ada King today.,4,12,WITNESS\n")
    click(page, "WITNESS (1)")
    reload(page)
    shows(page, "1 passage with 1 name, from a.csv, read as one span a row.")
    chosen = page.get_by_test_id("stMultiSelect").filter(has_text="Other labels")
    expect(chosen).to_have_text(
        re.compile(r"^Other labels that mark a person\s*WITNESS \(1\)\s*$"), use_inner_text=True
    )


def test_retraining_takes_the_names_of_numbered_tags(visit):
    page = visit("Retraining")
    click(page, "Upload your own")
    record = {"tokens": ["Ring", "Ada", "King"], "ner_tags": [0, 3, 4]}
    upload_bytes(page, "File of passages", "a.jsonl", json.dumps(record).encode())
    page.get_by_role("textbox", name="Your own").fill("O,B-ORG,I-ORG,B-PER,I-PER")
    page.keyboard.press("Enter")
    shows(page, "1 passage with 1 name")
    click(page, "Undo my changes")
    shows(page, "The tags are numbers")


def test_cases_ask_about_a_column_and_outlive_a_wrong_choice(visit):
    page = visit("PII types")
    click(page, "Upload your own")
    table = "Owner,Text,Value,Entity\nSam,Write to ann@example.com today.,ann@example.com,EMAIL\n"
    upload_bytes(page, "File of cases", "a.csv", table.encode())
    click(page, "“Entity”, such as “EMAIL”")
    shows(page, "1 case of 1 type, from a.csv: the text in “Text”, the seed in “Value”, the type in “Entity”.")
    choose(page, "Seed", "Owner")
    shows(page, "the seed “Sam” is not in the text")
    choose(page, "Seed", "Value")
    page.get_by_role("button", name="Run the study").click()
    expect(finding(page)).to_contain_text("is right in 100.0%")
    assert store.list_runs()[0].plan(TypesPlan).reading.type_column == "Entity"


def test_templates_ask_about_a_column_which_the_audit_keeps(visit):
    page = visit("Set up")
    page.get_by_text("Paste", exact=True).first.click()
    settle(page)
    write(page, "Pasted names", "names", "Ann\nBea")
    page.get_by_text("Upload a file", exact=True).nth(1).click()
    table = "English,German\nHi {{person}},Hallo {{person}} aus {{city}}\nBye {{person}},Tschüss {{person}}\n"
    upload_bytes(page, "File of templates", "a.csv", table.encode())
    click(page, "“English”")
    shows(page, "2 templates from column “English” of a.csv.")
    choose(page, "Text", "German")
    shows(page, "These placeholders stay unfilled: {{city}}.")
    page.get_by_role("button", name="Run the audit").click()
    expect(page.get_by_role("heading", name="Verdict")).to_be_visible()
    (run,) = store.list_runs()
    assert run.plan(NamesPlan).setup.template_reading.text_column == "German"
    assert "Tschüss Bea" in set(run.texts())
