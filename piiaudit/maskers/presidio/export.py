"""Describe what a Presidio masker runs on, and how to run the same without piiaudit."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml

from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_spec import ExportSpec, pinned_versions
from piiaudit.maskers.local import hub
from piiaudit.maskers.presidio import installation
from piiaudit.maskers.presidio.config import Configuration
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.name_labels import is_person


@dataclass(frozen=True)
class PresidioResources:
    """The resources are all that one Presidio masker runs on: its configuration, models and libraries."""

    config: Configuration
    pipeline: pipelines.Pipeline | None
    models: dict[str, hub.HubModel]
    package: installation.PresidioInstallation
    spacy_version: str
    # By name: the libraries of its `models`, or the user's own Python.
    other_versions: dict[str, str]
    # For an identity: a hash of the user's environment.
    environment: str = ""

    @property
    def unknown_name_labels(self) -> list[str]:
        """Return the pipeline's labels for names that Presidio has no mapping for, such as the Swedish PRS."""
        labels = self.pipeline.labels if self.pipeline else frozenset()
        if self.config.path or self.config.language == "en" or {"PERSON", "PER"} & labels:
            return []
        return sorted(filter(is_person, labels))

    def describe_versions(self) -> str:
        """List the version of everything that it runs on, for an identity."""
        versions = [self.pipeline.version] if self.pipeline else []
        versions += [str(self.package), f"spaCy {self.spacy_version}"]
        versions += [f"{name} {version}" for name, version in self.other_versions.items()]
        versions += [f"{model.name} {model.version}" for model in self.models.values()]
        return ", ".join(versions)


def export_spec(resources: PresidioResources, labels: Collection[str], allow_list: Mapping[str, Any]) -> ExportSpec:
    """Describe how to run this Presidio through its public calls. `allow_list` holds keyword arguments for those."""
    config = resources.config
    configuration, files = _exported_configuration(resources)
    # GLiNER takes what is asked for as further labels, so a set-up with other models is asked for everything.
    rules_only = config.self_contained and not config.hub_models()
    entities = sorted(labels) if rules_only else None
    arguments = {"configuration": configuration, "language": config.language, "entities": entities, **allow_list}
    requirements = {"presidio-analyzer": resources.package.version, "spacy": resources.spacy_version}
    if resources.models:
        requirements |= pinned_versions("torch", *resources.other_versions)
    exported = ExportSpec(loaders.presidio, arguments, requirements)
    if resources.pipeline:
        exported = resources.pipeline.export_spec(loaders.presidio, arguments, requirements)
    own_models = {name: model.folder for name, model in resources.models.items() if not model.is_downloaded}
    return replace(exported, files=files, local_paths={**exported.local_paths, **own_models})


def _exported_configuration(resources: PresidioResources) -> tuple[dict[str, Any] | str, dict[str, bytes]]:
    """Return an NLP engine's configuration where that says it all, or else the name of a file, with that file."""
    config = resources.config
    pipeline = resources.pipeline.name if resources.pipeline else None
    analyzer = config.single_language(pipeline, folders={}, name_labels=resources.unknown_name_labels)
    if config.uses_stock_engine:
        analyzer["nlp_configuration"] = resources.package.stock_file("default.yaml") | analyzer["nlp_configuration"]
    if set(config.analyzer) <= {"nlp_configuration"}:
        return analyzer["nlp_configuration"], {}
    content = yaml.safe_dump(analyzer, sort_keys=False).encode()
    name = f"analyzer-{hashlib.sha256(content).hexdigest()[:6]}.yaml"
    return name, {name: content}
