"""A user's file of names: a plain list, or a long or wide table of bearers by group."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from piiaudit.corpus import counts, people, sampling
from piiaudit.corpus.counts import CountTable, SamplingDefaults
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.inputs.files import counted, quoted, some
from piiaudit.inputs.names import extracts, group_labels, headings
from piiaudit.inputs.names import shares as share_columns
from piiaudit.inputs.names.columns import Columns
from piiaudit.inputs.names.layout import read_name_sheets
from piiaudit.inputs.names.rows import Rows, find_attribute, is_gender, is_race, own_first, rows_from
from piiaudit.inputs.tables import Table

__all__ = [
    "Columns",
    "Rows",
    "by_name",
    "by_person",
    "find_attribute",
    "read_names",
    "read_rows",
    "read_source",
    "rows_from",
]

# The share of rows that need a count before thresholds can be trusted.
_COUNTED_ROWS = 0.9


def read_names(
    path: Path | str,
    columns: Columns | None = None,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
) -> NameSet:
    source = read_source(path, columns)
    if isinstance(source, NameSet):
        return sampling.subsample(source, selection)
    names = sampling.draw(source, selection)
    if source.race is not None and (mixed := (counts.associate(source, selection)[source.race_column] == "").sum()):
        note = f"Left out {counted(mixed, 'name')} with under {selection.race_threshold:.0%} of bearers in any group."
        names = replace(names, notes=(*names.notes, note))
    if selection.matching is None and source.count is not None:
        note = "The groups are not matched on frequency, so a gap may be only a gap in how common their names are."
        names = replace(names, notes=(*names.notes, note))
    return names


def read_source(path: Path | str, columns: Columns | None = None) -> CountTable | NameSet:
    """Everything in the file, before thresholds and sampling."""
    return by_name(read_rows(path, columns))


def read_rows(path: Path | str, columns: Columns | None = None) -> Rows:
    if extracts.is_extract(path):
        return extracts.load(path)
    columns = columns or Columns()
    return rows_from(read_name_sheets(path, columns.encoding), columns)


def by_name(read: Rows) -> CountTable | NameSet:
    """Each name once."""
    title, source, table = read.title, read.source, read.table
    rows, attributes, notes = read.frame.copy(), list(read.attributes), list(read.notes)
    long = len(read.shares) == 1 and share_columns.is_long(table, read.shares[0], rows["name"])
    if read.shares and not long:
        pool = _from_wide(table, read.shares, rows, attributes, notes)
    elif (bearers := _bearers(read, notes)) is not None:
        pool = _from_long(rows.assign(count=bearers), attributes, notes)
        pool = pool if "count" in rows else replace(pool, count=None)
    else:
        listed = _one_row_a_name(rows, attributes, notes)
        return NameSet(title, listed, tuple(attributes), source, tuple(notes), reading=read.reading)
    # Matching can drop most of a file, so it is preselected only in the app, which shows who is left out.
    return replace(
        pool, title=title, source=source, notes=tuple(notes), recipe=SamplingDefaults("none"), reading=read.reading
    )


def by_person(read: Rows) -> people.People:
    """Everyone in the file: a person for each row, or as many as it counts."""
    if read.shares and isinstance(pool := by_name(read), CountTable):
        return people.from_counts(pool)
    notes, names = list(read.notes), read.frame["name"]
    if read.reading.people and (again := [name for name in names[names.duplicated()].unique() if " " in name]):
        notes.append(
            f"On more than one row: {counted(len(again), 'full name')} ({some(list(map(quoted, again)), 3)}). "
            "Each row counts as a person. If a person has a row for each dependant or order, delete the repeats."
        )
    found = people.from_rows(read.title, read.frame, read.attributes, read.source, notes)
    return replace(found, reading=read.reading)


def _conflicts(rows: pd.DataFrame, attribute: str) -> pd.DataFrame:
    """The distinct pairs of name and label, for the names that have more than one label."""
    pairs = rows.loc[rows[attribute] != "", ["name", attribute]].drop_duplicates()
    return pairs[pairs["name"].duplicated(keep=False)]


def _one_row_a_name(rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> pd.DataFrame:
    repeated = rows["name"][rows["name"].duplicated()].unique().tolist()
    result = rows.drop_duplicates("name").reset_index(drop=True)
    if repeated:
        added = ", with its counts added up" if "count" in rows else ""
        notes.append(
            f"Duplicates: {counted(len(repeated), 'name')} on more than one row "
            f"({some(list(map(quoted, repeated)))}). Each is used once{added}."
        )
    for attribute in attributes if repeated else ():
        conflicts = _conflicts(rows, attribute)
        labelled = rows[(rows[attribute] != "") & ~rows["name"].isin(conflicts["name"])].drop_duplicates("name")
        result[attribute] = labelled.set_index("name")[attribute].reindex(result["name"], fill_value="").array
        if names := conflicts["name"].unique().tolist():
            labels = some(list(map(quoted, conflicts[attribute][conflicts["name"] == names[0]])), 3)
            notes.append(
                f"In more than one group under {quoted(attribute)}, and so counted in none of them: "
                f"{some([f'{quoted(names[0])} ({labels})', *map(quoted, names[1:])])}."
            )
    if "count" in rows and repeated:
        counts = rows.groupby("name")["count"]
        result["count"] = result["name"].map(counts.sum().where(counts.count() == counts.size()))
    return result


def _bearers(read: Rows, notes: list[str]) -> pd.Series | None:
    """For a long table, which spreads a name over groups, how many bearers or what share each row stands for."""
    table, rows = read.table, read.frame
    if not ("count" in rows or read.shares) or all(_conflicts(rows, by).empty for by in read.attributes):
        return None
    if "count" in rows:
        missing = rows["count"].isna()
        if missing.mean() > 1 - _COUNTED_ROWS:
            notes.append(f"{counted(missing.sum(), 'row')} without a count: too many to weigh groups by bearers.")
            return None
        if missing.any():
            shown = some([str(row) for row in table.frame.index[missing]])
            notes.append(f"A missing count is taken as 0: row {shown}.")
        return rows["count"].fillna(0)
    return pd.Series(table.numbers(read.shares[0], "share").fillna(0).to_numpy())


def _from_long(rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> CountTable:
    gender = next(filter(is_gender, own_first(attributes)), None)
    others = [attribute for attribute in attributes if attribute != gender]
    main = next(filter(is_race, own_first(others)), None) or next(
        (a for a in others if not _conflicts(rows, a).empty), None
    )
    long = rows[["name", "count"]].copy()
    for role, attribute in (("race", main), ("gender", gender)):
        if attribute:
            found = rows[attribute].unique()
            standard = group_labels.as_race if role == "race" else headings.sexes(found, attribute).get
            labels = {label: standard(label) or label for label in found}
            long[role] = rows[attribute].map(labels)
            if changed := [f"{quoted(old)} as {new}" for old, new in labels.items() if old != new]:
                notes.append(f"In {quoted(attribute)}, labels were read as built-in groups: {some(changed, 8)}.")
    spread = pd.concat([_conflicts(rows, attribute)["name"] for attribute in attributes]).unique().tolist()
    notes.append(
        f"Counts were added up by name. {counted(len(spread), 'name')} in more than one group "
        f"({some(list(map(quoted, spread)), 3)}): the thresholds decide where each belongs."
    )
    pool = counts.from_long("", long)
    # Any further grouping takes the label that the usual threshold gives.
    labels_by_name = {
        attribute: counts.associate(
            counts.from_long("", rows[["name", "count"]].assign(race=rows[attribute])), Selection()
        ).set_index("name")["race"]
        for attribute in others
        if attribute != main and (rows[attribute] != "").any()
    }
    return replace(
        pool,
        race_column="race" if not main or is_race(main) else main,
        labels=pd.DataFrame(labels_by_name).reindex(pool.names) if labels_by_name else None,
    )


def _from_wide(
    table: Table, columns: tuple[str, ...], rows: pd.DataFrame, attributes: list[str], notes: list[str]
) -> CountTable:
    count = rows["count"].set_axis(table.frame.index) if "count" in rows else None
    parts: list[pd.DataFrame | None] = []
    for part in share_columns.split(columns):
        if not part:
            parts.append(None)
            continue
        shares, bearers = share_columns.read(table, part, count)
        if bearers is not None and "count" not in rows:
            rows["count"] = bearers.to_numpy()
        parts.append(share_columns.by_name(shares, rows["name"], rows.get("count")))
    race, gender = parts
    is_races = race is not None and any(map(group_labels.as_race, race.columns))
    race_column = "race" if is_races else "group"
    notes.append(f"Groups come from the columns {some([quoted(column, 30) for column in columns], 8)}.")
    listed = _one_row_a_name(rows, attributes, notes).set_index("name")
    taken = [name for name, part in ((race_column, race), ("gender", gender)) if part is not None]
    labels = listed[attributes].rename(columns={name: f"{name} label" for name in taken})
    race, gender = (None if part is None else part.set_axis(listed.index) for part in parts)
    return CountTable("", race, gender, listed.get("count"), race_column=race_column, labels=labels)
