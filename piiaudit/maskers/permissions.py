"""Decide which maskers a web form may ask for. The command line and the library may use any."""

from dataclasses import replace
from pathlib import Path

from piiaudit import paths
from piiaudit.errors import InputError
from piiaudit.maskers.registry import kind_of, kinds
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter

ALLOWED_FILE = "allowed-maskers.txt"


def check_allowed(spec: str, shared: bool, uploads: Path | None = None) -> None:
    """Raise `InputError` unless the app may run this masker and all its parts.

    `shared` says that the app listens on more than localhost. `uploads` is the visitor's own folder, if it is known.
    """
    parsed = Spec.parse(spec)
    kind = kind_of(parsed)
    wanted = _without_visitor_options(parsed)
    if interpreter.named_in(parsed):
        if not _is_listed(wanted):
            raise InputError(
                f"A masker with python= runs code, so the app takes it only as it is listed in {ALLOWED_FILE}. "
                "List it there, or use `piiaudit run`."
            )
    elif kind.runs_code:
        raise InputError(f"A {kind.name}: masker runs code, so it cannot be used from the app. Use `piiaudit run`.")
    elif shared and not _visitor_may_use(wanted, uploads or paths.home("uploads")):
        raise InputError(
            f"On a shared server, this {kind.name} masker must be set up by whoever runs the server. "
            f"Ask them to list it in {ALLOWED_FILE}."
        )
    for part in kind.parts(parsed):
        check_allowed(part, shared, uploads)


def operator_maskers() -> list[str]:
    """Return the specs that whoever runs the server has listed, one a line."""
    path = paths.home() / ALLOWED_FILE
    if not path.is_file():
        return []
    lines = [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="replace").splitlines()]
    # Without an interpreter of its own, such a masker's test would run inside the server.
    code_prefixes = tuple(f"{kind.name}:" for kind in kinds().values() if kind.runs_code)
    listed = (line for line in lines if line and not line.startswith("#"))
    return [line for line in listed if not line.startswith(code_prefixes) or interpreter.named_in(Spec.parse(line))]


def _visitor_may_use(wanted: Spec, uploads: Path) -> bool:
    is_open = kind_of(wanted).open_to_visitors
    if is_open and "\0" not in wanted.target and is_open(wanted, uploads):
        return True
    return _is_listed(wanted)


def _is_listed(wanted: Spec) -> bool:
    return any(
        listed.kind == wanted.kind and _without_visitor_options(listed) == wanted
        for listed in map(Spec.parse, operator_maskers())
    )


def _without_visitor_options(spec: Spec) -> Spec:
    visitor_options = {option.name for option in kind_of(spec).options if option.visitor}
    return replace(spec, options={name: value for name, value in spec.options.items() if name not in visitor_options})
