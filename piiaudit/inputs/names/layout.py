"""Describes a file of names to the table reader, and brings its rows into the form of one name a row."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs import numerals, tables
from piiaudit.inputs.files import quoted
from piiaudit.inputs.headers import NO_HEADER, SAMPLE_ROWS, has_columns, most_known
from piiaudit.inputs.kinds import ColumnRole, InputKind, RowSign
from piiaudit.inputs.names import blocks, group_labels, headings, sections
from piiaudit.inputs.names.contents import Column, has_first_name, has_surname, share
from piiaudit.inputs.names.headings import NAMES, is_heading
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.sheets import Row, Sheet, with_dotted_columns
from piiaudit.inputs.tables import filled

WHOLE_LINES = "each line is one name"
BLOCKS = "blocks side by side are read as one list"
SECTIONS = "the titles of sections are a group"


def _sheet_score(sheet: Sheet) -> tuple[int, int]:
    """Prefer the longest sheet that has headings about people. A sheet of notes has known headings too."""

    def is_about_people(cell: str) -> bool:
        return is_heading(cell) and headings.parse(cell).has(*NAMES, "person", "race", "gender", "count", "group")

    return min(most_known(sheet, is_about_people), 2), len(sheet.rows)


def _column(rows: list[Row], place: int) -> Column:
    return Column("", pd.Series([cells[place].strip() for _, cells in rows if place < len(cells)], dtype=str))


def _judge_row(row: Row, below: list[Row]) -> RowSign:
    """Recognise a row of data by a label such as F above other labels, or by somebody's name."""
    values = filled(row[1])
    if len(values) == 1:
        return _judge_lone_cell(values[0], [filled(cells)[0] for _, cells in below])
    if blocks.are_labels(row, below):
        return RowSign.HEADINGS
    labelled = [_column(below, place) for place, cell in enumerate(row[1]) if group_labels.is_known(cell)]
    if any(column.labels or (len(column.values) < 3 and not column.numeric) for column in labelled):
        return RowSign.DATA
    return RowSign.LIKE_DATA if any(map(_is_somebody, values)) else RowSign.NOTHING


def _is_somebody(cell: str) -> bool:
    """Recognise a common first name, or a full name with a common surname. Many single words are surnames too."""
    if is_heading(cell):
        return False
    is_full_name = " " in cell and cell.istitle() and not headings.parse(cell).words
    return has_first_name(cell) or (is_full_name and has_surname(cell.split()[-1]))


def _judge_lone_cell(cell: str, below: list[str]) -> RowSign:
    """In a plain list, many a heading is somebody's name too. Only one that is about people can head it."""
    if not is_heading(cell):
        return RowSign.DATA if has_first_name(cell) and not sections.is_prose(cell) else RowSign.NOTHING
    heading = headings.parse(cell)
    if heading.is_name:
        return RowSign.NOTHING
    is_about_people = heading.only("person") or heading.has(*NAMES, "race", "gender")
    if not is_about_people or (heading.only("race", "gender") and len(heading.words) == 1):
        return RowSign.DATA
    is_among_surnames = share(below, has_surname) > 2 * share(below, has_first_name)
    return RowSign.LIKE_DATA if " " not in cell and has_surname(cell) and is_among_surnames else RowSign.NOTHING


def _as_one_name_a_row(sheet: Sheet, asked: ReadingOptions) -> Sheet:
    """Join the cells of "Last, First" lines, and part a single line of names. Settles the header where that shows."""
    tables.check_lengths(sheet, sheet.rows[:SAMPLE_ROWS])
    if sheet.keys is not None:
        return with_dotted_columns(sheet)
    if _is_one_name_a_line(sheet, asked):
        rows: list[Row] = [(number, (f"{sheet.separator} ".join(filled(cells)),)) for number, cells in sheet.rows]
        sheet = replace(sheet, rows=rows, separator=None, steps=(WHOLE_LINES,))
    if sheet.header_row is not None:
        return sheet
    if len(sheet.rows) == 1 and _is_list(sheet.rows[0][1]):
        number, cells = sheet.rows[0]
        return replace(sheet, rows=[(number, (cell,)) for cell in filled(cells)], separator=None, header_row=NO_HEADER)
    if not has_columns(sheet.rows[:SAMPLE_ROWS]) and sections.list_has_sections(sheet.rows):
        return replace(sheet, header_row=NO_HEADER)
    return sheet


