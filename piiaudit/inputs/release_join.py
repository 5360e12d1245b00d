"""Finds each message's row in a second file of redacted output: by an id that both files have, or by position."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from piiaudit.errors import InputError, Question
from piiaudit.inputs import tables
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.messages.record import THREAD, Messages
from piiaudit.inputs.questions import question

BY_ROW = "rows"

# For each message, the position of its output, or None if it has none.
_Join = list[int | None]


def find_heading(headings: Sequence[str], given: str) -> str | None:
    """Find the heading that the user means, in any spelling, or return None."""
    alike = (heading for heading in headings if tables.heading_key(heading) == tables.heading_key(given) != "")
    return given if given in headings else next(alike, None)


class Joiner:
    """Finds each message's row in a second file."""

    def __init__(self, messages: Messages, texts: Sequence[str], columns: pd.DataFrame, file: str) -> None:
        self._messages = messages
        self._texts = texts
        self._file = file
        self._own = _keys_by_heading(messages.other_columns)
        self._theirs = _keys_by_heading(columns)

    def chosen(self, how: str) -> tuple[str, _Join]:
        """Join as the user asked: by row, or by the second file's column with this heading."""
        heading = find_heading(list(self._theirs), how)
        if heading is None and how == BY_ROW:
            by_row = self._by_row()
            if by_row is None:
                raise self._unequal_counts()
            return BY_ROW, by_row
        if heading is None:
            raise InputError(f"{self._file} has no column {quoted(how)}. Give --redacted-join a heading, or {BY_ROW}.")
        keys = self._theirs[heading]
        partner = find_heading(list(self._own), heading)
        partner = partner or max(self._own, key=lambda own: len(set(self._own[own]) & set(keys)), default=None)
        if partner is None:
            raise InputError(f"The messages have no ids to match {quoted(heading)}. Use --redacted-join {BY_ROW}.")
        return heading, self._by_keys(self._own[partner], keys)

    def best(self) -> tuple[str, _Join]:
        """Join by an id that both files have, or else by row. Asks if the files leave room for doubt."""
        joins = self._joins_by_id()
        if joins:
            heading = max(joins, key=lambda heading: sum(position is not None for position in joins[heading]))
            if any(_disagree(joins[heading], other) for other in joins.values()):
                raise self._question("Its ids join it to the messages in different ways.", list(joins))
            return heading, joins[heading]
        by_row = self._by_row()
        shared = [heading for heading in self._theirs if self._has_same_values(heading)]
        if by_row is None and not shared:
            raise self._unequal_counts()
        if by_row is None or not all(self._agrees(heading, by_row) for heading in shared):
            raise self._question("It has no id for each message, and its rows are not those of the messages.", shared)
        if self._messages.id_column in self._theirs:
            raise self._question(f"Its {quoted(str(self._messages.id_column))} has other ids than the messages.", [])
        return BY_ROW, by_row

    def _joins_by_id(self) -> dict[str, _Join]:
        """Return a join for each column of the second file that holds the ids of the messages."""
        ids = {heading: set(keys) for heading, keys in self._own.items()}
        ids = {heading: keys for heading, keys in ids.items() if len(keys) == len(self._messages.texts)}
        namesakes: dict[str, _Join] = {}
        others: dict[str, _Join] = {}
        for heading, keys in self._theirs.items():
            distinct = set(keys) - {""}
            for own, own_keys in ids.items():
                if 2 * len(distinct & own_keys) > min(len(keys), len(own_keys)):
                    joins = namesakes if tables.heading_key(own) == tables.heading_key(heading) else others
                    joins[heading] = self._by_keys(self._own[own], keys)
        return namesakes or others

    def _by_keys(self, own_keys: Sequence[str], their_keys: Sequence[str]) -> _Join:
        """Join rows with equal keys. Those that share a key go in their order, if both files have equally many."""
        rows: dict[str, list[int]] = defaultdict(list)
        for position, key in enumerate(their_keys):
            rows[key].append(position)
        wanted = Counter(own_keys)
        in_order = {}
        for key, count in wanted.items():
            positions = rows.get(key, [])
            if len(positions) != count:  # messages without text were left out
                positions = [position for position in positions if self._texts[position].strip()]
            if key and len(positions) == count:
                in_order[key] = iter(positions)
        return [next(in_order[key]) if key in in_order else None for key in own_keys]

    def _by_row(self) -> _Join | None:
        """Join by position, or return None if the counts differ. The output may lack the rows without a message."""
        messages = self._messages
        if len(self._texts) == len(messages.texts) + len(messages.empty_positions):
            return list(messages.positions)
        if len(self._texts) == len(messages.texts):
            return list(range(len(self._texts)))
        return None

    def _has_same_values(self, heading: str) -> bool:
        """Tell whether both files have this column, and it was not redacted."""
        if heading not in self._own:
            return False
        own, theirs = set(self._own[heading]), set(self._theirs[heading])
        return len(own) > 1 and (own <= theirs or (len(theirs) > 1 and theirs <= own))

    def _agrees(self, heading: str, join: _Join) -> bool:
        theirs = self._theirs[heading]
        return self._own[heading] == [theirs[position] for position in join if position is not None]

    def _question(self, problem: str, headings: Sequence[str]) -> Question:
        answers = {heading: f"By {quoted(heading)}" for heading in headings}
        if self._by_row() is not None:
            answers[BY_ROW] = "By row"
        return question(self._file, f"{problem} How should it be joined?", "join", answers, flag="--redacted-join")

    def _unequal_counts(self) -> InputError:
        return InputError(
            f"{self._file} has {counted(len(self._texts), 'output')} for "
            f"{counted(len(self._messages.texts), 'message')}, and no id that they share, so they cannot be joined. "
            "Add each message's id to both files."
        )


def _keys_by_heading(columns: pd.DataFrame) -> dict[str, list[str]]:
    """Return the cells of each column as they are compared. The threads that a reader has numbered are no ids."""
    return {
        str(heading): [str(cell).strip() for cell in columns[heading].tolist()]
        for heading in columns
        if heading != THREAD
    }


def _disagree(first: _Join, second: _Join) -> bool:
    return any(None not in (one, other) and one != other for one, other in zip(first, second, strict=True))
