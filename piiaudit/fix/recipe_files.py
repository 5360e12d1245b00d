"""Writes out a recipe that the search found, as recipe.toml and the files that it names."""

import itertools
from collections.abc import Callable
from pathlib import Path

from piiaudit.fix.candidates import MaskerStep, RecipeDesign
from piiaudit.fix.deny_lists import ReducedDenyList
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views.wording import recipe_title
from piiaudit.maskers.recipe.file import (
    CONFIGURATIONS,
    DENY_LIST,
    FILE_NAME,
    TESTED_DENY_LIST,
    Part,
    Recipe,
    deny_list_file,
)
from piiaudit.maskers.registry import with_files_moved


def recipe_files(
    search: RecipeSearch,
    recipe: RecipeDesign,
    may_copy: Callable[[Path], bool] = Path.is_file,
    reduced_list: ReducedDenyList | None = None,
) -> dict[str, bytes]:
    """Return the content of each file by its relative path. A masker's file that may not be copied keeps its path.

    With `reduced_list`, that stands in for the search's deny list.
    """
    files: dict[str, bytes] = {}

    def relocate(file: Path) -> Path:
        return _add_copy(files, file) if may_copy(file) else file

    parts = tuple(_part(step, relocate) for step in recipe.masker_steps)
    entries = reduced_list.entries if reduced_list else search.deny_list
    deny_list: str | tuple[str, ...] = ()
    if recipe.uses_deny_list and entries:
        deny_list = TESTED_DENY_LIST if reduced_list else DENY_LIST
        files[deny_list] = deny_list_file(entries)
    stored = Recipe(title=recipe_title(recipe), whole_words=recipe.whole_words, deny_list=deny_list, parts=parts)
    return {FILE_NAME: stored.to_toml().encode(), **files}


def _part(step: MaskerStep, relocate: Callable[[Path], Path]) -> Part:
    masker = step.masker
    spec = with_files_moved(masker.spec, relocate, programs=False) if masker.spec else masker.record.spec
    labels = None if masker.detections.redacts else step.labels
    return Part(masker=spec, labels=labels, threshold=step.threshold)


def _add_copy(files: dict[str, bytes], file: Path) -> Path:
    """Add a file under its own name, and return its path. If another has that name, it goes in a numbered folder."""
    content = file.read_bytes()
    path = Path(CONFIGURATIONS, file.name)
    folder_numbers = itertools.count(2)
    while path.as_posix() in files and files[path.as_posix()] != content:
        path = Path(CONFIGURATIONS, str(next(folder_numbers)), file.name)
    files[path.as_posix()] = content
    return path
