"""Start the user's own Python on `server.py`, and call that file's functions there."""

import hashlib
import json
import os
import queue
import secrets
import shutil
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from piiaudit.errors import MaskerError
from piiaudit.maskers.options import File
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import server

PYTHON = File(
    "python",
    help="Run it in this interpreter, or in this environment's folder. That needs Python 3.7 or later, and nothing "
    "of piiaudit's.",
    program=True,
)

_START_SECONDS = 60
_MAX_RESTARTS = 2
# Ends the interpreter and all that it started once our end of a pipe closes, which it does however we end. The fork
# takes it out of our tree of processes, which is killed whole when a worker hangs.
_KEEPER = """
import os, signal, sys
if os.name == "posix" and os.fork():
    os._exit(0)
sys.stdin.read()
if os.name == "posix":
    os.killpg(int(sys.argv[1]), signal.SIGKILL)
else:
    os.kill(int(sys.argv[1]), signal.SIGTERM)
"""


class SubprocessError(Exception):
    """Stands for an exception in the other interpreter. A subclass bears its name."""


def named_in(spec: Spec) -> str:
    """Return a spec's `python=` as it was typed, since `./python` and `python` differ, or "" if it has none."""
    return spec.options.get(PYTHON.name, "")


class Interpreter:
    """Calls functions in the user's own Python, and restarts it after a crash.

    Nothing starts before the first call, because a spec is also read where it may not be run.
    """

    def __init__(
        self,
        command: str,
        title: str,
        timeout: float,
        module_folder: str | None = None,
        *,
        variables: Mapping[str, str] | None = None,
        working_folder: Path | None = None,
    ) -> None:
        """The interpreter looks for modules in `module_folder` first, and gets these further environment variables."""
        self._command = command
        self._title = title
        self._timeout = timeout
        self._module_folder = module_folder
        self._variables = variables or {}
        self._working_folder = working_folder
        self._process: _Process | None = None
        self._crashes = 0

    def call(self, task: str, *arguments: Any) -> Any:
        """Call the function of `server.py` that `task` names. An exception there is a `SubprocessError` here."""
        seconds = self._timeout
        with suppress(ValueError):  # a run reports it
            seconds = float(os.environ.get("PIIAUDIT_TIMEOUT") or seconds)
        try:
            reply = self._ask_until_answered([task, arguments], seconds)
        except TimeoutError:
            self.close()
            raise MaskerError(
                f"{self._title} gave no answer for {seconds:g} seconds, so it was ended. Resume to try again; "
                "if it is only slow, allow more seconds in the environment variable PIIAUDIT_TIMEOUT."
            ) from None
        except BaseException:
            # A late reply must not pass for the next call's.
            self.close()
            raise
        if "raised" not in reply:
            return reply["value"]
        if reply["raised"] == "SystemExit":
            raise MaskerError(f"{self._title} crashed (SystemExit: {reply['message']}). Mend it, then resume.")
        error_class = type(reply["raised"], (SubprocessError,), {})
        raise error_class(reply["message"])

    def close(self) -> int | None:
        """End the process, if one is running, and return its exit status. A later call starts it again."""
        process = self._process
        self._process = None
        return process.end() if process else None

    def _ask_until_answered(self, request: Any, seconds: float) -> dict[str, Any]:
        while True:
            reply = self._running_process().ask(request, seconds)
            if reply is not None:
                return reply
            self._record_crash()

    def _running_process(self) -> "_Process":
        if self._process is None:
            try:
                executable = _find_executable(self._command)
                environment = {**_activated_environment(executable, self._module_folder), **self._variables}
                self._process = _Process(executable, environment, self._working_folder)
                ready = self._process.reply(_START_SECONDS) is not None
            except OSError as error:
                raise MaskerError(
                    f"python={self._command} could not be started ({error.strerror or 'it did not answer'})."
                ) from error
            if not ready:
                raise MaskerError(
                    f"python={self._command} ended at once, with status {self.close()}. It must be Python 3.7 or later."
                )
        return self._process

    def _record_crash(self) -> None:
        status = self.close()
        self._crashes += 1
        if self._crashes > _MAX_RESTARTS:
            crashes = self._crashes
            self._crashes = 0
            raise MaskerError(
                f"{self._title} crashed {crashes} times: its process died with status {status}, perhaps for lack of "
                "memory. What it had finished is kept. Mend it or close other programs, then resume."
            )


