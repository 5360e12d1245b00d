"""What an export's other columns say of each message: its people, thread, language and kind."""

import re
from collections.abc import Sequence

import pandas as pd

from piiaudit.corpus import template_columns
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted, some
from piiaudit.inputs.message_words import listed
from piiaudit.inputs.messages.record import PEOPLE
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.headings import NAMES
from piiaudit.inputs.names.personal_columns import holds
from piiaudit.inputs.tables import heading_key, heading_words, one_of
from piiaudit.messages import words as lexicon

_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]+)@")


class MessageMetadata:
    """`split` names the columns that results can be split by. None takes those that plainly sort text."""

    def __init__(self, frame: pd.DataFrame, split: Sequence[str] | None) -> None:
        self._frame = frame
        self._people = [column for column in frame if column == PEOPLE or _holds_people(frame[column])]
        self._thread = next(filter(one_of(listed("conversation")), frame), None)
        spoken = next((column for column in frame if template_columns.is_language(column.rpartition(".")[2])), None)
        self.languages, self.notes = template_columns.language_codes(frame[spoken]) if spoken else ([], [])
        others = [column for column in frame if column not in (*self._people, self._thread, spoken)]
        own = one_of(template_columns.OWN)
        self.offered = [
            column
            for column in others
            if not own(column)
            and template_columns.can_split(frame[column])
            and not holds(Column(column, frame[column]), Column("name", frame[column].map(lambda _: "")))
        ]
        usual = [column for column in self.offered if template_columns.sorts_text(frame[column])]
        asked = [column for column in split or () if not template_columns.is_language(column)]
        self.split = usual if split is None else list(dict.fromkeys(map(self._checked, asked)))

    def _checked(self, wanted: str) -> str:
        if found := [column for column in self.offered if heading_key(column) == heading_key(wanted)]:
            return found[0]
        choice = f"Choose from {some(list(map(quoted, self.offered)), 12)}." if self.offered else "This file has none."
        raise InputError(
            f"The results cannot be split by {quoted(wanted)}: that takes a column with 2 to "
            f"{template_columns.MOST_KINDS} short values, none of them people. {choice}"
        )

    def thread(self, row: int) -> str:
        return self._frame[self._thread].iat[row].strip() if self._thread else ""

    def kinds(self, row: int) -> tuple[tuple[str, str], ...]:
        return tuple((column, self._frame[column].iat[row].strip()) for column in self.split)

    def people(self, row: int | None = None) -> list[str]:
        """Those of one message, or of all."""
        columns = (self._frame[column] for column in self._people)
        cells = [cell for column in columns for cell in (column.unique() if row is None else [column.iat[row]])]
        names = [name for cell in cells for name in (*cell.split(";"), *names_in_addresses(cell))]
        # "Acme Support" is nobody.
        return [name for name in names if not any(map(_is_an_office, lexicon.words_of(re.sub(r"\S*@\S*", "", name))))]


def _is_an_office(word: lexicon.Word) -> bool:
    return word.text.lower() in listed("nobody")


def names_in_addresses(text: str) -> list[str]:
    """Ada Okafor, from ada.okafor@example.com."""
    return [re.sub(r"[\W\d_]+", " ", own) for own in _ADDRESS.findall(text) if re.search(r"[a-z][._][a-z]", own, re.I)]


def _holds_people(cells: pd.Series) -> bool:
    column = Column(" ".join(heading_words(str(cells.name))), cells.str.strip())
    if not column.values or column.most(lambda cell: len(cell) > 120):
        return False
    heading, last = column.heading, "".join(heading_words(str(cells.name))[-1:])
    named = heading.has("person", "other", *NAMES) or last in listed("field") or last in ("author", "by")
    if named and not heading.has("group", "thing", "time", "rank") and column.wordy:
        return True
    return (column.several_words and column.people) or column.most(lambda cell: re.search(r"\w@\w", cell))
