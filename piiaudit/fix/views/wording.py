"""Puts what a search for a recipe found into words, all of which call it an estimate."""

import pandas as pd

from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.exposure import exposed_people
from piiaudit.audit.results.verdict import MAX_UNSCORED
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.views.checks import share_of_names, where_measured
from piiaudit.audit.views.trained_model import real_text_sentence
from piiaudit.audit.views.unit_and_scope import everyone, group_phrase
from piiaudit.audit.views.why import label_in_words, template_passages
from piiaudit.engine.costs import Costs
from piiaudit.fix import examples
from piiaudit.fix.candidates import Candidate, MaskerStep, RecipeDesign
from piiaudit.fix.estimates import EstimatedCheck, Obstacle
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation import costs
from piiaudit.presentation.wording import capitalise_first, count, limit_in_points, listed, percent, plural, points

OUTLOOKS = {"likely": "Likely to pass", "uncertain": "May pass", "over a limit": "Over a limit"}

CHANGE_TITLES = {
    "now hidden": "Now hidden",
    "hidden needlessly": "Now hidden needlessly",
    "still leaks": "Still missed",
}
_LEAKS_LISTED = 8
_TEMPLATES_LISTED = 3
# Under this credit, the user is told that the deny list fits the audited names better than others.
_NOTABLE_DENY_LIST_CREDIT = 0.9
_OBSTACLES: dict[Obstacle, str] = {
    "unscored": f"leave {MAX_UNSCORED:.0%} or more of the cases unscored, in a group or among the other people",
    "own deny list": "rest on a deny list in a masker's own configuration, which holds all of a group",
    "own slots": "be tested only in places where its own model had found a name, some of which had no review",
    "real text": "rest on a trained model that does too badly on real text",
}
# What stands for a part whose label may not be shown, since it comes from the user's files.
_UNNAMED_PARTS = {
    "small group": "in one small group",
    "intersection": "in one combination of groups",
    "kind of text": "in one kind of text",
}


def text_noun(plan: Plan) -> str:
    """Return what the audit's texts are called."""
    return "message" if plan.as_written else "sentence"


def held_out(plan: Plan) -> str:
    """Refer to what a validation is run on, as in "fresh names"."""
    return "held-back messages" if plan.as_written else f"fresh {plural(plan.names.unit)}"


def redacted_output_sentences(release: MaskerResults) -> tuple[str, str]:
    """Say what to do next about an audit that has only redacted output, and why there is no search."""
    exposed, _ = exposed_people(release.outcomes())
    next_step = "Add a masker, to search for a recipe that could replace the system behind this output."
    if exposed.any():
        next_step += (
            f" For the release itself, mend the places that exposed.csv lists. It still names {exposed.sum():,} of "
            f"{count(len(exposed), 'person')}."
        )
    return next_step, "Redacted output cannot be run on other messages, so it cannot be a step of a recipe."


def estimate_caveat(search: RecipeSearch) -> str:
    """Warn that the figures of a search are no verdict."""
    return (
        "A recipe says which maskers to run together, and what to hide. These figures are estimates, and the best of "
        "many recipes tends to look better than it is. A verdict needs a validation, which is a new audit on "
        f"{held_out(search.audit.plan)}."
    )


def trained_model_notes(search: RecipeSearch, recipe: RecipeDesign) -> list[str]:
    """Say how the search's trained model does on real text: as this recipe uses it, or else as its own best does."""
    recipes = [recipe, *(candidate.recipe for candidate in (*search.best, *search.baselines.values()))]
    with_model = next((each for each in recipes if each.trained_model), None)
    return [real_text_sentence(with_model.on_real_text(search.settings.policy))] if with_model else []


def left_out_notes(search: RecipeSearch) -> list[str]:
    """Name each masker that goes into no recipe."""
    notes = []
    for masker in search.left_out:
        if is_release(masker.record.spec):
            notes.append(
                f"{masker.title} is in no recipe, as it cannot be run on other text. To mend that release, "
                "use the places that exposed.csv lists."
            )
        else:
            notes.append(f"{masker.title} is left out, as it cannot be run on fresh text.")
    return notes


