"""This module says where the product's own files and the user's stored files are, and writes files safely."""

import logging
import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs
from filelock import FileLock

PACKAGE = Path(__file__).resolve().parent

# A wheel carries app.py, pages/, .streamlit/ and data/ inside the package; a clone has them beside it.
APP_ROOT = PACKAGE / "_app" if (PACKAGE / "_app").is_dir() else PACKAGE.parent
BUILT_IN = APP_ROOT / "data"

_CACHE_FILES = ("cache.sqlite", "cache.sqlite-wal", "cache.sqlite-shm", "cache.sqlite.lock")
# What earlier versions left readable in a home. Nothing else is touched: the folder may hold the user's other things.
_MAYBE_READABLE_BY_OTHERS = ("audits", "uploads", "data", "models", *_CACHE_FILES)
_GROUP_AND_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_SCRATCH_PREFIX = ".part-"


def _root() -> Path:
    root = os.environ.get("PIIAUDIT_HOME") or platformdirs.user_data_dir("piiaudit", appauthor=False)
    return Path(root).expanduser().resolve()


def home(*parts: str) -> Path:
    """Return a folder inside the one that holds all stored data. It is made if need be, for its owner alone."""
    folder = _root()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    _restrict_to_owner(folder)
    for name in _MAYBE_READABLE_BY_OTHERS:
        if _restrict_to_owner(folder / name):
            make_private(folder / name)
    for part in Path(*parts).parts:
        folder /= part
        folder.mkdir(0o700, exist_ok=True)
    return folder


def make_private(path: Path) -> None:
    """Take away everyone's access but the owner's to a file, or to a folder and all in it."""
    _restrict_to_owner(path)
    if not path.is_symlink():
        for folder, folders, files in os.walk(path):
            for name in (*folders, *files):
                _restrict_to_owner(Path(folder, name))


def _restrict_to_owner(path: Path) -> bool:
    """Take away others' access to one path, and say whether that changed anything.

    Links, and folders for all such as /tmp, are not ours to change.
    """
    if os.name != "posix":
        return False  # a Windows profile is private through its access list
    try:
        mode = path.lstat().st_mode
        if not mode & _GROUP_AND_OTHERS or mode & stat.S_ISVTX or stat.S_ISLNK(mode):
            return False
        with suppress(OSError):  # somebody else's, or on a disk without permissions
            path.chmod(stat.S_IMODE(mode) & ~_GROUP_AND_OTHERS)
        if not path.lstat().st_mode & _GROUP_AND_OTHERS:
            return True
    except FileNotFoundError:
        return False
    _warn_readable_by_others(path)
    return False


@cache
def _warn_readable_by_others(path: Path) -> None:
    message = "Other users can open %s, and piiaudit cannot change that. Set PIIAUDIT_HOME to a folder of your own."
    logging.getLogger("piiaudit").warning(message, path)


def models() -> Path:
    """Return the folder for downloaded pipelines and WordNet.

    Several homes may share `PIIAUDIT_MODELS`, so its permissions are left alone.
    """
    shared = os.environ.get("PIIAUDIT_MODELS")
    if not shared:
        return home("models")
    folder = Path(shared).expanduser().resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block finishes."""
    root = _root()
    private = path.is_relative_to(root)
    if private:
        home(*path.parent.relative_to(root).parts)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(path.parent) as folder:
        scratch = folder / path.name
        yield scratch
        if private:
            make_private(scratch)
        scratch.replace(path)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield an empty folder inside `parent` that goes when the block ends, or with the next one if this is killed."""
    remove_abandoned_scratch(parent)
    folder = parent / f"{_SCRATCH_PREFIX}{secrets.token_hex(8)}"
    # The lock comes first, so that no other process ever finds the folder without it.
    with _locking_scratch(folder):
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_scratch(parent: Path) -> None:
    """Remove the scratch folders of killed processes, which may hold names. A living process keeps its own."""
    for folder in parent.glob(f"{_SCRATCH_PREFIX}*"):
        if folder.is_dir() and not folder.is_symlink():
            # A lock that is held gives a TimeoutError, and another user's folder a PermissionError.
            with suppress(OSError), _locking_scratch(folder):
                shutil.rmtree(folder)


@contextmanager
def _locking_scratch(folder: Path) -> Iterator[None]:
    """Hold a scratch folder's lock, which the system frees if the process dies."""
    lock_file = folder.with_name(f"{folder.name}.lock")
    lock = FileLock(lock_file, timeout=0, mode=0o600)
    lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            lock_file.unlink()


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write files by their paths inside a folder. The paths are not checked, so they must not come from a user."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
