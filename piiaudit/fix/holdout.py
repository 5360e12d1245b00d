"""The holdout: the names, and with the scope `similar` the messages, that are kept from the search for a validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit import sizing
from piiaudit.audit.design import AuditDesign, smallest_sufficient
from piiaudit.audit.plan import Plan, interleaved_order
from piiaudit.audit.setup import Settings
from piiaudit.corpus import seeded
from piiaudit.corpus.model import NO_GROUPING, NameSet, TemplateSet, group_of
from piiaudit.errors import InputError
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.fix.power import GroupSizes, group_sizes
from piiaudit.presentation.wording import count, plural

# The larger share is held back, because a search only ranks, while a validation must settle every limit.
_SHARE_HELD_BACK = 2 / 3
# A validation may be this many times the size that a good masker needs.
_LARGEST_MULTIPLE = 2
_MOST_HALVINGS = 3


@dataclass(frozen=True, eq=False)
class Holdout:
    """What a validation may be run on, and which part of the audit that leaves to the search."""

    settings: Settings
    # A flag for each row of the audit's names, and for each of its templates.
    names_searched: np.ndarray
    templates_searched: np.ndarray
    # The templates of the validation.
    templates: TemplateSet
    source: HoldoutSource
    # A row for each name or person that the search or an earlier attempt has had.
    used_names: pd.DataFrame
    earlier_attempts: int
    # The size of a group at which a good masker passes, and the largest that a validation may have.
    per_group_needed: int
    per_group_limit: int
    # The names of the largest validation. None if too few are left in a group that the audit compared.
    names: NameSet | None
    # The sizes of the groups in `names`. Without those, the audit's own.
    sizes: GroupSizes
    # Sentences that tell the user where the holdout came from, and what that costs.
    notes: tuple[str, ...]

    @property
    def message_count(self) -> int:
        return int(self.templates.clusters.max()) + 1

    def draw(self, per_group: int) -> NameSet | None:
        """Draw up to so many names a group. Return None if that leaves out a group that the audit compared."""
        names = self.source.draw(self.used_names, per_group, self.earlier_attempts)
        return names if _has_every_compared_group(names, self.source.audited, self.settings) else None


@dataclass(frozen=True, eq=False)
class _TemplateSplit:
    # A flag for each of the audit's templates.
    searched: np.ndarray
    for_validation: TemplateSet
    notes: tuple[str, ...] = ()


def make_holdout(
    plan: Plan,
    settings: Settings,
    source: HoldoutSource,
    earlier_names: Sequence[pd.DataFrame] = (),
    other_templates: TemplateSet | None = None,
) -> Holdout:
    """Set names and templates aside for a validation of a fix for this audit.

    `earlier_names` has the names of each earlier attempt. `other_templates` are those that the user brings.
    """
    groupings = settings.groupings or ()
    audited_sizes = group_sizes(plan.names, groupings)
    group_counts = {by: len(audited_sizes[by]) for by in groupings if audited_sizes[by]}
    needed = sizing.per_group_needed(group_counts, settings, plan.per_name)
    smallest_audited_groups = [min(audited_sizes[by].values()) for by in group_counts or [NO_GROUPING]]
    limit = max(_LARGEST_MULTIPLE * needed, *smallest_audited_groups)

    # Earlier attempts play no part in the split, or a later one could be validated on names that the first searched.
    source, names = _draw_enough(source, plan.names.table, limit, settings, attempt=0)
    if source.is_other_source:
        held_back = np.zeros(len(plan.names.table), bool)
    else:
        held_back = _rows_to_hold_back(plan, settings, names, needed)
    if held_back.all():
        raise InputError(f"This audit has too few {plural(plan.names.unit)} to search and prove a fix on. Bring more.")

    used_names = pd.concat([plan.names.table[~held_back], *earlier_names], ignore_index=True)
    if earlier_names or held_back.any():
        source, names = _draw_enough(source, used_names, limit, settings, attempt=len(earlier_names))
    if not _has_every_compared_group(names, plan, settings):
        names = None

    split = _split_templates(plan, settings, other_templates, is_retry=bool(earlier_names))
    return Holdout(
        settings=settings,
        names_searched=~held_back,
        templates_searched=split.searched,
        templates=split.for_validation,
        source=source,
        used_names=used_names,
        earlier_attempts=len(earlier_names),
        per_group_needed=needed,
        per_group_limit=limit,
        names=names,
        sizes=group_sizes(names, groupings) if names else audited_sizes,
        notes=(*_notes_on_names(plan, held_back, source), *split.notes),
    )


def _has_every_compared_group(names: NameSet | None, audited: Plan, settings: Settings) -> bool:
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


def _draw_enough(
    source: HoldoutSource, used_names: pd.DataFrame, per_group: int, settings: Settings, *, attempt: int
) -> tuple[HoldoutSource, NameSet | None]:
    """Draw unused names, and return them with their source. A built-in table that runs short gives rarer ones too."""
    names = source.draw(used_names, per_group, attempt)
    for _ in range(_MOST_HALVINGS):
        if names and _lets_a_very_good_masker_pass(names, source.audited, settings):
            break
        rarer = source.with_rarer_names()
        if rarer is None:
            break
        source = rarer
        names = source.draw(used_names, per_group, attempt)
    return source, names


def _for_these_templates(settings: Settings) -> Settings:
    """Leave the uncertainty across messages out of a sizing, since more names would not reduce it."""
    return settings.model_copy(update={"scope": "these"})


def _lets_a_very_good_masker_pass(names: NameSet, plan: Plan, settings: Settings) -> bool:
    settings = _for_these_templates(settings)
    design = AuditDesign.of(names, plan.template_count, plan.per_name, settings)
    return design.passes(sizing.target_miss_rate(settings) / 2)


def _per_group_for_a_perfect_masker(plan: Plan, settings: Settings, at_most: int) -> int:
    """Return the smallest size of the groups at which a masker that misses nothing passes."""
    design = AuditDesign.of(plan.names, plan.template_count, plan.per_name, _for_these_templates(settings))
    most_groups = max(1, *map(len, design.sizes.values()))

    def passes(per_group: int) -> bool:
        sizes = {by: [per_group] * len(groups) for by, groups in design.sizes.items()}
        return replace(design, sizes=sizes, total=per_group * most_groups).passes(0)

    return smallest_sufficient(settings.min_group, at_most, passes) or at_most


def _rows_to_hold_back(plan: Plan, settings: Settings, unused: NameSet | None, needed: int) -> np.ndarray:
    """Flag audited names for the validation, in each group that has too few unused ones.

    They are the last of their group in an order that keeps all groups in proportion.
    """
    groupings = settings.groupings or ()
    unused_sizes = group_sizes(unused, groupings) if unused else {}
    bare_minimum = _per_group_for_a_perfect_masker(plan, settings, at_most=needed)
    order = interleaved_order(plan.names, plan.setup.selection.seed)

    held_back = np.zeros(len(plan.names.table), bool)
    for by, groups in group_sizes(plan.names, groupings).items():
        group_in_order = group_of(plan.names.table, by).to_numpy()[order]
        for group, size in groups.items():
            quota = math.floor(size * _SHARE_HELD_BACK)
            if size >= settings.min_group:  # a group that was compared must be large enough to be compared again
                quota = max(quota, settings.min_group)
            unused_count = unused_sizes.get(by, {}).get(group, 0)
            if unused_count >= min(quota, bare_minimum) and unused_count >= min(size / 4, needed):
                continue
            rows = order[group_in_order == group]
            shortfall = max(0, quota - int(held_back[rows].sum()))
            last_first = rows[~held_back[rows]][::-1]
            held_back[last_first[:shortfall]] = True
    return held_back


def _notes_on_names(plan: Plan, held_back: np.ndarray, source: HoldoutSource) -> list[str]:
    unit = plan.names.unit
    units = plural(unit)
    notes = []
    if held_back.any():
        if source.pool is None:
            cause = f"The file {plan.names.title} was not at hand, to look for unused {units} in it"
        else:
            cause = f"Too few {units} were unused"
        notes.append(
            f"{cause}, so {held_back.sum():,} of the audit's {count(len(held_back), unit)} were held back from the "
            f"search, for the proof. That has a cost: the search saw only {(~held_back).sum():,}, so its estimates are "
            f"rougher, and a smaller proof ends more often in “not enough evidence”. Further {units} would avoid both."
        )
    if source.halvings:
        notes.append(
            f"Too few equally common names were unused, so the fresh ones have {source.selection.min_count:,} bearers "
            f"or more, where the audit's had {source.audited_min_count:,}. Rarer names are usually missed more often."
        )
    if source.is_other_source:
        notes.append(f"The fresh {units} come from another source than the audit's, and the verdict is for that.")
    return notes


def _split_templates(
    plan: Plan, settings: Settings, other_templates: TemplateSet | None, *, is_retry: bool
) -> _TemplateSplit:
    """Decide which of the audit's templates the search may use, and which templates the validation gets."""
    if other_templates is not None:
        return _validate_on_other_templates(plan, other_templates)
    if settings.scope == "these":
        return _TemplateSplit(np.ones(plan.template_count, bool), plan.templates)
    return _hold_back_messages(plan, is_retry=is_retry)


