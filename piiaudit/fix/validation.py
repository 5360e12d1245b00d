"""Designs the validation: the one audit, on held-out names, that gives a chosen recipe its verdict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.setup import Settings
from piiaudit.audit.validation_record import Attempt, OriginalRate, OriginalResult, ValidationRecord
from piiaudit.corpus import catalog
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, NameSet
from piiaudit.errors import InputError
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.power import GroupSizes, group_sizes
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views.wording import recipe_sentence
from piiaudit.presentation.wording import plural

# Twice the sentences are worth running if they add this share of the highest power on offer.
_POWER_PER_DOUBLING = 0.04
# Twice the names must add this much more than twice the sentences, since another attempt needs names too.
_EXTRA_COST_OF_NAMES = 0.25
# Under this power, a validation has the size that any audit would.
_LEAST_POWER_TO_SIZE_BY = 0.1
# Each size of a group that is considered is this many times the one before.
_GROUP_SIZE_FACTOR = 1.25


@dataclass(frozen=True, eq=False)
class PlannedValidation:
    """A validation that is ready to be saved. Until then, no name is spent."""

    search: RecipeSearch
    candidate: Candidate
    plan: Plan


class _SizeOption(NamedTuple):
    # Its power, less the cost of its size.
    utility: float
    per_group: int
    per_name: int


def choose_sample(search: RecipeSearch, candidate: Candidate) -> tuple[NameSet, int]:
    """Return a validation's names, and how many templates each gets. It is no larger than its power repays."""
    holdout = search.holdout
    plan = search.audit.plan
    if holdout.names is None:
        units = plural(plan.names.unit)
        raise InputError(
            f"Too few unused {units} are left to prove a recipe on every group, and none is used twice. "
            f"Bring further {units}."
        )
    template_count = len(holdout.templates.templates)
    usual_per_name = template_count if plan.crossed else min(plan.per_name, template_count)
    if candidate.outlook == "over a limit" or candidate.log_power < math.log(_LEAST_POWER_TO_SIZE_BY):
        return holdout.draw(holdout.per_group_needed) or holdout.names, usual_per_name

    for option in sorted(_size_options(search, candidate, usual_per_name), reverse=True):
        names = holdout.draw(option.per_group)
        if names:
            return names, option.per_name
    return holdout.names, usual_per_name


def _size_options(search: RecipeSearch, candidate: Candidate, most_per_name: int) -> Iterator[_SizeOption]:
    """Weigh the power of each size that a validation could have against its cost."""
    holdout = search.holdout
    assert holdout.names is not None and candidate.checks is not None
    for per_group in _geometric_steps(search.settings.min_group, holdout.per_group_limit, _GROUP_SIZE_FACTOR):
        sizes = group_sizes(holdout.source.trim(holdout.names, per_group), search.settings.groupings or ())
        name_count = sizes[NO_GROUPING][EVERYONE]
        fewest_per_name = min(_fewest_per_name(search, sizes), most_per_name)
        for per_name in _geometric_steps(fewest_per_name, most_per_name, 2):
            log_power = search.estimator.evaluator.log_power(candidate.checks, sizes, holdout.message_count, per_name)
            relative_power = math.exp(log_power - candidate.log_power)
            sentence_count = max(name_count * per_name, sizing.FEW_SENTENCES)
            doublings = math.log2(sentence_count) + _EXTRA_COST_OF_NAMES * math.log2(name_count)
            yield _SizeOption(relative_power - _POWER_PER_DOUBLING * doublings, per_group, per_name)


def _fewest_per_name(search: RecipeSearch, sizes: GroupSizes) -> int:
    """Return the fewest templates that each name should get."""
    compared = [size for groups in sizes.values() for size in groups.values() if size >= search.settings.min_group]
    for_every_group_to_meet_every_template = math.ceil(
        len(search.holdout.templates.templates) / min(compared, default=1)
    )
    # Making a small audit smaller still would save only seconds.
    for_a_small_audit = sizing.FEW_SENTENCES // sizes[NO_GROUPING][EVERYONE]
    return max(sizing.USUAL_PER_NAME, for_every_group_to_meet_every_template, for_a_small_audit)


def _geometric_steps(first: int, last: int, factor: float) -> Iterator[int]:
    value = first
    while value < last:
        yield value
        value = math.ceil(value * factor)
    yield last


def validation_plan(search: RecipeSearch, names: NameSet, per_name: int, maskers: Sequence[str]) -> Plan:
    """Plan the audit of these maskers on names from the holdout, and on its templates."""
    audit = search.audit
    holdout = search.holdout
    source = holdout.source
    # The recipe says what is hidden, so no threshold or further label applies on top of it.
    settings = Settings.model_validate(
        search.settings.model_dump() | {"threshold": 0.0, "count_labels": (), "tests": None}
    )
    changes = {
        "names": source.location if source.location in catalog.NAME_SETS else Path(source.location).name,
        "templates": audit.setup.templates if holdout.templates is audit.templates else "proof-templates",
        "maskers": tuple(maskers),
        "per_name": min(per_name, len(holdout.templates.templates)),
        "columns": source.columns,
        "selection": source.selection.model_copy(update={"exclude": (), "per_group": None, "automatic": False}),
        "settings": settings,
    }
    plan = make_plan(audit.setup.model_copy(update=changes), names, holdout.templates)
    # With a forerunner, the names go into the set-up file whole. No selection alone would give them again.
    return replace(plan, forerunners=(audit.header.id,))


def validation_record(
    planned: PlannedValidation, before: MaskerResults, earlier: Sequence[Attempt]
) -> ValidationRecord:
    """Describe where a validation came from, for its verdict and its report."""
    search = planned.search
    # The record keeps the groups' real labels, also when `before` is shown without names.
    before_with_names = AuditResults(search.audit, search.settings).maskers[before.position]
    return ValidationRecord(
        before=_original_result(before_with_names),
        recipe=recipe_sentence(search, planned.candidate.recipe),
        recipes_tried=search.recipes_tried,
        notes=search.holdout.notes,
        earlier=tuple(earlier),
    )


def _original_result(masker: MaskerResults) -> OriginalResult:
    rates = [
        OriginalRate(by=by, group=row.group, names=row.names, fnr=row.fnr, low=row.low, high=row.high)
        for by in dict.fromkeys((NO_GROUPING, *masker.results.groupings))
        for row in masker.rates(by).table.itertuples()
        if row.names
    ]
    verdict = masker.verdict()
    over_masking = masker.outcomes().over_masking
    return OriginalResult(
        audit=masker.audit.header.id,
        settings=masker.audit.setup.settings,
        masker=masker.title,
        verdict=verdict.decision if verdict else "",
        rates=tuple(rates),
        over_masking=None if math.isnan(over_masking) else over_masking,
    )
