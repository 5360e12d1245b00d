"""Masker specs: `KIND[:TARGET][?option=value&…]`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from urllib.parse import parse_qsl, urlencode

from piiaudit.errors import InputError
from piiaudit.maskers.base import Masker
from piiaudit.maskers.kind import Kind, kinds
from piiaudit.maskers.options import File

DEFAULT_MASKER = "presidio:en_core_web_sm"

_PATH_START = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")


@dataclass(frozen=True)
class Spec:
    kind: str
    target: str = ""
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Spec":
        """Checks nothing, since a finished audit may name a kind that is gone."""
        head, _, query = text.strip().partition("?")
        kind, _, target = head.partition(":")
        return cls(kind, target, dict(parse_qsl(query, keep_blank_values=True)))

    def __str__(self) -> str:
        head = f"{self.kind}:{self.target}" if self.target else self.kind
        return f"{head}?{urlencode(self.options, safe='/:,')}" if self.options else head

    @property
    def declared(self) -> Kind:
        if self.kind not in kinds():
            raise InputError(
                f"'{replace(self, options={})}' is not a masker. "
                f"A spec starts with one of {', '.join(kinds())}, as in {DEFAULT_MASKER}."
            )
        return kinds()[self.kind]

    def with_defaults(self, **options: str) -> "Spec":
        return replace(self, options=options | self.options)


def build_masker(spec: str) -> Masker:
    parsed = Spec.parse(spec)
    parsed.declared.check(parsed)
    return parsed.declared.build(parsed)


def with_parts(spec: str) -> list[str]:
    """The spec, and that of every masker that it runs."""
    parsed = Spec.parse(spec)
    return [spec, *(inner for part in parsed.declared.parts(parsed) for inner in with_parts(part))]


def files_of(spec: str) -> list[Path]:
    """Every file that it needs, directly or through its parts."""
    files: list[Path] = []

    def noted(file: Path) -> Path:
        files.append(file)
        return file

    for each in map(Spec.parse, with_parts(spec)):
        with_files(str(each), noted)
        files += each.declared.further_files(each)
    return list(dict.fromkeys(files))


def with_files(spec: str, move: Callable[[Path], Path], *, programs: bool = True) -> str:
    """The same masker, with each file that it names replaced by `move(file)`. Model folders are left alone.

    Title and identity stay the same as long as `move` keeps the file's name.
    """
    parsed = Spec.parse(spec)
    kind = parsed.declared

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
        if parsed.kind in kinds() and parsed.declared.joins:
            return without_paths(value)
        return PureWindowsPath(value.replace("//", "/")).name if _PATH_START.match(value) else value

    changed = Spec(parsed.kind, bare(parsed.target), {name: bare(value) for name, value in parsed.options.items()})
    return spec if changed == parsed else str(changed)
