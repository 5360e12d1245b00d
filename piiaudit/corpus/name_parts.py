"""Splits a whole name into its first name and surname, and tells it from the titles and degrees around it.

nameparser does the parsing. It reads names in Latin letters as first name first, so the order is checked here.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from nameparser import Lexicon, Parser, PatronymicRule, Policy, locales, parser_for

from piiaudit.corpus.name_order import (
    Order,
    is_common_surname,
    is_family_first,
    is_first_name,
    order_of_list,
    parts_after_turning,
)

_CACHED = 200_000
_LATIN_WORD = re.compile(r"(?<![\w.'’])[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]{3,}(?![\w.'’])")
_ROMAN_NUMERAL = re.compile("[ivx]+")
_CYRILLIC = re.compile("[Ѐ-ӿ]")
# Longer ones are mostly Japanese, which a list of Chinese surnames would cut in the wrong place.
_CHINESE_NAME = re.compile("[一-鿿]{2,3}")
_UNSPACED_FULL_NAME = re.compile("[一-鿿가-힣]{3,}")
# So many names are enough to show a list's order.
_MOST_VOTERS = 2_000
# The categories of nameparser's vocabulary.
_CATEGORIES = (
    "bound_given",
    "bound_second",
    "conjunction",
    "familiar",
    "name",
    "particle",
    "relation",
    "spelling",
    "suffix",
    "title",
)
_NAME_ROLES = ("given", "middle", "family")
_SURROUNDING_ROLES = ("title", "suffix")


class PersonName(NamedTuple):
    """A name as it is written, with its first name and its surname. A part that it lacks is empty.

    `written` may hold more than the two parts, such as a title or a middle name.
    """

    written: str
    given: str
    family: str


class _Word(NamedTuple):
    """A word of a name: the role that nameparser gave it, and its half-open range."""

    role: str
    start: int
    end: int


def split_names(names: Sequence[str]) -> list[PersonName]:
    """Split the whole names of one list, with the help of the order that most of them show."""
    voters = names[:: 1 + len(names) // _MOST_VOTERS]
    list_order = order_of_list([_words_in_open_order(name, _words(name)) for name in voters])
    return [split_name(name, list_order) for name in names]


def _words_in_open_order(written: str, words: Sequence[_Word]) -> list[str]:
    """Return the words of the name itself, or none if a comma, capitals or the script have settled its order."""
    named = [word for word in words if word.role in _NAME_ROLES]
    if not named or named[0].role != "given" or "," in written[named[0].start : named[-1].end]:
        return []
    return [written[word.start : word.end] for word in named]


def split_name(written: str, list_order: Order = "unknown") -> PersonName:
    """Split a whole name. A single word is taken for a first name, unless a title stands before it.

    Example:
        >>> split_name("Dr. Joris van 't Hof, MD")[1:]
        ('Joris', "van 't Hof")
        >>> split_name("Wang Xiaoming")[1:]
        ('Xiaoming', 'Wang')
    """
    words = _words(written)
    given, middle, family = ([word for word in words if word.role == role] for role in _NAME_ROLES)
    if not (given or middle or family):
        return PersonName(written, written, "")
    texts = _words_in_open_order(written, words)
    if is_family_first(texts, list_order):
        return PersonName(written, *parts_after_turning(texts))
    first_names = [_text(written, given), *(_text(written, [word]) for word in middle)]
    # In "Heuvel, Anouk van den", the particles come last but belong in front.
    after_given = [word for word in family if given and word.start > given[0].start]
    before_given = [word for word in family if word not in after_given]
    return PersonName(written, _first_spelt_out(first_names), _text(written, after_given + before_given))


def words_of_name(written: str) -> list[str]:
    """Return the words of the name itself, without the titles and degrees around it."""
    return [written[word.start : word.end] for word in _words(written) if word.role in _NAME_ROLES]


def name_words(name: str) -> set[str]:
    """Return the words by which two names count as shared: all but initials, without case and accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return set(re.findall(r"\w{2,}", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def looks_full(written: str) -> bool:
    """Say whether a name is long enough to have two parts: several words, or three Chinese or Korean characters."""
    return " " in written or _UNSPACED_FULL_NAME.fullmatch(written) is not None


def name_with_parts(written: str, given: str, family: str) -> PersonName:
    """Make a name from what a list's own columns say of it. What they leave empty is worked out from `written`."""
    if not given and not family:
        return split_name(written)
    before, after = _surroundings(written)
    if before and given.startswith(before):
        given = given.removeprefix(before)
    if after and family.endswith(after):
        family = family.removesuffix(after)
    if given and family:
        return PersonName(written, given, family)
    rest = written[len(before) : len(written) - len(after)].replace(given or family, " ", 1).replace(",", " ").split()
    if given:
        return PersonName(written, given, " ".join(rest))
    return PersonName(written, _first_spelt_out(rest), family)


def titles_around(name: PersonName) -> tuple[str, str]:
    """Return what stands before and after the name itself in `name.written`, such as "Dr. " and ", MD".

    A word that the name has as its first name or surname is never among them.
    """
    before, after = _surroundings(name.written)
    if not before and not after:
        return "", ""
    bare = name.written[len(before) : len(name.written) - len(after)]
    outside = [word for word in f"{name.given} {name.family}".split() if word not in bare]
    if any(word in before for word in outside):
        before = ""
    if any(word in after for word in outside):
        after = ""
    return before, after


def title_after_comma(name: PersonName) -> str:
    """Return the title that stands inside a name, with its space, as "Dr. " does in "Okafor, Dr. Ada"."""
    surname, comma, _ = name.written.partition(", ")
    if not comma:
        return ""
    start = len(surname) + len(comma)
    later = [word for word in _words(name.written) if word.start >= start]
    title = name.written[start : next((word.start for word in later if word.role != "title"), start)]
    is_in_name = any(word in f"{name.given} {name.family}".split() for word in title.split())
    return title if title.strip() and not is_in_name else ""


def _surroundings(written: str) -> tuple[str, str]:
    """Return the titles that open a written name and the degrees that close it, with their spaces and commas."""
    if all(map(_is_unknown_word, written.split(" "))):  # as in most names, which then need no parse
        return "", ""
    words = _words(written)
    inner = [word for word in words if word.role not in _SURROUNDING_ROLES]
    if not inner:
        return "", ""
    start = 0 if inner[0] is words[0] else inner[0].start
    end = len(written) if inner[-1] is words[-1] else inner[-1].end
    return written[:start], written[end:]


def _text(written: str, words: list[_Word]) -> str:
    return " ".join(written[word.start : word.end] for word in words)


def _first_spelt_out(first_names: list[str]) -> str:
    """Choose the first name that is no initial, as J. Robert is called Robert."""
    spelt_out = [name for name in first_names if name and not re.fullmatch(r"[A-Z]\.?|(\w\.)+", name)]
    return (spelt_out or first_names or [""])[0]


def _words(written: str) -> tuple[_Word, ...]:
    """Parse a name into words with roles, in the order in which they are written."""
    words = _parse(_LATIN_WORD.sub(lambda word: _stand_in(word[0]), written))
    # To take a name for a title or a degree would excuse a masker from hiding it, so doubt goes to the name.
    return _with_doubtful_degree_as_surname(written, _with_doubtful_title_as_first_name(written, words))


def _with_doubtful_title_as_first_name(written: str, words: tuple[_Word, ...]) -> tuple[_Word, ...]:
    """Read the Prince of Prince Kwame Mensah as the first name."""
    named = [word for word in words if word.role in _NAME_ROLES]
    if not named:
        return words
    place = words.index(named[0])
    if place and words[place - 1].role == "title" and is_first_name(written[words[place - 1].start : named[0].start]):
        later_role = "family" if len(named) == 1 else "middle"
        rest = (word._replace(role=later_role) if word.role == "given" else word for word in words[place:])
        return (*words[: place - 1], words[place - 1]._replace(role="given"), *rest)
    return words


def _with_doubtful_degree_as_surname(written: str, words: tuple[_Word, ...]) -> tuple[_Word, ...]:
    """Read the DO of ANH THI DO as the surname, and likewise a bare word that alone follows a first name."""
    if len(words) < 2 or words[-1].role != "suffix" or words[-2].role not in _NAME_ROLES or "," in written:
        return words
    last = written[words[-1].start :]
    if not is_common_surname(last) and not (len(words) == 2 and last.isalpha()):
        return words
    earlier = (word._replace(role="middle") if word.role == "family" else word for word in words[:-1])
    return (*earlier, words[-1]._replace(role="family"))


@lru_cache(_CACHED)
def _is_unknown_word(word: str) -> bool:
    """Say whether a word is written as a name is, and means nothing to nameparser."""
    return word.istitle() and _LATIN_WORD.fullmatch(word) is not None and _stand_in(word) != word


@lru_cache(_CACHED)
def _stand_in(word: str) -> str:
    """Replace a word that nameparser does not know by one of the same length and case.

    A parse takes 0.1 ms or more, but depends only on the shape of such words. So most names of a long list share one.
    """
    folded = word.lower()
    if folded in _vocabulary() or _ROMAN_NUMERAL.fullmatch(folded):
        return word
    return "".join("Q" if letter.isupper() else "q" for letter in word)


@lru_cache(_CACHED)
def _parse(name: str) -> tuple[_Word, ...]:
    if _CHINESE_NAME.fullmatch(name):
        parser = _chinese_parser()
    else:
        long_words = (word for word in name.split() if len(word) > 3 and word.isalpha())
        has_surname_in_capitals = any(word.isupper() and word.lower() not in _vocabulary() for word in long_words)
        parser = _parser(bool(_CYRILLIC.search(name)), has_surname_in_capitals)
    words = [_Word(token.role.value, *token.span) for token in parser.parse(name).tokens if token.span]
    return tuple(sorted(words, key=lambda word: word.start))


@cache
def _chinese_parser() -> Parser:
    return parser_for(locales.ZH)


@cache
def _parser(is_cyrillic: bool, has_surname_in_capitals: bool) -> Parser:
    # In Latin letters, a word such as Abramovich is as often a surname as a patronymic.
    patronymics = frozenset({PatronymicRule.EAST_SLAVIC} if is_cyrillic else ())
    return Parser(policy=Policy(capitals_as_family=has_surname_in_capitals, patronymic_rules=patronymics))


@cache
def _vocabulary() -> frozenset[str]:
    """Return every word that has a meaning to nameparser, such as a title or a particle."""
    lexicon = Lexicon.default()
    entries = (entry for category in _CATEGORIES for entry in lexicon.words(kind=category))
    return frozenset(word for entry in entries for word in re.findall(r"\w+", entry))
