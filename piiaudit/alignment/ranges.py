"""Work out what a masker hid when it returns only the redacted text."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from piiaudit.alignment.pairs import pair_tokens
from piiaudit.alignment.remnants import Range, find_remnants
from piiaudit.alignment.tokens import TAG, WORD, Token, fold, is_tag, original_tokens, redacted_tokens
from piiaudit.maskers.base import Failure

UNALIGNED = Failure("The redacted text could not be matched with the sentence that was sent.")
_MASK = re.compile(r"[*#█•]+")
# A deleted ending longer than this is a reply cut short, not an address or a signature.
_LONGEST_DELETED_ENDING = 8


def hidden_ranges(text: str, redacted: str, focus: Sequence[Range] = ()) -> list[Range] | Failure:
    """The ranges of `text` that are gone from `redacted`, in order, or why that cannot be told.

    Doubt counts only where it touches `focus`, the places of the names being scored. Changes of spacing, case,
    accents and quotation marks hide nothing.
    """
    if redacted == text:
        return []
    if focus and _only_focus_replaced(text, redacted, sorted(focus)):
        return _merged(text, focus)
    if not redacted.strip():
        return UNALIGNED
    return _under_tags(text, redacted) or _aligned(text, redacted, focus)


def _aligned(text: str, redacted: str, focus: Sequence[Range]) -> list[Range] | Failure:
    original, changed = original_tokens(text), redacted_tokens(redacted, text)
    pairs, unsure = pair_tokens(original, changed)
    doubtful = [(original[i].start, original[i].end) for i in unsure if original[i].is_word]
    hidden: list[Range] = []
    substituted: list[Range] = []
    foreign: list[str] = []
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (len(original), len(changed))]):
        if next_i == i + 1 and next_j == j + 1:
            continue
        lost, added = original[i + 1 : next_i], changed[j + 1 : next_j]
        remnants = find_remnants(text, lost, added)
        doubtful += remnants.doubtful
        foreign += remnants.foreign
        if lost:
            gap = (lost[0].start, lost[-1].end)
            hidden += _without(gap, remnants.visible)
            beside = {token.key for token in changed[j : j + 1] + changed[next_j : next_j + 1] if not token.is_word}
            if remnants.foreign or any(token.key in beside for token in added):
                substituted.append(gap)
            if next_i == len(original) and not added and _cut_short(lost, focus):
                doubtful.append(gap)

    gone, in_focus = _flags(text, hidden), _flags(text, focus)
    if any(1 in in_focus[start:end] for start, end in doubtful):
        return UNALIGNED
    if foreign and (_unrelated(original, gone, in_focus, foreign) or _moved(text, focus, gone, foreign)):
        return UNALIGNED
    # No hyphen of "Anne-Marie" or of "---" is what is left of "Mary-Jane".
    replaced = _flags(text, substituted)
    for start, end in focus:
        if 1 in replaced[start:end] and all(gone[at] or not text[at].isalnum() for at in range(start, end)):
            hidden.append((start, end))
    return _merged(text, hidden)


def _only_focus_replaced(text: str, redacted: str, focus: Sequence[Range]) -> bool:
    """The usual case, told without aligning: each name gave way to the same tag or mask, or to nothing."""
    kept = [text[start:end] for (_, start), (end, _) in pairwise([(0, 0), *focus, (len(text), 0)])]
    width = (len(redacted) - sum(map(len, kept))) // len(focus)
    filler = redacted[len(kept[0]) : len(kept[0]) + max(width, 0)]
    if filler.join(kept) != redacted:
        return False
    if filler:
        return bool(_MASK.fullmatch(filler)) or bool(TAG.fullmatch(filler) and is_tag(filler, text))
    # With letters on either side, deleting something else could have given the same text.
    return not any(before[-1:].isalnum() or after[:1].isalnum() for before, after in pairwise(kept))


def _under_tags(text: str, redacted: str) -> list[Range]:
    """The next most usual case: only tags were put in, and what lies between them fits the text in just one way."""
    if not all(is_tag(tag, text) for tag in set(TAG.findall(redacted))):
        return []
    first, *rest = TAG.split(redacted)
    if not rest or not text.startswith(first) or not text.endswith(rest[-1]):
        return []
    at, end = len(first), len(text) - len(rest[-1])
    hidden = []
    for piece in filter(str.strip, rest[:-1]):
        start = text.find(piece, at + 1, end)
        if start < 0 or text.find(piece, start + 1, end) >= 0:
            return []
        hidden.append((at, start))
        at = start + len(piece)
    return _merged(text, [*hidden, (at, end)]) if at < end else []


def _cut_short(ending: Sequence[Token], focus: Sequence[Range]) -> bool:
    """Whether a deleted ending looks like a reply that stopped early."""
    words = sum(t.key.isalpha() and not any(start < t.end and t.start < end for start, end in focus) for t in ending)
    return words > _LONGEST_DELETED_ENDING or (words > 0 and ending[-1].text in ".?!")


def _unrelated(original: Sequence[Token], gone: bytearray, in_focus: bytearray, foreign: Sequence[str]) -> bool:
    """An error message or a refusal lacks the name too, but it is no redaction of this text."""
    context = [token for token in original if token.key.isalpha() and not in_focus[token.start]]
    lost = sum(gone[token.start] for token in context)
    # Without a focus the names themselves count among the lost words, so more of those are allowed.
    allowed = (len(context) - lost) * (1 if 1 in in_focus else 2)
    return min(lost, sum(word.isalpha() for word in foreign)) > allowed


def _moved(text: str, focus: Sequence[Range], gone: bytearray, foreign: Sequence[str]) -> bool:
    """Whether a word of a name is gone from its place but turns up elsewhere, or inside "Dave123" or "HiDave"."""
    keys, joined = set(map(fold, foreign)), " ".join(foreign)
    words = {word[0] for start, end in focus for word in WORD.finditer(text, start, end) if gone[word.start()]}
    for word in words:
        if len(word) > 1 and fold(word) in keys:
            return True
        if len(word) > 2 and word in joined:
            before = "(?<![A-Za-z])" if word[0].islower() else ""
            if re.search(rf"{before}{re.escape(word)}(?![a-z])", joined):
                return True
    return False


def _flags(text: str, ranges: Iterable[Range]) -> bytearray:
    flags = bytearray(len(text))
    for start, end in ranges:
        flags[start:end] = b"\1" * (end - start)
    return flags


def _without(whole: Range, parts: Sequence[Range]) -> list[Range]:
    start, end = whole
    rest = []
    for part_start, part_end in sorted(parts):
        rest.append((start, part_start))
        start = max(start, part_end)
    return [*rest, (start, end)]


def _merged(text: str, ranges: Iterable[Range]) -> list[Range]:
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
