"""Keeps counts apart from the ranks and percentages that statistics offices put in the same column.

Such a table has a row for each name and measure, and a column of labels that says which measure a row holds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from piiaudit.errors import PossibleAnswer, Question
from piiaudit.inputs import numerals
from piiaudit.inputs.files import quoted
from piiaudit.inputs.names import bearers, groupings, headings
from piiaudit.inputs.names.contents import Column, whole_number
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.questions import answer
from piiaudit.inputs.tables import heading_key

_MOST_MEASURES = 12
# As a share of the rows. With a row for each measure, nearly every name comes twice or more.
_MOST_DISTINCT_NAMES = 0.75
# Ranks fall as counts rise. Tables of several years or regions blur that, so the correlation need not be perfect.
_RANK_CORRELATION = -0.5


class _MeasureColumn(NamedTuple):
    column: Column
    # The labels that may be those of counts, the likeliest first.
    possible_counts: list[str]
    # Whether the labels' words and the numbers both show another measure.
    is_sure: bool


def check_one_measure(
    figure: Column, names: pd.Series, labels: Sequence[Column], asked: ReadingOptions, file: str
) -> None:
    """Ask which rows to use, if one of the `labels` tells the counts in a column from other measures.

    Picking that column as a group says that all its rows are counts, unless both its words and the numbers deny it.
    """
    if names.nunique() > _MOST_DISTINCT_NAMES * len(names):
        return
    picked = {*(asked.picked or ()), *(asked.groups or ())}
    suspects = filter(None, (_as_measures(column, figure, names) for column in labels))
    doubtful = [suspect for suspect in suspects if suspect.is_sure or suspect.column.title not in picked]
    if not doubtful:
        return
    # Beside the measures' own labels there may be their codes, and their units, which are fewer.
    best = max(doubtful, key=lambda suspect: (suspect.is_sure, not suspect.column.codes, len(suspect.column.values)))
    choices = [_where(asked, best.column, label) for label in best.possible_counts]
    if not best.is_sure:
        columns = [suspect.column for suspect in doubtful]
        choices.append(groupings.answer_picking("All rows hold counts", columns, labels, asked))
    text = (
        f"{quoted(best.column.title)} seems to tell different measures apart, such as counts, ranks and percentages, "
        f"which cannot be added up. In which rows does {quoted(figure.title)} say how many people bear a name?"
    )
    raise Question(file, text, choices)


def is_headed_as_measures(column: Column) -> bool:
    """Say whether a heading announces the labels or codes of measures, as "Indicator" and "Measure code" do."""
    return column.heading.has("indicator") and column.heading.only("indicator", "rank")


def _as_measures(column: Column, figure: Column, names: pd.Series) -> _MeasureColumn | None:
    """Read a column as the labels of measures. Returns None if neither its words nor the numbers suggest that."""
    if len(column.values) > _MOST_MEASURES or column.labels or column.heading.has("race", "gender"):
        return None
    labels = [label for label in column.unified.unique() if label]
    if len(labels) < 2:
        return None
    by_words = set(filter(headings.is_statistic, labels))
    by_numbers = _other_measures_by_numbers(figure.cells, names, column.unified)
    if not (by_words or by_numbers or is_headed_as_measures(column)):
        return None
    counts = [label for label in labels if label not in by_words | by_numbers]
    counts.sort(key=lambda label: not bearers.says_count(label))
    return _MeasureColumn(column, counts, is_sure=bool(by_words & by_numbers and counts))


def _other_measures_by_numbers(cells: pd.Series, names: pd.Series, labels: pd.Series) -> set[str]:
    """Return the labels whose rows hold fractions, or ranks of the whole numbers in other rows."""
    texts = list(filter(numerals.is_number, cells.unique()))
    whole = {text: whole_number(text) for text in texts}
    rows = pd.DataFrame({"name": names, "label": labels, "number": cells.map(whole).astype(float)})
    rows = rows[cells.isin(texts) & (labels != "")]
    numbers = rows.groupby("label")["number"]
    are_whole = numbers.count() > numbers.size() / 2
    if not are_whole.any():  # weighted counts
        return set()
    # Ranks start at 1, and do not go beyond the number of rows.
    could_be_ranks = (numbers.min() == 1) & (numbers.max() <= numbers.size())
    are_ranks = pd.Series(False, are_whole.index)
    if could_be_ranks.any():
        by_name = rows.groupby(["name", "label"])["number"].mean().unstack()
        falls = by_name.corr("spearman", min_periods=3) <= _RANK_CORRELATION
        are_ranks = could_be_ranks & falls.loc[:, ~could_be_ranks].any(axis=1)
    return set(are_whole.index[~are_whole | are_ranks])


def _where(asked: ReadingOptions, column: Column, label: str) -> PossibleAnswer:
    condition = f"{column.title}={label}"
    others = [other for other in asked.where if heading_key(other.partition("=")[0]) != heading_key(column.title)]
    return answer(label, "where", (*others, condition))
