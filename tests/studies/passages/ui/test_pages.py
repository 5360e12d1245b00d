import zipfile
from io import BytesIO

from playwright.sync_api import expect

from tests.browser import choose, download, finding, go, reload, settle, upload_bytes

HOSTILE = "<b>*Team*</b>"


def upload(page, label, name, text):
    upload_bytes(page, label, name, text.encode())


def enter(page, label, value):
    field = page.get_by_role("spinbutton", name=label)
    field.fill(str(value))
    field.press("Enter")
    settle(page)


def click(page, text):
    page.get_by_text(text, exact=True).click()
    settle(page)


def dots(page):
    return page.locator(".role-mark path[aria-roledescription=point]")


def missed_names(page):
    """From the dialog that a click has opened."""
    table = download(page, page.get_by_role("dialog").get_by_role("button", name="Download CSV")).decode()
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    settle(page)
    return table


def keep_first_sets(page, count):
    sets = page.get_by_test_id("stMultiSelect").filter(has_text="Name sets").first
    for _ in range(11 - count):
        sets.locator("input").press("Backspace")
        settle(page)
    page.keyboard.press("Escape")


def test_a_study_of_own_passages_and_names(visit):
    page = visit("Passages")
    expect(page.get_by_text("Each masker will read 46,200 passages.")).to_be_visible()
    keep_first_sets(page, 1)
    click(page, "Upload your own")
    upload(page, "File of passages", "bad.conll", "Ada B-PER\nno tag here")
    expect(page.get_by_test_id("stAlert")).to_contain_text("line 2")
    upload(page, "File of passages", "good.conll", "Ask O\nAda B-PER\nKing I-PER\ntoday O\n\nBo B-PER\nleft O\n")
    click(page, "Add a file of names")
    names = "".join(f"zq{a}{b},{HOSTILE}\n" for a in "aeiou" for b in "klmn")
    upload(page, "File of names", "names.csv", f"name,kind\n{names}")
    expect(page.get_by_text("Each masker will read 200 passages.")).to_be_visible()
    page.get_by_role("button", name="Run the study").click()

    expect(page.get_by_text("Compare two sets")).to_be_visible()
    expect(finding(page)).to_contain_text(f"from “{HOSTILE} (names")
    covered = finding(page).inner_text()
    choose(page, "A name is found when", "Exactly the name is marked")
    expect(finding(page)).to_contain_text("finds exactly")
    report = download(page, page.get_by_role("button", name="Download the report")).decode()
    assert covered.replace("<", "&lt;").replace(">", "&gt;") in report

    go(page, "Retraining")
    go(page, "Passages")
    reload(page)
    dots(page).and_(page.locator("[aria-label*='Team']")).click()
    assert "zq" in missed_names(page).lower()
    expect(finding(page)).to_contain_text("finds exactly")
    enter(page, "Threshold", 0.99)
    expect(finding(page)).to_contain_text("0.0% of the names in every set")


def test_retraining_from_the_page(visit):
    page = visit("Retraining")
    keep_first_sets(page, 2)
    enter(page, "Seeds", 2)
    enter(page, "Updates", 2)
    page.get_by_role("button", name="Start retraining").click()
    expect(page.get_by_test_id("stAlert")).to_contain_text("at least 5 sets are needed")
    enter(page, "Sets to copy", 1)
    page.get_by_role("button", name="Start retraining").click()

    expect(page.get_by_text("The masker served these sets worst: Women (US Census).")).to_be_visible()
    page.get_by_role("button", name="Stop the run").click()
    page.get_by_role("button", name="Resume").click()
    expect(finding(page)).to_contain_text("With synthetic copies, the model finds")
    expect(page.get_by_text("are not real text")).to_be_visible()
    settle(page)
    dots(page).first.click()
    assert "In the passage" in missed_names(page)
    files = zipfile.ZipFile(BytesIO(download(page, page.get_by_role("button", name="Download the model"))))
    assert "model/ner/model" in files.namelist()
