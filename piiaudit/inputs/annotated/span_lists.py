"""Finds the lists of spans in JSON records by their shape, whatever their key, and chooses among several."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from piiaudit.errors import InputError
from piiaudit.inputs.annotated import layouts
from piiaudit.inputs.annotated.layouts import Object, PlacedRecord
from piiaudit.inputs.annotated.offsets import ReportedSpan
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.questions import question
from piiaudit.inputs.reading import Control, control_for


class ChosenSpans(NamedTuple):
    """The records with only the spans that are read, under a usual key, and what to say of that choice."""

    records: Sequence[PlacedRecord]
    notes: list[str]
    controls: tuple[Control, ...] = ()


def spans_by_key(record: Object) -> dict[str, list[ReportedSpan]]:
    """Return the lists whose items have a start, an end and a label, and could lie in a text of the record."""
    found = {}
    for key, items in record.items():
        # Label Studio has a list for each set of labels, and all of them are read.
        if not isinstance(items, list) or not items or isinstance(layouts.first_field(items[0], "labels"), list):
            continue
        with suppress(InputError):
            spans = [span for item in items for span in layouts.parse_span(item, key)]
            if any(span.could_be_in(text) for span in spans for text in layouts.text_fields(record).values()):
                found[key] = spans
    return found


def choose(
    records: Sequence[PlacedRecord], file: str, chosen: str | None, is_credible: Callable[[str], bool]
) -> ChosenSpans:
    """Settle which key's spans are read. Raises a `Question` if there are several, and none has a usual name."""
    labels: dict[str, list[str]] = {}
    for _, record in records:
        for key, spans in spans_by_key(record).items():
            labels.setdefault(key, []).extend(span.label for span in spans)
    if not labels or not (chosen or _should_be_read(records, labels, is_credible)):
        return ChosenSpans(records, [])
    titles = {key: f"{quoted(key)}: {counted(len(found), 'span')}" for key, found in labels.items()}
    if chosen and chosen not in labels:
        raise InputError(f"{file} has no spans under {quoted(chosen)}. Choose {abridged_list([*map(quoted, labels)])}.")
    read = [chosen] if chosen else _keys_to_read(records, titles, file)
    notes = [f"The spans under {quoted(key)} were not read." for key in labels if key not in read]
    controls = control_for("tag_column", "Spans", titles, read[0]) if notes else ()
    return ChosenSpans([(place, _with_only(record, read, labels)) for place, record in records], notes, controls)


def _should_be_read(
    records: Sequence[PlacedRecord], labels: dict[str, list[str]], is_credible: Callable[[str], bool]
) -> bool:
    """Say whether the lists are the file's annotations. It may have tags instead, or be a transcript with times."""
    if all(layouts.tagged_tokens(record) for _, record in records):
        return False
    return any(map(layouts.is_usual_key, labels)) or any(
        is_credible(label) for each in labels.values() for label in each
    )


def _keys_to_read(records: Sequence[PlacedRecord], titles: dict[str, str], file: str) -> list[str]:
    """Take all the keys if no record has two, and otherwise the one with a usual name, or ask."""

    def rivals(record: Object) -> int:
        return sum(key in titles or (layouts.is_usual_key(key) and value == []) for key, value in record.items())

    if all(rivals(record) < 2 for _, record in records):
        return list(titles)
    if usual := [key for key in layouts.SPANS if key in titles]:
        return usual[:1]
    raise question(file, "Which field holds the right spans?", "tag_column", titles)


def _with_only(record: Object, read: list[str], all_keys: Collection[str]) -> Object:
    """Move the spans that are read to a usual key, and drop the other lists of spans."""
    others = {key: value for key, value in record.items() if key not in all_keys}
    spans = layouts.first_field(record, *read)
    return others | {"spans": spans} if isinstance(spans, list) else {"spans": []} | others
