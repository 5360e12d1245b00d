"""Records what was understood of a user's file, whatever kind of input it is, and what can be corrected."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

from pydantic import Field

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, encoding_title, quoted
from piiaudit.records import Record

# The reasons for a column's role that every kind of input shares.
CHOSEN = "your choice"
BY_HEADING = "by its heading"
BY_CONTENT = "by its cells"
IGNORED = "ignored"


class Control(NamedTuple):
    """One part of a reading that the user can correct, such as the sheet. `field` is one of `ReadingOptions`."""

    field: str
    label: str
    # Each value with its title. Empty where any text will do.
    options: Mapping[str, str]
    # The value that the reading used. It is a tuple where several can be chosen, and "" if none was settled.
    selected: str | tuple[str, ...]


def control_for(
    field: str, label: str, options: Mapping[str, str] | list[str], selected: str | tuple[str, ...]
) -> tuple[Control, ...]:
    """Make the control for a choice, or none where there is nothing else to choose."""
    titled = dict(zip(options, options, strict=True)) if isinstance(options, list) else options
    return (Control(field, label, titled, selected),) if len(titled) > 1 else ()


class TextPath(NamedTuple):
    """A column, or a dotted path into JSON, that holds text."""

    path: str
    # How many texts it has, and the start of one. That is real text, to be shown but never stored.
    texts: int
    example: str
    is_read: bool
    # Whether it only repeats messages that are read, such as their HTML form.
    is_repeat: bool = False
    # Whether it has the same text throughout.
    is_constant: bool = False


class ColumnReading(Record):
    """The role that one column of a file was given, and the reason."""

    heading: str
    role: str
    # Never quotes the file.
    reason: str


class Reading(Record):
    """How a file was read: where its table was found, each column's role, and what the user can correct."""

    sheet: str | None = None
    # 0 where there is none. None for JSON, which has keys, and for a file that is no table.
    header_row: int | None = None
    # None for a workbook.
    encoding: str | None = None
    # How the rows were arranged, such as in blocks side by side. Never quotes the file.
    layout: tuple[str, ...] = ()
    rows: int = 0
    # Titles, totals, remarks, rows that lack what is read, and rows that the user's conditions rule out.
    left_out: int = 0
    columns: tuple[ColumnReading, ...] = ()

    # The fields below can quote the file. They serve the user who is reading it, and are never stored.
    # What the file was given as, such as "templates".
    kind: str = Field(default="", exclude=True)
    # Such as "3 messages from column “Body” of tickets.csv."
    summary: str = Field(default="", exclude=True)
    # What else in the file might have been wanted, such as "sheet “2023”".
    unread: tuple[str, ...] = Field(default=(), exclude=True)
    text_paths: tuple[TextPath, ...] = Field(default=(), exclude=True, repr=False)
    controls: tuple[Control, ...] = Field(default=(), exclude=True, repr=False)
    # The labels that were not taken for persons, each with its number of spans.
    other_labels: tuple[tuple[str, int], ...] = Field(default=(), exclude=True)
    # The table's headings, which are known before its columns have roles.
    headings: tuple[str, ...] = Field(default=(), exclude=True, repr=False)
    # The top of the sheet before a header was looked for, each row with its number. JSON's keys are row 0.
    first_rows: tuple[tuple[int, tuple[str, ...]], ...] = Field(default=(), exclude=True, repr=False)

    def having(self, role: str) -> list[str]:
        """List the headings of the columns that have a role."""
        return [column.heading for column in self.columns if column.role == role]

    def sentence(self, with_names: bool = True) -> str:
        """Sum up the reading. Without names, nothing in the file is quoted."""
        return self.summary if with_names else f"{counted(self.rows, 'row')}."

    def origin(self, with_names: bool = True) -> str:
        """Say where in the file the table was found, and how it was decoded and rearranged."""
        clauses = [f"sheet {quoted(self.sheet)}"] if self.sheet and with_names else []
        if self.header_row is not None:
            clauses.append(f"headings in row {self.header_row}" if self.header_row else "no headings")
        if self.encoding:
            clauses.append(encoding_title(self.encoding))
        clauses += self.layout
        if self.left_out:
            clauses.append(f"{counted(self.left_out, 'row')} left out")
        text = "; ".join(clauses)
        return f"{text[:1].upper()}{text[1:]}." if text else ""

    def lines(self, with_names: bool = True) -> list[str]:
        """Describe the reading in full: the sentence, where the table was found, and a line for each role."""
        shown = self._shown_headings(with_names)
        lines = [line for line in (self.sentence(with_names), self.origin(with_names)) if line]
        for role, title in self._role_titles().items():
            by_reason: dict[str, list[str]] = {}
            for column in self.columns:
                if column.role == role:
                    by_reason.setdefault(column.reason, []).append(shown[column.heading])
            if by_reason:
                clauses = (f"{abridged_list(titles, 12)} ({reason})" for reason, titles in by_reason.items())
                lines.append(f"{title}: {'; '.join(clauses)}.")
        return lines

    def updated(self, *, more_controls: Sequence[Control] = (), **changes: object) -> Self:
        """Return the reading with some fields changed. Each of `more_controls` replaces any for the same field."""
        controls = {control.field: control for control in (*self.controls, *more_controls)}
        return self.model_copy(update={"controls": tuple(controls.values()), **changes})

    def _role_titles(self) -> Mapping[str, str]:
        roles = sorted(dict.fromkeys(column.role for column in self.columns), key=lambda role: role == IGNORED)
        return {role: role.capitalize() for role in roles}

    def _shown_headings(self, with_names: bool) -> dict[str, str]:
        """Map each heading to what is shown for it. A heading can hold a name."""
        return {
            column.heading: column.heading if with_names or self._is_nameless(column) else f"Column {place}"
            for place, column in enumerate(self.columns, 1)
        }

    def _is_nameless(self, column: ColumnReading) -> bool:
        """Say whether a heading is known to hold nobody's name."""
        return False


def understood_before(error: InputError) -> Reading:
    """Return what was understood of a file before an error or a question, which may be nothing."""
    return error.reading or Reading()


@contextmanager
def attaching(reading: Reading) -> Iterator[None]:
    """Attach what is understood so far to any error or question, so that the corrections can still be offered.

    An error that has a reading from a later step keeps it, and only learns what kind of input the file is.
    """
    try:
        yield
    except InputError as error:
        later: Reading = error.reading or reading
        error.reading = later.updated(kind=reading.kind or later.kind)
        raise
