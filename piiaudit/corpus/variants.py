"""The other ways in which people type their names.

Where a variant adds a name, that name comes from one pool for everybody, with equal parts of the four
large Census groups, and is picked without regard to the group of the name it joins. Giving each group
"its own" surnames would mix the cost of the form with the cost of those surnames.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

from piiaudit.corpus import census, seeded
from piiaudit.corpus.counts import associate
from piiaudit.corpus.model import Selection
from piiaudit.errors import InputError

VARIANTS = {
    "lower": "Lower case",
    "upper": "Capitals",
    "no-accents": "Accents removed",
    "typo": "With a typo",
    "full-name": "Full name",
    "double-barrelled": "Double-barrelled",
}

# These change each letter by itself, wherever it stands.
RESPELLINGS = ("lower", "upper", "no-accents")

ADDED_PER_GROUP = 25

# Letters whose stroke is part of the character, so that Unicode cannot take it off.
_STROKES = str.maketrans("øØłŁđĐħĦı", "oOlLdDhHi")
_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {key: row[max(i - 1, 0) : i] + row[i + 1 : i + 2] for row in _KEYBOARD for i, key in enumerate(row)}


def vary(names: Sequence[str], variant: str, seed: int, *, surnames: bool = False) -> list[str]:
    """Write each name in another form, or leave it as it is where the form does not apply.

    A name's variant depends only on the name and the seed. A single word is taken for a first name
    unless `surnames` is set.
    """
    match variant:
        case "lower":
            return [name.lower() for name in names]
        case "upper":
            return [name.upper() for name in names]
        case "no-accents":
            return [without_accents(name) for name in names]
        case "typo":
            return [_mistyped(name, seed) for name in names]
        case "full-name":
            return [_full_name(name, seed, surnames) for name in names]
        case "double-barrelled":
            return [_double_barrelled(name if surnames else _full_name(name, seed, False), seed) for name in names]
    raise InputError(f"There is no name variant called '{variant}'. Choose from: {', '.join(VARIANTS)}.")


def without_accents(name: str) -> str:
    """Take the marks off Latin letters only: in other scripts a mark is often a vowel or a letter of its own."""
    characters: list[str] = []
    for character in unicodedata.normalize("NFD", name).translate(_STROKES):
        if not (unicodedata.combining(character) and characters and characters[-1].isascii()):
            characters.append(character)
    return unicodedata.normalize("NFC", "".join(characters))


def _mistyped(name: str, seed: int) -> str:
    """Make one slip: a letter doubled, dropped, swapped with the next, or hit on the key beside it.

    Initials are spared, so that the typo does not change the capitals as well.
    """
    places = [i for i in range(1, len(name)) if name[i].isalpha() and name[i - 1] not in " -"]
    slips = [
        [name[:i] + name[i] + name[i:] for i in places],
        [name[:i] + name[i + 1 :] for i in places if len(name) > 3],
        [name[:i] + name[i + 1] + name[i] + name[i + 2 :] for i in places if i + 1 in places],
        [name[:i] + key + name[i + 1 :] for i in places for key in _neighbours(name[i])],
    ]
    changed = [[typo for typo in typos if typo != name] for typos in slips]
    kinds = [typos for typos in changed if typos]
    if not kinds:
        return name
    return _pick(kinds[seeded.number(seed, f"slip {name}") % len(kinds)], seed, f"typo {name}")


def _neighbours(letter: str) -> str:
    keys = _NEIGHBOURS.get(letter.lower(), "")
    return keys.upper() if letter.isupper() else keys


def _full_name(name: str, seed: int, is_surname: bool) -> str:
    if is_surname:
        return f"{_added_name(name, seed, surname=False)} {name}"
    return name if " " in name else f"{name} {_added_name(name, seed, surname=True)}"


def _double_barrelled(name: str, seed: int) -> str:
    return name if "-" in name.rpartition(" ")[2] else f"{name}-{_added_name(name, seed, surname=True)}"


def _added_name(name: str, seed: int, *, surname: bool) -> str:
    """Pick a common first name or surname to join to a name, other than one that it has."""
    parts = name.split()
    return _pick([other for other in _common_names(surname) if other not in parts], seed, f"added {name}")


@cache
def _common_names(surnames: bool) -> list[str]:
    table = associate(census.surnames() if surnames else census.first_names(), Selection())
    # The Census tables run from the commonest name down.
    return table[table["race"].isin(census.MATCHED)].groupby("race").head(ADDED_PER_GROUP)["name"].tolist()


def _pick(options: Sequence[str], seed: int, key: str) -> str:
    return options[seeded.number(seed, key) % len(options)]
