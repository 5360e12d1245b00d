import io

import pandas as pd
from playwright.sync_api import expect

from tests.browser import choose, download, expand, finding, go, settle, upload_bytes

CASES = """text,seed,type,dimension
Write to ann@example.com today.,ann@example.com,Email,plain
Write to bo at example dot com.,bo at example dot com,Email,disguised
The host is 192.0.2.7 now.,192.0.2.7,**Host**,plain
"""


def upload(page, label, content):
    upload_bytes(page, label, "mine.csv", content.encode())


def first_table(page):
    return pd.read_csv(io.BytesIO(download(page, page.get_by_role("button", name="Download CSV").first)))


def test_from_an_upload_to_failing_texts_and_a_changed_label_map(visit):
    page = visit("PII types", height=1600)
    expect(page.get_by_text("They are not the data of Singh and Narayanan")).to_be_visible()
    page.get_by_text("Upload your own").click()
    upload(page, "File of cases", CASES + "Hello.,Cy,Name,plain\n")
    expect(page.get_by_text("row 5: the seed “Cy” is not in the text")).to_be_visible()
    upload(page, "File of cases", CASES)
    page.get_by_role("button", name="Run the study").click()
    expect(finding(page)).to_contain_text("in 33.3% of the cases, mislabels it in 33.3% and is right in 33.3%")
    expect(page.get_by_text("It does not claim to find **Host**.")).to_be_visible()
    settle(page)

    page.locator('[aria-label*="Row: Email; Column: disguised"]').first.click(force=True)
    expect(page.get_by_text("Not found: 1 of 1 scored case.")).to_be_visible()
    settle(page)
    assert first_table(page)["Item"].tolist() == ["bo at example dot com"]

    choose(page, "Show", "Wrong label")
    go(page, "About the data")
    go(page, "PII types")
    expect(page.get_by_text("Wrong label: 1 of 3 scored cases.")).to_be_visible()

    page.get_by_text("New study").click()
    go(page, "Saved audits")
    page.get_by_role("button", name="Open", exact=True).click()
    expect(finding(page)).to_contain_text("is right in 33.3%")
    settle(page)
    expand(page, "Confusion matrix")
    page.locator('[aria-label*="True type: Email"][aria-label*="Not found"]').first.click(force=True)
    expect(page.get_by_role("dialog")).to_contain_text("(1 case)")
    page.keyboard.press("Escape")
    settle(page)

    expand(page, "Label map: the labels")
    grid = page.get_by_test_id("stForm").get_by_test_id("stDataFrame")
    grid.click(position={"x": grid.bounding_box()["width"] / 2, "y": 88})
    page.keyboard.press("Enter")
    page.locator("#portal textarea").fill("DATE_TIME")  # the highest-scoring label on the host
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Save and score again").click()
    expect(finding(page)).to_contain_text("is right in 66.7%")
    report = download(page, page.get_by_role("button", name="Report"))
    assert b"is right in 66.7%" in report

    upload(page, "label map from a file", "type,labels\nEmail,NONE\n**Host**,NONE\n")
    page.get_by_role("button", name="Use this file").click()
    expect(finding(page)).to_contain_text("is right in 0.0%")
    settle(page)
    page.get_by_role("button", name="Go back to the built-in maps").click()
    page.get_by_role("button", name="Discard my changes").click()
    expect(finding(page)).to_contain_text("is right in 33.3%")
    expect(page.get_by_test_id("stException")).to_have_count(0)
