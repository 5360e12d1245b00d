"""Finds the table of names in a file: its sheet, its header if it has one, and how its rows are arranged."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from piiaudit.errors import Question
from piiaudit.inputs import numerals, tables
from piiaudit.inputs.files import READ_AS, quoted
from piiaudit.inputs.names import blocks, group_labels, headings, sections
from piiaudit.inputs.names.contents import Column, has_first_name, has_surname, share
from piiaudit.inputs.names.headings import NAMES, is_heading
from piiaudit.inputs.options import ReadingOptions, answer_setting
from piiaudit.inputs.row_filter import keep_rows
from piiaudit.inputs.sheets import HEADER_DEPTH, Row, Sheet, read_sheets
from piiaudit.inputs.tables import Table, filled, heading_key

WHOLE_LINES = "each line is one name"
SECTIONS = "the titles of sections are a group"
# The rows and columns that the header is judged on.
_HEAD = 200
_WIDTH = 50


@dataclass(frozen=True, eq=False)
class TableLayout:
    """A table with one name a row, and the steps that brought the file into that form."""

    table: Table
    # What was rearranged to get one name a row.
    steps: tuple[str, ...]


def read_name_sheets(path: Path | str, encoding: str | None = None) -> list[Sheet]:
    """Read a file's sheets, telling its separator by the headings that lists of names have."""
    return read_sheets(path, is_heading, encoding)


def pick_sheet(sheets: list[Sheet], name: str | None = None) -> Sheet:
    """Return the sheet that is asked for, or else the likeliest to hold names."""

    def heads_names(cell: str) -> bool:
        return is_heading(cell) and headings.parse(cell).has(*NAMES, "person", "race", "gender", "count", "group")

    return tables.pick_sheet(sheets, heads_names, name)


def find_table(sheets: list[Sheet], asked: ReadingOptions) -> TableLayout:
    """Bring a file into the form of a table with one name a row. Raises a `Question` if it is in doubt."""
    chosen = sheet = pick_sheet(sheets, asked.sheet)
    tables.check_lengths(sheet, sheet.rows[:_HEAD])
    steps = []
    header_row = asked.header_row
    if sheet.keys is None:
        if _is_one_name_a_line(sheet, asked):
            rows: list[Row] = [(number, (f"{sheet.separator} ".join(filled(cells)),)) for number, cells in sheet.rows]
            sheet = replace(sheet, rows=rows, separator=None)
            steps.append(WHOLE_LINES)
        elif len(sheet.rows) == 1 and header_row is None and _is_list(sheet.rows[0][1]):
            number, cells = sheet.rows[0]
            sheet = replace(sheet, rows=[(number, (cell,)) for cell in filled(cells)], separator=None)
            header_row = 0
        if header_row is None:
            header_row = _find_header(sheet, asked)
        if stacked := blocks.stack(sheet, header_row, asked):
            sheet = stacked
            steps.append("blocks side by side are read as one list")
        else:
            sheet = blocks.with_owners(sheet, header_row)
        if divided := sections.label_sections(sheet, header_row, asked):
            sheet = divided
            if divided.added:
                steps.append(SECTIONS)
    elif flat := blocks.flatten(sheet):
        sheet = flat
    titles = _titles(sheet) if header_row == 0 and sheet.keys is None else 0
    # The note on the encoding may quote any column, so the rows get their own.
    sheet = replace(sheet, notes=tuple(note for note in sheet.notes if READ_AS not in note))
    table = tables.pick_table([sheet], is_heading, header_row=header_row, titles=titles)
    if asked.sheet is None:
        table = replace(table, notes=(*tables.unread_sheets(sheets, chosen), *table.notes))
    _refuse_spaced_columns(table)
    return TableLayout(keep_rows(table, asked.where), tuple(steps))


def _column(rows: list[Row], place: int) -> Column:
    return Column("", pd.Series([cells[place].strip() for _, cells in rows if place < len(cells)], dtype=str))


