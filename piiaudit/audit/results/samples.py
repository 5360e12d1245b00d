"""This module turns outcomes into the samples that the statistics take.

Samples are by group, weighted for the audit's unit, and by template if its scope is similar text. For a closed list
they say how much of it was tested.
"""

import numpy as np
import pandas as pd

from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.stats.evidence import ConversationSample, GroupSample, MessageSums
from piiaudit.stats.group_cases import GroupCases
from piiaudit.stats.spread import FinitePopulation

_PAGE = 100_000


def rows_by_group(groups: pd.Series) -> dict[str, np.ndarray]:
    """Return the positions of each group's names, leaving out the names that have no group."""
    positions = groups.groupby(groups, observed=True).indices
    return {str(group): np.asarray(rows) for group, rows in positions.items() if group != ""}


def template_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], values: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Add up `values`, one a case, times each name's weight, into an array of groups × templates."""
    # Names outside these groups go into a spare last row.
    group_number = np.full(len(weights), len(groups))
    for number, rows in enumerate(groups.values()):
        group_number[rows] = number
    templates = len(outcomes.outside)
    total = np.zeros((len(groups) + 1) * templates)
    for start in range(0, len(outcomes.person), _PAGE):  # in pages, to save memory
        page = slice(start, start + _PAGE)
        person = outcomes.person[page]
        cell = group_number[person] * templates + outcomes.template[page]
        total += np.bincount(cell, weights=weights[person] * values[page], minlength=len(total))
    return total.reshape(-1, templates)[:-1]


def message_sums(
    outcomes: Outcomes, groups: dict[str, np.ndarray], part: np.ndarray, whole: np.ndarray, weights: np.ndarray
) -> dict[str, MessageSums]:
    """Add up `part` and `whole`, one a case, times each name's weight, for each group in each message that it met.

    Templates from one message are alike, so they are one piece of evidence about text.
    """
    ratio = _Ratio(outcomes, part, whole)
    return {group: ratio.cases_of(rows).by_message(weights[rows]) for group, rows in groups.items()}


def ratio_samples(
    outcomes: Outcomes,
    groups: dict[str, np.ndarray],
    part: np.ndarray,
    whole: np.ndarray,
    *,
    by_size: bool = False,
    floor: float = 0.0,
) -> dict[str, GroupSample]:
    """Return each group's sample of the ratio of `part` to `whole`, which both have a value a case.

    `whole` is an amount, or flags for the cases that could be judged. A name with no whole is left out, and so is a
    group of only such names. With `by_size`, a name weighs as much as its whole. `floor` is -1 where the ratio is a
    difference.
    """
    ratio = _Ratio(outcomes, part, whole, by_size, floor)
    return {group: ratio.sample(rows) for group, rows in groups.items() if ratio.wholes[rows].any()}


