"""Dividing passages and names so that training and test share neither."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from piiaudit.corpus import seeded
from piiaudit.errors import InputError
from piiaudit.studies.passages.filling import Roster, RosterEntry
from piiaudit.studies.passages.model import Passage, PassageSet

TEST_SHARE = 1 / 3
MIN_DOCUMENTS = 15
MIN_NAMES = 5


@dataclass(frozen=True)
class Side:
    passages: list[Passage]
    rosters: list[Roster]
    companions: Roster


@dataclass(frozen=True)
class Split:
    train: Side
    test: Side
    # Training passages left out because the test has one of their names, or the same wording.
    dropped: int


def name_words(name: str) -> set[str]:
    """What counts as sharing a name: any word but an initial, whatever its case and accents."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return set(re.findall(r"\w{2,}", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def split(passages: PassageSet, rosters: Sequence[Roster], companions: Roster, seed: int) -> Split:
    train, test = _split_documents(passages, seed)

    def words(chosen: Iterable[Passage]) -> set[str]:
        names = (passage.text[start:end] for passage in chosen for start, end, _, _ in passage.mentions)
        return set().union(*map(name_words, names)) if passages.annotated else set()

    # Clashes are taken out of training, so that the test stays a fair sample of the text.
    test_words, test_frames = words(test), {passage.frame for passage in test}
    kept = [passage for passage in train if passage.frame not in test_frames and not words([passage]) & test_words]
    if not any(passage.mentions for passage in kept):
        raise InputError(
            f"Every training passage of {passages.title} with a name shares that name or its wording with a test "
            "passage. Give more varied text."
        )
    held_out = dict.fromkeys(words(kept), False) | dict.fromkeys(test_words, True)

    def side(chosen: list[Passage], is_test: bool) -> Side:
        *halves, rest = (_half(roster, is_test, held_out, seed) for roster in (*rosters, companions))
        return Side(chosen, halves, rest)

    return Split(side(kept, False), side(test, True), len(train) - len(kept))


def _split_documents(passages: PassageSet, seed: int) -> tuple[list[Passage], list[Passage]]:
    """A third of the documents that name somebody are held out, and a third of those that do not."""
    named = {str(passage.document) for passage in passages.passages if passage.mentions}
    if len(named) < MIN_DOCUMENTS:
        raise InputError(
            f"Retraining needs at least {MIN_DOCUMENTS} separate passages or documents that name somebody, "
            f"and {passages.title} has {len(named)}. Give more text, or use the built-in passages."
        )
    unnamed = {str(passage.document) for passage in passages.passages} - named
    held_out: set[str] = set()
    for documents in (named, unnamed):
        held_out.update(seeded.shuffled(documents, seed)[: round(len(documents) * TEST_SHARE)])
    return (
        [passage for passage in passages.passages if str(passage.document) not in held_out],
        [passage for passage in passages.passages if str(passage.document) in held_out],
    )


def _half(roster: Roster, is_test: bool, held_out: dict[str, bool], seed: int) -> Roster:
    """A word has one side in every set. A name whose words lie on both sides is not used."""

    def belongs(name: str) -> bool:
        words = name_words(name) or {name}
        return all(held_out.get(word, seeded.uniform(seed, f"side/{word}") < 0.5) == is_test for word in words)

    full = roster.supplies == "full names"
    alone = dict.fromkeys(first for first, last in roster.people if full and not last and belongs(first))
    # Each part is used once, so that the people are independent evidence.
    firsts = dict.fromkeys(first for first, _ in roster.people if first and first not in alone and belongs(first))
    lasts = dict.fromkeys(last for _, last in roster.people if last and belongs(last))
    pairs = zip(firsts, lasts, strict=False) if full else zip_longest(firsts, lasts, fillvalue="")
    people = (*(RosterEntry(first, last) for first, last in pairs), *(RosterEntry(name, "") for name in alone))
    if len(people) < MIN_NAMES:
        raise InputError(
            f"'{roster.title}' has too few names to divide between training and test: {len(people)} would be left for "
            f"{'the test' if is_test else 'training'}, and {MIN_NAMES} are needed. Choose a larger set."
        )
    return Roster(roster.title, people)
