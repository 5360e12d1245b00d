"""The only calls to private parts of Streamlit. The app goes on without each of them if a release removes it."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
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


def receive_uploads_in_memory(size: int) -> None:
    """Keep Streamlit's web server from putting an upload of up to this many bytes into a temporary file."""
    parsers = sys.modules.get("starlette.formparsers")
    if parser := getattr(parsers, "MultiPartParser", None):
        parser.spool_max_size = size


def drop_received_uploads() -> None:
    """Free the files that this tab has uploaded. Streamlit would otherwise hold them until the tab is closed."""
    with suppress(ImportError, AttributeError):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            context.uploaded_file_mgr.remove_session_files(context.session_id)


def upload_remover(file_id: str) -> Callable[[], None]:
    """Return a function that frees one file which this tab has uploaded. Any tab or thread may call it."""
    with suppress(ImportError, AttributeError):
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        if context := get_script_run_ctx():
            return partial(context.uploaded_file_mgr.remove_file, context.session_id, file_id)  # type: ignore[attr-defined]
    return lambda: None
