"""A draft is a sampled message on its way to becoming a template."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

from piiaudit.corpus import seeded
from piiaudit.corpus.finders import ANNOTATION, LIST, REVIEWER
from piiaudit.corpus.matcher.escapes import DecodedText
from piiaudit.messages.certainty import Certainty, certainty_of
from piiaudit.messages.fail_safe import JudgedWords, judge_words
from piiaudit.messages.people import MarkedWord, MentionedPerson, find_people
from piiaudit.messages.scan import Scan
from piiaudit.messages.word_decisions import DecidedWords, WordDecisions, decisions_for
from piiaudit.messages.words import Word
from piiaudit.presentation.excerpts import excerpt_ranges

_LONGEST_SHOWN_WHOLE = 1_500
# Leaving out fewer characters than this would save less reading than it costs to ask for them.
_FEWEST_LEFT_OUT = 500


@dataclass(frozen=True, eq=False)
class Draft:
    """A draft has a message, what the finders made of it, and what a reviewer has decided so far.

    All its offsets are in `text`, which is the message with its escapes undone.
    """

    # Its place in the file, from 1.
    number: int
    # The message as it was written, of which the template keeps the escapes.
    original: str
    decoded: DecodedText
    # What the finders left. It is never changed.
    found: Scan
    # The ranges that the file's own annotations give as people.
    annotated: tuple[tuple[int, int], ...] = ()
    # The keys in the names that the file's other columns give for the message's own person, and for its staff.
    own_keys: frozenset[str] = frozenset()
    staff_keys: frozenset[str] = frozenset()
    thread: str = ""
    kinds: tuple[tuple[str, str], ...] = ()
    seed: int = 0
    decisions: WordDecisions = field(default_factory=dict)
    # The ranges that a reviewer has marked as names in this message alone.
    marked_places: tuple[tuple[int, int], ...] = ()
    # The name of the person whom a reviewer has picked for the slot.
    picked: str = ""
    # Whether a reviewer has asked to see all of a long message.
    is_unfolded: bool = False
    # A message is "skimmed" if it was accepted while only passages of it were shown.
    status: Literal["open", "accepted", "skimmed", "dropped"] = "open"

    @property
    def text(self) -> str:
        """The message with its escapes undone."""
        return self.found.text

    @property
    def language(self) -> str:
        """The code of the message's language, or "" if that is unknown."""
        return self.found.language

    def with_decisions(self, decisions: WordDecisions) -> "Draft":
        """Return the draft under these decisions. It is the same one if none of them touches it."""
        relevant = decisions_for(self._letters, decisions)
        return self if relevant == self.decisions else replace(self, decisions=relevant)

    @cached_property
    def _letters(self) -> str:
        return "".join(word.key for word in self.found.words)

    @cached_property
    def _marked(self) -> Scan:
        """Return the scan with the reviewer's marks."""
        scan = self.found.copy()
        DecidedWords(self.decisions).apply(scan)
        for start, end in self.marked_places:
            scan.mark([scan.make_word(start, end)], REVIEWER)
        return scan

    @cached_property
    def _judged(self) -> tuple[Scan, JudgedWords]:
        scan = self._marked.copy()
        return scan, judge_words(scan, partial(DecidedWords(self.decisions).is_restored, scan))

    @property
    def scan(self) -> Scan:
        """The message's words and marks, after the review and the fail-safe."""
        return self._judged[0]

    @cached_property
    def name_words(self) -> list[Word]:
        """Return the words that are marked as names."""
        return [word for word, finders in zip(self._marked.words, self._marked.marks, strict=True) if finders]

    @cached_property
    def replaced_words(self) -> list[Word]:
        """Return the words that are replaced only because nothing shows them to be ordinary."""
        scan, judged = self._judged
        return [word for word in scan.words if word.start in judged.replaced]

    @cached_property
    def doubtful_words(self) -> dict[Word, int]:
        """Return the words that stay although they may be names, each with a weight from 1 to 3."""
        scan, judged = self._judged
        return {word: judged.doubts[word.start] for word in scan.words if word.start in judged.doubts}

    @cached_property
    def people(self) -> list[MentionedPerson]:
        """Return the people whom the marks give, in order of first mention."""
        return find_people(self._marked, self._marks())

    def _marks(self) -> list[MarkedWord]:
        """Return a mark for each annotated person, exactly as annotated, and one for each other marked word."""
        scan = self._marked
        marks = []
        covered: set[int] = set()
        for start, end in self.annotated:
            indices = scan.words_within(start, end)
            if all(scan.marks[index] for index in indices):  # else a reviewer has taken a word out of it
                marks.append(MarkedWord(start, end, frozenset([ANNOTATION])))
                covered.update(indices)
        for index, word in enumerate(scan.words):
            if scan.marks[index] and index not in covered:
                marks.append(MarkedWord(word.start, word.end, frozenset(scan.marks[index])))
        return marks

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
        return certainty_of(person, self._marked)

    @cached_property
    def shown_ranges(self) -> list[tuple[int, int]]:
        """Return what a reviewer is shown: the whole text, or of a long one the passages round names and doubts."""
        whole = [(0, len(self.text))]
        if self.is_unfolded or len(self.text) <= _LONGEST_SHOWN_WHOLE:
            return whole
        places = [(word.start, word.end) for word in (*self.name_words, *self.doubtful_words)]
        passages = excerpt_ranges(self.text, places)
        left_out = len(self.text) - sum(end - start for start, end in passages)
        return passages if left_out >= _FEWEST_LEFT_OUT else whole

    @property
    def is_shown_whole(self) -> bool:
        """Say whether a reviewer is shown every character of the message."""
        return self.shown_ranges == [(0, len(self.text))]
