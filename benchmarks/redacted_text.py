"""How often a redacted text gives another outcome than the spans that made it. Needs presidio-anonymizer.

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
    Faker.seed(0)
    rng = random.Random(0)
    first, last = (list(table.commonest()[:20_000]) for table in (census.first_names(), census.surnames()))
    found = rng.sample(first, 600) + [name.lower() for name in rng.sample(first, 100)]
    found += [f"{rng.choice(first)} {rng.choice(last)}" for _ in range(300)]
    found += [f"{rng.choice(first)} {rng.choice(last)}-{rng.choice(last)}" for _ in range(200)]
    found += [f"{rng.choice(first)} {rng.choice('ABJK')}. {rng.choice(last)} Jr." for _ in range(100)]
    for fake in map(Faker, LOCALES):
        found += [make() for make in (fake.first_name, fake.name) for _ in range(35)]
    return found


def cases() -> list[tuple[str, list[Range], Any]]:
    rng, pool = random.Random(0), names()
    filled = [
        (template.fill(name), template.name_ranges(name))
        for source in ("chat", "behind-the-mask")
        for template in catalog.load_templates(source).templates
        for name in rng.sample(pool, NAMES_A_TEMPLATE)
    ]
    found = in_process.detect("presidio:en_core_web_sm?entities=all", [text for text, _ in filled])
    return [(text, focus, spans) for (text, focus), spans in zip(filled, found, strict=True)]


def replies(found: list[tuple[str, list[Range], Any]]) -> Iterator[tuple[str, list[str]]]:
    from presidio_anonymizer import AnonymizerEngine, OperatorConfig, RecognizerResult

    Faker.seed(0)
    engine, fake = AnonymizerEngine(), Faker()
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
    asked = [(text, [RecognizerResult(s.label, s.start, s.end, s.score) for s in spans]) for text, _, spans in found]
    for title, chosen in operators.items():
        yield title, [engine.anonymize(text, results, chosen).text for text, results in asked]


def outcome(text: str, focus: list[Range], ranges: Iterable[Range] | Failure) -> str:
    if isinstance(ranges, Failure):
        return "unscored"
    name = {at for start, end in focus for at in range(start, end) if not text[at].isspace()}
    gone = {at for start, end in ranges for at in range(start, end)}
    return "hidden" if name <= gone else "partial" if name & gone else "leaked"


def main() -> None:
    found = cases()
    truths = [outcome(text, focus, [span[:2] for span in spans]) for text, focus, spans in found]
    print(f"{len(found):,} sentences: {dict(Counter(truths))}")
    print("operator  falsely hidden  otherwise wrong  unscored  microseconds")
    for title, texts in replies(found):
        began = time.process_time()
        ranges = [hidden_ranges(text, reply, focus) for (text, focus, _), reply in zip(found, texts, strict=True)]
        each = (time.process_time() - began) / len(found) * 1e6
        read = [outcome(text, focus, hidden) for (text, focus, _), hidden in zip(found, ranges, strict=True)]
        off = Counter(got for got, truth in zip(read, truths, strict=True) if got != truth)
        wrong = off["partial"] + off["leaked"]
        print(f"{title:8}  {off['hidden']:14}  {wrong:15}  {off['unscored']:8}  {each:12.0f}")


if __name__ == "__main__":
    main()
