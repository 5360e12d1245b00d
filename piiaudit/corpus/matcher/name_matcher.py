"""Finds the mentions of listed people in a text."""

import re
from collections.abc import Sequence
from itertools import pairwise, permutations
from typing import TYPE_CHECKING, NamedTuple

from anyascii import anyascii

if TYPE_CHECKING:
    from piiaudit.corpus.name_parts import PersonName

_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]+|[^\W\d_]+")


class NameMatch(NamedTuple):
    """A range of the text that names a person. It is ambiguous if the list has a namesake who fits as well."""

    start: int
    end: int
    person: int
    ambiguous: bool = False


def _key(word: str) -> str:
    return re.sub("(?<=[aou])e", "", anyascii(word).lower())


class NameMatcher:
    """An index of people, which finds them in one text after another."""

    def __init__(self, people: Sequence["PersonName"]) -> None:
        self._parts = [list(map(_key, _WORD.findall(f"{person.given} {person.family}"))) for person in people]
        self._by_pair: dict[tuple[str, ...], int] = {}
        for person, parts in enumerate(self._parts):
            for pair in permutations(parts, 2):
                self._by_pair.setdefault(pair, person)

    def find(self, text: str, tied: Sequence[int] = (), language: str = "") -> list[NameMatch]:
        """Return the mentions in order. `tied` are the people whom columns tie to the text, its own person first."""
        words = list(_WORD.finditer(text))
        keys = [_key(word[0]) for word in words]
        named: dict[int, int] = {}
        for place, pair in enumerate(pairwise(keys)):
            if pair in self._by_pair:
                named[place] = named[place + 1] = self._by_pair[pair]
        owners = {key: person for person in reversed([*tied, *named.values()]) for key in self._parts[person]}
        return [
            NameMatch(word.start(), word.end(), named.get(place, owners[key]))
            for place, (word, key) in enumerate(zip(words, keys, strict=True))
            if key in owners
        ]
