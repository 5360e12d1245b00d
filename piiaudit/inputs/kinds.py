"""Describes a kind of input, such as templates, by the roles of its columns. One reader serves every kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from piiaudit.errors import InputError
from piiaudit.inputs.flags import TABLE_OPTIONS, flag_of
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sheets import IsHeading, Row, Sheet
from piiaudit.inputs.tables import Table, heading_key, heading_matcher

# Takes a table, some of its columns, and the roles that have a column already. Returns those whose cells fit.
ContentTest = Callable[[Table, list[str], Mapping[str, str]], list[str]]
Rearrange = Callable[[Sheet, ReadingOptions], Sheet]


class RowSign(Enum):
    """What a kind of input can tell of a row near the top of a table."""

    HEADINGS = auto()
    DATA = auto()
    # It is taken for headings only on strong evidence. Otherwise the user is asked.
    LIKE_DATA = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class ColumnRole:
    """One thing that a kind of input reads from a column."""

    name: str
    # Its headings, in any spelling, the best first. The first settles the role.
    headings: Sequence[str] = ()
    # For headings that are too many to list.
    also_headed: IsHeading | None = None
    # The field of `ReadingOptions` in which the user can name the column.
    option: str = ""
    required: bool = False
    # Without it, only a heading shows the role.
    fitting: ContentTest | None = None
    # Whether the cells count for more than the headings, which then only settle a tie.
    content_first: bool = False
    # Whether the cells are such weak evidence that the user confirms them, unless all the headings are unknown.
    confirm_content: bool = False
    # What to ask when several columns fit.
    question: str = ""

    @cached_property
    def _is_listed(self) -> IsHeading:
        return heading_matcher(self.headings)

    def is_heading(self, cell: str) -> bool:
        """Say whether a cell is one of this role's headings."""
        return self._is_listed(cell) or (self.also_headed is not None and self.also_headed(cell))

    def chosen(self, options: ReadingOptions) -> tuple[str, ...]:
        """Return the headings that the user has given for this role."""
        given = getattr(options, self.option) if self.option else None
        if isinstance(given, tuple):
            return given
        return (given,) if given else ()


@dataclass(frozen=True)
class InputKind:
    """A kind of input: the roles that it needs, and what it knows of its own headings and data."""

    # In the plural, to follow "a file of".
    name: str
    roles: tuple[ColumnRole, ...]
    # The fields of `ReadingOptions` that apply, beside `TABLE_OPTIONS` and those of the roles.
    options: tuple[str, ...] = ()
    # False if the kind gives the columns their roles by itself. Its `roles` then only help to find the header.
    picks_columns: bool = True
    # Whether cells are free text, which is kept exactly as written. Otherwise they are trimmed.
    free_text: bool = False
    # Whether a cell may be over the limit on the length of a text, because the kind has a limit of its own.
    long_cells: bool = False
    # What to add to the error for a missing column.
    advice: str = ""

    # Recognises the headings that such a table often has, although they belong to no role.
    is_other_heading: IsHeading = lambda cell: False
    # Recognises a type of value that no heading has, as numbers and dates are recognised for every kind.
    is_own_value: Callable[[str], object] = lambda cell: False
    # Takes a row and the rows below it.
    judge_row: Callable[[Row, list[Row]], RowSign] = lambda row, below: RowSign.NOTHING
    # Ranks the sheets of a workbook. Without it, the longest sheet with known headings is read.
    sheet_score: Callable[[Sheet], tuple[int, ...]] | None = None
    # Rearrange the sheet before its header is looked for, and after. The first may set the header itself.
    prepare: Rearrange = lambda sheet, options: sheet
    arrange: Rearrange = lambda sheet, options: sheet

    @property
    def needs_header(self) -> bool:
        """Whether only headings can show what the columns are."""
        return self.picks_columns and not any(role.fitting for role in self.roles)

    def role_heading_test(self, options: ReadingOptions) -> IsHeading:
        """Make the test of whether a cell heads a role's column, or is a heading that the user has named."""
        chosen = [heading for role in self.roles for heading in role.chosen(options)]
        # "First+Last" joins two columns.
        keys = {heading_key(part) for heading in chosen for part in (heading, *heading.split("+"))} - {""}
        return lambda cell: (
            not self.is_own_value(cell)
            and (any(role.is_heading(cell) for role in self.roles) or (bool(keys) and heading_key(cell) in keys))
        )

    def heading_test(self, options: ReadingOptions) -> IsHeading:
        """Make the test of whether a cell is any heading that is known."""
        is_role_heading = self.role_heading_test(options)
        return lambda cell: is_role_heading(cell) or self.is_other_heading(cell)

    def check(self, options: ReadingOptions) -> None:
        """Refuse an option that is about another kind of input, or several columns for a role that takes one."""
        applicable = {*TABLE_OPTIONS, *self.options, *(role.option for role in self.roles)}
        for field in options.given:
            if field not in applicable:
                raise InputError(f"{field} ({flag_of(field)}) does not apply to a file of {self.name}. Leave it out.")
        if self.picks_columns:
            for role in self.roles:
                if len(role.chosen(options)) > 1:
                    raise InputError(f"The {role.name} of {self.name} can be read from only one column. Name one.")
