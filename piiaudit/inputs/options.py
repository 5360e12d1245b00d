"""Holds what a user says about how to read a file, whatever kind of input it is."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qs, urlencode

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer

from piiaudit.errors import InputError
from piiaudit.inputs.flags import TABLE_OPTIONS, flag_of
from piiaudit.records import Record, validate_input


class ReadingOptions(Record):
    """How the user wants a file to be read.

    A field left at None is worked out from the file, or asked. An empty one means that there is none.
    """

    # Where the table is, in any kind of input.
    encoding: str | None = None
    sheet: str | None = None
    # 0 for a file with no header.
    header_row: int | None = Field(default=None, ge=0)
    # Conditions such as "Measure=Count", which a row must meet to be read.
    where: tuple[str, ...] = ()

    # A file of names. Here and in `last_name`, "A+B" joins columns.
    name: str | None = None
    # Put after `name`, with a space between.
    last_name: str | None = None
    groups: tuple[str, ...] | None = None
    # Grouped by as well as those that are found. One that is no column is passed over.
    picked: tuple[str, ...] | None = None
    ignored: tuple[str, ...] | None = None
    count: str | None = None
    # A wide table's columns of counts or percentages, one a group.
    shares: tuple[str, ...] | None = None
    # Each line is one name, commas and all.
    whole_lines: bool | None = None
    # A row with a single cell is the title of a group.
    sections: bool | None = None
    # Write OLIVER as Oliver.
    capitalise: bool | None = None

    # A file of texts. A heading, a dotted path into JSON, or the number of a token file's column. Only messages
    # can be read from several.
    text_column: str | tuple[str, ...] | None = None
    # How plain text is parted into messages: a key of `plain.BREAKS`.
    message_break: str | None = None
    seed_column: str | None = None
    type_column: str | None = None
    dimension_column: str | None = None

    # Annotated text.
    tag_column: str | None = None
    # For tags that are numbers: their names in order, parted by commas.
    tag_names: str | None = None
    offsets: str | None = None
    person_labels: tuple[str, ...] = ()

    @field_validator("where", "person_labels", mode="before")
    @classmethod
    def _listed(cls, values: object) -> object:
        return (values,) if isinstance(values, str) else values or ()

    @field_validator("name", mode="before")
    @classmethod
    def _joined(cls, name: object) -> object:
        """Take a list of columns for those columns joined."""
        if isinstance(name, list | tuple):
            return "+".join(map(str, name)) or None
        return name

    @model_serializer(mode="wrap")
    def _only_what_is_given(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Store only the options that are given, since most are about other kinds of input."""
        fields = type(self).model_fields
        return {name: value for name, value in serialize(self).items() if getattr(self, name) != fields[name].default}

    @field_validator("text_column")
    @classmethod
    def _without_repeats(cls, columns: str | tuple[str, ...] | None) -> str | tuple[str, ...] | None:
        """Give one column the same form, whether it was named alone or in a list."""
        if not isinstance(columns, tuple):
            return columns
        distinct = tuple(dict.fromkeys(columns))
        return distinct if len(distinct) > 1 else next(iter(distinct), None)

    @property
    def given(self) -> list[str]:
        """The fields that the user has set."""
        return list(self.model_dump())

    @property
    def is_about_a_table(self) -> bool:
        """Whether the user has said something that makes sense only if the file is a table."""
        return self.header_row is not None or bool(self.where)

    @property
    def text_columns(self) -> tuple[str, ...]:
        """The columns of text that the user has named, which may be none."""
        if isinstance(self.text_column, tuple):
            return self.text_column
        return (self.text_column,) if self.text_column else ()

    def for_any_table(self) -> "ReadingOptions":
        """Return only the options that every table takes, such as its sheet and its header row."""
        return ReadingOptions.model_validate(self.model_dump(include=set(TABLE_OPTIONS)))

    def single_text_column(self) -> str | None:
        """Return the column of text that the user has named, if any, for a file that is read from only one."""
        if len(self.text_columns) > 1:
            raise InputError("Only one column of text can be read from this kind of file. Name one.")
        return next(iter(self.text_columns), None)

    def check_built_in(self, source: str) -> None:
        """Refuse options that make no sense for a built-in set, since they are about reading a file."""
        if given := self.model_dump(exclude={"person_labels"}):
            raise InputError(f"{flag_of(next(iter(given)))} is for your own file, and not for {source}. Leave it out.")

    def picking(self, groupings: Iterable[str]) -> "ReadingOptions":
        """Return these choices with the columns that groupings such as race+gender name picked as well."""
        parts = (part.strip() for by in groupings for part in by.split("+"))
        return self.model_copy(update={"picked": tuple(dict.fromkeys((*(self.picked or ()), *parts)))})

    def query(self) -> str:
        """Write the choices for the end of a path, as in names.csv?name=Contact&count=."""
        chosen = self.model_dump(exclude_none=True)
        # urlencode would leave an empty list out, though it says that there is none.
        pairs = {field: "" if value == () else value for field, value in chosen.items()}
        return f"?{urlencode(pairs, doseq=True)}" if pairs else ""

    @classmethod
    def of_query(cls, query: str, where: str) -> "ReadingOptions":
        """Read choices as `query` writes them. `where` names their source in an error."""
        values: dict[str, object] = {}
        for field, given in parse_qs(query, keep_blank_values=True).items():
            values[field] = [value for value in given if value] if field in _LISTS else given[-1]
        return validate_input(cls, values, where)


_LISTS = ("where", "text_column", "person_labels", "groups", "picked", "ignored", "shares")
