"""Presidio's stock configuration, or the user's own. Presidio's files are read without importing it."""

import copy
import hashlib
import importlib.util
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from piiaudit.errors import InputError

_ENHANCER = "context_aware_enhancer"
_ANALYZER_KEYS = {
    "nlp_configuration",
    "recognizer_registry",
    "supported_languages",
    "default_score_threshold",
    _ENHANCER,
}

# An entry of a registry: a class's name, or a table.
Entry = str | dict[str, Any]


@dataclass(frozen=True)
class Configuration:
    """A whole analyzer configuration, and the language in which it is audited."""

    analyzer: dict[str, Any]
    language: str
    # The rest is known only of a user's file.
    path: Path | None = None
    digest: str = ""
    languages: tuple[str, ...] = ()
    # The spaCy pipeline that it names for the audited language.
    model: str | None = None
    # Whether it runs nothing but spaCy, patterns and deny lists. Other recognisers have their own model or service.
    self_contained: bool = True

    def with_pipeline(self, source: str) -> dict[str, Any]:
        """The configuration for the audited language alone, so that no other language's model is fetched."""
        analyzer = copy.deepcopy(self.analyzer)
        analyzer["supported_languages"] = [self.language]
        analyzer["nlp_configuration"]["models"] = [{"lang_code": self.language, "model_name": source}]
        return analyzer

    def with_name_labels(self, labels: Iterable[str]) -> "Configuration":
        """Presidio drops what it has no mapping for, such as the Swedish pipelines' PRS."""
        mapping = stock_nlp_configuration()["ner_model_configuration"]["model_to_presidio_entity_mapping"]
        ner = {"model_to_presidio_entity_mapping": mapping | dict.fromkeys(labels, "PERSON")}
        engine = self.analyzer["nlp_configuration"] | {"ner_model_configuration": ner}
        return replace(self, analyzer=self.analyzer | {"nlp_configuration": engine})

    def with_every_recogniser(self) -> "Configuration":
        """With the national identifiers that Presidio ships switched off (Aadhaar, NINO) on."""
        national = _classes("country_specific")
        stock = _stock_file("default_recognizers.yaml")["recognizers"]
        off = [entry for entry in stock if not _enabled(entry) and _class_of(entry) in national]
        if not off:
            raise InputError(f"{_installed()} has no recognisers that can be switched on. Use recognisers=stock.")
        registry = self.analyzer.get("recognizer_registry", {})
        on = [
            entry for entry in registry.get("recognizers", stock) if _enabled(entry) or _class_of(entry) not in national
        ]
        on += [entry | {"enabled": True} for entry in off if _class_of(entry) not in set(map(_class_of, on))]
        return replace(self, analyzer=self.analyzer | {"recognizer_registry": registry | {"recognizers": on}})


def stock_nlp_configuration(language: str = "en") -> dict[str, Any]:
    """Presidio's own file is for English. For another language its manual has the user give only the model."""
    return _stock_file("default.yaml") if language == "en" else {"nlp_engine_name": "spacy"}


def stock_configuration(language: str) -> Configuration:
    return Configuration({"nlp_configuration": stock_nlp_configuration(language)}, language)


def read_configuration(path: Path, language: str, preferred: str = "") -> Configuration:
    """Takes any of Presidio's three kinds of file: analyzer, NLP engine or recognizer registry.

    Presidio falls back to its defaults when it cannot read a file, which would audit the wrong masker.
    Without a `language` it is audited in the `preferred` one, if it can be.
    """
    try:
        content = path.read_bytes()
        data = _as_analyzer(path, yaml.safe_load(content))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The Presidio configuration {path} cannot be read: {error}") from error
    models = _models(path, data["nlp_configuration"]) if data.get("nlp_configuration") else {}
    try:
        registry = data.get("recognizer_registry", {})
        entries = list(filter(_enabled, registry.get("recognizers", [])))
        classes = set(map(_class_of, entries))
        declared = data.get("supported_languages") or registry.get("supported_languages")
        languages = _languages(list(models), declared, entries)
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"In {path}, recognizers must be a list, each with a name, and so must languages.") from error
    if language and (models or declared) and language not in languages:
        raise InputError(f"{path.name} is not set up for the language '{language}'. It has: {', '.join(languages)}.")
    if not language and (preferred in languages or not (models or declared)):
        language = preferred
    language = language or ("en" if "en" in languages else languages[0])
    return Configuration(
        data if models else data | {"nlp_configuration": stock_nlp_configuration(language)},
        language,
        path,
        hashlib.sha256(content).hexdigest()[:12],
        languages,
        models.get(language),
        classes <= {"PatternRecognizer", "SpacyRecognizer", *identifier_recognisers()},
    )


