"""A recipe's figures on the searched names, and its power: the chance that it passes a validation on other names."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from piiaudit.audit.results.samples import over_masking_sample, ratio_samples, rows_by_group
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Criterion, make_checks
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, NameSet, group_of
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence

# For each grouping, the size of each group.
GroupSizes = Mapping[str, Mapping[str, int]]


def group_sizes(names: NameSet, groupings: tuple[str, ...]) -> GroupSizes:
    """Count the names in each group of these groupings, and of everyone together."""
    sizes = {}
    for by in (*groupings, NO_GROUPING):
        counts = group_of(names.table, by).value_counts()
        sizes[by] = {str(group): int(size) for group, size in counts.items() if group}
    return sizes


@dataclass(frozen=True)
class EstimatedCheck:
    """An estimate against one limit. For a gap, `groups` is the worse-served group and then the better."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    limit: float

    @property
    def limit_ratio(self) -> float:
        """The value as a multiple of the limit, so that over 1 the limit is broken."""
        if self.limit:
            return self.value / self.limit
        return math.inf if self.value else 0.0


@dataclass(frozen=True)
class RecipeEstimate:
    """A recipe's miss rate on the searched names, and its worst figure against each of the policy's limits."""

    fnr: float
    worst_group: EstimatedCheck
    # None where no two groups are compared.
    gap: EstimatedCheck | None
    over_masking: EstimatedCheck
    too_many_unscored: bool

    @property
    def checks(self) -> list[EstimatedCheck]:
        if self.gap is None:
            return [self.worst_group, self.over_masking]
        return [self.worst_group, self.gap, self.over_masking]

    @property
    def limit_ratio(self) -> float:
        """The ratio of the figure that is nearest to its limit, or furthest over it."""
        if self.too_many_unscored:
            return math.inf
        return max(check.limit_ratio for check in self.checks)


@dataclass(frozen=True, eq=False)
class ExpectedChecks:
    """The checks of a verdict on the searched names, with the sizes of the groups that they rest on."""

    checks: tuple[Check, ...]
    sizes: GroupSizes


