"""Which maskers a web form may ask for. The command line and the library may use any."""

import re
from dataclasses import replace
from pathlib import Path

from piiaudit import paths
from piiaudit.errors import InputError
from piiaudit.maskers.spec import Spec

ALLOWED_FILE = "allowed-maskers.txt"
PIPELINES = ("en_core_web_sm", "en_core_web_md", "en_core_web_lg", "en_core_web_trf")

# Options that reach no file, address or account, and raise no rate.
_HARMLESS = {
    "aggregation",
    "categories",
    "entities",
    "fast",
    "info_types",
    "labels",
    "language",
    "likelihood",
    "offsets",
    "recognisers",
    "version",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def check_allowed(spec: str, shared: bool, uploads: Path | None = None) -> None:
    """`shared`: the app listens on more than localhost. `uploads`: the visitor's own folder, where it is known."""
    parsed = Spec.parse(spec)
    if parsed.kind == "python":
        raise InputError("A python: masker runs code, so it cannot be used from the app. Use `piiaudit run`.")
    if not shared:
        return
    wanted = _essence(parsed)
    if _open_to_all(wanted, uploads or paths.home("uploads")):
        return
    if all(wanted != _essence(Spec.parse(line)) for line in operator_maskers()):
        raise InputError(
            f"On a shared server, this {parsed.kind} masker must be set up by whoever runs the server. "
            f"Ask them to list it in {ALLOWED_FILE}."
        )


def operator_maskers() -> list[str]:
    """The specs in the operator's file, one a line."""
    path = paths.home() / ALLOWED_FILE
    if not path.is_file():
        return []
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()]
    return [line for line in lines if line and not line.startswith(("#", "python:"))]


def _essence(spec: Spec) -> Spec:
    return replace(spec, options={name: value for name, value in spec.options.items() if name not in _HARMLESS})


def _open_to_all(spec: Spec, uploads: Path) -> bool:
    if spec.kind == "hf":
        # A name that is also a folder here would be read as the folder.
        by_name = _HUB_NAME.fullmatch(spec.target) and not Path(spec.target).exists()
        return bool(by_name) and spec.options.keys() <= {"revision"} and ".." not in spec.options.get("revision", "")
    if spec.options or "\0" in spec.target:
        return False
    if spec.kind == "recorded":
        return Path(spec.target).is_absolute() and Path(spec.target).resolve().is_relative_to(uploads.resolve())
    return spec.kind in ("presidio", "spacy") and spec.target in ("", *PIPELINES)
