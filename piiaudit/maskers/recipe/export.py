"""Write a recipe out as a Python module and, where Presidio can do the same, as a Presidio configuration."""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

import yaml
from jinja2 import Environment, PackageLoader

from piiaudit.maskers import export_runtime
from piiaudit.maskers.by_language import KEY, OTHER, is_by_language
from piiaudit.maskers.export_runtime import hiding, loaders
from piiaudit.maskers.export_spec import ExportSpec, export_spec_of, pinned_versions
from piiaudit.maskers.recipe.file import DENY_LIST, Recipe, RecipeFile
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spec import Spec
from piiaudit.progress import Progress

MODULE = "name_masker.py"
PRESIDIO = "presidio.yaml"
REQUIREMENTS = "requirements.txt"
# What `export_runtime` is called in a hand-over.
_RUNTIME_PACKAGE = "name_masker_parts"
_NER_LABELS = {"PERSON", "LOCATION", "NRP", "DATE_TIME", "ORGANIZATION"}
_LINE_LENGTH = 80


class AuditFunction(NamedTuple):
    """A function of the module through which piiaudit can audit the module itself."""

    name: str
    # The language of the texts that it takes, or "" for any.
    language: str
    # The source of the arguments for the module's class.
    arguments: str

    @property
    def spec(self) -> str:
        """The value for `--masker`."""
        spec = f"python:{Path(MODULE).stem}:{self.name}"
        return f"{self.language}={spec}" if self.language else spec


@dataclass(frozen=True)
class ExportedRecipe:
    """An exported recipe holds the files to hand over, the commands that fetch its models, and what it lacks."""

    files: dict[str, bytes] = field(default_factory=dict)
    commands: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)
    # As in `ExportSpec`.
    local_paths: dict[str, Path] = field(default_factory=dict)
    # The argument of the module's class under which the engineers give their own call of a masker, with its title.
    own_calls: dict[str, str] = field(default_factory=dict)
    # The languages of which the module must be told one. Empty if it takes a text alone.
    languages: list[str] = field(default_factory=list)
    # Empty if the module cannot run without the engineers' own calls.
    audit_functions: list[AuditFunction] = field(default_factory=list)


def export_recipe(
    file: RecipeFile, progress: Progress, *, tested: Recipe | None = None, tested_languages: Iterable[str] = ()
) -> ExportedRecipe:
    """Write the code that hides what a recipe hides, for use without piiaudit.

    `tested` is the recipe as it was validated, if that had a shorter deny list. A masker that rewrites text lists no
    labels. It is used as it is, so there is nothing to write.
    """
    recipe = file.recipe
    specs = file.specs(to_run=True)
    maskers = list(map(build_masker, specs))
    if not all(isinstance(part.labels, tuple) for part in recipe.parts):
        return ExportedRecipe()
    exports = []
    own_calls = {}
    for number, (masker, part) in enumerate(zip(maskers, recipe.parts, strict=True), 1):
        exported = export_spec_of(masker, part.labels or (), progress)
        exports.append(exported)
        if exported is None:
            own_calls[f"own_{number}"] = masker.traits.title
    all_exports = list(_export_specs_in(exports))
    languages = _languages(specs, tested_languages)
    without_code = ExportedRecipe(
        files={name: content for exported in all_exports for name, content in exported.files.items()},
        commands=list(dict.fromkeys(command for exported in all_exports for command in exported.commands)),
        lacking=list(dict.fromkeys(missing for exported in all_exports for missing in exported.lacking)),
        local_paths={name: path for exported in all_exports for name, path in exported.local_paths.items()},
        own_calls=own_calls,
        languages=languages,
        audit_functions=[] if own_calls else _audit_functions(languages, tested),
    )
    return replace(
        without_code, files=without_code.files | _generated_files(recipe, exports, without_code, file.denied())
    )


def _languages(specs: Sequence[str], tested_languages: Iterable[str]) -> list[str]:
    """Return the languages that a recipe has a masker for or was tested in, if any of its parts goes by language."""
    keys = [key for spec in specs if is_by_language(spec) for key in Spec.parse(spec).options]
    if not keys:
        return []
    return list(dict.fromkeys([*keys, *map(language_argument, tested_languages)]))


def language_argument(language: str) -> str:
    """Return what to give a module that goes by language, for a text of an audit in this language."""
    code = loaders.without_region(language)
    return code if KEY.fullmatch(code) else OTHER


def _audit_functions(languages: Sequence[str], tested: Recipe | None) -> list[AuditFunction]:
    name, arguments = ("detect_as_tested", f"deny_list={tested.deny_list or None!r}") if tested else ("detect", "")
    if not languages:
        return [AuditFunction(name, "", arguments)]
    return [AuditFunction(f"{name}_{language}", language, arguments) for language in languages]


def _generated_files(
    recipe: Recipe, exports: list[ExportSpec | None], without_code: ExportedRecipe, denied: list[str]
) -> dict[str, bytes]:
    module = _render_module(recipe, exports, without_code, has_deny_list=bool(denied))
    requirements = _requirements(exports, needs_regex=recipe.whole_words or bool(denied))
    texts = {MODULE: module, REQUIREMENTS: requirements} | _runtime_files(module)
    if configuration := _presidio_configuration(recipe, exports, denied):
        texts[PRESIDIO] = configuration
    return {name: text.replace(export_runtime.__name__, _RUNTIME_PACKAGE).encode() for name, text in texts.items()}


