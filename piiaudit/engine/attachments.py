"""The uploads behind a run: which they are, and the run's own copy of those that its maskers need."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from piiaudit import paths
from piiaudit.engine import store, stored
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.registry import files_of, with_files

# Beside the database, so that a damaged run still knows its uploads.
_LIST = "uploads.json"
_COPIES = "files"
_FORMAT = 1


def attach(run: Run, not_kept: tuple[str, ...] = ()) -> None:
    """Once for each run; for one of format 1, when its uploads are first asked about."""
    root = store.owner_folder("uploads", run.owner)
    used, read = set(), set()

    def copy(path: Path) -> None:
        if path.is_relative_to(root) and path.is_file():
            used.add(path)
            with paths.replacing(_copy_of(run, path, root)) as scratch:
                shutil.copyfile(path, scratch)

    if not run.imported:
        for masker in run.maskers():
            with suppress(InputError):  # a spec that this version cannot read needs no file
                for path in files_of(masker.spec):
                    copy(path)
        if files := [path for path in root.rglob("*") if path.is_file()]:
            plan = json.dumps(run.get(stored.PLAN))
            read = {path for path in files if any(str(path) in source for source in not_kept)}
            used.update(path for path in files if json.dumps(str(path))[1:-1] in plan and path not in read)
    with paths.replacing(run.folder / _LIST) as scratch:
        listed = {
            key: sorted(path.relative_to(root.parent).as_posix() for path in found)
            for key, found in (("uploads", used), ("not_kept", read))
        }
        scratch.write_text(json.dumps({"format": _FORMAT, **listed}), encoding="utf-8")


def uploads_of(run: Run) -> set[Path]:
    """Those that stay for its sake."""
    return _listed(run, "uploads")


def sources_of(run: Run) -> set[Path]:
    """Those that go with it, if they are still there."""
    return uploads_of(run) | _listed(run, "not_kept")


def _listed(run: Run, key: str) -> set[Path]:
    with suppress(StorageError, ValueError, LookupError):
        if not (run.folder / _LIST).exists():
            attach(run)
        listed = json.loads((run.folder / _LIST).read_bytes())[key]
        return {paths.home("uploads") / path for path in listed}
    return set()


def used_uploads(owner: str) -> set[Path]:
    """Call this before deleting an upload: afterwards every run has its own copy of what it needs."""
    return {path for run in store.list_runs(owner) for path in uploads_of(run)}


def runnable(run: Run, spec: str) -> str:
    """The spec, with the run's copies in place of uploaded files."""
    root = store.owner_folder("uploads", run.owner)

    def own(path: Path) -> Path:
        return copy if path.is_relative_to(root) and (copy := _copy_of(run, path, root)).is_file() else path

    return with_files(spec, own)


def _copy_of(run: Run, upload: Path, root: Path) -> Path:
    return run.folder / _COPIES / upload.relative_to(root)
