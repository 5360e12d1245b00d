"""This module starts and stops the work on a run, and lets only one process do it at a time."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from filelock import Timeout

from piiaudit import paths
from piiaudit.engine import database, stored
from piiaudit.engine.store import Run
from piiaudit.errors import AuditError, InputError, StorageError
from piiaudit.progress import Progress, silent

_REPORT_SECONDS = 0.2


class RunStopped(AuditError):
    """The user asked the run to stop."""


class Job:
    """A job keeps a run's status up to date from the process that works on it, and notices a request to stop."""

    def __init__(self, run: Run, progress: Progress) -> None:
        self._run = run
        self._progress = progress
        self._last_stored = 0.0
        # The runner calls these whenever it must wait for its maskers, with how many texts each has done.
        self.while_waiting: list[Callable[[Mapping[int, int]], None]] = []
        self.status = replace(run.status(), state="running", message="Starting", seconds_left=None, trouble="")

    def update(self, **changes: Any) -> None:
        """Change fields of the status. They are stored with the next report."""
        self.status = replace(self.status, **changes)

    def note(self, text: str) -> None:
        """Add a note for the user to the status, unless it is there already."""
        if text not in self.status.notes:
            self.update(notes=(*self.status.notes, text))

    def report(self, message: str, fraction: float | None) -> None:
        """Pass on the progress and store the status. Raises `RunStopped` if the user has asked the run to stop."""
        self.update(message=message, fraction=fraction)
        self._progress(message, fraction)
        if time.monotonic() - self._last_stored >= _REPORT_SECONDS:
            self._last_stored = time.monotonic()
            self._run.set_status(self.status)
            if self._run.get(stored.STOP):
                raise RunStopped("The run was stopped. Everything it had stored is kept, and it can be resumed.")


@contextmanager
def claim_run(run: Run, progress: Progress = silent) -> Iterator[Job]:
    """Claim a run for this process, and record how the work ends."""
    _refuse_imported(run)
    lock = run.lock()
    try:
        lock.acquire(timeout=2)  # a page that asks for the status holds it for an instant
    except Timeout:
        raise InputError(f"The audit {run.id} is already running. Wait for it, or stop it first.") from None
    try:
        # An idle connection keeps SQLite from folding its log into the file after every write.
        with run.connect():
            job = Job(run, progress)
            if run.status().state != "starting":
                run.put(stored.STOP, False)
            run.set_status(job.status)
            try:
                yield job
            except OSError as error:
                explained = database.disk_error(error)
                _record_error(run, job, explained)
                raise explained from error
            except BaseException as error:
                _record_error(run, job, error)
                raise
            run.set_status(replace(job.status, state="done", message="Finished", fraction=1.0, seconds_left=None))
    finally:
        lock.release()


def _record_error(run: Run, job: Job, error: BaseException) -> None:
    if isinstance(error, RunStopped | KeyboardInterrupt):
        job.update(state="stopped", message="Stopped. Everything stored so far is kept.")
    elif isinstance(error, AuditError):
        job.update(state="failed", message=str(error))
    else:
        message = f"The run hit an unexpected error ({type(error).__name__}: {error}). Try resuming it."
        job.update(state="failed", message=message)
    with suppress(StorageError):  # on a full disk the first error is the one to show
        run.set_status(replace(job.status, seconds_left=None))


def _refuse_imported(run: Run) -> None:
    if run.imported:
        raise InputError("This audit was opened from a file, so its maskers are never run. Set up a new audit instead.")


def start(run: Run) -> None:
    """Work on the run in a process of its own, which outlives a closed tab or a restarted app."""
    _refuse_imported(run)
    status = run.status()
    if status.active:
        return
    run.put(stored.STOP, False)
    run.set_status(replace(status, state="starting", message="Starting", seconds_left=None))
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    (run.folder / "log.txt").touch(0o600)
    with (run.folder / "log.txt").open("wb") as log:
        subprocess.Popen(
            [sys.executable, "-m", "piiaudit", "resume", run.id],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # Python finds the package here even if it is not installed. `resume` moves to the run's own folder.
            cwd=paths.PACKAGE.parent,
            # The owner is a visitor's cookie, and every user of the machine can read a process's arguments.
            env=os.environ | {"PYTHONUTF8": "1", "PIIAUDIT_HOME": str(paths.home()), "PIIAUDIT_OWNER": run.owner},
            **detached,
        )


def stop(run: Run) -> None:
    """Ask the process that works on the run to stop at its next report."""
    run.put(stored.STOP, True)
