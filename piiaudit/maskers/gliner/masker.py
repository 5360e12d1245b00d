"""The `gliner:NAME|FOLDER` masker, which runs a model that is told in words what to look for."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_spec import ExportSpec
from piiaudit.maskers.kind import Kind
from piiaudit.maskers.local import hub
from piiaudit.maskers.local.checks import (
    REVISION,
    TRANSFORMER_BATCH_CHARACTERS,
    has_name_labels,
    mode_options,
    require_extra,
    run_mode,
    transformer_megabytes,
)
from piiaudit.maskers.local.fast_path import Model, ModelRunner
from piiaudit.maskers.local.long_texts import PLAIN_AND_CUT, LongTexts
from piiaudit.maskers.options import LABELS, Number, Text, Words
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

SOUGHT_LABELS = Words(
    "labels",
    ("person",),
    label="What to look for",
    help="The labels that the model is given, with commas between. They compete with each other, so give all that "
    "your product does, in its order.",
    placeholder="person",
    visitor=True,
)
NAME_LABELS = replace(LABELS, name="name_labels")
THRESHOLD = Number(
    "threshold",
    0.5,
    high=1,
    label="Threshold",
    help="The model drops what scores less. An audit can raise it afterwards, but not lower it.",
    visitor=True,
)
_EXAMPLE = hub.GLINER.example


class GlinerMasker:
    """A masker that runs a GLiNER model on this machine."""

    def __init__(self, spec: Spec) -> None:
        self._target = spec.target
        self._revision = REVISION.of(spec) or None
        self._mode = run_mode(spec)
        self._labels = tuple(dict.fromkeys(SOUGHT_LABELS.of(spec)))
        self._threshold = THRESHOLD.of(spec)
        self._long_texts = LongTexts(in_windows=self._mode != "plain")
        name_labels = NAME_LABELS.of(spec)
        if not has_name_labels(self._labels, name_labels):
            raise InputError(
                f"Say which of the labels that GLiNER looks for ({', '.join(self._labels)}) mark a name, as in "
                f"name_labels={self._labels[0]}, or add the label person."
            )
        title = self._title()
        self.traits = Traits(
            title,
            name_labels or (USUAL,),
            batch_size=128,
            batch_characters=TRANSFORMER_BATCH_CHARACTERS,
            worker_megabytes=transformer_megabytes(3500),
            pinned=True,
        )
        self._runner = ModelRunner(title, self._load, optimise=self._mode != "plain")

    def _title(self) -> str:
        details = [Path(self._target).name]
        if self._labels != SOUGHT_LABELS.default:
            details.append(_summarise_labels(self._labels))
        if self._threshold != THRESHOLD.default:
            details.append(f"threshold {self._threshold:g}")
        details.append(self._mode)
        return f"GLiNER ({', '.join(detail for detail in details if detail)})"

    def prepare(self, progress: Progress) -> Identity:
        model = self._find(progress)
        versions = f"{model.version}, gliner {version('gliner')}, transformers {version('transformers')}"
        options = {"labels": ",".join(self._labels), "threshold": repr(self._threshold)} | mode_options(self._mode)
        if base := hub.find_base_of_gliner(model):
            options["tokenizer"] = base.name[:12]
        return Identity("gliner", model.name, versions, options | self._long_texts.identity_options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def notes(self) -> Sequence[str]:
        return self._long_texts.notes(self.traits.title) + self._runner.notes

    def languages(self) -> tuple[str, ...]:
        return hub.languages(self._target, self._revision)

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        model = self._find(progress)
        arguments: dict[str, object] = {
            "labels": list(self._labels),
            "threshold": self._threshold,
            "in_windows": self._long_texts.in_windows,
        }
        if base := hub.find_base_of_gliner(model):
            arguments["base"] = [model.config["model_name"], base.name]
        # The library needs protobuf to read a SentencePiece tokenizer, and does not say so.
        return model.export_spec(loaders.gliner_model, arguments, "gliner", "protobuf")

    def _find(self, progress: Progress) -> hub.HubModel:
        require_extra("gliner", self._target, "gliner")
        return hub.find(self._target, self._revision, progress, hub.GLINER)

    def _load(self) -> Model:
        model = self._find(silent)
        from piiaudit.maskers.gliner.model import GlinerModel

        return GlinerModel(model, hub.find_base_of_gliner(model), self._labels, self._threshold, self._long_texts)


def _summarise_labels(labels: Sequence[str]) -> str:
    return ", ".join(labels) if len(labels) <= 3 else f"{len(labels)} labels"


# Not open to visitors: the library runs any code that the model's encoder asks for.
KIND = Kind(
    name="gliner",
    title="GLiNER model",
    build=GlinerMasker,
    about="A model that is told in words what to look for. It is downloaded once and runs on this machine. Its "
    "library may run code that comes with a model, so choose one that you trust.",
    example=f"gliner:{_EXAMPLE}",
    target=Text("MODEL", _EXAMPLE, label="Model's name or folder", help="a GLiNER model or its folder", needed=True),
    options=(SOUGHT_LABELS, THRESHOLD, NAME_LABELS, REVISION, PLAIN_AND_CUT),
    rank=35,
)
