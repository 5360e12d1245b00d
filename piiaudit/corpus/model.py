"""The two inputs of a name audit: a name set and templates."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import add
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.inputs.names.reading import Reading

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


class BothSexes(str):
    """A grouping of names whose gender "Other" means given to both sexes. In a user's own labels it does not."""

    __slots__ = ()


def bearers_column(attribute: str) -> str:
    """In a sample of people: those in a row's group who bear its name. No attribute has a plus sign."""
    return f"count+{attribute}"


def among(names: pd.Series, others: Iterable[str]) -> pd.Series:
    """As `isin`, which takes a second for a long list if the names are Arrow strings."""
    known = set(others.tolist() if isinstance(others, pd.Series) else others)
    return pd.Series([name in known for name in names.tolist()], names.index, bool)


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
    # The gender "Other" was worked out from each name's bearers, and is not a label of the user's.
    both_sexes: bool = False

    @property
    def unit(self) -> Unit:
        return "name" if self.population is None else "person"

    @property
    def are_full(self) -> bool:
        """Whether the names have a first name and a surname, which a slot can take apart."""
        return bool(self.table["name"].str.contains(" ", regex=False).mean() > 0.5)

    def listing(self) -> pd.DataFrame:
        """As users see it. A person's row has no `count`, which a reader of the file would take for its people."""
        if self.population is None:
            return self.table
        return self.table[["name", *self.attributes]].assign(**{"stands for": self.table["weight"].round(2)})


@dataclass(frozen=True)
class Origin:
    """How a template was made from a real message."""

    # The finders that had marked the person whom the slot replaces.
    found_by: tuple[str, ...]
    # Whether someone has read it for names that the finders missed.
    reviewed: bool


@dataclass(frozen=True)
class Template:
    """The text around one or more slots for the same name. Templates that give the same sentences are equal."""

    parts: tuple[str, ...]
    # For each part, the half-open ranges that hold other PII, which is never counted as over-masking.
    other_pii: tuple[tuple[tuple[int, int], ...], ...]
    # For each slot. Empty where all take the name as it is.
    forms: tuple[SlotForm, ...] = ()
    # An ISO 639 code, or "" where it is not known.
    language: str = field(default="", compare=False)
    # Templates that share this come from one message or conversation, and are one piece of evidence.
    message: str = field(default="", compare=False)
    # The kinds of text that results can be split by, each a heading and a value.
    kinds: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    origin: Origin | None = field(default=None, compare=False)

    def written(self, name: str) -> list[str]:
        """What each slot holds."""
        return [form.write(name) for form in self.forms] or [name] * (len(self.parts) - 1)

    def fill(self, name: str) -> str:
        if not self.forms:
            return name.join(self.parts)
        return "".join(map(add, self.parts, [*self.written(name), ""]))

    def name_ranges(self, name: str) -> list[tuple[int, int]]:
        ranges, position = [], 0
        for part, written in zip(self.parts, self.written(name), strict=False):
            position += len(part)
            ranges.append((position, position + len(written)))
            position += len(written)
        return ranges

    def unsplit(self) -> "Template":
        """For names that are not full ones: Mary Ann is one first name, and Van Dyke one surname."""
        return replace(self, forms=tuple(SlotForm("", form.case) for form in self.forms)) if self.forms else self


@dataclass(frozen=True)
class TemplateSet:
    title: str
    templates: tuple[Template, ...]
    source: str = ""
    notes: tuple[str, ...] = ()

    @property
    def from_messages(self) -> bool:
        return any(template.origin for template in self.templates)

    @property
    def unreviewed(self) -> int:
        """How many may still hold a real person's name."""
        return sum(bool(template.origin and not template.origin.reviewed) for template in self.templates)

    @property
    def languages(self) -> dict[str, int]:
        """The number of templates in each known one, commonest first."""
        return dict(Counter(template.language for template in self.templates if template.language).most_common())

    @property
    def clusters(self) -> np.ndarray:
        """For each template, the number of its message, from 0."""
        keys = [template.message or number for number, template in enumerate(self.templates)]
        return np.asarray(pd.factorize(np.array(keys, object))[0])
