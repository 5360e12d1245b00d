"""Turns the person spans of annotated text into slots that other names can fill."""

from collections import Counter
from collections.abc import Iterable, Sequence

from piiaudit.alignment.char_ranges import Range
from piiaudit.inputs.annotated.persons import person_extent
from piiaudit.inputs.annotated.record import AnnotatedText
from piiaudit.scoring.spans import trimmed
from piiaudit.studies.passages.model import Mention, Part, Passage


def to_passages(records: Sequence[AnnotatedText], person_labels: Sequence[str]) -> list[Passage]:
    """Make a passage of each record. `person_labels` are those that the user added to the usual ones."""
    ranges_by_record = [_person_ranges(record, person_labels) for record in records]
    names: list[list[str]] = []
    for record, ranges in zip(records, ranges_by_record, strict=True):
        names += [record.text[start:end].split() for start, end in ranges]
    first_names = _likely_first_names(names)
    return [
        Passage(record.text, _mentions(record.text, ranges, first_names), record.document)
        for record, ranges in zip(records, ranges_by_record, strict=True)
    ]


def _person_ranges(record: AnnotatedText, person_labels: Sequence[str]) -> list[Range]:
    """Return where people are named. Overlapping spans become one, as do neighbours labelled as parts of a name."""
    ranges: list[Range] = []
    follows_part = False
    for span_start, span_end, label in sorted(record.spans):
        extent = person_extent(label, person_labels)
        place = trimmed(record.text, (span_start, span_end))
        if extent is None or place is None:
            continue
        is_part = extent == "part"
        if ranges and _continues_name(record.text, ranges[-1], place, both_are_parts=is_part and follows_part):
            start, end = ranges[-1]
            ranges[-1] = (start, max(end, place[1]))
        else:
            ranges.append(place)
        follows_part = is_part
    return ranges


def _continues_name(text: str, previous: Range, following: Range, *, both_are_parts: bool) -> bool:
    end, start = previous[1], following[0]
    if start < end:
        return True
    return both_are_parts and not text[end:start].strip(" ")


def _likely_first_names(names: Iterable[list[str]]) -> set[str]:
    """Return the words that open a full name in this file more often than they close one."""
    balance: Counter[str] = Counter()
    for words in names:
        if len(words) > 1:
            balance[words[0]] += 1
            balance[words[-1]] -= 1
    return {word for word, count in balance.items() if count > 0}


def _mentions(text: str, ranges: list[Range], first_names: set[str]) -> tuple[Mention, ...]:
    """Work out, for each name in a passage, whose it is and which parts of their name it gives."""
    names = [text[start:end].split() for start, end in ranges]
    full_names = [words for words in names if len(words) > 1]
    persons: dict[tuple[str, str], int] = {}
    mentions = []
    for (start, end), words in zip(ranges, names, strict=True):
        fullest = _fullest_name(words, full_names)
        person = persons.setdefault((fullest[0], fullest[-1]), len(persons))
        mentions.append(Mention(start, end, person, _parts(words, fullest, first_names)))
    return tuple(mentions)


def _fullest_name(words: list[str], full_names: list[list[str]]) -> list[str]:
    """Return the full name in the passage that a lone word refers to, or else the words themselves."""
    if len(words) == 1:
        for name in full_names:
            if words[0] in (name[0], name[-1]):
                return name
    return words


def _parts(words: list[str], fullest: list[str], first_names: set[str]) -> tuple[Part, ...]:
    if len(words) > 1:
        is_initial = len(words[0].rstrip(".")) == 1
        return ("initial", "last") if is_initial else ("first", "last")
    if len(fullest) > 1:
        return ("last",) if words[0] == fullest[-1] else ("first",)
    return ("first",) if words[0] in first_names else ("last",)
