"""Finds the header of a table, for every kind of input.

Known headings speak for a row, and so does plain text above a column of numbers, dates or the kind's own values.
Cells that are like those below speak against it, and so does whatever the kind recognises as its data. Where the
evidence is missing or points both ways, the user is asked.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from piiaudit.errors import Question
from piiaudit.inputs import numerals
from piiaudit.inputs.kinds import InputKind, RowSign
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import question
from piiaudit.inputs.sheets import HEADER_DEPTH, IsHeading, Row, Sheet
from piiaudit.inputs.tables import TOTAL, filled, heading_key

NO_HEADER = 0
# The rows and columns that the header is judged on.
SAMPLE_ROWS = 200
_SAMPLE_COLUMNS = 50
# A single word that is an e-mail address or has a run of digits, such as an id; or a date, a time or a phone number.
_CODE = re.compile(r"\S*(\w@\w|\d{3})\S*|[\W\d]*\d[\W\d]*(\w{2,9}\b[\W\d]+)?\d[\W\d]*( ?[A-Za-z]{1,4})?")
_YEAR = re.compile(r"(19|20)\d\d")
_LONGEST_CODE = 100
_UNHEADED_COLUMN = re.compile(r"Column \d", re.IGNORECASE)


def count_known(cells: Sequence[str], is_heading: IsHeading) -> int:
    """Count the distinct known headings in a row."""
    return len({heading_key(cell) for cell in cells if is_heading(cell)})


def most_known(sheet: Sheet, is_heading: IsHeading) -> int:
    """Count the known headings in that row at the top of a sheet which has the most."""
    return max(count_known(cells, is_heading) for _, cells in sheet.rows[:HEADER_DEPTH])


def has_columns(rows: list[Row]) -> bool:
    """Say whether some rows are more than a list. A list may end on a total with its number."""
    values_by_row = (filled(cells) for _, cells in rows)
    return any(len(values) > 1 and not TOTAL.fullmatch(values[0]) for values in values_by_row)


@dataclass(frozen=True)
class _Candidate:
    """A row near the top of a sheet, with the evidence of whether it is the header."""

    row: Row
    below: list[Row]
    kind: InputKind
    is_heading: IsHeading
    is_role_heading: IsHeading

    @property
    def number(self) -> int:
        return self.row[0]

    @cached_property
    def width(self) -> int:
        return len(filled(self.row[1]))

    @cached_property
    def known(self) -> int:
        return count_known(self.row[1], self.is_heading)

    @cached_property
    def heads_a_role(self) -> bool:
        return any(map(self.is_role_heading, self.row[1]))

    @property
    def is_certain(self) -> bool:
        """Whether it has a role's heading and another known one, which no row of data has."""
        return self.heads_a_role and self.known > 1

    @cached_property
    def sign(self) -> RowSign:
        return self.kind.judge_row(self.row, self.below)

    @property
    def looks_like_data(self) -> bool:
        return self.sign in (RowSign.DATA, RowSign.LIKE_DATA)

    @cached_property
    def differs_from_data(self) -> bool:
        """Whether it has words above a column of another type: numbers, codes or the kind's own values."""
        return any(
            column_type and self._type_of(cell) not in (column_type, "code") for cell, _, column_type in self._columns
        )

    @cached_property
    def matches_data(self) -> bool:
        """Whether a cell is of the same type as those below it, or comes again among them."""
        for cell, values, column_type in self._columns:
            if column_type and self._type_of(cell) == column_type:
                return True
            # Among numbers, a known heading comes again as the header of a later section.
            if column_type and self.is_heading(cell):
                continue
            if cell.casefold() in map(str.casefold, values):
                return True
            # "customer" above "agent" is a speaker, although either can be a heading.
            if self.is_heading(cell) and all(map(self.is_heading, values)):
                return True
        return False

    @cached_property
    def _columns(self) -> list[tuple[str, list[str], str]]:
        """Each filled cell, with the values below it and the type that most of them have, or ""."""
        columns = []
        for place, cell in enumerate(self.row[1][:_SAMPLE_COLUMNS]):
            cells = (cells[place].strip() for _, cells in self.below if place < len(cells))
            values = [value for value in cells if not numerals.is_blank(value)]
            # A year may head that year's figures, or be one more figure, and so shows nothing.
            is_lone_year = _YEAR.fullmatch(cell.strip()) and not all(map(_YEAR.fullmatch, values))
            if values and not numerals.is_blank(cell) and not is_lone_year:
                commonest, times = Counter(map(self._type_of, values)).most_common(1)[0]
                columns.append((cell.strip(), values, commonest if times > len(values) / 2 else ""))
        return columns

    def _type_of(self, cell: str) -> str:
        """Name the type of a value. Plain text has none."""
        if self.kind.is_own_value(cell):
            return "own"
        is_code = len(cell) < _LONGEST_CODE and (_CODE.fullmatch(cell) or numerals.is_number(cell))
        return "code" if is_code else ""

    def readings(self) -> set[int]:
        """Return the plausible header rows, by this row alone: its own number, `NO_HEADER`, or both."""
        header, data = {self.number}, {NO_HEADER}
        if self.is_certain or self.sign is RowSign.HEADINGS:
            return header
        if self.sign is RowSign.DATA:
            return data
        if self.known and self.differs_from_data and not self.matches_data:
            return header
        if self.sign is RowSign.LIKE_DATA:
            has_support = self.heads_a_role or (not self.matches_data and (self.known or self.differs_from_data))
            return header | data if has_support else data
        if self.matches_data and not self.heads_a_role:
            return header | data if self.differs_from_data else data
        return header if self.known or self.differs_from_data else header | data


