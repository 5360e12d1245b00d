"""Judges what a column's cells look like, on a sample of them."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property

import pandas as pd

from piiaudit.inputs import census_tables, numerals
from piiaudit.inputs.names import group_labels, headings
from piiaudit.inputs.tables import heading_key

SAMPLE = 1000
# No name has so many bearers, but phone numbers are as long.
_BILLION = 10**9
_MOST_SPELLINGS = 5
_WORD = re.compile(r"[^\W\d_]{2,}")
_CAPITALS_AND_DIGITS = re.compile(r"[A-Z\d_.-]+")
_NAME = re.compile(r"[^\W\d_]+(?:[ ,.'’-]+[^\W\d_]+){0,5}\.?")


@cache
def _commonest(first: bool, most: int) -> frozenset[str]:
    table = census_tables.read("first_names" if first else "surnames")
    ranked = table["count"].sort_values(ascending=False, kind="stable").index
    names = frozenset(name.lower() for name in ranked[:most])
    return names - headings.words_for("place") if first else names


def words(cell: str) -> list[str]:
    """Split a cell into its words of two letters or more, without case or accents."""
    return [heading_key(word) for word in _WORD.findall(cell)]


def has_first_name(cell: str) -> bool:
    """Say whether a cell looks like a name and holds a common first name.

    That is evidence for a column's role only: a name that the Census lacks is as much a name.
    """
    return _NAME.fullmatch(cell) is not None and not _commonest(True, 3000).isdisjoint(words(cell))


def has_surname(cell: str, among: int = 20_000) -> bool:
    """Say whether a cell looks like a name and holds one of the `among` commonest surnames."""
    return _NAME.fullmatch(cell) is not None and not _commonest(False, among).isdisjoint(words(cell))


def whole_number(cell: str) -> int | None:
    """Read a cell as a count would be read, so 1.234 as 1234. None for a fraction, or for a code such as 0017."""
    if not numerals.is_number(cell) or re.match(r"0\d", cell) or cell.endswith(("%", "％")):
        return None
    number = numerals.parse_number(cell, "." if "," in cell else ",")
    return int(number) if number.is_integer() and 0 <= number < _BILLION else None


def _is_code(cell: str) -> bool:
    digits = sum(map(str.isdigit, cell))
    if _CAPITALS_AND_DIGITS.fullmatch(cell):
        return digits > 0 or "_" in cell
    # Ada100 is a made-up name.
    return digits >= len(cell) / 2 and not (cell[:2].isalpha() and cell[:2].istitle())


def share(cells: Iterable[str], test: Callable[[str], object]) -> float:
    """Return the share of the cells that pass a test, or 0 if there are none."""
    passed = [bool(test(cell)) for cell in cells]
    return sum(passed) / max(1, len(passed))


def sample(cells: pd.Series) -> pd.Series:
    """Take rows from all over the file, the same ones in every column."""
    return cells.iloc[:: max(1, len(cells) // SAMPLE)]


class Column:
    """A column's heading and cells, with the evidence that they give about its role."""

    def __init__(self, title: str, cells: pd.Series) -> None:
        self.title = title
        # The heading as the file has it, without the place that tells it from others like it.
        self.repeated_title = title.partition(" (column ")[0]
        self.cells = cells
        self.unnamed = re.fullmatch(r"Column \d+", title) is not None
        # Figures for one year stand under it.
        self.year = re.fullmatch(r"(19|20)\d\d", title) is not None
        self.heading = headings.parse("" if self.unnamed else title)
        self.rows: list[str] = sample(cells).tolist()
        self.filled = [cell for cell in self.rows if cell] or cells[cells != ""].head(SAMPLE).tolist()
        self.values = list(dict.fromkeys(self.filled))

    def most(self, test: Callable[[str], object]) -> bool:
        """Say whether more than half of the distinct values pass a test."""
        return share(self.values, test) > 0.5

    @property
    def mostly_different(self) -> bool:
        """Whether few rows share a value. Two rows are too few to tell."""
        return len(self.values) > max(2, 0.8 * len(self.filled))

    @cached_property
    def unified(self) -> pd.Series:
        """The cells, with one spelling for those that differ only in case or spaces."""
        return group_labels.unify(self.cells)[0]

    @property
    def has_one_label(self) -> bool:
        """Whether all rows say the same."""
        return len(self.values) <= _MOST_SPELLINGS and self.unified.nunique() == 1

    @cached_property
    def codes(self) -> bool:
        """Whether it holds codes such as XY1C01, 0017 or FIRST_NAME."""
        return self.most(_is_code)

    @cached_property
    def numeric(self) -> bool:
        """Whether it is mostly numbers, so that a stray word among them is reported and not taken for a group."""
        return share((cell for cell in self.filled[:200] if not numerals.is_blank(cell)), numerals.is_number) > 0.5

    @cached_property
    def labels(self) -> bool:
        """Whether it holds races or sexes."""
        sexes = headings.sexes(self.values[:50])
        return share(self.filled[:200], lambda cell: cell in sexes or group_labels.is_known(cell)) > 0.8

    @cached_property
    def flags(self) -> bool:
        """Whether it holds only such values as yes and no."""
        return all(heading_key(cell) in {*headings.words_for("flag"), "0", "1", ""} for cell in self.values[:10])

    @cached_property
    def companies(self) -> bool:
        """Whether many values end as the names of companies do."""

        def is_company(cell: str) -> bool:
            cell_words = words(cell.replace(".", ""))
            # Sa and Ab are also surnames, but then they are no abbreviation.
            short = cell_words and len(cell_words[-1]) == 2 and cell.split()[-1].istitle() and has_first_name(cell)
            return (
                len(cell.split()) > 1
                and bool(cell_words)
                and cell_words[-1] in headings.words_for("company")
                and not short
            )

        return share(self.values, is_company) > 0.3

    @cached_property
    def first_names(self) -> float:
        """The share of its values that hold a common first name."""
        return share(self.values, has_first_name)

    @property
    def places(self) -> bool:
        return self.most(lambda cell: not headings.words_for("place").isdisjoint(words(cell)))

    @cached_property
    def several_words(self) -> bool:
        return self.most(lambda cell: " " in cell)

    @cached_property
    def wordy(self) -> bool:
        """Whether its values could be names, of any origin."""
        return self.most(_NAME.fullmatch) and not (self.labels or self.flags or self.companies)

    @property
    def people(self) -> bool:
        """Whether its values are plainly people's names."""
        return self.wordy and self.first_names > 0.5
