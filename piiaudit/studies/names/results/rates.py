"""Miss rates by group."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.stats import inference
from piiaudit.studies.names.scoring.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class GroupRates:
    # group, names, scored, missed, unscored, fnr, low, high, small. A group with nothing scored has NaN, never 0.
    table: pd.DataFrame
    # Over every name, small groups and names with no group included.
    fnr: float
    # NaN with fewer than two groups of the minimum size.
    fned: float
    ungrouped: int

    @property
    def ranked(self) -> pd.DataFrame:
        """The groups of the minimum size, worst served first."""
        return self.table[~self.table["small"]].sort_values("fnr", ascending=False, kind="stable")

    @property
    def gap(self) -> float:
        rates = self.ranked["fnr"]
        return float(rates.max() - rates.min()) if len(rates) > 1 else math.nan


def members(groups: pd.Series) -> dict[str, np.ndarray]:
    """The positions of each group's names."""
    positions = groups.groupby(groups, observed=True).indices
    return {str(group): np.asarray(rows) for group, rows in positions.items() if group != ""}


def name_weights(outcomes: Outcomes, weighted: bool) -> np.ndarray:
    if weighted and "weight" in outcomes.people:
        return outcomes.people["weight"].fillna(1).to_numpy(float)
    return np.ones(len(outcomes.people))


def group_rates(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> GroupRates:
    return rates_of(outcomes, outcomes.groups(by), min_group, weighted)


def rates_of(outcomes: Outcomes, groups: pd.Series, min_group: int = 15, weighted: bool = False) -> GroupRates:
    """For any labelling of the names. Weights move the point estimates only."""
    scored, missed, rate = (outcomes.counts[column].to_numpy() for column in ("scored", "missed", "rate"))
    weights = name_weights(outcomes, weighted)

    def fnr(rows: np.ndarray) -> float:
        return float(weights[rows] @ missed[rows] / (weights[rows] @ scored[rows])) if scored[rows].any() else math.nan

    records, large = [], []
    for group, rows in members(groups).items():
        seen = rows[scored[rows] > 0]
        low, high = inference.group_interval(rate[seen])
        if not weighted:  # pooling cases can stray from the mean over names when some cases are unscored
            low, high = min(low, fnr(rows)), max(high, fnr(rows))
        cases = int(scored[rows].sum())
        unscored = int(outcomes.counts["unscored"].to_numpy()[rows].sum())
        small = len(seen) < min_group
        records.append((group, len(seen), cases, int(missed[rows].sum()), unscored, fnr(rows), low, high, small))
        if not small:
            large.append(rows)
    columns = ["group", "names", "scored", "missed", "unscored", "fnr", "low", "high", "small"]
    table = pd.DataFrame(records, columns=columns).astype({"small": bool, "fnr": float})
    fned = math.nan
    if len(large) > 1:
        fned = float((table.loc[~table["small"], "fnr"] - fnr(np.concatenate(large))).abs().mean())
    return GroupRates(table, fnr(np.arange(len(scored))), fned, int((groups == "").sum()))


def name_rates(outcomes: Outcomes, by: str, min_group: int = 1) -> dict[str, np.ndarray]:
    """Each name's miss rate, for the groups with at least `min_group` scored names."""
    rate = outcomes.counts["rate"].to_numpy()
    seen = {group: rate[rows][~np.isnan(rate[rows])] for group, rows in members(outcomes.groups(by)).items()}
    return {group: rates for group, rates in seen.items() if len(rates) >= min_group}


def name_test(outcomes: Outcomes, by: str, min_group: int = 15, seed: int = 0) -> inference.NameTest | None:
    return inference.compare_groups(name_rates(outcomes, by, min_group), seed=seed)
