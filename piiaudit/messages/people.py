"""This module groups a message's marked words into mentions, and the mentions into people."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.slot_forms import Case, Part, SlotForm
from piiaudit.inputs.message_words import pattern, words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.finders.context import title_pattern
from piiaudit.messages.scan import Scan
from piiaudit.messages.unspaced import part_of_name
from piiaudit.messages.words import Word

_LOOK_BACK = 40
_INITIAL = regex.compile(r"(\p{Lu})[. ]")


class MarkedWord(NamedTuple):
    """A marked word is a name or a part of one, with its finders. In annotated text it is a whole span."""

    start: int
    end: int
    finders: frozenset[str]


@dataclass(frozen=True)
class NameMention:
    """A mention is one place in a message at which somebody is named."""

    start: int
    end: int
    finders: frozenset[str]
    # Without initials and particles, first name first.
    words: tuple[Word, ...]
    written: str
    has_title: bool
    surname_first: bool


@dataclass
class MentionedPerson:
    """A mentioned person is all the mentions in a message that are taken for the same person."""

    # The fullest mention comes first.
    mentions: list[NameMention]
    # The keys of the name's parts, first name first.
    keys: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.mentions[0].written

    @property
    def finders(self) -> frozenset[str]:
        return frozenset().union(*(mention.finders for mention in self.mentions))

    @cached_property
    def spellings(self) -> frozenset[str]:
        """Return the keys that a mention of this person may have, with each half of a hyphenated name."""
        halves = (fold(half) for word in self.mentions[0].words for half in word.text.split("-"))
        return frozenset((*self.keys, *halves))

    def is_among(self, keys: frozenset[str]) -> bool:
        """Say whether these keys, of some people's names, have this person's first name and surname as written."""
        words = self.mentions[0].words
        return bool(words) and words[0].key in keys and words[-1].key in keys

    def forms(self) -> list[SlotForm]:
        """Return which part of the name each mention is and in what case, so that another name can be written alike."""
        has_title = any(mention.has_title for mention in self.mentions)
        return [SlotForm(self._part(mention, has_title), _case_of(mention.written)) for mention in self.mentions]

    def _part(self, mention: NameMention, has_title: bool) -> Part:
        if mention.surname_first:
            return "reversed"
        if len(mention.words) != 1 or _INITIAL.match(mention.written):
            return "full"
        (word,) = mention.words
        if len(self.keys) > 1 and word.key in (self.keys[0], self.keys[-1]):
            return "first" if word.key == self.keys[0] else "last"
        if is_unspaced(word.text):
            return part_of_name(word.text)
        if has_title or word.start > mention.start:
            return "last"
        return "last" if lexicon.surname_bearers(word) > 5 * lexicon.first_name_bearers(word) + 5_000 else "first"

    def could_be(self, mention: NameMention) -> bool:
        """Say whether a mention may be of this person. Ada Okafor may be Okafor or A. Okafor, but not B. Okafor."""
        keys = {word.key for word in mention.words}
        if not keys or not keys <= self.spellings:
            return False
        initial = _INITIAL.match(mention.written)
        has_first_name = len(self.keys) > 1 and self.keys[0] != ""
        if initial and has_first_name:
            return self.keys[0].startswith(fold(initial[1]))
        return True


def _case_of(written: str) -> Case:
    letters = "".join(filter(str.isalpha, written))
    if letters.islower():
        return "lower"
    if letters.isupper() and len(letters) > 2:
        return "upper"
    return ""


def title_before(text: str, position: int, language: str, *kinds: str) -> regex.Match[str] | None:
    """Find the title of these kinds before an offset, perhaps before another title: the Frau of "Frau Dr. Berg"."""
    not_after_determiner = rf"(?<!{pattern('determiner', language=language or 'en')} )"  # "meine Frau" is a wife
    title = title_pattern(language, *kinds).pattern
    further_title = title_pattern(language, "neutral").pattern
    source = rf"{not_after_determiner}({title}) +(?:{further_title} +)*\Z"
    return regex.compile(source).search(text, max(0, position - _LOOK_BACK), position)


def find_people(scan: Scan, marks: Sequence[MarkedWord]) -> list[MentionedPerson]:
    """Return the people in a message, in order of first mention."""
    people: list[MentionedPerson] = []
    people_by_key: dict[str, list[MentionedPerson]] = defaultdict(list)
    pairs_by_key: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for pair in sorted(scan.pairs, key=lambda pair: ("" in pair, pair)):
        for key in pair:
            pairs_by_key[key].append(pair)
    taken: set[str] = set()
    for mention in sorted(_mentions(scan, sorted(marks)), key=lambda mention: -len(mention.words)):
        namesakes = min((people_by_key[word.key] for word in mention.words), key=len, default=[])
        if person := next((other for other in namesakes if other.could_be(mention)), None):
            person.mentions.append(mention)
            continue
        person = MentionedPerson([mention], _keys_of_new_person(mention, pairs_by_key, taken))
        people.append(person)
        taken.update(key for key in person.keys if key)
        for key in person.spellings:
            people_by_key[key].append(person)
    return sorted(people, key=lambda person: min(mention.start for mention in person.mentions))


def _keys_of_new_person(
    mention: NameMention, pairs_by_key: dict[str, list[tuple[str, str]]], taken: set[str]
) -> tuple[str, ...]:
    """Return the keys of the mention's words. A single word brings the other half of a pair that is nobody else's."""
    keys = tuple(word.key for word in mention.words)
    if len(keys) == 1:
        for pair in pairs_by_key.get(keys[0], ()):
            if taken.isdisjoint(pair):
                return pair
    is_surname_first = len(keys) == 2 and keys[::-1] in pairs_by_key.get(keys[0], ())
    return keys[::-1] if is_surname_first else keys


def _mentions(scan: Scan, marks: Sequence[MarkedWord]) -> list[NameMention]:
    runs: list[list[MarkedWord]] = []
    for mark in marks:
        if runs and _continues(scan, runs[-1], mark):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    return [_mention(scan, run) for run in runs]


def _continues(scan: Scan, run: list[MarkedWord], mark: MarkedWord) -> bool:
    """Say whether a mark is part of the same mention as the run of marks before it."""
    text = scan.text
    last = run[-1]
    gap = text[last.end : mark.start]
    # A first name and a surname may each have their own span, but two full names are two people.
    if " " in text[last.start : last.end] and " " in text[mark.start : mark.end]:
        return False
    if gap == ", ":
        return _are_surname_and_first_name(scan, run, mark) or _is_surname_first(text, run, mark)
    is_after_initial = last.end - last.start == 1 and gap in (".", ". ", " . ")
    return gap in ("", " ", "\xa0", "-") or is_after_initial


def _are_surname_and_first_name(scan: Scan, run: list[MarkedWord], after_comma: MarkedWord) -> bool:
    """Say whether the words on the two sides of a comma are a known person's surname and first name."""
    keys = [fold(scan.text[mark.start : mark.end]) for mark in (after_comma, *run)]
    has_first_name_already = keys[0] in keys[1:]
    return (keys[0], keys[-1]) in scan.pairs and not has_first_name_already


