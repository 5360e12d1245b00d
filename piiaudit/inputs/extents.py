"""Measures how far a zipped workbook's sheets reach, before calamine takes 32 bytes for each of their empty cells."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

# The first and last cell of each range.
Merged = list[tuple[tuple[int, int], tuple[int, int]]]
# A cell that is not empty: one that only has a format closes itself.
_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>(?!</)""")


@dataclass
class Extent:
    """The number of rows and columns up to a sheet's last cell that holds anything."""

    height: int = 0
    width: int = 0
    # Only for ODS, where calamine does not give them.
    merged: Merged = field(default_factory=list)


def measure_sheets(archive: ZipFile) -> dict[str, Extent]:
    """Measure, by name, the sheets of an XLSX or ODS archive that calamine would load."""
    entries = archive.namelist()
    if "content.xml" in entries:
        return _of_ods(archive.read("content.xml"))
    return _of_xlsx(archive) if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(entries) else {}


def _of_xlsx(archive: ZipFile) -> dict[str, Extent]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    extents = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        entry = next((targets.get(link) for key, link in sheet.items() if key.endswith("}id")), None)
        if sheet.get("state", "visible") == "visible" and entry in archive.namelist():
            extents[sheet.get("name", "")] = _of_worksheet(archive.read(entry))
    return extents


def _of_worksheet(xml: bytes) -> Extent:
    columns = set()
    last_row = b"0"
    for cell in _CELL.finditer(xml):
        column, last_row = cell.groups()
        columns.add(column)
    return Extent(int(last_row), max(map(_column_number, columns), default=0))


def _column_number(letters: bytes) -> int:
    """Convert a column's letters to its number: A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


class _OdsMeasurer:
    """Follows the elements of an ODS document, in which one row or cell may stand for many alike."""

    def __init__(self) -> None:
        self.extents: dict[str, Extent] = {}
        self._sheet = Extent()
        # The edges of the last row and of the last cell, counted from 0.
        self._top = self._bottom = self._right = 0

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._sheet = self.extents.setdefault(attributes.get("table:name", ""), Extent())
            self._bottom = 0
        elif tag == "table:table-row":
            self._top = self._bottom
            self._bottom += int(attributes.get("table:number-rows-repeated", 1))
            self._right = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._add_cell(attributes)

    def _add_cell(self, attributes: dict[str, str]) -> None:
        left = self._right
        self._right += int(attributes.get("table:number-columns-repeated", 1))
        if "office:value-type" not in attributes:
            return
        self._sheet.height = self._bottom
        self._sheet.width = max(self._sheet.width, self._right)
        rows_spanned = int(attributes.get("table:number-rows-spanned", 1))
        if rows_spanned > 1:
            self._sheet.merged.append(((self._top, left), (self._top + rows_spanned - 1, left)))


def _of_ods(content: bytes) -> dict[str, Extent]:
    measurer = _OdsMeasurer()
    parser = expat.ParserCreate()
    parser.StartElementHandler = measurer.start_element
    parser.Parse(content, True)
    return measurer.extents
