"""Which marked words make one mention, and which mentions are one person."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from piiaudit.corpus.finders import SURE
from piiaudit.corpus.slot_forms import Case, Part, SlotForm
from piiaudit.inputs.message_words import listed, pattern
from piiaudit.messages import words as lexicon
from piiaudit.messages.finders.context import titles
from piiaudit.messages.words import Word

_LOOK_BACK = 40


class MarkedWord(NamedTuple):
    """A word that is a name or a part of one; in annotated text, a whole span."""

    start: int
    end: int
    finders: frozenset[str]


@dataclass(frozen=True)
class NameMention:
    start: int
    end: int
    finders: frozenset[str]
    # Without initials and particles, first name first.
    words: tuple[Word, ...]
    written: str
    titled: bool
    turned: bool


@dataclass
class MentionedPerson:
    # The fullest first.
    mentions: list[NameMention]
    # Of the parts of the name, first name first.
    keys: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.mentions[0].written

    @property
    def finders(self) -> frozenset[str]:
        return frozenset().union(*(mention.finders for mention in self.mentions))

    @property
    def sure(self) -> bool:
        return bool(self.finders & SURE) or len(self.finders) > 1

    def form(self, mention: NameMention) -> SlotForm:
        letters = "".join(filter(str.isalpha, mention.written))
        case: Case = "lower" if letters.islower() else "upper" if letters.isupper() and len(letters) > 2 else ""
        return SlotForm(self._part(mention), case)

    def _part(self, mention: NameMention) -> Part:
        if mention.turned:
            return "reversed"
        if len(mention.words) != 1 or regex.match(r"\p{Lu}[. ]", mention.written):
            return "full"
        (word,) = mention.words
        if len(self.keys) > 1 and word.key in (self.keys[0], self.keys[-1]):
            return "first" if word.key == self.keys[0] else "last"
        if any(each.titled for each in self.mentions) or word.start > mention.start:
            return "last"
        return "last" if lexicon.surname_bearers(word) > 5 * lexicon.first_name_bearers(word) + 5_000 else "first"

    def could_be(self, mention: NameMention) -> bool:
        """Ada Okafor may be Okafor and A. Okafor, but not Ben or B. Okafor."""
        halves = {lexicon.fold(half) for word in self.mentions[0].words for half in word.text.split("-")}
        keys, initial = {word.key for word in mention.words}, regex.match(r"(\p{Lu})[. ]", mention.written)
        fits = not initial or not (self.keys[1:] and self.keys[0]) or self.keys[0].startswith(lexicon.fold(initial[1]))
        return bool(keys) and keys <= {*self.keys, *halves} and fits


def title_before(text: str, position: int, language: str, *kinds: str) -> regex.Match[str] | None:
    """The nearest title of these kinds, perhaps before another: the Frau of "Frau Dr. Berg"."""
    wife = rf"(?<!{pattern('determiner', language=language or 'en')} )"  # "meine Frau Anna"
    shape = rf"{wife}({titles(language, *kinds).pattern}) +(?:{titles(language, 'neutral').pattern} +)*\Z"
    return regex.compile(shape).search(text, max(0, position - _LOOK_BACK), position)


def find_people(
    text: str, marks: Sequence[MarkedWord], language: str, pairs: Collection[tuple[str, str]]
) -> list[MentionedPerson]:
    """`pairs` has first names and surnames that are known to belong together."""
    people: list[MentionedPerson] = []
    fullest_first = sorted(pairs, key=lambda pair: ("" in pair, pair))
    for mention in sorted(_mentions(text, sorted(marks), language), key=lambda mention: -len(mention.words)):
        if person := next((known for known in people if known.could_be(mention)), None):
            person.mentions.append(mention)
            continue
        keys, taken = tuple(word.key for word in mention.words), {key for known in people for key in known.keys if key}
        whole = (pair for pair in fullest_first if len(keys) == 1 and keys[0] in pair and taken.isdisjoint(pair))
        people.append(MentionedPerson([mention], next(whole, keys)))
    return sorted(people, key=lambda person: min(mention.start for mention in person.mentions))


def _mentions(text: str, marks: Sequence[MarkedWord], language: str) -> list[NameMention]:
    runs: list[list[MarkedWord]] = []
    for mark in marks:
        if runs and _continues(text, runs[-1], mark):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    return [_mention(text, run, language) for run in runs]


def _continues(text: str, run: list[MarkedWord], mark: MarkedWord) -> bool:
    last, gap = run[-1], text[run[-1].end : mark.start]
    # A first name and a surname may each have their own span, but two full names are two people.
    if all(" " in text[each.start : each.end] for each in (last, mark)):
        return False
    if gap == ", ":
        before = text[max(0, run[0].start - _LOOK_BACK) : run[0].start]
        in_a_form = regex.search(rf"{pattern('field', 'last')}\W{{1,6}}\Z|\"\Z", before) and not before.endswith(", ")
        alone = not regex.match(r",| (?:and|und|&) ", text[mark.end : mark.end + 5])
        is_surname = len(run) == 1 or text[run[0].start : run[0].end].lower() in listed("particle")
        return bool(in_a_form and alone and is_surname and regex.search(r'[:="]', before[-6:]))
    return gap in ("", " ", "\xa0") or (last.end - last.start == 1 and gap in (".", ". ", " . "))


def _mention(text: str, run: list[MarkedWord], language: str) -> NameMention:
    start, end = run[0].start, run[-1].end
    written = text[start:end]
    every = [Word(start + word.start, start + word.end, word.text, word.key) for word in lexicon.words_of(written)]
    words = [word for word in every if len(word.text) > 1 and word.text.lower() not in listed("particle")] or every
    comma = start + written.find(", ")
    if turned := comma > start and len(words) > 1 and not regex.search(r"(?i), (jr|sr)\b", written):
        words.sort(key=lambda word: word.start < comma)
    titled = title_before(text, start, language, "female", "male", "neutral") is not None
    finders = frozenset().union(*(mark.finders for mark in run))
    return NameMention(start, end, finders, tuple(words), written, titled, turned)
