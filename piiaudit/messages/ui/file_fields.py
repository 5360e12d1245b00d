"""The fields that take real messages, or their redacted output. What they are given is never written to disk."""

import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from piiaudit import limits
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.messages import mailboxes
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.reader import FOLDER_SUFFIXES
from piiaudit.inputs.messages.record import Upload
from piiaudit.messages.ui import held_messages
from piiaudit.messages.ui.held_messages import FileKind, UploadedFiles
from piiaudit.ui import private_streamlit, widgets
from piiaudit.ui.reading_panel import ROWS_SHOWN

_PREVIEW_CHARACTERS = 300


def ask_for_messages(key: str) -> UploadedFiles | None:
    """Draw the fields for messages, and return the user's files, which may be from before a reload."""
    left, middle, right = st.columns(3)
    # No field is limited to certain types, since a mailbox may have no suffix.
    files = _upload_field(left, "File of messages", key=f"{key}.files", kind="messages")
    folder = _upload_field(
        middle, "Or a folder of them", key=f"{key}.folder", kind="messages", accept_multiple_files="directory"
    )
    readable = [file for file in folder if file.name.lower().endswith(FOLDER_SUFFIXES) or mailboxes.is_mail(file)]
    text = right.text_area("Or paste them", key=f"{key}.text", height=68, on_change=_remove, args=("messages",))
    pasted = [Upload("the pasted text", text.encode(errors="replace"))] if text.strip() else []
    if folder and not readable:
        st.error("This folder has no text, JSON or mail files. Choose another, or give a table as one file.")
        return None
    return _given_or_held(key, "messages", [files, readable, pasted])


def ask_for_redacted_output(key: str) -> UploadedFiles | None:
    """Draw the fields for redacted output, whose files may have any suffix, and return the user's files."""
    left, right = st.columns(2)
    files = _upload_field(left, "File of redacted output", key=f"{key}.files", kind="redacted")
    folder = _upload_field(
        right, "Or a folder of it", key=f"{key}.folder", kind="redacted", accept_multiple_files="directory"
    )
    return _given_or_held(key, "redacted", [files, folder])


def _upload_field(column: Any, label: str, *, kind: FileKind, **options: Any) -> list[Upload]:
    private_streamlit.receive_uploads_in_memory(limits.MESSAGE_BYTES)
    options.setdefault("accept_multiple_files", True)
    files = column.file_uploader(label, on_change=_remove, args=(kind,), **options)
    files = [file for file in files if isinstance(file, io.BytesIO)]  # the others have been forgotten
    held_messages.current().note_received(file.file_id for file in files)
    return [Upload(file.name, file.getvalue()) for file in files]


def _remove(kind: FileKind) -> None:
    held_messages.current().remove(kind)


def _given_or_held(key: str, kind: FileKind, fields: Sequence[list[Upload]]) -> UploadedFiles | None:
    """Hold the files of the one field that has any. If none has, return those that are held already."""
    held = held_messages.current()
    filled = [uploads for uploads in fields if uploads]
    if not filled:
        if files := held.files.get(kind):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(widgets.escape(f"Using {files.title}"), width="content")
                st.button("Remove", key=f"{key}.remove", type="tertiary", on_click=_remove, args=(kind,))
        return files
    if len(filled) > 1:
        st.error("Only one of these fields can be used at a time. Empty the other.")
        return None
    name, times = Counter(upload.name for upload in filled[0]).most_common(1)[0]
    if times > 1:
        st.error(widgets.escape(f"{times} files are called {quoted(name)}. Remove or rename all but one."))
        return None
    files = _as_on_disk(filled[0])
    if not files.uploads:
        st.error("This folder has only hidden files. Choose another.")
        return None
    held.files[kind] = files
    return files


def _as_on_disk(uploads: list[Upload]) -> UploadedFiles:
    """Name and order the files as the command line does. A browser puts a folder's own name before its files."""
    uploads = sorted(uploads, key=lambda upload: upload.name)
    if not any("/" in upload.name for upload in uploads):
        return UploadedFiles(uploads[0].name if len(uploads) == 1 else counted(len(uploads), "file"), uploads)
    folder = uploads[0].name.partition("/")[0] + "/"
    if not all(upload.name.startswith(folder) for upload in uploads):
        folder = ""
    renamed = [Upload(upload.name.removeprefix(folder), upload.content, in_folder=True) for upload in uploads]
    visible = [upload for upload in renamed if not any(part.startswith(".") for part in upload.name.split("/"))]
    return UploadedFiles(folder or counted(len(visible), "file"), visible)


def first_texts(heading: str, texts: Sequence[str | None]) -> pd.DataFrame:
    """Return the start of the first few texts, to show how the files were read. A missing one is left blank."""
    first = [" ".join(tidied(text or "").split()) for text in texts[:ROWS_SHOWN]]
    return pd.DataFrame({heading: [text[:_PREVIEW_CHARACTERS] for text in first]})
