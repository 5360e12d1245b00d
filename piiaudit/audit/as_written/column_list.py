"""Makes the list of people from the messages' own columns, where the user has no other."""

from collections.abc import Sequence

import pandas as pd

from piiaudit.audit.as_written.people_index import KeyColumn, name_key
from piiaudit.audit.as_written.person_columns import PersonColumn, chosen_column, columns_of, holds_addresses
from piiaudit.audit.setup import NO_COLUMN
from piiaudit.corpus.name_files import rows_from
from piiaudit.corpus.people_list import PeopleList, people_list
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.names.contents import Column, words
from piiaudit.inputs.names.rows import find_attribute, is_gender, is_race
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.sources import DecodedFile
from piiaudit.messages.metadata import MessageMetadata, is_an_office, role_of

_NUMBER = "person number"
_GIVE_A_LIST = "Give a list of the people in --names"


def list_from_column(
    messages: Messages, title: str, wanted: str | None, groupings: Sequence[str] | None
) -> tuple[PeopleList, PersonColumn]:
    """Return the people of a column of names, and a column that ties each message to its person among them.

    Their groups are in the columns that `groupings` names, or else in those of race and gender. Rows with one name
    are one person, unless their groups or an id beside the name differ.
    """
    names = _names_column(messages, title, wanted)
    heading = str(names.name)
    groups = _group_columns(messages.other_columns, groupings)
    details = [cells.str.strip().tolist() for cells in (*groups, *_ids_beside(heading, messages))]
    numbers: dict[tuple[str, ...], str] = {}
    rows = [[heading, *(str(cells.name) for cells in groups), _NUMBER]]
    cells = []
    for name, *values in zip(names.tolist(), *details, strict=True):
        person = (name_key(name), *map(str.casefold, values))
        if person not in numbers:
            numbers[person] = f"P{len(rows)}" if words(name) and not _is_nobody(name) else ""
            if numbers[person]:
                rows.append([name, *values[: len(groups)], numbers[person]])
        cells.append(numbers[person])
    if len(rows) == 1:
        raise InputError(f"Column {quoted(heading)} of {title} holds no names. {_GIVE_A_LIST}.")
    sheet = Sheet(title, list(enumerate(rows, 1)))
    columns = ReadingOptions(
        header_row=1, name=heading, groups=tuple(rows[0][1:-1]), count="", shares=(), sections=False
    )
    people = people_list(rows_from(DecodedFile(title, "", [sheet]), columns))
    return people, PersonColumn(heading, cells, "ids", KeyColumn(heading, people.other_columns[_NUMBER].tolist()))


def _is_nobody(name: str) -> bool:
    """Recognise a filler such as "Unknown customer", and not somebody whose surname is Friend."""
    return all(map(is_an_office, name.split()))


def _names_column(messages: Messages, title: str, wanted: str | None) -> pd.Series:
    if wanted not in (None, NO_COLUMN):
        cells = chosen_column(messages, str(wanted), "--person-column")
        if not Column("", cells.str.strip()).most(lambda cell: not any(sign.isdigit() or sign == "@" for sign in cell)):
            raise InputError(
                f"Column {quoted(str(wanted))} of {title} holds no names. {_GIVE_A_LIST}, with that column."
            )
        return cells
    frame = columns_of(messages)
    roles = MessageMetadata(frame, ()).people_columns
    roles = {column: role for column, role in roles.items() if not holds_addresses(frame[column])}
    if not roles or wanted == NO_COLUMN:
        raise InputError(
            f"Nothing says whom to look for in {title}, which has no annotations and no column of names. "
            f"{_GIVE_A_LIST}, or name their column in --person-column."
        )
    own = [column for column, role in roles.items() if role == "own"]
    if len(own) == 1:
        return frame[own[0]]
    answers = {column: quoted(column) for column in own or roles}
    raise question(title, "There is no list of people. Which column names those to audit?", "person_column", answers)


def _group_columns(frame: pd.DataFrame, groupings: Sequence[str] | None) -> list[pd.Series]:
    if groupings is None:
        own = [column for column in frame if role_of(column) != "staff"]
        return [frame[column] for column in own if is_race(column) or is_gender(column)]
    wanted = (part.strip() for by in groupings for part in by.split("+"))
    found = dict.fromkeys(find_attribute(tuple(frame), part) for part in wanted)
    return [frame[column] for column in found if column]


def _ids_beside(heading: str, messages: Messages) -> list[pd.Series]:
    """Return the columns such as `patient_id` beside `patient_name`."""
    subject = PersonColumn(heading, (), "names").subject
    return [
        cells
        for column, cells in messages.other_columns.items()
        if subject and PersonColumn(str(column), (), "ids").subject == subject and cells.str.contains(r"\d").all()
    ]
