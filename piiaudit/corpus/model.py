"""Defines the two inputs of a name audit: a name set and templates."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from piiaudit.corpus.name_parts import PersonName, looks_full
from piiaudit.corpus.slot_forms import SlotForm
from piiaudit.inputs.names.part_columns import FAMILY, GIVEN, PART_COLUMNS
from piiaudit.inputs.names.reading import NameReading

# The grouping that puts every name in one group, and that group.
NO_GROUPING = ""
EVERYONE = "All names"

# A column of the name table. For names from a user's file, it has the share of the listed names in a row's group
# (under the first attribute) that the set holds. For people, it has the share of those who share all the row's groups,
# or 0 if they were drawn with replacement. It is absent where it is not known. No attribute has a plus sign.
TESTED_SHARE = "tested+share"

# What counts once: each distinct name, or each person who bears one.
Unit = Literal["name", "person"]


class Selection(BaseModel):
    """Which names are taken from a built-in set or a file. A field left at None follows the set's own default.

    Attributes:
        unit: What counts once: each distinct "name", or each "person" who bears one. Of the other fields, only
            `per_group` and `seed` apply to people.
        race_threshold: A name is associated with a race if at least this share of its bearers have it. Other names are
            left out. It is above 0.5, and at most 1.
        gender_threshold: A name is F or M if more than this share of its bearers are, and is otherwise Other. It is at
            least 0.5, and below 1.
        matching: How the groups are made alike in how common their names are, which needs counts. "strata" takes
            equally many from each band of counts, "range" keeps the counts that every group reaches, "exponential" is
            the draw of Mansfield, Paullada and Howell (2022), and "none" draws at random.
        per_group: The most names in each group of the first attribute. A shortfall gives what there is, with a note.
        automatic: Whether the app chose `per_group`, and not the user. A shortfall then gets no note.
        min_count: The fewest bearers that a name may have, inclusive.
        max_count: The most bearers that a name may have, inclusive.
        seed: Decides the draw. The same seed gives the same names on every platform.
        exclude: Names to leave out, in any case. A follow-up audit passes those that were used already.
        groups: Take only the names in these groups, such as "Nigeria" or "Black", of any attribute.
        fixed_gender_shares: Whether a set that is balanced by gender stays short when it runs out of names that are
            given to both sexes. Set-ups of formats 1 and 2 were drawn so.

    Example:
        >>> from piiaudit.corpus.catalog import load_names
        >>> selection = Selection(per_group=50, race_threshold=0.8, seed=1)
        >>> len(load_names("census-first", selection).table)
        200
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    unit: Unit = "name"
    race_threshold: float = Field(default=0.75, gt=0.5, le=1)
    gender_threshold: float = Field(default=0.90, ge=0.5, lt=1)
    matching: Literal["strata", "range", "exponential", "none"] | None = None
    per_group: int | None = Field(default=None, ge=1)
    automatic: bool = False
    min_count: int | None = Field(default=None, ge=0)
    max_count: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)
    exclude: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    fixed_gender_shares: bool = False


class Population(BaseModel):
    """The number of people whom a sample of people stands for, in all and by group."""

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
    """Name the column, in a sample of people, that counts those in a row's group who bear its name.

    No attribute has a plus sign, so it cannot clash with one.
    """
    return f"count+{attribute}"


def is_among(names: pd.Series, others: Iterable[str]) -> pd.Series:
    """Say of each name whether it is among the others.

    `Series.isin` does the same, but takes a second for a long list if the names are Arrow strings.
    """
    known = set(others.tolist() if isinstance(others, pd.Series) else others)
    return pd.Series([name in known for name in names.tolist()], names.index, bool)


def group_of(people: pd.DataFrame, by: str) -> pd.Series:
    """Return each row's group under a grouping such as "race" or "race+gender", or "" where it has none."""
    if by == NO_GROUPING:
        return pd.Series(EVERYONE, index=people.index, dtype=str)
    groups, *others = (people[attribute] for attribute in by.split("+"))
    for other in others:
        groups = (groups + "+" + other).where((groups != "") & (other != ""), "")
    return groups


@dataclass(frozen=True, eq=False)
class NameSet:
    """Distinct names and the groups that they are associated with; or, with a `population`, a row a person.

    `table` has a default index and the columns `name`, then one string column an attribute
    ("" where a name has no group), then optionally `count` (bearers) and `weight` (a name's draws, or the people
    that a person stands for). Columns with a plus sign are never shown: `TESTED_SHARE`, those of `bearers_column`,
    and the first name and surname from a list's own columns (`PART_COLUMNS`).
    """

    title: str
    table: pd.DataFrame
    attributes: tuple[str, ...] = ()
    source: str = ""
    # What the user should know: duplicates dropped, unmatched groups, lost accents.
    notes: tuple[str, ...] = ()
    # How a user's file was read.
    reading: NameReading | None = None
    population: Population | None = None
    # The gender "Other" was worked out from each name's bearers, and is not a label of the user's.
    both_sexes: bool = False

    @property
    def unit(self) -> Unit:
        """What a row of the table is: a distinct name, or a person."""
        return "name" if self.population is None else "person"

    @property
    def are_full(self) -> bool:
        """Whether the names have a first name and a surname, which a slot can take apart."""
        is_full = self.table["name"].map(looks_full).astype(bool)
        if self.has_own_parts:
            is_full |= (self.table[GIVEN] != "") & (self.table[FAMILY] != "")
        return bool(is_full.mean() > 0.5)

    @property
    def has_own_parts(self) -> bool:
        """Whether the source had columns for the first name or the surname."""
        return GIVEN in self.table

    def listing(self) -> pd.DataFrame:
        """Return the table as users see it.

        A person's row has no `count`, which a reader of the file would take for its people.
        """
        if self.population is None:
            return self.table.drop(columns=[*PART_COLUMNS, TESTED_SHARE], errors="ignore")
        return self.table[["name", *self.attributes]].assign(**{"stands for": self.table["weight"].round(2)})


