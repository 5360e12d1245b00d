"""Picks the passages of a long text that a reader needs: those round the places of interest."""

from collections.abc import Iterable

# A text of up to this many characters is shown whole.
SHORT_TEXT = 600
# About this many characters are shown on each side of a place.
CONTEXT = 120
# What stands for the text that is left out.
GAP = " … "
# A passage grows by at most this much to end between words. Some scripts have no spaces.
_LONGEST_WORD = 30


def excerpt_ranges(text: str, places: Iterable[tuple[int, int]], context: int = CONTEXT) -> list[tuple[int, int]]:
    """Return the ranges of a text to show, in order. Without any place, a long text is shown by its start."""
    if len(text) <= SHORT_TEXT:
        return [(0, len(text))]
    passages: list[tuple[int, int]] = []
    for place_start, place_end in sorted(places) or [(0, context)]:
        start = _word_start(text, max(0, place_start - context))
        end = _word_end(text, min(len(text), place_end + context))
        if passages and start <= passages[-1][1] + _LONGEST_WORD:
            earlier_start, earlier_end = passages.pop()
            start = earlier_start
            end = max(end, earlier_end)
        passages.append((start, end))
    return passages


def excerpt(text: str, places: Iterable[tuple[int, int]], context: int = CONTEXT) -> str:
    """Return the passages round these places as one text, with an ellipsis wherever some is left out."""
    ranges = excerpt_ranges(text, places, context)
    pieces = [text[start:end] for start, end in ranges]
    if ranges[0][0] > 0:
        pieces.insert(0, "")
    if ranges[-1][1] < len(text):
        pieces.append("")
    return GAP.join(pieces).strip() if len(pieces) > 1 else text


def _word_start(text: str, position: int) -> int:
    for start in range(position, max(-1, position - _LONGEST_WORD), -1):
        if start == 0 or text[start - 1].isspace():
            return start
    return position


def _word_end(text: str, position: int) -> int:
    for end in range(position, min(len(text) + 1, position + _LONGEST_WORD)):
        if end == len(text) or text[end].isspace():
            return end
    return position
