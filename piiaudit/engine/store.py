"""Saved runs: a folder each, holding the plan, the texts and every masker's raw results."""

import hashlib
import json
import re
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from piiaudit import limits, paths
from piiaudit.engine import codec, database
from piiaudit.engine.status import Status
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.base import Identity, Result
from piiaudit.maskers.spec import build_masker

VERSION = 1
LOCAL = "local"
_FILE = "run.sqlite"
_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE results (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, masker INTEGER, text INTEGER, result TEXT NOT NULL, UNIQUE (masker, text)
)"""
_PAGE = 20_000
_START_SECONDS = 90  # how long a launched process may take to claim its run


@dataclass(frozen=True)
class MaskerRecord:
    spec: str
    title: str
    person_labels: tuple[str, ...]
    identity: Identity | None = None

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> "MaskerRecord":
        identity = Identity(**value["identity"]) if value["identity"] else None
        return cls(str(value["spec"]), str(value["title"]), tuple(value["person_labels"]), identity)


class Run:
    """A handle that holds no connection, so any thread or process may use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.id = folder.name

    @cached_property
    def _head(self) -> dict[str, Any]:
        return dict(self.get("head"))

    @property
    def kind(self) -> str:
        return str(self._head["kind"])

    @property
    def title(self) -> str:
        return str(self._head["title"])

    @property
    def owner(self) -> str:
        return str(self._head["owner"])

    @property
    def created(self) -> datetime:
        return datetime.fromisoformat(self._head["created"])

    @property
    def size(self) -> int:
        return int(self._head["size"])

    @property
    def use_cache(self) -> bool:
        return bool(self._head["use_cache"])

    @property
    def imported(self) -> bool:
        """It came from a file, so its masker specs are somebody else's and are never run."""
        return bool(self.get("imported"))

    @property
    def working_folder(self) -> Path:
        """Where relative paths in the masker specs start."""
        folder = Path(self.get("folder"))
        return folder if folder.is_dir() else Path.cwd()

    @cached_property
    def plan(self) -> dict[str, Any]:
        return dict(self.get("plan"))

    def lock(self) -> FileLock:
        """Held by the process at work on the run. The system frees it when that process dies."""
        return FileLock(self.folder / "run.lock")

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        what = f"The saved audit {self.id}"
        if not (self.folder / _FILE).is_file():
            raise StorageError(f"{what} no longer exists. It may have been deleted in another tab.")
        with database.explained(what), closing(database.connect(self.folder / _FILE, VERSION, what)) as db, db:
            yield db

    def get(self, key: str, default: Any = None) -> Any:
        with self.connect() as db:
            row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, key: str, value: Any) -> None:
        with self.connect() as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def maskers(self) -> list[MaskerRecord]:
        return [MaskerRecord.from_json(value) for value in self.get("maskers")]

    def set_maskers(self, maskers: Sequence[MaskerRecord]) -> None:
        self.put("maskers", [asdict(masker) for masker in maskers])

    def status(self) -> Status:
        status = self._stored_status()
        if status.state == "running":
            try:
                with self.lock().acquire(timeout=0):
                    status = self._stored_status()  # it may have finished in between
                    dead = status.state == "running"
            except Timeout:
                dead = False
        else:
            dead = status.state == "starting" and time.time() - status.heartbeat > _START_SECONDS
        if dead:
            message = "The run was cut off. Everything it had stored is kept, and it can be resumed."
            return replace(status, state="interrupted", message=message, seconds_left=None)
        return status

    def _stored_status(self) -> Status:
        stored = self.get("status")
        return Status(**stored | {"notes": tuple(stored["notes"])})

    def set_status(self, status: Status) -> None:
        self.put("status", asdict(replace(status, heartbeat=time.time())))

    def texts(self) -> Iterator[str]:
        for start in range(0, self.size, _PAGE):
            with self.connect() as db:
                rows = db.execute("SELECT text FROM texts WHERE id >= ? ORDER BY id LIMIT ?", (start, _PAGE)).fetchall()
            yield from (text for (text,) in rows)

    def unanswered(self, masker: int) -> Iterator[list[tuple[int, str]]]:
        """Pages of the texts that have no result yet, or only a failure."""
        query = """SELECT id, texts.text FROM texts LEFT JOIN results ON masker = ? AND results.text = id
                   WHERE id >= ? AND id < ? AND (result IS NULL OR substr(result, 1, 1) = ?) ORDER BY id"""
        for start in range(0, self.size, _PAGE):
            with self.connect() as db:
                rows = db.execute(query, (masker, start, start + _PAGE, codec.FAILURE_PREFIX)).fetchall()
            yield rows

    def answered(self, masker: int) -> int:
        query = "SELECT count(*) FROM results WHERE masker = ? AND substr(result, 1, 1) != ?"
        with self.connect() as db:
            return int(db.execute(query, (masker, codec.FAILURE_PREFIX)).fetchone()[0])

    def add_results(self, masker: int, results: Iterable[tuple[int, str]]) -> None:
        with self.connect() as db:
            db.executemany(
                "INSERT OR REPLACE INTO results (masker, text, result) VALUES (?, ?, ?)",
                ((masker, text, result) for text, result in results),
            )

    def results_since(self, serial: int) -> list[tuple[int, int, int, str]]:
        """The next page of (serial, masker, text, encoded result), in the order stored."""
        with self.connect() as db:
            return db.execute(
                "SELECT * FROM results WHERE serial > ? ORDER BY serial LIMIT ?", (serial, _PAGE)
            ).fetchall()

    def encoded_results(self, masker: int) -> Iterator[str | None]:
        """One for each text, in order; None where the masker has not run yet."""
        for start in range(0, self.size, _PAGE):
            query = "SELECT text, result FROM results WHERE masker = ? AND text >= ? AND text < ?"
            with self.connect() as db:
                found = dict(db.execute(query, (masker, start, start + _PAGE)))
            yield from map(found.get, range(start, min(start + _PAGE, self.size)))

    def results(self, masker: int) -> list[Result | None]:
        return [None if result is None else codec.decode(result) for result in self.encoded_results(masker)]


