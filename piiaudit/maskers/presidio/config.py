"""Presidio's stock configuration, or the user's own."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from piiaudit.errors import InputError
from piiaudit.maskers.local import hub
from piiaudit.maskers.presidio.installation import Entry, PresidioInstallation, class_of, enabled, ours

_ANALYZER_KEYS = {
    "nlp_configuration",
    "recognizer_registry",
    "supported_languages",
    "default_score_threshold",
    "context_aware_enhancer",
}
_WITH_PIPELINE = ("spacy", "slim", "transformers")
_FAMILIES = {
    "HuggingFaceNerRecognizer": hub.TOKEN_CLASSIFIER,
    "MedicalNERRecognizer": hub.TOKEN_CLASSIFIER,
    "GLiNERRecognizer": hub.GLINER,
}
# With any of these, GLiNER chooses other files than those that `hub` would bring.
_OTHER_FILES = ("load_onnx_model", "runtime", "revision", "variant", "cache_dir")


@dataclass(frozen=True)
class Configuration:
    """An analyzer configuration, and the language in which it is audited."""

    analyzer: dict[str, Any]
    language: str
    # The rest is known only of a user's file.
    path: Path | None = None
    digest: str = ""
    languages: tuple[str, ...] = ()
    # It has a model for the language but does not list it, so Presidio leaves out the recognisers for it.
    unlisted: bool = False

    @property
    def engine(self) -> str:
        return str(self.analyzer.get("nlp_configuration", {}).get("nlp_engine_name", "spacy"))

    @property
    def runs_pipeline(self) -> bool:
        return self.engine in _WITH_PIPELINE

    @property
    def model(self) -> str:
        """What it names for the audited language: a spaCy pipeline, if it runs one."""
        name = _model_of(self.analyzer, self.language).get("model_name", "")
        return str(name.get("spacy", "") if isinstance(name, dict) else name)

    @property
    def self_contained(self) -> bool:
        """Whether it runs nothing but rules, a spaCy pipeline and `hub_models`, all of which an identity covers."""
        plain = {"PatternRecognizer", "SpacyRecognizer", "TransformersRecognizer"}
        plain |= ours().classes("generic", "country_specific")
        known = [table for table, _, _ in _hub_models(self.analyzer, self.language)]
        return self.engine in (*_WITH_PIPELINE, "no_op") and all(
            class_of(entry) in plain
            or _is_foreign_model(entry, self.language)
            or (entry in known and not {"tokenizer_name", "text_chunker"} & entry.keys())
            for entry in filter(enabled, _entries(self.analyzer))
        )

    def services(self) -> list[str]:
        return sorted(set(map(class_of, filter(enabled, _entries(self.analyzer)))) & ours().classes("third_party"))

    def denied(self) -> list[str]:
        own = [entry for entry in filter(enabled, _entries(self.analyzer)) if isinstance(entry, dict)]
        lists = (entry.get("deny_list") for entry in own)
        return [str(word) for listed in lists if isinstance(listed, list) for word in listed]

    def hub_models(self) -> dict[str, hub.Family]:
        return {str(table[key]): family for table, key, family in _hub_models(self.analyzer, self.language)}

    def for_package(self, package: PresidioInstallation, *, every_recogniser: bool) -> "Configuration":
        """Checked against that version. `every_recogniser` switches on its national identifiers (Aadhaar, NINO)."""
        if self.path and (ignored := [k for k in self.analyzer if k != "nlp_configuration" and not package.reads(k)]):
            raise InputError(f"{package} would ignore {ignored[0]} in {self.path}. Upgrade Presidio, or take that out.")
        if not every_recogniser:
            return self
        national, stock = package.classes("country_specific"), package.stock_recognisers()
        off = [entry for entry in stock if not enabled(entry) and class_of(entry) in national]
        if not off:
            raise InputError(f"{package} has no recognisers that can be switched on. Use recognisers=stock.")
        registry = self.analyzer.get("recognizer_registry", {})
        on = [each for each in registry.get("recognizers", stock) if enabled(each) or class_of(each) not in national]
        on += [entry | {"enabled": True} for entry in off if class_of(entry) not in set(map(class_of, on))]
        return replace(self, analyzer=self.analyzer | {"recognizer_registry": registry | {"recognizers": on}})

    def settings(
        self,
        pipeline: str | None,
        folders: Mapping[str, Path],
        name_labels: Sequence[str],
        labels: Sequence[str] | None,
        allowed: Mapping[str, Any],
    ) -> str:
        """For `guest.presidio_engine.Engine`: the audited language alone, so that no other's model is fetched.

        It asks for `labels` and for whatever else a name can be taken for; with None, for everything.
        """
        analyzer = copy.deepcopy(self.analyzer)
        if not self.unlisted:
            analyzer["supported_languages"] = [self.language]
        for table, key, _ in _hub_models(analyzer, self.language):
            table[key] = str(folders.get(table[key], table[key]))
        model = _model_of(analyzer, self.language) or {"lang_code": self.language}
        if pipeline and isinstance(model.get("model_name"), dict):
            model["model_name"]["spacy"] = pipeline
        elif pipeline:
            model["model_name"] = pipeline
        engine = analyzer.setdefault("nlp_configuration", {"nlp_engine_name": "spacy"})
        engine["models"] = [model]
        if name_labels:
            # Presidio drops what it has no mapping for, such as the Swedish pipelines' PRS.
            mapping = stock_nlp_configuration()["ner_model_configuration"]["model_to_presidio_entity_mapping"]
            mapping |= dict.fromkeys(name_labels, "PERSON")
            engine["ner_model_configuration"] = {"model_to_presidio_entity_mapping": mapping}
        if entries := _entries(analyzer):
            needed = [each for each in entries if not _is_foreign_model(each, self.language)]
            analyzer["recognizer_registry"]["recognizers"] = needed or entries
        given = {
            "analyzer": analyzer,
            "whole": self.analyzer,
            # Presidio's own file is for English. For another language, its manual has the user give only the model.
            "stock_engine": self.language == "en" and "nlp_configuration" not in self.analyzer,
            "language": self.language,
            "labels": labels and list(labels),
            "allowed": dict(allowed),
        }
        return yaml.safe_dump(given, sort_keys=False)


def stock_nlp_configuration() -> dict[str, Any]:
    return ours().stock_file("default.yaml")


def read_configuration(path: Path, language: str, preferred: str = "") -> Configuration:
    """Takes any of Presidio's three kinds of file: analyzer, NLP engine or recognizer registry.

    Presidio falls back to its defaults when it cannot read a file, which would audit the wrong masker.
    Without a `language` it is audited in the `preferred` one, if it can be.
    """
    try:
        content = path.read_bytes()
        data = _as_analyzer(yaml.safe_load(content))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The Presidio configuration {path} cannot be read: {error}") from error
    if not isinstance(data, dict) or not data or not set(data) <= _ANALYZER_KEYS:
        hint = " An allow list is no part of it: give that as a file of its own." * ("allow_list" in str(data))
        raise _refusal(
            data,
            f"{path} is not a Presidio configuration. Its top level needs nlp_engine_name, or recognizers, "
            f"or only keys among {', '.join(sorted(_ANALYZER_KEYS))}.{hint}",
        )
    with_model = _with_model(path, data) if "nlp_configuration" in data else []
    try:
        entries = list(filter(enabled, _entries(data)))
        declared = data.get("supported_languages") or data.get("recognizer_registry", {}).get("supported_languages")
        languages = _languages(with_model, declared, entries)
    except (AttributeError, KeyError, TypeError) as error:
        problem = f"In {path}, recognizers must be a list, each with a name, and so must languages."
        raise _refusal(data, problem) from error
    if language and (with_model or declared) and language not in languages:
        raise InputError(f"{path.name} is not set up for the language '{language}'. It has: {', '.join(languages)}.")
    if not language and (preferred in languages or not (with_model or declared)):
        language = preferred
    language = language or ("en" if "en" in languages else languages[0])
    unlisted = bool(with_model and entries) and language not in _codes(data.get("supported_languages") or "en")
    return Configuration(data, language, path, hashlib.sha256(content).hexdigest()[:12], languages, unlisted)


def _as_analyzer(data: Any) -> Any:
    if isinstance(data, dict) and "nlp_engine_name" in data:
        return {"nlp_configuration": data}
    return {"recognizer_registry": data} if isinstance(data, dict) and "recognizers" in data else data


def _refusal(data: Any, problem: str) -> InputError:
    """With Presidio's own reason, which is worth the seconds that importing it takes. Old versions give none."""
    with suppress(ImportError):
        from presidio_analyzer.input_validation import ConfigurationValidator

        from piiaudit.maskers.subprocess_worker.presidio_engine import reason

        try:
            ConfigurationValidator.validate_analyzer_configuration(data)
        except Exception as error:
            problem += f" Presidio says: {reason(error)}"
    return InputError(problem)


