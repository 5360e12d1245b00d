"""How far a zipped workbook's sheets reach. Calamine takes 32 bytes for every empty cell before it can say."""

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
    height: int = 0
    width: int = 0
    # Only for ODS, where calamine does not give them.
    merged: Merged = field(default_factory=list)


def of_sheets(archive: ZipFile) -> dict[str, Extent]:
    """By name, for those that calamine would load."""
    entries = archive.namelist()
    if "content.xml" in entries:
        return _of_ods(archive.read("content.xml"))
    return _of_xlsx(archive) if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(entries) else {}


def _of_xlsx(archive: ZipFile) -> dict[str, Extent]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    found = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        entry = next((targets.get(link) for key, link in sheet.items() if key.endswith("}id")), None)
        if sheet.get("state", "visible") == "visible" and entry in archive.namelist():
            columns, row = set(), b"0"
            for cell in _CELL.finditer(archive.read(entry)):
                column, row = cell.groups()
                columns.add(column)
            widths = (sum((letter - 64) * 26**place for place, letter in enumerate(each[::-1])) for each in columns)
            found[sheet.get("name", "")] = Extent(int(row), max(widths, default=0))
    return found


def _of_ods(content: bytes) -> dict[str, Extent]:
    found: dict[str, Extent] = {}
    sheet, top, bottom, right = Extent(), 0, 0, 0

    def start(tag: str, said: dict[str, str]) -> None:
        nonlocal sheet, top, bottom, right
        if tag == "table:table":
            sheet, bottom = found.setdefault(said.get("table:name", ""), Extent()), 0
        elif tag == "table:table-row":
            top, bottom, right = bottom, bottom + int(said.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            left, right = right, right + int(said.get("table:number-columns-repeated", 1))
            if "office:value-type" in said:
                sheet.height, sheet.width = bottom, max(sheet.width, right)
                if (span := int(said.get("table:number-rows-spanned", 1))) > 1:
                    sheet.merged.append(((top, left), (top + span - 1, left)))

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(content, True)
    return found
