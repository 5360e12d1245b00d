"""This panel on Set up takes a user from their real messages to a file of templates."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from piiaudit.corpus.template_columns import REVIEWED
from piiaudit.messages.review import TemplateReview
from piiaudit.messages.ui import held_messages, review_panel, word_panel
from piiaudit.messages.ui.upload_panel import take_messages
from piiaudit.presentation.spreadsheet import csv_text
from piiaudit.presentation.wording import count
from piiaudit.ui import state, widgets
from piiaudit.ui.confirmation import confirmed_button

# Not the upload's own name, which may be a person's.
_FILE = "your messages.csv"


def templates_from_messages(key: str, own_names: Callable[[], list[str]]) -> Path | None:
    """Show the upload or the open review, and return the file of templates once there is a template."""
    held = held_messages.current()
    review = held.review
    review_key = f"{key}.review"
    if review is None:
        if review := take_messages(key, own_names):
            held.begin_review(review)
            state.forget(review_key)
            review_panel.open_at(review_key, review_panel.WORDS)
            st.rerun()
        return None
    review_panel.show_if_open(review_key)
    with st.spinner("Making the templates…"):
        headline, *details = review.generated.summary()
        table = review.generated.table()
    st.markdown(f"**{widgets.escape(headline)}**")
    st.caption(widgets.escape(" ".join([*review.notes, *details])))
    reviewed = table[table[REVIEWED] == "yes"]
    _show_tasks(review_key, review, len(reviewed), len(table))
    if 0 < len(reviewed) < len(table) and state.persisted_widget(
        st.toggle, "Use only the reviewed ones", key=f"{review_key}.only", default=False
    ):
        table = reviewed
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.download_csv(table, "templates", f"{key}.download")
        confirmed_button(
            "Forget these messages",
            "The messages, your review and the templates are forgotten. Saved audits keep their own templates. To use "
            "these templates again, download them first.",
            "Forget them",
            key=f"{key}.forget",
            action=held_messages.forget,
        )
        st.caption(
            f"The sampled messages stay in memory for the review, until {held_messages.HOURS} hours after your last "
            "click here. Only the templates are saved."
        )
    if table.empty:
        return None
    path = state.store_draft(f"{key}.file", _FILE, csv_text(table).encode())
    held.template_files.add(path)
    return path


def _show_tasks(key: str, review: TemplateReview, reviewed: int, templates: int) -> None:
    """Say how far the review's two tasks have come, each with the button that opens it."""
    if not templates:
        st.warning("There is no template yet. Mark a name in the review, or forget these messages and give others.")
    words, messages = st.columns(2, border=True)
    are_decided = word_panel.is_list_decided(review)
    words.markdown(
        f"**{word_panel.progress_phrase(review)}.** "
        "Say which of the doubtful words are names. Each decision holds in every message."
    )
    words.button(
        "Decide about the words",
        key=f"{key}.open words",
        type="secondary" if are_decided else "primary",
        icon=":material/check:" if are_decided else None,
        on_click=review_panel.open_at,
        args=(key, review_panel.WORDS),
    )
    messages.markdown(
        f"**{reviewed:,} of {count(templates, 'template')} reviewed.** Only a template whose whole message you have "
        "accepted is reviewed. The others may still hold a name. They can be audited, but are left out of a hand-over."
    )
    messages.button(
        "Read the messages",
        key=f"{key}.open messages",
        icon=":material/check:" if 0 < reviewed == templates else None,
        on_click=review_panel.open_at,
        args=(key, review_panel.MESSAGES),
    )
