"""Fields for long text, which is either being edited in a form or saved, and says which.

Streamlit learns nothing of what is typed until it is submitted. So saved text is shown outside any field, and the
caller gets no text while the field is open: nothing can be run or downloaded with other text than the page shows.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.ui import state

_NOT_SAVED = ":orange[:material/edit:] Not saved yet. Save before you reload or leave this page."
# Longer text scrolls.
_LINES_SHOWN = 6
_CHARACTERS_SHOWN = 800
_SCROLLING_HEIGHT = 170


def edit(
    label: str,
    *,
    key: str,
    noun: str,
    saved: str,
    save: Callable[[str], None],
    saved_message: str = "Saved.",
    optional: bool = False,
    **options: Any,
) -> str | None:
    """Draw a text with a button to edit it, and return it as saved, or None while it is being edited.

    `noun` completes the buttons' labels, as in "Save the notes". An empty text is open for editing at once, unless it
    is `optional`. `options` go to the text area.
    """
    is_needed = not saved.strip() and not optional
    with st.container(gap="xsmall"):
        if is_needed or st.session_state.get(f"{key}.editing"):
            _draw_form(label, key=key, noun=noun, saved=saved, save=save, can_cancel=not is_needed, **options)
            return None
        _draw_saved(label, key=key, noun=noun, saved=saved, saved_message=saved_message)
    return saved


def persisted(label: str, *, key: str, noun: str, default: str = "", **options: Any) -> str | None:
    """Draw a text as `edit` does, and save it with the user's choices, which outlive a page change and a reload."""
    saved = state.remembered(key, default)
    return edit(label, key=key, noun=noun, saved=saved, save=partial(state.remember, key), **options)


def _set_editing(key: str, editing: bool) -> None:
    st.session_state[f"{key}.editing"] = editing


def _draw_form(
    label: str, *, key: str, noun: str, saved: str, save: Callable[[str], None], can_cancel: bool, **options: Any
) -> None:
    def save_and_close() -> None:
        save(st.session_state[key])
        _set_editing(key, False)

    with st.form(f"{key}.form", border=False):
        st.text_area(label, saved, key=key, **options)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button(f"Save the {noun}", key=f"{key}.save", type="primary", on_click=save_and_close)
            if can_cancel:
                st.form_submit_button("Cancel", key=f"{key}.cancel", on_click=_set_editing, args=(key, False))
            st.markdown(_NOT_SAVED)


def _draw_saved(label: str, *, key: str, noun: str, saved: str, saved_message: str) -> None:
    if saved.strip():
        st.markdown(f":small[{label}]")
        is_long = len(saved.splitlines()) > _LINES_SHOWN or len(saved) > _CHARACTERS_SHOWN
        st.container(border=True, height=_SCROLLING_HEIGHT if is_long else "content").text(saved)
        action = f"Edit the {noun}"
        status = f":green[:material/check:] {saved_message}"
    else:
        action = f"Write {noun}"
        status = f"There are no {noun} yet."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(action, key=f"{key}.edit", icon=":material/edit:", on_click=_set_editing, args=(key, True))
        st.markdown(status)
