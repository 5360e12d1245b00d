"""Finds the mentions of listed people in a text, and says whose each one is."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from piiaudit.corpus import languages
from piiaudit.corpus.matcher.escapes import DecodedText, decode
from piiaudit.corpus.matcher.full_names import Link, Run, is_in_another_name, is_used_as_name, runs_of
from piiaudit.corpus.matcher.name_index import ListedName, NameIndex
from piiaudit.corpus.matcher.read_text import ReadText
from piiaudit.corpus.matcher.readings import Form, Reading, WordReader
from piiaudit.corpus.matcher.spelling import HYPHENS, fold, has_other_accents, split_words
from piiaudit.corpus.matcher.usage import is_mention, is_mention_of_anyone, neighbours
from piiaudit.corpus.matcher.vocabulary import Wordiness, bearers, words_of
from piiaudit.corpus.name_parts import PersonName

_PIECE = re.compile(f"[^ {re.escape(HYPHENS)}]+")


class NameMatch(NamedTuple):
    """A range of a text that must be hidden for a person not to be named, in code points of the original.

    It is `ambiguous` if the person is a guess: a namesake on the list fits as well, and no column tells them apart.
    """

    start: int
    end: int
    person: int
    ambiguous: bool = False


class PartMatch(NamedTuple):
    """One given name or family name in a text. `left` and `right` take in a prefix and an ending."""

    start: int
    end: int
    left: int
    right: int
    # The key of the part as the list has it, whatever ending the text gives it.
    key: str
    person: int
    is_family: bool
    is_in_full_name: bool


class _Bearer(NamedTuple):
    """The person who is taken to bear a name in one text."""

    person: int
    ambiguous: bool


class NameMatcher:
    """An index of people, which finds them in one text after another. A person is known by their place in the list."""

    def __init__(self, people: Sequence[PersonName]) -> None:
        self._index = NameIndex()
        self._readers: dict[str, WordReader] = {}
        self.add(people)

    def add(self, people: Sequence[PersonName]) -> None:
        """Add people, who take the next places. Add many at once: each call forgets the words that were read."""
        self._index.add(people)
        self._readers.clear()

    def find(self, text: str, tied: Sequence[int] = (), language: str = "") -> list[NameMatch]:
        """Return the mentions in a text, in order and without overlaps.

        `tied` are the people whom columns tie to the text, its own person first. Anyone whose full name is in the text
        is tied as well. `language` is an ISO 639 code, and is detected if it is empty.
        """
        decoded = decode(text, self._is_rather_a_name)
        return _in_original(text, decoded, sorted(self._search(decoded.text, tied, language).matches))

    def find_parts(self, text: str, tied: Sequence[int], language: str, *, anyone: bool = False) -> list[PartMatch]:
        """Return each part of a name in a text whose escapes are undone already, in order, for those who replace names.

        With `anyone`, a part that stands alone is found although nothing ties a bearer to the text. Its person is then
        the first who has that part.
        """
        search = self._search(text, tied, language)
        if anyone:
            search.find_parts_of_anyone()
        return sorted(search.parts)

    @property
    def keys(self) -> Collection[str]:
        """The keys of all the parts of the people's names."""
        return self._index.keys.keys()

    def _search(self, text: str, tied: Sequence[int], language: str) -> "_Search":
        pieces = split_words(text)
        language = language or _language_of(text, pieces)
        if language not in self._readers:
            self._readers[language] = WordReader(self._index, language)
        read = ReadText(text, pieces, self._readers[language], language)
        by_column: dict[ListedName, _Bearer] = {}
        for person in tied:
            by_column.setdefault(self._index.names[person], _Bearer(person, ambiguous=False))
        search = _Search(read, self._index, by_column)
        search.find_full_names()
        search.find_single_parts()
        return search

    def needs_a_column(self, person: int) -> bool:
        """Say whether a person is found only where they are tied, since their name has no two parts: Ada, J. Okafor."""
        name = self._index.names[person]
        return not name.is_full(name.whole)

    def _is_rather_a_name(self, word: str, rest: str) -> bool:
        key, other = fold(word), fold(rest)
        return key in self._index.keys and (other not in self._index.keys or bearers(key) > bearers(other))


def _language_of(text: str, pieces: list[str]) -> str:
    """Detect a text's language. Plain English is told by its words, as the detector costs more than the search."""
    if len(words_of("telling", "en").intersection(pieces)) >= 2:
        return "en"
    return languages.identify([text])[0]


