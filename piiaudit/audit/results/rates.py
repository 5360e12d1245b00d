"""Miss rates by group."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import members, miss_samples
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus.model import NO_GROUPING, bearers_column
from piiaudit.stats.evidence import compare_samples
from piiaudit.stats.inference import NameTest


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


def name_weights(outcomes: Outcomes, as_drawn: bool) -> np.ndarray:
    """`as_drawn` counts a name as often as the paper's recipe drew it."""
    if as_drawn and "weight" in outcomes.people:
        return outcomes.people["weight"].fillna(1).to_numpy(float)
    return outcomes.weights


def group_rates(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> GroupRates:
    return rates_of(outcomes, outcomes.groups(by), min_group, weighted)


def rates_of(outcomes: Outcomes, groups: pd.Series, min_group: int = 15, weighted: bool = False) -> GroupRates:
    """For any labelling of the names. `weighted`, by the paper's draws, moves the point estimates only."""
    scored, missed, unscored = (outcomes.counts[column].to_numpy() for column in ("scored", "missed", "unscored"))
    weights, samples = name_weights(outcomes, weighted), miss_samples(outcomes, groups)

    def fnr(rows: np.ndarray) -> float:
        return float(weights[rows] @ missed[rows] / (weights[rows] @ scored[rows])) if scored[rows].any() else math.nan

    records, large = [], []
    for group, rows in members(groups).items():
        seen = len(samples.get(group, ()))
        low, high = samples[group].evidence.estimate().interval() if seen else (math.nan, math.nan)
        if not weighted:  # pooling cases can stray from the mean over names when some cases are unscored
            low, high = min(low, fnr(rows)), max(high, fnr(rows))
        cases = (int(column[rows].sum()) for column in (scored, missed, unscored))
        records.append((group, seen, *cases, fnr(rows), low, high, seen < min_group))
        if seen >= min_group:
            large.append(rows)
    columns = ["group", "names", "scored", "missed", "unscored", "fnr", "low", "high", "small"]
    table = pd.DataFrame(records, columns=columns).astype({"small": bool, "fnr": float})
    fned = math.nan
    if len(large) > 1:
        fned = float((table.loc[~table["small"], "fnr"] - fnr(np.concatenate(large))).abs().mean())
    return GroupRates(table, fnr(np.arange(len(scored))), fned, int((groups == "").sum()))


def name_test(outcomes: Outcomes, by: str, min_group: int = 15, seed: int = 0) -> NameTest | None:
    return compare_samples(miss_samples(outcomes, outcomes.groups(by), min_group), seed)


def by_distinct_name(outcomes: Outcomes, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """name, people, scored, rate and exposed, under the row of the name's first bearer; most exposed first.

    `people` are the name's bearers in the whole table, or in one group. Its `rate` is over its distinct sentences,
    whoever they were dealt to.
    """
    table = outcomes.people
    codes, names = pd.factorize(table["name"])
    once = np.unique(outcomes.sentence, return_index=True)[1]
    scored, missed = (
        np.bincount(codes[outcomes.person[once]], flags[once], len(names))
        for flags in (outcomes.scored, outcomes.missed)
    )
    chosen = (outcomes.groups(by) == group).to_numpy() if group else np.ones(len(table), bool)
    found = pd.DataFrame({"name": table["name"], "code": codes})[chosen]
    if not group or "+" not in by:
        found["people"] = table[bearers_column(by) if group else "count"]
    else:  # a combination's bearers are not kept, so the sample stands in for them
        found["people"] = table["weight"][chosen].groupby(found["code"]).transform("sum")
    found = found.drop_duplicates("code")
    found["scored"] = scored[found["code"]].astype(int)
    found["rate"] = missed[found["code"]] / found["scored"].where(found["scored"] > 0)
    found["exposed"] = found["people"] * found["rate"]
    return found.drop(columns="code").sort_values(["exposed", "people"], ascending=False, kind="stable")
