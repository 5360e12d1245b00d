"""Where the product's own files and the user's stored files are."""

import logging
import os
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/, .streamlit/ and data/ inside the package; a clone has them beside it.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
BUILT_IN = APP_ROOT / "data"

# What earlier versions left readable in a home. Nothing else is touched: the folder may hold the user's other things.
_LEFT_OPEN = ("audits", "uploads", "data", "models", *(f"cache.sqlite{end}" for end in ("", "-wal", "-shm", ".lock")))
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def _root() -> Path:
    root = os.environ.get("PIIAUDIT_HOME") or platformdirs.user_data_dir("piiaudit", appauthor=False)
    return Path(root).expanduser().resolve()


def home(*parts: str) -> Path:
    """A folder under everything that the product stores, made if need be, and for its owner alone."""
    folder = _root()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    _close(folder)
    for name in _LEFT_OPEN:
        if _close(folder / name):
            keep_private(folder / name)
    for part in Path(*parts).parts:
        folder /= part
        folder.mkdir(0o700, exist_ok=True)
    return folder


def keep_private(path: Path) -> None:
    """Take a file, or a folder and all in it, from everyone but its owner."""
    _close(path)
    if not path.is_symlink():
        for folder, folders, files in os.walk(path):
            for name in (*folders, *files):
                _close(Path(folder, name))


def _close(path: Path) -> bool:
    """True if it was open and is closed now. Links, and folders for all such as /tmp, are not ours to close."""
    if os.name != "posix":
        return False  # a Windows profile is private through its access list
    try:
        mode = path.lstat().st_mode
        if not mode & _OTHERS or mode & stat.S_ISVTX or stat.S_ISLNK(mode):
            return False
        with suppress(OSError):  # somebody else's, or on a disk without permissions
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
        if not path.lstat().st_mode & _OTHERS:
            return True
    except FileNotFoundError:
        return False
    _warn_open(path)
    return False


@cache
def _warn_open(path: Path) -> None:
    message = "Other users can open %s, and piiaudit cannot change that. Set PIIAUDIT_HOME to a folder of your own."
    logging.getLogger("piiaudit").warning(message, path)


def models() -> Path:
    """Where pipelines and WordNet go. Several homes may share `PIIAUDIT_MODELS`, so its permissions are left alone."""
    shared = os.environ.get("PIIAUDIT_MODELS")
    if not shared:
        return home("models")
    folder = Path(shared).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block finishes."""
    private = path.is_relative_to(root := _root())
    if private:
        home(*path.parent.relative_to(root).parts)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".part-") as folder:
        scratch = Path(folder) / path.name
        yield scratch
        if private:
            keep_private(scratch)
        scratch.replace(path)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """By their paths inside the folder, which are of our own making."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
