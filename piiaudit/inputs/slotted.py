"""Finds the texts with slots in a file: its lines, or one column of a table."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import sheets, tables
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.texts import Control, DecodedFile, control_for, question

HasSlot = Callable[[str], object]

# In place of a column: the file is no table.
WHOLE_LINES = "lines"
# The most that a cell holds in Excel, which drops the rest in silence. It counts UTF-16 units.
_EXCEL_CELL_LENGTH = 32_767
_HEADINGS = (
    *("template", "templates", "template text", "text", "sentence", "sentences", "message", "messages", "prompt"),
    *("passage", "passages", "paragraph", "body"),
)
_is_known = tables.heading_matcher(_HEADINGS)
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
    controls: tuple[Control, ...]
    notes: tuple[str, ...]
    # A table's other columns, by the number of the row.
    other_columns: pd.DataFrame | None = None


def read_slotted(
    source: DecodedFile, choices: ReadingOptions, has_slot: HasSlot, flag: str, most: int = limits.ROWS
) -> SlottedTexts:
    """Read the texts of a file, from its lines or from the column in which `has_slot` finds most.

    `flag` is the option that names the column. A table of far more than `most` rows is refused unread.
    """

    def is_heading(cell: str) -> bool:
        return (_is_known(cell) or cell.strip() == choices.single_text_column()) and not has_slot(cell)

    table = None if source.workbook else sheets.json_sheet(source.text, source.file, is_heading)
    if table:
        return _from_table([table], choices, has_slot, is_heading, flag, most)
    if source.workbook:
        slotted = _from_table(source.workbook, choices, has_slot, is_heading, flag, most)
        _refuse_cut_cells(slotted)
        return slotted
    lines = _lines(source)
    whole = {WHOLE_LINES: "Whole lines"}
    texts = [line for _, line in lines]
    if choices.single_text_column() != WHOLE_LINES and (
        choices.single_text_column() or _is_table(texts, source, has_slot, is_heading)
    ):
        return _from_table(source.sheets(is_heading), choices, has_slot, is_heading, flag, most, whole)
    if is_csv(source):
        lines = [(number, _unquoted(line)) for number, line in lines]
    tabs = min((line.strip().count("\t") for line in texts), default=0)
    columns = {f"Column {place + 1}": f"Column {place + 1}" for place in range(min(tabs + 1, 20)) if tabs}
    return SlottedTexts(source.file, lines, None, control_for("text_column", "Text", whole | columns, WHOLE_LINES), ())


def _refuse_cut_cells(slotted: SlottedTexts) -> None:
    """A text without its end would hide a masker that never reads so far."""
    for number, text in slotted.texts:
        if len(text.encode("utf-16-le")) // 2 == _EXCEL_CELL_LENGTH:
            raise InputError(
                f"{slotted.label}, row {number}: the text has exactly the {_EXCEL_CELL_LENGTH:,} characters that fit "
                "in a cell of Excel, so its end has probably been cut off. Give the whole texts as CSV or JSON."
            )


def is_csv(source: DecodedFile) -> bool:
    """Say whether a file's name calls it a table of separated values."""
    return source.file.lower().endswith((".csv", ".tsv"))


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


def _is_table(lines: list[str], source: DecodedFile, has_slot: HasSlot, is_heading: sheets.IsHeading) -> bool:
    """Say whether lines are a table. Commas and tabs are text, unless there is a header or all have columns."""
    head = lines[: sheets.HEADER_DEPTH]
    above = head[: next((place for place, line in enumerate(head) if has_slot(line)), len(head))]
    rows = [re.split("[\t;,|]", line) for line in above]
    if any(is_heading(cell) for row in rows for cell in row if len(row) == 1 or _are_headings(row)):
        return True
    if sum(_SPEAKER.search(line) is not None for line in head) > len(head) / 2:
        return False
    # Unknown headings, such as "id,wording", have no space after the separator as a sentence would.
    headers = (line for line, row in zip(above, rows, strict=True) if len(row) > 1 and _are_headings(row))
    if is_csv(source) and any(not re.search("[,;] ", line) for line in headers):
        return True
    if source.file.lower().endswith(".csv") and sum(bool(_RECORD.match(line)) for line in head) > len(head) / 2:
        return True
    return len(lines) > 1 and all("\t" in line.strip() for line in lines)


