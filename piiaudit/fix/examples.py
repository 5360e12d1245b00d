"""Sentences before and after a recipe, and what it leaves."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit.audit.results import text_kinds
from piiaudit.audit.results.sentences import Pieces, cut
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.fix.search import Candidate, RecipeSearch
from piiaudit.maskers.export_runtime.hiding import whole_words

Change = Literal["now hidden", "hidden needlessly", "still leaks"]
_EACH = 3


@dataclass(frozen=True)
class Example:
    change: Change
    before: Pieces
    after: Pieces


def examples(search: RecipeSearch, before: Candidate, after: Candidate) -> list[Example]:
    """For each kind of change, a few in different templates: those in which it is commonest."""
    old, new = search.outcomes(before), search.outcomes(after)
    both = old.scored & new.scored
    kinds: dict[Change, np.ndarray] = {
        "now hidden": old.missed & ~new.missed,
        "hidden needlessly": new.over_masked > old.over_masked,
        "still leaks": new.missed,
    }
    found = []
    for change, flags in kinds.items():
        cases = pd.DataFrame({"template": new.template, "person": new.person})[flags & both]
        shown: list[int] = []
        for template in (
            cases["template"].value_counts(sort=False).sort_values(ascending=False, kind="stable").index[:_EACH]
        ):
            here = cases[cases["template"] == template]
            others = here[~here["person"].isin(cases["person"][shown])]
            shown.append(int((others if len(others) else here).index[len(others) // 2]))
        found += [
            Example(change, *(_pieces(search, one, int(new.sentence[case])) for one in (before, after)))
            for case in shown
        ]
    return found


def _pieces(search: RecipeSearch, candidate: Candidate, sentence: int) -> Pieces:
    name, template = search.audit.plan.sentence(sentence)
    text, spans = template.fill(name), np.concatenate([search.spans(way) for way in candidate.steps])
    places = [(int(span["start"]), int(span["end"])) for span in spans[spans["sentence"] == sentence]]
    hidden = whole_words(text, places) if candidate.whole_words else places
    return cut(text, template.name_ranges(name), hidden, hidden)


def leaking_names(outcomes: Outcomes) -> pd.DataFrame:
    """name, missed and scored, for those with a miss; worst first."""
    counts = outcomes.counts[["missed", "scored"]].groupby(outcomes.people["name"]).sum().query("missed > 0")
    ranked = counts.assign(rate=counts["missed"] / counts["scored"]).sort_values(["rate", "missed"], ascending=False)
    return ranked.reset_index()


def leaking_kinds(search: RecipeSearch, outcomes: Outcomes) -> dict[str, pd.DataFrame]:
    """For each way in which the text differs, its kinds, worst first."""
    splits = text_kinds.splits(search.audit.templates).items()
    return {name: text_kinds.by_kind(outcomes, kinds).sort_values("fnr", ascending=False) for name, kinds in splits}


def leaking_templates(outcomes: Outcomes) -> list[tuple[int, float]]:
    """Each template that has a miss, with its miss rate; worst first."""
    weights = outcomes.weights[outcomes.person]
    missed, scored = (np.bincount(outcomes.template, weights * flags) for flags in (outcomes.missed, outcomes.scored))
    rates = [(int(template), float(missed[template] / scored[template])) for template in np.flatnonzero(missed)]
    return sorted(rates, key=lambda pair: -pair[1])
