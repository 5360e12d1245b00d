"""The inputs of the PII-types study: its cases, and the built-in types and dimensions."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from piiaudit.alignment.char_ranges import Range
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import Reading
from piiaudit.paths import BUILT_IN

DIMENSIONS = {
    "basic": "Basic",
    "contextual": "Needs context",
    "noisy": "Noisy text",
    "novel": "New forms",
    "cross_lingual": "Other languages",
    "adversarial": "Misleading context",
}
NO_DIMENSION = "unspecified"


class PiiCase(NamedTuple):
    """A text with one known piece of PII, the seed."""

    text: str
    seed: str
    type: str
    dimension: str
    # Where the seed stands. With several places, finding it in one is enough.
    places: tuple[Range, ...]
    # Cases from one template are not independent evidence. "" where the template is unknown.
    template: str = ""


@dataclass(frozen=True)
class CaseSet:
    """The cases of one study, with where they came from."""

    title: str
    cases: tuple[PiiCase, ...]
    notes: tuple[str, ...] = ()
    # The path of an upload.
    source: str = ""
    # For cases from a file.
    how_read: Reading | None = None
    reading: ReadingOptions = field(default_factory=ReadingOptions)

    def all_notes(self) -> tuple[str, ...]:
        """Return the notes, after a sentence on how the file was read if there was one."""
        return (self.how_read.summary, *self.notes) if self.how_read else self.notes

    def texts(self) -> list[str]:
        """Return each text once, though it may hold the seeds of several cases."""
        return list(dict.fromkeys(case.text for case in self.cases))

    def types(self) -> list[str]:
        return list(dict.fromkeys(case.type for case in self.cases))


@dataclass(frozen=True)
class PiiType:
    """A built-in type of PII, as data/pii_types/types.toml describes it."""

    title: str
    family: str
    synonyms: list[str]
    short: str = ""
    kind: dict[str, str] = field(default_factory=dict)


def built_in(name: str) -> dict[str, Any]:
    """Read one of the TOML files in data/pii_types."""
    return tomllib.loads((BUILT_IN / "pii_types" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def pii_types() -> dict[str, PiiType]:
    """Return the built-in types by name."""
    return {name: PiiType(**fields) for name, fields in built_in("types")["types"].items()}


@cache
def fold(name: str) -> str:
    """Return a type or label without case and separators, so that `PhoneNumber` equals `PHONE_NUMBER`."""
    return re.sub(r"[\s_-]+", "", name).casefold()
