"""What a tab uploads, pastes or fills in is on the disk for as long as it is of use."""

import gc
import time
from types import SimpleNamespace

from streamlit.testing.v1 import AppTest

from piiaudit.audit.creation import create_audit
from piiaudit.engine import store, uploads
from piiaudit.ui import user_session
from piiaudit.ui.state import sweep_drafts
from tests.building import name_table, plan_of
from tests.toy_maskers import spec


def fields():
    import streamlit as st

    from piiaudit.audit.setup import Settings
    from piiaudit.audit.ui.name_picker import pick_names
    from piiaudit.ui import state
    from piiaudit.ui.maskers.picker import pick_maskers

    if not st.session_state.get("elsewhere"):
        state.persisted_upload("File", "file", ["csv"])
        pick_names("names", "name", Settings())
        pick_maskers("maskers")


def tab():
    return AppTest.from_function(fields, default_timeout=120).run()


def stored():
    return sorted(path.read_text() for path in uploads.stored(store.LOCAL))


def upload(app, text):
    app.file_uploader(key="file").set_value(("staff.csv", text.encode(), "text/csv")).run()


def test_replacing_clearing_and_removing_an_upload_leave_another_tab_its_copy():
    one, other = tab(), tab()
    upload(one, "Ann")
    upload(other, "Ann")
    upload(one, "Bo")
    assert stored() == ["Ann", "Bo"]
    one.file_uploader(key="file").clear().run()
    assert stored() == ["Ann"]

    for elsewhere in (True, False):
        other.session_state["elsewhere"] = elsewhere
        other.run()
    assert stored() == ["Ann"]
    other.button(key="file.remove").click().run()
    assert stored() == []


def test_only_the_last_pasted_text_is_kept_and_what_an_audit_read():
    app = tab().radio(key="names.way").set_value("Paste").run()
    for text in ("Ann", "Ann\nBo"):
        app.text_area(key="names.text").set_value(text).run()
    assert stored() == ["Ann\nBo"]
    create_audit(plan_of(name_table(A=2), names=str(*uploads.stored(store.LOCAL)), maskers=[spec("nothing")]))
    app.text_area(key="names.text").set_value("Cy").run()
    pasted, read = stored()
    assert pasted == "Cy" and '["Ann","Bo"]' in read
    app.text_area(key="names.text").set_value("").run()
    assert stored() == [read]


def test_a_services_form_keeps_one_file():
    app = tab().multiselect(key="maskers.chosen").set_value(["http"]).run()
    for port in (1, 2):
        app.text_input(key="maskers.http.url").set_value(f"http://127.0.0.1:{port}").run()
    (settings,) = stored()
    assert "127.0.0.1:2" in settings


def test_a_new_tab_finds_the_upload_until_nobody_has_come_for_a_day(monkeypatch):
    upload(first := tab(), "Ann")
    assert "staff" in tab().caption[0].value
    sweep_drafts.__wrapped__()  # while that tab is open
    del first
    gc.collect()
    for hours, left in ((user_session.HOURS - 1, ["Ann"]), (user_session.HOURS + 1, [])):
        monkeypatch.setattr(user_session, "time", SimpleNamespace(time=lambda hours=hours: time.time() + hours * 3600))
        sweep_drafts.__wrapped__()
        assert stored() == left
