"""Designs the validation: the one audit, on held-out names, that gives a chosen recipe its verdict."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from piiaudit.audit import sizing
from piiaudit.audit.plan import Plan, make_plan
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.exposure import exposed_people
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.validation_record import (
    Attempt,
    ModuleCheck,
    OriginalExposure,
    OriginalRate,
    OriginalResult,
    TrainedModelRecord,
    ValidationRecord,
)
from piiaudit.corpus import catalog
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, NameSet
from piiaudit.errors import InputError
from piiaudit.fix.candidates import Candidate
from piiaudit.fix.deny_lists import ReducedDenyList
from piiaudit.fix.estimates import GroupSizes
from piiaudit.fix.holdout_messages import MessageHoldout, MessageSample
from piiaudit.fix.holdout_templates import TemplateHoldout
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
    # The recipe's deny list without the tested people. None if it has no list, or if that counts in full.
    reduced_list: ReducedDenyList | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """Say where the names and messages come from, and how the recipe's deny list is tested."""
        notes = self.search.holdout.notes
        return (*notes, self.reduced_list.note) if self.reduced_list else notes


class CannotPassError(InputError):
    """Even a perfect masker could not pass the validation that is on offer, so it must not use up any names."""


class _SizeOption(NamedTuple):
    # Its power, less the cost of its size.
    utility: float
    per_group: int
    per_name: int


def design(search: RecipeSearch, candidate: Candidate) -> Plan:
    """Plan a candidate's validation, so far without a masker. It is no larger than its power repays."""
    holdout = search.holdout
    if isinstance(holdout, MessageHoldout):
        return holdout.plan(_choose_messages(search, candidate, holdout), _setup_for_messages(search))
    assert isinstance(holdout, TemplateHoldout)
    names, per_name = _choose_names(search, candidate, holdout)
    plan = make_plan(_setup_for_templates(search, holdout, per_name), names, holdout.templates)
    # With a forerunner, the names go into the set-up file whole. No selection alone would give them again.
    return replace(plan, forerunners=(search.audit.header.id,))


def with_recipe(plan: Plan, spec: str, reduced_list: ReducedDenyList | None) -> Plan:
    """Give a plan from `design` its masker. What a reduced deny list no longer hides is taken off the limit."""
    settings = plan.setup.settings
    if reduced_list and reduced_list.unmeasured_over_masking:
        limit = max(0.0, round(settings.policy.max_over_masking - reduced_list.unmeasured_over_masking, 6))
        policy = settings.policy.model_copy(update={"max_over_masking": limit})
        settings = settings.model_copy(update={"policy": policy})
    return replace(plan, setup=plan.setup.model_copy(update={"maskers": (spec,), "settings": settings}))


def _is_too_weak_to_size_by(candidate: Candidate) -> bool:
    return candidate.outlook == "over a limit" or candidate.log_power < math.log(_LEAST_POWER_TO_SIZE_BY)


def _choose_messages(search: RecipeSearch, candidate: Candidate, holdout: MessageHoldout) -> MessageSample:
    """Take as many people as a good masker needs, or the most that may be taken if that adds enough power."""
    largest = holdout.draw(holdout.per_group_limit)
    if largest is None:
        raise InputError(
            "Too few unused people are left to validate a recipe on every group, and no message is used twice. Get the "
            "recipe with `piiaudit fix --search-only`, and audit it on further messages as the masker "
            "recipe:recipe.toml."
        )
    usual = holdout.draw(holdout.per_group_needed)
    if usual is None or holdout.is_needed_whole:
        return largest
    if _is_too_weak_to_size_by(candidate):
        return usual
    log_power = search.estimator.log_power_at(candidate, holdout.size_with(usual.names, usual.per_person))
    relative_power = math.exp(log_power - search.estimator.log_power_at(candidate, holdout.largest))
    return usual if relative_power > 1 - _POWER_PER_DOUBLING else largest


def _choose_names(search: RecipeSearch, candidate: Candidate, holdout: TemplateHoldout) -> tuple[NameSet, int]:
    """Return a validation's names, and how many templates each gets."""
    if holdout.names is None:
        units = plural(search.audit.names.unit)
        raise InputError(
            f"Too few unused {units} are left to validate a recipe on every group, and none is used twice. Bring "
            f"further {units}."
        )
    usual_per_name = round(holdout.per_name)
    if holdout.is_needed_whole:
        return holdout.names, usual_per_name
    if _is_too_weak_to_size_by(candidate):
        return holdout.draw(holdout.per_group_needed) or holdout.names, usual_per_name

    for option in sorted(_size_options(search, candidate, holdout), reverse=True):
        names = holdout.draw(option.per_group)
        if names:
            return names, option.per_name
    return holdout.names, usual_per_name


