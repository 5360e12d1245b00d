"""A scan holds one message's words while the finders mark the names among them."""

import copy
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import regex

from piiaudit.corpus.matcher.usage import CAPITAL_NOUNS, Usage
from piiaudit.corpus.matcher.vocabulary import language_of, words_of
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.identifiers import Identifier
from piiaudit.messages.ordinary_words import Standing, is_common_word, is_known_name, standing
from piiaudit.messages.words import Word

EntityKind = Literal["person", "place", "firm", "other"]


@dataclass
class SampleVocabulary:
    """What the sample as a whole shows of its writers' words. It grows as more messages are scanned."""

    # How many messages are in each language. A message may mix in words of the others' languages.
    languages: Counter[str] = field(default_factory=Counter)
    # The words that stand in lower case in a message that has capitals, and so would have given a name one.
    lower_case_words: set[str] = field(default_factory=set)

    def add_words(self, scan: "Scan") -> None:
        """Note a message's words in lower case."""
        if not scan.text[1:].islower():
            self.lower_case_words.update(word.text for word in scan.words if word.text.islower())


class Scan:
    """A scan has the words of one message, without its identifiers, and the finders that have marked each as a name.

    Its methods take a word's index in `words`, and answer what finders ask about that word's surroundings.
    """

    def __init__(
        self, text: str, language: str, identifiers: Sequence[Identifier], sample: SampleVocabulary | None = None
    ) -> None:
        self.text = text
        self.language = language
        self.sample = sample or SampleVocabulary()
        self.identifiers = identifiers
        self.words = words_outside(lexicon.words_of(text), identifiers)
        # For each word, the finders that take it for a name.
        self.marks: list[set[str]] = [set() for _ in self.words]
        # The keys of a first name and a surname that are one person's, wherever they stand. One may be unknown: "".
        self.pairs: set[tuple[str, str]] = set()
        # What a model or an annotation takes a range for. Unlike a mark, this has not been checked.
        self.entities: list[tuple[int, int, EntityKind]] = []
        # The starts of words: the prefixes and endings that were cut off names, the names inside handles and file
        # names, and the parts of known people's full names.
        self.affixes: set[int] = set()
        self.embedded_names: set[int] = set()
        self.in_full_names: set[int] = set()
        self._starts = [word.start for word in self.words]

    def copy(self) -> "Scan":
        """Return a scan that can be marked without changing this one."""
        other = copy.copy(self)
        other.words = list(self.words)
        other.marks = [set(finders) for finders in self.marks]
        other.pairs = set(self.pairs)
        other.affixes = set(self.affixes)
        other.embedded_names = set(self.embedded_names)
        other._starts = list(self._starts)
        return other

    def make_word(self, start: int, end: int) -> int:
        """Make one word of a range that overlaps some, and return its index. It gets all their marks.

        What is cut off them becomes unmarked words.
        """
        indices = self.words_within(start, end)
        first, last = indices[0], indices[-1]
        before = self._words_of_range(self.words[first].start, start)
        after = self._words_of_range(end, self.words[last].end)
        words = [*before, Word.at(self.text, start, end), *after]
        finders = set().union(*self.marks[first : last + 1])
        self.words[first : last + 1] = words
        self._starts[first : last + 1] = [word.start for word in words]
        self.marks[first : last + 1] = [finders if word.start == start else set() for word in words]
        return first + len(before)

    def _words_of_range(self, start: int, end: int) -> list[Word]:
        words = lexicon.words_of(self.text[start:end])
        return [word._replace(start=start + word.start, end=start + word.end) for word in words]

    def touches_identifier(self, start: int, end: int) -> bool:
        """Say whether a range of the text overlaps an identifier."""
        following = bisect_right(self.identifiers, start, key=lambda identifier: identifier.end)
        return following < len(self.identifiers) and self.identifiers[following].start < end

    def mark(self, indices: Iterable[int], *finders: str) -> None:
        """Record that these finders take these words for names."""
        for index in indices:
            self.marks[index].update(finders)

    def first_word_from(self, position: int) -> int:
        """Return the index of the first word that starts at or after this offset in the text."""
        return bisect_left(self._starts, position)

    def words_within(self, start: int, end: int) -> list[int]:
        """Return the indices of the words that overlap this range of the text."""
        near = range(max(0, bisect_right(self._starts, start) - 1), self.first_word_from(end))
        return [index for index in near if self.words[index].end > start]

    def gap_before(self, index: int) -> str:
        """Return the text between this word and the one before."""
        start = self.words[index - 1].end if index else 0
        end = self.words[index].start if index < len(self.words) else len(self.text)
        return self.text[start:end]

    def line_of(self, index: int) -> str:
        """Return the line in which the word stands."""
        position = self.words[index].start
        end = self.text.find("\n", position)
        return self.text[self.text.rfind("\n", 0, position) + 1 : end if end >= 0 else None]

    def joins_previous(self, index: int) -> bool:
        """Say whether this word and the one before stand close enough to be parts of one name."""
        if not 0 < index < len(self.words):
            return False
        gap = self.gap_before(index)
        return gap in (" ", "\xa0") or (self.is_initial(index - 1) and gap in (".", ". ", " . "))

    def is_initial(self, index: int) -> bool:
        """Say whether the word is a single capital. "I" and "A" count only before a full stop."""
        word = self.words[index].text
        return len(word) == 1 and word.isupper() and (word not in "IA" or self.gap_before(index + 1).startswith("."))

    def is_particle(self, index: int) -> bool:
        """Say whether the word is a particle of surnames, such as "van" or "de"."""
        return self.words[index].text.lower() in words_of_kind("particle")

    def ends_phrase(self, index: int) -> bool:
        """Say whether punctuation, a line break or the end of the text follows the word."""
        return index + 1 == len(self.words) or bool(self.gap_before(index + 1).strip(" "))

    def starts_sentence(self, index: int) -> bool:
        return index == 0 or bool(regex.search(r"[.!?:\n|]", self.gap_before(index)))

    def follows(self, index: int, kind: str, *, reach: int = 2) -> bool:
        """Say whether a phrase of this kind in data/message_words.toml, of up to `reach` words, stands right before."""
        if not self.joins_previous(index):
            return False
        phrases = (self.words[max(0, index - length) : index] for length in range(1, reach + 1))
        cues = words_of_kind(kind, language=self.language or "en")
        return any(" ".join(word.text for word in phrase).lower().replace("’", "'") in cues for phrase in phrases)

    def is_ordinary(self, index: int) -> bool:
        """Say whether this is more likely a word than a name, if nothing else tells."""
        if lexicon.is_ordinary(self.words[index], self.language):
            return True
        is_english = language_of(self.words[index].text, self.language) in ("", "en")
        return not is_english and self.standing(index) is Standing.ORDINARY

    def is_in_date(self, index: int) -> bool:
        """Say whether the word is a month or a weekday here: "3 June" and "Thu, 3 Oct", but not "Hi Thu,"."""
        word = self.words[index]
        if word.text.lower() not in words_of("calendar") and word.text.lower() not in words_of("weekday"):
            return False
        # Mail programs write English dates into any text.
        usages = (self.usage(index), Usage(self.text, word.start, word.end, "en"))
        is_date = any(usage.is_date() for usage in usages)
        return is_date and not usages[0].has_title() and not self.follows(index, "greeting")

    def standing(self, index: int) -> Standing:
        """Return what the word lists know of the word."""
        word = self.words[index].text
        own = standing(word, self.language)
        languages = (code for code in self.sample.languages if word.islower() or code in CAPITAL_NOUNS)
        if own is Standing.UNKNOWN and any(is_common_word(word, code) for code in languages):
            return Standing.ALSO_A_NAME if is_known_name(word, self.language) else Standing.ORDINARY
        return own

    def entity_kinds(self) -> dict[int, EntityKind]:
        """Return the kind of entity that each word is in, if it is in any. Where models differ, a person wins."""
        people_last = sorted(self.entities, key=lambda entity: entity[2] == "person")
        return {index: kind for start, end, kind in people_last for index in self.words_within(start, end)}

    def usage(self, index: int) -> Usage:
        """Return the name matcher's view of the word's surroundings."""
        return Usage(self.text, self.words[index].start, self.words[index].end, self.language or "en")

    def is_stop_word(self, index: int) -> bool:
        return lexicon.is_stop_word(self.words[index], self.language)

    def has_unexplained_capital(self, index: int) -> bool:
        """Say whether the word has a capital that neither the sentence, nor shouting, nor German grammar explains."""
        word = self.words[index]
        if not word.text[0].isupper() or self.starts_sentence(index):
            return False
        if word.text.isupper() and self._is_mostly_upper_case:
            return False
        is_german_noun = self.language == "de" and not self.is_stop_word(index) and not lexicon.first_name_bearers(word)
        return not is_german_noun

    @cached_property
    def _is_mostly_upper_case(self) -> bool:
        return sum(word.text.isupper() for word in self.words) > len(self.words) / 2

    @property
    def has_dictionary(self) -> bool:
        """Say whether WordNet covers the language, so that a word which it lacks is likely a name."""
        return self.language in ("", "en")

    def unmarked(self) -> Iterator[tuple[int, Word]]:
        return ((index, word) for index, word in enumerate(self.words) if not self.marks[index])


def words_outside(words: Sequence[Word], spans: Sequence[tuple[int, int] | Identifier]) -> list[Word]:
    """Return the words that overlap none of the spans, which must be in order and must not overlap each other."""
    ends = [span[1] for span in spans]

    def overlaps_a_span(word: Word) -> bool:
        following = bisect_right(ends, word.start)
        return following < len(spans) and spans[following][0] < word.end

    return [word for word in words if not overlaps_a_span(word)]
