"""Asking about a file that can be read in more than one way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.errors import Question
from piiaudit.inputs import files
from piiaudit.inputs.sources import guessed_encoding
from piiaudit.ui import source_picker, state, widgets


def ask(key: str, question: Question, answer: Callable[[dict[str, Any]], None]) -> None:
    """Ask a question, with a button for each answer, or a field where the answer is to be typed."""
    st.warning(widgets.escape(question.text), icon=":material/help:")

    def answer_as_typed(field: str, widget_key: str) -> None:
        answer({field: st.session_state[widget_key]})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for position, choice in enumerate(question.choices):
            label = widgets.escape(choice.label)
            if choice.typed:
                widget_key = f"{key}.answer.{position}.typed"
                st.text_input(label, key=widget_key, on_change=answer_as_typed, args=(choice.typed, widget_key))
            else:
                st.button(label, key=f"{key}.answer.{position}", on_click=answer, args=(choice.columns,))


def pick_encoding(key: str, path: Path) -> str | None:
    """Offer other encodings where a file's had to be guessed. Return the user's choice, or None if the guess stands."""
    version = source_picker.file_version(path)
    return offer_encodings(f"{key}.{version}", _guessed_encoding(path, version))


def offer_encodings(key: str, guessed: str | None) -> str | None:
    """Offer other encodings than the guessed one, if any. Return the user's choice, or None if the guess stands."""
    if guessed is None:
        return None
    chosen = state.persisted_widget(
        st.selectbox,
        "Encoding",
        key=f"{key}.encoding",
        default=guessed,
        options=files.ENCODINGS,
        format_func=files.ENCODINGS.get,
        help="The file does not say how its letters are stored. If accents look wrong, try another.",
        width=340,
    )
    return None if chosen == guessed else str(chosen)


@st.cache_data(max_entries=16, ttl="1h", show_spinner=False)
def _guessed_encoding(path: Path, version: str) -> str | None:
    return guessed_encoding(path)
