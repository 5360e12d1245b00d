"""One rule for all inflection: a word is a name with a prefix or an ending, before which the name's end may change."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from piiaudit.corpus.matcher.spelling import APOSTROPHES
from piiaudit.corpus.matcher.vocabulary import tables, words_of

_LONGEST_AFFIX = 7


class BaseForm(NamedTuple):
    """A name from which a word may be formed, and the range of the word that stands for it."""

    name: str
    start: int
    end: int


@cache
def _changes_by_ending(language: str) -> dict[str, set[tuple[str, str]]]:
    """Map each ending to the ways in which a name's end may change before it, in one language or in all."""
    changes: dict[str, set[tuple[str, str]]] = {}
    for code in [language] if language else tables():
        pairs = {change.partition(">")[::2] for change in words_of("change", code)}
        for ending in words_of("ending", code):
            changes.setdefault(ending, set()).update(pairs)
    return changes


def inflects(language: str) -> bool:
    """Say whether the language is known to attach endings or prefixes to names."""
    return bool(language) and bool(words_of("ending", language) or words_of("prefix", language))


def base_forms(word: str, language: str, shortest: int) -> Iterator[BaseForm]:
    """Yield the names of which a word may be a form in this language, or in any if it is "".

    Where the name is complete, its range leaves the ending out. Where its end has changed, the range is the whole word.
    """
    changes = _changes_by_ending(language)
    for size in range(1, min(_LONGEST_AFFIX, len(word) - shortest + 1) + 1):
        if word[:size] in words_of("prefix", language) and len(word) - size >= shortest:
            yield BaseForm(word[size:], size, len(word))
        ending = word[-size:].lower()
        stem = word[:-size].lower()
        if ending not in changes or stem[-1] in APOSTROPHES:
            continue
        if len(stem) >= shortest:
            yield BaseForm(stem, 0, len(word) - size)
        for old, new in changes[ending]:
            if stem.endswith(new):
                yield BaseForm(stem.removesuffix(new) + old, 0, len(word))
