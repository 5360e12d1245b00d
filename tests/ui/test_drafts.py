"""What a tab uploads, pastes or fills in is on the disk for as long as it is of use."""

import os
import time

from streamlit.testing.v1 import AppTest

from piiaudit.audit.creation import create_audit
from piiaudit.engine import store, uploads
from piiaudit.ui.state import sweep_expired
from tests.building import name_table, plan_of
from tests.toy_maskers import spec
from tests.ui.forms import save_text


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


def paste(app, text):
    save_text(app, "names.text", text)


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
        paste(app, text)
    assert stored() == ["Ann\nBo"]
    create_audit(plan_of(name_table(A=2), names=str(*uploads.stored(store.LOCAL)), maskers=[spec("nothing")]))
    paste(app, "Cy")
    pasted, read = stored()
    assert pasted == "Cy" and '["Ann","Bo"]' in read
    paste(app, "")
    assert stored() == [read]


def test_a_services_form_keeps_one_file():
    app = tab().multiselect(key="maskers.chosen").set_value(["http"]).run()
    for port in (1, 2):
        app.text_input(key="maskers.http.url").set_value(f"http://127.0.0.1:{port}").run()
    (settings,) = stored()
    assert "127.0.0.1:2" in settings


def test_a_new_tab_finds_the_upload_until_nobody_has_come_for_a_day(monkeypatch):
    def sweep_after(hours):
        later = time.time() + hours * 3600
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: later)
            sweep_expired.__wrapped__()

    first = tab()
    upload(first, "Ann")
    sweep_after(uploads.EXPIRY_HOURS - 1)
    assert stored() == ["Ann"] and "staff" in tab().caption[0].value
    sweep_after(uploads.EXPIRY_HOURS + 1)
    assert stored() == [] and not any("staff" in caption.value for caption in tab().caption)
    first.run()  # its field still holds the file
    assert stored() == ["Ann"]


def test_an_open_tab_renews_its_upload():
    def idle():
        from piiaudit.ui import state

        state.renew_while_open()

    upload(tab(), "Ann")
    (path,) = uploads.stored(store.LOCAL)
    os.utime(path.parents[1], (0, 0))
    assert not AppTest.from_function(idle, default_timeout=120).run().exception
    sweep_expired.__wrapped__()
    assert stored() == ["Ann"]


def test_pasted_text_is_not_used_while_it_is_being_edited():
    def picker():
        import streamlit as st

        from piiaudit.corpus.catalog import NAME_SETS
        from piiaudit.ui.source_picker import pick_source

        st.code(pick_source("names", "names", NAME_SETS, "", hint="", placeholder="", examples={}))

    app = AppTest.from_function(picker, default_timeout=120).run()
    app.radio(key="names.way").set_value("Paste").run()
    paste(app, "Ann")
    saved = app.code[0].value
    assert saved.endswith("Pasted names.txt")
    assert app.button(key="names.text.edit").click().run().code[0].value == "None"
    app.text_area(key="names.text").set_value("Bo")
    assert app.button(key="names.text.cancel").click().run().code[0].value == saved
    assert stored() == ["Ann"]
