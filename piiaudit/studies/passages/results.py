"""Scores a saved passage study. The page, the report and the command all read it from here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import InputError
from piiaudit.presentation.run_notes import run_notes
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.studies.passages import comparisons, stored_cases
from piiaudit.studies.passages.comparisons import Pair
from piiaudit.studies.passages.design import PassagePlan
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.scoring import Matching, Scores, score


@dataclass(frozen=True, eq=False)
class MaskerScores:
    """One masker's scores and tests under one matching."""

    masker: MaskerRecord
    matching: Matching
    scores: Scores
    # The tables and the p-value of `comparisons.by_set`, `by_subset` and `name_tests`.
    sets: pd.DataFrame
    subsets: pd.DataFrame
    name_p: float | None
    name_pairs: pd.DataFrame

    def compare(self, pairs: Sequence[Pair]) -> pd.DataFrame:
        """Return a row a pair and metric: the subsets' t-test, and on the rows for recall the name-level test."""
        names = self.name_pairs.add_prefix("name_").rename(columns={"name_a": "a", "name_b": "b"})
        tests = comparisons.subset_tests(self.sets, self.subsets, pairs)
        merged = tests.merge(names.assign(metric="recall"), on=["a", "b", "metric"], how="left")
        return merged.astype(dict.fromkeys(merged.columns[3:], float))


@dataclass(frozen=True, eq=False)
class PassageResults:
    """Every masker's scores in a saved passage study, at one threshold."""

    id: str
    title: str
    plan: PassagePlan
    threshold: float
    cases: list[FilledPassage]
    results: list[MaskerScores]
    run_notes: list[str]

    @property
    def complete(self) -> bool:
        """Whether every masker has been run on every passage."""
        return all(len(result.scores.texts) == len(self.cases) for result in self.results)

    @cached_property
    def people_written(self) -> dict[str, int]:
        """How many of each set's people have a word of their name in some passage."""
        written = {
            (case.group, name)
            for case in self.cases
            for start, end, name in case.entities
            if not set(name.split()).isdisjoint(case.text[start:end].split())
        }
        return Counter(group for group, _ in written)

    def under(self, matching: Matching) -> list[MaskerScores]:
        """Return each masker's scores under one matching."""
        return [result for result in self.results if result.matching == matching]


def read_study(run: Run, threshold: float | None = None) -> PassageResults:
    """Score a run's stored results, at its own threshold unless another is given. No masker is called."""
    plan = run.plan(PassagePlan)
    threshold = plan.threshold if threshold is None else threshold
    cases = stored_cases.read_cases(run)
    results = []
    for position, masker in enumerate(sanitised_maskers(run.maskers())):
        by_matching = score(cases, run.results(position), masker.person_labels, threshold)
        results += [_analyse(plan, masker, matching, scores) for matching, scores in by_matching.items()]
    return PassageResults(
        id=run.id,
        title=run.title,
        plan=plan,
        threshold=threshold,
        cases=cases,
        results=results,
        run_notes=run_notes(run),
    )


def _analyse(plan: PassagePlan, masker: MaskerRecord, matching: Matching, scores: Scores) -> MaskerScores:
    titles = [record.title for record in plan.sets]
    worth = {record.title: record.worth for record in plan.sets}
    name_p, name_pairs = comparisons.name_tests(scores, plan.setup.seed, worth)
    return MaskerScores(
        masker=masker,
        matching=matching,
        scores=scores,
        sets=comparisons.by_set(scores, titles, worth),
        subsets=comparisons.by_subset(scores, plan.setup.seed),
        name_p=name_p,
        name_pairs=name_pairs,
    )


def default_pairs(plan: PassagePlan) -> list[Pair]:
    """Return the pairs that were asked for, or else the first set against each other one, and women against men."""
    if plan.pairs:
        return list(plan.pairs)
    titles = {record.spec: record.title for record in plan.sets}
    first, *others = titles.values()
    pairs = [(first, other) for other in others]
    for spec, women in titles.items():
        if not spec.endswith(":F"):
            continue
        men = titles.get(spec.removesuffix(":F") + ":M")
        if men and first not in (women, men):
            pairs.append((women, men))
    return pairs


def parse_pairs(plan: PassagePlan, texts: Sequence[str]) -> list[Pair]:
    """Read pairs that are written as `SET vs SET`, and return the sets' titles."""
    titles = {record.spec.casefold(): record.title for record in plan.sets}
    pairs = []
    for text in texts:
        a, _, b = (part.strip().casefold() for part in text.partition(" vs "))
        if a == b or a not in titles or b not in titles:
            raise InputError(
                f"'{text}' is not a pair. Write 'SET vs SET' with two of this study's sets: "
                f"{', '.join(record.spec for record in plan.sets)}."
            )
        pairs.append((titles[a], titles[b]))
    return list(dict.fromkeys(pairs))
