"""The review opens in a dialog over Set up.

A click there redraws only the dialog. The templates and the audit's plan, which take far longer, are made again when it
is closed, and until then nobody can download or run the earlier ones.
"""

from functools import partial

import streamlit as st

from piiaudit.messages.ui import held_messages, message_panel, word_panel
from piiaudit.ui import errors, state

WORDS = "Words to decide"
_LOOK_UP = "Look up a word"
_DECISIONS = "Your decisions"
MESSAGES = "Whole messages"


def open_at(key: str, view: str) -> None:
    """Open the review at one of its views. It stays open, also after a reload, until the user closes it."""
    state.remember(f"{key}.view", view)
    state.remember(f"{key}.is open", True)


def show_if_open(key: str) -> None:
    """Draw the user's review, if they have opened it."""
    if state.remembered(f"{key}.is open"):
        st.dialog("Review the messages", width="large", on_dismiss=partial(_close, key))(_draw)(key)


def _close(key: str) -> None:
    state.remember(f"{key}.is open", False)


def _draw(key: str) -> None:
    # Streamlit keeps a dialog's arguments, so a review that was passed in could never be forgotten.
    review = held_messages.current().review
    if review is None:
        st.rerun()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = state.persisted_widget(
            st.segmented_control,
            "Part of the review",
            key=f"{key}.view",
            default=WORDS,
            options=[WORDS, _LOOK_UP, _DECISIONS, MESSAGES],
            required=True,
            label_visibility="collapsed",
        )
        if st.button("Back to Set up", key=f"{key}.close"):
            _close(key)
            st.rerun()
    with errors.shown_in_place():
        if view == WORDS:
            word_panel.show_list(f"{key}.list", review, read_messages=partial(open_at, key, MESSAGES))
        elif view == _LOOK_UP:
            word_panel.show_search(f"{key}.search", review)
        elif view == _DECISIONS:
            word_panel.show_decisions(f"{key}.decisions", review)
        else:
            message_panel.show_next_message(f"{key}.message", review)
