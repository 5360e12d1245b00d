"""Holds one text as words with their readings, and finds in it the places of one name's parts."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, compress
from operator import attrgetter

from piiaudit.corpus.matcher.name_index import ListedName, NameIndex
from piiaudit.corpus.matcher.readings import Form, Reading, WordReader
from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.matcher.usage import is_in_identifier
from piiaudit.corpus.matcher.vocabulary import Wordiness, bearers, frequency, wordiness

# The most words from a given name to its family name, as in "Ada B. van der Berg".
_REACH = 5
# With more names than this for one pair of parts, such as Kim and Min, only those that fit best are tried.
_MANY_NAMES = 8
_KEY = attrgetter("key")
_KEYS = attrgetter("keys")


class ReadText:
    """A decoded text in one language, with the readings of its words."""

    def __init__(self, text: str, pieces: list[str], reader: WordReader, language: str) -> None:
        self.text = text
        self.language = language
        self._pieces = pieces
        self._words = list(map(reader.__getitem__, pieces[1::2]))
        self._keys = list(map(_KEYS, self._words))
        self._places: dict[str, list[int]] = {}
        for place, keys in compress(enumerate(self._keys), self._keys):
            for key in keys:
                self._places.setdefault(key, []).append(place)
        self._readings: dict[str, list[Reading]] = {}

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each gap and each word ends. Word n runs from offset 2n to offset 2n + 1."""
        return list(accumulate(map(len, self._pieces)))

    @cached_property
    def _letters(self) -> str:
        return "".join(map(_KEY, self._words))

    @cached_property
    def _letter_offsets(self) -> list[int]:
        return list(accumulate(map(len, map(_KEY, self._words)), initial=0))

    def possible_names(self, index: NameIndex) -> dict[ListedName, None]:
        """Return the listed names of which a given name and a family name stand near each other."""
        names: dict[ListedName, None] = {}
        present = self._places.keys()
        for given in filter(index.pairs.__contains__, present):
            families = index.pairs[given]
            if families.keys().isdisjoint(present):
                continue
            near: set[str] = set()
            for place in self._places[given]:
                near.update(*self._keys[max(place - _REACH, 0) : place + _REACH + 1])
            for family in families.keys() & near:
                names.update(dict.fromkeys(_best_fitting(families[family], near)))
        return names

    def readings_of(self, name: ListedName) -> list[Reading]:
        """Return the places of a name's parts in order. Of two that overlap, the earlier and longer is kept."""
        found = [reading for key in name.forms for reading in self._readings_of_key(key)]
        found.sort(key=lambda reading: (reading.left, -reading.right, reading.form))
        kept: list[Reading] = []
        for reading in found:
            if not kept or reading.left >= kept[-1].right:
                kept.append(reading)
        return kept

    def _readings_of_key(self, key: str) -> list[Reading]:
        if key not in self._readings:
            places = self._places.get(key, ())
            readings = [
                reading.moved(self._offsets[2 * place])
                for place in places
                for reading in self._words[place].readings
                if reading.key == key
            ]
            if len(key) >= 4 and self._letters.count(key) > sum(self._words[place].key == key for place in places):
                readings += self._hidden(key)
            self._readings[key] = readings
        return self._readings[key]

    def _hidden(self, key: str) -> Iterator[Reading]:
        """Find a part among the text's bare letters: inside a handle or file name, or cut up by spaces."""
        found = self._letters.find(key)
        while found >= 0 and not is_unspaced(key):
            first = bisect_right(self._letter_offsets, found) - 1
            last = bisect_right(self._letter_offsets, found + len(key) - 1) - 1
            if first < last:
                yield from self._spread(key, first, last)
            elif key not in self._keys[first]:
                yield from self._embedded(key, first)
            found = self._letters.find(key, found + 1)

    def _spread(self, key: str, first: int, last: int) -> Iterator[Reading]:
        """Read Min Jun as Minjun, and van der Berg as Vanderberg."""
        start, end = self._offsets[2 * first], self._offsets[2 * last + 1]
        words = self.text[start:end].split(" ")
        if fold("".join(words)) == key and len(words) == last - first + 1:
            level = Wordiness.NAME if words[-1].istitle() else min(wordiness(word, self.language) for word in words)
            yield Reading(start, end, start, end, key, level, Form.WHOLE)

    def _embedded(self, key: str, place: int) -> Iterator[Reading]:
        """Read the name in aokafor and invoiceokafor.pdf, but not in Johnson or Annapolis."""
        word, offset = self._pieces[2 * place + 1], self._offsets[2 * place]
        if frequency(word, self.language) or bearers(self._words[place].key) or len(word) > 4 * len(key) + 20:
            return
        in_identifier = is_in_identifier(self.text, offset, offset + len(word))
        for start, end in _ranges_with_key(word, key):
            rests = [rest for rest in (word[:start], word[end:]) if rest]
            level = wordiness(word[start:end], self.language)
            has_initials = sum(map(len, rests)) <= 2 and (in_identifier or start > 0)
            has_words = level == Wordiness.NAME and all(map(self._is_word, rests))
            if (in_identifier and (has_initials or has_words or len(key) >= 7)) or (
                word.islower() and level == Wordiness.NAME and len(key) >= 5 and (has_initials or has_words)
            ):
                start, end = offset + start, offset + end
                yield Reading(start, end, start, end, key, min(level, Wordiness.EITHER), Form.WHOLE)
                return

    def _is_word(self, letters: str) -> bool:
        return len(letters) > 1 and bool(frequency(letters, self.language) or bearers(fold(letters)))


def _ranges_with_key(word: str, key: str) -> Iterator[tuple[int, int]]:
    """Yield the ranges of a word that fold to a key. Folding changes lengths, so they are found by trial."""
    for start in range(len(word)):
        if key.startswith(fold(word[start]) or " "):
            ends = [end for end in range(start + 1, len(word) + 1) if fold(word[start:end]) == key]
            if ends:
                yield start, ends[-1]


def _best_fitting(names: list[ListedName], keys: set[str]) -> list[ListedName]:
    """Keep the names that are there in full. Failing those, keep two, which is enough to show the ambiguity."""
    if len(names) <= _MANY_NAMES:
        return names
    complete = []
    for name in names:
        parts = 0
        for key in keys.intersection(name.forms):
            parts |= name.forms[key]
        if parts == name.whole:
            complete.append(name)
    return list(dict.fromkeys([*complete, *names[:2]]))
