"""This module chooses how many names, and how many templates a name, an audit needs for its policy."""

import math
from collections.abc import Mapping
from dataclasses import replace

from piiaudit import limits
from piiaudit.audit.design import FEWEST_A_GROUP, MOST_A_GROUP, AuditDesign, smallest_sufficient
from piiaudit.audit.setup import Settings
from piiaudit.corpus import sampling
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NO_GROUPING, NameSet, Selection, TemplateSet

# An audit takes at most this share of a group's names, which leaves some for a follow-up.
_MOST_OF_A_TABLE = 0.6
# With fewer templates than this a name's own rate is little more than a yes or no.
USUAL_PER_NAME = 4
# Running fewer sentences than this would save only seconds.
FEW_SENTENCES = 5_000
# That holds for sentences of up to this many characters.
_SHORT_SENTENCE = 160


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

    return smallest_sufficient(max(FEWEST_A_GROUP, settings.min_group), MOST_A_GROUP, enough) or MOST_A_GROUP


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
    size = min(needed, max(available, table.sampling_defaults.per_group or FEWEST_A_GROUP))
    return selection.model_copy(update={"per_group": size, "automatic": True})


def few_sentences_of(templates: TemplateSet) -> int:
    """Return how many sentences of these templates take only seconds to run. Long ones take longer."""
    characters = sum(len(part) for template in templates.templates for part in template.parts)
    mean_length = characters / len(templates.templates)
    return round(FEW_SENTENCES * _SHORT_SENTENCE / max(mean_length, _SHORT_SENTENCE))


def per_name_needed(names: NameSet, template_set: TemplateSet, settings: Settings) -> int | None:
    """Return the fewest templates a name that give the precision needed, or nearly all that these names can give.

    Returns None if each name should meet every template.
    """
    templates = len(template_set.templates)
    few_sentences = few_sentences_of(template_set)
    design = AuditDesign.of(names, templates, None, settings.model_copy(update={"scope": "these"}))
    if design.total * templates <= few_sentences:
        return None
    fewest = 1 if names.unit == "person" else USUAL_PER_NAME
    # Every group should meet every template, as far as its size allows.
    smallest_group = min((sizes[0] for sizes in design.compared.values() if sizes), default=design.total)
    fewest = max(fewest, math.ceil(templates / smallest_group), few_sentences // design.total)
    enough = replace(design, per_name=min(fewest, templates)).passes(target_miss_rate(settings))
    per_name = fewest if enough else max(fewest, USUAL_PER_NAME)
    if design.is_closed and per_name < templates:  # no more names can be found, so only more templates add evidence
        per_name = replace(design, per_name=per_name).per_name_for_perfect_masker() or per_name
    return per_name if per_name < templates else None
