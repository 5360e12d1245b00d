"""Pass, fail or not enough evidence, by a policy's limits."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from piiaudit.corpus.model import EVERYONE, NO_GROUPING
from piiaudit.stats import inference
from piiaudit.stats.inference import Estimate
from piiaudit.studies.names.results.rates import group_rates, name_rates
from piiaudit.studies.names.scoring.outcomes import Outcomes
from piiaudit.studies.names.setup import Policy

Decision = Literal["pass", "fail", "not enough evidence"]
Criterion = Literal["gap", "fnr", "over-masking"]

MAX_UNSCORED = 0.01
MOST_NAMES = 100_000
_POWER = 0.8


@dataclass(frozen=True, eq=False)
class Check:
    """One interval against one limit. For a gap, `groups` is the worse-served group and then the better."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    low: float
    high: float
    limit: float
    # A group under the minimum size can fail a masker, but does not hold up a pass.
    small: bool
    rates: tuple[np.ndarray, ...]

    @property
    def decision(self) -> Decision:
        floor = -self.limit if self.criterion == "gap" else 0.0
        if self.low > self.limit or self.high < floor:
            return "fail"
        return "pass" if floor <= self.low and self.high <= self.limit else "not enough evidence"


@dataclass(frozen=True, eq=False)
class Verdict:
    checks: tuple[Check, ...]
    # Each is (grouping, group).
    small_groups: tuple[tuple[str, str], ...]
    too_many_unscored: tuple[tuple[str, str], ...]
    gap_not_assessed: tuple[str, ...]
    # No group anywhere has the minimum size.
    too_few_names: bool

    @property
    def decision(self) -> Decision:
        if any(check.decision == "fail" for check in self.checks):
            return "fail"
        return "not enough evidence" if self.unsettled or self.too_many_unscored or self.too_few_names else "pass"

    @property
    def unsettled(self) -> list[Check]:
        return [check for check in self.checks if not check.small and check.decision == "not enough evidence"]

    def worst(self, criterion: Criterion, by: str | None = None) -> Check | None:
        """The check that decides a criterion: failed before unsettled before passed, then the highest."""
        order = {"fail": 2, "not enough evidence": 1, "pass": 0}
        checks = [
            check
            for check in self.checks
            if check.criterion == criterion and by in (None, check.by) and (not check.small or check.decision == "fail")
        ]
        return max(checks, key=lambda check: (order[check.decision], check.value), default=None)


def verdict(outcomes: Outcomes, groupings: Sequence[str], policy: Policy, min_group: int = 15) -> Verdict:
    rates = {by: name_rates(outcomes, by) for by in groupings}
    tables = {by: group_rates(outcomes, by, min_group).table for by in (*groupings, NO_GROUPING)}
    large = {by: [group for group, values in rates[by].items() if len(values) >= min_group] for by in groupings}
    everyone = name_rates(outcomes, NO_GROUPING)
    # Names in small groups or in none still count, through the rate over all names.
    if any(sum(len(rates[by][group]) for group in large[by]) < len(outcomes.people) for by in groupings):
        rates[NO_GROUPING] = everyone
    return Verdict(
        checks=make_checks(rates, outcomes.over_masking_by_name(), policy, min_group),
        small_groups=tuple((by, group) for by in groupings for group in tables[by].query("small")["group"]),
        too_many_unscored=tuple(
            (by, row.group)
            for by, table in tables.items()
            for row in table.itertuples()
            if row.unscored >= MAX_UNSCORED * (row.unscored + row.scored)
        ),
        gap_not_assessed=tuple(by for by in groupings if len(large[by]) < 2),
        too_few_names=not any(large.values()),
    )


def make_checks(
    rates: Mapping[str, Mapping[str, np.ndarray]], over_masking: np.ndarray, policy: Policy, min_group: int
) -> tuple[Check, ...]:
    """From per-name rates by grouping and group. All the intervals hold together at 95%."""
    asked: list[tuple[Criterion, str, tuple[str, ...], tuple[np.ndarray, ...], Estimate, float]] = []
    for by, groups in rates.items():
        estimates = {group: inference.estimate(values) for group, values in groups.items()}
        asked += [("fnr", by, (group,), (groups[group],), estimates[group], policy.max_fnr) for group in groups]
        large = sorted((g for g in groups if len(groups[g]) >= min_group), key=lambda g: -estimates[g].value)
        for a, b in itertools.combinations(large, 2):
            asked.append(("gap", by, (a, b), (groups[a], groups[b]), estimates[a].minus(estimates[b]), policy.max_gap))
    if len(over_masking):
        over = inference.estimate(over_masking)
        asked.append(("over-masking", NO_GROUPING, (EVERYONE,), (over_masking,), over, policy.max_over_masking))
    level = inference.simultaneous(len(asked))
    return tuple(
        Check(criterion, by, names, found.value, *found.interval(level), limit, len(values[0]) < min_group, values)
        for criterion, by, names, values, found, limit in asked
    )


def names_to_settle(found: Verdict, min_group: int = 15) -> int | None:
    """Fresh names a group with which a new audit would probably decide, if the rates seen so far are the true ones.

    None when the rates sit so close to a limit that `MOST_NAMES` would not do.
    """
    checks = [check for check in found.checks if found.too_few_names or not check.small]
    level = inference.simultaneous(len(found.checks))
    over = [check for check in checks if check.value > check.limit]
    # One clear excess fails a masker; a pass needs every check, so they share the chance of bad luck.
    luck = float(special.ndtri(_POWER if over else inference.simultaneous(len(found.unsettled), _POWER)))
    names = min_group
    while names <= MOST_NAMES:
        if over:
            settled = any(_projected(check, names, level, luck)[0] > check.limit for check in over)
        else:
            settled = all(_projected(check, names, level, luck)[1] <= check.limit for check in checks)
        if settled:
            return names
        step = 10 ** max(1, math.floor(math.log10(names)) - 1)
        names = math.ceil(names * 1.1 / step) * step
    return None


def _projected(check: Check, names: int, level: float, luck: float) -> tuple[float, float]:
    first, *other = (inference.from_moments(names, rates.mean(), rates.var()) for rates in check.rates)
    found = first.minus(other[0]) if other else first
    low, high = found.interval(level)
    drift = luck * math.sqrt(sum(rates.var() for rates in check.rates) / names)
    return low - drift, high + drift
