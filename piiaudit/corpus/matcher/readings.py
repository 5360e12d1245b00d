"""Finds the parts of listed names that one word may hold, whatever stands around it."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

import regex

from piiaudit.corpus.matcher import endings
from piiaudit.corpus.matcher.name_index import NameIndex
from piiaudit.corpus.matcher.spelling import APOSTROPHES, HYPHENS, fold, is_unspaced
from piiaudit.corpus.matcher.vocabulary import Wordiness, bearers, frequency, language_of, wordiness, words_of

_SEGMENT = re.compile(f"[^{re.escape(HYPHENS)}]+")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_HUMP = regex.compile(r"(?<=\p{Ll}\p{M}*)(?=\p{Lu})|(?<=\p{Lu}\p{M}*)(?=\p{Lu}\p{M}*\p{Ll})")
_REMEMBERED_WORDS = 200_000
# Longer runs of letters are encoded data.
_LONGEST_WORD = 80
# Two parts that are run together with further letters need this many between them, or chance would supply them.
_TELLING_LETTERS = 10


class Form(IntEnum):
    """How a word holds a name, from the plainest way to the most doubtful."""

    WHOLE = 0
    INFLECTED = 1
    LOOKALIKE = 2  # inflected, but a name in its own right as well: Daniela, Peters
    GLUED = 3  # run together with another part in one case: adaokafor


class Reading(NamedTuple):
    """A place where a part of a name may stand. `left` and `right` take in a prefix and an ending."""

    start: int
    end: int
    left: int
    right: int
    key: str
    wordiness: Wordiness
    form: Form

    def moved(self, offset: int) -> "Reading":
        """Return the same reading, further along."""
        start, end, left, right, key, level, form = self
        return Reading(start + offset, end + offset, left + offset, right + offset, key, level, form)


class ReadWord(NamedTuple):
    """A word's own key, its readings, their keys, and those keys that are given names."""

    key: str
    readings: tuple[Reading, ...] = ()
    keys: tuple[str, ...] = ()
    given: tuple[str, ...] = ()


