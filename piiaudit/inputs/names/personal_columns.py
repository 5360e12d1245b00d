"""Recognises the columns of a user's table that point at people instead of sorting them into groups."""

import re

import pandas as pd

from piiaudit.inputs.harmless import is_full_name
from piiaudit.inputs.known_words import listed
from piiaudit.inputs.names.contents import Column, has_surname, share, words
from piiaudit.inputs.names.headings import NAMES, words_for
from piiaudit.inputs.tables import heading_words

_VALUES_JUDGED = 50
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
    if not column.values or column.flags or column.labels:
        return None
    if what := _contact_details_in(column):
        return what
    if not column.numeric and (_are_names(column, names) or column.most(_mentions_someone)):
        return "people's names"
    if len(column.values) > 0.8 * len(column.filled):
        return _distinct_values_in(column, names)
    return None


def holds_full_names(column: Column) -> bool:
    """Say whether a column's values are plainly people's full names, of whatever origin.

    Under a heading such as "City" or "Product", "Milton Keynes" is nobody.
    """
    of_things = not listed("not_labels", "headings").isdisjoint(heading_words(column.title)[-1:])
    if of_things or column.heading.only("thing") or column.companies:
        return False
    return share(column.values[:_VALUES_JUDGED], is_full_name) > 0.5


def _sorts_people(column: Column) -> bool:
    """Say whether the heading is that of a way to sort people, as "Phone type" and "Manager level" are."""
    return column.heading.has("group", "race", "gender", "thing", "time", "measure", "count")


def _contact_details_in(column: Column) -> str | None:
    heading = column.heading
    if column.most(lambda cell: re.search(r"\w@\w", cell)):
        return "e-mail addresses"
    if column.most(_is_long_number) and not (column.numeric and heading.has("measure", "count")):
        return "personal numbers or dates"
    if _sorts_people(column):
        return None
    if heading.has("identifier"):
        return "personal details"
    # "Staff number" is one, and "Number of children" is not.
    of_a_person = heading.has("person", "other")
    numbered = of_a_person and heading.words[-1][1] & {"rank", "number"} and "of" not in heading_words(column.title)
    if (numbered or heading.only("person")) and column.most(lambda cell: re.search(r"\d", cell)):
        return "personal numbers or dates"
    return None


def _distinct_values_in(column: Column, names: Column) -> str | None:
    """Say what a column holds whose values nearly all differ, or return None if they may still be labels."""
    if not _sorts_people(column):
        if _are_codes(column):
            return "a code for each person"
        if sum(map(_is_made_from, column.rows, names.rows)) > len(column.filled) / 2:
            return "a form of each name"
    are_single_words = column.wordy and not column.several_words
    is_label = column.numeric or column.heading.has("group", "race", "gender") or are_single_words
    return _DISTINCT if len(column.filled) >= 10 and not is_label else None


def _are_codes(column: Column) -> bool:
    alike = len(set(map(len, column.values))) == 1 and column.most(str.isdecimal)
    is_serial = alike and not (column.heading.words or column.year or column.most(_YEAR.fullmatch))
    return (is_serial or not column.numeric) and column.most(_has_digits) and not column.most(_RANGE.fullmatch)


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
    return cell.upper().startswith("CN=") or bool(aside and is_full_name(aside[1]))


def _is_made_from(cell: str, name: str) -> bool:
    return any(len(word) > 3 and word in "".join(words(cell)) for word in words(name))


def _are_names(column: Column, names: Column) -> bool:
    """Say whether a column holds people's names.

    Full names show by themselves. Single words could be anything, so they need a heading that suggests a person.
    """
    heading = column.heading
    if heading.has("first", "last", "full", "alias"):
        return not heading.has("group", "thing") or column.people or holds_full_names(column)
    if heading.only(*NAMES, "person") and heading.has(*NAMES):
        return not column.companies
    if _is_headed_as_people(column):
        return True
    if heading.has("group", "race") and not heading.has("person", "other"):
        # "Team captain" is a person, and "Team" is a group even if it is called after one.
        return bool(heading.unknown) and holds_full_names(column)
    return holds_full_names(column) or _are_on_the_list(column, names)


def _is_headed_as_people(column: Column) -> bool:
    """Say whether the heading suggests people, and the values do not speak against it."""
    heading = column.heading
    sorts = _sorts_people(column)
    if heading.has("other") and (not sorts or "other" in heading.words[-1][1]):
        return not heading.unknown or column.several_words or column.people or column.most(has_surname)
    if sorts:
        return False
    if heading_words(column.title)[1:][-1:] == ["by"]:
        return column.wordy and column.several_words
    return heading.has("person", *NAMES) and column.people


def _are_on_the_list(column: Column, names: Column) -> bool:
    # A few single words, such as North and West, are among the names of any long list.
    is_telling = column.several_words or (len(column.values) > 5 and column.most(lambda cell: len(cell) > 2))
    return is_telling and names.cells[names.cells.isin(column.values)].nunique() > len(column.values) / 2