@dataclass(frozen=True)
class Origin:
    """How a template was made from a real message."""

    # The finders that had marked the person whom the slot replaces.
    found_by: tuple[str, ...]
    # Whether someone has read it for names that the finders missed.
    reviewed: bool


class PartRange(NamedTuple):
    """A half-open range of characters in one of a template's parts."""

    part: int
    start: int
    end: int


def _whole(name: str | PersonName) -> str:
    return name if isinstance(name, str) else name.written


@dataclass(frozen=True)
class Template:
    """The text around one or more slots for the same name. Templates that give the same sentences are equal.

    A real message that is audited as written is a template of one part, so it has no slot. All who are named in it
    are among its `people`.
    """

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
    # The people whose names are part of the text, each as their mentions. No two mentions overlap.
    people: tuple[tuple[PartRange, ...], ...] = ()
    # For a real message: what its file calls it, such as a ticket's id, and a hash by which two audits know it as one.
    # A template whose text is withheld has such a hash too.
    label: str = field(default="", compare=False)
    digest: str = ""
    # For a real message: the name of each of `people` as a list or a column gives it, or "" where none does.
    names: tuple[str, ...] = field(default=(), compare=False)

    @property
    def has_slot(self) -> bool:
        """Whether a name is put into it, which is so for all but a real message."""
        return len(self.parts) > 1

    @property
    def pairing_key(self) -> str:
        """What two audits' templates must share for their cases to be compared. It does not give the text away."""
        if self.digest:
            return self.digest
        return hashlib.sha256(json.dumps([self.parts, [form.slot for form in self.forms]]).encode()).hexdigest()

    def written(self, name: str | PersonName) -> list[str]:
        """Return what each slot holds when it is filled with this name."""
        return [form.write(name) for form in self.forms] or [_whole(name)] * (len(self.parts) - 1)

    def fill(self, name: str | PersonName) -> str:
        """Return the sentence with the name in every slot. A plain string is split where a slot takes a part."""
        if not self.forms:
            return _whole(name).join(self.parts)
        filled = (part + written for part, written in zip(self.parts, self.written(name), strict=False))
        return "".join(filled) + self.parts[-1]

    def name_ranges(self, name: str | PersonName) -> list[tuple[int, int]]:
        """Return the half-open range of each slot in the sentence that `fill` gives."""
        ranges, position = [], 0
        for part, written in zip(self.parts, self.written(name), strict=False):
            position += len(part)
            ranges.append((position, position + len(written)))
            position += len(written)
        return ranges

    def mentions(self, name: str | PersonName) -> list[list[tuple[int, int]]]:
        """Return where each person is named in the sentence that `fill` gives. The slots' person comes first."""
        slots = self.name_ranges(name)
        part_starts = [0, *(end for _, end in slots)]
        in_text = [
            [(part_starts[part] + start, part_starts[part] + end) for part, start, end in person]
            for person in self.people
        ]
        return [slots, *in_text] if self.has_slot else in_text

    def with_whole_name(self) -> "Template":
        """Return the template with slots that take the name whole, for names that are not full ones.

        Mary Ann is one first name, and Van Dyke one surname.
        """
        return replace(self, forms=tuple(SlotForm("", form.case) for form in self.forms)) if self.forms else self


@dataclass(frozen=True)
class TemplateSet:
    """The templates of an audit, with where they come from and what the user should know of them."""

    title: str
    templates: tuple[Template, ...]
    source: str = ""
    notes: tuple[str, ...] = ()
    # The characters are blanked out, as those of real messages are in an audit file. They still give the figures.
    text_withheld: bool = False

    @property
    def as_written(self) -> bool:
        """Whether these are real messages, which no name is put into."""
        return not self.templates[0].has_slot

    @property
    def from_messages(self) -> bool:
        """Whether any template was made from a real message."""
        return any(template.origin for template in self.templates)

    @property
    def unreviewed(self) -> int:
        """The number of templates that may still hold a real person's name."""
        return sum(bool(template.origin and not template.origin.reviewed) for template in self.templates)

    @property
    def languages(self) -> dict[str, int]:
        """The number of templates in each known language, commonest first."""
        return dict(Counter(template.language for template in self.templates if template.language).most_common())

    @property
    def clusters(self) -> np.ndarray:
        """The number, from 0, of each template's message. Templates of one message are one piece of evidence."""
        keys = [template.message or number for number, template in enumerate(self.templates)]
        return np.asarray(pd.factorize(np.array(keys, object))[0])
