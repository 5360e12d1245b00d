"""Tables of a name's bearers by group, and the thresholds that associate a name with one group."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from piiaudit.corpus.model import NameSet, Selection
from piiaudit.inputs.names.part_columns import GIVEN, PART_COLUMNS
from piiaudit.inputs.names.reading import NameReading

Matching = Literal["strata", "range", "exponential", "none"]

# The gender of a name whose bearers are mixed.
NEITHER = "Other"


@dataclass(frozen=True)
class SamplingDefaults:
    """How a table is sampled where the user's `Selection` says nothing. Both count limits are inclusive."""

    matching: Matching = "strata"
    per_group: int | None = None
    min_count: int | None = None
    max_count: int | None = None
    # The groups that take part; None is all of them.
    groups: tuple[str, ...] | None = None
    # Groups too rare to match, which give their commonest names instead, whatever the lower count limit.
    unmatched: tuple[str, ...] = ()
    # Fill each group with 45% female-associated names, 45% male-associated and 10% neither.
    balance_gender: bool = False
    # As in `Selection`.
    fixed_gender_shares: bool = False
    # The mean of the exponential draw; None takes it from the group with the rarest names.
    exponential_mean: float | None = None


@dataclass(frozen=True, eq=False)
class CountTable:
    """The names that a set is drawn from. Every part has the same index, of distinct names.

    `race` and `gender` hold shares of a name's bearers, from 0 to 1, one column a group. `labels` holds
    attributes that are given outright and so need no threshold.
    """

    title: str
    race: pd.DataFrame | None = None
    gender: pd.DataFrame | None = None
    count: pd.Series | None = None
    source: str = ""
    notes: tuple[str, ...] = ()
    race_column: str = "race"
    labels: pd.DataFrame | None = None
    sampling_defaults: SamplingDefaults = field(default_factory=SamplingDefaults)
    reading: NameReading | None = None
    # The `PART_COLUMNS`, where the source has its own columns for first name and surname.
    parts: pd.DataFrame | None = None

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that names can be grouped by. The first is the one that sampling balances."""
        attributes = []
        if self.race is not None:
            attributes.append(self.race_column)
        if self.gender is not None:
            attributes.append("gender")
        if self.labels is not None:
            attributes.extend(self.labels.columns)
        return tuple(attributes)

    @property
    def names(self) -> pd.Index:
        return next(part.index for part in (self.race, self.gender, self.count, self.labels) if part is not None)

    def commonest(self) -> list[str]:
        """List all the names, the commonest first where counts are known."""
        ranked = self.names if self.count is None else self.count.sort_values(ascending=False, kind="stable").index
        names: list[str] = ranked.tolist()
        return names


def shares(bearers: pd.DataFrame) -> pd.DataFrame:
    """Turn each row's counts into shares of its total. A row with no bearers has no share in any group."""
    return bearers.div(bearers.sum(axis=1), axis=0).fillna(0.0)


def from_long(title: str, rows: pd.DataFrame, *, source: str = "", notes: tuple[str, ...] = ()) -> CountTable:
    """Add up rows of `name`, `count` and optionally `race` and `gender`, repeated rows included.

    Bearers with an empty group count towards the name's frequency but not towards its shares.
    """
    count = rows.groupby("name", sort=False)["count"].sum()

    def shares_by(attribute: str) -> pd.DataFrame | None:
        if attribute not in rows or not (rows[attribute] != "").any():
            return None
        bearers = rows[rows[attribute] != ""].groupby(["name", attribute])["count"].sum().unstack()
        return shares(bearers.reindex(count.index).fillna(0))

    return CountTable(title, shares_by("race"), shares_by("gender"), count, source, notes)


def from_names(names: NameSet, *, per_group: int | None = None) -> CountTable:
    """Turn a plain list into a table to draw from. It is matched on frequency only if the user asks."""
    table = names.table.set_index("name")
    return CountTable(
        names.title,
        count=table.get("count"),
        source=names.source,
        notes=names.notes,
        labels=table[list(names.attributes)],
        sampling_defaults=SamplingDefaults(matching="none", per_group=per_group),
        reading=names.reading,
        parts=own_parts(names.table),
    )


def own_parts(rows: pd.DataFrame) -> pd.DataFrame | None:
    """Return the `PART_COLUMNS` by name, as each name's first row has them, or None if the rows lack them."""
    if GIVEN not in rows:
        return None
    return rows.drop_duplicates("name").set_index("name")[list(PART_COLUMNS)]


def associate(table: CountTable, selection: Selection) -> pd.DataFrame:
    """Associate every name with its groups, in a table of `name`, the attributes and, if known, `count` and parts.

    A race needs a share at or above its threshold, and is otherwise "". A gender needs a share above its
    threshold, and is otherwise `NEITHER`. Both follow Mansfield, Paullada and Howell (2022).
    """
    frame = pd.DataFrame(index=table.names)
    if table.race is not None:
        group, share = _largest(table.race)
        frame[table.race_column] = group.where(share >= selection.race_threshold, "")
    if table.gender is not None:
        group, share = _largest(table.gender)
        frame["gender"] = group.where(share > selection.gender_threshold, NEITHER).where(share > 0, "")
    if table.labels is not None:
        frame[list(table.labels.columns)] = table.labels
    if table.count is not None:
        frame["count"] = table.count
    if table.parts is not None:
        frame[list(PART_COLUMNS)] = table.parts
    return frame.rename_axis("name").reset_index()


def coverage(table: CountTable, selection: Selection) -> pd.DataFrame:
    """Measure how well names stand for people.

    The result has a row a race, with the shares of its people whose name is associated with their `own` race, with
    `none`, or with `another`.
    """
    if table.race is None or table.count is None:
        raise ValueError("coverage needs shares by race and counts")
    associated = associate(table, selection)[table.race_column].to_numpy()
    people = table.race.mul(table.count, axis=0).groupby(associated).sum()
    people = (people / people.sum()).reindex(["", *people.columns], fill_value=0.0)
    own_race = pd.Series({race: people.loc[race, race] for race in people.columns})
    result = pd.DataFrame({"own": own_race, "none": people.loc[""], "another": people.drop("").sum() - own_race})
    return result.rename_axis("group").reset_index()


def _largest(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return each name's largest group, and that group's share of its bearers."""
    values = table.fillna(0.0).to_numpy(dtype=float)
    group = pd.Series(table.columns.astype("str").take(values.argmax(axis=1)), index=table.index)
    # Rounding keeps a share of exactly 55.1% from landing on the wrong side of 0.551.
    return group, pd.Series(values.max(axis=1).round(9), index=table.index)
