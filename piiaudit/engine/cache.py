"""Detections by masker identity and text, shared by all audits."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from piiaudit import paths
from piiaudit.engine import database

VERSION = 1
_SCHEMA = "CREATE TABLE detections (masker BLOB, text BLOB, result TEXT, PRIMARY KEY (masker, text)) WITHOUT ROWID"
_WHAT = "The cache of detections"
_LOOKUP = 900  # under the oldest SQLite's limit on parameters

T = TypeVar("T")


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class Cache:
    """A damaged cache is emptied and `repaired` is set: every audit keeps its own copy of its results."""

    def __init__(self) -> None:
        self._path = paths.home() / "cache.sqlite"
        self._db: sqlite3.Connection | None = None
        self.repaired = False

    def get(self, masker: str, texts: Sequence[str]) -> list[str | None]:
        digests = [digest(text) for text in texts]

        def look_up(db: sqlite3.Connection) -> dict[bytes, str]:
            found: dict[bytes, str] = {}
            for start in range(0, len(digests), _LOOKUP):
                some = digests[start : start + _LOOKUP]
                query = (
                    f"SELECT text, result FROM detections WHERE masker = ? AND text IN ({','.join('?' * len(some))})"
                )
                found.update(db.execute(query, [bytes.fromhex(masker), *some]))
            return found

        return list(map(self._use(look_up).get, digests))

    def put(self, masker: str, results: Iterable[tuple[str, str]]) -> None:
        key = bytes.fromhex(masker)
        rows = sorted((key, digest(text), result) for text, result in results)
        self._use(lambda db: db.executemany("INSERT OR REPLACE INTO detections VALUES (?, ?, ?)", rows))

    def forget(self, masker: str, digests: Iterable[bytes] | None = None) -> None:
        """Drop the given texts of a masker, or all of them."""
        key = bytes.fromhex(masker)
        query = "DELETE FROM detections WHERE masker = ?" + ("" if digests is None else " AND text = ?")
        rows = [(key,)] if digests is None else [(key, text) for text in sorted(digests)]
        self._use(lambda db: db.execute("PRAGMA secure_delete = ON").executemany(query, rows))

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _use(self, action: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return self._transact(action)
        except database.Damaged:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            self.repaired = True
            return self._transact(action)

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        with database.explained(_WHAT):
            if self._db is None:
                with FileLock(f"{self._path}.lock"):
                    if not self._path.exists():
                        with paths.replacing(self._path) as scratch:
                            database.create(scratch, _SCHEMA, VERSION)
                self._db = database.connect(self._path, VERSION, _WHAT)
                self._db.execute("PRAGMA cache_size = -131072")  # 128 MB: hashed keys touch pages all over the file
            with self._db:
                return action(self._db)
