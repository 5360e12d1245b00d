"""This module judges a masker by a policy's limits: it passes, it fails, or there is not enough evidence."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import pandas as pd

from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.samples import miss_samples, over_masking_sample
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import PolicyLimits
from piiaudit.corpus.model import EVERYONE, NO_GROUPING
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence, GroupSample

Decision = Literal["pass", "fail", "not enough evidence"]
Criterion = Literal["gap", "fnr", "over-masking"]

# A group with this share of its cases unscored, or more, holds up a pass.
MAX_UNSCORED = 0.01


@dataclass(frozen=True, eq=False)
class Check:
    """One figure's interval, set against one limit of the policy.

    For a gap, `groups` is the worse-served group and then the better.
    """

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    low: float
    high: float
    limit: float
    # A group under the minimum size can fail a masker, but does not hold up a pass.
    small: bool
    evidence: Evidence

    @property
    def decision(self) -> Decision:
        """Return "fail" if the interval lies wholly beyond the limit, and "pass" if it lies wholly within it."""
        floor = -self.limit if self.criterion == "gap" else 0.0
        if self.low > self.limit or self.high < floor:
            return "fail"
        if floor <= self.low and self.high <= self.limit:
            return "pass"
        return "not enough evidence"


@dataclass(frozen=True, eq=False)
class Verdict:
    """The checks of one masker against a policy, with whatever else stands in the way of a pass."""

    checks: tuple[Check, ...]
    # Each is (grouping, group).
    small_groups: tuple[tuple[str, str], ...]
    too_many_unscored: tuple[tuple[str, str], ...]
    # The groupings with fewer than two groups of the minimum size.
    gap_not_assessed: tuple[str, ...]
    # No group anywhere has the minimum size.
    too_few_names: bool

    @property
    def decision(self) -> Decision:
        """Return "fail" if any check fails, and "pass" only if nothing is left in doubt."""
        if any(check.decision == "fail" for check in self.checks):
            return "fail"
        if self.unsettled or self.too_many_unscored or self.too_few_names:
            return "not enough evidence"
        return "pass"

    @property
    def unsettled(self) -> list[Check]:
        """Return the checks that hold up a pass because their interval reaches across the limit."""
        return [check for check in self.checks if not check.small and check.decision == "not enough evidence"]

    def worst(self, criterion: Criterion, by: str | None = None) -> Check | None:
        """Return the check that decides a criterion: failed before unsettled before passed, and then the highest."""
        severity = {"fail": 2, "not enough evidence": 1, "pass": 0}
        checks = [
            check
            for check in self.checks
            if check.criterion == criterion and by in (None, check.by) and (not check.small or check.decision == "fail")
        ]
        return max(checks, key=lambda check: (severity[check.decision], check.value), default=None)

    def deciding(self, groupings: Sequence[str]) -> list[Check]:
        """Return, for each limit, the check that comes closest to breaking it."""
        checks = (*(self.worst("gap", by) for by in groupings), self.worst("fnr"), self.worst("over-masking"))
        return [check for check in checks if check]


def verdict(outcomes: Outcomes, groupings: Sequence[str], policy: PolicyLimits, min_group: int = 15) -> Verdict:
    """Judge one masker's outcomes against the policy, in every group of these groupings."""
    samples = {by: miss_samples(outcomes, outcomes.groups(by)) for by in groupings}
    large_sizes = {by: [len(sample) for sample in samples[by].values() if len(sample) >= min_group] for by in groupings}
    # Names in small groups or in none still count, through the rate over all names.
    if any(sum(sizes) < len(outcomes.people) for sizes in large_sizes.values()):
        samples[NO_GROUPING] = miss_samples(outcomes, outcomes.groups(NO_GROUPING))
    tables = {by: group_rates(outcomes, by, min_group).table for by in (*groupings, NO_GROUPING)}
    return Verdict(
        checks=make_checks(samples, over_masking_sample(outcomes), policy, min_group),
        small_groups=tuple((by, group) for by in groupings for group in tables[by].query("small")["group"]),
        too_many_unscored=_groups_with_too_many_unscored(tables),
        gap_not_assessed=tuple(by for by in groupings if len(large_sizes[by]) < 2),
        too_few_names=not any(large_sizes.values()),
    )


def _groups_with_too_many_unscored(tables: Mapping[str, pd.DataFrame]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (by, row.group)
        for by, table in tables.items()
        for row in table.itertuples()
        if row.unscored >= MAX_UNSCORED * (row.unscored + row.scored)
    )


class _PlannedCheck(NamedTuple):
    """A check without its interval, whose level depends on how many checks there are."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    evidence: Evidence
    limit: float
    small: bool

    def at_level(self, level: float) -> Check:
        estimate = self.evidence.estimate()
        low, high = estimate.interval(level)
        return Check(**self._asdict(), value=estimate.value, low=low, high=high)


def make_checks(
    samples: Mapping[str, Mapping[str, GroupSample]],
    over_masking: GroupSample | None,
    policy: PolicyLimits,
    min_group: int,
) -> tuple[Check, ...]:
    """Check every group's miss rate, every gap between large groups, and the over-masking against the policy.

    `samples` is by grouping and then by group. All the intervals hold together at 95%.
    """
    planned = []
    for by, groups in samples.items():
        for group, sample in groups.items():
            small = len(sample) < min_group
            planned.append(_PlannedCheck("fnr", by, (group,), sample.evidence, policy.max_fnr, small))
        for worse, better in itertools.combinations(_large_groups_worst_first(groups, min_group), 2):
            gap = groups[worse].gap_to(groups[better])
            planned.append(_PlannedCheck("gap", by, (worse, better), gap, policy.max_gap, small=False))
    if over_masking is not None:
        small = len(over_masking) < min_group
        limit = policy.max_over_masking
        planned.append(_PlannedCheck("over-masking", NO_GROUPING, (EVERYONE,), over_masking.evidence, limit, small))
    level = inference.simultaneous(len(planned))
    return tuple(check.at_level(level) for check in planned)


def _large_groups_worst_first(samples: Mapping[str, GroupSample], min_group: int) -> list[str]:
    large = [group for group, sample in samples.items() if len(sample) >= min_group]
    return sorted(large, key=lambda group: -samples[group].evidence.names[0].mean)
