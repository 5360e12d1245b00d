"""A draft is a sampled message on its way to becoming a template."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from piiaudit.corpus import seeded
from piiaudit.corpus.finders import ANNOTATION, EXPORT, LIST, REVIEWER
from piiaudit.messages.identifiers import Identifier
from piiaudit.messages.people import MarkedWord, MentionedPerson, find_people
from piiaudit.messages.scan import words_outside
from piiaudit.messages.words import Word, words_of

# A model that reads 512 tokens at once sees all of this.
LONGEST = 1_500
# A cut may move this many characters, to follow the first of these endings that it can.
_CUT_SEARCH = 300
_CUT_AFTER = ("\n", (". ", "! ", "? "), " ")


@dataclass(frozen=True)
class Draft:
    """A draft has a message, the names and identifiers proposed in it, and what a reviewer has decided so far."""

    # Its place in the file, from 1.
    number: int
    text: str
    marks: tuple[MarkedWord, ...]
    identifiers: tuple[Identifier, ...]
    # Unmarked words that could be names, each with a weight.
    suspects: dict[str, int] = field(default_factory=dict)
    # First names and surnames that a list or a form has shown to be one person's.
    pairs: frozenset[tuple[str, str]] = frozenset()
    language: str = ""
    thread: str = ""
    kinds: tuple[tuple[str, str], ...] = ()
    seed: int = 0
    was_cut: bool = False
    # The name of the person whom a reviewer has picked for the slot.
    picked: str = ""
    status: Literal["open", "accepted", "dropped"] = "open"

    @cached_property
    def people(self) -> list[MentionedPerson]:
        return find_people(self.text, self.marks, self.language, self.pairs)

    @cached_property
    def audited(self) -> MentionedPerson | None:
        """Return the person who becomes the slot, if there is anyone.

        How many models agree on a person is no reason to choose them, since that would pick the easy places.
        """

        def rank(person: MentionedPerson) -> tuple[int, ...]:
            tie_break = seeded.number(self.seed, f"slot {self.number} {person.mentions[0].start}")
            is_picked = person.name == self.picked
            is_listed = LIST in person.finders
            is_known = is_listed or EXPORT in person.finders
            return is_picked, person.is_certain, is_listed, len(person.mentions), is_known, tie_break

        return max(self.people, key=rank, default=None)

    @cached_property
    def words(self) -> list[Word]:
        return words_outside(words_of(self.text), self.identifiers)

    @cached_property
    def unmarked_words(self) -> list[Word]:
        return words_outside(self.words, [(mark.start, mark.end) for mark in self.marks])

    @cached_property
    def marked_words(self) -> list[str]:
        """Return the distinct words that are marked as names."""
        unmarked = set(self.unmarked_words)
        return list(dict.fromkeys(word.text for word in self.words if word not in unmarked))

    @property
    def open_suspects(self) -> dict[str, int]:
        """Return the suspects that have not been marked since, with their weights."""
        return {word: weight for word, weight in self.suspects.items() if word not in self.marked_words}

    def with_name(self, written: str) -> "Draft":
        """Return the draft with this word marked as a name wherever it stands."""
        words = [word for word in self.unmarked_words if word.text == written]
        if not words:
            return self
        new_marks = [MarkedWord(word.start, word.end, frozenset([REVIEWER])) for word in words]
        return replace(self, marks=tuple(sorted((*self.marks, *new_marks))))

    def without_name(self, written: str) -> "Draft":
        """Return the draft with this word neither marked as a name nor suspected of being one."""
        marks = []
        for mark in self.marks:
            words = [word for word in self.words if mark.start < word.end and word.start < mark.end]
            if all(word.text != written for word in words):
                marks.append(mark)
            else:  # the rest of an annotated span stays a name
                finders = mark.finders - {ANNOTATION} | {REVIEWER}
                marks += [MarkedWord(word.start, word.end, finders) for word in words if word.text != written]
        return replace(self, marks=tuple(marks)).without_suspects([written])

    def without_suspects(self, words: Collection[str]) -> "Draft":
        """Return the draft with these words taken off its list of possible names."""
        return replace(self, suspects={word: weight for word, weight in self.suspects.items() if word not in words})

    def shortened(self) -> "Draft":
        """Return the draft with a long message cut round its slot, at the end of a line or sentence if there is one."""
        if len(self.text) <= LONGEST:
            return self
        start, end = self._excerpt_range()
        text = self.text[start:end]

        def moved(spans: tuple) -> tuple:
            inside = (span for span in spans if start <= span.start and span.end <= end)
            return tuple(span._replace(start=span.start - start, end=span.end - start) for span in inside)

        return replace(
            self,
            text=text,
            marks=moved(self.marks),
            identifiers=moved(self.identifiers),
            suspects={word: weight for word, weight in self.suspects.items() if word in text},
            was_cut=True,
        )

    def _excerpt_range(self) -> tuple[int, int]:
        if self.audited:
            centre = min(mention.start for mention in self.audited.mentions)
        else:
            centre = next((word.start for word in self.words if word.text in self.suspects), 0)
        start = max(0, min(centre - LONGEST // 2, len(self.text) - LONGEST))
        end = start + LONGEST
        if start > 0:
            start = self._best_cut(range(start, min(start + _CUT_SEARCH, centre + 1)))
        if end < len(self.text):
            end = self._best_cut(range(end, end - _CUT_SEARCH, -1))
        excerpt = self.text[start:end]
        start += len(excerpt) - len(excerpt.lstrip())
        return start, start + len(excerpt.strip())

    def _best_cut(self, offsets: range) -> int:
        """Choose where to cut: never inside a name or an identifier, whose remains nothing would replace."""
        protected = [(identifier.start, identifier.end) for identifier in self.identifiers]
        protected += [(mention.start, mention.end) for person in self.people for mention in person.mentions]
        allowed = [offset for offset in offsets if not any(start < offset < end for start, end in protected)]
        for endings in _CUT_AFTER:
            for offset in allowed:
                if self.text.endswith(endings, 0, offset):
                    return offset
        if allowed:
            return allowed[0]
        start, end = next(span for span in protected if span[0] < offsets.start < span[1])
        return end if offsets.step > 0 else start
