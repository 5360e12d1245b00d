"""Where each tool's JSON record keeps its text, its spans and its tags."""

import json
from contextlib import suppress
from typing import Any

from piiaudit.errors import InputError
from piiaudit.inputs.annotated.offsets import ReportedSpan

Object = dict[str, Any]

EXAMPLE = '{"text": "Ask Ada.", "spans": [{"start": 4, "end": 7, "label": "PERSON"}]}'
TEXT = ("text", "full_text", "source_text", "data")
_SPANS = ("spans", "entities", "ents", "privacy_mask", "labels", "label", "entity_mentions", "annotations")
_START = ("start", "start_position", "start_offset")
# What tools set beside a record's own fields.
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "answer")


def as_object(record: Any) -> Object:
    if isinstance(record, list) and len(record) == 2 and isinstance(record[1], dict):
        return {"text": record[0], **record[1]}  # spaCy's training pairs
    return {key: _unpacked(key, value) for key, value in record.items()} if isinstance(record, dict) else {}


def _unpacked(key: str, value: Any) -> Any:
    """Data sets that were tables once keep their spans as JSON inside a string."""
    if isinstance(value, str) and value.startswith("[") and key.endswith(_SPANS):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def field(record: Any, *keys: str) -> Any:
    if not isinstance(record, dict):
        return None
    return next((record[key] for key in keys if record.get(key) is not None), None)


def is_annotated(record: Object) -> bool:
    """It may mark nothing, but has the place for it."""
    given = field(record, "annotations", "completions")
    return _span_list(record) is not None or tagged(record) is not None or isinstance(given, dict | list)


def title(record: Object) -> str:
    if _is_task(record) or "annotation_id" in record:
        return "a Label Studio export"
    if "answer" in record:
        return "a Prodigy export"
    return "tokens with tags" if tagged(record) else "texts with spans"


def texts(record: Object) -> dict[str, str]:
    """The fields that could hold the text."""
    data = record["data"] if _is_task(record) else record
    return {key: value for key, value in data.items() if isinstance(value, str) and key not in _BOOKKEEPING}


def answers(record: Object) -> list[list[Any]]:
    """The spans that each annotator gave."""
    given = field(record, "annotations", "completions")
    if _is_task(record):
        done = [each for each in _objects(given) if not each.get("was_cancelled") and not each.get("skipped")]
        chosen = [each for each in done if each.get("ground_truth")] or done
        values = (_objects([result.get("value") for result in _objects(each.get("result"))]) for each in chosen)
        # The other results are choices, relations, and remarks on a span.
        return [[value for value in each if any(key.endswith("labels") for key in value)] for each in values]
    if isinstance(given, dict):
        # The Text Anonymization Benchmark has an entry for each annotator.
        return [_span_list(each) or [] for each in ([given] if _span_list(given) else _objects([*given.values()]))]
    return [_span_list(record) or []]


def tagged(record: Object) -> tuple[list[str], list[str | int]] | None:
    """The tokens and their tags, where there are no spans to go by."""
    tokens, given = field(record, "tokens", "words"), field(record, "ner_tags", "tags", "labels", "ner")
    if not isinstance(tokens, list) or not isinstance(given, list) or _span_list(record):
        return None
    is_plain = all(isinstance(token, str) for token in tokens) and all(isinstance(tag, str | int) for tag in given)
    return (tokens, given) if is_plain else None


def marks(span: Any, where: str) -> list[ReportedSpan]:
    """One for each label of the span. In Label Studio it may have none."""
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    start, end = field(span, *_START), field(span, "end", "end_position", "end_offset")
    # pandas writes 5.0 for 5.
    start, end = (int(at) if isinstance(at, float) and at.is_integer() else at for at in (start, end))
    given = field(span, "label", "entity_type", "type", "labels")
    # Early versions of doccano export a label's number.
    labels = [str(each) if type(each) is int else each for each in (given if isinstance(given, list) else [given])]
    has_labels = all(isinstance(label, str) and label.strip() for label in labels)
    if type(start) is not int or type(end) is not int or not has_labels:
        raise InputError(f"{where}: a span needs a whole-number start and end, and a label, as in {EXAMPLE}.")
    quote = field(span, "entity_value", "span_text", "value", "text")
    return [
        ReportedSpan(start, end, _whole(label.strip()), _whole(quote) if isinstance(quote, str) else None)
        for label in labels
    ]


def _whole(text: str) -> str:
    """JSON can spell half a surrogate pair, which could never be shown or saved."""
    return text.encode(errors="replace").decode()


def _is_task(record: Object) -> bool:
    """A task of Label Studio's full export."""
    return isinstance(record.get("data"), dict) and not record.keys() & set(TEXT[:-1])


def _objects(value: Any) -> list[Object]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _span_list(record: Object) -> list[Any] | None:
    """Label Studio's short export has a list for each set of labels, under a name of the user's choosing."""
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    own = [span for each in lists.values() for span in _objects(each) if "labels" in span and "start" in span]
    keys = [*(key for key in _SPANS if key in lists), *(key for key in lists if key.endswith(("_spans", "_entities")))]
    known = [lists[key] for key in keys if not any(isinstance(each, str | int) for each in lists[key])]
    return own or next((each for each in known if each), [] if known else None)
