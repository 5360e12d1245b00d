"""Read Presidio's stock configuration or the user's own, and learn what it runs without loading it."""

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
from piiaudit.maskers.presidio.installation import Entry, PresidioInstallation, class_of, installed_presidio, is_enabled

_ANALYZER_KEYS = {
    "nlp_configuration",
    "recognizer_registry",
    "supported_languages",
    "default_score_threshold",
    "context_aware_enhancer",
}
_ENGINES_WITH_PIPELINE = ("spacy", "slim", "transformers")
_FAMILIES = {
    "HuggingFaceNerRecognizer": hub.TOKEN_CLASSIFIER,
    "MedicalNERRecognizer": hub.TOKEN_CLASSIFIER,
    "GLiNERRecognizer": hub.GLINER,
}
# With any of these, GLiNER chooses other files than those that `hub` would bring.
_OTHER_FILES_OPTIONS = ("load_onnx_model", "runtime", "revision", "variant", "cache_dir")


@dataclass(frozen=True)
class Configuration:
    """This holds a Presidio analyzer's configuration, and the language in which it is audited."""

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
        """Return the name of the NLP engine, such as spacy or transformers."""
        return str(self.analyzer.get("nlp_configuration", {}).get("nlp_engine_name", "spacy"))

    @property
    def runs_pipeline(self) -> bool:
        return self.engine in _ENGINES_WITH_PIPELINE

    @property
    def model(self) -> str:
        """Return the model that it names for the audited language: the spaCy pipeline, if it runs one."""
        name = _model_of(self.analyzer, self.language).get("model_name", "")
        return str(name.get("spacy", "") if isinstance(name, dict) else name)

    @property
    def self_contained(self) -> bool:
        """Say whether it runs only rules, a spaCy pipeline and `hub_models`, all of which an identity covers."""
        covered_classes = {"PatternRecognizer", "SpacyRecognizer", "TransformersRecognizer"}
        covered_classes |= installed_presidio().classes("generic", "country_specific")
        hub_entries = [table for table, _, _ in _hub_models(self.analyzer, self.language)]
        return self.engine in (*_ENGINES_WITH_PIPELINE, "no_op") and all(
            class_of(entry) in covered_classes
            or _is_foreign_model(entry, self.language)
            or (entry in hub_entries and not {"tokenizer_name", "text_chunker"} & entry.keys())
            for entry in _enabled_entries(self.analyzer)
        )

    def services(self) -> list[str]:
        """List its recognisers that send texts to a service."""
        classes = {class_of(entry) for entry in _enabled_entries(self.analyzer)}
        return sorted(classes & installed_presidio().classes("third_party"))

    def denied(self) -> list[str]:
        """List the entries of all its deny lists."""
        words: list[str] = []
        for entry in _enabled_entries(self.analyzer):
            if isinstance(entry, dict) and isinstance(entry.get("deny_list"), list):
                words += map(str, entry["deny_list"])
        return words

    def hub_models(self) -> dict[str, hub.Family]:
        """Return the Hugging Face and GLiNER models that it runs for the audited language, by name."""
        return {str(table[key]): family for table, key, family in _hub_models(self.analyzer, self.language)}

    def for_package(self, package: PresidioInstallation, *, every_recogniser: bool) -> "Configuration":
        """Check it against a version of Presidio. `every_recogniser` switches on national identifiers, such as NINO."""
        if self.path:
            for key in self.analyzer:
                if key != "nlp_configuration" and not package.reads(key):
                    raise InputError(
                        f"{package} would ignore {key} in {self.path}. Upgrade Presidio, or take that out."
                    )
        if not every_recogniser:
            return self
        registry = _with_national_recognisers(self.analyzer.get("recognizer_registry", {}), package)
        return replace(self, analyzer=self.analyzer | {"recognizer_registry": registry})

    def settings(
        self,
        *,
        pipeline: str | None,
        folders: Mapping[str, Path],
        name_labels: Sequence[str],
        labels: Sequence[str] | None,
        allowed: Mapping[str, Any],
    ) -> str:
        """Write the YAML from which `presidio_engine.Engine` builds an analyzer.

        The engine asks for `labels` and for whatever else a name can be taken for; with None, for everything.
        `allowed` holds the allow list's keyword arguments. The rest are as for `single_language`.
        """
        settings = {
            "analyzer": self.single_language(pipeline, folders, name_labels),
            "whole": self.analyzer,
            "stock_engine": self.uses_stock_engine,
            "language": self.language,
            "labels": None if labels is None else list(labels),
            "allowed": dict(allowed),
        }
        return yaml.safe_dump(settings, sort_keys=False)

    def single_language(
        self, pipeline: str | None, folders: Mapping[str, Path], name_labels: Sequence[str]
    ) -> dict[str, Any]:
        """Return the analyzer's configuration for the audited language alone, so that no other's model is fetched.

        It runs `pipeline`, takes Hugging Face models from `folders`, and maps `name_labels` to PERSON.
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
        if entries := _recogniser_entries(analyzer):
            needed = [entry for entry in entries if not _is_foreign_model(entry, self.language)]
            analyzer["recognizer_registry"]["recognizers"] = needed or entries
        return analyzer

    @property
    def uses_stock_engine(self) -> bool:
        """Presidio's own file is for English. For another language, its manual has the user give only the model."""
        return self.language == "en" and "nlp_configuration" not in self.analyzer