class _Process:
    """One running interpreter, with the keeper that ends it and the thread that talks to it."""

    def __init__(self, executable: Path, environment: dict[str, str], working_folder: Path | None) -> None:
        mark = secrets.token_hex(8)
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        self._worker = subprocess.Popen(
            [executable, server.__file__, mark], env=environment, cwd=working_folder, **pipes
        )
        keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _KEEPER, str(self._worker.pid)], stderr=subprocess.DEVNULL, **pipes
        )
        self._requests: queue.Queue[bytes] = queue.Queue()
        self._replies: queue.Queue[bytes] = queue.Queue()
        self.end = weakref.finalize(self, _end_process, self._worker, keeper, self._requests)
        # In a thread, since both writing and reading can block for good.
        relay_arguments = (self._worker, mark.encode(), self._requests, self._replies)
        threading.Thread(target=_relay, args=relay_arguments, daemon=True).start()

    def ask(self, request: Any, seconds: float) -> dict[str, Any] | None:
        self._requests.put(json.dumps(request).encode() + b"\n")
        return self.reply(seconds)

    def reply(self, seconds: float) -> dict[str, Any] | None:
        """Wait for the next reply. Returns None if the process has died, even if its child keeps the pipe open."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                return dict(json.loads(self._replies.get(timeout=0.1), object_hook=_stand_in))
            except queue.Empty:
                if self._worker.poll() is not None:
                    return None
        raise TimeoutError


def _activated_environment(executable: Path, module_folder: str | None) -> dict[str, str]:
    """Return our environment variables as they would be if the interpreter's environment were activated."""
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "VIRTUAL_ENV")}
    environment["PATH"] = os.pathsep.join([str(executable.parent), *os.get_exec_path()])
    if module_folder:
        inherited = os.environ.get("PYTHONPATH")
        environment["PYTHONPATH"] = module_folder + os.pathsep + inherited if inherited else module_folder
    return environment


def _relay(worker: Any, mark: bytes, requests: "queue.Queue[bytes]", replies: "queue.Queue[bytes]") -> None:
    """Pass on each reply, which is a line that starts with `mark`, and then send the next request. b"" ends it."""
    with suppress(OSError), worker.stdin, worker.stdout:
        for line in worker.stdout:
            if line.startswith(mark) and line.endswith(b"\n"):
                replies.put(line.removeprefix(mark))
                request = requests.get()
                if not request:
                    return
                worker.stdin.write(request)
                worker.stdin.flush()


def _end_process(worker: Any, keeper: Any, requests: "queue.Queue[bytes]") -> int:
    keeper.communicate()
    worker.kill()
    requests.put(b"")
    return int(worker.wait())


def _stand_in(value: dict[str, Any]) -> Any:
    """Where the server could send only a type's name, make an empty object of that name, for error messages."""
    if value.keys() != {"$type"}:
        return value
    empty_class = type(str(value["$type"]), (), {})
    return empty_class()


def _find_executable(command: str) -> Path:
    # Not as a Path, which would drop a leading ./ and so send `which` to the PATH.
    given = os.path.expanduser(command)  # noqa: PTH111
    for candidate in (given, f"{given}/bin/python", f"{given}/Scripts/python.exe", f"{given}/python.exe"):
        if executable := shutil.which(candidate):
            return Path(executable).absolute()
    raise MaskerError(
        f"python={command} was not found. Give an interpreter, as in python=/srv/app/.venv/bin/python, or its "
        "environment's folder."
    )


def title_detail(command: str) -> str:
    """Name an interpreter for a title, by its environment if it has one: "in masking" for /srv/masking/bin/python."""
    path = Path(command)
    environment = path.parent.parent
    is_system_python = environment.parts in ((), ("/",), ("/", "usr"), ("/", "usr", "local"))
    if path.parent.name in ("bin", "Scripts") and not is_system_python:
        path = environment
    return f"in {path.parts[-1] if path.parts else command}"


def environment_digest(versions: dict[str, str]) -> str:
    """Return a hash of every package's version, since any of them can change an answer."""
    return hashlib.sha256(json.dumps(versions, sort_keys=True).encode()).hexdigest()[:12]
