"""Judges, mainly from the US Census's counts, whether a name in Latin letters is written with its surname first."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import pandas as pd
from nameparser import FAMILY_FIRST, Parser, Signal

from piiaudit.inputs import census_tables
from piiaudit.inputs.tables import heading_key

# Which part comes first in a name, or in most names of a list.
Order = Literal["given first", "family first", "unknown"]

# In Vietnamese these stand before the name by which a man or a woman is called.
_VIETNAMESE_MIDDLE = ("van", "thi")
_CACHED = 200_000
# Added to both of a word's counts, so that a word that the Census lacks has even odds.
_PRIOR_BEARERS = 30
# The odds of being a surname that settle the order: at least so much for the first word, at most so much for the last.
_SURELY_SURNAME = 30
_SURELY_FIRST_NAME = 0.2
# Where both words are East Asian surnames, as in Wei Lin, the last must be mainly a first name.
_MAINLY_FIRST_NAME = 1 / 3
# A name speaks for an order if one end has odds of at least so much, and so many times those of the other end.
_TELLING_ODDS = 5
# A list has an order if so many names, and this share of all, speak for it, and this many times fewer against it.
_ENOUGH_VOTES = 5
_ENOUGH_SHARE = 0.1
_CLEAR_MAJORITY = 5
# A surname is East Asian if this percentage of its bearers, who must be many, are Asian. Lee has about 45.
_ASIAN_PERCENT = 40
_COMMON_SURNAME = 2000
_KNOWN_SURNAME = 1500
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


def order_of_list(names: Sequence[Sequence[str]]) -> Order:
    """Return the order that a list shows as a whole, from the words of each of its names."""
    votes = Counter(map(_leaning, names))
    enough = max(_ENOUGH_VOTES, _ENOUGH_SHARE * len(names))
    if votes["family first"] >= max(enough, _CLEAR_MAJORITY * votes["given first"]):
        return "family first"
    if votes["given first"] >= max(enough, _CLEAR_MAJORITY * votes["family first"]):
        return "given first"
    return "unknown"


def _leaning(words: Sequence[str]) -> Order:
    """Return the order that one name suggests. It errs too often to be trusted alone."""
    if len(words) < 2:
        return "unknown"
    first, last = _surname_odds(_key(words[0])), _surname_odds(_key(words[-1]))
    if first >= _TELLING_ODDS * max(last, 1):
        return "family first"
    if last >= _TELLING_ODDS * max(first, 1):
        return "given first"
    return "unknown"


def is_family_first(words: Sequence[str], list_order: Order = "unknown") -> bool:
    """Say whether the first of a name's words is its surname, as in Kovács János and Wang Xiaoming.

    In a list that puts surnames first, it is unless both ends speak against that. Elsewhere both ends must speak for
    it, so Kim Okafor, Adaeze Michael and Wei Lin keep the usual order.
    """
    # A small word before capitalised ones is a title, as in the Polish "pan Natan Wochna".
    if len(words) < 2 or (words[0].islower() and words[-1].istitle()):
        return False
    if list_order == "family first":
        return not (_leaning(words) == "given first" and _is_surely_first_name(words[0]))
    if _is_east_asian_order(words):
        return True
    # One name in a list of the other order is likelier an unusual first name, as in Anderson Paul.
    is_open = list_order == "unknown" and len(words) == 2
    return is_open and _surname_odds(_key(words[0])) >= _SURELY_SURNAME and _is_surely_first_name(words[-1])


def _is_east_asian_order(words: Sequence[str]) -> bool:
    keys = list(map(_key, words))
    east_asian = _census().east_asian
    if keys[0] not in east_asian or not all(map(_SYLLABLES.fullmatch, keys[1:])):
        return False
    first_odds, last_odds = _surname_odds(keys[0]), _surname_odds(keys[-1])
    if first_odds <= max(last_odds, 1):
        return False
    if len(keys) > 2 and keys[1] in _VIETNAMESE_MIDDLE:
        return True
    if keys[-1] in east_asian:
        return last_odds <= _MAINLY_FIRST_NAME
    return len(keys) > 2 or not is_common_surname(words[-1])  # as in Lee Wade


def parts_after_turning(words: Sequence[str]) -> tuple[str, str]:
    """Return the first name and the surname of a name whose surname comes first."""
    family, *rest = words
    if len(rest) > 1 and _key(rest[0]) in _VIETNAMESE_MIDDLE:
        return " ".join(rest[1:]), family
    if _key(family) in _census().east_asian:
        return " ".join(rest), family
    if len(rest) > 1 and _surname_odds(_key(rest[0])) >= _SURELY_SURNAME:  # as in Ruiz Molina Elena
        return rest[1], f"{family} {rest[0]}"
    return rest[0], family


def is_common_surname(word: str) -> bool:
    """Say whether a word is a common surname, as Do and Ma are, although DO and MA are degrees."""
    return "." not in word and _census().surnames.get(_key(word), 0) >= _COMMON_SURNAME


def is_mainly_surname(word: str) -> bool:
    """Say whether a word is far more often a surname than a first name, as Okafor is and Ann is not."""
    return _surname_odds(_key(word)) >= _TELLING_ODDS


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
    first_names, surnames = census_tables.read("first_names"), census_tables.read("surnames")
    is_east_asian = (surnames["API"] >= _ASIAN_PERCENT) & (surnames["count"] >= _KNOWN_SURNAME)
    return _Census(_bearers(first_names), _bearers(surnames), frozenset(_bearers(surnames[is_east_asian])))


def _bearers(table: pd.DataFrame) -> dict[str, int]:
    return dict(zip(map(str.lower, table.index.tolist()), table["count"].tolist(), strict=True))
