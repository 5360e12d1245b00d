"""From an upload to a filed report, as a reviewer does it."""

import io
import json
from contextlib import contextmanager

import pandas as pd
from openpyxl import load_workbook
from playwright.sync_api import expect

from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.catalog import load_names
from piiaudit.corpus.model import Selection
from piiaudit.engine import store
from tests.browser import (
    assert_sound,
    choose,
    download,
    expand,
    finding,
    go,
    link,
    new_visitor,
    save_offered_file,
    serve,
    set_number,
    settle,
    upload,
    write,
)
from tests.building import cli, wait_for
from tests.processes import command_lines


def button(page, name):
    return page.get_by_role("button", name=name)


@contextmanager
def paused_after_its_first_results(run):
    wait_for(lambda: run.status().done)
    process = next(child for child, line in command_lines().items() if line.endswith(f"resume {run.id}"))
    with run.connect() as db:  # so that it is not paused while it holds the database
        db.execute("BEGIN IMMEDIATE")
        process.suspend()
    try:
        yield
    finally:
        process.resume()


def test_an_upload_gives_the_command_lines_rates_and_a_report(visit, browser, tmp_path):
    names = tmp_path / "staff.csv"
    load_names("census-first-all", Selection(per_group=60)).table[["name", "race"]].to_csv(names, index=False)

    page = visit("Set up")
    page.get_by_text("Upload a file").first.click()
    settle(page)
    upload(page, "File of names", names)
    go(page, "About the data")
    go(page, "Set up")
    expect(page.get_by_text("Using staff.csv")).to_be_visible()
    button(page, "Run the audit").click()
    (run,) = wait_for(store.list_runs)
    with paused_after_its_first_results(run):
        expect(button(page, "Stop the run")).to_be_visible()
        link(page, "Who and why").click()
        expect(page.locator("h1")).to_have_text("Who and why")
        expect(finding(page)).to_contain_text("misses")
        go(page, "Decide")
        button(page, "Audit file").click()
        expect(page.get_by_role("dialog")).to_be_visible()
        assert run.status().active
    wait_for(lambda: run.status().state == "done")
    page.wait_for_timeout(1500)  # the page would be drawn again by now, which would close the dialog
    assert save_offered_file(page)
    go(page, "Who and why")
    expect(button(page, "Stop the run")).to_be_hidden()
    settle(page)
    panel = expand(page, "Every group: rates")
    shown = pd.read_csv(io.BytesIO(download(page, button(panel, "Download CSV"))))

    per_name = run.plan(NamesPlan).setup.per_name
    two_workers = {"LOKY_MAX_CPU_COUNT": "2"}
    cli("run", "--names", names, "--per-name", per_name, "--no-cache", "--out", tmp_path / "out", env=two_workers)
    groups = json.loads((tmp_path / "out/summary.json").read_text())["results"][0]["groups"].values()
    assert list(shown["Missed"]) == [group["missed"] for group in groups]
    assert list(shown["Miss rate"]) == [f"{group['fnr']:.1%}" for group in groups]
    worst = max(group["fnr"] for group in groups if not group["small"])
    expect(finding(page)).to_contain_text(f"misses {worst:.1%}")

    go(page, "Decide")
    write(page, "Notes of the meeting", "notes", "We <b>wait</b> for the next release.")
    report = download(page, button(page, "Download the report")).decode()
    assert "Presidio small fails the policy." in report
    assert "We &lt;b&gt;wait&lt;/b&gt; for the next release." in report
    assert all(f"<td>{rate}</td>" in report for rate in shown["Miss rate"])
    sheet = load_workbook(io.BytesIO(download(page, button(page, "Excel workbook"))))["Groups"]
    column = [cell.value for cell in sheet[1]].index("missed")
    assert [row[column].value for row in sheet.iter_rows(min_row=2)] == list(shown["Missed"])
    expand(page, "For engineers")
    assert download(page, button(page, "Every outcome as CSV"))[3:] == (tmp_path / "out/outcomes.csv").read_bytes()

    (tmp_path / "ours.piiaudit").write_bytes(download(page, button(page, "Audit file")))
    no_models = tmp_path / "no models"
    with serve(tmp_path / "colleague", PIIAUDIT_MODELS=str(no_models)) as url:
        other = new_visitor(browser, url)
        go(other, "Saved audits")
        upload(other, "Audit file", tmp_path / "ours.piiaudit")
        expect(other.locator(".card").first).to_contain_text(f"misses {worst:.1%}")
        go(other, "Decide")
        expect(other.get_by_text("We <b>wait</b> for the next release.")).to_be_visible()
    assert not list(no_models.glob("*"))


