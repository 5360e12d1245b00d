"""`recorded:FILE`: the results of a masker that was run elsewhere on exported sentences."""

import ast
import csv
import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, cast

from piiaudit import paths
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers import options
from piiaudit.maskers.base import Failure, Identity, Result, Span, Traits
from piiaudit.maskers.offsets import UNITS, Unit, checked_spans, span_fields
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL, is_person
from piiaudit.progress import Progress
from piiaudit.reading.files import counted, quoted, read_bytes, some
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
class _Results:
    # Spans are still in the file's own unit.
    answers: dict[str, Result]
    row_a_span: bool


class Recorded:
    def __init__(self, spec: Spec) -> None:
        spec.check_options({"labels", "offsets"})
        if not spec.target:
            raise InputError("Name the file of results, as in recorded:results.csv.")
        self.path = Path(spec.target).expanduser()
        self._unit = cast(Unit, options.choice(spec, "offsets", tuple(UNITS)))
        self._own_labels = options.labels(spec, "labels", ())
        self.traits = Traits(self.path.stem, self._own_labels or (USUAL,), batch_size=4096, pinned=True)

    def prepare(self, progress: Progress) -> Identity:
        answers = self.results.answers.values()
        labels = {span.label for answer in answers if isinstance(answer, list) for span in answer}
        # Otherwise every name would count as missed.
        if labels and not self._own_labels and not any(map(is_person, labels)):
            raise InputError(
                f"Say which labels in {self.path.name} mark a name (in a spec: ?labels=A,B). "
                f"It has: {some(sorted(labels), 20)}."
            )
        return Identity("recorded", self.path.name, self._digest, {"offsets": self._unit})

    def detect(self, texts: Sequence[str]) -> list[Result]:
        missing = Failure(f"{self.path.name} has no result for this sentence.")
        answers = (self.results.answers.get(sentence_id(text), missing) for text in texts)
        return [
            checked_spans(text, answer, self._unit) if isinstance(answer, list) else answer
            for text, answer in zip(texts, answers, strict=True)
        ]

    @cached_property
    def results(self) -> _Results:
        return _read(self.path, self._digest)

    @cached_property
    def _digest(self) -> str:
        return hashlib.sha256(read_bytes(self.path)).hexdigest()[:16]


def sentence_id(text: str) -> str:
    """The same for a text in any audit. The letter keeps spreadsheets from reading it as a number."""
    return "s" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def export_sentences(texts: Iterable[str], path: Path) -> int:
    """Write each distinct text once, exactly as the masker must see it. Returns how many."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".jsonl"):
        raise InputError(f"Sentences are exported as .csv or .jsonl. Give {path.name} one of those endings.")
    distinct = dict.fromkeys(texts)
    try:
        with paths.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            if suffix == ".csv":
                file.write("id,text\r\n")
                csv.writer(file, quoting=csv.QUOTE_ALL).writerows((sentence_id(text), text) for text in distinct)
            else:
                file.writelines(json.dumps({"id": sentence_id(text), "text": text}) + "\n" for text in distinct)
    except OSError as error:
        raise StorageError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    return len(distinct)


def check_ids(spec: str, texts: Iterable[str]) -> list[str]:
    """What to tell the user about sentences without a result, and results without a sentence."""
    parsed = Spec.parse(spec)
    if parsed.kind != "recorded":
        return []
    masker = Recorded(parsed)
    file, answers = masker.path.name, masker.results.answers
    wanted = dict.fromkeys(map(sentence_id, texts))
    missing = [key for key in wanted if key not in answers]
    unknown = [quoted(key, 20) for key in answers if key not in wanted]
    notes = []
    if missing:
        note = (
            f"{file} has no result for {len(missing):,} of {counted(len(wanted), 'sentence')}, which will be unscored"
        )
        note += f" (missing ids: {some(missing, 3)})."
        if len(missing) == len(wanted):
            note += " Choose the names and templates that the sentences were exported with."
        elif masker.results.row_a_span:
            note += (
                " If the masker found nothing in them, add a row with only the id for each:"
                " until then its miss rates are too low."
            )
        notes.append(note)
    if unknown:
        notes.append(f"{file} has {counted(len(unknown), 'unknown id')}, which will be ignored: {some(unknown, 3)}.")
    return notes


@lru_cache(maxsize=4)
def _read(path: Path, digest: str) -> _Results:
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
    return _Results(answers, row_a_span)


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


def build(spec: Spec) -> Recorded:
    return Recorded(spec)
