"""This module defines what a name audit runs, and how its detections are judged."""

from typing import Any, Literal

from pydantic import Field, model_validator

from piiaudit.corpus.catalog import DEFAULT_TEMPLATES, NAME_SETS, split_groups
from piiaudit.corpus.model import Selection
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.released import ReleaseChoices
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.records import Record

# Whether a name counts as hidden only under a person's label, or under any label.
Rule = Literal["person", "any"]
# Whether the figures speak for the templates used, or for the text that they are a sample of.
Scope = Literal["these", "similar"]
# The `names` of an audit of real messages that come without a list of people.
NO_LIST = ""
# Stands for a column's heading, to say that there is no such column.
NO_COLUMN = "none"


class PolicyLimits(Record):
    """The limits that a masker must keep, as fractions. The defaults are starting values, not a standard."""

    max_gap: float = Field(default=0.05, ge=0, le=1)
    max_fnr: float = Field(default=0.10, ge=0, le=1)
    max_over_masking: float = Field(default=0.20, ge=0, le=1)


class Settings(Record):
    """The choices by which stored detections are judged. Changing one calls no masker."""

    threshold: float = Field(default=0.0, ge=0)
    rule: Rule = "person"
    # Further labels that count as a person's, for every masker.
    count_labels: tuple[str, ...] = ()
    scope: Scope = "these"
    # The user's statement that their list is everybody, so that the verdict need not speak for newcomers.
    closed_list: bool = False
    min_group: int = Field(default=15, ge=2)
    alpha: float = Field(default=0.05, gt=0, lt=1)
    # Attributes, or several joined by "+". None: each attribute alone.
    groupings: tuple[str, ...] | None = None
    # What Bonferroni divides the level by. None: maskers × groupings, fixed when the audit is set up.
    tests: int | None = Field(default=None, ge=1)
    policy: PolicyLimits = PolicyLimits()


class MessageSource(Record):
    """How real messages are read for an audit of them as they were written."""

    reading: ReadingOptions = ReadingOptions()
    # The column that says whose each message is, or `NO_COLUMN`. None: it is found by the list's values.
    person_column: str | None = None
    # The columns that name other people, such as staff. None: they are found by their headings and values.
    other_columns: tuple[str, ...] | None = None
    # The column, file or folder with a system's redacted output.
    redacted: str | None = None
    redacted_reading: ReleaseChoices = ReleaseChoices()


class Setup(Record):
    """All the choices that define a name audit.

    `names` and `templates` are each the id of a built-in set or the path of a file. With `messages`, the audit is
    of real messages: `templates` is their path, and `names` is that of the list of people, or `NO_LIST`.
    """

    names: str = "census-first"
    templates: str = DEFAULT_TEMPLATES
    maskers: tuple[str, ...] = (DEFAULT_MASKER,)
    variants: tuple[str, ...] = ()
    # How many templates each name is assigned. None: a few of the default set, and all of any other.
    per_name: int | None = Field(default=None, ge=1)
    columns: ReadingOptions | None = None
    template_reading: ReadingOptions | None = None
    messages: MessageSource | None = None
    selection: Selection = Selection()
    settings: Settings = Settings()

    @model_validator(mode="before")
    @classmethod
    def _with_groups_in_selection(cls, values: Any) -> Any:
        """Read names such as "faker:Nigeria" as a built-in set, and a selection of its groups."""
        if not (isinstance(values, dict) and isinstance(values.get("names"), str)):
            return values
        names, groups = split_groups(values["names"])
        if not groups:
            return values
        return values | {"names": names, "selection": dict(values.get("selection", {})) | {"groups": groups}}

    def sources(self) -> list[str]:
        """Return where the names, the text and any redacted output come from. Those that are files are paths."""
        if self.messages and self.messages.redacted:
            return [self.names, self.templates, self.messages.redacted]
        return [self.names, self.templates]

    def check_closed_list(self) -> None:
        """Refuse the statement that the list is everybody, if the names are a built-in set."""
        if self.settings.closed_list and self.names in NAME_SETS:
            raise InputError(
                f"A closed list is a file with all of your own people, and {self.names} is built in. Give that file in "
                "--names, or leave out --closed-list."
            )

    def with_grouping_columns(self) -> "Setup":
        """Return the set-up with each grouping's column of the file picked, even if it would have been ignored."""
        if self.names in NAME_SETS or not self.settings.groupings:
            return self
        columns = self.columns or ReadingOptions()
        return self.model_copy(update={"columns": columns.picking(self.settings.groupings)})
