import streamlit as st

from piiaudit.studies.names.decisions import files, wording
from piiaudit.studies.names.ui import frame
from piiaudit.studies.names.ui.decision_form import Meeting, decision_form
from piiaudit.studies.names.ui.decision_list import show_entry
from piiaudit.studies.names.ui.report_panel import report_panel
from piiaudit.studies.names.views import verdicts
from piiaudit.ui import state, widgets

review = frame.open_page("Decide")
meeting = Meeting.of(review)
entries, broken = files.entries(state.owner(), meeting.key)

with st.container():
    if entries:
        widgets.finding(wording.headline(entries[-1].decision))
        show_entry(entries[-1], primary=True)
        for entry in entries[-2::-1]:
            with st.expander(widgets.escape(f"Entry {entry.decision.number}: {wording.headline(entry.decision)}")):
                show_entry(entry)
    else:
        said = [verdicts.overall_headline(meeting.first or review)]
        if meeting.first and meeting.proofs:
            said.append(f"The fix is {'not ' * (verdicts.label(meeting.proofs[-1], 0) != 'Pass')}confirmed.")
        frame.finding(review, " ".join([*said, "No decision is recorded yet."]))
    for problem in broken:
        st.error(widgets.escape(problem))
    if meeting.subjects():
        with st.expander("Record a new decision", key=f"after {len(entries)}") if entries else st.container():
            decision_form(meeting, review)

st.header("Notes and the full report", anchor=False)
report_panel(review)