def _validate_on_other_templates(plan: Plan, other_templates: TemplateSet) -> _TemplateSplit:
    audited = set(plan.templates.templates)
    unseen = tuple(template for template in other_templates.templates if template not in audited)
    title = other_templates.title
    if not unseen:
        raise InputError(f"The audit has every template of {title} already. Bring other messages.")
    note = f"The proof has {count(len(unseen), 'template')} from {title}, which the search did not use."
    return _TemplateSplit(np.ones(plan.template_count, bool), replace(other_templates, templates=unseen), (note,))


def _hold_back_messages(plan: Plan, *, is_retry: bool) -> _TemplateSplit:
    """Give every third message to the search, with all its templates, and the others to the validation."""
    if plan.message_count < 2:
        raise InputError("One message cannot serve both a search and a proof on other messages. Bring more.")
    templates = plan.templates.templates
    message_of_template = plan.templates.clusters
    _, first_templates = np.unique(message_of_template, return_index=True)

    def by_kind_then_at_random(message: int) -> tuple:
        position = first_templates[message]
        template = templates[position]
        return template.language, template.kinds, seeded.number(plan.setup.selection.seed, str(position))

    # In order of their kind, so that both sides get every kind of text.
    messages = sorted(range(len(first_templates)), key=by_kind_then_at_random)
    stride = round(1 / (1 - _SHARE_HELD_BACK))
    searched = np.isin(message_of_template, messages[::stride])
    held_back = tuple(template for template, is_searched in zip(templates, searched, strict=True) if not is_searched)
    note = (
        f"The verdict is to speak for similar text, so the search used {count(int(searched.sum()), 'template')}, and "
        f"the proof has the other {len(held_back):,}, from other messages. Fewer messages give wider intervals."
    )
    if is_retry:
        note += " Earlier attempts had those same messages."
    return _TemplateSplit(searched, replace(plan.templates, templates=held_back), (note,))
