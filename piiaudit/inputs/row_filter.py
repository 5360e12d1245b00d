"""Keeps the rows of a table that meet the user's conditions, each of the form COLUMN=VALUE."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.reading import Control
from piiaudit.inputs.tables import Table

_VALUES_SHOWN = 20
# A column is offered to choose rows by if it has so few values, and they are so short.
_VALUES_OFFERED = 30
_CHARACTERS_OFFERED = 60
_ROWS_TRIED = 1_000


def where_control(frame: pd.DataFrame, conditions: Sequence[str]) -> Control:
    """Make the control that chooses rows. It offers the values of the columns that hold a few labels."""
    options: dict[str, str] = {}
    for column in frame.columns:
        if frame[column].head(_ROWS_TRIED).nunique() > _VALUES_OFFERED:
            continue
        values = [str(value) for value in frame[column].unique()]
        are_few = 1 < len(values) < len(frame) and len(values) <= _VALUES_OFFERED
        if are_few and max(map(len, values)) <= _CHARACTERS_OFFERED:
            options |= {f"{column}={value}": f"{column} is {value or 'empty'}" for value in values}
    return Control("where", "Only the rows where", options, tuple(conditions))


def keep_rows(table: Table, conditions: Sequence[str]) -> Table:
    """Keep the rows that have, in every column that a condition names, one of the values given for that column."""
    if not conditions:
        return table
    values_by_column: dict[str, list[str]] = {}
    for condition in conditions:
        column, value = _split_condition(table, condition)
        values_by_column.setdefault(column, []).append(value)
    matches = [_matching_rows(table, column, values) for column, values in values_by_column.items()]
    frame = table.frame[np.all(matches, axis=0)]
    described = " and ".join(
        f"{quoted(column)} is {' or '.join(map(quoted, values))}" for column, values in values_by_column.items()
    )
    if frame.empty:
        raise InputError(f"{table.source.label} has no row in which {described}. Leave out one of these conditions.")
    note = f"Read only where {described}: {len(frame):,} of {counted(len(table.frame), 'row')}."
    left_out = table.left_out + len(table.frame) - len(frame)
    return replace(table, frame=frame, notes=(*table.notes, note), left_out=left_out)


def _split_condition(table: Table, condition: str) -> tuple[str, str]:
    """Return the column and the value of a condition. Either may hold an equals sign of its own."""
    if "=" not in condition:
        raise InputError(f"{quoted(condition)} does not say which rows to read. Write it as COLUMN=VALUE.")
    for column in table.columns:
        if condition.startswith(f"{column}="):
            return column, condition.removeprefix(f"{column}=")
    heading, _, value = condition.partition("=")
    return table.require(heading.strip()), value


def _matching_rows(table: Table, column: str, values: list[str]) -> np.ndarray:
    """Flag the rows that have one of the values in a column, and refuse a value that no row has."""
    cells = table.frame[column]
    keys = {cell: _comparable(cell) for cell in cells.unique()}
    for value in values:
        if _comparable(value) not in keys.values():
            shown = abridged_list([quoted(cell, 30) for cell in keys], _VALUES_SHOWN)
            raise InputError(
                f"{table.source.label} has no row in which {quoted(column)} is {quoted(value)}. Its values are {shown}."
            )
    wanted = set(map(_comparable, values))
    return np.asarray(cells.isin([cell for cell, key in keys.items() if key in wanted]))


def _comparable(value: str) -> str:
    return " ".join(unicodedata.normalize("NFC", value).casefold().split())
