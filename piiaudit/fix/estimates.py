"""The figures that a search estimates for a recipe, and the size of the validation that they are projected to."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from piiaudit.audit.results.observations import Part
from piiaudit.audit.results.verdict import Criterion
from piiaudit.corpus.model import NO_GROUPING, NameSet, group_of
from piiaudit.stats.spread import FinitePopulation

# For each grouping, the size of each group.
GroupSizes = Mapping[str, Mapping[str, int]]
# What would rule out a pass, however good the figures are.
Obstacle = Literal["unscored", "own deny list", "own slots", "real text"]


def group_sizes(names: NameSet, groupings: tuple[str, ...]) -> GroupSizes:
    """Count the names in each group of these groupings, and of everyone together."""
    sizes = {}
    for by in (*groupings, NO_GROUPING):
        counts = group_of(names.table, by).value_counts()
        sizes[by] = {str(group): int(size) for group, size in counts.items() if group}
    return sizes


@dataclass(frozen=True, eq=False)
class ValidationSize:
    """How large a validation would be."""

    groups: GroupSizes
    message_count: int
    # How many templates each name gets.
    per_name: float
    # How much of a closed list it covers. An open list has no such share.
    population: FinitePopulation | None = None


@dataclass(frozen=True)
class EstimatedCheck:
    """An estimate against one limit. For a gap, `groups` is the worse-served group and then the better."""

    criterion: Criterion
    by: str
    groups: tuple[str, ...]
    value: float
    limit: float
    part: Part = "group"

    @property
    def limit_ratio(self) -> float:
        """The value as a multiple of the limit, so that over 1 the limit is broken."""
        return _as_multiple(self.value, self.limit)


@dataclass(frozen=True, kw_only=True)
class EstimatedGuard(EstimatedCheck):
    """The miss rate in one part of the searched cases. As in a verdict, it counts only as far as it is shown."""

    # The part's one-sided 95% lower bound.
    bound: float

    @property
    def limit_ratio(self) -> float:
        """The bound as a multiple of the limit."""
        return _as_multiple(self.bound, self.limit)


def _as_multiple(value: float, limit: float) -> float:
    if limit:
        return value / limit
    return math.inf if value else 0.0


@dataclass(frozen=True)
class RecipeEstimate:
    """A recipe's miss rate on the searched names, and its worst figure against each thing that a verdict checks."""

    fnr: float
    worst_group: EstimatedCheck
    # None where no two groups are compared.
    gap: EstimatedCheck | None
    over_masking: EstimatedCheck
    # None where the text names too few other people for the policy to check them.
    other_people: EstimatedCheck | None
    # The guarded part with the highest bound. None where there is no such part.
    worst_part: EstimatedGuard | None
    obstacles: tuple[Obstacle, ...]

    @property
    def checks(self) -> list[EstimatedCheck]:
        """The estimates against the policy's own checks, and then the worst part if it is over the limit."""
        checks = [self.worst_group, self.gap, self.other_people, self.over_masking]
        if self.worst_part and self.worst_part.value > self.worst_part.limit:
            checks.append(self.worst_part)
        return [check for check in checks if check]

    @property
    def limit_ratio(self) -> float:
        """The ratio of the figure that is nearest to its limit, or furthest over it."""
        if self.obstacles:
            return math.inf
        return max(check.limit_ratio for check in self.checks)

    @property
    def excess(self) -> float:
        """How far it is over all the limits together, so that mending one counts even while another stays broken."""
        if self.obstacles:
            return math.inf
        return sum(max(0.0, check.limit_ratio - 1) for check in self.checks)
