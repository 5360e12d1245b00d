"""The page “PII types” shows how well a masker finds personal details other than names."""

import streamlit as st

from piiaudit.studies.pii_types.study import STUDY
from piiaudit.studies.pii_types.ui import results, setup
from piiaudit.ui import running, state

title, saved, switch = st.columns([3, 5, 2], vertical_alignment="bottom")
title.title("PII types", anchor=False)
with saved:
    run = running.pick_saved(STUDY.kind)

if run is None or state.persisted_widget(switch.toggle, "New study", key=setup.NEW_STUDY, default=False):
    setup.set_up()
else:
    running.status_panel(run)
    results.show(run)
