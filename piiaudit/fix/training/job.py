"""Does a training run's work: it trains the model, runs it on the searched sentences, and tests it on real text."""

import shutil
import time
from dataclasses import replace

from piiaudit import paths
from piiaudit.engine import stored
from piiaudit.engine.jobs import Job, RunStopped
from piiaudit.engine.runner import run_maskers
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError, DownloadError
from piiaudit.fix.training import card, material, real_text
from piiaudit.fix.training.model import TrainedModel
from piiaudit.fix.training.names import NameMaker
from piiaudit.fix.training.plan import LEARNED, REAL_TEXT, Learned, TrainingPlan, model_folder
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import require_extra
from piiaudit.maskers.spec import Spec
from piiaudit.progress import format_duration

# The pace is known well enough from this share of the steps on.
_PACE_KNOWN = 0.02


def check_installed() -> None:
    """Raise an error that says what to install, unless a model can be trained here."""
    require_extra("transformers", "Training a model", "torch", "transformers")


def train_and_test(run: Run, job: Job) -> None:
    """Take each step that the run has not finished. A training that was stopped starts again."""
    plan = run.plan(TrainingPlan)
    folder = model_folder(run)
    spec = str(Spec("hf", str(folder), {}))
    if run.get(LEARNED) is None:
        run.put(LEARNED, _train(run, job, plan))
    run.put(stored.MASKERS, [replace(record, spec=spec) for record in run.maskers()])
    notes = job.status.notes
    run_maskers(run, job)
    job.update(seconds_left=None, notes=notes)  # a masker's own notes advise on options that a training lacks
    if run.get(REAL_TEXT) is None:
        run.put(REAL_TEXT, _test_on_real_text(job, plan, spec))
    (folder / card.FILE_NAME).write_text(card.model_card(TrainedModel.of(run)), encoding="utf-8")


def _train(run: Run, job: Job, plan: TrainingPlan) -> Learned:
    check_installed()
    base = hub.find(plan.base, None, job.report, hub.ENCODER)
    job.report("Preparing the text to learn from", None)
    sources, notes = material.sources_for(plan.frames, plan.languages, set(plan.reserved_keys), job.report)
    for note in notes:
        job.note(note)
    names = NameMaker(plan.reserved_words, plan.names, plan.languages[0], plan.seed)
    from piiaudit.fix.training import network  # loads PyTorch

    started = time.monotonic()

    def tick(fraction: float) -> None:
        message = "Training the model"
        if fraction > _PACE_KNOWN:
            message += f", {format_duration((time.monotonic() - started) * (1 - fraction) / fraction)} left"
        job.report(message, fraction)

    shutil.rmtree(model_folder(run), ignore_errors=True)
    with paths.replacing(model_folder(run)) as scratch:
        examples = material.examples(sources, names, plan.seed)
        network.train(base, examples, scratch, steps=plan.steps, seed=plan.seed, tick=tick)
    return Learned(
        base_version=base.version,
        words=frozenset(names.words),
        keys=frozenset(frame.key for source in sources for frame in source.frames),
        sources=tuple(f"{len(source.frames):,} {source.title}" for source in sources),
        seconds=time.monotonic() - started,
    )


def _test_on_real_text(job: Job, plan: TrainingPlan, spec: str) -> real_text.RealTextAnswers | None:
    if plan.real_text:
        title, texts, language = real_text.OWN_TITLE, plan.real_text, plan.languages[0]
    elif "en" not in plan.languages:
        return None
    else:
        try:
            title, texts, language = real_text.PUBLIC_TITLE, real_text.public_texts(job.report), "en"
        except DownloadError as error:
            job.note(f"The model could not be tested on real text. {error}")
            return None
    answers = real_text.model_answers(title, texts, spec, job.report)
    if plan.compared is None:
        return answers
    try:
        return real_text.with_audited(answers, plan.compared, language, job.report)
    except RunStopped:
        raise
    except AuditError as error:
        job.note(f"The audited masker could not be run on the real text. {error}")
        return answers
