"""A recipe's figures on the searched names, and its power: the chance that it passes a validation on other names."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.parts import Partition, partitions
from piiaudit.audit.results.samples import over_masking_sample, ratio_samples, rows_by_group
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, make_checks
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import EVERYONE, NO_GROUPING
from piiaudit.fix.coverage_matrix import CoverageMatrix, TargetOutcomes
from piiaudit.fix.estimates import EstimatedCheck, GroupSizes, Obstacle, RecipeEstimate, ValidationSize
from piiaudit.fix.guards import GuardEstimator
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence


@dataclass(frozen=True, eq=False)
class ExpectedChecks:
    """The policy's checks on the searched names, with the sizes of the groups that they rest on."""

    checks: tuple[Check, ...]
    sizes: GroupSizes
    # None where the text names too few other people for the policy to check them.
    other_people: Evidence | None


class RecipeEvaluator:
    """Judges what a recipe does to the searched cases by all that the verdict of a validation will check.

    `searched` says which cases there are. Its outcomes are not read. `obstacles` apply to every recipe.
    """

    def __init__(
        self,
        searched: Observations,
        matrix: CoverageMatrix,
        settings: Settings,
        largest: ValidationSize,
        obstacles: tuple[Obstacle, ...] = (),
    ) -> None:
        cases = searched.audited
        self._cases = cases
        self._matrix = matrix
        self._positions = matrix.positions_of(cases)
        self._settings = settings
        self._largest = largest
        self._obstacles = obstacles
        self._searched_per_name = len(cases.person) / len(cases.people)
        self._searched_messages = _message_count(cases)
        self._members = {by: rows_by_group(cases.groups(by)) for by in largest.groups}
        # A group that is small on either side is guarded, since a few names say too little of a gap.
        self._compared_groups = {
            by: [group for group in groups if len(self._members[by].get(group, ())) >= settings.min_group]
            for by, groups in self._large_groups(largest.groups).items()
        }
        self._compared_groups[NO_GROUPING] = [EVERYONE]

        guarded = [*self._small_groups(), *partitions(searched, settings.groupings or ())]
        self._other_people = searched.other_people
        if searched.other_people is not None and not self._are_enough_to_check(searched.other_people):
            guarded.append(Partition.whole("other people", "", "", searched.other_people))
            self._other_people = None
        self._guards = GuardEstimator(guarded, matrix, settings.policy.max_fnr)

    def estimate(self, found: TargetOutcomes) -> RecipeEstimate:
        """Work out the figures alone, without intervals, which is quick enough for every recipe."""
        policy = self._settings.policy
        outcomes = found.of_cases(self._cases, self._positions)
        others = self._other_outcomes(found)
        scored = outcomes.sum_by_name(outcomes.scored)
        rates_by_grouping = self._miss_rates(outcomes, scored)
        rates = [rate for group_rates in rates_by_grouping for rate in group_rates]
        gaps = [self._widest_gap(group_rates) for group_rates in rates_by_grouping if len(group_rates) > 1]
        nothing_scored = EstimatedCheck("fnr", NO_GROUPING, (EVERYONE,), 1.0, policy.max_fnr)
        over_masked = 0.0 if math.isnan(outcomes.over_masking) else outcomes.over_masking
        obstacles = self._obstacles
        if self._has_too_many_unscored(outcomes, scored) or (others and (~others.scored).mean() >= MAX_UNSCORED):
            obstacles += ("unscored",)
        return RecipeEstimate(
            fnr=outcomes.fnr,
            worst_group=max(rates, key=lambda rate: rate.value, default=nothing_scored),
            gap=max(gaps, key=lambda gap: gap.value, default=None),
            over_masking=EstimatedCheck("over-masking", NO_GROUPING, (EVERYONE,), over_masked, policy.max_over_masking),
            other_people=self._other_people_check(others),
            worst_part=self._guards.worst(found),
            obstacles=obstacles,
        )

    def checks(self, found: TargetOutcomes) -> ExpectedChecks:
        """Make the policy's checks that a verdict on these outcomes would have, for `log_power`."""
        outcomes = found.of_cases(self._cases, self._positions)
        by_grouping = {
            by: ratio_samples(outcomes, rows, outcomes.missed, outcomes.scored) for by, rows in self._members.items()
        }
        sizes = {by: {group: len(sample) for group, sample in groups.items()} for by, groups in by_grouping.items()}
        checks = make_checks(by_grouping, over_masking_sample(outcomes), self._settings.policy, 1)
        others = self._other_outcomes(found)
        return ExpectedChecks(checks, sizes, _evidence_of_others(others) if others else None)

    def log_power(self, expected: ExpectedChecks, size: ValidationSize) -> float:
        """Return the log of the chance that a validation of this size meets the policy's own checks.

        The searched names are taken to be typical.
        """
        large_groups = self._large_groups(size.groups)
        if not _has_group_to_judge(large_groups):
            return -math.inf
        if any(check.decision == "fail" and check.criterion == "fnr" for check in expected.checks):
            return -math.inf  # a small group can fail a masker too

        binding = [check for check in expected.checks if set(check.groups) <= set(large_groups[check.by])]
        level = inference.simultaneous(len(binding) + int(expected.other_people is not None))
        # For each group, how many standard deviations each of its intervals is expected to lie within its limit.
        margins: dict[tuple[str, str], list[float]] = defaultdict(list)
        for check in binding:
            if check.limit >= 1:
                continue
            growths = [size.groups[check.by][group] / expected.sizes[check.by][group] for group in check.groups]
            projected = self._projected(check.evidence, growths, size)
            above, below = _margins(check.evidence, projected, check.limit, level)
            margins[check.by, check.groups[0]].append(above)
            if check.criterion == "gap":
                margins[check.by, check.groups[1]].append(below)
        # The checks that one group can break share its luck, so the tightest stands for them.
        tightest = [min(group_margins) for group_margins in margins.values()]
        limit = self._settings.policy.max_fnr
        if expected.other_people and limit < 1:
            projected = self._projected_to_others(expected.other_people, size)
            tightest.append(_margins(expected.other_people, projected, limit, level)[0])
        return float(np.sum(special.log_ndtr(tightest)))

    def log_chance_of_guards(self, found: TargetOutcomes, estimate: RecipeEstimate) -> float:
        """Return the log of the chance that no guard blocks the largest validation.

        It plays no part in sizing one, or a smaller validation could be chosen because it would overlook a part.
        """
        population = self._largest.population
        share_tested = population.people_tested * population.cases_tested if population else 0.0
        return self._guards.log_chance(found, estimate.fnr, self._growth(self._largest), share_tested)

    def _growth(self, size: ValidationSize) -> float:
        return size.groups[NO_GROUPING][EVERYONE] / len(self._cases.people)

    def _projected(self, evidence: Evidence, growths: list[float], size: ValidationSize) -> Evidence:
        """Return a check's evidence as it would be in a validation, where its groups are so many times as large."""
        sizes = [spread.size * growth for spread, growth in zip(evidence.names, growths, strict=True)]
        projected = evidence.resized(sizes, size.message_count)
        if size.per_name < self._searched_per_name and not self._cases.as_written:
            projected = self._with_fewer_templates(projected, size.per_name)
        if size.population is None:
            return projected
        # At worst the misses fall on all names alike, and closing the list takes none of their variance away.
        spreads = [
            replace(spread, population=replace(size.population, within_variance=spread.mean * (1 - spread.mean)))
            for spread in projected.names
        ]
        return replace(projected, names=tuple(spreads))

    def _projected_to_others(self, evidence: Evidence, size: ValidationSize) -> Evidence:
        """Do the same for the other people, who are in only some of the text and on no list."""
        (spread,) = evidence.names
        messages = None
        if evidence.templates:
            messages = max(2, round(evidence.templates.size * size.message_count / self._searched_messages))
        return evidence.resized([spread.size * self._growth(size)], messages)

    def _are_enough_to_check(self, others: Outcomes) -> bool:
        """Say whether a validation would have so many other people that a recipe which misses none could pass."""
        flawless = _evidence_of_others(others)
        assert flawless
        check_count = sum(math.comb(len(groups) + 1, 2) for groups in self._large_groups(self._largest.groups).values())
        projected = self._projected_to_others(flawless, self._largest)
        _, high = projected.estimate().interval(inference.simultaneous(check_count + 1))
        return high <= self._settings.policy.max_fnr

    def _other_outcomes(self, found: TargetOutcomes) -> Outcomes | None:
        others = self._other_people
        return found.of_cases(others, self._matrix.positions_of(others)) if others else None

    def _other_people_check(self, others: Outcomes | None) -> EstimatedCheck | None:
        if others is None or not others.scored.any():
            return None
        return EstimatedCheck("fnr", NO_GROUPING, ("",), others.fnr, self._settings.policy.max_fnr, "other people")

    def _small_groups(self) -> list[Partition]:
        small = []
        for by, members in self._members.items():
            rows = {group: rows for group, rows in members.items() if group not in self._compared_groups[by]}
            small.append(Partition("small group", by, self._cases, rows))
        return small

    def _large_groups(self, sizes: GroupSizes) -> dict[str, list[str]]:
        minimum = self._settings.min_group
        return {by: [group for group, size in groups.items() if size >= minimum] for by, groups in sizes.items()}

    def _miss_rates(self, outcomes: Outcomes, scored: np.ndarray) -> list[list[EstimatedCheck]]:
        """Return, for each grouping, the rate of each group that has scored cases. `scored` counts those by name."""
        weights = outcomes.case_weights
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

    def _with_fewer_templates(self, evidence: Evidence, per_name: float) -> Evidence:
        """Add the variance of a name's rate in some of its templates, as for any draw without replacement."""
        searched = self._searched_per_name
        sampling_factor = (searched - per_name) / (per_name * (searched - 1))
        spreads = []
        for spread in evidence.names:
            variance_within_names = max(0.0, spread.mean * (1 - spread.mean) - spread.variance)
            spreads.append(replace(spread, variance=spread.variance + sampling_factor * variance_within_names))
        return replace(evidence, names=tuple(spreads))


