"""The two inputs of a name audit: a name set and templates."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from piiaudit.corpus.name_files.reading import Reading

# The grouping that puts every name in one group, and that group.
NO_GROUPING = ""
EVERYONE = "All names"


class Selection(BaseModel):
    """How a name set is drawn from a table. A field left at None follows the set's own recipe."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    race_threshold: float = Field(default=0.75, gt=0.5, le=1)
    gender_threshold: float = Field(default=0.90, ge=0.5, lt=1)
    matching: Literal["strata", "range", "exponential", "none"] | None = None
    per_group: int | None = Field(default=None, ge=1)
    min_count: int | None = Field(default=None, ge=0)
    max_count: int | None = Field(default=None, ge=1)
    seed: int = Field(default=0, ge=0)
    # Names that an earlier audit used; a follow-up draws only others.
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class NameSet:
    """Distinct names and the groups that they are associated with.

    `table` has a default index and the columns `name`, then one string column an attribute
    ("" where a name has no group), then optionally `count` (bearers) and `weight` (draws).
    """

    title: str
    table: pd.DataFrame
    attributes: tuple[str, ...] = ()
    source: str = ""
    # What the user should know: duplicates dropped, unmatched groups, lost accents.
    notes: tuple[str, ...] = ()
    # How a user's file was read.
    reading: Reading | None = None


@dataclass(frozen=True)
class Template:
    """The text around one or more slots for the same name."""

    parts: tuple[str, ...]
    # For each part, the half-open ranges that hold other PII, which is never counted as over-masking.
    other_pii: tuple[tuple[tuple[int, int], ...], ...]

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
