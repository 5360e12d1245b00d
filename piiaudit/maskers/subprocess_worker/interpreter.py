"""The user's own Python, as a process that runs guest/serve.py."""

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
from collections.abc import Sequence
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
_RESTARTS = 2
# Ends the interpreter and all that it started once our end of a pipe closes, which it does however we end. The fork
# takes it out of our tree of processes, which is killed whole when a worker hangs.
_KEEPER = """
import os, signal, sys
if os.name == "posix" and os.fork():
    os._exit(0)
sys.stdin.read()
os.killpg(int(sys.argv[1]), signal.SIGKILL) if os.name == "posix" else os.kill(int(sys.argv[1]), signal.SIGTERM)
"""


class SubprocessError(Exception):
    """Stands for an exception in the other interpreter. A subclass bears its name."""


def named_in(spec: Spec) -> str:
    """As it was typed, since `./python` and `python` differ."""
    return spec.options.get(PYTHON.name, "")


class Interpreter:
    """Nothing starts before the first call: a spec is also read where it may not be run."""

    def __init__(self, command: str, title: str, timeout: float, folders: Sequence[str] = ()) -> None:
        """It looks for modules in `folders` first."""
        self._command, self._title, self._timeout, self._folders = command, title, timeout, folders
        self._process: _Process | None = None
        self._crashes = 0

    def call(self, task: str, *arguments: Any) -> Any:
        """One of the functions of guest/serve.py."""
        seconds = self._timeout
        with suppress(ValueError):  # a run reports it
            seconds = float(os.environ.get("PIIAUDIT_TIMEOUT") or seconds)
        try:
            while (reply := self._started().ask([task, arguments], seconds)) is None:
                self._crashed()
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
        raise type(reply["raised"], (SubprocessError,), {})(reply["message"])

    def close(self) -> int | None:
        """Its exit status. A later call starts it again."""
        process, self._process = self._process, None
        return process.end() if process else None

    def _started(self) -> "_Process":
        if self._process is None:
            try:
                self._process = _Process(_executable(self._command), self._folders)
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

    def _crashed(self) -> None:
        status = self.close()
        self._crashes += 1
        if self._crashes > _RESTARTS:
            crashes, self._crashes = self._crashes, 0
            raise MaskerError(
                f"{self._title} crashed {crashes} times: its process died with status {status}, perhaps for lack of "
                "memory. What it had finished is kept. Mend it or close other programs, then resume."
            )


class _Process:
    def __init__(self, executable: Path, folders: Sequence[str]) -> None:
        mark = secrets.token_hex(8)
        # As if its environment were activated.
        environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONHOME", "VIRTUAL_ENV")}
        environment["PATH"] = os.pathsep.join([str(executable.parent), *os.get_exec_path()])
        if folders:
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, [*folders, os.environ.get("PYTHONPATH")]))
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        self._guest = subprocess.Popen([executable, server.__file__, mark], env=environment, **pipes)
        keeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _KEEPER, str(self._guest.pid)], stderr=subprocess.DEVNULL, **pipes
        )
        self._requests: queue.Queue[bytes] = queue.Queue()
        self._replies: queue.Queue[bytes] = queue.Queue()
        self.end = weakref.finalize(self, _end, self._guest, keeper, self._requests)
        # In a thread, since both writing and reading can block for good.
        ends = (self._guest, mark.encode(), self._requests, self._replies)
        threading.Thread(target=_relay, args=ends, daemon=True).start()

    def ask(self, request: Any, seconds: float) -> dict[str, Any] | None:
        self._requests.put(json.dumps(request).encode() + b"\n")
        return self.reply(seconds)

    def reply(self, seconds: float) -> dict[str, Any] | None:
        """None if it has died, even while a child of its own keeps the pipe open."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                return dict(json.loads(self._replies.get(timeout=0.1), object_hook=_stand_in))
            except queue.Empty:
                if self._guest.poll() is not None:
                    return None
        raise TimeoutError


def _relay(guest: Any, mark: bytes, requests: "queue.Queue[bytes]", replies: "queue.Queue[bytes]") -> None:
    with suppress(OSError), guest.stdin, guest.stdout:
        for line in guest.stdout:
            if line.startswith(mark) and line.endswith(b"\n"):
                replies.put(line.removeprefix(mark))
                if not (request := requests.get()):
                    return
                guest.stdin.write(request)
                guest.stdin.flush()


def _end(guest: Any, keeper: Any, requests: "queue.Queue[bytes]") -> int:
    keeper.communicate()
    guest.kill()
    requests.put(b"")
    return int(guest.wait())


def _stand_in(value: dict[str, Any]) -> Any:
    return type(str(value["$type"]), (), {})() if value.keys() == {"$type"} else value


def _executable(command: str) -> Path:
    # Not as a Path, which would drop a leading ./ and so send `which` to the PATH.
    given = os.path.expanduser(command)  # noqa: PTH111
    for candidate in (given, f"{given}/bin/python", f"{given}/Scripts/python.exe", f"{given}/python.exe"):
        if found := shutil.which(candidate):
            return Path(found).absolute()
    raise MaskerError(
        f"python={command} was not found. Give an interpreter, as in python=/srv/app/.venv/bin/python, or its "
        "environment's folder."
    )


def place(command: str) -> str:
    """For a title: "in masking" for /srv/masking/bin/python."""
    parts = Path(command).parts
    if parts[-2:-1] in (("bin",), ("Scripts",)) and parts[:-2] not in ((), ("/",), ("/", "usr"), ("/", "usr", "local")):
        parts = parts[:-2]
    return f"in {parts[-1] if parts else command}"


def digest(versions: dict[str, str]) -> str:
    """Of every package's version, since any of them can change an answer."""
    return hashlib.sha256(json.dumps(versions, sort_keys=True).encode()).hexdigest()[:12]
