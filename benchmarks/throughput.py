"""Time the usual ways to call a masker beside piiaudit's whole run path, and count the answers that differ.

    python -m benchmarks.throughput [CASE ...] [--scale 0.1]

The usual ways are timed with the model loaded and warm, on a seeded sample of the audit's sentences. piiaudit is
timed from an empty cache to scored outcomes, with its workers' start, their model loads and storage included.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from piiaudit import paths
from piiaudit.audit.creation import create_audit
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import OUTCOME_NAMES
from piiaudit.audit.setup import Setup
from piiaudit.corpus.model import Selection
from piiaudit.engine.runner import execute
from piiaudit.maskers.local import hub
from piiaudit.maskers.presidio.adapter import NAME_ENTITIES
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import is_person
from piiaudit.progress import silent

Spans = list[tuple[int, int, str]]
Way = Callable[[list[str]], list[Spans]]


@dataclass(frozen=True)
class Case:
    """A case is one model to time, with the size of piiaudit's audit and of the sample for the usual ways."""

    # The first is also what the usual ways run.
    specs: tuple[str, ...]
    # Of the default data's four groups, in its 40 templates: 200 is the whole default audit.
    names_per_group: int
    sample: int


CASES = {
    "sm": Case(("presidio:en_core_web_sm",), 200, 5000),
    "lg": Case(("presidio:en_core_web_lg",), 200, 5000),
    "sm-all": Case(("presidio:en_core_web_sm?entities=all",), 100, 2000),
    "trf": Case(("presidio:en_core_web_trf", "presidio:en_core_web_trf?fast=true"), 60, 700),
    "hf": Case(("hf:dslim/bert-base-NER",), 40, 700),
}


def presidio_ways(spec: Spec) -> dict[str, Way]:
    """Return the usual ways to call Presidio, by title."""
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
    from presidio_analyzer import AnalyzerEngine, BatchAnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    provider = NlpEngineProvider()
    provider.nlp_configuration["models"][0]["model_name"] = pipelines.find(spec.target, silent).source
    analyzer = AnalyzerEngine(nlp_engine=provider.create_engine())
    options = {"language": "en", "entities": None if spec.options.get("entities") == "all" else NAME_ENTITIES}
    batched = partial(BatchAnalyzerEngine(analyzer).analyze_iterator, batch_size=128, **options)

    def spans(results: list) -> Spans:
        return sorted((result.start, result.end, result.entity_type) for result in results)

    return {
        "analyze, a call a sentence": lambda texts: [spans(analyzer.analyze(text, **options)) for text in texts],
        "BatchAnalyzerEngine, 128 at once": lambda texts: [spans(results) for results in batched(texts)],
    }


def hugging_face_ways(spec: Spec) -> dict[str, Way]:
    """Return the usual ways to call a Hugging Face model, by title."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = str(hub.find(spec.target, None, silent).folder)
    pipeline = transformers.pipeline("token-classification", model=folder, aggregation_strategy="simple")

    def spans(entities: list) -> Spans:
        return sorted((entity["start"], entity["end"], entity["entity_group"]) for entity in entities)

    return {
        "pipeline, a call a sentence": lambda texts: [spans(pipeline(text)) for text in texts],
        "pipeline, 32 at once": lambda texts: [spans(entities) for entities in pipeline(texts, batch_size=32)],
    }


def outcome(audit: Audit, case: int, spans: Spans) -> str:
    """Score a sentence apart from the product's own scoring, so that a fault in that shows up too."""
    name, template = audit.plan.sentence(case)
    text = template.fill(name)
    letters = {i for start, end in template.name_ranges(name) for i in range(start, end) if not text[i].isspace()}
    covered = {i for start, end, _ in spans for i in range(start, end)}
    as_person = {
        i for start, end, label in spans if is_person(label, audit.maskers[0].person_labels) for i in range(start, end)
    }
    if letters <= as_person:
        return "hidden"
    if letters <= covered:
        return "other label"
    return "partial" if letters & covered else "leaked"


@dataclass(frozen=True)
class Row:
    """A row has the time and the answers of one way to call a masker."""

    way: str
    sentences: int
    seconds: float
    # For each case that was run.
    spans: dict[int, Spans]
    outcomes: dict[int, str]


def run_audit(spec: str, names_per_group: int) -> tuple[Audit, Row]:
    """Time a whole audit of the default data."""
    started = time.perf_counter()
    run = create_audit(Setup(templates="chat", maskers=(spec,), selection=Selection(per_group=names_per_group)))
    execute(run)
    audit = Audit.of(run)
    scored = audit.outcomes()
    seconds = time.perf_counter() - started
    spans = {
        case: sorted((start, end, label) for start, end, label, _ in result)
        for case, result in enumerate(run.results(0))
        if isinstance(result, list)
    }
    outcomes = {int(case): OUTCOME_NAMES[code] for case, code in zip(scored.sentence, scored.outcome, strict=True)}
    return audit, Row(f"piiaudit, {audit.maskers[0].title}", run.size, seconds, spans, outcomes)


def run_way(title: str, way: Way, audit: Audit, cases: list[int]) -> Row:
    """Time one of the usual ways on these sentences of the audit."""
    texts = list(audit.plan.texts())
    way(["A first call, for Ann Lee, is not timed."] * 8)
    started = time.perf_counter()
    detections = way([texts[case] for case in cases])
    seconds = time.perf_counter() - started
    spans = dict(zip(cases, detections, strict=True))
    return Row(title, len(cases), seconds, spans, {case: outcome(audit, case, spans[case]) for case in cases})


def measure(name: str, case: Case, scale: float) -> None:
    """Print a row for each way to run a case, compared with the first."""
    ours = []
    for text in case.specs:
        build_masker(text).prepare(silent)  # a download is not timed
        audit, row = run_audit(text, max(1, round(case.names_per_group * scale)))
        ours.append(row)
    spec = Spec.parse(case.specs[0])
    sample = sorted(random.Random(0).sample(range(audit.plan.size), min(audit.plan.size, round(case.sample * scale))))
    ways = hugging_face_ways(spec) if spec.kind == "hf" else presidio_ways(spec)
    rows = [run_way(title, way, audit, sample) for title, way in ways.items()] + ours
    baseline = rows[0]
    for row in rows:
        rate = row.sentences / row.seconds
        ratio = rate / (baseline.sentences / baseline.seconds)
        cells = (name, row.way, f"{row.sentences:,}", f"{row.seconds:.1f}", f"{rate:,.1f}", f"{ratio:.1f}×")
        print("|", " | ".join((*cells, *differences(row, baseline))), "|", flush=True)
    for row in ours[1:]:
        print("|", name, f"| {row.way}, against the exact run | | | | |", " | ".join(differences(row, ours[0])), "|")


def differences(row: Row, reference: Row) -> tuple[str, str]:
    """Return how many of the reference's outcomes, and how many of its spans, differ in this row."""
    outcomes = sum(row.outcomes.get(case) != expected for case, expected in reference.outcomes.items())
    spans = sum(row.spans.get(case) != expected for case, expected in reference.spans.items())
    return f"{outcomes} of {reference.sentences:,}", str(spans)


def main() -> None:
    """Measure the chosen cases, each from an empty cache."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of sentences")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("| Case | Way | Sentences | Seconds | A second | Ratio | Outcomes that differ | Spans that differ |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    os.environ["PIIAUDIT_MODELS"] = str(paths.models())
    for name in arguments.cases or CASES:
        with tempfile.TemporaryDirectory() as home:
            os.environ["PIIAUDIT_HOME"] = home
            measure(name, CASES[name], arguments.scale)


if __name__ == "__main__":
    main()
