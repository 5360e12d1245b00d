"""This module works out miss rates, by group and by name."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.results.samples import miss_samples, rows_by_group
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus.model import NO_GROUPING, bearers_column
from piiaudit.stats.evidence import compare_samples
from piiaudit.stats.inference import NameTest


@dataclass(frozen=True, eq=False)
class GroupRates:
    """One masker's miss rate in each group of a grouping, and over all of them."""

    # group, names, scored, missed, unscored, fnr, low, high, small. A group with nothing scored has NaN, never 0.
    table: pd.DataFrame
    # Over every name, small groups and names with no group included.
    fnr: float
    # The mean distance of the groups' rates from their pooled rate. NaN with under two groups of the minimum size.
    fned: float
    # How many names have no group.
    ungrouped: int

    @property
    def ranked(self) -> pd.DataFrame:
        """Return the rows of the groups of the minimum size, worst served first."""
        return self.table[~self.table["small"]].sort_values("fnr", ascending=False, kind="stable")

    @property
    def gap(self) -> float:
        """Return the highest rate in `ranked` minus the lowest, or NaN with fewer than two groups."""
        rates = self.ranked["fnr"]
        return float(rates.max() - rates.min()) if len(rates) > 1 else math.nan


def name_weights(outcomes: Outcomes, as_drawn: bool) -> np.ndarray:
    """Return what a case of each name weighs. With `as_drawn`, a name counts as often as the paper drew it."""
    if as_drawn and "weight" in outcomes.people:
        return outcomes.people["weight"].fillna(1).to_numpy(float)
    return outcomes.case_weights


def group_rates(outcomes: Outcomes, by: str, min_group: int = 15, weighted: bool = False) -> GroupRates:
    """Return the miss rates of the groups in the grouping `by`. See `rates_for_groups` for `weighted`."""
    return rates_for_groups(outcomes, outcomes.groups(by), min_group, weighted)


def rates_for_groups(outcomes: Outcomes, groups: pd.Series, min_group: int = 15, weighted: bool = False) -> GroupRates:
    """Return the miss rates for any labelling of the names.

    With `weighted`, names count as often as the paper drew them, which moves the point estimates but not the intervals.
    """
    scored = outcomes.counts["scored"].to_numpy()
    missed = outcomes.counts["missed"].to_numpy()
    unscored = outcomes.counts["unscored"].to_numpy()
    weights = name_weights(outcomes, weighted)
    samples = miss_samples(outcomes, groups)

    def pooled_fnr(rows: np.ndarray) -> float:
        if not scored[rows].any():
            return math.nan
        return float(weights[rows] @ missed[rows] / (weights[rows] @ scored[rows]))

    records = []
    large_groups = []
    for group, rows in rows_by_group(groups).items():
        fnr = pooled_fnr(rows)
        scored_names = len(samples.get(group, ()))
        low = high = math.nan
        if scored_names:
            low, high = samples[group].evidence.estimate().interval()
        if not weighted:  # pooling cases can stray from the mean over names when some cases are unscored
            low = min(low, fnr)
            high = max(high, fnr)
        case_counts = (int(scored[rows].sum()), int(missed[rows].sum()), int(unscored[rows].sum()))
        small = scored_names < min_group
        records.append((group, scored_names, *case_counts, fnr, low, high, small))
        if not small:
            large_groups.append(rows)
    columns = ["group", "names", "scored", "missed", "unscored", "fnr", "low", "high", "small"]
    table = pd.DataFrame(records, columns=columns).astype({"small": bool, "fnr": float})

    fned = math.nan
    if len(large_groups) > 1:
        distances = table.loc[~table["small"], "fnr"] - pooled_fnr(np.concatenate(large_groups))
        fned = float(distances.abs().mean())
    return GroupRates(table, fnr=pooled_fnr(np.arange(len(scored))), fned=fned, ungrouped=int((groups == "").sum()))


def name_test(outcomes: Outcomes, by: str, min_group: int = 15, seed: int = 0) -> NameTest | None:
    """Test whether the groups of the minimum size differ, or return None if there are fewer than two.

    The test asks whether groups made at random would differ as much. A closed list makes the gap certain, but says
    nothing of its cause, so the test is the same with one as without.
    """
    open_list = replace(outcomes, closed_list=False)
    return compare_samples(miss_samples(open_list, outcomes.groups(by), min_group), seed)


def by_distinct_name(outcomes: Outcomes, by: str = NO_GROUPING, group: str = "") -> pd.DataFrame:
    """Return how many of each distinct name's bearers are missed, most first, in a template audit of people.

    The columns are name, people, scored, rate and missed, and the index is the row of the name's first bearer.
    `people` are the name's bearers in the whole table, or in `group` if one is given. Its `rate` is over its distinct
    sentences, whoever they were assigned to.
    """
    people = outcomes.people
    codes, names = pd.factorize(people["name"])
    distinct_cases = np.unique(outcomes.sentence, return_index=True)[1]
    case_codes = codes[outcomes.person[distinct_cases]]
    scored = np.bincount(case_codes, weights=outcomes.scored[distinct_cases], minlength=len(names))
    missed = np.bincount(case_codes, weights=outcomes.missed[distinct_cases], minlength=len(names))

    in_group = (outcomes.groups(by) == group).to_numpy() if group else np.ones(len(people), bool)
    table = pd.DataFrame({"name": people["name"], "code": codes})[in_group]
    if not group:
        table["people"] = people["count"]
    elif "+" not in by:
        table["people"] = people[bearers_column(by)]
    else:  # a combination's bearers are not kept, so the sample stands in for them
        table["people"] = people["weight"][in_group].groupby(table["code"]).transform("sum")
    table = table.drop_duplicates("code")
    table["scored"] = scored[table["code"]].astype(int)
    table["rate"] = missed[table["code"]] / table["scored"].where(table["scored"] > 0)
    table["missed"] = table["people"] * table["rate"]
    return table.drop(columns="code").sort_values(["missed", "people"], ascending=False, kind="stable")
