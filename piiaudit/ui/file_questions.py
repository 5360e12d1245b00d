"""Asking about a file that can be read in more than one way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from piiaudit.errors import Question
from piiaudit.inputs import files
from piiaudit.inputs.texts import guessed_encoding
from piiaudit.ui import source_picker, state, widgets


def ask(key: str, question: Question, answer: Callable[[dict[str, Any]], None]) -> None:
    """A button for each answer, or a field where the answer is to be typed."""
    st.warning(widgets.escape(question.text), icon=":material/help:")

    def typed(field: str, widget: str) -> None:
        answer({field: st.session_state[widget]})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for place, choice in enumerate(question.choices):
            label, widget = widgets.escape(choice.label), f"{key}.answer.{place}"
            if choice.typed:
                st.text_input(label, key=f"{widget}.typed", on_change=typed, args=(choice.typed, f"{widget}.typed"))
            else:
                st.button(label, key=widget, on_click=answer, args=(choice.columns,))


def pick_encoding(key: str, path: Path) -> str | None:
    """The user's choice, or None. It is offered only where the encoding had to be guessed."""
    version = source_picker.version(path)
    return offer_encodings(f"{key}.{version}", _guess(path, version))


def offer_encodings(key: str, found: str | None) -> str | None:
    if found is None:
        return None
    chosen = state.persisted_widget(
        st.selectbox,
        "Encoding",
        key=f"{key}.encoding",
        default=found,
        options=files.ENCODINGS,
        format_func=files.ENCODINGS.get,
        help="The file does not say how its letters are stored. If accents look wrong, try another.",
        width=340,
    )
    return None if chosen == found else str(chosen)


@st.cache_data(max_entries=16, ttl="1h", show_spinner=False)
def _guess(path: Path, version: str) -> str | None:
    return guessed_encoding(path)
