"""The first two steps of an audit of real messages: the list of people, and the messages."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import streamlit as st

from piiaudit import paths
from piiaudit.audit.as_written.preparation import MessageFiles, read_inputs
from piiaudit.audit.setup import NO_LIST, MessageSource, Setup
from piiaudit.corpus.people_list import PeopleList, people_list
from piiaudit.inputs.messages.record import Messages, Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.ui import file_fields, held_messages
from piiaudit.messages.ui.held_messages import UploadedFiles
from piiaudit.ui import file_panels, source_picker, state
from piiaudit.ui.reading_panel import ReadFile, reading_panel

_LIST_HINT = (
    "Your own list of the people in the messages, with a row for each. A column such as gender or country becomes a "
    "way to group, and ids or e-mail addresses tie people to their messages. You need no list if the text is "
    "annotated, or if a column of the messages names the people."
)
_LIST_PLACEHOLDER = "customer_id,name,country\nC1,Adaeze Okafor,Nigeria\nC2,Joaquín Ruiz,Chile"
_MESSAGES_HINT = (
    "The originals: a helpdesk or chat export, mail, annotated or plain text, or a text file for each document. They "
    f"stay in memory until {held_messages.HOURS} hours after your last click here, and are saved only with the audit."
)
_EXAMPLE_PEOPLE = "people.csv"
_EXAMPLE_MESSAGES = "messages.csv"


@dataclass(frozen=True, eq=False)
class PickedList:
    """The list of people, if the user has given one, and how it was read."""

    # The upload's path, which holds a hash of its content, or `NO_LIST`.
    source: str = NO_LIST
    columns: ReadingOptions | None = None
    people: PeopleList | None = None


@dataclass(frozen=True, eq=False)
class PickedMessages:
    """The user's messages, and how they were read."""

    files: UploadedFiles
    reading: ReadingOptions
    messages: Messages

    @property
    def version(self) -> Hashable:
        """What the messages depend on."""
        return self.files.version, self.reading


def pick_list(key: str) -> PickedList | None:
    """Draw the choice of a list of people. Return None while the list that was given cannot be read."""
    path = source_picker.pick_own_file(
        key, "names", hint=_LIST_HINT, placeholder=_LIST_PLACEHOLDER, examples={_EXAMPLE_PEOPLE: "Example list"}
    )
    if path is None:
        return PickedList()
    upload = file_panels.names_panel(f"{key}.list", path, with_counts=False)
    if upload is None:
        return None
    columns, rows = upload
    st.caption("Ids and e-mail addresses in ignored columns still tie people to messages. The audit keeps none.")
    source_picker.show_notes(rows.notes, path)
    return PickedList(str(path), columns, people_list(rows))


def pick_messages(key: str, list_key: str, *, has_list: bool) -> PickedMessages | None:
    """Draw the fields for messages and how they were read. Return None until there are some that can be read.

    The example is offered while there is no list under `list_key`, since it brings its own.
    """
    files = file_fields.ask_for_messages(key)
    if files is None:
        st.caption(_MESSAGES_HINT)
        with st.container(horizontal=True):
            if not has_list:
                st.button("Try the example", icon=":material/science:", on_click=_use_example, args=(list_key,))
            source_picker.offer_examples(key, {_EXAMPLE_MESSAGES: "Example messages"})
        return None
    read = reading_panel(f"{key}.{files.version}.reading", ReadingOptions, partial(_read, files))
    if read is None:
        return None
    reading, messages = read
    if messages.text_column:
        # The column is written down, so that a set-up file reads the one that was shown.
        reading = reading.model_copy(update={"text_column": messages.text_column})
    return PickedMessages(files, reading, messages)


def _read(files: UploadedFiles, reading: ReadingOptions) -> ReadFile[Messages]:
    def read() -> Messages:
        setup = Setup(messages=MessageSource(reading=reading))
        with st.spinner("Reading the messages…"):
            return read_inputs(setup, MessageFiles(files.title, files.uploads)).messages

    messages = held_messages.current().cached("messages as written", (files.version, reading), read)
    return ReadFile(messages, messages.reading, file_fields.first_texts("Message", messages.texts), messages.notes)


def _use_example(list_key: str) -> None:
    folder = Path(paths.BUILT_IN, "examples")
    state.forget(f"{list_key}.way")
    state.store_draft(f"{list_key}.upload", f"example-{_EXAMPLE_PEOPLE}", (folder / _EXAMPLE_PEOPLE).read_bytes())
    upload = Upload(f"example-{_EXAMPLE_MESSAGES}", (folder / _EXAMPLE_MESSAGES).read_bytes())
    held_messages.current().files["messages"] = UploadedFiles(upload.name, [upload])
