"""Reads a helpdesk's export: a table, nested JSON, or a folder of JSON files.

Each becomes a `Tree` of levels. Then the columns of text are chosen, their messages picked, and each given its context.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted
from piiaudit.inputs.messages import context, export_notes, selection, text_choice
from piiaudit.inputs.messages.export_kind import MESSAGE_FILES, is_text_heading
from piiaudit.inputs.messages.line_ends import LineEnds
from piiaudit.inputs.messages.output_paths import marked_as_output, pair_outputs
from piiaudit.inputs.messages.record import THREAD, Messages, TextSource, Upload
from piiaudit.inputs.messages.selection import Selection
from piiaudit.inputs.messages.text_choice import TextChoice
from piiaudit.inputs.messages.text_columns import ExportColumn, all_columns
from piiaudit.inputs.nested import levels, parsing, rich_text, shapes
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.row_filter import keep_rows, where_control
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.sources import DecodedFile, decode_file
from piiaudit.inputs.table_reader import read_table, refuse_table_options
from piiaudit.inputs.tables import Table, heading_key


class Request(NamedTuple):
    """How messages are to be read. The fields are the arguments of `read_messages`."""

    options: ReadingOptions
    as_written: bool
    keep_empty: bool
    not_text: Sequence[str]


@dataclass(frozen=True, eq=False)
class _Export:
    """An export that has been parsed, before its messages are picked."""

    tree: levels.Tree
    label: str
    reading: Reading
    notes: tuple[str, ...]
    # The number under which the user finds each record at the top.
    row_numbers: np.ndarray


def is_table(source: DecodedFile, choices: ReadingOptions) -> bool:
    """Say whether a file is a table. Commas and tabs are text, unless its name or first line says otherwise."""
    if (
        source.workbook
        or choices.text_column
        or choices.is_about_a_table
        or source.file.lower().endswith((".csv", ".tsv", *parsing.SUFFIXES))
    ):
        return True
    first = source.text.lstrip().partition("\n")[0]
    if first.startswith(('{"', '[{"')) or (first in "[{" and source.text.lstrip("[{ \n").startswith('"')):
        return True
    cells = [cell.strip('" ') for cell in first.replace(";", "\t").replace(",", "\t").split("\t")]
    return len(cells) > 1 and any(map(is_text_heading, cells)) and all(len(cell.split()) <= 3 for cell in cells)


def read_file(source: DecodedFile, line_ends: LineEnds, request: Request) -> Messages:
    """Read the messages of an export in one file."""
    parsed = parsing.parse_file(source.text, source.file) if source.text else None
    if parsed is None or shapes.is_plain_table(parsed.value):
        return _messages(_table(source, line_ends, request), request)
    _refuse_sheet_and_header(request.options, source.file)
    tree = levels.walk_files({source.file: parsed.value}, source.file)
    del parsed
    return _messages(_Export(tree, source.file, source.reading, source.notes, _counted_rows(tree)), request)


def read_folder(uploads: Sequence[Upload], request: Request) -> Messages:
    """Read JSON files as one export, as a chat tool writes a file for each channel and day."""
    label = uploads[0].name if len(uploads) == 1 else counted(len(uploads), "JSON file")
    _refuse_sheet_and_header(request.options, "The folder")
    values = {}
    notes: list[str] = []
    for upload in uploads:
        if upload.content.strip():
            source = decode_file(upload.content, upload.name, request.options.encoding, as_written=request.as_written)
            parsed = parsing.parse_file(source.text, source.file)
            values[upload.name] = parsed.value if parsed else []
            notes += source.notes
    tree = levels.walk_files(values, label)
    return _messages(_Export(tree, label, Reading(), tuple(notes[:3]), _counted_rows(tree)), request)


def _refuse_sheet_and_header(options: ReadingOptions, file: str) -> None:
    refuse_table_options(_without_conditions(options), file, "JSON")


def _without_conditions(options: ReadingOptions) -> ReadingOptions:
    """Leave out `where`, which is applied to the messages, so that it can name a field of any level."""
    return options.model_copy(update={"where": ()})


def _counted_rows(tree: levels.Tree) -> np.ndarray:
    return np.arange(1, len(tree.levels[0].frame) + 1)


def _table(source: DecodedFile, line_ends: LineEnds, request: Request) -> _Export:
    table = read_table(source, MESSAGE_FILES, _without_conditions(request.options))
    frame = table.frame
    numbers = frame.index.to_numpy()
    if table.source.keys is None and not source.workbook:
        # A spreadsheet shows a value of several lines in one row.
        further_lines = sum(frame[column].str.count("\n").to_numpy() for column in frame)
        numbers = numbers - (np.cumsum(further_lines) - further_lines)
        frame = line_ends.restored_in_table(frame)
    label = table.source.label
    # A column of output was redacted cell by cell, and so can only be compared with whole cells.
    has_output = not set(map(heading_key, request.not_text)).isdisjoint(map(heading_key, table.columns))
    tree = levels.flat_table(frame) if has_output else levels.walk_table(frame, label)
    return _Export(tree, label, table.reading, (*source.notes, *table.notes), numbers)


def _messages(export: _Export, request: Request) -> Messages:
    columns = all_columns(export.tree)
    texts = [column for column in columns if column.holds_text]
    given_output = next(iter(request.not_text), "")
    outputs = _output_columns(columns, texts, given_output)
    texts = [column for column in texts if column not in outputs]
    # The conditions can be taken back even if they are refused.
    conditions = where_control(pd.DataFrame(), request.options.where)
    reading = export.reading.updated(headings=tuple(column.path for column in columns), more_controls=[conditions])
    with attaching(export_notes.with_text_paths(reading, texts, TextChoice([]), [], request.options)):
        if names := request.options.text_columns:
            choice = text_choice.named_texts(names, columns, export.tree.wrapper, export.label)
        else:
            choice = _with_output(text_choice.choose_texts(texts, export.label), outputs, given_output)
        if request.keep_empty:
            selections = selection.select_all(choice.read)
        else:
            selections = selection.select_messages(choice, _paired(choice.read, outputs, given_output))
        unfiltered = selections
        selections, where_notes = _meeting_conditions(export, unfiltered, request.options.where)
        messages = _assembled(export, [each for each in selections if len(each.rows)] or selections, request)
    reading = export_notes.with_text_paths(reading, texts, choice, selections, request.options)
    if request.options.where:
        fields = context.other_columns(export.tree, unfiltered, export.label)
    else:
        fields = messages.other_columns.drop(columns=THREAD, errors="ignore")
    reading = reading.updated(more_controls=[where_control(fields, request.options.where)])
    summary = export_notes.summary(selections, export.label)
    notes = (*export.notes, *where_notes, *export_notes.notes(reading, selections, export.tree))
    return replace(messages, reading=reading.updated(summary=summary, rows=len(messages.texts)), notes=notes)


def _output_columns(columns: Sequence[ExportColumn], texts: Sequence[ExportColumn], given: str) -> list[ExportColumn]:
    """Return the columns of redacted output: the one so headed, and those that are named after a column of text."""
    if not given:
        return []
    marked = marked_as_output([column.path for column in texts], given)
    return [column for column in columns if heading_key(column.path) == heading_key(given) or column.path in marked]


def _paired(
    read: Sequence[ExportColumn], outputs: Sequence[ExportColumn], given: str
) -> dict[ExportColumn, ExportColumn]:
    """Map each column of messages to the column beside it that has its redacted output, if there is one."""
    by_path = {output.path: output for output in outputs}
    pairs = pair_outputs([column.path for column in read], list(by_path), given)
    if len(read) == len(outputs) == 1:
        pairs = {read[0].path: outputs[0].path}
    found = {column: by_path[pairs[column.path]] for column in read if column.path in pairs}
    return {column: output for column, output in found.items() if output.level is column.level}


def _with_output(choice: TextChoice, outputs: Sequence[ExportColumn], given: str) -> TextChoice:
    """Narrow a choice to the columns that have redacted output, since only those can be judged."""
    if not outputs or len(choice.read) == 1:
        return choice
    most_alike = max(choice.read, key=outputs[0].likeness_to)
    return replace(choice, read=list(_paired(choice.read, outputs, given)) or [most_alike])


def _meeting_conditions(
    export: _Export, selections: list[Selection], conditions: Sequence[str]
) -> tuple[list[Selection], tuple[str, ...]]:
    """Keep the messages whose other fields meet the user's conditions. Returns the note on that too."""
    if not conditions:
        return selections, ()
    fields = context.other_columns(export.tree, selections, export.label)
    kept = keep_rows(Table(fields, Sheet(export.label, [])), conditions)
    flags = np.split(fields.index.isin(kept.frame.index), np.cumsum([len(each.rows) for each in selections])[:-1])
    return [replace(each, rows=each.rows[flag]) for each, flag in zip(selections, flags, strict=True)], kept.notes


