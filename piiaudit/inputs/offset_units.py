"""Converts offsets that count UTF-16 units or UTF-8 bytes into code points, which Python's strings count."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import Literal, get_args

Unit = Literal["codepoints", "utf16", "bytes"]
UNITS: tuple[Unit, ...] = get_args(Unit)
# "lf" counts CR LF as one, and "crlf" counts a lone LF as two.
LineEnds = Literal["as written", "lf", "crlf"]

# The pieces of text that each rule does not count as one a character.
_UNEVEN = {
    "utf16": "[\U00010000-\U0010ffff]",
    "bytes": "[^\x00-\x7f]",
    "lf": "\r\n",
    "crlf": "(?<!\r)\n",
}


def moves_offsets(text: str, rule: Unit | LineEnds) -> bool:
    """Say whether counting by a unit, or by a rule for line ends, differs from counting this text's code points."""
    return rule in _UNEVEN and re.search(_UNEVEN[rule], text) is not None


def to_code_points(text: str, offsets: Iterable[int], unit: Unit, line_ends: LineEnds = "as written") -> dict[int, int]:
    """Map each offset to its index in `text`. One that lies inside a character or outside the text is left out."""
    # Where each uneven piece starts and ends as the offsets count it, and how far they are ahead after it.
    starts: list[int] = []
    ends: list[int] = []
    shifts = [0]
    if uneven := "|".join(_UNEVEN[rule] for rule in (unit, line_ends) if rule in _UNEVEN):
        for piece in re.finditer(uneven, text):
            starts.append(piece.start() + shifts[-1])
            ends.append(starts[-1] + _width(piece[0], unit))
            shifts.append(ends[-1] - piece.end())

    indexes = {}
    for offset in offsets:
        pieces_before = bisect_right(ends, offset)
        is_inside_piece = pieces_before < len(starts) and starts[pieces_before] < offset
        index = offset - shifts[pieces_before]
        if not is_inside_piece and 0 <= index <= len(text):
            indexes[offset] = index
    return indexes


def _width(piece: str, unit: Unit) -> int:
    """Return what an uneven piece of text counts as."""
    if piece == "\r\n":
        return 1
    if piece == "\n" or unit == "utf16":
        return 2
    return len(piece.encode("utf-8", "surrogatepass"))
