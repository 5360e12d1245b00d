"""Defines what every reader of messages takes and returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd

from piiaudit.inputs.annotated.record import LabelledRange
from piiaudit.inputs.reading import Reading


class Upload(NamedTuple):
    """A file in memory, so that the app never has to write it down."""

    name: str
    content: bytes
    # A text file from a folder is one document, even if it is the only one there.
    in_folder: bool = False


@dataclass(frozen=True, eq=False)
class Messages:
    """The real messages of a file, with what else it says of each and how it was read."""

    # As they are in the file, so some may be HTML.
    texts: Sequence[str]
    reading: Reading
    notes: tuple[str, ...] = ()
    # What else the file says of each message, a row for each.
    other_columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    # In annotated text, the marked spans of each.
    spans: Sequence[Sequence[LabelledRange]] | None = None
    # What the file calls each message. Without them, messages are numbered from 1.
    given_labels: Sequence[str] = ()
    labelled_by: Literal["column", "file", "row", "number"] = "number"
    # In a table, the headings of the messages and of their ids. The ids are among the other columns too.
    text_column: str | None = None
    id_column: str | None = None
    # The places, from 0, of the rows or files that were left out for having no text.
    empty_positions: frozenset[int] = frozenset()
    # The rows of the messages that could not be read, each with the reason. Their texts are empty.
    unread: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def labels(self) -> Sequence[str]:
        """What each message is called: its id, its file, its row or its number."""
        return self.given_labels or [str(number) for number in range(1, len(self.texts) + 1)]

    @cached_property
    def positions(self) -> list[int]:
        """The place of each message, from 0, among all the rows or files, the empty ones included."""
        places = range(len(self.texts) + len(self.empty_positions))
        return [place for place in places if place not in self.empty_positions]


# The label of every annotated span that marks a person.
PERSON_LABEL = "PERSON"
# The headings under which mail and annotated text give a message's thread, and the people in its headers.
THREAD = "thread id"
SENDER = "from"
SENDER_ADDRESS = "from address"
RECIPIENTS = "to"
RECIPIENT_ADDRESSES = "to address"