def describe_maskers(specs: Sequence[str]) -> list[MaskerRecord]:
    """Check the specs, and give each a title that no other in the run has."""
    if not specs:
        raise InputError("No masker is chosen. Pick at least one.")
    records: list[MaskerRecord] = []
    for spec in dict.fromkeys(specs):
        traits = build_masker(spec).traits
        taken = any(record.title == traits.title for record in records)
        title = f"{traits.title} #{len(records) + 1}" if taken else traits.title
        records.append(MaskerRecord(spec, title, traits.person_labels))
    return records


def create_run(
    kind: str,
    title: str,
    plan: dict[str, Any],
    texts: Iterable[str],
    maskers: Sequence[str],
    *,
    owner: str = LOCAL,
    use_cache: bool = True,
) -> Run:
    records = describe_maskers(maskers) if maskers else []
    with new_run(kind, title, plan, texts, owner=owner, use_cache=use_cache) as (draft, saved):
        draft.set_maskers(records)
        draft.set_status(Status(total=draft.size * len(records)))
    return saved


@contextmanager
def new_run(
    kind: str, title: str, plan: dict[str, Any], texts: Iterable[str], *, owner: str, use_cache: bool
) -> Iterator[tuple[Run, Run]]:
    """Yield a draft to fill and the run that it becomes, so that no half-written run is ever listed."""
    now = datetime.now(UTC)
    folder = owner_folder("audits", owner) / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
    with paths.replacing(folder) as scratch:
        scratch.mkdir()
        with database.explained("The new audit"):
            database.create(scratch / _FILE, _SCHEMA, VERSION)
        draft = Run(scratch)
        with draft.connect() as db:
            numbered = zip(range(limits.SENTENCES + 1), texts, strict=False)
            size = db.executemany("INSERT INTO texts VALUES (?, ?)", numbered).rowcount
        check_size(size)
        head = {"kind": kind, "title": title, "owner": owner, "created": now.isoformat()}
        draft.put("head", head | {"size": size, "use_cache": use_cache})
        draft.put("plan", plan)
        draft.put("folder", str(Path.cwd()))
        yield draft, Run(folder)


def check_size(sentences: int) -> None:
    if sentences > limits.SENTENCES:
        raise InputError(f"An audit can hold {limits.SENTENCES:,} sentences at most. Use fewer names or templates.")


def owner_folder(purpose: str, owner: str) -> Path:
    return paths.home(purpose, owner if owner == LOCAL else hashlib.sha256(owner.encode()).hexdigest()[:32])


def open_run(run_id: str, owner: str = LOCAL) -> Run:
    folder = owner_folder("audits", owner) / run_id
    if not re.fullmatch(r"[\w-]+", run_id) or not folder.is_dir():
        raise InputError(f"There is no saved audit '{run_id}'. `piiaudit list` shows the saved ones.")
    return Run(folder)


def survey(owner: str | None) -> tuple[list[Run], list[tuple[Run, StorageError]]]:
    """An owner's runs (everyone's for None), newest first, and those that cannot be opened."""
    folders = paths.home("audits").glob("*/[!.]*") if owner is None else owner_folder("audits", owner).glob("[!.]*")
    dated, broken = [], []
    for run in map(Run, folders):
        try:
            dated.append((run.created, run))
        except StorageError as error:
            broken.append((run, error))
    return [run for _, run in sorted(dated, key=lambda pair: pair[0], reverse=True)], broken


def list_runs(owner: str = LOCAL, kind: str | None = None) -> list[Run]:
    return [run for run in survey(owner)[0] if kind in (None, run.kind)]
