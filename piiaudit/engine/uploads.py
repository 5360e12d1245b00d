"""Files that a visitor uploads, pastes or writes through a form."""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from piiaudit import paths
from piiaudit.engine import attachments, store

_SAVING_SECONDS = 24 * 3600


class Drafts:
    """Files in use. The sweep leaves them for as long as this object lives."""

    def __init__(self, owner: str) -> None:
        self._folder = store.owner_folder("uploads", owner) / secrets.token_hex(8)
        # Freed with this object, or when the app's process dies.
        self._lock = _lock(self._folder.name)
        self._lock.acquire()
        self._folder.mkdir(0o700)

    def put(self, key: str, name: str, content: bytes) -> Path:
        """Each field, `key`, has its own copy. Other content gets another path, so a path can be a cache's key."""
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).encode(errors="replace")[-200:].decode(errors="ignore")
        digest = hashlib.sha256(key.encode() + b"\0" + content).hexdigest()[:16]
        path = self._folder / digest / (name.lstrip(".") or "upload")
        if not path.is_file():
            with paths.replacing(path) as scratch:
                scratch.write_bytes(content)
        return path

    def put_together(self, files: Mapping[str, bytes]) -> Path:
        """Files that name each other, under relative paths of our own making. Gives their folder."""
        folder = self._folder / secrets.token_hex(8)
        for name, content in files.items():
            with paths.replacing(folder / name) as scratch:
                scratch.write_bytes(content)
        return folder


def discard(path: Path) -> None:
    """Remove an upload, and the folder that held only it. A path outside the uploads folder is left alone."""
    root, path = paths.home("uploads"), path.resolve()
    if not path.is_relative_to(root) or path.is_dir():
        return
    path.unlink(missing_ok=True)
    if path.parent.parent != root:  # the owner's folder stays
        with suppress(OSError):
            path.parent.rmdir()


def stored(owner: str) -> list[Path]:
    return _files(store.owner_folder("uploads", owner))


def discard_all(owner: str) -> None:
    attachments.used_uploads(owner)  # runs of format 1 take their copies now
    for path in stored(owner):
        discard(path)


def sweep() -> None:
    """Remove the drafts that nobody holds any more, whoever's they were, unless a saved run used them."""
    # In this order, because no further run can be saved from drafts that were let go.
    left = [entry for entry in paths.home("uploads").glob("*/*") if not _is_open(entry.name)]
    used = set().union(*map(attachments.uploads_of, store.survey(None)[0])) if left else set()
    for entry in left:
        with suppress(OSError):  # left for the next time
            _lock_file(entry.name).unlink(missing_ok=True)
            files = _files(entry)
            for path in set(files) - used:
                discard(path)
            if used.isdisjoint(files):
                shutil.rmtree(entry)
    # A process that is killed while it saves a run leaves the run's names in a folder that is never listed.
    for scratch in paths.home("audits").glob("*/.part-*"):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > _SAVING_SECONDS:
                shutil.rmtree(scratch)


def _files(entry: Path) -> list[Path]:
    return [entry] if entry.is_file() else [Path(at, name) for at, _, names in os.walk(entry) for name in names]


def _is_open(tab: str) -> bool:
    try:
        with _lock(tab):
            return False
    except Timeout:
        return True


def _lock(tab: str) -> FileLock:
    return FileLock(_lock_file(tab), timeout=0, mode=0o600, thread_local=False)


def _lock_file(tab: str) -> Path:
    return paths.home("tabs") / f"{tab}.lock"
