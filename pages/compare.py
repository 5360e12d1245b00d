"""The page “Compare” shows which masker to choose, and what changes from one to another."""

import streamlit as st

from piiaudit.audit.ui import page_frame
from piiaudit.audit.ui.comparison_panel import comparison_panel
from piiaudit.audit.ui.replies_panel import replies_panel
from piiaudit.audit.ui.summary_panels import ranking_of, ranking_panel
from piiaudit.audit.views.ranking import headline

results = page_frame.open_page("Compare")
ranking = ranking_of(results)
if len(results.maskers) > 1:
    page_frame.finding(results, headline(ranking))
else:
    comparison_panel(results)
    st.header("At a glance", anchor=False)
ranking_panel(ranking, results)
for standing in ranking.standings:
    replies_panel(results.maskers[standing.masker.position], titled=True)
if len(results.maskers) > 1:
    st.header("One masker against another, by group", anchor=False)
    comparison_panel(results)
page_frame.next_step_fix_or_decide(results)
