"""Records with a text and its spans, or with tokens and their tags, as annotation tools export them."""

import json
import re
from collections.abc import Sequence
from typing import Any

from piiaudit.errors import InputError
from piiaudit.inputs.annotated import layouts, offsets, tags
from piiaudit.inputs.annotated.layouts import EXAMPLE, Object
from piiaudit.inputs.annotated.offsets import ReportedText
from piiaudit.inputs.annotated.record import AnnotatedText, Annotations, Span
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.texts import Control, TextChoices, offer, question

# A record, with where a person would look for it.
Placed = tuple[str, Object]
# One annotator's marks on one text. Spans that are made from tokens have no offsets to check.
Answer = ReportedText | list[Span]

_VALUE_START = re.compile(r"\S")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONLL_TAGS = "O,B-PER,I-PER,B-ORG,I-ORG,B-LOC,I-LOC,B-MISC,I-MISC"


def parse_json(text: str, file: str) -> list[Placed]:
    """A list of records, an object that holds one, or records one after another."""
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
        lists = [each for each in whole.values() if isinstance(each, list) and any(map(_is_record, each))]
        whole = lists[0] if len(lists) == 1 else None
    if isinstance(whole, list) and not (whole and isinstance(whole[0], str)):
        values = [(f"record {number}", record) for number, record in enumerate(whole, start=1)]
    return [(place, layouts.as_object(value)) for place, value in values]


def _is_record(value: Any) -> bool:
    record = layouts.as_object(value)
    return (
        layouts.is_annotated(record) and "start" not in record and bool(layouts.texts(record) or layouts.tagged(record))
    )


def read_records(records: Sequence[Placed], file: str, choices: TextChoices) -> Annotations | None:
    if not any(layouts.is_annotated(record) for _, record in records):
        return None
    records, notes = _finished(records, file)
    fields, text_field = _text_field(records, file, choices.text_column)
    names = _tag_names(records, file, choices.tag_names)
    texts: dict[object, tuple[str, int, list[Answer]]] = {}
    documents: dict[object, int] = {}
    for place, record in records:
        text, answers = _answers(record, file, place, text_field, names)
        # Prodigy and Label Studio's short export repeat the text for each answer.
        key = text if record.keys() & {"answer", "annotation_id"} else place + str(len(texts))
        named = layouts.field(record, "document", "doc_id", "template_id")
        document = documents.setdefault((key,) if named is None else json.dumps(named), len(documents))
        texts.setdefault(key, (text, document, []))[2].extend(answers)
    marked = [answer for _, _, answers in texts.values() for answer in answers if isinstance(answer, ReportedText)]
    checked = offsets.place_spans(marked, file, choices.offsets)
    in_turn = iter(checked.spans)
    found = [
        AnnotatedText(
            text, _together([next(in_turn) if isinstance(each, ReportedText) else each for each in answers]), document
        )
        for text, document, answers in texts.values()
    ]
    if several := sum(len(answers) > 1 for _, _, answers in texts.values()):
        notes.append(
            f"Several annotations were put together for {counted(several, 'text')}. Where their spans overlap, the "
            "first one's stands."
        )
    spans = (span for _, record in records for spans in layouts.answers(record) for span in spans)
    if unlabelled := sum(layouts.field(span, "labels") == [] for span in spans):
        notes.append(f"Left out {counted(unlabelled, 'span')} without a label.")
    offered = (
        *(offer("text_column", "Text", fields, text_field) if marked else ()),
        *checked.controls,
        *[Control("tag_names", "Names of the tags, from 0", {}, ",".join(names))] * bool(names),
    )
    return Annotations(found, layouts.title(records[0][1]), (*notes, *checked.notes), offered)


def _finished(records: Sequence[Placed], file: str) -> tuple[list[Placed], list[str]]:
    """A text that nobody has annotated is not a text without names."""
    is_short_export = any("annotation_id" in record for _, record in records)
    kept: list[Placed] = []
    left_out: dict[str, list[str]] = {}
    for place, record in records:
        if str(record.get("answer")).lower() in ("reject", "ignore"):
            left_out.setdefault("rejected or ignored in Prodigy", []).append(place)
        elif not layouts.answers(record) or (is_short_export and record.get("annotation_id") in (None, "")):
            left_out.setdefault("skipped or not yet annotated", []).append(place)
        else:
            kept.append((place, record))
    notes = [f"Left out {counted(len(places), 'record')} {why}: {some(places)}." for why, places in left_out.items()]
    if not kept:
        raise InputError(f"{file} has no record to use. {' '.join(notes)} Export the finished annotations.")
    return kept, notes


