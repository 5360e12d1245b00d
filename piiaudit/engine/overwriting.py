"""Says whether a file may be replaced: only if piiaudit wrote it, nobody has edited it, and it is no input."""

import hashlib
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import Enum
from pathlib import Path

from piiaudit.errors import InputError, OverwriteError
from piiaudit.maskers.registry import files_of, nested_specs
from piiaudit.maskers.spec import Spec


class FileState(Enum):
    """What stands where a file is to be written. Each value completes a sentence about the file."""

    FREE = "holds nothing"
    UNEDITED = "is as piiaudit wrote it"
    EDITED = "has been edited since piiaudit wrote it"
    FOREIGN = "is there already, and piiaudit has no record of writing it"
    INPUT = "is an input of this very run"

    @property
    def may_be_replaced(self) -> bool:
        """Whether nothing is lost if the file is replaced."""
        return self in (FileState.FREE, FileState.UNEDITED)


def state_of(path: Path, written_digests: Collection[str]) -> FileState:
    """Compare a file with the digests of what piiaudit has written in its place."""
    if not os.path.lexists(path):
        return FileState.FREE
    if path.is_symlink() or not path.is_file():
        return FileState.FOREIGN
    if written_digests and content_digest(path) in written_digests:
        return FileState.UNEDITED
    if path.stat().st_size == 0:  # such as a temporary file that a script has made for the output
        return FileState.FREE
    return FileState.EDITED if written_digests else FileState.FOREIGN


def refusal(path: Path, state: FileState, elsewhere: str) -> OverwriteError:
    """Return the error for a file that must stay. `elsewhere` is the other place to name, such as "folder"."""
    remedy = "give a copy of this one as the input" if state is FileState.INPUT else "move or delete this one first"
    return OverwriteError(
        f"{path} {state.value}, so it was not overwritten. Name another {elsewhere} for the output, or {remedy}."
    )


def content_digest(path: Path) -> str:
    """Return the SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def name_digest(name: str) -> str:
    """Return the key under which a record lists a file. A file's name or path can name a person, and this cannot."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:32]


def input_paths(sources: Iterable[str | os.PathLike[str] | None], maskers: Iterable[str] | None = None) -> list[Path]:
    """Return the files and folders that are named in `sources` or by maskers' specs, with links followed.

    A source that is no path, such as the id of a built-in set or an option that was left out, is passed over.
    """
    named = [source for source in sources if source]
    for spec in maskers or ():
        with suppress(InputError):  # the run explains a spec that cannot be read
            named += [Spec.parse(part).target for part in nested_specs(spec)]  # such as a model's folder
            named += files_of(spec)
    found = []
    for source in named:
        with suppress(OSError, RuntimeError, ValueError):  # no such file, or a text that cannot be a path
            found.append(Path(source).expanduser().resolve(strict=True))
    return found


def is_among(path: Path, inputs: Iterable[Path]) -> bool:
    """Say whether a file or folder is one of the inputs, under whatever name."""
    return path.exists() and any(other.exists() and path.samefile(other) for other in inputs)
