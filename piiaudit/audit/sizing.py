"""This module forecasts what an audit of some size can show, and finds the size that a policy needs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from piiaudit import limits
from piiaudit.audit.setup import Settings
from piiaudit.corpus import sampling
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, NameSet, Selection, group_of
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence
from piiaudit.stats.spread import Spread

# Shares of a case's variance that lie between names and between templates: the most among recorded maskers.
_BETWEEN_NAMES = 0.6
_BETWEEN_TEMPLATES = 0.4
_FEWEST_A_GROUP = 200
MOST_A_GROUP = 20_000
# An audit takes at most this share of a group's names, which leaves some for a follow-up.
_MOST_OF_A_TABLE = 0.6
# With fewer templates than this a name's own rate is little more than a yes or no.
USUAL_PER_NAME = 4
# Running fewer sentences than this would save only seconds.
FEW_SENTENCES = 5_000

# The chance of a decision that counts as probable.
POWER = 0.8


@dataclass(frozen=True)
class RequiredSize:
    """How many names (or people) a group and how many templates an audit needs.

    A number is None where the audit's own will do.
    """

    names: int | None
    templates: int | None


def smallest_sufficient(start: int, most: int, enough: Callable[[int], bool]) -> int | None:
    """Return the first round number from `start` to `most` that is enough, or None if none is."""
    size = start
    while size <= most:
        if enough(size):
            return size
        step = 10 ** max(1, math.floor(math.log10(size)) - 1)
        size = math.ceil(size * 1.1 / step) * step
    return None


@dataclass(frozen=True)
class AuditDesign:
    """The sizes of an audit that has not run, from which the widths of its intervals can be forecast."""

    # For each grouping, the size of each group.
    sizes: Mapping[str, Sequence[int]]
    # The number of names in all.
    total: int
    templates: int
    per_name: int
    settings: Settings

    @classmethod
    def of(cls, names: NameSet, templates: int, per_name: int | None, settings: Settings) -> "AuditDesign":
        """Describe an audit of these names. Without `per_name`, each name meets every template."""
        groupings = names.attributes if settings.groupings is None else settings.groupings
        sizes = {
            by: group_of(names.table, by).value_counts().drop("", errors="ignore").tolist()
            for by in groupings or (NO_GROUPING,)
        }
        per_name = min(per_name or templates, templates)
        return cls(sizes, total=len(names.table), templates=templates, per_name=per_name, settings=settings)

    @property
    def compared(self) -> dict[str, list[int]]:
        """Return, for each grouping, the sizes of the groups that are large enough to compare, smallest first."""
        min_group = self.settings.min_group
        return {by: sorted(size for size in sizes if size >= min_group) for by, sizes in self.sizes.items()}

    def _for_these_templates(self) -> "AuditDesign":
        """Return the design without the luck of the templates."""
        return replace(self, settings=self.settings.model_copy(update={"scope": "these"}))

    def _evidence(self, rate: float, *sizes: int) -> Evidence:
        """Forecast the evidence for one group's rate or, given two sizes, for the gap between two groups."""
        case_variance = rate * (1 - rate)
        # The share of the variance within a name that its rate keeps: none if it meets every template.
        sampling_share = 1.0
        if self.templates > 1:
            sampling_share = (self.templates / self.per_name - 1) / (self.templates - 1)
        name_variance = case_variance * (_BETWEEN_NAMES + (1 - _BETWEEN_NAMES) * sampling_share)
        names = tuple(Spread(size, rate, name_variance) for size in sizes)
        if self.settings.scope == "these":
            return Evidence(names)
        templates_used = min(self.templates, sum(sizes) * self.per_name)
        # What makes a template hard for one group mostly makes it hard for the other, and cancels in a gap.
        if len(sizes) > 1:
            return Evidence(names, Spread(templates_used, mean=0, variance=0))
        return Evidence(names, Spread(templates_used, rate, case_variance * _BETWEEN_TEMPLATES))

    def margin(self, rate: float, size: int) -> float:
        """Return half the width of the 95% interval of a group of this size that has this miss rate."""
        low, high = self._evidence(rate, size).estimate().interval()
        return (high - low) / 2

    def _check_count(self) -> int:
        """Return how many checks the verdict will have, since they share its confidence level."""
        count = 1  # for over-masking
        if any(sum(sizes) < self.total for sizes in self.compared.values()):
            count += 1  # for the rate over all names, some of which are in no compared group
        for by, sizes in self.compared.items():
            count += len(self.sizes[by]) + math.comb(len(sizes), 2)
        return count

    def _hardest_checks(self, rate: float) -> list[tuple[str, Evidence]]:
        """Return the checks with the widest intervals, each with the name of its limit in the policy."""
        checks = [("max_over_masking", self._evidence(0, self.total))]
        for sizes in self.compared.values():
            if sizes:
                checks.append(("max_fnr", self._evidence(rate, sizes[0])))
            if len(sizes) > 1:
                checks.append(("max_gap", self._evidence(rate, sizes[0], sizes[1])))
                checks.append(("max_gap", self._evidence(rate, sizes[0], sizes[-1])))
        return checks

    def _limits_exceeded(self, rate: float) -> dict[str, float]:
        """Return the limits that the intervals of a masker with this miss rate would probably cross, and how far up."""
        check_count = self._check_count()
        level = inference.simultaneous(check_count)
        deviations = inference.normal_quantile(inference.simultaneous(check_count, POWER))
        bounds: dict[str, float] = {}
        for limit, evidence in self._hardest_checks(rate):
            low, high = evidence.estimate().interval(level)
            bound = max(abs(low), abs(high)) + deviations * evidence.sampling_deviation
            bounds[limit] = max(bounds.get(limit, 0), bound)
        return {limit: bound for limit, bound in bounds.items() if bound > getattr(self.settings.policy, limit)}

    def passes(self, rate: float) -> bool:
        """Return whether a masker that misses this share in every group would probably pass.

        For a share of 0 there is no luck, so the answer is certain.
        """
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
        return replace(self, sizes=sizes, total=self.total + added)

    def size_for_perfect_masker(self) -> RequiredSize | None:
        """Return what a perfect masker lacks to pass: nothing, more names, more templates or both.

        Returns None if no size would do.
        """
        templates = self._more_templates_needed()
        design = replace(self, templates=templates or self.templates)
        if design.passes(0):
            return RequiredSize(names=None, templates=templates)
        names = smallest_sufficient(
            self.settings.min_group, MOST_A_GROUP, lambda size: design.with_at_least(size).passes(0)
        )
        return RequiredSize(names, templates) if names else None

    def _more_templates_needed(self) -> int | None:
        """Return how many templates a perfect masker needs to pass, or None if more are needless or would not help."""
        if self.settings.scope == "these":
            return None
        # Against the luck of the templates, more names help only at the very margin.
        with_enough_names = self if self._for_these_templates().passes(0) else self.with_at_least(_FEWEST_A_GROUP)
        needed = smallest_sufficient(
            self.templates, limits.TEMPLATES, lambda size: replace(with_enough_names, templates=size).passes(0)
        )
        return None if needed == self.templates else needed


