"""A results folder holds the files of one run, and is marked as unfinished until they are all in place.

It keeps a record of what piiaudit wrote. Only those files are ever replaced or removed, and only while unedited.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from piiaudit import paths
from piiaudit.engine import database, overwriting, unrecorded_folders
from piiaudit.engine.overwriting import FileState
from piiaudit.engine.result_files import SETUP, files_at, read_summary_file
from piiaudit.errors import InputError
from piiaudit.records import Record

MARK = "UNFINISHED.txt"
RECORD = ".piiaudit-written.json"
RECORD_FORMAT = 1
_WARNING = "A piiaudit run into this folder has not finished. The files here are from an earlier run, or a mix of both."

# The digests of the contents that piiaudit has given each file, by the digest of the file's path in the folder.
_Digests = dict[str, list[str]]


class _RecordFormat(Record, extra="ignore"):
    format: int


class _FolderRecord(_RecordFormat):
    files: _Digests


@dataclass(frozen=True)
class ResultsFolder:
    """The folder that the user has named for a run's results."""

    path: Path
    # What the run reads, from `overwriting.input_paths`. None of it is replaced or removed.
    inputs: Sequence[Path] = ()

    def check(self, entries: Iterable[str]) -> None:
        """Refuse the folder if one of these names, from `result_files`, stands for something that must be kept.

        Call this before any slow work.
        """
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"The folder {self.path} cannot be written: it is a file. Choose another for --out.")
        digests = self._read_record()
        for entry in entries:
            states = {file: self._state(file, digests) for file in files_at(self.path / entry)}
            # A file that somebody has added to one of piiaudit's folders is in nobody's way.
            if FileState.UNEDITED in states.values():
                states = {file: state for file, state in states.items() if state is not FileState.FOREIGN}
            _refuse_unless_replaceable(states)

    def mark_unfinished(self, run_id: str = "") -> None:
        """Mark the folder as unfinished, making it if need be, and remove what a killed run left half written."""
        mark = self.path / MARK
        if os.path.lexists(mark) and not _is_own_mark(mark):
            raise overwriting.refusal(mark, FileState.FOREIGN, "folder")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            mark.write_text(f"{_WARNING}\n{run_id}\n", encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"The folder {self.path} cannot be written: {error.strerror}. Choose another for --out."
            ) from None
        paths.remove_abandoned_scratch(self.path)

    def remove_mark_of_no_run(self) -> None:
        """Take the mark back, unless a run has started since it was set."""
        if (self.path / MARK).exists() and not _unfinished_run_id(self.path):
            (self.path / MARK).unlink()

    @contextmanager
    def publishing(self, run_id: str = "") -> Iterator[Path]:
        """Yield an empty folder, whose files then take the place of the earlier run's. Other files stay."""
        self.mark_unfinished(run_id)
        with paths.scratch_folder(self.path) as scratch:
            yield scratch
            # Checked again, since a run can take hours.
            self.check(entry.name for entry in sorted(scratch.iterdir()))
            new_files = {self.path / file.relative_to(scratch): file for file in scratch.rglob("*") if file.is_file()}
            self._replace_files(new_files, run_id)
        (self.path / MARK).unlink(missing_ok=True)

    def _replace_files(self, new_files: dict[Path, Path], run_id: str) -> None:
        """Move each new file to its target, which is its key, and remove what is left of another run."""
        earlier = self._read_record()
        _refuse_unless_replaceable({target: self._state(target, earlier) for target in new_files})
        others = [file for file in self._recorded_files(earlier) if file not in new_files]
        is_same_run = bool(run_id) and read_summary_file(self.path).get("id") == run_id
        if not is_same_run:
            self._remove([file for file in others if self._state(file, earlier) is FileState.UNEDITED])

        kept = {self._key(file): earlier[self._key(file)] for file in others if file.exists()}
        new = {self._key(target): [overwriting.content_digest(file)] for target, file in new_files.items()}
        # While the files move, both contents are on record, so that a kill leaves none that looks edited.
        self._write_record(kept | {key: [*earlier.get(key, ()), *digests] for key, digests in new.items()})
        for target, file in sorted(new_files.items()):
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
        self._write_record(kept | new)

    def _remove(self, files: list[Path]) -> None:
        """Remove files, and the folders that they leave empty."""
        for file in files:
            file.unlink()
            with suppress(OSError):
                for folder in file.relative_to(self.path).parents[:-1]:
                    (self.path / folder).rmdir()

    def _state(self, file: Path, digests: _Digests) -> FileState:
        state = overwriting.state_of(file, digests.get(self._key(file), ()))
        # A run may be repeated from the folder's own set-up, which it writes anew.
        if state is FileState.UNEDITED and file == self.path / SETUP:
            return state
        inside = file.relative_to(self.path)
        if any(overwriting.is_among(self.path / part, self.inputs) for part in (inside, *inside.parents[:-1])):
            return FileState.INPUT
        return state

    def _key(self, file: Path) -> str:
        return overwriting.name_digest(file.relative_to(self.path).as_posix())

    def _recorded_files(self, digests: _Digests) -> list[Path]:
        return [file for entry in self.path.iterdir() for file in files_at(entry) if self._key(file) in digests]

    def _read_record(self) -> _Digests:
        """Return what piiaudit has written here. Without a record that can be read, the files have to show it."""
        try:
            content = (self.path / RECORD).read_bytes()
            if _RecordFormat.model_validate_json(content).format > RECORD_FORMAT:
                raise database.newer_version_error(str(self.path))
            return _FolderRecord.model_validate_json(content).files
        except (OSError, ValidationError):
            files = unrecorded_folders.own_files(self.path)
            return {self._key(file): [overwriting.content_digest(file)] for file in files}

    def _write_record(self, digests: _Digests) -> None:
        record = _FolderRecord(format=RECORD_FORMAT, files=dict(sorted(digests.items())))
        with paths.replacing(self.path / RECORD) as scratch:
            scratch.write_text(record.model_dump_json(indent=2), encoding="utf-8")


def _refuse_unless_replaceable(states: dict[Path, FileState]) -> None:
    for file, state in states.items():
        if not state.may_be_replaced:
            raise overwriting.refusal(file, state, "folder")


def _is_own_mark(mark: Path) -> bool:
    if mark.is_symlink() or not mark.is_file():
        return False
    text = mark.read_text(encoding="utf-8", errors="replace")
    return not text or text.startswith(_WARNING)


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
