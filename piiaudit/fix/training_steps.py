"""The steps by which a fix session gets a trained model: plan the training, save it, and take in its result."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from piiaudit.audit.plan import AS_WRITTEN, Plan
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.stored import ADDS_TO
from piiaudit.corpus import catalog
from piiaudit.corpus.model import group_of
from piiaudit.corpus.name_parts import PersonName
from piiaudit.engine import store
from piiaudit.engine.costs import with_inferred_place
from piiaudit.engine.saving import new_run
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord
from piiaudit.engine.study import TRAINING
from piiaudit.errors import InputError
from piiaudit.fix import holdout_training
from piiaudit.fix.available_maskers import AvailableMasker, masker_key
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.searched_cases import searched_cases, sentences_of
from piiaudit.fix.session import FixSession
from piiaudit.fix.training import job, plan, real_text
from piiaudit.fix.training.frames import Frame, frame_of_template, key_of_labelled, with_doubts
from piiaudit.fix.training.model import TrainedModel
from piiaudit.fix.training.plan import TrainingPlan
from piiaudit.maskers.recipe.file import TRAINED_MODEL_SPEC
from piiaudit.name_labels import EVERY, USUAL
from piiaudit.presentation.wording import plural

# Training meets a few thousand of the audit's texts and names, so more would only make its plan larger.
_MOST_CHARACTERS = 2_000_000
_MOST_NAMES = 5000
# It is added to each group's miss rate, so that the names of a group without misses are learned too.
_LEAST_WEIGHT = 0.05


@dataclass(frozen=True)
class TrainingOptions:
    """What a user can choose about training."""

    # A Hugging Face encoder's name or folder. None: a small one that suits the audit's languages.
    base: str | None = None
    # A file of labelled text to test the model on, in place of the public one.
    real_text: Path | None = None


def training_options(train: bool, base: str | None, real_text: Path | None) -> TrainingOptions | None:
    """Take the options as the command and the library get them. Returns None if no model is to be trained."""
    if train:
        return TrainingOptions(base, real_text)
    if base or real_text:
        raise InputError("A base model and real text are only for training. Add --train, or train=True in Python.")
    return None


def default_base(audited: Plan) -> str:
    """Return the model that training starts from."""
    return plan.ENGLISH_BASE if set(audited.templates.languages) <= {"en"} else plan.MULTILINGUAL_BASE


def plan_training(
    session: FixSession, holdout: Holdout, options: TrainingOptions, before: MaskerResults
) -> TrainingPlan:
    """Plan to train on the part that a holdout `for_training` gives to it. `before` is the masker to compare with."""
    job.check_installed()
    audited = session.audit.plan
    if holdout.names is None:
        units = plural(audited.names.unit)
        raise InputError(f"Too few unused {units} are left to validate a model on, so none is trained. Bring more.")
    sentences = sentences_of(searched_cases(session.audit, holdout))
    of_validations = holdout_training.of_validations(holdout)
    of_search = holdout_training.of_search(holdout, sentences)
    positions = _templates_to_learn(holdout)
    labelled = real_text.read_labelled(options.real_text) if options.real_text else ()
    # The user's file may repeat messages of the audit, or be one of the public sets that are learned from.
    tested_keys = {key_of_labelled(one.text, one.names) for one in labelled}
    base = options.base or default_base(audited)
    return TrainingPlan(
        audit=session.audit_id,
        base=str(Path(base).expanduser().resolve()) if Path(base).expanduser().is_dir() else base,
        steps=plan.STEPS,
        seed=audited.setup.selection.seed,
        languages=tuple(audited.templates.languages) or ("en",),
        templates=positions,
        frames=tuple(_frame(audited, position) for position in positions),
        from_messages=bool(positions) and (audited.as_written or audited.templates.from_messages),
        names=_weighted_names(holdout, before),
        reserved_words=tuple(sorted(of_validations.words | of_search.words)),
        reserved_keys=tuple(sorted(of_validations.keys | of_search.keys | tested_keys)),
        sentences=tuple(sentences.tolist()),
        compared=_compared_masker(session, before),
        real_text=labelled,
    )


def _templates_to_learn(holdout: Holdout) -> tuple[int, ...]:
    assert holdout.templates_learned is not None
    templates = holdout.audited.templates.templates
    positions = np.flatnonzero(holdout.templates_learned).tolist()
    characters = sum(len(part) for position in positions for part in templates[position].parts)
    return tuple(positions[:: 1 + characters // _MOST_CHARACTERS])


def _frame(audited: Plan, position: int) -> Frame:
    """Only the built-in templates are known to mark everybody whom they name."""
    template = audited.templates.templates[position]
    frame = frame_of_template(template)
    return frame if audited.setup.templates in catalog.TEMPLATE_SETS else with_doubts(frame, template.language)


def _weighted_names(holdout: Holdout, before: MaskerResults) -> tuple[tuple[PersonName, float], ...]:
    """Return the audit's names to learn from, each weighted by the miss rate of its worst-served group."""
    audited = holdout.audited
    assert holdout.names_learned is not None
    weights = np.zeros(len(audited.names.table))
    for by in before.results.groupings:
        rates = before.rates(by).table.set_index("group")["fnr"]
        weights = np.fmax(weights, group_of(audited.names.table, by).map(rates).to_numpy(float))
    forms = audited.forms
    is_learned = (forms["variant"] == AS_WRITTEN) & holdout.names_learned[forms["name"]]
    rows = forms["name"].tolist()
    chosen = np.flatnonzero(is_learned)[:_MOST_NAMES].tolist()
    return tuple((audited.form_names[form], round(_LEAST_WEIGHT + float(weights[rows[form]]), 4)) for form in chosen)


