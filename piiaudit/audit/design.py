"""This module forecasts what an audit of some size can show."""

import bisect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.setup import Settings
from piiaudit.audit.tested_shares import knows_share_tested, shares_tested
from piiaudit.corpus.model import NO_GROUPING, NameSet, group_of
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence
from piiaudit.stats.spread import FinitePopulation, Spread

# Shares of a case's variance that lie between names and between templates: the most among recorded maskers.
_BETWEEN_NAMES = 0.6
_BETWEEN_TEMPLATES = 0.4
FEWEST_A_GROUP = 200
MOST_A_GROUP = 20_000

# The chance of a decision that counts as probable.
POWER = 0.8


@dataclass(frozen=True)
class RequiredSize:
    """How many names (or people) a group and how many templates an audit needs.

    A number is None where the audit's own will do.
    """

    names: int | None
    templates: int | None
    # For a closed list: the templates that each name needs.
    per_name: int | None = None


def smallest_sufficient(start: int, most: int, enough: Callable[[int], bool]) -> int | None:
    """Return the first round number from `start` to `most` that is enough, or None if none is."""
    size = start
    while size <= most:
        if enough(size):
            return size
        step = 10 ** max(1, math.floor(math.log10(size)) - 1)
        size = math.ceil(size * 1.1 / step) * step
    return None


class _Group(NamedTuple):
    """How many of a group are tested, and how many a closed list has. An open list has no end."""

    size: float
    listed: float = math.inf