def _is_surname_first(text: str, run: list[MarkedWord], after_comma: MarkedWord) -> bool:
    """Tell one person in a field or in quotes, as in "Name: Okafor, Ada", from a list of people."""
    before = text[max(0, run[0].start - _LOOK_BACK) : run[0].start]
    follows_label = regex.search(rf"{pattern('field', 'last')}\W{{1,6}}\Z|\"\Z", before)
    has_separator = regex.search(r'[:="]', before[-6:])
    if not follows_label or not has_separator or before.endswith(", "):
        return False
    list_goes_on = regex.match(r",| (?:and|und|&) ", text[after_comma.end : after_comma.end + 5])
    is_surname = len(run) == 1 or text[run[0].start : run[0].end].lower() in words_of_kind("particle")
    return is_surname and not list_goes_on


def _is_main_word(word: Word) -> bool:
    """Say whether a word of a name is neither an initial nor a particle."""
    return is_unspaced(word.text) or (len(word.text) > 1 and word.text.lower() not in words_of_kind("particle"))


def _mention(scan: Scan, run: list[MarkedWord]) -> NameMention:
    text = scan.text
    start, end = run[0].start, run[-1].end
    written = text[start:end]
    all_words = [scan.words[index] for index in scan.words_within(start, end)]
    words = list(filter(_is_main_word, all_words)) or all_words
    comma = start + written.find(", ")
    surname_first = comma > start and len(words) > 1 and not regex.search(r"(?i), (jr|sr)\b", written)
    if surname_first:
        words.sort(key=lambda word: word.start < comma)
    return NameMention(
        start=start,
        end=end,
        finders=frozenset().union(*(mark.finders for mark in run)),
        words=tuple(words),
        written=written,
        has_title=title_before(text, start, scan.language, "female", "male", "neutral") is not None,
        surname_first=surname_first,
    )
