"""The holdout of an audit of templates: unused or held-back names and, with the scope `similar`, other templates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.design import AuditDesign, smallest_sufficient
from piiaudit.audit.plan import Plan, interleaved_order
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import NameSet, TemplateSet, group_of
from piiaudit.errors import InputError
from piiaudit.fix.estimates import group_sizes
from piiaudit.fix.holdout import (
    FEWEST_MESSAGES_TO_LEARN_FROM,
    SHARE_HELD_BACK,
    Holdout,
    as_sample_of_list,
    by_names_alone,
    closed_list_note,
    closed_list_split,
    group_size_range,
    has_every_compared_group,
    lets_a_very_good_masker_pass,
    messages_by_kind,
)
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.presentation.wording import count, plural

_MOST_HALVINGS = 3
# A short closed list may give each name this many times the audit's templates, since it has no more names.
_MORE_TEMPLATES_A_NAME = (1, 2, 4, 8)

# Given how many of a group the audit has and how many are unused, says how many of the audit's to hold back.
_Quota = Callable[[int, int], int]


@dataclass(frozen=True, eq=False, kw_only=True)
class TemplateHoldout(Holdout):
    """The names and templates that a validation may have, and where its names are drawn from."""

    source: HoldoutSource
    # A row for each name or person that the search or an earlier attempt has had.
    used_names: pd.DataFrame
    earlier_attempts: int

    def draw(self, per_group: int) -> NameSet | None:
        """Draw up to so many names a group. Return None if that leaves out a group that the audit compared."""
        names = _draw(self.source, self.used_names, per_group, self.earlier_attempts)
        return names if has_every_compared_group(names, self.audited, self.settings) else None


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
    *,
    for_training: bool = False,
) -> TemplateHoldout:
    """Set names and templates aside for a validation of a fix for this audit.

    `earlier_names` has the names of each earlier attempt. `other_templates` are those that the user brings.
    """
    needed, limit = group_size_range(plan, settings, plan.per_name, for_training=for_training)
    split = _split_templates(plan, settings, other_templates, is_retry=bool(earlier_names), for_training=for_training)
    template_count = len(split.for_validation.templates)
    per_name = template_count if plan.crossed else min(plan.per_name, template_count)
    list_notes = _notes_on_closed_list(source, settings)

    # Earlier attempts play no part in the split, or a later one could be validated on names that the first searched.
    source, unused = _draw_enough(source, plan.names.table, limit, settings, attempt=0)
    if source.is_other_source:
        settings = settings.model_copy(update={"closed_list": False})
        held_back = np.zeros(len(plan.names.table), bool)
    else:
        held_back = _rows_to_hold_back(plan, settings, unused, _usual_quota(plan, settings, needed))

    def names_after(rows: np.ndarray) -> NameSet | None:
        return _draw(source, plan.names.table[~rows], limit, attempt=0)

    def designs_at(share: float) -> list[AuditDesign]:
        rows = _rows_to_hold_back(plan, settings, unused, _quota_of_list(share, settings))
        return [] if rows.all() else _designs(names_after(rows), template_count, per_name, settings)

    is_short_closed_list = settings.closed_list and not lets_a_very_good_masker_pass(
        names_after(held_back), plan, settings
    )
    closed_split = closed_list_split(designs_at, settings) if is_short_closed_list else None
    if closed_split:
        share, design = closed_split
        held_back = _rows_to_hold_back(plan, settings, unused, _quota_of_list(share, settings))
        per_name = design.per_name
    if held_back.all():
        raise InputError(
            f"This audit has too few {plural(plan.names.unit)} to search and validate a fix on. Bring more."
        )

    used_names = pd.concat([plan.names.table[~held_back], *earlier_names], ignore_index=True)
    names = unused
    if earlier_names or held_back.any():
        source, names = _draw_enough(source, used_names, limit, settings, attempt=len(earlier_names))
    return TemplateHoldout(
        audited=plan,
        settings=settings,
        names_searched=~held_back,
        templates_searched=split.searched,
        names=names if has_every_compared_group(names, plan, settings) else None,
        templates=split.for_validation,
        per_name=per_name,
        per_group_needed=needed,
        per_group_limit=limit,
        is_needed_whole=is_short_closed_list,
        notes=(*_notes_on_names(plan, held_back, source, settings), *list_notes, *split.notes),
        source=source,
        used_names=used_names,
        earlier_attempts=len(earlier_names),
    )


def _designs(names: NameSet | None, template_count: int, per_name: int, settings: Settings) -> list[AuditDesign]:
    """Return the designs of a validation on these names, with more and more templates for each."""
    if names is None:
        return []
    sizes = dict.fromkeys(min(per_name * factor, template_count) for factor in _MORE_TEMPLATES_A_NAME)
    return [AuditDesign.of(names, template_count, size, settings) for size in sizes]


def _draw(source: HoldoutSource, used_names: pd.DataFrame, per_group: int, attempt: int) -> NameSet | None:
    names = source.draw(used_names, per_group, attempt)
    if names is None or source.is_other_source:
        return names
    return as_sample_of_list(names, source.audited, source.groupings)


def _draw_enough(
    source: HoldoutSource, used_names: pd.DataFrame, per_group: int, settings: Settings, *, attempt: int
) -> tuple[HoldoutSource, NameSet | None]:
    """Draw unused names, and return them with their source. A built-in table that runs short gives rarer ones too."""
    names = _draw(source, used_names, per_group, attempt)
    for _ in range(_MOST_HALVINGS):
        if lets_a_very_good_masker_pass(names, source.audited, settings):
            break
        rarer = source.with_rarer_names()
        if rarer is None:
            break
        source = rarer
        names = _draw(source, used_names, per_group, attempt)
    return source, names


def _per_group_for_a_perfect_masker(plan: Plan, settings: Settings, at_most: int) -> int:
    """Return the smallest size of the groups at which a masker that misses nothing passes."""
    design = AuditDesign.of(plan.names, plan.template_count, plan.per_name, by_names_alone(settings))
    most_groups = max(1, *map(len, design.sizes.values()))

    def passes(per_group: int) -> bool:
        sizes = {by: [per_group] * len(groups) for by, groups in design.sizes.items()}
        return replace(design, sizes=sizes, total=per_group * most_groups).passes(0)

    return smallest_sufficient(settings.min_group, at_most, passes) or at_most


def _usual_quota(plan: Plan, settings: Settings, needed: int) -> _Quota:
    """Hold back two thirds of each group that has too few unused names."""
    bare_minimum = _per_group_for_a_perfect_masker(plan, settings, at_most=needed)

    def quota(audited: int, unused: int) -> int:
        held_back = math.floor(audited * SHARE_HELD_BACK)
        if audited >= settings.min_group:  # a group that was compared must be large enough to be compared again
            held_back = max(held_back, settings.min_group)
        has_enough_unused = unused >= min(held_back, bare_minimum) and unused >= min(audited / 4, needed)
        return 0 if has_enough_unused else held_back

    return quota


def _quota_of_list(share: float, settings: Settings) -> _Quota:
    """Hold back as many as make this share of each group on the list, together with its unused names."""

    def quota(audited: int, unused: int) -> int:
        wanted = math.floor((audited + unused) * share)
        if audited >= settings.min_group:
            wanted = max(wanted, settings.min_group)
        return wanted - unused

    return quota


def _rows_to_hold_back(plan: Plan, settings: Settings, unused: NameSet | None, quota: _Quota) -> np.ndarray:
    """Flag audited names for the validation: the last of their group, in an order that keeps all in proportion."""
    groupings = settings.groupings or ()
    unused_sizes = group_sizes(unused, groupings) if unused else {}
    order = interleaved_order(plan.names, plan.setup.selection.seed)

    held_back = np.zeros(len(plan.names.table), bool)
    for by, groups in group_sizes(plan.names, groupings).items():
        group_in_order = group_of(plan.names.table, by).to_numpy()[order]
        for group, size in groups.items():
            rows = order[group_in_order == group]
            wanted = quota(size, unused_sizes.get(by, {}).get(group, 0))
            shortfall = max(0, wanted - int(held_back[rows].sum()))
            last_first = rows[~held_back[rows]][::-1]
            held_back[last_first[:shortfall]] = True
    return held_back


def _notes_on_closed_list(source: HoldoutSource, settings: Settings) -> list[str]:
    units = plural(source.audited.names.unit)
    if not settings.closed_list:
        return []
    if source.is_other_source:
        return [f"The validation's {units} are not a sample of the closed list, so it is judged as an open one."]
    return [closed_list_note(units)]


def _notes_on_names(plan: Plan, held_back: np.ndarray, source: HoldoutSource, settings: Settings) -> list[str]:
    unit = plan.names.unit
    units = plural(unit)
    notes = []
    if held_back.any():
        if source.pool is None:
            cause = f"The file {plan.names.title} was not at hand, to look for unused {units} in it"
        else:
            cause = f"Too few {units} were unused"
        remedy = "" if settings.closed_list else f" Further {units} would avoid both."
        notes.append(
            f"{cause}, so {held_back.sum():,} of the audit's {count(len(held_back), unit)} were held back from the "
            f"search, for the validation. That has a cost: the search saw only {(~held_back).sum():,}, so its "
            f"estimates are rougher, and a smaller validation ends more often in “not enough evidence”.{remedy}"
        )
    if source.halvings:
        notes.append(
            "Too few equally common names were unused, so the fresh names are rarer. Each belongs to at least "
            f"{source.selection.min_count:,} people, where the audit's belonged to at least "
            f"{source.audited_min_count:,}. Rarer names are usually missed more often."
        )
    if source.is_other_source:
        notes.append(f"The fresh {units} come from another source than the audit's, and the verdict is for that.")
    return notes


def _split_templates(
    plan: Plan, settings: Settings, other_templates: TemplateSet | None, *, is_retry: bool, for_training: bool
) -> _TemplateSplit:
    """Decide which of the audit's templates the search may use, and which templates the validation gets."""
    if other_templates is not None:
        return _validate_on_other_templates(plan, other_templates)
    if for_training and plan.message_count >= FEWEST_MESSAGES_TO_LEARN_FROM:
        return _hold_back_messages(plan, "A model must be validated on text that it has not learned", is_retry=is_retry)
    if settings.scope == "these":
        return _TemplateSplit(np.ones(plan.template_count, bool), plan.templates)
    return _hold_back_messages(plan, "The verdict is to apply to similar text", is_retry=is_retry)