def find_header(sheet: Sheet, kind: InputKind, options: ReadingOptions) -> int:
    """Return the number of the header's row, or `NO_HEADER`. Raises a `Question` if it is in doubt."""
    head = sheet.rows[:SAMPLE_ROWS]
    is_heading, is_role_heading = kind.heading_test(options), kind.role_heading_test(options)
    is_list = not has_columns(head)
    data = head if is_list else [row for row in head if len(filled(row[1])) > 1]

    def candidate(row: Row) -> _Candidate:
        # A header may be repeated on every page.
        below = [other for other in data if other[0] > row[0] and other[1] != row[1]]
        return _Candidate(row, below, kind, is_heading, is_role_heading)

    candidates = [candidate(row) for row in data[:HEADER_DEPTH]]
    if kind.needs_header:
        return max(candidates, key=lambda each: (each.known, each.known and each.width)).number
    if is_list:
        readings = _readings_of_a_list(candidates)
    else:
        lone_rows = [candidate(row) for row in head if row[0] < data[0][0]]
        readings = _readings_of_a_table(candidates, lone_rows, sheet)
    if len(readings) == 1:
        return readings.pop()
    if any(_UNHEADED_COLUMN.match(heading) for role in kind.roles for heading in role.chosen(options)):
        return NO_HEADER
    raise _question(sheet, candidate(next(row for row in head if row[0] == max(readings))))


def _best_first(candidates: list[_Candidate]) -> list[_Candidate]:
    """List the few rows with known headings that are likeliest to be the header."""
    known = [candidate for candidate in candidates if candidate.known]
    return sorted(known, key=lambda each: (-each.heads_a_role, -each.known, -each.width))[:5]


def _readings_of_a_list(candidates: list[_Candidate]) -> set[int]:
    """Only a known heading can head a single column, and only titles may stand above it."""
    for candidate in _best_first(candidates):
        above = [other for other in candidates if other.number < candidate.number and not other.known]
        values = [other for other in above if not _is_title(other)]
        # A company's name may stand above a heading that is beyond doubt, but no single word directly above it.
        follows_a_word = any(
            other.number == candidate.number - 1 and " " not in filled(other.row[1])[0] for other in values
        )
        has_data_above = follows_a_word or len(values) > (2 if candidate.heads_a_role else 0)
        if has_data_above or any(other.looks_like_data for other in above) or candidate.sign is RowSign.DATA:
            continue
        return {candidate.number, NO_HEADER} if candidate.looks_like_data else {candidate.number}
    return {NO_HEADER}


def _is_title(candidate: _Candidate) -> bool:
    """Say whether a lone cell is worded as a title: with a digit, a colon, a known heading or mixed capitals."""
    text = filled(candidate.row[1])[0]
    words = text.split()
    is_mixed = any(map(str.islower, words)) and not text.islower()
    is_phrase = len(words) > 1 and (is_mixed or re.search(r"\d", text) or any(map(candidate.is_heading, words)))
    return bool(is_phrase) or ":" in text


def _readings_of_a_table(candidates: list[_Candidate], lone_rows: list[_Candidate], sheet: Sheet) -> set[int]:
    """Look for a row with known headings and no data above it. Failing that, judge the first full row."""
    usual_width = Counter(candidate.width for candidate in candidates).most_common(1)[0][0]
    for candidate in _best_first(candidates):
        full_width = min(usual_width, candidate.width)
        above = [other for other in candidates if other.number < candidate.number and other.width >= full_width]
        readings = _readings_below(above, candidate)
        if candidate.number in readings:
            return readings
    # In a workbook of names, a lone "Names" above the columns is likelier the sheet's title.
    if lone_rows and lone_rows[-1].heads_a_role and (sheet.separator or lone_rows[-1].kind.free_text):
        return {lone_rows[-1].number}
    first = next(candidate for candidate in candidates if candidate.width >= usual_width / 2)
    return first.readings() if first.below else {NO_HEADER}


def _readings_below(above: list[_Candidate], candidate: _Candidate) -> set[int]:
    """Judge a row with known headings. The full rows above it would be left out, so they must not be data."""
    if not above:
        return candidate.readings()
    if candidate.is_certain:
        has_data_above = any(other.sign is RowSign.DATA for other in above)
        return {candidate.number, NO_HEADER} if has_data_above else {candidate.number}
    has_data_above = any(other.readings() == {NO_HEADER} for other in above)
    if has_data_above or not (candidate.heads_a_role or candidate.known > 1):
        return {NO_HEADER}
    return candidate.readings()


def _question(sheet: Sheet, candidate: _Candidate) -> Question:
    """Ask about a row, with the likelier answer first."""
    answers = {candidate.number: "Headings", NO_HEADER: "Data: there are no headings"}
    if candidate.looks_like_data and not candidate.known:
        answers = dict(reversed(answers.items()))
    return question(sheet.label, f"Does row {candidate.number} hold headings or data?", "header_row", answers)
