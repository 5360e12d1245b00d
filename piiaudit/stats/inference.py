"""This module has the intervals and tests in which each name is one observation.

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
# The most cells of shuffled tables that are held in memory at once.
_TABLE_CELLS = 5_000_000
# An exact figure is set against its limit directly, so the noise of adding up fractions is rounded away.
_EXACT_DIGITS = 12


@dataclass(frozen=True)
class Estimate:
    """A rate or a difference of rates, with what is needed to put a t interval around it."""

    value: float
    # With the pseudo-names: the mean, its squared standard error, and that error's degrees of freedom.
    centre: float
    variance: float
    df: float
    # The lower end of the scale: 0 for a rate, and -1 for a difference.
    floor: float = 0.0

    @classmethod
    def exactly(cls, value: float, floor: float = 0.0) -> "Estimate":
        """Return a figure that is known without error, so that its interval has no width."""
        rounded = round(value, _EXACT_DIGITS) + 0.0  # adding zero turns -0.0 into 0.0
        return cls(rounded, centre=rounded, variance=0.0, df=math.inf, floor=floor)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return the ends of the confidence interval at this level."""
        return self.around(float(special.stdtrit(self.df, (1 + level) / 2)))

    def around(self, critical: float) -> tuple[float, float]:
        """Return the interval of `critical` standard errors, widened to hold the value and cut to the scale."""
        margin = critical * math.sqrt(self.variance)
        low = min(self.centre - margin, self.value)
        high = max(self.centre + margin, self.value)
        return max(self.floor, low), min(1.0, high)

    def minus(self, other: "Estimate") -> "Estimate":
        """Return the difference between two independent groups, with Welch's degrees of freedom."""
        variance = self.variance + other.variance
        if not variance:
            return Estimate.exactly(self.value - other.value, floor=-1.0)
        df = satterthwaite((self.variance, self.df), (other.variance, other.df))
        return Estimate(self.value - other.value, self.centre - other.centre, variance, df, floor=-1.0)


def satterthwaite(*parts: tuple[float, float]) -> float:
    """Return the degrees of freedom of a sum of variances, each given with its own. They must not all be 0."""
    return sum(variance for variance, _ in parts) ** 2 / sum(variance**2 / df for variance, df in parts)


def from_moments(names: float, mean: float, variance: float, floor: float = 0.0) -> Estimate:
    """Estimate a mean from its number of names, adding the two pseudo-names.

    `variance` is the plain mean squared deviation of the real names.
    """
    centre = (names * mean + floor + 1) / (names + 2)
    squares = names * (variance + (mean - centre) ** 2) + (floor - centre) ** 2 + (1 - centre) ** 2
    return Estimate(value=mean, centre=centre, variance=squares / (names + 1) / (names + 2), df=names + 1, floor=floor)


def estimate(rates: np.ndarray, floor: float = 0.0) -> Estimate:
    """Estimate the mean of each name's rate or, with a `floor` of -1, of each name's change in rate."""
    return from_moments(len(rates), float(np.mean(rates)), float(np.var(rates)), floor)


def normal_quantile(share: float) -> float:
    """Return the value under which this share of a standard normal distribution lies."""
    return float(special.ndtri(share))


def simultaneous(intervals: int, level: float = 0.95) -> float:
    """Return the level that each of several intervals needs, so that all hold together (Bonferroni)."""
    return 1 - (1 - level) / max(intervals, 1)


@dataclass(frozen=True, eq=False)
class NameTest:
    """The result of testing whether groups differ, overall and pair by pair, with names as the observations."""

    statistic: float
    p: float
    # a, b, difference (a − b), low, high, p: simultaneous intervals and adjusted p-values
    pairs: pd.DataFrame
    # Welch's statistic under shuffled labels; otherwise the widest pair's t.
    shuffled: bool = True


