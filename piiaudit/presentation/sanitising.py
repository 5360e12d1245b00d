"""Results are filed and passed on, so they hold no local path and, if asked, none of the user's text."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from piiaudit.engine.stored import MaskerRecord
from piiaudit.maskers.registry import without_paths

_WORD = re.compile(r"\w+")
_ROOT = r"(?:~?/|[A-Za-z]:[\\/]|\\\\)"
# Folder names may hold spaces, but a sentence after the path does not go on to a further slash.
_FOLDERS = re.compile(rf"(?<![\w:/.<\\-]){_ROOT}(?:[^\s/\\](?:[^/\\\n:;,]*[^\s/\\])?[/\\])+")


def file_name(source: str) -> str:
    """A built-in set's id stays as it is."""
    return PureWindowsPath(source).name if re.match(_ROOT, source) else source


def without_folders(text: str) -> str:
    return _FOLDERS.sub("", text)


def without_quotes(message: str, texts: Iterable[str]) -> str:
    """Blanks what a message shares with the texts: any two words in a row, and any one that is not in lower case."""
    words = _WORD.findall(message)
    single, pairs = {word for word in words if not word.islower()}, set(itertools.pairwise(words))
    quoted: set[str] = set()
    for found in map(_WORD.findall, texts):
        quoted.update(single.intersection(found), *pairs.intersection(itertools.pairwise(found)))
    return _WORD.sub(lambda word: "…" if word[0] in quoted else word[0], message)


def filed_maskers(maskers: Sequence[MaskerRecord]) -> list[MaskerRecord]:
    """Two whose files differ only in their folder are told apart by a number."""
    filed: list[MaskerRecord] = []
    for masker in maskers:
        spec, identity = without_paths(masker.spec), masker.identity
        if any(spec == other.spec for other in filed):
            spec = f"{spec} #{len(filed) + 1}"
        if identity:
            options = {name: without_folders(value) for name, value in identity.options.items()}
            identity = replace(identity, model=without_folders(identity.model), options=options)
        usage = replace(masker.costs.usage, models=tuple(map(without_folders, masker.costs.usage.models)))
        costs = replace(masker.costs, usage=usage)
        filed.append(replace(masker, spec=spec, title=without_folders(masker.title), identity=identity, costs=costs))
    return filed