def stock_nlp_configuration() -> dict[str, Any]:
    """Return the NLP-engine configuration that the installed Presidio uses when it is given none."""
    return installed_presidio().stock_file("default.yaml")


def read_configuration(path: Path, language: str, preferred: str = "") -> Configuration:
    """Read any of Presidio's three kinds of file: analyzer, NLP engine or recognizer registry.

    It is checked here because Presidio falls back to its defaults when it cannot read a file, which would audit the
    wrong masker. Without a `language` it is audited in the `preferred` one, if it can be.
    """
    data, digest = _read_analyzer(path)
    with_model = _languages_with_model(path, data) if "nlp_configuration" in data else []
    try:
        entries = _enabled_entries(data)
        declared = data.get("supported_languages") or data.get("recognizer_registry", {}).get("supported_languages")
        languages = _supported_languages(with_model, declared, entries)
    except (AttributeError, KeyError, TypeError) as error:
        problem = f"In {path}, recognizers must be a list, each with a name, and so must languages."
        raise _configuration_error(data, problem) from error
    takes_any_language = not with_model and not declared
    if not language:
        language = _default_language(languages, preferred, takes_any_language)
    elif language not in languages and not takes_any_language:
        raise InputError(f"{path.name} is not set up for the language '{language}'. It has: {', '.join(languages)}.")
    unlisted = bool(with_model and entries) and language not in _language_codes(data.get("supported_languages") or "en")
    return Configuration(data, language, path=path, digest=digest, languages=languages, unlisted=unlisted)


def _read_analyzer(path: Path) -> tuple[dict[str, Any], str]:
    """Return the file as an analyzer's configuration, and a hash of it."""
    try:
        content = path.read_bytes()
        data = _as_analyzer(yaml.safe_load(content))
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The Presidio configuration {path} cannot be read: {error}") from error
    if not isinstance(data, dict) or not data or not set(data) <= _ANALYZER_KEYS:
        problem = (
            f"{path} is not a Presidio configuration. Its top level needs nlp_engine_name, or recognizers, "
            f"or only keys among {', '.join(sorted(_ANALYZER_KEYS))}."
        )
        if "allow_list" in str(data):
            problem += " An allow list is no part of it: give that as a file of its own."
        raise _configuration_error(data, problem)
    return data, hashlib.sha256(content).hexdigest()[:12]


def _default_language(languages: Sequence[str], preferred: str, takes_any_language: bool) -> str:
    if preferred and (preferred in languages or takes_any_language):
        return preferred
    return "en" if "en" in languages else languages[0]


def _with_national_recognisers(registry: dict[str, Any], package: PresidioInstallation) -> dict[str, Any]:
    """Switch on the recognisers of national identifiers that this Presidio ships switched off."""
    national = package.classes("country_specific")
    stock = package.stock_recognisers()

    def is_switched_off(entry: Entry) -> bool:
        return not is_enabled(entry) and class_of(entry) in national

    switched_off = [entry for entry in stock if is_switched_off(entry)]
    if not switched_off:
        raise InputError(f"{package} has no recognisers that can be switched on. Use recognisers=stock.")
    entries = [entry for entry in registry.get("recognizers", stock) if not is_switched_off(entry)]
    present = {class_of(entry) for entry in entries}
    entries += [entry | {"enabled": True} for entry in switched_off if class_of(entry) not in present]
    return registry | {"recognizers": entries}


