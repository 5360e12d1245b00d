"""This module does a retraining's work. Each model's answers are saved, so a stopped run resumes with the next one."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from piiaudit import paths
from piiaudit.engine.jobs import Job
from piiaudit.engine.runner import NoAnswersError, run_maskers
from piiaudit.engine.store import Run
from piiaudit.engine.stored import StoreKey
from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Span
from piiaudit.progress import Tick
from piiaudit.studies.passages import stored_cases
from piiaudit.studies.passages.comparisons import by_set
from piiaudit.studies.passages.model import FilledPassage
from piiaudit.studies.passages.scoring import score
from piiaudit.studies.retraining import export, training
from piiaudit.studies.retraining.design import MATERIAL, RetrainPlan

# The two ways in which a model is trained.
ARMS = {"without": "without synthetic copies", "with": "with synthetic copies"}
# The share of each model's time that goes into training; the rest goes into the test.
_TRAINING_SHARE = 0.6
CHOSEN = StoreKey[list[str]]("chosen", list[str], [])
CHOOSING_RECALL = StoreKey[dict[str, float]]("choosing_recall", dict[str, float])


def answers_key(arm: str, seed: int) -> StoreKey[list[list[Span]] | None]:
    """Return the key under which a run stores one trained model's answers on the test texts."""
    return StoreKey(f"answers/{arm}/{seed}", list[list[Span]] | None, None)


def finished(run: Run) -> bool:
    """Say whether the last model has been trained and tested."""
    return run.get(answers_key("with", run.plan(RetrainPlan).setup.seeds - 1)) is not None


def retrain(run: Run, job: Job, scheduler: str | None = None) -> None:
    """Run the masker, choose the sets that it serves worst, then train and test the models that are still missing."""
    if finished(run):
        return
    plan = run.plan(RetrainPlan)
    cases = stored_cases.read_cases(run)
    with suppress(NoAnswersError):  # choosing the sets says what is missing
        run_maskers(run, job, scheduler)
    job.update(seconds_left=None)
    if not run.get(CHOSEN):
        _choose_worst_sets(run, plan, cases)
    job.report("Preparing the training data", 0.0)
    with training.fast_cpu():
        _train_and_test_models(run, job, plan, cases[plan.choosing_cases :])


def _choose_worst_sets(run: Run, plan: RetrainPlan, cases: Sequence[FilledPassage]) -> None:
    """Store the worst-served sets, going by the masker's recall on training passages with training names."""
    masker = run.maskers()[0]
    count = plan.choosing_cases
    scores = score(cases[:count], run.results(0)[:count], masker.person_labels)["coverage"]
    table = by_set(scores, [record.title for record in plan.sets])
    if table["recall"].isna().any():
        raise MaskerError(
            f"{masker.title} gave no usable answer for some name sets, so the worst-served ones cannot be chosen. "
            f"{next(iter(scores.unscored), '')} Fix that and resume, or use another masker."
        )
    ranked = table.sort_values("recall", kind="stable")
    run.put(CHOOSING_RECALL, dict(zip(ranked["group"], ranked["recall"], strict=True)))
    run.put(CHOSEN, ranked["group"].head(plan.setup.worst).tolist())


def _train_and_test_models(run: Run, job: Job, plan: RetrainPlan, test: Sequence[FilledPassage]) -> None:
    def reporter(message: str, start: float, share: float) -> Tick:
        return lambda fraction: job.report(message, start + share * fraction)

    material = run.get(MATERIAL)
    originals = material.originals()
    cases = originals + material.synthetic(run.get(CHOSEN))
    docs = training.annotate(plan.base, cases, reporter("Preparing the training data", 0, 0))
    export.write_data(run.folder / export.FOLDER, cases, docs, test)
    training_docs = {"without": docs[: len(originals)], "with": docs}

    models = [(seed, arm) for seed in range(plan.setup.seeds) for arm in ARMS]
    share = 1 / len(models)
    for number, (seed, arm) in enumerate(models):
        if run.get(answers_key(arm, seed)) is not None:
            continue
        label = f"model {number + 1} of {len(models)}, {ARMS[arm]}"
        tick = reporter(f"Training {label}", number * share, share * _TRAINING_SHARE)
        nlp = training.train(plan.base, training_docs[arm], steps=plan.setup.steps, seed=seed, tick=tick)
        tick = reporter(f"Testing {label}", (number + _TRAINING_SHARE) * share, share * (1 - _TRAINING_SHARE))
        answers = training.predict(nlp, test, tick)
        # The first seed's models are kept. Keeping the best would be choosing on the test.
        if seed == 0:
            folder = model_folder(run, arm)
            shutil.rmtree(folder, ignore_errors=True)
            with paths.replacing(folder) as scratch:
                nlp.to_disk(scratch)
        run.put(answers_key(arm, seed), answers)


def model_folder(run: Run, arm: str) -> Path:
    """Return the folder of the model that is kept for this arm, which is the first seed's."""
    return run.folder / export.FOLDER / export.MODELS[arm]
