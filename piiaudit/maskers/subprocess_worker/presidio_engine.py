"""A Presidio `AnalyzerEngine`, through the public calls that old versions have too."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import presidio_analyzer
import yaml
from presidio_analyzer.nlp_engine import NlpEngineProvider
from presidio_analyzer.predefined_recognizers import PhoneRecognizer, SpacyRecognizer
from tldextract import tldextract


class Refused(Exception):
    """With Presidio's reason."""


class Engine:
    def __init__(self, settings: str) -> None:
        """`settings` is YAML, from `presidio_config.Configuration.settings`."""
        given = yaml.safe_load(settings)
        self.language = given["language"]
        # The email recogniser would fetch the public suffix list. The bundled copy also keeps results repeatable.
        tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
        try:
            self.analyzer = _create(given["analyzer"], given["whole"], given["stock_engine"])
            self.entities = None if given["labels"] is None else self._name_entities(given["labels"])
            self.recognisers = self.analyzer.registry.get_recognizers(
                self.language, self.entities, all_fields=self.entities is None
            )
            self.asked, self._unwanted = dict(given["allowed"], entities=self.entities), set()
            if not all(map(_is_rule_or_ner, self.analyzer.get_recognizers(self.language))):
                # GLiNER takes whatever is asked for as further labels, so all is asked for, as Presidio does by
                # default. Presidio would do so in another order in each process.
                self.asked["entities"] = every = sorted(self.analyzer.get_supported_entities(self.language))
                self._unwanted = set(every) - set(self.entities or every)
        except (Exception, SystemExit) as error:
            raise Refused(reason(error)) from error

    def one_by_one(self, texts: Iterable[str]) -> list[list[tuple[int, int, str, float]]]:
        return [self.rows(self.analyzer.analyze(text, self.language, **self.asked)) for text in texts]

    def rows(self, results: Iterable[Any]) -> list[tuple[int, int, str, float]]:
        kept = (found for found in results if found.entity_type not in self._unwanted)
        return sorted((found.start, found.end, found.entity_type, float(found.score)) for found in kept)

    def _name_entities(self, labels: list[str]) -> list[str]:
        """All that the NER and the user's own recognisers give. Presidio's own patterns look for identifiers."""
        others = (each for each in self.analyzer.get_recognizers(self.language) if not _is_for_identifiers(each))
        known = self.analyzer.get_supported_entities(self.language)
        return sorted({*(label for each in others for label in each.supported_entities), *set(labels) & set(known)})


def reason(error: BaseException) -> str:
    """Presidio often gives the part that helps only as the cause of its error."""
    cause: Any = error.__cause__
    if not callable(getattr(cause, "errors", None)):
        return str(error)
    faults = (".".join(map(str, fault["loc"])) + ": " + fault["msg"] for fault in cause.errors())
    return "; ".join([str(error), *(fault.lstrip(": ") for fault in faults if fault not in str(error))])


def _is_for_identifiers(recogniser: Any) -> bool:
    shipped = type(recogniser).__module__.startswith("presidio_analyzer.predefined_recognizers.")
    return shipped and isinstance(recogniser, (presidio_analyzer.PatternRecognizer, PhoneRecognizer))


def _is_rule_or_ner(recogniser: Any) -> bool:
    return isinstance(recogniser, (presidio_analyzer.PatternRecognizer, PhoneRecognizer, SpacyRecognizer))


def _create(configuration: dict[str, Any], whole: dict[str, Any], stock_engine: bool) -> Any:
    if stock_engine:
        stock = NlpEngineProvider().nlp_configuration
        configuration["nlp_configuration"] = dict(stock, **configuration["nlp_configuration"])
    if set(whole) <= {"nlp_configuration"}:
        engine = NlpEngineProvider(nlp_configuration=configuration["nlp_configuration"]).create_engine()
        return presidio_analyzer.AnalyzerEngine(
            nlp_engine=engine, supported_languages=configuration["supported_languages"]
        )
    # A file is the one public way in, and the only one that Presidio validates.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "NLP recognizer")
        file = Path(folder) / "analyzer.yaml"
        # The whole is only checked: what Presidio refuses in one language, it refuses in all.
        for content in (whole, configuration):
            file.write_text(yaml.safe_dump(content, sort_keys=False), encoding="ascii")
            provider = presidio_analyzer.AnalyzerEngineProvider(analyzer_engine_conf_file=file)
        return provider.create_engine()
