"""Works out whom the columns tie to each message: people on the list, and others whom only a column names."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from piiaudit.audit.as_written.people_index import Candidates, PeopleIndex, name_key
from piiaudit.audit.as_written.person_columns import PersonColumn
from piiaudit.corpus.name_parts import PersonName, split_name
from piiaudit.inputs.names.contents import words
from piiaudit.messages.metadata import is_an_office, names_in_addresses, role_of

_HOLDS_ORDER = {"ids": 0, "addresses": 1, "names": 2}


@dataclass
class MessageTies:
    """The people whom the columns give for one message. One who is not on the list has a number after its last row."""

    # The message's own person comes first.
    people: list[int] = field(default_factory=list)
    # The rows that a column surely means, which no namesake shares.
    certain: set[int] = field(default_factory=set)
    # Another name of a listed person, such as Bob Lund beside Robert Lund's id, with that person's row.
    aliases: dict[int, int] = field(default_factory=dict)
    # Those whom only a column of staff gives, such as the agent of a ticket.
    staff: tuple[int, ...] = ()
    # Whether the first column gives somebody, and that is nobody on the list.
    has_unknown_person: bool = False


class _Cell(NamedTuple):
    """Whom one cell gives."""

    listed: list[Candidates]
    unlisted_names: list[str]
    holds_names: bool


class Ties:
    """The ties of every message, with the names of the people who are not on the list."""

    def __init__(self, columns: Sequence[PersonColumn], index: PeopleIndex, message_count: int) -> None:
        self._index = index
        self._numbers: dict[str, int] = {}
        self._read_cell = cache(self._read)
        self.unlisted: list[PersonName] = []
        # Columns such as `customer_id` and `customer_name` are about one person, and the surest comes first.
        subjects: dict[frozenset[str], list[PersonColumn]] = {}
        for column in columns:
            subjects.setdefault(column.subject, []).append(column)
        self._subjects = [sorted(same, key=lambda column: _HOLDS_ORDER[column.holds]) for same in subjects.values()]
        self._is_staff = [same[0].gives_others and role_of(same[0].heading) == "staff" for same in self._subjects]
        self.of_message = [self._of(row) for row in range(message_count)]

    def _of(self, row: int) -> MessageTies:
        ties = MessageTies()
        not_staff: list[int] = []
        for columns, is_staff in zip(self._subjects, self._is_staff, strict=True):
            cells = [self._read_cell(column, column.cells[row]) for column in columns]
            earlier = len(ties.people)
            is_listed = self._add(ties, cells)
            if not is_staff:
                not_staff += ties.people[earlier:]
            if columns is self._subjects[0] and not is_listed:
                ties.has_unknown_person = any(column.cells[row].strip() for column in columns)
        ties.people = list(dict.fromkeys(ties.people))
        ties.staff = tuple(person for person in ties.people if person not in not_staff)
        return ties

    def _add(self, ties: MessageTies, cells: list[_Cell]) -> bool:
        """Add the people of the cells that are about one subject. Returns whether any of them is on the list."""
        listed = [candidates for cell in cells for candidates in cell.listed]
        # A name that several share adds nothing to an id.
        if len(listed) > 1 and listed[0].is_certain and all(len(cell.listed) <= 1 for cell in cells):
            listed = [candidates for candidates in listed if candidates.is_certain]
        for rows, is_certain in listed:
            ties.people += rows
            if is_certain:
                ties.certain.update(rows)
        ties.people += self._unlisted_in(cells, ties, listed)
        return bool(listed)

    def _unlisted_in(self, cells: list[_Cell], ties: MessageTies, listed: list[Candidates]) -> list[int]:
        """Number the cells' people who are not on the list. What an address spells out is the last resort."""
        named = [cell for cell in cells if cell.holds_names]
        names = [name for cell in named for name in cell.unlisted_names]
        if not names and not listed:
            names = [name for cell in cells for name in cell.unlisted_names]
        if len(names) == 1 and not any(cell.listed for cell in named):
            self._add_alias(ties, names[0], listed)
        return list(map(self._number_of, names))

    def _add_alias(self, ties: MessageTies, name: str, listed: list[Candidates]) -> None:
        """Take an unlisted name for that of the person whose id stands beside it, if the two have a word in common."""
        if len(listed) != 1 or not listed[0].is_certain:
            return
        row = listed[0].rows[0]
        if not set(words(name)).isdisjoint(words(self._index.people.names[row].written)):
            ties.aliases[self._number_of(name)] = row

    def _read(self, column: PersonColumn, cell: str) -> _Cell:
        listed = []
        names = []
        for value in column.values(cell):
            rows = column.key.rows(value) if column.key else []
            if rows:
                listed += self._index.by_name_among(rows)
            elif column.holds == "names":
                names.append(value)
            elif column.holds == "addresses":
                names += (name.strip() for name in names_in_addresses(value))
        unlisted = []
        for name in names:
            candidates = self._index.named(name)
            if candidates.rows:
                listed.append(candidates)
            elif column.gives_others and words(name) and not is_an_office(name):
                unlisted.append(name)
        return _Cell(listed, unlisted, column.holds == "names")

    def _number_of(self, name: str) -> int:
        key = name_key(name)
        if key not in self._numbers:
            self._numbers[key] = len(self._index.people) + len(self.unlisted)
            self.unlisted.append(split_name(name))
        return self._numbers[key]
