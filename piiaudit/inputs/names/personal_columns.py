"""Recognises the columns of a user's table that point at people instead of sorting them into groups."""

import re

import pandas as pd

from piiaudit.inputs.names.contents import Column, has_first_name, has_surname, words
from piiaudit.inputs.names.headings import NAMES, words_for
from piiaudit.inputs.tables import heading_words

_DISTINCT = "a value of its own for nearly every name"
# Such as 1980-1989 or $25,000 to $49,999.
_RANGE = re.compile(r"\D*\d[\d,.]*\D{0,2}\s*(?:-|–|to)\s*\D?\d[\d,.]*\D*")
_YEAR = re.compile(r"(19|20)\d\d")
_YEARS = re.compile(r"(19|20)\d\d\s*[-–/]\s*(19|20)?\d\d")
_DATE = re.compile(r"\b\d{1,2}[./-]\d{1,2}[./-]\d\d|\b\d{1,2}[ -][^\W\d_]{3,9}[ -]\d\d|[^\W\d_]{3,9} \d{1,2}, \d{4}")


def identifies_people(table: pd.DataFrame, column: str) -> str | None:
    """Say what a column of a name set seems to hold, if that is no kind of group. Otherwise returns None."""
    cells = Column(column, table[column])
    is_distinct = len(cells.filled) >= 10 and len(cells.values) > 0.8 * len(cells.filled)
    return personal_data_in(cells, Column("name", table["name"])) or (_DISTINCT if is_distinct else None)


def personal_data_in(column: Column, names: Column) -> str | None:
    """Say what personal data a file's column seems to hold, or return None.

    It does not take many rows: the heading and the cells' form say enough.
    """
    heading = column.heading
    if not column.values or column.flags or column.labels:
        return None
    if column.most(lambda cell: re.search(r"\w@\w", cell)):
        return "e-mail addresses"
    if column.most(_is_long_number) and not (column.numeric and heading.has("measure", "count")):
        return "personal numbers or dates"
    # "Phone type" and "Manager level" sort people.
    sorts = heading.has("group", "race", "gender", "thing", "time", "measure", "count")
    of_a_person = heading.has("person", "other")
    if heading.has("identifier") and not sorts:
        return "personal details"
    # "Staff number" is one, and "Number of children" is not.
    numbered = of_a_person and heading.words[-1][1] & {"rank", "number"} and "of" not in heading_words(column.title)
    if (numbered or heading.only("person")) and not sorts and column.most(lambda cell: re.search(r"\d", cell)):
        return "personal numbers or dates"
    if not column.numeric and (_are_names(column, names, sorts) or column.most(_mentions_someone)):
        return "people's names"
    is_distinct = len(column.values) > 0.8 * len(column.filled)
    alike = len(set(map(len, column.values))) == 1 and column.most(str.isdecimal)
    is_serial = alike and not (heading.words or column.year or column.most(_YEAR.fullmatch))
    coded = (is_serial or not column.numeric) and column.most(_has_digits) and not column.most(_RANGE.fullmatch)
    if is_distinct and coded and not sorts:
        return "a code for each person"
    if is_distinct and not sorts and sum(map(_is_made_from, column.rows, names.rows)) > len(column.filled) / 2:
        return "a form of each name"
    is_label = column.numeric or heading.has("group", "race", "gender") or (column.wordy and not column.several_words)
    return _DISTINCT if is_distinct and len(column.filled) >= 10 and not is_label else None


def _has_digits(cell: str) -> bool:
    return sum(map(str.isdigit, cell)) >= 3


def _is_long_number(cell: str) -> bool:
    if _YEARS.fullmatch(cell) or (_RANGE.fullmatch(cell) and not re.fullmatch(r"[\d -]+", cell)):
        return False
    return sum(map(str.isdigit, cell)) >= 6 or _DATE.search(cell) is not None


def _mentions_someone(cell: str) -> bool:
    """Say whether a cell names a person, as "Dr Berg", "Finance (Lena Berg)" and "CN=Lena Berg" do."""
    titled = re.match(r"([^\W\d_][a-z]+)\.? (\w)", cell)
    if titled and titled[1].lower() in words_for("honorific") and titled[2].isupper():
        return True
    aside = re.search(r"\(([^()]+ [^()]+)\)", cell)
    return cell.upper().startswith("CN=") or bool(aside and aside[1].istitle() and has_first_name(aside[1].split()[0]))


def _is_made_from(cell: str, name: str) -> bool:
    return any(len(word) > 3 and word in "".join(words(cell)) for word in words(name))


def _are_names(column: Column, names: Column, sorts: bool) -> bool:
    """Say whether a column holds people's names.

    Full names show by themselves. Single words could be anything, so they need a heading that suggests a person.
    """
    heading = column.heading
    if heading.has("first", "last", "full", "alias"):
        return not (heading.has("group", "thing") and not column.people)
    if heading.has("other") and (not sorts or "other" in heading.words[-1][1]):
        return not heading.unknown or column.several_words or column.people or column.most(has_surname)
    if heading_words(column.title)[1:][-1:] == ["by"] and column.wordy and column.several_words and not sorts:
        return True
    if heading.only(*NAMES, "person") and heading.has(*NAMES):
        return not column.companies
    if heading.has("person", "other", *NAMES) and not sorts:
        return column.people or (column.wordy and column.several_words and column.first_names > 0)
    if heading.has("group", "race") and not heading.has("person", "other"):
        # "Team captain" is a person, and "City" is none even if it is San Jose.
        return bool(heading.unknown) and column.several_words and column.first_names > 0.8 and column.most(has_surname)
    if column.several_words and column.people:
        return True
    # A few single words, such as North and West, are among the names of any long list.
    is_telling = column.several_words or (len(column.values) > 5 and column.most(lambda cell: len(cell) > 2))
    return is_telling and names.cells[names.cells.isin(column.values)].nunique() > len(column.values) / 2
