"""The one file that an audit travels in: gzipped JSON lines, a header and then a line a masker and case."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from piiaudit import __version__, limits, paths
from piiaudit.engine import codec, database
from piiaudit.engine.status import State, Status
from piiaudit.engine.store import MaskerRecord, Run, check_size, new_run
from piiaudit.errors import InputError, StorageError
from piiaudit.studies.names import audits
from piiaudit.studies.names.plan import Plan
from piiaudit.studies.names.setup import Settings

FORMAT = 1
FILE_NAME = "audit.piiaudit"
_MARK = "piiaudit audit"
_NOT_RUN = "null"
_BYTES_A_CASE = 400  # room, beyond the usual limit, for the results of a very large audit


@dataclass(frozen=True, eq=False)
class Header:
    plan: Plan
    maskers: list[MaskerRecord]
    created: datetime
    settings: Settings
    meeting_notes: str = ""
    run_notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, run: Run, plan: Plan) -> "Header":
        settings = Settings.model_validate(run.get("settings", plan.setup.settings))
        return cls(plan, run.maskers(), run.created, settings, run.get("meeting_notes", ""), run.status().notes)


@dataclass(frozen=True, eq=False)
class AuditFile:
    header: Header
    results: list[list[str | None]]

    def encoded_results(self, masker: int) -> Iterator[str | None]:
        return iter(self.results[masker])

    def status(self) -> Status:
        stored = [result for results in self.results for result in results if result is not None]
        total = sum(map(len, self.results))
        failed = sum(result.startswith(codec.FAILURE_PREFIX) for result in stored)
        state: State = "done" if len(stored) == total else "stopped"
        message = "Finished" if state == "done" else "Exported before it finished."
        return Status(state, message, len(stored) / total, len(stored), total, failed, None, self.header.run_notes)


def write(path: Path, header: Header, results: Iterable[Iterable[str | None]]) -> None:
    head = {
        "kind": _MARK,
        "format": FORMAT,
        "piiaudit": __version__,
        "created": header.created.isoformat(),
        "maskers": [asdict(masker) for masker in header.maskers],
        "settings": header.settings.model_dump(mode="json"),
        "meeting_notes": header.meeting_notes,
        "run_notes": header.run_notes,
        "plan": header.plan.to_json(),
    }
    with paths.replacing(path) as scratch, gzip.open(scratch, "wt", 6, encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(head) + "\n")
        for masker in results:
            file.writelines(f"{result or _NOT_RUN}\n" for result in masker)


def read(path: Path) -> AuditFile:
    """Reads data only: nothing in the file is imported, unpickled or run."""
    if path.is_dir():
        path = path / FILE_NAME
    if not path.is_file():
        raise InputError(
            f"There is no audit at {path}. Give a .piiaudit file, or the folder that `piiaudit run` wrote."
        )
    try:
        with gzip.open(path) as file:
            header = _header(json.loads(file.readline(limits.UNPACKED_BYTES)), path)
            size = header.plan.size
            room = limits.UNPACKED_BYTES + _BYTES_A_CASE * size
            body = file.read(room + 1)
        if len(body) > room:
            raise InputError(f"{path.name} unpacks to over {room // 2**20:,} MB, which is too large to open.")
        if not size or not header.maskers or body.count(b"\n") != size * len(header.maskers):
            raise ValueError("results are missing")
        lines = [None if line == _NOT_RUN else line for line in body.decode().split("\n")[:-1]]
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(path.name) from error
    return AuditFile(header, [lines[start : start + size] for start in range(0, len(lines), size)])


def damaged(name: str) -> StorageError:
    return StorageError(f"{name} is damaged, or is not a piiaudit audit. Export it again from where it was made.")


def _header(head: dict, path: Path) -> Header:
    if head["kind"] != _MARK:
        raise ValueError("not an audit")
    if head["format"] > FORMAT:
        raise database.newer_version(path.name)
    plan = Plan.from_json(head["plan"])
    check_size(plan.size)
    settings = Settings.model_validate(head["settings"])
    attributes = {part for by in settings.groupings or () for part in by.split("+")}
    if not attributes <= set(plan.names.attributes) or not plan.forms["name"].isin(plan.names.table.index).all():
        raise ValueError("the parts of the audit do not fit together")
    return Header(
        plan,
        [MaskerRecord.from_json(masker) for masker in head["maskers"]],
        datetime.fromisoformat(head["created"]),
        settings,
        str(head["meeting_notes"]),
        tuple(map(str, head["run_notes"])),
    )


def save(file: AuditFile, owner: str) -> Run:
    """Keep it among the owner's audits. Its results stay out of the cache, since nobody vouches for them."""
    header, plan = file.header, file.header.plan
    making = new_run(audits.KIND, audits.title_of(plan), plan.to_json(), plan.texts(), owner=owner, use_cache=False)
    with making as (draft, saved):
        draft.put("head", draft.get("head") | {"created": header.created.isoformat()})
        draft.put("imported", True)
        draft.put("settings", header.settings.model_dump(mode="json"))
        draft.put("meeting_notes", header.meeting_notes)
        draft.set_maskers(header.maskers)
        for masker, results in enumerate(file.results):
            draft.add_results(masker, ((case, result) for case, result in enumerate(results) if result is not None))
        draft.set_status(file.status())
    return saved
