"""Downloads that are made when they are asked for, and then offered in a dialog.

A download button serves what was on the page at the last run, even if the same second changed a choice. An ordinary
button sends every choice with its click, and the dialog keeps the choices from changing while their file is on offer.
"""

from collections.abc import Callable

import streamlit as st

from piiaudit.ui import widgets

_IS_OPEN = "download dialog is open"


def button(label: str, *, about: str, file_name: str, make: Callable[[], str | bytes], disabled: bool = False) -> None:
    """Draw a button that makes a file and offers it. `about` is Markdown that says what the file is for."""
    left, right = st.columns([1, 3], vertical_alignment="center")
    clicked = left.button(label, icon=":material/download:", width="stretch", disabled=disabled)
    with right.container(horizontal=True, vertical_alignment="center"):
        st.markdown(about, width="content")
        if not clicked or disabled:
            return
        with st.spinner("Making the file", width="content"):
            content = make()
    st.session_state[_IS_OPEN] = True
    _offer(about, file_name, content)


@st.dialog("Your file is ready", on_dismiss="rerun")
def _offer(about: str, file_name: str, content: str | bytes) -> None:
    st.markdown(about)
    if widgets.download_button(
        f"Save {widgets.escape(file_name)}", content, file_name, type="primary", on_click="rerun"
    ):
        st.rerun()


def is_open() -> bool:
    """Tell whether a file is on offer. Drawing the page again would close its dialog."""
    return bool(st.session_state.get(_IS_OPEN))


def mark_closed() -> None:
    """Note that the page is being drawn again, which closes any dialog."""
    st.session_state[_IS_OPEN] = False
