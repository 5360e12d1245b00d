"""From a table's cells to names as a person would write them."""

import re
import unicodedata
from collections import Counter

import pandas as pd

from piiaudit import limits
from piiaudit.corpus.name_files.columns import Columns
from piiaudit.reading.files import quoted, some
from piiaudit.reading.tables import Table

# Zero-width joiners are not among these: Persian and Indic names need them.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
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


def clean_names(table: Table, columns: Columns) -> tuple[pd.Series, list[str]]:
    """Each row's name, "" where it has none; and notes."""
    cells = table.frame[columns.name]
    if columns.last_name:
        cells = (cells + " " + table.frame[columns.last_name].to_numpy()).str.strip()
    distinct = [cell for cell in cells.unique().tolist() if cell]
    is_list = len(distinct) > 1 and all(map(_BULLET.match, distinct))
    names = {"": ""}
    for cell in distinct:
        if problem := _problem(cell):
            raise table.error(cells.index[cells == cell][0], f"the name {quoted(cell)} {problem}.")
        name = _INVISIBLE.sub("", _BULLET.sub("", cell, count=1) if is_list else cell)
        names[cell] = unicodedata.normalize("NFC", " ".join(name.split()))
    cells = cells.map(names)

    notes = []
    if lost := [quoted(name) for name in names.values() if "?" in name]:
        notes.append(f"A “?” may stand for a letter lost in saving: {some(lost, 3)}. Save as CSV UTF-8 to keep them.")
    capitalise = columns.capitalise
    if capitalise is None:
        capitalise = _capitals_are_incidental(set(names.values()), bool(columns.count))
    if capitalise and (example := next((name for name in names.values() if name.isupper()), None)):
        spellings = _usual_spellings(cells)
        notes.append(
            f"Names in capitals are written the usual way ({quoted(example)} as {quoted(spellings[example])}), "
            "because maskers treat capitals differently."
        )
        cells = cells.map(spellings)
    return cells, notes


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
    """One spelling for names that differ only in case: the plain one, unless the file knows only a McKay."""
    uses = Counter(names.tolist())
    usual: dict[str, str] = {}
    for name, _ in uses.most_common():
        if not name.isupper():
            usual.setdefault(name.casefold(), name)
    plain = {name: _capitalised(name) for name in uses}
    usual |= {name.casefold(): name for name in uses if name == plain[name]}
    return {name: usual.get(name.casefold(), plain[name]) for name in uses}


def _capitalised(name: str) -> str:
    """O'BRIEN is O'Brien and MARY-JANE is Mary-Jane, but AMAR'E is Amar'e."""
    words = re.sub(r"[^\s.-]+", lambda word: word[0].capitalize(), name)
    return re.sub(r"\b([ODL]['’])(\w{2})", lambda match: match[1] + match[2].capitalize(), words)
