"""Reads the usual redaction of a text of any length directly: placeholders were put in, and nothing else changed."""

import re
from collections.abc import Sequence

from piiaudit.alignment.char_ranges import Range, merged
from piiaudit.alignment.passages import SENTENCE_WORDS
from piiaudit.alignment.tokens import NOTICE, TAG, WORD, is_known_tag, is_placeholder

_MASK = re.compile(r"[*█■•●]+")
# A placeholder that stands for more than this may be all that is left of a missing passage.
# Other scripts say as much in a third of the characters.
_LONGEST_HIDDEN = 80
# If the last tag stands for more words than this, the reply may have stopped there.
_MOST_FINAL_WORDS = 4


def ranges_under_placeholders(text: str, reply: str) -> list[Range]:
    """Return what the reply's tags or masks replaced, or nothing if the reply needs aligning.

    It needs none if what lies between the placeholders fits the text in just one way.
    """
    mask = _MASK.search(reply)
    if mask and len(reply) == len(text) and (hidden := _masked_in_place(text, reply)):
        return hidden
    tags = [] if mask and mask[0][0] not in text else TAG.findall(reply)
    if not all(_can_hold_no_name(tag, text) for tag in set(tags)):
        return []
    hidden = _between_pieces(text, (TAG if tags else _MASK).split(reply))
    if not hidden or any(_may_be_a_passage(text[start:end]) for start, end in hidden):
        return []
    last_start, last_end = hidden[-1]
    if not text[last_end:].strip(".?! \r\n") and _may_be_cut_off(text[last_start:last_end]):
        return []
    return merged(text, hidden)


def _masked_in_place(text: str, reply: str) -> list[Range]:
    """Read a reply in which each hidden character gave way to one of a mask."""
    masked = [found.span() for found in _MASK.finditer(reply)]
    position = 0
    for start, end in [*masked, (len(text), len(text))]:
        if text[position:start] != reply[position:start]:
            return []
        position = end
    return merged(text, [(start, end) for start, end in masked if text[start:end] != reply[start:end]])


def _can_hold_no_name(tag: str, text: str) -> bool:
    """Tell whether a tag is a placeholder that repeats nothing of the text, as `[PERSON_JONES]` and `[DJ]` may."""
    if NOTICE.search(tag) or not is_placeholder(tag, text):
        return False
    if is_known_tag(tag):
        return True
    words = [word for word in WORD.findall(tag) if not word.isdigit() and not is_known_tag(word)]
    upper = text.upper()
    return text.isascii() and all(len(word) > 3 and word not in upper for word in words)


def _between_pieces(text: str, pieces: Sequence[str]) -> list[Range]:
    """Return the ranges that separate the pieces in the text, or nothing unless each piece has exactly one place.

    That is so if placing every piece as early as possible gives the same as placing it as late as possible.
    """
    if len(pieces) < 2:
        return []
    first, *middle, last = pieces
    middle = [piece for piece in middle if piece.strip()]
    if not (first or middle or last) or not text.startswith(first) or not text.endswith(last):
        return []
    position = len(first)
    end = len(text) - len(last)
    between = []
    for piece in middle:
        start = text.find(piece, position + 1, end)
        if start < 0:
            return []
        between.append((position, start))
        position = start + len(piece)
    if position >= end:
        return []
    limit = end
    for piece, (_, earliest) in zip(reversed(middle), reversed(between), strict=True):
        limit = text.rfind(piece, earliest, limit - 1)
        if limit != earliest:
            return []
    return [*between, (position, end)]


def _may_be_a_passage(hidden: str) -> bool:
    if len(hidden) > (_LONGEST_HIDDEN if hidden.isascii() else _LONGEST_HIDDEN // 3):
        return True
    words = hidden.split()
    return len(words) > SENTENCE_WORDS and sum(map(str.islower, words)) >= SENTENCE_WORDS


def _may_be_cut_off(ending: str) -> bool:
    """Tell whether what the last placeholder stands for is more than one detail would be."""
    words = ending.split()
    return len(words) > _MOST_FINAL_WORDS or (len(words) > 1 and any(word.islower() for word in words))
