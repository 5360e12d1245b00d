"""Fills the slots of passages with names from name sets."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from piiaudit.studies.passages.model import Entity, FilledPassage, Part, Passage


class RosterEntry(NamedTuple):
    """One person of a name set. A part of the name that the set does not supply is empty."""

    first: str
    last: str

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()


@dataclass(frozen=True)
class Roster:
    """The people of one name set, ready to be written into passages."""

    title: str
    people: tuple[RosterEntry, ...]

    @property
    def supplies(self) -> str:
        """Which parts of names the set has, in words. Among full names, someone may have just one name."""
        if not any(person.first for person in self.people):
            return "surnames"
        if not any(person.last for person in self.people):
            return "first names"
        return "full names"

    @property
    def worth(self) -> float:
        """How much independent evidence a person is: 1 where no two share a first name or a surname.

        It is Kish's effective sample size per person, if the more widely shared part alone decided whether a name is
        found.
        """
        pairs = max(
            _pairs_sharing(person.first for person in self.people),
            _pairs_sharing(person.last for person in self.people),
        )
        return len(self.people) / (len(self.people) + pairs)


def _pairs_sharing(parts: Iterable[str]) -> int:
    """Count the ordered pairs of people who have the same first name, or the same surname."""
    bearers = Counter(part for part in parts if part)
    return sum(number * (number - 1) for number in bearers.values())


class BalancedSampler:
    """Fills passages from one roster, going through it in shuffled rounds so that all names are used about equally."""

    def __init__(self, roster: Roster, companions: Roster, seed: str) -> None:
        self._title = roster.title
        self._has_full_names = roster.supplies == "full names"
        self._size = len(roster.people)
        self._people = _shuffled_rounds(roster.people, f"{seed}/{roster.title}")
        self._companions = _shuffled_rounds(companions.people, f"{seed}/{roster.title}/companions")

    def fill(self, passage: Passage) -> FilledPassage:
        """Write the roster's next people into the passage."""
        people = self._draw(passage.persons)
        companions = [next(self._companions) for _ in people]
        text, *texts_after = passage.frame
        entities = []
        for mention, text_after in zip(passage.mentions, texts_after, strict=True):
            person = people[mention.person]
            written = self._write_name(mention.parts, person, companions[mention.person])
            entities.append(Entity(len(text), len(text) + len(written), person.name))
            text += written + text_after
        return FilledPassage(self._title, passage.document, text, entities)

    def _draw(self, number: int) -> list[RosterEntry]:
        """Draw different people, as far as the roster has enough."""
        people: list[RosterEntry] = []
        while len(people) < number:
            person = next(self._people)
            if person not in people or len(people) >= self._size:
                people.append(person)
        return people

    def _write_name(self, parts: tuple[Part, ...], person: RosterEntry, companion: RosterEntry) -> str:
        first = person.first or companion.first
        has_one_name = self._has_full_names and not person.last
        if has_one_name and parts != ("initial",):
            return first
        words = {"first": first, "initial": f"{first[0]}.", "last": person.last or companion.last}
        return " ".join(words[part] for part in parts)


def _shuffled_rounds(people: Sequence[RosterEntry], seed: str) -> Iterator[RosterEntry]:
    shuffler = random.Random(seed)
    while True:
        yield from shuffler.sample(people, len(people))


def fill(
    passages: Sequence[Passage], rosters: Sequence[Roster], companions: Roster, *, fills: int, seed: str
) -> list[FilledPassage]:
    """Fill every passage `fills` times for every roster. `companions` supply the part of a name that a roster lacks."""
    samplers = [BalancedSampler(roster, companions, seed) for roster in rosters]
    # Round by round, so that a run that is stopped early has seen every set equally.
    return [sampler.fill(passage) for _ in range(fills) for passage in passages for sampler in samplers]


def as_written(passage: Passage, group: str) -> FilledPassage:
    """Return an annotated passage as a case, with the names that it came with."""
    entities = [Entity(start, end, passage.text[start:end]) for start, end, _, _ in passage.mentions]
    return FilledPassage(group, passage.document, passage.text, entities)
