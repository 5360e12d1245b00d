"""A recipe that lists its labels, as a Python module and, where Presidio can do the same, as its configuration."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader

from piiaudit.maskers import export_runtime
from piiaudit.maskers.export_runtime import hiding, loaders
from piiaudit.maskers.export_spec import Exportable, ExportSpec, pins
from piiaudit.maskers.recipe.file import DENY_LIST, Recipe, RecipeFile
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import Progress

MODULE, PRESIDIO, REQUIREMENTS = "name_masker.py", "presidio.yaml", "requirements.txt"
_SUPPORT = "name_masker_parts"
_NER_LABELS = {"PERSON", "LOCATION", "NRP", "DATE_TIME", "ORGANIZATION"}
_LINE = 80


@dataclass(frozen=True)
class ExportedRecipe:
    files: dict[str, bytes]
    commands: list[str]
    lacking: list[str]
    # The argument of the module's class under which the engineers give their own call of a masker, with its title.
    own: dict[str, str]


def export(file: RecipeFile, progress: Progress) -> ExportedRecipe:
    """A masker that rewrites text lists no labels. It is used as it is, so there is nothing to write."""
    recipe, maskers = file.recipe, list(map(build_masker, file.specs(to_run=True)))
    if not all(isinstance(part.labels, tuple) for part in recipe.parts):
        return ExportedRecipe({}, [], [], {})
    ports = [
        masker.export_spec(part.labels or (), progress) if isinstance(masker, Exportable) else None
        for masker, part in zip(maskers, recipe.parts, strict=True)
    ]
    own = {f"own_{at}": masker.traits.title for at, masker in enumerate(maskers, 1) if ports[at - 1] is None}
    every, denied = list(_nested(ports)), file.denied()
    module = _module(recipe, ports, list(own), bool(denied))
    required = pins("regex").items() if recipe.whole_words or denied else ()
    lines = {f"{name}=={version}\n" for port in every for name, version in port.requirements.items()}
    lines |= {f"{name}=={version}\n" for name, version in required}
    written = {MODULE: module, REQUIREMENTS: "".join(sorted(lines))} | _support(module)
    if exact := _presidio(recipe, ports, denied):
        written[PRESIDIO] = exact
    files = {name: content for port in every for name, content in port.files.items()}
    return ExportedRecipe(
        files | {name: text.replace(export_runtime.__name__, _SUPPORT).encode() for name, text in written.items()},
        list(dict.fromkeys(command for port in every for command in port.commands)),
        list(dict.fromkeys(what for port in every for what in port.lacking)),
        own,
    )


def _nested(value: Any) -> Iterator[ExportSpec]:
    if isinstance(value, ExportSpec):
        yield value
        yield from _nested(value.arguments)
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _nested(item)


def _code(value: Any) -> str:
    """Users' text reaches the module only through `repr`."""
    if isinstance(value, ExportSpec):
        opening, closing = f"{value.loader.__name__}(", ")"
        items = [f"{name}={_code(argument)}" for name, argument in value.arguments.items()]
    elif isinstance(value, Mapping):
        opening, closing, items = "{", "}", [f"{key!r}: {_code(item)}" for key, item in value.items()]
    elif isinstance(value, list | tuple):
        opening, closing, items = "[", "]", list(map(_code, value))
    else:
        return repr(value)
    if len(line := ", ".join(items)) <= _LINE:
        return f"{opening}{line}{closing}"
    return f"{opening}\n" + indent("".join(f"{item},\n" for item in items), "    ") + closing


def _module(recipe: Recipe, ports: Sequence[ExportSpec | None], own: list[str], deny_list: bool) -> str:
    used: list[Any] = [port.loader for port in _nested(list(ports))]
    used += [hiding.whole_words] * recipe.whole_words + [hiding.DenyList] * deny_list
    environment = Environment(loader=PackageLoader(__package__, "."), trim_blocks=True, keep_trailing_newline=True)
    return environment.get_template("module.py.jinja").render(
        parts=[
            (_code(port) if port else f"own_{at}", _code(part.labels), repr(part.threshold))
            for at, (port, part) in enumerate(zip(ports, recipe.parts, strict=True), 1)
        ],
        own=own,
        whole_words=recipe.whole_words,
        word=f'r"{hiding.WORD.pattern}"',
        deny_list=deny_list and DENY_LIST,
        sources=[inspect.getsource(each).rstrip() for each in dict.fromkeys(used)],
    )


def _support(code: str) -> dict[str, str]:
    """The files of `portable` that the code imports, directly or not."""
    files: dict[str, str] = {}
    for dotted, plain in re.findall(rf"from {export_runtime.__name__}(?:\.(\w+)| import (\w+))", code):
        source = Path(export_runtime.__file__).with_name(f"{dotted or plain}.py").read_text(encoding="utf-8")
        files |= {f"{_SUPPORT}/__init__.py": "", f"{_SUPPORT}/{dotted or plain}.py": source} | _support(source)
    return files


def _presidio(recipe: Recipe, ports: Sequence[ExportSpec | None], denied: list[str]) -> str | None:
    """Presidio runs one pipeline for a language, cannot widen a span, and takes an allow list only with each call."""
    port, part = ports[0], recipe.parts[0]
    if ports[1:] or recipe.whole_words or port is None or port.loader is not loaders.presidio:
        return None
    engine, language, labels = (port.arguments[key] for key in ("configuration", "language", "entities"))
    if not (isinstance(engine, dict) and labels and set(labels) <= _NER_LABELS) or "allow_list" in port.arguments:
        return None
    predefined = {"type": "predefined", "supported_languages": [language]}
    recognisers: list[dict[str, Any]] = [{"name": "SpacyRecognizer", **predefined, "supported_entities": labels}]
    if "DATE_TIME" in labels:
        recognisers.append({"name": "DateRecognizer", **predefined})
    if denied:
        # Presidio takes the first entry that fits.
        entries = sorted(set(denied), key=lambda entry: (-len(entry), entry))
        own = {"name": "Deny list", "type": "custom", "supported_language": language, "supported_entity": "PERSON"}
        recognisers.append(own | {"deny_list": entries, "deny_list_score": 1.0})
    analyzer = {
        "supported_languages": [language],
        "default_score_threshold": part.threshold,
        "nlp_configuration": engine,
        "recognizer_registry": {
            "supported_languages": [language],
            "global_regex_flags": 26,
            "recognizers": recognisers,
        },
    }
    head = f'# Load with AnalyzerEngineProvider("{PRESIDIO}").create_engine(), and hide all that analyze() returns.\n'
    return head + yaml.safe_dump(analyzer, sort_keys=False)
