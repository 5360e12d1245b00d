"""Finds the texts with slots in a file: its lines, or one column of a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, takewhile
from typing import NamedTuple

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import sheets
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind, RowSign
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Control, Reading, attaching, control_for, understood_before
from piiaudit.inputs.sheets import HEADER_DEPTH, Row, Sheet
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.table_reader import read_table, refuse_table_options
from piiaudit.inputs.tables import Table, filled

HasSlot = Callable[[str], object]

# In place of a column: the file is no table.
WHOLE_LINES = "lines"
_TEXT = "text"
# The most that a cell holds in Excel, which drops the rest in silence. It counts UTF-16 units.
_EXCEL_CELL_LENGTH = 32_767
_HEADINGS = (
    *("template", "templates", "template text", "text", "sentence", "sentences", "message", "messages", "prompt"),
    *("passage", "passages", "paragraph", "body"),
)
# A row number and a value, or a quoted value and another: no sentence starts so.
_RECORD = re.compile(r'\d+[,;][^\s\d]|"(?:[^"]|"")*+"[,;][^\s,;]|\w+[,;]"')
# A line, or as many as a spreadsheet's quotation marks hold together.
_CSV_LINE = re.compile(r'(?:(?:^|(?<=[,;\t]))"(?:[^"]|"")*+"(?=[,;\t\n]|\Z)|[^\n][^\n"]*+)++', re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"[,;\t]*')
_SPEAKER = re.compile(
    r"[:>\]] *\t|\b(agent|customer|caller|client|user|bot|assistant|operator|speaker) ?\d*\t", re.IGNORECASE
)


class SlottedTexts(NamedTuple):
    """The texts of a file of templates or passages, with where in the file they were found."""

    # The file, and the sheet if there is one.
    label: str
    # Each with the number of its line or row.
    texts: list[tuple[int, str]]
    # None where whole lines were read.
    column: str | None
    reading: Reading
    notes: tuple[str, ...] = ()
    # A table's other columns, by the number of the row.
    other_columns: pd.DataFrame | None = None


class _NoSlotsError(InputError):
    """The table has no slot, which each kind of input explains in its own way."""


def slotted_kind(name: str, has_slot: HasSlot, options: tuple[str, ...] = (), most: int = limits.ROWS) -> InputKind:
    """Describe a kind of input whose texts have slots. A table of far more than `most` rows is refused unread."""

    def slots_in_sheet(sheet: Sheet) -> tuple[int]:
        return (sum(_count_slots(cells, has_slot) for _, cells in sheet.rows),)

    def judge_row(row: Row, below: list[Row]) -> RowSign:
        if any(map(has_slot, row[1])):
            return RowSign.DATA
        # It may be a text that lacks its slot.
        return RowSign.LIKE_DATA if len(filled(row[1])) > 1 and not _are_headings(row[1]) else RowSign.NOTHING

    def check_sheet(sheet: Sheet, asked: ReadingOptions) -> Sheet:
        if not any(has_slot(cell) for _, cells in sheet.rows for cell in cells):
            raise _NoSlotsError(sheet.label)
        if len(sheet.rows) > most + HEADER_DEPTH and not asked.where:
            raise InputError(f"{sheet.label} has {len(sheet.rows):,} rows, over the limit of {most:,}. Use fewer.")
        return sheet

    def with_most_slots(table: Table, columns: list[str], taken: Mapping[str, str]) -> list[str]:
        counts = {column: _count_slots(table.frame[column].tolist(), has_slot) for column in columns}
        if not any(counts.values()):
            raise InputError(f"{table.source.label} has no slot in the rows that are read. Put one text on each row.")
        return [column for column, count in counts.items() if count > max(counts.values()) / 2]

    text = ColumnRole(
        _TEXT,
        _HEADINGS,
        option="text_column",
        required=True,
        fitting=with_most_slots,
        content_first=True,
        question="Several columns hold slots. Which is right?",
    )
    return InputKind(
        name,
        (text,),
        options,
        free_text=True,
        long_cells=True,
        is_own_value=has_slot,
        judge_row=judge_row,
        sheet_score=slots_in_sheet,
        prepare=check_sheet,
    )


def read_slotted(source: DecodedFile, kind: InputKind, options: ReadingOptions) -> SlottedTexts:
    """Read the texts of a file, from its lines or from a column. `kind` is one that `slotted_kind` made."""
    reading = source.reading.updated(kind=kind.name)
    whole_lines = {WHOLE_LINES: "Whole lines"}
    with attaching(reading):
        kind.check(options)
        if source.workbook or sheets.json_sheet(source.text, source.file, kind.heading_test(options)):
            return _from_table(source, kind, options, {})
        lines = _lines(source)
        is_table = options.text_column or options.is_about_a_table or _has_columns(lines, source, kind, options)
        if is_table and options.text_column != WHOLE_LINES:
            return _from_table(source, kind, options, whole_lines)
        refuse_table_options(options, source.file, "whole lines")
    tabs = min((line.strip().count("\t") for _, line in lines), default=0)
    columns = {f"Column {place + 1}": f"Column {place + 1}" for place in range(min(tabs + 1, 20)) if tabs}
    if is_csv(source):
        lines = [(number, _unquoted(line)) for number, line in lines]
    controls = control_for("text_column", "Text", whole_lines | columns, WHOLE_LINES)
    return SlottedTexts(source.file, lines, None, reading.updated(rows=len(lines), more_controls=controls))


def is_csv(source: DecodedFile) -> bool:
    """Say whether a file's name calls it a table of separated values."""
    return source.file.lower().endswith((".csv", ".tsv"))


