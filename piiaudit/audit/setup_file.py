"""A set-up as TOML, from which an audit is repeated exactly."""

import math
import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from piiaudit.audit import plan
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.stored import StoredNames, StoredTemplates
from piiaudit.commands.common import warn
from piiaudit.corpus import catalog
from piiaudit.corpus.model import NameSet, TemplateSet
from piiaudit.engine import database
from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.maskers.file_lookup import FileLookup
from piiaudit.maskers.languages import folded
from piiaudit.progress import Progress, silent
from piiaudit.records import checked

FORMAT = 2
_FOLDER = "exported_from"


def to_toml(audited: Plan, settings: Settings) -> str:
    """Built-in sets go in by id and hash. Users' own go in whole, so that the file stands alone."""
    setup = audited.setup.model_copy(update={"settings": settings})
    config: dict[str, Any] = {"format": FORMAT, **setup.model_dump(mode="json", exclude_none=True)}
    config["sha256"] = audited.hashes
    # A follow-up's draw cannot be repeated without its forerunners' names, which must not travel with it.
    if setup.names not in catalog.NAME_SETS or audited.forerunners:
        config["names"] = audited.names.title if setup.names in catalog.NAME_SETS else Path(setup.names).name
        config["selection"]["exclude"] = []
        config["own_names"] = StoredNames.of(audited.names, missing=math.nan).model_dump(
            exclude_none=True
        )  # TOML has no null
    if setup.templates not in catalog.TEMPLATE_SETS:
        config["templates"] = Path(setup.templates).name
        config["own_templates"] = StoredTemplates.of(audited.templates).model_dump()
    here = FileLookup([Path.cwd()], Path.cwd())
    for spec in setup.maskers:
        here.masker(spec)
    if here.relative:  # the last place to look, so that the file works from any folder
        config = {"format": FORMAT, _FOLDER: str(Path.cwd())} | config
    return "# Repeat this audit with: piiaudit run --config FILE --out DIR\n" + tomli_w.dumps(config)


def read_maskers(path: Path) -> tuple[str, ...]:
    return _read(path)[0].maskers


def read_config(path: Path, progress: Progress = silent) -> tuple[Setup, NameSet, TemplateSet]:
    setup, hashes, own_names, own_templates = _read(path)
    try:
        names = StoredNames.model_validate(own_names).read() if own_names else None
        templates = StoredTemplates.model_validate(own_templates).read() if own_templates else None
        expected = dict(hashes)
    except (ValueError, LookupError, TypeError):
        raise InputError(f"The names or templates in {path.name} are damaged. Export it again.") from None
    names = names or catalog.load_names(setup.names, setup.selection, setup.columns, progress)
    templates = templates or catalog.load_templates(setup.templates, progress, setup.template_reading)
    for what, digest in {"names": plan.names_hash(names), "templates": plan.templates_hash(templates)}.items():
        if expected.get(what, digest) != digest:
            raise InputError(
                f"The {what} are not those that {path.name} was exported with, so the audit would not be the same. "
                f"If you changed them on purpose, delete the `{what}` line under [sha256]."
            )
    return setup, names, templates


def _read(path: Path) -> tuple[Setup, Any, Any, Any]:
    """The set-up with its files found, and its hashes, names and templates as they stand there."""
    try:
        config = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Mend that line, or export it again.") from None
    version = config.pop("format", None)
    if not isinstance(version, int):
        raise InputError(f"{path.name} does not start with `format = {FORMAT}`, so it is not an audit's set-up.")
    if version > FORMAT:
        raise database.newer_version(path.name)
    hashes, own_names, own_templates = (config.pop(key, {}) for key in ("sha256", "own_names", "own_templates"))
    beside, exported_from = path.absolute().parent, Path(str(config.pop(_FOLDER, ""))).absolute()
    # Format 1 meant the working folder.
    finder = FileLookup([*([Path.cwd(), beside] if version == 1 else [beside, Path.cwd()]), exported_from], beside)
    setup = checked(Setup, config, path.name)
    found: dict[str, Any] = {"maskers": tuple(map(finder.masker, folded(setup.maskers)))}
    if not own_names and setup.names not in catalog.NAME_SETS:
        found["names"] = finder.source(setup.names)
    if not own_templates and setup.templates not in catalog.TEMPLATE_SETS:
        found["templates"] = finder.source(setup.templates)
    setup = setup.model_copy(update=found)
    warn(dict.fromkeys(finder.notes))
    return setup, hashes, own_names, own_templates
