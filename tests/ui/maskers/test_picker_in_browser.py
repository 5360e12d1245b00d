import csv
import io

from playwright.sync_api import expect

from piiaudit.engine.store import LOCAL, list_runs
from piiaudit.maskers.base import Failure
from tests.browser import download, go, settle
from tests.maskers.services import presidio, serving


def add_masker(page, title):
    box = page.get_by_role("combobox", name="Maskers")
    # Scrolling closes an open list, so it must be over first.
    box.evaluate("box => box.scrollIntoView({block: 'center'})")
    settle(page)
    box.click()
    box.fill(title)
    page.get_by_role("option", name=title, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)
    return page.get_by_test_id("stExpander").filter(has_text=f"Settings and test: {title}")


def test_a_service_and_a_file_of_results_are_set_up_tested_and_run(visit, tmp_path):
    with serving(presidio) as service:
        page = visit("Set up")
        web = add_masker(page, "Your own web service")
        web.get_by_text("Presidio server").click()
        settle(page)
        web.get_by_label("Address").fill(service.url)
        page.keyboard.press("Enter")
        web.get_by_role("button", name="Test with one sentence").click()
        expect(web.get_by_text("It marked “Sarah Smith” as a name")).to_be_visible()

        file = add_masker(page, "File of results")
        exported = download(page, file.get_by_role("button", name="Sentences as CSV"))
        rows = list(csv.DictReader(io.StringIO(exported.decode(), newline="")))
        with (tmp_path / "results.csv").open("w", encoding="utf-8", newline="") as results:
            csv.writer(results).writerows([("id", "redacted"), *((row["id"], row["text"]) for row in rows[3:])])
        file.locator("input[type=file]").set_input_files(tmp_path / "results.csv")
        expect(page.get_by_text("has no result for 3 of")).to_be_visible()

        go(page, "About the data")
        go(page, "Set up")
        expect(web.get_by_label("Address")).to_have_value(service.url)
        expect(file.get_by_text("Using results.csv")).to_be_visible()

        # Presidio's small model is the first chip; the stand-in and the file are enough.
        page.get_by_role("button", name="Remove Presidio small").click()
        settle(page)
        assert len(service.requests) == 2
        expect(page.get_by_role("button", name="Run the audit")).to_be_disabled()
        page.get_by_text("I agree to send these texts").click()
        settle(page)
        page.get_by_role("button", name="Run the audit").click()
        expect(page.get_by_text("The masker failed on 3 texts")).to_be_visible()

    run = next(run for run in list_runs(LOCAL) if run.maskers()[0].title == "Presidio server")
    assert all(isinstance(result, list) for result in run.results(0))
    assert sum(isinstance(result, Failure) for result in run.results(1)) == 3
