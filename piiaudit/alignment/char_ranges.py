"""Set operations on half-open ranges of a text's characters."""

import re
from collections.abc import Iterable, Sequence

Range = tuple[int, int]

_ZEROS = re.compile(b"\0+")


def covered_characters(text: str, ranges: Iterable[Range]) -> bytearray:
    """Return one byte for each character of the text: 1 where a range covers it, otherwise 0."""
    covered = bytearray(len(text))
    for start, end in ranges:
        covered[start:end] = b"\1" * (end - start)
    return covered


def within(ranges: Sequence[Range], bounds: Sequence[Range]) -> list[Range]:
    """Return the parts of `ranges` that lie inside `bounds`."""
    return [
        (max(start, bound_start), min(end, bound_end))
        for start, end in ranges
        for bound_start, bound_end in bounds
        if start < bound_end and bound_start < end
    ]


def without(text: str, ranges: Sequence[Range], removed: Sequence[Range]) -> list[Range]:
    """Return the parts of `ranges` that lie outside `removed`, tidied as by `merged`."""
    remaining = []
    for start, end in ranges:
        for removed_start, removed_end in sorted(within(removed, [(start, end)])):
            remaining.append((start, removed_start))
            start = max(start, removed_end)
        remaining.append((start, end))
    return merged(text, remaining)


def merged(text: str, ranges: Iterable[Range]) -> list[Range]:
    """Return the ranges sorted, without spaces at their ends, and joined where they touch."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        part = text[start:end]
        if not part.strip():
            continue
        trimmed_start = end - len(part.lstrip())
        trimmed_end = start + len(part.rstrip())
        if joined and trimmed_start <= joined[-1][1]:
            previous_start, previous_end = joined[-1]
            joined[-1] = (previous_start, max(trimmed_end, previous_end))
        else:
            joined.append((trimmed_start, trimmed_end))
    return joined


def uncovered(text: str, ranges: Iterable[Range], covered: bytearray) -> list[Range]:
    """Do as `without` does, in linear time, with what is removed given by `covered_characters`."""
    return merged(text, (run.span() for start, end in ranges for run in _ZEROS.finditer(covered, start, end)))
