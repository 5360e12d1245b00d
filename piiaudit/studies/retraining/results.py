"""A finished retraining, scored: both sides of the trade, before and after."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.errors import InputError
from piiaudit.presentation.run_notes import run_notes
from piiaudit.presentation.sanitising import filed_maskers
from piiaudit.studies.passages import saved
from piiaudit.studies.passages.comparisons import by_set
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.scoring import MATCHINGS, Matching, Scores, metrics, score
from piiaudit.studies.retraining.design import ORIGINAL, RetrainPlan
from piiaudit.studies.retraining.job import ARMS, CHOOSING_RECALL, CHOSEN, answers_slot
from piiaudit.studies.retraining.uncertainty import Measures, changes, totals


@dataclass(frozen=True, eq=False)
class TradeOff:
    """Everything under one matching. Figures for the trained models are means over the seeds."""

    # measure, masker, before, after, change, low, high. "Before" is trained without synthetic copies.
    measures: pd.DataFrame
    # model (masker, without or with), group, chosen, names, precision, recall, f1, low, high.
    sets: pd.DataFrame
    # model, seed, then a column a measure.
    seeds: pd.DataFrame
    # For each model, its seeds' answers together.
    pooled: dict[str, Scores]

    def measure(self, name: str) -> pd.Series:
        return self.measures.set_index("measure").loc[name]


@dataclass(frozen=True, eq=False)
class RetrainingResults:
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
    plan = run.plan(RetrainPlan)
    test = saved.read_cases(run)[plan.choosing_cases :]
    (masker,) = filed_maskers(run.maskers())
    scored = {"masker": [score(test, run.results(0)[plan.choosing_cases :], masker.person_labels)]}
    for arm in ARMS:
        answers = [run.get(answers_slot(arm, seed)) for seed in range(plan.setup.seeds)]
        if None in answers:
            raise InputError(f"The retraining {run.id} has not finished. Resume it first.")
        scored[arm] = [score(test, texts) for texts in answers if texts is not None]
    titles, chosen = [record.title for record in plan.sets], run.get(CHOSEN)
    trades = {
        matching: _trade({model: [both[matching] for both in runs] for model, runs in scored.items()}, titles, chosen)
        for matching in MATCHINGS
    }
    reference = scored["masker"][0]["coverage"]
    held_out = sum(len(case.entities) for case in test if case.group == ORIGINAL)
    return RetrainingResults(
        run.id,
        run.title,
        plan,
        masker,
        chosen,
        run.get(CHOOSING_RECALL),
        held_out,
        reference,
        trades,
        run_notes(run),
        test,
    )


def _held_out(counts: np.ndarray) -> dict[str, np.ndarray]:
    return {f"held_out_{name}": value for name, value in metrics(*np.moveaxis(counts[..., 0, :], -1, 0)).items()}


def _fairness(is_chosen: np.ndarray) -> Measures:
    def measures(counts: np.ndarray) -> dict[str, np.ndarray]:
        recall = metrics(*np.moveaxis(counts, -1, 0))["recall"]
        chosen, others = recall[..., is_chosen].mean(axis=-1), recall[..., ~is_chosen].mean(axis=-1)
        return {"chosen_recall": chosen, "other_recall": others, "gap": np.ptp(recall, axis=-1)}

    return measures


def _trade(models: dict[str, list[Scores]], titles: Sequence[str], chosen: Sequence[str]) -> TradeOff:
    fairness = _fairness(np.isin(titles, chosen))
    seeds = pd.DataFrame(
        {"model": model, "seed": seed}
        | {
            name: float(value)
            for name, value in (_held_out(totals(scores, [ORIGINAL])) | fairness(totals(scores, titles))).items()
        }
        for model, runs in models.items()
        for seed, scores in enumerate(runs)
    )
    before, after = models["without"], models["with"]
    measures = pd.concat(
        [
            changes(before, after, titles, fairness, by_name=True),
            changes(before, after, [ORIGINAL], _held_out, by_name=False),
        ],
        ignore_index=True,
    )
    measures.insert(1, "masker", measures["measure"].map(seeds.iloc[0]).astype(float))
    pooled = {model: _pooled(runs) for model, runs in models.items()}
    sets = pd.concat([by_set(pooled[model], titles).assign(model=model) for model in models], ignore_index=True)
    sets["chosen"] = sets["group"].isin(chosen)
    columns = ["model", "group", "chosen", "names", "precision", "recall", "f1", "low", "high"]
    return TradeOff(measures, sets[columns], seeds[seeds["model"] != "masker"].reset_index(drop=True), pooled)


def _pooled(runs: Sequence[Scores]) -> Scores:
    """A name is still one piece of evidence, however many models have read it."""
    texts, entities = pd.concat(scores.texts for scores in runs), pd.concat(scores.entities for scores in runs)
    return Scores(texts, entities, {}, redacted=False)
