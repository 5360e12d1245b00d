"""Holds the outcome of every case for one masker, at one threshold and rule."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from piiaudit.audit.setup import Scope
from piiaudit.audit.tested_shares import shares_tested
from piiaudit.corpus.model import TESTED_SHARE, Unit, group_of
from piiaudit.inputs.names.part_columns import PART_COLUMNS

HIDDEN, OTHER_LABEL, PARTIAL, LEAKED, UNSCORED = range(5)
OUTCOME_NAMES = ("hidden", "other label", "partial", "leaked", "unscored")


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The outcomes of one masker's cases, as arrays with a value a case, ordered by name and template.

    A name is here only once all its cases have been tried.
    """

    # Rows of the name set's table, under their index in it. Each row is one observation, whatever its name.
    people: pd.DataFrame
    # The position in `people`, the template, and the sentence whose detections were judged.
    person: np.ndarray
    template: np.ndarray
    sentence: np.ndarray
    # A position in `OUTCOME_NAMES`, and whether the audit's rule counts it as a miss.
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
    # The cases are people in real messages. They have unequal numbers of cases, and may share a message.
    as_written: bool = False
    # The user has stated that the list is everybody.
    closed_list: bool = False
    # For each case, its number in `Plan.targets`. None for outcomes that come from no plan, as in a decision's record.
    target: np.ndarray | None = None
    # These are only some of the cases that the audit drew, as while it runs, so they are not a closed list's whole.
    partial: bool = False
    # The share of the templates that a name meets. None where it follows from the number of cases.
    template_share: float | None = None

    @property
    def targets(self) -> np.ndarray:
        """The target of each case, for outcomes that come from a plan."""
        assert self.target is not None
        return self.target

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight of each of `people`: 1 for a name, and for a person the people that they stand for."""
        return self.people["weight"].to_numpy(float) if self.unit == "person" else np.ones(len(self.people))

    @cached_property
    def case_weights(self) -> np.ndarray:
        """What one scored case of each of `people` weighs in a miss rate.

        In real messages a person's cases share their weight, so that someone who writes often still counts once.
        """
        if not self.as_written:
            return self.weights
        return np.asarray(self.weights / np.maximum(self.sum_by_name(self.scored), 1))

    @cached_property
    def tested_shares(self) -> np.ndarray:
        """For each of `people`, the share of a closed list's people like them that is here; 0 if it is open."""
        if not self.closed_list or self.partial:
            return np.zeros(len(self.people))
        return shares_tested(self.people, self.unit)

    @property
    def share_of_templates_met(self) -> float:
        """The share of the text that a person could be tested in, and was. Real messages are all tested."""
        if self.template_share is not None:
            return self.template_share
        if self.as_written:
            return 1.0
        return min(1.0, len(self.person) / max(1, len(self.people) * len(self.outside)))

    @property
    def exposed(self) -> np.ndarray:
        """A flag for each case: some of the name stays visible. A name hidden under another label does not."""
        return np.asarray((self.outcome == PARTIAL) | (self.outcome == LEAKED))

    @cached_property
    def scored(self) -> np.ndarray:
        """A flag for each case: it is not unscored."""
        return np.asarray(self.outcome != UNSCORED)

    def sum_by_name(self, values: np.ndarray) -> np.ndarray:
        """Add up values, one a case, for each of `people`. Flags and whole numbers give whole numbers."""
        starts = np.searchsorted(self.person, np.arange(len(self.people), dtype=self.person.dtype))
        if values.dtype.kind == "f":
            return np.add.reduceat(values, starts)
        return np.add.reduceat(values, starts, dtype=np.int32).astype(np.int64)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """A row a name: cases `scored`, `missed` and `unscored`, and its miss `rate` (NaN if none was scored)."""
        cases = {"scored": self.scored, "missed": self.missed, "unscored": ~self.scored}
        counts = pd.DataFrame({key: self.sum_by_name(flags) for key, flags in cases.items()}, index=self.people.index)
        return counts.assign(rate=counts["missed"] / counts["scored"].where(counts["scored"] > 0))

    @property
    def names(self) -> pd.DataFrame:
        """The table of `people` joined with `counts`. A user's column named like one of the counts gets a suffix."""
        shown = self.people.drop(columns=[*PART_COLUMNS, TESTED_SHARE], errors="ignore")
        return shown.rename(columns={column: f"{column} (group)" for column in self.counts}).join(self.counts)

    @property
    def fnr(self) -> float:
        """The miss rate over all scored cases, or NaN if there is none."""
        return self._ratio(self.missed, self.scored, self.case_weights)

    def other_characters(self) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each case, the characters outside the name that are hidden, and all of them; 0 if unscored."""
        outside = self.outside.astype(np.min_scalar_type(self.outside.max()))[self.template]
        counted = self.scored
        if self.as_written:  # a message counts once, so the listed people whom it names share it equally
            counted = counted / np.bincount(self.template)[self.template]
        return self.over_masked * counted, outside * counted

    @cached_property
    def over_masking(self) -> float:
        """The share of the characters outside the name that are hidden."""
        return self._ratio(*self.other_characters(), self.weights)

    def _ratio(self, part: np.ndarray, whole: np.ndarray, weights: np.ndarray) -> float:
        total = weights @ self.sum_by_name(whole)
        return float(weights @ self.sum_by_name(part) / total) if total else float("nan")

    def groups(self, by: str) -> pd.Series:
        """Return each name's group, which is "" for a name in no group."""
        return group_of(self.people, by)

    def of_people(self, keep: np.ndarray | pd.Series) -> "Outcomes":
        """Keep the cases of the names that are flagged, with a flag for each of `people`."""
        keep = np.asarray(keep, bool)
        return self._subset(keep, keep[self.person], partial=not keep.all())

    def in_templates(self, keep: np.ndarray) -> "Outcomes":
        """Keep the cases in the templates that are flagged. A name that met none of them is left out."""
        cases = keep[self.template]
        # Where templates are dealt, chance decides whose names are in these.
        is_sample = self.share_of_templates_met < 1 and not cases.all()
        return self._subset(self._people_with(cases), cases, partial=is_sample)

    def in_cases(self, cases: np.ndarray) -> "Outcomes":
        """Keep the flagged cases. A name that has none of them is left out."""
        return self._subset(self._people_with(cases), cases, partial=not cases.all())

    def _people_with(self, cases: np.ndarray) -> np.ndarray:
        return np.bincount(self.person[cases], minlength=len(self.people)) > 0

    def _subset(self, people: np.ndarray, cases: np.ndarray, *, partial: bool) -> "Outcomes":
        new_positions = np.cumsum(people) - 1
        return replace(
            self,
            people=self.people[people],
            person=new_positions[self.person[cases]],
            template=self.template[cases],
            sentence=self.sentence[cases],
            outcome=self.outcome[cases],
            missed=self.missed[cases],
            over_masked=self.over_masked[cases],
            target=None if self.target is None else self.target[cases],
            partial=self.partial or partial,
            template_share=self.share_of_templates_met,
        )
