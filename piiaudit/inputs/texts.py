"""What files of templates, passages and cases share: the user's choices, and the record of what was understood."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import field_validator

from piiaudit.errors import InputError, PossibleAnswer, Question
from piiaudit.inputs import files, sheets, workbooks
from piiaudit.inputs.sheets import IsHeading, Sheet
from piiaudit.records import Record


class TextChoices(Record):
    """How to read such a file. What is left at None is found out, or asked."""

    encoding: str | None = None
    sheet: str | None = None
    # A table's heading, a JSON field, or the number of a token file's column.
    text_column: str | None = None
    seed_column: str | None = None
    type_column: str | None = None
    dimension_column: str | None = None
    tag_column: str | None = None
    # For tags that are numbers: their names in order, parted by commas.
    tag_names: str | None = None
    offsets: str | None = None
    person_labels: tuple[str, ...] = ()

    def check_built_in(self, source: str) -> None:
        if given := self.model_dump(exclude_none=True, exclude={"person_labels"}):
            raise InputError(f"{_flag(next(iter(given)))} is for your own file, and not for {source}. Leave it out.")

    @field_validator("person_labels", mode="before")
    @classmethod
    def _listed(cls, labels: object) -> object:
        return (labels,) if isinstance(labels, str) else labels or ()


class Control(NamedTuple):
    """A part of a reading that could be otherwise. `field` is one of `TextChoices`."""

    field: str
    label: str
    # Each value with its title. Empty where any text will do.
    options: Mapping[str, str]
    taken: str


@dataclass(frozen=True)
class TextReading:
    sentence: str
    controls: tuple[Control, ...] = ()
    # The labels that were not taken for persons, each with its number of spans.
    other_labels: tuple[tuple[str, int], ...] = ()


class MisreadError(InputError):
    """A fault that another choice may mend."""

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
        if self.workbook:
            return self.workbook
        sheet = sheets.json_sheet(self.text, self.file, is_heading)
        return [sheet or sheets.text_sheet(self.text, self.file, is_heading)]


def open_source(path: Path | str, encoding: str | None) -> DecodedFile:
    return source_of(files.read_bytes(path), Path(path).name, encoding)


def source_of(data: bytes, file: str, encoding: str | None) -> DecodedFile:
    if workbooks.is_workbook(data):
        return DecodedFile(file, "", sheets.workbook_sheets(data, file), ())
    text, notes = files.decode(data, file, encoding)
    return DecodedFile(file, sheets.content(text, file), [], notes)


def guessed_encoding(path: Path) -> str | None:
    """None unless this is a text file whose encoding can only be guessed."""
    try:
        return guessed_in(files.read_bytes(path))
    except InputError:  # reading the file reports it
        return None


def guessed_in(data: bytes) -> str | None:
    try:
        found = None if workbooks.is_workbook(data) else files.find_encoding(data, "")
    except InputError:
        return None
    return found if files.is_legacy(found) else None


def offer(field: str, label: str, options: Mapping[str, str] | list[str], taken: str) -> tuple[Control, ...]:
    """Nothing, where there is nothing else to choose."""
    titled = dict(zip(options, options, strict=True)) if isinstance(options, list) else options
    return (Control(field, label, titled, taken),) if len(titled) > 1 else ()


@contextmanager
def offering(controls: tuple[Control, ...]) -> Iterator[None]:
    """Keeps the controls on the page, if what was chosen cannot be read."""
    try:
        yield
    except Question:
        raise
    except InputError as error:
        raise MisreadError(str(error), controls) from None


def question(file: str, text: str, field: str, answers: Mapping[str, str], flag: str = "") -> Question:
    """`answers` has each value of the field with its title. The empty one stands for a value to be typed."""
    flag = flag or _flag(field)
    choices = [
        PossibleAnswer(title, {field: value}, f"{flag} {shlex.quote(value)}")
        if value
        else PossibleAnswer(title, {}, f"{flag} …", field)
        for value, title in answers.items()
    ]
    return Question(file, text, choices)


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"
