"""Reads records with a text and its spans, or with tokens and their tags, as annotation tools export them."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from piiaudit.errors import InputError
from piiaudit.inputs.annotated import layouts, offsets, span_lists, tags
from piiaudit.inputs.annotated.layouts import EXAMPLE, Object, PlacedRecord
from piiaudit.inputs.annotated.offsets import ReportedSpan, ReportedText
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations, LabelledRange
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import Control, control_for

# One annotator's spans on one text. Those that are made from tokens have no offsets to check.
_Annotation = ReportedText | list[LabelledRange]

_VALUE_START = re.compile(r"\S")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONLL_TAGS = "O,B-PER,I-PER,B-ORG,I-ORG,B-LOC,I-LOC,B-MISC,I-MISC"


class _TextWithAnnotations(NamedTuple):
    text: str
    document: int
    annotations: list[_Annotation]


def parse_json(text: str, file: str) -> list[PlacedRecord]:
    """Parse a list of records, an object that holds such a list, or records one after another."""
    decoder = json.JSONDecoder(strict=False)
    values: list[tuple[str, Any]] = []
    position, line = 0, 1
    while start := _VALUE_START.search(text, position):
        line += text.count("\n", position, start.start())
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(
                f"{file}, line {error.lineno}: this is not valid JSON ({error.msg}). "
                "Give a list of records, or one record a line."
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{file}, line {line}: expected records such as {EXAMPLE}.") from error
        values.append((f"line {line}", value))
        line += text.count("\n", start.start(), position)
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict):
        lists = [member for member in whole.values() if isinstance(member, list) and any(map(_is_record, member))]
        whole = lists[0] if len(lists) == 1 else None
    if isinstance(whole, list) and not (whole and isinstance(whole[0], str)):
        values = [(f"record {number}", record) for number, record in enumerate(whole, start=1)]
    return [(place, layouts.as_object(value)) for place, value in values]


def _is_record(value: Any) -> bool:
    """Say whether a value is an annotated text, and not one of its spans."""
    record = layouts.as_object(value)
    has_text = bool(layouts.text_fields(record) or layouts.tagged_tokens(record))
    return (
        has_text and (layouts.is_annotated(record) or bool(span_lists.spans_by_key(record))) and "start" not in record
    )


def read_records(
    records: Sequence[PlacedRecord], file: str, choices: ReadingOptions, is_credible: Callable[[str], bool]
) -> Annotations | None:
    """Read the texts and spans of an export's records. Returns None if no record has a place for annotations.

    Spans under an unusual key are read only if one has a label that `is_credible`.
    """
    records, key_notes, key_controls = span_lists.choose(records, file, choices.tag_column, is_credible)
    if not any(layouts.is_annotated(record) for _, record in records):
        return None
    records, notes = _finished_records(records, file)
    fields = list(dict.fromkeys(key for _, record in records for key in layouts.text_fields(record)))
    text_field = _text_field(records, fields, file, choices.single_text_column())
    tag_names = _tag_names(records, file, choices.tag_names)
    texts = _group_by_text(records, file, text_field, tag_names)

    reported = [annotation for text in texts for annotation in text.annotations if isinstance(annotation, ReportedText)]
    placement = offsets.place_spans(reported, file, choices.offsets)
    notes += key_notes + _annotation_notes(records, texts) + placement.notes

    controls = list(key_controls)
    if reported:
        controls += control_for("text_column", "Text", fields, text_field)
    controls += placement.controls
    if tag_names:
        controls.append(Control("tag_names", "Names of the tags, from 0", {}, ",".join(tag_names)))
    annotated = _with_placed_spans(texts, placement.spans)
    return Annotations(annotated, layouts.title(records[0][1]), tuple(notes), tuple(controls))


def _group_by_text(
    records: Sequence[PlacedRecord], file: str, text_field: str, tag_names: list[str]
) -> list[_TextWithAnnotations]:
    """Gather each text's annotations, and number the documents."""
    texts: dict[str | int, _TextWithAnnotations] = {}
    document_numbers: dict[object, int] = {}
    for index, (place, record) in enumerate(records):
        text, annotations = _read_record(record, file, place, text_field, tag_names)
        # Prodigy and Label Studio's short export repeat the text for each annotation.
        text_key = text if record.keys() & {"answer", "annotation_id"} else index
        document_id = layouts.first_field(record, *layouts.DOCUMENT)
        document_key = ("text", text_key) if document_id is None else ("id", json.dumps(document_id))
        document = document_numbers.setdefault(document_key, len(document_numbers))
        texts.setdefault(text_key, _TextWithAnnotations(text, document, [])).annotations.extend(annotations)
    return list(texts.values())


def _with_placed_spans(texts: list[_TextWithAnnotations], placed: list[list[LabelledRange]]) -> list[AnnotatedText]:
    """Give each text its spans. `placed` has those of every `ReportedText`, in order."""
    remaining = iter(placed)
    annotated = []
    for text, document, annotations in texts:
        spans = [next(remaining) if isinstance(annotation, ReportedText) else annotation for annotation in annotations]
        annotated.append(AnnotatedText(text, _merged(spans), document))
    return annotated


def _annotation_notes(records: Sequence[PlacedRecord], texts: list[_TextWithAnnotations]) -> list[str]:
    notes = []
    if several := sum(len(text.annotations) > 1 for text in texts):
        notes.append(
            f"Several annotations were put together for {counted(several, 'text')}. Where their spans overlap, the "
            "first one's stands."
        )
    if unlabelled := sum(
        layouts.first_field(span, "labels") == [] for _, record in records for span in _all_spans(record)
    ):
        notes.append(f"Left out {counted(unlabelled, 'span')} without a label.")
    return notes


