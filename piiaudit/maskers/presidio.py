"""Microsoft Presidio's `AnalyzerEngine`: `presidio:PIPELINE`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.kind import Form, Kind, Vocabulary, Widening
from piiaudit.maskers.local import loading, pipelines
from piiaudit.maskers.local.checks import FAST, fast_mode
from piiaudit.maskers.local.presidio_config import (
    OwnConfiguration,
    every_recogniser,
    read_configuration,
    stock_nlp_configuration,
)
from piiaudit.maskers.options import LABELS, File, Switch, Text
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# What a name can be taken for. Asking for these alone runs only the NER recogniser.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP"]
# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = "en_core_web_lg"

ENTITIES = Switch(
    "entities",
    words=("names", "all"),
    label="Look for every kind of personal detail",
    help="Also phone numbers, dates and so on. It is slower, and changes how much other text is hidden.",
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

# Texts in, Presidio's results for each out.
Analyse = Callable[[Sequence[str]], Iterable[list[Any]]]


class PresidioMasker:
    def __init__(self, spec: Spec) -> None:
        self._config = read_configuration(spec.options["config"]) if "config" in spec.options else None
        fallback = (self._config.model or _PRESIDIO_DEFAULT) if self._config else "en_core_web_sm"
        self._target = spec.target or fallback
        self._fast = fast_mode(spec, self._target)
        if self._fast and self._config:
            raise InputError("Your own Presidio configuration runs as Presidio runs it. Leave out fast=true.")
        # A user's own file says which recognisers are on.
        self._all_recognisers = RECOGNISERS.of(spec) and not self._config
        labels = LABELS.of(spec)
        self._entities = None if ENTITIES.of(spec) else list(dict.fromkeys([*NAME_ENTITIES, *labels]))
        details = [
            Path(self._target).name,
            self._config.path.name if self._config else "",
            "" if self._entities else "all entities",
            "all recognisers" if self._all_recognisers else "",
            "fast" if self._fast else "",
        ]
        self.traits: Traits = pipelines.traits(
            f"Presidio ({', '.join(filter(None, details))})", self._target, labels or (USUAL,)
        )

    def prepare(self, progress: Progress) -> Identity:
        pipeline = pipelines.find(self._target, progress)
        if not self._config:
            pipeline.require_label(("PERSON", "PER"))
        recorded = {"entities": ",".join(self._entities or ["all"])}
        if self._fast:
            recorded["fast"] = "true"
        if self._all_recognisers:
            recorded["recognisers"] = "all"
        if self._config:
            recorded["config"] = self._config.digest
        versions = f"{pipeline.version}, Presidio {version('presidio-analyzer')}, spaCy {version('spacy')}"
        return Identity("presidio", pipeline.name, versions, recorded)

    def detect(self, texts: Sequence[str]) -> list[Result]:
        return [
            sorted(Span(found.start, found.end, found.entity_type, float(found.score)) for found in results)
            for results in self._analyse(texts)
        ]

    @cached_property
    def _analyse(self) -> Analyse:
        pipeline = pipelines.find(self._target, silent)
        if self._config:
            return _own_engine(pipeline, self._config, self._entities)
        return _stock_engine(pipeline, self._entities, fast=self._fast, all_recognisers=self._all_recognisers)


def _stock_engine(
    pipeline: pipelines.Pipeline, entities: list[str] | None, *, fast: bool, all_recognisers: bool
) -> Analyse:
    """Presidio analyses each text as usual, but spaCy has read the whole batch beforehand."""
    # Lemmas raise the scores of the pattern recognisers only.
    names_only = entities == NAME_ENTITIES
    nlp, read = loading.load(pipeline, entities_only=names_only, fast=fast, also_import="presidio_analyzer")
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NerModelConfiguration, SpacyNlpEngine
    from presidio_analyzer.recognizer_registry import RecognizerRegistryProvider

    _stay_offline()
    labels = NerModelConfiguration.from_dict(stock_nlp_configuration()["ner_model_configuration"])
    engine = SpacyNlpEngine([{"lang_code": "en", "model_name": pipeline.source}], labels)
    engine.nlp = {"en": nlp}
    registry = None
    if all_recognisers:
        registry = RecognizerRegistryProvider(registry_configuration=every_recogniser()).create_recognizer_registry()
        registry.add_nlp_recognizer(engine)
    analyzer = AnalyzerEngine(registry, engine)
    return lambda texts: (
        analyzer.analyze(text, "en", entities, nlp_artifacts=engine._doc_to_nlp_artifact(doc, "en"))
        for text, doc in zip(texts, read(texts), strict=True)
    )


def _own_engine(pipeline: pipelines.Pipeline, config: OwnConfiguration, entities: list[str] | None) -> Analyse:
    """The user's recognisers may rely on any part of the pipeline, so nothing is left out."""
    from presidio_analyzer import AnalyzerEngineProvider, BatchAnalyzerEngine
    from presidio_analyzer.input_validation import ConfigurationValidator

    _stay_offline()
    provider = AnalyzerEngineProvider()
    provider.configuration = config.with_pipeline(pipeline.source)
    try:
        ConfigurationValidator.validate_analyzer_configuration(provider.configuration)
        analyzer = provider.create_engine()
        analyzer.registry.get_recognizers(config.language, entities, all_fields=not entities)
    except Exception as error:
        raise MaskerError(f"Presidio cannot use the configuration {config.path}: {error}") from error
    batches = BatchAnalyzerEngine(analyzer)
    return lambda texts: batches.analyze_iterator(texts, config.language, batch_size=128, entities=entities)


def _stay_offline() -> None:
    """The email recogniser would fetch the public suffix list. The bundled copy also keeps results repeatable."""
    from tldextract import tldextract

    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())


def _as_it_comes(spec: Spec) -> bool:
    return CONFIG.name not in spec.options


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
    when=_as_it_comes,
)
_SWITCHED_OFF_LABELS = Vocabulary(
    {
        "PHONE_NUMBER": ["PHONE_NUMBER", "ZA_MOBILE_NUMBER", "ZA_TELEPHONE_NUMBER"],
        "ROUTING_NUMBER": ["ABA_ROUTING_NUMBER"],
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
    when=lambda spec: _as_it_comes(spec) and RECOGNISERS.of(spec),
    remark="This run includes the recognisers that Presidio ships switched off. As it comes, Presidio does not look "
    "for Aadhaar, PAN, National Insurance or routing numbers.",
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
    options=(ENTITIES, RECOGNISERS, FAST, CONFIG, LABELS),
    languages=("en",),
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
        Form("Presidio, your configuration", target="", asks=(replace(CONFIG, needed=True), ENTITIES)),
    ),
    vocabularies=(_STOCK_LABELS, _SWITCHED_OFF_LABELS),
    widenings=(
        Widening(ENTITIES, "all"),
        Widening(RECOGNISERS, "all", when=_as_it_comes, question=_ASK_FOR_SWITCHED_OFF),
    ),
    pipeline=lambda spec: spec.target or ("en_core_web_sm" if _as_it_comes(spec) else None),
    rank=10,
)
