"""Writes the files of `gate --json` and `--markdown`, which never keep an earlier gate's decision."""

import itertools
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from piiaudit.commands import common
from piiaudit.engine.output_file import OutputFile
from piiaudit.engine.overwriting import FileState
from piiaudit.errors import InputError

_NOT_FINISHED = "The gate stopped before it had a verdict. Its log says why, such as an option that it cannot read."
_MARKDOWN_HEADING = "## piiaudit: "
_JSON_KEYS = {"format", "decision", "exit_status", "reason"}


def withdraw_decision(kind: str, path: Path) -> None:
    """Put an error in place of an earlier decision, before anything can stop the gate from writing its own.

    `kind` is "json" or "markdown". A decision that somebody has edited is moved to a new name first, and any
    other file is left alone.
    """
    if not _holds_decision(path):
        return
    with suppress(OSError):  # an edited file that cannot be moved is refused by `check`
        if OutputFile(path).state() is FileState.EDITED:
            _set_aside(path.resolve())
        write_error(kind, path, _NOT_FINISHED)


def write_error(kind: str, path: Path, message: str) -> None:
    """Write an error into the file of this kind. One that cannot be written must not keep it from the other."""
    from piiaudit.audit.views import gate as view

    as_error = view.error_as_json if kind == "json" else view.error_as_markdown
    with suppress(InputError):
        write(path, as_error(message))


def check(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Refuse an output that would overwrite the other one, an input, or a file that is no gate's."""
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError(f"--json and --markdown both name {outputs[0]}. Give each a file of its own.")
    for path in outputs:
        OutputFile(path, inputs, _holds_decision).check()


def write(path: Path, content: str) -> None:
    """Write one of the files. It is written in place, because it may be a stream or a file that a CI system holds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place.") from None
    OutputFile(path).record()


def _holds_decision(path: Path) -> bool:
    """Say whether a file is a gate's, or was one before somebody edited it."""
    if not path.is_file():
        return False
    try:
        text = path.read_text(encoding="utf-8")
        if text.startswith(_MARKDOWN_HEADING):
            return True
        if _MARKDOWN_HEADING in text and OutputFile(path).state() is FileState.EDITED:
            return True
        document = json.loads(text)
    except (OSError, ValueError):
        return False
    return isinstance(document, dict) and document.keys() >= _JSON_KEYS


def _set_aside(path: Path) -> None:
    free_names = (path.with_stem(f"{path.stem}.edited-{number}") for number in itertools.count(1))
    kept = path.rename(next(name for name in free_names if not name.exists()))
    common.warn([f"{path.name} was edited after the last gate wrote it. It is kept as {kept.name}."])
