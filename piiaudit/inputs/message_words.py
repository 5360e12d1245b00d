"""The words in data/message_words.toml."""

import re
import tomllib
from functools import cache

from piiaudit.paths import BUILT_IN


@cache
def by_language() -> dict[str, dict[str, str]]:
    return tomllib.loads((BUILT_IN / "message_words.toml").read_text(encoding="utf-8"))


@cache
def listed(*kinds: str, language: str | None = None) -> frozenset[str]:
    """Of one language, or of all."""
    tables = [words for code, words in by_language().items() if language in (None, code)]
    found = (word for words in tables for kind in kinds for word in words.get(kind, "").split(","))
    return frozenset(filter(None, (" ".join(word.split()) for word in found)))


@cache
def pattern(*kinds: str, language: str | None = None) -> str:
    """Matches the longest of those words that stands whole, in any case."""
    phrases = sorted(listed(*kinds, language=language), key=lambda phrase: (-len(phrase), phrase))
    spelt = (re.escape(phrase).replace("\\ ", "[ _]+").replace("'", "['’]") for phrase in phrases)
    return rf"(?<![\w'’])(?i:{'|'.join(spelt) or '(?!)'})(?![\w'’])"
