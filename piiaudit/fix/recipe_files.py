"""Writes out a recipe that the search found, as recipe.toml and the files that it names."""

import itertools
from collections.abc import Callable
from pathlib import Path

from piiaudit.fix.candidates import MaskerStep, RecipeDesign
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views.wording import recipe_title
from piiaudit.maskers.recipe.file import CONFIGURATIONS, DENY_LIST, FILE_NAME, Part, Recipe
from piiaudit.maskers.registry import with_files_moved


def recipe_files(
    search: RecipeSearch, recipe: RecipeDesign, may_copy: Callable[[Path], bool] = Path.is_file
) -> dict[str, bytes]:
    """Return the content of each file by its relative path. A masker's file that may not be copied keeps its path."""
    files: dict[str, bytes] = {}

    def relocate(file: Path) -> Path:
        return _add_copy(files, file) if may_copy(file) else file

    parts = tuple(_part(step, relocate) for step in recipe.masker_steps)
    if recipe.uses_deny_list:
        files[DENY_LIST] = "".join(f"{entry}\n" for entry in search.deny_list).encode()
    stored = Recipe(
        title=recipe_title(recipe),
        whole_words=recipe.whole_words,
        deny_list=DENY_LIST if recipe.uses_deny_list else (),
        parts=parts,
    )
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