class WordReader(dict[str, ReadWord]):
    """Maps each word of one language to its readings. It works them out when it first meets the word."""

    def __init__(self, index: NameIndex, language: str) -> None:
        super().__init__()
        self._index = index
        self._language = language

    def __missing__(self, word: str) -> ReadWord:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        key = fold(word)
        readings = tuple(self._unspaced(word, key) if is_unspaced(word) else self._spaced(word, key))
        keys = tuple(dict.fromkeys([reading.key for reading in readings]))
        read = ReadWord(key, readings, keys, tuple(filter(self._index.pairs.__contains__, keys)))
        # A run of Chinese is a clause, which will hardly come again.
        if len(word) <= 8 or not is_unspaced(word):
            self[word] = read
        return read

    def _unspaced(self, word: str, key: str) -> Iterator[Reading]:
        """Read every stretch of the run that is a part of a name. Its context decides later whether it is a word."""
        is_aligned = len(key) == len(word)
        sizes = self._index.unspaced_lengths
        if sizes and not is_aligned:  # decomposed characters take up to three places each
            sizes = list(range(1, 3 * sizes[-1] + 1))
        for size in sizes:
            for start in range(len(word) - size + 1):
                end = start + size
                part = key[start:end] if is_aligned else fold(word[start:end])
                if part in self._index.keys:
                    yield Reading(start, end, start, end, part, Wordiness.WORD, Form.WHOLE)

    def _spaced(self, word: str, key: str) -> list[Reading]:
        if len(word) > _LONGEST_WORD:
            return []
        if word.isalpha() and word.isascii() and (word.islower() or word.istitle()):
            return self._simple(word, key)
        pieces = list(self._pieces(word))
        readings = []
        for first, (start, _) in enumerate(pieces):
            for _, end in pieces[first : first + 4]:
                readings += [reading.moved(start) for reading in self._with_apostrophes(word[start:end])]
        return readings

    def _pieces(self, word: str) -> Iterator[tuple[int, int]]:
        """Cut a word at its hyphens and inner capitals. A known word, such as McDonald, is not cut at a capital."""
        for segment in _SEGMENT.finditer(word):
            cuts = [hump.start() for hump in _HUMP.finditer(segment[0])]
            if cuts and self._is_known(_APOSTROPHE.split(segment[0])[0]):
                cuts = []
            for start, end in zip([0, *cuts], [*cuts, len(segment[0])], strict=True):
                yield segment.start() + start, segment.start() + end

    def _with_apostrophes(self, word: str) -> list[Reading]:
        """Read O'Neil whole, Ada's and Elif'in without the ending, and d'Ada without the prefix."""
        marks = [mark.start() for mark in _APOSTROPHE.finditer(word)]
        if not marks:
            return self._simple(word, fold(word))
        head, tail = word[: marks[0]], word[marks[-1] + 1 :]
        if tail.lower() == "t":  # don't and won't
            return []
        readings = [] if tail.lower() in words_of("contraction") else self._simple(word, fold(word))
        if head.lower() in words_of("elided"):
            rest = self._with_apostrophes(word[len(head) + 1 :])
            readings += [reading.moved(len(head) + 1) for reading in rest]
        elif not tail.istitle() or len(tail) == 1:
            stem = word[: marks[-1]]
            readings += self._simple(stem, fold(stem))
        return readings

    def _simple(self, word: str, key: str) -> list[Reading]:
        size = len(word)
        is_listed = key in self._index.keys
        language = language_of(word, self._language)
        readings = [Reading(0, size, 0, size, key, wordiness(word, language), Form.WHOLE)] if is_listed else []
        if endings.inflects(language):
            readings += self._inflected(word, key, language, shortest=3)
        if readings or size < 4 or self._is_known(word):
            return readings
        # A rare word may be a name with another language's ending, in a text of mixed or unknown language.
        foreign = [] if word.islower() and language else self._inflected(word, key, "", shortest=5 if language else 3)
        return foreign or self._inflected(word, key, "plural", shortest=3) or list(self._glued(word))

    def _inflected(self, word: str, key: str, language: str, shortest: int) -> list[Reading]:
        bases = [(fold(base.name), base) for base in endings.base_forms(word, language, shortest)]
        listed = sorted((base.end - base.start, part, base) for part, base in bases if part in self._index.keys)
        if not listed:
            return []
        form = Form.LOOKALIKE if bearers(key) else Form.INFLECTED
        level = wordiness(word, self._language)
        readings: dict[str, Reading] = {}
        for _, part, base in listed:
            if part != key:
                # The form of an ordinary word is one too, however rare the form is.
                base_level = min(wordiness(base.name, self._language), Wordiness.WORD)
                reading = Reading(base.start, base.end, 0, len(word), part, max(level, base_level), form)
                readings.setdefault(part, reading)
        return list(readings.values())

    def _glued(self, word: str) -> Iterator[Reading]:
        """Read a full name that is run together at the start of a word, as in adaokafor and adaokaforcv."""
        if not word.isalpha() or not (word[1:].islower() or word.isupper()):
            return
        for cut in range(2, len(word) - 1):
            first = fold(word[:cut])
            if first not in self._index.keys:
                continue
            for end in {*range(max(cut + 3, _TELLING_LETTERS), len(word)), len(word)}:
                second = fold(word[cut:end])
                if self._index.are_a_name(first, second):
                    yield Reading(0, cut, 0, cut, first, wordiness(word[:cut], self._language), Form.GLUED)
                    yield Reading(cut, end, cut, end, second, wordiness(word[cut:end], self._language), Form.GLUED)

    def _is_known(self, word: str) -> bool:
        return bool(frequency(word, self._language) or bearers(fold(word)))
