import streamlit as st

from piiaudit.studies.pii_types.study import KIND
from piiaudit.ui import pii_types_results, pii_types_setup, running, state

title, saved, switch = st.columns([3, 5, 2], vertical_alignment="bottom")
title.title("PII types", anchor=False)
with saved:
    run = running.pick_saved(KIND)

if run is None or state.kept(switch.toggle, "New study", key=pii_types_setup.NEW_STUDY, default=False):
    pii_types_setup.set_up()
else:
    running.status_panel(run)
    pii_types_results.show(run)
