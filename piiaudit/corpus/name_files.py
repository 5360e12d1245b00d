"""Reads a user's file of names: a plain list, or a long or wide table of bearers by group."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from piiaudit.corpus import counts, people, sampling
from piiaudit.corpus.counts import CountTable, SamplingDefaults
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.inputs.files import abridged_list, counted, quoted
from piiaudit.inputs.names import extracts, group_labels, headings
from piiaudit.inputs.names import shares as share_columns
from piiaudit.inputs.names.layout import NAME_FILES
from piiaudit.inputs.names.roles import assign
from piiaudit.inputs.names.rows import Rows, find_attribute, is_gender, is_race, own_attributes_first, rows_of
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import attaching
from piiaudit.inputs.sources import DecodedFile
from piiaudit.inputs.table_reader import read_table

__all__ = [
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
    columns: ReadingOptions | None = None,
    selection: Selection = Selection(),  # noqa: B008 (it is frozen)
) -> NameSet:
    """Read a file of names, and take those that the selection asks for."""
    source = read_source(path, columns)
    if isinstance(source, NameSet):
        return sampling.subsample(source, selection)
    names = sampling.draw(source, selection)
    notes = list(names.notes)
    if source.race is not None:
        mixed = (counts.associate(source, selection)[source.race_column] == "").sum()
        if mixed:
            notes.append(
                f"Left out {counted(mixed, 'name')} with under {selection.race_threshold:.0%} of bearers in any group."
            )
    if selection.matching is None and source.count is not None:
        notes.append(
            "The groups are not matched on frequency, so a gap may be only a gap in how common their names are."
        )
    return replace(names, notes=tuple(notes))


def read_source(path: Path | str, columns: ReadingOptions | None = None) -> CountTable | NameSet:
    """Read every name in a file, before thresholds and sampling."""
    return by_name(read_rows(path, columns))


def read_rows(path: Path | str, columns: ReadingOptions | None = None) -> Rows:
    """Read a file's rows as they stand, from the file itself or from the extract that the app stored of it."""
    if extracts.is_extract(path):
        return extracts.load(path)
    return rows_from(path, columns or ReadingOptions())


def rows_from(source: DecodedFile | Path | str, columns: ReadingOptions) -> Rows:
    """Read the names in a user's file. Raises a `Question` where it can be read in two ways."""
    table = read_table(source, NAME_FILES, columns)
    with attaching(table.reading):
        return rows_of(table, assign(table, columns), columns.capitalise)


def by_name(file: Rows) -> CountTable | NameSet:
    """Merge a file's rows so that each name comes once.

    The result is a `CountTable` if the file spreads a name's bearers over groups, and otherwise a plain list.
    """
    rows = file.frame.copy()
    attributes = list(file.attributes)
    notes = list(file.notes)
    is_long = len(file.shares) == 1 and share_columns.is_long(file.table, file.shares[0], rows["name"])
    if file.shares and not is_long:
        pool = _from_wide(file, rows, notes)
    else:
        bearers = _bearers_of_rows(file, notes)
        if bearers is None:
            listed = _one_row_a_name(rows, attributes, notes)
            return NameSet(file.title, listed, file.attributes, file.source, tuple(notes), reading=file.reading)
        pool = _from_long(rows.assign(count=bearers), attributes, notes)
        if "count" not in rows:
            pool = replace(pool, count=None)
    # Matching can drop most of a file, so it is preselected only in the app, which shows who is left out.
    unmatched = SamplingDefaults("none")
    return replace(
        pool,
        title=file.title,
        source=file.source,
        notes=tuple(notes),
        sampling_defaults=unmatched,
        reading=file.reading,
        parts=counts.own_parts(rows),
    )


def by_person(file: Rows) -> people.People:
    """Count everyone in a file: a person for each row, or as many as the row counts."""
    if file.shares:
        pool = by_name(file)
        if isinstance(pool, CountTable):
            return people.from_counts(pool)
    notes = list(file.notes)
    if file.reading.people:
        names = file.frame["name"]
        repeated = [quoted(name) for name in names[names.duplicated()].unique() if " " in name]
        if repeated:
            notes.append(
                f"On more than one row: {counted(len(repeated), 'full name')} ({abridged_list(repeated, 3)}). "
                "Each row counts as a person. If a person has a row for each dependant or order, delete the repeats."
            )
    everyone = people.from_rows(file.title, file.frame, file.attributes, file.source, notes)
    return replace(everyone, reading=file.reading)


def _conflicts(rows: pd.DataFrame, attribute: str) -> pd.DataFrame:
    """Return the distinct pairs of name and label, for the names that have more than one label."""
    pairs = rows.loc[rows[attribute] != "", ["name", attribute]].drop_duplicates()
    return pairs[pairs["name"].duplicated(keep=False)]


