"""How far the privacy filter's Viterbi decoding differs from each token's likeliest tag. It downloads 2.8 GB.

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

MODEL, PERSON = "openai/privacy-filter", "private_person"
Spans = list[tuple[int, int, str]]


def cases(each: int) -> list[tuple[str, set[int]]]:
    """Sentences with the places of the name's letters: first names, full names and lower-case names in turn."""
    rng = random.Random(0)
    first, last = (list(table.commonest()[:20_000]) for table in (census.first_names(), census.surnames()))
    found = []
    for template in catalog.load_templates("chat").templates:
        for turn in range(each):
            name = (given := rng.choice(first), f"{given} {rng.choice(last)}", given.lower())[turn % 3]
            text = template.fill(name)
            places = {at for start, end in template.name_ranges(name) for at in range(start, end) if text[at].isalnum()}
            found.append((text, places))
    return found


def outcome(name: set[int], spans: Spans) -> str:
    covered = name & {at for start, end, label in spans if label == PERSON for at in range(start, end)}
    return "hidden" if covered == name else "partly leaked" if covered else "leaked"


def ours(texts: list[str], aggregation: str) -> list[Spans]:
    # One text at a time, as the pipeline reads them: in half precision, a batch moves the scores.
    masker = build_masker(f"hf:{MODEL}?aggregation={aggregation}&plain=true")
    return [[span[:3] for span in spans] for spans in masker.detect(texts) if isinstance(spans, list)]


def batched(texts: list[str]) -> list[Spans]:
    masker = build_masker(f"hf:{MODEL}")
    masker.detect(texts[:1])
    started, results = time.perf_counter(), masker.detect(texts)
    print(f"{len(texts) / (time.perf_counter() - started):.0f} sentences a second", *masker.notes())  # type: ignore[attr-defined]
    return [[span[:3] for span in spans] for spans in results if isinstance(spans, list)]


def library(texts: list[str]) -> list[Spans]:
    classify = pipeline(
        "token-classification", str(hub.find(MODEL, None, silent).folder), aggregation_strategy="simple"
    )
    return [[(each["start"], each["end"], each["entity_group"]) for each in classify(text)] for text in texts]


def main() -> None:
    made = cases(int(sys.argv[1]) if sys.argv[1:] else 9)
    texts, names = [text for text, _ in made], [name for _, name in made]
    ways = {
        "viterbi": ours(texts, "viterbi"),
        "viterbi, in batches": batched(texts),
        "argmax, whole spans": ours(texts, "simple"),
        "the transformers pipeline": library(texts),
    }
    reference = list(map(outcome, names, ways["viterbi"]))
    for way, found in ways.items():
        outcomes = list(map(outcome, names, found))
        changes = Counter(f"{a} > {b}" for a, b in zip(reference, outcomes, strict=True) if a != b)
        pieces = sum(
            sum(label == PERSON and not name.isdisjoint(range(start, end)) for start, end, label in spans) > 1
            for name, spans in zip(names, found, strict=True)
        )
        print(f"{way}: {len(texts)} sentences, {dict(Counter(outcomes))}, in several spans {pieces}, {dict(changes)}")


if __name__ == "__main__":
    main()
