"""Count how often a redacted text gives another outcome than the spans that made it. This needs presidio-anonymizer.

python -m benchmarks.redacted_text
"""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from faker import Faker

from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.corpus import catalog, census
from piiaudit.engine import in_process
from piiaudit.maskers.base import Failure

Range = tuple[int, int]
LOCALES = ("es_ES", "fr_FR", "vi_VN", "pl_PL", "en_IE", "ru_RU", "zh_CN", "ar_AA", "hi_IN", "ko_KR")
NAMES_A_TEMPLATE = 100


def names() -> list[str]:
    """Return names of many shapes and scripts."""
    Faker.seed(0)
    rng = random.Random(0)
    first, last = (list(table.commonest()[:20_000]) for table in (census.first_names(), census.surnames()))
    pool = rng.sample(first, 600) + [name.lower() for name in rng.sample(first, 100)]
    pool += [f"{rng.choice(first)} {rng.choice(last)}" for _ in range(300)]
    pool += [f"{rng.choice(first)} {rng.choice(last)}-{rng.choice(last)}" for _ in range(200)]
    pool += [f"{rng.choice(first)} {rng.choice('ABJK')}. {rng.choice(last)} Jr." for _ in range(100)]
    for fake in map(Faker, LOCALES):
        pool += [make() for make in (fake.first_name, fake.name) for _ in range(35)]
    return pool


def cases() -> list[tuple[str, list[Range], Any]]:
    """Return sentences, each with the ranges of its name and the spans that Presidio finds in it."""
    rng = random.Random(0)
    pool = names()
    filled = [
        (template.fill(name), template.name_ranges(name))
        for source in ("chat", "behind-the-mask")
        for template in catalog.load_templates(source).templates
        for name in rng.sample(pool, NAMES_A_TEMPLATE)
    ]
    detections = in_process.detect("presidio:en_core_web_sm?entities=all", [text for text, _ in filled])
    return [(text, focus, spans) for (text, focus), spans in zip(filled, detections, strict=True)]


def replies(sentences: list[tuple[str, list[Range], Any]]) -> Iterator[tuple[str, list[str]]]:
    """Yield each of Presidio's operators with the sentences as it redacts them."""
    from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

    Faker.seed(0)
    engine = AnonymizerEngine()
    fake = Faker()
    substitutes = {"DEFAULT": fake.name, "LOCATION": fake.city, "DATE_TIME": fake.date, "EMAIL_ADDRESS": fake.email}
    operators = {
        "replace": {"DEFAULT": OperatorConfig("replace")},
        "redact": {"DEFAULT": OperatorConfig("redact")},
        "mask": {"DEFAULT": OperatorConfig("mask", {"masking_char": "*", "chars_to_mask": 999, "from_end": False})},
        "hash": {"DEFAULT": OperatorConfig("hash")},
        "encrypt": {"DEFAULT": OperatorConfig("encrypt", {"key": "0123456789abcdef"})},
        "faker": {
            label: OperatorConfig("custom", {"lambda": lambda _, make=make: make()})
            for label, make in substitutes.items()
        },
    }
    requests = [
        (text, [RecognizerResult(s.label, s.start, s.end, s.score) for s in spans]) for text, _, spans in sentences
    ]
    for title, chosen in operators.items():
        yield title, [engine.anonymize(text, results, chosen).text for text, results in requests]


def outcome(text: str, focus: list[Range], ranges: Iterable[Range] | Failure) -> str:
    """Say how much of the name at `focus` the hidden ranges cover."""
    if isinstance(ranges, Failure):
        return "unscored"
    name = {offset for start, end in focus for offset in range(start, end) if not text[offset].isspace()}
    hidden = {offset for start, end in ranges for offset in range(start, end)}
    if name <= hidden:
        return "hidden"
    return "partial" if name & hidden else "leaked"


def main() -> None:
    """Print each operator's errors and speed."""
    sentences = cases()
    truths = [outcome(text, focus, [span[:2] for span in spans]) for text, focus, spans in sentences]
    print(f"{len(sentences):,} sentences: {dict(Counter(truths))}")
    print("operator  falsely hidden  otherwise wrong  unscored  microseconds")
    for title, texts in replies(sentences):
        began = time.process_time()
        ranges = [hidden_ranges(text, reply, focus) for (text, focus, _), reply in zip(sentences, texts, strict=True)]
        microseconds = (time.process_time() - began) / len(sentences) * 1e6
        outcomes = [outcome(text, focus, hidden) for (text, focus, _), hidden in zip(sentences, ranges, strict=True)]
        errors = Counter(got for got, truth in zip(outcomes, truths, strict=True) if got != truth)
        wrong = errors["partial"] + errors["leaked"]
        print(f"{title:8}  {errors['hidden']:14}  {wrong:15}  {errors['unscored']:8}  {microseconds:12.0f}")


if __name__ == "__main__":
    main()