def _text_field(records: Sequence[Placed], file: str, chosen: str | None) -> tuple[list[str], str]:
    """The fields that could hold the text, and the one that does."""
    fields = list(dict.fromkeys(key for _, record in records for key in layouts.texts(record)))
    if chosen is not None and chosen not in fields:
        raise InputError(
            f"{file} has no text in a field {quoted(chosen)}. Its fields are {some([*map(quoted, fields)])}."
        )
    if known := chosen or next((key for key in layouts.TEXT if key in fields), None):
        return fields, known
    fitting, is_marked = fields, False
    for place, record in records:
        own = layouts.texts(record)
        for span in (span for spans in layouts.answers(record) for span in spans):
            start, _, _, quote = next(iter(layouts.marks(span, f"{file}, {place}")), (0, 0, "", None))
            words, is_marked = (quote or "").replace("\\n", " ").split(), True
            fitting = [
                key for key in fitting if start < len(own.get(key, "")) and all(each in own[key] for each in words)
            ]
    if is_marked and len(options := fitting or fields) > 1:
        raise question(file, "Which field holds the text?", "text_column", {key: quoted(key) for key in options})
    return fields, next(iter(fitting or fields), "")


def _tag_names(records: Sequence[Placed], file: str, given: str | None) -> list[str]:
    """Hugging Face exports a tag's number, and each data set numbers its tags in its own way."""
    names = [name.strip() for name in (given or "").split(",") if name.strip()]
    examples: dict[int, str] = {}
    for _, record in records:
        for token, tag in zip(*layouts.tagged(record) or (), strict=False):
            if isinstance(tag, int):
                examples.setdefault(tag, token)
    if examples and len(names) <= (last := max(examples)):
        known = {_CONLL_TAGS: "As in CoNLL-2003 and WikiANN, where 1 and 2 are a person"}
        shown = some([f"{tag} on {quoted(examples[tag], 20)}" for tag in sorted(examples)], 9)
        raise question(
            file,
            f"The tags are numbers: {shown}. What are the names of tags 0 to {last}, in order? The data "
            "set's description lists them.",
            "tag_names",
            (known if last <= _CONLL_TAGS.count(",") else {}) | {"": "Your own, parted by commas, as in O,B-PER,I-PER"},
        )
    return names if examples else []


def _answers(record: Object, file: str, place: str, text_field: str, names: list[str]) -> tuple[str, list[Answer]]:
    where, text = f"{file}, {place}", layouts.field(layouts.texts(record), text_field, *layouts.TEXT)
    answers: list[Answer]
    if tagged := layouts.tagged(record):
        tokens, given = tagged
        if len(tokens) != len(given):
            raise InputError(
                f"{where}: {counted(len(given), 'tag')} for {counted(len(tokens), 'token')}. Give each one."
            )
        # A negative number stands for no tag.
        named = [tag if isinstance(tag, str) else names[tag] if tag >= 0 else "O" for tag in given]
        text, spans = tags.written(tokens, named, text)
        answers = [spans]
    elif text is None:
        raise InputError(f"{where}: expected a text and a list of spans, as in {EXAMPLE}.")
    else:
        marks = ([mark for span in spans for mark in layouts.marks(span, where)] for spans in layouts.answers(record))
        answers = [ReportedText(place, text, each) for each in marks]
    if _SURROGATE.search(text):
        raise InputError(f"{where}: the text holds half of a character (a lone surrogate). Remove it.")
    return text, answers


def _together(answers: Sequence[list[Span]]) -> list[Span]:
    kept: list[Span] = []
    for spans in answers:
        taken = {place for start, end, _ in kept for place in range(start, end)}
        kept += [span for span in dict.fromkeys(spans) if not taken or taken.isdisjoint(range(span[0], span[1]))]
    return kept
