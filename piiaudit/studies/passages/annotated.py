"""Turning the person spans of annotated text into slots."""

from collections import Counter
from collections.abc import Iterable, Sequence

from piiaudit.inputs.annotated.persons import person_extent
from piiaudit.inputs.annotated.record import AnnotatedText
from piiaudit.studies.passages.model import Mention, Part, Passage


def to_passages(records: Sequence[AnnotatedText], person_labels: Sequence[str]) -> list[Passage]:
    ranges = [_person_ranges(record, person_labels) for record in records]
    names = [
        record.text[start:end].split() for record, found in zip(records, ranges, strict=True) for start, end in found
    ]
    first_names = _mostly_first(names)
    return [
        Passage(record.text, _mentions(record.text, found, first_names), record.document)
        for record, found in zip(records, ranges, strict=True)
    ]


def _person_ranges(record: AnnotatedText, person_labels: Sequence[str]) -> list[tuple[int, int]]:
    """Overlapping spans become one, and so do neighbours that are labelled as parts of a name."""
    ranges: list[tuple[int, int]] = []
    after_part = False
    for start, end, label in sorted(record.spans):
        kind = person_extent(label, person_labels)
        name = record.text[start:end]
        if kind is None or not name.strip():
            continue
        start, end = end - len(name.lstrip()), start + len(name.rstrip())
        is_part = kind == "part"
        if ranges and (
            start < ranges[-1][1] or (is_part and after_part and not record.text[ranges[-1][1] : start].strip(" "))
        ):
            ranges[-1] = (ranges[-1][0], max(end, ranges[-1][1]))
        else:
            ranges.append((start, end))
        after_part = is_part
    return ranges


def _mostly_first(names: Iterable[list[str]]) -> set[str]:
    """The words that open a full name in this file more often than they close one."""
    balance: Counter[str] = Counter()
    for words in names:
        if len(words) > 1:
            balance[words[0]] += 1
            balance[words[-1]] -= 1
    return {word for word, count in balance.items() if count > 0}


def _mentions(text: str, ranges: list[tuple[int, int]], first_names: set[str]) -> tuple[Mention, ...]:
    names = [text[start:end].split() for start, end in ranges]
    full = [words for words in names if len(words) > 1]
    persons: dict[tuple[str, ...], int] = {}
    mentions = []
    for (start, end), words in zip(ranges, names, strict=True):
        parts: tuple[Part, ...]
        if len(words) > 1:
            parts = ("initial" if len(words[0].rstrip(".")) == 1 else "first", "last")
            known = words
        else:
            # A lone word refers back to a full name in the passage where there is one.
            known = next((name for name in full if words[0] in (name[0], name[-1])), words)
            is_first = words[0] != known[-1] if len(known) > 1 else words[0] in first_names
            parts = ("first" if is_first else "last",)
        mentions.append(Mention(start, end, persons.setdefault((known[0], known[-1]), len(persons)), parts))
    return tuple(mentions)
