"""Read a file of results, in any of the layouts that docs/own-maskers.md lists."""

import ast
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted, quoted
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading, attaching
from piiaudit.inputs.table_reader import read_table
from piiaudit.inputs.tables import Table
from piiaudit.maskers.base import Failure
from piiaudit.maskers.export_runtime import replies
from piiaudit.maskers.export_runtime.replies import ReportedDetection
from piiaudit.maskers.recorded.sentences import sentence_id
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
RESULT_FILES = InputKind("results", tuple(ColumnRole(*role) for role in _COLUMNS.items()), free_text=True)
_UNREADABLE = (*replies.NOT_A_SPAN, AttributeError, SyntaxError, RecursionError, MemoryError)

# Detections are still in the file's own unit.
Answer = list[ReportedDetection] | str | Failure


@dataclass(frozen=True)
class PrecomputedResults:
    """These are the answers in a file of results, by the id of their sentence."""

    answers: dict[str, Answer]
    # The file has a row for each span, and not one for each sentence.
    row_per_span: bool
    reading: Reading

    @cached_property
    def misplaced(self) -> int:
        """Count the redacted texts that are, unchanged, the sentence of another id."""
        redacted = ((key, sentence_id(answer)) for key, answer in self.answers.items() if isinstance(answer, str))
        return sum(answer_id != key and answer_id in self.answers for key, answer_id in redacted)

    @property
    def detections(self) -> Iterator[ReportedDetection]:
        """Yield every detection in the file."""
        for answer in self.answers.values():
            if isinstance(answer, list):
                yield from answer


@lru_cache(maxsize=4)
def read_results(path: Path, digest: str, options: ReadingOptions) -> PrecomputedResults:
    """Read and check a file of results. `digest` is an argument only so that a changed file is read again."""
    table = read_table(path, RESULT_FILES, options)
    with attaching(table.reading):
        columns, row_per_span = _read_columns(table, path.name)
        answers = _read_answers(table, columns, row_per_span)
    summary = f"Results for {counted(len(answers), 'sentence')}, from {table.source.label}."
    return PrecomputedResults(answers, row_per_span, table.reading.updated(summary=summary))


def _read_answers(table: Table, columns: dict[str, list[Any]], row_per_span: bool) -> dict[str, Answer]:
    """Return each sentence's answer, by its id."""
    ids = {cell.strip().lower() for cell in columns.get("id", ())}
    answers: dict[str, Answer] = {}
    for row, *cells in zip(table.frame.index, *columns.values(), strict=True):
        record = dict(zip(columns, cells, strict=True))
        try:
            row_answers = list(_read_row(record, row_per_span))
        except _UNREADABLE:
            problem = 'a span needs a whole-number start and end, and a label, as in [[8, 12, "PERSON", 0.9]].'
            raise table.error(row, f"{problem} Correct it.") from None
        for key, answer in row_answers:
            if not key:
                raise table.error(row, "there is no id. Give every row the id of its sentence.")
            text_id = sentence_id(record["text"]) if "text" in record else key
            if text_id != key and text_id in ids:
                raise table.error(row, f"its text belongs to the id {quoted(text_id)}. Were the columns sorted apart?")
            if key in answers and row_per_span:
                answer = _merge_rows(answers[key], answer)
            elif key in answers and answers[key] != answer:
                raise table.error(row, f"the id {quoted(key)} has two different results. Keep one of them.")
            answers[key] = answer
    return answers


def _merge_rows(earlier: Answer, later: Answer) -> Answer:
    """Join two rows of one sentence. An error in either fails the sentence."""
    if isinstance(earlier, Failure):
        return earlier
    if isinstance(earlier, list) and isinstance(later, list):
        return sorted({*earlier, *later})
    return later


def _read_columns(table: Table, file: str) -> tuple[dict[str, list[Any]], bool]:
    """Return the cells under our names for the columns, and whether a row is one span."""
    headers = table.roles
    row_per_span = "spans" not in headers and "start" in headers and ("end" in headers or "length" in headers)
    if row_per_span or "spans" in headers or "redacted" in headers:
        headers.pop("reply", None)
    elif "reply" not in headers and headers.keys() & {"id", "text"}:
        raise InputError(
            f"{file} holds no results. Beside 'id' it needs a column 'redacted', a column 'spans', "
            "or the columns 'start', 'end' and 'label'."
        )
    if not headers.keys() & {"id", "text", "reply"}:
        table.require("id")
    columns = {name: table.frame[column].tolist() for name, column in headers.items()}
    if row_per_span:
        table.require(*_COLUMNS["label"])
        for name in {"start", "end", "length", "score"} & headers.keys():
            numbers = table.numbers(headers[name], "share" if name == "score" else "count")
            columns[name] = numbers.astype(object).where(numbers.notna(), None).tolist()
    return columns, row_per_span


def _read_row(record: dict[str, Any], row_per_span: bool) -> Iterator[tuple[str, Answer]]:
    """Yield each sentence's id that a row has, with its answer. The id is "" if the row has none."""
    if "id" in record:
        yield record["id"].strip().lower(), _read_answer(record, row_per_span)
    elif "text" in record:
        yield sentence_id(record["text"]), _read_answer(record, row_per_span)
    else:
        yield from _read_azure_reply(_parse_cell(record["reply"]))


def _read_azure_reply(reply: Any) -> Iterator[tuple[str, Answer]]:
    """Azure's reply holds several documents, each with the id that it was sent under."""
    documents = [*reply.get("documents", ()), *reply.get("errors", ())] if isinstance(reply, dict) else []
    for document in documents:
        yield str(document["id"]).strip().lower(), _read_detections(document)
    if not documents:
        yield "", []


def _read_answer(record: dict[str, Any], row_per_span: bool) -> Answer:
    if replies.is_set(record.get("error")):
        return Failure(scrub(record["error"]))
    if reason := replies.reported_error(record):
        return Failure(reason)
    if row_per_span:
        if record["start"] is None and record.get("end") is None:
            return []
        # `text` may be the span's text, the sentence, or the masked sentence.
        span = record | {"label": record["label"].strip(), "text": None, "word": record.get("text")}
        return [replies.read_detection(span)]
    if cell := record.get("spans", "").strip():
        return _read_detections(_parse_cell(cell))
    if cell := record.get("reply", "").strip():
        return _read_detections({"result": _parse_cell(cell)})
    if "redacted" in record:
        return str(record["redacted"])
    return Failure("The cell of spans is blank. Write [] where the masker found nothing.")


def _read_detections(value: Any) -> Answer:
    try:
        return replies.detections(value)
    except replies.ReportedError as error:
        return Failure(scrub(str(error)))


def _parse_cell(cell: str) -> Any:
    try:
        return json.loads(cell)
    except ValueError:
        # pandas writes a list as Python shows it.
        return ast.literal_eval(cell)
