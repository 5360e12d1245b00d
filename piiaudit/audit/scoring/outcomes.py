"""The outcome of every case for one masker, at one threshold and rule."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.audit.setup import Scope
from piiaudit.corpus.model import Unit, group_of

HIDDEN, OTHER_LABEL, PARTIAL, LEAKED, UNSCORED = range(5)
OUTCOME_NAMES = ("hidden", "other label", "partial", "leaked", "unscored")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A value a case, ordered by name and template. A name is here only once all its cases have been tried."""

    # Rows of the name set's table, under their index in it. Each row is one observation, whatever its name.
    people: pd.DataFrame
    # The position in `people`, the template, and the sentence whose detections were judged.
    person: np.ndarray
    template: np.ndarray
    sentence: np.ndarray
    outcome: np.ndarray
    missed: np.ndarray
    # Characters outside the name that the labels which the rule counts have hidden.
    over_masked: np.ndarray
    # For each template, how many characters it has outside the name.
    outside: np.ndarray
    unit: Unit = "name"
    scope: Scope = "these"
    # For each template, the number of the message that it came from. None where each has its own.
    clusters: np.ndarray | None = None

    @cached_property
    def weights(self) -> np.ndarray:
        """For each of `people`: 1 for a name, and for a person the people that they stand for."""
        return self.people["weight"].to_numpy(float) if self.unit == "person" else np.ones(len(self.people))

    @cached_property
    def scored(self) -> np.ndarray:
        return np.asarray(self.outcome != UNSCORED)

    def by_name(self, values: np.ndarray) -> np.ndarray:
        """Whole numbers, one a case, added up for each of `people`."""
        starts = np.searchsorted(self.person, np.arange(len(self.people), dtype=self.person.dtype))
        return np.add.reduceat(values, starts, dtype=np.int32).astype(np.int64)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each name: cases `scored`, `missed` and `unscored`, and its miss `rate` (NaN if none was scored)."""
        cases = {"scored": self.scored, "missed": self.missed, "unscored": ~self.scored}
        counts = pd.DataFrame({key: self.by_name(flags) for key, flags in cases.items()}, index=self.people.index)
        return counts.assign(rate=counts["missed"] / counts["scored"].where(counts["scored"] > 0))

    @property
    def names(self) -> pd.DataFrame:
        """`people` beside `counts`. A user's column named like one of the counts gets a suffix."""
        return self.people.rename(columns={column: f"{column} (group)" for column in self.counts}).join(self.counts)

    @property
    def fnr(self) -> float:
        return self._ratio(self.missed, self.scored)

    def other_characters(self) -> tuple[np.ndarray, np.ndarray]:
        """For each case, if it is scored: those hidden, and all."""
        outside = self.outside.astype(np.min_scalar_type(self.outside.max()))[self.template]
        return self.over_masked * self.scored, outside * self.scored

    @cached_property
    def over_masking(self) -> float:
        return self._ratio(*self.other_characters())

    def _ratio(self, part: np.ndarray, whole: np.ndarray) -> float:
        total = self.weights @ self.by_name(whole)
        return float(self.weights @ self.by_name(part) / total) if total else float("nan")

    def groups(self, by: str) -> pd.Series:
        """Each name's group; "" where it has none."""
        return group_of(self.people, by)

    def only(self, keep: np.ndarray | pd.Series) -> "Outcomes":
        keep = np.asarray(keep, bool)
        return self._some(keep, keep[self.person])

    def in_templates(self, keep: np.ndarray) -> "Outcomes":
        """`keep` has a flag for each template. A name that met none of them is left out."""
        return self.in_cases(keep[self.template])

    def in_cases(self, cases: np.ndarray) -> "Outcomes":
        return self._some(np.bincount(self.person[cases], minlength=len(self.people)) > 0, cases)

    def _some(self, keep: np.ndarray, cases: np.ndarray) -> "Outcomes":
        arrays = {
            name: getattr(self, name)[cases] for name in ("template", "sentence", "outcome", "missed", "over_masked")
        }
        return replace(self, people=self.people[keep], person=(np.cumsum(keep) - 1)[self.person[cases]], **arrays)
