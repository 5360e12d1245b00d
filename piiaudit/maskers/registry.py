"""Finds the kinds of masker, and holds the operations on a spec that need its kind's declaration."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from piiaudit import maskers
from piiaudit.errors import InputError
from piiaudit.maskers.base import Masker
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.local_paths import file_name
from piiaudit.maskers.options import File
from piiaudit.maskers.redacted import REDACTED_KIND
from piiaudit.maskers.spec import DEFAULT_MASKER, Spec


@cache
def kinds() -> dict[str, Kind]:
    """Return every kind of masker by its name, in the order in which lists show them."""
    modules = map(importlib.import_module, _candidate_modules())
    declared = [module.KIND for module in modules if hasattr(module, "KIND")]
    by_name = {kind.name: kind for kind in sorted(declared, key=lambda kind: (kind.rank, kind.name))}
    assert len(by_name) == len(declared), "Two masker files declare the same name."
    return by_name


def _candidate_modules() -> Iterator[str]:
    """Yield the modules that may define `KIND`: each file in `maskers/`, and the `masker.py` of each package."""
    for module in pkgutil.iter_modules(maskers.__path__, prefix=f"{maskers.__name__}."):
        if not module.ispkg:
            yield module.name
        elif find_spec(f"{module.name}.masker"):
            yield f"{module.name}.masker"


def kind_of(spec: Spec) -> Kind:
    """Return the declaration of the kind that a spec names."""
    if spec.kind == REDACTED_KIND.name:
        return REDACTED_KIND
    if spec.kind not in kinds():
        raise InputError(
            f"'{replace(spec, options={})}' is not a masker. "
            f"A spec starts with one of {', '.join(kinds())}, as in {DEFAULT_MASKER}."
        )
    return kinds()[spec.kind]


def build_masker(spec: str) -> Masker:
    """Check a spec and build the masker that it names. No model is loaded yet."""
    parsed = Spec.parse(spec)
    kind = kind_of(parsed)
    kind.check(parsed)
    return kind.build(parsed)


def nested_specs(spec: str) -> list[str]:
    """Return the spec, followed by that of every masker that it runs, however deeply nested."""
    parsed = Spec.parse(spec)
    specs = [spec]
    for part in kind_of(parsed).parts(parsed):
        specs += nested_specs(part)
    return specs


def files_of(spec: str) -> list[Path]:
    """Return every file that a masker needs, directly or through its parts."""
    files: list[Path] = []

    def collect(file: Path) -> Path:
        files.append(file)
        return file

    for part in map(Spec.parse, nested_specs(spec)):
        with_files_moved(str(part), collect)
        files += kind_of(part).further_files(part)
    return list(dict.fromkeys(files))


def with_files_moved(spec: str, move: Callable[[Path], Path], *, programs: bool = True) -> str:
    """Return the spec with each file that it names replaced by `move(file)`. Model folders are left alone.

    Title and identity stay the same as long as `move` keeps the file's name. Without `programs`, a file that is
    run as a program is left alone too.
    """
    parsed = Spec.parse(spec)
    kind = kind_of(parsed)

    def moved(option: object, value: str) -> str:
        if not value:
            return value
        if kind.options_are_parts:
            return with_files_moved(value, move, programs=programs)
        if not isinstance(option, File) or (option.program and not programs):
            return value
        file = option.read(value)
        destination = move(file)
        return value if destination == file else str(destination)

    declared = {option.name: option for option in kind.options}
    options = {name: moved(declared.get(name), value) for name, value in parsed.options.items()}
    changed = Spec(parsed.kind, moved(kind.target, parsed.target), options)
    return spec if changed == parsed else str(changed)


def without_paths(spec: str, shorten: Callable[[str], str] = file_name) -> str:
    """Return the spec for a filed result, in which a local path keeps only its last part, or what `shorten` leaves."""
    parsed = Spec.parse(spec)
    if parsed.kind in kinds() and kind_of(parsed).options_are_parts:
        shorten = partial(without_paths, shorten=shorten)
    options = {name: shorten(value) for name, value in parsed.options.items()}
    changed = Spec(parsed.kind, shorten(parsed.target), options)
    return spec if changed == parsed else str(changed)
