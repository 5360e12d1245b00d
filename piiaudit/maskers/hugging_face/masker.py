"""The `hf:NAME|FOLDER` masker, which runs a Hugging Face token classification model."""

import re
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.export_runtime import loaders
from piiaudit.maskers.export_runtime.tags import entity_type
from piiaudit.maskers.export_spec import ExportSpec
from piiaudit.maskers.kind import Form, Kind, Vocabulary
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
from piiaudit.maskers.options import LABELS, Choice, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

AGGREGATION = Choice(
    "aggregation",
    "auto",
    words={"auto": "The model's usual"} | {word: word for word in ("simple", "first", "average", "max", "viterbi")},
    label="Aggregation",
    help="How pieces of words become names. It changes the results, so choose what your product uses. The "
    "usual is viterbi for OpenAI's privacy filter, and otherwise simple.",
    visitor=True,
)
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_BERT = "dslim/bert-base-NER"
_PRIVACY_FILTER = "openai/privacy-filter"
# By their cards, which are not here before the first download.
_ENGLISH_MODELS = (_BERT, "dslim/distilbert-NER", _PRIVACY_FILTER)
_HALF_PRECISION_NOTE = (
    "{} is saved with few digits, so a close call can go either way with the processor, and with the sentences that "
    "it reads at the same time. plain=true reads one at a time."
)


class HuggingFaceMasker:
    """A masker that runs a Hugging Face token classifier on this machine."""

    def __init__(self, spec: Spec) -> None:
        self._target = spec.target
        self._revision = REVISION.of(spec) or None
        self._aggregation = AGGREGATION.of(spec)
        self._given_labels = LABELS.of(spec)
        self._mode = run_mode(spec)
        self._long_texts = LongTexts(in_windows=self._mode != "plain")
        self._batching_affects_scores = False
        is_privacy_filter = "privacy-filter" in spec.target
        usual = ("", "auto", "viterbi" if is_privacy_filter else "simple")
        details = ", ".join(word for word in (self._aggregation, self._mode) if word not in usual)
        title = Path(spec.target).name
        if details:
            title += f" ({details})"
        self.traits = Traits(
            title=title,
            person_labels=tuple(map(entity_type, self._given_labels)) or (USUAL,),
            batch_size=256,
            batch_characters=TRANSFORMER_BATCH_CHARACTERS,
            worker_megabytes=transformer_megabytes(4000 if is_privacy_filter else 2500),
            pinned=True,
            per_second=10 if is_privacy_filter else 40,
        )
        self._runner = ModelRunner(title, self._load, optimise=self._mode != "plain")

    def prepare(self, progress: Progress) -> Identity:
        model = self._find(progress)
        self._batching_affects_scores = model.half_precision and self._mode != "plain"
        versions = f"{model.version}, transformers {version('transformers')}"
        options = {"aggregation": self._aggregation_for(model)} | mode_options(self._mode)
        if options["aggregation"] == "viterbi":
            options |= {step: repr(bias) for step, bias in model.biases().items()}
        elif model.marks_ends:
            options["spans"] = "whole"
        return Identity("hf", model.name, versions, options | self._long_texts.identity_options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def notes(self) -> Sequence[str]:
        notes = self._long_texts.notes(self.traits.title)
        if self._batching_affects_scores:
            notes.append(_HALF_PRECISION_NOTE.format(self.traits.title))
        return notes + self._runner.notes

    def languages(self) -> tuple[str, ...]:
        return ("en",) if self._target in _ENGLISH_MODELS else hub.languages(self._target, self._revision)

    def export_spec(self, labels: Collection[str], progress: Progress) -> ExportSpec | None:
        model = self._find(progress)
        aggregation = self._aggregation_for(model)
        viterbi = aggregation == "viterbi"
        arguments: dict[str, object] = {
            "aggregation": "simple" if viterbi else aggregation,
            "in_windows": self._long_texts.in_windows,
        }
        if model.marks_ends:
            arguments["adapt"] = ExportSpec(loaders.marking_ends, {"biases": model.biases() if viterbi else None})
        return model.export_spec(loaders.hugging_face, arguments)

    def _aggregation_for(self, model: hub.HubModel) -> str:
        if self._aggregation == "viterbi" and not model.marks_ends:
            raise InputError(f"aggregation=viterbi is for BIOES or BILOU tags, which {model.name} does not have.")
        usual = "viterbi" if model.wants_viterbi and model.marks_ends else "simple"
        return usual if self._aggregation == "auto" else self._aggregation

    def _find(self, progress: Progress) -> hub.HubModel:
        require_extra("transformers", self._target, "torch", "transformers")
        model = hub.find(self._target, self._revision, progress)
        name_labels = self.traits.person_labels if self._given_labels else ()
        if not has_name_labels(model.labels, name_labels):
            raise InputError(
                f"Say which labels of {model.name} mark a name, as in hf:{self._target}?labels=A,B. "
                f"It has: {', '.join(model.labels) or 'none'}."
            )
        return model

    def _load(self) -> Model:
        model = self._find(silent)
        from piiaudit.maskers.hugging_face.token_classifier import TokenClassifier

        return TokenClassifier(model, self._aggregation_for(model), self._long_texts)


def _is_public(spec: Spec, uploads: Path) -> bool:
    # A name that is also a folder here would be read as the folder.
    by_name = bool(_HUB_NAME.fullmatch(spec.target)) and not Path(spec.target).exists()
    return by_name and spec.options.keys() <= {REVISION.name} and ".." not in REVISION.of(spec)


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
_PRIVACY_FILTER_LABELS = Vocabulary(
    {
        "PERSON": ["private_person"],
        "DATE_OF_BIRTH": ["private_date"],
        "EMAIL_ADDRESS": ["private_email"],
        "PHONE_NUMBER": ["private_phone"],
        "STREET_ADDRESS": ["private_address"],
    }
    | {type_: ["account_number"] for type_ in ("BANK_ACCOUNT", "CREDIT_CARD", "IBAN_CODE")},
    nearest={"IP_ADDRESS": ["private_url"]}
    | {
        type_: ["account_number"]
        for type_ in ("ROUTING_NUMBER", "IN_AADHAAR", "IN_PAN", "UK_NINO", "UK_NHS", "US_SSN", "US_ITIN")
    },
    others=["secret"],
    when=lambda spec: spec.target == _PRIVACY_FILTER,
)

KIND = Kind(
    name="hf",
    title="Hugging Face model",
    build=HuggingFaceMasker,
    about="The model is downloaded once and runs on this machine. Code that comes with a model is never run.",
    example=f"hf:{_BERT}",
    target=Text("MODEL", _BERT, label="Model's name or folder", help="a Hugging Face model or its folder", needed=True),
    options=(AGGREGATION, LABELS, REVISION, PLAIN_AND_CUT),
    open_to_visitors=_is_public,
    forms=(
        Form("Hugging Face model"),
        Form(
            "BERT",
            note=f"The model {_BERT}, for English. It is downloaded once (430 MB) and runs on this machine.",
            target=_BERT,
            shown_options=(AGGREGATION, PLAIN_AND_CUT),
        ),
        Form(
            "Privacy filter",
            note=f"OpenAI's model {_PRIVACY_FILTER}, decoded as its makers specify. It is downloaded once (2.8 GB) "
            "and runs on this machine.",
            target=_PRIVACY_FILTER,
            shown_options=(AGGREGATION,),
        ),
    ),
    vocabularies=(_BERT_LABELS, _PRIVACY_FILTER_LABELS),
    rank=30,
)
