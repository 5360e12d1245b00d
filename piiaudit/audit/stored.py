"""This module defines how a name audit's plan is stored, in a saved run and in an audit file."""

import base64
import math
import zlib
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, NonNegativeInt, SerializerFunctionWrapHandler, field_serializer

from piiaudit import limits
from piiaudit.audit.cases import Cases, all_combinations
from piiaudit.audit.legacy_name_parts import legacy_form_parts
from piiaudit.audit.match_counts import MatchCounts
from piiaudit.audit.setup import Settings, Setup
from piiaudit.audit.validation_record import ValidationRecord
from piiaudit.corpus.model import NameSet, PartRange, Population, Template, TemplateSet
from piiaudit.engine.saving import check_size
from piiaudit.engine.stored import StoredPlan, StoreKey
from piiaudit.engine.study import NAME_AUDIT
from piiaudit.inputs.names.part_columns import FAMILY, GIVEN, PART_COLUMNS
from piiaudit.inputs.names.reading import NameReading
from piiaudit.maskers.local_paths import file_name
from piiaudit.records import Record

T = TypeVar("T")

# What the reviewers have changed since the audit was set up.
SETTINGS = StoreKey[Settings | None]("settings", Settings | None, None)
MEETING_NOTES = StoreKey[str]("meeting_notes", str, "")
# The people of related audits whom the notes mention. Files without names must leave them out too.
NAMES_IN_NOTES = StoreKey[list[str]]("names_in_notes", list[str], [])
VALIDATION = StoreKey[ValidationRecord | None]("proof", ValidationRecord | None, None)
# For each masker whose deny list can be read, the rows of the name table that are on it. The list is not kept.
LISTED = StoreKey[dict[int, list[int]]]("listed", dict[int, list[int]], {})
# The audit on whose sentences this one runs further maskers, for a search.
ADDS_TO = StoreKey[str]("adds_to", str, "")


class StoredNames(BaseModel):
    """A name set in the form in which it is stored."""

    title: str
    source: str
    notes: tuple[str, ...]
    attributes: tuple[str, ...]
    table: dict[str, list[Any]]
    reading: NameReading | None = None
    population: Population | None = None
    both_sexes: bool = False

    @classmethod
    def of(cls, names: NameSet, missing: float | None = None) -> "StoredNames":
        """Prepare a name set for storing, with `missing` in its empty cells."""
        table = {
            str(column): cells.astype(object).where(cells.notna(), missing).tolist()
            for column, cells in names.table.items()
        }
        return cls(
            title=names.title,
            source=names.source,
            notes=names.notes,
            attributes=names.attributes,
            table=table,
            reading=names.reading,
            population=names.population,
            both_sexes=names.both_sexes,
        )

    def read(self) -> NameSet:
        """Return the name set, or raise ValueError if the stored one makes no sense."""
        table = pd.DataFrame(self.table)
        texts = ("name", *self.attributes, *(PART_COLUMNS if GIVEN in table or FAMILY in table else ()))
        table = table.astype(dict.fromkeys(table, float) | dict.fromkeys(texts, str))
        if self.population and not ((table["weight"] > 0) & (table["weight"] < math.inf)).all():
            raise ValueError("a person stands for nobody")
        return NameSet(
            title=self.title,
            table=table,
            attributes=self.attributes,
            source=self.source,
            notes=self.notes,
            reading=self.reading,
            population=self.population,
            both_sexes=self.both_sexes,
        )


