"""Holds a list of people by the keys of their names' parts."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from piiaudit.corpus.matcher.spelling import APOSTROPHES, HYPHENS, fold, is_unspaced, split_words
from piiaudit.corpus.matcher.vocabulary import is_hispanic_surname, words_of
from piiaudit.corpus.name_parts import PersonName, title_after_comma, titles_around

_HYPHEN = re.compile(f"[{re.escape(HYPHENS)}]")
# O'Brien is also written O Brien, and the Arabic article merges with a preposition.
_DETACHABLE = re.compile(rf"(?:\w[{APOSTROPHES}]|ال)(\w{{3,}})")
# A longer "name" is a cell that holds something else, and its pairs of parts would swell the index.
_MOST_WORDS = 8
# Only so many namesakes are compared, so that a list full of one name stays quick.
_MOST_NAMESAKES = 20


class _Field(NamedTuple):
    """The given names or the family names of a person."""

    parts: tuple[str, ...]
    # Each way to write some of the parts as one word, with a bit set for each part that it covers.
    forms: tuple[tuple[str, int], ...]
    initials: str


class ListedName:
    """A name on the list, with all who bear it. A set of its parts is an integer with one bit for each part."""

    __slots__ = ("calling", "family", "family_first", "forms", "initials", "people", "whole")

    def __init__(self, given: _Field, family: _Field, family_first: bool) -> None:
        shift = len(given.parts)
        self.people: list[int] = []
        self.forms = dict(given.forms)
        for key, parts in family.forms:
            self.forms[key] = self.forms.get(key, 0) | parts << shift
        self.whole = (1 << shift + len(family.parts)) - 1
        self.family = self.whole >> shift << shift
        self.family_first = family_first or (bool(family.parts) and family.parts[0] in words_of("family_first"))
        self.calling = _calling_names(given.parts, self.family_first)
        self.initials = given.initials

    def is_full(self, parts: int) -> bool:
        """Say whether these parts make a full name: a family name, and a given name that the person goes by."""
        return bool(parts & self.calling and parts & self.family)


def _calling_names(given: tuple[str, ...], family_first: bool) -> int:
    """Return the given names that a person may go by. John Michael Smith is not Michael Smith."""
    if len(given) < 2:
        return len(given)
    last = 1 << len(given) - 1
    if given[0] in words_of("never_called"):
        return last
    if given[0] in words_of("often_unused"):
        return 0b11
    if given[-1] in words_of("never_called"):
        return 1
    return 1 | last if family_first else 1


@lru_cache(maxsize=50_000)
def _field(written: str, is_family: bool) -> _Field:
    if written.isascii() and written.isalpha() and len(written) > 1:  # nearly every name, and several times quicker
        key = fold(written)
        return _Field((key,), ((key, 1),), key[0])
    words = [piece for word in split_words(written)[1::2] for piece in _HYPHEN.split(word)][:_MOST_WORDS]
    named = [word for place, word in enumerate(words) if _is_part(word, place, len(words), is_family)]
    parts = tuple(map(fold, named))
    forms = _forms(named)
    if len(words) > 1 and parts:
        forms[fold("".join(words))] = (1 << len(parts)) - 1
    return _Field(parts, tuple(forms.items()), "".join(fold(word)[:1] for word in words))


def _forms(words: list[str]) -> dict[str, int]:
    forms: dict[str, int] = {}
    for place, word in enumerate(words):
        detached = _DETACHABLE.fullmatch(word)
        for key in {fold(word), fold(detached[1] if detached else word)}:
            forms[key] = forms.get(key, 0) | 1 << place
        if place:
            forms[fold(words[place - 1] + word)] = 0b11 << place - 1
    return forms


def _is_part(word: str, place: int, count: int, is_family: bool) -> bool:
    """Say whether a word of a name is neither an initial nor a particle. Van, Le and Al can be names themselves."""
    if len(fold(word)) < 2 and not is_unspaced(word):
        return False
    if is_family:
        return place == count - 1 or word.lower() not in words_of("particle")
    return place == 0 or word.lower() not in words_of("patronymic")


def _middle_names(person: PersonName) -> list[str]:
    """Return the words of the written name that are neither its two parts nor a title or a degree."""
    if len(person.written) <= len(person.given) + len(person.family) + 1:
        return []
    before, after = titles_around(person)
    bare = person.written[len(before) : len(person.written) - len(after)].replace(title_after_comma(person), "", 1)
    known = fold(person.given), fold(person.family), *map(fold, f"{person.given} {person.family}".split())
    return [word for word in split_words(bare)[1::2] if fold(word) not in known and not is_unspaced(word)]


def _given_and_family(person: PersonName) -> tuple[str, str]:
    """Return a person's given and family names. A Chinese, Japanese or Korean name that was left whole is cut here."""
    whole = (person.given + person.family) or person.written
    if person.given and person.family:
        middle = _middle_names(person)
        # In García López, the first surname is the one that is used alone.
        if middle and is_hispanic_surname(fold(middle[-1])) and is_hispanic_surname(fold(person.family)):
            return " ".join([person.given, *middle[:-1]]), f"{middle[-1]} {person.family}"
        return " ".join([person.given, *middle]), person.family
    if is_unspaced(whole) and whole >= "\u3400" and 2 <= len(whole) <= 5 and whole.isalpha():
        cut = 1 if len(whole) < 4 else 2
        return whole[cut:], whole[:cut]
    return ("", whole) if person.family else (whole, "")


