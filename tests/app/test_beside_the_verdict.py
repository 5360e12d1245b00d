"""What the pages say and offer beside a verdict, and what Decide hands out."""

import json

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from piiaudit.audit.creation import create_audit
from piiaudit.engine import store, stored
from piiaudit.engine.runner import execute
from piiaudit.ui.running import run_labels
from tests.browser import download, finding, go, settle, write
from tests.building import name_table, plan_of, wait_for
from tests.maskers.services import masker_service
from tests.toy_maskers import spec


def finished(masker, **setup):
    run = create_audit(plan_of(name_table(A=200, B=200), maskers=[spec(masker)], **setup))
    execute(run)
    return run


def test_a_label_is_counted_and_a_threshold_lowered_with_no_new_run(visit):
    run = finished("own_label", settings={"threshold": 0.9})
    page = visit(audit=run.id)
    expect(finding(page)).to_contain_text("fails the policy")
    expect(page.get_by_text("its highest score is 0.85")).to_be_visible()
    page.get_by_role("button", name="Set the threshold to 0").click()
    page.get_by_role("button", name="Count “KUNDE” as hiding the name").click()
    expect(finding(page)).to_contain_text("passes the policy")
    settle(page)
    page.reload()
    expect(finding(page)).to_contain_text("passes the policy")
    assert [saved.id for saved in store.list_runs()] == [run.id]


def test_the_two_reports_have_two_names_and_notes_with_a_name_get_a_warning(visit):
    page = visit(audit=finished("biased").id)
    go(page, "Decide")
    write(page, "Notes of the meeting", "notes", "Buaab complained.")

    def report():
        with page.expect_download() as started:
            download(page, page.get_by_role("button", name="Download the report"))
        return started.value.suggested_filename, b"Buaab" in started.value.path().read_bytes()

    assert report() == ("report.html", True)
    page.get_by_text("Leave individual names out").click()
    expect(page.get_by_text("The notes mention an audited name: Buaab")).to_be_visible()
    assert report() == ("report-without-names.html", False)


@pytest.mark.parametrize("reuse", [False, True])
def test_the_switch_for_earlier_answers(reuse, tmp_path):

    def script(masker):
        from piiaudit.audit.creation import create_audit
        from piiaudit.ui import running
        from tests.building import name_table, plan_of

        plan = plan_of(name_table(A=2), maskers=[masker])
        running.start_button("Run", "run", [masker], plan.texts, lambda: create_audit(plan))
        running.status_panel(running.pick_saved("names"))

    with masker_service("company spans", tmp_path) as (service, masker):
        execute(create_audit(plan_of(name_table(A=2), maskers=[masker])))
        service.requests.clear()
        app = AppTest.from_function(script, args=(masker,), default_timeout=180).run()
        app.checkbox[0].check()
        app.toggle[0].set_value(reuse).run()
        app.button(key="run").click().run()
        run = store.list_runs()[0]
        wait_for(lambda: run.status().state == "done")
        bodies = json.dumps([request.body for request in service.requests])
        assert (run.get(stored.RUN_OPTIONS).reuse, sum(text in bodies for text in run.texts())) == (
            reuse,
            0 if reuse else 8,
        )
    assert ("8 answers were reused" in json.dumps([note.value for note in app.run().warning])) == reuse


def test_audits_that_began_in_the_same_second_have_different_labels():
    first, second = (create_audit(plan_of(name_table(A=2), maskers=[spec("nothing")])) for _ in range(2))
    second.put(stored.RUN_HEADER, first.head)
    assert len(set(run_labels(store.list_runs()).values())) == 2
