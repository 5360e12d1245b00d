"""Passages with slots for names, and the texts made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from piiaudit.inputs.texts import TextReading

Part = Literal["first", "initial", "last"]


class Mention(NamedTuple):
    """One entity: adjacent slots for the same person. Persons are numbered from 0 within a passage."""

    start: int
    end: int
    person: int
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Passage:
    """`text` holds slot markers or real names at the mentions. Passages of one `document` are never split up."""

    text: str
    mentions: tuple[Mention, ...]
    document: int

    @property
    def persons(self) -> int:
        return len({mention.person for mention in self.mentions})

    @property
    def frame(self) -> tuple[str, ...]:
        """The text around the mentions, which is the same whoever is named."""
        edges = [0, *(edge for mention in self.mentions for edge in (mention.start, mention.end)), len(self.text)]
        return tuple(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True)
class PassageSet:
    title: str
    passages: tuple[Passage, ...]
    # Annotated text comes with its own names; passages written with slots have none.
    annotated: bool
    understood: TextReading
    notes: tuple[str, ...] = ()


class Entity(NamedTuple):
    """Where a name stands. `name` is the entry of the name set, which is the unit of evidence."""

    start: int
    end: int
    name: str


class FilledPassage(NamedTuple):
    """A text for the masker. `group` is the title of the name set that filled it."""

    group: str
    document: int
    text: str
    entities: Sequence[Entity]
