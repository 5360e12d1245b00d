"""Makes a table of a sheet whose header is known, leaving out the rows that are not data."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import numerals
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.reading import IGNORED, Reading
from piiaudit.inputs.sheets import IsHeading, Row, Sheet

TABLE_TYPES = ("csv", "tsv", "txt", "xlsx", "xls", "ods", "json", "jsonl")
TOTAL = re.compile(
    r"(((grand|sub)[ -]?)?totals?|summe|gesamt|insgesamt|totaal|totale)[\s:(=\d.,]*(names|count|rows)?[\s:)\d]*"
    r"|all( other)? (first |last |sur)?names|all others?",
    re.IGNORECASE,
)
_MOST_FURTHER_HEADERS = 2
_DIGIT = re.compile(r"\d")
_RULE = "-–—=_:+"
_REMARK = re.compile(r"(sources?|notes?|released|generated|exported)\s*:|# |\(\d+ rows?\b", re.IGNORECASE)
# The apostrophe that exports put before a cell which a spreadsheet would run as a formula.
_GUARD = re.compile(r"'(?='*\s*[=+\-@＝＋－＠]|'*[\t\r\n])")


@dataclass(frozen=True, eq=False)
class Table:
    """A table's text cells under distinct headings. The frame's index is each row's number in the file."""

    frame: pd.DataFrame
    source: Sheet
    notes: tuple[str, ...] = ()
    # How many rows were titles, totals or remarks, or were ruled out by the user's conditions.
    left_out: int = 0
    reading: Reading = field(default_factory=Reading)

    @property
    def header_row(self) -> int:
        """The number of the header's row, or 0 where the file has none."""
        return self.source.header_row or 0

    @property
    def roles(self) -> dict[str, str]:
        """The heading of each role's column."""
        return {column.role: column.heading for column in self.reading.columns if column.role != IGNORED}

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    def find(self, *aliases: str) -> str | None:
        """Find the column for the earliest alias, whatever its case, spaces and punctuation, or return None."""
        for alias in aliases:
            if alias in self.frame.columns:
                return alias
            for column in self.columns:
                if heading_key(column) == heading_key(alias) != "":
                    return column
        return None

    def require(self, *aliases: str) -> str:
        """Find a column as `find` does, and refuse a table that has none."""
        column = self.find(*aliases)
        if column is None:
            raise self.no_column(aliases[0])
        return column

    def no_column(self, heading: str, advice: str = "") -> InputError:
        """Make the error for a column that is missing, listing those that there are."""
        shown = abridged_list([quoted(column, 30) for column in self.columns], 12)
        problem = f"{self.source.label} has no column {quoted(heading)}. Its columns are {shown}."
        return InputError(f"{problem} {advice}".strip())

    def place_of(self, row: int) -> str:
        """Say where the user finds a row: "row 3", or in JSON "record 3"."""
        return f"{'row' if self.source.keys is None else 'record'} {row}"

    def error(self, row: int, problem: str) -> InputError:
        """Make the error for a problem in one row, saying where the user finds it."""
        return InputError(f"{self.source.label}, {self.place_of(row)}: {problem}")

    def numbers(self, column: str, kind: Literal["count", "share"] | None = None) -> pd.Series:
        """Read a column as numbers, NaN where blank. `kind` helps with 1.234: counts are whole, and shares small."""
        cells = self.frame[column]
        texts = [text for text in cells.unique() if not numerals.is_blank(text)]
        exact = self.source.fractions
        mark = None if kind == "share" else numerals.find_decimal_mark(text for text in texts if text not in exact)
        if mark is None and kind is None and self.source.separator in (",", None):
            # Files with commas between values, JSON and workbooks all write decimal points.
            mark = "."
        values = {}
        for text in texts:
            cell_mark = mark or _likely_decimal_mark(text, kind)
            try:
                values[text] = float(text) if text in exact else numerals.parse_number(text, cell_mark)
                if kind and values[text] < 0:
                    raise ValueError("is below zero")
            except ValueError as error:
                problem = f"{quoted(text)} in column {quoted(column)} {error}. Write a plain number, such as 1234."
                raise self.error(cells.index[cells == text][0], problem) from None
        return cells.map(values).astype(float)


