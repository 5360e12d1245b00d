"""Puts what a search for a recipe found into words, all of which call it an estimate."""

import pandas as pd

from piiaudit.audit.results.verdict import MAX_UNSCORED
from piiaudit.audit.views.unit_and_scope import everyone, group_phrase
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.template_syntax import show_template
from piiaudit.engine.costs import Costs
from piiaudit.fix import examples
from piiaudit.fix.candidates import Candidate, MaskerStep, RecipeDesign
from piiaudit.fix.power import EstimatedCheck
from piiaudit.fix.search import RecipeSearch
from piiaudit.presentation import costs
from piiaudit.presentation.masker_names import plain_masker_names
from piiaudit.presentation.wording import count, listed, percent, plural, points

OUTLOOKS = {"likely": "Likely to pass", "uncertain": "May not settle", "over a limit": "Over a limit"}

_LEAKS_LISTED = 8
_TEMPLATES_LISTED = 3
_QUOTED_CHARACTERS = 120
# Under this credit, the user is told that the deny list fits the audited names better than others.
_NOTABLE_DENY_LIST_CREDIT = 0.9


def estimate_caveat(search: RecipeSearch) -> str:
    """Warn that the figures of a search are no verdict."""
    return (
        "These are estimates from stored detections, not verdicts: the best of many recipes looks better than it is. "
        f"Only a run on fresh {plural(search.audit.names.unit)} gives a verdict."
    )


def left_out_notes(search: RecipeSearch) -> list[str]:
    """Name each masker that goes into no recipe."""
    return [f"{masker.record.title} is left out, as it cannot be run on fresh sentences." for masker in search.left_out]


def recipe_title(recipe: RecipeDesign) -> str:
    """Return the short name under which a recipe is audited."""
    parts = [" + ".join(step.masker.record.title for step in recipe.masker_steps)]
    if recipe.whole_words:
        parts.append("whole words")
    if recipe.uses_deny_list:
        parts.append("deny list")
    return f"Recipe ({', '.join(parts)})"


def recipe_sentence(search: RecipeSearch, recipe: RecipeDesign) -> str:
    """Say what a recipe does, in one sentence."""
    phrases = [_step_phrase(step) for step in recipe.masker_steps]
    if recipe.uses_deny_list:
        phrases.append(f"hide the {count(len(search.deny_list), 'name')} on your deny list")
    if recipe.whole_words:
        phrases.append("always hide whole words")
    sentence = "; ".join(phrases)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _step_phrase(step: MaskerStep) -> str:
    title = plain_masker_names(step.masker.record.title)
    if step.masker.detections.redacts:
        return f"use what {title} rewrites"
    kinds = [label_in_words(label) for label in step.extra_labels]
    if step.labels != step.extra_labels:
        kinds.insert(0, "a person")
    *others, last = dict.fromkeys(kinds)
    alternatives = f"{', '.join(others)} or {last}" if others else last
    phrase = f"hide what {title} takes for {alternatives}"
    if step.threshold:
        phrase += f", with a score of {step.threshold:g} or more"
    return phrase


def estimate_sentence(search: RecipeSearch, candidate: Candidate, with_names: bool = True) -> str:
    """Give a recipe's figures against the limits; for one that is over a limit, only those that it breaks."""
    estimate = candidate.estimate
    if candidate.outlook != "over a limit":
        return f"By estimate it would {listed(_check_phrase(search, check, with_names) for check in estimate.checks)}."
    broken = [_check_phrase(search, check, with_names) for check in estimate.checks if check.limit_ratio > 1]
    if estimate.too_many_unscored:
        broken.append(f"leave {MAX_UNSCORED:.0%} or more of a group's sentences unscored")
    return f"By estimate it would still {listed(broken)}."


def _check_phrase(search: RecipeSearch, check: EstimatedCheck, with_names: bool) -> str:
    limit = f"{check.limit * 100:g}"
    if check.criterion == "gap":
        groups = _groups_phrase(search, check, with_names)
        return f"leave a gap of {points(check.value)} between {groups} (the limit is {limit})"
    if check.criterion == "fnr":
        return f"miss {percent(check.value)} of {_groups_phrase(search, check, with_names)} (the limit is {limit}%)"
    return f"hide {percent(check.value)} of the other text (the limit is {limit}%)"


def _groups_phrase(search: RecipeSearch, check: EstimatedCheck, with_names: bool) -> str:
    unit = search.audit.names.unit
    if not check.by:
        return everyone(unit)
    if not with_names:
        return "two groups" if check.criterion == "gap" else "one group"
    return " and ".join(group_phrase(unit, group, search.audit.grouping(check.by)) for group in check.groups)


