"""The gap that remains when features of the names are held equal."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from piiaudit.audit.results.explanations import name_lengths
from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.samples import miss_samples
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats import inference


@dataclass(frozen=True)
class AdjustedGap:
    worst: str
    best: str
    raw: float
    gap: float
    low: float
    high: float
    held_equal: tuple[str, ...]
    names: int


def features(people: pd.DataFrame, ambiguous: pd.Series | None) -> dict[str, np.ndarray]:
    """The columns for each feature that is known and varies. Length may bend: short and long names both fail."""
    length = name_lengths(people).to_numpy(float)
    found = {"length": np.c_[length, (length - length.mean()) ** 2]}
    if "count" in people and people["count"].notna().any():
        size = np.log1p(people["count"].to_numpy(float))
        found["frequency"] = np.c_[np.nan_to_num(size, nan=np.nanmean(size)), np.isnan(size)]
    if ambiguous is not None:
        found["ambiguity"] = ambiguous.loc[people.index].to_numpy(float)[:, None]
    return {feature: columns for feature, columns in found.items() if np.ptp(columns, axis=0).any()}


def adjusted_gap(outcomes: Outcomes, by: str, ambiguous: pd.Series | None, min_group: int = 15) -> AdjustedGap | None:
    """Least squares of each name's miss rate on its group and features, with HC3 errors and the pseudo-names.

    None with fewer than two groups, or when the features alone tell the two groups apart.
    """
    ranked = group_rates(outcomes, by, min_group).ranked
    if len(ranked) < 2:
        return None
    groups = outcomes.groups(by)
    keep = groups.isin(ranked["group"]) & outcomes.counts["rate"].notna()
    held = features(outcomes.people[keep], ambiguous)
    member = groups[keep].to_numpy()[:, None] == ranked["group"].to_numpy()
    design = np.hstack([member, *(columns - columns.mean(0) for columns in held.values())]).astype(float)
    rates = outcomes.counts["rate"][keep].to_numpy()
    # Within its group a person weighs what they stand for, and every group weighs its number of draws.
    weight = outcomes.weights[keep]
    scale = np.sqrt(weight / (member @ (weight @ member / member.sum(0))))
    typical = member.T @ (design * scale[:, None] ** 2) / member.sum(0)[:, None]
    design, rates = design * scale[:, None], rates * scale
    contrast = np.zeros(design.shape[1])
    contrast[[0, len(ranked) - 1]] = 1, -1
    inverse = np.linalg.pinv(design, rcond=1e-10)
    if not np.allclose(contrast @ inverse @ design, contrast, atol=1e-6):
        return None
    gap = float(contrast @ inverse @ rates)

    # The pseudo-names have their group's average features.
    design, rates = np.vstack([design, typical, typical]), np.r_[rates, np.zeros(len(ranked)), np.ones(len(ranked))]
    inverse = np.linalg.pinv(design, rcond=1e-10)
    leverage = np.minimum((design * inverse.T).sum(1), 1 - 1e-6)
    residuals = (rates - design @ (inverse @ rates)) / (1 - leverage)
    weights = contrast @ inverse
    df = min(ranked["names"].iloc[0], ranked["names"].iloc[-1]) + 1
    found = inference.Estimate(gap, float(weights @ rates), float(((weights * residuals) ** 2).sum()), df, floor=-1)
    worst, best = ranked.iloc[0], ranked.iloc[-1]
    if outcomes.scope == "similar":  # holding features equal leaves the luck of the templates as it is
        samples = miss_samples(outcomes, groups)
        found = samples[worst["group"]].gap_to(samples[best["group"]]).widen(found)
    # The pair was picked for being the widest, so the interval must hold over all pairs.
    low, high = found.interval(inference.simultaneous(int(special.comb(len(ranked), 2))))
    raw = float(worst["fnr"] - best["fnr"])
    return AdjustedGap(worst["group"], best["group"], raw, gap, low, high, tuple(held), int(keep.sum()))
