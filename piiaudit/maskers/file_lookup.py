"""Find the files that a set-up file or a recipe names, which may have been moved along with it."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.options import Text
from piiaudit.maskers.registry import kind_of, with_files_moved
from piiaudit.maskers.spec import Spec


@dataclass
class FileLookup:
    """Looks for named files in several folders, and notes where the choice was not clear."""

    # Where to look, in order.
    folders: Sequence[Path]
    # Where a file with an absolute path is looked for by its name, if it is not on this machine.
    fallback_folder: Path
    # Whether a Python module that is found there is made importable.
    importing: bool = True
    notes: list[str] = field(default_factory=list)
    # What was found in the working folder, and so still has a relative path.
    relative_paths: list[Path] = field(default_factory=list)

    def file(self, named: Path) -> Path:
        """Return where a named file is. The path stays as it is if that is right, or if the file is nowhere."""
        if named.is_absolute():
            moved = self.fallback_folder / named.name
            return moved if not named.exists() and moved.exists() else named
        # Links are not followed: an environment's interpreter is one.
        candidates = [folder / named for folder in self.folders if (folder / named).exists()]
        if not candidates:
            return named
        if different := [other for other in candidates if not _same_content(other, candidates[0])]:
            self.notes.append(f"The set-up names {named}. {candidates[0]} is used, and not {different[0]}.")
        if named.exists() and named.samefile(candidates[0]):
            self.relative_paths.append(named)
            return named
        return candidates[0]

    def source(self, named: str) -> str:
        """Like `file`, for a text that may be a path or the name of something built in."""
        path = Path(named).expanduser()
        located = self.file(path)
        return named if located == path else str(located)

    def masker(self, spec: str) -> str:
        """Return a masker's spec with each of its files replaced by where that is."""
        with suppress(InputError):  # the run explains a spec that cannot be read
            return self._with_target(with_files_moved(spec, self.file))
        return spec

    def _with_target(self, spec: str) -> str:
        """Look up a model's folder or a Python module, neither of which is a file that a run keeps."""
        parsed = Spec.parse(spec)
        kind = kind_of(parsed)
        changed = parsed
        if kind.options_are_parts:
            changed = replace(parsed, options={key: self._with_target(part) for key, part in parsed.options.items()})
        elif kind.runs_code:
            module = parsed.target.partition(":")[0]
            self._make_importable(module.partition(".")[0])
        elif isinstance(kind.target, Text) and parsed.target and not kind.remote:
            changed = replace(parsed, target=self.source(parsed.target))
        return spec if changed == parsed else str(changed)

    def _make_importable(self, module: str) -> None:
        path = self._find_module(module) if module else None
        if self.importing and path and path.is_absolute() and str(path.parent) not in sys.path:
            sys.path.insert(0, str(path.parent))

    def _find_module(self, module: str) -> Path | None:
        for candidate in (Path(f"{module}.py"), Path(module)):
            if any((folder / candidate).exists() for folder in self.folders):
                return self.file(candidate)
        return None


def _same_content(one: Path, other: Path) -> bool:
    return one.samefile(other) or (one.is_file() and other.is_file() and one.read_bytes() == other.read_bytes())
