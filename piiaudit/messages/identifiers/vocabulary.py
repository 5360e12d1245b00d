"""This module looks up the labels, units, street words and months in data/identifier_words.toml."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any

from piiaudit.paths import BUILT_IN

# A letter of a script with spaces. In the others, and before a Korean particle, a word touches the number beside it.
LETTER = r"[^\W\d_\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]"
LETTER_OR_DIGIT = r"[^\W_\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー]"
YEAR = r"(?:19|20)\d\d"


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((BUILT_IN / "identifier_words.toml").read_text(encoding="utf-8"))


@cache
def words(*kinds: str) -> frozenset[str]:
    """Return the words and phrases of these kinds, in lower case."""
    return frozenset(" ".join(phrase.split()) for kind in kinds for phrase in _tables()[kind].split(","))


@cache
def months() -> dict[str, list[str]]:
    """Return, for each way to write a month, all twelve in that language and length."""
    calendars = [names.split(", ") for names in _tables()["months"].values()]
    calendars += [[name[:3] for name in calendar] for calendar in calendars]
    by_name = {name: calendar for calendar in reversed(calendars) for name in calendar}
    return by_name | {"sept": by_name["sep"]}


@cache
def spelt_digits() -> dict[str, list[str]]:
    """Return, for each word for a digit, all such words of its language."""
    languages = [names.split(", ") for names in _tables()["digits"].values()]
    return {name: language for language in reversed(languages) for name in language}


def any_of(phrases: Iterable[str]) -> str:
    """Write a pattern for the longest of these phrases, in any case. RE2 reads it too."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    return "(?i:" + "|".join(re.escape(phrase).replace("\\ ", "[ _-]") for phrase in longest_first) + ")"