class RecipeEvaluator:
    """Judges outcomes of the searched cases, counting the groups that will have the minimum size in the validation."""

    def __init__(self, cases: Outcomes, settings: Settings, validation_sizes: GroupSizes) -> None:
        self._settings = settings
        self._searched_per_name = len(cases.person) / len(cases.people)
        self._members = {by: rows_by_group(cases.groups(by)) for by in validation_sizes}
        self._compared_groups = {
            by: [group for group in groups if group in self._members[by]]
            for by, groups in self._large_groups(validation_sizes).items()
        }
        self._compared_groups[NO_GROUPING] = [EVERYONE]

    def estimate(self, outcomes: Outcomes) -> RecipeEstimate:
        """Work out the figures alone, without intervals, which is quick enough for every recipe."""
        policy = self._settings.policy
        scored = outcomes.sum_by_name(outcomes.scored)
        rates_by_grouping = self._miss_rates(outcomes, scored)
        rates = [rate for group_rates in rates_by_grouping for rate in group_rates]
        gaps = [self._widest_gap(group_rates) for group_rates in rates_by_grouping if len(group_rates) > 1]
        nothing_scored = EstimatedCheck("fnr", NO_GROUPING, (EVERYONE,), 1.0, policy.max_fnr)
        over_masked = 0.0 if math.isnan(outcomes.over_masking) else outcomes.over_masking
        return RecipeEstimate(
            fnr=outcomes.fnr,
            worst_group=max(rates, key=lambda rate: rate.value, default=nothing_scored),
            gap=max(gaps, key=lambda gap: gap.value, default=None),
            over_masking=EstimatedCheck("over-masking", NO_GROUPING, (EVERYONE,), over_masked, policy.max_over_masking),
            too_many_unscored=self._has_too_many_unscored(outcomes, scored),
        )

    def checks(self, outcomes: Outcomes) -> ExpectedChecks:
        """Make the checks that a verdict on these outcomes would have, for `log_power`."""
        by_grouping = {
            by: ratio_samples(outcomes, rows, outcomes.missed, outcomes.scored) for by, rows in self._members.items()
        }
        sizes = {by: {group: len(sample) for group, sample in groups.items()} for by, groups in by_grouping.items()}
        return ExpectedChecks(make_checks(by_grouping, over_masking_sample(outcomes), self._settings.policy, 1), sizes)

    def log_power(
        self, expected: ExpectedChecks, sizes: GroupSizes, message_count: int, per_name: int | None = None
    ) -> float:
        """Return the log of the chance that a validation of this size passes, if the searched names are typical.

        `per_name` is the number of templates that each name gets. By default it is the same as in the search.
        """
        large_groups = self._large_groups(sizes)
        if not _has_group_to_judge(large_groups):
            return -math.inf
        if any(check.decision == "fail" and check.criterion == "fnr" for check in expected.checks):
            return -math.inf  # a small group can fail a masker too

        binding = [check for check in expected.checks if set(check.groups) <= set(large_groups[check.by])]
        level = inference.simultaneous(len(binding))
        # For each group, how many standard deviations each of its intervals is expected to lie within its limit.
        margins: dict[tuple[str, str], list[float]] = defaultdict(list)
        for check in binding:
            if check.limit >= 1:
                continue
            projected = _resized(check, expected.sizes, sizes, message_count)
            if per_name is not None and per_name < self._searched_per_name:
                projected = self._with_fewer_templates(projected, per_name)
            low, high = projected.estimate().interval(level)
            # The searched names stray from the truth, and so will the held-out ones.
            deviation = math.sqrt(check.evidence.estimate().variance + projected.sampling_deviation**2)
            margins[check.by, check.groups[0]].append(_in_deviations(check.limit - high, deviation))
            if check.criterion == "gap":
                margins[check.by, check.groups[1]].append(_in_deviations(check.limit + low, deviation))
        # The checks that one group can break share its luck, so the tightest stands for them.
        tightest = [min(group_margins) for group_margins in margins.values()]
        return float(np.sum(special.log_ndtr(tightest)))

    def _large_groups(self, sizes: GroupSizes) -> dict[str, list[str]]:
        minimum = self._settings.min_group
        return {by: [group for group, size in groups.items() if size >= minimum] for by, groups in sizes.items()}

    def _miss_rates(self, outcomes: Outcomes, scored: np.ndarray) -> list[list[EstimatedCheck]]:
        """Return, for each grouping, the rate of each group that has scored cases. `scored` counts those by name."""
        weights = outcomes.weights
        missed = outcomes.sum_by_name(outcomes.missed)
        rates_by_grouping = []
        for by, groups in self._compared_groups.items():
            rates = []
            for group in groups:
                rows = self._members[by][group]
                total = weights[rows] @ scored[rows]
                if total:
                    rate = weights[rows] @ missed[rows] / total
                    rates.append(EstimatedCheck("fnr", by, (group,), rate, self._settings.policy.max_fnr))
            rates_by_grouping.append(rates)
        return rates_by_grouping

    def _widest_gap(self, rates: list[EstimatedCheck]) -> EstimatedCheck:
        best, *_, worst = sorted(rates, key=lambda rate: rate.value)
        gap = worst.value - best.value
        return EstimatedCheck("gap", worst.by, worst.groups + best.groups, gap, self._settings.policy.max_gap)

    def _has_too_many_unscored(self, outcomes: Outcomes, scored: np.ndarray) -> bool:
        unscored = outcomes.sum_by_name(~outcomes.scored)
        for by, groups in self._compared_groups.items():
            for group in groups:
                rows = self._members[by][group]
                if unscored[rows].sum() >= MAX_UNSCORED * (unscored[rows].sum() + scored[rows].sum()):
                    return True
        return False

    def _with_fewer_templates(self, evidence: Evidence, per_name: int) -> Evidence:
        """Add the variance of a name's rate in some of its templates, as for any draw without replacement."""
        searched = self._searched_per_name
        sampling_factor = (searched - per_name) / (per_name * (searched - 1))
        spreads = []
        for spread in evidence.names:
            variance_within_names = max(0.0, spread.mean * (1 - spread.mean) - spread.variance)
            spreads.append(replace(spread, variance=spread.variance + sampling_factor * variance_within_names))
        return replace(evidence, names=tuple(spreads))


def _in_deviations(room: float, deviation: float) -> float:
    """Measure the room under a limit in standard deviations. An exact figure has no chance of crossing it."""
    if deviation:
        return room / deviation
    return math.inf if room >= 0 else -math.inf


def _has_group_to_judge(large_groups: dict[str, list[str]]) -> bool:
    """Say whether any group is large enough. Everyone together counts only in an audit with no groupings."""
    groupings = [by for by in large_groups if by != NO_GROUPING] or [NO_GROUPING]
    return any(large_groups[by] for by in groupings)


def _resized(check: Check, searched_sizes: GroupSizes, new_sizes: GroupSizes, message_count: int) -> Evidence:
    """Return a check's evidence as it would be with groups of other sizes, in this many messages."""
    effective_sizes = []
    for group, spread in zip(check.groups, check.evidence.names, strict=True):
        growth = new_sizes[check.by][group] / searched_sizes[check.by][group]
        effective_sizes.append(spread.size * growth)
    return check.evidence.resized(effective_sizes, message_count)
