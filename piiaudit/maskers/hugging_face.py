"""A Hugging Face token classification model: `hf:NAME|FOLDER`."""

from collections.abc import Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from piiaudit.errors import InputError
from piiaudit.maskers import options
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import require_transformers_extra, transformer_megabytes
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL, is_person
from piiaudit.progress import Progress, silent

if TYPE_CHECKING:
    from piiaudit.maskers.local.token_classifier import TokenClassifier

AGGREGATIONS = ("simple", "first", "average", "max")


class HuggingFaceMasker:
    def __init__(self, spec: Spec) -> None:
        spec.check_options({"aggregation", "labels", "revision"})
        if not spec.target:
            raise InputError("Name a Hugging Face model or its folder, as in hf:dslim/bert-base-NER.")
        self._target = spec.target
        self._revision = spec.options.get("revision") or None
        self._aggregation = options.choice(spec, "aggregation", AGGREGATIONS)
        self._own_labels = options.labels(spec, "labels", ())
        title = Path(spec.target).name + ("" if self._aggregation == "simple" else f" ({self._aggregation})")
        labels = tuple(map(hub.entity_type, self._own_labels)) or (USUAL,)
        self.traits = Traits(title, labels, batch_size=256, worker_megabytes=transformer_megabytes(2500), pinned=True)

    def prepare(self, progress: Progress) -> Identity:
        model = self._find(progress)
        versions = f"{model.version}, transformers {version('transformers')}"
        return Identity("hf", model.name, versions, {"aggregation": self._aggregation})

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return list(self._classifier.spans(texts))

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

    @cached_property
    def _classifier(self) -> "TokenClassifier":
        model = self._find(silent)
        from piiaudit.maskers.local.token_classifier import TokenClassifier

        return TokenClassifier(model, self._aggregation)


def build(spec: Spec) -> HuggingFaceMasker:
    return HuggingFaceMasker(spec)
