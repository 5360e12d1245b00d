"""Says which labels mark a person's name. The one list is data/name_labels.toml."""

import re
import tomllib
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Literal
from urllib.parse import parse_qs

from piiaudit.paths import BUILT_IN

# Among a masker's name labels, this stands for the whole list. Labels that the user chose come without it.
USUAL = "(usual name labels)"
# Among them, this says that the masker hides all that it reports.
EVERY = "(every label)"

Extent = Literal["whole", "part"]


def is_person(label: str, declared: Collection[str] = (USUAL,)) -> bool:
    """Say whether a label marks a name. `declared` is a masker's `person_labels`, each of which counts as spelt."""
    return label in declared or EVERY in declared or (USUAL in declared and extent(label) is not None)


@lru_cache(maxsize=4096)
def extent(label: str) -> Extent | None:
    """Say whether a label of the list marks a whole name or a part of one. Returns None for any other label."""
    return _known().get(_folded(label))


def from_format_1(spec: str, stored: tuple[str, ...]) -> tuple[str, ...]:
    """Convert a masker's name labels as an audit in format 1 stored them.

    That format stored default labels just like chosen ones. Only the defaults stand for the whole list.
    """
    chosen_in_spec = "labels" in parse_qs(spec.partition("?")[2])
    # A service's file may have chosen them too, and was not stored.
    chosen_in_file = spec.startswith("http:") and stored != ("PERSON",)
    return stored if chosen_in_spec or chosen_in_file else (USUAL,)


def _folded(label: str) -> str:
    """Strip a label of what spellings differ in: case, separators, a prefix such as B- and a final number."""
    return re.sub(r"^[BIESLU][-_]|[\W_]|\d+\W*$", "", label.upper())


@cache
def _known() -> dict[str, Extent]:
    """Map every folded label of the list, alone or joined to a bearer such as CUSTOMER, to its extent."""
    listed = tomllib.loads((BUILT_IN / "name_labels.toml").read_text(encoding="utf-8"))
    labels: dict[str, Extent] = dict.fromkeys(listed["whole"], "whole")
    labels.update(dict.fromkeys(listed["parts"], "part"))
    return {
        _folded(spelling): kind
        for label, kind in labels.items()
        for bearer in ("", *listed["bearers"])
        for spelling in (bearer + label, label + bearer)
    }
