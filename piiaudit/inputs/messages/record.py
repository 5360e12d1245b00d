"""Defines what every reader of messages takes and returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from piiaudit.inputs.annotated.record import LabelledRange
from piiaudit.inputs.texts import TextChoices, TextReading


class MessageChoices(TextChoices):
    """How the user wants a file of messages to be read."""

    # How plain text is parted into messages: a key of `plain.BREAKS`.
    message_break: str | None = None


class Upload(NamedTuple):
    """A file in memory, so that the app never has to write it down."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Messages:
    """The real messages of a file, with what else it says of each and how it was read."""

    # Some may be HTML.
    texts: Sequence[str]
    reading: TextReading
    notes: tuple[str, ...] = ()
    # What else the file says of each message, a row for each.
    other_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    # In annotated text, the marked spans of each.
    spans: Sequence[Sequence[LabelledRange]] | None = None


# The headings under which mail and annotated text give a message's thread, and the people in its headers.
THREAD = "thread id"
PEOPLE = "full name"
