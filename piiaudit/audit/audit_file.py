"""This module reads and writes the one file that an audit travels in.

The file is gzipped JSON lines: a header, and then `[masker, sentence, result]` for every masker and sentence.
"""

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
from piiaudit.audit.stored import LISTED, MEETING_NOTES, NAMES_IN_NOTES, SETTINGS, VALIDATION, NamesPlan
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.engine import codec, database, result_files, results_folder, stored
from piiaudit.engine.saving import new_run
from piiaudit.engine.store import Run
from piiaudit.engine.stored import MaskerRecord, Status, StoredMasker
from piiaudit.errors import InputError, StorageError
from piiaudit.records import Record
from piiaudit.version import __version__

FORMAT = 3
FILE_NAME = "audit.piiaudit"
_BYTES_A_CASE = 400  # room, beyond the usual limit, for the results of a very large audit
_LINES_A_WRITE = 10_000
_NOT_READ = ""  # stands for a result until its line is read, since None is a sentence that was not tried


class _FirstLine(Record):
    """The header as it is written in the file."""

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
    names_in_notes: list[str] = Field(default_factory=list)
    name: str = ""
    masker_names: dict[int, str] = Field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class AuditHeader:
    """Everything about an audit except its maskers' results."""

    plan: Plan
    maskers: list[MaskerRecord]
    created: datetime
    settings: Settings
    meeting_notes: str = ""
    run_notes: tuple[str, ...] = ()
    # Empty in a file of format 1.
    id: str = ""
    # Only an audit that validates a fix has this.
    validation: ValidationRecord | None = None
    # For each masker whose deny list could be read, the rows of the name table that are on it.
    listed: dict[int, list[int]] = field(default_factory=dict)
    # As in `NAMES_IN_NOTES`.
    names_in_notes: list[str] = field(default_factory=list)
    # What the user calls the audit, and its maskers by their positions.
    name: str = ""
    masker_names: dict[int, str] = field(default_factory=dict)

    @classmethod
    def of(cls, run: Run, plan: Plan) -> "AuditHeader":
        """Read the header of a saved run whose plan has already been loaded."""
        return cls(
            plan=plan,
            maskers=run.maskers(),
            created=run.created,
            settings=run.get(SETTINGS) or plan.setup.settings,
            meeting_notes=run.get(MEETING_NOTES),
            run_notes=run.status().notes,
            id=run.id,
            validation=run.get(VALIDATION),
            listed=run.get(LISTED),
            names_in_notes=run.get(NAMES_IN_NOTES),
            name=run.get(stored.NAME),
            masker_names=run.get(stored.MASKER_NAMES),
        )


@dataclass(frozen=True, eq=False)
class AuditFile:
    """The contents of an audit file, held in memory."""

    header: AuditHeader
    # By masker and sentence.
    results: list[list[str | None]]

    def encoded_results(self, masker: int) -> Iterator[str | None]:
        """Yield one masker's result for each sentence, or None where it has not tried the sentence."""
        return iter(self.results[masker])

    def status(self) -> Status:
        """Return how far the run had got when it was exported."""
        answers = [result for results in self.results for result in results if result is not None]
        total = sum(map(len, self.results))
        finished = len(answers) == total
        return Status(
            state="done" if finished else "stopped",
            message="Finished" if finished else "Exported before it finished.",
            fraction=len(answers) / total,
            done=len(answers),
            total=total,
            failed=sum(answer.startswith(codec.FAILURE_PREFIX) for answer in answers),
            notes=self.header.run_notes,
        )


def write(path: Path, header: AuditHeader, results: Iterable[Iterable[str | None]]) -> None:
    """Write an audit file, replacing any earlier one only once it is whole. `results` is by masker and sentence."""
    first_line = _FirstLine(
        kind="piiaudit audit",
        format=FORMAT,
        piiaudit=__version__,
        id=header.id,
        created=header.created,
        maskers=header.maskers,
        settings=header.settings,
        meeting_notes=header.meeting_notes,
        run_notes=header.run_notes,
        plan={},
        proof=header.validation,
        listed=header.listed,
        names_in_notes=header.names_in_notes,
        name=header.name,
        masker_names=header.masker_names,
    )
    # The plan is plain values already, and may be too large to be copied twice more.
    fields = first_line.model_dump(mode="json") | {"plan": header.plan.stored().to_json()}
    with paths.replacing(path) as scratch, gzip.open(scratch, "wt", 3, encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(fields) + "\n")
        for masker, answers in enumerate(results):
            lines = (
                f"[{masker},{sentence},{codec.sanitised(result or 'null')}]\n"
                for sentence, result in enumerate(answers)
            )
            while page := "".join(itertools.islice(lines, _LINES_A_WRITE)):
                file.write(page)


