"""Defines what every reader of messages takes and returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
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


class TextSource(NamedTuple):
    """A column or dotted path of an export from which messages were read."""

    path: str
    # The places of its messages among all the messages.
    rows: Sequence[int]
    # The places, from 0, of its records that gave no message.
    empty_positions: frozenset[int]
    # How many of those have text, which repeats another message or is not wanted.
    passed_over: int = 0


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
    # In an export, where the messages are from, and the heading of their ids, which are among the other columns.
    sources: Sequence[TextSource] = ()
    id_column: str | None = None
    # The places, from 0, of the rows or files that were left out for having no text.
    empty_positions: frozenset[int] = frozenset()
    # The rows of the messages that could not be read, each with the reason. Their texts are empty.
    unread: Mapping[int, str] = field(default_factory=dict)

    @property
    def text_column(self) -> str | None:
        """The heading of the messages, if they are all from one column of an export."""
        return self.sources[0].path if len(self.sources) == 1 else None

    @property
    def unread_texts(self) -> int:
        """How many texts of an export were not read, apart from boilerplate and repeats of the messages."""
        paths = self.reading.text_paths
        return sum(path.texts for path in paths if not (path.is_read or path.is_repeat or path.is_constant))

    def without_output(self, column: str) -> "Messages":
        """Return the messages without their column of redacted output, which is neither a field nor unread text."""
        reading = self.reading.updated(
            text_paths=tuple(path for path in self.reading.text_paths if path.path != column)
        )
        return replace(self, reading=reading, other_columns=self.other_columns.drop(columns=column))

    def from_source(self, source: TextSource) -> "Messages":
        """Return the messages of one column of an export, as if only that had been read."""
        if len(self.sources) == 1:
            return self
        columns = self.other_columns.iloc[list(source.rows)].reset_index(drop=True)
        return Messages(
            [self.texts[row] for row in source.rows],
            self.reading,
            other_columns=columns[[heading for heading in columns if (columns[heading] != "").any()]],
            sources=[source._replace(rows=range(len(source.rows)))],
            empty_positions=source.empty_positions,
        )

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
