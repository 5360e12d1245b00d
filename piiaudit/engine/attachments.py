"""A run records the uploads behind it, and keeps its own copy of those that its maskers need."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from piiaudit import paths
from piiaudit.engine import store, stored
from piiaudit.engine.store import Run
from piiaudit.errors import InputError, StorageError
from piiaudit.maskers.registry import files_of, with_files_moved

# Beside the database, so that a damaged run still knows its uploads.
_MANIFEST = "uploads.json"
_COPIES = "files"
_FORMAT = 1


def attach(run: Run, not_kept: tuple[str, ...] = ()) -> None:
    """Record which uploads a run uses, and copy those that its maskers need into its folder.

    This happens once: when the run is saved or, for one of format 1, when its uploads are first asked about.
    `not_kept` has the sources that the run never reads again.
    """
    root = store.owner_folder("uploads", run.owner)
    needed: set[Path] = set()
    read_once: set[Path] = set()
    if not run.imported:
        uploads = [path for path in root.rglob("*") if path.is_file()]
        read_once = {path for path in uploads if any(str(path) in source for source in not_kept)}
        needed = _copy_masker_files(run, root) | (_named_in_plan(run, uploads) - read_once)

    def relative(uploads: set[Path]) -> list[str]:
        return sorted(path.relative_to(root.parent).as_posix() for path in uploads)

    manifest = {"format": _FORMAT, "uploads": relative(needed), "not_kept": relative(read_once)}
    with paths.replacing(run.folder / _MANIFEST) as scratch:
        scratch.write_text(json.dumps(manifest), encoding="utf-8")


def _copy_masker_files(run: Run, root: Path) -> set[Path]:
    """Copy the uploads under `root` that the run's maskers read, and return them."""
    copied = set()
    for masker in run.maskers():
        with suppress(InputError):  # a spec that this version cannot read needs no file
            for path in files_of(masker.spec):
                if path.is_relative_to(root) and path.is_file():
                    copied.add(path)
                    with paths.replacing(_copy_of(run, path, root)) as scratch:
                        shutil.copyfile(path, scratch)
    return copied


def _named_in_plan(run: Run, uploads: list[Path]) -> set[Path]:
    """Return the uploads whose paths or folders are in the plan. Its JSON is searched, as each study has its own."""
    if not uploads:
        return set()
    plan = json.dumps(run.get(stored.PLAN))
    root = store.owner_folder("uploads", run.owner)
    # A folder of messages is named only as a whole, so its path ends a string.
    folders = {folder for path in uploads for folder in path.parents if root in folder.parents}
    named = {folder for folder in folders if json.dumps(str(folder))[1:] in plan}
    return {path for path in uploads if not named.isdisjoint(path.parents) or json.dumps(str(path))[1:-1] in plan}


def uploads_needed_by(run: Run) -> set[Path]:
    """Return the uploads that must stay for as long as the run does."""
    return _read_manifest(run, "uploads")


def sources_of(run: Run) -> set[Path]:
    """Return every upload that the run was made from. Those that are still there are deleted with it."""
    return uploads_needed_by(run) | _read_manifest(run, "not_kept")


def _read_manifest(run: Run, key: str) -> set[Path]:
    with suppress(StorageError, ValueError, LookupError):
        if not (run.folder / _MANIFEST).exists():
            attach(run)
        entries = json.loads((run.folder / _MANIFEST).read_bytes())[key]
        return {paths.home("uploads") / path for path in entries}
    return set()


def used_uploads(owner: str) -> set[Path]:
    """Return the uploads that any of an owner's runs needs.

    Call this before deleting an upload: afterwards every run has its own copy of what its maskers need.
    """
    return {path for run in store.list_runs(owner) for path in uploads_needed_by(run)}


def spec_with_own_copies(run: Run, spec: str) -> str:
    """Return the masker spec with the run's own copies in place of uploaded files."""
    root = store.owner_folder("uploads", run.owner)

    def prefer_copy(path: Path) -> Path:
        if not path.is_relative_to(root):
            return path
        copy = _copy_of(run, path, root)
        return copy if copy.is_file() else path

    return with_files_moved(spec, prefer_copy)


def _copy_of(run: Run, upload: Path, root: Path) -> Path:
    return run.folder / _COPIES / upload.relative_to(root)
