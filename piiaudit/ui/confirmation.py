"""The button for anything that destroys, which asks first."""

from collections.abc import Callable

import streamlit as st

from piiaudit.ui import errors


def confirmed_button(
    label: str, consequence: str, confirm_label: str, *, key: str, action: Callable[[], None], disabled: bool = False
) -> None:
    """Draw a button that says what would be lost, and calls `action` only after a second click on `confirm_label`."""
    with st.popover(label, key=f"ask {key}", disabled=disabled):
        st.write(consequence)
        if st.button(confirm_label, key=f"confirm {key}"):
            with errors.shown_in_place():
                action()
                st.rerun()
