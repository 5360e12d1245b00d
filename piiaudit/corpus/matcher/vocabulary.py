"""Knows how ordinary a word is in a language, and which words and endings stand around names."""

import math
import tomllib
import unicodedata
from collections import Counter
from enum import IntEnum
from functools import cache

from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.variants import without_accents
from piiaudit.inputs import census_tables, message_words
from piiaudit.paths import BUILT_IN

# A word that this many Americans bear is known as a name, and many people share a name with the larger number.
KNOWN_NAME = 1_000
COMMON_NAME = 10_000
# Zipf frequencies: the base-10 logarithm of a word's uses in a billion words. The lists end at 3.
_FREQUENT_IN_ENGLISH = 4.0
# The Census cannot explain the frequency of another country's names, so the bar is higher there.
_FREQUENT_ELSEWHERE = 4.9
_FREQUENT_WITHOUT_CAPITALS = 5.4
_GRAMMATICAL = 5.9
WORDFREQ_CODES = {"hr": "sh", "sr": "sh", "bs": "sh", "nn": "nb", "tl": "fil"}
# The languages of each script, by the first word of its letters' Unicode names. The first stands in for the others.
_SCRIPT_LANGUAGES = {
    "CYRILLIC": ("ru", "uk", "bg", "mk"),
    "GREEK": ("el",),
    "ARABIC": ("ar", "fa", "ur"),
    "HEBREW": ("he",),
    "DEVANAGARI": ("hi",),
    "BENGALI": ("bn",),
    "TAMIL": ("ta",),
    "CJK": ("zh", "ja"),
    "HIRAGANA": ("ja",),
    "KATAKANA": ("ja",),
    "HANGUL": ("ko",),
}


class Wordiness(IntEnum):
    """How much a word is an ordinary one, apart from any context."""

    NAME = 0  # Okafor, John
    EITHER = 1  # baker, harrow
    WORD = 2  # hope, mark
    GRAMMAR = 3  # will, do


@cache
def tables() -> dict[str, dict[str, str]]:
    """Return, for each language, the words of each kind as one text with commas between them."""
    return tomllib.loads((BUILT_IN / "matcher_words.toml").read_text(encoding="utf-8"))


@cache
def words_of(kind: str, language: str = "") -> frozenset[str]:
    """Return the words of one kind in a language, or in all. Each is there with and without its accents."""
    lists = [table.get(kind, "") for code, table in tables().items() if language in ("", code)]
    words = {word.strip() for words in lists for word in words.split(",")} - {""}
    return frozenset({*words, *map(without_accents, words), *(unicodedata.normalize("NFD", word) for word in words)})


@cache
def titles() -> frozenset[str]:
    """Return the titles that stand before a name, in all languages."""
    return words_of("title") | message_words.words_of_kind("female", "male", "neutral")


@cache
def _bearers(table: str) -> Counter[str]:
    counts = census_tables.read(table)["count"]
    known = counts[counts >= KNOWN_NAME]
    bearers: Counter[str] = Counter()
    for name, count in zip(known.index.tolist(), known.tolist(), strict=True):
        bearers[fold(name)] += count
    return bearers


def first_name_bearers(key: str) -> int:
    """Return how many Americans have this first name, or 0 if it is rare."""
    return _bearers("first_names").get(key, 0)


def surname_bearers(key: str) -> int:
    """Return how many Americans have this surname, or 0 if it is rare."""
    return _bearers("surnames").get(key, 0)


@cache
def _hispanic_surnames() -> frozenset[str]:
    surnames = census_tables.read("surnames")
    return frozenset(map(fold, surnames.index[(surnames["Hispanic"] >= 50) & (surnames["count"] >= KNOWN_NAME)]))


def is_hispanic_surname(key: str) -> bool:
    """Say whether a word is mainly a surname, and most of its bearers are Hispanic."""
    return key in _hispanic_surnames() and surname_bearers(key) > first_name_bearers(key)


def is_common_first_name(key: str) -> bool:
    """Say whether a word is a common first name, and not mainly a surname: Mark and Will, but not Long."""
    return first_name_bearers(key) >= max(COMMON_NAME, surname_bearers(key))


def bearers(key: str) -> int:
    """Return how many Americans have this first name or surname."""
    return first_name_bearers(key) + surname_bearers(key)


@cache
def _frequencies(language: str) -> dict[str, float]:
    """Return the Zipf frequency of a language's words. The lists come with wordfreq, so nothing is downloaded."""
    import wordfreq

    file = wordfreq.available_languages("small").get(WORDFREQ_CODES.get(language, language))
    if file is None:
        return {} if language else _frequencies("en")
    return {word: 9 - band / 100 for band, words in enumerate(wordfreq.read_cBpack(file)) for word in words}


def language_of(word: str, language: str) -> str:
    """Return the text's language, or a likely one for a word in another script than that language's."""
    script = "LATIN" if word[0].isascii() else unicodedata.name(word[0], "").partition(" ")[0]
    if script in _SCRIPT_LANGUAGES:
        return language if language in _SCRIPT_LANGUAGES[script] else _SCRIPT_LANGUAGES[script][0]
    return "en" if language in _languages_not_in_latin() else language


@cache
def _languages_not_in_latin() -> frozenset[str]:
    return frozenset({"th"}.union(*_SCRIPT_LANGUAGES.values()))


def frequency(word: str, language: str) -> float:
    """Return a word's Zipf frequency, or 0 if it is used less than once in a million words."""
    spelt = word.lower() if word.isascii() else unicodedata.normalize("NFC", word).casefold().replace("’", "'")
    return _frequencies(language_of(word, language)).get(spelt, 0.0)


def wordiness(word: str, language: str) -> Wordiness:
    """Judge a word by how much more often it is used than its bearers would explain."""
    language = language_of(word, language) or "en"
    zipf = frequency(word, language)
    lower = word.lower()
    if lower in words_of("also_word", language):
        return Wordiness.GRAMMAR if zipf >= _GRAMMATICAL else Wordiness.WORD
    if lower in words_of("also_trade", language):
        return Wordiness.EITHER
    if not zipf or lower in words_of("only_name", language):
        return Wordiness.NAME
    people = bearers(fold(word))
    if people >= KNOWN_NAME and zipf < math.log10(people):
        return Wordiness.NAME
    if zipf >= _GRAMMATICAL:
        return Wordiness.GRAMMAR
    return Wordiness.WORD if zipf >= _frequent(word, language) else Wordiness.EITHER


def _frequent(word: str, language: str) -> float:
    if language == "en" or is_unspaced(word):
        return _FREQUENT_IN_ENGLISH
    return _FREQUENT_WITHOUT_CAPITALS if word.lower() == word.upper() else _FREQUENT_ELSEWHERE
