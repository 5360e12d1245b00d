"""Second Python environments, which are kept between runs until what they hold changes."""

import hashlib
import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import platformdirs
from filelock import FileLock
from packaging.requirements import Requirement

_LINES = (Path(__file__).parent.parent / "requirements.txt").read_text(encoding="utf-8").splitlines()
# What every installation needs.
BASE = [Requirement(line.partition("#")[0]) for line in _LINES if not line.startswith("#")]


def environment(name, wanted, *, borrow=False):
    """Its Python. It has no pip. With `borrow` it also sees this one's packages, and gets only what they lack."""
    borrowed = site.getsitepackages() if borrow else []
    key = hashlib.sha256(repr([sys.version, sys.base_prefix, wanted, *borrowed]).encode()).hexdigest()[:12]
    folder = platformdirs.user_cache_path("piiaudit-tests", ensure_exists=True) / f"{name}-{key}"
    with FileLock(f"{folder}.lock"):
        python = Path(venv.EnvBuilder().ensure_directories(folder).env_exe)
        if not (folder / "whole").exists():
            venv.create(folder, clear=True, symlinks=os.name != "nt")
            if borrow:
                (next(folder.rglob("site-packages")) / "borrowed.pth").write_text("\n".join(borrowed))
            install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", "--prefer-binary"]
            done = subprocess.run([*install, *wanted], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            (folder / "whole").touch()
    return python
