"""Fields for long text, which is either being edited in a form or saved, and says which.

Streamlit learns nothing of what is typed until it is submitted. So saved text is shown outside any field, and the
caller gets no text while the field is open: nothing can be run or downloaded with other text than the page shows.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from piiaudit.ui import state
from piiaudit.ui.shared_text import SharedText, show_text

_NOT_SAVED = ":orange[:material/edit:] Not saved yet. Save before you reload or leave this page."


def edit(
    label: str,
    *,
    key: str,
    noun: str,
    saved: str,
    save: Callable[[str], None],
    latest: Callable[[], str],
    saved_message: str = "Saved.",
    optional: bool = False,
    **options: Any,
) -> str | None:
    """Draw a text with a button to edit it, and return it as saved, or None while it is being edited.

    `noun` completes the buttons' labels, as in "Save the notes". An empty text is open for editing at once, unless it
    is `optional`. `latest` returns the text as any tab saved it last. `options` go to the text area.
    """
    shared = SharedText(key, f"the {noun}", latest, save)
    if shared.awaits_choice():
        shared.draw_choice()
        return None
    is_needed = not saved.strip() and not optional
    with st.container(gap="xsmall"):
        if is_needed or st.session_state.get(f"{key}.editing"):
            _draw_form(label, shared, noun=noun, saved=saved, can_cancel=not is_needed, **options)
            return None
        _draw_saved(label, key=key, noun=noun, saved=saved, saved_message=saved_message)
    return saved


def persisted(label: str, *, key: str, noun: str, default: str = "", **options: Any) -> str | None:
    """Draw a text as `edit` does, and save it with the user's choices, which outlive a page change and a reload."""
    saved = state.remembered(key, default)
    latest = partial(state.remembered_by_any_tab, key, saved)
    return edit(label, key=key, noun=noun, saved=saved, save=partial(state.remember, key), latest=latest, **options)


def _open_form(key: str, shown: str) -> None:
    st.session_state[f"{key}.editing"] = True
    st.session_state[f"{key}.started from"] = shown


def _close_form(key: str) -> None:
    st.session_state[f"{key}.editing"] = False
    st.session_state.pop(f"{key}.started from", None)


def _draw_form(label: str, shared: SharedText, *, noun: str, saved: str, can_cancel: bool, **options: Any) -> None:
    key = shared.key
    # `saved` follows the other tabs whenever this page is drawn again, while the field keeps what it opened with.
    started_from = st.session_state.get(f"{key}.started from", saved)
    if options.get("max_chars"):  # two texts that were both kept may be longer
        options["max_chars"] = max(options["max_chars"], len(started_from))

    def save_and_close() -> None:
        shared.save(st.session_state[key], started_from)
        _close_form(key)

    with st.form(f"{key}.form", border=False):
        st.text_area(label, started_from, key=key, **options)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button(f"Save the {noun}", key=f"{key}.save", type="primary", on_click=save_and_close)
            if can_cancel:
                st.form_submit_button("Cancel", key=f"{key}.cancel", on_click=_close_form, args=(key,))
            st.markdown(_NOT_SAVED)


def _draw_saved(label: str, *, key: str, noun: str, saved: str, saved_message: str) -> None:
    if saved.strip():
        show_text(label, saved)
        action = f"Edit the {noun}"
        status = f":green[:material/check:] {saved_message}"
    else:
        action = f"Write {noun}"
        status = f"There are no {noun} yet."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(action, key=f"{key}.edit", icon=":material/edit:", on_click=_open_form, args=(key, saved))
        st.markdown(status)
