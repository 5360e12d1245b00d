"""What is kept from the search for the proof: fresh names, and with scope `similar` fresh messages."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan, interleaved
from piiaudit.audit.setup import Settings
from piiaudit.audit.sizing import smallest_sufficient
from piiaudit.corpus import seeded
from piiaudit.corpus.model import NO_GROUPING, NameSet, TemplateSet, group_of
from piiaudit.errors import InputError
from piiaudit.fix.holdout_names import HoldoutSource
from piiaudit.fix.power import Sizes, sizes_of
from piiaudit.presentation.wording import count, plural

# A search only ranks, while a proof must settle every limit.
_HELD_BACK = 2 / 3
# A proof may be this many times the size that a good masker needs.
_LARGEST = 2
_MOST_HALVINGS = 3


@dataclass(frozen=True, eq=False)
class Holdout:
    settings: Settings
    # For each row of the audit's names, and for each of its templates.
    names_searched: np.ndarray
    templates_searched: np.ndarray
    templates: TemplateSet
    fresh: HoldoutSource
    # Up to so many fresh names a group. None if that leaves out a group that the audit compared.
    draw: Callable[[int], NameSet | None]
    # A group's size for a good masker to pass, and the largest that a proof may have.
    needed: int
    largest: int
    most: NameSet | None
    # Those of `most`; without it, the audit's own.
    sizes: Sizes
    notes: tuple[str, ...]

    @property
    def messages(self) -> int:
        return int(self.templates.clusters.max()) + 1


def make_holdout(
    plan: Plan,
    settings: Settings,
    fresh: HoldoutSource,
    used: Sequence[pd.DataFrame] = (),
    texts: TemplateSet | None = None,
) -> Holdout:
    """`used` has the names of each earlier attempt. `texts` are other templates that the user brings."""
    groupings = settings.groupings or ()
    table, audited = plan.names.table, sizes_of(plan.names, groupings)
    groups = {by: len(audited[by]) for by in groupings if audited[by]}
    needed = sizing.per_group_needed(groups, settings, plan.per_name)
    largest = max(_LARGEST * needed, *(min(audited[by].values()) for by in groups or [NO_GROUPING]))

    # Earlier attempts play no part in the split, or a later one could be proved on names that the first had searched.
    first, unused = _enough(fresh, table, largest, plan, settings)
    held = _held_back(plan, settings, audited, sizes_of(unused, groupings) if unused else {}, needed, fresh)
    if held.all():
        raise InputError(f"This audit has too few {plural(plan.names.unit)} to search and prove a fix on. Bring more.")
    seen = pd.concat([table[~held], *used], ignore_index=True)
    fresh, most = _enough(first, seen, largest, plan, settings, len(used)) if used or held.any() else (first, unused)

    def whole(names: NameSet | None) -> NameSet | None:
        sizes = sizes_of(names, groupings) if names else {}
        return names if names and _covers(sizes, audited, settings.min_group) else None

    searched, templates, said = _messages(plan, settings, texts, again=bool(used))
    most = whole(most)
    return Holdout(
        settings,
        ~held,
        searched,
        templates,
        fresh,
        lambda size: whole(fresh.draw(seen, size, len(used))),
        needed,
        largest,
        most,
        sizes_of(most, groupings) if most else audited,
        (*_about_names(plan, held, fresh), *said),
    )


def _covers(sizes: Sizes, audited: Sizes, min_group: int) -> bool:
    """A proof must not pass because the group that was served worst is missing from it."""
    compared = ((by, group) for by, groups in audited.items() for group, size in groups.items() if size >= min_group)
    return all(sizes[by].get(group, 0) >= min_group for by, group in compared)


def _enough(
    fresh: HoldoutSource, seen: pd.DataFrame, size: int, plan: Plan, settings: Settings, attempt: int = 0
) -> tuple[HoldoutSource, NameSet | None]:
    """A built-in table that has too few common names left gives rarer ones too."""
    these = settings.model_copy(update={"scope": "these"})
    names = fresh.draw(seen, size, attempt)
    for _ in range(_MOST_HALVINGS):
        design = names and sizing.AuditDesign.of(names, plan.template_count, plan.per_name, these)
        if (design and design.passes(sizing.good_rate(these) / 2)) or (rarer := fresh.rarer()) is None:
            break
        fresh, names = rarer, rarer.draw(seen, size, attempt)
    return fresh, names


def _held_back(
    plan: Plan, settings: Settings, audited: Sizes, unused: Sizes, needed: int, fresh: HoldoutSource
) -> np.ndarray:
    """Of each group that has too few unused names, the last in an order that keeps all groups in proportion."""
    held = np.zeros(len(plan.names.table), bool)
    if fresh.other:
        return held
    these = settings.model_copy(update={"scope": "these"})
    design = sizing.AuditDesign.of(plan.names, plan.template_count, plan.per_name, these)

    def lets_a_perfect_one_pass(size: int) -> bool:
        sizes = {by: [size] * len(found) for by, found in design.sizes.items()}
        return replace(design, sizes=sizes, total=size * max(1, *map(len, sizes.values()))).passes(0)

    fewest = smallest_sufficient(settings.min_group, needed, lets_a_perfect_one_pass) or needed
    order = interleaved(plan.names, plan.setup.selection.seed)
    for by, groups in audited.items():
        in_order = group_of(plan.names.table, by).to_numpy()[order]
        for group, size in groups.items():
            have, share = unused.get(by, {}).get(group, 0), math.floor(size * _HELD_BACK)
            # A group that was compared must be large enough to be compared again.
            share = max(share, settings.min_group) if size >= settings.min_group else share
            if have < min(share, fewest) or have < min(size / 4, needed):
                rows = order[in_order == group]
                more = max(0, share - int(held[rows].sum()))
                held[rows[~held[rows]][::-1][:more]] = True
    return held


def _about_names(plan: Plan, held: np.ndarray, fresh: HoldoutSource) -> list[str]:
    unit, said = plan.names.unit, []
    if held.any():
        cause = (
            f"Too few {plural(unit)} were unused"
            if fresh.at_hand
            else f"The file {plan.names.title} was not at hand, to look for unused {plural(unit)} in it"
        )
        said.append(
            f"{cause}, so {held.sum():,} of the audit's {count(len(held), unit)} were held back from the search, "
            f"for the proof. That has a cost: the search saw only {(~held).sum():,}, so its estimates are rougher, and "
            f"a smaller proof ends more often in “not enough evidence”. Further {plural(unit)} would avoid both."
        )
    if fresh.halvings:
        said.append(
            f"Too few equally common names were unused, so the fresh ones have {fresh.selection.min_count:,} bearers "
            f"or more, where the audit's had {fresh.audited_min_count:,}. Rarer names are usually missed more often."
        )
    if fresh.other:
        said.append(f"The fresh {plural(unit)} come from another source than the audit's, and the verdict is for that.")
    return said


def _messages(
    plan: Plan, settings: Settings, texts: TemplateSet | None, *, again: bool
) -> tuple[np.ndarray, TemplateSet, list[str]]:
    """Which templates the search may use, and those for the proof."""
    own, searched = plan.templates, np.ones(plan.template_count, bool)
    if texts is not None:
        seen = set(own.templates)
        if not (others := tuple(template for template in texts.templates if template not in seen)):
            raise InputError(f"The audit has every template of {texts.title} already. Bring other messages.")
        said = f"The proof has {count(len(others), 'template')} from {texts.title}, which the search did not use."
        return searched, replace(texts, templates=others), [said]
    if settings.scope == "these":
        return searched, own, []
    if plan.message_count < 2:
        raise InputError("One message cannot serve both a search and a proof on other messages. Bring more.")
    firsts = np.unique(own.clusters, return_index=True)[1]
    seed = plan.setup.selection.seed
    # In order of their kind, so that both sides get every kind of text.
    keys = [(one.language, one.kinds, seeded.number(seed, str(at))) for at in firsts for one in [own.templates[at]]]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    searched = np.isin(own.clusters, order[:: round(1 / (1 - _HELD_BACK))])
    others = tuple(template for template, seen in zip(own.templates, searched, strict=True) if not seen)
    said = (
        f"The verdict is to speak for similar text, so the search used {count(int(searched.sum()), 'template')}, and "
        f"the proof has the other {len(others):,}, from other messages. Fewer messages give wider intervals."
    )
    said += " Earlier attempts had those same messages." * again
    return searched, replace(own, templates=others), [said]
