"""This module judges a masker by a policy's limits: it passes, it fails, or there is not enough evidence.

The policy's own checks must all be shown to hold. A guard applies the miss-rate limit to one part of the audit, and
counts only if that part is shown to be over it.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from piiaudit.audit.results.observations import Blocker, Observations, Part
from piiaudit.audit.results.parts import ROUNDING, Measurement, Partition, partitions
from piiaudit.audit.results.samples import miss_samples, over_masking_sample, rows_by_group
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import PolicyLimits
from piiaudit.corpus.model import EVERYONE, NO_GROUPING
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence, GroupSample

Decision = Literal["pass", "fail", "not enough evidence"]
Criterion = Literal["gap", "fnr", "over-masking"]

# A group with this share of its cases unscored, or more, holds up a pass.
MAX_UNSCORED = 0.01
# The guards' error rate, as a share of the policy's. Only one end of an interval can fail a masker, so the chance of a
# wrong Fail is at most 2.5% by the policy, 2% by the guards, and 0.09% by each of four early looks at 99.9%.
_GUARDS_SHARE = 0.8
_SEVERITY = {"fail": 2, "not enough evidence": 1, "pass": 0}


@dataclass(frozen=True, eq=False)
class Check:
    """One figure's interval, set against one limit of the policy.

    For a gap, `groups` is the worse-served group and then the better. For a guard, `by` is the grouping or the heading
    of the kinds of text, if it has one, and `groups` has the part's label.
    """

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    low: float
    high: float
    limit: float
    # A group under the minimum size.
    small: bool
    evidence: Evidence
    part: Part = "group"
    # It was measured on those who are not on the masker's deny list.
    off_list: bool = False

    @property
    def decision(self) -> Decision:
        """Return "fail" if the interval lies wholly beyond the limit, and "pass" if it lies wholly within it."""
        ceiling = self.limit + ROUNDING
        floor = -ceiling if self.criterion == "gap" else 0.0
        if self.low > ceiling or self.high < floor:
            return "fail"
        if floor <= self.low and self.high <= ceiling:
            return "pass"
        return "not enough evidence"


@dataclass(frozen=True, eq=False, kw_only=True)
class Guard(Check):
    """The miss-rate limit, applied to one part of the audit. A part never blocks a pass only by being small."""

    # The part's own one-sided 95% lower bound, for the templates used.
    bound: float

    @property
    def decision(self) -> Decision:
        """Return the best verdict that this guard allows, which is "pass" unless the part is shown to be over."""
        if self.bound <= self.limit + ROUNDING:
            return "pass"
        return "fail" if self.low > self.limit + ROUNDING else "not enough evidence"


def most_severe(checks: Iterable[Check]) -> Check | None:
    """Return a failed check before an unsettled one, that before a passed one, and among equals the highest."""
    return max(checks, key=lambda check: (_SEVERITY[check.decision], check.value), default=None)


@dataclass(frozen=True, eq=False)
class Verdict:
    """The checks of one masker against a policy, with whatever else stands in the way of a pass."""

    # The policy's own checks.
    checks: tuple[Check, ...]
    # Each is (grouping, group).
    small_groups: tuple[tuple[str, str], ...]
    too_many_unscored: tuple[tuple[str, str], ...]
    # The groupings with fewer than two groups of the minimum size.
    gap_not_assessed: tuple[str, ...]
    # No group anywhere has the minimum size, and the figures are not exact.
    too_few_names: bool
    guards: tuple[Guard, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    # It speaks for the people on a closed list, and not for newcomers.
    closed_list: bool = False
    # How many of the audited names were set aside, because the masker's deny list has them.
    set_aside: int = 0

    @property
    def decision(self) -> Decision:
        """Return "fail" if any check or guard fails, and "pass" only if nothing is left in doubt."""
        if self.failed:
            return "fail"
        if self.unsettled or self.too_few_names or self.is_blocked:
            return "not enough evidence"
        return "pass"

    @property
    def all_checks(self) -> tuple[Check, ...]:
        """Return the policy's own checks, and then the guards."""
        return (*self.checks, *self.guards)

    @property
    def failed(self) -> list[Check]:
        """Return the checks and guards whose interval lies wholly beyond the limit."""
        return [check for check in self.all_checks if check.decision == "fail"]

    @property
    def unsettled(self) -> list[Check]:
        """Return the policy's checks that hold up a pass because their interval reaches across the limit."""
        return [check for check in self.checks if not check.small and check.decision == "not enough evidence"]

    @property
    def blocking_guards(self) -> list[Guard]:
        """Return the guards that rule out a pass without failing the masker, the clearest first."""
        blocking = [guard for guard in self.guards if guard.decision == "not enough evidence"]
        return sorted(blocking, key=lambda guard: -guard.bound)

    @property
    def is_blocked(self) -> bool:
        """Return whether something rules out a pass that more names of the same kind would not mend."""
        return bool(self.blocking_guards or self.blockers or self.too_many_unscored)

    def worst(self, criterion: Criterion, by: str | None = None) -> Check | None:
        """Return the groups' check that decides a criterion: failed, then unsettled, then passed, and the highest."""
        return most_severe(
            check
            for check in self.checks
            if (check.criterion, check.part) == (criterion, "group")
            and by in (None, check.by)
            and (not check.small or check.decision == "fail")
        )

    def deciding(self, groupings: Sequence[str]) -> list[Check]:
        """Return, for each limit and each kind of guard, the check that comes closest to breaking it."""
        checks = [
            *(self.worst("gap", by) for by in groupings),
            self.worst("fnr"),
            *(check for check in self.checks if check.part == "other people"),
            self.worst("over-masking"),
        ]
        for part in dict.fromkeys(guard.part for guard in self.guards):
            guards = [guard for guard in self.guards if guard.part == part]
            checks.append(max(guards, key=lambda guard: (_SEVERITY[guard.decision], guard.bound, guard.value)))
        return [check for check in checks if check]


