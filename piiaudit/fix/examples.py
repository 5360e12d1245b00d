"""Picks sentences that show what a recipe changes, and finds the names and texts in which it still leaks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit.audit.results import text_kinds
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.sentences import Pieces, cut_into_marked_pieces
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.fix.candidates import RecipeDesign
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.export_runtime.hiding import whole_words

Change = Literal["now hidden", "hidden needlessly", "still leaks"]
_EXAMPLES_PER_CHANGE = 3


@dataclass(frozen=True)
class ChangedSentence:
    """One sentence as a masker hides it, and as a recipe would."""

    change: Change
    before: Pieces
    after: Pieces


def changed_sentences(search: RecipeSearch, before: MaskerResults, recipe: RecipeDesign) -> list[ChangedSentence]:
    """Return a few examples of each kind of change from one of the audit's maskers to a recipe."""
    baseline = search.baseline_of(before).recipe
    old = search.estimator.outcomes(baseline)
    new = search.estimator.outcomes(recipe)
    cases_by_change: dict[Change, np.ndarray] = {
        "now hidden": old.missed & ~new.missed,
        "hidden needlessly": new.over_masked > old.over_masked,
        "still leaks": new.missed,
    }
    examples = []
    for change, has_change in cases_by_change.items():
        for case in _typical_cases(new, has_change & old.scored & new.scored):
            sentence = int(new.sentence[case])
            examples.append(
                ChangedSentence(change, _pieces(search, baseline, sentence), _pieces(search, recipe, sentence))
            )
    return examples


def _typical_cases(outcomes: Outcomes, eligible: np.ndarray) -> list[int]:
    """Pick a case in each of the templates that have the most eligible ones, with different names where possible."""
    cases = pd.DataFrame({"template": outcomes.template, "person": outcomes.person})[eligible]
    cases_per_template = cases["template"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
    picked: list[int] = []
    for template in cases_per_template.index[:_EXAMPLES_PER_CHANGE]:
        in_template = cases[cases["template"] == template]
        with_new_name = in_template[~in_template["person"].isin(cases["person"][picked])]
        if with_new_name.empty:
            picked.append(int(in_template.index[0]))
        else:
            picked.append(int(with_new_name.index[len(with_new_name) // 2]))
    return picked


def _pieces(search: RecipeSearch, recipe: RecipeDesign, sentence: int) -> Pieces:
    """Cut a sentence into the pieces that a recipe hides and those that it leaves."""
    name, template = search.audit.plan.sentence(sentence)
    text = template.fill(name)
    spans = np.concatenate([search.estimator.spans(step) for step in recipe.steps])
    hidden = [(int(span["start"]), int(span["end"])) for span in spans[spans["sentence"] == sentence]]
    if recipe.whole_words:
        hidden = whole_words(text, hidden)
    return cut_into_marked_pieces(text, template.name_ranges(name), hidden, hidden)


def leaking_names(outcomes: Outcomes) -> pd.DataFrame:
    """Return the names with a miss, worst first, in the columns name, missed, scored and rate."""
    counts = outcomes.counts[["missed", "scored"]].groupby(outcomes.people["name"]).sum().query("missed > 0")
    ranked = counts.assign(rate=counts["missed"] / counts["scored"]).sort_values(["rate", "missed"], ascending=False)
    return ranked.reset_index()


def leaking_kinds(search: RecipeSearch, outcomes: Outcomes) -> dict[str, pd.DataFrame]:
    """Return, for each way to split the text, such as by channel, the kinds of text with a miss, worst first."""
    return {
        split: text_kinds.by_kind(outcomes, kinds).sort_values("fnr", ascending=False).query("fnr > 0")
        for split, kinds in text_kinds.splits(search.audit.templates).items()
    }


def leaking_templates(outcomes: Outcomes) -> list[tuple[int, float]]:
    """Return the position and the miss rate of each template with a miss, worst first."""
    weights = outcomes.weights[outcomes.person]
    missed = np.bincount(outcomes.template, weights * outcomes.missed)
    scored = np.bincount(outcomes.template, weights * outcomes.scored)
    rates = {int(template): float(missed[template] / scored[template]) for template in np.flatnonzero(missed)}
    return sorted(rates.items(), key=lambda template_and_rate: -template_and_rate[1])
