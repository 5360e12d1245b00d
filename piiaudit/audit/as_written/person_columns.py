"""Finds the columns of a file of messages that say who is in each, by name, by id or by e-mail address."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import pandas as pd

from piiaudit.audit.as_written.people_index import KeyColumn, PeopleIndex, id_key
from piiaudit.audit.setup import NO_COLUMN, MessageSource
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.messages.record import THREAD, Messages
from piiaudit.inputs.names import headings
from piiaudit.inputs.names.contents import Column, has_surname, sample, share
from piiaudit.inputs.questions import question
from piiaudit.inputs.tables import heading_key, heading_words
from piiaudit.messages.metadata import MessageMetadata, role_of

ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
# The heading under which a folder's file names, without their suffixes, can be people's ids.
FILE_NAME = "file name"
# These say what a column gives of a person, and not of whom.
_DETAIL_WORDS = {"id", "no", "nr", "number", "e", "mail", "email", "address", "name", "full"}
_PART_WORDS = {"first", "last", "given", "family", "firstname", "lastname", "forename", "surname"}
_ROLE_ORDER = {"own": 0, "other": 1, "staff": 2}
_LONGEST_CELL = 200
# So many tied messages are searched for their person's name, to tell a column of ids from chance.
_CHECKED = 200
_ENOUGH_TO_RULE_OUT = 30


@dataclass(frozen=True, eq=False)
class PersonColumn:
    """A column of the messages that gives people."""

    heading: str
    cells: Sequence[str]
    holds: Literal["names", "addresses", "ids"]
    # The list's column that has the same ids or addresses, if there is one.
    key: KeyColumn | None = None
    # Whether those whom it gives and who are not on the list are scored as other people.
    gives_others: bool = True

    @property
    def subject(self) -> frozenset[str]:
        """The words that say whom it is about, which `customer_id` and `Customer name` share."""
        return frozenset(heading_words(self.heading)) - _DETAIL_WORDS - _PART_WORDS

    def values(self, cell: str) -> list[str]:
        """Split a cell into its names, addresses or ids."""
        if self.holds == "addresses":
            return ADDRESS.findall(cell)
        if self.holds == "names":
            cell = re.sub(r"[<(\[]?\S+@\S+", "", cell)
        return [value for value in (part.strip(' "\t\r\n') for part in cell.split(";")) if value]


def columns_of(messages: Messages) -> pd.DataFrame:
    """Return the messages' other columns, with each pair of first names and surnames joined as "A+B"."""
    frame = messages.other_columns.drop(columns=THREAD, errors="ignore")
    if messages.labelled_by == "file":
        frame = frame.assign(**{FILE_NAME: [PurePosixPath(label).stem for label in messages.labels]})
    for first, last in _name_pairs(list(frame)):
        frame = frame.assign(**{f"{first}+{last}": frame[first] + " " + frame[last]}).drop(columns=[first, last])
    return frame


def _name_pairs(columns: list[str]) -> list[tuple[str, str]]:
    def by_subject(part: str) -> dict[frozenset[str], str]:
        parsed = {column: headings.parse(" ".join(heading_words(column))) for column in columns}
        return {
            frozenset([*(word for word, meanings in heading.words if part not in meanings), *heading.unknown])
            - _DETAIL_WORDS: column
            for column, heading in parsed.items()
            if heading.has(part)
        }

    firsts, lasts = by_subject("first"), by_subject("last")
    return [(first, lasts[subject]) for subject, first in firsts.items() if lasts.get(subject, first) != first]


def chosen_column(messages: Messages, wanted: str, flag: str) -> pd.Series:
    """Return the column that an option names, or several that are joined as "A+B"."""
    columns = dict(messages.other_columns.items()) | dict(columns_of(messages).items())
    by_key = {heading_key(str(heading)): cells for heading, cells in columns.items()}
    if heading_key(wanted) in by_key:
        return columns.get(wanted, by_key[heading_key(wanted)])
    parts = [heading_key(part) for part in wanted.split("+")]
    if not all(part in by_key for part in parts):
        known = abridged_list([quoted(str(heading), 30) for heading in columns], 12)
        advice = f"Beside the text, they have {known}." if columns else "They have none beside the text."
        raise InputError(f"{flag}: the messages have no column {quoted(wanted)}. {advice}")
    return by_key[parts[0]].str.cat([by_key[part] for part in parts[1:]], sep=" ").rename(wanted)


