"""Reads a file's rows as names, labels and counts, with the record of how they were read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.files import abridged_list, counted, encoding_notes, quoted
from piiaudit.inputs.names import group_labels, headings
from piiaudit.inputs.names.cells import clean_names
from piiaudit.inputs.names.part_columns import read_parts
from piiaudit.inputs.names.reading import NameReading
from piiaudit.inputs.names.roles import Roles
from piiaudit.inputs.names.sections import PAGE
from piiaudit.inputs.tables import TOTAL, Table, heading_key

# Columns of the product's own tables, which an attribute must not overwrite.
_RESERVED = {"name", "count", "weight", "masker", "template", "variant", "outcome", "missed", "scored", "rate"}
# A list of distinct names may have a few twice by mistake, but not this share of its rows.
_REPEATS_AMONG_PEOPLE = 0.1


@dataclass(frozen=True, eq=False)
class Rows:
    """A file's rows as they stand, before equal names are put together."""

    title: str
    source: str
    # `name`, a column for each attribute, and `count`, `weight` and the `PART_COLUMNS` if the file has them.
    frame: pd.DataFrame
    attributes: tuple[str, ...]
    notes: tuple[str, ...]
    table: Table
    # The columns that hold each group's share or number of a name's bearers.
    shares: tuple[str, ...]
    reading: NameReading

    @cached_property
    def lists_people(self) -> bool:
        """Whether a row is one person, as in a list of customers, and not a name or a count of its bearers.

        Ids, e-mail addresses and full names show that. So do first names that come again within the same groups.
        """
        if self.shares or "count" in self.frame or "weight" in self.frame:
            return False
        repeats = self.frame.duplicated(["name", *self.attributes])
        return self.reading.people or bool(repeats.sum() > 1 and repeats.mean() >= _REPEATS_AMONG_PEOPLE)


def rows_of(whole: Table, roles: Roles, capitalise: bool | None) -> Rows:
    """Read the names, labels and counts of a table whose columns have their roles."""
    sheet = whole.source
    notes = list(whole.notes)
    table, names = _named_rows(whole, roles, capitalise, notes)
    rows = _labels(table, roles.groups, notes)
    attributes = tuple(rows.columns)
    rows.insert(0, "name", names.array)
    notes += encoding_notes(sheet.file, sheet.encoding, chain.from_iterable(map(rows.get, rows)))
    for column in roles.having("count"):
        rows["count"] = table.numbers(column, "count").to_numpy()
    for column in roles.having("weight"):
        rows["weight"] = table.numbers(column).astype("int64").to_numpy()
    for column, parts in read_parts(table, roles.parts, names).items():
        rows[column] = pd.array(parts, dtype=str)
    left_out = table.left_out + len(whole.frame) - len(rows)
    of_table = table.reading.updated(rows=len(rows), left_out=left_out, columns=roles.columns, first_rows=())
    reading = NameReading(**dict(of_table), people=roles.people, name=roles.name)
    source = f"The user's file {sheet.label}."
    return Rows(sheet.file, source, rows, attributes, tuple(notes), table, tuple(roles.having("share")), reading)


def is_race(heading: str) -> bool:
    """Say whether a heading means race or ethnicity."""
    return headings.parse(heading).has("race")


def is_gender(heading: str) -> bool:
    """Say whether a heading means gender or sex."""
    return headings.parse(heading).has("gender")


def find_attribute(attributes: tuple[str, ...], wanted: str) -> str | None:
    """Find the attribute that a user means: `department` finds Department, and `race` finds Ethnicity."""
    tests = (
        lambda attribute: attribute == wanted,
        lambda attribute: heading_key(attribute) == heading_key(_attribute_name(wanted)) != "",
        lambda attribute: is_race(attribute) and is_race(wanted),
        lambda attribute: is_gender(attribute) and is_gender(wanted),
    )
    return next(
        (attribute for test in tests for attribute in own_attributes_first(attributes) if test(attribute)), None
    )


def own_attributes_first(attributes: Iterable[str]) -> list[str]:
    """Sort a person's own attributes before those of others: a manager's or a dependant's sex is not theirs."""
    return sorted(attributes, key=lambda attribute: headings.parse(attribute).has("other"))


