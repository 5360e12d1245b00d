"""Tables as CSV and Excel files in which users' text is never a formula."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from piiaudit import paths

# A leading apostrophe makes a spreadsheet show the cell as text. Our own reader takes it off again.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_EXCEL_ROWS = 1_048_575


def _guard(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _guarded(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns=_guard)
    for position, (_, column) in enumerate(list(table.items())):
        if not pd.api.types.is_numeric_dtype(column) and any(_guard(value) is not value for value in column.unique()):
            table.isetitem(position, column.astype(object).map(_guard))
    return table


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    return str(_guarded(table).to_csv(index=False, header=header, lineterminator="\n"))


def to_csv(table: pd.DataFrame) -> bytes:
    """For a download. The byte-order mark makes Excel read accents rightly."""
    return csv_text(table).encode("utf-8-sig")


def write_csv(path: Path, pages: Iterable[pd.DataFrame]) -> None:
    """For programs: plain UTF-8."""
    with paths.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for index, page in enumerate(pages):
            file.write(csv_text(page, header=index == 0))


def to_excel(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(value: object, *, bold: bool = False) -> object:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"  # openpyxl would take a leading "=" for a formula
        if bold:
            text.font = Font(bold=True)
        return text

    workbook = Workbook(write_only=True)
    for title, table in sheets.items():
        for start in range(0, max(1, len(table)), _EXCEL_ROWS):
            sheet = workbook.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", title)[:30])
            sheet.freeze_panes = "A2"
            for position, (heading, column) in enumerate(table.head(200).items(), 1):
                longest = max(len(str(value)) for value in (heading, *column))
                sheet.column_dimensions[get_column_letter(position)].width = min(60, longest + 2)
            sheet.append([cell(str(heading), bold=True) for heading in table.columns])
            for row in table.iloc[start : start + _EXCEL_ROWS].astype(object).itertuples(index=False):
                sheet.append([cell(value) for value in row])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
