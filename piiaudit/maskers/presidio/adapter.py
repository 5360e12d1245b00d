"""Run Presidio as a masker, in this process or in the user's own interpreter."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from piiaudit.downloads import spacy_pipelines
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.export_spec import ExportSpec
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import (
    TRANSFORMER_BATCH_CHARACTERS,
    mode_options,
    require_extra,
    run_mode,
    transformer_megabytes,
)
from piiaudit.maskers.local.fast_path import Detect, Model, ModelRunner
from piiaudit.maskers.options import LABELS
from piiaudit.maskers.presidio import export, installation
from piiaudit.maskers.presidio.export import PresidioResources
from piiaudit.maskers.presidio.options import (
    ENTITIES,
    LANGUAGE,
    RECOGNISERS,
    allow_list_of,
    configuration_of,
    pipeline_of,
)
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter
from piiaudit.maskers.subprocess_worker.interpreter import Interpreter, SubprocessError
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# Every label that the stock NER gives, and so what a name can be taken for: April is a DATE_TIME.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP", "DATE_TIME"]
_MODEL_MEGABYTES = 2500


class PresidioMasker:
    """A masker that runs Presidio's analyzer, as it comes or with the user's configuration."""

    def __init__(self, spec: Spec) -> None:
        self._chosen_language = LANGUAGE.of(spec).strip()
        named_language = pipelines.language_of(spec.target) if spec.target else ""
        config = configuration_of(spec, self._chosen_language, named_language)
        self._config = config
        self._all_recognisers = RECOGNISERS.of(spec)
        python = interpreter.named_in(spec)
        if not python:
            self._local_config = config.for_package(
                installation.installed_presidio(), every_recogniser=self._all_recognisers
            )
        # A pipeline that the spec names would stay, whatever the language.
        self._offers = () if self._chosen_language or pipelines.as_languages(named_language) else config.languages
        self._target = pipeline_of(spec, config)
        self._mode = run_mode(spec, self._target)
        if self._mode == "fast" and (config.path or python):
            raise InputError("Your own Presidio runs as it is set up. Leave out fast=true.")
        self._entities = _entities(spec, config.language)
        self._allow_list = allow_list_of(spec)
        self._pipeline_language = pipelines.language_of(self._target) if self._target else ""
        self._mapped_labels: list[str] = []
        self._runner: ModelRunner | None = None
        self.traits = self._traits(LABELS.of(spec) or (USUAL,), python)
        self._interpreter = Interpreter(python, self.traits.title, self.traits.timeout_seconds) if python else None

    def _traits(self, person_labels: tuple[str, ...], python: str) -> Traits:
        config = self._config
        pinned = config.self_contained and not python
        traits = pipelines.traits(self._title(python), self._target, person_labels, pinned=pinned)
        models = len(config.hub_models())
        if not models and config.self_contained:
            return traits
        # A configuration that runs something unknown is taken to load one model.
        megabytes = transformer_megabytes(_MODEL_MEGABYTES * max(models, 1) + 1000)
        return replace(
            traits,
            batch_size=128,
            batch_characters=TRANSFORMER_BATCH_CHARACTERS,
            worker_megabytes=megabytes,
            per_second=None,
        )

    def _title(self, python: str) -> str:
        config = self._config
        details = []
        if config.engine == "spacy":
            details.append(Path(self._target).name)
        details += [Path(name).name for name in config.hub_models()]
        if config.path:
            details.append(config.path.name)
        language_is_evident = {config.language, *config.languages} == {self._pipeline_language or "en"}
        if not language_is_evident:
            details.append(f"language {config.language}")
        if self._entities is None:
            details.append("all entities")
        if self._all_recognisers:
            details.append("all recognisers")
        if self._allow_list:
            details.append("allow list")
        details.append(interpreter.title_detail(python) if python else self._mode)
        return f"Presidio ({', '.join(detail for detail in details if detail)})"

    def prepare(self, progress: Progress) -> Identity:
        resources = self._find(progress)
        pipeline = resources.pipeline
        self._mapped_labels = resources.unknown_name_labels
        if pipeline and not self._config.path:
            pipeline.require_label(("PERSON", "PER", *self._mapped_labels))
        model = pipeline.name if pipeline else self._config.engine
        return Identity("presidio", model, resources.describe_versions(), self._identity_options(resources.environment))

    def _identity_options(self, environment: str) -> dict[str, str]:
        options = {"entities": ",".join(self._entities or ["all"])} | mode_options(self._mode)
        if self._all_recognisers:
            options["recognisers"] = "all"
        if self._config.digest:
            options["config"] = self._config.digest
        if self._config.language not in ("", "en"):
            options["language"] = self._config.language
        if self._allow_list:
            options["allow_list"] = hashlib.sha256(repr(self._allow_list).encode()).hexdigest()[:12]
        if environment:
            options["environment"] = environment
        return options

    def detect(self, texts: Sequence[str]) -> list[Result]:
        if self._runner is None:
            self._runner = self._make_runner()
        return self._runner.detect(texts)

    def languages(self) -> tuple[str, ...]:
        return pipelines.as_languages(self._config.language)

    def offers(self) -> tuple[str, ...]:
        """Return the languages that its configuration could read if `language` were set."""
        return self._offers

    def notes(self) -> Sequence[str]:
        notes = self._configuration_notes() + self._pipeline_notes()
        # Making the runner would find, and perhaps download, its models.
        if self._runner is not None:
            notes += self._runner.notes
        return notes

    def _configuration_notes(self) -> list[str]:
        config = self._config
        if not config.path:
            return []
        notes = []
        others = [code for code in config.languages if code != config.language]
        if others and not self._chosen_language:
            advice = "add templates in them"
            if not self._offers:
                advice += " and leave the choice of pipeline to the configuration"
            notes.append(
                f"{config.path.name} is set up for several languages. These results are for '{config.language}', and "
                f"say nothing of {', '.join(map(repr, others))}. To audit those too, {advice}."
            )
        if config.unlisted:
            notes.append(
                f"{config.path.name} does not list '{config.language}' under its top-level supported_languages, so "
                "Presidio leaves out its recognisers for that language, and uses only the model."
            )
        if services := config.services():
            notes.append(
                f"{config.path.name} uses {', '.join(services)}, which sends the texts to a service. "
                "Those requests are Presidio's own, and are in no estimate or cost here."
            )
        return notes

    def _pipeline_notes(self) -> list[str]:
        language = self._config.language
        name = Path(self._target).name
        notes = []
        if self._config.engine == "spacy" and pipelines.as_languages(self._pipeline_language) not in ((), (language,)):
            notes.append(
                f"Presidio was told to read '{language}', but its pipeline {name} was made for "
                f"'{self._pipeline_language}'."
            )
        if self._mapped_labels:
            notes.append(
                f"{name} labels names {', '.join(self._mapped_labels)}, which was mapped to PERSON. "
                "A Presidio that is set up without that mapping finds no names with this pipeline."
            )
        return notes

    def denied(self) -> Sequence[str]:
        return self._config.denied()

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        return export.export_spec(self._find(progress), labels, self._allow_list)

    def _find(self, progress: Progress) -> PresidioResources:
        """Find, and download if need be, all that this Presidio runs on."""
        if self._interpreter:
            with closing(self._interpreter):
                return self._find_in_interpreter(self._interpreter, progress)
        pipeline = pipelines.find(self._target, progress) if self._target else None
        models = {}
        libraries = {}
        for name, family in self._config.hub_models().items():
            library = "gliner" if family is hub.GLINER else "transformers"
            require_extra(library, name, "torch", library)
            models[name] = hub.find(name, None, progress, family)
            libraries[library] = version(library)
        return PresidioResources(
            config=self._local_config,
            pipeline=pipeline,
            models=models,
            package=installation.installed_presidio(),
            spacy_version=version("spacy"),
            other_versions=libraries,
        )

    def _find_in_interpreter(self, python: Interpreter, progress: Progress) -> PresidioResources:
        """That environment's Presidio brings its own Hugging Face and GLiNER models."""
        installed = python.call("versions")
        folder = python.call("package_folder", "presidio_analyzer")
        if not folder:
            raise InputError(f"{self.traits.title}: presidio-analyzer is not installed in that environment.")
        presidio_version = installed.get("presidio-analyzer", "of unknown version")
        spacy_version = installed.get("spacy", "of unknown version")
        package = installation.PresidioInstallation(Path(folder), presidio_version)
        return PresidioResources(
            config=self._config.for_package(package, every_recogniser=self._all_recognisers),
            pipeline=self._find_pipeline_in(python, spacy_version, progress) if self._target else None,
            models={},
            package=package,
            spacy_version=spacy_version,
            other_versions={"Python": installed["python"]},
            environment=interpreter.environment_digest(installed),
        )

    def _find_pipeline_in(self, python: Interpreter, spacy_version: str, progress: Progress) -> pipelines.Pipeline:
        """Take that environment's own pipeline, or else one from here if its spaCy can load that."""
        package_folder = python.call("package_folder", self._target)
        can_load_ours = spacy_version.split(".")[:2] == spacy_pipelines.VERSION.split(".")[:2]
        if not package_folder and not can_load_ours and spacy_pipelines.PUBLISHED.fullmatch(self._target):
            raise InputError(
                f"{self.traits.title}: that environment has no {self._target}, and its spaCy {spacy_version} cannot "
                "load the one on offer here. Name a pipeline that it has, or run in it: "
                f"python -m spacy download {self._target}"
            )
        pipeline = pipelines.find_in_environment(self._target, package_folder, progress)
        language_is_known = self._pipeline_language or self._chosen_language or self._config.path
        if not language_is_known and pipeline.language != "en":
            raise InputError(
                f"{self._target} reads '{pipeline.language}', which only that environment can tell. "
                f"Add language={pipeline.language}."
            )
        return pipeline

    def _make_runner(self) -> ModelRunner:
        resources = self._find(silent)
        title = self.traits.title
        pipeline = resources.pipeline
        settings = resources.config.settings(
            pipeline=pipeline.source if pipeline else None,
            folders={name: model.folder for name, model in resources.models.items()},
            name_labels=resources.unknown_name_labels,
            labels=self._entities,
            allowed=self._allow_list,
        )
        path = self._config.path
        description = f"the configuration {path.name}" if path else f"the spaCy pipeline {Path(self._target).name}"

        def load() -> Model:
            if self._interpreter:
                return _SubprocessEngine(self._interpreter, settings, title, description)
            from piiaudit.maskers.presidio.analyzer import Analyzer

            return Analyzer(settings, description, fast=self._mode == "fast")

        # The user's recognisers may rely on any part of the pipeline, so nothing is left out.
        if path or self._interpreter or not pipeline:
            return ModelRunner(title, load, optimise=False)
        return pipelines.runner(title, pipeline, self._mode, load)


@dataclass(frozen=True)
class _SubprocessEngine:
    """A Presidio that is loaded in the user's interpreter. It has no optimised path."""

    python: Interpreter
    settings: str
    title: str
    description: str

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        try:
            return [[Span(*row) for row in rows] for rows in self.python.call("run_presidio", self.settings, texts)]
        except SubprocessError as error:
            kind = type(error).__name__
            if kind == "Refused":
                raise MaskerError(f"Presidio cannot use {self.description}: {error}") from None
            raise MaskerError(f"{self.title} crashed ({kind}: {error}). Mend it, then resume.") from None

    def optimise(self) -> Detect:
        return self.plain


def _entities(spec: Spec, language: str) -> list[str] | None:
    """Return the entities to ask for. None asks for all, as it does in Presidio."""
    if ENTITIES.of(spec):
        return None
    # Only Presidio's English set-up ignores organisations.
    usual = NAME_ENTITIES if language == "en" else [*NAME_ENTITIES, "ORGANIZATION"]
    return list(dict.fromkeys([*usual, *LABELS.of(spec)]))
