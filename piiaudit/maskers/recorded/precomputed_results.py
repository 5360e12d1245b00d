"""Reading a file of results."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.tables import Table, read_table
from piiaudit.maskers import replies
from piiaudit.maskers.base import Failure
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.replies import ReportedDetection
from piiaudit.maskers.secrets import scrub

_COLUMNS = {
    "id": ("id", "sentence id"),
    "text": ("text", "sentence"),
    "spans": ("spans", "entities", "detections", "findings"),
    "reply": ("result", "results", "response"),
    "redacted": ("redacted", "redacted text", "masked", "masked text", "anonymized", "anonymised", "anonymized text"),
    "start": ("start", "begin", "begin offset", "offset"),
    "end": ("end", "end offset"),
    "length": ("length",),
    "label": ("label", "entity type", "type", "category"),
    "score": ("score", "confidence", "confidence score"),
    "quote": ("quote",),
    "error": ("error", "error message", "errors"),
    "truncated": ("truncated", "findings truncated"),
    "warnings": ("warnings",),
    "status": ("status", "status code", "code"),
    "success": ("success",),
    "message": ("message",),
}
_UNREADABLE = (*replies.NOT_A_SPAN, AttributeError, SyntaxError, RecursionError, MemoryError)

# Detections are still in the file's own unit.
Answer = list[ReportedDetection] | str | Failure


@dataclass(frozen=True)
class PrecomputedResults:
    answers: dict[str, Answer]
    row_a_span: bool

    @cached_property
    def astray(self) -> int:
        """How many redacted texts are, unchanged, the sentence of another id."""
        redacted = ((key, sentence_id(answer)) for key, answer in self.answers.items() if isinstance(answer, str))
        return sum(spelt != key and spelt in self.answers for key, spelt in redacted)

    @property
    def found(self) -> Iterator[ReportedDetection]:
        return (each for answer in self.answers.values() if isinstance(answer, list) for each in answer)


@lru_cache(maxsize=4)
def read_results(path: Path, digest: str) -> PrecomputedResults:
    table = read_table(path, expect=[alias for aliases in _COLUMNS.values() for alias in aliases], exact=True)
    columns, row_a_span = _columns(table, path.name)
    ids = {cell.strip().lower() for cell in columns.get("id", ())}
    answers: dict[str, Answer] = {}
    for row, *cells in zip(table.frame.index, *columns.values(), strict=True):
        record = dict(zip(columns, cells, strict=True))
        try:
            read = list(_read_row(record, row_a_span))
        except _UNREADABLE:
            problem = 'a span needs a whole-number start and end, and a label, as in [[8, 12, "PERSON", 0.9]].'
            raise table.error(row, f"{problem} Correct it.") from None
        for key, answer in read:
            if not key:
                raise table.error(row, "there is no id. Give every row the id of its sentence.")
            if "text" in record and (own := sentence_id(record["text"])) != key and own in ids:
                raise table.error(row, f"its text belongs to the id {quoted(own)}. Were the columns sorted apart?")
            earlier = answers.get(key)
            if row_a_span and isinstance(earlier, list) and isinstance(answer, list):
                answer = sorted({*earlier, *answer})
            elif row_a_span and isinstance(earlier, Failure):
                answer = earlier
            elif not row_a_span and earlier not in (None, answer):
                raise table.error(row, f"the id {quoted(key)} has two different results. Keep one of them.")
            answers[key] = answer
    return PrecomputedResults(answers, row_a_span)


def _columns(table: Table, file: str) -> tuple[dict[str, list[Any]], bool]:
    """The cells under our names for the columns, and whether a row is one span."""
    found = {name: column for name, aliases in _COLUMNS.items() if (column := table.find(*aliases))}
    row_a_span = "spans" not in found and "start" in found and ("end" in found or "length" in found)
    if row_a_span or "spans" in found or "redacted" in found:
        found.pop("reply", None)
    elif "reply" not in found and found.keys() & {"id", "text"}:
        raise InputError(
            f"{file} holds no results. Beside 'id' it needs a column 'redacted', a column 'spans', "
            "or the columns 'start', 'end' and 'label'."
        )
    if not found.keys() & {"id", "text", "reply"}:
        table.require("id")
    columns = {name: table.frame[column].tolist() for name, column in found.items()}
    if row_a_span:
        table.require(*_COLUMNS["label"])
        for name in {"start", "end", "length", "score"} & found.keys():
            numbers = table.numbers(found[name], "share" if name == "score" else "count")
            columns[name] = numbers.astype(object).where(numbers.notna(), None).tolist()
    return columns, row_a_span


def _read_row(record: dict[str, Any], row_a_span: bool) -> Iterator[tuple[str, Answer]]:
    if "id" in record or "text" in record:
        yield (
            record["id"].strip().lower() if "id" in record else sentence_id(record["text"]),
            _answer(record, row_a_span),
        )
        return
    # Azure's reply holds several documents, each with the id that it was sent under.
    reply = _parsed(record["reply"])
    documents = [*reply.get("documents", ()), *reply.get("errors", ())] if isinstance(reply, dict) else []
    for document in documents:
        yield str(document["id"]).strip().lower(), _detections(document)
    if not documents:
        yield "", []


def _answer(record: dict[str, Any], row_a_span: bool) -> Answer:
    if replies.says_yes(record.get("error")):
        return Failure(scrub(record["error"]))
    if reason := replies.complaint(record):
        return Failure(reason)
    if row_a_span:
        if record["start"] is None and record.get("end") is None:
            return []
        # `text` may be the span's text, the sentence, or the masked sentence.
        span = record | {"label": record["label"].strip(), "text": None, "word": record.get("text")}
        return [replies.found(span)]
    if cell := record.get("spans", "").strip():
        return _detections(_parsed(cell))
    if cell := record.get("reply", "").strip():
        return _detections({"result": _parsed(cell)})
    if "redacted" in record:
        return str(record["redacted"])
    return Failure("The cell of spans is blank. Write [] where the masker found nothing.")


def _detections(value: Any) -> Answer:
    found = replies.detections(value)
    return Failure(scrub(found.reason)) if isinstance(found, Failure) else found


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell)
    except ValueError:
        # pandas writes a list as Python shows it.
        return ast.literal_eval(cell)
