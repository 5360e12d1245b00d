"""This module writes and reads a set-up as a TOML file, from which an audit is repeated exactly."""

import math
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from piiaudit.audit.plan import Plan, names_hash, templates_hash
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import StoredNames, StoredTemplates
from piiaudit.commands.common import warn
from piiaudit.corpus import catalog
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.engine import database
from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.maskers.file_lookup import FileLookup
from piiaudit.maskers.languages import join_language_specs
from piiaudit.progress import Progress, silent
from piiaudit.records import validate_input

FORMAT = 3
_FOLDER_KEY = "exported_from"


class _SetupFile(NamedTuple):
    """A set-up file's set-up, and its other tables as they stand there: unchecked, and empty if it lacks them."""

    setup: Setup
    hashes: Any
    own_names: Any
    own_templates: Any


def to_toml(plan: Plan, settings: Settings) -> str:
    """Return the text of the set-up file that repeats this audit under these settings.

    Built-in sets go in by id and hash. Users' own go in whole, so that the file stands alone.
    """
    setup = plan.setup.model_copy(update={"settings": settings})
    config: dict[str, Any] = {"format": FORMAT}
    if _has_relative_paths(setup):  # the last place to look, so that the file works from any folder
        config[_FOLDER_KEY] = str(Path.cwd())
    config |= setup.model_dump(mode="json", exclude_none=True)
    config["sha256"] = plan.hashes
    # A follow-up's draw cannot be repeated without its forerunners' names, which must not travel with it.
    if setup.names not in catalog.NAME_SETS or plan.forerunners:
        config["names"] = plan.names.title if setup.names in catalog.NAME_SETS else Path(setup.names).name
        config["selection"]["exclude"] = []
        # TOML has no null.
        config["own_names"] = StoredNames.of(plan.names, missing=math.nan).model_dump(exclude_none=True)
    if setup.templates not in catalog.TEMPLATE_SETS:
        config["templates"] = Path(setup.templates).name
        config["own_templates"] = StoredTemplates.of(plan.templates).model_dump()
    return "# Repeat this audit with: piiaudit run --config FILE --out DIR\n" + tomli_w.dumps(config)


def _has_relative_paths(setup: Setup) -> bool:
    """Return whether any masker names a file by its path from the working folder."""
    lookup = FileLookup([Path.cwd()], Path.cwd())
    for spec in setup.maskers:
        lookup.masker(spec)
    return bool(lookup.relative_paths)


def read_maskers(path: Path) -> tuple[str, ...]:
    """Return the specs of a set-up file's maskers, without loading its names or templates."""
    return _parse(path).setup.maskers


def read_config(path: Path, progress: Progress = silent) -> tuple[Setup, NameSet, TemplateSet]:
    """Read a set-up file and load its names and templates, which must be those that it was exported with."""
    file = _parse(path)
    setup = file.setup
    try:
        names = StoredNames.model_validate(file.own_names).read() if file.own_names else None
        templates = StoredTemplates.model_validate(file.own_templates).read() if file.own_templates else None
        expected_hashes = dict(file.hashes)
    except (ValueError, LookupError, TypeError):
        raise InputError(f"The names or templates in {path.name} are damaged. Export it again.") from None
    names = names or catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    templates = templates or catalog.load_templates(setup.templates, progress, setup.template_reading)
    for key, digest in {"names": names_hash(names), "templates": templates_hash(templates)}.items():
        if key in expected_hashes and expected_hashes[key] != digest:
            raise InputError(
                f"The {key} are not those that {path.name} was exported with, so the audit would not be the same. "
                f"If you changed them on purpose, delete the `{key}` line under [sha256]."
            )
    return setup, names, templates


def _parse(path: Path) -> _SetupFile:
    """Read a set-up file, and find the files that it names."""
    try:
        config = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Mend that line, or export it again.") from None
    version = config.pop("format", None)
    if not isinstance(version, int):
        raise InputError(f"{path.name} does not start with `format = {FORMAT}`, so it is not an audit's set-up.")
    if version > FORMAT:
        raise database.newer_version_error(path.name)
    hashes = config.pop("sha256", {})
    own_names = config.pop("own_names", {})
    own_templates = config.pop("own_templates", {})
    lookup = _file_lookup(path, version, exported_from=Path(str(config.pop(_FOLDER_KEY, ""))))
    setup = validate_input(Setup, config, path.name)

    located: dict[str, Any] = {"maskers": tuple(map(lookup.masker, join_language_specs(setup.maskers)))}
    if not own_names and setup.names not in catalog.NAME_SETS:
        located["names"] = lookup.source(setup.names)
    if not own_templates and setup.templates not in catalog.TEMPLATE_SETS:
        located["templates"] = lookup.source(setup.templates)
    warn(dict.fromkeys(lookup.notes))
    return _SetupFile(setup.model_copy(update=located), hashes, own_names, own_templates)


def _file_lookup(path: Path, version: int, exported_from: Path) -> FileLookup:
    """Return the folders in which to look, in order, for the files that a set-up file names."""
    file_folder = path.absolute().parent
    # In format 1, a relative path starts from the working folder.
    folders = [Path.cwd(), file_folder] if version == 1 else [file_folder, Path.cwd()]
    return FileLookup([*folders, exported_from.absolute()], file_folder)
