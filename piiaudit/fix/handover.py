"""Packs the hand-over for the engineers: the recipe as files and code, with the audit that validated it.

The part that does not depend on the results, the recipe archive, is saved with the run before it starts.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from piiaudit import paths
from piiaudit.audit.files_with_names import WITHOUT_NAMES
from piiaudit.audit.plan import Plan
from piiaudit.audit.stored import NamesPlan
from piiaudit.engine import attachments, result_files, stored
from piiaudit.engine.store import Run
from piiaudit.fix.recipe_files import has_folder, without_local_paths
from piiaudit.maskers.base import HasDenyList
from piiaudit.maskers.local import hub
from piiaudit.maskers.recipe import masker as recipe
from piiaudit.maskers.recipe.export import MODULE, PRESIDIO, REQUIREMENTS, ExportedRecipe, export_recipe
from piiaudit.maskers.recipe.file import (
    CONFIGURATIONS,
    DENY_LIST,
    FILE_NAME,
    TESTED_DENY_LIST,
    TESTED_FILE_NAME,
    TRAINED_MODEL,
    deny_list_file,
)
from piiaudit.maskers.registry import build_masker, files_of
from piiaudit.maskers.spec import Spec
from piiaudit.presentation.wording import listed
from piiaudit.progress import Progress
from piiaudit.version import __version__

ARCHIVE = result_files.HANDOVER
PERSONAL_DATA = (
    "This holds a deny list. A list of customers is personal data: store and share it as you would the customer "
    "records, and keep it out of public repositories."
)
# Kept with a validation that runs its recipe with the tested people taken off this list.
WHOLE_DENY_LIST = stored.StoreKey[list[str]]("whole_deny_list", list[str], [])

_README = "README.md"
_SETUP = result_files.SETUP
_TESTED_SPEC = f"recipe:{TESTED_FILE_NAME}"
_ABOUT_THE_MODEL = (
    f"Keep the folder `{TRAINED_MODEL}/` beside the module. It holds the model that was trained for this fix, and its "
    f"`{_README}` says what that learned from."
)
_AUDIT_FOLDER = "confirming-audit"
_AUDIT_FILES = (result_files.AUDIT_FILE, result_files.REPORT, result_files.SUMMARY)


def recipe_archive_path(run: Run) -> Path:
    """Return where a validation keeps its exported recipe. Other runs have no such file."""
    return run.folder / "recipe.zip"


def validated_spec(run: Run) -> str:
    """Return the spec of the recipe that a validation runs, with the run's own copies of its files."""
    return attachments.spec_with_own_copies(run, run.maskers()[0].spec)


def export_recipe_of(run: Run, progress: Progress) -> ExportedRecipe:
    """Write a validation's recipe as code, with its whole deny list."""
    file = recipe.read_recipe_of(Spec.parse(validated_spec(run)))
    languages = dict.fromkeys(Plan.of(run.plan(NamesPlan)).languages())
    whole_list = tuple(run.get(WHOLE_DENY_LIST))
    if not whole_list:
        return export_recipe(file, progress, tested_languages=languages)
    handed_over = replace(file, recipe=file.recipe.model_copy(update={"deny_list": whole_list}))
    return export_recipe(handed_over, progress, tested=file.recipe, tested_languages=languages)


def save_recipe_archive(run: Run, progress: Progress) -> None:
    """Export a validation's recipe, pinned to the models and libraries that are installed, and save it with the run."""
    spec = validated_spec(run)
    recipe_file = recipe.read_recipe_of(Spec.parse(spec))
    whole_list = tuple(run.get(WHOLE_DENY_LIST))
    exported = export_recipe_of(run, progress)

    files = {}
    not_included = list(exported.lacking)
    if recipe_file.model_files():
        not_included.remove(hub.folder_phrase(TRAINED_MODEL))
    for path in files_of(spec):
        if path.is_relative_to(recipe_file.folder):
            files[path.relative_to(recipe_file.folder).as_posix()] = path.read_bytes()
        else:
            not_included.append(f"the file {path.name}")
    files.update(exported.files)
    if whole_list:
        files[TESTED_FILE_NAME] = files[FILE_NAME].replace(f"recipe:{FILE_NAME}".encode(), _TESTED_SPEC.encode(), 1)
        files[FILE_NAME] = recipe_file.recipe.model_copy(update={"deny_list": DENY_LIST}).to_toml().encode()
        files[DENY_LIST] = deny_list_file(whole_list)
    files, to_supply = without_local_paths(files)

    masker = build_masker(spec)
    paragraphs = []
    if whole_list or (isinstance(masker, HasDenyList) and masker.denied()):
        paragraphs.append(f"**{PERSONAL_DATA}**")
    paragraphs += _product_section(exported, not_included)
    if has_folder(files, TRAINED_MODEL):
        paragraphs.append(_ABOUT_THE_MODEL)
    if to_supply:
        paragraphs.append(
            f"`{FILE_NAME}` holds no path of the machine that it was made on. Put {listed(to_supply, most=20)} beside "
            "it, or write your own paths into it."
        )
    paragraphs += _ci_section(exported, has_reduced_list=bool(whole_list))
    files[_README] = ("\n\n".join(paragraphs) + "\n").encode()
    with paths.replacing(recipe_archive_path(run)) as scratch:
        scratch.write_bytes(zip_files(files))


def read_recipe_files(recipe_archive: Path) -> dict[str, bytes]:
    """Return recipe.toml and the files that it names, by their relative paths."""
    prefixes = (FILE_NAME, DENY_LIST, TESTED_FILE_NAME, TESTED_DENY_LIST, f"{CONFIGURATIONS}/", f"{TRAINED_MODEL}/")
    return {name: content for name, content in _unzip(recipe_archive).items() if name.startswith(prefixes)}


