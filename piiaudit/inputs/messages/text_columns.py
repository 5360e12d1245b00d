"""Finds the columns of an export that hold text, at any level, and compares their texts."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.inputs.messages import keys
from piiaudit.inputs.nested.levels import Level, Tree
from piiaudit.inputs.nested.paths import holder_of

# What a masker puts in the place of a name.
_PLACEHOLDER = re.compile(r"[<\[{][A-Z][A-Z_ \d]+[>\]}]|\*{3,}|X{4,}|█+")
# Under fewer words than this, under a heading that does not say otherwise, are likelier people's names.
SENTENCE_WORDS = 3
_SURELY_TEXT_WORDS = 7
_SAMPLE = 300
_ROWS_COMPARED = 50
_CHARACTERS_COUNTED = 1_500
_TAG = re.compile(r"</?[a-z][a-z\d]*(\s[^<>]*)?/?>")
# Thai, Lao, Japanese and Chinese have no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s\d{_UNSPACED}]{{2}}[^\s{_UNSPACED}]*")
_LETTERS = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class ExportColumn:
    """One column of one level of an export, with what a sample of its cells shows."""

    level: Level
    path: str

    @property
    def cells(self) -> pd.Series:
        """The cell of each of the level's records."""
        return self.level.frame[self.path]

    @cached_property
    def is_filled(self) -> np.ndarray:
        """Whether each cell holds anything."""
        return np.asarray(self.cells.str.strip() != "")

    @cached_property
    def count(self) -> int:
        """How many cells hold anything."""
        return int(self.is_filled.sum())

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all over the column."""
        return list(self.cells.iloc[_spread(self.is_filled, _SAMPLE)].tolist())

    @property
    def example(self) -> str:
        """The first of its texts that has several words, on one line and without markup."""
        text = next((text for text in self.sample if _count_words(text) > 1), "".join(self.sample[:1]))
        return " ".join(_TAG.sub(" ", text).split())

    @cached_property
    def _word_counts(self) -> list[int]:
        return list(map(_count_words, self.sample))

    @property
    def mean_words(self) -> float:
        """About how many words a filled cell has."""
        return sum(self._word_counts) / max(1, len(self.sample))

    @property
    def total_words(self) -> float:
        """About how many words all the cells have."""
        return self.mean_words * self.count

    @property
    def holds_text(self) -> bool:
        """Whether it has sentences or titles, and not only names, codes, dates and numbers."""
        if not self.count or keys.is_time(self.path):
            return False
        longest = self.cells.iat[int(self.cells.str.len().argmax())]
        most_words = max(_count_words(longest), *self._word_counts)
        if keys.is_message(self.path) or keys.is_title(self.path):
            return most_words >= 2
        if keys.is_person(self.path):
            return self.mean_words >= 2 * SENTENCE_WORDS
        return self.mean_words >= SENTENCE_WORDS or most_words >= _SURELY_TEXT_WORDS

    @cached_property
    def is_constant(self) -> bool:
        """Whether it has the same text again and again, and no other."""
        return self.count >= 3 and len(set(self.sample)) == 1 and self.cells[self.is_filled].nunique() == 1

    @property
    def is_aside(self) -> bool:
        """Whether it is attached to the conversation, or describes a named thing such as a status or a project."""
        holder = holder_of(self.path)
        describes_a_thing = keys.is_description(self.path) and f"{holder}.name" in self.level.frame
        return describes_a_thing or keys.is_aside(self.path)

    @property
    def is_conversational(self) -> bool:
        """Whether its path plainly says that it holds messages."""
        return keys.is_message(self.path) and not self.is_aside

    @property
    def has_markup(self) -> bool:
        """Whether most of its texts are HTML."""
        return 2 * sum(bool(_TAG.search(html.unescape(text))) for text in self.sample) > len(self.sample)

    def is_copy_of(self, other: "ExportColumn") -> bool:
        """Say whether the two have the same texts in different forms, such as plain and HTML."""
        pairs = _pairs(self, other)
        if not pairs or sum(_say_the_same(*pair) for pair in pairs) < 0.8 * len(pairs):
            return False
        return not self.is_redaction_of(other) and not other.is_redaction_of(self)

    def is_redaction_of(self, other: "ExportColumn") -> bool:
        """Say whether some of its texts have a placeholder where the other's have a word."""
        return any(_is_redaction(text, original) for text, original in _pairs(self, other))

    def likeness_to(self, other: "ExportColumn") -> float:
        """Return the share of their words that the two have in common, row by row. A redaction keeps most."""
        word_sets = [(set(words_in(one)), set(words_in(two))) for one, two in _pairs(self, other)]
        return sum(len(one & two) / max(1, len(one | two)) for one, two in word_sets) / max(1, len(word_sets))


def all_columns(tree: Tree) -> list[ExportColumn]:
    """List the columns of every level."""
    return [ExportColumn(level, str(path)) for level in tree.levels for path in level.frame]


def words_in(text: str) -> tuple[str, ...]:
    """Return the words of a text without its markup and punctuation, which its plain and HTML forms share."""
    return tuple(_LETTERS.findall(_TAG.sub(" ", html.unescape(text))))


def by_level(columns: Iterable[ExportColumn]) -> list[list[ExportColumn]]:
    """Group columns by their level."""
    groups: dict[Level, list[ExportColumn]] = {}
    for column in columns:
        groups.setdefault(column.level, []).append(column)
    return list(groups.values())


def _count_words(text: str) -> int:
    return len(_WORD.findall(_TAG.sub(" ", text[:_CHARACTERS_COUNTED])))


def _spread(flags: np.ndarray, most: int) -> np.ndarray:
    rows = np.flatnonzero(flags)
    return rows[:: max(1, len(rows) // most)]


def _pairs(first: ExportColumn, second: ExportColumn) -> list[tuple[str, str]]:
    """Return the two texts of some records that have both."""
    if first.level is not second.level:
        return []
    rows = _spread(first.is_filled & second.is_filled, _ROWS_COMPARED)
    return list(zip(first.cells.iloc[rows].tolist(), second.cells.iloc[rows].tolist(), strict=True))


def _say_the_same(first: str, second: str) -> bool:
    """Say whether one text has all the other's words, and adds little, as a form that spells out its links does."""
    fewer, more = sorted((set(words_in(first)), set(words_in(second))), key=len)
    return fewer <= more and len(more) <= 2 * len(fewer) + 1


def _is_redaction(text: str, original: str) -> bool:
    """Say whether a text has gained a placeholder, and lost a word."""
    has_gained = len(_PLACEHOLDER.findall(html.unescape(text))) > len(_PLACEHOLDER.findall(html.unescape(original)))
    return has_gained and not set(words_in(original)) <= set(words_in(text))
