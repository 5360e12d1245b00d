"""Pass, fail or not enough evidence, by a policy's limits."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from piiaudit.audit.results.rates import group_rates
from piiaudit.audit.results.samples import miss_samples, over_masking_sample
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import PolicyLimits
from piiaudit.corpus.model import EVERYONE, NO_GROUPING
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence, GroupSample

Decision = Literal["pass", "fail", "not enough evidence"]
Criterion = Literal["gap", "fnr", "over-masking"]

MAX_UNSCORED = 0.01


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
    evidence: Evidence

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

    def deciding(self, groupings: Sequence[str]) -> list[Check]:
        """For each limit, the check that comes closest to breaking it."""
        checks = (*(self.worst("gap", by) for by in groupings), self.worst("fnr"), self.worst("over-masking"))
        return [check for check in checks if check]


def verdict(outcomes: Outcomes, groupings: Sequence[str], policy: PolicyLimits, min_group: int = 15) -> Verdict:
    samples = {by: miss_samples(outcomes, outcomes.groups(by)) for by in groupings}
    tables = {by: group_rates(outcomes, by, min_group).table for by in (*groupings, NO_GROUPING)}
    large = {by: [group for group, sample in samples[by].items() if len(sample) >= min_group] for by in groupings}
    # Names in small groups or in none still count, through the rate over all names.
    if any(sum(len(samples[by][group]) for group in large[by]) < len(outcomes.people) for by in groupings):
        samples[NO_GROUPING] = miss_samples(outcomes, outcomes.groups(NO_GROUPING))
    return Verdict(
        checks=make_checks(samples, over_masking_sample(outcomes), policy, min_group),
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
    samples: Mapping[str, Mapping[str, GroupSample]],
    over_masking: GroupSample | None,
    policy: PolicyLimits,
    min_group: int,
) -> tuple[Check, ...]:
    """From the samples by grouping and group. All the intervals hold together at 95%."""
    asked: list[tuple[Criterion, str, tuple[str, ...], Evidence, float, int]] = []
    for by, groups in samples.items():
        asked += [("fnr", by, (group,), one.evidence, policy.max_fnr, len(one)) for group, one in groups.items()]
        large = sorted(
            (g for g in groups if len(groups[g]) >= min_group), key=lambda g: -groups[g].evidence.names[0].mean
        )
        for a, b in itertools.combinations(large, 2):
            asked.append(("gap", by, (a, b), groups[a].gap_to(groups[b]), policy.max_gap, len(groups[a])))
    if over_masking is not None:
        limit = policy.max_over_masking
        asked.append(("over-masking", NO_GROUPING, (EVERYONE,), over_masking.evidence, limit, len(over_masking)))
    level, checks = inference.simultaneous(len(asked)), []
    for criterion, by, names, evidence, limit, size in asked:
        found = evidence.estimate()
        checks.append(
            Check(criterion, by, names, found.value, *found.interval(level), limit, size < min_group, evidence)
        )
    return tuple(checks)
