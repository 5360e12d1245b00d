"""Every page through app.py, without a browser."""

import sqlite3
from contextlib import closing

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store
from tests.building import ROOT, open_to_others, wait_for
from tests.ui.forms import save_text

PAGES = sorted(path.stem for path in (ROOT / "pages").glob("*.py"))


def visit(page):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    return sound(app.switch_page(f"pages/{page}.py").run())


def sound(app):
    assert [fault.value for fault in (*app.exception, *app.error)] == []
    assert finding(app)
    return app


def finding(app):
    return next(html.proto.body for html in app.get("html") if "finding" in html.proto.body)


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize("page", PAGES)
def test_with_nothing_saved_a_page_opens_with_its_finding(page):
    assert len(visit(page).title) == 1


@pytest.mark.parametrize(
    ("kind", "page"),
    [("names", "verdict"), ("passages", "passages"), ("retrain", "retraining"), ("types", "pii_types")],
)
def test_a_saved_run_opens_on_its_page(kind, page):
    without = finding(visit(page))
    folder = store.owner_folder("audits", store.LOCAL) / "old"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "run.sqlite")) as db:
        db.executescript((ROOT / f"tests/formats/1/{kind}.sql").read_text(encoding="utf-8"))
    app = visit("saved_audits")
    assert "1 saved audit" in finding(app)
    sound(labelled(app.button, "Open").click().run())
    assert finding(app) != without
    assert "saved run" not in finding(app)


def test_a_new_limit_changes_the_verdict():
    app = visit("verdict")
    assert "fail the policy" in finding(app)
    labelled(app.number_input, "Largest gap between groups, in points").set_value(60)
    labelled(app.number_input, "Highest miss rate of any group, in %").set_value(95)
    assert "pass the policy" in finding(sound(app.run()))


def test_a_failing_page_logs_no_name_on_a_shared_server(monkeypatch, caplog):
    monkeypatch.setattr(store, "list_runs", lambda *_: {}["QUINTESSA".title()])
    for shared in ("", "1"):
        monkeypatch.setenv("PIIAUDIT_SHARED", shared)
        caplog.clear()
        app = AppTest.from_file(ROOT / "app.py", default_timeout=180).run()
        assert "unexpected error" in app.error[0].value
        assert "KeyError" in caplog.text and "test_pages.py" in caplog.text
        assert ("Quintessa" in caplog.text) is not bool(shared)


def test_pasted_names_are_audited_with_presidio(home):
    app = visit("set_up")
    app.radio(key="setup.names.way").set_value("Paste").run()
    save_text(app, "setup.names.text", "Michael\nRose")
    labelled(app.button, "Run the audit").click().run()
    (run,) = store.list_runs()
    wait_for(lambda: not run.status().active)
    assert run.status().state == "done"
    assert open_to_others(home) == []
    missed = Audit.of(run).outcomes().missed.mean()
    assert 0 < missed < 0.5
    assert f"{missed:.1%}" in finding(sound(app.switch_page("pages/who_and_why.py").run()))
    assert "misses “Rose” most often" in finding(sound(app.switch_page("pages/names.py").run()))


@pytest.mark.slow
def test_going_against_the_verdict_needs_a_reason_and_a_new_limit_leaves_the_entry_alone():
    app = visit("decide")
    labelled(app.selectbox, "For").set_value("example 3").run()
    app.button_group[0].set_value("accept").run()
    labelled(app.text_input, "Decided by").set_value("The board")
    assert "goes against the verdict" in labelled(app.button, "Record the decision").click().run().error[0].value
    labelled(app.text_area, "Why").set_value("Only test data goes through it")
    sound(labelled(app.button, "Record the decision").click().run())
    assert labelled(app.text_area, "Why").value == ""
    said = finding(app)
    assert "BERT was accepted" in said and "against the verdict “fail”" in said
    labelled(app.number_input, "Highest miss rate of any group, in %").set_value(95)
    labelled(app.number_input, "Largest gap between groups, in points").set_value(60)
    assert finding(sound(app.run())) == said
    assert "With that, the verdict is “pass”" in " ".join(each.value for each in app.warning).replace("\\", "")
