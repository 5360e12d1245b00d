"""Answers by masker identity and text, with the day on which each was given."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

from filelock import FileLock

from piiaudit import paths
from piiaudit.engine import database
from piiaudit.engine.store import LOCAL
from piiaudit.maskers.by_language import language_of

VERSION = 2
_SCHEMA = """CREATE TABLE detections (
    masker BLOB, text BLOB, result TEXT, day INTEGER, PRIMARY KEY (masker, text)
) WITHOUT ROWID"""
_WHAT = "The cache of detections"
_DIGEST_BYTES = 16
_LOOKUP = 900  # under the oldest SQLite's limit on parameters

T = TypeVar("T")


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()


def _key(text: str) -> bytes:
    """A masker for each language may answer the same text in two ways."""
    return digest(text) + language_of(text).encode()


def private_key(masker: str, owner: str) -> str:
    """For answers that are reused only on request. A count of reused answers must not tell what others have sent."""
    return masker if owner == LOCAL else digest(f"{masker} {owner}").hex()


class CacheHit(NamedTuple):
    result: str
    ordinal: int | None

    @property
    def day(self) -> date | None:
        return date.fromordinal(self.ordinal) if self.ordinal else None


class Cache:
    """A damaged cache is emptied and `repaired` is set: every audit keeps its own copy of its results."""

    def __init__(self) -> None:
        self._path = paths.home() / "cache.sqlite"
        self._db: sqlite3.Connection | None = None
        self.repaired = False

    def get(self, masker: str, texts: Sequence[str]) -> list[CacheHit | None]:
        digests = list(map(_key, texts))

        def look_up(db: sqlite3.Connection) -> dict[bytes, CacheHit]:
            found: dict[bytes, CacheHit] = {}
            for start in range(0, len(digests), _LOOKUP):
                some = digests[start : start + _LOOKUP]
                marks = ",".join("?" * len(some))
                query = f"SELECT text, result, day FROM detections WHERE masker = ? AND text IN ({marks})"
                rows = db.execute(query, [bytes.fromhex(masker), *some])
                found.update((text, CacheHit(result, day)) for text, result, day in rows)
            return found

        return list(map(self._use(look_up).get, digests))

    def put(self, masker: str, results: Iterable[tuple[str, str]]) -> None:
        key, day = bytes.fromhex(masker), datetime.now(UTC).toordinal()
        rows = sorted((key, _key(text), result, day) for text, result in results)
        self._use(lambda db: db.executemany("INSERT OR REPLACE INTO detections VALUES (?, ?, ?, ?)", rows))

    def maskers(self) -> list[str]:
        return [
            key.hex()
            for (key,) in self._use(lambda db: db.execute("SELECT DISTINCT masker FROM detections").fetchall())
        ]

    def digests(self, masker: str) -> set[bytes]:
        query = "SELECT text FROM detections WHERE masker = ?"
        return self._use(lambda db: {text[:_DIGEST_BYTES] for (text,) in db.execute(query, (bytes.fromhex(masker),))})

    def forget(self, masker: str, digests: Iterable[bytes]) -> None:
        """In whichever language."""
        rows = [(bytes.fromhex(masker), text, text + b"\xff") for text in sorted(digests)]
        self._use(lambda db: db.executemany("DELETE FROM detections WHERE masker = ? AND text BETWEEN ? AND ?", rows))
        self._flush()

    def clear(self) -> int:
        """How many answers there were. The file stays, since a run may have it open."""
        answers = self._use(lambda db: db.execute("DELETE FROM detections").rowcount)
        self._use(lambda db: db.execute("VACUUM"))
        self._flush()
        return answers

    def _flush(self) -> None:
        """Deleted answers would otherwise stay readable in SQLite's log."""
        self._use(lambda db: db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _use(self, action: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return self._transact(action)
        except database.DamagedDatabaseError:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            self.repaired = True
            return self._transact(action)

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        with database.explained(_WHAT):
            if self._db is None:
                self._db = self._open()
            with self._db:
                return action(self._db)

    def _open(self) -> sqlite3.Connection:
        with FileLock(f"{self._path}.lock", mode=0o600):
            if not self._path.exists():
                with paths.replacing(self._path) as scratch:
                    database.create(scratch, _SCHEMA, VERSION)
            db = database.connect(self._path, VERSION, _WHAT)
            if db.execute("PRAGMA user_version").fetchone() == (1,):
                db.executescript("BEGIN; ALTER TABLE detections ADD day INTEGER; PRAGMA user_version = 2; COMMIT")
        db.execute("PRAGMA cache_size = -131072")  # 128 MB: hashed keys touch pages all over the file
        db.execute("PRAGMA secure_delete = ON")
        return db
