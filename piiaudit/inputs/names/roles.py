"""Gives each column its role, with the reason: the user's choice where there is one, and else the evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from piiaudit.inputs.names import blocks, groupings, headings, measures, people, personal_columns
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.figures import FigureSearch
from piiaudit.inputs.names.part_columns import PartColumns, find_part_columns
from piiaudit.inputs.names.reading import NameReading, Role
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import BY_HEADING, CHOSEN, ColumnReading
from piiaudit.inputs.tables import Table

_OTHER_BLOCK = "belongs with other names"


@dataclass(frozen=True)
class Roles:
    """The role of every column in a table of names."""

    # The columns that make the name, in order.
    name: tuple[str, ...]
    columns: tuple[ColumnReading, ...]
    # Whether a row stands for a person.
    people: bool = False
    # In the user's order, if there is one: sampling balances the first.
    groups: tuple[str, ...] = ()
    parts: PartColumns = field(default_factory=PartColumns)

    def having(self, role: Role) -> list[str]:
        """List the headings of the columns that have a role."""
        return [column.heading for column in self.columns if column.role == role]


def assign(table: Table, asked: ReadingOptions) -> Roles:
    """Give every column of a table its role. Raises a `Question` where two readings are plausible."""
    return _Assignment(table, asked).finish()


def as_read_before(asked: ReadingOptions | None, reading: NameReading | None) -> ReadingOptions | None:
    """Return the choices that read an audit's file again as the audit read it, even if that was by a guess.

    A built-in set has no `reading`, and its choices stay as they are.
    """
    if reading is None:
        return asked
    asked = asked or ReadingOptions()
    settled = {
        "count": next(iter(reading.having("count")), ""),
        "shares": tuple(reading.having("share")),
        "picked": tuple(dict.fromkeys((*(asked.picked or ()), *reading.having("group")))),
    }
    return asked.model_copy(update=settled)


class _Assignment:
    """Hands out the roles step by step. Each step looks only at the columns that are still free."""

    def __init__(self, table: Table, asked: ReadingOptions) -> None:
        self.table = table
        self.asked = asked
        self.columns = {title: Column(title, table.frame[title]) for title in table.columns}
        self.roles: dict[str, tuple[Role, str]] = {}

    def finish(self) -> Roles:
        self._assign_chosen()
        name = self._assign_name()
        names = _joined_column(name)
        twins = blocks.own_twins(list(self.columns.values()), name[0])
        other_names = [column.title for column in self._free() if blocks.are_twins(column, name[0])]
        for title in (*twins, *other_names):
            self.roles.setdefault(title, ("ignored", _OTHER_BLOCK))
        parts = find_part_columns(name, self._free())
        self._assign_weight()
        personal_data = {column: personal_columns.personal_data_in(column, names) for column in self._free()}
        is_register = any(_shows_a_person(column, what) for column, what in personal_data.items() if what)
        is_counted = self._assign_figures(names, twins, is_register)

        for title in parts.headings:
            self.roles.setdefault(title, ("ignored", "only shows where the first name or the surname is in the name"))
        name_titles = [column.title for column in name]
        self._assign_groups(personal_data, is_added_up=is_counted and self.table.frame.duplicated(name_titles).any())
        order = dict.fromkeys((*map(self.table.require, self.asked.groups or ()), *self.columns))
        return Roles(
            name=tuple(name_titles),
            columns=tuple(
                ColumnReading(heading=title, role=self.roles[title][0], reason=self.roles[title][1])
                for title in self.columns
            ),
            people=not is_counted and (is_register or names.several_words),
            groups=tuple(title for title in order if self.roles[title][0] == "group"),
            parts=parts,
        )

    def _free(self) -> list[Column]:
        return [column for title, column in self.columns.items() if title not in self.roles]

    def _having(self, *roles: Role) -> list[Column]:
        return [self.columns[title] for title, (role, _) in self.roles.items() if role in roles]

    def _assign_chosen(self) -> None:
        asked = self.asked
        count = "" if asked.count == "none" and not self.table.find("none") else asked.count
        given: dict[Role, Iterable[str] | None] = {
            "ignored": asked.ignored,
            "group": asked.groups,
            "share": asked.shares,
            "count": [count] if count else None,
        }
        self.roles = {title: ("group", CHOSEN) for title in map(self._find_picked, asked.picked or ()) if title}
        for role, titles in given.items():
            self.roles |= dict.fromkeys(map(self.table.require, titles or ()), (role, CHOSEN))

    def _find_picked(self, wanted: str) -> str | None:
        """Find a picked column. "gender" finds the codes under "sexe", as it would find labels there."""
        meanings = [meaning for meaning in ("race", "gender") if headings.parse(wanted).only(meaning)]
        alike = [column for column in self.columns.values() if column.heading.has(*meanings)]
        coded = alike[0].title if alike and all(column.numeric for column in alike) else None
        return self.table.find(wanted) or coded

    def _assign_name(self) -> list[Column]:
        asked = self.asked
        last = _joined(self.table, asked.last_name) if asked.last_name else []
        if asked.name:
            name, reason = _joined(self.table, asked.name), CHOSEN
        else:
            found = people.find_names([c for c in self._free() if c.title not in last], self.table.source.label)
            name, reason = [column.title for column in found.parts], found.reason
        name = list(dict.fromkeys(name if asked.last_name is None else [name[0], *last]))
        for title in name[1:]:
            self.roles[title] = ("part", CHOSEN if asked.name or last else "the same person's, by its heading")
        self.roles[name[0]] = ("name", reason)
        return [self.columns[title] for title in name]

    def _assign_weight(self) -> None:
        weight = self.table.find("weight")
        if weight and weight not in self.roles and _are_draws(self.columns[weight], list(self.columns)):
            self.roles[weight] = ("weight", BY_HEADING)

    def _assign_figures(self, names: Column, twins: dict[str, str], is_register: bool) -> bool:
        """Assign the count and the shares, and say whether there are any."""
        count = next(iter(self._having("count")), None)
        if count and count.title in twins:
            self.roles[count.title] = ("ignored", _OTHER_BLOCK)
            count = self.columns[twins[count.title]]
        numeric = [column for column in self._free() if column.numeric and not column.heading.has("identifier")]
        # Numbers can be the codes of measures.
        others = self._free() + self._having("group", "ignored")
        labels = [column for column in others if not column.numeric or measures.is_headed_as_measures(column)]
        name = self._having("name", "part")
        has_blocks = any(blocks.are_twins(names, column) for column in self.columns.values() if column not in name)
        search = FigureSearch(
            self.table,
            self.asked,
            names,
            numeric,
            labels,
            is_register=is_register,
            names_people=len(name) > 1 or (names.several_words and names.heading.has("person")),
            unowned=[column for column in numeric if has_blocks and column.title not in twins.values()],
        )
        self.roles |= search.roles(count)
        return bool(self._having("count", "share"))

    def _assign_groups(self, personal_data: dict[Column, str | None], is_added_up: bool) -> None:
        numeric = [column for column in self._free() if column.numeric]
        for column in self._free():
            reason = f"holds {personal_data[column]}" if personal_data[column] else groupings.reason_to_ignore(column)
            if is_added_up and column.heading.has("time") and not column.heading.has("race", "gender"):
                reason = "counts are added up over time"
            if not reason and self.asked.where and column.has_one_label and not column.labels:
                reason = "the same in all the chosen rows"
            if reason or self.asked.groups is not None:
                self.roles[column.title] = ("ignored", reason or CHOSEN)
            elif column.heading.has("race", "gender", "group"):
                self.roles[column.title] = ("group", BY_HEADING)
            else:
                self.roles[column.title] = ("group", "a few different labels")
        groupings.check_coded_groups(numeric, self._having("group"), self.asked, self.table.source.label)


def _joined_column(parts: list[Column]) -> Column:
    """Join a sample of the names' parts, under the first one's heading."""
    if len(parts) == 1:
        return parts[0]
    rows = zip(*(part.rows for part in parts), strict=True)
    return Column(parts[0].title, pd.Series([" ".join(row).strip() for row in rows], dtype=str))


def _shows_a_person(column: Column, personal_data: str) -> bool:
    """Say whether a column of personal data shows that each row is one person.

    Not all do: a table of names may give each in two spellings, and "Customers" may say how many bear it.
    """
    if column.numeric and column.heading.only("person") and "#" not in column.title:
        return False
    is_unnamed_id = personal_data == "personal numbers or dates" and column.unnamed and not column.numeric
    return column.heading.has("identifier", "other", "person") or personal_data == "e-mail addresses" or is_unnamed_id


def _joined(table: Table, text: str) -> list[str]:
    """Find the columns of "First+Last". A heading may hold a plus sign of its own."""
    if text not in table.columns:
        for cut in (place for place, character in enumerate(text) if character == "+"):
            if first := table.find(text[:cut].strip()):
                return [first, *_joined(table, text[cut + 1 :].strip())]
    return [table.require(text)]


def _are_draws(column: Column, titles: list[str]) -> bool:
    """Say whether a "weight" is a name's number of draws, as `piiaudit names` prints it. Nobody's body weighs 1."""
    whole = column.cells.str.fullmatch(r"[1-9][0-9]{0,8}(\.0)?").all()
    printed = titles[0] == "name" and titles[-2:] == ["count", column.title]
    return bool(whole) and (printed or not {"1", "1.0"}.isdisjoint(column.values))
