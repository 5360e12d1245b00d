"""An export's other columns tell of each message's people, thread, language and kind."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

import pandas as pd

from piiaudit.corpus import template_columns
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.harmless import is_harmless
from piiaudit.inputs.message_words import words_of_kind
from piiaudit.inputs.messages import keys
from piiaudit.inputs.messages.record import RECIPIENTS, SENDER
from piiaudit.inputs.names import headings
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.headings import NAMES
from piiaudit.inputs.names.personal_columns import holds_full_names
from piiaudit.inputs.tables import heading_key, heading_matcher, heading_words
from piiaudit.messages import words as lexicon

_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]+)@")

# Whom a column of people gives: the person whom a message is from or about, those who handle it, or anyone else.
ColumnRole = Literal["own", "staff", "other"]


class MessageMetadata:
    """The metadata answers what an export's other columns say of a message, which goes by its row.

    `split` names the columns that results are to be split by. With None, those are taken that plainly sort text into
    kinds, such as a channel or queue. Their headings and values are passed on, so each that is not known to be
    harmless gets a number in its place.
    """

    def __init__(self, frame: pd.DataFrame, split: Sequence[str] | None) -> None:
        self._frame = frame
        self.people_columns = {column: role_of(column) for column in frame if _holds_people(frame[column])}
        self._thread = next(filter(heading_matcher(words_of_kind("conversation")), frame), None)
        language = next((column for column in frame if template_columns.is_language(column.rpartition(".")[2])), None)
        # A code for each message, if a column has them.
        self.languages: list[str] = []
        self.notes: list[str] = []
        if language:
            self.languages, self.notes = template_columns.language_codes(frame[language])
        others = [column for column in frame if column not in (*self.people_columns, self._thread, language)]
        self.split_choices = [column for column in others if _can_split_by(column, frame[column])]
        self.split = self._choose_split(split)
        # For each of those columns: its heading and each message's value, as they may be passed on.
        self._kinds = dict(map(self._harmless_column, self.split))

    def _harmless_column(self, column: str) -> tuple[str, list[str]]:
        """Return a column's heading and values, with numbers for any that could name somebody, and note which."""
        heading = column
        if not is_harmless(column):
            heading = f"Kept column {self.split.index(column) + 1}"
            place = list(self._frame).index(column) + 1
            self.notes.append(
                f"{quoted(heading)} is column {place} of those beside the text. Its own heading could name somebody."
            )
        cells = self._frame[column].str.strip().tolist()
        doubtful = [value for value in dict.fromkeys(cells) if not is_harmless(value)]
        numbers = {value: f"Value {number}" for number, value in enumerate(doubtful, 1)}
        if numbers:
            key = [f"{quoted(label)} is that of message {cells.index(value) + 1:,}" for value, label in numbers.items()]
            self.notes.append(
                f"In {quoted(heading)}, a value that could name somebody has a number instead: {', '.join(key)}."
            )
        return heading, [numbers.get(value, value) for value in cells]

    def _choose_split(self, requested: Sequence[str] | None) -> list[str]:
        if requested is None:
            return [column for column in self.split_choices if template_columns.is_kind_column(self._frame[column])]
        # Results can always be split by language.
        columns = [self._split_column(name) for name in requested if not template_columns.is_language(name)]
        return list(dict.fromkeys(columns))

    def _split_column(self, wanted: str) -> str:
        for column in self.split_choices:
            if heading_key(column) == heading_key(wanted):
                return column
        if self.split_choices:
            advice = f"Choose from {abridged_list(list(map(quoted, self.split_choices)), 12)}."
        else:
            advice = "This file has none."
        raise InputError(
            f"The results cannot be split by {quoted(wanted)}: that takes a column with 2 to "
            f"{template_columns.MOST_KINDS} short values, none of them people. {advice}"
        )

    def thread(self, row: int) -> str:
        """Return the id of the message's conversation, or "" if no column has one."""
        return self._frame[self._thread].iat[row].strip() if self._thread else ""

    def kinds(self, row: int) -> tuple[tuple[str, str], ...]:
        """Return the message's value in each column that results are split by, with that column's heading."""
        return tuple((heading, values[row]) for heading, values in self._kinds.items())

    def thread_numbers(self, messages: int) -> list[str]:
        """Return a number for the conversation of each of the file's messages, or "". An id could point at a person."""
        if not self._thread:
            return [""] * messages
        ids = self._frame[self._thread].str.strip()
        numbers = pd.factorize(ids.where(ids != ""))[0]
        return [str(number + 1) if number >= 0 else "" for number in numbers.tolist()]

    def all_kinds(self, messages: int) -> list[tuple[tuple[str, str], ...]]:
        """Return what `kinds` does, for each of the file's messages."""
        if not self.split:
            return [()] * messages
        rows = list(zip(*self._kinds.values(), strict=True))
        kinds = {values: tuple(zip(self._kinds, values, strict=True)) for values in set(rows)}
        return [kinds[values] for values in rows]

    def people_of(self, row: int) -> list[str]:
        """Return the names that the other columns give for one message."""
        return _names_in_cells(self._frame[column].iat[row] for column in self.people_columns)

    def own_people_of(self, row: int) -> list[str]:
        """Return the names of the person whom one message is from or about, such as its requester or patient."""
        return self._people_in_role(row, "own")

    def staff_of(self, row: int) -> list[str]:
        """Return the names of those who handle one message, such as its agent or clinician."""
        return self._people_in_role(row, "staff")

    def _people_in_role(self, row: int, wanted: ColumnRole) -> list[str]:
        columns = [column for column, role in self.people_columns.items() if role == wanted]
        return _names_in_cells(self._frame[column].iat[row] for column in columns)

    def all_people(self) -> list[str]:
        """Return the names that the other columns give for any message."""
        return _names_in_cells(cell for column in self.people_columns for cell in self._frame[column].unique())


