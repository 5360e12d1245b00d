"""What a Presidio masker runs on, and how to run the same without piiaudit."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml

from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_spec import ExportSpec, pins
from piiaudit.maskers.local import hub
from piiaudit.maskers.presidio import installation
from piiaudit.maskers.presidio.config import Configuration
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.name_labels import is_person


@dataclass(frozen=True)
class PresidioResources:
    """All that it runs on."""

    config: Configuration
    pipeline: pipelines.Pipeline | None
    models: dict[str, hub.HubModel]
    package: installation.PresidioInstallation
    spacy: str
    # Of whatever else it runs on.
    versions: list[str]
    # For an identity: a hash of the user's environment.
    environment: str = ""

    @property
    def unknown_name_labels(self) -> list[str]:
        labels = self.pipeline.labels if self.pipeline else frozenset()
        if self.config.path or self.config.language == "en" or {"PERSON", "PER"} & labels:
            return []
        return sorted(filter(is_person, labels))


def export_spec(found: PresidioResources, labels: Collection[str], allowed: Mapping[str, Any]) -> ExportSpec:
    config, pipeline = found.config, found.pipeline
    name = pipeline.name if pipeline else None
    given = yaml.safe_load(config.settings(name, {}, found.unknown_name_labels, None, {}))
    analyzer, files = given["analyzer"], {}
    if given["stock_engine"]:
        analyzer["nlp_configuration"] = found.package.stock_file("default.yaml") | analyzer["nlp_configuration"]
    configuration = analyzer["nlp_configuration"]
    if set(given["whole"]) - {"nlp_configuration"}:
        content = yaml.safe_dump(analyzer, sort_keys=False).encode()
        files[configuration := f"analyzer-{hashlib.sha256(content).hexdigest()[:6]}.yaml"] = content
    # GLiNER takes what is asked for as further labels, so a set-up with other models is asked for everything.
    rules_only = config.self_contained and not config.hub_models()
    entities = sorted(labels) if rules_only else None
    arguments = {"configuration": configuration, "language": config.language, "entities": entities, **allowed}
    requirements = {"presidio-analyzer": found.package.version, "spacy": found.spacy}
    if found.models:
        requirements |= pins("torch", *(version.partition(" ")[0] for version in found.versions))
    made = (pipeline.export_spec if pipeline else ExportSpec)(loaders.presidio, arguments, requirements)
    return replace(made, files=files)
