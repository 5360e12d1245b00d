"""A plain spaCy pipeline: `spacy:NAME|PATH`."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.local import loading, pipelines
from piiaudit.maskers.local.checks import FAST, fast_mode
from piiaudit.maskers.options import LABELS, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# spaCy's entities carry no score.
_SCORE = 1.0


class SpacyMasker:
    def __init__(self, spec: Spec) -> None:
        self._target = spec.target
        self._fast = fast_mode(spec, spec.target)
        title = f"spaCy ({Path(spec.target).name}{', fast' if self._fast else ''})"
        self.traits: Traits = pipelines.traits(title, spec.target, LABELS.of(spec) or (USUAL,))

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
    options=(LABELS, FAST),
    open_to_visitors=pipelines.is_stock,
    vocabularies=(_ENGLISH_LABELS,),
    pipeline=lambda spec: spec.target,
    rank=20,
)
