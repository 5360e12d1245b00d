"""A saved passage study, scored. The page, the report and the command all read it from here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import InputError
from piiaudit.presentation.run_notes import run_notes
from piiaudit.presentation.sanitising import filed_maskers
from piiaudit.studies.passages import comparisons, saved
from piiaudit.studies.passages.comparisons import Pair
from piiaudit.studies.passages.design import PassagePlan
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.scoring import Matching, Scores, score


@dataclass(frozen=True, eq=False)
class MaskerScores:
    """One masker under one matching."""

    masker: MaskerRecord
    matching: Matching
    scores: Scores
    sets: pd.DataFrame
    subsets: pd.DataFrame
    name_p: float | None
    name_pairs: pd.DataFrame

    def compare(self, pairs: Sequence[Pair]) -> pd.DataFrame:
        """A row a pair and metric: the subsets' t-test, and on the rows for recall the name-level test."""
        names = self.name_pairs.add_prefix("name_").rename(columns={"name_a": "a", "name_b": "b"})
        tests = comparisons.subset_tests(self.sets, self.subsets, pairs)
        merged = tests.merge(names.assign(metric="recall"), on=["a", "b", "metric"], how="left")
        return merged.astype(dict.fromkeys(merged.columns[3:], float))


@dataclass(frozen=True, eq=False)
class PassageResults:
    id: str
    title: str
    plan: PassagePlan
    threshold: float
    cases: list[FilledPassage]
    outcomes: list[MaskerScores]
    run_notes: list[str]

    @property
    def answered(self) -> bool:
        return all(len(outcome.scores.texts) == len(self.cases) for outcome in self.outcomes)

    @cached_property
    def written(self) -> dict[str, int]:
        """By set: how many of its people have a word of their name in some passage."""
        seen = {
            (case.group, name)
            for case in self.cases
            for start, end, name in case.entities
            if not set(name.split()).isdisjoint(case.text[start:end].split())
        }
        return Counter(group for group, _ in seen)

    def under(self, matching: Matching) -> list[MaskerScores]:
        return [outcome for outcome in self.outcomes if outcome.matching == matching]


def read_study(run: Run, threshold: float | None = None) -> PassageResults:
    plan = run.plan(PassagePlan)
    threshold = plan.threshold if threshold is None else threshold
    cases = saved.read_cases(run)
    titles, seed = [record.title for record in plan.sets], plan.setup.seed
    worth = {record.title: record.worth for record in plan.sets}
    outcomes = [
        MaskerScores(
            masker,
            matching,
            scores,
            comparisons.by_set(scores, titles, worth),
            comparisons.by_subset(scores, seed),
            *comparisons.name_tests(scores, seed, worth),
        )
        for position, masker in enumerate(filed_maskers(run.maskers()))
        for matching, scores in score(cases, run.results(position), masker.person_labels, threshold).items()
    ]
    return PassageResults(run.id, run.title, plan, threshold, cases, outcomes, run_notes(run))


def default_pairs(plan: PassagePlan) -> list[Pair]:
    """Those that were asked for; or else the first set against each other one, and women against men."""
    if plan.pairs:
        return list(plan.pairs)
    titles = {record.spec: record.title for record in plan.sets}
    first, *others = titles.values()
    pairs = [(first, other) for other in others]
    for spec, women in titles.items():
        men = titles.get(spec.removesuffix(":F") + ":M") if spec.endswith(":F") else None
        if men and first not in (women, men):
            pairs.append((women, men))
    return pairs


def parse_pairs(plan: PassagePlan, written: Sequence[str]) -> list[Pair]:
    """Pairs written as `SET vs SET`."""
    titles = {record.spec.casefold(): record.title for record in plan.sets}
    pairs = []
    for text in written:
        a, _, b = (part.strip().casefold() for part in text.partition(" vs "))
        if a == b or a not in titles or b not in titles:
            raise InputError(
                f"'{text}' is not a pair. Write 'SET vs SET' with two of this study's sets: "
                f"{', '.join(record.spec for record in plan.sets)}."
            )
        pairs.append((titles[a], titles[b]))
    return list(dict.fromkeys(pairs))
