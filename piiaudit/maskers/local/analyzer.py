"""A loaded Presidio `AnalyzerEngine`."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from presidio_analyzer import AnalyzerEngine, AnalyzerEngineProvider, BatchAnalyzerEngine, RecognizerRegistry
from presidio_analyzer.context_aware_enhancers import LemmaContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts
from presidio_analyzer.predefined_recognizers import SpacyRecognizer
from tldextract import tldextract

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Span
from piiaudit.maskers.local import loading
from piiaudit.maskers.local.fallback import Detect
from piiaudit.maskers.local.pipelines import Pipeline
from piiaudit.maskers.local.presidio_config import Configuration, identifier_recognisers


class Analyzer:
    def __init__(self, pipeline: Pipeline, config: Configuration, labels: Sequence[str] | None, *, fast: bool) -> None:
        """Asks for `labels` and for whatever else a name can be taken for; with None, for everything."""
        self._language, self._fast = config.language, fast
        # The email recogniser would fetch the public suffix list. The bundled copy also keeps results repeatable.
        tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
        try:
            self._analyzer = _create(config.with_pipeline(pipeline.source))
            self._entities = None if labels is None else self._name_entities(labels)
            self._recognisers = self._analyzer.registry.get_recognizers(
                self._language, self._entities, all_fields=labels is None
            )
        except Exception as error:
            what = f"the configuration {config.path}" if config.path else f"the spaCy pipeline {pipeline.name}"
            raise MaskerError(f"Presidio cannot use {what}: {error}") from error

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        batches = BatchAnalyzerEngine(self._analyzer)
        return list(map(_spans, batches.analyze_iterator(texts, self._language, 128, entities=self._entities)))

    def optimise(self) -> Detect:
        """Presidio analyses each text as usual, but spaCy has read the whole batch beforehand."""
        engine, language, entities = self._analyzer.nlp_engine, self._language, self._entities
        nlp = engine.get_nlp(language)
        loading.speed_up(nlp, fast=self._fast)

        def whole(texts: Sequence[str]) -> list[list[Span]]:
            read = (
                engine._doc_to_nlp_artifact(doc, language) for doc in nlp.pipe(texts, batch_size=loading.DOCS_AT_ONCE)
            )
            return [
                _spans(self._analyzer.analyze(text, language, entities, nlp_artifacts=artifacts))
                for text, artifacts in zip(texts, read, strict=True)
            ]

        if entities is None:
            return whole
        (ner,) = (each for each in self._recognisers if isinstance(each, SpacyRecognizer))
        patterns = [each for each in self._recognisers if each is not ner]
        registry = RecognizerRegistry([ner], supported_languages=[language])
        ner_alone = AnalyzerEngine(
            registry, engine, supported_languages=[language], context_aware_enhancer=_NoContext()
        )

        def names(texts: Sequence[str]) -> list[list[Span]]:
            """Lemmas only raise the scores of patterns, such as a date in digits, so most texts need none."""
            matched = [text for text in texts if any(each.analyze(text, entities, None) for each in patterns)]
            found = dict(zip(matched, whole(matched), strict=True))
            rest = [text for text in texts if text not in found]
            for text, doc in zip(rest, loading.read_entities(nlp, rest), strict=True):
                kept, scores = engine._get_updated_entities(doc.ents, engine._get_scores_for_entities(doc))
                artifacts = NlpArtifacts(kept, doc, [], [], engine, language, scores)
                found[text] = _spans(ner_alone.analyze(text, language, ner.supported_entities, nlp_artifacts=artifacts))
            return [found[text] for text in texts]

        return names

    def _name_entities(self, labels: Sequence[str]) -> list[str]:
        """All that the NER and the user's own recognisers give. Presidio's own patterns look for identifiers."""
        others = (
            each
            for each in self._analyzer.get_recognizers(self._language)
            if type(each).__name__ not in identifier_recognisers()
        )
        known = self._analyzer.get_supported_entities(self._language)
        return sorted({*(label for each in others for label in each.supported_entities), *set(labels) & set(known)})


class _NoContext(LemmaContextAwareEnhancer):
    """The NER has no context words, and Presidio copies every result before it finds that out."""

    def enhance_using_context(self, text: str, raw_results: list[Any], **_: Any) -> list[Any]:
        return raw_results


def _create(configuration: dict[str, Any]) -> AnalyzerEngine:
    # A file is the one public way in, and the only one that Presidio validates.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "NLP recognizer")
        file = Path(folder) / "analyzer.yaml"
        file.write_text(yaml.safe_dump(configuration, sort_keys=False), encoding="ascii")
        return AnalyzerEngineProvider(analyzer_engine_conf_file=file).create_engine()


def _spans(results: list[Any]) -> list[Span]:
    return sorted(Span(found.start, found.end, found.entity_type, float(found.score)) for found in results)
