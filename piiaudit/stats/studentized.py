"""The studentized range for many pairs at once. scipy's integrates one value at a time, which takes seconds."""

from functools import cache

import numpy as np
from scipy import special

_WIDTHS = np.linspace(0, 30, 1501)


@cache
def _log_range_tail(groups: int) -> np.ndarray:
    """log P(the range of `groups` standard normals > w), at each of `_WIDTHS`."""
    largest = np.arange(-8, 24, 0.08)[:, None]
    below = special.ndtr(largest)
    far_below = np.minimum(special.ndtr(largest - _WIDTHS) / below, 1 - 1e-16)
    # The largest value's density, times the chance that another lies over w below it.
    density = groups * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * below ** (groups - 1)
    return np.log((density * -np.expm1((groups - 1) * np.log1p(-far_below))).sum(0) * 0.08)


def tail(q: np.ndarray, groups: int, df: np.ndarray) -> np.ndarray:
    """P(Q > q): the range's tail, averaged over the estimated standard deviation s."""
    df = np.asarray(df, float)[..., None]
    log_s = np.linspace(-22, 8, 151) / np.sqrt(2 * df)
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    tails = np.exp(np.interp(np.asarray(q)[..., None] * np.exp(log_s), _WIDTHS, _log_range_tail(groups)))
    return np.minimum((weights * tails).sum(-1) / weights.sum(-1), 1)


def critical(alpha: float, groups: int, df: np.ndarray) -> np.ndarray:
    """The q whose tail is `alpha`, by bisection, once for each distinct df."""
    distinct, back = np.unique(df, return_inverse=True)
    low, high = np.zeros(len(distinct)), np.full(len(distinct), 1000.0)
    for _ in range(34):
        middle = (low + high) / 2
        beyond = tail(middle, groups, distinct) > alpha
        low, high = np.where(beyond, middle, low), np.where(beyond, high, middle)
    return high[back]
