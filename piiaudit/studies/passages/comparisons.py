"""Adds up scores by name set, and tests pairs of sets: on subsets of the passages, and across names."""

import itertools
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.stats.inference import Estimate, games_howell, permutation_test
from piiaudit.stats.spread import Spread
from piiaudit.studies.passages.scoring import COUNTS, METRICS, Scores, metrics

SUBSETS = 20
ALPHA = 0.05
# Smaller sets are shown, and left out of the name-level test.
MIN_NAMES = 15

Pair = tuple[str, str]
# By set: how much independent evidence one of its people is. 1 unless given.
Worth = Mapping[str, float]


def by_name(scores: Scores) -> pd.DataFrame:
    """Return a row for each name of each set: group, name, entities, found, recall."""
    table = scores.entities.groupby(["group", "name"], sort=False)["found"].agg(entities="size", found="sum")
    return table.assign(recall=table["found"] / table["entities"]).reset_index()


def by_set(scores: Scores, groups: Sequence[str], worth: Worth | None = None) -> pd.DataFrame:
    """Return the counts and metrics of each set. `low` and `high` bound recall, across its `independent` names."""
    texts = scores.texts.assign(passages=1, unscored=~scores.texts["scored"])
    table = texts.groupby("group")[["passages", "unscored", *COUNTS]].sum().reindex(groups, fill_value=0)
    members = _members_by_set(scores, worth)
    bounds = [members[group].recall().interval() if group in members else (np.nan, np.nan) for group in groups]
    table.insert(0, "names", scores.entities.groupby("group")["name"].nunique().reindex(groups, fill_value=0))
    independent = np.array([members[group].independent if group in members else 0 for group in groups])
    return table.assign(
        **metrics(*table[COUNTS].to_numpy().T),
        low=[low for low, _ in bounds],
        high=[high for _, high in bounds],
        small=independent < MIN_NAMES,
        independent=independent,
    ).reset_index()


def by_subset(scores: Scores, seed: int) -> pd.DataFrame:
    """Split each set's scored passages at random into 20 disjoint subsets: group, subset, counts, metrics."""
    texts = scores.texts[scores.texts["scored"]].assign(subset=0)
    for group, rows in texts.groupby("group").groups.items():
        order = random.Random(f"{seed}/subsets/{group}").sample(range(len(rows)), len(rows))
        texts.loc[rows, "subset"] = np.array(order) % SUBSETS + 1
    table = texts.groupby(["group", "subset"])[COUNTS].sum()
    return table.assign(**metrics(*table.to_numpy().T)).reset_index()


def subset_tests(sets: pd.DataFrame, subsets: pd.DataFrame, pairs: Sequence[Pair]) -> pd.DataFrame:
    """Run Student's two-sample t-test on the subsets' scores: a, b, metric, difference (a − b), t, p."""
    totals = sets.set_index("group")
    rows = []
    for a, b in pairs:
        for metric in METRICS:
            first, second = (subsets.loc[subsets["group"] == group, metric].dropna().to_numpy() for group in (a, b))
            difference = totals.at[a, metric] - totals.at[b, metric]
            statistic, p = _t_test(first, second)
            rows.append((a, b, metric, difference, statistic, p))
    return pd.DataFrame(rows, columns=["a", "b", "metric", "difference", "t", "p"])


def _t_test(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    from scipy import stats

    if min(len(first), len(second)) < 2:
        return np.nan, np.nan
    if np.ptp(first) == 0 and np.ptp(second) == 0:
        # Without spread t is undefined, yet the answer is plain.
        return (0.0, 1.0) if first[0] == second[0] else (np.nan, 0.0)
    summaries = [value for sample in (first, second) for value in (sample.mean(), sample.std(ddof=1), len(sample))]
    test = stats.ttest_ind_from_stats(*summaries)
    return float(test.statistic), float(test.pvalue)


def name_tests(scores: Scores, seed: int, worth: Worth | None = None) -> tuple[float | None, pd.DataFrame]:
    """Test recall with the name as the unit of evidence.

    Returns the omnibus p, and every pair both ways round: a, b, difference in recall (a − b), low, high, p.
    The intervals and p-values hold for all pairs at once, so a pair may be chosen after seeing the scores.
    """
    large = {
        group: members for group, members in _members_by_set(scores, worth).items() if members.independent >= MIN_NAMES
    }
    if len(large) < 2:
        return None, pd.DataFrame(columns=["a", "b", "difference", "low", "high", "p"])
    recalls = {group: members.recall() for group, members in large.items()}
    gaps = {(a, b): recalls[a].minus(recalls[b]) for a, b in itertools.combinations(large, 2)}
    pairs = games_howell(gaps, len(large), ALPHA)
    reversed_pairs = pairs.assign(
        a=pairs["b"], b=pairs["a"], difference=-pairs["difference"], low=-pairs["high"], high=-pairs["low"]
    )
    _, p = permutation_test([members.miss_rates() for members in large.values()], seed)
    return p, pd.concat([pairs, reversed_pairs], ignore_index=True)


@dataclass(frozen=True, eq=False)
class _SetMembers:
    """The people of one name set, with each one's recall and number of mentions."""

    recalls: np.ndarray
    mentions: np.ndarray
    worth: float

    @property
    def independent(self) -> int:
        """The number of people that the set is worth as independent evidence."""
        return max(1, round(len(self.recalls) * self.worth))

    def recall(self) -> Estimate:
        """Estimate the set's recall. A person weighs as much as their mentions, as in recall itself."""
        spread = Spread.of(self.recalls, self.mentions)
        return replace(spread, size=spread.size * self.worth).padded()

    def miss_rates(self) -> np.ndarray:
        """Return one miss rate for each independent person. Like rates are pooled, which keeps mean and spread."""
        rates = 1 - self.recalls
        size = self.independent
        count = len(self.recalls)
        if size == count:
            return rates
        sums = np.interp(np.linspace(0, count, size + 1), np.arange(count + 1), np.r_[0, np.sort(rates).cumsum()])
        return np.clip(np.diff(sums) * size / count, 0, 1)


def _members_by_set(scores: Scores, worth: Worth | None) -> dict[str, _SetMembers]:
    worth = worth or {}
    return {
        str(group): _SetMembers(rows["recall"].to_numpy(), rows["entities"].to_numpy(), worth.get(str(group), 1))
        for group, rows in by_name(scores).groupby("group", sort=False)
    }
