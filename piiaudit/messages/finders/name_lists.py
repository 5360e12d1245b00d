"""Names that a list knows: the user's own, the export's other columns, and the Census."""

import re
from collections.abc import Iterable
from itertools import pairwise, product

from piiaudit.corpus.finders import CENSUS
from piiaudit.messages import words as lexicon
from piiaudit.messages.scan import Scan

_CAPITALISED, _LOWER_CASE, _WITHOUT_DICTIONARY = 200, 5_000, 20_000
_NOT_A_NAME = re.compile(r"\S*@\S*|\([^()]*\)")


class NameList:
    """Matched without regard to case or accents: whole, or by any part."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.parts: set[str] = set()
        self._firsts: set[str] = set()
        self._lasts: set[str] = set()
        self._pairs: set[tuple[str, str]] = set()
        for name in set(names):
            words = lexicon.words_of(_NOT_A_NAME.sub(" ", name))
            keys = [word.key for word in words if len(word.key) > 1 or lexicon.is_unspaced(word)]
            self.parts.update(keys, (lexicon.fold(half) for word in words for half in word.text.split("-")))
            self._firsts.update(keys[:-1])
            self._lasts.update(keys[1:][-1:])
            self._pairs.update(pairwise(keys), zip(keys[:1], keys[1:][-1:], strict=False))

    def mark(self, scan: Scan, finder: str, *, expected: bool = False) -> None:
        """`expected`: these few people are known to be in this message, so "rose" is likelier Rose than a flower."""
        for place, word in enumerate(scan.words):
            if word.key not in self.parts and self.parts.isdisjoint(map(lexicon.fold, word.text.split("-"))):
                continue
            pair = (scan.words[place - 1].key, word.key)
            if place and scan.gap(place) in ("", " ", ", ") and not self._pairs.isdisjoint((pair, pair[::-1])):
                if not _is_a_phrase(scan, place):
                    scan.mark((place - 1, place), finder)
            elif not lexicon.is_unspaced(word) and used_as_name(scan, place, expected):
                scan.mark([place], finder)
        keys = {word.key for word, found in zip(scan.words, scan.found, strict=True) if finder in found}
        scan.pairs |= self._pairs.intersection(product(keys, repeat=2))
        scan.pairs |= {(key, "") for key in (keys & self._firsts) - self._lasts}
        scan.pairs |= {("", key) for key in (keys & self._lasts) - self._firsts}


def _is_a_phrase(scan: Scan, place: int) -> bool:
    """Such as "i will mark", whose last two words may be somebody's full name."""
    if not (scan.is_stop(place - 1) and scan.is_ordinary(place) and scan.words[place].text.islower()):
        return False
    return scan.is_stop(place) or (
        scan.joined(place - 1) and scan.is_stop(place - 2) and not scan.after(place - 1, "cue")
    )


def used_as_name(scan: Scan, place: int, expected: bool = False) -> bool:
    """For a word that is known to be somebody's name, but may here be the ordinary word."""
    word = scan.words[place]
    if lexicon.is_never_a_name(word) or len(word.text) < 2 or scan.is_particle(place):
        return False
    if not scan.is_ordinary(place):
        return not (scan.language == "de" and scan.after(place, "determiner", 1) and not expected)
    if scan.after(place, "determiner", 1):
        return False
    if scan.is_stop(place):
        called = scan.after(place, "cue") and lexicon.first_name_bearers(word) > _LOWER_CASE
        return scan.stands_out(place) or called
    after_to = scan.joined(place) and scan.words[place - 1].text.lower() == "to"
    if scan.stands_out(place) or (scan.after(place, "cue") and not after_to):
        return True
    return word.text[0].isupper() if not expected else not after_to


def mark_by_census(scan: Scan) -> None:
    for place, word in enumerate(scan.words):
        bearers = lexicon.first_name_bearers(word)
        if bearers < _CAPITALISED or len(word.text) < 3 or scan.after(place, "determiner", 1):
            continue
        if word.text.islower() or word.text.isupper():
            fits = not scan.is_ordinary(place) and bearers >= (
                _LOWER_CASE if scan.has_dictionary else _WITHOUT_DICTIONARY
            )
            fits = fits and (len(word.text) > 3 or bearers >= 5 * _LOWER_CASE or scan.after(place, "cue"))
        elif scan.is_ordinary(place):
            alone = bearers >= 4 * _LOWER_CASE and scan.stands_out(place) and not _is_place_or_month(scan, place)
            fits = alone or _has_surname(scan, place)
            fits = fits and used_as_name(scan, place) and (not scan.is_stop(place) or _has_surname(scan, place))
        else:
            fits = scan.has_dictionary or bearers >= _LOWER_CASE
        if fits:
            scan.mark([place], CENSUS)


def _is_place_or_month(scan: Scan, place: int) -> bool:
    return scan.after(place, "locative", 1) or bool(re.search(r"\d $|^ \d", f"{scan.gap(place + 1)}|{scan.gap(place)}"))


def _has_surname(scan: Scan, place: int) -> bool:
    if not scan.joined(place + 1) or not (word := scan.words[place + 1]).text.istitle():
        return False
    return not scan.is_ordinary(place + 1) and lexicon.surname_bearers(word) > 0
