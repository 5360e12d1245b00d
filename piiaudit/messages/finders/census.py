"""This finder marks the first names that the US Census lists."""

import re

from piiaudit.corpus.finders import CENSUS
from piiaudit.corpus.matcher.vocabulary import words_of
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan

# How many Americans bear a first name. The less else speaks for a word, the commoner it must be as a name.
_RARE = 200
_COMMON = 5_000
_VERY_COMMON = 20_000
_COMMON_ENOUGH_IF_SHORT = 25_000


def mark_by_census(scan: Scan) -> None:
    """Mark the words that are first names in the Census, where they are likelier names than anything else."""
    for index in range(len(scan.words)):
        if _is_census_name(scan, index) and not scan.is_in_date(index):
            scan.mark([index], CENSUS)


def _is_census_name(scan: Scan, index: int) -> bool:
    word = scan.words[index]
    bearers = lexicon.first_name_bearers(word)
    if bearers < _RARE or len(word.text) < 3 or scan.follows(index, "determiner", reach=1):
        return False
    if not scan.has_dictionary and word.text.lower() in words_of("calendar", scan.language):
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
    if lexicon.is_never_a_name(scan.words[index]) or scan.is_particle(index):
        return False
    if scan.is_stop_word(index) and not (scan.has_unexplained_capital(index) or scan.follows(index, "cue")):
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
