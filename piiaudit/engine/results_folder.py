"""A results folder is marked as unfinished from the start of a run until all its files are in place."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError

MARK = "UNFINISHED.txt"
SUMMARY = "summary.json"
EXPOSED = "exposed.csv"
POSSIBLY_VISIBLE = "possibly-visible.csv"
_WARNING = "A piiaudit run into this folder has not finished. The files here are from an earlier run, or a mix of both."


def mark_unfinished(folder: Path, run_id: str = "") -> None:
    """Mark a folder as unfinished, making it if need be. Call it before the run, so that a wrong path costs no time."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARK).write_text(f"{_WARNING}\n{run_id}\n", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"The folder {folder} cannot be written: {error.strerror}. Choose another for --out."
        ) from None


def read_summary_file(folder: Path) -> dict[str, Any]:
    """Return the folder's summary.json, or an empty dictionary if it has none that can be read."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) else {}


def _unfinished_run_id(folder: Path) -> str:
    _warning, _, run_id = (folder / MARK).read_text(encoding="utf-8", errors="replace").partition("\n")
    return run_id.strip()


def belongs_to(folder: Path, run_id: str) -> bool:
    """Say whether no other run has begun to use the folder since this one did."""
    if (folder / MARK).exists():
        return _unfinished_run_id(folder) == run_id
    return read_summary_file(folder).get("id", run_id) == run_id


def check_finished(folder: Path) -> None:
    """Refuse a folder whose last run did not finish."""
    if (folder / MARK).exists():
        run_id = _unfinished_run_id(folder)
        advice = f"Finish it with: piiaudit resume {run_id}" if run_id else "Run the audit again."
        raise InputError(f"The last run into {folder} did not finish, so its files are from an earlier run. {advice}")


@contextmanager
def publishing(folder: Path, run_id: str = "") -> Iterator[Path]:
    """Yield an empty folder, whose files then take the place of those in `folder`.

    Other files there stay, but for an earlier audit's lists of visible names, which would pass for this one's.
    """
    mark_unfinished(folder, run_id)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".part-") as scratch:
        yield Path(scratch)
        if read_summary_file(folder):
            (folder / EXPOSED).unlink(missing_ok=True)
            (folder / POSSIBLY_VISIBLE).unlink(missing_ok=True)
        for file in sorted(path for path in Path(scratch).rglob("*") if path.is_file()):
            target = folder / file.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
    (folder / MARK).unlink(missing_ok=True)
