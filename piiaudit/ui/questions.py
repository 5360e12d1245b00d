"""Asking about a file that can be read in more than one way."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from piiaudit.errors import Question
from piiaudit.ui import widgets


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
