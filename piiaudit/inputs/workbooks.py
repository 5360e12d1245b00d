"""Reads the cells of an XLSX, XLS or ODS workbook."""

import datetime
import io
import zipfile
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import extents
from piiaudit.inputs.extents import Extent, Merged
from piiaudit.inputs.files import SAVE_AS, ZIP_START, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_XLS_START = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    """Say whether a file starts as a workbook does, whatever its name."""
    return data.startswith((ZIP_START, _XLS_START))


def read_workbook(data: bytes, file: str) -> Iterator[tuple[str, list[tuple[int, list[str]]], frozenset[str]]]:
    """Yield each visible sheet's name, its numbered rows, and the cells that are numbers with a fraction."""
    import python_calamine as calamine

    try:
        source = io.BytesIO(data)
        sheet_extents: dict[str, Extent] = {}
        if data.startswith(ZIP_START):
            source = _unpacked(data, file)
            with zipfile.ZipFile(source) as archive:
                sheet_extents = extents.measure_sheets(archive)
            _check_cells(sheet_extents, file)
            source.seek(0)
        book = calamine.load_workbook(source)
        for metadata in book.sheets_metadata:
            if (
                metadata.visible != calamine.SheetVisibleEnum.Visible
                or metadata.typ != calamine.SheetTypeEnum.WorkSheet
            ):
                continue
            sheet = book.get_sheet_by_name(metadata.name)
            if sheet.end is None:
                continue
            merged = sheet.merged_cell_ranges or sheet_extents.get(metadata.name, Extent()).merged
            sheet_extents[metadata.name] = Extent(sheet.end[0] + 1, sheet.end[1] + 1)  # XLS is measured only now
            _check_cells(sheet_extents, file)
            yield metadata.name, *_rows(sheet, merged)
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except calamine.PasswordError:
        raise InputError(f"{file} is protected by a password. Save a copy without one.") from None
    except BaseException as error:  # a panic in the library's Rust is no Exception
        if "limit exceeded" in str(error):
            raise InputError(
                f"{file} is over the limit of {limits.CELLS:,} cells. Delete what is not needed."
            ) from None
        raise InputError(f"{file} is damaged or cut short, or is no XLSX, XLS or ODS workbook. {SAVE_AS}") from error


def _check_cells(sheets: dict[str, Extent], file: str) -> None:
    cells = {name: extent.height * extent.width for name, extent in sheets.items()}
    if sum(cells.values()) > limits.CELLS:
        name = max(cells, key=cells.__getitem__)
        raise InputError(
            f"{file} is over the limit of {limits.CELLS:,} cells: sheet {quoted(name)} reaches to row "
            f"{sheets[name].height:,} and column {sheets[name].width:,}. Delete what is not needed."
        )


def _unpacked(data: bytes, file: str) -> io.BytesIO:
    """Copy a zipped workbook without compression, unless it would unpack to more than the limit.

    zipfile never unpacks more than an entry declares, so the declared sizes bound the work.
    """
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(plain, "w") as copy:
        if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
            raise InputError(
                f"{file} unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**20} MB. "
                "Save the sheet that you need as CSV."
            )
        for name in set(archive.namelist()):
            copy.writestr(name, archive.read(name))
    return plain


def _rows(sheet: "CalamineSheet", merged: Merged) -> tuple[list[tuple[int, list[str]]], frozenset[str]]:
    """Return a sheet's numbered rows of text, and the cells among them that are numbers with a fraction."""
    values = sheet.to_python(skip_empty_area=False)
    fractions = frozenset(_text(cell) for row in values for cell in row if isinstance(cell, float) and cell % 1)
    # A label merged down several rows belongs to each that holds anything.
    for (top, column), (bottom, _) in merged:
        for row in values[top + 1 : bottom + 1]:
            if column < len(row) and row.count("") < len(row):
                row[column] = values[top][column]
    rows = []
    for number, row in enumerate(values, 1):
        while row and row[-1] == "":
            row.pop()
        if row:
            rows.append((number, list(map(_text, row))))
    return rows, fractions


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    # Excel stores the name True as a boolean, and this brings it back.
    return str(value)
