"""Records what was understood of a file of names, as it is shown and stored."""

from collections.abc import Mapping
from typing import Literal

from piiaudit.inputs.files import abridged_list, counted
from piiaudit.inputs.names import headings
from piiaudit.inputs.reading import ColumnReading, Reading

Role = Literal["name", "part", "group", "count", "share", "weight", "ignored"]
_ROLES: dict[Role, str] = {
    "name": "Name",
    "part": "Part of the name",
    "group": "Group",
    "count": "Count",
    "share": "Share of a group",
    "weight": "Times drawn",
    "ignored": "Ignored",
}


class NameReading(Reading):
    """The reading of a file of names, which an audit stores. Its sentence is made from the columns' roles."""

    # Whether a row stands for a person, and not for a name.
    people: bool = False
    # The columns that make the name, in the order in which they are joined.
    name: tuple[str, ...]

    def sentence(self, with_names: bool = True) -> str:
        """Sum up the reading, as in "120 people from the column Name, grouped by Gender"."""
        shown = self._shown_headings(with_names)

        def listed(role: Role) -> str:
            *others, last = [shown[heading] for heading in self.having(role)]
            return f"{', '.join(others)} and {last}" if 0 < len(others) < 6 else abridged_list([*others, last])

        what = counted(self.rows, "name")
        if self.people:
            what = "1 person" if self.rows == 1 else f"{self.rows:,} people"
        elif self.having("count") or self.having("share"):
            what = f"{counted(self.rows, 'row')} of names"
        phrases: dict[Role, str] = {"count": "with counts from", "share": "with shares from", "group": "grouped by"}
        columns = "the column" if len(self.name) == 1 else "the columns"
        clauses = [f"{what} from {columns} {' + '.join(shown[heading] for heading in self.name)}"]
        clauses += [f"{phrase} {listed(role)}" for role, phrase in phrases.items() if self.having(role)]
        if not self.having("group") and not self.having("share"):
            clauses.append("in no groups")
        return ", ".join(clauses) + "."

    def _role_titles(self) -> Mapping[str, str]:
        return dict(_ROLES.items())

    def _is_nameless(self, column: ColumnReading) -> bool:
        """Trust a heading whose words are all known, and that of a group, which the results show anyway."""
        return column.role == "group" or not headings.parse(column.heading).unknown
