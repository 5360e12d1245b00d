"""Reads the table in a user's file, for every kind of input: its sheet, its header, its rows and its columns' roles."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.inputs import headers, tables
from piiaudit.inputs.column_roles import pick_columns, role_controls
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.kinds import InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Control, Reading, attaching, control_for
from piiaudit.inputs.row_filter import keep_rows, where_control
from piiaudit.inputs.sheets import HEADER_DEPTH, Sheet
from piiaudit.inputs.sources import DecodedFile, open_source
from piiaudit.inputs.tables import Table

_FIRST_ROWS = 8
# The first rows show how a file is laid out, for which the start of each cell is enough.
_FIRST_CHARACTERS = 200


def read_table(source: DecodedFile | Path | str, kind: InputKind, options: ReadingOptions | None = None) -> Table:
    """Read a text table, a workbook or JSON as a kind of input.

    Raises a `Question` where the file can be read in more than one way. That, and any other `InputError`, carries what
    was understood so far: see `reading.understood_before`.
    """
    options = options or ReadingOptions()
    with attaching(Reading(kind=kind.name)):
        kind.check(options)
        if not isinstance(source, DecodedFile):
            source = open_source(source, options.encoding)
    reading = source.reading.updated(kind=kind.name)
    with attaching(reading):
        sheets = source.sheets(kind.heading_test(options))
    reading = reading.updated(more_controls=_sheet_control(sheets, ""))
    with attaching(reading):
        sheet = pick_sheet(sheets, kind, options)
    reading = _with_sheet(reading, sheets, sheet, options)
    with attaching(reading):
        sheet = _with_header(sheet, kind, options)
    reading = reading.updated(more_controls=_header_control(sheet, sheet.header_row))
    with attaching(reading):
        table = tables.build_table(kind.arrange(sheet, options), exact=kind.free_text, long=kind.long_cells)
    reading = reading.updated(headings=tuple(table.columns), more_controls=[where_control(table.frame, options.where)])
    with attaching(reading):
        table = keep_rows(table, options.where)
    if reading.unread and options.sheet is None:
        others = abridged_list([quoted(other.name or "") for other in sheets if other.name != sheet.name])
        table = replace(table, notes=(f"Only sheet {quoted(sheet.name or '')} was read, not {others}.", *table.notes))
    table = replace(table, reading=_with_rows(reading, table))
    return with_roles(table, kind, options) if kind.picks_columns else table


def pick_sheet(sheets: Sequence[Sheet], kind: InputKind, options: ReadingOptions) -> Sheet:
    """Return the sheet that the user chose, or else the likeliest to hold this kind of input."""
    if options.sheet is None:
        is_heading = kind.heading_test(options)

        def usual_score(sheet: Sheet) -> tuple[int, ...]:
            return min(headers.most_known(sheet, is_heading), 2), len(sheet.rows)

        return max(sheets, key=kind.sheet_score or usual_score) if len(sheets) > 1 else sheets[0]
    if sheets[0].name is None:
        raise InputError(f"{sheets[0].file} is not a workbook, so it has no sheet {quoted(options.sheet)}. Name none.")
    for sheet in sheets:
        if (sheet.name or "").strip().casefold() == options.sheet.strip().casefold():
            return sheet
    shown = abridged_list([quoted(sheet.name or "") for sheet in sheets], 20)
    raise InputError(f"{sheets[0].file} has no sheet {quoted(options.sheet)} with data. Choose one of {shown}.")


def refuse_table_options(options: ReadingOptions, file: str, read_as: str) -> None:
    """Refuse the options that are about a table, for a file that is read as something else, such as "mail"."""
    about = {"sheet": "sheet", "header_row": "header row", "where": "columns to choose rows by"}
    for field in options.given:
        if field in about:
            raise InputError(f"{file} is read as {read_as}, so it has no {about[field]}. Leave that option out.")


def _with_header(sheet: Sheet, kind: InputKind, options: ReadingOptions) -> Sheet:
    """Return the sheet with the number of its header, which the user, the kind or the header finder gives."""
    if sheet.keys is not None and options.header_row is not None:
        raise InputError(f"{sheet.label} is JSON, whose keys are its headings. Leave out the header row.")
    if options.header_row and all(number != options.header_row for number, _ in sheet.rows):
        raise InputError(f"{sheet.label}, row {options.header_row}: the row is empty, so it cannot be the header.")
    sheet = kind.prepare(replace(sheet, header_row=options.header_row), options)
    if sheet.keys is not None or sheet.header_row is not None:
        return sheet
    return replace(sheet, header_row=headers.find_header(sheet, kind, options))


def _with_sheet(reading: Reading, sheets: list[Sheet], sheet: Sheet, options: ReadingOptions) -> Reading:
    keys = [] if sheet.keys is None else [(0, sheet.keys)]
    first_rows = tuple(
        (number, tuple(cell[:_FIRST_CHARACTERS] for cell in cells))
        for number, cells in (*keys, *sheet.rows[:_FIRST_ROWS])
    )
    controls = (*_sheet_control(sheets, sheet.name or ""), *_header_control(sheet, options.header_row))
    return reading.updated(
        sheet=sheet.name,
        unread=tuple(f"sheet {quoted(other.name or '')}" for other in sheets if other is not sheet),
        first_rows=first_rows,
        more_controls=controls,
    )


def _sheet_control(sheets: list[Sheet], selected: str) -> tuple[Control, ...]:
    return control_for("sheet", "Sheet", [sheet.name or "" for sheet in sheets], selected)


def _header_control(sheet: Sheet, header_row: int | None) -> tuple[Control, ...]:
    if sheet.keys is not None:
        return ()
    numbers = sorted({number for number, _ in sheet.rows[:HEADER_DEPTH]} | {header_row or headers.NO_HEADER})
    rows = {str(headers.NO_HEADER): "No headings"} | {str(number): f"Row {number}" for number in numbers if number}
    return (Control("header_row", "Row with the headings", rows, "" if header_row is None else str(header_row)),)


def _with_rows(reading: Reading, table: Table) -> Reading:
    sheet = table.source
    return reading.updated(
        header_row=sheet.header_row, layout=sheet.steps, rows=len(table.frame), left_out=table.left_out
    )


def with_roles(table: Table, kind: InputKind, options: ReadingOptions) -> Table:
    """Return the table with a column for each of the kind's roles, and the controls that correct them."""
    with attaching(table.reading.updated(more_controls=role_controls(table, kind))):
        table = replace(table, reading=table.reading.updated(columns=pick_columns(table, kind, options)))
    return replace(table, reading=table.reading.updated(more_controls=role_controls(table, kind)))
