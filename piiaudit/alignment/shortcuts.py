"""Reads the usual kinds of reply directly, which is much faster than aligning them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from piiaudit.alignment.char_ranges import Range, merged
from piiaudit.alignment.tokens import FULL_STOPS, MASK, NOTICE, TAG, is_known_tag, is_placeholder

_STARS = re.compile(r"\*+")
# If the last tag covers more words than this after a name, the reply may have stopped there.
_MOST_WORDS_AFTER_NAME = 2


def only_focus_replaced(text: str, reply: str, focus: Sequence[Range]) -> bool:
    """Tell whether each name gave way to the same tag or mask, or to nothing, and all else is unchanged."""
    unchanged = _text_around(text, focus)
    filler_start = len(unchanged[0])
    filler_length = max(0, (len(reply) - sum(map(len, unchanged))) // len(focus))
    filler = reply[filler_start : filler_start + filler_length]
    if filler.join(unchanged) != reply:
        return False
    if not filler:
        # With letters on either side, deleting something else could have given the same text.
        return not any(before[-1:].isalnum() or after[:1].isalnum() for before, after in pairwise(unchanged))
    if MASK.fullmatch(filler):
        return True
    return TAG.fullmatch(filler) is not None and is_known_tag(filler) and is_placeholder(filler, text)


def _text_around(text: str, ranges: Sequence[Range]) -> list[str]:
    """Return what stands before, between and after the ranges."""
    pieces = []
    previous_end = 0
    for start, end in ranges:
        pieces.append(text[previous_end:start])
        previous_end = end
    pieces.append(text[previous_end:])
    return pieces


def ranges_under_tags(text: str, reply: str, tags: set[str], focus: Sequence[Range]) -> list[Range]:
    """Return what the reply's tags or stars replaced, or nothing if the reply needs aligning.

    It needs none if only tags or stars were put in, and what lies between them fits the text in just one way.
    """
    if not all(is_placeholder(tag, text) and not NOTICE.search(tag) for tag in tags):
        return []
    has_stars = "*" in reply
    placeholder = _STARS if has_stars and "*" not in text else TAG
    pieces = placeholder.split(reply)
    hidden = _ranges_between_pieces(text, pieces)
    if not hidden:
        return []
    ends_with_tag = not has_stars and not pieces[-1].strip(".?! ")
    if ends_with_tag and _has_unclear_ending(text, hidden[-1], focus):
        return []
    return merged(text, hidden)


def _ranges_between_pieces(text: str, pieces: list[str]) -> list[Range]:
    """Return the ranges that separate the pieces in the text, or nothing unless each piece has exactly one place."""
    if len(pieces) < 2 or pieces == ["", ""]:
        return []
    first, *middle, last = pieces
    if not text.startswith(first) or not text.endswith(last):
        return []
    position = len(first)
    end = len(text) - len(last)
    between = []
    for piece in middle:
        if not piece.strip():
            continue
        start = text.find(piece, position + 1, end)
        if start < 0 or text.find(piece, start + 1, end) >= 0:
            return []
        between.append((position, start))
        position = start + len(piece)
    if position >= end:
        return []
    between.append((position, end))
    return between


def _has_unclear_ending(text: str, last_hidden: Range, focus: Sequence[Range]) -> bool:
    """Tell whether the reply may have been cut off after its last tag, or given a stop that is not that of "Jr."."""
    start, end = last_hidden
    if text[end - 1] in FULL_STOPS:
        return True
    if not focus:
        return False
    name_end = focus[-1][1]
    if name_end > end:
        return True
    return name_end > start and text.count(" ", name_end, end) > _MOST_WORDS_AFTER_NAME
