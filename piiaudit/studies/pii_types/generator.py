"""Generates test sentences from a random seed: our own data, in the shape that Singh and Narayanan describe."""

from collections.abc import Iterator
from functools import cache
from itertools import count, islice
from random import Random
from typing import NamedTuple

from piiaudit.errors import InputError
from piiaudit.studies.pii_types.identifiers import digits
from piiaudit.studies.pii_types.model import DIMENSIONS, CaseSet, PiiCase, built_in, pii_types
from piiaudit.studies.pii_types.values import ValueGenerator

MAX_SIZE = 17_000
# 16 types × 6 dimensions × 8 templates × 3 values.
DEFAULT_SIZE = 2_304
OUR_DATA = (
    "These texts are piiaudit's own, generated from model-written templates. They are not the data of Singh and "
    "Narayanan (2025), so the figures cannot be compared with that paper's."
)


class ValueTemplate(NamedTuple):
    """A sentence with a `<value>` slot, and its language."""

    text: str
    language: str


@cache
def value_templates() -> dict[tuple[str, str], list[ValueTemplate]]:
    """Return the templates of each family of types and each dimension."""
    written = built_in("templates")
    templates = {}
    for family in {pii_type.family for pii_type in pii_types().values()}:
        for dimension, texts in written[family].items():
            by_language = texts if isinstance(texts, dict) else {"en": texts}
            templates[family, dimension] = [
                ValueTemplate(text, code) for code in by_language for text in by_language[code]
            ]
    return templates


def generate(size: int = DEFAULT_SIZE, seed: int = 0) -> CaseSet:
    """Generate distinct texts, spread evenly over types, dimensions and templates.

    A larger set starts with the smaller one, so its run finds those answers in the cache.
    """
    if not 1 <= size <= MAX_SIZE:
        raise InputError(f"The generator makes 1 to {MAX_SIZE:,} texts, not {size:,}. Choose a size in that range.")
    rng = Random(seed)
    values = ValueGenerator(rng)
    cases: dict[str, PiiCase] = {}
    for name, dimension, turn in islice(_rotation(), size):
        case = _draw(name, dimension, turn, values, rng)
        while case.text in cases or case.text.count(case.seed) > 1:
            case = _draw(name, dimension, turn, values, rng)
        cases[case.text] = case
    return CaseSet(f"{size:,} generated texts (seed {seed})", tuple(cases.values()), (OUR_DATA,))


def _rotation() -> Iterator[tuple[str, str, int]]:
    """Go round the types and dimensions for ever. The number that comes with each picks its template."""
    cells = [(name, dimension) for dimension in DIMENSIONS for name in pii_types()]
    for lap in count():
        for offset, (name, dimension) in enumerate(cells):
            yield name, dimension, lap + offset


def _draw(name: str, dimension: str, turn: int, values: ValueGenerator, rng: Random) -> PiiCase:
    pii_type = pii_types()[name]
    choices = value_templates()[pii_type.family, dimension]
    index = turn % len(choices)
    text, language = choices[index]
    text = text.replace("<kind>", pii_type.kind.get(language, "")).replace("<short>", pii_type.short)
    before, after = text.replace("<decoy>", digits(rng, rng.randint(7, 10))).split("<value>")
    value = values.draw(name, dimension, language)
    place = (len(before), len(before) + len(value))
    return PiiCase(
        text=before + value + after,
        seed=value,
        type=name,
        dimension=dimension,
        places=(place,),
        template=f"{pii_type.family}/{dimension}/{index + 1}",
    )
