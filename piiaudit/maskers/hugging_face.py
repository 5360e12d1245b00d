"""A Hugging Face token classification model: `hf:NAME|FOLDER`."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.kind import Kind, Vocabulary
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import PLAIN, mode, recorded, require_transformers_extra, transformer_megabytes
from piiaudit.maskers.local.fallback import Model, Runner
from piiaudit.maskers.options import LABELS, Choice, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL, is_person
from piiaudit.progress import Progress, silent

AGGREGATION = Choice(
    "aggregation",
    "simple",
    words={word: word for word in ("simple", "first", "average", "max")},
    label="Aggregation",
    help="How pieces of words become names. It changes the results, so choose what your product uses.",
    visitor=True,
)
REVISION = Text("revision", help="A branch, tag or commit.")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_BERT, _PRIVACY_FILTER = "dslim/bert-base-NER", "openai/privacy-filter"
# By their cards, which are not here before the first download.
_ENGLISH = (_BERT, "dslim/distilbert-NER", _PRIVACY_FILTER)


class HuggingFaceMasker:
    def __init__(self, spec: Spec) -> None:
        self._target = spec.target
        self._revision = REVISION.of(spec) or None
        self._aggregation = AGGREGATION.of(spec)
        self._own_labels = LABELS.of(spec)
        self._mode = mode(spec)
        details = ", ".join(word for word in (self._aggregation, self._mode) if word not in ("simple", ""))
        title = Path(spec.target).name + (f" ({details})" if details else "")
        labels = tuple(map(hub.entity_type, self._own_labels)) or (USUAL,)
        self.traits = Traits(
            title, labels, batch_size=256, worker_megabytes=transformer_megabytes(2500), pinned=True, per_second=40
        )
        self._runner = Runner(title, self._load, optimise=self._mode != "plain")

    def prepare(self, progress: Progress) -> Identity:
        model = self._find(progress)
        versions = f"{model.version}, transformers {version('transformers')}"
        return Identity("hf", model.name, versions, {"aggregation": self._aggregation} | recorded(self._mode))

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def notes(self) -> Sequence[str]:
        return self._runner.notes

    def languages(self) -> tuple[str, ...]:
        return ("en",) if self._target in _ENGLISH else hub.languages(self._target, self._revision)

    def _find(self, progress: Progress) -> hub.HubModel:
        require_transformers_extra(self._target, "torch", "transformers")
        model = hub.find(self._target, self._revision, progress)
        # Otherwise every name would count as missed.
        if not (
            set(self.traits.person_labels) <= set(model.labels)
            if self._own_labels
            else any(map(is_person, model.labels))
        ):
            raise InputError(
                f"Say which labels of {model.name} mark a name, as in hf:{self._target}?labels=A,B. "
                f"It has: {', '.join(model.labels) or 'none'}."
            )
        return model

    def _load(self) -> Model:
        model = self._find(silent)
        from piiaudit.maskers.local.token_classifier import TokenClassifier

        return TokenClassifier(model, self._aggregation)


def _is_public(spec: Spec, uploads: Path) -> bool:
    # A name that is also a folder here would be read as the folder.
    by_name = _HUB_NAME.fullmatch(spec.target) and not Path(spec.target).exists()
    return bool(by_name) and spec.options.keys() <= {REVISION.name} and ".." not in REVISION.of(spec)


_BERT_LABELS = Vocabulary(
    {
        "PERSON": ["PER"],
        "GPE": ["LOC"],
        "LOCATION": ["LOC"],
        "ORGANIZATION": ["ORG"],
    },
    nearest={"STREET_ADDRESS": ["LOC"]},
    when=lambda spec: spec.target == _BERT,
)

KIND = Kind(
    name="hf",
    title="Hugging Face model",
    build=HuggingFaceMasker,
    about="The model is downloaded once and runs on this machine. Code that comes with a model is never run.",
    example=f"hf:{_BERT}",
    target=Text("MODEL", _BERT, label="Model's name or folder", help="a Hugging Face model or its folder", needed=True),
    options=(AGGREGATION, LABELS, REVISION, PLAIN),
    open_to_visitors=_is_public,
    vocabularies=(_BERT_LABELS,),
    rank=30,
)
