"""Stores what was read of a file of names, without the columns that the reading ignored."""

from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import BaseModel

from piiaudit.errors import InputError
from piiaudit.inputs.names.part_columns import PART_COLUMNS
from piiaudit.inputs.names.reading import NameReading
from piiaudit.inputs.names.rows import Rows
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.tables import Table

# An extract keeps its file's name, so it is told by its content.
_START = b'{"piiaudit_extract":'


class _Extract(BaseModel):
    # The format's version.
    piiaudit_extract: Literal[1, 2] = 2
    title: str
    source: str
    notes: tuple[str, ...]
    reading: NameReading
    # The names and the attributes, and then the counts and weights.
    labels: dict[str, list[str]]
    figures: dict[str, list[float | None]]
    # The first names and surnames, where the file has columns for them. Version 1 has none.
    parts: dict[str, list[str]] = {}
    # The cells of the shares, and what it takes to read them as numbers.
    shares: dict[str, list[str]]
    row_numbers: list[int]
    separator: str | None
    fractions: frozenset[str]


def is_extract(path: Path | str) -> bool:
    """Say whether a file is one that `dump` wrote."""
    try:
        with Path(path).open("rb") as file:
            return file.read(len(_START)) == _START
    except OSError:
        return False


def dump(rows: Rows) -> bytes:
    """Write a file's rows as an extract."""
    sheet, frame = rows.table.source, rows.frame
    labels = {column: frame[column].tolist() for column in ("name", *rows.attributes)}
    parts = {column: frame[column].tolist() for column in PART_COLUMNS if column in frame}
    shares = {column: rows.table.frame[column].tolist() for column in rows.shares}
    extract = _Extract(
        title=rows.title,
        source=rows.source,
        notes=rows.notes,
        reading=rows.reading,
        labels=labels,
        figures={column: frame[column].tolist() for column in frame.columns if column not in labels | parts},
        parts=parts,
        shares=shares,
        row_numbers=rows.table.frame.index.tolist(),
        separator=sheet.separator,
        fractions=sheet.fractions & set().union(*shares.values()),
    )
    return extract.model_dump_json().encode()


def load(path: Path | str) -> Rows:
    """Read an extract back into the rows that it was made from."""
    try:
        extract = _Extract.model_validate_json(Path(path).read_bytes())
        frame = pd.DataFrame(extract.labels, dtype=str)
        for column, figures in extract.figures.items():
            frame[column] = pd.array(figures, dtype="int64" if column == "weight" else "float64").to_numpy()
        for column, parts in extract.parts.items():
            frame[column] = pd.array(parts, dtype=str)
        shares = pd.DataFrame(extract.shares, index=extract.row_numbers, dtype=str)
    except (ValueError, TypeError):
        raise InputError(f"What was kept of {Path(path).name} cannot be read. Upload the file again.") from None
    sheet = Sheet(extract.title, [], extract.reading.sheet, extract.separator, fractions=extract.fractions)
    table = Table(shares, sheet)
    attributes = tuple(extract.labels)[1:]
    return Rows(
        extract.title, extract.source, frame, attributes, extract.notes, table, tuple(extract.shares), extract.reading
    )