def role_of(heading: str) -> ColumnRole:
    """Say by its heading whom a column of names, ids or addresses gives. A bare "Name" is the message's own person."""
    if keys.is_name_beside_message(heading):
        return "own"
    words = set(heading_words(heading))
    if words & words_of_kind("staff"):  # first, because of "Customer service agent"
        return "staff"
    parsed = headings.parse(" ".join(heading_words(heading)))
    if parsed.has("other"):
        return "other"
    if words & words_of_kind("own") or parsed.only(*NAMES) or words <= {"e", "mail", "email", "address"}:
        return "own"
    return "other"


def _can_split_by(heading: str, cells: pd.Series) -> bool:
    """Say whether a column has a few short values that are nothing personal, and may go into a file of templates."""
    is_reserved = heading_matcher(template_columns.GENERATED_COLUMNS)
    if is_reserved(heading) or not template_columns.can_split(cells):
        return False
    return not template_columns.holds_personal_data(cells)


def _names_in_cells(cells: Iterable[str]) -> list[str]:
    names = [name for cell in cells for name in (*cell.split(";"), *names_in_addresses(cell))]
    return [name for name in names if not is_an_office(name)]


def is_an_office(name: str) -> bool:
    """Recognise a name such as "Acme Support", which is nobody's."""
    without_addresses = re.sub(r"\S*@\S*", "", name)
    return any(word.text.lower() in words_of_kind("nobody") for word in lexicon.words_of(without_addresses))


def names_in_addresses(text: str) -> list[str]:
    """Return the names that a text's email addresses spell out: "ada okafor" for ada.okafor@example.com."""
    local_parts = [part for part in _ADDRESS.findall(text) if re.search(r"[a-z][._][a-z]", part, re.I)]
    return [re.sub(r"[\W\d_]+", " ", part) for part in local_parts]


def _holds_people(cells: pd.Series) -> bool:
    column = Column(" ".join(heading_words(keys.tail_of(str(cells.name)))), cells.str.strip())
    if cells.name in (SENDER, RECIPIENTS) and column.most(lambda cell: re.search(r"[^\W\d_]{2}", cell)):
        return True  # a mail's headers, which may list many
    if not column.values or column.most(lambda cell: len(cell) > 120):
        return False
    heading = column.heading
    last_word = "".join(heading_words(str(cells.name))[-1:])
    is_headed_as_people = (
        heading.has("person", "other", *NAMES)
        or last_word in words_of_kind("field", "profession")
        or last_word in ("author", "by")
        # A provider may as well be a company, and an operator a network.
        or (last_word in words_of_kind("own", "staff") and column.first_names > 0.2)
    )
    is_about_a_thing = heading.has("group", "thing", "time", "rank") or keys.is_name_of_thing(str(cells.name))
    if is_headed_as_people and not is_about_a_thing and column.wordy:
        return True
    return holds_full_names(column) or column.most(lambda cell: re.search(r"\w@\w", cell))
