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
    """The `piiaudit` command, unlike `python -m`, does not."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()


def source_digest(module: str) -> str | None:
    """Found without running the module, which may load a model."""
    look_in_current_folder()
    try:
        found = importlib.util.find_spec(module)
    except (ModuleNotFoundError, ValueError):
        return None
    if found is None or found.origin is None:
        return None
    origin = Path(found.origin)
    files = sorted(origin.parent.rglob("*.py")) if found.submodule_search_locations else [origin]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files if file.is_file())).hexdigest()[:16]


def package_folder(name: str) -> str | None:
    package = importlib.util.find_spec(name) if name.isidentifier() else None
    return str(Path(package.origin).parent) if package and package.origin else None


def versions() -> dict[str, str]:
    """From the folders' names, since importlib.metadata is newer than Python 3.7."""
    found = {"python": platform.python_version()}
    for folder in map(Path, sys.path):
        for match in filter(None, (_INSTALLED.fullmatch(entry.name) for entry in sorted(folder.glob("*-info")))):
            found.setdefault(re.sub(r"[_.]+", "-", match.group(1)).lower(), match.group(2))
    return found


def has_function(module: str, name: str) -> bool:
    look_in_current_folder()
    return callable(getattr(importlib.import_module(module), name, None))


def run_function(module: str, name: str, texts: list[str]) -> list[Any]:
    """With the texts as the function left them."""
    look_in_current_folder()
    return [getattr(importlib.import_module(module), name)(texts), texts]


def run_presidio(settings: str, texts: list[str]) -> Any:
    return _presidio(settings).one_by_one(texts)


@lru_cache(maxsize=1)
def _presidio(settings: str) -> Any:
    found = importlib.util.spec_from_file_location("presidio_engine", Path(__file__).with_name("presidio_engine.py"))
    assert found and found.loader
    module = importlib.util.module_from_spec(found)
    found.loader.exec_module(module)
    return module.Engine(settings)


def _plain(value: Any) -> Any:
    """What JSON cannot hold. Of anything that is no answer, only the type's name is sent."""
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
        return json.dumps({"value": globals()[task](*arguments)}, default=_plain, skipkeys=True)
    except (Exception, SystemExit) as error:
        return json.dumps({"raised": type(error).__name__, "message": str(error)})


def main(mark: str) -> None:
    # From here on, whatever prints or reads, in Python or in C, reaches other files than the exchange.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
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
