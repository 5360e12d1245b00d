"""Reads wide tables, which have a column of counts or percentages for each group."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.names import group_labels, headings
from piiaudit.inputs.tables import Table, heading_key

_PERCENT = re.compile(r"%|^(percent(age)?|pct|proportion|prop(?!\d)|share|p_)|(percent|pct|share)\W*$", re.IGNORECASE)
_COUNT = re.compile(r"^(count|number|num|n)[\W_]+|[\W_]+(count|n)\W*$", re.IGNORECASE)
# Rounded percentages do not add up exactly.
_SLACK = 0.03


def is_percent(heading: str) -> bool:
    """Say whether a heading announces percentages or shares."""
    return _PERCENT.search(heading) is not None


def group_of_heading(heading: str) -> str:
    """Return the group that a column stands for: pctblack, % Black and n_black are all Black."""
    bare = _COUNT.sub("", _PERCENT.sub("", heading)).strip(" _-.:()") or heading
    words = headings.parse(bare)
    sex = words.sex if words.only(*headings.SEXES, "count", "number", "bearers") else headings.sex_of(bare)
    return group_labels.as_race(bare) or sex or bare


def find_share_columns(table: Table, numeric: list[str], count: str) -> list[str]:
    """Pick those of the numeric columns that split a name's bearers into groups."""
    # Where a table gives both counts and percentages, one of them is enough.
    by_label = {group_of_heading(column): column for column in sorted(numeric, key=is_percent)}
    others, genders = split([column for column in numeric if column in by_label.values()])
    if len(genders) == 1 and not is_percent(genders[0]):
        genders = []
    if len(others) < 2 or not add_up_to(table, others, count, wholes=(1, 100)):
        others = _marked_as_groups(others)
    return others + genders


def add_up_to(table: Table, columns: list[str], count: str, wholes: Sequence[int] = ()) -> bool:
    """Say whether these columns add up, in every row, to the column `count` or to one of the `wholes`."""
    if not columns:
        return False
    try:
        sums = _values(table, columns, "share").sum(axis=1)
        if any(np.allclose(sums, whole, rtol=_SLACK) for whole in wholes):
            return True
        return bool(count) and np.allclose(_values(table, columns, "count").sum(axis=1), table.numbers(count, "count"))
    except InputError:
        return False


def _marked_as_groups(columns: list[str]) -> list[str]:
    """Keep the columns that name a race or a group's percentage, if there are several, and those for the rest."""
    groups = {column: group_of_heading(column) for column in columns}
    marked = [c for c, group in groups.items() if group_labels.as_race(group) or (is_percent(c) and group != c)]
    if len(marked) < 2:
        return []
    return [c for c, group in groups.items() if c in marked or heading_key(group) in ("other", "unknown")]


def is_long(table: Table, column: str, names: pd.Series) -> bool:
    """Say whether a column spreads each name over several rows, which add up to the whole."""
    if group_of_heading(column) in ("F", "M") or names.is_unique:
        return False
    sums = table.numbers(column, "share").groupby(names.to_numpy()).sum()
    return any(np.allclose(sums, whole, rtol=_SLACK) for whole in (1, 100))


def read(table: Table, columns: Sequence[str], count: pd.Series | None) -> tuple[pd.DataFrame, pd.Series | None]:
    """Read each row's shares from 0 to 1 under the groups' labels, and its bearers if the columns hold counts."""
    labels = [group_of_heading(column) for column in columns]
    if len(set(labels)) < len(labels):
        shown = abridged_list([quoted(column) for column in columns if labels.count(group_of_heading(column)) > 1])
        raise InputError(f"{table.source.label}: columns {shown} are about the same group. Use only one for each.")
    values = _values(table, columns, "share")
    whole = _whole(table, columns, values)
    if whole is None:
        bearers = _values(table, columns, "count").set_axis(labels, axis=1)
        total = bearers.sum(axis=1)
        # Bearers in groups that have no column still count against the threshold.
        divisor = total if count is None else np.fmax(total, count)
        return bearers.div(divisor, axis=0).fillna(0.0), total
    shares = values.set_axis(labels, axis=1) / whole
    over = shares.sum(axis=1) > 1 + _SLACK
    if over.any():
        percent = shares.sum(axis=1)[over]
        raise table.error(percent.index[0], f"the groups add up to {percent.iloc[0]:.0%}. Correct the percentages.")
    if labels in (["F"], ["M"]):
        shares["M" if labels == ["F"] else "F"] = 1 - shares[labels[0]]
    return shares.fillna(0.0), None


def by_name(shares: pd.DataFrame, names: pd.Series, bearers: pd.Series | None) -> pd.DataFrame:
    """Pool the rows of each name, weighing each row by its number of bearers."""
    weights = np.ones(len(shares)) if bearers is None else bearers.where(bearers > 0, 1).to_numpy()
    keys = names.to_numpy()
    pooled = shares.mul(weights, axis=0).groupby(keys, sort=False).sum()
    return pooled.div(pd.Series(weights).groupby(keys, sort=False).sum(), axis=0)


def split(columns: Sequence[str]) -> tuple[list[str], list[str]]:
    """Separate the columns of the main grouping from those of gender."""
    genders = [column for column in columns if group_of_heading(column) in ("F", "M")]
    return [column for column in columns if column not in genders], genders


def _values(table: Table, columns: Sequence[str], kind: Literal["count", "share"]) -> pd.DataFrame:
    return pd.DataFrame(
        {column: table.numbers(column, kind).to_numpy() for column in columns},
        index=table.frame.index,
    )


def _whole(table: Table, columns: Sequence[str], values: pd.DataFrame) -> float | None:
    """Return what all of a name's bearers come to in these columns: 1, 100, or None if they hold counts."""
    signed = table.frame[list(columns)].apply(lambda cells: cells.str.endswith(("%", "％")))
    if signed.any(axis=None):
        bare = (~signed & (values > 0)).any(axis=1)
        if bare.any():
            raise table.error(bare.index[bare][0], "a number has no % sign, while others have one. Add it.")
        return 1
    sums = values.sum(axis=1)
    usual = sums[sums > 0].median()
    if all(map(is_percent, columns)):
        return 1 if values.max(axis=None) <= 1 or (len(columns) > 1 and usual <= 1 + _SLACK) else 100
    if sums.max() <= 1 + _SLACK and (values % 1 > 0).any(axis=None):
        return 1
    return 100 if abs(usual - 100) <= 100 * _SLACK and sums.max() <= 100 * (1 + _SLACK) else None
