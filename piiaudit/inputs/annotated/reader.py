"""The one reader of annotated text, whatever tool wrote it."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import tables
from piiaudit.inputs.annotated import conll, span_json
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.sheets import Sheet
from piiaudit.inputs.texts import DecodedFile, TextChoices, offer

# A token file may start with a bracket too, but then a tag follows it. A passage may start with the slot [[name]].
_JSON_START = re.compile(r'\s*(?!\[\[[^\W\d][\w. -]*\]\])(\{\s*"|\[\s*[\[{"\]])')
_SPAN_CELL = re.compile(r'\[\s*(\{[^{}]{0,2000}"start|\[\s*\d+\s*,\s*\d+\s*,\s*")')
_is_heading = tables.one_of(("text", "label", "labels", "spans", "entities", "annotation_id"))


def is_json(source: DecodedFile) -> bool:
    return bool(source.text) and (
        source.file.lower().endswith((".json", ".jsonl")) or bool(_JSON_START.match(source.text))
    )


def read_annotated(source: DecodedFile, choices: TextChoices, wanted: Callable[[str], bool]) -> Annotations | None:
    """None if the file has neither spans nor tags. `wanted` says which labels the study is after."""
    if is_json(source):
        found = span_json.read_records(span_json.parse_json(source.text, source.file), source.file, choices)
    elif source.workbook:
        found = _from_workbook(source, choices, wanted)
    else:
        found = conll.read_tokens(source.text, source.file, choices, wanted)
        if found is None and _SPAN_CELL.search(source.text):
            found = _from_table(source.sheets(_is_heading)[0], choices)
    if found is None:
        return None
    notes = [*source.notes, *found.notes]
    if long := sum(len(record.text) > limits.TEXT_CHARACTERS for record in found.records):
        notes.append(f"Split {counted(long, 'text')} of over {limits.TEXT_CHARACTERS:,} characters at line ends.")
    pieces = [piece for record in found.records for piece in _pieces(record, source.file)]
    return found._replace(records=pieces, notes=tuple(notes))


def _from_workbook(source: DecodedFile, choices: TextChoices, wanted: Callable[[str], bool]) -> Annotations | None:
    sheet = tables.pick_sheet(source.workbook, _is_heading, choices.sheet)
    if any(_SPAN_CELL.match(cell) for _, cells in sheet.rows for cell in cells):
        found: Annotations | None = _from_table(sheet, choices)
    else:
        lines = {number: "\t".join(" ".join(cell.split()) for cell in cells) for number, cells in sheet.rows}
        text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
        found = conll.read_tokens(text, sheet.label, choices, wanted)
    names = [each.name or "" for each in source.workbook]
    if found is None or len(names) == 1:
        return found
    return found._replace(
        notes=(f"Only sheet {quoted(sheet.name or '')} was read.", *found.notes),
        controls=(*offer("sheet", "Sheet", names, sheet.name or ""), *found.controls),
    )


def _from_table(sheet: Sheet, choices: TextChoices) -> Annotations | None:
    """Label Studio's CSV export has each text's spans in a cell, as JSON."""
    table = tables.pick_table([sheet], _is_heading, exact=True)
    columns = [column for column in table.columns if any(map(_SPAN_CELL.match, table.frame[column]))]
    records = []
    for number, row in table.frame.iterrows():
        record = row.to_dict()
        for column in columns:
            with suppress(ValueError, RecursionError):
                record[column] = json.loads(record[column].strip() or "[]")
            if not isinstance(record[column], list):
                raise table.error(number, f"the spans in {quoted(column)} are not a list in JSON. Correct them.")
        records.append(
            (f"row {number}", {key.casefold() if _is_heading(key) else key: value for key, value in record.items()})
        )
    found = span_json.read_records(records, sheet.label, choices)
    return found and found._replace(notes=(*table.notes, *found.notes))


def _pieces(record: AnnotatedText, file: str) -> Iterator[AnnotatedText]:
    """A judgment or a case note may be longer than a masker is given at once."""
    text, spans, document = record
    start = 0
    while start < len(text) or not start:
        end = len(text)
        if end - start > limits.TEXT_CHARACTERS:
            end = text.rfind("\n", start, start + limits.TEXT_CHARACTERS) + 1
            while inside := [first for first, last, _ in spans if first < end < last]:
                end = text.rfind("\n", start, min(inside)) + 1
            if end <= start:
                raise InputError(
                    f"{file}: the text that starts {quoted(text[start : start + 100], 40)} is over the limit of "
                    f"{limits.TEXT_CHARACTERS:,} characters. Split it."
                )
        own = [(first - start, last - start, label) for first, last, label in spans if start <= first < end]
        yield AnnotatedText(text[start:end], own, document)
        start = end or 1
