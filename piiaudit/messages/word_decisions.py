"""A reviewer decides about a word once, and that holds in every message, whatever the word's case and ending."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal

import regex

from piiaudit.corpus.finders import REVIEWER
from piiaudit.corpus.matcher import endings
from piiaudit.corpus.matcher.spelling import fold, is_unspaced
from piiaudit.corpus.matcher.vocabulary import bearers, language_of
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.messages.finders.known_people import FoundNames
from piiaudit.messages.ordinary_words import Standing, standing
from piiaudit.messages.scan import Scan

# The word is a name, or it is none and may stay as it is written.
WordDecision = Literal["name", "keep"]
# The decisions by word, in any one spelling. A word that is not among them is left to the finders and the fail-safe.
WordDecisions = Mapping[str, WordDecision]

# An ending changes at most so many of a name's last letters.
_CHANGED_BY_ENDING = 3


@lru_cache(maxsize=100_000)
def base_keys(word: str, language: str) -> tuple[str, ...]:
    """Return a word's key, and then those of the words of which it may be a form: Okafors, and Okafor.

    A word or a name in its own right, such as "marks" or "Daniela", is a form of no other.
    """
    key = fold(word)
    if is_unspaced(word) or bearers(key) or standing(word, language) is not Standing.UNKNOWN:
        return (key,)
    bases = (
        base for code in (language_of(word, language) or "en", "plural") for base in endings.base_forms(word, code, 3)
    )
    return tuple(dict.fromkeys([key, *(fold(base.name) for base in bases)]))


def check_word(word: str, earlier: WordDecisions, decision: WordDecision) -> None:
    """Refuse what is not one word, and a decision that contradicts an earlier one."""
    if not regex.fullmatch(r"[\p{L}\p{M}]+(?:['’-][\p{L}\p{M}]+)*", word):
        raise InputError(f"{quoted(word)} is not one word. Decide about each word of a name by itself.")
    for other, other_decision in earlier.items():
        if other_decision != decision and fold(other) == fold(word):
            raise InputError(
                f"{quoted(word)} and {quoted(other)} are one word, but have different decisions. Delete one of them."
            )


def decisions_for(letters: str, decisions: WordDecisions) -> dict[str, WordDecision]:
    """Return the decisions that may touch a message. `letters` has the keys of all its words, run together."""

    def stem(key: str) -> str:
        return key[: max(2, len(key) - _CHANGED_BY_ENDING)]

    return {word: decision for word, decision in decisions.items() if stem(fold(word)) in letters}


class DecidedWords:
    """These decisions can be applied to a scan."""

    def __init__(self, decisions: WordDecisions) -> None:
        self._names = [word for word, decision in decisions.items() if decision == "name"]
        self._by_key = {fold(word): decision for word, decision in decisions.items()}

    def _decision_on(self, scan: Scan, index: int) -> WordDecision | None:
        if not self._by_key:
            return None
        word = scan.words[index]
        keys = (word.key, *base_keys(word.text, scan.language))
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    def is_restored(self, scan: Scan, index: int) -> bool:
        """Say whether a word is to stay. It never does after a title, or in a known person's full name.

        Whoever decides that "Price" is no name has seen a few examples, and may not have seen "Mr Price".
        """
        if self._decision_on(scan, index) != "keep":
            return False
        return scan.words[index].start not in scan.in_full_names and not scan.usage(index).has_title()

    def apply(self, scan: Scan) -> None:
        """Mark the words that are names, and take the marks off those that are none."""
        if self._names:
            FoundNames(dict.fromkeys(self._names, (REVIEWER,))).mark(scan, expected=True)
            scan.mark(list(self._other_places_of_names(scan)), REVIEWER)
        for index, finders in enumerate(scan.marks):
            if finders and self.is_restored(scan, index):
                finders.clear()

    def _other_places_of_names(self, scan: Scan) -> Iterator[int]:
        """Yield every place of a name, unless the grammar shows the ordinary word: "the rose", "i will"."""
        for index, word in enumerate(scan.words):
            if self._decision_on(scan, index) != "name" or word.start in scan.embedded_names:
                continue
            usage = scan.usage(index)
            is_grammar = scan.is_stop_word(index) or usage.follows("determiner") or usage.follows("subject")
            is_ordinary = scan.standing(index) > Standing.UNKNOWN and (is_grammar or scan.is_in_date(index))
            if scan.marks[index] or not is_ordinary:
                yield index
