"""Turns tokens with a tag each into text with spans. Tags are IO, IOB1, IOB2, BIOES, BMES or BILOU."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from piiaudit.inputs.annotated.record import LabelledRange

TAG = re.compile(r"O|[BIESLUM][-_]\S.*", re.IGNORECASE)
# What files put on a token that is outside every entity.
OUTSIDE = ("O", "o", "0", "_", "-", "")
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]]+|['’](s|re|ve|ll|d|m)|n['’]t")
_NO_SPACE_AFTER = {"(", "["}
# Thai, Chinese and Japanese, with their punctuation.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uff9f]")


def entities(tags: Sequence[str]) -> list[LabelledRange]:
    """Find the entities that a sentence's tags mark, as half-open ranges of tokens with their labels."""
    ranges: list[LabelledRange] = []
    open_label = None
    for index, tag in enumerate(tags):
        if tag in OUTSIDE:
            open_label = None
            continue
        prefix, label = (tag[0].upper(), tag[2:]) if TAG.fullmatch(tag) else ("I", tag)
        # In IOB1 an entity starts with I-, so I- continues only an entity of the same label that is still open.
        if prefix in "IMEL" and label == open_label:
            ranges[-1] = (ranges[-1][0], index + 1, label)
        else:
            ranges.append((index, index + 1, label))
        open_label = label if prefix in "BIM" else None
    return ranges


def to_text(tokens: Sequence[str], tags: Sequence[str], text: str | None = None) -> tuple[str, list[LabelledRange]]:
    """Return the sentence and its spans. `text` is the sentence as written, and is used if the tokens spell it."""
    starts = _starts_in(text, tokens) if text else None
    if text is None or starts is None:
        pieces = [gap(previous, token) + token for previous, token in pairwise(["", *tokens])]
        text = "".join(pieces)
        ends = accumulate(map(len, pieces))
        starts = [end - len(token) for end, token in zip(ends, tokens, strict=True)]
    spans = [(starts[first], starts[last - 1] + len(tokens[last - 1]), label) for first, last, label in entities(tags)]
    return text, [(start, end, label) for start, end, label in spans if text[start:end].strip()]


def gap(before: str, after: str) -> str:
    """Return what a writer would put between two tokens: a space, or nothing."""
    if not before.strip() or not after.strip() or before in _NO_SPACE_AFTER or _NO_SPACE_BEFORE.fullmatch(after):
        return ""
    return "" if _UNSPACED.match(before[-1]) and _UNSPACED.match(after) else " "


def _starts_in(text: str, tokens: Sequence[str]) -> list[int] | None:
    """Find where each token starts in the text. Returns None if the tokens do not spell it."""
    starts, position = [], 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0 or text[position:start].strip():
            return None
        starts.append(start)
        position = start + len(token)
    return None if text[position:].strip() else starts
