import streamlit as st

from piiaudit.audit.ui import page_frame
from piiaudit.audit.ui.report_panel import report_panel
from piiaudit.audit.views import verdicts
from piiaudit.decisions import files, wording
from piiaudit.decisions.ui.form import Meeting, decision_form
from piiaudit.decisions.ui.history import show_entry
from piiaudit.ui import state, widgets

results = page_frame.open_page("Decide")
meeting = Meeting.of(results)
entries, broken = files.entries(state.owner(), meeting.key)

with st.container():
    if entries:
        widgets.finding(wording.headline(entries[-1].decision))
        show_entry(entries[-1], primary=True)
        for entry in entries[-2::-1]:
            with st.expander(widgets.escape(f"Entry {entry.decision.number}: {wording.headline(entry.decision)}")):
                show_entry(entry)
    else:
        said = [verdicts.overall_headline(meeting.first or results)]
        if meeting.first and meeting.proofs:
            said.append(f"The fix is {'not ' * (verdicts.label(meeting.proofs[-1].maskers[0]) != 'Pass')}confirmed.")
        page_frame.finding(results, " ".join([*said, "No decision is recorded yet."]))
    for problem in broken:
        st.error(widgets.escape(problem))
    if meeting.subjects():
        with st.expander("Record a new decision", key=f"after {len(entries)}") if entries else st.container():
            decision_form(meeting, results)

st.header("Notes and the full report", anchor=False)
report_panel(results)
