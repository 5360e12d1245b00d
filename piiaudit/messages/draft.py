"""A draft is a sampled message on its way to becoming a template."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from piiaudit.corpus import seeded
from piiaudit.corpus.finders import ANNOTATION, LIST, REVIEWER
from piiaudit.messages.certainty import Certainty, certainty_of
from piiaudit.messages.identifiers import Identifier
from piiaudit.messages.people import MarkedWord, MentionedPerson, find_people
from piiaudit.messages.scan import words_outside
from piiaudit.messages.words import Word, words_of
from piiaudit.presentation.excerpts import excerpt_ranges

_LONGEST_SHOWN_WHOLE = 1_500
# Leaving out fewer characters than this would save less reading than it costs to ask for them.
_FEWEST_LEFT_OUT = 500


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
    # The keys in the names that the file's other columns give for the message's own person, and for its staff.
    own_keys: frozenset[str] = frozenset()
    staff_keys: frozenset[str] = frozenset()
    language: str = ""
    thread: str = ""
    kinds: tuple[tuple[str, str], ...] = ()
    seed: int = 0
    # The name of the person whom a reviewer has picked for the slot.
    picked: str = ""
    # Whether a reviewer has asked to see all of a long message.
    is_unfolded: bool = False
    # A message is "skimmed" if it was accepted while only passages of it were shown.
    status: Literal["open", "accepted", "skimmed", "dropped"] = "open"

    @cached_property
    def people(self) -> list[MentionedPerson]:
        return find_people(self.text, self.marks, self.language, self.pairs)

    @cached_property
    def audited(self) -> MentionedPerson | None:
        """Return the person who becomes the slot, if there is anyone.

        Among equals the choice is random. Taking whom most models find would pick the easy places, and taking who is
        named most would pick the hard ones, since any mention can be missed.
        """

        def rank(person: MentionedPerson) -> tuple[int, ...]:
            tie_break = seeded.number(self.seed, f"slot {self.number} {person.mentions[0].start}")
            is_picked = person.name == self.picked
            is_own = person.is_among(self.own_keys)
            is_staff = person.is_among(self.staff_keys) and not is_own
            return is_picked, is_own, not is_staff, LIST in person.finders, self.certainty(person), tie_break

        candidates = (person for person in self.people if self.certainty(person) > Certainty.DOUBTFUL)
        return max(candidates, key=rank, default=None)

    def certainty(self, person: MentionedPerson) -> Certainty:
        """Return how certain it is that one of `people` is a person."""
        if person.name == self.picked or person.is_among(self.own_keys) or person.is_among(self.staff_keys):
            return Certainty.CERTAIN
        return certainty_of(person, self.text, self.language, self.pairs)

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

    @cached_property
    def open_suspects(self) -> dict[str, int]:
        """Return the suspects that have not been marked since, with their weights."""
        marked = set(self.marked_words)
        return {word: weight for word, weight in self.suspects.items() if word not in marked}

    @cached_property
    def shown_ranges(self) -> list[tuple[int, int]]:
        """Return what a reviewer is shown: the whole text, or of a long one the passages round names and suspects."""
        whole = [(0, len(self.text))]
        if self.is_unfolded or len(self.text) <= _LONGEST_SHOWN_WHOLE:
            return whole
        places = [(mark.start, mark.end) for mark in self.marks]
        # Suspects that were marked since are among the marks, so their passages stay.
        places += [(word.start, word.end) for word in self.words if word.text in self.suspects]
        passages = excerpt_ranges(self.text, places)
        left_out = len(self.text) - sum(end - start for start, end in passages)
        return passages if left_out >= _FEWEST_LEFT_OUT else whole

    @property
    def is_shown_whole(self) -> bool:
        """Say whether a reviewer is shown every character of the message."""
        return self.shown_ranges == [(0, len(self.text))]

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
        starts = [word.start for word in self.words]
        ends = [word.end for word in self.words]
        for mark in self.marks:
            words = self.words[bisect_right(ends, mark.start) : bisect_left(starts, mark.end)]
            if all(word.text != written for word in words):
                marks.append(mark)
            else:  # the rest of an annotated span stays a name
                finders = mark.finders - {ANNOTATION} | {REVIEWER}
                marks += [MarkedWord(word.start, word.end, finders) for word in words if word.text != written]
        return replace(self, marks=tuple(marks)).without_suspects([written])

    def without_suspects(self, words: Collection[str]) -> "Draft":
        """Return the draft with these words taken off its list of possible names."""
        return replace(self, suspects={word: weight for word, weight in self.suspects.items() if word not in words})
