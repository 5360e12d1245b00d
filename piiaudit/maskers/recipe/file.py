"""Read and write a recipe's TOML file."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import Field

from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.maskers.file_lookup import FileLookup
from piiaudit.maskers.registry import kind_of
from piiaudit.maskers.spec import Spec
from piiaudit.records import Record, validate_input

FORMAT = 1
MAX_PARTS = 3
# As `fix` writes them.
FILE_NAME = "recipe.toml"
DENY_LIST = "deny-list.txt"
CONFIGURATIONS = "configurations"
TRAINED_MODEL = "trained-model"
TRAINED_MODEL_SPEC = f"hf:./{TRAINED_MODEL}"
# The recipe as its validation ran it, with the tested people taken off its deny list.
TESTED_FILE_NAME = "recipe-as-tested.toml"
TESTED_DENY_LIST = "deny-list-as-tested.txt"


class Part(Record):
    """A part is one masker of a recipe, with the labels to hide and the lowest score to hide."""

    masker: str = Field(min_length=1)
    # None: those that mark a name.
    labels: tuple[str, ...] | Literal["all"] | None = None
    threshold: float = Field(default=0, ge=0, le=1)


class Recipe(Record):
    """A recipe hides whatever any of its parts finds, and whatever is on its deny list."""

    title: str = ""
    whole_words: bool = False
    # The name of a file with an entry a line, or the entries.
    deny_list: str | tuple[str, ...] = ()
    parts: tuple[Part, ...] = Field(min_length=1, max_length=MAX_PARTS)

    def to_toml(self, file_name: str = FILE_NAME) -> str:
        """Write the recipe as its file, leaving out defaults."""
        values = self.model_dump(mode="json", exclude_defaults=True)
        tables = "".join(f"\n[[parts]]\n{tomli_w.dumps(part)}" for part in values.pop("parts"))
        head = f"# Audit this with: piiaudit run --masker recipe:{file_name} --out DIR\n"
        return head + tomli_w.dumps({"format": FORMAT, **values}) + tables


@dataclass(frozen=True)
class RecipeFile:
    """This is a recipe with the folder that it was read from, where the files that it names are looked for."""

    recipe: Recipe
    folder: Path

    def specs(self, *, to_run: bool = False) -> list[str]:
        """Return the parts' specs, with their files looked for beside the recipe, then in the working folder.

        With `to_run`, a Python module that is found there is made importable.
        """
        lookup = FileLookup([self.folder, Path.cwd()], self.folder, importing=to_run)
        specs = [lookup.masker(part.masker) for part in self.recipe.parts]
        for parsed in map(Spec.parse, specs):
            joined = map(Spec.parse, parsed.options.values()) if kind_of(parsed).options_are_parts else ()
            if any(inner.kind == "recipe" for inner in (parsed, *joined)):
                raise InputError("A recipe cannot hold another recipe. Name that one's maskers instead.")
        return specs

    @property
    def deny_file(self) -> Path | None:
        named = self.recipe.deny_list
        return self.folder / named if isinstance(named, str) and named else None

    def model_files(self) -> list[Path]:
        """Return the files of the trained model beside the recipe, if it uses one."""
        if all(part.masker != TRAINED_MODEL_SPEC for part in self.recipe.parts):
            return []
        return sorted((self.folder / TRAINED_MODEL).glob("*"))

    def denied(self) -> list[str]:
        """Return the entries of the deny list, from its file if it has one."""
        entries = read_text(self.deny_file).split("\n") if self.deny_file else self.recipe.deny_list
        words = [entry.strip() for entry in entries if entry.strip()]
        if self.deny_file and not words:
            raise InputError(f"The deny list {self.deny_file.name} is empty. Put a name on each line, or leave it out.")
        return words


def deny_list_file(entries: Iterable[str]) -> bytes:
    """Return the content of a deny list's file."""
    return "".join(f"{entry}\n" for entry in entries).encode()


def read_recipe(path: Path) -> RecipeFile:
    """Read and check a recipe's file. Raises `InputError` if it is wrong."""
    if not path.is_file():
        raise InputError(f"There is no recipe at {path}. Give a TOML file, as in recipe:{FILE_NAME}.")
    return RecipeFile(parse_recipe(read_text(path), path.name), path.absolute().parent)


def parse_recipe(text: str, file_name: str) -> Recipe:
    """Check the text of a recipe's file, and return the recipe. Raises `InputError` if it is wrong."""
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file_name} is not valid TOML: {error}. Mend that line.") from None
    version = values.pop("format", None)
    if isinstance(version, int) and "parts" in values and version > FORMAT:
        raise InputError(f"{file_name} is from a newer version of piiaudit. Upgrade piiaudit to use it.")
    if version != FORMAT or "parts" not in values:
        raise InputError(
            f"{file_name} is not a recipe. It needs `format = {FORMAT}`, and for each masker a `[[parts]]` table with "
            'a line such as `masker = "presidio:en_core_web_lg"`.'
        )
    recipe = validate_input(Recipe, values, file_name)
    if any(part.labels == () for part in recipe.parts):
        raise InputError(f"A part of {file_name} has no labels, so it would hide nothing. List some, or leave it out.")
    return recipe
