"""Judges, mainly from the US Census's counts, whether a name in Latin letters is written with its surname first."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from nameparser import FAMILY_FIRST, Parser, Signal

from piiaudit.inputs import census_tables
from piiaudit.inputs.tables import heading_key

_CACHED = 200_000
# Added to both of a word's counts, so that a word that the Census lacks has even odds.
_PRIOR_BEARERS = 30
# The odds of being a surname that settle the order: at least so much for the first word, at most so much for the last.
_SURELY_SURNAME = 30
_SURELY_FIRST_NAME = 0.2
# A surname is East Asian if this percentage of its bearers, who must be many, are Asian. Lee has about 45.
_ASIAN_PERCENT = 40
_COMMON_SURNAME = 2000
_USUAL_FIRST_NAME = 500
# One or two syllables, as a Chinese, Korean or Vietnamese first name is romanised.
_SYLLABLES = re.compile(
    r"(?:(?:[zcstkpng]h|ngh?|t[rs]|hs|[b-df-hj-np-tv-z])?y?[aeiouy]{1,3}(?:n[gh]?|ch|[mkptcl])?){1,2}"
)


class _Census(NamedTuple):
    """The bearers of each first name and surname, in lower case, and the common East Asian surnames."""

    first_names: dict[str, int]
    surnames: dict[str, int]
    east_asian: frozenset[str]


def is_family_first(words: Sequence[str]) -> bool:
    """Say whether the first of a name's words is its surname, as in Kovács János and Wang Xiaoming.

    Both ends must speak for it. Kim Okafor and Adaeze Michael keep the usual order.
    """
    if len(words) < 2:
        return False
    first, last = _key(words[0]), _key(words[-1])
    if len(words) == 2 and _surname_odds(first) >= _SURELY_SURNAME and _is_surely_first_name(words[-1]):
        return True
    east_asian = _census().east_asian
    if first not in east_asian or not all(_SYLLABLES.fullmatch(_key(word)) for word in words[1:]):
        return False
    if len(words) == 2 and is_common_surname(words[-1]) and last not in east_asian:  # as in Lee Wade
        return False
    return _surname_odds(first) > _surname_odds(last)


def is_common_surname(word: str) -> bool:
    """Say whether a word is a common surname, as Do and Ma are, although DO and MA are degrees."""
    return "." not in word and _census().surnames.get(_key(word), 0) >= _COMMON_SURNAME


def is_first_name(word: str) -> bool:
    """Say whether a word that can be a title, such as Prince or Dean, is a first name too. "Dr." has a full stop."""
    return (
        "." not in word
        and _key(word) not in ("miss", "sir")
        and _census().first_names.get(_key(word), 0) >= _USUAL_FIRST_NAME
    )


@lru_cache(_CACHED)
def _is_surely_first_name(word: str) -> bool:
    """Ask the Census, and then nameparser, which knows the commonest first names of many countries."""
    odds = _surname_odds(_key(word))
    if odds <= _SURELY_FIRST_NAME or odds >= _SURELY_SURNAME:
        return odds <= _SURELY_FIRST_NAME
    [after_unknown_word] = Parser().suggest([f"Qqqq {word.title()}"]).names
    return after_unknown_word.votes.get(Signal.GIVEN_NAME) == FAMILY_FIRST


@lru_cache(_CACHED)
def _key(word: str) -> str:
    """Spell a word as the Census does, in bare letters."""
    return heading_key(word.replace("Đ", "D").replace("đ", "d"))


def _surname_odds(key: str) -> float:
    census = _census()
    return (census.surnames.get(key, 0) + _PRIOR_BEARERS) / (census.first_names.get(key, 0) + _PRIOR_BEARERS)


@cache
def _census() -> _Census:
    first_names, surnames = (census_tables.read(stem).rename(index=str.lower) for stem in ("first_names", "surnames"))
    is_east_asian = (surnames["API"] >= _ASIAN_PERCENT) & (surnames["count"] >= _COMMON_SURNAME)
    return _Census(
        first_names["count"].to_dict(), surnames["count"].to_dict(), frozenset(surnames.index[is_east_asian])
    )
