"""Finds the column that counts each name's bearers.

A count moves names between groups, so only a heading can make a column one. Where the heading is unclear, the user is
asked. How the numbers run is never evidence.
"""

from collections.abc import Sequence

from piiaudit.errors import Question
from piiaudit.inputs import numerals
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.names import headings, shares
from piiaudit.inputs.names.contents import SAMPLE, Column, whole_number
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.questions import question

# What a heading can count or number, other than the bearers of a name.
_OTHER_THINGS = ("measure", "other", "identifier", "thing", "indicator")
_MOST_CHOICES = 8
_YEARS = range(1900, 2100)


def says_count(text: str) -> bool:
    """Say whether a heading clearly means a name's bearers, as "Births" does and "Total" does not."""
    heading = headings.parse(text)
    counts = heading.has("count", "quantity") or (heading.has("number") and heading.has("bearers", *SEXES))
    return counts and heading.only("count", "number", "bearers", "time", *NAMES, *SEXES)


def says_something_else(column: Column) -> bool:
    """Say whether a heading clearly means other numbers than bearers, as "Age", "Rank" and "Login count" do."""
    heading = column.heading
    if shares.is_percent(column.title) or heading.has(*_OTHER_THINGS):
        return True
    may_be_count = heading.has("count", "bearers") or heading.only("number")
    return heading.has("rank", "time", "group", "race", "gender", "remark") and not may_be_count


def could_be_counts(column: Column) -> bool:
    """Say whether a column holds whole numbers that are neither years, nor yes and no, nor the numbers of the rows."""
    numbers = [whole_number(cell) for cell in column.values if numerals.is_number(cell)]
    whole = [number for number in numbers if number is not None]
    if column.flags or all(number in _YEARS for number in whole) or _numbers_the_rows(column):
        return False
    return len(whole) > len(numbers) / 2


def likeliest_first(columns: Sequence[Column]) -> list[Column]:
    """Sort possible counts: "Total" before an unknown heading, and of several years the latest first."""
    years = sorted((column for column in columns if column.year), key=lambda column: column.title, reverse=True)
    others = [column for column in columns if not column.year]
    return sorted(years + others, key=lambda column: not column.heading.has("count", "number"))


def count_question(file: str, columns: Sequence[Column], *, is_likely: bool) -> Question:
    """Ask which of these columns is the count. Unless a count `is_likely`, "No counts" is the first choice."""
    titles = [column.title for column in likeliest_first(columns)[:_MOST_CHOICES]]
    shown = abridged_list(list(map(quoted, titles)))
    which = f"Does {shown} say" if len(titles) == 1 else f"Which of {shown} says"
    counts = {title: f"{title} is the count" for title in titles}
    no_count = {"": "No counts"}
    answers = counts | no_count if is_likely else no_count | counts
    return question(file, f"{which} how many people bear each name?", "count", answers)


def _numbers_the_rows(column: Column) -> bool:
    cells = column.cells.head(SAMPLE).tolist()
    return len(cells) > 2 and any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))
