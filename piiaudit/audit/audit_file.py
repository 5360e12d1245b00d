"""The one file that an audit travels in: gzipped JSON lines, a header and then `[masker, sentence, result]`."""

import gzip
import io
import itertools
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from piiaudit import limits, paths
from piiaudit.audit import creation
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings
from piiaudit.audit.stored import LISTED, MEETING_NOTES, SETTINGS, VALIDATION, NamesPlan
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.engine import codec, database, results_folder, stored
from piiaudit.engine.saving import new_run
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord, State, Status, StoredMasker
from piiaudit.errors import InputError, StorageError
from piiaudit.records import Record
from piiaudit.version import __version__

FORMAT = 2
FILE_NAME = "audit.piiaudit"
_BYTES_A_CASE = 400  # room, beyond the usual limit, for the results of a very large audit


class _FirstLine(Record):
    kind: Literal["piiaudit audit"]
    format: int
    piiaudit: str
    id: str = ""
    created: datetime
    maskers: list[StoredMasker] = Field(min_length=1)
    settings: Settings
    meeting_notes: str
    run_notes: tuple[str, ...]
    plan: dict[str, Any]
    proof: ValidationRecord | None = None
    listed: dict[int, list[int]] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class AuditHeader:
    plan: Plan
    maskers: list[MaskerRecord]
    created: datetime
    settings: Settings
    meeting_notes: str = ""
    run_notes: tuple[str, ...] = ()
    # Format 1 has none.
    id: str = ""
    validation: ValidationRecord | None = None
    # For each masker whose deny list could be read, the rows of the name table that are on it.
    listed: dict[int, list[int]] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, plan: Plan) -> "AuditHeader":
        settings = run.get(SETTINGS) or plan.setup.settings
        notes = run.get(MEETING_NOTES), run.status().notes
        return cls(plan, run.maskers(), run.created, settings, *notes, run.id, run.get(VALIDATION), run.get(LISTED))


@dataclass(frozen=True, eq=False)
class AuditFile:
    header: AuditHeader
    # By masker and sentence.
    results: list[list[str | None]]

    def encoded_results(self, masker: int) -> Iterator[str | None]:
        return iter(self.results[masker])

    def status(self) -> Status:
        given = [result for results in self.results for result in results if result is not None]
        total = sum(map(len, self.results))
        failed = sum(result.startswith(codec.FAILURE_PREFIX) for result in given)
        state: State = "done" if len(given) == total else "stopped"
        message = "Finished" if state == "done" else "Exported before it finished."
        return Status(state, message, len(given) / total, len(given), total, failed, None, self.header.run_notes)


def write(path: Path, header: AuditHeader, results: Iterable[Iterable[str | None]]) -> None:
    first = _FirstLine(
        kind="piiaudit audit",
        format=FORMAT,
        piiaudit=__version__,
        id=header.id,
        created=header.created,
        maskers=header.maskers,
        settings=header.settings,
        meeting_notes=header.meeting_notes,
        run_notes=header.run_notes,
        plan=header.plan.stored().to_json(),
        proof=header.validation,
        listed=header.listed,
    )
    with paths.replacing(path) as scratch, gzip.open(scratch, "wt", 3, encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(first.model_dump(mode="json")) + "\n")
        for masker, answers in enumerate(results):
            lines = (f"[{masker},{sentence},{result or 'null'}]\n" for sentence, result in enumerate(answers))
            while page := "".join(itertools.islice(lines, 10_000)):
                file.write(page)


def read(path: Path) -> AuditFile:
    """Reads data only: nothing in the file is imported, unpickled or run."""
    whole_folder = path.is_dir()
    if whole_folder:
        path = path / FILE_NAME
    if path.name == FILE_NAME:
        results_folder.check_finished(path.parent)
    if not path.is_file():
        raise InputError(
            f"There is no audit at {path}. Give a .piiaudit file, or the folder that `piiaudit run` wrote."
        )
    try:
        with gzip.open(path) as file:
            version, header = _header(json.loads(file.readline(limits.UNPACKED_BYTES)), path)
            room = limits.UNPACKED_BYTES + _BYTES_A_CASE * header.plan.size
            body = file.read(room + 1)
        if len(body) > room:
            raise InputError(f"{path.name} unpacks to over {room // 2**20:,} MB, which is too large to open.")
        results = _results(body, version, len(header.maskers), header.plan.size)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(path.name) from error
    summary = results_folder.summary_of(path.parent) if whole_folder else {}
    if summary and summary.get("created") != header.created.isoformat():
        raise InputError(
            f"{path.parent} holds the results of different runs: {FILE_NAME} is not the audit that "
            f"{results_folder.SUMMARY} describes. Run the audit again, or give the path of the audit file itself."
        )
    return AuditFile(header, results)


def damaged(name: str) -> StorageError:
    return StorageError(f"{name} is damaged, or is not a piiaudit audit. Export it again from where it was made.")


def _header(value: dict, path: Path) -> tuple[int, AuditHeader]:
    if value["format"] > FORMAT and value["kind"] == "piiaudit audit":
        raise database.newer_version(path.name)
    first = _FirstLine.model_validate(value)
    plan = Plan.of(NamesPlan.from_json(first.plan, path.name))
    attributes = {part for by in first.settings.groupings or () for part in by.split("+")}
    if not attributes <= set(plan.names.attributes):
        raise ValueError("the parts of the audit do not fit together")
    if any(not 0 <= sentence < plan.size for masker in first.maskers for sentence in masker.second_answers):
        raise ValueError("a second answer belongs to no sentence")
    if any(not 0 <= row < len(plan.names.table) for rows in first.listed.values() for row in rows):
        raise ValueError("a listed name is none of the audit's")
    rest = first.meeting_notes, first.run_notes, first.id, first.proof, first.listed
    return first.format, AuditHeader(plan, first.maskers, first.created, first.settings, *rest)


def _results(body: bytes, version: int, maskers: int, size: int) -> list[list[str | None]]:
    if body.count(b"\n") != size * maskers:
        raise ValueError("results are missing")
    results: list[list[str | None]] = [[""] * size for _ in range(maskers)]
    for position, line in enumerate(io.BytesIO(body)):
        if version == 1:  # bare results, known by their position
            (masker, sentence), result = divmod(position, size), line[:-1]
        else:
            first, second, result = line[1:-2].split(b",", 2)
            masker, sentence = int(first), int(second)
        if min(masker, sentence) < 0 or results[masker][sentence] != "" or not result:
            raise ValueError("a result is out of place")
        results[masker][sentence] = None if result == b"null" else result.decode()
    return results


def save(file: AuditFile, owner: str) -> Run:
    """Keep it among the owner's audits. Its results stay out of the cache, since nobody vouches for them."""
    header, plan = file.header, file.header.plan
    about = plan.stored(), creation.title_of(plan, header.validation), plan.texts(), header.maskers
    with new_run(*about, owner=owner, use_cache=False, created=header.created) as (draft, saved):
        draft.put(stored.IMPORTED, True)
        draft.put(SETTINGS, header.settings)
        draft.put(MEETING_NOTES, header.meeting_notes)
        draft.put(VALIDATION, header.validation)
        draft.put(LISTED, header.listed)
        for masker, results in enumerate(file.results):
            draft.add_results(masker, ((number, result) for number, result in enumerate(results) if result is not None))
        draft.set_status(file.status())
    return saved