def identifier_recognisers() -> frozenset[str]:
    """Presidio's classes for card numbers, phone numbers and the like."""
    return _classes("generic") | _classes("country_specific")


@cache
def ships(recogniser: str) -> bool:
    """Whether the installed Presidio's stock registry lists this class, on or off."""
    return recogniser in map(_class_of, _stock_file("default_recognizers.yaml")["recognizers"])


def _as_analyzer(path: Path, data: Any) -> dict[str, Any]:
    if isinstance(data, dict) and "nlp_engine_name" in data:
        return {"nlp_configuration": data}
    if isinstance(data, dict) and "recognizers" in data:
        return {"recognizer_registry": data}
    if not isinstance(data, dict) or not data or not set(data) <= _ANALYZER_KEYS:
        raise InputError(
            f"{path} is not a Presidio configuration. Its top level needs nlp_engine_name, or recognizers, "
            f"or only keys among {', '.join(sorted(_ANALYZER_KEYS))}."
        )
    if _ENHANCER in data and _ENHANCER.encode() not in (_package() / "analyzer_engine_provider.py").read_bytes():
        raise InputError(f"{_installed()} would ignore {_ENHANCER} in {path}. Upgrade Presidio, or take that out.")
    return data


def _models(path: Path, engine: Any) -> dict[str, str]:
    try:
        if engine["nlp_engine_name"] != "spacy":
            raise InputError(
                f"{path} uses Presidio's '{engine['nlp_engine_name']}' engine, and only 'spacy' runs here. "
                "Audit that set-up through its REST server, with an http: masker."
            )
        if models := {str(model["lang_code"]): str(model["model_name"]) for model in engine["models"]}:
            return models
    except (KeyError, TypeError):
        pass
    raise InputError(
        f"The NLP engine in {path} needs nlp_engine_name, and models with a lang_code and a model_name each."
    )


def _languages(with_model: list[str], declared: Any, entries: list[Entry]) -> tuple[str, ...]:
    """Those that it can serve. A file that names none is English, plus whatever its own recognisers are for."""
    listed = [declared] if isinstance(declared, str) else list(map(str, declared or ()))
    own = []
    for entry in entries:
        if isinstance(entry, dict) and _class_of(entry) == "PatternRecognizer":
            codes = entry.get("supported_languages") or [entry.get("supported_language") or "en"]
            own += [str(code["language"] if isinstance(code, dict) else code) for code in codes]
    return tuple(dict.fromkeys([code for code in with_model if code in listed] or with_model or listed or ["en", *own]))


def _enabled(entry: Entry) -> bool:
    return isinstance(entry, str) or bool(entry.get("enabled", True))


def _class_of(entry: Entry) -> str:
    if isinstance(entry, str):
        return entry
    # With no type, Presidio goes by whether it holds patterns or a deny list.
    own = entry.get("type", "custom" if {"patterns", "deny_list"} & set(entry) else "predefined") == "custom"
    return "PatternRecognizer" if own else str(entry.get("class_name") or entry["name"])


@cache
def _classes(folder: str) -> frozenset[str]:
    """Only recent versions say in their registry which recognisers are national, but all keep them in one folder."""
    sources = (
        file.read_text(encoding="utf-8") for file in (_package() / "predefined_recognizers" / folder).rglob("*.py")
    )
    return frozenset(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))


def _stock_file(name: str) -> dict[str, Any]:
    return dict(yaml.safe_load((_package() / "conf" / name).read_bytes()))


def _package() -> Path:
    package = importlib.util.find_spec("presidio_analyzer")
    assert package and package.origin
    return Path(package.origin).parent


def _installed() -> str:
    return f"Presidio {version('presidio-analyzer')}"
