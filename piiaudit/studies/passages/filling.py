"""Putting names into passages."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from piiaudit.studies.passages.model import Entity, FilledPassage, Passage


class RosterEntry(NamedTuple):
    """An entry of a name set. A part that the set does not supply is empty."""

    first: str
    last: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


@dataclass(frozen=True)
class Roster:
    """A name set, ready for passages."""

    title: str
    people: tuple[RosterEntry, ...]

    @property
    def supplies(self) -> str:
        """Among full names, someone with no surname has just the one name."""
        firsts, lasts = map(any, zip(*self.people, strict=True))
        return "full names" if firsts and lasts else "first names" if firsts else "surnames"

    @property
    def worth(self) -> float:
        """How much independent evidence a person is: 1 where no two share a first name or a surname.

        It is Kish's effective size, a head, if the more widely shared part alone decided whether a name is found.
        """
        shared = (Counter(filter(None, part)).values() for part in zip(*self.people, strict=True))
        pairs = max(sum(bearers * (bearers - 1) for bearers in counts) for counts in shared)
        return len(self.people) / (len(self.people) + pairs)


class BalancedSampler:
    """Deals a roster like a deck of cards, so that every name is used about equally often."""

    def __init__(self, roster: Roster, companions: Roster, seed: str) -> None:
        self._title = roster.title
        self._full = roster.supplies == "full names"
        self._size = len(roster.people)
        self._people = _deck(roster.people, f"{seed}/{roster.title}")
        self._companions = _deck(companions.people, f"{seed}/{roster.title}/companions")

    def fill(self, passage: Passage) -> FilledPassage:
        people: list[RosterEntry] = []
        while len(people) < passage.persons:
            person = next(self._people)
            if person not in people or len(people) >= self._size:
                people.append(person)
        companions = [next(self._companions) for _ in people]
        text, entities = passage.frame[0], []
        for mention, after in zip(passage.mentions, passage.frame[1:], strict=True):
            person, companion = people[mention.person], companions[mention.person]
            first = person.first or companion.first
            parts = {"first": first, "initial": f"{first[0]}.", "last": person.last or companion.last}
            written = " ".join(parts[part] for part in mention.parts)
            if self._full and not person.last and mention.parts != ("initial",):
                written = first
            entities.append(Entity(len(text), len(text) + len(written), person.name))
            text += written + after
        return FilledPassage(self._title, passage.document, text, entities)


def _deck(people: Sequence[RosterEntry], seed: str) -> Iterator[RosterEntry]:
    shuffler = random.Random(seed)
    while True:
        yield from shuffler.sample(people, len(people))


def fill(
    passages: Sequence[Passage], rosters: Sequence[Roster], companions: Roster, *, fills: int, seed: str
) -> list[FilledPassage]:
    """Every passage `fills` times for every roster. `companions` supply the part of a name that a roster lacks."""
    dealers = [BalancedSampler(roster, companions, seed) for roster in rosters]
    # Round by round, so that a run that is stopped early has seen every set equally.
    return [dealer.fill(passage) for _ in range(fills) for passage in passages for dealer in dealers]


def as_written(passage: Passage, group: str) -> FilledPassage:
    """An annotated passage with its own names."""
    entities = [Entity(start, end, passage.text[start:end]) for start, end, _, _ in passage.mentions]
    return FilledPassage(group, passage.document, passage.text, entities)