def read(path: Path) -> AuditFile:
    """Read an audit file, or the one in a results folder. Nothing in the file is imported, unpickled or run."""
    is_folder = path.is_dir()
    if is_folder:
        path = path / FILE_NAME
    if path.name == FILE_NAME:
        results_folder.check_finished(path.parent)
    if not path.is_file():
        raise InputError(
            f"There is no audit at {path}. Give a .piiaudit file, or the folder that `piiaudit run` wrote."
        )
    try:
        with gzip.open(path) as file:
            version, header = _parse_header(json.loads(file.readline(limits.UNPACKED_BYTES)), path)
            most_bytes = limits.UNPACKED_BYTES + _BYTES_A_CASE * header.plan.size
            body = file.read(most_bytes + 1)
        if len(body) > most_bytes:
            raise InputError(f"{path.name} unpacks to over {most_bytes // 2**20:,} MB, which is too large to open.")
        results = _parse_results(body, version, len(header.maskers), header.plan.size)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(path.name) from error
    summary = result_files.read_summary_file(path.parent) if is_folder else {}
    if summary and summary.get("created") != header.created.isoformat():
        raise InputError(
            f"{path.parent} holds the results of different runs: {FILE_NAME} is not the audit that "
            f"{result_files.SUMMARY} describes. Run the audit again, or give the path of the audit file itself."
        )
    return AuditFile(header, results)


def damaged(name: str) -> StorageError:
    """Return the error that tells a user that the audit of this name cannot be read."""
    return StorageError(f"{name} is damaged, or is not a piiaudit audit. Export it again from where it was made.")


def _parse_header(value: dict, path: Path) -> tuple[int, AuditHeader]:
    """Return the file's format and its header, from the JSON of its first line."""
    if value["format"] > FORMAT and value["kind"] == "piiaudit audit":
        raise database.newer_version_error(path.name)
    first_line = _FirstLine.model_validate(value)
    header = AuditHeader(
        plan=Plan.of(NamesPlan.from_json(first_line.plan, path.name)),
        maskers=first_line.maskers,
        created=first_line.created,
        settings=first_line.settings,
        meeting_notes=first_line.meeting_notes,
        run_notes=first_line.run_notes,
        id=first_line.id,
        validation=first_line.proof,
        listed=first_line.listed,
        names_in_notes=first_line.names_in_notes,
        name=first_line.name,
        masker_names=first_line.masker_names,
    )
    _check_header(header)
    return first_line.format, header


def _check_header(header: AuditHeader) -> None:
    """Raise ValueError if the header refers to an attribute, a sentence or a name that its plan lacks."""
    plan = header.plan
    attributes = {part for by in header.settings.groupings or () for part in by.split("+")}
    if not attributes <= set(plan.names.attributes):
        raise ValueError("the parts of the audit do not fit together")
    if any(not 0 <= sentence < plan.size for masker in header.maskers for sentence in masker.second_answers):
        raise ValueError("a second answer belongs to no sentence")
    if any(not 0 <= row < len(plan.names.table) for rows in header.listed.values() for row in rows):
        raise ValueError("a listed name is none of the audit's")


def _parse_results(body: bytes, version: int, maskers: int, size: int) -> list[list[str | None]]:
    """Return the results by masker and sentence, from the lines that follow the header."""
    if body.count(b"\n") != size * maskers:
        raise ValueError("results are missing")
    results: list[list[str | None]] = [[_NOT_READ] * size for _ in range(maskers)]
    for position, line in enumerate(io.BytesIO(body)):
        if version == 1:  # bare results, known by their position
            masker, sentence = divmod(position, size)
            result = line[:-1]
        else:
            masker_field, sentence_field, result = line[1:-2].split(b",", 2)
            masker = int(masker_field)
            sentence = int(sentence_field)
        if min(masker, sentence) < 0 or results[masker][sentence] != _NOT_READ or not result:
            raise ValueError("a result is out of place")
        results[masker][sentence] = None if result == b"null" else result.decode()
    return results


def save(file: AuditFile, owner: str) -> Run:
    """Save an audit file among the owner's audits. Its results stay out of the cache, as nobody vouches for them."""
    header = file.header
    plan = header.plan
    title = creation.title_of(plan, header.validation)
    with new_run(
        plan.stored(), title, plan.texts(), header.maskers, owner=owner, use_cache=False, created=header.created
    ) as (draft, saved):
        draft.put(stored.IMPORTED, True)
        draft.put(SETTINGS, header.settings)
        draft.put(MEETING_NOTES, header.meeting_notes)
        draft.put(NAMES_IN_NOTES, header.names_in_notes)
        draft.put(stored.NAME, header.name)
        draft.put(stored.MASKER_NAMES, header.masker_names)
        draft.put(VALIDATION, header.validation)
        draft.put(LISTED, header.listed)
        for masker, results in enumerate(file.results):
            draft.add_results(masker, ((number, result) for number, result in enumerate(results) if result is not None))
        draft.set_status(file.status())
    return saved
