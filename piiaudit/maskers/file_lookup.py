"""Finding the files that a set-up file or a recipe names."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.options import Text
from piiaudit.maskers.registry import kind_of, with_files
from piiaudit.maskers.spec import Spec


@dataclass
class FileLookup:
    # Where to look, in order.
    folders: Sequence[Path]
    # Where a file with an absolute path is looked for by its name, if it is not on this machine.
    beside: Path
    # Whether a Python module that is found there is made importable.
    importing: bool = True
    notes: list[str] = field(default_factory=list)
    # What was found in the working folder, and so still has a relative path.
    relative: list[Path] = field(default_factory=list)

    def file(self, named: Path) -> Path:
        """As it is named if that is right, or if it is nowhere."""
        if named.is_absolute():
            moved = self.beside / named.name
            return moved if not named.exists() and moved.exists() else named
        # Links are not followed: an environment's interpreter is one.
        found = [place for folder in self.folders if (place := folder / named).exists()]
        if not found:
            return named
        if passed_over := [other for other in found if not _same(other, found[0])]:
            self.notes.append(f"The set-up names {named}. {found[0]} is used, and not {passed_over[0]}.")
        if named.exists() and named.samefile(found[0]):
            self.relative.append(named)
            return named
        return found[0]

    def source(self, named: str) -> str:
        place = self.file(path := Path(named).expanduser())
        return named if place == path else str(place)

    def masker(self, spec: str) -> str:
        with suppress(InputError):  # the run explains a spec that cannot be read
            return self._with_target(with_files(spec, self.file))
        return spec

    def _with_target(self, spec: str) -> str:
        """A model's folder or a Python module, neither of which is a file that a run keeps."""
        parsed = Spec.parse(spec)
        kind, changed = kind_of(parsed), parsed
        if kind.joins:
            changed = replace(parsed, options={key: self._with_target(part) for key, part in parsed.options.items()})
        elif kind.runs_code:
            self._importable(parsed.target.partition(":")[0].partition(".")[0])
        elif isinstance(kind.target, Text) and parsed.target and not kind.remote:
            changed = replace(parsed, target=self.source(parsed.target))
        return spec if changed == parsed else str(changed)

    def _importable(self, module: str) -> None:
        named = (Path(f"{module}.py"), Path(module)) if module else ()
        place = next((self.file(each) for each in named if any((at / each).exists() for at in self.folders)), None)
        if self.importing and place and place.is_absolute() and str(place.parent) not in sys.path:
            sys.path.insert(0, str(place.parent))


def _same(one: Path, other: Path) -> bool:
    return one.samefile(other) or (one.is_file() and other.is_file() and one.read_bytes() == other.read_bytes())
