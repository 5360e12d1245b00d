"""What an audit of some size can show, worked out before it runs, and the size that a policy needs."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from piiaudit import limits
from piiaudit.audit.setup import Settings
from piiaudit.corpus import sampling
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, NameSet, Selection, group_of
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence, Spread

# Shares of a case's variance that lie between names and between templates: the most among recorded maskers.
_BETWEEN_NAMES, _BETWEEN_TEMPLATES = 0.6, 0.4
_FEWEST_A_GROUP, MOST_A_GROUP = 200, 20_000
_MOST_OF_A_TABLE = 0.6
# With fewer templates than this a name's own rate is little more than a yes or no.
USUAL_PER_NAME = 4
# Dealing fewer sentences than this would save only seconds.
FEW_SENTENCES = 5_000

POWER = 0.8


@dataclass(frozen=True)
class RequiredSize:
    """Names (or people) a group, and templates. None where the audit's own number will do."""

    names: int | None
    templates: int | None


def smallest_sufficient(start: int, most: int, enough: Callable[[int], bool]) -> int | None:
    """The first round number from `start` on that is enough."""
    size = start
    while size <= most:
        if enough(size):
            return size
        step = 10 ** max(1, math.floor(math.log10(size)) - 1)
        size = math.ceil(size * 1.1 / step) * step
    return None


@dataclass(frozen=True)
class AuditDesign:
    # For each grouping, the size of each group.
    sizes: Mapping[str, Sequence[int]]
    total: int
    templates: int
    per_name: int
    settings: Settings

    @classmethod
    def of(cls, names: NameSet, templates: int, per_name: int | None, settings: Settings) -> "AuditDesign":
        groupings = (names.attributes if settings.groupings is None else settings.groupings) or (NO_GROUPING,)
        sizes = {by: group_of(names.table, by).value_counts().drop("", errors="ignore").tolist() for by in groupings}
        return cls(sizes, len(names.table), templates, min(per_name or templates, templates), settings)

    @property
    def compared(self) -> dict[str, list[int]]:
        """The groups of the minimum size, smallest first."""
        return {by: sorted(n for n in sizes if n >= self.settings.min_group) for by, sizes in self.sizes.items()}

    def _evidence(self, rate: float, *sizes: int) -> Evidence:
        spread = rate * (1 - rate)
        unmet = (self.templates / self.per_name - 1) / max(self.templates - 1, 1) if self.templates > 1 else 1
        names = tuple(Spread(size, rate, spread * (_BETWEEN_NAMES + (1 - _BETWEEN_NAMES) * unmet)) for size in sizes)
        if self.settings.scope == "these":
            return Evidence(names)
        met = min(self.templates, sum(sizes) * self.per_name)
        # What makes a template hard for one group mostly makes it hard for the other, and cancels in a gap.
        if len(sizes) > 1:
            return Evidence(names, Spread(met, 0, 0))
        return Evidence(names, Spread(met, rate, spread * _BETWEEN_TEMPLATES))

    def margin(self, rate: float, size: int) -> float:
        """Half the width of the 95% interval of a group of this size."""
        low, high = self._evidence(rate, size).estimate().interval()
        return (high - low) / 2

    def _reached(self, rate: float) -> dict[str, float]:
        """For each limit of the policy, how far the intervals of a masker with this miss rate would probably reach."""
        compared = self.compared
        everyone = any(sum(sizes) < self.total for sizes in compared.values())
        checks = 1 + everyone + sum(len(self.sizes[by]) + math.comb(len(sizes), 2) for by, sizes in compared.items())
        hardest = [("max_over_masking", self._evidence(0, self.total))]
        for smallest, *others in filter(None, compared.values()):
            hardest.append(("max_fnr", self._evidence(rate, smallest)))
            hardest += [("max_gap", self._evidence(rate, smallest, other)) for other in others[:1] + others[-1:]]
        level, luck = inference.simultaneous(checks), inference.normal_quantile(inference.simultaneous(checks, POWER))
        reached: dict[str, float] = {}
        for limit, one in hardest:
            reach = max(map(abs, one.estimate().interval(level))) + luck * one.drift
            reached[limit] = max(reached.get(limit, 0), reach)
        return reached

    def _beyond(self, rate: float) -> dict[str, float]:
        return {
            limit: reach for limit, reach in self._reached(rate).items() if reach > getattr(self.settings.policy, limit)
        }

    def passes(self, rate: float) -> bool:
        """Whether a masker that misses this share in every group would probably pass; for 0, whether it would."""
        return any(self.compared.values()) and not self._beyond(rate)

    def loosened(self) -> dict[str, int]:
        """The limits that a perfect masker cannot meet, each with the least that it can, in whole points."""
        beyond = self._beyond(0) if any(self.compared.values()) else {}
        return {limit: math.ceil(reach * 100) for limit, reach in beyond.items()}

    def with_at_least(self, size: int) -> "AuditDesign":
        """Every group that is compared, or every group if none is, brought up to this size."""
        smallest = self.settings.min_group if any(self.compared.values()) else 0
        sizes = {by: [max(n, size) if n >= smallest else n for n in found] for by, found in self.sizes.items()}
        added = max(sum(sizes[by]) - sum(self.sizes[by]) for by in sizes)
        return replace(self, sizes=sizes, total=self.total + added)

    def for_a_perfect_masker(self) -> RequiredSize | None:
        """What it lacks to pass: nothing, more names, more templates or both. None if no size would do."""
        design, templates = self, None
        if self.settings.scope == "similar":
            # Against the luck of the templates, more names help only at the very margin.
            these = replace(self, settings=self.settings.model_copy(update={"scope": "these"}))
            roomy = self if these.passes(0) else self.with_at_least(_FEWEST_A_GROUP)
            enough = smallest_sufficient(
                self.templates, limits.TEMPLATES, lambda size: replace(roomy, templates=size).passes(0)
            )
            templates = enough if enough != self.templates else None
            design = replace(self, templates=templates or self.templates)
        if design.passes(0):
            return RequiredSize(None, templates)
        names = smallest_sufficient(
            self.settings.min_group, MOST_A_GROUP, lambda size: design.with_at_least(size).passes(0)
        )
        return RequiredSize(names, templates) if names else None


