"""The files that a user uploads, pastes or writes through a form, and their removal once they have expired."""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from piiaudit import paths
from piiaudit.engine import attachments, store

EXPIRY_HOURS = 24
# It starts the name of each folder of drafts that this process makes.
_PROCESS_ID = secrets.token_hex(4)
_LONGEST_NAME_BYTES = 200


class Drafts:
    """A folder for a user's files that no saved run uses yet.

    The drafts expire `EXPIRY_HOURS` after they were last added to or renewed, or when the process that made them ends.
    The folder's modification time is the time of their last use.
    """

    def __init__(self, owner: str) -> None:
        _hold_until_exit(_lock_file(_PROCESS_ID))
        self._folder = store.owner_folder("uploads", owner) / f"{_PROCESS_ID}-{secrets.token_hex(4)}"
        self._folder.mkdir(0o700)

    def renew(self) -> bool:
        """Put off the expiry, and return whether the folder is still there."""
        try:
            os.utime(self._folder)
        except FileNotFoundError:
            return False
        return True

    def put(self, key: str, name: str, content: bytes) -> Path:
        """Store a file for the field `key`, and return its path.

        Each field has its own copy. Other content gets another path, so a path can be a cache's key.
        """
        digest = hashlib.sha256(key.encode() + b"\0" + content).hexdigest()[:16]
        path = self._folder / digest / _safe_file_name(name)
        self.renew()
        if not path.is_file():
            with paths.replacing(path) as scratch:
                scratch.write_bytes(content)
        return path

    def put_together(self, files: Mapping[str, bytes]) -> Path:
        """Store files that name each other, under relative paths of our own making, and return their folder."""
        folder = self._folder / secrets.token_hex(8)
        for name, content in files.items():
            with paths.replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        return folder


def _safe_file_name(name: str) -> str:
    """Make a name that every file system takes. A long one keeps its end, which tells the kind of file."""
    encoded = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).encode(errors="replace")
    shortened = encoded[-_LONGEST_NAME_BYTES:].decode(errors="ignore")
    return shortened.lstrip(".") or "upload"


def discard(path: Path) -> None:
    """Remove an upload, and the folder that held only it. A path outside the uploads folder is left alone."""
    root = paths.home("uploads")
    path = path.resolve()
    if not path.is_relative_to(root) or path.is_dir():
        return
    path.unlink(missing_ok=True)
    if path.parent.parent != root:  # the owner's folder stays
        with suppress(OSError):
            path.parent.rmdir()


def stored(owner: str) -> list[Path]:
    """List every upload of an owner's that is on the disk."""
    return _files_under(store.owner_folder("uploads", owner))


def discard_all(owner: str) -> None:
    """Remove every upload of an owner's. Saved runs have their own copies of what their maskers need."""
    attachments.used_uploads(owner)  # a run of format 1 takes its copies when it is first asked
    for path in stored(owner):
        discard(path)


def sweep() -> None:
    """Remove everybody's expired drafts, except the files that a saved run uses."""
    # The runs are read second, so that one which was saved in between is not overlooked.
    expired = [entry for entry in paths.home("uploads").glob("*/*") if _has_expired(entry)]
    if expired:
        runs, _ = store.list_runs_and_damaged(None)
        used = {path for run in runs for path in attachments.uploads_needed_by(run)}
        for entry in expired:
            with suppress(OSError):  # left for the next time
                _remove_unused(entry, used)
    _remove_half_saved_runs()


def _has_expired(entry: Path) -> bool:
    """`entry` is a folder of drafts, or a folder or file that an earlier release left."""
    process_id = entry.name.partition("-")[0]
    return not _is_running(process_id) or _is_old(entry)


def _is_old(path: Path) -> bool:
    try:
        return time.time() - path.stat().st_mtime > EXPIRY_HOURS * 3600
    except FileNotFoundError:
        return False


def _remove_unused(entry: Path, used: set[Path]) -> None:
    files = _files_under(entry)
    for path in set(files) - used:
        discard(path)
    if used.isdisjoint(files):
        shutil.rmtree(entry)


def _remove_half_saved_runs() -> None:
    """A process that is killed while it saves a run leaves the run's names in a folder that is never listed."""
    for owner_folder in paths.home("audits").iterdir():
        paths.remove_abandoned_scratch(owner_folder)


def _files_under(entry: Path) -> list[Path]:
    if entry.is_file():
        return [entry]
    return [Path(folder, name) for folder, _, names in os.walk(entry) for name in names]


@cache
def _hold_until_exit(lock_file: Path) -> FileLock:
    """Take the lock by which other processes see that this one is running. The system frees it at the exit."""
    lock = _lock(lock_file)
    lock.acquire()
    return lock


def _is_running(process_id: str) -> bool:
    """Tell whether a process still holds its lock, and remove the lock's file if it does not."""
    if process_id == _PROCESS_ID:
        return True
    lock_file = _lock_file(process_id)
    try:
        with _lock(lock_file):
            pass
    except Timeout:
        return True
    with suppress(OSError):
        lock_file.unlink()
    return False


def _lock(lock_file: Path) -> FileLock:
    return FileLock(lock_file, timeout=0, mode=0o600, thread_local=False)


def _lock_file(process_id: str) -> Path:
    # The folder has the name that an earlier release gave it, so that the locks of its drafts count too.
    return paths.home("tabs") / f"{process_id}.lock"