def recipe_title(recipe: RecipeDesign) -> str:
    """Return the short name under which a recipe is audited."""
    parts = [" + ".join(step.masker.record.title for step in recipe.masker_steps)]
    if recipe.whole_words:
        parts.append("whole words")
    if recipe.uses_deny_list:
        parts.append("deny list")
    return f"Recipe ({', '.join(parts)})"


def recipe_sentence(search: RecipeSearch, recipe: RecipeDesign) -> str:
    """Say what a recipe does, with a sentence for each step."""
    phrases = [_step_phrase(step) for step in recipe.masker_steps]
    if recipe.uses_deny_list:
        phrases.append("hide the names on your deny list, and their parts")
    if recipe.whole_words:
        phrases.append("always hide whole words")
    return " ".join(f"{capitalise_first(phrase)}." for phrase in phrases)


def _step_phrase(step: MaskerStep) -> str:
    title = step.masker.title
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
    if candidate.outlook == "over a limit":
        first, *others = _shortfalls(search, candidate, with_names)
        first = f"still {first}"
    else:
        first, *others = (_check_phrase(search, check, with_names) for check in candidate.estimate.checks)
    return " ".join([f"It would probably {first}.", *(f"It would {phrase}." for phrase in others)])


def _shortfalls(search: RecipeSearch, candidate: Candidate, with_names: bool) -> list[str]:
    """Word each limit that a recipe breaks, and then each obstacle to a pass."""
    estimate = candidate.estimate
    broken = [check for check in estimate.checks if check.limit_ratio > 1]
    if estimate.worst_group in broken:  # a part's rate then adds only a second figure against the same limit
        broken = [check for check in broken if check is not estimate.worst_part]
    phrases = [_check_phrase(search, check, with_names) for check in broken]
    return phrases + [_OBSTACLES[obstacle] for obstacle in estimate.obstacles]


def _check_phrase(search: RecipeSearch, check: EstimatedCheck, with_names: bool) -> str:
    limit = f"{check.limit * 100:g}"
    if check.criterion == "gap":
        groups = _groups_phrase(search, check, with_names)
        return f"leave a gap of {points(check.value)} between {groups} (the limit is {limit_in_points(check.limit)})"
    if check.part != "group":
        return f"miss {share_of_names(check.value, _place(search, check, with_names))} (the limit is {limit}%)"
    if check.criterion == "fnr":
        return f"miss {percent(check.value)} of {_groups_phrase(search, check, with_names)} (the limit is {limit}%)"
    return f"hide {percent(check.value)} of the other text (the limit is {limit}%)"


def _place(search: RecipeSearch, check: EstimatedCheck, with_names: bool) -> str:
    if not with_names and check.part in _UNNAMED_PARTS:
        return _UNNAMED_PARTS[check.part]
    is_of_people = check.part in ("small group", "intersection")
    by = search.audit.grouping(check.by) if is_of_people else check.by
    return where_measured(search.audit.names.unit, check.part, by, check.groups[0])


def _groups_phrase(search: RecipeSearch, check: EstimatedCheck, with_names: bool) -> str:
    unit = search.audit.names.unit
    if not check.by:
        return everyone(unit)
    if not with_names:
        return "two groups" if check.criterion == "gap" else "one group"
    return " and ".join(group_phrase(unit, group, search.audit.grouping(check.by)) for group in check.groups)


def cost_sentence(search: RecipeSearch, recipe: RecipeDesign) -> str:
    """Say how fast a recipe is, and what it costs."""
    recipe_costs = Costs(
        place="service",
        destination="a service",
        estimated_dollars=recipe.dollars_a_million,
        timed_texts=1,
        seconds=1 / (recipe.per_second or 1),
    )
    noun = text_noun(search.audit.plan)
    speed = (
        f"It reads about {costs.speed(recipe_costs)} {noun}s a second"
        if recipe.per_second
        else "Its speed is not known"
    )
    fee = costs.price(recipe_costs).lower()
    if recipe.dollars_a_million:
        fee += " for a million messages"
    return f"{speed}. Cost: {fee}."


def figures_and_cost(search: RecipeSearch, candidate: Candidate, with_names: bool = True) -> str:
    """Return the line that stands under a recipe in the list of the best ones."""
    return f"{estimate_sentence(search, candidate, with_names)} {cost_sentence(search, candidate.recipe)}"


