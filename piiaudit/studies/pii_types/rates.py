"""Works out the shares of outcomes, with intervals that allow for cases sharing a template."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit.studies.pii_types.scoring import CORRECT, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED

Matching = Literal["strict", "tolerant"]
MATCHINGS: tuple[Matching, ...] = ("strict", "tolerant")
FIGURES = ("empty", NON_IDENTIFIED, MISCLASSIFIED, CORRECT)
NOT_FOUND = "(not found)"


def shares(outcomes: pd.DataFrame, by: Sequence[str], matching: Matching) -> pd.DataFrame:
    """Return a row for each group of `by`: cases, scored, unscored, then each figure with its `_low` and `_high`.

    A group with no scored case has NaN for every figure.
    """
    outcome = outcomes[matching]
    counts = outcomes[[*by, "cluster"]].assign(
        cases=1,
        scored=outcome != UNSCORED,
        empty=outcomes["empty"],
        **{figure: outcome == figure for figure in FIGURES[1:]},
    )
    clusters = counts.groupby([*by, "cluster"], sort=False).sum()
    levels = list(range(len(by)))
    groups = clusters.groupby(level=levels, sort=False)
    totals = groups.sum()
    # The same totals, repeated on the row of each of the group's clusters.
    group_totals = groups.transform("sum")
    table = totals[["cases", "scored"]].assign(unscored=totals["cases"] - totals["scored"])
    scored = totals["scored"].where(totals["scored"] > 0)
    scored_clusters = (clusters["scored"] > 0).groupby(level=levels, sort=False).sum()
    for figure in FIGURES:
        residuals = clusters[figure] - clusters["scored"] * group_totals[figure] / group_totals["scored"]
        squares = (residuals**2).groupby(level=levels, sort=False).sum()
        table[figure] = totals[figure] / scored
        table[f"{figure}_low"], table[f"{figure}_high"] = _interval(
            rate=table[figure].to_numpy(float),
            cases=scored.to_numpy(float),
            clusters=scored_clusters.to_numpy(float),
            squares=squares.to_numpy(float),
        )
    return table.reset_index()


def _interval(
    rate: np.ndarray, cases: np.ndarray, clusters: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return Korn and Graubard's 95% interval: Clopper-Pearson on the sample size that the clusters are worth.

    `squares` is the sum of the clusters' squared residuals.
    """
    from scipy.special import betaincinv, stdtrit

    with np.errstate(divide="ignore", invalid="ignore"):
        variance = clusters / (clusters - 1) * squares / cases**2
        fewer_degrees = (stdtrit(cases - 1, 0.975) / stdtrit(clusters - 1, 0.975)) ** 2
        size = np.minimum(rate * (1 - rate) / variance, cases) * fewer_degrees
        # At 0% and 100% the data cannot show how alike a template's cases are, so each template counts once.
        size = np.where((rate == 0) | (rate == 1) | (clusters == 1), clusters, size)
        hits = rate * size
        low = np.where(rate == 0, 0.0, betaincinv(hits, size - hits + 1, 0.025))
        high = np.where(rate == 1, 1.0, betaincinv(hits + 1, size - hits, 0.975))
    return low, high


def confusion(outcomes: pd.DataFrame, matching: Matching) -> pd.DataFrame:
    """Count the labels given to each type: masker, type, label, outcome, cases, share (of the type's scored ones)."""
    scored = outcomes[outcomes[matching] != UNSCORED]
    label = scored[f"{matching}_label"].where(scored[matching] != NON_IDENTIFIED, NOT_FOUND)
    pairs = scored[["masker", "type"]].assign(label=label, outcome=scored[matching])
    table = pairs.groupby(list(pairs.columns), sort=False).size().rename("cases").reset_index()
    return table.assign(share=table["cases"] / table.groupby(["masker", "type"])["cases"].transform("sum"))
