"""Which maskers a web form may ask for. The command line and the library may use any."""

from dataclasses import replace
from pathlib import Path

from piiaudit import paths
from piiaudit.errors import InputError
from piiaudit.maskers.registry import kind_of, kinds
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter

ALLOWED_FILE = "allowed-maskers.txt"


def check_allowed(spec: str, shared: bool, uploads: Path | None = None) -> None:
    """`shared`: the app listens on more than localhost. `uploads`: the visitor's own folder, where it is known."""
    parsed = Spec.parse(spec)
    kind, wanted = kind_of(parsed), _essence(parsed)
    if interpreter.named_in(parsed):
        if not _listed(wanted):
            raise InputError(
                f"A masker with python= runs code, so the app takes it only as it is listed in {ALLOWED_FILE}. "
                "List it there, or use `piiaudit run`."
            )
    elif kind.runs_code:
        raise InputError(f"A {kind.name}: masker runs code, so it cannot be used from the app. Use `piiaudit run`.")
    elif shared and not _open(wanted, uploads or paths.home("uploads")):
        raise InputError(
            f"On a shared server, this {kind.name} masker must be set up by whoever runs the server. "
            f"Ask them to list it in {ALLOWED_FILE}."
        )
    for part in kind.parts(parsed):
        check_allowed(part, shared, uploads)


def operator_maskers() -> list[str]:
    """The specs in the operator's file, one a line."""
    path = paths.home() / ALLOWED_FILE
    if not path.is_file():
        return []
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()]
    # Without an interpreter of its own, such a masker's test would run inside the server.
    code = tuple(f"{kind.name}:" for kind in kinds().values() if kind.runs_code)
    listed = (line for line in lines if line and not line.startswith("#"))
    return [line for line in listed if not line.startswith(code) or interpreter.named_in(Spec.parse(line))]


def _open(wanted: Spec, uploads: Path) -> bool:
    to_all = kind_of(wanted).open_to_visitors
    return bool(to_all and "\0" not in wanted.target and to_all(wanted, uploads)) or _listed(wanted)


def _listed(wanted: Spec) -> bool:
    return any(
        listed.kind == wanted.kind and _essence(listed) == wanted for listed in map(Spec.parse, operator_maskers())
    )


def _essence(spec: Spec) -> Spec:
    """The spec less what a visitor may set."""
    free = {option.name for option in kind_of(spec).options if option.visitor}
    return replace(spec, options={name: value for name, value in spec.options.items() if name not in free})
