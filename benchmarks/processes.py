"""Time a piiaudit command in its own process, and watch that process's memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from piiaudit import paths


def timed(folder: Path, *arguments: object, code: Path = paths.APP_ROOT) -> tuple[float, float]:
    """Run a command, and return its seconds and its main process's peak megabytes. Its home and log are in `folder`."""
    command = [sys.executable, "-m", "piiaudit", *map(str, arguments)]
    environment = os.environ | {"PIIAUDIT_HOME": str(folder / "home"), "PIIAUDIT_MODELS": str(paths.models())}
    started = time.perf_counter()
    peak = 0
    with (folder / "log.txt").open("wb") as log:
        process = psutil.Popen(command, env=environment, cwd=code, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        sys.exit((folder / "log.txt").read_text(errors="replace"))
    return time.perf_counter() - started, peak / 1e6