def _is_one_name_a_line(sheet: Sheet, asked: ReadingOptions) -> bool:
    """Say whether the commas are within names: "Wong, Sara" is one, and "Sara, Sales" a name and a group."""
    if not sheet.separator or asked.whole_lines is not None:
        return bool(sheet.separator and asked.whole_lines)
    head = sheet.rows[:_HEAD]
    pairs = [row for row in head if len(filled(row[1])) == 2]
    if not (sheet.separator == "," and sheet.spaced) or len(pairs) < 0.7 * len(head) or asked.name or asked.header_row:
        return False
    if any(all(map(is_heading, cells)) or any(headings.parse(c).is_name for c in cells) for _, cells in pairs[:2]):
        return False
    before = _column(pairs, 0)
    after = _column(pairs, 1)
    if not (before.wordy and after.wordy) or (before.people and before.several_words):
        return False
    like_groups = len(after.values) <= len(pairs) / 2 and not before.most(has_surname)
    if after.first_names > max(0.4, before.first_names):
        if not like_groups or len(before.values) < len(pairs):
            return True
    elif before.people or ((like_groups or after.places) and not before.most(has_surname) and not after.first_names):
        return False
    choices = [
        answer_setting("One name, as “Last, First”", "whole_lines", True),
        answer_setting("Two columns", "whole_lines", False),
    ]
    raise Question(sheet.label, "Is each line one name with a comma in it, or two columns?", choices)


def _is_list(cells: Sequence[str]) -> bool:
    """Say whether a single line holds names one after the other."""
    values = filled(cells)
    is_data = any(group_labels.is_known(cell) or numerals.is_number(cell) for cell in values)
    return len(values) > 1 and not is_data and not any(headings.parse(cell).is_name for cell in values)


def _is_wide(rows: list[Row]) -> bool:
    return any(len(filled(cells)) > 1 and not tables.TOTAL.fullmatch(filled(cells)[0]) for _, cells in rows)


def _find_header(sheet: Sheet, asked: ReadingOptions) -> int:
    """Find the header's row, or 0. A row is one only if it differs from the data, and no data is above it."""
    head = sheet.rows[:_HEAD]
    given = {heading_key(title) for title in (asked.name or "").split("+")} - {""}

    def is_sure(cell: str) -> bool:
        return headings.parse(cell).is_name or heading_key(cell) in given

    wide = [row for row in head if len(filled(row[1])) > 1]
    if not _is_wide(head):
        return _find_lone_header(sheet, [row for row in head[:HEADER_DEPTH] if is_sure(filled(row[1])[0])])

    def known(row: Row) -> int:
        return len({heading_key(cell) for cell in row[1] if is_heading(cell) or is_sure(cell)})

    def below(row: Row) -> list[Row]:
        return [other for other in wide if other[0] > row[0] and other[1] != row[1]]

    width = Counter(len(filled(cells)) for _, cells in wide).most_common(1)[0][0]
    top = [row for row in wide[:HEADER_DEPTH] if known(row)]
    for row in sorted(top, key=lambda row: (-any(map(is_sure, row[1])), -known(row), -len(filled(row[1]))))[:5]:
        sure = any(map(is_sure, row[1]))
        above = [
            other for other in wide if other[0] < row[0] and len(filled(other[1])) >= min(width, len(filled(row[1])))
        ]
        labelled = any(group_labels.is_known(cell) and _column(below(row), p).labels for p, cell in enumerate(row[1]))
        if (sure and (known(row) > 1 or not (above or labelled))) or (not _is_data(row, below(row)) and not above):
            return row[0]
        if (sure or known(row) > 1) and not any(_is_data(other, below(row)) for other in (row, *above)):
            return row[0]
    lone = [row for row in head if row[0] < wide[0][0]]
    if lone and headings.parse(" ".join(lone[-1][1])).only(*NAMES) and sheet.separator:
        return lone[-1][0]
    first = next((row for row in wide if len(filled(row[1])) >= width / 2), wide[0])
    rest = below(first)
    if blocks.are_labels(first, rest) or _heads_numbers(first, rest):
        return first[0]
    if not rest or _is_data(first, rest) or any(map(has_first_name, filled(first[1]))) or _is_unnamed(asked):
        return 0
    if any(_column(rest, place).labels for place, cell in enumerate(first[1]) if cell.strip()):
        return first[0]
    choices = [
        answer_setting("Headings", "header_row", first[0]),
        answer_setting("Data: there are no headings", "header_row", 0),
    ]
    raise Question(sheet.label, f"Does row {first[0]} hold headings or data?", choices)


