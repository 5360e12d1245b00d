"""Measure how far the privacy filter's Viterbi decoding differs from each token's likeliest tag. It downloads 2.8 GB.

python -m benchmarks.decoding [NAMES_A_TEMPLATE]
"""

import random
import sys
import time
from collections import Counter

from transformers import pipeline

from piiaudit.corpus import catalog, census
from piiaudit.maskers.local import hub
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent

MODEL = "openai/privacy-filter"
PERSON = "private_person"
Spans = list[tuple[int, int, str]]


def cases(names_per_template: int) -> list[tuple[str, set[int]]]:
    """Return sentences with the offsets of the name's letters: first names, full names and lower-case names in turn."""
    rng = random.Random(0)
    first, last = (list(table.commonest()[:20_000]) for table in (census.first_names(), census.surnames()))
    sentences = []
    for template in catalog.load_templates("chat").templates:
        for turn in range(names_per_template):
            given = rng.choice(first)
            forms = [given, f"{given} {rng.choice(last)}", given.lower()]
            name = forms[turn % len(forms)]
            text = template.fill(name)
            in_name = (offset for start, end in template.name_ranges(name) for offset in range(start, end))
            offsets = {offset for offset in in_name if text[offset].isalnum()}
            sentences.append((text, offsets))
    return sentences


def outcome(name: set[int], spans: Spans) -> str:
    """Say how much of a name, given as the offsets of its letters, the spans cover as a person."""
    covered = name & {offset for start, end, label in spans if label == PERSON for offset in range(start, end)}
    if covered == name:
        return "hidden"
    return "partly leaked" if covered else "leaked"


def detect_singly(texts: list[str], aggregation: str) -> list[Spans]:
    """Return our masker's spans with this way of decoding."""
    # One text at a time, as the pipeline reads them: in half precision, a batch moves the scores.
    masker = build_masker(f"hf:{MODEL}?aggregation={aggregation}&plain=true")
    return [[span[:3] for span in spans] for spans in masker.detect(texts) if isinstance(spans, list)]


def detect_in_batches(texts: list[str]) -> list[Spans]:
    """Return our masker's spans as an audit gets them, and print its speed."""
    masker = build_masker(f"hf:{MODEL}")
    masker.detect(texts[:1])
    started = time.perf_counter()
    results = masker.detect(texts)
    print(f"{len(texts) / (time.perf_counter() - started):.0f} sentences a second", *masker.notes())  # type: ignore[attr-defined]
    return [[span[:3] for span in spans] for spans in results if isinstance(spans, list)]


def detect_with_transformers(texts: list[str]) -> list[Spans]:
    """Return the spans of the library's own pipeline."""
    classify = pipeline(
        "token-classification", str(hub.find(MODEL, None, silent).folder), aggregation_strategy="simple"
    )
    return [[(span["start"], span["end"], span["entity_group"]) for span in classify(text)] for text in texts]


def main() -> None:
    """Print how each way's outcomes differ from Viterbi's."""
    sentences = cases(int(sys.argv[1]) if sys.argv[1:] else 9)
    texts = [text for text, _ in sentences]
    names = [name for _, name in sentences]
    ways = {
        "viterbi": detect_singly(texts, "viterbi"),
        "viterbi, in batches": detect_in_batches(texts),
        "argmax, whole spans": detect_singly(texts, "simple"),
        "the transformers pipeline": detect_with_transformers(texts),
    }
    reference = list(map(outcome, names, ways["viterbi"]))
    for way, detections in ways.items():
        outcomes = list(map(outcome, names, detections))
        changes = Counter(f"{a} > {b}" for a, b in zip(reference, outcomes, strict=True) if a != b)
        split_names = sum(
            sum(label == PERSON and not name.isdisjoint(range(start, end)) for start, end, label in spans) > 1
            for name, spans in zip(names, detections, strict=True)
        )
        print(
            f"{way}: {len(texts)} sentences, {dict(Counter(outcomes))}, in several spans {split_names}, {dict(changes)}"
        )


if __name__ == "__main__":
    main()
