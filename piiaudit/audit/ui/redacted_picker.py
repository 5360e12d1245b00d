"""Choosing what is judged on real messages: redacted output, maskers to run, or both."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import streamlit as st

from piiaudit.audit.ui.message_inputs import PickedMessages
from piiaudit.audit.ui.message_problems import APP_WORDS, JOIN, OUTPUT_COLUMN
from piiaudit.errors import InputError
from piiaudit.inputs import redacted_columns
from piiaudit.inputs.files import quoted
from piiaudit.inputs.reading import Control, Reading, understood_before
from piiaudit.inputs.released import BY_ROW, Release, ReleaseChoices, ReleaseFiles, read_release
from piiaudit.messages.ui import file_fields, held_messages
from piiaudit.presentation.wording import count
from piiaudit.ui import state
from piiaudit.ui.reading_panel import ReadFile, reading_panel

_WAYS = {"output": "Check redacted output that I have", "maskers": "Run a masker", "both": "Both, to compare them"}
_IN_FILES = ""
_AUTOMATIC = ""


@dataclass(frozen=True, eq=False)
class PickedOutput:
    """What the user wants judged, with the redacted output once it can be read."""

    wants_output: bool
    wants_maskers: bool
    release: Release | None = None
    reading: ReleaseChoices = field(default_factory=ReleaseChoices)
    # What the release depends on, beside the messages.
    version: Hashable = ()

    @property
    def column(self) -> str | None:
        """The heading of the output, if it is a column of the messages' own file."""
        return self.release.column if self.release else None


def pick_output(key: str, picked: PickedMessages | None) -> PickedOutput:
    """Ask what is to be judged, and for the redacted output. A column that looks like it is chosen at first."""
    likely = _likely_column(picked) if picked else None
    way = state.persisted_widget(
        st.radio,
        "What is judged",
        key=f"{key}.way",
        default="output" if likely else "maskers",
        options=_WAYS,
        format_func=_WAYS.get,
        horizontal=True,
        label_visibility="collapsed",
    )
    wanted = PickedOutput(wants_output=way != "maskers", wants_maskers=way != "output")
    if not wanted.wants_output:
        return wanted
    if picked is None:
        st.caption("The output of any system will do: a column of the messages, a second file or a second folder.")
        return wanted
    if column := _pick_column(f"{key}.{picked.files.version}", picked, likely):
        return replace(wanted, release=_read(picked, column, ReleaseChoices(), column), version=column)
    return _from_files(key, picked, wanted)


def _likely_column(picked: PickedMessages) -> str | None:
    def find() -> str | None:
        # A message's HTML form resembles it too, and as output it would seem to expose everybody.
        messages = picked.messages
        repeats = [path.path for path in messages.reading.text_paths if path.is_repeat]
        others = messages.other_columns.drop(columns=repeats, errors="ignore")
        return redacted_columns.likely_output_column(replace(messages, other_columns=others))

    return held_messages.current().cached("column of output", picked.version, find)


def _pick_column(key: str, picked: PickedMessages, likely: str | None) -> str:
    """Ask which column holds the output, and return its heading, or `_IN_FILES`."""
    headings = redacted_columns.headings_beside_text(picked.messages)
    if not headings:
        return _IN_FILES
    places = {_IN_FILES: "In a second file or folder"} | {name: f"In column {quoted(name)}" for name in headings}
    column = state.persisted_widget(
        st.selectbox,
        "Where is the redacted output?",
        key=f"{key}.place",
        default=likely or _IN_FILES,
        options=places,
        format_func=places.get,
        width=420,
    )
    return str(column)


def _from_files(key: str, picked: PickedMessages, wanted: PickedOutput) -> PickedOutput:
    files = file_fields.ask_for_redacted_output(key)
    if files is None:
        st.caption("A file is joined to the messages by an id or by row, and a folder by its files' names.")
        return wanted
    source = ReleaseFiles(files.title.removesuffix("/"), files.uploads)

    def read(choices: ReleaseChoices) -> ReadFile[Release]:
        try:
            release = _read(picked, source, choices, (files.version, choices))
        except InputError as error:
            error.reading = _with_output_controls(understood_before(error), choices)
            raise
        reading = _with_output_controls(release.reading, choices).updated(summary=release.sentence)
        originals = file_fields.first_texts("Message", picked.messages.texts)
        return ReadFile(release, reading, originals.join(file_fields.first_texts("Redacted output", release.texts)))

    upload = reading_panel(f"{key}.{picked.files.version}.{files.version}.reading", ReleaseChoices, read, APP_WORDS)
    if upload is None:
        return wanted
    choices, release = upload
    if release.unjoined:
        st.warning(f"The audit will not check {count(release.unjoined, 'redacted text')} without an original.")
    return replace(wanted, release=release, reading=choices, version=(files.version, choices))


def _with_output_controls(reading: Reading, choices: ReleaseChoices) -> Reading:
    """Turn the reading of a file as messages into its reading as output, which has a column and a join to choose."""
    controls = [control for control in reading.controls if control.field in ReleaseChoices.model_fields]
    if reading.headings:
        columns = {_AUTOMATIC: "Automatic"} | {heading: heading for heading in reading.headings}
        joins = {_AUTOMATIC: "Automatic", BY_ROW: "Row: both are in the same order"} | columns
        controls.append(Control("column", OUTPUT_COLUMN, columns, choices.column or _AUTOMATIC))
        controls.append(Control("join", JOIN, joins, choices.join or _AUTOMATIC))
    return reading.updated(controls=tuple(controls), columns=(), other_labels=())


def _read(picked: PickedMessages, source: str | ReleaseFiles, reading: ReleaseChoices, version: Hashable) -> Release:
    def read() -> Release:
        with st.spinner("Reading the redacted output…"):
            return read_release(source, picked.messages, reading)

    return held_messages.current().cached("redacted output", (picked.version, version), read, needs="redacted")
