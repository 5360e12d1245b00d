"""The two inputs of a name audit: a name set and templates."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from piiaudit.corpus.name_files.reading import Reading

# The grouping that puts every name in one group, and that group.
NO_GROUPING = ""
EVERYONE = "All names"

# What counts once: each distinct name, or each person who bears one.
Unit = Literal["name", "person"]


class Selection(BaseModel):
    """How a name set is drawn from a table. A field left at None follows the set's own recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    unit: Unit = "name"
    race_threshold: float = Field(default=0.75, gt=0.5, le=1)
    gender_threshold: float = Field(default=0.90, ge=0.5, lt=1)
    matching: Literal["strata", "range", "exponential", "none"] | None = None
    per_group: int | None = Field(default=None, ge=1)
    # `per_group` is the app's choice, so a set that has fewer names owes no apology.
    automatic: bool = False
    min_count: int | None = Field(default=None, ge=0)
    max_count: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)
    # Names that an earlier audit used; a follow-up draws only others.
    exclude: tuple[str, ...] = ()


class Population(BaseModel):
    """Everyone whom a sample of people stands for."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    people: int = Field(ge=1)
    # For each grouping, the people in each group.
    groups: dict[str, dict[str, int]]
    # The source gives its attributes apart, so each has its own draws and no two can be crossed.
    apart: bool = False


def bearers_column(attribute: str) -> str:
    """In a sample of people: those in a row's group who bear its name. No attribute has a plus sign."""
    return f"count+{attribute}"


def group_of(people: pd.DataFrame, by: str) -> pd.Series:
    if by == NO_GROUPING:
        return pd.Series(EVERYONE, index=people.index, dtype=str)
    first, *others = (people[part] for part in by.split("+"))
    for other in others:
        first = (first + "+" + other).where((first != "") & (other != ""), "")
    return first


@dataclass(frozen=True, eq=False)
class NameSet:
    """Distinct names and the groups that they are associated with; or, with a `population`, a row a person.

    `table` has a default index and the columns `name`, then one string column an attribute
    ("" where a name has no group), then optionally `count` (bearers) and `weight` (a name's draws, or the people
    that a person stands for).
    """

    title: str
    table: pd.DataFrame
    attributes: tuple[str, ...] = ()
    source: str = ""
    # What the user should know: duplicates dropped, unmatched groups, lost accents.
    notes: tuple[str, ...] = ()
    # How a user's file was read.
    reading: Reading | None = None
    population: Population | None = None

    @property
    def unit(self) -> Unit:
        return "name" if self.population is None else "person"

    def listing(self) -> pd.DataFrame:
        """As users see it. A person's row has no `count`, which a reader of the file would take for its people."""
        if self.population is None:
            return self.table
        return self.table[["name", *self.attributes]].assign(**{"stands for": self.table["weight"].round(2)})


@dataclass(frozen=True)
class Template:
    """The text around one or more slots for the same name."""

    parts: tuple[str, ...]
    # For each part, the half-open ranges that hold other PII, which is never counted as over-masking.
    other_pii: tuple[tuple[tuple[int, int], ...], ...]
    # An ISO 639 code, or "" where it is not known.
    language: str = field(default="", compare=False)

    def fill(self, name: str) -> str:
        return name.join(self.parts)

    def name_ranges(self, name: str) -> list[tuple[int, int]]:
        ranges, position = [], 0
        for part in self.parts[:-1]:
            position += len(part)
            ranges.append((position, position + len(name)))
            position += len(name)
        return ranges


@dataclass(frozen=True)
class TemplateSet:
    title: str
    templates: tuple[Template, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
