"""This module lists the words of a sample that most need a reviewer's decision, each with a count and examples."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import regex

from piiaudit.corpus.matcher.spelling import fold
from piiaudit.messages import words as lexicon
from piiaudit.messages.certainty import Certainty
from piiaudit.messages.draft import Draft
from piiaudit.messages.word_decisions import base_keys
from piiaudit.messages.words import Word

# What becomes of a word while it is undecided, the most urgent first. It stays although it may be a name; it gets the
# audited name although it may be none; it is replaced for safety; it is plainly a name; or it is plainly a word.
Treatment = Literal["kept", "slot", "replaced", "name", "ordinary"]
_URGENCY: tuple[Treatment, ...] = get_args(Treatment)
_UNSETTLED = _URGENCY[:3]
# About this many characters are shown on each side of an example.
_CONTEXT = 45


class WordPlace(NamedTuple):
    """One place of a word in a message's text. `message` is the message's number in the file."""

    message: int
    start: int
    end: int
    text: str

    @property
    def before(self) -> str:
        """The last few words before it, on one line."""
        before = self.text[max(0, self.start - _CONTEXT) : self.start].replace("\n", " ")
        return before if self.start <= _CONTEXT else "…" + (before.partition(" ")[2] or before)

    @property
    def written(self) -> str:
        """The word as it is written here."""
        return self.text[self.start : self.end]

    @property
    def after(self) -> str:
        """The first few words after it, on one line."""
        after = self.text[self.end : self.end + _CONTEXT].replace("\n", " ")
        return after if self.end + _CONTEXT >= len(self.text) else (after.rpartition(" ")[0] or after) + "…"


@dataclass(frozen=True)
class SampleWord:
    """A word of the sample, with all the places that a decision about it covers. It quotes real messages."""

    # Its commonest spelling without an ending.
    word: str
    # The most urgent of its places' treatments.
    treatment: Treatment
    messages: int
    # All its places: first one from each message and then the rest, the most urgent first.
    examples: tuple[WordPlace, ...]

    @property
    def count(self) -> int:
        """The number of its places."""
        return len(self.examples)


class _Occurrence(NamedTuple):
    draft: Draft
    word: Word
    treatment: Treatment
    # How much speaks for a name, where the word is kept or replaced.
    weight: int


class WordQueue:
    """The words of some drafts, grouped as decisions group them: whatever their case, accents and endings."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        occurrences = [occurrence for draft in drafts for occurrence in _occurrences(draft)]
        keys = {occurrence.word.key for occurrence in occurrences}
        self._groups: dict[str, list[_Occurrence]] = defaultdict(list)
        # The key of the group that each spelling is in.
        self._group_keys: dict[str, str] = {}
        for occurrence in occurrences:
            word = occurrence.word
            spelling = fold(word.text)
            if spelling not in self._group_keys:
                bases = base_keys(word.text, occurrence.draft.language)[1:] if word.key == spelling else ()
                self._group_keys[spelling] = min((base for base in bases if base in keys), key=len, default=word.key)
            self._groups[self._group_keys[spelling]].append(occurrence)
        self._ranked: dict[Treatment, list[str]] = {treatment: [] for treatment in _URGENCY}
        for key in sorted(self._groups, key=lambda key: (_rank(self._groups[key]), key)):
            self._ranked[_most_urgent(self._groups[key]).treatment].append(key)
        self._summaries: dict[str, SampleWord] = {}

    def look_up(self, word: str) -> SampleWord | None:
        """Return the sample's word that has this spelling, if there is one."""
        key = self._group_keys.get(fold(word))
        return None if key is None else self._word(key)

    def search(self, text: str, most: int) -> list[SampleWord]:
        """Return the sample's words that are among those of a text, and then those that begin with one of them."""
        typed = tuple(filter(None, map(fold, regex.findall(r"[\w'’-]+", text))))
        longer = sorted((spelling for spelling in self._group_keys if spelling.startswith(typed)), key=len)
        keys = dict.fromkeys(
            self._group_keys[spelling] for spelling in (*typed, *longer) if spelling in self._group_keys
        )
        return [self._word(key) for key in list(keys)[:most]]

    def most_urgent(self, most: int, decided: Collection[str]) -> list[SampleWord]:
        """Return undecided words: those kept that may be names, then doubtful slots, then the most often replaced.

        The last two kinds each get a quarter of the places at least, so that the first does not crowd them out.
        """
        ranked = self._unsettled(decided)
        chosen: list[str] = []
        for place, treatment in enumerate(_UNSETTLED):
            reserved = sum(min(len(ranked[later]), most // 4) for later in _UNSETTLED[place + 1 :])
            chosen += ranked[treatment][: most - len(chosen) - reserved]
        return list(map(self._word, chosen))

    def count_unsettled(self, decided: Collection[str]) -> dict[str, int]:
        """Count the words that `most_urgent` could still return, by their treatment."""
        return {treatment: len(keys) for treatment, keys in self._unsettled(decided).items()}

    def _unsettled(self, decided: Collection[str]) -> dict[Treatment, list[str]]:
        decided_keys = {self._group_keys.get(fold(word)) for word in decided}
        return {kind: [key for key in self._ranked[kind] if key not in decided_keys] for kind in _UNSETTLED}

    def _word(self, key: str) -> SampleWord:
        if key not in self._summaries:
            self._summaries[key] = _summary(key, self._groups[key])
        return self._summaries[key]


def _occurrences(draft: Draft) -> Iterator[_Occurrence]:
    treatments = _treatments(draft)
    scan = draft.scan
    for index, word in enumerate(scan.words):
        if word.start in scan.affixes or (len(word.text) < 2 and not lexicon.is_unspaced(word)):
            continue
        treatment = treatments.get(word.start, "ordinary")
        weight = draft.doubtful_words.get(word, 0)
        # A name in a message that has no other would make one more template.
        if treatment == "replaced" and draft.audited is None:
            weight = scan.follows(index, "cue") + (lexicon.first_name_bearers(word) > 0)
        yield _Occurrence(draft, word, treatment, weight)


def _treatments(draft: Draft) -> dict[int, Treatment]:
    """Return the treatment of each word that is not plainly ordinary, by its offset."""
    treatments: dict[int, Treatment] = {word.start: "kept" for word in draft.doubtful_words}
    treatments.update({word.start: "replaced" for word in draft.replaced_words})
    for person in draft.people:
        treatment: Treatment = "slot" if person is draft.audited else "replaced"
        if draft.certainty(person) is Certainty.CERTAIN:
            treatment = "name"
        treatments.update({word.start: treatment for mention in person.mentions for word in mention.words})
    return treatments


def _urgency(occurrence: _Occurrence) -> tuple[int, int]:
    return _URGENCY.index(occurrence.treatment), -occurrence.weight


def _most_urgent(group: list[_Occurrence]) -> _Occurrence:
    return min(group, key=_urgency)


def _rank(group: list[_Occurrence]) -> tuple[int, int]:
    """Rank a word among those with its treatment, the first lowest."""
    first = _most_urgent(group)
    messages = len({occurrence.draft.number for occurrence in group if occurrence.treatment == first.treatment})
    if first.treatment == "kept":
        return -first.weight, -messages
    return -messages - first.weight, -len(group)


def _summary(key: str, group: list[_Occurrence]) -> SampleWord:
    spellings = [spelling for spelling, _ in Counter(occurrence.word.text for occurrence in group).most_common()]
    firsts: dict[int, WordPlace] = {}
    others = []
    for draft, word, _, _ in sorted(group, key=_urgency):
        place = WordPlace(draft.number, word.start, word.end, draft.text)
        if firsts.setdefault(draft.number, place) is not place:
            others.append(place)
    return SampleWord(
        word=next((spelling for spelling in spellings if fold(spelling) == key), spellings[0]),
        treatment=_most_urgent(group).treatment,
        messages=len(firsts),
        examples=(*firsts.values(), *others),
    )