def _size_options(search: RecipeSearch, candidate: Candidate, holdout: TemplateHoldout) -> Iterator[_SizeOption]:
    """Weigh the power of each size that a validation could have against its cost."""
    assert holdout.names is not None
    most_per_name = round(holdout.per_name)
    few_sentences = sizing.few_sentences_of(holdout.templates)
    log_power_of_largest = search.estimator.log_power_at(candidate, holdout.largest)
    group_sizes = list(_geometric_steps(search.settings.min_group, holdout.per_group_limit, _GROUP_SIZE_FACTOR))
    if holdout.is_for_training:  # the names of only these two draws were kept from the model
        group_sizes = [holdout.per_group_needed, holdout.per_group_limit]
    for per_group in group_sizes:
        size = holdout.size_with(holdout.source.trim(holdout.names, per_group), most_per_name)
        name_count = size.groups[NO_GROUPING][EVERYONE]
        fewest_per_name = min(_fewest_per_name(search, size.groups, few_sentences), most_per_name)
        for per_name in _geometric_steps(fewest_per_name, most_per_name, 2):
            log_power = search.estimator.log_power_at(candidate, replace(size, per_name=per_name))
            relative_power = math.exp(log_power - log_power_of_largest)
            sentence_count = max(name_count * per_name, few_sentences)
            doublings = math.log2(sentence_count) + _EXTRA_COST_OF_NAMES * math.log2(name_count)
            yield _SizeOption(relative_power - _POWER_PER_DOUBLING * doublings, per_group, per_name)


def _fewest_per_name(search: RecipeSearch, sizes: GroupSizes, few_sentences: int) -> int:
    """Return the fewest templates that each name should get."""
    compared = [size for groups in sizes.values() for size in groups.values() if size >= search.settings.min_group]
    for_every_group_to_meet_every_template = math.ceil(
        len(search.holdout.templates.templates) / min(compared, default=1)
    )
    # Making a small audit smaller still would save only seconds.
    for_a_small_audit = few_sentences // sizes[NO_GROUPING][EVERYONE]
    return max(sizing.USUAL_PER_NAME, for_every_group_to_meet_every_template, for_a_small_audit)


def _geometric_steps(first: int, last: int, factor: float) -> Iterator[int]:
    value = first
    while value < last:
        yield value
        value = math.ceil(value * factor)
    yield last


def _settings(search: RecipeSearch) -> Settings:
    """The recipe says what is hidden, so no threshold or further label applies on top of it."""
    return Settings.model_validate(search.settings.model_dump() | {"threshold": 0.0, "count_labels": (), "tests": None})


def _setup_for_templates(search: RecipeSearch, holdout: TemplateHoldout, per_name: int) -> Setup:
    """Keep the audit's name variants, since a recipe must be shown to mend them too."""
    audit = search.audit
    source = holdout.source
    changes = {
        "names": source.location if source.location in catalog.NAME_SETS else Path(source.location).name,
        "templates": audit.setup.templates if holdout.templates is audit.templates else "proof-templates",
        "maskers": (),
        "per_name": per_name,
        "columns": source.columns,
        "selection": source.selection.model_copy(update={"exclude": (), "per_group": None, "automatic": False}),
        "settings": _settings(search),
    }
    return audit.setup.model_copy(update=changes)


def _setup_for_messages(search: RecipeSearch) -> Setup:
    setup = search.audit.setup
    changes = {
        "names": Path(setup.names).name,
        "templates": Path(setup.templates).name,
        "maskers": (),
        "settings": _settings(search),
    }
    return without_release(setup).model_copy(update=changes)


def without_release(setup: Setup) -> Setup:
    """Return a set-up that names no redacted output, for a run that has only maskers."""
    if setup.messages is None:
        return setup
    return setup.model_copy(update={"messages": setup.messages.model_copy(update={"redacted": None})})


def validation_record(
    planned: PlannedValidation, before: MaskerResults, earlier: Sequence[Attempt]
) -> ValidationRecord:
    """Describe where a validation came from, for its verdict and its report."""
    search = planned.search
    return ValidationRecord(
        before=original_result(before),
        recipe=recipe_sentence(search, planned.candidate.recipe),
        recipes_tried=search.recipes_tried,
        notes=planned.notes,
        has_deny_list=planned.candidate.recipe.uses_deny_list,
        earlier=tuple(earlier),
        unmeasured_over_masking=planned.reduced_list.unmeasured_over_masking if planned.reduced_list else 0.0,
        module_check=ModuleCheck(),
        trained_model=_trained_model_record(planned),
    )


def _trained_model_record(planned: PlannedValidation) -> TrainedModelRecord | None:
    recipe = planned.candidate.recipe
    if recipe.trained_model is None:
        return None
    real_text = recipe.on_real_text(planned.search.settings.policy)
    return TrainedModelRecord(from_messages=recipe.trained_model.plan.from_messages, real_text=real_text)


def original_result(masker: MaskerResults) -> OriginalResult:
    """Sum up how a masker did in the audit that needed a fix."""
    rates = [
        OriginalRate(by=by, group=row.group, names=row.names, fnr=row.fnr, low=row.low, high=row.high)
        for by in dict.fromkeys((NO_GROUPING, *masker.results.groupings))
        for row in masker.rates(by).table.itertuples()
        if row.names
    ]
    verdict = masker.verdict()
    over_masking = masker.outcomes().over_masking
    others = masker.other_people()
    exposure = None
    if masker.audit.plan.as_written:
        exposed, _ = exposed_people(masker.outcomes())
        exposure = OriginalExposure(exposed=int(exposed.sum()), people=len(exposed))
    return OriginalResult(
        audit=masker.audit.header.id,
        settings=masker.audit.setup.settings,
        masker=masker.title,
        position=masker.position,
        verdict=verdict.decision if verdict else "",
        rates=tuple(rates),
        over_masking=None if math.isnan(over_masking) else over_masking,
        other_people_fnr=others.fnr if others and others.scored.any() else None,
        exposure=exposure,
    )
