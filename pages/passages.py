"""The page “Passages” shows whose names a masker finds in longer text."""

import streamlit as st

from piiaudit.studies.passages.study import STUDY
from piiaudit.studies.passages.ui import results as passage_results
from piiaudit.studies.passages.ui import setup
from piiaudit.ui import errors, running, widgets

st.title("Passages", anchor=False)

results = st.container()
run = running.pick_saved(STUDY.kind)
if run is None:
    widgets.finding("Find out whose names a masker finds in longer text, such as author lists, citations and minutes.")
    st.write("The same passages are filled again and again with names from each set, so only the names differ.")
with (
    st.expander("Run another study", icon=":material/add:") if run else st.container(),
    errors.shown_in_place(),
):
    setup.set_up()
if run:
    with results:
        passage_results.show(run)
