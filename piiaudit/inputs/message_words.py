"""Looks up greetings, closings, headings and the other kinds of words in data/message_words.toml."""

import re
import tomllib
from functools import cache

from piiaudit.paths import BUILT_IN


@cache
def by_language() -> dict[str, dict[str, str]]:
    """Return, for each language, the words of each kind as one text with commas between them."""
    return tomllib.loads((BUILT_IN / "message_words.toml").read_text(encoding="utf-8"))


@cache
def words_of_kind(*kinds: str, language: str | None = None) -> frozenset[str]:
    """Return the words and phrases of these kinds, in one language or in all."""
    tables = [words for code, words in by_language().items() if language in (None, code)]
    phrases = (phrase for words in tables for kind in kinds for phrase in words.get(kind, "").split(","))
    return frozenset(" ".join(phrase.split()) for phrase in phrases if phrase.strip())


@cache
def pattern(*kinds: str, language: str | None = None) -> str:
    """Write a regular expression for the longest phrase of these kinds that stands whole, in any case."""
    phrases = sorted(words_of_kind(*kinds, language=language), key=lambda phrase: (-len(phrase), phrase))
    spelt = (re.escape(phrase).replace("\\ ", "[ _]+").replace("'", "['’]") for phrase in phrases)
    return rf"(?<![\w'’])(?i:{'|'.join(spelt) or '(?!)'})(?![\w'’])"
