import io

import openpyxl
import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from piiaudit.corpus import catalog
from piiaudit.paths import BUILT_IN
from tests.browser import choose, download, expand, go, settle, upload_bytes
from tests.ui.forms import save_text

HOSTILE = """name,a.b[0],**column**
<script>document.title='run'</script>,:red[x],$a$
**x**,=1+1,$a$
**x**,$a$,$a$
=1+1,=1+1,<b>x</b>
"""


def pickers():
    import streamlit as st

    from piiaudit.audit.setup import Settings
    from piiaudit.audit.ui.name_picker import pick_names
    from piiaudit.audit.ui.template_picker import pick_templates

    st.session_state["picked"] = pick_names("n", "name", Settings()), pick_templates("t")


@pytest.fixture
def app():
    return AppTest.from_function(pickers, default_timeout=120).run()


def paste(app, key, text):
    app.radio(key=f"{key}.way").set_value("Paste").run()
    save_text(app, f"{key}.text", text)


def control(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def names_of(app):
    """What the page shows, having checked that the saved choices give the same names without the page."""
    assert not app.exception
    picked = app.session_state["picked"][0]
    assert catalog.load_names(picked.source, picked.selection, picked.columns).table.equals(picked.names.table)
    return picked.names.listing().to_numpy().tolist()


def test_the_defaults_are_ready_to_run(app):
    assert len(names_of(app)) == 4 * 686
    assert len(app.session_state["picked"][1].templates.templates) == 204


def test_columns_can_be_changed(app):
    paste(app, "n", "first name,surname,team,site\nADAEZE,OBI,a,x\nWEIMIN,LI,b,y")
    assert names_of(app) == [["Adaeze Obi", "a", "x"], ["Weimin Li", "b", "y"]]
    summary = next(block.value for block in app.markdown if block.value.startswith("**"))
    assert "2 people from the columns first name \\+ surname\\, grouped by team and site" in summary
    assert app.dataframe[0].value.to_numpy().tolist() == names_of(app)
    control(app.multiselect, "Name").unselect("surname").run()
    control(app.multiselect, "Groups").set_value(["site"]).run()
    control(app.selectbox, "Names in capitals").set_value("False").run()
    assert names_of(app) == [["ADAEZE", "x"], ["WEIMIN", "y"]]
    control(app.multiselect, "Name").set_value(["surname"]).run()
    assert names_of(app) == [["OBI", "x"], ["LI", "y"]]
    control(app.multiselect, "Name").set_value(["first name", "surname"]).run()
    control(app.multiselect, "Groups").set_value(["team", "site"]).run()
    assert names_of(app) == [["ADAEZE OBI", "a", "x"], ["WEIMIN LI", "b", "y"]]
    control(app.button, "Undo my changes").click().run()
    assert names_of(app) == [["Adaeze Obi", "a", "x"], ["Weimin Li", "b", "y"]]


def test_counts_and_shares_can_be_changed(app):
    paste(app, "n", "name,Age,Hill,Dale\nAda,34,9,1\nWei,41,2,7")
    control(app.selectbox, "Count").set_value("none").run()
    control(app.multiselect, "Shares of groups").set_value(["Hill", "Dale"]).run()
    assert names_of(app) == [["Ada", "Hill", 10], ["Wei", "Dale", 9]]
    control(app.selectbox, "Count").set_value("Age").run()
    control(app.multiselect, "Shares of groups").set_value([]).run()
    control(app.multiselect, "Groups").set_value(["Dale"]).run()
    assert names_of(app) == [["Ada", "1", 34], ["Wei", "7", 41]]


def test_questions_are_answered_in_one_click(app):
    paste(app, "n", "Adaeze,Upland\nWeimin,Lowland")
    assert "headings or data" in app.warning[0].value
    assert app.session_state["picked"][0] is None
    next(button for button in app.button if button.key.endswith(".answer.1")).click().run()
    assert names_of(app) == [["Adaeze", "Upland"], ["Weimin", "Lowland"]]
    paste(app, "n", "Customer Name,Employee Name\nSara Wong,Omar Berg\nWei Li,Lena Obi")
    control(app.button, "Employee Name").click().run()
    assert names_of(app) == [["Omar Berg"], ["Lena Obi"]]


def test_an_error_leaves_the_rows_in_view_and_the_controls_that_mend_it(app):
    paste(app, "n", "race,count\nBlack,5\nWhite,6")
    assert "no column of names" in app.error[0].value
    assert app.dataframe[0].value.to_numpy().tolist() == [["race", "count"], ["Black", "5"], ["White", "6"]]
    control(app.multiselect, "Name").select("race").run()
    assert names_of(app) == [["Black", 5], ["White", 6]]


def test_rows_can_be_chosen_and_another_header_forgets_what_was_said_of_the_columns(app):
    paste(app, "n", "name,region\nAda,North\nWei,South\nTom,North\nEve,West")
    rows = control(app.multiselect, "Only the rows where")
    assert rows.options == ["region is North", "region is South", "region is West"]
    rows.select("region=North").run()
    control(app.multiselect, "Only the rows where").select("region=West").run()
    assert names_of(app) == [["Ada", "North"], ["Tom", "North"], ["Eve", "West"]]
    control(app.selectbox, "Row with the headings").set_value("2").run()
    assert app.session_state["picked"][0].columns.model_dump() == {"header_row": 2}


def test_thresholds_apply_to_a_pasted_table(app):
    paste(app, "n", (BUILT_IN / "examples" / "percentages-wide.csv").read_text())
    assert len(names_of(app)) == 6
    control(app.slider, "Group threshold").set_value(95).run()
    assert names_of(app) == [["Dmitri", "North", 64], ["Elif", "South", 75]]


def test_a_table_of_bearers_starts_matched(app):
    # Both groups have 20 names with 100 bearers; only White has commoner ones as well.
    names = [(f"Ada{n}", "Black", 100) for n in range(20)]
    names += [(f"Tom{n}", "White", 100 if n < 20 else 9000) for n in range(50)]
    wide = [f"{name},{count},0" if race == "Black" else f"{name},0,{count}" for name, race, count in names]
    paste(app, "n", "\n".join(["name,Black,White", *wide]))
    assert names_of(app) == [list(row) for row in names[:40]]
    assert any("equally common leaves out 30." in caption.value for caption in app.caption)
    control(app.selectbox, "Make the groups' names equally common").set_value("none").run()
    assert names_of(app) == [list(row) for row in names]


def test_a_list_with_counts_starts_whole(app):
    names = [[f"Ada{n}", "Black" if n < 20 else "White", 100 if n < 40 else 9000] for n in range(70)]
    paste(app, "n", "\n".join(["name,race,count", *(",".join(map(str, row)) for row in names)]))
    assert names_of(app) == names


def test_pasted_templates_are_saved_as_a_file(app):
    paste(app, "t", "hi {name}\nno slot")
    assert "line 2" in app.error[0].value
    paste(app, "t", "hi {name}\nbye <NAME>")
    picked = app.session_state["picked"][1]
    assert [template.fill("Jo") for template in catalog.load_templates(picked.source).templates] == ["hi Jo", "bye Jo"]


def test_uploads_in_the_browser(page):
    book = openpyxl.Workbook()
    for title, rows in {"_Girls_": ["Ada", "Eve", "Mei"], "$Boys$": ["Tom", "Wei"]}.items():
        sheet = book.create_sheet(title)
        for name in ("name", *rows):
            sheet.append([name])
    book.save(workbook := io.BytesIO())

    main = page.get_by_test_id("stMain")
    go(page, "Set up")
    page.get_by_text("Upload a file").first.click()
    example = download(page, page.get_by_role("button", name="Example list"))
    upload_bytes(page, "File of names", "example.csv", example)
    expect(main).to_contain_text("See the 80 names")

    upload_bytes(page, "File of names", "two sheets.xlsx", workbook.getvalue())
    expect(main).to_contain_text("Only sheet “_Girls_” was read, not “$Boys$”.")
    choose(page, "Sheet", "$Boys$")
    expect(main).to_contain_text("See the 2 names")
    go(page, "Saved audits")
    go(page, "Set up")
    expect(main).to_contain_text("Using two sheets.xlsx")
    expect(main).to_contain_text("Sheet “$Boys$”; headings in row 1.")

    upload_bytes(page, "File of names", "hostile.csv", HOSTILE.encode())
    expect(main).to_contain_text("4 names from the column name, grouped by a.b[0] and **column**.")
    expect(main).to_contain_text("counted in none of them: “**x**” (“=1+1”, “$a$”)")
    expand(page, "More ways to correct this")
    expect(main.locator("table.words")).to_contain_text("**column**")
    settle(page)
    assert page.title() != "run"
    assert main.locator(".katex, [data-testid=stException]").count() == 0
    expand(page, "See the 3 names")
    saved = download(page, page.locator(".st-key-download-names button"))
    assert saved.decode("utf-8-sig").splitlines()[-1] == "'=1+1,'=1+1,<b>x</b>"
