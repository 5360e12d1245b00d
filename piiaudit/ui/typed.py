"""Text that is being typed, and whether it is saved."""

import html
from importlib.resources import files

import streamlit as st

_SCRIPT = f"<script>{files('piiaudit.ui').joinpath('typed.js').read_text(encoding='utf-8')}</script>"


def watch() -> None:
    st.sidebar.html(_SCRIPT, unsafe_allow_javascript=True)


def saved_state(saved: str, said: str) -> None:
    """Goes under the text area with the key "notes". It says `said` while that holds `saved`."""
    data = f'data-saved="{html.escape(saved)}" data-said="{html.escape(said)}"'
    line = f'<small class="notes-state" role="status" style="opacity: .7" {data}>{html.escape(said)}</small>'
    st.html(line + _SCRIPT, unsafe_allow_javascript=True)
