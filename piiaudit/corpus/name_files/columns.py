"""Which part of a user's file holds the names, the groups and the counts."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from piiaudit import limits
from piiaudit.corpus.name_files import group_labels
from piiaudit.corpus.name_files import shares as share_columns
from piiaudit.errors import InputError
from piiaudit.reading import numerals
from piiaudit.reading.files import quoted
from piiaudit.reading.sheets import HEADER_DEPTH, Sheet, read_sheets
from piiaudit.reading.tables import Table, heading_key, heading_words, one_of, pick_sheet, pick_table


class Columns(BaseModel):
    """How to read a file of names. A field left at None is guessed; an empty one means that there is none."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None
    # 0 for a file with no header.
    header_row: int | None = Field(default=None, ge=0)
    name: str | None = None
    # Put after `name`, with a space between.
    last_name: str | None = None
    groups: tuple[str, ...] | None = None
    count: str | None = None
    # A wide table's columns of counts or percentages, one a group.
    shares: tuple[str, ...] | None = None
    # Write OLIVER as Oliver.
    capitalise: bool | None = None


def _aliases(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


_FULL = _aliases("full name, full names, romanized name, romanised name")
_PLAIN = _aliases("name, names, nom, naam, navn, nombre, nome")
_FIRST = _aliases("first name, first names, given name, given names, forename, forenames, fname, vorname, prénom")
_LAST = _aliases("last name, last names, surname, surnames, family name, lname, nachname, apellido, apellidos, cognome")
_PERSON = _aliases("person, people, customer, customers, employee, employees, client, clients, patient, patients")
_COUNT = _aliases("count, counts, bearers, obs, frequency, freq, occurrences, births, anzahl, total, number, n")
_is_name_alias = one_of((*_FULL, *_PLAIN, *_FIRST, *_LAST, *_PERSON, "first", "last", "middle name", "nickname"))
_is_bookkeeping = one_of(_aliases("rank, index, id, no, nr, row, unnamed 0"))
_is_other_heading = one_of(_aliases("group, country, origin, category, label"))
# Above this many labels, a column in which few rows share one identifies people instead of grouping them.
_FEW_LABELS = 30


def is_race(heading: str) -> bool:
    return bool({"race", "ethnicity", "ethnic"} & set(heading_words(heading)))


def is_gender(heading: str) -> bool:
    return bool({"gender", "sex"} & set(heading_words(heading)))


def is_time(heading: str) -> bool:
    return bool({"year", "yr", "month", "date", "decade"} & set(heading_words(heading)))


def read_name_sheets(path: Path | str) -> list[Sheet]:
    return read_sheets(path, _is_heading)


def likeliest_sheet(sheets: list[Sheet]) -> Sheet:
    return pick_sheet(sheets, _is_heading, None)


def find_table(sheets: list[Sheet], columns: Columns) -> Table:
    """The table of names, also where the file has no header."""

    def is_heading(cell: str) -> bool:
        return _is_heading(cell) or (bool(columns.name) and cell.strip() == columns.name)

    def read(header_row: int | None) -> Table:
        return pick_table(sheets, is_heading, sheet=columns.sheet, header_row=header_row)

    sheet = pick_sheet(sheets, is_heading, columns.sheet)
    if columns.header_row is not None or sheet.keys is not None:
        return read(columns.header_row)
    if _has_name_heading(sheet, columns.name):
        return _refuse_spaced_columns(read(None))
    bare = read(0)
    if len(bare.columns) == 1:
        return _without_title(bare)
    filled = bare.frame[(bare.frame != "").sum(axis=1) > 1]
    if filled.empty:
        return bare
    first, rest = filled.iloc[0], filled.iloc[1:]
    if len(bare.frame) == 1 and not any(group_labels.is_known(cell) or numerals.is_number(cell) for cell in first):
        return replace(bare, frame=pd.DataFrame({"Column 1": first.tolist()}, index=[first.name] * len(first)))
    if all(map(group_labels.is_known, first)) and not rest.empty and not any(map(group_labels.is_known, rest.iloc[0])):
        return _melted(read(first.name))
    return read(first.name) if _starts_with_header(bare, first, rest) else bare


def complete(table: Table, columns: Columns) -> tuple[Columns, list[str]]:
    """The user's choices with guesses for the rest, as the table spells them; and notes on the guesses."""
    notes = []
    name, last_name = _name_columns(table)
    if columns.name:
        name, last_name = table.require(columns.name), ""
    elif not name:
        name = _likeliest_names(table)
        if len(table.columns) > 1:
            notes.append(f"No column is headed “name”, so the names were taken from {quoted(name)}.")
    if columns.last_name is not None:
        last_name = columns.last_name and table.require(columns.last_name)
    groups = [table.require(column) for column in columns.groups or ()]
    free = [column for column in table.columns if column not in (name, last_name, *groups, *(columns.shares or ()))]
    numeric = [column for column in free if _is_numeric(table.frame[column])]
    count = _count_column(table, numeric) if columns.count is None else columns.count and table.require(columns.count)
    if columns.shares is None:
        candidates = [column for column in numeric if column != count and not _is_bookkeeping(column)]
        shares = share_columns.guess(table, [column for column in candidates if not is_time(column)], count)
    else:
        shares = [table.require(column) for column in columns.shares]
    if columns.groups is None:
        free = [column for column in free if column not in (count, *shares, weight_column(table))]
        groups = [column for column in free if _can_group(table.frame[column], column in numeric)]
        if count and table.frame[name].duplicated().any():
            # Counts by year are there to be added up.
            groups = [column for column in groups if not is_time(column)]
    chosen = {"name": name, "last_name": last_name, "count": count, "groups": tuple(dict.fromkeys(groups))}
    return columns.model_copy(update={**chosen, "shares": tuple(dict.fromkeys(shares))}), notes


def weight_column(table: Table) -> str | None:
    """The draws that `piiaudit names` prints for a set that was sampled with replacement."""
    column = table.find("weight")
    return column if column and table.frame[column].str.fullmatch(r"[1-9][0-9]{0,8}(\.0)?").all() else None


def _is_name(cell: str) -> bool:
    if len(cell) > 60:
        return False
    words = [word for word in heading_words(cell) if not word.isdigit()]
    return _is_name_alias(cell) or (0 < len(words) <= 5 and bool({"name", "names", "surname"} & set(words)))


def _has_name_heading(sheet: Sheet, chosen: str | None) -> bool:
    word_above = None
    for number, cells in sheet.rows[:HEADER_DEPTH]:
        if any(_is_name(cell) or (chosen and cell.strip() == chosen) for cell in cells):
            # In a plain list, "No Name" directly below another name is one more entry.
            return len(cells) > 1 or word_above != number - 1
        word_above = number if len(" ".join(cells).split()) == 1 else None
    return False


def _is_heading(cell: str) -> bool:
    if len(cell) > 60:
        return False
    return _is_name(cell) or is_race(cell) or is_gender(cell) or _is_count(cell) or _is_other_heading(cell)


def _is_count(heading: str) -> bool:
    # Statistics offices put a footnote's number straight after the heading.
    key = heading_key(heading).rstrip("0123456789")
    return key in _COUNT or heading_words(heading)[:2] == ["number", "of"]


def _is_numeric(cells: pd.Series) -> bool:
    """Mostly numbers, so that a stray word among them is reported and not taken for a group."""
    sample = [cell for cell in cells[cells != ""].head(200).tolist() if not numerals.is_blank(cell)]
    return sum(map(numerals.is_number, sample)) > len(sample) / 2


def _starts_with_header(table: Table, first: pd.Series, rest: pd.DataFrame) -> bool:
    """Whether a first row with no name heading is a header all the same."""
    others = [column for column in table.columns[1:] if first[column]]
    if any(_is_heading(first[column]) for column in others):
        return True
    numeric = [column for column in table.columns if _is_numeric(rest[column])]
    if any(not numerals.is_number(first[column]) and not numerals.is_blank(first[column]) for column in numeric):
        return True
    for column in table.columns:
        cell = first[column]
        recurs = bool(cell) and cell.casefold() in rest[column].str.casefold().tolist()
        if recurs or numerals.is_number(cell) or group_labels.is_known(cell):
            return False
    raise table.error(
        first.name,
        f"{quoted(', '.join(first))} could be headings or data. Put a header above the names, such as “name,group”, "
        "or just “name” if each line is one name.",
    )


def _refuse_spaced_columns(table: Table) -> Table:
    heading = table.columns[0]
    if len(table.columns) == 1 and (is_race(heading) or is_gender(heading)) and "by" not in heading_words(heading):
        problem = f"{quoted(heading)} seems to be several columns with only spaces between. Put commas between them."
        raise table.error(table.header_row, problem)
    return table


def _without_title(table: Table) -> Table:
    """A phrase that stands apart above a list is its title, unless it could be one more full name."""
    cells, rows = table.frame.iloc[:, 0], table.frame.index
    if len(cells) < 3 or " " not in cells.iloc[0] or rows[1] == rows[0] + 1 or rows[2] > rows[1] + 1:
        return table
    if cells.iloc[0].split()[-1][0].isupper() and cells.iloc[1:].str.contains(" ").any():
        return table
    note = f"Left out row {rows[0]}, {quoted(cells.iloc[0])}, as a title."
    return replace(table, frame=table.frame.iloc[1:], notes=(*table.notes, note))


def _melted(table: Table) -> Table:
    """A column of names under each group's label becomes a row a name."""
    if any(_is_numeric(table.frame[column]) for column in table.columns):
        return table
    frame = table.frame.melt(var_name="Column 2", value_name="name", ignore_index=False)
    return replace(table, frame=frame.loc[(frame["name"] != "").to_numpy(), ["name", "Column 2"]].astype(str))


def _name_columns(table: Table) -> tuple[str, str]:
    """The columns whose headings say that they hold the names."""

    def ending(aliases: tuple[str, ...]) -> str | None:
        keys = tuple(map(heading_key, aliases))
        return table.find(*aliases) or next((c for c in table.columns if heading_key(c).endswith(keys)), None)

    full, plain = ending(_FULL), table.find(*_PLAIN)
    # "fname" and "lname" end too many other headings.
    first = ending(_FIRST[:6]) or table.find(*_FIRST, "first")
    last = ending(_LAST[:5]) or table.find(*_LAST, "last")
    if first and last:
        whole = full or plain
        return (whole, "") if whole and (table.frame[whole] != "").all() else (first, last)
    if full:
        return full, ""
    if plain and (other := first or last):
        # "Name" beside "Surname" is the first name, unless it has the surname in it already.
        pairs = zip(table.frame[plain].head(50), table.frame[other].head(50), strict=True)
        if all(part in whole for whole, part in pairs):
            return plain, ""
        return (first, plain) if first else (plain, other)
    named = [column for column in table.columns if _is_name(column) and not _is_numeric(table.frame[column])]
    return plain or first or last or max(named, key=lambda column: table.frame[column].nunique(), default=""), ""


def _likeliest_names(table: Table) -> str:
    def holds_names(column: str) -> bool:
        cells = table.frame[column]
        is_labels = len(table.columns) > 1 and all(map(group_labels.is_known, cells.head(50)))
        return not (_is_heading(column) or _is_numeric(cells) or is_labels or (cells == "").all())

    candidates = list(filter(holds_names, table.columns))
    if not candidates:
        raise InputError(f"{table.source.label} has no column of names. Add one, under the heading “name”.")
    most = max(table.frame[column].nunique() for column in candidates)
    return next(column for column in candidates if table.frame[column].nunique() > most / 2)


def _count_column(table: Table, numeric: list[str]) -> str:
    if not table.header_row and table.source.keys is None:
        # As in "Mary,F,7065". Several numbers, or one before the name, could be anything.
        return numeric[0] if numeric == table.columns[-1:] else ""
    counts = [column for column in numeric if _is_count(column)]
    return min(counts, key=lambda column: heading_key(column) != "count", default="")


def _can_group(cells: pd.Series, numeric: bool) -> bool:
    heading, labels = str(cells.name), cells[cells != ""]
    if labels.empty or _is_bookkeeping(heading) or _is_name_alias(heading):
        return False
    if heading_words(heading)[-1:] == ["id"] and labels.is_unique:
        return False
    # Ages and years are labels. Measurements and unnamed numbers are not.
    is_figure = heading.startswith("Column ") or share_columns.is_percent(heading)
    if numeric and (is_figure or not labels.str.fullmatch(r"\d+").all()):
        return False
    if is_race(heading) or is_gender(heading) or heading_key(heading) == "group":
        return True
    distinct = labels.nunique()
    return distinct <= _FEW_LABELS or distinct <= min(limits.GROUPS, len(labels) / 2)
