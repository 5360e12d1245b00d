"""This module looks up how often a language uses a word, and which names and places Faker lists for it.

All the lists come with their libraries, so nothing is downloaded.
"""

import gzip
import math
import pkgutil
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, cast

from piiaudit.corpus.matcher.spelling import fold
from piiaudit.corpus.matcher.vocabulary import WORDFREQ_CODES

_FAKER_LANGUAGES = {"nb": "no", "nn": "no", "bs": "hr", "sr": "hr", "ms": "id"}
# Where a language has several locales, and the usual one is not named after it as de_DE is.
_USUAL_LOCALES = {"en": "en_GB", "ar": "ar_AA", "zh": "zh_CN"}
_COUNTRY_CODES = {"en": ("GB", "US"), "es": ("ES", "MX"), "pt": ("PT", "BR")}


@cache
def frequencies(language: str) -> dict[str, float]:
    """Return wordfreq's longest list for a language, with each word's share of all words. It is empty for most."""
    import wordfreq

    code = WORDFREQ_CODES.get(language, language)
    return wordfreq.get_frequency_dict(code, "best") if code in wordfreq.available_languages("best") else {}


@cache
def _simplified_characters() -> dict[int, str]:
    """Map traditional Chinese characters to those of the list. wordfreq's own function for this needs jieba."""
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        return dict(msgpack.load(file, strict_map_key=False))


def as_listed(word: str, language: str) -> str:
    """Spell a word as wordfreq's list for the language does."""
    from wordfreq.preprocess import preprocess_text

    if language == "zh":
        return word.translate(_simplified_characters())
    if not frequencies(language):
        return word.casefold()
    return str(preprocess_text(word.replace("’", "'"), cast(Any, language)))  # it takes a code too


@lru_cache(maxsize=200_000)
def zipf(word: str, language: str) -> float:
    """Return the base-10 logarithm of a word's uses in a billion words, or 0 if it is not listed.

    The name matcher's lists end at 3. For half of the languages these go on to 1.
    """
    share = frequencies(language).get(as_listed(word, language))
    return math.log10(share) + 9 if share else 0.0


def _locales(provider: str, language: str) -> list[ModuleType]:
    """Import the locales that one of Faker's providers has for a language, the usual one first."""
    package = import_module(f"faker.providers.{provider}")
    code = _FAKER_LANGUAGES.get(language, language)
    names = [module.name for module in pkgutil.iter_modules(package.__path__) if module.name.split("_")[0] == code]
    names.sort(key=lambda name: name != _USUAL_LOCALES.get(code, f"{code}_{code.upper()}"))
    return [import_module(f"{package.__name__}.{name}") for name in names]


def _listed(locale: ModuleType, *prefixes: str) -> list[str]:
    """Return the entries of a locale's own lists whose names start so. What it inherits is Faker's placeholder."""
    lists = (value for name, value in vars(locale.Provider).items() if name.startswith(prefixes))
    entries = (entry for value in lists if isinstance(value, tuple | list | dict) for entry in value)
    return sorted({entry for entry in entries if isinstance(entry, str)})


@cache
def name_keys(language: str, kind: str) -> frozenset[str]:
    """Return the keys of the "first_names" or "last_names" of all a language's locales."""
    prefixes = (kind, f"male_{kind}", f"unisex_{kind}")
    return frozenset(fold(name) for locale in _locales("person", language) for name in _listed(locale, *prefixes))


@cache
def usual_names(language: str, kind: str, sex: str) -> list[str]:
    """Return a language's one-word "first_names" or "last_names" for a "female" or "male" person, if it has any."""
    prefixes = (f"{kind}_{sex}", kind, f"unisex_{kind}")
    lists = (_listed(locale, prefix) for locale in _locales("person", language) for prefix in prefixes)
    return [name for name in next(filter(None, lists), []) if " " not in name and "-" not in name and "." not in name]


@cache
def towns(language: str) -> list[str]:
    """Return real towns where a language is spoken, in its script, if Faker has any."""
    from faker.providers.geo import Provider

    usual = _locales("address", language)[:1]
    names = [name for locale in usual for name in _listed(locale, "cities", "city_names", "real_city_names")]
    codes = _COUNTRY_CODES.get(language, (language.upper(),))
    names = names or [name for _, _, name, country, _ in Provider.land_coords if country in codes]
    return [name for name in names if name.isalpha()]


@cache
def countries(language: str) -> list[str]:
    """Return the one-word names of countries in a language, if Faker has them."""
    names = {name for locale in _locales("address", language) for name in _listed(locale, "countries")}
    return sorted(name for name in names if name.isalpha())
