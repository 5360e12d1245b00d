"""Presidio as a masker, here or in the user's own interpreter."""

import hashlib
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from piiaudit.downloads import spacy_pipelines
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.export_spec import ExportSpec
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import mode, recorded, require_extra, transformer_megabytes
from piiaudit.maskers.local.fast_path import Detect, Model, ModelRunner
from piiaudit.maskers.options import LABELS, Choice, File, Switch, Text
from piiaudit.maskers.presidio import export, installation
from piiaudit.maskers.presidio.config import Configuration, read_configuration
from piiaudit.maskers.presidio.export import PresidioResources
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.maskers.subprocess_worker import interpreter
from piiaudit.maskers.subprocess_worker.interpreter import Interpreter, SubprocessError
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# Every label that the stock NER gives, and so what a name can be taken for: April is a DATE_TIME.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP", "DATE_TIME"]
# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = {"en": "en_core_web_lg"}
_MODEL_MEGABYTES = 2500

ENTITIES = Switch(
    "entities",
    words=("names", "all"),
    label="Look for every kind of personal detail",
    help="Also phone numbers, email addresses and so on. It is slower, and changes how much other text is hidden.",
    visitor=True,
)
RECOGNISERS = Switch(
    "recognisers",
    words=("stock", "all"),
    help="Also use the recognisers of national identifiers that Presidio ships switched off.",
    visitor=True,
)
CONFIG = File(
    "config",
    types=("yaml", "yml"),
    label="Presidio's YAML configuration",
    help="Your own analyzer, NLP-engine or recognizer-registry file.",
)
LANGUAGE = Text(
    "language",
    label="Language",
    help="The code of the language that Presidio is told to read, such as de. Leave it out for the language of "
    "the pipeline or the configuration.",
    placeholder="Such as de",
    visitor=True,
)
ALLOW_LIST = File(
    "allow_list",
    types=("txt",),
    label="Allow list, if your product has one",
    help="What Presidio is told never to report, one entry a line.",
)
ALLOW_LIST_MATCH = Choice(
    "allow_list_match",
    "exact",
    words={"exact": "Exact texts", "regex": "Regular expressions"},
    label="The allow list holds",
    help="Whether the allow list's entries are exact texts or regular expressions.",
    when=lambda spec: ALLOW_LIST.name in spec.options,
)


