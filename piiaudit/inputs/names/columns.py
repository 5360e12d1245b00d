"""Holds what a user says about how to read a file of names."""

import shlex
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qs, urlencode

from pydantic import BaseModel, ConfigDict, Field

from piiaudit.errors import PossibleAnswer
from piiaudit.records import validate_input


class Columns(BaseModel):
    """How the user wants a file of names to be read.

    A field left at None is worked out from the file. An empty one means that there is none.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: str | None = None
    sheet: str | None = None
    # 0 for a file with no header.
    header_row: int | None = Field(default=None, ge=0)
    # Each line is one name, commas and all.
    whole_lines: bool | None = None
    # A row with a single cell is the title of a group.
    sections: bool | None = None
    # Here and in `last_name`, "A+B" joins columns.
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
    # Write OLIVER as Oliver.
    capitalise: bool | None = None

    def picking(self, groupings: Iterable[str]) -> "Columns":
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
    def of_query(cls, query: str, where: str) -> "Columns":
        """Read choices as `query` writes them. `where` names their source in an error."""
        values: dict[str, object] = {}
        for field, given in parse_qs(query, keep_blank_values=True).items():
            values[field] = [value for value in given if value] if field in _LISTS else given[-1]
        return validate_input(cls, values, where)


_LISTS = ("groups", "picked", "ignored", "shares")
_OPTIONS = {"name": "--name-column", "count": "--count-column", "header_row": "--header-row"}


def answer_setting(label: str, field: str, value: Any) -> PossibleAnswer:
    """Make the answer to a question that sets one field of `Columns`, with its command-line option."""
    if isinstance(value, bool):
        option = f"--{'' if value else 'no-'}{field.replace('_', '-')}"
    else:
        option = f"{_OPTIONS[field]} {shlex.quote(str(value) or 'none')}"
    return PossibleAnswer(label, {field: value}, option)
