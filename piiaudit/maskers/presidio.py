"""Microsoft Presidio's `AnalyzerEngine`: `presidio:PIPELINE`."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers import options
from piiaudit.maskers.base import Identity, Result, Span, Traits
from piiaudit.maskers.local import loading, pipelines
from piiaudit.maskers.local.checks import fast_mode
from piiaudit.maskers.local.presidio_config import (
    OwnConfiguration,
    every_recogniser,
    read_configuration,
    stock_nlp_configuration,
)
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import USUAL
from piiaudit.progress import Progress, silent

# What a name can be taken for. Asking for these alone runs only the NER recogniser.
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP"]
# What Presidio loads when a configuration names no model.
_PRESIDIO_DEFAULT = "en_core_web_lg"

# Texts in, Presidio's results for each out.
Analyse = Callable[[Sequence[str]], Iterable[list[Any]]]


class PresidioMasker:
    def __init__(self, spec: Spec) -> None:
        spec.check_options({"entities", "config", "fast", "labels", "recognisers"})
        self._config = read_configuration(spec.options["config"]) if "config" in spec.options else None
        fallback = (self._config.model or _PRESIDIO_DEFAULT) if self._config else "en_core_web_sm"
        self._target = spec.target or fallback
        self._fast = fast_mode(spec, self._target)
        if self._fast and self._config:
            raise InputError("Your own Presidio configuration runs as Presidio runs it. Leave out fast=true.")
        # A user's own file says which recognisers are on.
        self._all_recognisers = options.choice(spec, "recognisers", ("stock", "all")) == "all" and not self._config
        labels = options.labels(spec, "labels", ())
        wanted = options.choice(spec, "entities", ("names", "all"))
        self._entities = None if wanted == "all" else list(dict.fromkeys([*NAME_ENTITIES, *labels]))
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


def build(spec: Spec) -> PresidioMasker:
    return PresidioMasker(spec)
