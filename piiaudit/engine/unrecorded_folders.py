"""Finds piiaudit's own files in a results folder that has no record of them, as earlier releases left theirs."""

import gzip
import itertools
import json
import tomllib
import zipfile
import zlib
from pathlib import Path
from typing import Any

import tomli_w

from piiaudit import limits
from piiaudit.engine import result_files, study
from piiaudit.maskers.recipe import file as recipe_file
from piiaudit.maskers.registry import without_paths

# A run writes its files one after another. One that follows after a longer pause than this was edited.
_LONGEST_PAUSE_SECONDS = 60
# No folder without a record got these from piiaudit.
_NEWER_THAN_THE_RECORD = (result_files.NUMBERS,)
_SETUP_HEAD = "# Repeat this audit with: piiaudit run --config FILE --out DIR\n"
_RECIPE_HEAD = "# Audit this with: piiaudit run --masker recipe:recipe.toml --out DIR\n"
# What reading a file raises if it is not what its name suggests.
_UNREADABLE = (OSError, EOFError, ValueError, LookupError, TypeError, AttributeError, zlib.error, zipfile.BadZipFile)


def own_files(folder: Path) -> list[Path]:
    """Return the files that piiaudit wrote into the folder, and that show no sign of an edit."""
    entries = tuple(entry for entry in _study_entries(folder) if entry not in _NEWER_THAN_THE_RECORD)
    files = _written_together(_files_named(folder, entries))
    setup = folder / result_files.SETUP
    if setup in files and not _setup_is_as_exported(folder):
        files.remove(setup)
    if (folder / result_files.HANDOVER).exists():
        return files + _files_of_handover(folder)
    return files + _written_together(_recipe_alone(folder))


def _study_entries(folder: Path) -> tuple[str, ...]:
    """Return the names that the kind of run in the folder writes. They are none if it holds no run."""
    summary = result_files.read_summary_file(folder)
    if "format" not in summary or summary.keys().isdisjoint({"piiaudit", "kind", "study"}):
        is_replication = all((folder / name).is_file() for name in result_files.REPLICATION)
        return result_files.REPLICATION if is_replication else ()
    if summary.get("matches"):
        return result_files.MESSAGE_AUDIT
    kind = summary.get("kind") or summary.get("study") or study.NAME_AUDIT
    return result_files.BY_STUDY.get(str(kind), ())


def _files_named(folder: Path, entries: tuple[str, ...]) -> list[Path]:
    files = [file for entry in entries for file in result_files.files_at(folder / entry)]
    return [file for file in files if file.is_file() and not file.is_symlink()]


def _written_together(files: list[Path]) -> list[Path]:
    """Return the largest set of files that were written without a long pause, and the earliest of equal ones."""
    by_time = sorted(files, key=lambda file: file.stat().st_mtime)
    batches = [by_time[:1]]
    for earlier, later in itertools.pairwise(by_time):
        if later.stat().st_mtime - earlier.stat().st_mtime > _LONGEST_PAUSE_SECONDS:
            batches.append([])
        batches[-1].append(later)
    return max(batches, key=len)


def _setup_is_as_exported(folder: Path) -> bool:
    """Say whether setup.toml is laid out as piiaudit writes it, and describes the audit beside it."""
    try:
        text = (folder / result_files.SETUP).read_text(encoding="utf-8")
        config = tomllib.loads(text)
        with gzip.open(folder / result_files.AUDIT_FILE) as file:
            header = json.loads(file.readline(limits.UNPACKED_BYTES))
        audited = _choices(header["plan"]["setup"] | {"settings": header["settings"]})
        return text == _SETUP_HEAD + tomli_w.dumps(config) and _choices(config) == audited
    except _UNREADABLE:
        return False


def _choices(setup: dict[str, Any]) -> dict[str, Any]:
    """Return the parts of a set-up that setup.toml and the audit file both hold, in one form."""
    return {
        "maskers": [without_paths(spec) for spec in setup["maskers"]],
        "variants": setup["variants"],
        "per_name": setup.get("per_name"),
        "selection": _without_nulls(setup["selection"] | {"exclude": None}),
        "settings": _without_nulls(setup["settings"]),
    }


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _files_of_handover(folder: Path) -> list[Path]:
    """Return the hand-over, and the files beside it that still equal their copies in it."""
    handover = folder / result_files.HANDOVER
    beside = _files_named(folder, (result_files.SETUP, *result_files.RECIPE, *result_files.DENY_LISTS))
    try:
        with zipfile.ZipFile(handover) as archive:
            packed = {folder / name: name for name in archive.namelist()}
            if folder / recipe_file.FILE_NAME not in packed:
                return []
            unchanged = [file for file in beside if file in packed and archive.read(packed[file]) == file.read_bytes()]
    except _UNREADABLE:
        return []
    return [handover, *unchanged]


def _recipe_alone(folder: Path) -> list[Path]:
    """Return a recipe that `fix` found and did not validate, with the files in the folder that it names."""
    recipe = folder / recipe_file.FILE_NAME
    try:
        text = recipe.read_text(encoding="utf-8")
        values = tomllib.loads(text)
        parts = "".join(f"\n[[parts]]\n{tomli_w.dumps(part)}" for part in values.pop("parts"))
    except _UNREADABLE:
        return []
    if text != _RECIPE_HEAD + tomli_w.dumps(values) + parts:
        return []
    beside = _files_named(folder, (recipe_file.DENY_LIST, recipe_file.CONFIGURATIONS))
    return [recipe, *(file for file in beside if file.relative_to(folder).as_posix() in text)]
