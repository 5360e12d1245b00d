"""Intervals and tests whose unit of evidence is the name.

Per-name rates are skewed, so every interval and variance adds two pseudo-names, one at each end of the scale.
Point estimates use the real names alone.
"""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from piiaudit.stats import studentized

PERMUTATIONS = 9_999
_TABLE_CELLS = 5_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    # With the pseudo-names: the mean, its squared standard error, and that error's degrees of freedom.
    centre: float
    variance: float
    df: float
    floor: float = 0.0

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        return self.around(float(special.stdtrit(self.df, (1 + level) / 2)))

    def around(self, critical: float) -> tuple[float, float]:
        reach = critical * math.sqrt(self.variance)
        return max(self.floor, min(self.centre - reach, self.value)), min(1.0, max(self.centre + reach, self.value))

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference between two independent groups, with Welch's degrees of freedom."""
        variance = self.variance + other.variance
        df = variance**2 / (self.variance**2 / self.df + other.variance**2 / other.df)
        return Estimate(self.value - other.value, self.centre - other.centre, variance, df, floor=-1.0)


def from_moments(names: float, mean: float, variance: float, floor: float = 0.0) -> Estimate:
    """`variance` is the plain mean squared deviation of the real names."""
    centre = (names * mean + floor + 1) / (names + 2)
    squares = names * (variance + (mean - centre) ** 2) + (floor - centre) ** 2 + (1 - centre) ** 2
    return Estimate(mean, centre, squares / (names + 1) / (names + 2), names + 1, floor)


def estimate(rates: np.ndarray, floor: float = 0.0) -> Estimate:
    """From each name's rate; or, with `floor` -1, from each name's change in rate."""
    return from_moments(len(rates), float(np.mean(rates)), float(np.var(rates)), floor)


def normal_quantile(share: float) -> float:
    return float(special.ndtri(share))


def simultaneous(intervals: int, level: float = 0.95) -> float:
    """The level for each of several intervals, so that all hold together (Bonferroni)."""
    return 1 - (1 - level) / max(intervals, 1)


@dataclass(frozen=True, eq=False)
class NameTest:
    statistic: float
    p: float
    # a, b, difference (a − b), low, high, p: simultaneous intervals and adjusted p-values
    pairs: pd.DataFrame
    # Welch's statistic under shuffled labels; otherwise the widest pair's t.
    shuffled: bool = True


def compare_groups(rates: Mapping[str, np.ndarray], *, alpha: float = 0.05, seed: int = 0) -> NameTest | None:
    """None when fewer than two groups have names."""
    groups = {group: np.asarray(values, float) for group, values in rates.items() if len(values)}
    if len(groups) < 2:
        return None
    return NameTest(*permutation_test(list(groups.values()), seed), pairwise(groups, alpha))


def permutation_test(groups: list[np.ndarray], seed: int) -> tuple[float, float]:
    """Welch's statistic, and how often shuffling the group labels across names reaches it."""
    from scipy.stats import random_table

    values, tally = np.unique(np.concatenate(groups), return_counts=True)
    if len(values) == 1:
        return 0.0, 1.0
    sizes = np.array([len(group) for group in groups])
    observed = float(_welch(sizes, np.array([g.sum() for g in groups]), np.array([(g**2).sum() for g in groups])))
    # A shuffle matters only through how many names of each rate land in each group, so draw that table directly.
    shuffles = random_table(sizes, tally, seed=np.random.default_rng(seed))
    step = max(1, _TABLE_CELLS // (len(sizes) * len(values)))
    reached = 0
    for start in range(0, PERMUTATIONS, step):
        tables = shuffles.rvs(min(step, PERMUTATIONS - start)).astype(float)
        reached += int((_welch(sizes, tables @ values, tables @ values**2) >= observed * (1 - 1e-9) - 1e-12).sum())
    return observed, (reached + 1) / (PERMUTATIONS + 1)


def _welch(sizes: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    count, padded = len(sizes), sizes + 2
    weights = padded * (padded - 1) / (squares + 1 - (sums + 1) ** 2 / padded)
    shares, means = weights / weights.sum(-1, keepdims=True), sums / sizes
    between = (weights * (means - (shares * means).sum(-1, keepdims=True)) ** 2).sum(-1) / (count - 1)
    return np.asarray(between / (1 + 2 * (count - 2) / (count**2 - 1) * ((1 - shares) ** 2 / (padded - 1)).sum(-1)))


def pairwise(groups: Mapping[str, np.ndarray], alpha: float = 0.05) -> pd.DataFrame:
    estimates = {group: estimate(rates) for group, rates in groups.items()}
    gaps = {(a, b): estimates[a].minus(estimates[b]) for a, b in itertools.combinations(groups, 2)}
    return games_howell(gaps, len(groups), alpha)


def games_howell(gaps: Mapping[tuple[str, str], Estimate], groups: int, alpha: float = 0.05) -> pd.DataFrame:
    """From the difference within every pair of the groups."""
    df = np.floor([gap.df + 1e-9 for gap in gaps.values()])
    critical = studentized.critical(alpha, groups, df) / math.sqrt(2)
    q = np.array([abs(gap.centre) * math.sqrt(2 / gap.variance) for gap in gaps.values()])
    rows = [(*pair, gap.value, *gap.around(c)) for (pair, gap), c in zip(gaps.items(), critical, strict=True)]
    table = pd.DataFrame(rows, columns=["a", "b", "difference", "low", "high"])
    return table.assign(p=studentized.tail(q, groups, df))