def _is_one_name_a_line(sheet: Sheet, asked: ReadingOptions) -> bool:
    """Say whether the commas are within names: "Wong, Sara" is one, and "Sara, Sales" a name and a group."""
    if not sheet.separator or asked.whole_lines is not None:
        return bool(sheet.separator and asked.whole_lines)
    head = sheet.rows[:SAMPLE_ROWS]
    pairs = [row for row in head if len(filled(row[1])) == 2]
    if not (sheet.separator == "," and sheet.spaced) or len(pairs) < 0.7 * len(head) or asked.name or asked.header_row:
        return False
    if any(all(map(is_heading, cells)) or any(map(_heads_names, cells)) for _, cells in pairs[:2]):
        return False
    return _are_last_and_first(_column(pairs, 0), _column(pairs, 1), sheet.label)


def _are_last_and_first(before: Column, after: Column, file: str) -> bool:
    """Say whether two columns are surnames and first names, or ask if they may as well be names and groups."""
    if not (before.wordy and after.wordy) or (before.people and before.several_words):
        return False
    repeats_like_groups = len(after.values) <= len(after.rows) / 2
    has_surnames = before.most(has_surname)
    if after.first_names > max(0.4, before.first_names):
        if has_surnames or not repeats_like_groups or len(before.values) < len(before.rows):
            return True
    elif before.people or ((repeats_like_groups or after.places) and not has_surnames and not after.first_names):
        return False
    answers = {True: "One name, as “Last, First”", False: "Two columns"}
    raise question(file, "Is each line one name with a comma in it, or two columns?", "whole_lines", answers)


def _heads_names(cell: str) -> bool:
    return headings.parse(cell).is_name


def _is_list(cells: Sequence[str]) -> bool:
    """Say whether a single line holds names one after the other."""
    values = filled(cells)
    is_data = any(group_labels.is_known(cell) or numerals.is_number(cell) for cell in values)
    return len(values) > 1 and not is_data and not any(map(_heads_names, values))


def _without_blocks_and_sections(sheet: Sheet, asked: ReadingOptions) -> Sheet:
    """Turn blocks that stand side by side, and the titles of sections, into columns of labels."""
    if sheet.header_row is None:  # JSON
        return sheet
    header_row = sheet.header_row
    _refuse_spaced_columns(sheet)
    if stacked := blocks.stack(sheet, header_row, asked):
        sheet = replace(stacked, steps=(*sheet.steps, BLOCKS))
    else:
        sheet = blocks.with_owners(sheet, header_row)
    if divided := sections.label_sections(sheet, header_row, asked):
        sheet = replace(divided, steps=(*sheet.steps, SECTIONS)) if divided.added else divided
    return replace(sheet, titles=_count_titles(sheet)) if header_row == NO_HEADER else sheet


def _count_titles(sheet: Sheet) -> int:
    """Count the rows that stand above the data in a file with no header."""
    head = sheet.rows[:SAMPLE_ROWS]
    cells = [filled(cells) for _, cells in head]
    if has_columns(head):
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


def _refuse_spaced_columns(sheet: Sheet) -> None:
    head = sheet.rows[:SAMPLE_ROWS]
    if has_columns(head):
        return
    title = next((filled(cells)[0] for number, cells in head if number == sheet.header_row), "")
    if headings.parse(title).has("race", "gender") and "by" not in tables.heading_words(title):
        raise InputError(
            f"{sheet.label}, row {sheet.header_row}: {quoted(title)} seems to be several columns with only spaces "
            "between. Put commas between them."
        )


# The columns' roles depend on one another, and are given in `roles`.
NAME_FILES = InputKind(
    "names",
    roles=(ColumnRole("name", also_headed=_heads_names, option="name"),),
    options=("last_name", "groups", "picked", "ignored", "count", "shares", "whole_lines", "sections", "capitalise"),
    picks_columns=False,
    is_other_heading=is_heading,
    is_own_value=group_labels.is_known,
    judge_row=_judge_row,
    sheet_score=_sheet_score,
    prepare=_as_one_name_a_row,
    arrange=_without_blocks_and_sections,
)
