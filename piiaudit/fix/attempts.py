"""The record of an audit's proofs so far, which lies beside the audit. No later one gets their names."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from piiaudit import paths
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.validation_record import Attempt
from piiaudit.engine import database, store
from piiaudit.errors import AuditError, StorageError
from piiaudit.records import Record

FORMAT = 1
FILE_NAME = "attempts.json"


class AttemptEntry(Record):
    # From `sources.key_of`.
    audit: str
    attempt: Attempt
    # The columns of its name table.
    names: dict[str, list[str]]

    @classmethod
    def of(cls, key: str, proved: Audit) -> "AttemptEntry":
        header, names = proved.header, proved.names
        assert header.validation
        attempt = Attempt(
            id=header.id, created=header.created, recipe=header.validation.recipe, settings=header.settings
        )
        return cls(audit=key, attempt=attempt, names=names.table[["name", *names.attributes]].to_dict("list"))

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.names, dtype=str)


class _Version(Record, extra="ignore"):
    format: int


class _File(_Version):
    attempts: list[AttemptEntry]


def read(folders: Sequence[Path], key: str) -> list[AttemptEntry]:
    """Oldest first."""
    entries = {entry.attempt.id: entry for folder in folders for entry in _entries(folder) if entry.audit == key}
    return sorted(entries.values(), key=lambda entry: entry.attempt.created)


def record(folders: Sequence[Path], entries: Sequence[AttemptEntry]) -> None:
    """Before the run, so that one which is given up counts too. A folder that is read-only is passed over."""
    written = 0
    for folder in folders:
        kept = {entry.attempt.id: entry for entry in (*_entries(folder), *entries)}
        with suppress(OSError), paths.replacing(folder / FILE_NAME) as scratch:
            scratch.write_text(_File(format=FORMAT, attempts=list(kept.values())).model_dump_json(), encoding="utf-8")
            written += 1
    if not written:
        raise StorageError(f"{FILE_NAME} cannot be written beside the audit. Copy its folder to where it can.")


def with_verdict(attempt: Attempt, owner: str) -> Attempt:
    """Under the settings that it was run with."""
    with suppress(AuditError):
        if verdict := AuditResults(Audit.of(store.open_run(attempt.id, owner)), attempt.settings).maskers[0].verdict():
            return attempt.model_copy(update={"verdict": verdict.decision})
    return attempt


def _entries(folder: Path) -> list[AttemptEntry]:
    if not (file := folder / FILE_NAME).is_file():
        return []
    try:
        if _Version.model_validate_json(content := file.read_bytes()).format > FORMAT:
            raise database.newer_version(FILE_NAME)
        return _File.model_validate_json(content).attempts
    except ValidationError:
        raise StorageError(
            f"{FILE_NAME} beside this audit is damaged, so the names that earlier attempts used are unknown. Restore "
            "it, or audit other names."
        ) from None
