"""Estimates a recipe's miss rate in every part that a verdict guards, all at once."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from piiaudit.audit.results.parts import Partition
from piiaudit.fix.coverage_matrix import CoverageMatrix, TargetOutcomes
from piiaudit.fix.estimates import EstimatedGuard

# Among many small parts some look bad by luck. So for a forecast, each is joined by this many average names.
_PRIOR_NAMES = 10
# Beyond this share of a closed list, a part's own interval is taken to narrow no further.
_MOST_TESTED = 0.9


class GuardEstimator:
    """The guarded parts of the searched cases, as a matrix that turns the targets' misses into each part's rate."""

    def __init__(self, partitions: Sequence[Partition], matrix: CoverageMatrix, limit: float) -> None:
        self._limit = limit
        partitions = [partition for partition in partitions if partition.rows and len(partition.outcomes.people)]
        self._labels = [(partition.part, partition.by, label) for partition in partitions for label in partition.rows]
        self._sizes = np.array([len(rows) for partition in partitions for rows in partition.rows.values()])
        self._quantiles = _one_sided_quantiles(self._sizes)
        blocks = [_case_shares(partition, matrix) for partition in partitions]
        self._shares = sparse.vstack(blocks, "csr") if blocks else sparse.csr_array((0, matrix.target_count))

    def worst(self, outcomes: TargetOutcomes) -> EstimatedGuard | None:
        """Return the part with the highest bound among those over the limit, or else that with the highest rate."""
        if not self._labels:
            return None
        rates = self._rates(outcomes)
        centres = (self._sizes * rates + 1) / (self._sizes + 2)
        bounds = np.clip(centres - self._quantiles * np.sqrt(centres * (1 - centres) / (self._sizes + 1)), 0, rates)
        is_over = rates > self._limit
        worst = int(np.argmax(np.where(is_over, bounds, -1) if is_over.any() else rates))
        part, by, label = self._labels[worst]
        return EstimatedGuard("fnr", by, (label,), float(rates[worst]), self._limit, part, bound=float(bounds[worst]))

    def log_chance(self, outcomes: TargetOutcomes, overall: float, growth: float, share_tested: float) -> float:
        """Return the log of the chance that no guard blocks a validation with `growth` times the names.

        `overall` is the recipe's miss rate on all names, and `share_tested` the validation's share of a closed list.
        """
        evidence = self._sizes + _PRIOR_NAMES
        rates = (self._sizes * self._rates(outcomes) + _PRIOR_NAMES * overall) / evidence
        sizes = np.maximum(self._sizes * growth, 1)
        luck = (1 - min(share_tested, _MOST_TESTED)) / sizes
        # A part blocks from about this rate up.
        blocking = self._limit + _one_sided_quantiles(sizes) * np.sqrt(self._limit * (1 - self._limit) * luck)
        variances = rates * (1 - rates) * (1 / evidence + luck)
        may_vary = variances > 0
        return float(special.log_ndtr((blocking - rates)[may_vary] / np.sqrt(variances[may_vary])).sum())

    def _rates(self, outcomes: TargetOutcomes) -> np.ndarray:
        """A part also blocks a pass if it would with its unscored cases as misses, so they count as such."""
        rates = self._shares @ (outcomes.missed | ~outcomes.scored).astype(float)
        return np.asarray(rates.round(9))  # the shares add up to 1 only nearly


def _one_sided_quantiles(sizes: np.ndarray) -> np.ndarray:
    return np.asarray(special.stdtrit(sizes + 1.0, 0.95))


def _case_shares(partition: Partition, matrix: CoverageMatrix) -> sparse.csr_array:
    """Return a row for each of a partition's parts, with each target's share in its miss rate."""
    cases = partition.outcomes
    part_of_name = np.full(len(cases.people), -1)
    for number, rows in enumerate(partition.rows.values()):
        part_of_name[rows] = number
    weights = cases.weights if partition.by_size else cases.weights / np.bincount(cases.person)
    is_member = part_of_name[cases.person] >= 0
    parts = part_of_name[cases.person][is_member]
    case_weights = weights[cases.person][is_member]
    shares = case_weights / np.bincount(parts, case_weights)[parts]
    positions = matrix.positions_of(cases)[is_member]
    return sparse.csr_array((shares, (parts, positions)), shape=(len(partition.rows), matrix.target_count))
