"""Run a Presidio `AnalyzerEngine` in this process, plainly or on the optimised path."""

from collections.abc import Sequence
from typing import Any

from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine, RecognizerRegistry
from presidio_analyzer.context_aware_enhancers import LemmaContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts
from presidio_analyzer.predefined_recognizers import SpacyRecognizer

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Span
from piiaudit.maskers.local.fast_path import Detect
from piiaudit.maskers.spacy_pipeline import loading
from piiaudit.maskers.subprocess_worker.presidio_engine import Engine, Refused


class Analyzer(Engine):
    """A loaded Presidio that follows the `fast_path.Model` protocol. `description` names its set-up in errors."""

    def __init__(self, settings: str, description: str, *, fast: bool) -> None:
        self._fast = fast
        try:
            super().__init__(settings)
        except Refused as error:
            raise MaskerError(f"Presidio cannot use {description}: {error}") from error

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        batches = BatchAnalyzerEngine(self.analyzer)
        results_by_text = batches.analyze_iterator(texts, self.language, batch_size=128, **self.call_options)
        return [self._spans(results) for results in results_by_text]

    def optimise(self) -> Detect:
        """Presidio analyses each text as usual, but spaCy has read the whole batch beforehand."""
        loading.speed_up(self._nlp(), fast=self._fast)
        if self.entities is None:
            return self._detect_with_whole_pipeline
        return self._name_detector()

    def _nlp(self) -> Any:
        return self.analyzer.nlp_engine.get_nlp(self.language)

    def _detect_with_whole_pipeline(self, texts: Sequence[str]) -> list[list[Span]]:
        docs = self._nlp().pipe(texts, batch_size=loading.DOCS_AT_ONCE)
        spans = []
        for text, doc in zip(texts, docs, strict=True):
            artifacts = self.analyzer.nlp_engine._doc_to_nlp_artifact(doc, self.language)
            results = self.analyzer.analyze(text, self.language, nlp_artifacts=artifacts, **self.call_options)
            spans.append(self._spans(results))
        return spans

    def _name_detector(self) -> Detect:
        """Return a function that runs only the NER on texts that no pattern matches.

        The rest of the pipeline gives lemmas, which only raise the scores of patterns, such as a date in digits.
        """
        engine = self.analyzer.nlp_engine
        language = self.language
        (ner,) = (recogniser for recogniser in self.recognisers if isinstance(recogniser, SpacyRecognizer))
        patterns = [recogniser for recogniser in self.recognisers if recogniser is not ner]
        registry = RecognizerRegistry([ner], supported_languages=[language])
        ner_alone = AnalyzerEngine(
            registry, engine, supported_languages=[language], context_aware_enhancer=_NoContext()
        )
        ner_options = self.call_options | {"entities": ner.supported_entities}

        def matches_a_pattern(text: str) -> bool:
            return any(pattern.analyze(text, self.entities, None) for pattern in patterns)

        def detect(texts: Sequence[str]) -> list[list[Span]]:
            matched = [text for text in texts if matches_a_pattern(text)]
            spans = dict(zip(matched, self._detect_with_whole_pipeline(matched), strict=True))
            rest = [text for text in texts if text not in spans]
            for text, doc in zip(rest, loading.read_entities(self._nlp(), rest), strict=True):
                entities, scores = engine._get_updated_entities(doc.ents, engine._get_scores_for_entities(doc))
                artifacts = NlpArtifacts(
                    entities, doc, tokens_indices=[], lemmas=[], nlp_engine=engine, language=language, scores=scores
                )
                spans[text] = self._spans(ner_alone.analyze(text, language, nlp_artifacts=artifacts, **ner_options))
            return [spans[text] for text in texts]

        return detect

    def _spans(self, results: list[Any]) -> list[Span]:
        return list(map(Span._make, self.rows(results)))


class _NoContext(LemmaContextAwareEnhancer):
    """The NER has no context words, and Presidio copies every result before it finds that out."""

    def enhance_using_context(self, text: str, raw_results: list[Any], **_: Any) -> list[Any]:
        return raw_results
