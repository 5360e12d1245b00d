"""Writes out a recipe that the search found, as recipe.toml and the files that it names."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from piiaudit.fix.candidates import MaskerStep, RecipeDesign
from piiaudit.fix.deny_lists import ReducedDenyList
from piiaudit.fix.search import RecipeSearch
from piiaudit.fix.views.wording import recipe_title
from piiaudit.maskers.local_paths import file_name
from piiaudit.maskers.recipe.file import (
    CONFIGURATIONS,
    DENY_LIST,
    FILE_NAME,
    TESTED_DENY_LIST,
    TESTED_FILE_NAME,
    TRAINED_MODEL,
    Part,
    Recipe,
    deny_list_file,
    parse_recipe,
)
from piiaudit.maskers.registry import with_files_moved, without_paths

_ABOUT_PATHS = "# A path that starts with ./ was cut short. Put that model or file beside this one, or write its path."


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
    if recipe.trained_model:
        files |= {f"{TRAINED_MODEL}/{file.name}": file.read_bytes() for file in recipe.trained_model.folder.iterdir()}
    entries = reduced_list.entries if reduced_list else search.deny_list
    deny_list: str | tuple[str, ...] = ()
    if recipe.uses_deny_list and entries:
        deny_list = TESTED_DENY_LIST if reduced_list else DENY_LIST
        files[deny_list] = deny_list_file(entries)
    stored = Recipe(title=recipe_title(recipe), whole_words=recipe.whole_words, deny_list=deny_list, parts=parts)
    return {FILE_NAME: stored.to_toml().encode(), **files}


class ShareableRecipe(NamedTuple):
    """A recipe's files as they may be passed on."""

    files: dict[str, bytes]
    # The names of the models' folders, programs and files that the recipe now expects beside it.
    to_supply: list[str]


def without_local_paths(files: Mapping[str, bytes]) -> ShareableRecipe:
    """Cut each path in a recipe that leads out of its folder down to its last part, and say so at the recipe's top."""
    to_supply: list[str] = []

    def beside_the_recipe(value: str) -> str:
        name = file_name(value)
        if name == value or (value == f"./{name}" and has_folder(files, name)):
            return value
        to_supply.append(name)
        # A bare name would be looked for on a model hub, or among the machine's programs.
        return f"./{name}"

    shareable = dict(files)
    for recipe_name in {FILE_NAME, TESTED_FILE_NAME} & set(files):
        recipe = parse_recipe(files[recipe_name].decode(), recipe_name)
        specs = [without_paths(part.masker, beside_the_recipe) for part in recipe.parts]
        parts = tuple(part.model_copy(update={"masker": spec}) for part, spec in zip(recipe.parts, specs, strict=True))
        if parts != recipe.parts:
            text = recipe.model_copy(update={"parts": parts}).to_toml(recipe_name)
            shareable[recipe_name] = f"{_ABOUT_PATHS}\n{text}".encode()
    return ShareableRecipe(shareable, list(dict.fromkeys(to_supply)))


def has_folder(files: Mapping[str, bytes], name: str) -> bool:
    """Say whether any of these files lies in a folder of this name."""
    return any(path.startswith(f"{name}/") for path in files)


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
