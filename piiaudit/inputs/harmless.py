"""Judges one of a user's values, such as a group's label or a heading: is it harmless, or is it somebody's name?

A value can be neither. So whatever is shared asks `is_harmless`, and whatever looks for people asks `is_full_name`.
"""

import itertools
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

from piiaudit.inputs import known_words
from piiaudit.inputs.known_words import WordKind, key_of

_LONGEST_LABEL = 100
_LONGEST_PHRASE = 4
# CamelCase is several words. An apostrophe parts words too, except before the s of "Women's".
_WORD = regex.compile(r"(?<!\p{L}['’](?=[sS]\b))(?:\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|[\p{Lu}\p{Lt}\p{M}]+(?!\p{Ll}))")
_ADDRESS = re.compile(r"@|://|\bwww\.|\w\.(?:com|org|net)\b|%[0-9A-F]{2}|\\[ux]|&#?\w+;|=[0-9A-F]{2}")
# The numbers that sort things: a year or a span of them, an amount, a range, or up to two digits.
_SORTING_NUMBER = re.compile(
    r"(?<![\d-])(?:(?:19|20)\d\d(?:\s*[-–/]\s*(?:19|20)?\d\d)?|\d{1,3}(?:[,.]\d{3})+|\d{1,3}\s*[-–]\s*\d{1,3}|\d?\d0?)(?!\d)"
)
_LETTER_BESIDE_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_MOST_NUMBERS = 2
_TWO_CAPITALS = re.compile(r"[A-Z]{2}")
# A first name's bearers times a surname's. At this product, one American in a billion would bear both.
_LIKELY_PAIR = 100_000_000
_NAME_SHAPE = regex.compile(r"[\p{L}\p{M}]+(?:[ ,.'’‐-]+[\p{L}\p{M}]+){0,6}\.?")
_UNSPACED_NAME = regex.compile(r"[\p{Han}\p{Hangul}]{2,5}")


class Word(NamedTuple):
    """A word of a value, or a listed phrase such as "Sri Lanka"."""

    text: str
    kind: WordKind

    @property
    def key(self) -> str:
        return key_of(self.text)


def words_of(value: str, further_labels: Collection[str] = ()) -> Iterator[Word]:
    """Yield the words of a value. `further_labels` has the keys of words and phrases that are labels here."""
    texts = _WORD.findall(value)
    while texts:
        for length in range(min(_LONGEST_PHRASE, len(texts)), 0, -1):
            phrase = " ".join(texts[:length])
            if key_of(phrase) in further_labels or key_of(phrase) in known_words.listed("labels"):
                yield Word(phrase, WordKind.LABEL)
                break
        else:
            yield Word(phrase, known_words.kind_of(phrase))
        del texts[:length]


@lru_cache(maxsize=10_000)
def is_harmless(value: str) -> bool:
    """Say whether a value is known to point at nobody, as Black, Nigeria, "Group A", "18-24" and billing are.

    A name is not, nor an address, a long number, or any word that is not known.
    """
    if _is_code(value.strip()):
        return True
    if len(value) > _LONGEST_LABEL or _ADDRESS.search(value) or _has_telling_number(value):
        return False
    words = list(words_of(value))
    if re.search(r"\d", value) and any(word.key in known_words.listed("not_labels", "streets") for word in words):
        return False
    return names_nobody(words)


def _is_code(value: str) -> bool:
    """Say whether a value is two capitals, or the code of a language or a country."""
    return bool(_TWO_CAPITALS.fullmatch(value)) or value in known_words.standard_codes()


def _has_telling_number(value: str) -> bool:
    """Say whether a value has digits that could be a date, a code or a phone number."""
    rest, numbers = _SORTING_NUMBER.subn("", value)
    is_code = len(_LETTER_BESIDE_DIGIT.findall(value)) > _MOST_NUMBERS  # a postcode, but not Q1 or B2B
    return is_code or numbers > _MOST_NUMBERS or re.search(r"\d", rest) is not None


def names_nobody(words: list[Word]) -> bool:
    """Say whether every word is a label or ordinary, and no two of them read as a name: "Christian White"."""
    if any(word.kind > WordKind.ORDINARY for word in words):
        return False
    return not any(_read_as_a_name(first, second) for first, second in itertools.pairwise(words))


def _read_as_a_name(first: Word, second: Word) -> bool:
    as_first_name = known_words.first_name_bearers(first.key)
    as_surname = known_words.surname_bearers(second.key)
    is_surname = as_surname > 0
    is_common_name = second.text[0].isupper() and known_words.is_much_borne(second.key)
    if first.kind == WordKind.ORDINARY:
        # "Complaint about White", "Morning Glory" and "morning glory"
        are_capitalised = first.text[0].isupper() and second.text[0].isupper()
        is_listed = second.kind == WordKind.ORDINARY and (is_surname or as_first_name > 0)
        return is_common_name or (are_capitalised and is_listed) or (as_first_name > 0 and is_surname)
    if len(first.text) == 1:  # "J White"
        return is_common_name
    if second.kind == WordKind.LABEL and as_first_name * as_surname < _LIKELY_PAIR:  # "White Irish", "West Africa"
        return False
    return known_words.is_first_name(first.key) and is_surname


@lru_cache(maxsize=10_000)
def is_full_name(value: str) -> bool:
    """Say whether a value is plainly a person's full name. "Adaeze Okoro" is one on the same grounds as "Sarah Smith".

    It must have a name's form, and no word that is only an ordinary one.
    """
    if _UNSPACED_NAME.fullmatch(value):
        return not is_harmless(value) and not known_words.names_of_the_world().isdisjoint([value[0], value[:2]])
    parts = value.replace(",", " ").split()
    if len(parts) < 2 or not _NAME_SHAPE.fullmatch(value) or is_harmless(value):
        return False
    if value.lower() == value.upper() or value.islower():  # without capitals, only a list can tell
        keys = list(map(key_of, parts))
        if not any(key in known_words.names_of_the_world() or known_words.is_much_borne(key) for key in keys):
            return False
    # The words between may be particles, such as "van der".
    first, *_, last = (Word(text, known_words.kind_of(text)) for text in _WORD.findall(value))
    return _could_be_a_name(first) and _could_be_a_name(last)


def _could_be_a_name(word: Word) -> bool:
    return word.kind > WordKind.ORDINARY or len(word.text) == 1 or known_words.is_much_borne(word.key)