def _is_unnamed(asked: ReadingOptions) -> bool:
    return re.match(r"Column \d", asked.name or "", re.IGNORECASE) is not None


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    words = [
        place
        for place, cell in enumerate(row[1][:_WIDTH])
        if not numerals.is_blank(cell) and not numerals.is_number(cell)
    ]
    return any(_column(below, place).numeric and not re.search(r"\d", row[1][place][:2]) for place in words)


def _is_data(row: Row, below: list[Row]) -> bool:
    """Say whether some cell of a row is of a kind with those below it, and none heads a column of numbers."""
    if _heads_numbers(row, below):
        return False
    for place, cell in enumerate(map(str.strip, row[1][:_WIDTH])):
        column = _column(below, place)
        recurs = bool(cell) and cell.casefold() in map(str.casefold, column.values)
        coded = re.search(r"\w@\w|\d{3}", cell) and column.most(lambda other: re.search(r"\w@\w|\d{3}", other))
        if recurs or coded or (numerals.is_number(cell) and column.numeric):
            return True
        if group_labels.is_known(cell) and (column.labels or len(column.values) < 3):
            return True
    return False


def _find_lone_header(sheet: Sheet, sure: list[Row]) -> int:
    """Find the row of a plain list's heading, or 0. Only titles may stand above it."""
    head = [(number, filled(cells)[0]) for number, cells in sheet.rows[:_HEAD]]
    if sections.list_has_sections(sheet.rows):
        return 0
    for position, (number, cell) in enumerate(head[:HEADER_DEPTH]):
        heading = headings.parse(cell)
        above = [text for _, text in head[:position]]
        if sure and number == sure[0][0]:
            untitled = [text for text in above if not sections.is_prose(text) and not is_heading(text)]
            follows = bool(untitled) and " " not in above[-1] and head[position - 1][0] == number - 1
            return 0 if follows or len(untitled) > 2 or any(map(has_first_name, untitled)) else number
        could_be = is_heading(cell) and (heading.only("person") or heading.has(*NAMES, "race", "gender"))
        if could_be and not (sure and sure[0][0] > number) and all(map(sections.is_prose, above)):
            if heading.only("race", "gender") and len(heading.words) == 1:
                return 0
            rest = [text for _, text in head[position + 1 :]]
            if " " not in cell and has_surname(cell) and share(rest, has_surname) > 2 * share(rest, has_first_name):
                choices = [answer_setting("A heading", "header_row", number), answer_setting("A name", "header_row", 0)]
                raise Question(sheet.label, f"Is row {number} a heading or a name?", choices)
            return number
    return 0


def _titles(sheet: Sheet) -> int:
    """Count the rows that stand above the data in a file with no header."""
    head = sheet.rows[:_HEAD]
    cells = [filled(cells) for _, cells in head]
    if _is_wide(head):
        lone = next(place for place, values in enumerate(cells) if len(values) > 1)
        titles = [place + 1 for place in range(lone) if sections.is_prose(cells[place][0])]
        return max(titles, default=0)
    if len(head) < 3 or " " not in cells[0][0]:
        return 0
    if cells[0][0].endswith(":"):
        return 1
    # A phrase that stands apart above a list is its title, unless it could be one more full name.
    gaps = [place for place in range(1, min(5, len(head) - 1)) if head[place][0] > head[place - 1][0] + 1]
    if not gaps or head[gaps[0] + 1][0] > head[gaps[0]][0] + 1:
        return 0
    single = not any(" " in values[0] for values in cells[gaps[0] :])
    are_titles = all(sections.is_prose(text) or (single and " " in text) for text, *_ in cells[: gaps[0]])
    return gaps[0] if are_titles else 0


def _refuse_spaced_columns(table: Table) -> None:
    title = table.columns[0]
    spaced = headings.parse(title).has("race", "gender") and "by" not in tables.heading_words(title)
    if len(table.columns) == 1 and spaced:
        problem = f"{quoted(title)} seems to be several columns with only spaces between. Put commas between them."
        raise table.error(table.header_row, problem)