def verdict(
    observations: Observations, groupings: Sequence[str], policy: PolicyLimits, min_group: int = 15, level: float = 0.95
) -> Verdict:
    """Judge what was seen of one masker against the policy, in every group of these groupings.

    The policy's intervals hold together at `level`. A masker that does not fail on all the names is judged on those
    that are off its deny list, since a pass must hold for newcomers.
    """
    on_all = _judge(observations, groupings, policy, min_group, level)
    is_listed = observations.on_deny_list
    if on_all.failed or not is_listed.any():
        return on_all
    audited = observations.audited
    # Who stands beside the other people makes no difference to whether the list has them.
    newcomers = replace(observations.of_names(audited.people.index[~is_listed]), other_people=observations.other_people)
    off_list = _judge(newcomers, groupings, policy, min_group, level)
    too_few = _too_few_off_list(audited, is_listed, groupings, min_group)
    blocking_off_list = {(guard.part, guard.by, guard.groups) for guard in off_list.blocking_guards}
    blocking_on_all = [
        guard for guard in on_all.blocking_guards if (guard.part, guard.by, guard.groups) not in blocking_off_list
    ]
    blockers = {(one.cause, one.part, one.by, one.group): one for one in (*off_list.blockers, *on_all.blockers)}
    return replace(
        off_list,
        checks=tuple(replace(check, off_list=check.part != "other people") for check in off_list.checks),
        guards=(*(replace(one, off_list=one.part != "other people") for one in off_list.guards), *blocking_on_all),
        too_many_unscored=tuple(dict.fromkeys((*on_all.too_many_unscored, *off_list.too_many_unscored))),
        blockers=(*too_few, *blockers.values()),
        set_aside=int(is_listed.sum()),
    )


def _too_few_off_list(
    audited: Outcomes, is_listed: np.ndarray, groupings: Sequence[str], min_group: int
) -> list[Blocker]:
    """Return a blocker for each group that has the minimum size only with those on the deny list."""
    is_scored = audited.counts["scored"].to_numpy() > 0
    blockers = []
    for by in groupings:
        for group, rows in rows_by_group(audited.groups(by)).items():
            off_list = int((is_scored[rows] & ~is_listed[rows]).sum())
            if off_list < min_group <= is_scored[rows].sum():
                blockers.append(Blocker("too few off the deny list", off_list, "group", by, group))
    return blockers


def _judge(
    observations: Observations, groupings: Sequence[str], policy: PolicyLimits, min_group: int, level: float
) -> Verdict:
    """Judge all the names in the observations, whether or not a deny list has them."""
    audited = observations.audited
    if not len(audited.people):
        return Verdict((), (), (), (), too_few_names=True, blockers=observations.blockers)
    groups = _Groups.of(audited, groupings, min_group)
    planned = _plan_checks(groups.for_policy, over_masking_sample(audited), policy, min_group)
    if not groups.too_few_names:  # where a pass is possible, over-masking must be shown however few texts it rests on
        planned = [check._replace(small=False) for check in planned]
    parts = list(partitions(observations, groupings))
    blockers = list(observations.blockers)

    if observations.other_people is not None:
        others = Partition.whole("other people", "", "", observations.other_people)
        if _could_pass(others, policy, inference.simultaneous(len(planned) + 1, level)):
            evidence = others.samples()[""].evidence
            planned.append(_PlannedCheck("fnr", NO_GROUPING, ("",), evidence, policy.max_fnr, False, "other people"))
            blockers += _unscored_others(others.outcomes)
        else:
            parts.append(others)

    guards = _make_guards([*groups.guarded, *parts], policy, len(planned), level)
    over_limit = {(guard.part, guard.by, *guard.groups) for guard in guards if guard.decision != "pass"}
    # A small group needs no such look, as it has the same limit on unscored cases as any group.
    hidden = (blocker for partition in parts for blocker in partition.hidden_by_unscored(policy.max_fnr))
    blockers += [blocker for blocker in hidden if (blocker.part, blocker.by, blocker.group) not in over_limit]
    return Verdict(
        checks=_at_level(planned, level),
        small_groups=groups.small,
        too_many_unscored=_groups_with_too_many_unscored(audited, groupings),
        gap_not_assessed=groups.gap_not_assessed,
        # Exact figures need no minimum size, since nobody is left to differ from them.
        too_few_names=groups.too_few_names and not (planned and all(check.evidence.exact for check in planned)),
        guards=guards,
        blockers=tuple(blockers),
        closed_list=audited.closed_list,
    )


