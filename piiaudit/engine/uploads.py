"""Files that a visitor uploads, pastes or writes through a form."""

import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from piiaudit import paths
from piiaudit.engine import store


class Drafts:
    """One open tab's files. No other tab uses them, so each can go as soon as this tab is done with it."""

    def __init__(self, owner: str) -> None:
        self._folder = store.owner_folder("uploads", owner) / secrets.token_hex(8)
        self._files: dict[str, Path] = {}
        # Says that the tab is open. It is freed with this object, or when the app's process dies.
        self._lock = _lock(self._folder)
        self._lock.acquire()

    def put(self, key: str, name: str, content: bytes) -> Path:
        """Store a file in place of the last one under `key`. Other content gets another path."""
        name = re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).encode(errors="replace")[-200:].decode(errors="ignore")
        digest = hashlib.sha256(key.encode() + b"\0" + content).hexdigest()[:16]
        path = self._folder / digest / (name.lstrip(".") or "upload")
        if self._files.get(key) != path:
            self.remove(key)
        if not path.is_file():
            with paths.replacing(path) as scratch:
                scratch.write_bytes(content)
        self._files[key] = path
        return path

    def get(self, key: str) -> Path | None:
        path = self._files.get(key)
        return path if path and path.is_file() else None

    def remove(self, key: str) -> None:
        if path := self._files.pop(key, None):
            discard(path)


def discard(path: Path) -> None:
    """Remove an upload, and the folders that held only it. A path outside the uploads folder is left alone."""
    root, path = paths.home("uploads"), path.resolve()
    if not path.is_relative_to(root) or path.is_dir():
        return
    path.unlink(missing_ok=True)
    with suppress(OSError):  # stops at the first that holds something else
        for folder in path.relative_to(root).parents[:-2]:
            (root / folder).rmdir()


def _lock(drafts: Path) -> FileLock:
    return FileLock(paths.home("tabs") / f"{drafts.name}.lock", timeout=0, mode=0o600, thread_local=False)
