"""Presidio's stock configuration, or the user's own."""

import copy
import hashlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from piiaudit.errors import InputError

_ANALYZER_KEYS = {
    "nlp_configuration",
    "recognizer_registry",
    "supported_languages",
    "default_score_threshold",
    "context_aware_enhancer",
}


def stock_nlp_configuration() -> dict[str, Any]:
    return _stock_file("default.yaml")


def every_recogniser() -> dict[str, Any]:
    """The stock registry, with the national identifiers that Presidio ships switched off (Aadhaar, NINO) on."""
    registry = _stock_file("default_recognizers.yaml")
    for recogniser in registry["recognizers"]:
        if recogniser.get("country_code"):
            recogniser["enabled"] = True
    return registry


def _stock_file(name: str) -> dict[str, Any]:
    """Read without importing Presidio."""
    package = importlib.util.find_spec("presidio_analyzer")
    assert package and package.origin
    return dict(yaml.safe_load((Path(package.origin).parent / "conf" / name).read_bytes()))


@dataclass(frozen=True)
class OwnConfiguration:
    """A user's file, as a whole analyzer configuration."""

    path: Path
    digest: str
    analyzer: dict[str, Any]
    language: str
    # The spaCy pipeline that the file names for that language.
    model: str | None

    def with_pipeline(self, source: str) -> dict[str, Any]:
        """The configuration for the audited language alone, so that no other language's model is fetched."""
        analyzer = copy.deepcopy(self.analyzer)
        analyzer["supported_languages"] = [self.language]
        analyzer["nlp_configuration"]["models"] = [{"lang_code": self.language, "model_name": source}]
        return analyzer


def read_configuration(file: str) -> OwnConfiguration:
    """Takes any of Presidio's three kinds of file: analyzer, NLP engine or recognizer registry.

    Presidio falls back to its defaults when it cannot read a file, which would audit the wrong masker.
    """
    path = Path(file).expanduser()
    try:
        content = path.read_bytes()
        data = yaml.safe_load(content)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"The Presidio configuration {path} cannot be read: {error}") from error
    if isinstance(data, dict) and "nlp_engine_name" in data:
        data = {"nlp_configuration": data}
    elif isinstance(data, dict) and "recognizers" in data:
        data = {"recognizer_registry": data}
    if not isinstance(data, dict) or not data or not set(data) <= _ANALYZER_KEYS:
        raise InputError(
            f"{path} is not a Presidio configuration. Its top level needs nlp_engine_name, or recognizers, "
            f"or only keys among {', '.join(sorted(_ANALYZER_KEYS))}."
        )
    own_engine = data.get("nlp_configuration")
    engine = data["nlp_configuration"] = own_engine or stock_nlp_configuration()
    try:
        if engine["nlp_engine_name"] != "spacy":
            raise InputError(
                f"{path} uses Presidio's '{engine['nlp_engine_name']}' engine, and only 'spacy' runs here. "
                "Audit that set-up through its REST server, with an http: masker."
            )
        models = {str(model["lang_code"]): str(model["model_name"]) for model in engine["models"]}
        language = "en" if "en" in models else next(iter(models))
    except (KeyError, TypeError, StopIteration) as error:
        raise InputError(
            f"The NLP engine in {path} needs nlp_engine_name, and models with a lang_code and a model_name each."
        ) from error
    digest = hashlib.sha256(content).hexdigest()[:12]
    return OwnConfiguration(path, digest, data, language, models[language] if own_engine else None)