def _validate_on_other_templates(plan: Plan, other_templates: TemplateSet) -> _TemplateSplit:
    audited = set(plan.templates.templates)
    unseen = tuple(template for template in other_templates.templates if template not in audited)
    title = other_templates.title
    if not unseen:
        raise InputError(f"The audit has every template of {title} already. Bring other messages.")
    note = f"The validation has {count(len(unseen), 'template')} from {title}, which the search did not use."
    return _TemplateSplit(np.ones(plan.template_count, bool), replace(other_templates, templates=unseen), (note,))


def _hold_back_messages(plan: Plan, reason: str, *, is_retry: bool) -> _TemplateSplit:
    """Give every third message to the search, with all its templates, and the others to the validation."""
    if plan.message_count < 2:
        raise InputError("One message cannot serve both a search and a validation on other messages. Bring more.")
    templates = plan.templates.templates
    stride = round(1 / (1 - SHARE_HELD_BACK))
    searched = np.isin(plan.templates.clusters, messages_by_kind(plan)[::stride])
    held_back = tuple(template for template, is_searched in zip(templates, searched, strict=True) if not is_searched)
    note = (
        f"{reason}. So the validation has {len(held_back):,} of the {count(len(templates), 'template')}, from messages "
        "that were held back. Fewer messages give wider intervals."
    )
    if is_retry:
        note += " Earlier attempts had those same messages."
    return _TemplateSplit(searched, replace(plan.templates, templates=held_back), (note,))
