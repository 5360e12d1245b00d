"""Gives the numeric columns of a table of names their roles: the count, and the shares of groups."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.names import bearers, headings, measures, shares
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.reading import Role
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import BY_HEADING, CHOSEN
from piiaudit.inputs.tables import Table


@dataclass(frozen=True)
class FigureSearch:
    """The search for the count and the shares among the columns that have no role yet."""

    table: Table
    asked: ReadingOptions
    # The names, with their parts joined.
    names: Column
    numeric: Sequence[Column]
    # The columns that could say what a row holds.
    labels: Sequence[Column]
    # Whether e-mail addresses or the like show that each row is one person.
    is_register: bool
    # Whether the names' own headings show it: "Employee", or "First name" beside "Surname".
    names_people: bool
    # The columns that may belong to other names than these, such as a lone count beside two blocks of names.
    unowned: Collection[Column]

    def roles(self, chosen_count: Column | None) -> dict[str, tuple[Role, str]]:
        """Return the role of the count's column and of each share's, with the reason. Raises a `Question` in doubt."""
        roles: dict[str, tuple[Role, str]] = {}
        found = (chosen_count, CHOSEN) if chosen_count else self._find_count()
        if found:
            count, reason = found
            self._check_one_measure(count)
            roles[count.title] = ("count", reason)
        wide = self._wide(count=next(iter(roles), ""))
        for column in self.numeric:
            if column.title in wide and not shares.is_percent(column.title):
                self._check_one_measure(column)
        roles |= dict.fromkeys(wide, ("share", "a group's part of the bearers"))
        return roles or dict.fromkeys(self._long()[:1], ("share", "each name's rows add up to the whole"))

    def _long(self) -> list[str]:
        """List the columns of percentages in a long table, which has a row for each name and group."""
        if self.asked.shares is not None or self.is_register:
            return []
        percentages = [column.title for column in self.numeric if shares.is_percent(column.title)]
        return [title for title in percentages if shares.is_long(self.table, title, self.table.frame[self.names.title])]

    def _wide(self, count: str) -> list[str]:
        """List the columns of a wide table, which has one for each group."""
        if self.asked.shares is not None or self.is_register:
            return []
        plausible = [c.title for c in self.numeric if not (c.year or c.heading.has("rank", "time", "measure"))]
        return shares.find_share_columns(self.table, [title for title in plausible if title != count], count)

    def _find_count(self) -> tuple[Column, str] | None:
        if self.asked.count is not None:
            return None
        total = next((column for column in self.numeric if column.heading.only("number")), None)
        wide = self._wide(total.title if total else "")
        if total and shares.add_up_to(self.table, wide, total.title):
            return total, "the groups add up to it"
        # A wide table may give each group both as a number and as a percentage.
        groups = set(map(shares.group_of_heading, wide))
        columns = [
            column
            for column in self.numeric
            if shares.group_of_heading(column.title) not in groups and not bearers.says_something_else(column)
        ]
        if clear := [column for column in columns if bearers.says_count(column.repeated_title)]:
            return self._count_among_clear(clear), BY_HEADING
        return None if self.is_register else self._count_among_unclear(columns)

    def _count_among_clear(self, columns: list[Column]) -> Column:
        """Take the one column that is headed as the count, unless it may count something or somebody else."""
        columns = [column for column in columns if column.repeated_title.casefold() == "count"] or columns
        if len(columns) > 1 or self.is_register or columns[0] in self.unowned:
            raise bearers.count_question(self.table.source.label, columns, is_likely=True)
        return columns[0]

    def _count_among_unclear(self, columns: list[Column]) -> tuple[Column, str] | None:
        """Ask about the columns whose headings say nothing, unless the rows themselves say that they are counts."""
        if self.names_people:
            columns = [column for column in columns if column.heading.only("number")]
        for column in bearers.likeliest_first(columns):
            self._check_one_measure(column)
        possible = list(filter(bearers.could_be_counts, columns))
        if len(possible) == 1 and any(map(_labels_all_rows_as_counts, self.labels)):
            return possible[0], "the rows' label says that they hold counts"
        if possible:
            is_likely = not self.names.several_words and not all(map(self._leads_like_an_id, possible))
            raise bearers.count_question(self.table.source.label, possible, is_likely=is_likely)
        return None

    def _leads_like_an_id(self, column: Column) -> bool:
        return column.title == self.table.columns[0] and column.cells.is_unique

    def _check_one_measure(self, figure: Column) -> None:
        file = self.table.source.label
        for condition in self.asked.where:
            label = condition.partition("=")[2]
            if headings.is_statistic(label) and not bearers.says_count(figure.title):
                raise InputError(
                    f"{file}: the rows of {quoted(label)} hold no counts, so {quoted(figure.title)} cannot be added "
                    "up. Choose the rows that count people, or say that there are no counts."
                )
        measures.check_one_measure(figure, self.table.frame[self.names.title], self.labels, self.asked, file)


def _labels_all_rows_as_counts(column: Column) -> bool:
    """Say whether all rows share a label such as "Frequency", which then does the work of a heading."""
    return column.has_one_label and not column.flags and bearers.says_count(column.cells.iloc[0])
