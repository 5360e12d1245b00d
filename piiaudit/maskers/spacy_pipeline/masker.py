"""The `spacy:NAME|FOLDER` masker, which runs a spaCy pipeline's own entity recogniser."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_spec import ExportSpec, pinned_versions
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.local.checks import FAST, PLAIN, mode_options, run_mode
from piiaudit.maskers.local.fast_path import Detect, ModelRunner
from piiaudit.maskers.options import LABELS, Text
from piiaudit.maskers.spacy_pipeline import loading, pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# spaCy's entities carry no score.
_SCORE = 1.0


class SpacyMasker:
    """A masker whose spans are the entities that a spaCy pipeline finds."""

    def __init__(self, spec: Spec) -> None:
        self._target = spec.target
        self._mode = run_mode(spec, spec.target)
        details = [detail for detail in (Path(spec.target).name, self._mode) if detail]
        title = f"spaCy ({', '.join(details)})"
        self.traits: Traits = pipelines.traits(title, spec.target, LABELS.of(spec) or (USUAL,))

    def prepare(self, progress: Progress) -> Identity:
        pipeline = pipelines.find(self._target, progress)
        pipeline.require_label(self.traits.person_labels)
        versions = f"{pipeline.version}, spaCy {version('spacy')}"
        return Identity("spacy", pipeline.name, versions, mode_options(self._mode))

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def notes(self) -> Sequence[str]:
        return self._runner.notes

    def languages(self) -> tuple[str, ...]:
        return pipelines.as_languages(pipelines.language_of(self._target))

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        pipeline = pipelines.find(self._target, progress)
        return pipeline.export_spec(loaders.spacy_pipeline, {"name": pipeline.name}, pinned_versions("spacy"))

    @cached_property
    def _runner(self) -> ModelRunner:
        pipeline = pipelines.find(self._target, silent)
        load = partial(_LoadedPipeline, pipeline, fast=self._mode == "fast")
        return pipelines.runner(self.traits.title, pipeline, self._mode, load)


class _LoadedPipeline:
    def __init__(self, pipeline: pipelines.Pipeline, *, fast: bool) -> None:
        import spacy

        self._fast = fast
        try:
            self._nlp = spacy.load(pipeline.source)
        except Exception as error:
            raise MaskerError(f"The spaCy pipeline {pipeline.name} cannot be loaded: {error}") from error

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        return _spans(self._nlp.pipe(texts))

    def optimise(self) -> Detect:
        loading.speed_up(self._nlp, fast=self._fast)
        return lambda texts: _spans(loading.read_entities(self._nlp, texts))


def _spans(docs: Iterable[Any]) -> list[list[Span]]:
    return [[Span(entity.start_char, entity.end_char, entity.label_, _SCORE) for entity in doc.ents] for doc in docs]


_ENGLISH_LABELS = Vocabulary(
    {
        "PERSON": ["PERSON"],
        "DATE_OF_BIRTH": ["DATE"],
        "DATE": ["DATE"],
        "DATE_TIME": ["DATE", "TIME"],
        "GPE": ["GPE"],
        "LOCATION": ["GPE", "LOC", "FAC"],
        "NRP": ["NORP"],
        "ORGANIZATION": ["ORG"],
    },
    nearest={"STREET_ADDRESS": ["FAC", "GPE", "LOC"]},
    when=lambda spec: spec.target.startswith("en_core_web_"),
)

KIND = Kind(
    name="spacy",
    title="spaCy",
    build=SpacyMasker,
    about="A spaCy pipeline's own name finder. It runs on this machine.",
    example="spacy:en_core_web_sm",
    target=Text(
        "PIPELINE",
        "en_core_web_sm",
        label="Pipeline's name or folder",
        help="a spaCy pipeline or its folder",
        needed=True,
    ),
    options=(LABELS, FAST, PLAIN),
    open_to_visitors=pipelines.is_stock,
    vocabularies=(_ENGLISH_LABELS,),
    pipeline=lambda spec: spec.target,
    rank=20,
)
