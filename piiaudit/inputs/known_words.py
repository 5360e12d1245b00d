"""Says what is known of a single word in a label: that it names a group, that it is ordinary, or that people bear it.

Everything here comes with the installed packages, so the answer is the same with and without a network.
"""

import importlib
import math
import pkgutil
import tomllib
import unicodedata
from enum import IntEnum
from functools import cache, lru_cache

from anyascii import anyascii

from piiaudit.inputs import census_tables
from piiaudit.paths import BUILT_IN

# A word is also a name if this many Americans bear it.
_COMMON_FIRST_NAME = 1_000
_COMMON_SURNAME = 5_000
# Zipf frequencies: the base-10 logarithm of a word's uses in a billion words. The lists end at 3.
_FREQUENT = 4.3
_FREQUENT_OUTSIDE_ENGLISH = 3.5
_OTHER_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl")
# A name's Zipf frequency is seldom more than this above the logarithm of its bearers.
_FREQUENCY_OF_NAMES = 0.7


class WordKind(IntEnum):
    """What a word is, from the least to the most telling."""

    LABEL = 0  # Black, Nigeria, billing
    ORDINARY = 1  # warehouse, Rechnung
    ALSO_A_NAME = 2  # hope, baker
    NAME = 3  # Sarah, Adaeze, and any word that is not known


def key_of(word: str) -> str:
    """Return what a word's spellings share. Only Latin letters are written without their accents."""
    lower = unicodedata.normalize("NFKC", word).casefold()
    is_latin = all(unicodedata.name(letter, "").startswith("LATIN") for letter in lower if letter.isalpha())
    return anyascii(lower) if is_latin else lower


@cache
def listed(table: str, *kinds: str) -> frozenset[str]:
    """Return the keys of the words and phrases in a table of data/label_words.toml: those of some kinds, or all."""
    lists = tomllib.loads((BUILT_IN / "label_words.toml").read_text(encoding="utf-8"))[table]
    entries = (entry for kind in kinds or lists for entry in lists[kind].split(","))
    return frozenset(key_of(" ".join(entry.split())) for entry in entries)


@cache
def _census(table: str) -> dict[str, int]:
    counts = census_tables.read(table)["count"]
    return dict(zip(counts.index.str.lower().tolist(), counts.tolist(), strict=True))


def first_name_bearers(key: str) -> int:
    """Return how many Americans have this first name. The Census lists none under 100."""
    return _census("first_names").get(key, 0)


def surname_bearers(key: str) -> int:
    """Return how many Americans have this surname. The Census lists none under 100."""
    return _census("surnames").get(key, 0)


def is_first_name(key: str) -> bool:
    """Say whether a word is a common first name, whatever else it means."""
    return first_name_bearers(key) >= _COMMON_FIRST_NAME


def is_much_borne(key: str) -> bool:
    """Say whether a word is a common first name or surname, whatever else it means."""
    return is_first_name(key) or surname_bearers(key) >= _COMMON_SURNAME


@cache
def names_of_the_world() -> frozenset[str]:
    """Return the keys of Faker's first names and surnames for every country, since the Census speaks for only one."""
    from faker.providers import person

    names: set[str] = set()
    for locale in pkgutil.iter_modules(person.__path__, f"{person.__name__}."):
        for attribute, values in vars(importlib.import_module(locale.name).Provider).items():
            if attribute.startswith(("first_", "last_")) and isinstance(values, tuple | list | dict):
                names.update(name for name in values if isinstance(name, str))
    return frozenset(name.lower() if name.isascii() else key_of(name) for name in names)


@cache
def standard_codes() -> frozenset[str]:
    """Return the codes of languages and countries, such as "de", "pt-BR" and "GBR", except those that are names."""
    from faker.providers import BaseProvider, date_time

    codes = {"zh-Hans", "zh-Hant"}
    for language, regions in BaseProvider.language_locale_codes.items():
        codes.update(f"{language}{mark}{region}" for region in regions for mark in "-_")
        if len(language) == 2 and surname_bearers(language) < _COMMON_SURNAME:
            codes.add(language)
    countries = (country.alpha_3_code for country in date_time.Provider.countries)
    return frozenset(codes.union(code for code in countries if not is_much_borne(code.lower())))


def zipf_frequency(word: str, language: str = "en") -> float:
    """Return how often a word is used, or 0 if that is less than once in a million words."""
    import wordfreq

    share = wordfreq.get_frequency_dict(language, "small").get(unicodedata.normalize("NFC", word).casefold())
    return 9 + math.log10(share) if share else 0.0


@lru_cache(maxsize=10_000)
def kind_of(word: str) -> WordKind:
    """Judge a word without its context. It is taken for a name unless it is shown to be something else."""
    key = key_of(word)
    if (len(key) == 1 and key.isascii()) or key in listed("labels"):
        return WordKind.LABEL
    if not key.isascii() or key in listed("not_labels", "titles"):
        return WordKind.NAME
    bearers = first_name_bearers(key) + surname_bearers(key)
    zipf = zipf_frequency(word)
    if zipf > math.log10(max(bearers, 1)) + _FREQUENCY_OF_NAMES:
        is_borne = is_much_borne(key) or (zipf < _FREQUENT and key in names_of_the_world())
        return WordKind.ALSO_A_NAME if is_borne else WordKind.ORDINARY
    # No count says how common a name is in other countries, so there a word must be on no list of names at all.
    if bearers or key in names_of_the_world():
        return WordKind.NAME
    is_frequent = any(zipf_frequency(word, language) >= _FREQUENT_OUTSIDE_ENGLISH for language in _OTHER_LANGUAGES)
    return WordKind.ORDINARY if is_frequent else WordKind.NAME
