"""This module measures how one group's cases vary from message to message, and within each person."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.stats.evidence import MessageSums
from piiaudit.stats.spread import FinitePopulation


@dataclass(frozen=True, eq=False)
class GroupCases:
    """One group's cases, as arrays with a value a case. The group's figure is a weighted ratio of `part` to `whole`.

    Wherever a method takes `weights`, they say what one unit of each member's whole weighs.
    """

    # Whose case it is, numbered from 0 within the group, and the message that it is in.
    member: np.ndarray
    message: np.ndarray
    part: np.ndarray
    whole: np.ndarray

    def by_message(self, weights: np.ndarray) -> MessageSums:
        """Add the cases up for each message."""
        places, messages = pd.factorize(self.message, sort=True)
        weight = weights[self.member]
        return MessageSums(messages, np.bincount(places, weight * self.part), np.bincount(places, weight * self.whole))

    def merged_by_message(self) -> "GroupCases":
        """Return the cases with those of one member in one message or conversation as one, since they are alike."""
        message_count = int(self.message.max()) + 1
        places, cells = pd.factorize(self.member.astype(np.int64) * message_count + self.message)
        member, message = np.divmod(cells, message_count)
        return GroupCases(member, message, np.bincount(places, self.part), np.bincount(places, self.whole))

    def independent_error(self, weights: np.ndarray) -> float:
        """Return the squared error that the ratio would have if the cases were independent of each other."""
        return float(np.square(self._influence(weights)).sum())

    def with_variance_within(self, population: FinitePopulation, weights: np.ndarray) -> FinitePopulation:
        """Return `population` with the variance among a member's own cases, and their effective number."""
        influence = self._influence(weights)
        counts = np.bincount(self.member)
        totals = np.bincount(self.member, influence)
        squares = np.bincount(self.member, influence**2)
        # One case cannot show how a member's cases vary, so all its distance from the group's ratio is taken for luck.
        errors = np.where(counts > 1, (counts * squares - totals**2) / np.maximum(counts - 1, 1), squares)
        case_weights = weights[self.member] * self.whole
        cases = _effective_size(case_weights)
        return replace(
            population,
            cases_each=cases / _effective_size(np.bincount(self.member, case_weights)),
            within_variance=max(float(errors.sum()), 0.0) * cases,
        )

    def _influence(self, weights: np.ndarray) -> np.ndarray:
        """Return how far each case moves the ratio."""
        weight = weights[self.member]
        total = weight @ self.whole
        ratio = weight @ self.part / total
        return np.asarray(weight * (self.part - ratio * self.whole) / total)


def _effective_size(weights: np.ndarray) -> float:
    """Return Kish's effective size of a sample with these weights."""
    return float(weights.sum() ** 2 / np.square(weights).sum())
