"""Each saved run is a folder with one database, which holds the plan, the texts and every masker's raw results."""

import hashlib
import json
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from piiaudit import paths
from piiaudit.engine import codec, database, stored
from piiaudit.engine.stored import MaskerRecord, RunHeader, Status, StoredPlan, StoreKey
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.base import Result
from piiaudit.maskers.by_language import TextWithLanguage, takes_languages

# Version 1 has fewer records, and no masker that reads the texts' languages, so it opens as it is.
VERSION = 2
# The owner of runs that belong to no visitor of a shared server.
LOCAL = "local"
_FILE = "run.sqlite"
_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL, language TEXT);
CREATE TABLE results (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, masker INTEGER, text INTEGER, result TEXT NOT NULL, UNIQUE (masker, text)
)"""
_PAGE_SIZE = 20_000
_START_SECONDS = 90  # how long a launched process may take to claim its run

T = TypeVar("T")
Plan = TypeVar("Plan", bound=StoredPlan)


class Run:
    """A run reads and writes one saved audit or study. It holds no connection, so any thread or process may use it.

    Its maskers go by their position in `maskers()`, and its texts by their number from 0.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name
        self._description = f"The saved audit {self.id}"

    @classmethod
    def create(cls, folder: Path) -> "Run":
        """Create an empty run in a new folder."""
        folder.mkdir()
        with database.explaining_errors("The new audit"):
            database.create(folder / _FILE, _SCHEMA, VERSION)
        return cls(folder)

    @cached_property
    def head(self) -> RunHeader:
        return self.get(stored.RUN_HEADER)

    @property
    def kind(self) -> str:
        return self.head.kind

    @property
    def title(self) -> str:
        return self.get(stored.NAME) or self.head.title

    @property
    def owner(self) -> str:
        return self.head.owner

    @property
    def created(self) -> datetime:
        return self.head.created

    @property
    def size(self) -> int:
        return self.head.size

    @property
    def imported(self) -> bool:
        """Say whether the run came from a file, so that its masker specs are somebody else's and are never run."""
        return self.get(stored.IMPORTED)

    @property
    def working_folder(self) -> Path:
        """Return the folder in which the relative paths of the masker specs start."""
        folder = self.get(stored.WORKING_FOLDER)
        return folder if folder.is_dir() else Path.cwd()

    def plan(self, model: type[Plan]) -> Plan:
        """Return the run's plan as this type. A run of another kind is refused."""
        if self.kind != model.KIND:
            raise InputError(f"{self.id} is a saved run of the kind '{self.kind}', not '{model.KIND}'.")
        with database.detecting_damage(self._description):
            return model.from_json(self.get(stored.PLAN), self._description)

    def lock(self) -> FileLock:
        """Return the lock that the process at work on the run holds. The system frees it when that process dies."""
        return FileLock(self.folder / "run.lock", mode=0o600)

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Open the run's database for one transaction."""
        what = self._description
        if not (self.folder / _FILE).is_file():
            raise StorageError(f"{what} no longer exists. It may have been deleted in another tab.")
        with database.explaining_errors(what), closing(database.connect(self.folder / _FILE, VERSION, what)) as db, db:
            yield db

    def get(self, key: StoreKey[T]) -> T:
        """Return the record under a key, or the key's default if the run has none."""
        with self.connect() as db:
            row = db.execute("SELECT value FROM meta WHERE key = ?", (key.name,)).fetchone()
        if row is None and key.default is not ...:
            default: T = key.default
            return default
        with database.detecting_damage(self._description):
            return key.adapter.validate_python(json.loads(row[0]))

    def put(self, key: StoreKey[T], value: T) -> None:
        """Store a record under a key, in place of any earlier one."""
        with self.connect() as db:
            _put(db, key, value)

    def maskers(self) -> list[MaskerRecord]:
        return self.get(stored.MASKERS)

    def status(self) -> Status:
        """Return the stored status, or "interrupted" if the process that worked on the run has died."""
        status = self.get(stored.STATUS)
        is_dead = False
        if status.state == "running":
            with suppress(Timeout), self.lock().acquire(timeout=0):  # a living process would hold the lock
                status = self.get(stored.STATUS)  # it may have finished in between
                is_dead = status.state == "running"
        elif status.state == "starting":
            is_dead = time.time() - status.heartbeat > _START_SECONDS
        if is_dead:
            message = "The run was cut off. Everything it had stored is kept, and it can be resumed."
            return replace(status, state="interrupted", message=message, seconds_left=None)
        if status.state == "done" and 0 < status.total == status.failed:  # as format 1 stored it
            return replace(status, state="failed", message="The masker failed on every text.")
        return status

    def set_status(self, status: Status) -> None:
        self.put(stored.STATUS, replace(status, heartbeat=time.time()))

    def texts(self) -> Iterator[str]:
        """Yield the texts in order. They carry their languages if a masker goes by language."""
        by_language = any(takes_languages(masker.spec) for masker in self.maskers())
        query = f"SELECT {_text_columns(by_language)} FROM texts WHERE id >= ? ORDER BY id LIMIT ?"
        for start in range(0, self.size, _PAGE_SIZE):
            with self.connect() as db:
                rows = db.execute(query, (start, _PAGE_SIZE)).fetchall()
            yield from (TextWithLanguage(*row) if by_language else row[0] for row in rows)

    def unanswered(self, masker: int) -> Iterator[list[tuple[int, str]]]:
        """Yield pages of the numbered texts for which a masker has no result yet, or only a failure."""
        by_language = takes_languages(self.maskers()[masker].spec)
        query = f"""SELECT id, {_text_columns(by_language)}
                    FROM texts LEFT JOIN results ON masker = ? AND results.text = id
                    WHERE id >= ? AND id < ? AND (result IS NULL OR substr(result, 1, 1) = ?) ORDER BY id"""
        for start in range(0, self.size, _PAGE_SIZE):
            with self.connect() as db:
                rows = db.execute(query, (masker, start, start + _PAGE_SIZE, codec.FAILURE_PREFIX)).fetchall()
            yield [(number, TextWithLanguage(*text)) for number, *text in rows] if by_language else rows

    def answered(self, masker: int) -> int:
        """Count the texts that a masker has answered. Failures are not counted."""
        query = "SELECT count(*) FROM results WHERE masker = ? AND substr(result, 1, 1) != ?"
        with self.connect() as db:
            return int(db.execute(query, (masker, codec.FAILURE_PREFIX)).fetchone()[0])

    def attempted(self, masker: int) -> int:
        """Count the texts for which a masker has a result, failures included."""
        with self.connect() as db:
            return int(db.execute("SELECT count(*) FROM results WHERE masker = ?", (masker,)).fetchone()[0])

    def add_results(
        self, masker: int, results: Iterable[tuple[int, str]], maskers: list[MaskerRecord] | None = None
    ) -> None:
        """Store a masker's encoded results by text number.

        `maskers` are stored in the same transaction, so that no reused answer is ever there uncounted.
        """
        with self.connect() as db:
            db.executemany(
                "INSERT OR REPLACE INTO results (masker, text, result) VALUES (?, ?, ?)",
                ((masker, text, result) for text, result in results),
            )
            if maskers is not None:
                _put(db, stored.MASKERS, maskers)

    def results_since(self, serial: int) -> list[tuple[int, int, int, str]]:
        """Return the next page of (serial, masker, text number, encoded result), in the order stored."""
        with self.connect() as db:
            return db.execute(
                "SELECT * FROM results WHERE serial > ? ORDER BY serial LIMIT ?", (serial, _PAGE_SIZE)
            ).fetchall()

    def encoded_results(self, masker: int) -> Iterator[str | None]:
        """Yield a masker's encoded result for each text in order, or None where it has not run yet."""
        for start in range(0, self.size, _PAGE_SIZE):
            query = "SELECT text, result FROM results WHERE masker = ? AND text >= ? AND text < ?"
            with self.connect() as db:
                results = dict(db.execute(query, (masker, start, start + _PAGE_SIZE)))
            yield from map(results.get, range(start, min(start + _PAGE_SIZE, self.size)))

    def results(self, masker: int) -> list[Result | None]:
        """Return a masker's result for each text in order, or None where it has not run yet."""
        return [None if result is None else codec.decode(result) for result in self.encoded_results(masker)]


