"""What a search for a recipe found, in words. All of it is called an estimate."""

import pandas as pd

from piiaudit.audit.results.verdict import MAX_UNSCORED
from piiaudit.audit.views.unit_and_scope import everyone, whom
from piiaudit.audit.views.why import label_in_words
from piiaudit.corpus.templates import show_template
from piiaudit.engine.costs import Costs
from piiaudit.fix import examples
from piiaudit.fix.power import EstimatedCheck
from piiaudit.fix.search import Candidate, MaskerStep, RecipeSearch
from piiaudit.presentation import costs
from piiaudit.presentation.masker_names import plain
from piiaudit.presentation.wording import count, listed, percent, plural, points

ESTIMATE = (
    "These are estimates from stored detections, not verdicts: the best of many recipes looks better than it is. "
    "Only a run on fresh {} gives a verdict."
)
OUTLOOKS = {"likely": "Likely to pass", "uncertain": "May not settle", "over a limit": "Over a limit"}
_LEAKS = 8


def recipe_title(recipe: Candidate) -> str:
    extras = ["whole words"] * recipe.whole_words + ["deny list"] * recipe.deny_list
    return f"Recipe ({', '.join([' + '.join(way.source.record.title for way in recipe.ways), *extras])})"


def _hiding(way: MaskerStep) -> str:
    title = plain(way.source.record.title)
    if way.source.detections.redacts:
        return f"use what {title} rewrites"
    kinds = ["a person"] * (way.labels != way.further) + list(map(label_in_words, way.further))
    *some, last = dict.fromkeys(kinds)
    sure = f", with a score of {way.threshold:g} or more" * bool(way.threshold)
    return f"hide what {title} takes for {' or '.join(filter(None, [', '.join(some), last]))}{sure}"


def recipe_sentence(recipe: Candidate, entries: int) -> str:
    steps = list(map(_hiding, recipe.ways))
    steps += [f"hide the {count(entries, 'name')} on your deny list"] * recipe.deny_list
    steps += ["always hide whole words"] * recipe.whole_words
    said = "; ".join(steps)
    return f"{said[0].upper()}{said[1:]}."


def _whom(search: RecipeSearch, figure: EstimatedCheck, with_names: bool) -> str:
    unit = search.audit.names.unit
    if not figure.by:
        return everyone(unit)
    return whom(unit, figure.groups[0], search.audit.grouping(figure.by)) if with_names else "one group"


def _figure(search: RecipeSearch, figure: EstimatedCheck, with_names: bool) -> str:
    if figure.criterion == "gap":
        unit, by = search.audit.names.unit, search.audit.grouping(figure.by)
        groups = " and ".join(whom(unit, group, by) for group in figure.groups) if with_names else "two groups"
        return f"leave a gap of {points(figure.value)} between {groups} (the limit is {figure.limit * 100:g})"
    what = _whom(search, figure, with_names) if figure.criterion == "fnr" else "the other text"
    verb = "miss" if figure.criterion == "fnr" else "hide"
    return f"{verb} {percent(figure.value)} of {what} (the limit is {figure.limit * 100:g}%)"


def estimate_sentence(search: RecipeSearch, recipe: Candidate, with_names: bool = True) -> str:
    estimate = recipe.estimate
    if recipe.outlook != "over a limit":
        return f"By estimate it would {listed(_figure(search, figure, with_names) for figure in estimate.figures)}."
    broken = [_figure(search, figure, with_names) for figure in estimate.figures if figure.strain > 1]
    broken += [f"leave {MAX_UNSCORED:.0%} or more of a group's sentences unscored"] * estimate.too_many_unscored
    return f"By estimate it would still {listed(broken)}."


def cost_sentence(recipe: Candidate) -> str:
    measured = Costs("service", "a service", recipe.dollars_a_million, 1, 1 / (recipe.per_second or 1))
    speed = f"About {costs.speed(measured)} sentences a second" if recipe.per_second else "Speed not measured"
    fee = costs.price(measured).lower()
    return f"{speed}; {fee}{' for a million messages' * bool(recipe.dollars_a_million)}."


def headline(search: RecipeSearch, with_names: bool = True) -> str:
    best, units = search.best[0], plural(search.audit.names.unit)
    tried = f"Of {count(search.tried, 'recipe')} tried"
    if best.outlook == "over a limit":
        closest = estimate_sentence(search, best, with_names).replace("it would", "the closest would", 1)
        return f"{tried}, none keeps to the policy. {closest}"
    figures = f"it would miss {percent(best.estimate.fnr)} and hide {percent(best.estimate.over_masking.value)}"
    if best.outlook == "likely":
        return f"A fix is likely to pass: by estimate {figures} of the other text. Fresh {units} can prove it."
    return (
        f"A fix may be within the limits: by estimate {figures} of the other text. But the {units} and messages that "
        "are left for a proof may not settle it."
    )


def notes(search: RecipeSearch) -> list[str]:
    said = list(search.reserve.notes)
    if search.list_credit < 0.9:
        units = plural(search.audit.names.unit)
        said.append(
            f"The deny list holds far more of this audit's {units} than of the fresh ones. The estimates credit it "
            "only with the share of fresh ones that it holds."
        )
    return said


def table(search: RecipeSearch) -> pd.DataFrame:
    rows = [
        (
            number,
            recipe_sentence(recipe, len(set(search.denied))),
            OUTLOOKS[recipe.outlook],
            percent(recipe.estimate.fnr),
            percent(recipe.estimate.worst.value),
            points(recipe.estimate.gap.value) if recipe.estimate.gap else "not assessed",
            percent(recipe.estimate.over_masking.value),
            cost_sentence(recipe),
        )
        for number, recipe in enumerate(search.best, 1)
    ]
    headings = ["No.", "Recipe", "Estimate", "Missed", "Worst group", "Gap", "Other text hidden", "Speed and fee"]
    return pd.DataFrame(rows, columns=headings)


def leaks(search: RecipeSearch, recipe: Candidate, with_names: bool = True) -> list[str]:
    """The names and the kinds of text that it leaves."""
    outcomes, said = search.outcomes(recipe), []
    if with_names and len(names := examples.leaking_names(outcomes)):
        worst = (f"{row.name} ({row.missed} of {row.scored})" for row in names.head(_LEAKS).itertuples())
        said.append(f"{count(len(names), 'name')} would still leak, most often {listed(worst, _LEAKS)}.")
    for heading, kinds in examples.leaking_kinds(search, outcomes).items():
        worst = (f"{row.kind} {percent(row.fnr)}" for row in kinds.query("fnr > 0").head(_LEAKS).itertuples())
        said += [f"By {heading}, it would miss: {rates}."] if (rates := "; ".join(worst)) else []
    for template, rate in examples.leaking_templates(outcomes)[:3]:
        text = " ".join(show_template(search.audit.templates.templates[template]).split())
        quoted = f": “{text[:120]}{'…' * (len(text) > 120)}”" * with_names
        said.append(f"It would miss {percent(rate)} in template {template + 1}{quoted}")
    return said