def headline(search: RecipeSearch, with_names: bool = True) -> str:
    """Say whether the search found a fix, with the figures of its best recipe."""
    best = search.best[0]
    if best.outlook == "over a limit":
        closest = f"The closest would probably still {_shortfalls(search, best, with_names)[0]}."
        return f"Of {count(search.recipes_tried, 'recipe')} tried, none keeps to the policy. {closest}"
    plan = search.audit.plan
    figures = (
        f"It would miss about {percent(best.estimate.fnr)} of the {plural(plan.names.unit)}, and hide about "
        f"{percent(best.estimate.over_masking.value)} of the other text."
    )
    if best.outlook == "likely":
        return f"A fix is likely to pass. {figures}"
    doubt = f"too few {plural(plan.names.unit)} or messages may be left for its validation to give a Pass"
    part = best.estimate.worst_part
    if part and part.value > part.limit:
        doubt = f"it would {_check_phrase(search, part, with_names)}, which may rule out a pass"
    return f"A fix may pass. {figures} But {doubt}."


def deny_list_notes(search: RecipeSearch) -> list[str]:
    """Say how far the estimates count the user's deny list, unless they count it in full."""
    units = plural(search.audit.names.unit)
    if not search.deny_list or search.estimator.deny_list_credit >= _NOTABLE_DENY_LIST_CREDIT:
        return []
    if not search.settings.closed_list:
        return [
            f"A deny list does not help a recipe to pass, since a pass must hold for {units} that are not on it. It is "
            "still added to each recipe that it does not harm. If your list of people is everybody, close it "
            "(--closed-list, or under Settings), and the deny list counts in full."
        ]
    return [
        f"The deny list holds far more of this audit's {units} than of the fresh ones. The estimates credit it "
        "only with the share of fresh ones that it holds."
    ]


def recipes_table(search: RecipeSearch) -> pd.DataFrame:
    """List the best recipes with their figures, a row for each."""
    rows = []
    for number, candidate in enumerate(search.best, 1):
        estimate = candidate.estimate
        others = estimate.other_people
        part = estimate.worst_part
        rows.append(
            {
                "No.": number,
                "Recipe": recipe_sentence(search, candidate.recipe),
                "Estimate": OUTLOOKS[candidate.outlook],
                "Missed": percent(estimate.fnr),
                "Worst group": percent(estimate.worst_group.value),
                "Gap": points(estimate.gap.value) if estimate.gap else "not assessed",
                "Other people": percent(others.value) if others else "not assessed",
                "Worst part": f"{percent(part.value)} {_place(search, part, with_names=True)}" if part else "none",
                "Other text hidden": percent(estimate.over_masking.value),
                "Speed and fee": cost_sentence(search, candidate.recipe),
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
        if search.audit.plan.as_written:
            exposed, _ = exposed_people(outcomes)
            leak = f"Among those searched, {count(int(exposed.sum()), 'person')} would still be named"
        else:
            leak = f"{count(len(names), 'name')} would still be missed"
        sentences.append(f"{leak}, most often {listed(worst, _LEAKS_LISTED)}.")

    for split, kinds in examples.leaking_kinds(search, outcomes).items():
        if not kinds.empty:
            rates = [f"{row.kind} {percent(row.fnr)}" for row in kinds.head(_LEAKS_LISTED).itertuples()]
            sentences.append(f"By {split}, it would miss: {'; '.join(rates)}.")

    if search.audit.plan.as_written:  # one message has too few cases for a rate of its own
        return sentences
    return sentences + _leaking_template_sentences(search, outcomes, with_names)


def _leaking_template_sentences(search: RecipeSearch, outcomes: Outcomes, with_names: bool) -> list[str]:
    sentences = []
    for position, rate in examples.leaking_templates(outcomes)[:_TEMPLATES_LISTED]:
        sentence = f"It would miss {percent(rate)} in template {position + 1}"
        if with_names:
            passages = template_passages(search.audit.templates.templates[position])
            sentence += f": “{' '.join(passages.split())}”"
        sentences.append(sentence)
    return sentences
