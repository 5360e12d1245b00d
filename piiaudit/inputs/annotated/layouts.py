"""Knows where each annotation tool's JSON record keeps its text, its spans and its tags."""

import json
import re
from contextlib import suppress
from typing import Any

from piiaudit.errors import InputError
from piiaudit.inputs.annotated.offsets import ReportedSpan

Object = dict[str, Any]
# A record, with where a person would look for it.
PlacedRecord = tuple[str, Object]

EXAMPLE = '{"text": "Ask Ada.", "spans": [{"start": 4, "end": 7, "label": "PERSON"}]}'
TEXT = ("text", "full_text", "source_text", "data")
SPANS = ("spans", "entities", "ents", "privacy_mask", "labels", "label", "entity_mentions", "annotations")
# The keys of a span, which are also the headings of a table with one span a row.
START = ("start", "start_position", "start_offset", "start_char", "start_index", "begin")
END = ("end", "end_position", "end_offset", "end_char", "end_index")
LABEL = ("label", "entity_type", "type", "labels", "entity_group", "category")
QUOTE = ("entity_value", "span_text", "value", "text")
DOCUMENT = ("document", "doc_id", "template_id")
# How a list of spans starts when it is JSON inside a string or a cell.
SPANS_AS_TEXT = re.compile(r'\[\s*(\{[^{}]{0,2000}"(start|begin)|\[\s*\d+\s*,\s*\d+\s*,\s*")')
_WHOLE_NUMBER = re.compile(r"\s*(\d{1,9})(\.0)?\s*")
# What tools set beside a record's own fields.
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "answer")


def as_object(record: Any) -> Object:
    """Bring a record of any tool into the form of a JSON object. What is no record becomes an empty one."""
    if isinstance(record, list) and len(record) == 2 and isinstance(record[1], dict):
        return {"text": record[0], **record[1]}  # spaCy's training pairs
    return {key: _unpacked(key, value) for key, value in record.items()} if isinstance(record, dict) else {}


def _unpacked(key: str, value: Any) -> Any:
    """Parse spans that are JSON inside a string, as data sets that were tables once keep them."""
    if isinstance(value, str) and value.startswith("[") and (key.endswith(SPANS) or SPANS_AS_TEXT.match(value)):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def first_field(record: Any, *keys: str) -> Any:
    """Return the value of the first of these keys that a record has, or None."""
    if not isinstance(record, dict):
        return None
    return next((record[key] for key in keys if record.get(key) is not None), None)


def is_usual_key(key: str) -> bool:
    """Say whether a key's name alone shows that its list holds spans."""
    return key in SPANS or key.endswith(("_spans", "_entities"))


def is_annotated(record: Object) -> bool:
    """Say whether a record has a place for spans or tags, even if it marks nothing."""
    annotations = first_field(record, "annotations", "completions")
    return _span_list(record) is not None or tagged_tokens(record) is not None or isinstance(annotations, dict | list)


def title(record: Object) -> str:
    """Name a record's layout, to follow the words "read as"."""
    if _is_task(record) or "annotation_id" in record:
        return "a Label Studio export"
    if "answer" in record:
        return "a Prodigy export"
    return "tokens with tags" if tagged_tokens(record) else "texts with spans"


def text_fields(record: Object) -> dict[str, str]:
    """Return the fields of a record that could hold its text."""
    data = record["data"] if _is_task(record) else record
    return {key: value for key, value in data.items() if isinstance(value, str) and key not in _BOOKKEEPING}


def spans_by_annotator(record: Object) -> list[list[Any]]:
    """Return the spans that each annotator gave, as the file has them."""
    annotations = first_field(record, "annotations", "completions")
    if _is_task(record):
        finished = [
            annotation
            for annotation in _objects(annotations)
            if not annotation.get("was_cancelled") and not annotation.get("skipped")
        ]
        ground_truth = [annotation for annotation in finished if annotation.get("ground_truth")]
        return [_label_studio_spans(annotation) for annotation in ground_truth or finished]
    if not isinstance(annotations, dict):
        return [_span_list(record) or []]
    if spans := _span_list(annotations):
        return [spans]
    # The Text Anonymization Benchmark has an entry for each annotator.
    return [_span_list(entry) or [] for entry in _objects(list(annotations.values()))]


def _label_studio_spans(annotation: Object) -> list[Object]:
    values = _objects([result.get("value") for result in _objects(annotation.get("result"))])
    # The other results are choices, relations, and remarks on a span.
    return [value for value in values if any(key.endswith("labels") for key in value)]


def tagged_tokens(record: Object) -> tuple[list[str], list[str | int]] | None:
    """Return a record's tokens and their tags, or None if it lacks them or has spans to go by."""
    tokens = first_field(record, "tokens", "words")
    tags = first_field(record, "ner_tags", "tags", "labels", "ner")
    if not isinstance(tokens, list) or not isinstance(tags, list) or _span_list(record):
        return None
    is_plain = all(isinstance(token, str) for token in tokens) and all(isinstance(tag, str | int) for tag in tags)
    return (tokens, tags) if is_plain else None


def parse_span(span: Any, where: str) -> list[ReportedSpan]:
    """Read a span of the file as one span for each of its labels. In Label Studio it may have none."""
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    start = offset(first_field(span, *START))
    end = offset(first_field(span, *END))
    labels = first_field(span, *LABEL)
    if not isinstance(labels, list):
        labels = [labels]
    # Early versions of doccano export a label's number.
    labels = [str(label) if type(label) is int else label for label in labels]
    has_labels = all(isinstance(label, str) and label.strip() for label in labels)
    if start is None or end is None or not has_labels:
        raise InputError(f"{where}: a span needs a whole-number start and end, and a label, as in {EXAMPLE}.")
    quote = first_field(span, *QUOTE)
    quote = _encodable(quote) if isinstance(quote, str) else None
    return [ReportedSpan(start, end, _encodable(label.strip()), quote) for label in labels]


def offset(value: Any) -> int | None:
    """Return a number or a cell as a whole number, or None if it is not one. pandas writes 5.0 for 5."""
    if isinstance(value, str) and (digits := _WHOLE_NUMBER.fullmatch(value)):
        return int(digits[1])
    if type(value) is int or (isinstance(value, float) and value.is_integer()):
        return int(value)
    return None


def _encodable(text: str) -> str:
    """Replace half a surrogate pair, which JSON can spell but which could never be shown or saved."""
    return text.encode(errors="replace").decode()


def _is_task(record: Object) -> bool:
    """Say whether a record is a task of Label Studio's full export."""
    return isinstance(record.get("data"), dict) and not record.keys() & set(TEXT[:-1])


def _objects(value: Any) -> list[Object]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _span_list(record: Object) -> list[Any] | None:
    """Return a record's list of spans, or None if it has no field for them."""
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    # Label Studio's short export has a list for each set of labels, under a name of the user's choosing.
    objects = [item for items in lists.values() for item in _objects(items)]
    if label_studio_spans := [item for item in objects if "labels" in item and "start" in item]:
        return label_studio_spans
    keys = [key for key in (*SPANS, *lists) if key in lists and is_usual_key(key)]
    candidates = [lists[key] for key in keys if not any(isinstance(item, str | int) for item in lists[key])]
    if not candidates:
        return None
    return next((spans for spans in candidates if spans), [])
