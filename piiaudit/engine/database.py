"""This module opens versioned SQLite files that several processes share, and puts their errors in plain words."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from piiaudit.errors import StorageError

DISK_FULL = "The disk is full. Free some space and try again; what was already saved is kept."
_BUSY_SECONDS = 60


class DamagedDatabaseError(StorageError):
    """The file is not a database of ours, or no longer a whole one."""


def newer_version_error(what: str) -> StorageError:
    """Return the error for a file in a format that this version cannot read. `what` names the file to the user."""
    return StorageError(f"{what} was made by a newer version of piiaudit. Upgrade piiaudit to open it.")


def disk_error(error: OSError) -> StorageError:
    """Return an error of the operating system as one that tells the user what to do."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StorageError(DISK_FULL)
    return StorageError(
        f"Could not use {error.filename or 'a file'}: {error.strerror}. Check the path and its permissions."
    )


@contextmanager
def explaining_errors(what: str) -> Iterator[None]:
    """Turn SQLite's errors inside the block into ones that tell the user what to do. `what` names the file."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise StorageError(DISK_FULL) from error
        if code == sqlite3.SQLITE_BUSY:
            raise StorageError(f"{what} is locked by another program. Close that program and try again.") from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _damaged(what, str(error)) from error
        raise StorageError(
            f"{what} could not be read or written ({error}). Check that the disk is not full or read-only."
        ) from error


@contextmanager
def detecting_damage(what: str) -> Iterator[None]:
    """Report the file as damaged if the block fails to parse the values that it has read from there."""
    try:
        yield
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise _damaged(what, "a record does not fit") from error  # the error itself would quote the record


def _damaged(what: str, detail: str) -> DamagedDatabaseError:
    return DamagedDatabaseError(f"{what} is damaged ({detail}). Delete it, then run it again or open an exported copy.")


def create(path: Path, schema: str, version: int) -> None:
    """Create a database with this schema and format version, in the mode that lets others read during a write."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA journal_mode = WAL; {schema}; PRAGMA user_version = {version}")


def connect(path: Path, version: int, what: str) -> sqlite3.Connection:
    """Open a database that exists. One whose format is newer than `version` is refused."""
    db = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS, isolation_level="IMMEDIATE")
    try:
        (stored_version,) = db.execute("PRAGMA user_version").fetchone()
        if stored_version > version:
            raise newer_version_error(what)
        # In WAL mode this survives a killed process, without a sync at every commit.
        db.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        db.close()
        raise
    return db
