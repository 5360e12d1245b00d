"""These finders mark the names that a list knows: the user's own, the export's other columns, and the Census."""

import re
from collections.abc import Iterable
from itertools import pairwise

from piiaudit.corpus.finders import CENSUS
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan

# How many Americans bear a first name. The less else speaks for a word, the commoner it must be as a name.
_RARE = 200
_COMMON = 5_000
_VERY_COMMON = 20_000
_COMMON_ENOUGH_IF_SHORT = 25_000
_NOT_A_NAME = re.compile(r"\S*@\S*|\([^()]*\)")


class NameList:
    """A name list finds its people in a message, whole or by any part, without regard to case or accents."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        # The key of every word in a name, and of each half of a hyphenated one.
        self.parts: set[str] = set()
        self._first_names: set[str] = set()
        self._surnames: set[str] = set()
        # For each key, those that follow it in somebody's name.
        self._followers: dict[str, set[str]] = {}
        for name in set(names):
            words = lexicon.words_of(_NOT_A_NAME.sub(" ", name))
            keys = [word.key for word in words if len(word.key) > 1 or lexicon.is_unspaced(word)]
            self.parts.update(keys, (lexicon.fold(half) for word in words for half in word.text.split("-")))
            if len(keys) > 1:
                self._first_names.update(keys[:-1])
                self._surnames.add(keys[-1])
                for earlier, later in (*pairwise(keys), (keys[0], keys[-1])):
                    self._followers.setdefault(earlier, set()).add(later)

    def mark(self, scan: Scan, finder: str, *, expected: bool = False) -> None:
        """Mark the words of a message that are these names, as found by `finder`.

        With `expected`, these few people are known to be in the message, so "rose" is likelier Rose than a flower.
        """
        for index, word in enumerate(scan.words):
            if word.key not in self.parts and self.parts.isdisjoint(map(lexicon.fold, word.text.split("-"))):
                continue
            if self._ends_a_full_name(scan, index):
                if not _is_ordinary_phrase(scan, index):
                    scan.mark((index - 1, index), finder)
            elif not lexicon.is_unspaced(word) and used_as_name(scan, index, expected=expected):
                scan.mark([index], finder)
        self._add_pairs(scan, finder)

    def _ends_a_full_name(self, scan: Scan, index: int) -> bool:
        """Say whether this word and the one before are one listed person's, in either order."""
        if index == 0 or scan.gap_before(index) not in ("", " ", ", "):
            return False
        previous, key = scan.words[index - 1].key, scan.words[index].key
        return key in self._followers.get(previous, ()) or previous in self._followers.get(key, ())

    def _add_pairs(self, scan: Scan, finder: str) -> None:
        """Tell the scan which marked words are one person's, and which can only be first names or only surnames."""
        keys = {word.key for word, finders in zip(scan.words, scan.marks, strict=True) if finder in finders}
        scan.pairs |= {(key, later) for key in keys for later in keys & self._followers.get(key, set())}
        scan.pairs |= {(key, "") for key in (keys & self._first_names) - self._surnames}
        scan.pairs |= {("", key) for key in (keys & self._surnames) - self._first_names}


def _is_ordinary_phrase(scan: Scan, index: int) -> bool:
    """Recognise a phrase such as "i will mark", whose last two words may be somebody's full name."""
    if not (scan.is_stop_word(index - 1) and scan.is_ordinary(index) and scan.words[index].text.islower()):
        return False
    if scan.is_stop_word(index):
        return True
    return scan.joins_previous(index - 1) and scan.is_stop_word(index - 2) and not scan.follows(index - 1, "cue")


def used_as_name(scan: Scan, index: int, *, expected: bool = False) -> bool:
    """Say whether a word that is known to be somebody's name is that here, and not the ordinary word."""
    word = scan.words[index]
    if lexicon.is_never_a_name(word) or len(word.text) < 2 or scan.is_particle(index):
        return False
    if scan.is_ordinary(index):
        return _is_ordinary_word_used_as_name(scan, index, expected=expected)
    is_german_noun = scan.language == "de" and scan.follows(index, "determiner", reach=1)
    return expected or not is_german_noun


def _is_ordinary_word_used_as_name(scan: Scan, index: int, *, expected: bool) -> bool:
    word = scan.words[index]
    if scan.follows(index, "determiner", reach=1):
        return False
    if scan.has_unexplained_capital(index):
        return True
    if scan.is_stop_word(index):
        return scan.follows(index, "cue") and lexicon.first_name_bearers(word) > _COMMON
    may_be_infinitive = scan.joins_previous(index) and scan.words[index - 1].text.lower() == "to"
    if expected:
        return not may_be_infinitive
    return word.text[0].isupper() or (scan.follows(index, "cue") and not may_be_infinitive)


def mark_by_census(scan: Scan) -> None:
    """Mark the words that are first names in the Census, where they are likelier names than anything else."""
    for index in range(len(scan.words)):
        if _is_census_name(scan, index):
            scan.mark([index], CENSUS)


def _is_census_name(scan: Scan, index: int) -> bool:
    word = scan.words[index]
    bearers = lexicon.first_name_bearers(word)
    if bearers < _RARE or len(word.text) < 3 or scan.follows(index, "determiner", reach=1):
        return False
    if word.text.islower() or word.text.isupper():
        return _is_name_whatever_its_case(scan, index, bearers)
    if scan.is_ordinary(index):
        return _is_capitalised_word_a_name(scan, index, bearers)
    return scan.has_dictionary or bearers >= _COMMON


def _is_name_whatever_its_case(scan: Scan, index: int, bearers: int) -> bool:
    fewest_bearers = _COMMON if scan.has_dictionary else _VERY_COMMON
    if scan.is_ordinary(index) or bearers < fewest_bearers:
        return False
    return len(scan.words[index].text) > 3 or bearers >= _COMMON_ENOUGH_IF_SHORT or scan.follows(index, "cue")


def _is_capitalised_word_a_name(scan: Scan, index: int, bearers: int) -> bool:
    """Decide for an ordinary word with a capital, such as "Rose" or "Will"."""
    if not used_as_name(scan, index):
        return False
    if _has_surname(scan, index):
        return True
    if scan.is_stop_word(index) or _is_place_or_month(scan, index):
        return False
    return bearers >= _VERY_COMMON and scan.has_unexplained_capital(index)


def _is_place_or_month(scan: Scan, index: int) -> bool:
    beside_a_number = re.search(r"\d $", scan.gap_before(index)) or re.match(r" \d", scan.gap_before(index + 1))
    return scan.follows(index, "locative", reach=1) or bool(beside_a_number)


def _has_surname(scan: Scan, index: int) -> bool:
    if not scan.joins_previous(index + 1):
        return False
    word = scan.words[index + 1]
    return word.text.istitle() and not scan.is_ordinary(index + 1) and lexicon.surname_bearers(word) > 0