def _message_count(cases: Outcomes) -> int:
    return len(np.unique(cases.template if cases.clusters is None else cases.clusters[cases.template]))


def _evidence_of_others(others: Outcomes) -> Evidence | None:
    sample = Partition.whole("other people", "", "", others).samples().get("")
    return sample.evidence if sample else None


def _margins(searched: Evidence, projected: Evidence, limit: float, level: float) -> tuple[float, float]:
    """Return how far a validation's interval should lie under the limit, and over its negative, in deviations."""
    low, high = projected.estimate().interval(level)
    # The searched names stray from the truth, and so will the held-out ones.
    deviation = math.sqrt(searched.estimate().variance + projected.sampling_deviation**2)
    return _in_deviations(limit - high, deviation), _in_deviations(limit + low, deviation)


def _in_deviations(room: float, deviation: float) -> float:
    """Measure the room under a limit in standard deviations. An exact figure has no chance of crossing it."""
    if deviation:
        return room / deviation
    return math.inf if room >= 0 else -math.inf


def _has_group_to_judge(large_groups: dict[str, list[str]]) -> bool:
    """Say whether any group is large enough. Everyone together counts only in an audit with no groupings."""
    groupings = [by for by in large_groups if by != NO_GROUPING] or [NO_GROUPING]
    return any(large_groups[by] for by in groupings)