def good_rate(settings: Settings) -> float:
    """The miss rate of a masker that an audit should be large enough to pass: half the ceiling."""
    return settings.policy.max_fnr / 2


def per_group_needed(groups: Mapping[str, int], settings: Settings, per_name: int = 1) -> int:
    """`groups` has the number of groups in each grouping. More names do nothing for the luck of the templates, so
    that is left aside."""
    groups, these = groups or {NO_GROUPING: 1}, settings.model_copy(update={"scope": "these"})

    def enough(size: int) -> bool:
        sizes = {by: [size] * count for by, count in groups.items()}
        return AuditDesign(sizes, size * max(groups.values()), limits.TEMPLATES, per_name, these).passes(
            good_rate(these)
        )

    return smallest_sufficient(max(_FEWEST_A_GROUP, settings.min_group), MOST_A_GROUP, enough) or MOST_A_GROUP


def automatic_selection(table: CountTable, selection: Selection, settings: Settings) -> Selection:
    """With as many names a group as the policy needs, as far as that leaves fresh ones to follow the audit up.

    A built-in set that has too few also takes names with half as many bearers as it otherwise asks for.
    """
    everything = sampling.sample(table, selection.model_copy(update={"per_group": len(table.names)}))
    found = everything.names.table
    groups = {by: size for by in table.attributes if (size := found[by][found[by] != ""].nunique())}
    needed = per_group_needed(groups, settings, USUAL_PER_NAME)
    spare = round(_MOST_OF_A_TABLE * max(everything.kept["group"].value_counts(), default=0))
    if spare < needed and selection.min_count is None and table.recipe.min_count:
        return automatic_selection(
            table, selection.model_copy(update={"min_count": table.recipe.min_count // 2}), settings
        )
    size = min(needed, max(spare, table.recipe.per_group or _FEWEST_A_GROUP))
    return selection.model_copy(update={"per_group": size, "automatic": True})


def per_name_needed(names: NameSet, templates: int, settings: Settings) -> int | None:
    """The fewest templates a name that give the precision needed, or nearly all that these names can. None is all."""
    design = AuditDesign.of(names, templates, None, settings.model_copy(update={"scope": "these"}))
    if design.total * templates <= FEW_SENTENCES:
        return None
    fewest = 1 if names.unit == "person" else USUAL_PER_NAME
    # Every group should meet every template, as far as its size allows.
    smallest = min((sizes[0] for sizes in design.compared.values() if sizes), default=design.total)
    fewest = max(fewest, math.ceil(templates / smallest), FEW_SENTENCES // design.total)
    enough = replace(design, per_name=min(fewest, templates)).passes(good_rate(settings))
    per_name = fewest if enough else max(fewest, USUAL_PER_NAME)
    return per_name if per_name < templates else None
