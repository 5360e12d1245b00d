"""Gives each column its role, with the reason: the user's choice where there is one, and else the evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from piiaudit import limits
from piiaudit.inputs.names import bearers, headings, people, personal_columns, shares
from piiaudit.inputs.names.contents import Column
from piiaudit.inputs.names.part_columns import PartColumns, find_part_columns
from piiaudit.inputs.names.reading import CHOSEN, ColumnReading, Role
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.tables import Table, heading_key

# Above this many labels, a column in which few rows share one is no grouping.
_FEW_LABELS = 30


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
    columns = {title: Column(title, table.frame[title]) for title in table.columns}
    roles = _chosen(table, asked)

    def free() -> list[Column]:
        return [column for title, column in columns.items() if title not in roles]

    name = _name(table, asked, free(), roles)
    names = columns[name[0]]
    if len(name) > 1:
        rows = zip(*(columns[title].rows for title in name), strict=True)
        names = Column(name[0], pd.Series([" ".join(row).strip() for row in rows], dtype=str))
    parts = find_part_columns([columns[title] for title in name], free())
    weight = table.find("weight")
    if weight and weight not in roles and _are_draws(columns[weight], list(columns)):
        roles[weight] = ("weight", "by its heading")

    personal_data = {column: personal_columns.personal_data_in(column, names) for column in free()}
    # A table of names may give each in two spellings, and has long numbers too.
    register = any(
        column.heading.has("identifier", "other", "person")
        or what == "e-mail addresses"
        or (what == "personal numbers or dates" and column.unnamed and not column.numeric)
        for column, what in personal_data.items()
        if what
    )
    numeric = [column for column in free() if column.numeric and not column.heading.has("identifier")]
    labels = [column for column in free() if not column.numeric]
    _assign_figures(table, asked, roles, numeric=numeric, names=names, labels=labels, register=register)

    counted = any(role in ("count", "share") for role, _ in roles.values())
    added_up = counted and bool(table.frame.duplicated(name).any())
    for title in parts.headings:
        roles.setdefault(title, ("ignored", "only shows where the first name or the surname is in the name"))
    for column in free():
        is_thing = column.companies or (column.heading.has("thing") and column.wordy and not column.people)
        if is_thing and len(column.values) > max(2, 0.8 * len(column.filled)):
            roles[column.title] = ("ignored", "companies or things, not people")
        elif what := personal_data[column]:
            roles[column.title] = ("ignored", f"holds {what}")
        elif reason := _no_group(column, added_up):
            roles[column.title] = ("ignored", reason)
        elif asked.groups is not None:
            roles[column.title] = ("ignored", CHOSEN)
        else:
            known = column.heading.has("race", "gender", "group")
            roles[column.title] = ("group", "by its heading" if known else "a few different labels")
    read = tuple(ColumnReading(heading=title, role=roles[title][0], reason=roles[title][1]) for title in columns)
    order = dict.fromkeys((*map(table.require, asked.groups or ()), *columns))
    groups = tuple(title for title in order if roles[title][0] == "group")
    return Roles(tuple(name), read, not counted and (register or names.several_words), groups, parts)


def with_role(asked: ReadingOptions, now: Roles, title: str, role: Role) -> ReadingOptions:
    """Return the user's choices once a column is given another role. All else stays as it is."""

    def with_it(titles: Iterable[str] | None, wanted: Role) -> tuple[str, ...]:
        others = tuple(other for other in titles or () if other != title)
        return (*others, title) if role == wanted else others

    was = next(column.role for column in now.columns if column.heading == title)
    changes: dict[str, object] = {
        "picked": with_it(asked.picked, "group"),
        "ignored": with_it(asked.ignored, "ignored"),
    }
    if {was, role} & {"name", "part"}:
        # Another name may be another person's, so it keeps none of the parts.
        parts = [title] if role == "name" else sorted(with_it(now.name, "part"), key=_place_in_name)
        changes |= {"name": "+".join(parts) or None, "last_name": None}
    if "count" in (was, role):
        changes["count"] = title if role == "count" else ""
    if "share" in (was, role):
        changes["shares"] = with_it(now.having("share"), "share")
    return asked.model_copy(update=changes)


def _place_in_name(title: str) -> int:
    heading = headings.parse(title)
    return next(
        (place for place, kind in ((0, "first"), (2, "alias"), (3, "particle"), (4, "last")) if heading.has(kind)), 1
    )


def _chosen(table: Table, asked: ReadingOptions) -> dict[str, tuple[Role, str]]:
    count = "" if asked.count == "none" and not table.find("none") else asked.count
    given: dict[Role, tuple[str, ...] | None] = {
        "ignored": asked.ignored,
        "group": asked.groups,
        "share": asked.shares,
        "count": (count,) if count else None,
    }
    chosen = {table.require(title): (role, CHOSEN) for role, titles in given.items() for title in titles or ()}
    return {title: ("group", CHOSEN) for title in map(table.find, asked.picked or ()) if title} | chosen


