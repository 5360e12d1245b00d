"""This step extends the words that finders marked to whole names."""

from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan
from piiaudit.messages.words import Word

# How many words away from a marked one another part of the name may be.
_FURTHEST = 4


def complete_names(scan: Scan) -> None:
    """Mark the surname after each marked word, and then the first name before it."""
    for index in range(len(scan.words)):
        if scan.marks[index]:
            scan.mark(_adjoining_parts(scan, index, 1), *scan.marks[index])
    for index in reversed(range(len(scan.words))):
        if scan.marks[index]:
            scan.mark(_adjoining_parts(scan, index, -1), *scan.marks[index])


def _adjoining_parts(scan: Scan, marked: int, step: int) -> list[int]:
    """Return the next word in this direction if it belongs to the name, with the initials and particles between."""
    between: list[int] = []
    index = marked + step
    while scan.joins_previous(max(index, index - step)) and len(between) < _FURTHEST:
        if scan.marks[index]:
            return [] if _separates_two_people(scan, between, max(index, marked)) else between
        if not (scan.is_initial(index) or scan.is_particle(index)):
            if _belongs_to_name(scan, marked, index):
                return [*between, index]
            break
        between.append(index)
        index += step
    if between and scan.is_initial(between[0]):
        return between[:1]
    return []


def _separates_two_people(scan: Scan, between: list[int], second: int) -> bool:
    """Tell "Ada von Tom", who are two people, from "Ada von Trapp", who is one."""
    is_preposition = len(between) == 1 and scan.words[between[0]].text.lower() in ("von", "zu", "de")
    return is_preposition and lexicon.first_name_bearers(scan.words[second]) > 5_000


def _belongs_to_name(scan: Scan, marked: int, index: int) -> bool:
    """Say whether a word is the surname after a marked word, or the first name before it."""
    name = scan.words[marked]
    word = scan.words[index]
    if lexicon.is_never_a_name(word) or scan.is_stop_word(index) or word.text.islower() != name.text.islower():
        return False
    if scan.is_in_date(index) or word.start in scan.embedded_names:
        return False
    if word.text.isupper() and not name.text.isupper():  # as in "Ada OKAFOR"
        bearers = lexicon.surname_bearers(word) if index > marked else lexicon.first_name_bearers(word)
        return len(word.text) > 3 and bearers > 0 and not scan.is_ordinary(index)
    if index > marked:
        return _is_surname(scan, index, marked)
    return _is_first_name(scan, index)


def _is_surname(scan: Scan, index: int, first_name: int) -> bool:
    word = scan.words[index]
    bearers = lexicon.surname_bearers(word)
    if _capital_suggests_a_name(scan, word) and not scan.is_ordinary(index):
        return True
    if not lexicon.first_name_bearers(scan.words[first_name]):
        return False
    if scan.is_ordinary(index):
        if _is_all_one_case(word):
            return bearers >= 100_000 and scan.ends_phrase(index)
        return bearers >= 500
    if bearers > 0:
        return True
    if _is_all_one_case(word):
        return scan.has_dictionary and len(word.text) > 4
    stands_alone = scan.ends_phrase(first_name - 1) and scan.ends_phrase(index)
    return stands_alone


def _is_first_name(scan: Scan, index: int) -> bool:
    word = scan.words[index]
    bearers = lexicon.first_name_bearers(word)
    if scan.is_ordinary(index):
        if _is_all_one_case(word):
            return bearers >= 100_000 and scan.ends_phrase(index)
        return bearers >= 5_000
    return bearers > 0 or (_capital_suggests_a_name(scan, word) and not scan.starts_sentence(index))


def _is_all_one_case(word: Word) -> bool:
    return word.text in (word.text.lower(), word.text.upper())


def _capital_suggests_a_name(scan: Scan, word: Word) -> bool:
    return not _is_all_one_case(word) and scan.language != "de"  # in German every noun has a capital
