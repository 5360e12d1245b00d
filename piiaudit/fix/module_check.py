"""Runs the hand-over's module by itself on a validation's texts, to show that it does what was validated."""

import itertools
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from queue import SimpleQueue

import numpy as np

from piiaudit.audit.audit_file import AuditFile
from piiaudit.audit.plan import AS_WRITTEN
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.stored import VALIDATION
from piiaudit.audit.validation_record import ModuleCheck
from piiaudit.engine import codec, pools
from piiaudit.engine.store import Run
from piiaudit.errors import MaskerError
from piiaudit.fix import handover
from piiaudit.maskers.base import Span
from piiaudit.maskers.by_language import is_by_language
from piiaudit.maskers.local_paths import without_folders
from piiaudit.maskers.recipe.export import MODULE, ExportedRecipe, language_argument
from piiaudit.maskers.recipe.masker import read_recipe_of
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.secrets import scrub
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter
from piiaudit.maskers.subprocess_worker.interpreter import Interpreter, SubprocessError
from piiaudit.progress import Progress

# The module takes one text at a time, so a batch only sets how often progress is reported.
_BATCH = 50
_TIMEOUT_SECONDS = 1800
# A model's close calls can go the other way in other batches. They may add this share of the other text to what is
# hidden, but may change the outcome for no name.
_OVER_MASKING_TOLERANCE = 0.001
# All models are on this machine by now, so the check needs no network.
_OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "",
}
_QUIET = {"TRANSFORMERS_VERBOSITY": "error", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
_CALLER = "name_masker_caller"
_CALLER_SOURCE = """
from name_masker import NameMasker

masker = NameMasker({arguments})


def spans(calls):
    return [masker.spans(*arguments) for arguments in calls]
"""
# By the number of a text: the arguments of a call, or the spans that it gave.
_Batch = dict[int, list]


def check_and_record(run: Run, progress: Progress, *, has_new_answers: bool) -> None:
    """Check a finished validation's module unless it has passed on the same answers, and store the result."""
    record = run.get(VALIDATION)
    if record and record.module_check and (has_new_answers or record.module_check.blocks_a_pass):
        run.put(VALIDATION, record.model_copy(update={"module_check": ModuleCheck()}))  # in case it is cut off
        run.put(VALIDATION, record.model_copy(update={"module_check": _check(run, progress)}))


def _check(run: Run, progress: Progress) -> ModuleCheck | None:
    exported = handover.export_recipe_of(run, progress)
    if MODULE not in exported.files:
        return None
    python = _python_of(run)
    if exported.own_calls or python is None:
        return ModuleCheck(outcome="not possible")
    validated = Audit.of(run)
    try:
        with _unpacked(run, exported) as folder:
            results = _results_of_module(run, validated, exported, folder, python, progress)
    except (SubprocessError, MaskerError) as error:
        return ModuleCheck(outcome="failed", error=scrub(without_folders(f"{type(error).__name__}: {error}")))
    differing = _differing_texts(validated, Audit.in_memory(AuditFile(validated.header, [results])))
    return ModuleCheck(outcome="differs" if differing else "same", differing_texts=len(differing))


def _python_of(run: Run) -> str | None:
    """Return the interpreter that ran all the recipe's maskers, or None if they ran in several."""
    maskers: list[str] = []
    for spec in read_recipe_of(Spec.parse(handover.validated_spec(run))).specs():
        maskers += Spec.parse(spec).options.values() if is_by_language(spec) else [spec]
    pythons = {interpreter.named_in(Spec.parse(spec)) or sys.executable for spec in maskers}
    return pythons.pop() if len(pythons) == 1 else None


@contextmanager
def _unpacked(run: Run, exported: ExportedRecipe) -> Iterator[Path]:
    """Unpack the saved hand-over elsewhere, with the models and data that its README asks the engineers for."""
    with tempfile.TemporaryDirectory(dir=run.folder) as scratch:
        folder = Path(scratch)
        handover.unpack_recipe(handover.recipe_archive_path(run), folder)
        _supply(folder, exported.local_paths)
        caller = _CALLER_SOURCE.format(arguments=exported.audit_functions[0].arguments)
        (folder / f"{_CALLER}.py").write_text(caller, encoding="utf-8")
        yield folder


def _supply(folder: Path, local_paths: Mapping[str, Path]) -> None:
    for name, path in sorted(local_paths.items()):
        place = folder / name
        if place.exists() or not place.resolve().is_relative_to(folder.resolve()):
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if sys.platform != "win32":  # where a link takes a privilege
            place.symlink_to(path)
        elif path.is_dir():
            shutil.copytree(path, place)
        else:
            shutil.copy(path, place)


def _search_path(folder: Path) -> str:
    """Return PYTHONPATH without the originals of the sources in `folder`, which would hide one that was left out."""
    sources = {file.relative_to(folder).parts[0] for file in folder.rglob("*.py")}
    inherited = [Path(entry).absolute() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    others = [entry for entry in inherited if not any((entry / name).exists() for name in sources)]
    return os.pathsep.join(map(str, [folder, *others]))


def _results_of_module(
    run: Run, validated: Audit, exported: ExportedRecipe, folder: Path, python: str, progress: Progress
) -> list[str | None]:
    """Return the module's result for each text, as a run stores it. Where the recipe failed, that failure stands."""
    results = list(validated.source.encoded_results(0))
    is_scored = validated.detections(0).scored
    calls = ((number, call) for number, call in enumerate(_calls(validated, exported)) if is_scored[number])
    batches = iter(lambda: dict(itertools.islice(calls, _BATCH)), {})
    workers = pools.worker_count(build_masker(handover.validated_spec(run)).traits, len(results))
    progress(f"Testing the code for the engineers: 0 of {len(results):,} texts", 0)
    with _module_processes(python, folder, workers) as run_batches:
        for answers in run_batches(batches):
            for number, spans in answers.items():
                results[number] = codec.encode([Span(start, end, "PERSON", 1.0) for start, end in spans])
            done = max(answers) + 1
            progress(f"Testing the code for the engineers: {done:,} of {len(results):,} texts", done / len(results))
    return results


@contextmanager
def _module_processes(
    python: str, folder: Path, count: int
) -> Iterator[Callable[[Iterable[_Batch]], Iterator[_Batch]]]:
    """Yield a function that turns batches of calls into batches of spans, in so many processes side by side."""
    variables = (
        _OFFLINE | _QUIET | {"PYTHONPATH": _search_path(folder)} | (pools.side_by_side_variables() if count > 1 else {})
    )
    idle: SimpleQueue[Interpreter] = SimpleQueue()

    def run_batch(batch: _Batch) -> _Batch:
        process = idle.get()
        try:
            answers, _ = process.call("run_function", _CALLER, "spans", list(batch.values()))
        finally:
            idle.put(process)
        return dict(zip(batch, answers, strict=True))

    with ExitStack() as stack:
        for _ in range(count):
            process = Interpreter(python, MODULE, _TIMEOUT_SECONDS, variables=variables, working_folder=folder)
            idle.put(stack.enter_context(closing(process)))
        threads = ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        yield partial(threads.map, run_batch)


def _calls(validated: Audit, exported: ExportedRecipe) -> Iterator[list[str]]:
    """Yield the arguments for each text, as the README shows them."""
    for text, language in zip(validated.plan.texts(), validated.plan.languages(), strict=True):
        yield [text, language_argument(language)] if exported.languages else [text]


def _differing_texts(validated: Audit, module: Audit) -> set[int]:
    """Return the numbers of the texts in which the two audits' outcomes differ."""
    differing: set[int] = set()
    for expected, found in zip(_all_outcomes(validated), _all_outcomes(module), strict=True):
        differs = expected.outcome != found.outcome
        if found.over_masking > expected.over_masking + _OVER_MASKING_TOLERANCE:
            differs |= found.over_masked > expected.over_masked
        differing.update(np.unique(expected.sentence[differs]).tolist())
    return differing


def _all_outcomes(audit: Audit) -> Iterator[Outcomes]:
    for variant in dict.fromkeys((AS_WRITTEN, *audit.setup.variants)):
        yield audit.outcomes(variant=variant)
    other_people = audit.other_people()
    if other_people is not None:
        yield other_people
