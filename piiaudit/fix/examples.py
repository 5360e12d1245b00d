"""Picks sentences that show what a recipe changes, and finds the names and texts in which it still leaks."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit.audit.results import text_kinds
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.sentences import Mark, Pieces, cut_into_marked_pieces
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.fix.candidates import RecipeDesign
from piiaudit.fix.search import RecipeSearch
from piiaudit.maskers.export_runtime.hiding import whole_words
from piiaudit.presentation.excerpts import GAP, excerpt_ranges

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
    searched = search.estimator.searched
    examples = _examples_among(searched.audited, search, baseline, recipe)
    for cases in (searched.other_people, *searched.variants.values()):
        if cases and not any(example.change == "still leaks" for example in examples):
            further = _examples_among(cases, search, baseline, recipe)
            examples += [example for example in further if example.change == "still leaks"]
    return examples


def _examples_among(
    cases: Outcomes, search: RecipeSearch, baseline: RecipeDesign, recipe: RecipeDesign
) -> list[ChangedSentence]:
    old = search.estimator.outcomes(baseline, cases)
    new = search.estimator.outcomes(recipe, cases)
    cases_by_change: dict[Change, np.ndarray] = {
        "now hidden": old.missed & ~new.missed,
        "hidden needlessly": new.over_masked > old.over_masked,
        "still leaks": new.missed,
    }
    examples = []
    for change, has_change in cases_by_change.items():
        for case in _typical_cases(new, has_change & old.scored & new.scored):
            sentence = int(new.sentence[case])
            before, after = _pieces(search, baseline, sentence), _pieces(search, recipe, sentence)
            examples.append(_in_passages(ChangedSentence(change, before, after)))
    return examples


def _in_passages(example: ChangedSentence) -> ChangedSentence:
    """Cut a long text down to the passage round the first place that shows the change, on both sides alike."""
    text = "".join(piece for piece, _ in example.after)
    before, after = (
        np.array([mark for piece, mark in side for _ in piece]) for side in (example.before, example.after)
    )
    shows_change = {
        "now hidden": (before == "leaked") & (after == "hidden"),
        "hidden needlessly": (before == "plain") & (after == "masked"),
        "still leaks": after == "leaked",
    }
    place = int(np.argmax(shows_change[example.change]))
    ((start, end),) = excerpt_ranges(text, [(place, place + 1)])
    return replace(example, before=_between(example.before, start, end), after=_between(example.after, start, end))


def _between(pieces: Pieces, start: int, end: int) -> Pieces:
    """Keep the pieces from one offset to another, with an ellipsis where text is left out."""
    kept: list[tuple[str, Mark]] = [(GAP, "plain")] if start else []
    offset = 0
    for text, mark in pieces:
        if offset < end and start < offset + len(text):
            kept.append((text[max(0, start - offset) : end - offset], mark))
        offset += len(text)
    if end < offset:
        kept.append((GAP, "plain"))
    return tuple(kept)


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
    plan = search.audit.plan
    text = plan.text(sentence)
    spans = np.concatenate([search.estimator.spans(step) for step in recipe.steps])
    hidden = [(int(span["start"]), int(span["end"])) for span in spans[spans["sentence"] == sentence]]
    if recipe.whole_words:
        hidden = whole_words(text, hidden)
    mentions = [mention for person in plan.mentions(sentence) for mention in person]
    return cut_into_marked_pieces(text, mentions, hidden, hidden)


def leaking_names(outcomes: Outcomes) -> pd.DataFrame:
    """Return the names with a miss, worst first, in the columns name, missed, scored and rate."""
    counts = outcomes.counts[["missed", "scored"]].groupby(outcomes.people["name"]).sum().query("missed > 0")
    ranked = counts.assign(rate=counts["missed"] / counts["scored"]).sort_values(["rate", "missed"], ascending=False)
    return ranked.reset_index()


def leaking_kinds(search: RecipeSearch, outcomes: Outcomes) -> dict[str, pd.DataFrame]:
    """Return, for each way to split the text, such as by channel, the kinds of text with a miss, worst first."""
    return {
        split: text_kinds.by_kind(outcomes, list(kinds)).sort_values("fnr", ascending=False).query("fnr > 0")
        for split, kinds in search.estimator.searched.kinds.items()
    }


def leaking_templates(outcomes: Outcomes) -> list[tuple[int, float]]:
    """Return the position and the miss rate of each template with a miss, worst first."""
    weights = outcomes.weights[outcomes.person]
    missed = np.bincount(outcomes.template, weights * outcomes.missed)
    scored = np.bincount(outcomes.template, weights * outcomes.scored)
    rates = {int(template): float(missed[template] / scored[template]) for template in np.flatnonzero(missed)}
    return sorted(rates.items(), key=lambda template_and_rate: -template_and_rate[1])
