import hashlib
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.downloads import public_files
from piiaudit.paths import APP_ROOT
from tests.building import name_sets


def panel_page(name_set):
    import streamlit as st

    from piiaudit.audit.setup import Settings
    from piiaudit.audit.ui import sampling_panel
    from piiaudit.corpus import catalog
    from piiaudit.ui import errors

    st.session_state["names.panel"] = True
    with errors.shown_in_place():
        st.session_state["picked"] = sampling_panel.sampling_panel("names", catalog.load_pool(name_set), Settings())


def open_panel(name_set):
    app = AppTest.from_function(panel_page, args=(name_set,), default_timeout=120).run()
    assert not app.exception
    return app


def control(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def text(app):
    return " ".join(block.value for block in app.markdown).replace("\\", "")


@pytest.mark.parametrize("name_set", name_sets())
def test_untouched_controls_give_the_sets_own_draw(name_set, request):
    if catalog.NAME_SETS[name_set].download:
        request.getfixturevalue("public_data")
    app = open_panel(name_set)
    selection, names = app.session_state["picked"]
    if name_set in ("census-first", "census-last", "uk-first"):  # these grow to what the policy needs
        assert selection.automatic and selection.per_group > catalog.load_pool(name_set).sampling_defaults.per_group
        assert not any("too few" in note for note in names.notes)
    else:
        assert selection == Selection()
    assert names.table.equals(catalog.load_names(name_set, selection).table)
    assert f"{len(names.table):,} of" in text(app)


def test_the_count_and_the_frequency_test_follow_the_controls():
    app = open_panel("census-first")
    assert "2,744 of the 53,615 names will be tested: 686 in each of 4 groups." in text(app)
    assert "No group's names are clearly more common" in text(app)
    control(app.slider, "Race threshold").set_value(60)
    control(app.number_input, "Names per group").set_value(300)
    control(app.selectbox, "Make the groups' names equally common").set_value("none").run()
    selection, names = app.session_state["picked"]
    assert selection == Selection(race_threshold=0.6, per_group=300, matching="none") and len(names.table) == 1200
    assert "The groups differ in how common their names are" in text(app)
    fates = next(table.value for table in app.dataframe if "Names" in table.value)
    assert fates["Names"].sum() == 53_615 and fates["Names"][0] == 1200


def test_when_nothing_is_left_the_controls_stay():
    app = open_panel("census-first")
    control(app.number_input, "Fewest people with a name").set_value(10**8).run()
    assert not app.exception and "No name is left" in app.error[0].value
    control(app.number_input, "Fewest people with a name").set_value(1000).run()
    assert not app.error and len(app.session_state["picked"][1].table) == 1360


def test_a_missing_file_is_asked_for_and_checked(tmp_path, monkeypatch):
    key = "behind-the-mask/congress.csv"
    content = b"first_name,last_name,race_ethnic_group,gender\nAda,Obi,AF,F\n"
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    monkeypatch.setitem(
        public_files.FILES, key, replace(public_files.FILES[key], sha256=hashlib.sha256(content).hexdigest())
    )
    app = open_panel("congress")
    assert "members of Congress" in app.warning[0].value and public_files.FILES[key].url in text(app)
    app.file_uploader[0].set_value(("congress.csv", b"something else", "text/csv")).run()
    assert "checksum differs" in app.error[0].value
    app.file_uploader[0].set_value(("congress.csv", content, "text/csv")).run()
    assert app.session_state["picked"][1].listing().to_numpy().tolist() == [["Ada Obi", "Black", "F"]]


def test_the_about_page_credits_every_set_with_nothing_downloaded(tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    app = AppTest.from_file(str(APP_ROOT / "pages" / "about_the_data.py"), default_timeout=120).run()
    assert not app.exception
    for entry in [*catalog.NAME_SETS.values(), *catalog.TEMPLATE_SETS.values()]:
        assert entry.source in text(app)
    assert set(app.dataframe[0].value["On this computer"]) == {"No"}
