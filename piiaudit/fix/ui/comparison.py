"""The choice of the masker that a fix is compared with, which "Find a fix for this masker" also makes."""

import streamlit as st

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.ui import page_frame
from piiaudit.ui import state


def chosen_to_compare_with(results: AuditResults) -> MaskerResults | None:
    """Return the masker of this audit that the user has chosen, if they have."""
    position = state.remembered(page_frame.key(results, "before"))
    return None if position is None else results.maskers[position]


def pick_masker_to_compare_with(shown: MaskerResults, panel: str) -> None:
    """Draw the choice with this masker selected. Each `panel` on the page has a menu for the one choice."""
    maskers = shown.results.maskers
    choice_key = page_frame.key(shown.results, "before")
    menu_key = f"{choice_key} in {panel}"
    st.session_state[menu_key] = shown.position
    st.selectbox(
        "Compare with",
        range(len(maskers)),
        key=menu_key,
        format_func=lambda position: maskers[position].title,
        on_change=lambda: state.remember(choice_key, st.session_state[menu_key]),
    )
