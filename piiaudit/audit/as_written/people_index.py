"""Looks up the people of a list by what a cell says of them: a name, an id or an e-mail address."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from piiaudit.corpus.matcher import NameMatcher
from piiaudit.corpus.name_parts import split_name, titles_around
from piiaudit.corpus.people_list import PeopleList

_WHOLE_NUMBER = re.compile(r"(\d+|\d{1,3}(?:,\d{3})+)(?:[.,]0{1,2})?")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Old exports pad with NUL, and joined files have byte-order marks.
_PADDING = "\x00\ufeff"
# An id or an address may be a household's, but a value that more people share identifies nobody.
_MOST_SHARING = 12


def id_key(cell: str) -> str:
    """Reduce an id or an address to what a spreadsheet leaves of it: 007, 7.0 and " 7" are one, as are C 1 and c1."""
    key = "".join(cell.strip(_PADDING).split()).casefold().removeprefix("'")
    if number := _WHOLE_NUMBER.fullmatch(key):
        return number[1].replace(",", "").lstrip("0") or "0"
    return key


def name_key(name: str) -> str:
    """Reduce a name to its spelling, without case or stray spaces."""
    return " ".join(name.casefold().split())


def _rows_by_key(keys: Iterable[str]) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        if key:
            rows[key].append(row)
    return dict(rows)


class KeyColumn:
    """A column of the list that identifies people, such as an id or an e-mail address."""

    def __init__(self, heading: str, cells: list[str]) -> None:
        self.heading = heading
        self._cells = cells
        self._rows = _rows_by_key(map(id_key, cells))

    def __len__(self) -> int:
        return len(self._rows)

    def shared_with(self, keys: set[str]) -> int:
        """Count the keys, as `id_key` makes them, that the column has too."""
        return len(self._rows.keys() & keys)

    def rows(self, cell: str) -> list[int]:
        """Return the rows that have this value. Where the list has both 007 and 7, the exact spelling decides."""
        rows = self._rows.get(id_key(cell), [])
        if len(rows) > 1:
            rows = [row for row in rows if self._cells[row].strip() == cell.strip()] or rows
        return rows if len(rows) <= _MOST_SHARING else []


class Candidates(NamedTuple):
    """The rows of the list that a cell may mean, and whether it surely means the one."""

    rows: Sequence[int]
    is_certain: bool


NOBODY = Candidates((), is_certain=False)


class PeopleIndex:
    """The people of a list, who go by their rows, with the means to look them up."""

    def __init__(self, people: PeopleList) -> None:
        self.people = people
        self.matcher = NameMatcher(people.names)
        self._by_name = _rows_by_key(name_key(name.written) for name in people.names)

    @cached_property
    def key_columns(self) -> list[KeyColumn]:
        """The list's columns in which most names have a value of their own."""
        columns = []
        for heading in self.people.other_columns:
            cells = self.people.other_columns[heading].tolist()
            names = {name.written for name, cell in zip(self.people.names, cells, strict=True) if cell}
            if names and 2 * len(set(cells) - {""}) >= len(names):
                columns.append(KeyColumn(str(heading), cells))
        return columns

    @cached_property
    def repeated_rows(self) -> int:
        """How many rows only repeat an earlier one, id and all. Without ids, equal rows may be namesakes."""
        if not self.key_columns:
            return 0
        cells = self.people.other_columns
        has_id = (cells[[column.heading for column in self.key_columns]] != "").any(axis="columns")
        names = pd.Series([name.written for name in self.people.names])
        return int((pd.concat([names, cells], axis="columns").duplicated() & has_id).sum())

    def has_name(self, name: str) -> bool:
        """Say whether the list has a name in this very spelling."""
        return name_key(name) in self._by_name

    def named(self, name: str) -> Candidates:
        """Return whom a whole name means, in any spelling and order that the matcher knows."""
        if rows := self._by_name.get(name_key(name)):
            return Candidates(rows[:1], is_certain=len(rows) == 1)
        matches = self.matcher.find(name)
        people = {match.person for match in matches}
        if len(people) != 1:
            return NOBODY
        # Mary Ann Smith is not the list's Ann Smith.
        before, after = titles_around(split_name(name))
        words = list(_WORD.finditer(name, len(before), len(name) - len(after)))
        outer_words = words[:1] + words[-1:]
        if not all(
            any(match.start < word.end() and word.start() < match.end for match in matches) for word in outer_words
        ):
            return NOBODY
        return Candidates(list(people), is_certain=not any(match.ambiguous for match in matches))

    def by_name_among(self, rows: Sequence[int]) -> list[Candidates]:
        """Tell apart, by their names, the people who share an id or an address, as a household does."""
        if len(rows) == 1:
            return [Candidates(rows, is_certain=True)]
        namesakes = _rows_by_key(name_key(self.people.names[row].written) for row in rows)
        return [Candidates([rows[places[0]]], is_certain=len(places) == 1) for places in namesakes.values()]

    def is_in_doubt(self, row: int, ambiguous: bool) -> bool:
        """Say whether a person who is known only by name could as well be a namesake in another group.

        `ambiguous` is whether the matcher saw a namesake, who may be spelt otherwise.
        """
        namesakes = self._by_name[name_key(self.people.names[row].written)]
        if len(namesakes) == 1:
            return ambiguous
        return any(len({labels[namesake] for namesake in namesakes}) > 1 for labels in self._group_labels)

    @cached_property
    def _group_labels(self) -> list[list[str]]:
        return [self.people.groups[attribute].tolist() for attribute in self.people.attributes]
