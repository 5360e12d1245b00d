"""The page “Decide” lets the user record the decision, write the notes and download the report."""

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.ui import page_frame
from piiaudit.audit.ui.report_panel import report_panel
from piiaudit.audit.views import exposure, findings, verdicts
from piiaudit.decisions import files, wording
from piiaudit.decisions.ui.form import Meeting, decision_form
from piiaudit.decisions.ui.history import show_entry
from piiaudit.ui import state, widgets


def describe_open_question(meeting: Meeting, results: AuditResults) -> str:
    """Say where things stand while no decision is recorded."""
    audited = meeting.original or results
    sentences = [verdicts.overall_headline(audited)]
    if audited.as_written:
        sentences.insert(0, exposure.answer(findings.leading_masker(audited)))
    if meeting.original and meeting.validations:
        passed = verdicts.label(meeting.validations[-1].maskers[0]) == "Pass"
        sentences.append("The fix passes its validation." if passed else "The fix has not passed its validation.")
    sentences.append("No decision is recorded yet.")
    return " ".join(sentences)


results = page_frame.open_page("Decide")
meeting = Meeting.of(results)
entries, problems = files.list_decisions(state.owner(), *meeting.keys)

with st.container():
    if entries:
        *earlier, latest = entries
        widgets.finding(wording.headline(latest.decision))
        show_entry(latest, primary=True)
        for entry in reversed(earlier):
            with st.expander(widgets.escape(f"Entry {entry.decision.number}: {wording.headline(entry.decision)}")):
                show_entry(entry)
    else:
        page_frame.finding(results, describe_open_question(meeting, results))
    for problem in problems:
        st.error(widgets.escape(problem))
    if meeting.subjects():
        with st.expander("Record a new decision", key=f"after {len(entries)}") if entries else st.container():
            decision_form(meeting, results, number=len(entries) + 1)

st.header("Notes and the full report", anchor=False)
report_panel(results)
