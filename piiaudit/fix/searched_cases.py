"""Chooses the cases that a search tries its recipes on: those that are not held out, or a sample of them."""

import math
from dataclasses import replace

import numpy as np

from piiaudit.audit.plan import Plan, interleaved_order
from piiaudit.audit.results import text_kinds
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import HIDDEN, Outcomes
from piiaudit.fix.holdout import Holdout

# Beyond this many characters, a sample gives as good an estimate.
_MOST_CHARACTERS = 4_000_000
# Rather than have fewer names than this, each keeps only some of its cases.
_FEWEST_NAMES = 1000
_TYPICAL_NAME_LENGTH = 10
# Real messages that name only other people may add this share to the characters.
_SHARE_FOR_OTHERS_ALONE = 0.25


def searched_cases(audit: Audit, holdout: Holdout) -> Observations:
    """Return the cases of the names, of their variants and of the other people, all as if nothing were missed."""
    plan = audit.plan
    settings = holdout.settings.model_copy(update={"closed_list": False})  # they are only a sample of any list
    lengths = np.array([sum(map(len, template.parts)) + _TYPICAL_NAME_LENGTH for template in plan.templates.templates])
    everyone = audit.outcomes(0, settings)
    is_searched = holdout.names_searched[_rows(everyone)] & holdout.templates_searched[everyone.template]
    # Each case is searched in all the forms of its name.
    budget = _MOST_CHARACTERS * len(plan.names.table) / len(plan.forms)
    audited = _sample(plan, everyone.in_cases(is_searched), lengths, budget)

    def beside_audited(cases: Outcomes) -> Outcomes:
        return cases.in_cases(np.isin(_pair_keys(cases), _pair_keys(audited)))

    variants = {variant: beside_audited(audit.outcomes(0, settings, variant)) for variant in plan.setup.variants}
    others = audit.other_people(0, settings)
    if others and plan.as_written:
        others = others.in_templates(_searched_messages(plan, holdout, audited, lengths))
    elif others:
        others = beside_audited(others)
    population = plan.names.population
    return Observations(
        audited=_flawless(audited),
        other_people=_flawless(others) if others and len(others.people) else None,
        variants={variant: _flawless(cases) for variant, cases in variants.items() if len(cases.people)},
        kinds=text_kinds.splits(plan.templates),
        counted_apart=population is not None and population.apart,
    )


def sentences_of(searched: Observations) -> np.ndarray:
    """Return the sentences of all these cases, in rising order."""
    everyone = [searched.audited, searched.other_people, *searched.variants.values()]
    return np.unique(np.concatenate([cases.sentence for cases in everyone if cases]))


def _rows(cases: Outcomes) -> np.ndarray:
    """Return the row of the name table that each case belongs to."""
    return np.asarray(cases.people.index.to_numpy(np.int64)[cases.person])


def _pair_keys(cases: Outcomes) -> np.ndarray:
    return np.asarray(_rows(cases) * len(cases.outside) + cases.template)


def _flawless(cases: Outcomes) -> Outcomes:
    return replace(cases, outcome=np.full_like(cases.outcome, HIDDEN), missed=np.zeros_like(cases.missed))


def _sample(plan: Plan, cases: Outcomes, lengths: np.ndarray, budget: float) -> Outcomes:
    """Keep about `budget` characters: by fewer names first, then by fewer cases for each, and then by fewer names."""
    cases = _first_names(plan, cases, lengths, budget, at_least=_FEWEST_NAMES)
    stride = math.floor(lengths[cases.template].sum() / budget)
    if stride > 1:
        counts = np.bincount(cases.person)
        turn = np.arange(len(cases.person)) - (np.cumsum(counts) - counts)[cases.person]
        # Each name starts at another of its cases, so that all the templates stay in use.
        cases = cases.in_cases((turn + cases.person) % np.minimum(stride, counts)[cases.person] == 0)
    return _first_names(plan, cases, lengths, 2 * budget, at_least=1)


def _first_names(plan: Plan, cases: Outcomes, lengths: np.ndarray, budget: float, at_least: int) -> Outcomes:
    """Keep the names that fit into so many characters, in an order that has the groups in their proportions."""
    characters = np.bincount(_rows(cases), lengths[cases.template], len(plan.names.table))
    rows = interleaved_order(plan.names, plan.setup.selection.seed)
    rows = rows[characters[rows] > 0]
    fitting = int((np.cumsum(characters[rows]) <= budget).sum())
    return cases.of_people(cases.people.index.isin(rows[: max(fitting, at_least)]))


def _searched_messages(plan: Plan, holdout: Holdout, audited: Outcomes, lengths: np.ndarray) -> np.ndarray:
    """Flag the real messages of these cases, and the searched ones that name no listed person, as far as they fit."""
    is_searched = np.zeros(plan.template_count, bool)
    is_searched[audited.template] = True
    names_nobody_listed = np.bincount(plan.cases.template, minlength=plan.template_count) == 0
    candidates = np.flatnonzero(holdout.templates_searched & names_nobody_listed)
    is_searched[candidates[np.cumsum(lengths[candidates]) <= _SHARE_FOR_OTHERS_ALONE * _MOST_CHARACTERS]] = True
    return is_searched