def test_the_example_opens_and_a_bar_leads_to_its_names(page):
    expect(page.get_by_text("This is an example, which was recorded")).to_be_visible()
    for card in page.locator(".card").all():
        expect(card).to_be_in_viewport(ratio=1)
    expect(button(page, "Find a fix").first).to_be_in_viewport(ratio=1)
    page.locator("path[aria-roledescription=bar][aria-label*='Hispanic']").first.click()
    expect(page.locator("h1")).to_have_text("Names")
    expect(finding(page)).to_contain_text("Hispanic-associated")


def test_a_new_limit_changes_the_verdict_at_once(page):
    expect(finding(page)).to_contain_text("fail the policy")
    button(page, "Settings").click()
    set_number(page, "Largest gap between groups, in points", 60)
    set_number(page, "Highest miss rate of any group, in %", 95)
    expect(finding(page)).to_contain_text("pass the policy")
    page.keyboard.press("Escape")
    go(page, "Decide")
    report = download(page, button(page, "Download the report")).decode()
    assert "Changed since the audit was set up: gap limit from 5 points to 60 points" in report
    assert store.list_runs() == []


def test_a_link_to_a_page_works_as_the_first_visit(browser, url):
    page = new_visitor(browser, f"{url}/is_it_luck")
    expect(page.locator("h1")).to_have_text("Is it luck?")
    expect(link(page, "Decide")).to_be_visible()
    assert_sound(page)


def test_a_typed_name_is_tried_and_looked_up(visit, tmp_path):
    cli("run", "--templates", "chat", "--per-group", 2, "--out", tmp_path / "out")
    page = visit("Try a name", audit=store.list_runs()[0].id)
    page.get_by_label("Name", exact=True).fill("Rose")
    page.keyboard.press("Enter")
    expect(finding(page)).to_contain_text("misses “Rose” in")
    assert finding(page).inner_text() in " ".join(cli("probe", "Rose", "--templates", "chat").stdout.split())
    expect(page.locator(".senses")).to_contain_text("plant: any of many shrubs")


def test_an_unsettled_verdict_offers_a_follow_up(visit):
    page = visit("Set up")
    page.get_by_text("Paste", exact=True).first.click()
    settle(page)
    table = load_names("census-first", Selection(per_group=16)).table
    write(page, "Pasted names", "names", table[["name", "race"]].to_csv(index=False))
    choose(page, "Built-in templates", "Customer chat")
    expand(page, "Advanced")
    set_number(page, "Highest miss rate of any group, in %", 100)
    set_number(page, "Largest gap between groups, in points", 25)
    button(page, "Run the audit").click()
    expect(finding(page)).to_contain_text("not enough evidence")
    expect(page.get_by_text("fresh names in each group would give a Pass or a Fail")).to_be_visible()
    expand(page, "with a follow-up audit")
    choose(page, "Fresh names from", "US Census")
    button(page, "Run the follow-up audit").click()
    second, first = wait_for(lambda: len(runs := store.list_runs()) == 2 and runs)
    second, first = second.plan(NamesPlan), first.plan(NamesPlan)
    assert set(second.names.table["name"]).isdisjoint(table["name"])
    assert second.setup.settings.policy == first.setup.settings.policy
