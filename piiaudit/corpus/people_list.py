"""Reads a list of people for an audit of real messages: a row a person, with the columns that identify them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from piiaudit.corpus import people
from piiaudit.corpus.model import TESTED_SHARE, NameSet
from piiaudit.corpus.name_files import Rows, read_rows
from piiaudit.corpus.name_parts import PersonName
from piiaudit.corpus.name_writing import listed_names
from piiaudit.errors import InputError
from piiaudit.inputs.files import quoted
from piiaudit.inputs.options import ReadingOptions


@dataclass(frozen=True, eq=False)
class PeopleList:
    """The people in a file, in its order. Namesakes stay apart. Everything is indexed by position, from 0."""

    file: Rows

    def __len__(self) -> int:
        return len(self.file.frame)

    @cached_property
    def names(self) -> list[PersonName]:
        """Each person's name, split by the list's own columns where it has them."""
        return listed_names(self.file.frame)

    @property
    def attributes(self) -> tuple[str, ...]:
        """The attributes that the people can be grouped by."""
        return self.file.attributes

    @property
    def groups(self) -> pd.DataFrame:
        """Each person's group under each attribute, or "" where they have none."""
        return self.file.frame[list(self.attributes)]

    @property
    def other_columns(self) -> pd.DataFrame:
        """The cells of all the columns that do not make the name, such as ids and e-mail addresses, as they are.

        Groups are among them, since a short list's ids can look like groups. An extract has none of these columns.
        """
        cells = self.file.table.frame
        return cells.drop(columns=list(self.file.reading.name), errors="ignore").reset_index(drop=True)

    def name_set(self, rows: Sequence[int] | None = None) -> NameSet:
        """Make the name set of the people at these positions, in this order, or of everyone.

        They are its whole population, and each stands for one person. It holds none of the ignored columns.
        """
        file = self.file
        chosen = file.frame if rows is None else file.frame.iloc[list(rows)].reset_index(drop=True)
        everyone = people.from_rows(file.title, chosen, file.attributes, file.source, file.notes)
        reading = file.reading.model_copy(update={"people": True})
        return people.sample_of(replace(everyone, reading=reading), chosen.assign(**{"weight": 1.0, TESTED_SHARE: 1.0}))


def people_list(file: Rows) -> PeopleList:
    """Take each of a file's rows as one person, or raise InputError if they count the bearers of names."""
    figures = [*file.reading.having("count"), *file.reading.having("share")]
    if figures:
        raise InputError(
            f"{file.title} seems to count the bearers of each name, in the column {quoted(figures[0])}. Real messages "
            "need a list with a row a person. If it is one, choose to ignore that column."
        )
    return PeopleList(file)


def read_people(path: Path | str, columns: ReadingOptions | None = None) -> PeopleList:
    """Read a file with a row a person. No column is taken for a count or a share, unless `columns` says so."""
    columns = columns or ReadingOptions()
    without_figures = columns.model_copy(update={"count": columns.count or "", "shares": columns.shares or ()})
    return people_list(read_rows(path, without_figures))
