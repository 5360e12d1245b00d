"""Reads which part of each name is the first name and which the surname, from a list's own columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from piiaudit.inputs.names import headings, people
from piiaudit.inputs.names.cells import tidied
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.tables import Table

# The columns of a name table that hold the parts. No attribute has a plus sign, so they cannot clash with one.
GIVEN = "name+given"
FAMILY = "name+family"
PART_COLUMNS = (GIVEN, FAMILY)


@dataclass(frozen=True)
class PartColumns:
    """The headings of the columns that make the first name, and of those that make the surname."""

    given: tuple[str, ...] = ()
    family: tuple[str, ...] = ()

    @property
    def headings(self) -> tuple[str, ...]:
        """The headings of both parts."""
        return self.given + self.family


def find_part_columns(name: Sequence[Column], unused: Sequence[Column]) -> PartColumns:
    """Find the columns of the parts: among those that are joined into the name, or else beside a whole name."""
    if len(name) > 1:
        return _among_joined([column.title for column in name])
    given, family = people.parts_beside(name[0], list(unused))
    return PartColumns(tuple(column.title for column in given), tuple(column.title for column in family))


def _among_joined(titles: list[str]) -> PartColumns:
    """Sort joined columns by their headings. Where those are silent, the first name stands first."""

    def headed(*meanings: str) -> list[str]:
        return [title for title in titles if headings.parse(title).has(*meanings)]

    given, family, particles = headed("first"), headed("last"), headed("particle")
    # Middle names and titles belong to neither part.
    silent = [title for title in titles if title not in headed("first", "last", "particle", "alias")]
    silent = [title for title in silent if title.casefold() not in ("title", "prefix", "suffix", "salutation")]
    if not given:
        given, silent = silent[:1], silent[1:]
    if not family:
        family = silent[-1:]
    surname = [title for title in family if title not in particles]
    return PartColumns(tuple(title for title in given if title not in family)[:1], (*particles, *surname))


def read_parts(table: Table, columns: PartColumns, names: pd.Series) -> dict[str, list[str]]:
    """Return the `PART_COLUMNS` of these names, or nothing if the list has no columns for them.

    A part is spelt as in the name. One that is not in the name, such as Robert beside Bob Ames, is left empty.
    """
    if not columns.headings:
        return {}
    written = names.tolist()
    parts = {}
    for part, titles in ((GIVEN, columns.given), (FAMILY, columns.family)):
        cells = [table.frame[title].tolist() for title in titles] or [[""] * len(written)]
        parts[part] = [_as_spelt_in(name, row) for name, *row in zip(written, *cells, strict=True)]
    return parts


def _as_spelt_in(name: str, cells: list[str]) -> str:
    """Join a part's cells, each as the name spells it. The name's capitals or accents may have been repaired."""
    spelt = []
    for cell in filter(None, cells):
        if cell in name:
            spelt.append(cell)
            continue
        wanted = _lower(tidied(cell))
        start = _lower(name).find(wanted)
        if start >= 0:
            spelt.append(name[start : start + len(wanted)])
    return " ".join(spelt)


def _lower(text: str) -> str:
    """Put text into lower case without changing its length, which İ alone would do."""
    return text.replace("İ", "i").lower()
