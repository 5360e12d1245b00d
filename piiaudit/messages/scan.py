"""One message's words, with the finders that have marked each as a name."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import regex

from piiaudit.inputs.message_words import listed
from piiaudit.messages import words as lexicon
from piiaudit.messages.identifiers import Identifier
from piiaudit.messages.words import Word


class Scan:
    def __init__(self, text: str, language: str, identifiers: Sequence[Identifier]) -> None:
        self.text, self.language = text, language
        self.words = outside(lexicon.words_of(text), identifiers)
        self.found: list[set[str]] = [set() for _ in self.words]
        # The keys of a first name and a surname that are one person's, wherever they stand. One may be unknown: "".
        self.pairs: set[tuple[str, str]] = set()
        self._starts = [word.start for word in self.words]

    def mark(self, places: Iterable[int], *finders: str) -> None:
        for place in places:
            self.found[place].update(finders)

    def first_from(self, position: int) -> int:
        return bisect_left(self._starts, position)

    def within(self, start: int, end: int) -> list[int]:
        near = range(max(0, bisect_right(self._starts, start) - 1), self.first_from(end))
        return [place for place in near if self.words[place].end > start]

    def gap(self, place: int) -> str:
        """What stands between this word and the one before."""
        start = self.words[place - 1].end if place else 0
        return self.text[start : self.words[place].start if place < len(self.words) else None]

    def joined(self, place: int) -> bool:
        """Whether this word and the one before could be parts of one name."""
        if not 0 < place < len(self.words):
            return False
        gap = self.gap(place)
        return gap in (" ", "\xa0") or (self.is_initial(place - 1) and gap in (".", ". ", " . "))

    def is_initial(self, place: int) -> bool:
        word = self.words[place].text
        return len(word) == 1 and word.isupper() and (word not in "IA" or self.gap(place + 1).startswith("."))

    def is_particle(self, place: int) -> bool:
        return self.words[place].text.lower() in listed("particle")

    def ends_phrase(self, place: int) -> bool:
        return place + 1 == len(self.words) or bool(self.gap(place + 1).strip(" "))

    def starts_sentence(self, place: int) -> bool:
        return not place or bool(regex.search(r"[.!?:\n|]", self.gap(place)))

    def after(self, place: int, kind: str, reach: int = 2) -> bool:
        """Whether a word or phrase of this kind, in the message's language, stands right before."""
        if not self.joined(place):
            return False
        phrases = (self.words[max(0, place - length) : place] for length in range(1, reach + 1))
        spoken = listed(kind, language=self.language or "en")
        return any(" ".join(word.text for word in phrase).lower().replace("’", "'") in spoken for phrase in phrases)

    def is_ordinary(self, place: int) -> bool:
        return lexicon.is_ordinary(self.words[place], self.language)

    def is_stop(self, place: int) -> bool:
        return lexicon.is_stop(self.words[place], self.language)

    def stands_out(self, place: int) -> bool:
        """It has a capital that neither the sentence, nor shouting, nor German grammar explains."""
        word = self.words[place].text
        noun = self.language == "de" and not self.is_stop(place) and not lexicon.first_name_bearers(self.words[place])
        return word[0].isupper() and not (self.starts_sentence(place) or noun or (word.isupper() and self.shouts))

    @cached_property
    def shouts(self) -> bool:
        return sum(word.text.isupper() for word in self.words) > len(self.words) / 2

    @property
    def has_dictionary(self) -> bool:
        return self.language in ("", "en")

    def unmarked(self) -> Iterator[tuple[int, Word]]:
        return ((place, word) for place, word in enumerate(self.words) if not self.found[place])


def outside(words: Sequence[Word], spans: Sequence[tuple[int, int] | Identifier]) -> list[Word]:
    """`spans` are in order, and do not overlap."""
    ends = [span[1] for span in spans]
    following = (bisect_right(ends, word.start) for word in words)
    return [word for word, at in zip(words, following, strict=True) if at == len(spans) or spans[at][0] >= word.end]
