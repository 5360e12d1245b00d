"""A Presidio `AnalyzerEngine` that is loaded in this process."""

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
    def __init__(self, settings: str, what: str, *, fast: bool) -> None:
        self._fast = fast
        try:
            super().__init__(settings)
        except Refused as error:
            raise MaskerError(f"Presidio cannot use {what}: {error}") from error

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        batches = BatchAnalyzerEngine(self.analyzer)
        return list(map(self._spans, batches.analyze_iterator(texts, self.language, 128, **self.asked)))

    def optimise(self) -> Detect:
        """Presidio analyses each text as usual, but spaCy has read the whole batch beforehand."""
        engine, language, entities = self.analyzer.nlp_engine, self.language, self.entities
        nlp = engine.get_nlp(language)
        loading.speed_up(nlp, fast=self._fast)

        def whole(texts: Sequence[str]) -> list[list[Span]]:
            read = (
                engine._doc_to_nlp_artifact(doc, language) for doc in nlp.pipe(texts, batch_size=loading.DOCS_AT_ONCE)
            )
            return [
                self._spans(self.analyzer.analyze(text, language, nlp_artifacts=artifacts, **self.asked))
                for text, artifacts in zip(texts, read, strict=True)
            ]

        if entities is None:
            return whole
        (ner,) = (each for each in self.recognisers if isinstance(each, SpacyRecognizer))
        patterns = [each for each in self.recognisers if each is not ner]
        registry = RecognizerRegistry([ner], supported_languages=[language])
        ner_alone = AnalyzerEngine(
            registry, engine, supported_languages=[language], context_aware_enhancer=_NoContext()
        )
        asked = self.asked | {"entities": ner.supported_entities}

        def names(texts: Sequence[str]) -> list[list[Span]]:
            """Lemmas only raise the scores of patterns, such as a date in digits, so most texts need none."""
            matched = [text for text in texts if any(each.analyze(text, entities, None) for each in patterns)]
            found = dict(zip(matched, whole(matched), strict=True))
            rest = [text for text in texts if text not in found]
            for text, doc in zip(rest, loading.read_entities(nlp, rest), strict=True):
                kept, scores = engine._get_updated_entities(doc.ents, engine._get_scores_for_entities(doc))
                artifacts = NlpArtifacts(kept, doc, [], [], engine, language, scores)
                found[text] = self._spans(ner_alone.analyze(text, language, nlp_artifacts=artifacts, **asked))
            return [found[text] for text in texts]

        return names

    def _spans(self, results: list[Any]) -> list[Span]:
        return list(map(Span._make, self.rows(results)))


class _NoContext(LemmaContextAwareEnhancer):
    """The NER has no context words, and Presidio copies every result before it finds that out."""

    def enhance_using_context(self, text: str, raw_results: list[Any], **_: Any) -> list[Any]:
        return raw_results
