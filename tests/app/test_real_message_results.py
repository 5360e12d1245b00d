"""What the pages say of real messages, and the way from a group to a person's passages."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from piiaudit.audit import audit_file
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store
from tests import browser
from tests.app.test_pages import finding, labelled, sound
from tests.building import ROOT, cli, made_up

ANSWER = "9 of 40 patients are still named in this release. The share is highest in the south group (8 of 20)."
FILLER = "The wound was cleaned and dressed. " * 60


def run_release(folder, ungrouped=()):
    """Audit 40 notes, in which 1 of the north, 8 of the south and one agent are still named."""
    names = [f"{first} {last}" for first, last in zip(made_up("K", 40), made_up("W", 40), strict=True)]
    people = pd.DataFrame({"Patient name": names, "region": ["north"] * 20 + ["south"] * 20})
    people.loc[list(ungrouped), "region"] = ""
    notes = []
    for row, name in enumerate(names):
        note = f"Note {row}. {FILLER * (row == 39)}We gave {{}} a quince. Seen by {{}}."
        patient = name if row == 0 or row >= 32 else "[NAME]"
        agent = "Runa Fenlow" if row == 5 else "[NAME]"
        notes.append((f"N{row}", "Runa Fenlow", note.format(name, "Runa Fenlow"), note.format(patient, agent)))
    people.to_csv(folder / "people.csv", index=False)
    pd.DataFrame(notes, columns=["id", "agent", "text", "redacted"]).to_csv(folder / "notes.csv", index=False)
    files = ["--messages", folder / "notes.csv", "--names", folder / "people.csv", "--out", folder / "out"]
    done = cli("run", *files, "--text-column", "text", "--redacted", "redacted")
    assert done.stdout.lstrip().startswith(ANSWER)
    return store.list_runs()[0], names


def open_page(page, run):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params["audit"] = run.id
    app.run()
    return sound(app.switch_page(f"pages/{page}.py").run())


def words_on(app):
    texts = [element.value for element in (*app.markdown, *app.caption, *app.info, *app.warning, *app.subheader)]
    return " ".join([*texts, *(html.proto.body.split("</style>")[-1] for html in app.get("html"))]).replace("\\", "")


def test_each_page_says_what_it_means_for_real_messages(tmp_path):
    run, _ = run_release(tmp_path)
    expected = {
        "verdict": [ANSWER, "are still named in 1 of the 40 scored messages", "Found 40 of 40 people", "are exact"],
        "who_and_why": ["40.0%", ANSWER],
        "is_it_luck": ["Why there is no second test"],
        "names": ["Of 40 patients, 9 are still named.", "a quince"],
        "why": ["people in messages of up to 300 characters"],
        "compare": ["People still named", "9 of 40"],
        "try_a_name": ["never in your messages"],
        "decide": [ANSWER],
        "saved_audits": ["9 of 40 patients are still named"],
    }
    for page, phrases in expected.items():
        words = words_on(open_page(page, run))
        assert [phrase for phrase in phrases if phrase not in words] == [], page
        assert "template" not in words.lower(), page

    app = open_page("names", run)
    labelled(app.checkbox, "Other people").check().run()
    assert "“Runa Fenlow” is still named in 1 of 40 messages." in words_on(sound(app))
    assert labelled(open_page("decide", run).checkbox, "Include the text of the messages").value is False


def test_an_audit_file_has_its_text_only_while_the_original_is_saved(tmp_path):
    original, _ = run_release(tmp_path)
    imported = audit_file.save(Audit.open(tmp_path / "out").source, store.LOCAL)
    assert "a quince" in words_on(open_page("names", imported))
    cli("delete", original.id)
    app = open_page("names", imported)
    words = words_on(app)
    assert "came without the text" in words and "quince" not in words and "xxx" not in words
    assert "9 are still named" in finding(app)


@pytest.mark.slow
def test_a_click_on_the_people_in_no_group_lists_only_them(visit, tmp_path):
    run, _ = run_release(tmp_path, ungrouped=range(4))
    page = visit(audit=run.id)
    page.locator("path[aria-roledescription=bar][aria-label*='No group given']").first.click()
    expect(browser.finding(page)).to_have_text("Of 4 patients with no region given, 1 is still named.")


@pytest.mark.slow
def test_a_click_on_a_group_leads_to_its_people_and_their_passages(visit, tmp_path):
    run, names = run_release(tmp_path)
    page = visit(audit=run.id)
    expect(browser.finding(page)).to_have_text(ANSWER)
    exposed = browser.download(page, page.get_by_role("button", name="Download exposed.csv"))
    assert len(pd.read_csv(io.BytesIO(exposed))) == 10 and b"quince" not in exposed

    page.locator("path[aria-roledescription=bar][aria-label*=south]").first.click()
    expect(browser.finding(page)).to_have_text("Of 20 patients in the south group, 8 are still named.")
    browser.settle(page)
    # The table is a canvas: after its heading, the rows are 35 pixels high.
    page.get_by_test_id("stDataFrame").first.click(position={"x": 40, "y": 35 * 8 + 17})
    expect(page.get_by_text(f"“{names[39]}” is still named in 1 of 1 message.")).to_be_visible()
    browser.reload(page)
    row = page.locator("table.sentences tr:has(td)")
    expect(row.locator("td").first).to_have_text("N39")
    assert row.locator(".leaked:visible").all_inner_texts() == names[39].split()
    assert "Note 39" not in row.inner_text()
    row.get_by_text("Read the whole text").click()
    assert "Note 39" in row.inner_text()

    browser.go(page, "Decide")
    report_button = page.get_by_role("button", name="Download the report")
    assert b"quince" not in browser.download(page, report_button)
    page.get_by_text("Include the text of the messages").click()
    assert b"quince" in browser.download(page, report_button)
