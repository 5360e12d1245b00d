"""The cells of an XLSX workbook, as the text that the user sees in them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.reading.files import SAVE_AS

_LAST_ROW = 1_048_576
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')


def read_workbook(data: bytes, file: str) -> list[tuple[str, list[tuple[int, list[str]]]]]:
    """Each visible sheet's name and numbered rows."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            _check(archive, file)
            # openpyxl warns of every style and extension that it does not keep.
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            sheets, cells = [], 0
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                rows = []
                for number, row in _rows(sheet, archive):
                    cells += len(row)
                    if cells > limits.CELLS or number > _LAST_ROW:
                        raise InputError(f"{file} is over the limit of {limits.CELLS:,} cells. Use a part of it.")
                    while row and not row[-1]:
                        row.pop()
                    if row:
                        rows.append((number, row))
                sheets.append((sheet.title, rows))
            return sheets
    except InputError:
        raise
    except Exception as error:
        # A damaged workbook fails in zipfile, zlib, the XML parser or openpyxl, each with errors of its own.
        raise InputError(f"{file} is damaged or cut short. Open it in a spreadsheet and save it again.") from error


def _check(archive: zipfile.ZipFile, file: str) -> None:
    # zipfile never unpacks more than an entry declares, so the declared sizes bound the work.
    if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
        raise InputError(
            f"{file} unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**20} MB. "
            "Save the sheet that you need as CSV."
        )
    if not any(re.fullmatch(r"xl/workbook\d*\.xml", name) for name in archive.namelist()):
        raise InputError(f"{file} is an archive or a document, but not an XLSX workbook. {SAVE_AS}")


def _rows(sheet: Any, archive: zipfile.ZipFile) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils import column_index_from_string

    # A label merged down several rows belongs to each. Read-only sheets do not list their merged cells.
    merged: dict[int, list[tuple[int, int]]] = {}
    for letters, top, bottom in _MERGED.findall(archive.read(sheet._worksheet_path)):
        merged.setdefault(int(top), []).append((column_index_from_string(letters.decode()) - 1, int(bottom)))
    running: dict[int, tuple[str, int]] = {}
    # Many programs declare a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = [_text(cell) for cell in cells]
        running = {column: item for column, item in running.items() if number <= item[1]}
        if any(row):
            for column, (text, _) in running.items():
                row += [""] * (column + 1 - len(row))
                row[column] = text
        for column, bottom in merged.get(number, ()):
            if column < min(len(row), limits.COLUMNS):
                running[column] = (row[column], bottom)
        yield number, row


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return value.replace("_x000D_", "").replace("\r\n", "\n")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value * 100:.15g}%" if "%" in cell.number_format else f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    # Excel stores the name True as a boolean, and this brings it back.
    return str(value)
