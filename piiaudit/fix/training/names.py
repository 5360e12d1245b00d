"""Makes up the people that fill the frames, from names of every group and in the forms in which people write them."""

import itertools
import random
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

import numpy as np

from piiaudit.corpus import census, variants, world
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.name_parts import PersonName, name_words
from piiaudit.messages.word_lists import zipf
from piiaudit.messages.words import stop_words

# The shares of the names that come from the Census, from other countries, and from names that are ordinary words.
_SOURCE_SHARES = (0.62, 0.23, 0.15)
# This share of the people comes from the audit's own list, where it has enough to spare.
_OWN_SHARE = 0.15
_OWN_NAMES_FOR_FULL_SHARE = 100
# A name's chance grows with this power of its bearers, so that common and rare ones both turn up.
_BEARERS_POWER = 0.3
# From this Zipf frequency up, a name is also taken for an ordinary word.
_WORD_FREQUENCY = 3.3
_FEWEST_BEARERS_OF_A_WORD = 300
_PARTICLES = ("de", "van", "von", "al", "bin", "da", "del", "de la", "di", "el", "le", "van der", "dos")
_SHAPES = {"first": 0.36, "last": 0.12, "full": 0.38, "middle": 0.05, "initial": 0.05, "two surnames": 0.04}
_TYPO_SHARE = 0.03

_Kind = Literal["first", "last"]


class _Urn:
    """Names with their chances of being drawn."""

    def __init__(self, names: Iterable[str], weights: Iterable[float]) -> None:
        self._names = list(names)
        self._cumulative = list(itertools.accumulate(weights))

    def __len__(self) -> int:
        return len(self._names)

    def draw(self, chooser: random.Random) -> str:
        return chooser.choices(self._names, cum_weights=self._cumulative)[0]


class NameMaker:
    """Draws people whose names share no word with `reserved`.

    `own` has names from the audit's list, each with a weight that is higher in the groups that are served worst.
    """

    def __init__(self, reserved: Collection[str], own: Sequence[tuple[PersonName, float]], language: str, seed: int):
        self._reserved = frozenset(reserved)
        self._seed = seed
        self._chooser = random.Random(seed)
        self._own = [(name, weight) for name, weight in own if self._is_free(name.written)]
        self._own_share = _OWN_SHARE * min(1, len(self._own) / _OWN_NAMES_FOR_FULL_SHARE)
        self._urns = {
            "first": _urns(census.all_first_names(), "first", language),
            "last": _urns(census.all_surnames(), "last", language),
        }
        # Every word of every name that has been drawn.
        self.words: set[str] = set()

    def person(self) -> PersonName:
        """Return the next person's name."""
        while not self._is_free((name := self._any_person()).written):
            pass
        self.words |= name_words(name.written)
        return name

    def _is_free(self, name: str) -> bool:
        return self._reserved.isdisjoint(name_words(name))

    def _any_person(self) -> PersonName:
        chooser = self._chooser
        if chooser.random() < self._own_share:
            return chooser.choices([name for name, _ in self._own], [weight for _, weight in self._own])[0]
        given, family = self._part("first"), self._part("last")
        match chooser.choices(list(_SHAPES), list(_SHAPES.values()))[0]:
            case "first":
                return PersonName(given, given, "")
            case "last":
                return PersonName(family, "", family)
            case "middle":
                middle = chooser.choice([self._part("first"), f"{self._part('first')[0]}."])
                return PersonName(f"{given} {middle} {family}", given, family)
            case "initial":
                return PersonName(f"{given[0]}{chooser.choice(['.', ''])} {family}", given, family)
            case "two surnames":
                family = f"{family} {self._part('last')}"
        return PersonName(f"{given} {family}", given, family)

    def _part(self, kind: _Kind) -> str:
        """Draw a first name or a surname. A few are joined by a hyphen, have a particle, or are mistyped."""
        name = self._plain_part(kind)
        chance = self._chooser.random()
        if chance < _TYPO_SHARE:
            return variants.vary([name], "typo", self._seed)[0]
        if chance < 0.08:
            return f"{name}-{self._plain_part(kind)}"
        if chance < 0.13 and kind == "last":
            return f"{self._chooser.choice(_PARTICLES)} {name}"
        return name

    def _plain_part(self, kind: _Kind) -> str:
        (urn,) = self._chooser.choices(self._urns[kind], _SOURCE_SHARES)
        # A reserved name is drawn again from the same urn, so that each source keeps its share.
        for _ in range(100):
            if self._is_free(name := urn.draw(self._chooser)):
                break
        return name


def _urns(table: CountTable, kind: _Kind, language: str) -> list[_Urn]:
    """Return the names of each source: the Census with its race groups made equal, Faker's countries, and words."""
    assert table.race is not None and table.count is not None
    names = table.names.tolist()
    by_group = table.race.to_numpy() ** 2 * table.count.to_numpy()[:, None] ** _BEARERS_POWER
    equalised = (by_group / by_group.sum(axis=0)).sum(axis=1)

    listings = world.faker_listings(kind)
    of_countries = _Urn(listings["name"], 1 / np.sqrt(listings.groupby("country")["name"].transform("size")))

    common = table.names[table.count >= _FEWEST_BEARERS_OF_A_WORD]
    too_common = stop_words(language) | stop_words("en")
    words = [name for name in common if zipf(name, language) >= _WORD_FREQUENCY and name.lower() not in too_common]
    return [_Urn(names, equalised), of_countries, _Urn(words, [1.0] * len(words)) if words else of_countries]
