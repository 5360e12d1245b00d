"""The only calls to private parts of Streamlit. The app goes on without each of them if a release removes it."""

from pathlib import Path

import streamlit as st


def stop_serving_pages_directly() -> bool:
    """Make Streamlit run app.py for every address, and return whether it was running the files in pages/ itself.

    Without the private switch, a server's pages lack their sidebar until somebody opens its first page.
    """
    try:
        from streamlit.runtime.pages_manager import PagesManager

        was_direct = bool(PagesManager.uses_pages_directory)
        if was_direct:
            PagesManager.uses_pages_directory = False
    except (ImportError, AttributeError):
        return False
    return was_direct


def operator_named_secrets_files() -> bool:
    """Tell whether the option secrets.files was set, and so names files that ought to be there."""
    try:
        from streamlit.config import is_manually_set

        return is_manually_set("secrets.files")
    except (ImportError, TypeError):
        # Each of Streamlit's own places ends like this.
        return not all(Path(place).match(".streamlit/secrets.toml") for place in st.get_option("secrets.files"))
