"""This module writes and reads a set-up as a TOML file, from which an audit is repeated exactly."""

import math
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tomli_w

from piiaudit import paths
from piiaudit.audit.plan import Plan, names_hash, templates_hash
from piiaudit.audit.setup import NO_LIST, Settings, Setup
from piiaudit.audit.stored import StoredNames, StoredTemplates
from piiaudit.commands.common import warn
from piiaudit.corpus import catalog
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.engine import database
from piiaudit.engine.result_files import PROOF_TEMPLATES
from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.maskers.file_lookup import FileLookup
from piiaudit.maskers.languages import join_language_specs
from piiaudit.progress import Progress, silent
from piiaudit.records import validate_input

FORMAT = 3
FOLDER_KEY = "exported_from"


class SetupFile(NamedTuple):
    """A set-up file's set-up, and its other tables as they stand there: unchecked, and empty if it lacks them."""

    name: str
    setup: Setup
    hashes: Any
    own_names: Any
    own_templates: Any


def to_toml(plan: Plan, settings: Settings) -> str:
    """Return the text of the set-up file that repeats this audit under these settings.

    Built-in sets go in by id and hash. Users' own go in whole, so that the file stands alone. Real messages and their
    list of people are only named, since neither their text nor anybody's id may travel with the results.
    """
    setup = plan.setup.model_copy(update={"settings": settings})
    if setup.messages:
        setup = _with_files(setup, _without_upload_folder)
    config: dict[str, Any] = {"format": FORMAT}
    if _has_relative_paths(setup):  # the last place to look, so that the file works from any folder
        config[FOLDER_KEY] = str(Path.cwd())
    config |= setup.model_dump(mode="json", exclude_none=True)
    config["sha256"] = plan.hashes
    if not plan.as_written:
        _add_own_sets(config, plan)
    return "# Repeat this audit with: piiaudit run --config FILE --out DIR\n" + tomli_w.dumps(config)


def _add_own_sets(config: dict[str, Any], plan: Plan) -> None:
    setup = plan.setup
    # A follow-up's draw cannot be repeated without its forerunners' names, which must not travel with it.
    if setup.names not in catalog.NAME_SETS or plan.forerunners:
        config["names"] = plan.names.title if setup.names in catalog.NAME_SETS else Path(setup.names).name
        config["selection"]["exclude"] = []
        # TOML has no null.
        config["own_names"] = StoredNames.of(plan.names, missing=math.nan).model_dump(exclude_none=True)
    if plan.templates.text_withheld:
        # The hash goes too, so that the templates may be reviewed before they are passed on.
        config["templates"] = PROOF_TEMPLATES
        config.pop("template_reading", None)
        config["sha256"] = {"names": plan.hashes["names"]}
    elif setup.templates not in catalog.TEMPLATE_SETS:
        config["templates"] = Path(setup.templates).name
        config["own_templates"] = StoredTemplates.of(plan.templates).model_dump(exclude={"text_withheld"})


def _with_files(setup: Setup, change: Callable[[str], str]) -> Setup:
    """Return the set-up of an audit of real messages with the path of each of its files changed."""
    assert setup.messages
    redacted = setup.messages.redacted
    changes = {
        "names": NO_LIST if setup.names == NO_LIST else change(setup.names),
        "templates": change(setup.templates),
        "messages": setup.messages.model_copy(update={"redacted": change(redacted) if redacted else None}),
    }
    return setup.model_copy(update=changes)


def _without_upload_folder(path: str) -> str:
    return Path(path).name if Path(path).is_relative_to(paths.home("uploads")) else path


def _has_relative_paths(setup: Setup) -> bool:
    """Return whether the set-up names a masker's file or real messages by a path from the working folder."""
    lookup = FileLookup([Path.cwd()], Path.cwd())
    for spec in setup.maskers:
        lookup.masker(spec)
    if setup.messages:
        _with_files(setup, lookup.source)
    return bool(lookup.relative_paths)


def read_maskers(path: Path) -> tuple[str, ...]:
    """Return the specs of a set-up file's maskers, without loading its names or templates."""
    return parse(path).setup.maskers


def read_config(path: Path, progress: Progress = silent) -> tuple[Setup, NameSet, TemplateSet]:
    """Read a set-up file and load its names and templates, which must be those that it was exported with."""
    return load_sets(parse(path), progress)


def load_sets(file: SetupFile, progress: Progress = silent) -> tuple[Setup, NameSet, TemplateSet]:
    """Do as `read_config` does, for a file that has been parsed."""
    setup = file.setup
    if setup.messages:
        raise InputError(
            f"{file.name} is the set-up of an audit of real messages, which has no sentences of its own. To audit a "
            "system that runs elsewhere, mask the messages' file with it, and give its output to `run --redacted`."
        )
    try:
        names = StoredNames.model_validate(file.own_names).read() if file.own_names else None
        templates = StoredTemplates.model_validate(file.own_templates).read() if file.own_templates else None
    except (ValueError, LookupError, TypeError):
        raise _damaged(file) from None
    names = names or catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    templates = templates or catalog.load_templates(setup.templates, progress, setup.template_reading)
    check_hashes(file, {"names": names_hash(names), "templates": templates_hash(templates)})
    return setup, names, templates


def check_hashes(file: SetupFile, hashes: dict[str, str]) -> None:
    """Refuse names or templates, given by their hashes, that are not those which the file was exported with."""
    if not isinstance(file.hashes, dict):
        raise _damaged(file)
    nouns = {"names": "people", "templates": "messages"} if file.setup.messages else {}
    for key, digest in hashes.items():
        if file.hashes.get(key, digest) != digest:
            raise InputError(
                f"The {nouns.get(key, key)} are not those that {file.name} was exported with, so the audit would not "
                f"be the same. If you changed them on purpose, delete the `{key}` line under [sha256]."
            )


def _damaged(file: SetupFile) -> InputError:
    return InputError(f"The names or templates in {file.name} are damaged. Export it again.")


def parse(path: Path) -> SetupFile:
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
    if version < 3:  # the defaults of those formats
        config.setdefault("templates", "chat")
        if isinstance(config.setdefault("selection", {}), dict):
            config["selection"]["fixed_gender_shares"] = True
    hashes = config.pop("sha256", {})
    own_names = config.pop("own_names", {})
    own_templates = config.pop("own_templates", {})
    lookup = _file_lookup(path, version, exported_from=Path(str(config.pop(FOLDER_KEY, ""))))
    setup = validate_input(Setup, config, path.name)

    located: dict[str, Any] = {"maskers": tuple(map(lookup.masker, join_language_specs(setup.maskers)))}
    if setup.messages:
        setup = _with_files(setup, lookup.source)
    else:
        if not own_names and setup.names not in catalog.NAME_SETS:
            located["names"] = lookup.source(setup.names)
        if not own_templates and setup.templates not in catalog.TEMPLATE_SETS:
            located["templates"] = lookup.source(setup.templates)
    warn(dict.fromkeys(lookup.notes))
    return SetupFile(path.name, setup.model_copy(update=located), hashes, own_names, own_templates)


def _file_lookup(path: Path, version: int, exported_from: Path) -> FileLookup:
    """Return the folders in which to look, in order, for the files that a set-up file names."""
    file_folder = path.absolute().parent
    # In format 1, a relative path starts from the working folder.
    folders = [Path.cwd(), file_folder] if version == 1 else [file_folder, Path.cwd()]
    return FileLookup([*folders, exported_from.absolute()], file_folder)
