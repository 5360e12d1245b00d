"""Compare the search for identifiers with Presidio's recognisers and with phonenumbers.

    python -m benchmarks.identifiers DATA_FOLDER [--only ours]

A value counts as found if all its digits are covered and, unless it is a street address, all its letters too: the words
of an address are replaced as words. The folder holds the public data sets, as PIIAUDIT_DATA does.
"""

import argparse
import json
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import phonenumbers
from faker import Faker

from benchmarks.estimate import Corpus, read_corpus
from piiaudit.messages.identifiers import find_all_identifiers

LOCALES = "en_US en_GB en_IN en_CA de_DE fr_FR es_ES it_IT nl_NL pt_BR pl_PL sv_SE fi_FI tr_TR ru_RU ja_JP ko_KR fa_IR"
FAKER_TYPES = (
    "phone_number ssn credit_card_number iban email url domain_name ipv4 ipv6 mac_address license_plate postcode"
)
SYNTHETIC_TYPES = (
    "CREDIT_CARD US_SSN US_DRIVER_LICENSE ZIP_CODE DOMAIN_NAME EMAIL_ADDRESS PHONE_NUMBER IBAN_CODE IP_ADDRESS "
    "STREET_ADDRESS"
)
SPELLINGS: dict[str, Mapping[int, int | str]] = {
    "no-break spaces and hyphens": str.maketrans(" -", "\u00a0\u2011"),
    "thin spaces and dashes": str.maketrans(" -", "\u2009\u2013"),
    "HTML entities": str.maketrans({" ": "&nbsp;", "-": "&#8209;"}),
    "dots": str.maketrans(" -", ".."),
    "doubled spaces": str.maketrans({" ": "  ", "-": " - "}),
    "Arabic digits": str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩"),
    "full-width digits": str.maketrans("0123456789-", "０１２３４５６７８９－"),
}
PROSE = {
    "WikiGold": "wikigold/wikigold.conll.txt",
    "Universal NER, web": "universal-ner/en_ewt-ud-dev.iob2",
    "Universal NER, news": "universal-ner/en_pud-ud-test.iob2",
    "GermEval": "germeval/NER-de-dev.tsv",
}
VALUES_A_LOCALE = 10

Range = tuple[int, int]
Search = Callable[[Sequence[str]], list[list[Range]]]


class PlantedValue(NamedTuple):
    """A text with one value of a known type."""

    type: str
    text: str
    start: int
    end: int


def ours(texts: Sequence[str]) -> list[list[Range]]:
    """Search as the product does."""
    return [[(start, end) for start, end, _ in found] for found in find_all_identifiers(texts)]


def with_phonenumbers(texts: Sequence[str]) -> list[list[Range]]:
    """Search at phonenumbers' most lenient, as if from four countries."""

    def search(text: str) -> Iterator[Range]:
        for region in ("US", "GB", "DE", "IN"):
            for match in phonenumbers.PhoneNumberMatcher(text, region, phonenumbers.Leniency.POSSIBLE):
                yield match.start, match.end

    return [list(search(text)) for text in texts]


def with_presidio(texts: Sequence[str]) -> list[list[Range]]:
    """Search with the pattern and phone recognisers that Presidio loads for English, at any score."""
    from presidio_analyzer import RecognizerRegistry
    from tldextract import tldextract

    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
    registry = RecognizerRegistry()
    registry.load_predefined_recognizers()
    recognisers = [each for each in registry.recognizers if "PERSON" not in each.supported_entities]
    return [
        [
            (found.start, found.end)
            for each in recognisers
            for found in each.analyze(text, each.supported_entities, None)
        ]
        for text in texts
    ]


def synthetic_values(folder: Path) -> Iterator[PlantedValue]:
    """Yield the labelled identifiers of presidio-research."""
    for record in json.loads((folder / "presidio-research" / "synth_dataset_v2.json").read_text(encoding="utf-8")):
        for span in record["spans"]:
            if span["entity_type"] in SYNTHETIC_TYPES.split() and re.search(r"[\d.]", span["entity_value"]):
                yield PlantedValue(
                    span["entity_type"], record["full_text"], span["start_position"], span["end_position"]
                )


def faker_values(seed: int) -> Iterator[PlantedValue]:
    """Yield Faker's values in a sentence that gives no hint of their type, and its numbers in other spellings too."""

    def planted(value_type: str, value: str) -> PlantedValue:
        return PlantedValue(value_type, f"They have {value} on file.", 10, 10 + len(value))

    for locale in LOCALES.split():
        faker = Faker(locale)
        faker.seed_instance(seed)
        for _ in range(VALUES_A_LOCALE):
            for value_type in [*FAKER_TYPES.split(), "street_address"]:
                yield planted(value_type, getattr(faker, value_type)())
            yield planted("url without scheme", faker.uri().partition("://")[2].removeprefix("www."))
            for name, spelling in SPELLINGS.items():
                yield planted(f"phone, {name}", faker.phone_number().translate(spelling))


def is_found(value: PlantedValue, ranges: list[Range]) -> bool:
    """Say whether the ranges cover all that identifies in a value."""
    covered = {position for start, end in ranges for position in range(start, end)}
    uncovered = "".join(value.text[position] for position in range(value.start, value.end) if position not in covered)
    identifying = r"\d" if value.type.lower() == "street_address" else r"[^\W_]"
    return not re.search(identifying, uncovered)


def recall(values: list[PlantedValue], search: Search) -> pd.Series:
    """Return the percentage of each type's values that are found."""
    found = pd.Series(map(is_found, values, search([value.text for value in values])))
    return 100 * found.groupby([value.type for value in values]).mean()


def words_touched(texts: list[str], search: Search) -> float:
    """Return the percentage of words that a search would replace, in whole or in part."""
    touched = sum(
        any(start < word.end() and word.start() < end for start, end in ranges)
        for text, ranges in zip(texts, search(texts), strict=True)
        for word in re.finditer(r"\S+", text)
    )
    return 100 * touched / sum(len(text.split()) for text in texts)


def main() -> None:
    """Print recall by type, the share of ordinary text that is touched, and the time for 100,000 messages."""
    searches: dict[str, Search] = {"ours": ours, "Presidio": with_presidio, "phonenumbers": with_phonenumbers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=searches)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.only:
        searches = {arguments.only: searches[arguments.only]}

    synthetic = list(synthetic_values(arguments.folder))
    for title, values in (("presidio-research", synthetic), ("Faker", list(faker_values(arguments.seed)))):
        table = pd.DataFrame({name: recall(values, search) for name, search in searches.items()})
        table.insert(0, "values", pd.Series([value.type for value in values]).value_counts())
        print(f"\nRecall on {title}, %\n{table.round(1).to_string()}")

    prose = {
        name: [passage.text for passage in read_corpus(arguments.folder, Corpus(name, (file,)))]
        for name, file in PROSE.items()
    }
    touched = {
        name: {corpus: words_touched(texts, search) for corpus, texts in prose.items()}
        for name, search in searches.items()
    }
    print(f"\nWords touched, %\n{pd.DataFrame(touched).round(2).to_string()}")

    messages = list(islice(cycle([*prose["Universal NER, web"], *(value.text for value in synthetic)]), 100_000))
    started = time.process_time()
    ours(messages)
    characters = sum(map(len, messages)) / len(messages)
    print(f"\n100,000 messages of {characters:.0f} characters: {time.process_time() - started:.1f} s of CPU")


if __name__ == "__main__":
    main()
