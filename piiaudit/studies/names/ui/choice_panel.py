"""All of an audit's maskers in one table."""

from functools import lru_cache

import streamlit as st

from piiaudit.studies.names.results.choice import Choice, choice, one_rule
from piiaudit.studies.names.results.review import Review
from piiaudit.studies.names.ui import current, frame
from piiaudit.studies.names.views import choice as words
from piiaudit.ui import widgets
from piiaudit.ui.text_table import text_table


@lru_cache(maxsize=4)
def choice_of(review: Review) -> Choice:
    return choice(current.review_of(review.audit, one_rule(review)))


def choice_panel(found: Choice, review: Review) -> None:
    text_table(words.table(found), headed_rows=True)
    if note := words.rule_note(found, review):
        st.info(widgets.escape(note), icon=":material/info:")
    st.caption(widgets.escape(" ".join(words.small_print(found))))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_csv(words.figures(found), "choosing a masker")
        for standing in found.standings:
            label = widgets.escape(f"Names: {review.titles[standing.masker]}")
            if st.button(label, key=f"names of {standing.masker}", type="tertiary", icon=":material/search:"):
                frame.open_names(review, standing.masker, review.groupings[0], "")
    if found.pairs:
        with st.expander("Every pair, with intervals"):
            text_table(words.pair_table(found))
            widgets.download_csv(words.pair_figures(found), "pairs of maskers")
