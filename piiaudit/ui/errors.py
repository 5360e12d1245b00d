"""Showing an error where it happens, with its fix."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from piiaudit.downloads import public_files
from piiaudit.engine.database import disk_error
from piiaudit.errors import AuditError, InputError
from piiaudit.ui import state, widgets


@contextmanager
def shown_in_place() -> Iterator[None]:
    """Show an expected error in the block and go on, so that the rest of the page stays."""
    try:
        yield
    except public_files.MissingFile as error:
        _offer_upload(error)
    except OSError as error:
        st.error(widgets.escape(disk_error(error)))
    except AuditError as error:
        st.error(widgets.escape(error))


def log(error: Exception, page: str) -> None:
    """Log an unexpected error, but on a shared server not its message.

    The message may quote a name, and a server's log is read by others and outlives the audit.
    """
    logger = logging.getLogger("piiaudit")
    if state.is_shared():
        stack = "".join(traceback.format_tb(error.__traceback__))
        logger.error("The page %s failed with %s\n%s", page, type(error).__name__, stack)
    else:
        logger.error("The page %s failed", page, exc_info=error)


def _offer_upload(error: public_files.MissingFile) -> None:
    """Say which public file is needed and take it as an upload. The page reruns once it is stored."""
    file = error.file
    st.warning(widgets.escape(f"This needs {file.title}, but {error.cause}."))
    st.markdown(f"On a computer that is online, [download the file]({file.url}). Then add it here, unchanged.")
    upload = widgets.upload_field(widgets.escape(file.path.rpartition("/")[2]), key=f"public-file.{file.key}")
    if upload is None:
        return
    try:
        public_files.accept(file.key, upload.getvalue())
    except InputError as refusal:
        st.error(widgets.escape(str(refusal)))
    else:
        st.rerun()