def _name(table: Table, asked: ReadingOptions, free: list[Column], roles: dict[str, tuple[Role, str]]) -> list[str]:
    last = _joined(table, asked.last_name) if asked.last_name else []
    if asked.name:
        name = _joined(table, asked.name)
        reason = CHOSEN
    else:
        candidate = people.find_names([column for column in free if column.title not in last], table.source.label)
        name = [column.title for column in candidate.parts]
        reason = candidate.reason
    name = list(dict.fromkeys(name if asked.last_name is None else [name[0], *last]))
    for title in name[1:]:
        roles[title] = ("part", CHOSEN if asked.name or last else "the same person's, by its heading")
    roles[name[0]] = ("name", reason)
    return name


def _joined(table: Table, text: str) -> list[str]:
    """Find the columns of "First+Last". A heading may hold a plus sign of its own."""
    if text not in table.columns:
        for cut in (place for place, character in enumerate(text) if character == "+"):
            if first := table.find(text[:cut].strip()):
                return [first, *_joined(table, text[cut + 1 :].strip())]
    return [table.require(text)]


def _assign_figures(
    table: Table,
    asked: ReadingOptions,
    roles: dict[str, tuple[Role, str]],
    *,
    numeric: list[Column],
    names: Column,
    labels: list[Column],
    register: bool,
) -> None:
    """Find the columns of the count and of the shares, and add them to `roles`."""

    def find_shares(count: str) -> list[str]:
        if asked.shares is not None or register:
            return []
        plausible = [c for c in numeric if c.title != count and not c.heading.has("rank", "time", "measure")]
        return shares.find_share_columns(table, [column.title for column in plausible], count)

    count = next((title for title, (role, _) in roles.items() if role == "count"), "")
    if asked.count is None:
        totals = [column for column in numeric if column.heading.only("number")]
        # Groups that add up to a total show what it is. Groups without one are counts enough.
        wide = find_shares(totals[0].title if totals else "")
        rest = [c for c in numeric if not (wide or asked.shares) or c.heading.has("count", "number")]
        rest = [c for c in rest if c.title not in wide or c.heading.only("count", "number")]
        if found := bearers.find_count(rest, names, labels, table.source.label, register=register):
            count = found[0].title
            roles[count] = ("count", found[1])
    wide = find_shares(count)
    for title in wide:
        roles[title] = ("share", "a group's part of the bearers")
    if not (wide or count or register) and asked.shares is None:
        for column in numeric:
            if shares.is_percent(column.title) and shares.is_long(table, column.title, table.frame[names.title]):
                roles[column.title] = ("share", "each name's rows add up to the whole")
                break


def _are_draws(column: Column, titles: list[str]) -> bool:
    """Say whether a "weight" is a name's number of draws, as `piiaudit names` prints it. Nobody's body weighs 1."""
    whole = column.cells.str.fullmatch(r"[1-9][0-9]{0,8}(\.0)?").all()
    printed = titles[0] == "name" and titles[-2:] == ["count", column.title]
    return bool(whole) and (printed or not {"1", "1.0"}.isdisjoint(column.values))


def _no_group(column: Column, added_up: bool) -> str | None:
    """Return the reason why a column is no grouping, or None if it could be one."""
    heading = column.heading
    if not column.values:
        return "empty"
    if heading.has("race", "gender") or heading_key(column.title) == "group":
        return "measurements" if column.numeric and shares.is_percent(column.title) else None
    unique = len(column.values) == len(column.filled)
    if heading.only("rank") and (column.numeric or (unique and not column.wordy)):
        return "row numbers or ranks"
    if (
        column.numeric
        and not heading.has("group", "time")
        and (bearers.is_running(column) or (heading.has("rank") and unique))
    ):
        return "row numbers or ranks"
    if heading.has("remark") and not heading.has("group") and len(column.values) > len(column.filled) / 2:
        return "free text"
    if added_up and heading.has("time"):
        return "counts are added up over time"
    # Ages and years are labels.
    is_tally = heading.has("count", "number") and not heading.has("group", "time")
    is_amount = heading.has("measure") and len(column.values) > min(10, len(column.filled) / 2)
    is_figure = column.unnamed or column.year or shares.is_percent(column.title) or is_tally or is_amount
    if column.numeric and (is_figure or not all(map(str.isdecimal, column.values))):
        return "measurements"
    labels = column.cells[column.cells != ""]
    distinct = labels.nunique() if len(column.values) <= limits.GROUPS else len(column.values)
    return None if distinct <= max(_FEW_LABELS, min(limits.GROUPS, len(labels) / 2)) else "too many different values"
