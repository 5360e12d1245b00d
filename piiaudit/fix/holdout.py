"""The holdout: the part of an audit, or of its source, that is kept from the search for a validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.audit import sizing
from piiaudit.audit.design import AuditDesign
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings
from piiaudit.audit.tested_shares import knows_share_tested, shares_tested
from piiaudit.corpus import seeded
from piiaudit.corpus.model import NO_GROUPING, TESTED_SHARE, NameSet, TemplateSet, group_of
from piiaudit.fix.estimates import ValidationSize, group_sizes
from piiaudit.stats.spread import FinitePopulation

# The larger share is held back, because a search only ranks, while a validation must settle every limit.
SHARE_HELD_BACK = 2 / 3
# An audit with fewer messages has too few to share out, so a model is trained on none of them.
FEWEST_MESSAGES_TO_LEARN_FROM = 12
# The more of a closed list is tested, the less is left to chance. So a short one may give up more to the validation.
_SHARES_OF_A_CLOSED_LIST = (SHARE_HELD_BACK, 3 / 4, 5 / 6, 9 / 10)
# It is to let a recipe pass that has the first of these shares of the ceiling as its miss rate, or else the next.
_GOALS = (1 / 4, 1 / 10)
# A validation may be this many times the size that a good masker needs.
_LARGEST_MULTIPLE = 2
# A trained model misses far less than a good masker, is slow to run, and may not learn the validation's names.
_SHARE_FOR_A_TRAINED_MODEL = 1 / 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Holdout:
    """What a validation may be run on, and which part of the audit that leaves to the search."""

    audited: Plan
    # Those of the validation. The list is closed in them only if the holdout is a fair sample of it.
    settings: Settings
    # A flag for each row of the audit's names, and for each of its templates or real messages.
    names_searched: np.ndarray
    templates_searched: np.ndarray
    # The names of the largest validation. None if too few are left in a group that the audit compared.
    names: NameSet | None
    # Its templates or real messages, and how many of them each name meets.
    templates: TemplateSet
    per_name: float
    # The size of a group at which a good masker passes, and the largest that a validation may have.
    per_group_needed: int
    per_group_limit: int
    # A short closed list can pass only with all of `names`, so no smaller validation is considered.
    is_needed_whole: bool
    # Sentences that tell the user where the holdout came from, and what that costs.
    notes: tuple[str, ...]
    # How many validations had taken their names when this was set aside.
    attempts_before: int = 0
    # Flags like those for the search, if a part of the audit is set aside for training a model.
    names_learned: np.ndarray | None = None
    templates_learned: np.ndarray | None = None

    @property
    def is_for_training(self) -> bool:
        """Whether a part is set aside for training. A validation then has one of the two sizes named above."""
        return self.templates_learned is not None

    @cached_property
    def largest(self) -> ValidationSize:
        """The size of the largest validation. Without names for one, the audit's own stand in."""
        size = self.size_with(self.names or self.audited.names, self.per_name)
        if self.names is None or not self.settings.closed_list:
            return size
        cases_tested = 1.0 if self.audited.as_written else self.per_name / len(self.templates.templates)
        population = FinitePopulation(
            people_tested=float(shares_tested(self.names.table, self.names.unit).mean()),
            cases_tested=cases_tested if self.settings.scope == "these" else 0.0,
            cases_each=self.per_name,
        )
        return replace(size, population=population) if population.people_tested else size

    def size_with(self, names: NameSet, per_name: float) -> ValidationSize:
        """Return the size of a validation on these names, as an open list."""
        return ValidationSize(group_sizes(names, self.settings.groupings or ()), self._message_count, per_name)

    @cached_property
    def _message_count(self) -> int:
        return int(self.templates.clusters.max()) + 1


def messages_by_kind(plan: Plan) -> list[int]:
    """Return the numbers of the audit's messages in an order from which even steps take every kind of text."""
    templates = plan.templates.templates
    _, first_templates = np.unique(plan.templates.clusters, return_index=True)

    def by_kind_then_at_random(message: int) -> tuple:
        position = first_templates[message]
        template = templates[position]
        return template.language, template.kinds, seeded.number(plan.setup.selection.seed, str(position))

    return sorted(range(len(first_templates)), key=by_kind_then_at_random)