def unpack_recipe(recipe_archive: Path, folder: Path) -> None:
    """Put the recipe and its code into a folder, as the engineers will."""
    paths.write_files(folder, _unzip(recipe_archive))


def tested_spec(recipe_archive: Path) -> str:
    """Return the spec, beside the recipe's files, of the recipe as its validation ran it."""
    with zipfile.ZipFile(recipe_archive) as archive:
        return _TESTED_SPEC if TESTED_FILE_NAME in archive.namelist() else f"recipe:{FILE_NAME}"


def build_archive(recipe_archive: Path, results_folder: Path, findings: list[str], plan: Plan) -> bytes:
    """Join a recipe archive and the validation's results into the hand-over. `findings` open its README."""
    files = _unzip(recipe_archive)
    opening = "\n\n".join(["# A recipe for hiding names", *findings, ""])
    closing = "\n\n".join(_personal_data_section(plan))
    files[_README] = f"{opening}{files[_README].decode()}\n{closing}\n".encode()
    files[_SETUP] = (results_folder / _SETUP).read_bytes()
    for name in _AUDIT_FILES:
        files[f"{_AUDIT_FOLDER}/{name}"] = (results_folder / name).read_bytes()
    return zip_files(files)


def _product_section(exported: ExportedRecipe, not_included: list[str]) -> list[str]:
    paragraphs = ["## In your product"]
    if MODULE in exported.files:
        arguments = ", ".join(f"{name}=your_call" for name in exported.own_calls)
        language = f', "{exported.languages[0]}"' if exported.languages else ""
        usage = f'NameMasker({arguments}).mask("Please call Ada"{language})'
        paragraphs += [
            f"`{MODULE}` does what `{FILE_NAME}` says, without piiaudit. The versions are those that were audited.",
            _code_block("sh", f"pip install -r {REQUIREMENTS}", *exported.commands),
            _code_block("python", "from name_masker import NameMasker", "", usage),
        ]
        if exported.languages:
            paragraphs.append(
                f"Give each text's language, which is one of {listed(exported.languages, most=50)}. A region, as in "
                "`de-DE`, is ignored. Any other language raises an error, since nobody has tested the recipe on it."
            )
        for name, title in exported.own_calls.items():
            paragraphs.append(f"`{name}` is your own call of {title}, as the module describes.")
    else:
        paragraphs.append(
            f"Use the masker in `{FILE_NAME}` as it is. It rewrites the text itself, so it needs no code."
        )
    if PRESIDIO in exported.files:
        paragraphs.append(
            f"Or load `{PRESIDIO}` into Presidio's `AnalyzerEngineProvider`, and hide all that it returns."
        )
    if not_included:
        paragraphs.append(
            f"This does not hold {listed(not_included, most=20)}, which you must supply. "
            "Put models and data beside the module."
        )
    return paragraphs


def _ci_section(exported: ExportedRecipe, *, has_reduced_list: bool) -> list[str]:
    maskers = "".join(f" --masker {function.spec}" for function in exported.audit_functions)
    tested = f"`{MODULE}` itself" if maskers else "the recipe through piiaudit"
    paragraphs = [
        "## In your CI",
        f"This tests {tested}, with piiaudit {__version__} or later. The gate exits with 0 on a pass, 1 on a fail or "
        "a regression, and 3 without enough evidence.",
        _code_block(
            "sh",
            f"piiaudit run --config {_SETUP}{maskers} --yes --out results --no-names",
            f"piiaudit gate results --baseline {_AUDIT_FOLDER} --baseline-masker 1",
        ),
        f"Of the files in `results`, upload only {listed(WITHOUT_NAMES)}. The others hold names.",
    ]
    if has_reduced_list:
        paragraphs.append(
            "That check runs without the tested people on the deny list. With the whole list they would be hidden "
            "whatever the maskers do, and it would say nothing about anybody else."
        )
    return paragraphs


def _personal_data_section(plan: Plan) -> list[str]:
    """Say who is named in the hand-over, and what the engineers need that was left out of it."""
    paragraphs = ["## What this holds, and what it lacks"]
    if plan.as_written:
        paragraphs.append(
            f"This holds no text of any message, but `{_AUDIT_FOLDER}/` names the people who were tested. Put the "
            f"files of messages and people that `{_SETUP}` names beside it. The run then reads all their messages, "
            "those that chose the recipe too. So it guards against a change, and is no second validation."
        )
    elif plan.templates.unreviewed:
        paragraphs += [
            f"`{_SETUP}` and `{_AUDIT_FOLDER}/` hold the audited names. The templates were made from real messages, "
            f"and {plan.templates.unreviewed:,} of them had no review. Those may still name real people, so their text "
            "is left out. The recipe and its code do not need them.",
            f"The check in your CI does. Ask those who ran the audit for `{result_files.PROOF_TEMPLATES}`, which they "
            f"got with this, and put it beside `{_SETUP}`. They should read it for names first, or you should "
            "keep it as you would the messages. A template that they change is not compared with the baseline.",
        ]
    else:
        paragraphs.append(f"`{_SETUP}` and `{_AUDIT_FOLDER}/` hold the audited names and templates.")
    return paragraphs


def _code_block(language: str, *lines: str) -> str:
    return "\n".join([f"```{language}", *lines, "```"])


def zip_files(files: Mapping[str, bytes]) -> bytes:
    """Pack files by their relative paths."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            # A model's weights take seconds to deflate, and hardly shrink.
            archive.writestr(name, content, zipfile.ZIP_STORED if name.endswith(".safetensors") else None)
    return buffer.getvalue()


def _unzip(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
