"""This module carries a saved run of any study to its end on the command line, and writes its results folder."""

import contextlib
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from rich.text import Text

from piiaudit.commands import common
from piiaudit.commands.sanitised_messages import sanitising_messages
from piiaudit.engine import result_files, results_folder, stored
from piiaudit.engine.jobs import claim_run
from piiaudit.engine.overwriting import input_paths
from piiaudit.engine.results_folder import ResultsFolder
from piiaudit.engine.runner import NoAnswersError
from piiaudit.engine.store import Run
from piiaudit.engine.study import Study, Watcher
from piiaudit.errors import MaskerError, OverwriteError
from piiaudit.presentation.numbering import shown_path
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.sanitising import without_quotes
from piiaudit.presentation.wording import count

_WATCH_SECONDS = 0.1


def checked_folder(
    out: Path, entries: Iterable[str], sources: Iterable[str | Path | None], maskers: Iterable[str] | None
) -> ResultsFolder:
    """Return a command's results folder, or refuse it if one of `entries` would take the place of a file to keep.

    `sources` and `maskers` are all that the command reads. Call this before any slow work.
    """
    folder = ResultsFolder(out, input_paths(sources, maskers))
    folder.check(entries)
    return folder


def execute_run(
    study: Study,
    run: Run,
    out: ResultsFolder | None = None,
    *,
    reuse: bool | None = None,
    with_names: bool | None = None,
    scheduler: str | None = None,
) -> None:
    """Do a run's remaining work with a progress bar, then write and print its results.

    An option that is given is stored with the run. For one that is None, the stored one holds. If a masker has no
    answers at all, the others' results are written before the error is raised.
    """
    options = _update_options(run, reuse=reuse, with_names=with_names)
    if out is None:
        out = _earlier_folder(run, options)
    if out is not None:
        out = _take_folder(study, run, out)
    no_answers = None
    if out is None or not run.imported:
        try:
            with sanitising_messages(with_names=options.with_names, maskers=run.maskers()):
                _work(study, run, scheduler)
        except NoAnswersError as error:
            no_answers = error
    unscored = _write_results(study, run, out) if out is not None else []
    if no_answers:
        raise no_answers
    if unscored:
        raise MaskerError(f"{unscored[0]} Mend the masker, then run it again.")


def _update_options(run: Run, **changes: object) -> stored.RunOptions:
    """Store the options that are not None with the run, and return all its options."""
    options = run.get(stored.RUN_OPTIONS).model_copy(update=common.drop_unset(**changes))
    run.put(stored.RUN_OPTIONS, options)
    return options


def _earlier_folder(run: Run, options: stored.RunOptions) -> ResultsFolder | None:
    """Return the results folder that the run was started with, if it had one and that is still its own."""
    if options.out is None:
        return None
    if options.out.is_dir() and results_folder.belongs_to(options.out, run.id):
        return ResultsFolder(options.out)
    folder = options.out if options.with_names else shown_path(options.out)
    common.warn([f"{folder} is gone or holds another run by now. To write the results, give --out."])
    return None


def _take_folder(study: Study, run: Run, out: ResultsFolder) -> ResultsFolder:
    """Check the folder, mark it as this run's, and store it with the run. It is returned with all the run's inputs."""
    inputs = [*out.inputs, *run.get(stored.RUN_OPTIONS).inputs_in_out]
    with contextlib.suppress(FileNotFoundError), contextlib.chdir(run.working_folder):
        inputs += input_paths([], [masker.spec for masker in run.maskers()])
    out = ResultsFolder(out.path, list(dict.fromkeys(inputs)))
    out.check(result_files.BY_STUDY[study.kind])
    out.mark_unfinished(run.id)
    folder = out.path.resolve()
    _update_options(run, out=folder, inputs_in_out=tuple(path for path in out.inputs if folder in path.parents))
    return out


class _Announcer:
    """An announcer prints what a study's watcher has to say while a run goes on."""

    def __init__(self, run: Run, watch: Callable[[Run], Watcher]) -> None:
        self._run = run
        self._watch = watch
        self._watcher: Watcher | None = None
        self._next_time = 0.0

    def __call__(self, done: Mapping[int, int]) -> None:
        if time.monotonic() < self._next_time:
            return
        if self._watcher is None:  # made only now, so that its imports and loading overlap with the maskers'
            self._watcher = self._watch(self._run)
        for line in self._watcher(done):
            common.errors.print(Text(line), style="bold")  # a watcher knows what it may show
        self._next_time = time.monotonic() + _WATCH_SECONDS


def _work(study: Study, run: Run, scheduler: str | None) -> None:
    # The app marks a run as starting before it launches this command. It has no terminal, and watches for itself.
    started_by_app = run.status().state == "starting"
    try:
        with contextlib.chdir(run.working_folder), common.progress_bar() as progress, claim_run(run, progress) as job:
            if study.watch and not started_by_app:
                job.while_waiting.append(_Announcer(run, study.watch))
            study.work(run, job, scheduler)
    except BaseException as error:
        common.errors.print(f"The run is saved. To go on with it: piiaudit resume {run.id}")
        if type(error) is MaskerError and not run.get(stored.RUN_OPTIONS).with_names:
            raise MaskerError(without_quotes(str(error), run.texts())) from None  # a service may echo what it was sent
        raise
    _print_notes(run)


def _print_notes(run: Run) -> None:
    status = run.status()
    common.warn(status.notes)
    for masker in run.maskers():
        if note := reuse_note(masker):
            common.warn([note])
    if status.failed:
        trouble = f" {status.trouble}" if run.get(stored.RUN_OPTIONS).with_names else ""  # a reason can quote the text
        common.warn([f"{count(status.failed, 'text')} failed.{trouble} To try them again: piiaudit resume {run.id}"])


def _write_results(study: Study, run: Run, out: ResultsFolder) -> list[str]:
    """Write and print the results, and return a sentence for each masker that has nothing scored."""
    with common.progress_bar() as progress:
        progress("Scoring the results", None)
        output = study.read(run)
        progress("Writing the tables and the report", None)
        try:
            with out.publishing(run.id) as scratch:
                output.write(scratch)
        except OverwriteError:
            common.errors.print(f"The run is saved. To write its results: piiaudit resume {run.id} --out DIR")
            raise
    output.show(out.path)
    report = out.path / result_files.REPORT
    shown_report = report if run.get(stored.RUN_OPTIONS).with_names else shown_path(report)
    if report.is_file():
        common.console.print(f"Saved as audit {run.id}. The report is {shown_report}.", soft_wrap=True)
    return output.unscored
