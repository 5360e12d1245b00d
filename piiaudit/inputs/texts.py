"""Defines what the readers of templates, passages and cases share: the decoded file, and what was understood."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from piiaudit.errors import InputError, PossibleAnswer, Question
from piiaudit.inputs import files, sheets, workbooks
from piiaudit.inputs.options import flag_of
from piiaudit.inputs.sheets import IsHeading, Sheet


class Control(NamedTuple):
    """One part of a reading that the user can change, such as the sheet. `field` is one of `ReadingOptions`."""

    field: str
    label: str
    # Each value with its title. Empty where any text will do.
    options: Mapping[str, str]
    # The value that the reading used.
    selected: str


@dataclass(frozen=True)
class TextReading:
    """What was understood of a file of texts, in one sentence, with the controls that can change it."""

    sentence: str
    controls: tuple[Control, ...] = ()
    # The labels that were not taken for persons, each with its number of spans.
    other_labels: tuple[tuple[str, int], ...] = ()


class MisreadError(InputError):
    """A file could not be read in the way that was chosen, and another choice in `controls` may mend that."""

    def __init__(self, message: str, controls: tuple[Control, ...] = ()) -> None:
        super().__init__(message)
        self.controls = controls


@dataclass(frozen=True)
class DecodedFile:
    """A file, decoded once for every reader that tries it."""

    file: str
    # Empty for a workbook.
    text: str
    workbook: list[Sheet]
    notes: tuple[str, ...]

    def sheets(self, is_heading: IsHeading) -> list[Sheet]:
        """Return a workbook's sheets, or the text parsed as one sheet of JSON or of separated values."""
        if self.workbook:
            return self.workbook
        sheet = sheets.json_sheet(self.text, self.file, is_heading)
        return [sheet or sheets.text_sheet(self.text, self.file, is_heading)]


def open_source(path: Path | str, encoding: str | None) -> DecodedFile:
    """Read and decode the file at a path."""
    return decode_file(files.read_bytes(path), Path(path).name, encoding)


def decode_file(data: bytes, file: str, encoding: str | None, *, as_written: bool = False) -> DecodedFile:
    """Decode a file that is in memory, as a workbook or as text. `as_written` is as in `files.decode`."""
    if workbooks.is_workbook(data):
        return DecodedFile(file, "", sheets.workbook_sheets(data, file), ())
    text, notes = files.decode(data, file, encoding, as_written=as_written)
    return DecodedFile(file, sheets.checked_text(text, file), [], notes)


def guessed_encoding(path: Path) -> str | None:
    """Return the encoding of a text file if it could only be guessed, and otherwise None."""
    try:
        return guessed_encoding_of_bytes(files.read_bytes(path))
    except InputError:  # reading the file reports it
        return None


def guessed_encoding_of_bytes(data: bytes) -> str | None:
    """Do as `guessed_encoding` does, for a file that is in memory."""
    if workbooks.is_workbook(data):
        return None
    try:
        encoding = files.find_encoding(data, "")
    except InputError:
        return None
    return encoding if files.is_legacy(encoding) else None


def control_for(field: str, label: str, options: Mapping[str, str] | list[str], taken: str) -> tuple[Control, ...]:
    """Make the control for a choice, or none where there is nothing else to choose."""
    titled = dict(zip(options, options, strict=True)) if isinstance(options, list) else options
    return (Control(field, label, titled, taken),) if len(titled) > 1 else ()


@contextmanager
def attaching_controls(controls: tuple[Control, ...]) -> Iterator[None]:
    """Attach the controls to an error in reading, so that the page can still offer them."""
    try:
        yield
    except Question:
        raise
    except InputError as error:
        raise MisreadError(str(error), controls) from None


def question(file: str, text: str, field: str, answers: Mapping[str, str], flag: str = "") -> Question:
    """Make the question that settles a field of `ReadingOptions`.

    `answers` has each value of the field with its title. The empty one stands for a value to be typed.
    """
    flag = flag or flag_of(field)
    choices = []
    for value, title in answers.items():
        if value:
            choices.append(PossibleAnswer(title, {field: value}, f"{flag} {shlex.quote(value)}"))
        else:
            choices.append(PossibleAnswer(title, {}, f"{flag} …", field))
    return Question(file, text, choices)