def _requirements(exports: list[ExportSpec | None], *, needs_regex: bool) -> str:
    packages = [package for exported in _export_specs_in(exports) for package in exported.requirements.items()]
    if needs_regex:
        packages += pinned_versions("regex").items()
    return "".join(sorted({f"{name}=={version}\n" for name, version in packages}))


def _export_specs_in(value: Any) -> Iterator[ExportSpec]:
    """Yield every export spec in a value, including those among another's arguments."""
    if isinstance(value, ExportSpec):
        yield value
        yield from _export_specs_in(value.arguments)
    elif isinstance(value, Mapping):
        yield from _export_specs_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _export_specs_in(item)


def _as_source(value: Any) -> str:
    """Write a value as Python source. Users' text reaches the module only through `repr`."""
    if isinstance(value, ExportSpec):
        arguments = [f"{name}={_as_source(argument)}" for name, argument in value.arguments.items()]
        return _bracketed(f"{value.loader.__name__}(", arguments, ")")
    if isinstance(value, Mapping):
        return _bracketed("{", [f"{key!r}: {_as_source(item)}" for key, item in value.items()], "}")
    if isinstance(value, list | tuple):
        return _bracketed("[", [_as_source(item) for item in value], "]")
    return repr(value)


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    """Put the items on one line if they fit, or else each on its own."""
    line = ", ".join(items)
    if len(line) <= _LINE_LENGTH:
        return f"{opening}{line}{closing}"
    return f"{opening}\n" + indent("".join(f"{item},\n" for item in items), "    ") + closing


def _render_module(
    recipe: Recipe, exports: list[ExportSpec | None], without_code: ExportedRecipe, *, has_deny_list: bool
) -> str:
    to_copy: list[Any] = [exported.loader for exported in _export_specs_in(exports)]
    if without_code.languages:
        to_copy.append(loaders.without_region)
    if recipe.whole_words:
        to_copy.append(hiding.whole_words)
    if has_deny_list:
        to_copy.append(hiding.DenyList)
    parts = []
    for number, (exported, part) in enumerate(zip(exports, recipe.parts, strict=True), 1):
        finder = _as_source(exported) if exported else f"own_{number}"
        parts.append((finder, _as_source(part.labels), repr(part.threshold)))
    environment = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True)
    return environment.get_template("module.py.jinja").render(
        parts=parts,
        own_calls=list(without_code.own_calls),
        languages=without_code.languages,
        audit_functions=without_code.audit_functions,
        whole_words=recipe.whole_words,
        word=f'r"{hiding.WORD.pattern}"',
        deny_list=DENY_LIST if has_deny_list else None,
        sources=[inspect.getsource(definition).rstrip() for definition in dict.fromkeys(to_copy)],
    )


def _runtime_files(code: str) -> dict[str, str]:
    """Return the files of `export_runtime` that the code imports, directly or not."""
    files: dict[str, str] = {}
    for after_dot, after_import in re.findall(rf"from {export_runtime.__name__}(?:\.(\w+)| import (\w+))", code):
        name = f"{after_dot or after_import}.py"
        source = Path(export_runtime.__file__).with_name(name).read_text(encoding="utf-8")
        files |= {f"{_RUNTIME_PACKAGE}/__init__.py": "", f"{_RUNTIME_PACKAGE}/{name}": source} | _runtime_files(source)
    return files


def _presidio_configuration(recipe: Recipe, exports: Sequence[ExportSpec | None], denied: list[str]) -> str | None:
    """Return a Presidio configuration that hides exactly what the recipe does, or None if none can.

    Presidio runs one pipeline for a language, cannot widen a span, and takes an allow list only with each call.
    """
    exported = exports[0]
    if len(exports) > 1 or recipe.whole_words or exported is None or exported.loader is not loaders.presidio:
        return None
    engine = exported.arguments["configuration"]
    language = exported.arguments["language"]
    labels = exported.arguments["entities"]
    if not (isinstance(engine, dict) and labels and set(labels) <= _NER_LABELS) or "allow_list" in exported.arguments:
        return None
    analyzer = {
        "supported_languages": [language],
        "default_score_threshold": recipe.parts[0].threshold,
        "nlp_configuration": engine,
        "recognizer_registry": {
            "supported_languages": [language],
            "global_regex_flags": int(re.DOTALL | re.MULTILINE | re.IGNORECASE),
            "recognizers": _recognisers(language, labels, denied),
        },
    }
    head = f'# Load with AnalyzerEngineProvider("{PRESIDIO}").create_engine(), and hide all that analyze() returns.\n'
    return head + yaml.safe_dump(analyzer, sort_keys=False)


def _recognisers(language: str, labels: list[str], denied: list[str]) -> list[dict[str, Any]]:
    predefined = {"type": "predefined", "supported_languages": [language]}
    recognisers: list[dict[str, Any]] = [{"name": "SpacyRecognizer", **predefined, "supported_entities": labels}]
    if "DATE_TIME" in labels:
        recognisers.append({"name": "DateRecognizer", **predefined})
    if denied:
        recognisers.append(
            {
                "name": "Deny list",
                "type": "custom",
                "supported_language": language,
                "supported_entity": "PERSON",
                # The longest first, since Presidio takes the first entry that fits.
                "deny_list": sorted(set(denied), key=lambda entry: (-len(entry), entry)),
                "deny_list_score": 1.0,
            }
        )
    return recognisers
