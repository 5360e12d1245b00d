"""This module scores a finished retraining: what the synthetic copies gain, and what they cost."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import InputError
from piiaudit.maskers.base import Span
from piiaudit.presentation.run_notes import run_notes
from piiaudit.presentation.sanitising import sanitised_maskers
from piiaudit.studies.passages import stored_cases
from piiaudit.studies.passages.comparisons import by_set
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.scoring import MATCHINGS, Matching, Scores, metrics, score
from piiaudit.studies.retraining.design import ORIGINAL, RetrainPlan
from piiaudit.studies.retraining.job import ARMS, CHOOSING_RECALL, CHOSEN, answers_key
from piiaudit.studies.retraining.uncertainty import Measures, changes, totals


@dataclass(frozen=True, eq=False)
class TradeOff:
    """A trade-off has every figure under one way of matching names. The trained models' are means over the seeds."""

    # measure, masker, before, after, change, low, high. "Before" is trained without synthetic copies.
    measures: pd.DataFrame
    # model (masker, without or with), group, chosen, names, precision, recall, f1, low, high.
    sets: pd.DataFrame
    # model, seed, then a column a measure.
    seeds: pd.DataFrame
    # For each model, its seeds' answers together.
    pooled: dict[str, Scores]

    def measure(self, name: str) -> pd.Series:
        """Return one row of `measures` by its name."""
        return self.measures.set_index("measure").loc[name]


@dataclass(frozen=True, eq=False)
class RetrainingResults:
    """These are all the results of a finished retraining, from which the page and the report are made."""

    id: str
    title: str
    plan: RetrainPlan
    masker: MaskerRecord
    chosen: list[str]
    # The masker's recall on training passages and names, worst first.
    choosing_recall: dict[str, float]
    held_out_names: int
    # The masker's own answers on the test texts.
    scores: Scores
    trades: dict[Matching, TradeOff]
    run_notes: list[str]
    cases: list[FilledPassage]


def read_retraining(run: Run) -> RetrainingResults:
    """Score a saved retraining. One that has not finished is refused."""
    plan = run.plan(RetrainPlan)
    test = stored_cases.read_cases(run)[plan.choosing_cases :]
    (masker,) = sanitised_maskers(run.maskers())
    masker_scores = score(test, run.results(0)[plan.choosing_cases :], masker.person_labels)
    scores = {"masker": [masker_scores]}
    for arm in ARMS:
        scores[arm] = [score(test, _model_answers(run, arm, seed)) for seed in range(plan.setup.seeds)]
    titles = [record.title for record in plan.sets]
    chosen = run.get(CHOSEN)
    trades = {}
    for matching in MATCHINGS:
        models = {model: [by_matching[matching] for by_matching in seeds] for model, seeds in scores.items()}
        trades[matching] = _trade_off(models, titles, chosen)
    return RetrainingResults(
        id=run.id,
        title=run.title,
        plan=plan,
        masker=masker,
        chosen=chosen,
        choosing_recall=run.get(CHOOSING_RECALL),
        held_out_names=sum(len(case.entities) for case in test if case.group == ORIGINAL),
        scores=masker_scores["coverage"],
        trades=trades,
        run_notes=run_notes(run),
        cases=test,
    )


def _model_answers(run: Run, arm: str, seed: int) -> list[list[Span]]:
    answers = run.get(answers_key(arm, seed))
    if answers is None:
        raise InputError(f"The retraining {run.id} has not finished. Resume it first.")
    return answers


def _held_out_measures(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Return precision, recall and F1 on the original test texts, from totals [..., 1, COUNTS]."""
    return {f"held_out_{name}": value for name, value in metrics(*np.moveaxis(counts[..., 0, :], -1, 0)).items()}


def _fairness_measures(is_chosen: np.ndarray) -> Measures:
    """Return a function that gives the recall on the chosen sets and on the others, and the widest gap."""

    def measures(counts: np.ndarray) -> dict[str, np.ndarray]:
        recall = metrics(*np.moveaxis(counts, -1, 0))["recall"]
        chosen = recall[..., is_chosen].mean(axis=-1)
        others = recall[..., ~is_chosen].mean(axis=-1)
        return {"chosen_recall": chosen, "other_recall": others, "gap": np.ptp(recall, axis=-1)}

    return measures


def _trade_off(models: dict[str, list[Scores]], titles: Sequence[str], chosen: Sequence[str]) -> TradeOff:
    fairness = _fairness_measures(np.isin(titles, chosen))
    seeds = _measures_by_seed(models, titles, fairness)
    before = models["without"]
    after = models["with"]
    measures = pd.concat(
        [
            changes(before, after, titles, fairness, by_name=True),
            changes(before, after, [ORIGINAL], _held_out_measures, by_name=False),
        ],
        ignore_index=True,
    )
    masker_row = seeds.iloc[0]
    measures.insert(1, "masker", measures["measure"].map(masker_row).astype(float))
    pooled = {model: _pool_seeds(runs) for model, runs in models.items()}
    sets = pd.concat([by_set(pooled[model], titles).assign(model=model) for model in models], ignore_index=True)
    sets["chosen"] = sets["group"].isin(chosen)
    columns = ["model", "group", "chosen", "names", "precision", "recall", "f1", "low", "high"]
    trained = seeds[seeds["model"] != "masker"].reset_index(drop=True)
    return TradeOff(measures=measures, sets=sets[columns], seeds=trained, pooled=pooled)


def _measures_by_seed(models: dict[str, list[Scores]], titles: Sequence[str], fairness: Measures) -> pd.DataFrame:
    rows = []
    for model, runs in models.items():
        for seed, scores in enumerate(runs):
            measures = _held_out_measures(totals(scores, [ORIGINAL])) | fairness(totals(scores, titles))
            rows.append({"model": model, "seed": seed} | {name: float(value) for name, value in measures.items()})
    return pd.DataFrame(rows)


def _pool_seeds(runs: Sequence[Scores]) -> Scores:
    """Put the seeds' scores together. A name is still one piece of evidence, however many models have read it."""
    texts = pd.concat(scores.texts for scores in runs)
    entities = pd.concat(scores.entities for scores in runs)
    return Scores(texts, entities, {}, redacted=False)