class _Ratio:
    """A ratio of two values that every case has, from which the sample of any group can be taken."""

    def __init__(
        self, outcomes: Outcomes, part: np.ndarray, whole: np.ndarray, by_size: bool = False, floor: float = 0.0
    ) -> None:
        self._outcomes = outcomes
        self._part = part
        self._whole = whole
        self._by_size = by_size
        self._floor = floor
        # For each of `people`.
        self.parts = outcomes.sum_by_name(part)
        self.wholes = outcomes.sum_by_name(whole)
        # Where each person's cases start, and then the number of all cases.
        self._starts = np.searchsorted(
            outcomes.person, np.arange(len(outcomes.people) + 1, dtype=outcomes.person.dtype)
        )
        self._messages = np.arange(len(outcomes.outside)) if outcomes.clusters is None else outcomes.clusters
        self._message_count = int(self._messages.max()) + 1
        self._tested_cases = self.wholes if whole.dtype == bool else outcomes.sum_by_name(outcomes.scored)

    def cases_of(self, rows: np.ndarray) -> GroupCases:
        """Return the cases with a whole that the people in these rows have."""
        counts = self._starts[rows + 1] - self._starts[rows]
        member = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        offsets = (self._starts[rows] - (counts.cumsum() - counts)).astype(np.int32)
        cases = offsets[member] + np.arange(len(member), dtype=np.int32)
        has_whole = self._whole[cases] > 0
        cases = cases[has_whole]
        message = self._messages[self._outcomes.template[cases]]
        return GroupCases(member[has_whole], message, self._part[cases], self._whole[cases])

    def sample(self, everyone: np.ndarray) -> GroupSample:
        """Return the sample of the group that is in these rows."""
        outcomes = self._outcomes
        rows = everyone[self.wholes[everyone] > 0]
        rates = self.parts[rows] / self.wholes[rows]
        weights = outcomes.weights[rows] * self.wholes[rows] if self._by_size else outcomes.weights[rows]
        case_weights = weights / self.wholes[rows]
        population = self._population(everyone, rows, rates, weights)
        if outcomes.scope == "these":
            if population is not None and population.cases_tested < 1:
                population = self.cases_of(rows).with_variance_within(population, case_weights)
            return GroupSample(rates, weights, floor=self._floor, population=population)

        cases = self.cases_of(rows)
        if population is not None:
            population = cases.merged_by_message().with_variance_within(population, case_weights)
        if outcomes.as_written:
            return ConversationSample(
                rates,
                weights,
                floor=self._floor,
                population=population,
                by_conversation=cases.by_message(case_weights),
                independent_error=cases.merged_by_message().independent_error(case_weights),
            )
        return GroupSample(
            rates,
            weights,
            by_template=cases.by_message(outcomes.weights[rows]),
            template_share=min(1.0, len(outcomes.person) / (len(outcomes.people) * self._message_count)),
            floor=self._floor,
            population=population,
            message_count=self._message_count,
        )

    def _population(
        self, everyone: np.ndarray, rows: np.ndarray, rates: np.ndarray, weights: np.ndarray
    ) -> FinitePopulation | None:
        """Return how much of a closed list's group was tested, or None if it is to be judged as an open one.

        `rows` are those of `everyone` that have a rate. An unscored person or case counts as not tested.
        """
        outcomes = self._outcomes
        shares = outcomes.tested_shares[rows]
        if not shares.any():
            return None
        tested = everyone[self._tested_cases[everyone] > 0]
        people_tested = _share_tested(shares, rates, weights) * len(tested) / len(everyone)
        if not people_tested:
            return None
        if outcomes.scope == "similar":  # there is no end to the text that they could be named in
            return FinitePopulation(people_tested, cases_tested=0.0)
        scored_share = np.mean(self._tested_cases[tested] / (self._starts[tested + 1] - self._starts[tested]))
        return FinitePopulation(people_tested, cases_tested=outcomes.share_of_templates_met * float(scored_share))


def _share_tested(shares: np.ndarray, rates: np.ndarray, weights: np.ndarray) -> float:
    """Return one tested share for a group whose parts were sampled at different rates.

    The parts count by their weights, or by the variance that they bring if that gives the smaller share.
    """
    if np.ptp(shares) == 0:
        return float(shares[0])
    share = np.average(shares, weights=weights**2)
    variances = (weights * (rates - np.average(rates, weights=weights))) ** 2
    if variances.any():
        share = min(share, np.average(shares, weights=variances))
    return float(share)


def miss_samples(outcomes: Outcomes, groups: pd.Series, min_group: int = 1) -> dict[str, GroupSample]:
    """Return the sample of miss rates of each group that has at least `min_group` scored names."""
    by_group = ratio_samples(outcomes, rows_by_group(groups), outcomes.missed, outcomes.scored)
    return {group: sample for group, sample in by_group.items() if len(sample) >= min_group}


def over_masking_sample(outcomes: Outcomes) -> GroupSample | None:
    """Return the sample of how much other text is hidden, or None if no scored case has other text."""
    hidden, total = outcomes.other_characters()
    if outcomes.as_written and outcomes.scope == "similar":
        return _by_conversation(outcomes, hidden, total)
    everyone = {"": np.arange(len(outcomes.people))}
    return ratio_samples(outcomes, everyone, hidden, total, by_size=True).get("")


def _by_conversation(outcomes: Outcomes, hidden: np.ndarray, total: np.ndarray) -> GroupSample | None:
    """Return the sample of over-masking in real messages that stand for others, with conversations as observations.

    It is a property of the text. By person, someone who wrote half of the messages would be one observation.
    """
    if not total.any():
        return None
    everyone = {"": np.arange(len(outcomes.people))}
    sums = message_sums(outcomes, everyone, hidden, total, outcomes.weights)[""]
    return GroupSample(sums.part / sums.whole, sums.whole)
