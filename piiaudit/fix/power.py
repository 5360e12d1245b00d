"""What a recipe's figures on the searched names promise for a proof on others."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from piiaudit.audit.results.samples import members, over_masking_sample, samples
from piiaudit.audit.results.verdict import MAX_UNSCORED, Check, Criterion, make_checks
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, NameSet, group_of
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence

# For each grouping, the size of each group.
Sizes = Mapping[str, Mapping[str, int]]


def sizes_of(names: NameSet, groupings: tuple[str, ...]) -> dict[str, dict[str, int]]:
    counts = {by: group_of(names.table, by).value_counts() for by in (*groupings, NO_GROUPING)}
    return {by: {str(group): int(size) for group, size in found.items() if group} for by, found in counts.items()}


@dataclass(frozen=True)
class EstimatedCheck:
    """An estimate against one limit. For a gap, `groups` is the worse-served group and then the better."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    limit: float

    @property
    def strain(self) -> float:
        """Over 1, the limit is broken."""
        return self.value / self.limit if self.limit else math.inf if self.value else 0.0


@dataclass(frozen=True)
class RecipeEstimate:
    fnr: float
    worst: EstimatedCheck
    gap: EstimatedCheck | None
    over_masking: EstimatedCheck
    too_many_unscored: bool

    @property
    def figures(self) -> list[EstimatedCheck]:
        return [figure for figure in (self.worst, self.gap, self.over_masking) if figure]

    @property
    def strain(self) -> float:
        return math.inf if self.too_many_unscored else max(figure.strain for figure in self.figures)


class RecipeEvaluator:
    """The groups that count are those which have the minimum size in the proof."""

    def __init__(self, cases: Outcomes, settings: Settings, proof: Sizes) -> None:
        self._settings, self._per_name = settings, len(cases.person) / len(cases.people)
        self._members = {by: members(cases.groups(by)) for by in proof}
        large = self._large(proof)
        self._compared = {by: [group for group in groups if group in self._members[by]] for by, groups in large.items()}
        self._compared[NO_GROUPING] = [EVERYONE]

    def _large(self, proof: Sizes) -> dict[str, list[str]]:
        return {by: [g for g, size in sizes.items() if size >= self._settings.min_group] for by, sizes in proof.items()}

    def estimate(self, outcomes: Outcomes) -> RecipeEstimate:
        policy, weights = self._settings.policy, outcomes.weights
        missed, scored, unscored = map(outcomes.by_name, (outcomes.missed, outcomes.scored, ~outcomes.scored))
        rates, gaps, thin = [], [], False
        for by, groups in self._compared.items():
            found = []
            for group in groups:
                rows = self._members[by][group]
                thin |= unscored[rows].sum() >= MAX_UNSCORED * (unscored[rows].sum() + scored[rows].sum())
                if whole := weights[rows] @ scored[rows]:
                    found.append(
                        EstimatedCheck("fnr", by, (group,), weights[rows] @ missed[rows] / whole, policy.max_fnr)
                    )
            if found[1:]:
                best, *_, worst = sorted(found, key=lambda figure: figure.value)
                gaps.append(
                    EstimatedCheck("gap", by, worst.groups + best.groups, worst.value - best.value, policy.max_gap)
                )
            rates += found
        nothing = EstimatedCheck("fnr", NO_GROUPING, (EVERYONE,), 1.0, policy.max_fnr)
        over = 0.0 if math.isnan(outcomes.over_masking) else outcomes.over_masking
        return RecipeEstimate(
            outcomes.fnr,
            max(rates, key=lambda figure: figure.value, default=nothing),
            max(gaps, key=lambda figure: figure.value, default=None),
            EstimatedCheck("over-masking", NO_GROUPING, (EVERYONE,), over, policy.max_over_masking),
            bool(thin),
        )

    def checks(self, outcomes: Outcomes) -> "ExpectedChecks":
        found = {by: samples(outcomes, rows, outcomes.missed, outcomes.scored) for by, rows in self._members.items()}
        sizes = {by: {group: len(sample) for group, sample in groups.items()} for by, groups in found.items()}
        return ExpectedChecks(make_checks(found, over_masking_sample(outcomes), self._settings.policy, 1), sizes)

    def log_chance(self, found: "ExpectedChecks", proof: Sizes, messages: int, per_name: int | None = None) -> float:
        """That a proof of this size passes, if the searched names are typical. `per_name` deals fewer templates."""
        large = self._large(proof)
        if not any(groups for by, groups in large.items() if by != NO_GROUPING or len(large) == 1):
            return -math.inf
        if any(check.decision == "fail" and check.criterion == "fnr" for check in found.checks):
            return -math.inf  # a small group can fail a masker too
        binding = [check for check in found.checks if set(check.groups) <= set(large[check.by])]
        level, margins = inference.simultaneous(len(binding)), defaultdict(list)
        for check in (check for check in binding if check.limit < 1):
            grown = [proof[check.by][group] / found.sizes[check.by][group] for group in check.groups]
            sizes = [spread.size * factor for spread, factor in zip(check.evidence.names, grown, strict=True)]
            proved = self._dealt(check.evidence.resized(sizes, messages), per_name)
            low, high = proved.estimate().interval(level)
            # The searched names stray from the truth, and so will the fresh ones.
            luck = math.sqrt(check.evidence.estimate().variance + proved.drift**2)
            margins[check.by, check.groups[0]].append((check.limit - high) / luck)
            if check.criterion == "gap":
                margins[check.by, check.groups[1]].append((check.limit + low) / luck)
        # The checks that one group can break share its luck, so the tightest stands for them.
        return float(np.sum(special.log_ndtr(list(map(min, margins.values())))))

    def _dealt(self, evidence: Evidence, per_name: int | None) -> Evidence:
        """A name's rate in some of its templates strays from its rate in all, as any draw without replacement does."""
        if per_name is None or per_name >= self._per_name:
            return evidence
        share = (self._per_name - per_name) / (per_name * (self._per_name - 1))
        within = (max(0.0, spread.mean * (1 - spread.mean) - spread.variance) for spread in evidence.names)
        pairs = zip(evidence.names, within, strict=True)
        return replace(evidence, names=tuple(replace(one, variance=one.variance + share * more) for one, more in pairs))


@dataclass(frozen=True, eq=False)
class ExpectedChecks:
    checks: tuple[Check, ...]
    sizes: Sizes
