"""The registry of masker kinds, and the operations on a spec that need its kind's declaration."""

import importlib
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath

from piiaudit import maskers
from piiaudit.errors import InputError
from piiaudit.maskers.base import Masker
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.options import File
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec

_PATH_START = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")


@cache
def kinds() -> dict[str, Kind]:
    """Every kind of masker by its name, in the order in which lists show them."""
    modules = map(importlib.import_module, _candidate_modules())
    declared = [module.KIND for module in modules if hasattr(module, "KIND")]
    by_name = {kind.name: kind for kind in sorted(declared, key=lambda kind: (kind.rank, kind.name))}
    assert len(by_name) == len(declared), "Two masker files declare the same name."
    return by_name


def _candidate_modules() -> Iterator[str]:
    """The modules that may define `KIND`: each file in `maskers/`, and the `masker.py` of each package there."""
    for found in pkgutil.iter_modules(maskers.__path__, prefix=f"{maskers.__name__}."):
        if not found.ispkg:
            yield found.name
        elif find_spec(f"{found.name}.masker"):
            yield f"{found.name}.masker"


def kind_of(spec: Spec) -> Kind:
    """The declaration of the kind that a spec names."""
    if spec.kind not in kinds():
        raise InputError(
            f"'{replace(spec, options={})}' is not a masker. "
            f"A spec starts with one of {', '.join(kinds())}, as in {DEFAULT_MASKER}."
        )
    return kinds()[spec.kind]


def build_masker(spec: str) -> Masker:
    parsed = Spec.parse(spec)
    kind_of(parsed).check(parsed)
    return kind_of(parsed).build(parsed)


def with_parts(spec: str) -> list[str]:
    """The spec, and that of every masker that it runs."""
    parsed = Spec.parse(spec)
    return [spec, *(inner for part in kind_of(parsed).parts(parsed) for inner in with_parts(part))]


def files_of(spec: str) -> list[Path]:
    """Every file that it needs, directly or through its parts."""
    files: list[Path] = []

    def noted(file: Path) -> Path:
        files.append(file)
        return file

    for each in map(Spec.parse, with_parts(spec)):
        with_files(str(each), noted)
        files += kind_of(each).further_files(each)
    return list(dict.fromkeys(files))


def with_files(spec: str, move: Callable[[Path], Path], *, programs: bool = True) -> str:
    """The same masker, with each file that it names replaced by `move(file)`. Model folders are left alone.

    Title and identity stay the same as long as `move` keeps the file's name.
    """
    parsed = Spec.parse(spec)
    kind = kind_of(parsed)

    def moved(option: object, value: str) -> str:
        if kind.joins and value:
            return with_files(value, move, programs=programs)
        if not (isinstance(option, File) and value) or (option.program and not programs):
            return value
        place = move(file := option.read(value))
        return value if place == file else str(place)

    known = {option.name: option for option in kind.options}
    options = {name: moved(known.get(name), value) for name, value in parsed.options.items()}
    changed = Spec(parsed.kind, moved(kind.target, parsed.target), options)
    return spec if changed == parsed else str(changed)


def without_paths(spec: str) -> str:
    """The spec for a filed result: a file or folder outside the current one keeps only its name."""
    parsed = Spec.parse(spec)

    def bare(value: str) -> str:
        if parsed.kind in kinds() and kind_of(parsed).joins:
            return without_paths(value)
        return PureWindowsPath(value.replace("//", "/")).name if _PATH_START.match(value) else value

    changed = Spec(parsed.kind, bare(parsed.target), {name: bare(value) for name, value in parsed.options.items()})
    return spec if changed == parsed else str(changed)
