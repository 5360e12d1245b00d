"""Guards a single file that a command writes, such as a file of templates.

What was written is recorded in the home, so that the user's folder gets no file that they did not ask for.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from piiaudit import paths
from piiaudit.engine import overwriting
from piiaudit.engine.overwriting import FileState
from piiaudit.records import Record


class _WrittenFile(Record):
    """The record of the last content that piiaudit gave one path."""

    format: Literal[1]
    sha256: str


@dataclass(frozen=True)
class OutputFile:
    """A file that the user has named for a command's output."""

    path: Path
    # What the command reads, from `overwriting.input_paths`.
    inputs: Sequence[Path] = ()
    # Tells this kind of output by its content. It is asked where there is no record, as for an earlier release's file.
    recognise: Callable[[Path], bool] | None = None

    def state(self) -> FileState:
        """Say what stands at the path now. A link counts as the file that it leads to."""
        if overwriting.is_among(self.path, self.inputs):
            return FileState.INPUT
        if self.path.is_char_device() or self.path.is_fifo():  # such as /dev/stdout
            return FileState.FREE
        state = overwriting.state_of(self.path.resolve(), self._written_digests())
        if state is FileState.FOREIGN and self.recognise and self.recognise(self.path):
            return FileState.UNEDITED
        return state

    def check(self) -> None:
        """Refuse a file that may not be replaced. Call this before any slow work."""
        state = self.state()
        if not state.may_be_replaced:
            raise overwriting.refusal(self.path, state, "file")

    def record(self) -> None:
        """Record that piiaudit wrote what the file now holds."""
        if not self.path.is_file():
            return
        # Without a record the file is merely kept from the next run, which is no reason to fail this one.
        with suppress(OSError), paths.replacing(self._record_path()) as scratch:
            written = _WrittenFile(format=1, sha256=overwriting.content_digest(self.path))
            scratch.write_text(written.model_dump_json(), encoding="utf-8")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Check the file, yield the path to write, and record what the block has written there."""
        self.check()
        yield self.path.resolve() if self.path.is_symlink() else self.path
        self.record()

    def _written_digests(self) -> list[str]:
        try:
            return [_WrittenFile.model_validate_json(self._record_path().read_bytes()).sha256]
        except (OSError, ValidationError):
            return []

    def _record_path(self) -> Path:
        return paths.home("written") / f"{overwriting.name_digest(str(self.path.resolve()))}.json"
