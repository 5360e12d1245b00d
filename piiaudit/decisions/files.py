"""A record is one HTML file. It carries its decision and evidence as JSON, and ends with its own checksum."""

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

_SEAL = "\n<!-- SHA-256 of the lines above: {} -->\n"


@dataclass(frozen=True)
class DecisionFile:
    path: Path
    decision: Decision


def record(dossier: Dossier, resolution: Resolution, owner: str, key: str) -> DecisionFile:
    """`key` is the audit's, with which its entries are listed."""
    frozen, evidence = zip(*dossier.frozen(), strict=True)
    now = datetime.now(UTC).replace(microsecond=0)
    resolution.check(frozen[0].verdict, now.astimezone().date())
    folder = owner_folder("decisions", owner)
    with FileLock(folder / ".lock", mode=0o600):
        earlier, broken = entries(owner, key)
        if earlier and (earlier[-1].decision.resolution, earlier[-1].decision.results) == (resolution, frozen):
            return earlier[-1]  # a double click
        decision = Decision(
            piiaudit=__version__,
            id=f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(3)}",
            number=max([len(earlier) + len(broken), *(entry.decision.number for entry in earlier)]) + 1,
            created=now,
            resolution=resolution,
            results=frozen,
        )
        data = {"decision": decision.model_dump(mode="json"), "evidence": [one.model_dump() for one in evidence]}
        text = document.render(decision, dossier, [entry.decision for entry in earlier], data)
        with paths.replacing(path := folder / f"{key}.{decision.id}.html") as scratch:
            scratch.write_bytes((text + _seal(text)).encode())
    return DecisionFile(path, decision)


def entries(owner: str, key: str = "*") -> tuple[list[DecisionFile], list[str]]:
    """Oldest first, and what is wrong with those that cannot be read."""
    found, broken = [], []
    for path in owner_folder("decisions", owner).glob(f"{key}.*.html"):
        try:
            found.append(DecisionFile(path, _decision_in(path, path.stat().st_mtime_ns)))
        except AuditError as error:
            broken.append(str(error))
    return sorted(found, key=lambda entry: (entry.decision.created, entry.decision.number)), broken


@lru_cache(maxsize=500)
def _decision_in(path: Path, changed: int) -> Decision:
    return decision_of(text_of(path), path.name)


def text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def decision_of(text: str, name: str) -> Decision:
    try:
        if (value := data_in(text, "decision"))["format"] > FORMAT:
            raise database.newer_version(name)
        return Decision.model_validate(value)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise StorageError(
            f"{name} is not the record of a decision, or is damaged. Use the HTML file as it was downloaded from "
            "Decide: a report, a PDF or a copy saved by a word processor cannot be checked."
        ) from None


def data_in(text: str, name: str) -> Any:
    return json.loads(re.findall(rf'<script type="application/json" id="{name}">([^<]*)</script>', text)[0])


def is_intact(text: str) -> bool:
    return text.endswith(_seal(text[: -len(_seal(""))]))


def _seal(text: str) -> str:
    """Line ends do not count, since mail and version control change them."""
    return _SEAL.format(hashlib.sha256(re.sub(r"\r\n?", "\n", text).encode()).hexdigest())