def _text_columns(with_language: bool) -> str:
    """Return the columns to select for a text. Format 1 has no column for the language."""
    return "texts.text, coalesce(language, '')" if with_language else "texts.text"


def _put(db: sqlite3.Connection, key: StoreKey[T], value: T) -> None:
    # A plan comes as plain values, and is too large to be copied for nothing.
    plain = value if key is stored.PLAN else key.adapter.dump_python(value, mode="json")
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key.name, json.dumps(plain)))


def owner_folder(purpose: str, owner: str) -> Path:
    """Return an owner's folder for "audits", "uploads" or the like. Its name does not reveal a visitor's cookie."""
    name = owner if owner == LOCAL else hashlib.sha256(owner.encode()).hexdigest()[:32]
    return paths.home(purpose, name)


def open_run(run_id: str, owner: str = LOCAL) -> Run:
    """Return one of an owner's saved runs by its id."""
    folder = owner_folder("audits", owner) / run_id
    if not re.fullmatch(r"[\w-]+", run_id) or not folder.is_dir():
        raise InputError(f"There is no saved audit '{run_id}'. `piiaudit list` shows the saved ones.")
    return Run(folder)


def list_runs_and_damaged(owner: str | None) -> tuple[list[Run], list[tuple[Run, StorageError]]]:
    """Return the runs that can be opened, newest first, and the others with their errors.

    With None for the owner, it returns everyone's.
    """
    folders = paths.home("audits").glob("*/[!.]*") if owner is None else owner_folder("audits", owner).glob("[!.]*")
    dated = []
    broken = []
    for run in map(Run, folders):
        try:
            run.maskers()  # fails if the run is damaged
            dated.append((run.created, run))
        except StorageError as error:
            broken.append((run, error))
    return [run for _, run in sorted(dated, key=lambda pair: pair[0], reverse=True)], broken


def list_runs(owner: str = LOCAL, kind: str | None = None) -> list[Run]:
    """Return an owner's runs that can be opened, newest first, and only those of one kind if that is given."""
    runs, _ = list_runs_and_damaged(owner)
    return [run for run in runs if kind is None or run.kind == kind]
