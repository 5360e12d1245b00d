"""Records what was understood of a file of names, as it is shown and stored."""

from typing import Literal

from piiaudit.inputs.files import abridged_list, counted, encoding_title, quoted
from piiaudit.inputs.names import headings
from piiaudit.records import Record

Role = Literal["name", "part", "group", "count", "share", "weight", "ignored"]
ROLES: dict[Role, str] = {
    "name": "Name",
    "part": "Part of the name",
    "group": "Group",
    "count": "Count",
    "share": "Share of a group",
    "weight": "Times drawn",
    "ignored": "Ignored",
}
CHOSEN = "your choice"


class ColumnReading(Record):
    """The role that one column of a file was given, and the reason."""

    heading: str
    role: Role
    # Never quotes the file.
    reason: str


class Reading(Record):
    """How a file of names was read: where its table was found, and each column's role."""

    sheet: str | None = None
    # 0 where there is none. None for JSON, which has keys.
    header_row: int | None = None
    # None for a workbook.
    encoding: str | None = None
    # How the rows were arranged, such as in blocks side by side. Never quotes the file.
    layout: tuple[str, ...] = ()
    rows: int
    # Titles, totals, remarks and rows with no name.
    left_out: int = 0
    # Whether a row stands for a person, and not for a name.
    people: bool = False
    # The columns that make the name, in the order in which they are joined.
    name: tuple[str, ...]
    columns: tuple[ColumnReading, ...]

    def having(self, role: Role) -> list[str]:
        """List the headings of the columns that have a role."""
        return [column.heading for column in self.columns if column.role == role]

    def sentence(self, with_names: bool = True) -> str:
        """Sum up the reading, as in "120 people from Employee Name, grouped by Gender"."""
        shown = self._shown(with_names)

        def listed(role: Role) -> str:
            *others, last = [shown[heading] for heading in self.having(role)]
            return f"{', '.join(others)} and {last}" if 0 < len(others) < 6 else abridged_list([*others, last])

        what = counted(self.rows, "name")
        if self.people:
            what = "1 person" if self.rows == 1 else f"{self.rows:,} people"
        elif self.having("count") or self.having("share"):
            what = f"{counted(self.rows, 'row')} of names"
        phrases: dict[Role, str] = {"count": "with counts from", "share": "with shares from", "group": "grouped by"}
        clauses = [f"{what} from {' + '.join(shown[heading] for heading in self.name)}"]
        clauses += [f"{phrase} {listed(role)}" for role, phrase in phrases.items() if self.having(role)]
        if not self.having("group") and not self.having("share"):
            clauses.append("in no groups")
        return ", ".join(clauses) + "."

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
        return f"{text[:1].upper()}{text[1:]}."

    def lines(self, with_names: bool = True) -> list[str]:
        """Describe the reading in full: the sentence, where the table was found, and a line for each role."""
        shown = self._shown(with_names)
        lines = [self.sentence(with_names), self.origin(with_names)]
        for role, title in ROLES.items():
            by_reason: dict[str, list[str]] = {}
            for column in self.columns:
                if column.role == role:
                    by_reason.setdefault(column.reason, []).append(shown[column.heading])
            if by_reason:
                clauses = (f"{abridged_list(titles, 12)} ({reason})" for reason, titles in by_reason.items())
                lines.append(f"{title}: {'; '.join(clauses)}.")
        return lines

    def _shown(self, with_names: bool) -> dict[str, str]:
        """Map each heading to what is shown for it.

        A heading can hold a name. Without names, one is shown only if its words are known or the results show it.
        """
        return {
            column.heading: column.heading
            if with_names or column.role == "group" or not headings.parse(column.heading).unknown
            else f"Column {place}"
            for place, column in enumerate(self.columns, 1)
        }
