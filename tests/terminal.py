"""Two ways to run the command line. A new process spends seconds on imports, so most tests use this one."""

import contextlib
import logging
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

from piiaudit.cli import main

PIIAUDIT = (sys.executable, "-m", "piiaudit")


def in_new_process(arguments, cwd, env):
    options = {"capture_output": True, "encoding": "utf-8", "stdin": subprocess.DEVNULL}
    return subprocess.run([*PIIAUDIT, *arguments], cwd=cwd, env=os.environ | env, **options)


def in_this_process(arguments, cwd, env):
    status = 0
    with (
        contextlib.chdir(cwd),
        _forgetting_imports(Path.cwd()),
        mock.patch.dict(os.environ, env),
        Path(os.devnull).open() as nothing,
        mock.patch.multiple(sys, argv=["piiaudit", *arguments], stdin=nothing),
        _captured(1, "stdout") as stdout,
        _captured(2, "stderr") as stderr,
        _printing_logs_and_warnings(),
    ):
        try:
            main()
        except SystemExit as end:
            status = end.code or 0
    return subprocess.CompletedProcess(arguments, status, *stdout, *stderr)


@contextlib.contextmanager
def _captured(descriptor, name):
    """At the descriptor, so that what the workers print is caught too. The list gets the text at the end."""
    text, before = [], os.dup(descriptor)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file:
        os.dup2(file.fileno(), descriptor)
        try:
            with open(descriptor, "w", 1, "utf-8", closefd=False) as stream, mock.patch.object(sys, name, stream):
                yield text
        finally:
            os.dup2(before, descriptor)
            os.close(before)
        file.seek(0)
        text.append(file.read())


@contextlib.contextmanager
def _printing_logs_and_warnings():
    """pytest would keep both from the terminal, where tests look for names and secrets."""

    def show(message, category, filename, lineno, *_):
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))

    with mock.patch.object(logging.root, "handlers", []), warnings.catch_warnings():
        for hidden in (DeprecationWarning, PendingDeprecationWarning):  # as in any process but pytest's
            warnings.simplefilter("ignore", hidden)
        warnings.showwarning = show
        yield


@contextlib.contextmanager
def _forgetting_imports(folder):
    """A `python:` masker puts its folder on the path, where the next command must not find it."""
    on_path = str(folder) in sys.path
    before = set(sys.modules)
    with mock.patch.object(sys, "path", [*sys.path]):
        yield
    if not on_path:
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "").is_relative_to(folder):
                del sys.modules[name]