class StoredTemplates(Record):
    """A template set in the form in which it is stored."""

    title: str
    source: str
    notes: tuple[str, ...]
    items: tuple[Template, ...] = Field(min_length=1)
    text_withheld: bool = False

    @field_serializer("items", mode="wrap")
    def _only_what_is_set(self, items: tuple[Template, ...], dump: SerializerFunctionWrapHandler) -> list[Any]:
        return [{key: value for key, value in item.items() if value} for item in dump(items)]

    @classmethod
    def of(cls, templates: TemplateSet) -> "StoredTemplates":
        """Prepare a template set for storing, without the folder of its file."""
        return cls(
            title=templates.title,
            source=file_name(templates.source),
            notes=templates.notes,
            items=templates.templates,
            text_withheld=templates.text_withheld,
        )

    def read(self) -> TemplateSet:
        """Return the template set, or raise ValueError if the stored one makes no sense."""
        if any(not 1 <= len(item.parts) == len(item.other_pii) for item in self.items):
            raise ValueError("a template's marks do not fit its parts")
        if any(not item.has_slot or (item.digest and not self.text_withheld) or item.names for item in self.items):
            raise ValueError("a template has no slot, or has what only a real message has")
        if not all(map(_mentions_fit, self.items)):
            raise ValueError("a mention lies outside its text")
        if any(len(item.forms) not in (0, len(item.parts) - 1) for item in self.items):
            raise ValueError("a template's forms do not fit its slots")
        return TemplateSet(self.title, self.items, self.source, self.notes, self.text_withheld)


class StoredRanges(Record):
    """Groups of ranges, laid end to end."""

    sizes: list[NonNegativeInt]
    starts: list[NonNegativeInt]
    ends: list[NonNegativeInt]

    @classmethod
    def of(cls, groups: Sequence[Sequence[Sequence[int]]]) -> "StoredRanges":
        """Prepare groups of ranges for storing. Each range ends with its two offsets."""
        ranges = list(chain.from_iterable(groups))
        return cls(sizes=list(map(len, groups)), starts=[one[-2] for one in ranges], ends=[one[-1] for one in ranges])

    def read(self) -> list[tuple[tuple[int, int], ...]]:
        """Return the groups, or raise ValueError if the ranges do not fill them."""
        return _in_groups(list(zip(self.starts, self.ends, strict=True)), self.sizes)


def _in_groups(items: list[T], sizes: list[int]) -> list[tuple[T, ...]]:
    if sum(sizes) != len(items):
        raise ValueError("the groups do not fit their items")
    return [tuple(items[start:end]) for start, end in pairwise(accumulate(sizes, initial=0))]


class StoredMessages(Record):
    """Real messages in the form in which they are stored: by column, which is several times quicker than by item."""

    title: str
    source: str
    notes: tuple[str, ...]
    text_withheld: bool
    # The rest are the fields of `Template`, with a value for each message.
    texts: list[str] = Field(min_length=1)
    languages: list[str]
    conversations: list[str]
    kinds: list[tuple[tuple[str, str], ...]]
    labels: list[str]
    digests: list[Annotated[str, Field(min_length=1)]]
    names: list[tuple[str, ...]]
    other_pii: StoredRanges
    # How many people each message has, and the mentions of all those people in turn.
    people: list[NonNegativeInt]
    mentions: StoredRanges

    @classmethod
    def of(cls, messages: TemplateSet) -> "StoredMessages":
        """Prepare a set of real messages for storing, without the folder of its file."""
        items = messages.templates
        return cls(
            title=messages.title,
            source=file_name(messages.source),
            notes=messages.notes,
            text_withheld=messages.text_withheld,
            texts=[item.parts[0] for item in items],
            languages=[item.language for item in items],
            conversations=[item.message for item in items],
            kinds=[item.kinds for item in items],
            labels=[item.label for item in items],
            digests=[item.digest for item in items],
            names=[item.names for item in items],
            other_pii=StoredRanges.of([item.other_pii[0] for item in items]),
            people=[len(item.people) for item in items],
            mentions=StoredRanges.of([person for item in items for person in item.people]),
        )

    def read(self) -> TemplateSet:
        """Return the messages, or raise ValueError if the stored ones make no sense."""
        mentions = [tuple(PartRange(0, start, end) for start, end in person) for person in self.mentions.read()]
        columns = zip(
            self.texts,
            self.other_pii.read(),
            self.languages,
            self.conversations,
            self.kinds,
            _in_groups(mentions, self.people),
            self.labels,
            self.digests,
            self.names,
            strict=True,
        )
        items = tuple(
            Template(
                (text,),
                (other_pii,),
                language=language,
                message=conversation,
                kinds=kinds,
                people=people,
                label=label,
                digest=digest,
                names=names,
            )
            for text, other_pii, language, conversation, kinds, people, label, digest, names in columns
        )
        if not all(map(_mentions_fit, items)):
            raise ValueError("a mention lies outside its text")
        if any(len(item.names) not in (0, len(item.people)) for item in items):
            raise ValueError("a message's names do not fit its people")
        return TemplateSet(self.title, items, self.source, self.notes, self.text_withheld)