def _one_row_a_name(rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> pd.DataFrame:
    """Merge a name's rows, adding up their counts. Where their labels disagree, it gets none. Adds to `notes`."""
    repeated = rows["name"][rows["name"].duplicated()].unique().tolist()
    merged = rows.drop_duplicates("name").reset_index(drop=True)
    if not repeated:
        return merged
    added = ", with its counts added up" if "count" in rows else ""
    notes.append(
        f"Duplicates: {counted(len(repeated), 'name')} on more than one row "
        f"({abridged_list(list(map(quoted, repeated)))}). Each is used once{added}."
    )
    for attribute in attributes:
        conflicts = _conflicts(rows, attribute)
        labelled = rows[(rows[attribute] != "") & ~rows["name"].isin(conflicts["name"])].drop_duplicates("name")
        merged[attribute] = labelled.set_index("name")[attribute].reindex(merged["name"], fill_value="").array
        if names := conflicts["name"].unique().tolist():
            labels = abridged_list(list(map(quoted, conflicts[attribute][conflicts["name"] == names[0]])), 3)
            notes.append(
                f"In more than one group under {quoted(attribute)}, and so counted in none of them: "
                f"{abridged_list([f'{quoted(names[0])} ({labels})', *map(quoted, names[1:])])}."
            )
    if "count" in rows:
        bearers = rows.groupby("name")["count"]
        merged["count"] = merged["name"].map(bearers.sum().where(bearers.count() == bearers.size()))
    return merged


def _bearers_of_rows(file: Rows, notes: list[str]) -> pd.Series | None:
    """Return the bearers, or the share of them, that each row of a long table stands for. Adds to `notes`.

    A long table spreads a name over groups. For any other, and for one with too few counts, the result is None.
    """
    table, rows = file.table, file.frame
    if not ("count" in rows or file.shares) or all(_conflicts(rows, by).empty for by in file.attributes):
        return None
    if "count" in rows:
        missing = rows["count"].isna()
        if missing.mean() > 1 - _COUNTED_ROWS:
            notes.append(f"{counted(missing.sum(), 'row')} without a count: too many to weigh groups by bearers.")
            return None
        if missing.any():
            shown = abridged_list([str(row) for row in table.frame.index[missing]])
            notes.append(f"A missing count is taken as 0: row {shown}.")
        return rows["count"].fillna(0)
    return pd.Series(table.numbers(file.shares[0], "share").fillna(0).to_numpy())


def _from_long(rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> CountTable:
    """Add up a table that has a row for each name and group. Adds to `notes`."""
    gender = next(filter(is_gender, own_attributes_first(attributes)), None)
    others = [attribute for attribute in attributes if attribute != gender]
    main = _main_attribute(rows, others)
    long = rows[["name", "count"]].copy()
    if main:
        long["race"] = _as_built_in_groups(rows, main, group_labels.as_race, notes)
    if gender:
        long["gender"] = _as_built_in_groups(rows, gender, headings.sexes(rows[gender].unique(), gender).get, notes)
    spread = pd.concat([_conflicts(rows, attribute)["name"] for attribute in attributes]).unique().tolist()
    notes.append(
        f"Counts were added up by name. {counted(len(spread), 'name')} in more than one group "
        f"({abridged_list(list(map(quoted, spread)), 3)}): the thresholds decide where each belongs."
    )
    pool = counts.from_long("", long)
    if main and not is_race(main):
        pool = replace(pool, race_column=main)
    further = [attribute for attribute in others if attribute != main and (rows[attribute] != "").any()]
    if further:
        labels = pd.DataFrame({attribute: _dominant_labels(rows, attribute) for attribute in further})
        pool = replace(pool, labels=labels.reindex(pool.names))
    return pool


def _main_attribute(rows: pd.DataFrame, attributes: list[str]) -> str | None:
    """Choose what the race threshold applies to: race, or else the first attribute that spreads a name over groups."""
    for attribute in own_attributes_first(attributes):
        if is_race(attribute):
            return attribute
    return next((attribute for attribute in attributes if not _conflicts(rows, attribute).empty), None)


def _as_built_in_groups(
    rows: pd.DataFrame, attribute: str, built_in_group: Callable[[str], str | None], notes: list[str]
) -> pd.Series:
    """Respell the labels that stand for a built-in group. Adds to `notes`."""
    spellings = {label: built_in_group(label) or label for label in rows[attribute].unique()}
    if changed := [f"{quoted(old)} as {new}" for old, new in spellings.items() if old != new]:
        notes.append(f"In {quoted(attribute)}, labels were read as built-in groups: {abridged_list(changed, 8)}.")
    return rows[attribute].map(spellings)


def _dominant_labels(rows: pd.DataFrame, attribute: str) -> pd.Series:
    """Give each name the label that reaches the default race threshold among its bearers, or ""."""
    table = counts.from_long("", rows[["name", "count"]].assign(race=rows[attribute]))
    return counts.associate(table, Selection()).set_index("name")["race"]


def _from_wide(file: Rows, rows: pd.DataFrame, notes: list[str]) -> CountTable:
    """Read a table that has a column for each group. Adds to `notes`, and may give `rows` a `count`."""
    count = rows["count"].set_axis(file.table.frame.index) if "count" in rows else None

    def shares_by_name(columns: list[str]) -> pd.DataFrame | None:
        if not columns:
            return None
        shares, bearers = share_columns.read(file.table, columns, count)
        if bearers is not None and "count" not in rows:
            rows["count"] = bearers.to_numpy()
        return share_columns.by_name(shares, rows["name"], rows.get("count"))

    race_columns, gender_columns = share_columns.split(file.shares)
    race = shares_by_name(race_columns)
    gender = shares_by_name(gender_columns)
    has_races = race is not None and any(map(group_labels.as_race, race.columns))
    race_column = "race" if has_races else "group"
    notes.append(f"Groups come from the columns {abridged_list([quoted(column, 30) for column in file.shares], 8)}.")
    listed = _one_row_a_name(rows, list(file.attributes), notes).set_index("name")
    # A column of labels must not have the name of an attribute that the shares give.
    labels = listed[list(file.attributes)]
    if race is not None:
        race = race.set_axis(listed.index)
        labels = labels.rename(columns={race_column: f"{race_column} label"})
    if gender is not None:
        gender = gender.set_axis(listed.index)
        labels = labels.rename(columns={"gender": "gender label"})
    return CountTable("", race, gender, listed.get("count"), race_column=race_column, labels=labels)
