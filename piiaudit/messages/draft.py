"""A sampled message with the names proposed in it, and what a reviewer has made of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from piiaudit.corpus import seeded
from piiaudit.corpus.finders import ANNOTATION, EXPORT, LIST, REVIEWER
from piiaudit.messages.identifiers import Identifier
from piiaudit.messages.people import MarkedWord, MentionedPerson, find_people
from piiaudit.messages.scan import outside
from piiaudit.messages.words import Word, words_of

# A model that reads 512 tokens at once sees all of this.
LONGEST = 1_500


@dataclass(frozen=True)
class Draft:
    # Its place in the file, from 1.
    number: int
    text: str
    marks: tuple[MarkedWord, ...]
    identifiers: tuple[Identifier, ...]
    # Unmarked words that could be names, each with a weight.
    doubts: dict[str, int] = field(default_factory=dict)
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
        """The person who becomes the slot. How many models agree is no reason: that would pick the easy places."""

        def rank(person: MentionedPerson) -> tuple[int, ...]:
            luck = seeded.number(self.seed, f"slot {self.number} {person.mentions[0].start}")
            known = bool(person.finders & {LIST, EXPORT})
            return person.name == self.picked, person.sure, LIST in person.finders, len(person.mentions), known, luck

        return max(self.people, key=rank, default=None)

    @cached_property
    def words(self) -> list[Word]:
        return outside(words_of(self.text), self.identifiers)

    @cached_property
    def marked(self) -> list[str]:
        """The distinct words that are names."""
        unmarked = set(outside(self.words, [mark[:2] for mark in self.marks]))
        return list(dict.fromkeys(word.text for word in self.words if word not in unmarked))

    @property
    def open_doubts(self) -> dict[str, int]:
        return {word: weight for word, weight in self.doubts.items() if word not in self.marked}

    def marking(self, written: str) -> "Draft":
        """With this word a name, wherever it stands."""
        unmarked = outside(self.words, [mark[:2] for mark in self.marks])
        new = [MarkedWord(word.start, word.end, frozenset([REVIEWER])) for word in unmarked if word.text == written]
        return replace(self, marks=tuple(sorted((*self.marks, *new)))) if new else self

    def unmarking(self, written: str) -> "Draft":
        kept = []
        for mark in self.marks:
            words = [word for word in self.words if mark.start < word.end and word.start < mark.end]
            if all(word.text != written for word in words):
                kept.append(mark)
            else:  # the rest of an annotated span stays a name
                finders = mark.finders - {ANNOTATION} | {REVIEWER}
                kept += [MarkedWord(word.start, word.end, finders) for word in words if word.text != written]
        return replace(self, marks=tuple(kept), doubts={word: n for word, n in self.doubts.items() if word != written})

    def cut(self) -> "Draft":
        """A long message is cut round its slot, at the end of a line or sentence where there is one."""
        if len(self.text) <= LONGEST:
            return self
        doubted = (word.start for word in self.words if word.text in self.doubts)
        centre = min(each.start for each in self.audited.mentions) if self.audited else next(doubted, 0)
        start = max(0, min(centre - LONGEST // 2, len(self.text) - LONGEST))
        end = start + LONGEST
        start = start and self._boundary(range(start, min(start + 300, centre + 1)))
        end = end if end >= len(self.text) else self._boundary(range(end, end - 300, -1))
        start += len(self.text[start:end]) - len(self.text[start:end].lstrip())
        text = self.text[start:end].rstrip()

        def moved(spans: tuple) -> tuple:
            inside = (span for span in spans if start <= span.start and span.end <= start + len(text))
            return tuple(span._replace(start=span.start - start, end=span.end - start) for span in inside)

        doubts = {word: weight for word, weight in self.doubts.items() if word in text}
        marks, identifiers = moved(self.marks), moved(self.identifiers)
        return replace(self, text=text, marks=marks, identifiers=identifiers, doubts=doubts, was_cut=True)

    def _boundary(self, positions: range) -> int:
        """Never inside a name or an identifier, whose remains nothing would replace."""
        whole = [one[:2] for one in self.identifiers]
        whole += [(mention.start, mention.end) for person in self.people for mention in person.mentions]
        free = [at for at in positions if not any(start < at < end for start, end in whole)]
        for ends in (("\n",), (". ", "! ", "? "), (" ",), ("",)):
            if found := [at for at in free if self.text.endswith(ends, 0, at)]:
                return found[0]
        start, end = next(span for span in whole if span[0] < positions.start < span[1])
        return end if positions.step > 0 else start