def _mentions_fit(template: Template) -> bool:
    parts = template.parts
    mentions = (mention for person in template.people for mention in person)
    return all(0 <= part < len(parts) and 0 <= start < end <= len(parts[part]) for part, start, end in mentions)


class StoredForms(Record):
    """The columns of `Plan.forms`, as they are stored."""

    name: list[int]
    variant: list[str]
    text: list[str]
    given: list[str]
    family: list[str]
    title: list[str]
    degree: list[str]


class StoredCases(Record):
    """The arrays of `Cases`, each made into text by `pack`."""

    form: str
    template: str
    sentence: str
    position: str | None = None

    @classmethod
    def of(cls, cases: Cases) -> "StoredCases":
        """Pack the cases for storing."""
        position = None if cases.position is None else pack(cases.position)
        return cls(
            form=pack(cases.form), template=pack(cases.template), sentence=pack(cases.sentence), position=position
        )

    def read(self) -> Cases:
        """Unpack the cases."""
        position = None if self.position is None else unpack(self.position)
        return Cases(unpack(self.form), unpack(self.template), unpack(self.sentence), position)


def pack(numbers: np.ndarray) -> str:
    """Turn whole numbers into short text: the steps between them as little-endian int32, deflated and in base 64."""
    steps = np.diff(numbers, prepend=np.int32(0)).astype("<i4", copy=False)
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def unpack(packed: str) -> np.ndarray:
    """Return the numbers that `pack` was given, refusing more of them than an audit may have."""
    try:
        steps = zlib.decompressobj().decompress(base64.b64decode(packed), 4 * (limits.SENTENCES + 1))
    except zlib.error as error:
        raise ValueError("the cases cannot be unpacked") from error
    check_size(len(steps) // 4)
    return np.cumsum(np.frombuffer(steps, "<i4"), dtype=np.int32)


class NamesPlan(StoredPlan):
    """A name audit's `Plan` in the form in which it is stored."""

    KIND: ClassVar[str] = NAME_AUDIT
    FORMAT: ClassVar[int] = 3

    setup: Setup
    names: StoredNames
    templates: StoredTemplates | StoredMessages
    forms: StoredForms
    cases: StoredCases
    forerunners: tuple[str, ...] = ()
    matches: MatchCounts | None = None
    original_hashes: dict[str, str] | None = None

    @classmethod
    def upgrade(cls, value: dict[str, Any], version: int) -> dict[str, Any]:
        """Add the parts of the names and how they were drawn. Format 1 gets its cases: each form in each template."""
        parts = legacy_form_parts(value["names"]["table"]["name"], value["forms"]["text"])
        selection = value["setup"].get("selection", {}) | {"fixed_gender_shares": True}
        value = value | {"forms": value["forms"] | parts, "setup": value["setup"] | {"selection": selection}}
        if version == 2:
            return value
        form_count = len(value["forms"]["text"])
        template_count = len(value["templates"]["items"])
        check_size(form_count * template_count)
        form, template = all_combinations(form_count, template_count)
        return value | {"cases": StoredCases.of(Cases(form, template, sentence=np.arange(len(form))))}
