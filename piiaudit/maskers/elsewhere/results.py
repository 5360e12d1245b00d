"""Reading a file of results."""

import ast
import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from piiaudit.errors import InputError
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.maskers.elsewhere.sentences import sentence_id
from piiaudit.maskers.offsets import span_fields
from piiaudit.maskers.secrets import scrub
from piiaudit.reading.files import quoted
from piiaudit.reading.tables import Table, read_table

_COLUMNS = {
    "id": ("id", "sentence id"),
    "text": ("text", "sentence"),
    "spans": ("spans", "entities", "detections", "findings"),
    "redacted": ("redacted", "redacted text", "masked", "masked text", "anonymized", "anonymised", "anonymized text"),
    "start": ("start", "begin", "begin offset"),
    "end": ("end", "end offset"),
    "label": ("label", "entity type", "type"),
    "score": ("score", "confidence"),
    "error": ("error",),
}


@dataclass(frozen=True)
class Results:
    # Spans are still in the file's own unit.
    answers: dict[str, Result]
    row_a_span: bool


@lru_cache(maxsize=4)
def read_results(path: Path, digest: str) -> Results:
    table = read_table(path, expect=[alias for aliases in _COLUMNS.values() for alias in aliases], exact=True)
    found = {name: column for name, aliases in _COLUMNS.items() if (column := table.find(*aliases))}
    if "id" not in found and "text" not in found:
        table.require("id")
    row_a_span = "spans" not in found and {"start", "end"} <= found.keys()
    if not (row_a_span or "spans" in found or "redacted" in found):
        raise InputError(
            f"{path.name} holds no results. Beside 'id' it needs a column 'redacted', a column 'spans', "
            "or the columns 'start', 'end' and 'label'."
        )
    columns = {name: table.frame[column].tolist() for name, column in found.items()}
    if row_a_span:
        table.require(*_COLUMNS["label"])
        for name in {"start", "end", "score"} & found.keys():
            numbers = table.numbers(found[name], "share" if name == "score" else "count")
            columns[name] = numbers.astype(object).where(numbers.notna(), None).tolist()

    answers: dict[str, Result] = {}
    for row, *cells in zip(table.frame.index, *columns.values(), strict=True):
        record = dict(zip(columns, cells, strict=True))
        key = record["id"].strip().lower() if "id" in record else sentence_id(record["text"])
        if not key:
            raise table.error(row, "there is no id. Give every row the id of its sentence.")
        answer, earlier = _answer(table, row, record, row_a_span), answers.get(key)
        if row_a_span and earlier is not None:
            failures = [each for each in (earlier, answer) if isinstance(each, Failure)]
            answer = failures[0] if failures else sorted({*cast(list[Span], earlier), *cast(list[Span], answer)})
        elif earlier not in (None, answer):
            raise table.error(row, f"the id {quoted(key)} has two different results. Keep one of them.")
        answers[key] = answer
    return Results(answers, row_a_span)


def _answer(table: Table, row: int, record: dict[str, Any], row_a_span: bool) -> Result:
    if (error := record.get("error", "").strip()).lower() not in ("", "false", "0", "none", "null", "nan"):
        return Failure(scrub(error))
    try:
        if row_a_span:
            if record["start"] is None and record["end"] is None:
                return []
            return [Span(*span_fields((record["start"], record["end"], record["label"].strip(), record.get("score"))))]
        if cell := record.get("spans", "").strip():
            return [Span(*span_fields(item)) for item in _list_in(cell)]
    except (TypeError, ValueError, KeyError, OverflowError, SyntaxError, RecursionError, MemoryError):
        problem = 'a span needs a whole-number start and end, and a label, as in [[8, 12, "PERSON", 0.9]]. Correct it.'
        raise table.error(row, problem) from None
    if "redacted" in record:
        return str(record["redacted"])
    return Failure("The cell of spans is blank. Write [] where the masker found nothing.")


def _list_in(cell: str) -> list[Any]:
    try:
        value = json.loads(cell)
    except ValueError:
        # pandas writes a list as Python shows it.
        value = ast.literal_eval(cell)
    if not isinstance(value, list):
        raise ValueError(cell)
    return value
