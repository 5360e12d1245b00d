"""Pairs the tokens of long texts in nearly linear time, by cutting both where they are sure to agree."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from piiaudit.alignment.pairs import Pair, pair_tokens
from piiaudit.alignment.tokens import Token

# A stretch with no more tokens than this on one side is paired exactly, which takes quadratic time.
_SHORT = 400
# So many tokens in a row, found once in each text, are the same passage.
_ANCHOR_TOKENS = 5
# Anchors closer together than this save no time.
_ANCHOR_SPACING = 40


def pair_long_texts(
    text: str, reply: str, original: Sequence[Token], redacted: Sequence[Token]
) -> tuple[list[Pair], set[int]]:
    """Do as `pair_tokens` does, for the tokens of a text and a reply of any length."""
    if min(len(original), len(redacted)) <= _SHORT:
        return _pair_stretch(text, reply, original, redacted)
    original_keys = [token.key for token in original]
    redacted_keys = [token.key for token in redacted]
    pairs: list[Pair] = []
    uncertain: set[int] = set()
    for (i, j), (next_i, next_j) in pairwise([(0, 0), *_cuts(original_keys, redacted_keys)]):
        if original_keys[i:next_i] == redacted_keys[j:next_j]:
            pairs += zip(range(i, next_i), range(j, next_j), strict=True)
            continue
        stretch_pairs, stretch_uncertain = _pair_stretch(text, reply, original[i:next_i], redacted[j:next_j])
        pairs += [(i + left, j + right) for left, right in stretch_pairs]
        uncertain.update(i + left for left in stretch_uncertain)
    return pairs, uncertain


def _pair_stretch(
    text: str, reply: str, original: Sequence[Token], redacted: Sequence[Token]
) -> tuple[list[Pair], set[int]]:
    """Pair some tokens exactly. If that leaves doubt, the spaces that a deletion left behind may settle it."""
    pairs, uncertain = pair_tokens(original, redacted)
    if not uncertain or len(pairs) < len(redacted):
        return pairs, uncertain
    left, right = _with_spaces(text, original), _with_spaces(reply, redacted)
    spaced_pairs, spaced_uncertain = pair_tokens(left, right)
    keeps_lines = sum(token.text == "\n" for token in left) == sum(token.text == "\n" for token in right)
    if len(spaced_pairs) < len(right) or not keeps_lines:
        return pairs, uncertain
    i_of = {token.start: i for i, token in enumerate(original)}
    j_of = {token.start: j for j, token in enumerate(redacted)}
    pairs = [(i_of[left[i].start], j_of[right[j].start]) for i, j in spaced_pairs if left[i].start in i_of]
    return pairs, {i_of[left[i].start] for i in spaced_uncertain if left[i].start in i_of}


def _with_spaces(text: str, tokens: Sequence[Token]) -> list[Token]:
    """Return the tokens with one more for each space and line feed between them."""
    spaced = [tokens[0]]
    for before, token in pairwise(tokens):
        spaced += [Token(at, at + 1, text[at], text[at]) for at in range(before.end, token.start) if text[at] != "\r"]
        spaced.append(token)
    return spaced


def _cuts(left: Sequence[str], right: Sequence[str]) -> Iterator[Pair]:
    """Yield the ends of consecutive short stretches that correspond. The last is the end of both texts."""
    ends = [*_anchors(left, right), (len(left), len(right))]
    for (i, j), (next_i, next_j) in pairwise([(0, 0), *ends]):
        for cut_i, cut_j in _halved(left[i:next_i], right[j:next_j]):
            yield i + cut_i, j + cut_j


def _anchors(left: Sequence[str], right: Sequence[str]) -> list[Pair]:
    """Return the middles of passages that each text has just once, as far as they are in the same order."""
    in_right = _unique_passages(right)
    shared = [(i, in_right[passage]) for passage, i in _unique_passages(left).items() if passage in in_right]
    anchors = []
    last = -_ANCHOR_SPACING
    # A passage that a deletion or a substitute made by chance is not continued by the next one.
    for (i, j), following in pairwise(_longest_increasing(shared)):
        if following == (i + 1, j + 1) and i - last >= _ANCHOR_SPACING:
            anchors.append((i + _ANCHOR_TOKENS // 2 + 1, j + _ANCHOR_TOKENS // 2 + 1))
            last = i
    return anchors


def _unique_passages(keys: Sequence[str]) -> dict[tuple[str, ...], int]:
    """Map each run of `_ANCHOR_TOKENS` keys that occurs once to its start, in the order of the text."""
    starts: dict[tuple[str, ...], int] = {}
    repeated = set()
    for start, passage in enumerate(zip(*(keys[offset:] for offset in range(_ANCHOR_TOKENS)), strict=False)):
        if starts.setdefault(passage, start) != start:
            repeated.add(passage)
    return {passage: start for passage, start in starts.items() if passage not in repeated}


def _longest_increasing(pairs: Sequence[Pair]) -> list[Pair]:
    """Return the most pairs whose second members increase, from pairs that are sorted by their first."""
    lowest_ends: list[int] = []
    last_of_length: list[int] = []
    previous = []
    for index, (_, j) in enumerate(pairs):
        length = bisect_left(lowest_ends, j)
        previous.append(last_of_length[length - 1] if length else -1)
        lowest_ends[length : length + 1] = [j]
        last_of_length[length : length + 1] = [index]
    chain = []
    index = last_of_length[-1] if pairs else -1
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]


def _halved(left: Sequence[str], right: Sequence[str]) -> Iterator[Pair]:
    """Yield the ends of short stretches along a longest common subsequence, by Hirschberg's method.

    This is for text that repeats itself, and so has no anchors. Only its whole length tells one repeat from the next.
    """
    if min(len(left), len(right)) <= _SHORT:
        yield len(left), len(right)
        return
    j = _middle_of_a_run(left, right)
    before = _common_lengths(left, right[:j])
    after = _common_lengths(left[::-1], right[j:][::-1])[::-1]
    in_proportion = len(left) * j / len(right)

    def merit(i: int) -> tuple[int, bool, float]:
        return before[i] + after[i], left[i - 2 : i + 2] == right[j - 2 : j + 2], -abs(i - in_proportion)

    i = max(range(len(left) + 1), key=merit)
    yield from _halved(left[:i], right[:j])
    for cut_i, cut_j in _halved(left[i:], right[j:]):
        yield i + cut_i, j + cut_j


def _middle_of_a_run(left: Sequence[str], right: Sequence[str]) -> int:
    """Return a place near the middle of `right` that has unchanged tokens on both sides, if there is one."""
    middle = len(right) // 2
    runs = set(zip(left, left[1:], left[2:], left[3:], strict=False))
    return next((j for j in range(middle, middle + _SHORT // 4) if tuple(right[j - 2 : j + 2]) in runs), middle)


def _common_lengths(left: Sequence[str], right: Sequence[str]) -> list[int]:
    """Return the length of the longest common subsequence of `right` and each prefix of `left`."""
    wanted = set(right)
    position_bits: dict[str, int] = {}
    for i, key in enumerate(left):
        if key in wanted:
            position_bits[key] = position_bits.get(key, 0) | 1 << i
    all_ones = (1 << len(left)) - 1
    row = all_ones
    for key in right:
        matches = row & position_bits.get(key, 0)
        if matches:
            row = ((row + matches) | (row ^ matches)) & all_ones
    bits = f"{row:0{len(left)}b}"[::-1]
    return list(accumulate((bit == "0" for bit in bits), initial=0))
