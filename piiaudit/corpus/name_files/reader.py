"""A user's file of names: a plain list, or a long or wide table of bearers by group."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from piiaudit import limits
from piiaudit.corpus import counts, sampling
from piiaudit.corpus.counts import CountTable, Recipe
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.corpus.name_files import columns as name_columns
from piiaudit.corpus.name_files import group_labels
from piiaudit.corpus.name_files import shares as share_columns
from piiaudit.corpus.name_files.cells import clean_names
from piiaudit.corpus.name_files.columns import Columns, is_gender, is_race
from piiaudit.errors import InputError
from piiaudit.reading.files import counted, quoted, some
from piiaudit.reading.sheets import Sheet
from piiaudit.reading.tables import TOTAL, Table, heading_key

__all__ = ["Columns", "find_attribute", "read_names", "read_source", "rows_from", "source_from"]

# Columns of the product's own tables, which an attribute must not overwrite.
_RESERVED = {"name", "count", "weight", "masker", "template", "variant", "outcome", "missed", "scored", "rate"}
# The share of rows that need a count before thresholds can be trusted.
_COUNTED_ROWS = 0.9


@dataclass(frozen=True, eq=False)
class Rows:
    """A file's rows as they stand, before equal names are put together."""

    title: str
    source: str
    # `name`, a column for each attribute, and `count` and `weight` if the file has them.
    frame: pd.DataFrame
    attributes: tuple[str, ...]
    notes: tuple[str, ...]
    table: Table
    # The columns that hold each group's share or number of a name's bearers.
    shares: tuple[str, ...]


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
    return source_from(name_columns.read_name_sheets(path), columns or Columns())


def rows_from(sheets: list[Sheet], columns: Columns) -> Rows:
    table = name_columns.find_table(sheets, columns)
    chosen, notes = name_columns.complete(table, columns)
    notes = [*table.notes, *notes, *_unused(table, columns, chosen)]
    table, names = _named_rows(table, chosen, notes)
    rows = _labels(table, chosen.groups or (), notes)
    attributes = list(rows.columns)
    rows.insert(0, "name", names.to_numpy())
    if chosen.count:
        rows["count"] = table.numbers(chosen.count, "count").to_numpy()
    if (weight := name_columns.weight_column(table)) and weight not in (*(chosen.groups or ()), chosen.count):
        rows["weight"] = table.numbers(weight).astype("int64").to_numpy()
    source = f"The user's file {table.source.label}."
    return Rows(table.source.file, source, rows, tuple(attributes), tuple(notes), table, chosen.shares or ())


def source_from(sheets: list[Sheet], columns: Columns) -> CountTable | NameSet:
    return by_name(rows_from(sheets, columns))


def by_name(read: Rows) -> CountTable | NameSet:
    """Each name once."""
    title, source, table = read.title, read.source, read.table
    rows, attributes, notes = read.frame.copy(), list(read.attributes), list(read.notes)
    if read.shares:
        pool = _from_wide(table, read.shares, rows, attributes, notes)
    elif (bearers := _bearers(table, rows, attributes, notes)) is not None:
        pool = _from_long(rows.assign(count=bearers), attributes, notes)
        pool = pool if "count" in rows else replace(pool, count=None)
    else:
        return NameSet(title, _one_row_a_name(rows, attributes, notes), tuple(attributes), source, tuple(notes))
    # Matching can drop most of a file, so it is preselected only in the app, which shows who is left out.
    return replace(pool, title=title, source=source, notes=tuple(notes), recipe=Recipe("none"))


def find_attribute(attributes: tuple[str, ...], wanted: str) -> str | None:
    """The attribute that a user means: `department` finds Department, and `race` finds Ethnicity."""
    tests = (
        lambda attribute: attribute == wanted,
        lambda attribute: heading_key(attribute) == heading_key(_attribute_name(wanted)) != "",
        lambda attribute: is_race(attribute) and is_race(wanted),
        lambda attribute: is_gender(attribute) and is_gender(wanted),
    )
    return next((attribute for test in tests for attribute in attributes if test(attribute)), None)


def _unused(table: Table, asked: Columns, chosen: Columns) -> list[str]:
    used = (chosen.name, chosen.last_name, chosen.count, *(chosen.groups or ()), *(chosen.shares or ()))
    unused = [quoted(c, 30) for c in table.columns if c not in (*used, name_columns.weight_column(table))]
    if not unused or asked.groups is not None:
        return []
    return [f"Columns not used for grouping: {some(unused)}."]


