"""Suspects are words that no finder marked but that could be names. A reviewer is shown them, the likeliest first."""

import re

from piiaudit.inputs.message_words import words_of_kind
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan
from piiaudit.messages.words import Word


def find_suspects(scan: Scan, known_names: set[str]) -> dict[str, int]:
    """Return the unmarked words that could be names, each with a weight from 1 to 4. `known_names` has keys."""
    suspects: dict[str, int] = {}
    for index, word in scan.unmarked():
        if _is_ruled_out(scan, index):
            continue
        if scan.is_ordinary(index):
            weight = _weight_of_ordinary_word(scan, index, is_known_name=word.key in known_names)
        else:
            weight = _weight_of_unknown_word(scan, index)
        if weight:
            suspects[word.text] = max(weight, suspects.get(word.text, 0))
    return suspects


def _is_ruled_out(scan: Scan, index: int) -> bool:
    word = scan.words[index]
    return (
        len(word.text) < 3
        or _is_contraction(word, scan.language)
        or lexicon.is_never_a_name(word)
        or word.text in words_of_kind("determiner", language=scan.language or "en")
        or scan.follows(index, "determiner", reach=1)
    )


def _is_contraction(word: Word, language: str) -> bool:
    """Recognise a contraction that was typed without its apostrophe, such as "theres" or "hasnt"."""
    stem = re.sub(r"(nt|s|ve|re|ll)$", "", word.text)
    if stem == word.text or not stem.islower() or len(stem) <= 2:
        return False
    return lexicon.is_stop_word(word._replace(text=stem), language)


def _weight_of_ordinary_word(scan: Scan, index: int, *, is_known_name: bool) -> int:
    word = scan.words[index]
    first_name_bearers = lexicon.first_name_bearers(word)
    is_common_surname = lexicon.surname_bearers(word) >= 1_000 and word.text[0].isupper()
    if not (is_known_name or first_name_bearers >= 1_000 or is_common_surname):
        return 0
    weight = 0
    if scan.follows(index, "cue") or scan.has_unexplained_capital(index):
        weight += 1
    if not scan.is_stop_word(index) and (is_known_name or first_name_bearers >= 20_000):
        weight += 1
    return weight


def _weight_of_unknown_word(scan: Scan, index: int) -> int:
    word = scan.words[index]
    is_first_name = lexicon.first_name_bearers(word) > 0
    is_in_census = is_first_name or lexicon.surname_bearers(word) > 0
    if scan.has_dictionary:  # that the dictionary lacks the word says much by itself
        signs = [is_in_census, scan.has_unexplained_capital(index) or scan.follows(index, "cue")]
        return 2 + signs.count(True)
    if not (word.text[0].isupper() or is_first_name):
        return 0
    signs = [is_in_census, scan.has_unexplained_capital(index), scan.follows(index, "cue")]
    return signs.count(True)
