"""Writes tables as CSV and Excel files in which users' text is never a formula."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from piiaudit import paths

# A leading apostrophe makes a spreadsheet show the cell as text. Our own reader takes it off again.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MOST_EXCEL_ROWS = 1_048_575
# In UTF-16 units, of which a character may take two.
_LONGEST_CELL = 32_767
_FORBIDDEN_IN_SHEET_TITLE = re.compile(r"[\\/*?:\[\]]")


def _looks_like_formula(value: object) -> bool:
    return isinstance(value, str) and _FORMULA.match(value) is not None


def _escape_formula(value: object) -> object:
    return f"'{value}" if _looks_like_formula(value) else value


def _escape_formulas(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns=_escape_formula)
    for position, (_, column) in enumerate(list(table.items())):
        if pd.api.types.is_numeric_dtype(column):
            continue
        if any(_looks_like_formula(value) for value in column.unique()):
            table.isetitem(position, column.astype(object).map(_escape_formula))
    return table


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """Return the table as CSV, with an apostrophe before each cell that a spreadsheet would run."""
    return str(_escape_formulas(table).to_csv(index=False, header=header, lineterminator="\n"))


def to_csv(table: pd.DataFrame) -> bytes:
    """Return a CSV file for a download. Its byte-order mark makes Excel read accents rightly."""
    return csv_text(table).encode("utf-8-sig")


def write_csv(path: Path, pages: Iterable[pd.DataFrame]) -> None:
    """Write a table that comes in pages to one CSV file for programs, in plain UTF-8."""
    with paths.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for index, page in enumerate(pages):
            file.write(csv_text(page, header=index == 0))


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """Return a workbook with a sheet for each table. A table that is too long for one sheet goes on over more."""
    from openpyxl import Workbook

    workbook = Workbook(write_only=True)
    for title, table in sheets.items():
        for first_row in range(0, max(1, len(table)), _MOST_EXCEL_ROWS):
            sheet = workbook.create_sheet(_FORBIDDEN_IN_SHEET_TITLE.sub(" ", title)[:30])
            sheet.freeze_panes = "A2"
            _fit_column_widths(sheet, table)
            _append_table(sheet, table.iloc[first_row : first_row + _MOST_EXCEL_ROWS])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def _fit_column_widths(sheet: Any, table: pd.DataFrame) -> None:
    from openpyxl.utils import get_column_letter

    for position, (heading, column) in enumerate(table.head(200).items(), start=1):
        longest = max(len(str(value)) for value in (heading, *column))
        sheet.column_dimensions[get_column_letter(position)].width = min(60, longest + 2)


def _append_table(sheet: Any, table: pd.DataFrame) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Font

    def cell(value: object, *, bold: bool = False) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        if len(value.encode("utf-16-le", "surrogatepass")) > 2 * _LONGEST_CELL:
            value = value[: _LONGEST_CELL // 2 - 50] + " … (cut to fit the cell)"
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"  # openpyxl would take a leading "=" for a formula
        if bold:
            text.font = Font(bold=True)
        return text

    sheet.append([cell(str(heading), bold=True) for heading in table.columns])
    for row in table.astype(object).itertuples(index=False):
        sheet.append([cell(value) for value in row])
