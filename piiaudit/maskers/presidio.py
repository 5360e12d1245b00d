"""Microsoft Presidio's `AnalyzerEngine`: `presidio:PIPELINE`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from piiaudit.errors import InputError
from piiaudit.maskers.base import Identity, Result, Traits
from piiaudit.maskers.kind import Form, Kind, Vocabulary, Widening
from piiaudit.maskers.local import pipelines
from piiaudit.maskers.local.checks import FAST, PLAIN, mode, recorded
from piiaudit.maskers.local.fallback import Model, Runner
from piiaudit.maskers.local.presidio_config import read_configuration, ships, stock_configuration
from piiaudit.maskers.options import LABELS, File, Switch, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# Every label that the stock NER gives, and so what a name can be taken for: April is a DATE_TIME.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP", "DATE_TIME"]
_SMALL_MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}
# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = {"en": "en_core_web_lg"}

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
    help="The code of the language that Presidio reads, such as de. Leave it out for English, or for a "
    "configuration's first language if it has no English.",
    placeholder="en",
    visitor=True,
)


class PresidioMasker:
    def __init__(self, spec: Spec) -> None:
        file, self._chosen_language = CONFIG.of(spec), LANGUAGE.of(spec).strip()
        config = read_configuration(file, self._chosen_language) if file else stock_configuration(self._chosen_language)
        self._all_recognisers = RECOGNISERS.of(spec)
        self._config = config.with_every_recogniser() if self._all_recognisers else config
        self._named_pipeline = bool(spec.target)
        defaults = _SMALL_MODELS | _PRESIDIO_DEFAULT if file else _SMALL_MODELS
        self._target = spec.target or config.model or defaults.get(config.language, "")
        if not self._target:
            raise InputError(
                f"Name a spaCy pipeline for the language '{config.language}', as in presidio:PIPELINE?language=CODE."
            )
        self._mode = mode(spec, self._target)
        if self._mode == "fast" and file:
            raise InputError("Your own Presidio configuration runs as Presidio runs it. Leave out fast=true.")
        labels = LABELS.of(spec)
        self._entities = None if ENTITIES.of(spec) else list(dict.fromkeys([*NAME_ENTITIES, *labels]))
        details = [
            Path(self._target).name,
            file.name if file else "",
            "" if {config.language, *config.languages} == {"en"} else f"language {config.language}",
            "" if self._entities else "all entities",
            "all recognisers" if self._all_recognisers else "",
            self._mode,
        ]
        title = f"Presidio ({', '.join(filter(None, details))})"
        self.traits: Traits = pipelines.traits(title, self._target, labels or (USUAL,), pinned=config.self_contained)

    def prepare(self, progress: Progress) -> Identity:
        pipeline, config = pipelines.find(self._target, progress), self._config
        if not config.path:
            pipeline.require_label(("PERSON", "PER"))
        if self._named_pipeline and self._chosen_language and pipeline.language not in (config.language, "xx"):
            raise InputError(
                f"The spaCy pipeline {pipeline.name} reads '{pipeline.language}', not '{config.language}'. "
                "Name a pipeline of that language, or leave out the language."
            )
        options = {"entities": ",".join(self._entities or ["all"])} | recorded(self._mode)
        if self._all_recognisers:
            options["recognisers"] = "all"
        if config.path:
            options["config"] = config.digest
        if config.language != "en":
            options["language"] = config.language
        versions = f"{pipeline.version}, Presidio {version('presidio-analyzer')}, spaCy {version('spacy')}"
        return Identity("presidio", pipeline.name, versions, options)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return self._runner.detect(texts)

    def notes(self) -> Sequence[str]:
        config = self._config
        if self._chosen_language or not config.path or config.languages == ("en",):
            return self._runner.notes
        others = [code for code in config.languages if code != config.language]
        if others:
            note = (
                f"{config.path.name} is set up for several languages, and only '{config.language}' was audited. "
                f"These results say nothing of {', '.join(map(repr, others))}. To audit that, set the masker's "
                f"language (language={others[0]}) and use templates in it."
            )
        else:
            note = f"{config.path.name} reads only the language '{config.language}'. Use templates in that language."
        return [note, *self._runner.notes]

    @cached_property
    def _runner(self) -> Runner:
        pipeline = pipelines.find(self._target, silent)

        def load() -> Model:
            from piiaudit.maskers.local.analyzer import Analyzer

            return Analyzer(pipeline, self._config, self._entities, fast=self._mode == "fast")

        # The user's recognisers may rely on any part of the pipeline, so nothing is left out.
        return pipelines.runner(self.traits.title, pipeline, "plain" if self._config.path else self._mode, load)


def _as_it_comes(spec: Spec) -> bool:
    return CONFIG.name not in spec.options


def _stock_english(spec: Spec) -> bool:
    return _as_it_comes(spec) and LANGUAGE.of(spec) in ("", "en")


_STOCK_LABELS = Vocabulary(
    {
        "PERSON": ["PERSON"],
        "DATE_OF_BIRTH": ["DATE_TIME"],
        "EMAIL_ADDRESS": ["EMAIL_ADDRESS"],
        "PHONE_NUMBER": ["PHONE_NUMBER"],
        "CREDIT_CARD": ["CREDIT_CARD"],
        "IBAN_CODE": ["IBAN_CODE"],
        "BANK_ACCOUNT": ["US_BANK_NUMBER"],
        "IP_ADDRESS": ["IP_ADDRESS"],
        "UK_NHS": ["UK_NHS"],
        "US_SSN": ["US_SSN"],
        "US_ITIN": ["US_ITIN"],
        "DATE": ["DATE_TIME"],
        "DATE_TIME": ["DATE_TIME"],
        "DOMAIN_NAME": ["URL"],
        "GPE": ["LOCATION"],
        "LOCATION": ["LOCATION"],
        "NRP": ["NRP"],
    },
    nearest={"STREET_ADDRESS": ["LOCATION"]},
    others=["CRYPTO", "MAC_ADDRESS", "MEDICAL_LICENSE", "URL", "US_DRIVER_LICENSE", "US_PASSPORT", "UUID"],
    when=_stock_english,
)
_SWITCHED_OFF_LABELS = Vocabulary(
    {
        "PHONE_NUMBER": ["PHONE_NUMBER", "ZA_MOBILE_NUMBER", "ZA_TELEPHONE_NUMBER"],
        "IN_AADHAAR": ["IN_AADHAAR"],
        "IN_PAN": ["IN_PAN"],
        "UK_NINO": ["UK_NINO"],
    },
    others=[
        "IN_GSTIN",
        "IN_PASSPORT",
        "IN_VEHICLE_REGISTRATION",
        "IN_VOTER",
        "UK_DRIVING_LICENCE",
        "UK_PASSPORT",
        "UK_POSTCODE",
        "UK_VEHICLE_REGISTRATION",
    ],
    when=lambda spec: _stock_english(spec) and RECOGNISERS.of(spec),
    remark="This run includes the recognisers that Presidio ships switched off. As it comes, Presidio does not look "
    "for Aadhaar, PAN, National Insurance or routing numbers.",
)
_RECENT_LABELS = Vocabulary(
    {"ROUTING_NUMBER": ["ABA_ROUTING_NUMBER"]},
    when=lambda spec: _SWITCHED_OFF_LABELS.when(spec) and ships("AbaRoutingRecognizer"),
)
_ASK_FOR_SWITCHED_OFF = replace(
    RECOGNISERS,
    label="Also use the recognisers that Presidio ships switched off",
    help="They find Aadhaar, PAN, National Insurance and routing numbers, among others. Untick this to test "
    "Presidio as it comes. Either way, this study asks it for every type that it knows.",
)

KIND = Kind(
    name="presidio",
    title="Microsoft Presidio",
    build=PresidioMasker,
    about="Presidio as it comes, or with your own configuration. It runs on this machine.",
    example="presidio:en_core_web_lg",
    target=Text("PIPELINE", help="a spaCy pipeline or its folder"),
    options=(ENTITIES, RECOGNISERS, FAST, PLAIN, CONFIG, LANGUAGE, LABELS),
    open_to_visitors=pipelines.is_stock,
    forms=(
        *(
            Form(
                f"Presidio, {size}",
                note=f"Microsoft Presidio as it comes, with the model {model}. It runs on this machine.",
                target=model,
                asks=(ENTITIES, FAST),
            )
            for model, size in pipelines.STOCK.items()
        ),
        Form("Presidio, your configuration", target="", asks=(replace(CONFIG, needed=True), LANGUAGE, ENTITIES)),
    ),
    vocabularies=(_STOCK_LABELS, _SWITCHED_OFF_LABELS, _RECENT_LABELS),
    widenings=(
        Widening(ENTITIES, "all"),
        Widening(RECOGNISERS, "all", when=_as_it_comes, question=_ASK_FOR_SWITCHED_OFF),
    ),
    pipeline=lambda spec: spec.target or (_SMALL_MODELS.get(LANGUAGE.of(spec) or "en") if _as_it_comes(spec) else None),
    rank=10,
)
