"""The program that the user's interpreter runs. It answers one line of JSON with another."""

from __future__ import annotations

import os
import sys

# Python looks in a script's folder first, where the user's modules must not meet ours.
if __name__ == "__main__" and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):  # noqa: PTH120
    del sys.path[0]

import hashlib
import importlib
import importlib.util
import json
import platform
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

_INSTALLED = re.compile(r"([^-]+)-([^-]+?)(-py[\d.]+)?\.(dist-info|egg-info)")


def look_in_current_folder() -> None:
    """Make the current folder importable, which the `piiaudit` command, unlike `python -m`, does not."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()


def source_digest(module: str) -> str | None:
    """Hash a module's source without running it, as that may load a model. Returns None if it is not found."""
    look_in_current_folder()
    try:
        spec = importlib.util.find_spec(module)
    except (ModuleNotFoundError, ValueError):
        return None
    if spec is None or spec.origin is None:
        return None
    origin = Path(spec.origin)
    files = sorted(origin.parent.rglob("*.py")) if spec.submodule_search_locations else [origin]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()[:16]


def package_folder(name: str) -> str | None:
    """Return the folder of an installed package without importing it, or None if there is none."""
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    return str(Path(package.origin).parent) if package and package.origin else None


def versions() -> dict[str, str]:
    """Read every package's version from its folder's name, since importlib.metadata is newer than Python 3.7."""
    installed = {"python": platform.python_version()}
    for folder in map(Path, sys.path):
        for entry in sorted(folder.glob("*-info")):
            match = _INSTALLED.fullmatch(entry.name)
            if match:
                package = re.sub(r"[_.]+", "-", match.group(1)).lower()
                installed.setdefault(package, match.group(2))
    return installed


def has_function(module: str, name: str) -> bool:
    """Import a module, and say whether it has a function of this name."""
    look_in_current_folder()
    return callable(getattr(importlib.import_module(module), name, None))


def run_function(module: str, name: str, texts: list[str]) -> list[Any]:
    """Call the user's function. Returns its answers, and the list of texts as the function left it."""
    look_in_current_folder()
    return [getattr(importlib.import_module(module), name)(texts), texts]


def run_presidio(settings: str, texts: list[str]) -> Any:
    """Analyse the texts with the Presidio that `settings` describes, which stays loaded between calls."""
    return _load_presidio(settings).one_by_one(texts)


@lru_cache(maxsize=1)
def _load_presidio(settings: str) -> Any:
    """Load `presidio_engine.py` by its path, since piiaudit is not installed in this interpreter."""
    spec = importlib.util.spec_from_file_location("presidio_engine", Path(__file__).with_name("presidio_engine.py"))
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Engine(settings)


def _to_json(value: Any) -> Any:
    """Convert what JSON cannot hold. Of anything that is no answer, only the type's name is sent."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    return float(value) if hasattr(type(value), "__float__") else {"$type": type(value).__name__}


def _answer(request: bytes) -> str:
    task, arguments = json.loads(request)
    try:
        return json.dumps({"value": globals()[task](*arguments)}, default=_to_json, skipkeys=True)
    except (Exception, SystemExit) as error:
        return json.dumps({"raised": type(error).__name__, "message": str(error)})


def main(mark: str) -> None:
    """Answer requests until standard input closes. Each reply's line starts with `mark`."""
    # From here on, whatever prints or reads, in Python or in C, reaches other files than the exchange.
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    del sys.argv[1:]

    def reply(line: str) -> None:
        # The mark tells it from what was printed as the interpreter started.
        replies.write(f"\n{mark}{line}\n".encode("ascii"))
        replies.flush()

    reply("{}")
    for request in requests:
        reply(_answer(request))


if __name__ == "__main__":
    main(sys.argv[1])
