"""Picks the cells of the chosen columns that are messages: not the empty ones, the repeats or the boilerplate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from piiaudit.inputs.messages import keys
from piiaudit.inputs.messages.text_choice import TextChoice, are_repeated
from piiaudit.inputs.messages.text_columns import ExportColumn, words_in
from piiaudit.inputs.nested.paths import last_key

_INSTRUCTING_ROLES = ("system", "developer")


@dataclass(frozen=True, eq=False)
class Selection:
    """The records whose cells in one column are messages."""

    column: ExportColumn
    rows: np.ndarray
    # How many cells were left out for repeating a message in another column, and for being the same instruction.
    repeats: int = 0
    instructions: int = 0


def select_all(columns: Sequence[ExportColumn]) -> list[Selection]:
    """Take every cell, the empty ones too."""
    return [Selection(column, np.arange(len(column.cells))) for column in columns]


def select_messages(choice: TextChoice, outputs: Mapping[ExportColumn, ExportColumn]) -> list[Selection]:
    """Take each message once. An empty one is kept if it has redacted output, which must not go unnoticed."""

    @cache
    def words(column: ExportColumn, row: int) -> tuple[str, ...]:
        return words_in(cells[column][row])

    cells = {column: column.cells.tolist() for column in choice.read} if len(choice.read) > 1 else {}
    selections = []
    for column in choice.read:
        is_repeat = np.zeros(len(column.cells), bool)
        if choice.copies.get(column) in choice.read:
            is_repeat = column.is_filled & choice.copies[column].is_filled
        for other in choice.read:
            is_transcript = keys.is_transcript(column.path) and other.level is not column.level
            for row, other_row in _rows_to_compare(column, other, choice):
                is_repeat[row] |= _repeats(words(column, row), words(other, other_row), is_transcript)
        is_instruction = _is_constant_instruction(column)
        is_kept = column.is_filled & ~is_repeat & ~is_instruction
        if column in outputs:
            is_kept |= outputs[column].is_filled & ~column.is_filled
        selections.append(Selection(column, np.flatnonzero(is_kept), int(is_repeat.sum()), int(is_instruction.sum())))
    return selections


def _repeats(words: tuple[str, ...], other_words: tuple[str, ...], is_transcript: bool) -> bool:
    """Say whether a text is another one again. The transcript of a conversation need only contain the turn."""
    if not other_words:
        return False
    return " ".join(other_words) in " ".join(words) if is_transcript else words == other_words


def _rows_to_compare(column: ExportColumn, other: ExportColumn, choice: TextChoice) -> list[tuple[int, int]]:
    """Pair each cell with those of another column that it may repeat. Of two equal texts, one is kept.

    That is the earlier in one record. A conversation's own text, such as its description, gives way to its first or
    last message, which has an author.
    """
    if column.level is other.level:
        is_later = choice.read.index(column) > choice.read.index(other)
        if not is_later or are_repeated(column, other) or choice.copies.get(other) is column:
            return []
        return [(row, row) for row in np.flatnonzero(column.is_filled & other.is_filled).tolist()]
    other_rows = np.flatnonzero(other.is_filled)
    rows = dict(other.level.lineage(other_rows)).get(column.level)
    if rows is None:
        return []
    is_first_or_last = (np.diff(rows, prepend=-1) != 0) | (np.diff(rows, append=-1) != 0)
    compared = is_first_or_last & column.is_filled[rows]
    return list(zip(rows[compared].tolist(), other_rows[compared].tolist(), strict=True))


def _is_constant_instruction(column: ExportColumn) -> np.ndarray:
    """Flag a chat's system prompts if they are all the same. Those that differ may name their users."""
    frame = column.level.frame
    role = column.path.removesuffix(last_key(column.path)) + "role"
    if role in frame:
        is_instruction = np.asarray(frame[role].isin(_INSTRUCTING_ROLES)) & column.is_filled
        if 1 < is_instruction.sum() < column.count and column.cells[is_instruction].nunique() == 1:
            return is_instruction
    return np.zeros(len(frame), bool)
