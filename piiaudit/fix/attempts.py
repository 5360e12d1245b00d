"""The record of an audit's validations so far, which keeps later ones from using their names again."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic import ValidationError

from piiaudit import paths
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.validation_record import Attempt
from piiaudit.engine import database, result_files, store
from piiaudit.errors import AuditError, StorageError
from piiaudit.records import Record

FORMAT = 1
FILE_NAME = result_files.ATTEMPTS


class AttemptEntry(Record):
    """One validation that was started, with the names that it used up."""

    # The `audit_key` of the audit that needed a fix.
    audit: str
    attempt: Attempt
    # The columns of the validation's name table.
    names: dict[str, list[str]]
    # For real messages: the hash of each, and never its text.
    messages: tuple[str, ...] = ()

    @classmethod
    def of(cls, original: Plan, validation: Audit) -> "AttemptEntry":
        """Describe a validation. `original` is the plan of the audit that needed a fix."""
        header = validation.header
        assert header.validation
        attempt = Attempt(
            id=header.id, created=header.created, recipe=header.validation.recipe, settings=header.settings
        )
        names = validation.names.table[["name", *validation.names.attributes]]
        digests = tuple(message.digest for message in validation.templates.templates if message.digest)
        return cls(audit=audit_key(original), attempt=attempt, names=names.to_dict("list"), messages=digests)

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.names, dtype=str)

    def with_verdict(self, owner: str) -> "AttemptEntry":
        """Add the verdict under the settings that it was run with, if the validation is finished and still saved."""
        try:
            audit = Audit.of(store.open_run(self.attempt.id, owner))
            verdict = AuditResults(audit, self.attempt.settings).maskers[0].verdict()
        except AuditError:
            return self
        if verdict is None:
            return self
        return self.model_copy(update={"attempt": self.attempt.model_copy(update={"verdict": verdict.decision})})


class _AttemptsFormat(Record, extra="ignore"):
    format: int


class _AttemptsFile(_AttemptsFormat):
    attempts: list[AttemptEntry]


def audit_key(plan: Plan) -> str:
    """Return a key that all audits of these names in these templates share, so that a second run wipes no record."""
    return f"{plan.hashes['names'][:16]}-{plan.hashes['templates'][:16]}"


def read(folders: Sequence[Path], key: str) -> list[AttemptEntry]:
    """Return the attempts that any of these folders records for the audit with this key, oldest first."""
    by_id = {entry.attempt.id: entry for folder in folders for entry in _read_file(folder) if entry.audit == key}
    return sorted(by_id.values(), key=lambda entry: entry.attempt.created)


def record(folders: Sequence[Path], entries: Sequence[AttemptEntry]) -> None:
    """Add or update entries in each folder. One that is read-only is passed over, unless all are."""
    is_recorded = False
    for folder in folders:
        by_id = {entry.attempt.id: entry for entry in (*_read_file(folder), *entries)}
        content = _AttemptsFile(format=FORMAT, attempts=list(by_id.values())).model_dump_json()
        with suppress(OSError), paths.replacing(folder / FILE_NAME) as scratch:
            scratch.write_text(content, encoding="utf-8")
            is_recorded = True
    if not is_recorded:
        raise StorageError(f"{FILE_NAME} cannot be written beside the audit. Copy its folder to where it can.")


def _read_file(folder: Path) -> list[AttemptEntry]:
    file = folder / FILE_NAME
    if not file.is_file():
        return []
    content = file.read_bytes()
    try:
        if _AttemptsFormat.model_validate_json(content).format > FORMAT:
            raise database.newer_version_error(FILE_NAME)
        return _AttemptsFile.model_validate_json(content).attempts
    except ValidationError:
        raise StorageError(
            f"{FILE_NAME} beside this audit is damaged, so the names that earlier attempts used are unknown. Restore "
            "it, or audit other names."
        ) from None
