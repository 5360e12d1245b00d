"""This module cuts an audit into the parts that guards watch, such as each language, and measures each of them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from piiaudit import limits
from piiaudit.audit.results.observations import Blocker, Observations, Part
from piiaudit.audit.results.samples import ratio_samples, rows_by_group
from piiaudit.audit.results.text_kinds import LANGUAGE
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.stats.evidence import Evidence, GroupSample

# The lower end of a two-sided 90% interval is a one-sided 95% bound.
_OWN_LEVEL = 0.90
# An exact rate that equals its limit must not pass it by a rounding error.
ROUNDING = 1e-9


class Measurement(NamedTuple):
    """The evidence for one part's miss rate."""

    part: Part
    by: str
    group: str
    evidence: Evidence
    # The part's own one-sided 95% lower bound, for the templates used.
    bound: float


@dataclass(frozen=True, eq=False)
class Partition:
    """Parts of one kind that are measured on the same outcomes, such as the small groups of one grouping."""

    part: Part
    by: str
    outcomes: Outcomes
    # For each part's label, its positions in `outcomes.people`.
    rows: dict[str, np.ndarray]
    # A row weighs as much as its cases, because chance decided how many it has here.
    by_size: bool = False

    @classmethod
    def whole(cls, part: Part, by: str, label: str, outcomes: Outcomes) -> "Partition":
        """Make one part of all these outcomes. A person in real messages counts once, however often they are named."""
        return cls(part, by, outcomes, {label: np.arange(len(outcomes.people))}, by_size=not outcomes.as_written)

    def samples(self) -> dict[str, GroupSample]:
        """Return the sample of miss rates of each part that has a scored case."""
        outcomes = self.outcomes
        if not self.rows or not len(outcomes.people):
            return {}
        return ratio_samples(outcomes, self.rows, outcomes.missed, outcomes.scored, by_size=self.by_size)

    def measurements(self) -> list[Measurement]:
        """Measure the parts. Of more than a grouping may have groups, those with the highest bounds are enough."""
        samples = self._for_templates_used().samples()
        bounds = {label: _own_bound(sample) for label, sample in samples.items()}
        highest = set(sorted(bounds, key=bounds.__getitem__, reverse=True)[: limits.GROUPS])
        rows = {label: self.rows[label] for label in bounds if label in highest}
        if self.outcomes.scope != "these":
            samples = replace(self, rows=rows).samples()
        return [Measurement(self.part, self.by, label, samples[label].evidence, bounds[label]) for label in rows]

    def hidden_by_unscored(self, limit: float) -> list[Blocker]:
        """Return a blocker for each part that would be over the limit if its unscored cases were misses."""
        outcomes = self._for_templates_used().outcomes
        unscored = ~outcomes.scored
        if not unscored.any():
            return []
        every_case = np.ones(len(unscored), bool)
        unscored_by_name = outcomes.sum_by_name(unscored)
        cases_by_name = outcomes.sum_by_name(every_case)
        affected = {label: rows for label, rows in self.rows.items() if unscored_by_name[rows].any()}
        at_worst = ratio_samples(outcomes, affected, outcomes.missed | unscored, every_case, by_size=self.by_size)
        blockers = []
        for label, rows in affected.items():
            if _own_bound(at_worst[label]) > limit + ROUNDING:
                share = float(unscored_by_name[rows].sum() / cases_by_name[rows].sum())
                blockers.append(Blocker("unscored", share, self.part, self.by, label))
        return blockers

    def _for_templates_used(self) -> "Partition":
        if self.outcomes.scope == "these":
            return self
        return replace(self, outcomes=replace(self.outcomes, scope="these"))


def _own_bound(sample: GroupSample) -> float:
    return sample.evidence.estimate().interval(_OWN_LEVEL)[0]


def partitions(observations: Observations, groupings: Sequence[str]) -> Iterator[Partition]:
    """Yield the parts that are guarded whatever their size, which are all but the small groups and the other people."""
    audited = observations.audited
    if not observations.counted_apart:
        yield from _of_people(audited, [by for by in groupings if by != NO_GROUPING])
    yield from _of_text(observations)
    for variant, outcomes in observations.variants.items():
        yield Partition.whole("variant", "", variant, outcomes)
    if observations.second_answers is not None:
        yield Partition.whole("second answers", "", "", observations.second_answers)


def _of_people(audited: Outcomes, groupings: Sequence[str]) -> Iterator[Partition]:
    for by in groupings:
        ungrouped = np.flatnonzero(audited.groups(by) == "")
        if len(ungrouped):
            yield Partition("no group", by, audited, {"": ungrouped})
    for by in intersections(groupings):
        # One person is not a part of the audit, and the label of their intersection would point at them.
        cells = {label: rows for label, rows in rows_by_group(audited.groups(by)).items() if len(rows) > 1}
        yield Partition("intersection", by, audited, cells)


def intersections(groupings: Sequence[str]) -> list[str]:
    """Return the groupings that cross every two of these and all of them, apart from any that is among them."""
    if len(groupings) < 2:
        return []
    seen = {frozenset(by.split("+")) for by in groupings}
    crossed = []
    for combination in (*itertools.combinations(groupings, 2), groupings):
        attributes = dict.fromkeys("+".join(combination).split("+"))
        if frozenset(attributes) not in seen:
            seen.add(frozenset(attributes))
            # The groupings' own type says how their labels are spelled.
            crossed.append(type(groupings[0])("+".join(attributes)))
    return crossed


def _of_text(observations: Observations) -> Iterator[Partition]:
    audited = observations.audited
    for heading, kinds in observations.kinds.items():
        part: Part = "language" if heading == LANGUAGE else "kind of text"
        codes, labels = pd.factorize(np.array(kinds, object))
        for code, label in enumerate(labels):
            yield Partition.whole(part, heading, label, audited.in_templates(codes == code))
    if len(observations.self_found):
        found_by_others = ~np.isin(np.arange(len(audited.outside)), observations.self_found)
        yield Partition.whole("slots found by others", "", "", audited.in_templates(found_by_others))
