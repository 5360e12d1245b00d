"""Pair the tokens of an original text with those that survive in its redacted form."""

from collections.abc import Sequence
from typing import NamedTuple

from piiaudit.alignment.tokens import Token

Pair = tuple[int, int]

# Weighing the readings of a stretch is quadratic in this; a longer stretch is left in doubt.
_MOST_CANDIDATES = 120


class _BestPaths(NamedTuple):
    """The best ways to reach one pair. `always` and `ever` are bit sets of the original tokens that they keep."""

    merit: tuple[int, int]
    gaps: int
    pairs: tuple[Pair, ...]
    always: int
    ever: int


def pair_tokens(original: Sequence[Token], redacted: Sequence[Token]) -> tuple[list[Pair], set[int]]:
    """A longest common subsequence, and the original tokens that an equally good one treats otherwise.

    Every longest common subsequence lies between the two extreme ones, so the pairs that those share are certain
    and only the short stretches between them need weighing.
    """
    left, right = [token.key for token in original], [token.key for token in redacted]
    one = _extreme_subsequence(left, right)
    other = {(i, j) for j, i in _extreme_subsequence(right, left)}
    if other.issuperset(one):
        return one, set()

    leaves_marks = len(one) < len(redacted)
    pairs: list[Pair] = []
    doubtful: set[int] = set()
    start, open_pairs = (-1, -1), []
    end = (len(original), len(redacted))
    for pair in [*one, end]:
        if pair not in other and pair != end:
            open_pairs.append(pair)
            continue
        if open_pairs:
            chosen, unsure = _weigh(original, redacted, start, pair, leaves_marks)
            pairs += chosen or open_pairs
            doubtful |= unsure
        pairs.append(pair)
        start, open_pairs = pair, []
    return pairs[:-1], doubtful


def common_length(left: Sequence[str], right: Sequence[str]) -> int:
    return len(left) - _table(left, right)[-1].bit_count() if right else 0


def _table(left: Sequence[str], right: Sequence[str]) -> list[int]:
    """The table of longest common subsequences, with each row held in one integer."""
    places: dict[str, int] = {}
    for i, key in enumerate(left):
        places[key] = places.get(key, 0) | 1 << i
    # Bit i of a row is 0 where the subsequence grows by taking in left[i].
    row = ones = (1 << len(left)) - 1
    rows = []
    for key in right:
        if hits := row & places.get(key, 0):
            row = ((row + hits) | (row - hits)) & ones
        rows.append(row)
    return rows


def _extreme_subsequence(left: Sequence[str], right: Sequence[str]) -> list[Pair]:
    """The longest common subsequence that ends earliest in `left`."""
    rows = _table(left, right)
    pairs = []
    i, j = len(left) - 1, len(right) - 1
    while i >= 0 and j >= 0:
        if rows[j] >> i & 1:
            i -= 1
            continue
        if left[i] == right[j]:
            pairs.append((i, j))
            i -= 1
        j -= 1
    return pairs[::-1]


def _weigh(
    original: Sequence[Token], redacted: Sequence[Token], start: Pair, end: Pair, leaves_marks: bool
) -> tuple[tuple[Pair, ...], set[int]]:
    """Among the longest pairings between two certain pairs, prefer those that a masker could have produced."""
    places: dict[str, list[int]] = {}
    for j in range(start[1] + 1, end[1]):
        places.setdefault(redacted[j].key, []).append(j)
    shared = [i for i in range(start[0] + 1, end[0]) if original[i].key in places]
    if sum(len(places[original[i].key]) for i in shared) > _MOST_CANDIDATES:
        return (), set(shared)

    best = {start: _BestPaths((0, 0), 0, (), 0, 0)}
    candidates = [(i, j) for i in shared for j in places[original[i].key]]
    for i, j in [*candidates, end]:
        respelt = (i, j) != end and original[i].text != redacted[j].text
        options = []
        for (before_i, before_j), before in best.items():
            if before_i < i and before_j < j:
                lost, added = i - before_i > 1, j - before_j > 1
                # Maskers do not add text from nowhere, and one that leaves marks does not also delete.
                oddity = respelt + (added and not lost) + (lost and not added and leaves_marks)
                merit = (before.merit[0] + 1, before.merit[1] - oddity)
                options.append((merit, -before.gaps - (lost or added), before))
        merit, fewest, chosen = max(options, key=lambda option: option[:2])
        always, ever = -1, 0
        for option_merit, _, before in options:
            if option_merit == merit:
                always, ever = always & before.always, ever | before.ever
        best[i, j] = _BestPaths(merit, -fewest, (*chosen.pairs, (i, j)), always | 1 << i, ever | 1 << i)
    reading = best[end]
    return reading.pairs[:-1], {i for i in shared if (reading.ever ^ reading.always) >> i & 1}