def holds_addresses(cells: pd.Series) -> bool:
    """Say whether a column holds e-mail addresses, with or without names beside them."""
    return share(_some(cells), ADDRESS.search) > 0.5


def _some(cells: pd.Series) -> list[str]:
    return list(sample(cells[cells != ""]))


def find_person_columns(messages: Messages, index: PeopleIndex, source: MessageSource) -> list[PersonColumn]:
    """Return the columns that give people, with that of each message's own person first.

    Raises a `Question` if a column shares values with the list, and the text does not show whether that is chance.
    """
    frame = columns_of(messages)
    frame = frame[[column for column in frame if share(_some(frame[column]), lambda c: len(c) > _LONGEST_CELL) < 0.5]]
    of_people = {column for column in MessageMetadata(frame, ()).people_columns if _are_surely_people(frame[column])}
    named = [
        chosen_column(messages, wanted, "--other-column")
        for wanted in source.other_columns or ()
        if wanted != NO_COLUMN
    ]
    giving_others = of_people if source.other_columns is None else {str(cells.name) for cells in named}
    chosen = []
    if source.person_column not in (None, NO_COLUMN):
        chosen = _as_chosen(chosen_column(messages, str(source.person_column), "--person-column"), messages, index)
    found = []
    all_columns = dict(frame.items()) | {cells.name: cells for cells in named}
    for heading, cells in all_columns.items():
        if any(column.heading == heading for column in chosen):
            continue
        columns = _by_name_or_address(cells, index, heading in of_people | giving_others, heading in giving_others)
        if not columns and source.person_column is None:
            columns = _by_id(cells, messages, index)
        found += columns
    return chosen + sorted(found, key=lambda column: _ROLE_ORDER[role_of(column.heading)])


def _are_surely_people(cells: pd.Series) -> bool:
    """Rule out single words that are no known names, under a heading such as "Provider" or "Owner".

    To take a company or a team for a person would count it as missed wherever it stands.
    """
    column = Column(str(cells.name), cells.str.strip())
    if holds_addresses(cells) or column.several_words or column.first_names > 0.2 or column.most(has_surname):
        return True
    return not words_of_kind("field", "profession").isdisjoint(heading_words(column.title))


def _by_name_or_address(
    cells: pd.Series, index: PeopleIndex, has_people: bool, gives_others: bool
) -> list[PersonColumn]:
    """Read a column as addresses, as names, or as both, as in "Ada Okafor <ada@example.com>"."""
    heading = str(cells.name)
    if holds_addresses(cells):
        keys = {id_key(address) for cell in cells.unique().tolist() for address in ADDRESS.findall(cell)}
        best = next(iter(_overlapping(index, keys)), None)
        filled = cells.tolist()
        return [
            PersonColumn(heading, filled, "addresses", best, gives_others),
            PersonColumn(heading, filled, "names", None, gives_others),
        ]
    if has_people or share(_some(cells), index.has_name) > 0.5:
        return [PersonColumn(heading, cells.tolist(), "names", None, gives_others)]
    return []


def _overlapping(index: PeopleIndex, keys: set[str]) -> list[KeyColumn]:
    """Return the list's columns that have any of these keys, those with the most first."""
    shared = {column: column.shared_with(keys) for column in index.key_columns}
    return sorted((column for column in shared if shared[column]), key=lambda column: -shared[column])


