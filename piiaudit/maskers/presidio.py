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
from piiaudit.name_labels import USUAL, is_person
from piiaudit.progress import Progress, silent

# Every label that the stock NER gives, and so what a name can be taken for: April is a DATE_TIME.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP", "DATE_TIME"]
# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = {"en": "en_core_web_lg"}
_IN_THE_APP = {"de": "German", "es": "Spanish", "fr": "French", "xx": "many languages"}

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


class PresidioMasker:
    def __init__(self, spec: Spec) -> None:
        file, self._chosen_language = CONFIG.of(spec), LANGUAGE.of(spec).strip()
        made_for = pipelines.language_of(spec.target) if spec.target else ""
        if file:
            config = read_configuration(file, self._chosen_language, "".join(pipelines.spoken(made_for)))
        else:
            config = stock_configuration(self._chosen_language or made_for or "en")
        self._all_recognisers = RECOGNISERS.of(spec)
        self._config = config.with_every_recogniser() if self._all_recognisers else config
        # A pipeline that the spec names would stay, whatever the language.
        self._offers = () if self._chosen_language or pipelines.spoken(made_for) else config.languages
        defaults = pipelines.SMALLEST | _PRESIDIO_DEFAULT if file else pipelines.SMALLEST
        self._target = spec.target or config.model or defaults.get(config.language, "")
        if not self._target:
            raise InputError(
                f"Name a spaCy pipeline for the language '{config.language}', as in presidio:PIPELINE?language=CODE. "
                "xx_ent_wiki_sm reads many languages."
            )
        self._mode = mode(spec, self._target)
        if self._mode == "fast" and file:
            raise InputError("Your own Presidio configuration runs as Presidio runs it. Leave out fast=true.")
        labels = LABELS.of(spec)
        # Only Presidio's English set-up ignores organisations.
        usual = NAME_ENTITIES if config.language == "en" else [*NAME_ENTITIES, "ORGANIZATION"]
        self._entities = None if ENTITIES.of(spec) else list(dict.fromkeys([*usual, *labels]))
        self._made_for, self._mapped = pipelines.language_of(self._target), list[str]()
        evident = {config.language, *config.languages} == {self._made_for or "en"}
        details = [
            Path(self._target).name,
            file.name if file else "",
            "" if evident else f"language {config.language}",
            "" if self._entities else "all entities",
            "all recognisers" if self._all_recognisers else "",
            self._mode,
        ]
        title = f"Presidio ({', '.join(filter(None, details))})"
        self.traits: Traits = pipelines.traits(title, self._target, labels or (USUAL,), pinned=config.self_contained)

    def prepare(self, progress: Progress) -> Identity:
        pipeline, config = pipelines.find(self._target, progress), self._config
        self._mapped = self._unknown_name_labels(pipeline)
        if not config.path:
            pipeline.require_label(("PERSON", "PER", *self._mapped))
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
        if pipelines.spoken(self._made_for) not in ((), (config.language,)):
            notes.append(
                f"Presidio was told to read '{config.language}', but its pipeline {name} was made for "
                f"'{self._made_for}'."
            )
        if self._mapped:
            notes.append(
                f"{name} labels names {', '.join(self._mapped)}, which was mapped to PERSON. "
                "A Presidio that is set up without that mapping finds no names with this pipeline."
            )
        return [*notes, *self._runner.notes]

    def _unknown_name_labels(self, pipeline: pipelines.Pipeline) -> list[str]:
        if self._config.path or self._config.language == "en" or {"PERSON", "PER"} & pipeline.labels:
            return []
        return sorted(filter(is_person, pipeline.labels))

    @cached_property
    def _runner(self) -> Runner:
        pipeline = pipelines.find(self._target, silent)

        def load() -> Model:
            from piiaudit.maskers.local.analyzer import Analyzer

            mapped = self._unknown_name_labels(pipeline)
            config = self._config.with_name_labels(mapped) if mapped else self._config
            return Analyzer(pipeline, config, self._entities, fast=self._mode == "fast")

        # The user's recognisers may rely on any part of the pipeline, so nothing is left out.
        return pipelines.runner(self.traits.title, pipeline, "plain" if self._config.path else self._mode, load)


def _as_it_comes(spec: Spec) -> bool:
    return CONFIG.name not in spec.options


def _stock_english(spec: Spec) -> bool:
    return _as_it_comes(spec) and (LANGUAGE.of(spec) or pipelines.language_of(spec.target)) in ("", "en")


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
        *(
            Form(
                f"Presidio, {language}",
                note=f"Microsoft Presidio with the model {model}, set up as its manual says. It runs on this machine.",
                target=model,
                asks=(ENTITIES,),
            )
            for code, language in _IN_THE_APP.items()
            for model in [pipelines.SMALLEST[code]]
        ),
        Form("Presidio, your configuration", target="", asks=(replace(CONFIG, needed=True), LANGUAGE, ENTITIES)),
    ),
    vocabularies=(_STOCK_LABELS, _SWITCHED_OFF_LABELS, _RECENT_LABELS),
    widenings=(
        Widening(ENTITIES, "all"),
        Widening(RECOGNISERS, "all", when=_as_it_comes, question=_ASK_FOR_SWITCHED_OFF),
    ),
    pipeline=lambda spec: (
        spec.target or (pipelines.SMALLEST.get(LANGUAGE.of(spec) or "en") if _as_it_comes(spec) else None)
    ),
    rank=10,
)
