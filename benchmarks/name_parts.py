"""Measure how fast whole names are split, and how often the surname is found in either order.

python -m benchmarks.name_parts [NAMES]
"""

import random
import sys
import time
from statistics import mean

from faker import Faker
from nameparser import parse

from piiaudit.corpus.name_parts import split_name, split_names
from piiaudit.inputs import census_tables

LOCALES = ("en_US", "de_DE", "es_MX", "en_NG", "en_IN", "hu_HU", "ja_JP", "zh_CN")
PER_LOCALE = 1000


def census_names(stem: str, size: int) -> list[str]:
    """Draw first names or surnames in proportion to their bearers."""
    table = census_tables.read(stem)
    return random.Random(stem).choices(table.index.tolist(), table["count"].tolist(), k=size)


def faker_names(locale: str) -> list[tuple[str, str]]:
    """Draw pairs of a first name and a surname, in Latin letters."""
    faker = Faker(locale)
    faker.seed_instance(0)
    if locale in ("ja_JP", "zh_CN"):
        return [(faker.first_romanized_name(), faker.last_romanized_name()) for _ in range(PER_LOCALE)]
    return [(faker.first_name(), faker.last_name()) for _ in range(PER_LOCALE)]


def main(size: int) -> None:
    """Print the time for so many American names, and the share of surnames found for each locale."""
    pairs = list(zip(census_names("first_names", size), census_names("surnames", size), strict=True))
    names = [" ".join(pair) for pair in pairs]
    for title, split in (("split_name", split_name), ("nameparser alone", parse)):
        start = time.process_time()
        for name in names:
            split(name)
        print(f"{title}: {size:,} names in {time.process_time() - start:.1f} s")

    print("Surnames found, with the first name first and with the surname first: name by name, and as one list")
    for title, people in {"US Census": pairs, **{locale: faker_names(locale) for locale in LOCALES}}.items():
        usual = [f"{given} {family}" for given, family in people]
        turned = [f"{family} {given}" for given, family in people[:PER_LOCALE]]
        splits = [list(map(split_name, usual)), list(map(split_name, turned)), split_names(usual), split_names(turned)]
        found = [
            mean(name.family == family for name, (_, family) in zip(split, people, strict=False)) for split in splits
        ]
        print(f"{title:10}", *(f"{share:7.1%}" for share in found))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
