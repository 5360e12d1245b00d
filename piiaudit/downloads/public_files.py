"""Fetches public data files, from PIIAUDIT_DATA or by one download, and always checks them against their hash."""

import hashlib
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from piiaudit import limits, paths
from piiaudit.downloads import transfer
from piiaudit.errors import DownloadError, InputError, StorageError
from piiaudit.progress import Progress, silent

HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class PublicFile:
    """A data file that is published elsewhere, pinned by its commit and its hash."""

    key: str
    title: str
    credit: str
    licence: str
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"

    @property
    def citation(self) -> str:
        return f"{self.credit}. Licence: {self.licence}."

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


_LISTING = tomllib.loads((paths.BUILT_IN / "downloads.toml").read_text(encoding="utf-8"))
FILES = {key: PublicFile(key, **fields) for key, fields in _LISTING["files"].items()}


class MissingFile(DownloadError):
    """A public file is not at hand. The user can bring it from elsewhere; see `accept`."""

    def __init__(self, file: PublicFile, cause: str) -> None:
        super().__init__(file, cause)
        self.file = file
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"This needs {self.file.title}, but {self.cause}. Get the file from {self.file.url} and upload it in "
            f"the app, or save it as {self.file.key} in the folder that PIIAUDIT_DATA names."
        )


def fetch(key: str, progress: Progress = silent) -> Path:
    """Return the path of an intact copy of a file in `FILES`. With PIIAUDIT_DATA set, nothing is downloaded."""
    if local_copy := find(key):
        return local_copy
    file = FILES[key]
    if folder := _data_folder():
        problem = "differs from the published one" if (folder / key).is_file() else "is not there"
        raise MissingFile(file, f"PIIAUDIT_DATA is set to {folder} and {key} {problem}")
    try:
        with _storing(file) as target:
            message = f"Downloading {file.title}"
            transfer.retrieve(file.url, file.sha256, target, message, progress, limit=limits.FILE_BYTES)
    except DownloadError as error:
        raise MissingFile(file, str(error)) from error
    return target


def find(key: str) -> Path | None:
    """Return an intact copy of a file that is already on this computer, or None."""
    for folder in (_data_folder(), paths.home("data")):
        if folder is None:
            continue
        try:
            if FILES[key].matches((folder / key).read_bytes()):
                return folder / key
        except OSError:
            continue
    return None


def accept(key: str, content: bytes) -> Path:
    """Keep a copy that the user brought, if it is the published file."""
    file = FILES[key]
    if not file.matches(content):
        raise InputError(
            f"That is not the published file of {file.title}: its checksum differs. Download it again from "
            f"{file.url} and upload it unchanged, without saving it from a spreadsheet program."
        )
    with _storing(file) as target, paths.replacing(target) as scratch:
        scratch.write_bytes(content)
    return target


def _data_folder() -> Path | None:
    folder = os.environ.get("PIIAUDIT_DATA")
    return Path(folder).expanduser() if folder else None


@contextmanager
def _storing(file: PublicFile) -> Iterator[Path]:
    """Give the path at which a file is kept, and turn a failure to write it into a message for the user."""
    target = paths.home("data") / file.key
    try:
        yield target
    except OSError as error:
        raise StorageError(
            f"Could not save {file.title} to {target}: {error.strerror or error}. "
            "Free some space, or set PIIAUDIT_HOME to a folder that can be written."
        ) from error
