"""Pairs the tokens of an original text with those that survive in its redacted form."""

from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.alignment.tokens import Token

# The index of a token in the original (`i` throughout), and that of the same token in the redacted text (`j`).
Pair = tuple[int, int]

# Weighing the readings of a stretch is quadratic in this; a longer stretch is left uncertain.
_MOST_CANDIDATES = 120


class _BestPaths(NamedTuple):
    """The best ways to reach one pair: the longest, and among them those with the fewest steps unlike a masker's."""

    length: int
    oddities: int
    # The one of them that has the fewest gaps.
    gaps: int
    pairs: tuple[Pair, ...]
    # Bit sets of the original tokens that all of them keep, and that any of them keeps.
    always_kept: int
    ever_kept: int


class _Step(NamedTuple):
    """One way to reach a pair, with its totals so far."""

    length: int
    oddities: int
    gaps: int
    previous: _BestPaths


def pair_tokens(original: Sequence[Token], redacted: Sequence[Token]) -> tuple[list[Pair], set[int]]:
    """Return a longest common subsequence, and the original tokens that an equally good one treats otherwise.

    Every longest common subsequence lies between the two extreme ones, so the pairs that those share are certain
    and only the short stretches between them need weighing.
    """
    original_keys = [token.key for token in original]
    redacted_keys = [token.key for token in redacted]
    one_extreme = _extreme_subsequence(original_keys, redacted_keys)
    other_extreme = {(i, j) for j, i in _extreme_subsequence(redacted_keys, original_keys)}
    if other_extreme.issuperset(one_extreme):
        return one_extreme, set()

    leaves_marks = len(one_extreme) < len(redacted)
    pairs: list[Pair] = []
    uncertain: set[int] = set()
    disputed: list[Pair] = []
    last_certain = (-1, -1)
    end = (len(original), len(redacted))
    for pair in [*one_extreme, end]:
        if pair not in other_extreme and pair != end:
            disputed.append(pair)
            continue
        if disputed:
            matches = _matches_between(original, redacted, last_certain, pair)
            if sum(map(len, matches.values())) > _MOST_CANDIDATES:
                pairs += disputed
                uncertain.update(matches)
            else:
                best = _best_paths(original, redacted, matches, start=last_certain, end=pair, leaves_marks=leaves_marks)
                pairs += best.pairs[:-1]
                sometimes_kept = best.ever_kept ^ best.always_kept
                uncertain.update(i for i in matches if _has_bit(sometimes_kept, i))
        pairs.append(pair)
        last_certain = pair
        disputed = []
    return pairs[:-1], uncertain


def common_length(left: Sequence[str], right: Sequence[str]) -> int:
    """Return the length of the longest common subsequence of two lists of words."""
    if not right:
        return 0
    return len(left) - _subsequence_table(left, right)[-1].bit_count()


def _has_bit(bits: int, index: int) -> bool:
    return bits >> index & 1 == 1


def _subsequence_table(left: Sequence[str], right: Sequence[str]) -> list[int]:
    """Return the table of longest common subsequences, with each row held in one integer for speed.

    Bit i of a row is 0 where the subsequence grows by taking in left[i].
    """
    position_bits: dict[str, int] = {}
    for i, key in enumerate(left):
        position_bits[key] = position_bits.get(key, 0) | 1 << i
    all_ones = (1 << len(left)) - 1
    row = all_ones
    rows = []
    for key in right:
        matches = row & position_bits.get(key, 0)
        if matches:
            row = ((row + matches) | (row - matches)) & all_ones
        rows.append(row)
    return rows


def _extreme_subsequence(left: Sequence[str], right: Sequence[str]) -> list[Pair]:
    """Return the longest common subsequence that ends earliest in `left`."""
    rows = _subsequence_table(left, right)
    pairs = []
    i = len(left) - 1
    j = len(right) - 1
    while i >= 0 and j >= 0:
        if _has_bit(rows[j], i):
            i -= 1
            continue
        if left[i] == right[j]:
            pairs.append((i, j))
            i -= 1
        j -= 1
    return pairs[::-1]


def _matches_between(
    original: Sequence[Token], redacted: Sequence[Token], start: Pair, end: Pair
) -> dict[int, list[int]]:
    """Map each original token between two certain pairs to the redacted tokens there that it could be paired with."""
    positions: dict[str, list[int]] = {}
    for j in range(start[1] + 1, end[1]):
        positions.setdefault(redacted[j].key, []).append(j)
    return {i: positions[original[i].key] for i in range(start[0] + 1, end[0]) if original[i].key in positions}


def _best_paths(
    original: Sequence[Token],
    redacted: Sequence[Token],
    matches: dict[int, list[int]],
    *,
    start: Pair,
    end: Pair,
    leaves_marks: bool,
) -> _BestPaths:
    """Among the longest pairings between two certain pairs, prefer those that a masker could have produced."""
    best = {start: _BestPaths(length=0, oddities=0, gaps=0, pairs=(), always_kept=0, ever_kept=0)}
    for i, positions in matches.items():
        for j in positions:
            is_respelt = original[i].text != redacted[j].text
            steps = _steps_to((i, j), best, is_respelt=is_respelt, leaves_marks=leaves_marks)
            best[i, j] = _take_best_steps((i, j), steps)
    return _take_best_steps(end, _steps_to(end, best, is_respelt=False, leaves_marks=leaves_marks))


def _steps_to(pair: Pair, best: dict[Pair, _BestPaths], *, is_respelt: bool, leaves_marks: bool) -> list[_Step]:
    """List the ways to reach a pair from each of those before it."""
    i, j = pair
    steps = []
    for (previous_i, previous_j), previous in best.items():
        if previous_i >= i or previous_j >= j:
            continue
        loses = i - previous_i > 1
        adds = j - previous_j > 1
        oddities = previous.oddities
        if is_respelt:
            oddities += 1
        # Maskers do not add text from nowhere, and one that leaves marks does not also delete.
        if (adds and not loses) or (leaves_marks and loses and not adds):
            oddities += 1
        gaps = previous.gaps + 1 if loses or adds else previous.gaps
        steps.append(_Step(previous.length + 1, oddities, gaps, previous))
    return steps


def _take_best_steps(pair: Pair, steps: Sequence[_Step]) -> _BestPaths:
    """Choose the best way to reach a pair, and note what the equally good ones keep."""
    chosen = min(steps, key=lambda step: (-step.length, step.oddities, step.gaps))
    always_kept = chosen.previous.always_kept
    ever_kept = chosen.previous.ever_kept
    for step in steps:
        if step.length == chosen.length and step.oddities == chosen.oddities:
            always_kept &= step.previous.always_kept
            ever_kept |= step.previous.ever_kept
    this_token = 1 << pair[0]
    return _BestPaths(
        length=chosen.length,
        oddities=chosen.oddities,
        gaps=chosen.gaps,
        pairs=(*chosen.previous.pairs, pair),
        always_kept=always_kept | this_token,
        ever_kept=ever_kept | this_token,
    )