def _all_spans(record: Object) -> list[Any]:
    return [span for spans in layouts.spans_by_annotator(record) for span in spans]


def _finished_records(records: Sequence[PlacedRecord], file: str) -> tuple[list[PlacedRecord], list[str]]:
    """Keep the finished records, with notes on the rest: a text that nobody annotated may hold names."""
    is_short_export = any("annotation_id" in record for _, record in records)
    finished: list[PlacedRecord] = []
    left_out: dict[str, list[str]] = {}
    for place, record in records:
        if str(record.get("answer")).lower() in ("reject", "ignore"):
            left_out.setdefault("rejected or ignored in Prodigy", []).append(place)
        elif not layouts.spans_by_annotator(record) or (is_short_export and record.get("annotation_id") in (None, "")):
            left_out.setdefault("skipped or not yet annotated", []).append(place)
        else:
            finished.append((place, record))
    notes = [
        f"Left out {counted(len(places), 'record')} {why}: {abridged_list(places)}." for why, places in left_out.items()
    ]
    if not finished:
        raise InputError(f"{file} has no record to use. {' '.join(notes)} Export the finished annotations.")
    return finished, notes


def _text_field(records: Sequence[PlacedRecord], fields: list[str], file: str, chosen: str | None) -> str:
    """Choose the field that holds the text: the user's, one with a usual name, or the one that the spans fit."""
    if chosen is not None and chosen not in fields:
        raise InputError(
            f"{file} has no text in a field {quoted(chosen)}. Its fields are {abridged_list([*map(quoted, fields)])}."
        )
    if chosen:
        return chosen
    for key in layouts.TEXT:
        if key in fields:
            return key
    candidates = _fields_that_spans_fit(records, fields, file) or fields
    if len(candidates) > 1 and any(_all_spans(record) for _, record in records):
        raise question(file, "Which field holds the text?", "text_column", {key: quoted(key) for key in candidates})
    return candidates[0] if candidates else ""


def _fields_that_spans_fit(records: Sequence[PlacedRecord], fields: list[str], file: str) -> list[str]:
    """Keep the fields that are long enough for every span, and hold the words that it quotes."""
    for place, record in records:
        texts = layouts.text_fields(record)
        for raw_span in _all_spans(record):
            labelled = layouts.parse_span(raw_span, f"{file}, {place}")
            span = labelled[0] if labelled else ReportedSpan(0, 0, "")
            words = (span.quote or "").replace("\\n", " ").split()
            fields = [
                key
                for key in fields
                if span.start < len(texts.get(key, "")) and all(word in texts[key] for word in words)
            ]
    return fields


def _tag_names(records: Sequence[PlacedRecord], file: str, given: str | None) -> list[str]:
    """Return the names of numbered tags, or ask for them: each Hugging Face data set numbers its own way."""
    example_tokens: dict[int, str] = {}
    for _, record in records:
        tokens, token_tags = layouts.tagged_tokens(record) or ([], [])
        for token, tag in zip(tokens, token_tags, strict=False):
            if isinstance(tag, int):
                example_tokens.setdefault(tag, token)
    if not example_tokens:
        return []
    names = [name.strip() for name in (given or "").split(",") if name.strip()]
    last = max(example_tokens)
    if last < len(names):
        return names
    answers = {}
    if last < len(_CONLL_TAGS.split(",")):
        answers[_CONLL_TAGS] = "As in CoNLL-2003 and WikiANN, where 1 and 2 are a person"
    shown = abridged_list([f"{tag} on {quoted(example_tokens[tag], 20)}" for tag in sorted(example_tokens)], 9)
    raise question(
        file,
        f"The tags are numbers: {shown}. What are the names of tags 0 to {last}, in order? The data "
        "set's description lists them.",
        "tag_names",
        answers,
        typed="Your own, parted by commas, as in O,B-PER,I-PER",
    )


def _read_record(
    record: Object, file: str, place: str, text_field: str, tag_names: list[str]
) -> tuple[str, list[_Annotation]]:
    """Return a record's text, and what each annotator marked in it."""
    where = f"{file}, {place}"
    text = layouts.first_field(layouts.text_fields(record), text_field, *layouts.TEXT)
    annotations: list[_Annotation] = []
    if tagged := layouts.tagged_tokens(record):
        tokens, token_tags = tagged
        if len(tokens) != len(token_tags):
            raise InputError(
                f"{where}: {counted(len(token_tags), 'tag')} for {counted(len(tokens), 'token')}. Give each one."
            )
        text, spans = tags.to_text(tokens, [_tag_name(tag, tag_names) for tag in token_tags], text)
        annotations.append(spans)
    elif text is None:
        raise InputError(f"{where}: expected a text and a list of spans, as in {EXAMPLE}.")
    else:
        for raw_spans in layouts.spans_by_annotator(record):
            reported = [span for raw_span in raw_spans for span in layouts.parse_span(raw_span, where)]
            annotations.append(ReportedText(place, text, reported))
    if _SURROGATE.search(text):
        raise InputError(f"{where}: the text holds half of a character (a lone surrogate). Remove it.")
    return text, annotations


def _tag_name(tag: str | int, tag_names: list[str]) -> str:
    if isinstance(tag, str):
        return tag
    # A negative number stands for no tag.
    return tag_names[tag] if tag >= 0 else "O"


def _merged(annotations: Sequence[list[LabelledRange]]) -> list[LabelledRange]:
    """Put several annotators' spans together. Where they overlap, the earlier annotator's stands."""
    merged: list[LabelledRange] = []
    for spans in annotations:
        covered = {index for start, end, _ in merged for index in range(start, end)}
        merged += [span for span in dict.fromkeys(spans) if not covered or covered.isdisjoint(range(span[0], span[1]))]
    return merged
