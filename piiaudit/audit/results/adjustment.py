"""This module asks whether a gap remains among names of like length, frequency and ambiguity."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.results.explanations import name_lengths
from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.samples import miss_samples
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats import inference


@dataclass(frozen=True)
class AdjustedGap:
    """The gap between the worst-served and best-served groups, before and after allowing for the names' features."""

    worst: str
    best: str
    # The plain gap, and the adjusted one with its interval.
    raw: float
    gap: float
    low: float
    high: float
    held_equal: tuple[str, ...]
    names: int


def features(people: pd.DataFrame, ambiguous: pd.Series | None) -> dict[str, np.ndarray]:
    """Return the regression's columns for each feature of the names that is known and varies."""
    length = name_lengths(people).to_numpy(float)
    # Length has a squared term, since short and long names both fail.
    columns_by_feature = {"length": np.c_[length, (length - length.mean()) ** 2]}
    if "count" in people and people["count"].notna().any():
        log_count = np.log1p(people["count"].to_numpy(float))
        filled = np.nan_to_num(log_count, nan=np.nanmean(log_count))
        columns_by_feature["frequency"] = np.c_[filled, np.isnan(log_count)]
    if ambiguous is not None:
        columns_by_feature["ambiguity"] = ambiguous.loc[people.index].to_numpy(float)[:, None]
    return {feature: columns for feature, columns in columns_by_feature.items() if np.ptp(columns, axis=0).any()}


def adjusted_gap(outcomes: Outcomes, by: str, ambiguous: pd.Series | None, min_group: int = 15) -> AdjustedGap | None:
    """Estimate the widest gap with the names' features held equal, by regressing each name's miss rate on them.

    Returns None with fewer than two groups, or when the features alone tell the two groups apart.
    """
    ranked = group_rates(outcomes, by, min_group).ranked
    if len(ranked) < 2:
        return None
    worst = ranked.iloc[0]
    best = ranked.iloc[-1]
    groups = outcomes.groups(by)
    included = groups.isin(ranked["group"]) & outcomes.counts["rate"].notna()
    feature_columns = features(outcomes.people[included], ambiguous)
    estimate = _first_minus_last_group(
        rates=outcomes.counts["rate"][included].to_numpy(),
        membership=groups[included].to_numpy()[:, None] == ranked["group"].to_numpy(),
        covariates=list(feature_columns.values()),
        weights=outcomes.weights[included],
        df=min(worst["names"], best["names"]) + 1,
    )
    if estimate is None:
        return None
    if outcomes.scope == "similar":  # holding features equal leaves the luck of the templates as it is
        # Like the test of the gap, this is about its cause, which a closed list makes no more certain.
        samples = miss_samples(replace(outcomes, closed_list=False), groups)
        estimate = samples[worst["group"]].gap_to(samples[best["group"]]).widen(estimate)
    # The pair was picked for being the widest, so the interval must hold over all pairs.
    low, high = estimate.interval(inference.simultaneous(math.comb(len(ranked), 2)))
    return AdjustedGap(
        worst=worst["group"],
        best=best["group"],
        raw=float(worst["fnr"] - best["fnr"]),
        gap=estimate.value,
        low=low,
        high=high,
        held_equal=tuple(feature_columns),
        names=int(included.sum()),
    )


def _first_minus_last_group(
    rates: np.ndarray, membership: np.ndarray, covariates: list[np.ndarray], weights: np.ndarray, df: float
) -> inference.Estimate | None:
    """Estimate the difference between the first and last groups by weighted least squares, with HC3 errors.

    `membership` has a row a name and a column a group. Returns None if the covariates leave the difference unknown.
    """
    group_count = membership.shape[1]
    group_sizes = membership.sum(0)
    design = np.hstack([membership, *(columns - columns.mean(0) for columns in covariates)]).astype(float)
    # Within its group a person weighs what they stand for, and every group weighs its number of draws.
    scale = np.sqrt(weights / (membership @ (weights @ membership / group_sizes)))
    group_means = membership.T @ (design * scale[:, None] ** 2) / group_sizes[:, None]
    design = design * scale[:, None]
    rates = rates * scale

    contrast = np.zeros(design.shape[1])
    contrast[0] = 1
    contrast[group_count - 1] = -1
    inverse = np.linalg.pinv(design, rcond=1e-10)
    is_estimable = np.allclose(contrast @ inverse @ design, contrast, atol=1e-6)
    if not is_estimable:
        return None

    # For the interval each group gets two pseudo-names with its average features, one never missed and one always.
    padded_design = np.vstack([design, group_means, group_means])
    padded_rates = np.r_[rates, np.zeros(group_count), np.ones(group_count)]
    centre, variance = _contrast_with_hc3_variance(padded_design, padded_rates, contrast)
    return inference.Estimate(float(contrast @ inverse @ rates), centre, variance, df, floor=-1)


def _contrast_with_hc3_variance(design: np.ndarray, rates: np.ndarray, contrast: np.ndarray) -> tuple[float, float]:
    inverse = np.linalg.pinv(design, rcond=1e-10)
    leverage = np.minimum((design * inverse.T).sum(1), 1 - 1e-6)
    residuals = (rates - design @ (inverse @ rates)) / (1 - leverage)
    influence = contrast @ inverse
    return float(influence @ rates), float(((influence * residuals) ** 2).sum())
