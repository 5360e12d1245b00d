"""The types for passages with slots for names, and for the texts that are made by filling them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from piiaudit.inputs.reading import Reading

Part = Literal["first", "initial", "last"]


class Mention(NamedTuple):
    """A place where a passage names someone: adjacent slots for one person, numbered from 0 within the passage."""

    start: int
    end: int
    person: int
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Passage:
    """A text with places for names, which hold slot markers or real names.

    Passages of one `document` are never split between training and test.
    """

    text: str
    mentions: tuple[Mention, ...]
    document: int

    @property
    def persons(self) -> int:
        """The number of different people that it names."""
        return len({mention.person for mention in self.mentions})

    @property
    def frame(self) -> tuple[str, ...]:
        """The text around the mentions, which is the same whoever is named."""
        edges = [0, *(edge for mention in self.mentions for edge in (mention.start, mention.end)), len(self.text)]
        return tuple(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


@dataclass(frozen=True)
class PassageSet:
    """The passages of one source, with how they were read."""

    title: str
    passages: tuple[Passage, ...]
    # Annotated text comes with its own names; passages written with slots have none.
    annotated: bool
    how_read: Reading
    notes: tuple[str, ...] = ()


class Entity(NamedTuple):
    """A name in a filled passage. `name` is the entry of the name set, which is the unit of evidence."""

    start: int
    end: int
    name: str


class FilledPassage(NamedTuple):
    """A text for the masker. `group` is the title of the name set that filled it."""

    group: str
    document: int
    text: str
    entities: Sequence[Entity]