def _named_rows(table: Table, roles: Roles, capitalise: bool | None, notes: list[str]) -> tuple[Table, pd.Series]:
    """Return the table without its nameless rows and subtotals, and the names."""
    counts = roles.having("count")
    names = clean_names(table, roles.name, capitalise, bool(counts), notes)
    nameless = names == ""
    if nameless.all():
        raise InputError(f"{table.source.label}: column {quoted(roles.name[0])} is empty. Choose another.")
    totals = names.str.fullmatch(f"(?:{TOTAL.pattern}|# .*|.*:|{PAGE.pattern})", case=False)
    if counts:
        count = table.numbers(counts[0], "count")
        totals |= names.isin([name for name in names.unique() if heading_key(name) in headings.words_for("rest")])
        # Sum is also a Cantonese name, so only its count can show that it is a total.
        is_sum = len(count) > 2 and count.iloc[-1] == count.iloc[:-1].sum()
        totals.iloc[-1] |= is_sum and names.iloc[-1].casefold() in ("sum", "all", "overall")
        # A name's own subtotal would double its count, and halve each of its shares.
        for column in (*roles.having("group"), *roles.having("ignored")):
            totals |= _are_totals(table.frame[column]) & names.duplicated(False)
    for dropped, what in ((nameless, "no name"), (totals & ~nameless, "a total or remark")):
        if dropped.any():
            shown = abridged_list([str(row) for row in names.index[dropped]])
            notes.append(f"Left out {counted(dropped.sum(), 'row')} with {what}: row {shown}.")
    keep = ~(nameless | totals).to_numpy()
    if not keep.any():
        raise InputError(f"{table.source.label} has only totals and remarks. Add the names.")
    return (table, names) if keep.all() else (replace(table, frame=table.frame[keep]), names[keep])


def _are_totals(labels: pd.Series) -> pd.Series:
    """Flag the rows that are labelled as totals, in a column that has other labels too."""
    distinct = labels.unique()
    totals = [label for label in distinct if label.lower() in ("total", "all")]
    return labels.isin(totals if len(totals) < len(distinct) else [])


def _labels(table: Table, groups: tuple[str, ...], notes: list[str]) -> pd.DataFrame:
    """Make a column of tidy labels for each attribute. What is changed goes into `notes`."""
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
            shown = abridged_list([" = ".join(map(quoted, spellings[:3])) for spellings in merged], 3)
            notes.append(f"In {quoted(column)}, labels that differ only in case or spaces are one group: {shown}.")
        attribute = _attribute_name(column)
        if column.startswith("Column ") and distinct:
            attribute = _attribute_by_labels(distinct)
        sexes = headings.sexes(distinct, column) if is_gender(attribute) else {}
        if any(headings.sex_of(label) == "M" != sex for label, sex in sexes.items()):
            # The results would call them male.
            labels = labels.replace(sexes)
            shown = abridged_list([f"{quoted(label)} as {sex}" for label, sex in sexes.items()])
            notes.append(f"In {quoted(column)}, labels were read as built-in groups: {shown}.")
        while attribute.casefold() in map(str.casefold, frame.columns):
            attribute += " 2"
        if heading_key(attribute) != heading_key(column):
            notes.append(f"{quoted(column)} is called {quoted(attribute)} in the results.")
        frame[attribute] = labels.astype(str).array
    return frame.astype(str)


def _attribute_by_labels(labels: list[str]) -> str:
    """Name a column that has no heading after what most of its distinct labels are."""
    if sum(group_labels.as_race(label) is not None for label in labels) > len(labels) / 2:
        return "race"
    if len(headings.sexes(labels)) > len(labels) / 2:
        return "gender"
    return "group"


def _attribute_name(heading: str) -> str:
    if heading.casefold() in ("race", "gender"):
        return heading.casefold()
    if heading.casefold() in _RESERVED:
        return f"{heading} group"
    # A plus sign joins attributes, as in race+gender.
    return " ".join(heading.replace("+", " plus ").split())
