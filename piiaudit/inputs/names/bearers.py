"""Finds the column that counts each name's bearers. A count moves names between groups, so it takes evidence."""

import numpy as np
import pandas as pd

from piiaudit.errors import Question
from piiaudit.inputs import numerals
from piiaudit.inputs.files import abridged_list, quoted
from piiaudit.inputs.names import shares
from piiaudit.inputs.names.contents import SAMPLE, Column
from piiaudit.inputs.names.headings import NAMES, SEXES
from piiaudit.inputs.options import answer_setting

_BESIDE = ("count", "number", "bearers", "time", *NAMES, *SEXES)
_OLDEST = 120


def find_count(
    numeric: list[Column], names: Column, labels: list[Column], file: str, *, register: bool
) -> tuple[Column, str] | None:
    """Find the column of counts and the reason for it, or None. Raises a `Question` if it is in doubt.

    In a `register`, other columns show that each row is one person.
    """
    numeric = [column for column in numeric if not shares.is_percent(column.title)]
    if len({column.heading.sex for column in numeric} - {None}) > 1:
        numeric = [column for column in numeric if not column.heading.sex]  # these are shares
    plain = [column for column in numeric if _says(column, "count") or _says_of(column, "bearers", *SEXES)]
    plain = [column for column in plain if column.title.casefold() == "count"] or plain
    if len(plain) == 1 and not register:
        return plain[0], "by its heading"
    if plain or register:
        return _ask(plain, file)

    whole = [column for column in numeric if _are_tallies(column) and not is_running(column)]
    if weak := [column for column in whole if _says(column, "number")]:
        if len(weak) == 1 and not names.several_words and not _are_serials(weak[0]):
            return weak[0], "by its heading, and whole numbers"
        return _ask([column for column in weak if not (names.several_words and _are_serials(column))], file)
    if names.several_words:
        return None
    unknown = [column for column in whole if not column.heading.words or _says_of(column, "person", "other")]
    shaped = [column for column in unknown if _are_shaped_like_counts(column, names, labels)]
    if unknown and unknown[0].unnamed:
        # As in "Mary,F,7065".
        if len(shaped) == 1 and _are_shaped_like_counts(shaped[0], names, labels, surely=True):
            return shaped[0], "whole numbers that run like counts"
        return _ask(shaped or unknown, file)
    if any(column.year for column in shaped):
        shaped = [column for column in unknown if column.year or column in shaped][::-1]
    return _ask([column for column in shaped if shares.group_of_heading(column.title) == column.title], file)


def is_running(column: Column) -> bool:
    """Say whether a column numbers its rows: 1, 2, 3 and so on."""
    head = column.cells.head(SAMPLE).tolist()
    return len(head) > 2 and all(map(str.isdecimal, head)) and np.mean(np.diff(list(map(float, head))) == 1) > 0.8


def _ask(columns: list[Column], file: str) -> tuple[Column, str] | None:
    """Ask which of these columns is the count. With none to ask about, there is no count."""
    if columns:
        titles = [column.title for column in columns[:8]]
        which = (
            f"Does {quoted(titles[0])} say"
            if len(titles) == 1
            else f"Which of {abridged_list(list(map(quoted, titles)))} says"
        )
        choices = [answer_setting(f"{title} is the count", "count", title) for title in titles]
        raise Question(
            file, f"{which} how many people bear each name?", [*choices, answer_setting("No counts", "count", "")]
        )
    return None


def _says(column: Column, meaning: str) -> bool:
    return column.heading.has(meaning) and column.heading.only(*_BESIDE)


def _says_of(column: Column, *counted: str) -> bool:
    """Say whether a heading counts one of these things, as "Number of babies" does."""
    heading = column.heading
    return heading.has("count", "number") and heading.has(*counted) and heading.only(*_BESIDE, *counted)


def _numbers(cells: list[str]) -> pd.Series:
    digits = pd.Series(cells, dtype=str).str.replace(r"[ ,.'’](\d{3})\b", r"\1", regex=True)
    return pd.to_numeric(digits, errors="coerce").astype(float)


def _are_tallies(column: Column) -> bool:
    """Say whether a column could count people. Nobody lists a name that no one bears, or half a bearer."""
    numbers = _numbers([cell for cell in column.filled if numerals.is_number(cell)])
    years = numbers.between(1900, 2100).all()
    return bool((numbers % 1 == 0).all() and (numbers >= 0).all() and (numbers > 0).mean() > 0.5 and not years)


def _are_serials(column: Column) -> bool:
    lengths = set(map(len, column.values))
    alike = len(column.values) == len(column.filled) > 2 and len(lengths) == 1 and lengths.pop() > 2
    return alike and not (_numbers(column.values).diff().dropna() < -1).all()


def _are_shaped_like_counts(column: Column, names: Column, labels: list[Column], surely: bool = False) -> bool:
    """Say whether numbers run commonest first, are a few large among many small, or part a name by group."""
    numbers = _numbers(column.cells.head(SAMPLE).tolist())
    keys = pd.DataFrame(
        {place: key_column.cells.head(SAMPLE).to_numpy() for place, key_column in enumerate((names, *labels))}
    )
    # The girls may come first, and then the boys.
    runs = keys.iloc[:, 1:].eq(keys.iloc[:, 1:].shift()).all(axis=1)
    steps = numbers.diff()
    if runs.mean() >= 0.5:
        steps = steps[runs]
    steps = steps.dropna()
    falls = len(steps) > 1 and (steps <= 0).mean() >= 0.8 and (steps < 0).any()
    spread = keys[0].duplicated().any() and not keys.duplicated().any()
    if surely and numbers.max() <= _OLDEST:  # a few ages can do all that by chance
        again = keys[0][keys[0].duplicated(keep=False)]
        return bool((falls and len(steps) > 3) or (spread and again.nunique() > 1 and len(again) > len(keys) / 2))
    return bool(falls or spread or numbers.max() >= 10 * numbers.median() > 0)