def _with_model(path: Path, data: dict[str, Any]) -> list[str]:
    engine = data["nlp_configuration"]
    with suppress(KeyError, TypeError):
        if engine["nlp_engine_name"] and engine["models"] and all(model["model_name"] for model in engine["models"]):
            return [str(model["lang_code"]) for model in engine["models"]]
    raise _refusal(
        data, f"The NLP engine in {path} needs nlp_engine_name, and models with a lang_code and a model_name each."
    )


def _model_of(analyzer: dict[str, Any], language: str) -> dict[str, Any]:
    models = analyzer.get("nlp_configuration", {}).get("models", [])
    return next((model for model in reversed(models) if str(model["lang_code"]) == language), {})


def _entries(analyzer: dict[str, Any]) -> list[Any]:
    return list(analyzer.get("recognizer_registry", {}).get("recognizers", []))


def _hub_models(analyzer: dict[str, Any], language: str) -> Iterator[tuple[dict[str, Any], str, hub.Family]]:
    """Where it names each Hugging Face or GLiNER model that it runs for this language: a table and its key."""
    if isinstance(name := _model_of(analyzer, language).get("model_name"), dict) and name.get("transformers"):
        yield name, "transformers", hub.TOKEN_CLASSIFIER
    for entry in _entries(analyzer):
        if (
            _has_model(entry)
            and not _is_foreign_model(entry, language)
            and isinstance(entry.get("model_name"), str)
            and not any(map(entry.get, _OTHER_FILES))
        ):
            yield entry, "model_name", _FAMILIES[class_of(entry)]


def _has_model(entry: Entry) -> bool:
    return isinstance(entry, dict) and enabled(entry) and class_of(entry) in _FAMILIES


def _is_foreign_model(entry: Any, language: str) -> bool:
    """Presidio would load it, and then leave it out."""
    return _has_model(entry) and language not in (_codes(entry.get("supported_languages")) or [language])


def _codes(listed: Iterable[Any] | None) -> list[str]:
    codes = [listed] if isinstance(listed, str) else listed or ()
    return [str(code["language"] if isinstance(code, dict) else code) for code in codes]


def _languages(with_model: list[str], declared: Any, entries: list[Entry]) -> tuple[str, ...]:
    """Those that it can serve. A file that names none is English, plus whatever its own recognisers are for."""
    listed, own = _codes(declared), []
    for entry in entries:
        if isinstance(entry, dict) and class_of(entry) in ("PatternRecognizer", *_FAMILIES):
            own += _codes(entry.get("supported_languages") or entry.get("supported_language"))
    return tuple(dict.fromkeys([code for code in with_model if code in listed] or with_model or listed or ["en", *own]))