def _likely_decimal_mark(text: str, kind: Literal["count", "share"] | None) -> str | None:
    """Take a share's own comma or point for its decimal mark, and a count's for a mark between thousands."""
    if kind == "share":
        return "," if "," in text else "."
    if kind == "count":
        return "." if "," in text else ","
    return None


def heading_matcher(headings: Iterable[str]) -> IsHeading:
    """Make the test of whether a cell is one of these headings, in any spelling."""
    keys = {heading_key(heading) for heading in headings}
    return lambda cell: len(cell) < 100 and heading_key(cell) in keys


def heading_key(heading: str) -> str:
    """Reduce a heading to what its spellings share: `First_Name`, `first name` and `Firstname` are one."""
    return "".join(character for character in unicodedata.normalize("NFKD", heading).casefold() if character.isalnum())


def heading_words(heading: str) -> list[str]:
    """Split a heading into words, so that `GivenName`, `given_name` and `Given name` have the same."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def build_table(sheet: Sheet, *, exact: bool, long: bool) -> Table:
    """Make a table of a sheet's rows of data.

    Cells are trimmed and their accents composed, unless `exact`. `long` allows any length of cell.
    """
    header, above, rows = _divide(sheet)
    rows, others_left_out = _data_rows(rows, header, exact)
    notes = list(sheet.notes)
    if left_out := above + others_left_out:
        shown = [f"row {number} {quoted(' '.join(cells), 30)}" for number, cells in left_out]
        notes.append(
            f"Left out {counted(len(left_out), 'row')} with a title, total or remark: {abridged_list(shown, 3)}."
        )
    if not rows:
        raise InputError(f"{sheet.label} has a header but no rows below it. Add the data.")
    _check_widths(sheet, header, rows)
    return Table(_frame(sheet, header, rows, exact, long), sheet, tuple(notes), len(left_out))


def filled(cells: Sequence[str]) -> list[str]:
    """Return the cells that hold anything, trimmed."""
    return [text for text in map(str.strip, cells) if text]


def _usual_width(rows: list[Row]) -> int:
    return Counter(len(filled(cells)) for _, cells in rows[:200]).most_common(1)[0][0]


def _divide(sheet: Sheet) -> tuple[Sequence[str], list[Row], list[Row]]:
    """Return the header's cells, the rows above it, and those below."""
    if sheet.keys is not None:
        return sheet.keys, [], sheet.rows
    if not sheet.header_row:
        return [], sheet.rows[: sheet.titles], sheet.rows[sheet.titles :]
    position = next((place for place, (number, _) in enumerate(sheet.rows) if number == sheet.header_row), None)
    if position is None:
        raise InputError(f"{sheet.label}, row {sheet.header_row}: the row is a title, so it cannot be the header.")
    return sheet.rows[position][1], sheet.rows[:position], sheet.rows[position + 1 :]


def _data_rows(rows: list[Row], header: Sequence[str], exact: bool) -> tuple[list[Row], list[Row]]:
    """Separate the data from the totals, repeated headers and footnotes among it."""
    if not rows:
        return [], []
    headings = [cell.casefold() for cell in filled(header)]
    width = _usual_width(rows)
    end = _footnotes_start(rows)
    data: list[Row] = []
    further_headers = _count_further_headers(rows, header)
    left_out = rows[:further_headers]
    # The first cell clears nearly every row, which matters in a million.
    doubtful = set()
    for cell in {cells[0] for _, cells in rows}:
        text = cell.strip()
        if not text.strip(_RULE) or text.casefold() in headings or TOTAL.fullmatch(text):
            doubtful.add(cell)
    for position, row in enumerate(rows[further_headers:], further_headers):
        if position < end and row[1][0] not in doubtful:
            data.append(row)
            continue
        values = filled(row[1])
        if not any(cell.strip(_RULE) for cell in values):
            continue
        is_header = len(values) == len(headings) and [cell.casefold() for cell in values] == headings
        # Free text may begin with anything, so there a full row is always data.
        is_remark = (position >= end or TOTAL.fullmatch(values[0])) and not (exact and len(values) >= width)
        if is_header or is_remark:
            left_out.append(row)
        else:
            data.append(row)
    return data, left_out