def group_size_range(plan: Plan, settings: Settings, per_name: int, *, for_training: bool = False) -> tuple[int, int]:
    """Return the size of a group at which a good masker passes, and the largest that a validation may have."""
    groupings = settings.groupings or ()
    audited_sizes = group_sizes(plan.names, groupings)
    group_counts = {by: len(audited_sizes[by]) for by in groupings if audited_sizes[by]}
    needed = sizing.per_group_needed(group_counts, settings, per_name)
    if for_training:
        needed = max(settings.min_group, round(needed * _SHARE_FOR_A_TRAINED_MODEL))
    smallest_audited_groups = [min(audited_sizes[by].values()) for by in group_counts or [NO_GROUPING]]
    return needed, max(_LARGEST_MULTIPLE * needed, *smallest_audited_groups)


def has_every_compared_group(names: NameSet | None, audited: Plan, settings: Settings) -> bool:
    """A validation must not pass because the group that was served worst is missing from it."""
    if names is None:
        return False
    groupings = settings.groupings or ()
    sizes = group_sizes(names, groupings)
    for by, audited_groups in group_sizes(audited.names, groupings).items():
        for group, audited_size in audited_groups.items():
            if audited_size >= settings.min_group and sizes[by].get(group, 0) < settings.min_group:
                return False
    return True


def by_names_alone(settings: Settings) -> Settings:
    """Return the settings for a sizing that leaves out the luck of the messages, and any gain from a closed list."""
    return settings.model_copy(update={"scope": "these", "closed_list": False})


def lets_a_very_good_masker_pass(names: NameSet | None, plan: Plan, settings: Settings) -> bool:
    """Say whether these names are enough for that as an open list."""
    if names is None:
        return False
    design = AuditDesign.of(names, plan.template_count, plan.per_name, by_names_alone(settings), plan.as_written)
    return design.passes(sizing.target_miss_rate(settings) / 2)


def closed_list_split(
    designs_at: Callable[[float], Sequence[AuditDesign]], settings: Settings
) -> tuple[float, AuditDesign] | None:
    """Return the share of a short closed list to hold back, and the validation's design.

    `designs_at` gives the designs that a share allows, smallest first. The smallest share that lets a good recipe pass
    is taken, and else the largest. Returns None if even a perfect recipe could not pass with that.
    """
    options = [(share, design) for share in _SHARES_OF_A_CLOSED_LIST for design in designs_at(share)]
    for goal in _GOALS:
        for share, design in options:
            if design.passes(goal * settings.policy.max_fnr):
                return share, design
    return options[-1] if options and options[-1][1].passes(0) else None


def as_sample_of_list(drawn: NameSet, audited: Plan, groupings: Sequence[str]) -> NameSet:
    """Note what share of the audit's list these names are, which decides how far closing it narrows the intervals.

    The searched names count as untested. Each row gets the smallest share that any of its groups has.
    """
    table = audited.names.table
    if not knows_share_tested(audited.names, audited.as_written):
        return replace(drawn, table=drawn.table.assign(**{TESTED_SHARE: 0.0}))
    with np.errstate(divide="ignore"):  # a row whose share is unknown stands for endless others
        stands_for = pd.Series(1 / shares_tested(table, audited.names.unit), table.index)
    shares = []
    for by in groupings or [NO_GROUPING]:
        listed = stands_for.groupby(group_of(table, by)).sum()
        groups = group_of(drawn.table, by)
        shares.append(groups.map(groups.value_counts() / listed).astype(float).fillna(0))
    if drawn.unit == "person":
        shares.append(1 / drawn.table["weight"])
    return replace(drawn, table=drawn.table.assign(**{TESTED_SHARE: np.min(shares, axis=0).clip(0, 1)}))


def closed_list_note(unit_plural: str) -> str:
    """Say what a validation means for a closed list."""
    return (
        f"The list is closed. The validation's {unit_plural} are a sample of it, and those that the search saw count "
        "as untested, since they were used to choose the recipe. So the rates are not exact."
    )