def cost_sentence(recipe: RecipeDesign) -> str:
    """Say how fast a recipe is, and what it costs."""
    recipe_costs = Costs(
        place="service",
        destination="a service",
        estimated_dollars=recipe.dollars_a_million,
        timed_texts=1,
        seconds=1 / (recipe.per_second or 1),
    )
    speed = f"About {costs.speed(recipe_costs)} sentences a second" if recipe.per_second else "Speed not measured"
    fee = costs.price(recipe_costs).lower()
    if recipe.dollars_a_million:
        fee += " for a million messages"
    return f"{speed}; {fee}."


def figures_and_cost(search: RecipeSearch, candidate: Candidate, with_names: bool = True) -> str:
    """Return the line that stands under a recipe in the list of the best ones."""
    return f"{estimate_sentence(search, candidate, with_names)} {cost_sentence(candidate.recipe)}"


def headline(search: RecipeSearch, with_names: bool = True) -> str:
    """Say whether the search found a fix, with the figures of its best recipe."""
    best = search.best[0]
    if best.outlook == "over a limit":
        closest = estimate_sentence(search, best, with_names).replace("it would", "the closest would", 1)
        return f"Of {count(search.recipes_tried, 'recipe')} tried, none keeps to the policy. {closest}"
    units = plural(search.audit.names.unit)
    figures = f"it would miss {percent(best.estimate.fnr)} and hide {percent(best.estimate.over_masking.value)}"
    if best.outlook == "likely":
        return f"A fix is likely to pass: by estimate {figures} of the other text. Fresh {units} can prove it."
    return (
        f"A fix may be within the limits: by estimate {figures} of the other text. But the {units} and messages that "
        "are left for a proof may not settle it."
    )


def holdout_notes(search: RecipeSearch) -> list[str]:
    """Say where the held-out names and messages come from, and how they bear on the estimates."""
    notes = list(search.holdout.notes)
    if search.estimator.deny_list_credit < _NOTABLE_DENY_LIST_CREDIT:
        units = plural(search.audit.names.unit)
        notes.append(
            f"The deny list holds far more of this audit's {units} than of the fresh ones. The estimates credit it "
            "only with the share of fresh ones that it holds."
        )
    return notes


def recipes_table(search: RecipeSearch) -> pd.DataFrame:
    """List the best recipes with their figures, a row for each."""
    rows = []
    for number, candidate in enumerate(search.best, 1):
        estimate = candidate.estimate
        rows.append(
            {
                "No.": number,
                "Recipe": recipe_sentence(search, candidate.recipe),
                "Estimate": OUTLOOKS[candidate.outlook],
                "Missed": percent(estimate.fnr),
                "Worst group": percent(estimate.worst_group.value),
                "Gap": points(estimate.gap.value) if estimate.gap else "not assessed",
                "Other text hidden": percent(estimate.over_masking.value),
                "Speed and fee": cost_sentence(candidate.recipe),
            }
        )
    return pd.DataFrame(rows)


def leak_sentences(search: RecipeSearch, recipe: RecipeDesign, with_names: bool = True) -> list[str]:
    """Say which names, kinds of text and templates a recipe would still miss."""
    outcomes = search.estimator.outcomes(recipe)
    sentences = []

    names = examples.leaking_names(outcomes)
    if with_names and not names.empty:
        worst = [f"{row.name} ({row.missed} of {row.scored})" for row in names.head(_LEAKS_LISTED).itertuples()]
        sentences.append(f"{count(len(names), 'name')} would still leak, most often {listed(worst, _LEAKS_LISTED)}.")

    for split, kinds in examples.leaking_kinds(search, outcomes).items():
        if not kinds.empty:
            rates = [f"{row.kind} {percent(row.fnr)}" for row in kinds.head(_LEAKS_LISTED).itertuples()]
            sentences.append(f"By {split}, it would miss: {'; '.join(rates)}.")

    for position, rate in examples.leaking_templates(outcomes)[:_TEMPLATES_LISTED]:
        sentence = f"It would miss {percent(rate)} in template {position + 1}"
        if with_names:
            sentence += f": “{_excerpt(show_template(search.audit.templates.templates[position]))}”"
        sentences.append(sentence)
    return sentences


def _excerpt(text: str) -> str:
    one_line = " ".join(text.split())
    if len(one_line) > _QUOTED_CHARACTERS:
        return f"{one_line[:_QUOTED_CHARACTERS]}…"
    return one_line