def _count_slots(cells: Sequence[str], has_slot: HasSlot) -> int:
    return sum(bool(has_slot(cell)) for cell in cells)


def _unquoted(line: str) -> str:
    """Remove the quotation marks that a spreadsheet put round a line's only value."""
    match = _QUOTED.fullmatch(line)
    return match[1].replace('""', '"') if match else line


def _lines(source: DecodedFile) -> list[tuple[int, str]]:
    """List the lines that hold anything, with their numbers. In CSV, a quoted value may run over several."""
    if not is_csv(source):
        return [(number, line) for number, line in enumerate(source.text.split("\n"), 1) if line.strip()]
    lines, number, position = [], 1, 0
    for match in _CSV_LINE.finditer(source.text):
        number += source.text.count("\n", position, match.start())
        position = match.start()
        if match[0].strip(",; \t"):
            lines.append((number, match[0]))
    return lines


def _has_columns(lines: list[tuple[int, str]], source: DecodedFile, kind: InputKind, options: ReadingOptions) -> bool:
    """Say whether lines are a table. Commas and tabs are text, unless there are headings or all have columns."""
    head = [line for _, line in lines[:HEADER_DEPTH]]
    above_slots = takewhile(lambda line: not kind.is_own_value(line), head)
    rows = (re.split("[\t;,|]", line) for line in above_slots)
    short_rows = [cells for cells in rows if _are_headings(cells)]
    if any(map(kind.heading_test(options), chain.from_iterable(short_rows))):
        return True
    if _most(head, _SPEAKER.search):
        return False
    # Unknown headings, such as "id,wording", have no space after the separator as a sentence would.
    if is_csv(source) and any(len(cells) > 1 and not any(map(_is_indented, cells[1:])) for cells in short_rows):
        return True
    if source.file.lower().endswith(".csv") and _most(head, _RECORD.match):
        return True
    return len(lines) > 1 and all("\t" in line.strip() for _, line in lines)


def _most(lines: list[str], test: Callable[[str], object]) -> bool:
    return sum(bool(test(line)) for line in lines) > len(lines) / 2


def _is_indented(cell: str) -> bool:
    return cell.startswith(" ")


def _are_headings(cells: Sequence[str]) -> bool:
    return all(len(cell.split()) <= 3 and not cell.strip().isdigit() for cell in cells)


def _from_table(source: DecodedFile, kind: InputKind, options: ReadingOptions, more: dict[str, str]) -> SlottedTexts:
    """Read the texts from the sheet and column with most slots. `more` has further options for the column's control."""
    try:
        table = read_table(source, kind, options)
    except _NoSlotsError as error:
        return SlottedTexts(str(error), [], None, understood_before(error))
    column = table.roles[_TEXT]
    with_slots = [other for other in table.columns if any(map(kind.is_own_value, table.frame[other].tolist()))]
    unread = [f"column {quoted(other)}" for other in with_slots if other != column]
    notes = [f"Only one column of texts is read. There are more in {abridged_list(unread)}."] if unread else []
    cells = table.frame[column]
    texts = [(number, cell) for number, cell in cells.items() if cell.strip()]
    if empty := [str(number) for number, cell in cells.items() if not cell.strip()]:
        notes.append(
            f"Left out {counted(len(empty), 'row')} with nothing in {quoted(column)}: {abridged_list(empty, 10)}."
        )
    offered = Control("text_column", "Text", {other: other for other in (*with_slots, column)} | more, column)
    reading = table.reading.updated(
        rows=len(texts),
        left_out=table.left_out + len(empty),
        unread=(*table.reading.unread, *unread),
        more_controls=[offered],
    )
    if source.workbook:
        with attaching(reading):
            _refuse_cut_cells(table, texts)
    other_columns = table.frame.drop(columns=column)
    return SlottedTexts(table.source.label, texts, column, reading, (*notes, *table.notes), other_columns)


def _refuse_cut_cells(table: Table, texts: list[tuple[int, str]]) -> None:
    """A text without its end would hide a masker that never reads so far."""
    for number, text in texts:
        if len(text.encode("utf-16-le")) // 2 == _EXCEL_CELL_LENGTH:
            raise table.error(
                number,
                f"the text has exactly the {_EXCEL_CELL_LENGTH:,} characters that fit in a cell of Excel, so its end "
                "has probably been cut off. Give the whole texts as CSV or JSON.",
            )
