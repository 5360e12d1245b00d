"""Span JSON and JSONL, as spaCy, Prodigy, doccano and presidio-research write them."""

import json
from typing import Any

from piiaudit.errors import InputError
from piiaudit.reading.annotated.record import Annotated

_EXAMPLE = '{"text": "Ask Ada.", "spans": [{"start": 4, "end": 7, "label": "PERSON"}]}'


def parse_span_json(text: str, source: str) -> list[Annotated]:
    documents: dict[str, int] = {}
    records = []
    for place, record in _records(text, source):
        where = f"{source}, {place}"
        if isinstance(record, list) and len(record) == 2 and isinstance(record[1], dict):
            record = {"text": record[0], **record[1]}
        passage = _field(record, "text", "full_text", "source_text")
        spans = _field(record, "spans", "entities", "ents", "privacy_mask", "labels", "label") or []
        if not isinstance(passage, str) or not isinstance(spans, list):
            raise InputError(f"{where}: expected a text and a list of spans, as in {_EXAMPLE}.")
        if any("\ud800" <= character <= "\udfff" for character in passage):
            raise InputError(f"{where}: the text holds half of a character (a lone surrogate). Remove it.")
        named = _field(record, "document", "doc_id", "template_id")
        document = documents.setdefault(place if named is None else json.dumps(named), len(documents))
        records.append(Annotated(passage, [_span(span, passage, where) for span in spans], document))
    return records


def _records(text: str, source: str) -> list[tuple[str, Any]]:
    """Each record, with where a person would look for it."""
    decoder, values = json.JSONDecoder(), []
    position, line = 0, 1
    while position < len(text):
        end = position + 1
        if not text[position].isspace():
            try:
                value, end = decoder.raw_decode(text, position)
            except json.JSONDecodeError as error:
                raise InputError(
                    f"{source}, line {error.lineno}: this is not valid JSON ({error.msg}). "
                    "Give a list of records, or one record a line."
                ) from error
            except (RecursionError, ValueError) as error:
                raise InputError(f"{source}, line {line}: expected records such as {_EXAMPLE}.") from error
            values.append((f"line {line}", value))
        line += text.count("\n", position, end)
        position = end
    if len(values) == 1 and isinstance(whole := values[0][1], list) and not (whole and isinstance(whole[0], str)):
        return [(f"record {number}", record) for number, record in enumerate(whole, start=1)]
    return values


def _field(record: Any, *keys: str) -> Any:
    if not isinstance(record, dict):
        return None
    return next((record[key] for key in keys if record.get(key) is not None), None)


def _span(span: Any, text: str, where: str) -> tuple[int, int, str]:
    if isinstance(span, list) and len(span) == 3:
        span = dict(zip(("start", "end", "label"), span, strict=True))
    start = _field(span, "start", "start_position", "start_offset")
    end = _field(span, "end", "end_position", "end_offset")
    label = _field(span, "label", "entity_type", "type")
    if type(start) is not int or type(end) is not int or not isinstance(label, str):
        raise InputError(f"{where}: a span needs a whole-number start and end, and a label, as in {_EXAMPLE}.")
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"{where}: the span from {start} to {end} does not fit a text of {len(text)} characters. "
            "Count characters from 0, and end one past the last."
        )
    value = _field(span, "entity_value", "value", "text")
    if isinstance(value, str) and value.strip() != text[start:end].strip():
        raise InputError(
            f"{where}: the span from {start} to {end} holds '{text[start:end][:60]}', not '{value[:60]}'. "
            "Offsets must count Unicode characters, not bytes or UTF-16 units."
        )
    return start, end, label