def _as_chosen(cells: pd.Series, messages: Messages, index: PeopleIndex) -> list[PersonColumn]:
    """Read the column that the user named, which must give somebody who is on the list."""
    heading = str(cells.name)
    if not holds_addresses(cells) and (evidence := _best_evidence(cells, messages, index)):
        return [PersonColumn(heading, cells.tolist(), "ids", evidence.key)]
    columns = _by_name_or_address(cells, index, has_people=True, gives_others=True)
    names = (name for cell in cells.unique().tolist() for name in columns[-1].values(cell))
    if columns[0].key or any(index.named(name).rows for name in names):
        return columns
    identifying = abridged_list([quoted(column.heading) for column in index.key_columns], 8)
    compared = f"their names and with {identifying}" if identifying else "their names, since the list has no ids"
    advice = "Check that both files are from one system, or name another column in --person-column."
    if share(_some(cells), lambda cell: re.fullmatch(r"\d[.,]\d+E\+\d+", cell.strip())) > 0.5:
        advice = "A spreadsheet has rounded the ids, as in 1.23E+11. Export the file again with that column as text."
    raise InputError(
        f"Column {quoted(heading)} of the messages gives nobody who is on the list. It was compared with {compared}. "
        f"{advice}"
    )


@dataclass(frozen=True)
class _Evidence:
    """How well the text bears out that a column of the messages has the same ids as one of the list."""

    key: KeyColumn
    # The share of the column's filled cells that the list has.
    overlap: float
    # Of so many tied messages: those that name their person, and those that name another message's person.
    checked: int
    named: int
    named_by_chance: int


def _best_evidence(cells: pd.Series, messages: Messages, index: PeopleIndex) -> _Evidence | None:
    """Compare a column with each of the list's that shares values with it. Returns None if none does."""
    keys = set(map(id_key, cells.unique().tolist()))
    candidates = [_evidence(cells.tolist(), key, messages, index) for key in _overlapping(index, keys)]

    def strength(evidence: _Evidence) -> tuple[int, bool, float]:
        is_headed_alike = heading_key(evidence.key.heading) == heading_key(str(cells.name))
        return evidence.named - evidence.named_by_chance, is_headed_alike, evidence.overlap

    return max(candidates, key=strength, default=None)


def _evidence(cells: list[str], key: KeyColumn, messages: Messages, index: PeopleIndex) -> _Evidence:
    people = {cell: key.rows(cell) for cell in set(cells)}
    tied = [row for row, cell in enumerate(cells) if people[cell]]
    checked = tied[:: max(1, len(tied) // _CHECKED)]
    own = [people[cells[row]][0] for row in checked]
    distinct = list(dict.fromkeys(own))
    half = len(distinct) // 2
    stranger = dict(zip(distinct, distinct[half:] + distinct[:half], strict=True))

    def names(row: int, person: int) -> bool:
        return any(match.person == person for match in index.matcher.find(messages.texts[row], [person]))

    return _Evidence(
        key,
        overlap=len(tied) / sum(bool(cell.strip()) for cell in cells),
        checked=len(checked),
        named=sum(map(names, checked, own)),
        named_by_chance=sum(map(names, checked, map(stranger.__getitem__, own))) if half else 0,
    )


def _by_id(cells: pd.Series, messages: Messages, index: PeopleIndex) -> list[PersonColumn]:
    """Take a column for the list's ids if its heading or the text shows that. Tickets are numbered 1, 2, 3 too."""
    heading = str(cells.name)
    evidence = _best_evidence(cells, messages, index)
    if evidence is None:
        return []
    column = PersonColumn(heading, cells.tolist(), "ids", evidence.key)
    is_headed_so = role_of(heading) == "own" and heading_key(heading) == heading_key(evidence.key.heading)
    if is_headed_so or evidence.named >= 2 * evidence.named_by_chance + 3 + evidence.checked / 20:
        return [column]
    if not evidence.named:
        return []
    looks_like_chance = evidence.named <= 1.5 * evidence.named_by_chance + 3
    if evidence.overlap < 0.5 or (evidence.checked >= _ENOUGH_TO_RULE_OUT and looks_like_chance):
        return []
    text = (
        f"Column {quoted(heading)} has values that {quoted(evidence.key.heading)} of the list has too, which may be "
        "chance. Does it say whose each message is?"
    )
    raise question("The messages", text, "person_column", {heading: "Yes", NO_COLUMN: "No column of ids does"})