@dataclass(frozen=True)
class AuditDesign:
    """The sizes of an audit that has not run, from which the widths of its intervals can be forecast.

    It knows the policy's own checks. Guards take none of their confidence, and never hold up a good masker.
    """

    # For each grouping, the size of each group.
    sizes: Mapping[str, Sequence[int]]
    # The number of names in all.
    total: int
    templates: int
    per_name: int
    settings: Settings
    # For a closed list: how many it has in each group, in the order of `sizes`, and in all.
    listed: Mapping[str, Sequence[float]] = field(default_factory=dict)
    total_listed: float = math.inf
    # The share of the templates that name other people.
    naming_others: float = 0.0
    # The `templates` are real messages, and `per_name` is how many of them name one person.
    as_written: bool = False

    @classmethod
    def of(
        cls, names: NameSet, templates: int, per_name: int | None, settings: Settings, as_written: bool = False
    ) -> "AuditDesign":
        """Describe an audit of these names. Without `per_name`, each name meets every template."""
        groupings = names.attributes if settings.groupings is None else settings.groupings
        stands_for = np.full(len(names.table), math.inf)
        if settings.closed_list and knows_share_tested(names, as_written):
            shares = shares_tested(names.table, names.unit)
            np.divide(1, shares, out=stands_for, where=shares > 0)
        sizes = {}
        listed = {}
        for by in groupings or (NO_GROUPING,):
            rows_by_group = pd.Series(stands_for).groupby(group_of(names.table, by).to_numpy()).indices
            groups = [rows for group, rows in rows_by_group.items() if group != ""]
            sizes[by] = [len(rows) for rows in groups]
            listed[by] = [float(stands_for[rows].sum()) for rows in groups]
        return cls(
            sizes,
            total=len(names.table),
            templates=templates,
            per_name=min(per_name or templates, templates),
            settings=settings,
            listed=listed,
            total_listed=float(stands_for.sum()),
            as_written=as_written,
        )

    @property
    def compared(self) -> dict[str, list[int]]:
        """Return, for each grouping, the sizes of the groups that are large enough to compare, smallest first."""
        min_group = self.settings.min_group
        return {by: sorted(size for size in sizes if size >= min_group) for by, sizes in self.sizes.items()}

    @property
    def is_closed(self) -> bool:
        """Return whether the list is closed and its length is known."""
        return self.total_listed < math.inf

    @property
    def is_exact(self) -> bool:
        """Return whether everybody on a closed list is tested in all the text that the results speak for."""
        return self._evidence(0, self._everyone).exact

    @property
    def _everyone(self) -> _Group:
        return _Group(self.total, self.total_listed)

    def _groups(self, by: str) -> list[_Group]:
        sizes = self.sizes[by]
        listed = self.listed.get(by, [math.inf] * len(sizes))
        return [_Group(size, most) for size, most in zip(sizes, listed, strict=True)]

    def _for_these_templates(self) -> "AuditDesign":
        """Return the design without the luck of the templates."""
        return replace(self, settings=self.settings.model_copy(update={"scope": "these"}))

    def _spread(self, rate: float, group: _Group) -> Spread:
        """Forecast the spread of the rates of one group's names."""
        case_variance = rate * (1 - rate)
        # The share of the variance within a name that its rate keeps: none if it meets every template.
        sampling_share = 1.0
        if self.templates > 1:
            sampling_share = (self.templates / self.per_name - 1) / (self.templates - 1)
        name_variance = case_variance * (_BETWEEN_NAMES + (1 - _BETWEEN_NAMES) * sampling_share)
        if group.listed == math.inf:
            return Spread(group.size, rate, name_variance)
        if self.settings.scope == "similar":
            cases_tested = 0.0
        else:
            cases_tested = 1.0 if self.as_written else self.per_name / self.templates
        # At worst a masker's misses fall on all names alike, and closing the list takes none of their variance away.
        population = FinitePopulation(min(1.0, group.size / group.listed), cases_tested, self.per_name, case_variance)
        return Spread(group.size, rate, name_variance, population)

    def _evidence(self, rate: float, *groups: _Group) -> Evidence:
        """Forecast the evidence for one group's rate or, given two, for the gap between them."""
        names = tuple(self._spread(rate, group) for group in groups)
        if self.settings.scope == "these":
            return Evidence(names)
        if self.as_written:
            clusters = [min(self.templates, spread.size * self.per_name) for spread in names]
            return Evidence(tuple(spread.clustered(size, 0.0) for spread, size in zip(names, clusters, strict=True)))
        templates_used = min(self.templates, sum(group.size for group in groups) * self.per_name)
        # What makes a template hard for one group mostly makes it hard for the other, and cancels in a gap.
        if len(groups) > 1:
            return Evidence(names, Spread(templates_used, mean=0, variance=0))
        return Evidence(names, Spread(templates_used, rate, rate * (1 - rate) * _BETWEEN_TEMPLATES))

    def margin(self, rate: float, size: int) -> float:
        """Return half the width of the 95% interval of a group of this size that has this miss rate."""
        same_size = [group for by in self.sizes for group in self._groups(by) if group.size == size]
        group = max(same_size, default=_Group(size, self.total_listed))
        low, high = self._evidence(rate, group).estimate().interval()
        return (high - low) / 2

    def _group_check_count(self) -> int:
        """Return how many of the verdict's checks are not of other people. All its checks share its confidence."""
        count = 1  # for over-masking
        if any(sum(sizes) < self.total for sizes in self.compared.values()):
            count += 1  # for the rate over all names, some of which are in no compared group
        return count + sum(len(sizes) + math.comb(len(sizes), 2) for sizes in self.compared.values())

    def _other_people(self, rate: float) -> Evidence | None:
        """Forecast the evidence for the other people's miss rate, or return None if too few make it a check."""
        if not self.naming_others:
            return None
        templates = max(1, round(self.templates * self.naming_others))
        per_name = min(templates, max(1, round(self.per_name * self.naming_others)))
        design = replace(self, templates=templates, per_name=per_name)
        share_of_names = 1 - (1 - self.naming_others) ** self.per_name
        if self.per_name == self.templates:
            share_of_names = 1.0
        # Where chance decides which names stand beside other people, those are only a sample of a closed list.
        is_whole = self.as_written or share_of_names == 1
        group = _Group(self.total * share_of_names, self.total_listed * share_of_names if is_whole else math.inf)
        _, flawless = (
            design._evidence(0, group).estimate().interval(inference.simultaneous(self._group_check_count() + 1))
        )
        return design._evidence(rate, group) if flawless <= self.settings.policy.max_fnr else None

    def _hardest_checks(self, rate: float) -> list[tuple[str, Evidence]]:
        """Return the groups' checks with the widest intervals, each with the name of its limit in the policy."""
        checks = [("max_over_masking", self._evidence(0, self._everyone))]
        for by in self.sizes:
            compared = {group for group in self._groups(by) if group.size >= self.settings.min_group}
            variances = {group: self._spread(rate, group).padded().variance for group in compared}
            groups = sorted((one for one in self._groups(by) if one in compared), key=lambda one: -variances[one])
            if groups:
                checks.append(("max_fnr", self._evidence(rate, groups[0])))
            if len(groups) > 1:
                checks.append(("max_gap", self._evidence(rate, groups[0], groups[1])))
                checks.append(("max_gap", self._evidence(rate, groups[0], groups[-1])))
        return checks

    def _limits_exceeded(self, rate: float) -> dict[str, float]:
        """Return the limits that the intervals of a masker with this miss rate would probably cross, and how far up."""
        checks = self._hardest_checks(rate)
        check_count = self._group_check_count()
        if other_people := self._other_people(rate):
            checks.append(("max_fnr", other_people))
            check_count += 1
        level = inference.simultaneous(check_count)
        deviations = inference.normal_quantile(inference.simultaneous(check_count, POWER))
        bounds: dict[str, float] = {}
        for limit, evidence in checks:
            low, high = evidence.estimate().interval(level)
            bound = max(abs(low), abs(high)) + deviations * evidence.sampling_deviation
            bounds[limit] = max(bounds.get(limit, 0), bound)
        return {limit: bound for limit, bound in bounds.items() if bound > getattr(self.settings.policy, limit)}

    def passes(self, rate: float) -> bool:
        """Return whether a masker that misses this share in every group would probably pass.

        For a share of 0 there is no luck, so the answer is certain.
        """
        if self.is_exact:
            return rate <= self.settings.policy.max_fnr
        return any(self.compared.values()) and not self._limits_exceeded(rate)

    def limits_out_of_reach(self) -> dict[str, int]:
        """Return the limits that a perfect masker cannot meet, each with the least that it can, in whole points."""
        if not any(self.compared.values()):
            return {}
        return {limit: math.ceil(bound * 100) for limit, bound in self._limits_exceeded(0).items()}

    def with_at_least(self, size: int) -> "AuditDesign":
        """Return the design with every compared group, or every group if none is compared, brought up to this size."""
        smallest_grown = self.settings.min_group if any(self.compared.values()) else 0
        sizes = {
            by: [max(current, size) if current >= smallest_grown else current for current in current_sizes]
            for by, current_sizes in self.sizes.items()
        }
        added = max(sum(sizes[by]) - sum(self.sizes[by]) for by in sizes)
        total = self.total + added
        # More people in real messages come with messages of their own.
        templates = round(self.templates * total / self.total) if self.as_written else self.templates
        return replace(self, sizes=sizes, total=total, templates=templates)

    def with_everybody(self) -> "AuditDesign":
        """Return the design of a closed list with all its people tested."""
        sizes = {by: [round(size) for size in listed] for by, listed in self.listed.items()}
        total = round(self.total_listed)
        return replace(self, sizes=sizes, listed=sizes, total=total, total_listed=total)

    def per_name_for_perfect_masker(self) -> int | None:
        """Return the fewest templates a name, from the design's own up, at which a perfect masker passes, if any."""
        if self.as_written:
            return self.per_name if self.passes(0) else None
        sizes = range(self.per_name, self.templates + 1)
        first = bisect.bisect_left(sizes, True, key=lambda size: replace(self, per_name=size).passes(0))
        return sizes[first] if first < len(sizes) else None

    def size_for_perfect_masker(self) -> RequiredSize | None:
        """Return what a perfect masker lacks to pass: nothing, more names, more templates or both.

        Returns None if no size would do.
        """
        if self.is_closed:
            return self._size_for_closed_list()
        templates = self._more_templates_needed()
        design = replace(self, templates=templates or self.templates)
        if design.passes(0):
            return RequiredSize(names=None, templates=templates)
        names = smallest_sufficient(
            self.settings.min_group, MOST_A_GROUP, lambda size: design.with_at_least(size).passes(0)
        )
        return RequiredSize(names, templates) if names else None

    def _size_for_closed_list(self) -> RequiredSize | None:
        """Return what a perfect masker lacks to pass when no more names can be found than the list has."""
        for design in (self, self.with_everybody()):
            names = (
                None if design.total == self.total else max(max(sizes, default=1) for sizes in design.sizes.values())
            )
            templates = design._more_templates_needed()
            per_name = replace(design, templates=templates or self.templates).per_name_for_perfect_masker()
            if per_name:
                return RequiredSize(names, templates, None if per_name == self.per_name else per_name)
        return None

    def _more_templates_needed(self) -> int | None:
        """Return how many templates a perfect masker needs to pass, or None if more are needless or would not help."""
        if self.settings.scope == "these" or (self.as_written and self.is_closed):
            return None
        # Against the luck of the templates, more names help only at the very margin.
        has_enough_names = self.is_closed or self._for_these_templates().passes(0)
        design = self if has_enough_names else self.with_at_least(FEWEST_A_GROUP)

        def passes(templates: int) -> bool:
            per_name = templates if self.is_closed else self.per_name
            return replace(design, templates=templates, per_name=per_name).passes(0)

        needed = smallest_sufficient(design.templates, limits.TEMPLATES, passes)
        return None if needed == design.templates else needed
