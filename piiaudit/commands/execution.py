"""Carrying a saved run of any study to its end and into its results folder."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine import results_folder, stored
from piiaudit.engine.jobs import working
from piiaudit.engine.runner import NoAnswersError
from piiaudit.engine.store import Run
from piiaudit.engine.study import Study
from piiaudit.errors import MaskerError
from piiaudit.presentation.run_notes import reuse_note
from piiaudit.presentation.sanitising import without_quotes

# In a longer run the seconds saved do not matter, and the memory would be held all along.
_SHORT_RUN = 50_000


def execute_run(
    study: Study,
    run: Run,
    out: Path | None = None,
    *,
    reuse: bool | None = None,
    with_names: bool | None = None,
    scheduler: str | None = None,
) -> None:
    """An option that is given is kept with the run; for one that is None, the kept one holds."""
    asked = {"reuse": reuse, "with_names": with_names, "out": out and out.resolve()}
    request = run.get(stored.RUN_OPTIONS).model_copy(update={k: v for k, v in asked.items() if v is not None})
    run.put(stored.RUN_OPTIONS, request)
    if out is None and request.out is not None:
        if request.out.is_dir() and results_folder.is_for(request.out, run.id):
            out = request.out
        else:
            common.warn([f"{request.out} is gone or holds another run by now. To write the results, give --out."])
    if out is not None:
        results_folder.mark(out, run.id)
    dead = None
    if out is None or not run.imported:
        try:
            with ThreadPoolExecutor(1) as meanwhile:
                if out is not None and study.warm_up and run.size <= _SHORT_RUN:
                    meanwhile.submit(study.warm_up)  # a fault in it comes up again when the results are written
                _work(study, run, scheduler)
        except NoAnswersError as error:
            dead = error
    unscored = _write(study, run, out) if out is not None else []
    if dead:
        raise dead
    if unscored:
        raise MaskerError(f"{unscored[0]} Mend the masker, then run it again.")


def _work(study: Study, run: Run, scheduler: str | None) -> None:
    try:
        with contextlib.chdir(run.working_folder), common.progress_bar() as progress, working(run, progress) as job:
            study.work(run, job, scheduler)
    except BaseException as error:
        common.errors.print(f"The run is saved. To go on with it: piiaudit resume {run.id}")
        if type(error) is MaskerError and not run.get(stored.RUN_OPTIONS).with_names:
            raise MaskerError(without_quotes(str(error), run.texts())) from None  # a service may echo what it was sent
        raise
    status = run.status()
    common.warn([*status.notes, *filter(None, map(reuse_note, run.maskers()))])
    if status.failed:
        trouble = f" {status.trouble}" if run.get(stored.RUN_OPTIONS).with_names else ""  # a reason can quote the text
        common.warn([f"{status.failed:,} sentences failed.{trouble} To try them again: piiaudit resume {run.id}"])


def _write(study: Study, run: Run, out: Path) -> list[str]:
    output = study.read(run)
    with results_folder.publishing(out, run.id) as scratch:
        output.write(scratch)
    output.show(out)
    common.console.print(f"Saved as audit {run.id}. The report is {out / 'report.html'}.", soft_wrap=True)
    return output.unscored
