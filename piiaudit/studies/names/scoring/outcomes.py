"""The outcome of every case for one masker, at one threshold and rule."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.corpus.model import EVERYONE, NO_GROUPING

HIDDEN, OTHER_LABEL, PARTIAL, LEAKED, UNSCORED = range(5)
OUTCOME_NAMES = ("hidden", "other label", "partial", "leaked", "unscored")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The arrays are [name, template]. A name is here only once it has been tried in every template."""

    # Rows of the name set's table, under their index in it.
    people: pd.DataFrame
    cases: np.ndarray
    outcome: np.ndarray
    missed: np.ndarray
    # Characters outside the name: how many are hidden in each case, and how many each template has.
    over_masked: np.ndarray
    outside: np.ndarray

    @cached_property
    def scored(self) -> np.ndarray:
        return np.asarray(self.outcome != UNSCORED)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each name: cases `scored` and `missed`, and its miss `rate` (NaN if none was scored)."""
        counts = pd.DataFrame({"scored": self.scored.sum(1), "missed": self.missed.sum(1)}, index=self.people.index)
        return counts.assign(rate=counts["missed"] / counts["scored"].where(counts["scored"] > 0))

    @property
    def names(self) -> pd.DataFrame:
        """`people` beside `counts`. A user's column named like one of the counts gets a suffix."""
        return self.people.rename(columns={column: f"{column} (group)" for column in self.counts}).join(self.counts)

    @property
    def fnr(self) -> float:
        return _ratio(self.missed.sum(), self.scored.sum())

    @property
    def over_masking(self) -> float:
        return _ratio((self.over_masked * self.scored).sum(), (self.scored @ self.outside).sum())

    def over_masking_by_name(self) -> np.ndarray:
        outside = self.scored @ self.outside
        return np.asarray((self.over_masked * self.scored).sum(1)[outside > 0] / outside[outside > 0])

    def groups(self, by: str) -> pd.Series:
        """Each name's group; "" where it has none."""
        return group_of(self.people, by)

    def only(self, keep: np.ndarray | pd.Series) -> "Outcomes":
        keep = np.asarray(keep, bool)
        return replace(
            self,
            people=self.people[keep],
            cases=self.cases[keep],
            outcome=self.outcome[keep],
            missed=self.missed[keep],
            over_masked=self.over_masked[keep],
        )


def group_of(people: pd.DataFrame, by: str) -> pd.Series:
    if by == NO_GROUPING:
        return pd.Series(EVERYONE, index=people.index, dtype=str)
    first, *others = (people[part] for part in by.split("+"))
    for other in others:
        first = (first + "+" + other).where((first != "") & (other != ""), "")
    return first


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else float("nan")
