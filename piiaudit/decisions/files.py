"""Saves and reads the records of decisions.

A record is one HTML file. It carries its decision and evidence as JSON, and ends with its own checksum.
"""

import hashlib
import json
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from piiaudit import paths
from piiaudit.decisions import document
from piiaudit.decisions.dossier import Dossier
from piiaudit.decisions.model import FORMAT, Decision, Resolution
from piiaudit.engine import database
from piiaudit.engine.store import owner_folder
from piiaudit.errors import AuditError, StorageError
from piiaudit.version import __version__

_CHECKSUM_LINE = "\n<!-- SHA-256 of the lines above: {} -->\n"


@dataclass(frozen=True)
class DecisionFile:
    """A saved record, with the decision that it holds."""

    path: Path
    decision: Decision


def save_decision(
    dossier: Dossier, resolution: Resolution, owner: str, audit_key: str, *related_keys: str
) -> DecisionFile:
    """Save a decision as the next entry for the audit with this key. A repeat of the latest entry returns that one.

    The entries under the keys of its validations count as its own.
    """
    dossier = dossier.fit_to_file()
    typed = {"why": dossier.shown_notes(resolution.why), "conditions": dossier.shown_notes(resolution.conditions)}
    resolution = resolution.model_copy(update=typed)
    verdicts, evidence = zip(*dossier.snapshot(), strict=True)
    now = datetime.now(UTC).replace(microsecond=0)
    resolution.check(verdicts[0].verdict, now.astimezone().date())
    folder = owner_folder("decisions", owner)
    with FileLock(folder / ".lock", mode=0o600):
        earlier_files, unreadable = list_decisions(owner, audit_key, *related_keys)
        earlier = [file.decision for file in earlier_files]
        if earlier and earlier[-1].resolution == resolution and earlier[-1].results == verdicts:
            return earlier_files[-1]  # a double click
        decision = Decision(
            piiaudit=__version__,
            id=f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            number=_next_number(earlier, len(unreadable)),
            created=now,
            resolution=resolution,
            results=verdicts,
        )
        data = {
            "decision": decision.model_dump(mode="json"),
            "evidence": [outcomes.model_dump() for outcomes in evidence],
        }
        html = document.render(decision, dossier, earlier, data)
        path = folder / f"{audit_key}.{decision.id}.html"
        with paths.replacing(path) as scratch:
            scratch.write_bytes((html + _checksum_line(html)).encode())
    return DecisionFile(path, decision)


def _next_number(earlier: list[Decision], unreadable_count: int) -> int:
    """Return a number that no entry has had, although some may be damaged or deleted."""
    highest = max((decision.number for decision in earlier), default=0)
    return max(highest, len(earlier) + unreadable_count) + 1


def list_decisions(owner: str, *audit_keys: str) -> tuple[list[DecisionFile], list[str]]:
    """Return the records of these audits or of all, oldest first, and an error message for each that cannot be read."""
    files = []
    errors = []
    folder = owner_folder("decisions", owner)
    for path in (path for key in audit_keys or "*" for path in folder.glob(f"{key}.*.html")):
        try:
            files.append(DecisionFile(path, _read_decision(path, path.stat().st_mtime_ns)))
        except AuditError as error:
            errors.append(str(error))
    return sorted(files, key=lambda file: (file.decision.created, file.decision.number)), errors


@lru_cache(maxsize=500)
def _read_decision(path: Path, modified: int) -> Decision:
    """`modified` is only there for the cache, so that a file that has changed is read again."""
    return parse_decision(read_html(path), path.name)


def read_html(path: Path) -> str:
    """Read a file that may be a record. Any other is read too, and refused when it is parsed."""
    return path.read_text(encoding="utf-8", errors="replace")


def parse_decision(html: str, file_name: str) -> Decision:
    """Return the decision that a record carries, or raise an error that says why there is none."""
    try:
        values = embedded_json(html, "decision")
        if values["format"] > FORMAT:
            raise database.newer_version_error(file_name)
        return Decision.model_validate(values)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise StorageError(
            f"{file_name} is not the record of a decision, or is damaged. Use the HTML file as it was downloaded from "
            "Decide: a report, a PDF or a copy saved by a word processor cannot be checked."
        ) from None


def embedded_json(html: str, element_id: str) -> Any:
    """Parse the JSON in the script element with this id. A LookupError means that there is none."""
    return json.loads(re.findall(rf'<script type="application/json" id="{element_id}">([^<]*)</script>', html)[0])


def is_intact(html: str) -> bool:
    """Say whether a record ends with the checksum of all that comes before it."""
    body = html[: -len(_checksum_line(""))]
    return html.endswith(_checksum_line(body))


def _checksum_line(html: str) -> str:
    # Line ends do not count, since mail and version control change them.
    normalised = re.sub(r"\r\n?", "\n", html)
    return _CHECKSUM_LINE.format(hashlib.sha256(normalised.encode()).hexdigest())
