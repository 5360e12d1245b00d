"""Reads annotated text, whatever tool wrote it."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.annotated import conll, span_json, span_rows
from piiaudit.inputs.annotated.layouts import SPANS_AS_TEXT, PlacedRecord
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import attaching, control_for
from piiaudit.inputs.sheets import HEADER_DEPTH, IsHeading
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.table_reader import pick_sheet, read_table, refuse_table_options
from piiaudit.inputs.tables import Table

# A token file may start with a bracket too, but then a tag follows it. A passage may start with the slot [[name]].
_JSON_START = re.compile(r'\s*(?!\[\[[^\W\d][\w. -]*\]\])(\{\s*"|\[\s*[\[{"\]])')
_SPAN_TABLES = InputKind(
    "annotated texts",
    roles=(
        ColumnRole("text", ("text",)),
        ColumnRole("spans", ("label", "labels", "spans", "entities", "annotation_id")),
    ),
    free_text=True,
    long_cells=True,
)


def is_json(source: DecodedFile) -> bool:
    """Say whether a file is JSON, by its name or by how it starts."""
    if not source.text:
        return False
    return source.file.lower().endswith((".json", ".jsonl")) or _JSON_START.match(source.text) is not None


class _Request(NamedTuple):
    choices: ReadingOptions
    # The labels that the caller is after, which help to choose among columns of tags.
    wanted: Callable[[str], bool]
    # The labels of which one must occur before spans are believed that only their shape shows.
    is_credible: Callable[[str], bool]
    passage_tokens: float


def read_annotated(source: DecodedFile, choices: ReadingOptions, wanted: Callable[[str], bool]) -> Annotations | None:
    """Read a file's whole texts with their spans, or return None if it has neither spans nor tags.

    In a token file, a document is one text. The file may be any export, in which a start and an end are often times.
    So spans in an unusual layout are read only if one has a label that is `wanted`.
    """
    return _read(source, _Request(choices, wanted, is_credible=wanted, passage_tokens=math.inf))


def read_annotated_passages(
    source: DecodedFile, choices: ReadingOptions, wanted: Callable[[str], bool]
) -> Annotations | None:
    """Read a file as `read_annotated` does, but with any labels, and with documents and long texts as passages."""
    annotations = _read(source, _Request(choices, wanted, is_credible=bool, passage_tokens=conll.PASSAGE_TOKENS))
    if annotations is None:
        return None
    notes = list(annotations.notes)
    if too_long := sum(len(record.text) > limits.TEXT_CHARACTERS for record in annotations.records):
        notes.append(f"Split {counted(too_long, 'text')} of over {limits.TEXT_CHARACTERS:,} characters at line ends.")
    pieces = [piece for record in annotations.records for piece in _pieces(record, source.file)]
    return annotations._replace(records=pieces, notes=tuple(notes))


def _read(source: DecodedFile, request: _Request) -> Annotations | None:
    with attaching(source.reading):
        annotations = _from_workbook(source, request) if source.workbook else _from_text(source, request)
    if annotations is None:
        return None
    controls = {control.field: control for control in (*source.reading.controls, *annotations.controls)}
    return annotations._replace(notes=(*source.notes, *annotations.notes), controls=tuple(controls.values()))


def _from_text(source: DecodedFile, request: _Request) -> Annotations | None:
    """Read a text file as JSON or as a token file, or else as a table."""
    choices = request.choices
    if is_json(source):
        records = span_json.parse_json(source.text, source.file)
        annotations = span_json.read_records(records, source.file, choices, request.is_credible)
        top = _top_keys(records)
    else:
        annotations = conll.read_tokens(source.text, source.file, choices, request.wanted, request.passage_tokens)
        if annotations is None and SPANS_AS_TEXT.search(source.text):
            return _from_table(source, request)
        top = top_rows(source)
    if annotations:
        refuse_table_options(choices, source.file, annotations.layout)
    elif any(map(span_rows.has_offsets, top)):
        return span_rows.read_span_rows(source, choices, request.is_credible)
    return annotations


def _top_keys(records: list[PlacedRecord]) -> list[list[str]]:
    """List the keys of the first records of JSON. A lone object may only be a wrapper round them."""
    first = [record for _, record in records[:HEADER_DEPTH]]
    if len(first) == 1:
        first += [value[0] for value in first[0].values() if isinstance(value, list) and value]
    return [list(record) for record in first if isinstance(record, dict)]


def top_rows(source: DecodedFile) -> list[list[str]]:
    """Split the first lines of a text file at every separator, which is enough to look for headings."""
    return [re.split("[\t;,|]", line) for line in source.text[:100_000].split("\n")[:HEADER_DEPTH]]


def _from_workbook(source: DecodedFile, request: _Request) -> Annotations | None:
    """Read one sheet, as a table with spans in a cell, as a token file, or else as one span a row."""
    choices = request.choices
    sheet = pick_sheet(source.workbook, _SPAN_TABLES, choices)
    if any(SPANS_AS_TEXT.match(cell) for _, cells in sheet.rows for cell in cells):
        return _from_table(source, request)
    lines = {number: "\t".join(" ".join(cell.split()) for cell in cells) for number, cells in sheet.rows}
    text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
    annotations = conll.read_tokens(text, sheet.label, choices, request.wanted, request.passage_tokens)
    if annotations is None:
        has_offsets = any(span_rows.has_offsets(cells) for _, cells in sheet.rows[:HEADER_DEPTH])
        return span_rows.read_span_rows(source, choices, request.is_credible) if has_offsets else None
    refuse_table_options(choices.model_copy(update={"sheet": None}), sheet.label, annotations.layout)
    names = [other.name or "" for other in source.workbook]
    if len(names) == 1:
        return annotations
    return annotations._replace(
        notes=(f"Only sheet {quoted(sheet.name or '')} was read.", *annotations.notes),
        controls=(*control_for("sheet", "Sheet", names, sheet.name or ""), *annotations.controls),
    )


def _from_table(source: DecodedFile, request: _Request) -> Annotations | None:
    """Read a table that has each text's spans in a cell, as JSON. Label Studio's CSV export is one."""
    table_options = request.choices.for_any_table()
    table = read_table(source, _SPAN_TABLES, table_options)
    with attaching(table.reading):
        records = _records_of(table, _SPAN_TABLES.heading_test(table_options))
        annotations = span_json.read_records(records, table.source.label, request.choices, request.is_credible)
    if annotations is None:
        return None
    return annotations._replace(
        notes=(*table.notes, *annotations.notes), controls=(*table.reading.controls, *annotations.controls)
    )


def _records_of(table: Table, is_heading: IsHeading) -> list[PlacedRecord]:
    """Turn a table's rows into records as JSON has them, with the cells of spans parsed."""
    columns = [column for column in table.columns if any(map(SPANS_AS_TEXT.match, table.frame[column]))]
    records = []
    for number, row in table.frame.iterrows():
        record = row.to_dict()
        for column in columns:
            with suppress(ValueError, RecursionError):
                record[column] = json.loads(record[column].strip() or "[]")
            if not isinstance(record[column], list):
                raise table.error(number, f"the spans in {quoted(column)} are not a list in JSON. Correct them.")
        records.append(
            (f"row {number}", {key.casefold() if is_heading(key) else key: value for key, value in record.items()})
        )
    return records


def _pieces(record: AnnotatedText, file: str) -> Iterator[AnnotatedText]:
    """Split a text that is longer than a masker is given at once, as a judgment or a case note may be."""
    start = 0
    while len(record.text) - start > limits.TEXT_CHARACTERS:
        end = _last_free_line_end(record, start)
        if end <= start:
            raise InputError(
                f"{file}: the text that starts {quoted(record.text[start : start + 100], 40)} is over the limit of "
                f"{limits.TEXT_CHARACTERS:,} characters. Split it."
            )
        yield _excerpt(record, start, end)
        start = end
    yield _excerpt(record, start, len(record.text))


def _last_free_line_end(record: AnnotatedText, start: int) -> int:
    """Find the last line end within the limit that no span runs across. Returns 0 if there is none."""
    end = record.text.rfind("\n", start, start + limits.TEXT_CHARACTERS) + 1
    while crossing := [first for first, last, _ in record.spans if first < end < last]:
        end = record.text.rfind("\n", start, min(crossing)) + 1
    return end


def _excerpt(record: AnnotatedText, start: int, end: int) -> AnnotatedText:
    spans = [(first - start, last - start, label) for first, last, label in record.spans if start <= first < end]
    return AnnotatedText(record.text[start:end], spans, record.document)