def _lower_words(name: str) -> set[str]:
    return set(name.lower().replace(",", " ").split())


class NameIndex:
    """The people of a list. `names[person]` is shared by namesakes, and `pairs[given][family]` lists full names."""

    def __init__(self) -> None:
        self.people: list[PersonName] = []
        self.names: list[ListedName] = []
        self.pairs: dict[str, dict[str, list[ListedName]]] = {}
        # Each key of a part, with the first name that has it.
        self.keys: dict[str, ListedName] = {}
        self.unspaced_lengths: list[int] = []
        self._distinct: dict[tuple[_Field, _Field], ListedName] = {}

    def add(self, people: Sequence[PersonName]) -> None:
        """Add people, who take the next numbers."""
        for number, person in enumerate(people, len(self.people)):
            given, family = _given_and_family(person)
            fields = _field(given, False), _field(family, True)
            name = self._distinct.get(fields)
            if name is None:
                family_first = is_unspaced(family) or 0 <= person.written.find(family) < person.written.find(given)
                name = self._distinct[fields] = ListedName(*fields, family_first and "," not in person.written)
                self._add_name(name)
            name.people.append(number)
            self.names.append(name)
        self.people += people
        self.unspaced_lengths = sorted({len(key) for key in self.keys if is_unspaced(key)})

    def _add_name(self, name: ListedName) -> None:
        for given, given_parts in name.forms.items():
            self.keys.setdefault(given, name)
            if given_parts & name.calling:
                families = self.pairs.setdefault(given, {})
                for family, family_parts in name.forms.items():
                    if family_parts & name.family:
                        families.setdefault(family, []).append(name)

    def likeliest_bearer(self, name: ListedName, written: str) -> tuple[int, bool]:
        """Choose among namesakes the first whose spelling is closest to what a text has: Michal, and not Michael.

        Also returns whether that is sure, as it is where nobody else is spelt exactly so.
        """
        if len(name.people) == 1:
            return name.people[0], True
        words = _lower_words(written)
        compared = name.people[:_MOST_NAMESAKES]
        differences = [len(words - _lower_words(self.people[person].written)) for person in compared]
        # Many systems drop accents, so Muller may be the list's Müller too.
        may_lack_accents = written.isascii() and not all(self.people[person].written.isascii() for person in compared)
        is_sure = differences.count(0) == 1 and len(compared) == len(name.people) and not may_lack_accents
        return compared[differences.index(min(differences))], is_sure

    def are_a_name(self, one: str, other: str) -> bool:
        """Say whether two keys, in either order, are somebody's full name."""
        return other in self.pairs.get(one, ()) or one in self.pairs.get(other, ())
