"""The cache keeps maskers' answers by masker identity and text, with the day on which each was given."""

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
_DESCRIPTION = "The cache of detections"
_DIGEST_BYTES = 16
_KEYS_PER_QUERY = 900  # under the oldest SQLite's limit on parameters

T = TypeVar("T")


def digest(text: str) -> bytes:
    """Return the hash under which answers to a text are cached, so that the text itself is not stored."""
    return hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest()


def _key(text: str) -> bytes:
    """Add the text's language to its hash, since a masker for each language may answer one text in two ways."""
    return digest(text) + language_of(text).encode()


def private_key(masker: str, owner: str) -> str:
    """Return the cache key of a masker whose answers are reused only on request.

    Each visitor has their own, because a count of reused answers must not tell what others have sent.
    """
    return masker if owner == LOCAL else digest(f"{masker} {owner}").hex()


class CacheHit(NamedTuple):
    """A cache hit is an encoded answer, with its day as an ordinal. Format 1 recorded no day."""

    result: str
    ordinal: int | None

    @property
    def day(self) -> date | None:
        return date.fromordinal(self.ordinal) if self.ordinal else None


class Cache:
    """This is a connection to the cache of detections, in which a masker goes by the key of its identity.

    A damaged cache is emptied and `repaired` is set. Nothing is lost, as every audit keeps its own copy of its results.
    """

    def __init__(self) -> None:
        self._path = paths.home() / "cache.sqlite"
        self._db: sqlite3.Connection | None = None
        self.repaired = False

    def get(self, masker: str, texts: Sequence[str]) -> list[CacheHit | None]:
        """Return the cached answer for each text, or None where there is none."""
        keys = list(map(_key, texts))

        def look_up(db: sqlite3.Connection) -> dict[bytes, CacheHit]:
            hits: dict[bytes, CacheHit] = {}
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                chunk = keys[start : start + _KEYS_PER_QUERY]
                placeholders = ",".join("?" * len(chunk))
                query = f"SELECT text, result, day FROM detections WHERE masker = ? AND text IN ({placeholders})"
                rows = db.execute(query, [bytes.fromhex(masker), *chunk])
                hits.update((text, CacheHit(result, day)) for text, result, day in rows)
            return hits

        cached = self._transact_or_repair(look_up)
        return [cached.get(key) for key in keys]

    def put(self, masker: str, results: Iterable[tuple[str, str]]) -> None:
        """Store pairs of a text and its encoded answer, with today's date."""
        key = bytes.fromhex(masker)
        day = datetime.now(UTC).toordinal()
        rows = sorted((key, _key(text), result, day) for text, result in results)
        self._transact_or_repair(
            lambda db: db.executemany("INSERT OR REPLACE INTO detections VALUES (?, ?, ?, ?)", rows)
        )

    def maskers(self) -> list[str]:
        """Return the key of every masker that has cached answers."""
        rows = self._transact_or_repair(lambda db: db.execute("SELECT DISTINCT masker FROM detections").fetchall())
        return [key.hex() for (key,) in rows]

    def digests(self, masker: str) -> set[bytes]:
        """Return the hashes of the texts for which this masker has cached answers."""
        query = "SELECT text FROM detections WHERE masker = ?"
        return self._transact_or_repair(
            lambda db: {text[:_DIGEST_BYTES] for (text,) in db.execute(query, (bytes.fromhex(masker),))}
        )

    def forget(self, masker: str, digests: Iterable[bytes]) -> None:
        """Delete a masker's answers to the texts with these hashes, in every language."""
        rows = [(bytes.fromhex(masker), text, text + b"\xff") for text in sorted(digests)]
        self._transact_or_repair(
            lambda db: db.executemany("DELETE FROM detections WHERE masker = ? AND text BETWEEN ? AND ?", rows)
        )
        self._flush()

    def clear(self) -> int:
        """Delete every answer, and return how many there were. The file stays, since a run may have it open."""
        answers = self._transact_or_repair(lambda db: db.execute("DELETE FROM detections").rowcount)
        self._transact_or_repair(lambda db: db.execute("VACUUM"))
        self._flush()
        return answers

    def _flush(self) -> None:
        """Empty SQLite's log, in which deleted answers would otherwise stay readable."""
        self._transact_or_repair(lambda db: db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _transact_or_repair(self, action: Callable[[sqlite3.Connection], T]) -> T:
        """Run an action in a transaction. If the file is damaged, start an empty cache and run it again."""
        try:
            return self._transact(action)
        except database.DamagedDatabaseError:
            self.close()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)
            self.repaired = True
            return self._transact(action)

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        with database.explaining_errors(_DESCRIPTION):
            if self._db is None:
                self._db = self._open()
            with self._db:
                return action(self._db)

    def _open(self) -> sqlite3.Connection:
        with FileLock(f"{self._path}.lock", mode=0o600):
            if not self._path.exists():
                with paths.replacing(self._path) as scratch:
                    database.create(scratch, _SCHEMA, VERSION)
            db = database.connect(self._path, VERSION, _DESCRIPTION)
            if db.execute("PRAGMA user_version").fetchone() == (1,):
                db.executescript("BEGIN; ALTER TABLE detections ADD day INTEGER; PRAGMA user_version = 2; COMMIT")
        db.execute("PRAGMA cache_size = -131072")  # 128 MB: hashed keys touch pages all over the file
        db.execute("PRAGMA secure_delete = ON")
        return db