class _Groups(NamedTuple):
    """The groups of an audit, sorted by size into those that the policy checks and those that are guarded."""

    for_policy: dict[str, dict[str, GroupSample]]
    guarded: list[Partition]
    small: tuple[tuple[str, str], ...]
    gap_not_assessed: tuple[str, ...]
    too_few_names: bool

    @classmethod
    def of(cls, audited: Outcomes, groupings: Sequence[str], min_group: int) -> "_Groups":
        large = {by: miss_samples(audited, audited.groups(by), min_group) for by in groupings}
        small = [_small_groups(audited, by, large[by]) for by in groupings]
        too_few_names = not any(large.values())
        # Without a large group there is no pass, and the small ones show how many more names one would take.
        for_policy = {partition.by: partition.samples() for partition in small} if too_few_names else dict(large)
        # Names in small groups or in none still count, through the rate over all names.
        if any(sum(map(len, samples.values())) < len(audited.people) for samples in large.values()):
            for_policy[NO_GROUPING] = miss_samples(audited, audited.groups(NO_GROUPING))
        return cls(
            for_policy=for_policy,
            guarded=[] if too_few_names else small,
            small=tuple((partition.by, group) for partition in small for group in partition.rows),
            gap_not_assessed=tuple(by for by in groupings if len(large[by]) < 2),
            too_few_names=too_few_names,
        )


def _small_groups(audited: Outcomes, by: str, large: Mapping[str, GroupSample]) -> Partition:
    rows = {group: rows for group, rows in rows_by_group(audited.groups(by)).items() if group not in large}
    return Partition("small group", by, audited, rows)


def _could_pass(others: Partition, policy: PolicyLimits, level: float) -> bool:
    """Return whether there are enough other people for a masker that missed none of them to be shown within the limit.

    Fewer are guarded instead, since nobody can add other people to their text as they can add names.
    """
    flawless = replace(others.outcomes, missed=np.zeros_like(others.outcomes.missed))
    sample = replace(others, outcomes=flawless).samples().get("")
    return sample is not None and sample.evidence.estimate().interval(level)[1] <= policy.max_fnr


def _unscored_others(others: Outcomes) -> list[Blocker]:
    share = float((~others.scored).mean())
    return [Blocker("unscored", share, "other people")] if share >= MAX_UNSCORED else []


def _make_guards(
    guarded: Sequence[Partition], policy: PolicyLimits, policy_checks: int, level: float
) -> tuple[Guard, ...]:
    """Make the guards, whose error rate is spread over all checks. The policy's intervals give up none of theirs."""
    checks = policy_checks + sum(len(partition.rows) for partition in guarded)
    guard_level = inference.simultaneous(checks, 1 - _GUARDS_SHARE * (1 - level))

    def guard(measured: Measurement) -> Guard:
        estimate = measured.evidence.estimate()
        low, high = estimate.interval(guard_level)
        return Guard(
            criterion="fnr",
            by=measured.by,
            groups=(measured.group,),
            value=estimate.value,
            low=low,
            high=high,
            limit=policy.max_fnr,
            small=measured.part == "small group",
            evidence=measured.evidence,
            part=measured.part,
            bound=measured.bound,
        )

    return tuple(guard(measured) for partition in guarded for measured in partition.measurements())


def _groups_with_too_many_unscored(audited: Outcomes, groupings: Sequence[str]) -> tuple[tuple[str, str], ...]:
    if audited.scored.all():
        return ()
    unscored = audited.counts["unscored"].to_numpy()
    cases = unscored + audited.counts["scored"].to_numpy()
    return tuple(
        (by, group)
        for by in dict.fromkeys((*groupings, NO_GROUPING))
        for group, rows in rows_by_group(audited.groups(by)).items()
        if unscored[rows].sum() >= MAX_UNSCORED * cases[rows].sum()
    )


class _PlannedCheck(NamedTuple):
    """A check without its interval, whose level depends on how many checks there are."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    evidence: Evidence
    limit: float
    small: bool
    part: Part = "group"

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
    return _at_level(_plan_checks(samples, over_masking, policy, min_group), 0.95)


def _at_level(planned: Sequence[_PlannedCheck], level: float) -> tuple[Check, ...]:
    each = inference.simultaneous(len(planned), level)
    return tuple(check.at_level(each) for check in planned)


def _plan_checks(
    samples: Mapping[str, Mapping[str, GroupSample]],
    over_masking: GroupSample | None,
    policy: PolicyLimits,
    min_group: int,
) -> list[_PlannedCheck]:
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
    return planned


def _large_groups_worst_first(samples: Mapping[str, GroupSample], min_group: int) -> list[str]:
    large = [group for group, sample in samples.items() if len(sample) >= min_group]
    return sorted(large, key=lambda group: -samples[group].evidence.names[0].mean)