def _assembled(export: _Export, selections: Sequence[Selection], request: Request) -> Messages:
    """Put the selected messages into the order of the file, each with its context."""
    tree = export.tree
    texts = [text for each in selections for text in each.column.cells.iloc[each.rows].tolist()]
    if not texts:
        raise InputError(f"{export.label} has no text in that column. Name the one with the messages in --text-column.")
    if not request.as_written:
        texts = list(map(rich_text.decoded, texts))
    fields = context.other_columns(tree, selections, export.label)
    id_column = context.id_column(fields, selections[0].column.level) if len(selections) == 1 else None
    if id_column:
        labels = fields[id_column].str.strip().tolist()
    else:
        labels = context.labels(tree, selections, export.row_numbers)
    if threads := context.conversations(tree, selections, fields):
        fields = pd.concat(
            [pd.Series(threads, name=THREAD, dtype=str), fields.drop(columns=THREAD, errors="ignore")], axis=1
        )

    order = np.argsort(np.concatenate([each.column.level.order[each.rows] for each in selections]), kind="stable")
    sources = _sources(selections, order)
    return Messages(
        [texts[place] for place in order.tolist()],
        export.reading,
        other_columns=fields.iloc[order].reset_index(drop=True),
        given_labels=[labels[place] for place in order.tolist()],
        labelled_by="column" if id_column else "row",
        sources=sources,
        id_column=id_column,
        empty_positions=sources[0].empty_positions if len(sources) == 1 else frozenset(),
    )


def _sources(selections: Sequence[Selection], order: np.ndarray) -> list[TextSource]:
    """Say where the messages of each selection are, once they have been put into this order."""
    places = np.split(np.argsort(order), np.cumsum([len(each.rows) for each in selections])[:-1])
    sources = []
    for each, rows in zip(selections, places, strict=True):
        is_left_out = np.ones(len(each.column.cells), bool)
        is_left_out[each.rows] = False
        passed_over = int((is_left_out & each.column.is_filled).sum())
        sources.append(
            TextSource(each.column.path, rows.tolist(), frozenset(np.flatnonzero(is_left_out).tolist()), passed_over)
        )
    return sources