def _named_rows(table: Table, columns: Columns, notes: list[str]) -> tuple[Table, pd.Series]:
    """The table without its nameless rows and subtotals, and the names."""
    names, name_notes = clean_names(table, columns)
    notes += name_notes
    nameless = names == ""
    if nameless.all():
        raise InputError(f"{table.source.label}: column {quoted(columns.name or '')} is empty. Choose another.")
    totals = names.isin([name for name in names.unique() if TOTAL.fullmatch(name) or name.startswith("# ")])
    if columns.count:
        # Sum is also a Cantonese name, so only its count can show that it is a total.
        count = table.numbers(columns.count, "count")
        is_sum = len(count) > 2 and count.iloc[-1] == count.iloc[:-1].sum()
        totals.iloc[-1] |= is_sum and names.iloc[-1].casefold() in ("sum", "all", "overall")
        # A name's own subtotal would halve each of its shares.
        for column in columns.groups or ():
            totals |= (table.frame[column].str.casefold().isin(["total", "all"]) & names.duplicated(False)).to_numpy()
    for dropped, what in ((nameless, "no name"), (totals & ~nameless, "a total or remark")):
        if dropped.any():
            shown = some([str(row) for row in names.index[dropped]])
            notes.append(f"Left out {counted(dropped.sum(), 'row')} with {what}: row {shown}.")
    keep = ~(nameless | totals).to_numpy()
    if not keep.any():
        raise InputError(f"{table.source.label} has only totals and remarks. Add the names.")
    return replace(table, frame=table.frame[keep]), names[keep]


def _labels(table: Table, groups: tuple[str, ...], notes: list[str]) -> pd.DataFrame:
    """A column of labels for each attribute."""
    if len(groups) > limits.GROUPINGS:
        raise InputError(
            f"{table.source.label} has {len(groups)} columns to group by, over the limit of {limits.GROUPINGS}. "
            "Delete those that are not needed."
        )
    frame = pd.DataFrame(index=pd.RangeIndex(len(table.frame)))
    for column in groups:
        labels, merged = group_labels.unify(table.frame[column])
        distinct = [label for label in labels.unique() if label]
        if len(distinct) > limits.GROUPS:
            raise InputError(
                f"{table.source.label}: column {quoted(column)} has {len(distinct):,} different groups, over the "
                f"limit of {limits.GROUPS}. Merge small groups, or leave the column out."
            )
        if merged:
            shown = some([" = ".join(map(quoted, spellings[:3])) for spellings in merged], 3)
            notes.append(f"In {quoted(column)}, labels that differ only in case or spaces are one group: {shown}.")
        attribute = _attribute_name(column)
        if column.startswith("Column ") and distinct:
            is_race_like = sum(map(bool, map(group_labels.as_race, distinct))) > len(distinct) / 2
            is_gender_like = sum(map(bool, map(group_labels.as_gender, distinct))) > len(distinct) / 2
            attribute = "race" if is_race_like else "gender" if is_gender_like else "group"
        while attribute.casefold() in map(str.casefold, frame.columns):
            attribute += " 2"
        if heading_key(attribute) != heading_key(column):
            notes.append(f"{quoted(column)} is called {quoted(attribute)} in the results.")
        frame[attribute] = labels.astype(str).to_numpy()
    return frame.astype(str)


def _attribute_name(heading: str) -> str:
    if heading.casefold() in ("race", "gender"):
        return heading.casefold()
    if heading.casefold() in _RESERVED:
        return f"{heading} group"
    # A plus sign joins attributes, as in race+gender.
    return " ".join(heading.replace("+", " plus ").split())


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


def _bearers(table: Table, rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> pd.Series | None:
    """For a long table, which spreads a name over groups, how many bearers or what share each row stands for."""
    if all(_conflicts(rows, attribute).empty for attribute in attributes):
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
    for column in filter(share_columns.is_percent, table.columns):
        if _attribute_name(column) not in attributes:
            shares = pd.Series(table.numbers(column, "share").fillna(0).to_numpy())
            sums = shares.groupby(rows["name"]).sum()
            if sums.between(0.97, 1.03).all() or sums.between(97, 103).all():
                return shares
    return None


def _from_long(rows: pd.DataFrame, attributes: list[str], notes: list[str]) -> CountTable:
    gender = next(filter(is_gender, attributes), None)
    others = [attribute for attribute in attributes if attribute != gender]
    main = next(filter(is_race, others), None) or next((a for a in others if not _conflicts(rows, a).empty), None)
    long = rows[["name", "count"]].copy()
    for role, attribute, standard in (("race", main, group_labels.as_race), ("gender", gender, group_labels.as_gender)):
        if attribute:
            labels = {label: standard(label) or label for label in rows[attribute].unique()}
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
