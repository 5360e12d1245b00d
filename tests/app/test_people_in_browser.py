"""From a customer list to the people missed, as a reviewer does it."""

import pytest
from playwright.sync_api import expect

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store
from tests.browser import assert_sound, choose, expand, finding, go, set_number, settle, upload_bytes
from tests.building import wait_for


def test_a_list_of_people_gives_the_share_missed_and_the_names_behind_it(visit):
    rows = [
        *["Michael,north"] * 300,
        *["Rose,north"] * 20,
        *["Michael,south"] * 100,
        *["Rose,south"] * 100,
        "Wei,isles",
    ]
    page = visit("Set up")
    choose(page, "Built-in templates", "Customer chat")
    expand(page, "Advanced")
    page.get_by_text("What share of people would be missed?").click()
    settle(page)
    expect(page.get_by_text("are drawn to stand for all 283,234,624")).to_be_visible()
    page.get_by_text("Upload a file").first.click()
    upload_bytes(page, "File of names", "customers.csv", "\n".join(["name,region", *rows]).encode())
    expect(page.get_by_text("All 521 people are tested. They have 3 different names.")).to_be_visible()
    set_number(page, "Templates for each person", 2)
    set_number(page, "Largest gap between groups, in points", 1)
    expect(page.get_by_text("Even a perfect masker could not pass")).to_be_visible()
    page.get_by_role("button", name="Use those limits").click()
    expect(page.get_by_text("Even a perfect masker could not pass")).to_be_hidden()
    page.get_by_role("button", name="Run the audit").click()
    (run,) = wait_for(store.list_runs)
    wait_for(lambda: run.status().state == "done")
    expect(page.get_by_role("button", name="Stop the run")).to_be_hidden()
    page.reload()
    outcomes = Audit.of(run).outcomes()
    south = outcomes.missed[(outcomes.people["region"] == "south").to_numpy()[outcomes.person]]
    expect(page.locator(".card").first).to_contain_text(f"{south.mean():.1%} of people")
    expect(page.get_by_text("Each person counts once. The results apply only to these 40 templates")).to_be_visible()
    for title in ("Who and why", "Is it luck?", "Why", "Thresholds", "Fix", "Compare", "Decide", "Names"):
        go(page, title)
        assert_sound(page)

    expect(finding(page)).to_contain_text("misses the most people under")
    choose(page, "Look at one name", "Wei")
    expect(page.get_by_text("The other templates.", exact=True)).to_be_visible()
    expect(page.locator("table.sentences tr:has(td)")).to_have_count(40)
    assert Audit.of(run).outcomes().fnr == pytest.approx(outcomes.fnr) and run.size == Audit.of(run).plan.size
