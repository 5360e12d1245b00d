"""An audit and the validation of its fix share their policy, notes and decisions."""

import pytest
from streamlit.testing.v1 import AppTest

import piiaudit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import MEETING_NOTES
from piiaudit.decisions import files
from piiaudit.engine import store
from piiaudit.engine.cleanup import delete
from tests.building import ROOT, name_table, write_inputs
from tests.fix.test_session import audited
from tests.toy_maskers import spec


@pytest.fixture
def runs(tmp_path):
    first = audited(tmp_path, spec("stubs"), spec("only_a"))
    piiaudit.fix_audit(tmp_path / "first")
    return first, store.list_runs()[0]


def page(name, run):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params["audit"] = run.id
    app.run().switch_page(f"pages/{name}.py").run()
    assert not app.exception
    return app


def text_of(app):
    return " ".join(str(getattr(element, "value", "")) for element in app.main if element.type != "dataframe")


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def test_a_changed_limit_reaches_the_fix_and_back(runs):
    first, validation = runs
    app = page("fix", first)
    assert "The fix passes its validation" in text_of(app)
    labelled(app.number_input, "Highest miss rate").set_value(0.5).run()
    labelled(app.number_input, "Score threshold").set_value(0.95).run()
    assert "The fix has not passed its validation" in text_of(app)
    assert "The fix has not passed its validation" in text_of(page("decide", first))
    settings = Audit.of(validation).settings
    assert (settings.policy.max_fnr, settings.threshold) == (0.005, 0)

    labelled(page("verdict", validation).button, "Reset").click().run()
    settings = Audit.of(first).settings
    assert (settings.policy.max_fnr, settings.threshold) == (0.1, 0.95)


def test_notes_and_decisions_outlast_the_first_audit(runs):
    first, validation = runs
    first.put(MEETING_NOTES, "Monday")
    validation.put(MEETING_NOTES, "Tuesday")
    app = page("decide", first)
    app.segmented_control[0].set_value("accept").run()
    labelled(app.text_input, "Decided by").set_value("The board")
    labelled(app.button, "Record the decision").click().run()
    labelled(app.button, "Edit the notes").click().run()
    notes = labelled(app.text_area, "Notes of the meeting")
    assert notes.value == "Monday\n\nTuesday"
    notes.set_value(f"{notes.value}\n\nWednesday")
    labelled(app.button, "Save the notes").click().run()

    delete(first)
    shown = text_of(page("decide", validation))
    assert len(files.list_decisions(store.LOCAL)[0]) == 1
    assert "No decision is recorded" not in shown and "The board" in shown
    assert validation.get(MEETING_NOTES) == "Monday\n\nTuesday\n\nWednesday"


def test_shared_notes_name_nobody_of_either_audit_in_files_without_names(runs, tmp_path):
    first, validation = runs
    names = [Audit.of(run).names.table["name"].iloc[0] for run in runs]
    app = page("decide", first)
    labelled(app.button, "Write notes").click().run()
    labelled(app.text_area, "Notes of the meeting").set_value(f"Counsel asked about {names[0]} and {names[1]}.")
    labelled(app.button, "Save the notes").click().run()
    for run in (first, validation):
        Audit.of(run).export(tmp_path / "copy.piiaudit")
        delete(run)
        piiaudit.open_audit(tmp_path / "copy.piiaudit").save(tmp_path / run.id, with_names=False)
        report = (tmp_path / run.id / "report.html").read_text(encoding="utf-8")
        assert "Counsel asked about [name] and [name]." in report


def test_the_fix_is_compared_with_the_masker_that_it_was_asked_for(runs):
    first, _ = runs
    app = page("verdict", first)
    app.button(key=f"{first.id}.fix 1").click().run()
    app.switch_page("pages/fix.py").run()
    assert "only_a missed 50.0%" in text_of(app).replace("\\", "")
    labelled(app.selectbox, "Compare with").set_value(0).run()
    assert "stubs missed 100" in text_of(app).replace("\\", "")


def test_when_nothing_can_pass_the_page_leads_with_what_to_do(tmp_path):
    _, names, _, templates = write_inputs(tmp_path, name_table(A=300, B=300))
    piiaudit.run_audit(names, templates, spec("only_a"), per_group=120)
    app = page("fix", store.list_runs()[0])
    assert app.subheader[0].value == "What to do next"
    assert labelled(app.expander, "Validate recipe 1").label.endswith("all the same")
    assert not any(heading.value.startswith("Validate") for heading in app.subheader)