def _as_analyzer(data: Any) -> Any:
    if isinstance(data, dict) and "nlp_engine_name" in data:
        return {"nlp_configuration": data}
    return {"recognizer_registry": data} if isinstance(data, dict) and "recognizers" in data else data


def _configuration_error(data: Any, problem: str) -> InputError:
    """Add Presidio's own reason to a problem, which is worth the seconds of importing it. Old versions give none."""
    with suppress(ImportError):
        from presidio_analyzer.input_validation import ConfigurationValidator

        from piiaudit.maskers.subprocess_worker.presidio_engine import describe_error

        try:
            ConfigurationValidator.validate_analyzer_configuration(data)
        except Exception as error:
            problem += f" Presidio says: {describe_error(error)}"
    return InputError(problem)


def _languages_with_model(path: Path, data: dict[str, Any]) -> list[str]:
    engine = data["nlp_configuration"]
    with suppress(KeyError, TypeError):
        if engine["nlp_engine_name"] and engine["models"] and all(model["model_name"] for model in engine["models"]):
            return [str(model["lang_code"]) for model in engine["models"]]
    raise _configuration_error(
        data, f"The NLP engine in {path} needs nlp_engine_name, and models with a lang_code and a model_name each."
    )


def _model_of(analyzer: dict[str, Any], language: str) -> dict[str, Any]:
    models = analyzer.get("nlp_configuration", {}).get("models", [])
    return next((model for model in reversed(models) if str(model["lang_code"]) == language), {})


def _recogniser_entries(analyzer: dict[str, Any]) -> list[Any]:
    return list(analyzer.get("recognizer_registry", {}).get("recognizers", []))


def _enabled_entries(analyzer: dict[str, Any]) -> list[Any]:
    return [entry for entry in _recogniser_entries(analyzer) if is_enabled(entry)]


def _hub_models(analyzer: dict[str, Any], language: str) -> Iterator[tuple[dict[str, Any], str, hub.Family]]:
    """Yield the table and the key under which it names each Hugging Face or GLiNER model for this language."""
    name = _model_of(analyzer, language).get("model_name")
    if isinstance(name, dict) and name.get("transformers"):
        yield name, "transformers", hub.TOKEN_CLASSIFIER
    for entry in _recogniser_entries(analyzer):
        if (
            _has_model(entry)
            and not _is_foreign_model(entry, language)
            and isinstance(entry.get("model_name"), str)
            and not any(map(entry.get, _OTHER_FILES_OPTIONS))
        ):
            yield entry, "model_name", _FAMILIES[class_of(entry)]


def _has_model(entry: Entry) -> bool:
    return isinstance(entry, dict) and is_enabled(entry) and class_of(entry) in _FAMILIES


def _is_foreign_model(entry: Any, language: str) -> bool:
    """Say whether a recogniser's model is for other languages. Presidio would load it, and then leave it out."""
    return _has_model(entry) and language not in (_language_codes(entry.get("supported_languages")) or [language])


def _language_codes(listed: Iterable[Any] | None) -> list[str]:
    """Presidio takes one code, a list of codes, or a list of tables with a `language` each."""
    if isinstance(listed, str):
        return [listed]
    return [str(code["language"] if isinstance(code, dict) else code) for code in listed or ()]


def _supported_languages(with_model: list[str], declared: Any, entries: list[Entry]) -> tuple[str, ...]:
    """A file that names no language is English, plus whatever its own recognisers are for."""
    listed = _language_codes(declared)
    implied = ["en"]
    for entry in entries:
        if isinstance(entry, dict) and class_of(entry) in ("PatternRecognizer", *_FAMILIES):
            implied += _language_codes(entry.get("supported_languages") or entry.get("supported_language"))
    listed_with_model = [code for code in with_model if code in listed]
    return tuple(dict.fromkeys(listed_with_model or with_model or listed or implied))