def compare_groups(rates: Mapping[str, np.ndarray], *, alpha: float = 0.05, seed: int = 0) -> NameTest | None:
    """Test whether the groups' rates differ, or return None when fewer than two groups have names."""
    groups = {group: np.asarray(values, float) for group, values in rates.items() if len(values)}
    if len(groups) < 2:
        return None
    statistic, p = permutation_test(list(groups.values()), seed)
    return NameTest(statistic, p, pairwise(groups, alpha))


def permutation_test(groups: list[np.ndarray], seed: int) -> tuple[float, float]:
    """Return Welch's statistic and its p-value: how often shuffling the group labels across names reaches it."""
    from scipy.stats import random_table

    values, value_counts = np.unique(np.concatenate(groups), return_counts=True)
    if len(values) == 1:
        return 0.0, 1.0
    sizes = np.array([len(group) for group in groups])
    sums = np.array([group.sum() for group in groups])
    squares = np.array([(group**2).sum() for group in groups])
    observed = float(_welch_statistic(sizes, sums, squares))
    tie_threshold = observed * (1 - 1e-9) - 1e-12  # so that rounding cannot turn a tie into a smaller statistic

    # A shuffle matters only through how many names of each rate land in each group, so draw that table directly.
    shuffles = random_table(sizes, value_counts, seed=np.random.default_rng(seed))
    batch_size = max(1, _TABLE_CELLS // (len(sizes) * len(values)))
    as_extreme = 0
    for start in range(0, PERMUTATIONS, batch_size):
        tables = shuffles.rvs(min(batch_size, PERMUTATIONS - start)).astype(float)
        statistics = _welch_statistic(sizes, tables @ values, tables @ values**2)
        as_extreme += int((statistics >= tie_threshold).sum())
    return observed, (as_extreme + 1) / (PERMUTATIONS + 1)


def _welch_statistic(sizes: np.ndarray, sums: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Return Welch's F from each group's sum and sum of squares, with the groups along the last axis."""
    group_count = len(sizes)
    padded_sizes = sizes + 2
    weights = padded_sizes * (padded_sizes - 1) / (squares + 1 - (sums + 1) ** 2 / padded_sizes)
    shares = weights / weights.sum(-1, keepdims=True)
    means = sums / sizes
    grand_mean = (shares * means).sum(-1, keepdims=True)
    between_groups = (weights * (means - grand_mean) ** 2).sum(-1) / (group_count - 1)
    imbalance = ((1 - shares) ** 2 / (padded_sizes - 1)).sum(-1)
    return np.asarray(between_groups / (1 + 2 * (group_count - 2) / (group_count**2 - 1) * imbalance))


def pairwise(groups: Mapping[str, np.ndarray], alpha: float = 0.05) -> pd.DataFrame:
    """Compare every pair of groups by the Games-Howell test, from each name's rate."""
    estimates = {group: estimate(rates) for group, rates in groups.items()}
    gaps = {(a, b): estimates[a].minus(estimates[b]) for a, b in itertools.combinations(groups, 2)}
    return games_howell(gaps, len(groups), alpha)


def games_howell(gaps: Mapping[tuple[str, str], Estimate], groups: int, alpha: float = 0.05) -> pd.DataFrame:
    """Return the table of `NameTest.pairs`, given the difference within every pair of this many groups."""
    df = np.floor([gap.df + 1e-9 for gap in gaps.values()])
    critical_values = studentized.critical(alpha, groups, df) / math.sqrt(2)
    rows = []
    for ((a, b), gap), critical in zip(gaps.items(), critical_values, strict=True):
        low, high = gap.around(critical)
        rows.append((a, b, gap.value, low, high))
    table = pd.DataFrame(rows, columns=["a", "b", "difference", "low", "high"])
    ranges = np.array([abs(gap.centre) * math.sqrt(2 / gap.variance) for gap in gaps.values()])
    return table.assign(p=studentized.tail(ranges, groups, df))