class PresidioMasker:
    def __init__(self, spec: Spec) -> None:
        file, self._chosen_language = CONFIG.of(spec), LANGUAGE.of(spec).strip()
        made_for = pipelines.language_of(spec.target) if spec.target else ""
        if file:
            config = read_configuration(file, self._chosen_language, "".join(pipelines.spoken(made_for)))
        else:
            config = Configuration({}, self._chosen_language or made_for or "en")
        self._config, self._all_recognisers, python = config, RECOGNISERS.of(spec), interpreter.named_in(spec)
        if not python:
            self._suited = config.for_package(installation.ours(), every_recogniser=self._all_recognisers)
        # A pipeline that the spec names would stay, whatever the language.
        self._offers = () if self._chosen_language or pipelines.spoken(made_for) else config.languages
        self._target = _pipeline(spec, config)
        self._mode = mode(spec, self._target)
        if self._mode == "fast" and (file or python):
            raise InputError("Your own Presidio runs as it is set up. Leave out fast=true.")
        labels = LABELS.of(spec)
        # Only Presidio's English set-up ignores organisations.
        usual = NAME_ENTITIES if config.language == "en" else [*NAME_ENTITIES, "ORGANIZATION"]
        self._entities = None if ENTITIES.of(spec) else list(dict.fromkeys([*usual, *labels]))
        self._allowed = _allowed(spec)
        self._made_for = pipelines.language_of(self._target) if self._target else ""
        self._mapped: list[str] = []
        evident = {config.language, *config.languages} == {self._made_for or "en"}
        details = [
            Path(self._target).name if config.engine == "spacy" else "",
            *(Path(name).name for name in config.hub_models()),
            file.name if file else "",
            "" if evident else f"language {config.language}",
            "" if self._entities else "all entities",
            "all recognisers" if self._all_recognisers else "",
            "allow list" if self._allowed else "",
            interpreter.place(python) if python else self._mode,
        ]
        title = f"Presidio ({', '.join(filter(None, details))})"
        self.traits: Traits = pipelines.traits(
            title, self._target, labels or (USUAL,), pinned=config.self_contained and not python
        )
        if models := len(config.hub_models()) or int(not config.self_contained):
            megabytes = transformer_megabytes(_MODEL_MEGABYTES * models + 1000)
            self.traits = replace(self.traits, batch_size=128, worker_megabytes=megabytes, per_second=None)
        self._interpreter = Interpreter(python, title, self.traits.timeout_seconds) if python else None

    def prepare(self, progress: Progress) -> Identity:
        found, config = self._find(progress), self._config
        self._mapped = found.unknown_name_labels
        if found.pipeline and not config.path:
            found.pipeline.require_label(("PERSON", "PER", *self._mapped))
        options = {"entities": ",".join(self._entities or ["all"])} | recorded(self._mode)
        others = {
            "recognisers": "all" if self._all_recognisers else "",
            "config": config.digest,
            "language": "" if config.language == "en" else config.language,
            "allow_list": hashlib.sha256(repr(self._allowed).encode()).hexdigest()[:12] if self._allowed else "",
            "environment": found.environment,
        }
        options |= {name: value for name, value in others.items() if value}
        model = found.pipeline.name if found.pipeline else config.engine
        versions = [found.pipeline.version] if found.pipeline else []
        versions += [str(found.package), f"spaCy {found.spacy}"]
        versions += [*found.versions, *(f"{each.name} {each.version}" for each in found.models.values())]
        return Identity("presidio", model, ", ".join(versions), options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def languages(self) -> tuple[str, ...]:
        return pipelines.spoken(self._config.language)

    def offers(self) -> tuple[str, ...]:
        """The languages that its configuration could read if `language` were set."""
        return self._offers

    def notes(self) -> Sequence[str]:
        config, name, notes = self._config, Path(self._target).name, []
        others = [code for code in config.languages if code != config.language]
        if config.path and others and not self._chosen_language:
            notes.append(
                f"{config.path.name} is set up for several languages. These results are for '{config.language}', and "
                f"say nothing of {', '.join(map(repr, others))}. To audit those too, add templates in them"
                + ("." if self._offers else " and leave the choice of pipeline to the configuration.")
            )
        if config.path and config.unlisted:
            notes.append(
                f"{config.path.name} does not list '{config.language}' under its top-level supported_languages, so "
                "Presidio leaves out its recognisers for that language, and uses only the model."
            )
        if config.path and (services := config.services()):
            notes.append(
                f"{config.path.name} uses {', '.join(services)}, which sends the texts to a service. "
                "Those requests are Presidio's own, and are in no estimate or cost here."
            )
        if config.engine == "spacy" and pipelines.spoken(self._made_for) not in ((), (config.language,)):
            notes.append(
                f"Presidio was told to read '{config.language}', but its pipeline {name} was made for "
                f"'{self._made_for}'."
            )
        if self._mapped:
            notes.append(
                f"{name} labels names {', '.join(self._mapped)}, which was mapped to PERSON. "
                "A Presidio that is set up without that mapping finds no names with this pipeline."
            )
        # Making the runner would find, and perhaps download, its models.
        return [*notes, *(self._runner.notes if "_runner" in vars(self) else ())]

    def denied(self) -> Sequence[str]:
        return self._config.denied()

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        return export.export_spec(self._find(progress), labels, self._allowed)

    def _find(self, progress: Progress) -> PresidioResources:
        if self._interpreter:
            with closing(self._interpreter):
                return self._find_there(self._interpreter, progress)
        pipeline = pipelines.find(self._target, progress) if self._target else None
        models, libraries = {}, {}
        for name, family in self._config.hub_models().items():
            library = "gliner" if family is hub.GLINER else "transformers"
            require_extra(library, name, "torch", library)
            models[name], libraries[library] = hub.find(name, None, progress, family), version(library)
        versions = list(map(" ".join, libraries.items()))
        return PresidioResources(self._suited, pipeline, models, installation.ours(), version("spacy"), versions)

    def _find_there(self, python: Interpreter, progress: Progress) -> PresidioResources:
        """That environment's Presidio brings its own Hugging Face and GLiNER models."""
        installed, folder = python.call("versions"), python.call("package_folder", "presidio_analyzer")
        if not folder:
            raise InputError(f"{self.traits.title}: presidio-analyzer is not installed in that environment.")
        package = installation.PresidioInstallation(
            Path(folder), installed.get("presidio-analyzer", "of unknown version")
        )
        config = self._config.for_package(package, every_recogniser=self._all_recognisers)
        spacy, pipeline = installed.get("spacy", "of unknown version"), None
        if self._target:
            own = python.call("package_folder", self._target)
            suits = spacy.split(".")[:2] == spacy_pipelines.VERSION.split(".")[:2]
            if not own and not suits and spacy_pipelines.PUBLISHED.fullmatch(self._target):
                raise InputError(
                    f"{self.traits.title}: that environment has no {self._target}, and its spaCy {spacy} cannot load "
                    f"the one on offer here. Name a pipeline that it has, or run in it: python -m spacy download "
                    f"{self._target}"
                )
            pipeline = pipelines.find_beside(self._target, own, progress)
            if not (self._made_for or self._chosen_language or config.path) and pipeline.language != "en":
                raise InputError(
                    f"{self._target} reads '{pipeline.language}', which only that environment can tell. "
                    f"Add language={pipeline.language}."
                )
        versions = [f"Python {installed['python']}"]
        return PresidioResources(config, pipeline, {}, package, spacy, versions, interpreter.digest(installed))

    @cached_property
    def _runner(self) -> ModelRunner:
        found, title = self._find(silent), self.traits.title
        pipeline, folders = found.pipeline, {name: model.folder for name, model in found.models.items()}
        source = pipeline.source if pipeline else None
        settings = found.config.settings(source, folders, found.unknown_name_labels, self._entities, self._allowed)
        path = self._config.path
        what = f"the configuration {path.name}" if path else f"the spaCy pipeline {Path(self._target).name}"

        def load() -> Model:
            if self._interpreter:
                return _SubprocessEngine(self._interpreter, settings, title, what)
            from piiaudit.maskers.presidio.analyzer import Analyzer

            return Analyzer(settings, what, fast=self._mode == "fast")

        # The user's recognisers may rely on any part of the pipeline, so nothing is left out.
        if path or self._interpreter or not pipeline:
            return ModelRunner(title, load, optimise=False)
        return pipelines.runner(title, pipeline, self._mode, load)


@dataclass(frozen=True)
class _SubprocessEngine:
    python: Interpreter
    settings: str
    title: str
    what: str

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        try:
            return [[Span(*row) for row in rows] for rows in self.python.call("run_presidio", self.settings, texts)]
        except SubprocessError as error:
            if (kind := type(error).__name__) == "Refused":
                raise MaskerError(f"Presidio cannot use {self.what}: {error}") from None
            raise MaskerError(f"{self.title} crashed ({kind}: {error}). Mend it, then resume.") from None

    def optimise(self) -> Detect:
        return self.plain


def _pipeline(spec: Spec, config: Configuration) -> str:
    if not config.runs_pipeline:
        if spec.target:
            raise InputError(f"Presidio's '{config.engine}' engine runs no spaCy pipeline. Leave out {spec.target}.")
        return ""
    defaults = pipelines.SMALLEST | _PRESIDIO_DEFAULT if config.path else pipelines.SMALLEST
    if "nlp_configuration" in config.analyzer:
        # If the file names none, Presidio refuses it in its own words.
        return spec.target or config.model
    if target := spec.target or defaults.get(config.language):
        return target
    raise InputError(
        f"Name a spaCy pipeline for the language '{config.language}', as in presidio:PIPELINE?language=CODE. "
        "xx_ent_wiki_sm reads many languages."
    )


def _allowed(spec: Spec) -> dict[str, Any]:
    """Presidio takes an allow list with each call, and not from its configuration."""
    if not (file := ALLOW_LIST.of(spec)):
        return {}
    try:
        entries = list(filter(None, map(str.strip, file.read_text(encoding="utf-8-sig").splitlines())))
    except (OSError, ValueError) as error:
        raise InputError(f"The allow list {file} cannot be read ({error}). Give a text file in UTF-8.") from error
    if ALLOW_LIST_MATCH.of(spec) == "exact":
        return {"allow_list": entries}
    import regex

    try:
        regex.compile("|".join(entries))
    except regex.error as error:
        raise InputError(f"An entry of the allow list {file.name} is no regular expression: {error}") from error
    return {"allow_list": entries, "allow_list_match": "regex"}
