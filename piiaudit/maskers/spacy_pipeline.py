"""A plain spaCy pipeline: `spacy:NAME|PATH`."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers import options
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.local import loading, pipelines
from piiaudit.maskers.local.checks import fast_mode
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# spaCy's entities carry no score.
_SCORE = 1.0


class SpacyMasker:
    def __init__(self, spec: Spec) -> None:
        spec.check_options({"fast", "labels"})
        if not spec.target:
            raise InputError("Name a spaCy pipeline or its folder, as in spacy:en_core_web_sm.")
        self._target = spec.target
        self._fast = fast_mode(spec, spec.target)
        title = f"spaCy ({Path(spec.target).name}{', fast' if self._fast else ''})"
        self.traits: Traits = pipelines.traits(title, spec.target, options.labels(spec, "labels", (USUAL,)))

    def prepare(self, progress: Progress) -> Identity:
        pipeline = pipelines.find(self._target, progress)
        pipeline.require_label(self.traits.person_labels)
        versions = f"{pipeline.version}, spaCy {version('spacy')}"
        return Identity("spacy", pipeline.name, versions, {"fast": "true"} if self._fast else {})

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return [[Span(e.start_char, e.end_char, e.label_, _SCORE) for e in doc.ents] for doc in self._read(texts)]

    @cached_property
    def _read(self) -> loading.Reader:
        return loading.load(pipelines.find(self._target, silent), entities_only=True, fast=self._fast)[1]


def build(spec: Spec) -> SpacyMasker:
    return SpacyMasker(spec)
