"""The page “Retraining” shows whether more varied training text would close the gap."""

import streamlit as st

from piiaudit.studies.retraining.study import STUDY
from piiaudit.studies.retraining.ui import results as retrain_results
from piiaudit.studies.retraining.ui import setup
from piiaudit.ui import errors, running, widgets

st.title("Retraining", anchor=False)

results = st.container()
run = running.pick_saved(STUDY.kind)
if run is None:
    widgets.finding("Find out whether more varied training text would close the gap, and at what cost.")
    st.write(
        "A name finder is trained with and without synthetic copies: the same passages, filled with names from the "
        "sets that the masker serves worst. Both are tested on passages and names that neither was trained on."
    )
with st.expander("Retrain again", icon=":material/add:") if run else st.container(), errors.shown_in_place():
    setup.set_up()
if run:
    with results:
        retrain_results.show(run)
