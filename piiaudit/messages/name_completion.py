"""From the words that finders marked to whole names, wherever they come up again, and the words still in doubt."""

import re
from collections.abc import Mapping

from piiaudit.corpus.finders import SURE
from piiaudit.messages import words as lexicon
from piiaudit.messages.finders.name_lists import used_as_name
from piiaudit.messages.scan import Scan
from piiaudit.messages.words import Word


def complete_names(scan: Scan) -> None:
    """A first name brings its surname, and a surname the first name before it."""
    for place in range(len(scan.words)):
        if scan.found[place]:
            scan.mark(_beside(scan, place, 1), *scan.found[place])
    for place in reversed(range(len(scan.words))):
        if scan.found[place]:
            scan.mark(_beside(scan, place, -1), *scan.found[place])


def _beside(scan: Scan, place: int, step: int) -> list[int]:
    """The next word in this direction if it belongs to the name, with the initials and particles between."""
    run: list[int] = []
    at = place + step
    while scan.joined(max(at, at - step)) and len(run) < 4:
        run.append(at)
        if scan.found[at]:
            between = [scan.words[each].text.lower() for each in run[:-1]]
            # "Ada von Tom" are two people, and "Ada von Trapp" is one.
            two = (
                between in (["von"], ["zu"], ["de"]) and lexicon.first_name_bearers(scan.words[max(at, place)]) > 5_000
            )
            return [] if two else run[:-1]
        if not (scan.is_initial(at) or scan.is_particle(at)):
            if _belongs(scan, place, at):
                return run
            break
        at += step
    return run[:1] if run and scan.is_initial(run[0]) else []


def _belongs(scan: Scan, place: int, at: int) -> bool:
    own, word = scan.words[place], scan.words[at]
    if lexicon.is_never_a_name(word) or scan.is_stop(at) or word.text.islower() != own.text.islower():
        return False
    as_part = lexicon.surname_bearers(word) if at > place else lexicon.first_name_bearers(word)
    after_first = at < place or lexicon.first_name_bearers(own) > 0
    if word.text.islower() or word.text.isupper():
        if word.text.isupper() != own.text.isupper():
            return len(word.text) > 3 and as_part > 0 and not scan.is_ordinary(at)
        if scan.is_ordinary(at):
            return after_first and as_part >= 100_000 and scan.ends_phrase(at)
        return after_first and (as_part > 0 or (scan.has_dictionary and at > place and len(word.text) > 4))
    if scan.is_ordinary(at):
        return after_first and as_part >= (500 if at > place else 5_000)
    if scan.language == "de":  # where every noun has a capital
        return after_first and (as_part > 0 or (at > place and scan.ends_phrase(at) and scan.ends_phrase(place - 1)))
    return at > place or as_part > 0 or not scan.starts_sentence(at)


def names_in(scan: Scan, only_sure: bool = False) -> dict[str, set[str]]:
    """Each marked word's key, with its finders."""
    known: dict[str, set[str]] = {}
    for word, finders in zip(scan.words, scan.found, strict=True):
        if finders and len(word.key) > 1 and (not only_sure or finders & SURE):
            known.setdefault(word.key, set()).update(finders)
    return known


def repeat_names(scan: Scan, known: Mapping[str, set[str]], *, expected: bool) -> None:
    for place, word in scan.unmarked():
        if word.key in known and used_as_name(scan, place, expected):
            scan.mark([place], *known[word.key])


def doubtful_words(scan: Scan, listed: set[str]) -> dict[str, int]:
    """Unmarked words that could be names, each with a weight from 1 to 4. `listed` has the keys of known names."""
    doubts: dict[str, int] = {}
    for place, word in scan.unmarked():
        if (
            len(word.text) < 3
            or _is_contraction(scan, word)
            or lexicon.is_never_a_name(word)
            or scan.after(place, "determiner", 1)
        ):
            continue
        first, last = lexicon.first_name_bearers(word), lexicon.surname_bearers(word)
        capital = word.text[0].isupper()
        if scan.is_ordinary(place):
            borne = word.key in listed or first >= 1_000 or (last >= 1_000 and capital)
            called = scan.after(place, "cue") or scan.stands_out(place)
            weight = borne * (called + (not scan.is_stop(place) and (word.key in listed or first >= 20_000)))
        elif scan.has_dictionary:
            weight = 2 + bool(first or last) + (scan.stands_out(place) or scan.after(place, "cue"))
        else:
            weight = (capital or bool(first)) * (
                bool(first or last) + scan.after(place, "cue") + scan.stands_out(place)
            )
        if weight:
            doubts[word.text] = max(weight, doubts.get(word.text, 0))
    return doubts


def _is_contraction(scan: Scan, word: Word) -> bool:
    """Typed without its apostrophe, as in "theres" and "hasnt"."""
    stem = re.sub(r"(nt|s|ve|re|ll)$", "", word.text)
    return (
        stem != word.text
        and stem.islower()
        and len(stem) > 2
        and lexicon.is_stop(word._replace(text=stem), scan.language)
    )
