"""Half-open ranges of a text."""

from collections.abc import Iterable, Sequence

Range = tuple[int, int]


def flags(text: str, ranges: Iterable[Range]) -> bytearray:
    flags = bytearray(len(text))
    for start, end in ranges:
        flags[start:end] = b"\1" * (end - start)
    return flags


def within(ranges: Sequence[Range], bounds: Sequence[Range]) -> list[Range]:
    return [(max(a, c), min(b, d)) for a, b in ranges for c, d in bounds if a < d and c < b]


def without(text: str, ranges: Sequence[Range], parts: Sequence[Range]) -> list[Range]:
    rest = []
    for start, end in ranges:
        for part_start, part_end in sorted(within(parts, [(start, end)])):
            rest.append((start, part_start))
            start = max(start, part_end)
        rest.append((start, end))
    return merged(text, rest)


def merged(text: str, ranges: Iterable[Range]) -> list[Range]:
    """Sorted, without spaces at their ends, and joined where they touch."""
    merged: list[Range] = []
    for start, end in sorted(ranges):
        part = text[start:end]
        if not part.strip():
            continue
        start, end = end - len(part.lstrip()), start + len(part.rstrip())
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
