"""The usual replies, read without aligning them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from piiaudit.alignment.char_ranges import Range, merged
from piiaudit.alignment.tokens import MASK, NOTICE, TAG, is_known, is_tag

_STARS = re.compile(r"\*+")


def only_focus_replaced(text: str, reply: str, focus: Sequence[Range]) -> bool:
    """Each name gave way to the same tag or mask, or to nothing."""
    kept = [text[start:end] for (_, start), (end, _) in pairwise([(0, 0), *focus, (len(text), 0)])]
    width = (len(reply) - sum(map(len, kept))) // len(focus)
    filler = reply[len(kept[0]) : len(kept[0]) + max(width, 0)]
    if filler.join(kept) != reply:
        return False
    if filler:
        return bool(MASK.fullmatch(filler) or (TAG.fullmatch(filler) and is_known(filler) and is_tag(filler, text)))
    # With letters on either side, deleting something else could have given the same text.
    return not any(before[-1:].isalnum() or after[:1].isalnum() for before, after in pairwise(kept))


def under_tags(text: str, reply: str, tags: set[str], focus: Sequence[Range]) -> list[Range]:
    """Only tags or stars were put in, and what lies between fits the text in one way. Otherwise empty."""
    if not all(is_tag(tag, text) and not NOTICE.search(tag) for tag in tags):
        return []
    first, *rest = (_STARS if "*" in reply and "*" not in text else TAG).split(reply)
    if not rest or [first, *rest] == ["", ""] or not text.startswith(first) or not text.endswith(rest[-1]):
        return []
    at, end = len(first), len(text) - len(rest[-1])
    hidden = []
    for piece in filter(str.strip, rest[:-1]):
        start = text.find(piece, at + 1, end)
        if start < 0 or text.find(piece, start + 1, end) >= 0:
            return []
        hidden.append((at, start))
        at = start + len(piece)
    if at >= end:
        return []
    if "*" not in reply and not rest[-1].strip(".?! "):
        # After the last tag, the reply may have been cut off, or given a stop that is not that of "Jr.".
        name_end = focus[-1][1] if focus else 0
        if text[end - 1] in ".?!。" or name_end > end or (name_end > at and text.count(" ", name_end, end) > 2):
            return []
    return merged(text, [*hidden, (at, end)])