def _count_further_headers(rows: list[Row], header: Sequence[str]) -> int:
    """Count the first rows that only put the headings in other words, as the exports of surveys do.

    Such a row repeats two headings or more, and one of those stands above a column of dates, ids or other numbers.
    """
    keys = list(map(heading_key, header))

    def repeats_headings(cells: Sequence[str], below: list[Row]) -> bool:
        pairs = enumerate(zip(keys, cells, strict=False))
        places = [place for place, (key, cell) in pairs if key and key in heading_key(cell) and not _DIGIT.search(cell)]
        columns = ([row[place] for _, row in below if place < len(row)] for place in places)
        return len(places) > 1 and any(values and all(map(_DIGIT.search, values)) for values in columns)

    below = rows[_MOST_FURTHER_HEADERS:][:200] or rows[-1:]
    first_rows = rows[:_MOST_FURTHER_HEADERS]
    return len(list(takewhile(lambda row: repeats_headings(row[1], below), first_rows)))


def _footnotes_start(rows: list[Row]) -> int:
    """Find where the footnotes start: last rows that are marked as remarks, or sparse prose below a gap."""
    width = _usual_width(rows)
    start = len(rows)
    for position in range(len(rows) - 1, 0, -1):
        values = filled(rows[position][1])
        marked = _REMARK.match(values[0]) and (len(values) < width or width == 1)
        words = values[0].split()
        # A long name also has many words, but ends on a capital and has no digits.
        is_prose = len(words) > 4 and not (words[-1].istitle() and words[0].isalpha() and words[-1].isalpha())
        if not marked and not (len(values) < width and is_prose):
            break
        if rows[position][0] > rows[position - 1][0] + 1 or (marked and position == start - 1):
            start = position
    return start


def _check_widths(sheet: Sheet, header: Sequence[str], rows: list[Row]) -> None:
    if not sheet.separator or not header:
        return
    for number, cells in rows:
        if len(cells) > len(header) and filled(cells[len(header) :]):
            raise InputError(
                f"{sheet.label}, row {number}: there are {len(cells)} values under {len(header)} headings. "
                "Put quotation marks round a value that holds the separator, or add the missing heading."
            )


def check_lengths(sheet: Sheet, rows: list[Row]) -> None:
    """Refuse a row that has a value over the limit on the length of a text."""
    for number, cells in rows:
        if max(map(len, cells)) > limits.TEXT_CHARACTERS:
            raise InputError(
                f"{sheet.label}, row {number}: a value is over the limit of {limits.TEXT_CHARACTERS:,} characters. "
                "Shorten or split it."
            )


def _frame(sheet: Sheet, header: Sequence[str], rows: list[Row], exact: bool, long: bool) -> pd.DataFrame:
    width = max(len(header), max(len(cells) for _, cells in rows))
    if width * len(rows) > limits.CELLS:
        raise InputError(f"{sheet.label} is over the limit of {limits.CELLS:,} cells. Delete what is not needed.")
    columns = {}
    for place in range(width):
        cells = [row[place] if place < len(row) else "" for _, row in rows]
        heading = " ".join(_tidy(header[place]).split()) if place < len(header) else sheet.added.get(place)
        distinct = list(set(cells))
        if not heading and not filled(distinct):
            continue
        if not long and max(map(len, distinct)) > limits.TEXT_CHARACTERS:
            check_lengths(sheet, rows)
        heading = heading or f"Column {place + 1}"
        while heading in columns:
            heading = f"{heading} (column {place + 1})"
        if not exact:
            cells = _tidy_column(cells, distinct)
        columns[heading] = pd.Series(cells, dtype=str).array
    return pd.DataFrame(columns, index=np.fromiter((number for number, _ in rows), np.int64, len(rows)))


def unguarded(cell: str) -> str:
    """Remove the apostrophe that our own exports put before a cell which looks like a formula."""
    return cell[1:] if cell[:1] == "'" and _GUARD.match(cell) else cell


def _tidy_column(cells: list[str], distinct: list[str]) -> list[str]:
    """Tidy each distinct value once. Most columns need no change, and are returned as they are."""
    changes = {cell: tidy for cell, tidy in zip(distinct, map(_tidy, distinct), strict=True) if tidy != cell}
    return [changes.get(cell, cell) for cell in cells] if changes else cells


def _tidy(cell: str) -> str:
    return unguarded(unicodedata.normalize("NFC", cell).strip()).strip()