def _are_headings(cells: Sequence[str]) -> bool:
    return all(len(cell.split()) <= 3 and not cell.strip().isdigit() for cell in cells)


def _from_table(
    candidates: Sequence[Sheet],
    choices: ReadingOptions,
    has_slot: HasSlot,
    is_heading: sheets.IsHeading,
    flag: str,
    most: int,
    more: dict[str, str] | None = None,
) -> SlottedTexts:
    """Read the texts from the sheet and column with most slots. `more` has further options for the control."""

    def count_slots(cells: Sequence[str]) -> int:
        return sum(bool(has_slot(cell)) for cell in cells)

    with_slots = [sheet for sheet in candidates if any(count_slots(cells) for _, cells in sheet.rows)]
    if not with_slots:
        return SlottedTexts(candidates[0].file, [], None, (), ())
    if choices.sheet is None and len(with_slots) > 1:
        sheet = max(with_slots, key=lambda sheet: sum(count_slots(cells) for _, cells in sheet.rows))
    else:
        sheet = tables.pick_sheet(with_slots, is_heading, choices.sheet)
    if len(sheet.rows) > most + sheets.HEADER_DEPTH:
        raise InputError(f"{sheet.label} has {len(sheet.rows):,} rows, over the limit of {most:,}. Use fewer.")
    above = next(sheet.rows[:place] for place, (_, cells) in enumerate(sheet.rows) if count_slots(cells))
    header = next((number for number, cells in above if any(map(is_heading, cells))), None)
    if header is None:
        # A lone sentence above the first slot is a text that lacks one, not a heading.
        short = [row for row in above if sum(bool(cell.strip()) for cell in row[1]) > 1 and _are_headings(row[1])]
        header = max(short, key=lambda row: sum(map(bool, row[1])))[0] if short else 0
    table = tables.pick_table([sheet], is_heading, header_row=header, exact=True, long=True)
    counts = {column: count_slots(table.frame[column].tolist()) for column in table.columns}
    counts = {column: count for column, count in counts.items() if count}
    chosen = choices.single_text_column()
    column = table.require(chosen) if chosen else _column(table, counts, flag)
    unread = [f"sheet {quoted(other.name or '')}" for other in with_slots if other is not sheet]
    unread += [f"column {quoted(other)}" for other in counts if other != column]
    notes = [f"Only one column of texts is read. There are more in {abridged_list(unread)}."] if unread else []
    cells = table.frame[column]
    if empty := [str(number) for number, cell in cells.items() if not cell.strip()]:
        notes.append(
            f"Left out {counted(len(empty), 'row')} with nothing in {quoted(column)}: {abridged_list(empty, 10)}."
        )
    offered = (
        *control_for("sheet", "Sheet", [other.name or "" for other in with_slots], sheet.name or ""),
        *control_for("text_column", "Text", {other: other for other in (*counts, column)} | (more or {}), column),
    )
    texts = [(number, cell) for number, cell in cells.items() if cell.strip()]
    return SlottedTexts(sheet.label, texts, column, offered, (*notes, *table.notes), table.frame.drop(columns=column))


def _column(table: tables.Table, counts: dict[str, int], flag: str) -> str:
    """Choose the column with by far the most slots, or else the one whose heading says that it is the text."""
    if not counts:
        raise InputError(f"{table.source.label} has a slot only in a title or remark. Put one text on each row.")
    rivals = [column for column, count in counts.items() if count > max(counts.values()) / 2]
    known = [column for column in rivals if _is_known(column)]
    if len(known) == 1:
        rivals = known
    if len(rivals) > 1:
        answers = {column: quoted(column) for column in rivals}
        raise question(table.source.label, "Several columns hold slots. Which is right?", "text_column", answers, flag)
    return rivals[0]
