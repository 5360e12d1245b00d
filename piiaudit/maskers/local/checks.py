"""What can be learnt about a model without importing its library, which takes seconds."""

import hashlib
import importlib.util
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.options import Switch, Text
from piiaudit.maskers.spec import Spec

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


def require_extra(extra: str, model: str, *modules: str) -> None:
    if missing := [module for module in modules if importlib.util.find_spec(module) is None]:
        raise MaskerError(
            f"{model} needs {' and '.join(missing)}, from the '{extra}' extra. "
            f"""In the project's folder, run: pip install ".[{extra}]\""""
        )


def mode(spec: Spec, pipeline: str = "") -> str:
    """ "plain", "fast" or "". Only the transformer has a fast mode: elsewhere that option changes nothing."""
    fast = FAST.of(spec) and pipeline == "en_core_web_trf"
    if fast and PLAIN.of(spec):
        raise InputError("A model runs with plain=true or with fast=true. Leave one of them out.")
    return "fast" if fast else "plain" if PLAIN.of(spec) else ""


def recorded(mode: str) -> dict[str, str]:
    """For an identity. Plain has its own, or a run meant to check the optimised path would get its cached answers."""
    return {mode: "true"} if mode else {}


def transformer_megabytes(on_cpu: int) -> int | None:
    """A worker's memory; or None, for a single worker, where each would put its own copy of the model on one GPU."""
    return None if shutil.which("nvidia-smi") else on_cpu


def fingerprint(folder: Path, files: Iterable[Path]) -> str:
    """A short hash of the files' names and contents, so that a retrained model never meets the old one's cache."""
    digest = hashlib.sha256()
    for file in sorted(files):
        status = file.stat()
        digest.update(file.relative_to(folder).as_posix().encode())
        digest.update(_file_digest(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest.hexdigest()[:12]


@cache
def _file_digest(file: Path, *unchanged_while: int) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
