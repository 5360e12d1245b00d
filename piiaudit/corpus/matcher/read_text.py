"""Holds one text as words with their readings, and finds in it the places of one name's parts."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate, chain, compress, count
from operator import attrgetter, not_

from piiaudit.corpus.matcher.name_index import ListedName, NameIndex
from piiaudit.corpus.matcher.readings import Form, Reading, WordReader
from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.matcher.usage import is_in_identifier
from piiaudit.corpus.matcher.vocabulary import Wordiness, bearers, frequency, wordiness

# The most words from a given name to its family name, as in "Ada B. van der Berg".
_REACH = 5
# The words of HTML tags count too.
_REACH_IN_MARKUP = 25
# With more names than this for one pair of parts, such as Kim and Min, only those that fit best are tried.
_MANY_NAMES = 8
_KEY = attrgetter("key")
_GIVEN = attrgetter("given")
_KEYS = attrgetter("keys")


class ReadText:
    """A decoded text in one language, with the readings of its words."""

    def __init__(self, text: str, pieces: list[str], reader: WordReader, language: str) -> None:
        self.text = text
        self.language = language
        self._pieces = pieces
        self._words = list(map(reader.__getitem__, pieces[1::2]))
        self._keys = list(map(_KEYS, self._words))
        # Word n runs from offset 2n to offset 2n + 1.
        self._offsets = list(accumulate(map(len, pieces)))
        self._letters = "".join(map(_KEY, self._words))

    @cached_property
    def _letter_offsets(self) -> list[int]:
        return list(accumulate(map(len, map(_KEY, self._words)), initial=0))

    def _places_of(self, wanted: set[str]) -> Iterator[int]:
        """Yield the numbers of the words that hold any of these keys."""
        return compress(count(), map(not_, map(wanted.isdisjoint, self._keys)))

    def possible_names(self, index: NameIndex) -> dict[ListedName, None]:
        """Return the listed names of which a given name and a family name stand near each other."""
        names: dict[ListedName, None] = {}
        givens = list(map(_GIVEN, self._words))
        reach = _REACH_IN_MARKUP if "</" in self.text else _REACH
        for place in compress(count(), givens):
            near = self._keys[max(place - reach, 0) : place + reach + 1]
            for given in givens[place]:
                families = index.pairs[given]
                for family in filter(families.__contains__, chain.from_iterable(near)):
                    names.update(dict.fromkeys(_best_fitting(families[family], near)))
        return names

    def readings_of(self, names: Collection[ListedName]) -> dict[ListedName, list[Reading]]:
        """Return the places of each name's parts, in order."""
        by_key: dict[str, list[Reading]] = {key: [] for name in names for key in name.forms}
        whole_words = dict.fromkeys(by_key, 0)
        for place in self._places_of(set(by_key)):
            word = self._words[place]
            if word.key in whole_words:
                whole_words[word.key] += 1
            for reading in word.readings:
                if reading.key in by_key:
                    by_key[reading.key].append(reading.moved(self._offsets[2 * place]))
        for key, readings in by_key.items():
            # Two or three letters are inside many words, so they are sought only where there is an address.
            is_sought = len(key) >= 4 or (len(key) >= 2 and "@" in self.text)
            if is_sought and self._letters.count(key) > whole_words[key]:
                readings += self._hidden(key)
        return {name: _without_overlaps([found for key in name.forms for found in by_key[key]]) for name in names}

    def all_readings(self) -> list[Reading]:
        """Return the places of anybody's parts, in order and without overlaps."""
        words = enumerate(self._words)
        return _without_overlaps(
            [reading.moved(self._offsets[2 * place]) for place, word in words for reading in word.readings]
        )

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
            levels = [wordiness(word, self.language) for word in words]
            if words[0].islower() and min(levels) == Wordiness.GRAMMAR:  # "and I" is not Andi
                return
            level = Wordiness.NAME if words[-1].istitle() else min(levels)
            yield Reading(start, end, start, end, key, level, Form.WHOLE)

    def _embedded(self, key: str, place: int) -> Iterator[Reading]:
        """Read the name in aokafor and invoiceokafor.pdf, but not in Johnson or Annapolis."""
        word, offset = self._pieces[2 * place + 1], self._offsets[2 * place]
        if frequency(word, self.language) or bearers(self._words[place].key) or len(word) > 4 * len(key) + 20:
            return
        in_identifier = is_in_identifier(self.text, offset, offset + len(word))
        for start, end in _ranges_with_key(word, key):
            level = wordiness(word[start:end], self.language)
            rests = [rest for rest in (word[:start], word[end:]) if rest]
            if in_identifier:
                is_name = self._is_name_in_identifier(key, level, rests)
            else:
                # A short ending makes another word, while initials in front make a user name.
                is_telling = word.islower() and level == Wordiness.NAME and len(key) >= 5
                is_name = is_telling and ((end == len(word) and start <= 2) or all(map(self._is_word, rests)))
            if is_name:
                start, end = offset + start, offset + end
                yield Reading(start, end, start, end, key, min(level, Wordiness.EITHER), Form.WHOLE)
                return

    def _is_name_in_identifier(self, key: str, level: Wordiness, rests: list[str]) -> bool:
        """The longer a name is, the more letters may stand around it."""
        letters = sum(map(len, rests))
        if len(key) < 4:
            return letters == 1 and level <= Wordiness.EITHER
        return letters <= 2 or len(key) >= 7 or (level == Wordiness.NAME and all(map(self._is_word, rests)))

    def _is_word(self, letters: str) -> bool:
        return len(letters) > 1 and bool(frequency(letters, self.language) or bearers(fold(letters)))


def _without_overlaps(readings: list[Reading]) -> list[Reading]:
    """Sort readings. Of two that overlap, keep the earlier and longer."""
    kept: list[Reading] = []
    for reading in sorted(readings, key=lambda reading: (reading.left, -reading.right, reading.form)):
        if not kept or reading.left >= kept[-1].right:
            kept.append(reading)
    return kept


def _ranges_with_key(word: str, key: str) -> Iterator[tuple[int, int]]:
    """Yield the ranges of a word that fold to a key. Folding changes lengths, so they are found by trial."""
    for start in range(len(word)):
        if key.startswith(fold(word[start]) or " "):
            ends = [end for end in range(start + 1, len(word) + 1) if fold(word[start:end]) == key]
            if ends:
                yield start, ends[-1]


def _best_fitting(names: list[ListedName], near: list[tuple[str, ...]]) -> list[ListedName]:
    """Keep the names that are there in full. Failing those, keep two, which is enough to show the ambiguity."""
    if len(names) <= _MANY_NAMES:
        return names
    keys = set(chain.from_iterable(near))
    complete = []
    for name in names:
        parts = 0
        for key in keys.intersection(name.forms):
            parts |= name.forms[key]
        if parts == name.whole:
            complete.append(name)
    return list(dict.fromkeys([*complete, *names[:2]]))