class _Search:
    """The search of one text. Full names come first, since they tie people and settle whose a shared part is."""

    def __init__(self, read: ReadText, index: NameIndex, by_column: dict[ListedName, _Bearer]) -> None:
        self.matches: list[NameMatch] = []
        self._parts: list[tuple[Reading, ListedName, bool]] = []
        self._read = read
        self._index = index
        self._columns = {name: place for place, name in enumerate(by_column)}
        self._tied = dict(by_column)
        self._readings = read.readings_of(by_column | read.possible_names(index))
        self._first_named: dict[ListedName, int] = {}
        self._taken = bytearray(len(read.text))
        if not read.text.isascii():
            for name, readings in self._readings.items():
                readings[:] = [reading for reading in readings if not self._is_another_word(reading, name)]

    @property
    def parts(self) -> Iterator[PartMatch]:
        """The readings that were matched, each with its person."""
        for reading, name, is_in_full_name in self._parts:
            is_family = not name.forms[reading.key] & ~name.family
            place = reading.start, reading.end, reading.left, reading.right
            yield PartMatch(*place, reading.key, self._first_bearer(name), is_family, is_in_full_name)

    def _is_another_word(self, reading: Reading, name: ListedName) -> bool:
        """Say whether an ordinary word in lower case shows by its accents that it is not this name."""
        word = self._read.text[reading.start : reading.end]
        is_plain_word = reading.wordiness > Wordiness.NAME and reading.form == Form.WHOLE and word.islower()
        return is_plain_word and has_other_accents(word, self._index.people[self._first_bearer(name)].written)

    def _first_bearer(self, name: ListedName) -> int:
        return self._tied[name].person if name in self._tied else name.people[0]

    def find_full_names(self) -> None:
        """Match the runs of parts, and tie the people whom they name."""
        rivals: dict[tuple[int, int], list[Run]] = {}
        for name in self._readings:
            for run in self._runs(name):
                rivals.setdefault(run.span, []).append(run)
        chosen = []
        claimed = bytearray(len(self._taken))
        contests = list(rivals.values())
        if len(contests) > 1:
            contests.sort(key=lambda runs: min(map(self._rank, runs)))
        for runs in contests:
            start, end = runs[0].span
            if claimed.find(1, start, end) < 0:
                claimed[start:end] = b"\1" * (end - start)
                chosen.append(runs)
        for runs in chosen:
            self._settle(runs, claimed)

    def _runs(self, name: ListedName) -> Iterator[Run]:
        text, language, is_tied = self._read.text, self._read.language, name in self._columns
        for run in runs_of(text, name, self._readings[name], language):
            if (is_tied or name.is_full(run.parts)) and is_used_as_name(text, run, language, is_tied):
                yield run

    def _fit(self, run: Run) -> tuple[int, ...]:
        """Rank a run by how well it fits the text, the best lowest. Runs that tie in this are namesakes."""
        inflected = sum(reading.form != Form.WHOLE for reading in run.readings)
        is_loose = run.link >= Link.LINE_BREAK
        is_reversed = run.starts_with_family != run.name.family_first
        return -len(run.readings), is_loose, run.name not in self._tied, inflected, is_reversed

    def _column(self, name: ListedName) -> int:
        """Return a name's place among those that columns tie. All others come after them."""
        return self._columns.get(name, len(self._columns))

    def _rank(self, run: Run) -> tuple[int, ...]:
        person = self._first_bearer(run.name)
        return *self._fit(run), self._column(run.name), run.parts != run.name.whole, run.span[0], person

    def _settle(self, runs: list[Run], claimed: bytearray) -> None:
        """Give a range to the best of the names that fit it, unless it is a stretch of an unlisted name."""
        run = min(runs, key=self._rank) if len(runs) > 1 else runs[0]
        name = run.name
        if name not in self._tied:
            if is_in_another_name(self._read.text, run, claimed, self._read.language):
                return
            has_rival = any(other.name is not name and self._fit(other) == self._fit(run) for other in runs)
            person, is_sure = self._index.likeliest_bearer(name, self._read.text[slice(*run.span)])
            self._tied[name] = _Bearer(person, ambiguous=has_rival or not is_sure)
        self._first_named[name] = min(run.span[0], self._first_named.get(name, run.span[0]))
        for reading in run.readings:
            self._take(reading, name, is_in_full_name=True)

    def find_single_parts(self) -> None:
        """Match the parts of tied people's names that stand alone."""
        owners: dict[tuple[int, int], list[tuple[ListedName, Reading]]] = {}
        for name in self._tied:
            for reading in self._readings[name]:
                if not self._taken[reading.start]:
                    owners.setdefault((reading.left, -reading.right), []).append((name, reading))
        for _, claims in sorted(owners.items()):
            name, reading = min(claims, key=lambda claim: self._claim(*claim)) if len(claims) > 1 else claims[0]
            is_free = self._taken.find(1, reading.start, reading.end) < 0
            if is_free and is_mention(self._read.text, reading, self._read.language):
                self._take(reading, name)

    def find_parts_of_anyone(self) -> None:
        """Add to `parts` those that stand alone, and whose bearers nothing ties to the text."""
        for reading in self._read.all_readings():
            is_free = self._taken.find(1, reading.start, reading.end) < 0
            if is_free and is_mention_of_anyone(self._read.text, reading, self._read.language):
                self._parts.append((reading, self._index.keys[reading.key], False))

    def _claim(self, name: ListedName, reading: Reading) -> tuple[int, ...]:
        """Rank a claim to a shared part: by an initial before it, then by column, then by who was named first."""
        initial = neighbours(self._read.text, reading.left, reading.right).before
        has_initial = len(initial) == 1 and initial != "a" and fold(initial) in name.initials
        return not has_initial, self._column(name), reading.form, self._first_named.get(name, 0)

    def _take(self, reading: Reading, name: ListedName, *, is_in_full_name: bool = False) -> None:
        """Record a reading as matches, less the hyphens and particles in it."""
        self._parts.append((reading, name, is_in_full_name))
        self._taken[reading.start : reading.end] = b"\1" * (reading.end - reading.start)
        if self._read.text[reading.start : reading.end].isalpha():
            self.matches.append(NameMatch(reading.start, reading.end, *self._tied[name]))
            return
        for piece in _PIECE.finditer(self._read.text, reading.start, reading.end):
            is_particle = piece.end() < reading.end and piece[0].lower() in words_of("particle")
            if not is_particle or fold(piece[0]) in name.forms:
                self.matches.append(NameMatch(*piece.span(), *self._tied[name]))


def _in_original(text: str, decoded: DecodedText, matches: list[NameMatch]) -> list[NameMatch]:
    """Map matches back to the original text, and join one person's that only a space parts."""
    joined: list[NameMatch] = []
    for match in matches:
        for start, end in decoded.original_ranges(match.start, match.end):
            if joined and joined[-1].person == match.person and text[joined[-1].end : start] in ("", " ", "\xa0"):
                start = joined.pop().start
            joined.append(NameMatch(start, end, match.person, match.ambiguous))
    return joined
