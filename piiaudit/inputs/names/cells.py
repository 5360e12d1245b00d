"""Turns a table's cells into names as a person would write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import ftfy
import pandas as pd

from piiaudit import limits
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.tables import Table

# Zero-width joiners are not among these: Persian and Indic names need them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
# Most names are like this, and need no closer look.
_LETTER = "A-Za-zÀÁÆ-ÖØ-áã-öø-āă-ž"
_PLAIN = f"[{_LETTER}][0-9{_LETTER}'’,.-]{{0,30}}(?: [0-9{_LETTER}'’,.-]{{1,30}}){{0,4}}"
# Excel makes MuÃ±oz of Muñoz when it takes UTF-8 for Windows-1252, and saves it so.
_GARBLED = re.compile("[ÂÃÄÅĂ][\x80-\xbf\u2020-\u203a€™]|â€")
_BULLET = re.compile(r"(?:[-*•·–]|\d{1,6}[.)])\s+")
_FAULTS = {
    re.compile(
        "\n"
    ): "runs over several lines. Put each name on a row of its own, and check for a stray quotation mark",
    re.compile("[\x00-\x08\x0e-\x1f\x7f]"): "holds a control character. Type it again",
    re.compile("\ufffd"): "lost a letter when the file was saved. Type it again and save as CSV UTF-8",
    re.compile(r"^#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)$"): "is a spreadsheet's error. Correct or delete the row",
}
_ANY_FAULT = re.compile("|".join(pattern.pattern for pattern in _FAULTS))
# With this many names both in capitals and not, the case is an accident of the export, as in New York's file.
_CASE_TWINS = 20


def clean_names(
    table: Table, parts: Sequence[str], capitalise: bool | None, has_counts: bool, notes: list[str]
) -> pd.Series:
    """Join each row's `parts` into a tidy name, or "" where it has none. What is changed goes into `notes`."""
    cells = table.frame[parts[0]]
    for part in parts[1:]:
        cells = (cells + " " + table.frame[part].array).str.strip()
    names = _tidied_names(table, cells, notes)
    capitals = names[names.str.isupper().to_numpy(bool)]
    if capitals.empty:
        return names
    if capitalise is None:
        capitalise = _capitals_are_incidental(set(names.tolist()), has_counts)
    if not capitalise:
        return names
    spellings = _usual_spellings(names)
    example = capitals.iloc[0]
    notes.append(
        f"Names in capitals are written the usual way ({quoted(example)} as {quoted(spellings[example])}), "
        "because maskers treat capitals differently."
    )
    return _respelt(names, spellings)


def _tidied_names(table: Table, cells: pd.Series, notes: list[str]) -> pd.Series:
    """Tidy the cells that are not plainly in order, and refuse one that cannot be a name. Adds to `notes`."""
    plain = cells.str.fullmatch(_PLAIN).to_numpy(bool)
    distinct = [cell for cell in cells[~plain].unique().tolist() if cell]
    is_list = len(distinct) > 1 and not plain.any() and all(map(_BULLET.match, distinct))
    names = {}
    for cell in distinct:
        if problem := _problem(cell):
            raise table.error(cells.index[cells == cell][0], f"the name {quoted(cell)} {problem}.")
        names[cell] = tidied(_BULLET.sub("", cell, count=1) if is_list else cell)
    changed = {cell: name for cell, name in names.items() if cell != name}
    if lost := [quoted(name) for name in names.values() if "?" in name]:
        notes.append(
            f"A “?” may stand for a letter lost in saving: {abridged_list(lost, 3)}. Save as CSV UTF-8 to keep them."
        )
    if garbled := [f"{quoted(cell)} as {quoted(name)}" for cell, name in changed.items() if _GARBLED.search(cell)]:
        notes.append(f"Accents that an earlier saving garbled were repaired: {abridged_list(garbled, 3)}.")
    return _respelt(cells, changed) if changed else cells


def _respelt(names: pd.Series, spellings: dict[str, str]) -> pd.Series:
    return pd.Series([spellings.get(name, name) for name in names.tolist()], names.index, dtype=str)


def tidied(cell: str) -> str:
    """Repair a cell's garbled accents, and take out its invisible characters and doubled spaces."""
    text = _INVISIBLE.sub("", ftfy.fix_encoding(cell) if _GARBLED.search(cell) else cell)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _problem(cell: str) -> str | None:
    if len(cell) > limits.NAME_CHARACTERS:
        return f"is over the limit of {limits.NAME_CHARACTERS} characters. Check that this column holds names"
    if not _ANY_FAULT.search(cell):
        return None
    return next(problem for pattern, problem in _FAULTS.items() if pattern.search(cell))


def _capitals_are_incidental(names: set[str], has_counts: bool) -> bool:
    capitals = {name.casefold() for name in names if name.isupper()}
    others = [name.casefold() for name in names if name != name.upper()]
    if has_counts and len(capitals.intersection(others)) >= _CASE_TWINS:
        return True
    # Initials such as AJ say nothing about how the file was made.
    return sum(len(name) > 3 for name in capitals) > max(1, 9 * len(others))


def _usual_spellings(names: pd.Series) -> dict[str, str]:
    """Choose one spelling for names that differ only in case: the plain one, unless the file has only McKay."""
    uses = Counter(names.tolist())
    usual: dict[str, str] = {}
    for name, _ in uses.most_common():
        if not name.isupper():
            usual.setdefault(name.casefold(), name)
    plain = {name: _capitalised(name) for name in uses}
    usual |= {name.casefold(): name for name in uses if name == plain[name]}
    return {name: usual.get(name.casefold(), plain[name]) for name in uses}


def _capitalised(name: str) -> str:
    """Write O'BRIEN as O'Brien and MARY-JANE as Mary-Jane, but AMAR'E as Amar'e."""
    if name.isascii() and name.replace(" ", "").isalpha():
        return name.title()
    words = re.sub(r"[^\s.-]+", lambda word: word[0].capitalize(), name)
    return re.sub(r"\b([ODL]['’])(\w{2})", lambda match: match[1] + match[2].capitalize(), words)
