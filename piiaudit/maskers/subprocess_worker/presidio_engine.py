"""Build and call a Presidio `AnalyzerEngine`, through the public calls that old versions have too."""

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
    """Presidio could not be set up. The message is its reason. `adapter.py` knows this class by its name."""


class Engine:
    """A Presidio analyzer for one language, with the options that it is called with."""

    def __init__(self, settings: str) -> None:
        """`settings` is YAML, from `presidio.config.Configuration.settings`."""
        options = yaml.safe_load(settings)
        self.language = options["language"]
        # The email recogniser would fetch the public suffix list. The bundled copy also keeps results repeatable.
        tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
        try:
            self.analyzer = _create_analyzer(options["analyzer"], options["whole"], options["stock_engine"])
            self.entities = None if options["labels"] is None else self._name_entities(options["labels"])
            self.recognisers = self.analyzer.registry.get_recognizers(
                self.language, self.entities, all_fields=self.entities is None
            )
            self.call_options = dict(options["allowed"], entities=self.entities)
            self._unwanted = set()
            if not all(map(_is_rule_or_ner, self.analyzer.get_recognizers(self.language))):
                # GLiNER takes whatever is asked for as further labels, so all is asked for, as Presidio does by
                # default. Presidio would do so in another order in each process.
                all_entities = sorted(self.analyzer.get_supported_entities(self.language))
                self.call_options["entities"] = all_entities
                self._unwanted = set(all_entities) - set(self.entities or all_entities)
        except (Exception, SystemExit) as error:
            raise Refused(describe_error(error)) from error

    def one_by_one(self, texts: Iterable[str]) -> list[list[tuple[int, int, str, float]]]:
        """Analyse each text by itself."""
        return [self.rows(self.analyzer.analyze(text, self.language, **self.call_options)) for text in texts]

    def rows(self, results: Iterable[Any]) -> list[tuple[int, int, str, float]]:
        """Turn Presidio's results into sorted (start, end, label, score), without those that nobody asked for."""
        wanted = (result for result in results if result.entity_type not in self._unwanted)
        return sorted((result.start, result.end, result.entity_type, float(result.score)) for result in wanted)

    def _name_entities(self, labels: list[str]) -> list[str]:
        """Return all that the NER and the user's own recognisers give. Presidio's patterns look for identifiers."""
        others = (
            recogniser
            for recogniser in self.analyzer.get_recognizers(self.language)
            if not _is_for_identifiers(recogniser)
        )
        known = self.analyzer.get_supported_entities(self.language)
        return sorted(
            {*(label for recogniser in others for label in recogniser.supported_entities), *set(labels) & set(known)}
        )


def describe_error(error: BaseException) -> str:
    """Return an error's message with its cause, where Presidio often puts the only part that helps."""
    cause: Any = error.__cause__
    if not callable(getattr(cause, "errors", None)):
        return str(error)
    problems = (".".join(map(str, problem["loc"])) + ": " + problem["msg"] for problem in cause.errors())
    return "; ".join([str(error), *(problem.lstrip(": ") for problem in problems if problem not in str(error))])


def _is_for_identifiers(recogniser: Any) -> bool:
    shipped = type(recogniser).__module__.startswith("presidio_analyzer.predefined_recognizers.")
    return shipped and isinstance(recogniser, (presidio_analyzer.PatternRecognizer, PhoneRecognizer))


def _is_rule_or_ner(recogniser: Any) -> bool:
    return isinstance(recogniser, (presidio_analyzer.PatternRecognizer, PhoneRecognizer, SpacyRecognizer))


def _create_analyzer(configuration: dict[str, Any], whole: dict[str, Any], stock_engine: bool) -> Any:
    """Build the analyzer for `configuration`, which is the audited language's share of the user's `whole` file."""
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
