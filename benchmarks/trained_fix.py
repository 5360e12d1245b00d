"""Takes failed audits through Fix with a trained model, and measures that model beside Presidio's transformer.

For each text and seed, one model is trained without the held-out names of both an audit by names and one by people.
Each audit then gets its own search and validation. The test of the handed-over module is left out, to save time.

python -m benchmarks.trained_fix [--texts support mixed] [--seeds 0 1 2]
python -m benchmarks.trained_fix --texts chat-de --seeds 0 --masker presidio:de_core_news_sm --real-text GERMAN_FILE
"""

import argparse
import os
import re
import shutil
import tempfile
import time
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

import piiaudit
from piiaudit.api.running import work_on
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.stored import VALIDATION
from piiaudit.audit.validation_record import RealTextRates
from piiaudit.corpus import catalog
from piiaudit.corpus.model import Unit
from piiaudit.downloads import public_files
from piiaudit.engine import in_process, runner, store
from piiaudit.engine.store import Run
from piiaudit.fix import training_steps
from piiaudit.fix.access import access_to_saved_audit
from piiaudit.fix.session import FixSession, SearchInputs
from piiaudit.fix.training import real_text
from piiaudit.fix.training.model import TrainedModel
from piiaudit.fix.training.plan import LEARNED, REAL_TEXT, model_folder
from piiaudit.fix.training_steps import TrainingOptions
from piiaudit.fix.views.wording import recipe_title
from piiaudit.progress import silent

TRANSFORMER = "presidio:en_core_web_trf"
UNITS: tuple[Unit, ...] = ("name", "person")
INPUTS = SearchInputs()


def audited(text: str, unit: Unit, seed: int, masker: str) -> FixSession:
    piiaudit.run_audit(templates=text, maskers=masker, unit=unit, seed=seed, per_name=4 if unit == "name" else 1)
    audit = Audit.of(store.list_runs()[0])
    return FixSession(AuditResults(audit), access_to_saved_audit(audit))


def train_one_model(sessions: list[FixSession], options: TrainingOptions) -> list[Run]:
    """Return a finished training run for each session. Only the first trains, and the others take its model."""
    plans = [
        training_steps.plan_training(one, one.make_holdout(INPUTS, for_training=True), options, one.results.maskers[0])
        for one in sessions
    ]
    reserved = {
        "reserved_words": tuple(sorted({word for plan in plans for word in plan.reserved_words})),
        "reserved_keys": tuple(sorted({key for plan in plans for key in plan.reserved_keys})),
    }
    first, *others = (
        training_steps.save_training(session, plan.model_copy(update=reserved))
        for session, plan in zip(sessions, plans, strict=True)
    )
    work_on(first)
    for run in others:
        shutil.copytree(model_folder(first), model_folder(run))
        run.put(LEARNED, first.get(LEARNED))
        run.put(REAL_TEXT, first.get(REAL_TEXT))
        work_on(run)
    return [first, *others]


def validate(session: FixSession, training: Run) -> str:
    session = session.with_model(training_steps.trained_masker(training, session.audit))
    search = session.search(session.make_holdout(INPUTS), INPUTS)
    best = search.best[0]
    before = session.results.maskers[0]
    run = session.save_validation(session.plan_validation(search, best), before)
    record = Audit.of(run).header.validation
    assert record
    run.put(VALIDATION, record.model_copy(update={"module_check": None}))
    runner.execute(run)
    recipe = AuditResults(Audit.of(run)).maskers[0]
    verdict = recipe.verdict()
    assert verdict
    worst = max(recipe.rates(by).table["fnr"].max() for by in recipe.results.groupings)
    return (
        f"{verdict.decision} on {run.size:,} sentences; missed {recipe.outcomes().fnr:.1%} (before "
        f"{before.outcomes().fnr:.1%}), worst group {worst:.1%}, other text {recipe.outcomes().over_masking:.1%}; "
        f"{recipe_title(best.recipe)}, estimate: {best.outlook}"
    )


def rates(figures: RealTextRates | None) -> str:
    return f"missed {figures.fnr:.1%}, other text {figures.over_masking:.1%}" if figures else "not run"


def mail(folder: Path) -> tuple[real_text.LabelledText, ...]:
    """Return the office mail of the English Web Treebank."""
    documents = re.split(r"(?m)^(?=# newdoc)", public_files.fetch(real_text.PUBLIC_FILE).read_text(encoding="utf-8"))
    file = folder / "mail.iob2"
    file.write_text("".join(one for one in documents if one.startswith("# newdoc id = email")), encoding="utf-8")
    return real_text.read_labelled(file)


def print_against_transformer(models: dict[str, str], folder: Path) -> None:
    """Compare the models, which are given by title, with the transformer on real mail and in speed."""
    texts = mail(folder)
    compared = real_text.ComparedMasker(spec=TRANSFORMER, title="trf", labels=("PERSON",), threshold=0)
    answers = {title: real_text.model_answers("mail", texts, spec, silent) for title, spec in models.items()}
    of_transformer = real_text.with_audited(next(iter(answers.values())), compared, "en", silent).of_audited
    for title, one in answers.items():
        both = one.model_copy(update={"of_audited": of_transformer})
        result = real_text.compare(both, 0, widens=True, max_over_masking=0.1)
        print(f"EWT mail, {result.names} names, {title}: {rates(result.model)}; trf: {rates(result.audited)}")

    torch.set_num_threads(1)  # as in a run's workers
    threadpool_limits(1)
    for text in ("support", "mixed"):
        sentences = [template.fill("Maria Okafor") for template in catalog.load_templates(text).templates]
        speeds = []
        for spec in (list(models.values())[-1], TRANSFORMER):
            in_process.detect(spec, sentences[:2])
            started = time.perf_counter()
            in_process.detect(spec, sentences)
            speeds.append(len(sentences) / (time.perf_counter() - started))
        ours, theirs = speeds
        print(f"Texts of {text} a second, on one core: {ours:.0f} against {theirs:.1f}, {ours / theirs:.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", nargs="+", default=["support", "mixed"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--masker", default="presidio:en_core_web_sm")
    parser.add_argument("--real-text", type=Path)
    arguments = parser.parse_args()
    options = TrainingOptions(real_text=arguments.real_text)
    with tempfile.TemporaryDirectory() as home:
        os.environ["PIIAUDIT_HOME"] = home
        models = {}
        for seed in arguments.seeds:
            for text in arguments.texts:
                title = f"{text}, seed {seed}"
                sessions = [audited(text, unit, seed, arguments.masker) for unit in UNITS]
                runs = train_one_model(sessions, options)
                model = TrainedModel.of(runs[0])
                models[title] = f"hf:{model.folder}"
                print(f"{title}: trained in {model.learned.seconds:.0f} s", flush=True)
                if result := model.on_real_text(0, widens=True, max_over_masking=1):
                    print(f"  real text: {rates(result.model)}; audited masker: {rates(result.audited)}")
                for unit, session, run in zip(UNITS, sessions, runs, strict=True):
                    print(f"  by {unit}: {validate(session, run)}", flush=True)
        if arguments.real_text is None:
            print_against_transformer(models, Path(home))


if __name__ == "__main__":
    main()
