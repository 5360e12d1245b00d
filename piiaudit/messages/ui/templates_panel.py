"""This panel on Set up takes a user from their real messages to a file of templates."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from piiaudit.corpus.finders import MAY_HOLD_NAMES
from piiaudit.corpus.template_columns import REVIEWED
from piiaudit.messages.ui import held_messages
from piiaudit.messages.ui.review_panel import review_messages
from piiaudit.messages.ui.upload_panel import take_messages
from piiaudit.presentation.spreadsheet import csv_text
from piiaudit.ui import state, widgets

# Not the upload's own name, which may be a person's.
_FILE = "your messages.csv"


def templates_from_messages(key: str, own_names: Callable[[], list[str]]) -> Path | None:
    """Show the upload or the open review, and return the file of templates once there is a template."""
    held = held_messages.current()
    review = held.review
    if review is None:
        state.drop_draft(f"{key}.file")
        if review := take_messages(key, own_names):
            held.begin_review(review)
            st.rerun()
        return None
    generated = review.generated
    headline, *details = generated.summary()
    st.markdown(f"**{widgets.escape(headline)}**")
    st.caption(widgets.escape(" ".join([*review.notes, *details])))
    table = generated.table()
    accepted = int((table[REVIEWED] == "yes").sum())
    if accepted < len(table):
        st.warning(f"{accepted:,} of {len(table):,} are reviewed. {MAY_HOLD_NAMES}", icon=":material/visibility:")
    elif accepted:
        st.success(f"All {accepted:,} are reviewed.", icon=":material/check:")
    else:
        st.warning("There is no template yet. Mark a name below, or start again with other messages.")
    with st.expander("Review the messages", expanded=True):
        review_messages(f"{key}.review", review)
    if 0 < accepted < len(table):
        only_reviewed = state.persisted_widget(
            st.toggle, "Use only the reviewed ones", key=f"{key}.only", default=False
        )
        if only_reviewed:
            table = table[table[REVIEWED] == "yes"]
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_csv(table, "templates", f"{key}.download")
        st.button("Forget these messages", key=f"{key}.forget", type="tertiary", on_click=held_messages.forget)
        st.caption(
            f"The sampled messages stay in memory for the review, until {held_messages.HOURS} hours after your last "
            "click here. Only the templates are saved."
        )
    if table.empty:
        return None
    return state.store_draft(f"{key}.file", _FILE, csv_text(table).encode())