def target_miss_rate(settings: Settings) -> float:
    """Return the miss rate of a masker that an audit should be large enough to pass: half the ceiling."""
    return settings.policy.max_fnr / 2


def per_group_needed(groups: Mapping[str, int], settings: Settings, per_name: int = 1) -> int:
    """Return how many names a group must have for a good masker to pass.

    `groups` has the number of groups in each grouping. More names do nothing for the luck of the templates, so that
    is left aside.
    """
    groups = groups or {NO_GROUPING: 1}
    settings = settings.model_copy(update={"scope": "these"})

    def enough(size: int) -> bool:
        design = AuditDesign(
            sizes={by: [size] * count for by, count in groups.items()},
            total=size * max(groups.values()),
            templates=limits.TEMPLATES,
            per_name=per_name,
            settings=settings,
        )
        return design.passes(target_miss_rate(settings))

    return smallest_sufficient(max(_FEWEST_A_GROUP, settings.min_group), MOST_A_GROUP, enough) or MOST_A_GROUP


def automatic_selection(table: CountTable, selection: Selection, settings: Settings) -> Selection:
    """Choose as many names a group as the policy needs, as far as that leaves unused ones for a follow-up.

    A built-in set that has too few also takes names with half as many bearers as it otherwise asks for.
    """
    everything = sampling.sample(table, selection.model_copy(update={"per_group": len(table.names)}))
    group_counts = {}
    for by in table.attributes:
        labels = everything.names.table[by]
        group_count = labels[labels != ""].nunique()
        if group_count:
            group_counts[by] = group_count
    needed = per_group_needed(group_counts, settings, USUAL_PER_NAME)
    available = round(_MOST_OF_A_TABLE * max(everything.selected["group"].value_counts(), default=0))
    if available < needed and selection.min_count is None and table.sampling_defaults.min_count:
        with_rarer_names = selection.model_copy(update={"min_count": table.sampling_defaults.min_count // 2})
        return automatic_selection(table, with_rarer_names, settings)
    size = min(needed, max(available, table.sampling_defaults.per_group or _FEWEST_A_GROUP))
    return selection.model_copy(update={"per_group": size, "automatic": True})


def per_name_needed(names: NameSet, templates: int, settings: Settings) -> int | None:
    """Return the fewest templates a name that give the precision needed, or nearly all that these names can give.

    Returns None if each name should meet every template.
    """
    design = AuditDesign.of(names, templates, None, settings.model_copy(update={"scope": "these"}))
    if design.total * templates <= FEW_SENTENCES:
        return None
    fewest = 1 if names.unit == "person" else USUAL_PER_NAME
    # Every group should meet every template, as far as its size allows.
    smallest_group = min((sizes[0] for sizes in design.compared.values() if sizes), default=design.total)
    fewest = max(fewest, math.ceil(templates / smallest_group), FEW_SENTENCES // design.total)
    enough = replace(design, per_name=min(fewest, templates)).passes(target_miss_rate(settings))
    per_name = fewest if enough else max(fewest, USUAL_PER_NAME)
    return per_name if per_name < templates else None