def _compared_masker(session: FixSession, before: MaskerResults) -> real_text.ComparedMasker | None:
    """Describe the audited masker, unless it cannot be run, or only at a service that nobody has agreed to pay."""
    settings = session.results.settings
    for masker in session.available_maskers:
        if masker.spec and masker.costs.place != "service" and masker_key(masker.record) == masker_key(before.record):
            labels = (EVERY,) if settings.rule == "any" else (*masker.record.person_labels, *settings.count_labels)
            return real_text.ComparedMasker(
                spec=masker.spec, title=masker.record.title, labels=labels, threshold=settings.threshold
            )
    return None


def latest_training(session: FixSession) -> Run | None:
    """Return the newest run that `save_training` has saved for this audit, finished or not."""
    runs = store.list_runs(session.access.owner, TRAINING)
    return next((run for run in runs if run.get(ADDS_TO) == session.audit_id), None)


def save_training(session: FixSession, training: TrainingPlan) -> Run:
    """Save a training as a run, or return the latest if that has the same plan, and so gives the same model."""
    latest = latest_training(session)
    if latest and latest.plan(TrainingPlan) == training:
        return latest
    audited = session.audit.plan
    title = f"Trained model: {audited.names.title} in {audited.templates.title}"
    texts = map(audited.text, training.sentences)
    record = MaskerRecord(TRAINED_MODEL_SPEC, plan.TITLE, (USUAL,))
    with new_run(training, title, texts, [record], owner=session.access.owner, use_cache=False) as (draft, run):
        draft.put(ADDS_TO, session.audit_id)
        session.tie_to_audit(draft)
    return run


def trained_masker(run: Run, audit: Audit) -> AvailableMasker:
    """Return the model of a finished training run as a masker that has answered the audit's searched sentences."""
    model = TrainedModel.of(run)
    (record,) = run.maskers()
    detections = Detections(audit.plan, audit.layout, record.person_labels)
    answers = zip(model.plan.sentences, run.encoded_results(0), strict=True)
    detections.add([(sentence, result) for sentence, result in answers if result is not None])
    costs = with_inferred_place(record.costs, record.spec)
    shown = replace(record, spec=TRAINED_MODEL_SPEC)
    return AvailableMasker(shown, detections, TRAINED_MODEL_SPEC, costs, costs.per_second, trained=model)
