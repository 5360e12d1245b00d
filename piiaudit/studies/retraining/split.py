"""This module divides passages and names so that training and test share neither."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from piiaudit.corpus import seeded
from piiaudit.corpus.name_parts import name_words
from piiaudit.errors import InputError
from piiaudit.studies.passages.filling import Roster, RosterEntry
from piiaudit.studies.passages.model import Passage, PassageSet

TEST_SHARE = 1 / 3
MIN_DOCUMENTS = 15
MIN_NAMES = 5


@dataclass(frozen=True)
class Side:
    """A side has the passages and the people of either training or the test."""

    passages: list[Passage]
    rosters: list[Roster]
    companions: Roster


@dataclass(frozen=True)
class Split:
    """A split has both sides, which share no passage and no word of a name."""

    train: Side
    test: Side
    # Training passages left out because the test has one of their names, or the same wording.
    dropped: int


def split(passages: PassageSet, rosters: Sequence[Roster], companions: Roster, seed: int) -> Split:
    """Divide the passages, each name set and the companions between training and the test."""
    train, test = _split_documents(passages, seed)

    def name_words_in(chosen: Iterable[Passage]) -> set[str]:
        if not passages.annotated:  # slots hold no names
            return set()
        names = (passage.text[start:end] for passage in chosen for start, end, _, _ in passage.mentions)
        return set().union(*map(name_words, names))

    # Clashes are taken out of training, so that the test stays a fair sample of the text.
    test_words = name_words_in(test)
    test_frames = {passage.frame for passage in test}
    usable = [
        passage for passage in train if passage.frame not in test_frames and not name_words_in([passage]) & test_words
    ]
    if not any(passage.mentions for passage in usable):
        raise InputError(
            f"Every training passage of {passages.title} with a name shares that name or its wording with a test "
            "passage. Give more varied text."
        )
    # The names in the passages have their side already.
    is_test_word = dict.fromkeys(name_words_in(usable), False) | dict.fromkeys(test_words, True)

    def side(chosen: list[Passage], *, is_test: bool) -> Side:
        def half(roster: Roster) -> Roster:
            return _half_of(roster, is_test=is_test, is_test_word=is_test_word, seed=seed)

        return Side(chosen, [half(roster) for roster in rosters], half(companions))

    return Split(train=side(usable, is_test=False), test=side(test, is_test=True), dropped=len(train) - len(usable))


def _split_documents(passages: PassageSet, seed: int) -> tuple[list[Passage], list[Passage]]:
    """Hold out a third of the documents that name somebody, and a third of those that do not."""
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


def _half_of(roster: Roster, *, is_test: bool, is_test_word: dict[str, bool], seed: int) -> Roster:
    """Return one side's people of a set. A word has the same side in every set, and a name on both is not used."""

    def is_on_this_side(name: str) -> bool:
        words = name_words(name) or {name}
        return all(is_test_word.get(word, seeded.uniform(seed, f"side/{word}") < 0.5) == is_test for word in words)

    people = _pair_anew(roster, is_on_this_side)
    if len(people) < MIN_NAMES:
        raise InputError(
            f"'{roster.title}' has too few names to divide between training and test: {len(people)} would be left for "
            f"{'the test' if is_test else 'training'}, and {MIN_NAMES} are needed. Choose a larger set."
        )
    return Roster(roster.title, tuple(people))


def _pair_anew(roster: Roster, is_usable: Callable[[str], bool]) -> list[RosterEntry]:
    """Pair the usable first names and surnames, each once, so that the people are independent evidence."""

    def distinct_usable(names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name and is_usable(name)]

    first_names = distinct_usable(first for first, _ in roster.people)
    surnames = distinct_usable(last for _, last in roster.people)
    if roster.supplies != "full names":
        return [RosterEntry(first, last) for first, last in zip_longest(first_names, surnames, fillvalue="")]
    # Those who have a single name keep it so.
    single_names = dict.fromkeys(first for first, last in roster.people if not last and is_usable(first))
    first_names = [name for name in first_names if name not in single_names]
    pairs = [RosterEntry(first, last) for first, last in zip(first_names, surnames, strict=False)]
    return pairs + [RosterEntry(name, "") for name in single_names]
