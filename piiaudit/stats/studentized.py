"""This module gives the studentized range distribution for many pairs at once.

scipy integrates one value at a time, which takes seconds.
"""

from functools import cache

import numpy as np
from scipy import special

_WIDTHS = np.linspace(0, 30, 1501)
_STEP = 0.08  # of the integral over the largest value
_BISECTIONS = 34


@cache
def _log_range_tail(groups: int) -> np.ndarray:
    """Return log P(the range of `groups` standard normals > w), for each w in `_WIDTHS`."""
    largest = np.arange(-8, 24, _STEP)[:, None]
    below = special.ndtr(largest)
    far_below = np.minimum(special.ndtr(largest - _WIDTHS) / below, 1 - 1e-16)
    # The largest value's density, times the chance that another lies over w below it.
    density = groups * np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi) * below ** (groups - 1)
    return np.log((density * -np.expm1((groups - 1) * np.log1p(-far_below))).sum(0) * _STEP)


def normal_range_tail(width: np.ndarray, groups: int) -> np.ndarray:
    """Return P(Q > width) where the standard deviation is known, as it is with infinite degrees of freedom."""
    return np.asarray(np.minimum(np.exp(np.interp(width, _WIDTHS, _log_range_tail(groups))), 1))


def tail(q: np.ndarray, groups: int, df: np.ndarray) -> np.ndarray:
    """Return P(Q > q), which is the range's tail averaged over the estimated standard deviation s."""
    df = np.asarray(df, float)[..., None]
    log_s = np.linspace(-22, 8, 151) / np.sqrt(2 * df)
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2))
    tails = np.exp(np.interp(np.asarray(q)[..., None] * np.exp(log_s), _WIDTHS, _log_range_tail(groups)))
    return np.minimum((weights * tails).sum(-1) / weights.sum(-1), 1)


def critical(alpha: float, groups: int, df: np.ndarray) -> np.ndarray:
    """Return the q whose tail probability is `alpha`, found by bisection once for each distinct `df`."""
    distinct_df, positions = np.unique(df, return_inverse=True)
    low = np.zeros(len(distinct_df))
    high = np.full(len(distinct_df), 1000.0)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        too_small = tail(middle, groups, distinct_df) > alpha
        low = np.where(too_small, middle, low)
        high = np.where(too_small, high, middle)
    return high[positions]
