"""Letting the user say how a text file's letters are encoded."""

from pathlib import Path

import streamlit as st

from piiaudit.reading import files
from piiaudit.reading.texts import guessed_encoding
from piiaudit.ui import source_picker, state


def pick_encoding(key: str, path: Path) -> str | None:
    """The user's choice, or None. It is offered only where the encoding had to be guessed."""
    version = source_picker.version(path)
    return offer_encodings(f"{key}.{version}", _guess(path, version))


def offer_encodings(key: str, found: str | None) -> str | None:
    if found is None:
        return None
    chosen = state.kept(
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
