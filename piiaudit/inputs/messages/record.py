"""What every reader of messages gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from piiaudit.inputs.annotated.record import Span
from piiaudit.inputs.texts import TextChoices, TextReading


class MessageChoices(TextChoices):
    # How plain text is parted into messages: a key of `plain.BREAKS`.
    message_break: str | None = None


class Upload(NamedTuple):
    """A file in memory, so that the app never has to write it down."""

    name: str
    content: bytes


@dataclass(frozen=True, eq=False)
class Messages:
    # Some may be HTML.
    texts: Sequence[str]
    understood: TextReading
    notes: tuple[str, ...] = ()
    # What else the file says of each message, a row for each.
    beside: pd.DataFrame = field(default_factory=pd.DataFrame)
    # In annotated text, the marked spans of each.
    spans: Sequence[Sequence[Span]] | None = None


# The columns that readers of files which are no tables give.
THREAD, PEOPLE = "thread id", "full name"
