"""The options and checks that local models share. None imports a model's library, which takes seconds."""

import hashlib
import importlib.util
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.options import Switch, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import is_person

FAST = Switch(
    "fast",
    label="Fast mode",
    help="The transformer calculates with fewer digits, and a few answers differ. It is quicker only on a processor "
    "with AVX-512 and bfloat16: with AVX2 alone it gains nothing.",
    visitor=True,
    when=lambda spec: spec.target == "en_core_web_trf",
)
PLAIN = Switch(
    "plain",
    help="Run the model through its library's public calls alone. It is several times slower, with the same answers.",
    visitor=True,
)
REVISION = Text("revision", help="A branch, tag or commit.")
# A transformer reads this many in about ten seconds, and gains nothing from more at once.
TRANSFORMER_BATCH_CHARACTERS = 25_000


def require_extra(extra: str, model: str, *modules: str) -> None:
    """Raise `MaskerError` unless these modules, which the `extra` installs and the `model` needs, are there."""
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MaskerError(
            f"{model} needs {' and '.join(missing)}, from the '{extra}' extra. "
            f"""In the project's folder, run: pip install ".[{extra}]\""""
        )


def has_name_labels(model_labels: Sequence[str], name_labels: Sequence[str]) -> bool:
    """Say whether a model gives all the user's `name_labels`, or a usual one if the user gave none.

    Otherwise every name would count as missed.
    """
    if name_labels:
        return set(name_labels) <= set(model_labels)
    return any(is_person(label) for label in model_labels)


def run_mode(spec: Spec, pipeline: str = "") -> str:
    """Return "plain", "fast", or "" for the usual way. Only spaCy's transformer has a fast mode."""
    fast = FAST.of(spec) and pipeline == "en_core_web_trf"
    plain = PLAIN.of(spec)
    if fast and plain:
        raise InputError("A model runs with plain=true or with fast=true. Leave one of them out.")
    if fast:
        return "fast"
    return "plain" if plain else ""


def mode_options(mode: str) -> dict[str, str]:
    """Return a mode as options of an identity.

    Plain mode has its own identity, or a run meant to check the optimised path would get that path's cached answers.
    """
    return {mode: "true"} if mode else {}


def transformer_megabytes(on_cpu: int) -> int | None:
    """Return a worker's memory, or None for one worker only where each would put its own model on one GPU."""
    return None if shutil.which("nvidia-smi") else on_cpu


def fingerprint(folder: Path, files: Iterable[Path]) -> str:
    """Hash the files' names and contents, so that a retrained model never meets the old one's cached answers."""
    digest = hashlib.sha256()
    for file in sorted(files):
        status = file.stat()
        digest.update(file.relative_to(folder).as_posix().encode())
        digest.update(_file_digest(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest.hexdigest()[:12]


@cache
def _file_digest(file: Path, *unchanged_while: int) -> bytes:
    """The file's size and times are arguments only so that a changed file is hashed again."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
