"""This module describes what an interval rests on.

That is names or people, perhaps weighted, and perhaps a sample of templates too.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from piiaudit.stats import inference
from piiaudit.stats.inference import Estimate, NameTest

# With fewer templates, differences that happen to agree say too little about their variance, so they are padded too.
_FEW_TEMPLATES = 10


@dataclass(frozen=True)
class Spread:
    """The size, mean and variance of a sample.

    `variance / size` is the squared standard error of `mean`. With weights, `size` is Kish's effective size.
    """

    size: float
    mean: float
    variance: float

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None = None) -> "Spread":
        """Summarise these values, each with its weight if weights are given."""
        if weights is None or _all_equal(weights):
            return cls(len(values), float(np.mean(values)), float(np.var(values)))
        mean = float(np.average(values, weights=weights))
        squares = np.square(weights, dtype=float)
        variance = float(np.average((values - mean) ** 2, weights=squares))
        return cls(float(weights.sum() ** 2 / squares.sum()), mean, variance)

    def padded(self, floor: float = 0.0) -> Estimate:
        """Return the estimate of the mean, with a pseudo-observation added at each end of the scale."""
        return inference.from_moments(self.size, self.mean, self.variance, floor)


@dataclass(frozen=True)
class Evidence:
    """The sources of uncertainty in one figure, from which its interval is worked out.

    The figure is a rate, a change in a rate (with a `floor` of -1), or the gap between two rates (with two spreads in
    `names`).
    """

    names: tuple[Spread, ...]
    # Across templates, of the rate or of the difference. None when the figure speaks for these templates alone.
    templates: Spread | None = None
    # The part of its squared error that is only the luck of which names were assigned to which template.
    assignment_variance: float = 0.0
    floor: float = 0.0

    def estimate(self) -> Estimate:
        """Return the figure's estimate, allowing for every source of uncertainty."""
        across_names = self.names[0].padded(self.floor)
        if len(self.names) > 1:
            across_names = across_names.minus(self.names[1].padded(self.floor))
        return self.widen(across_names)

    def widen(self, across_names: Estimate) -> Estimate:
        """Add the variance across templates to an estimate that allows only for the variance across names."""
        templates = self.templates
        if templates is None:
            return across_names
        is_difference = across_names.floor < 0
        if is_difference and round(templates.size) >= _FEW_TEMPLATES:
            centre = across_names.centre
            template_variance = templates.variance / (templates.size - 1)
            template_df = templates.size - 1
        else:
            padded = templates.padded(across_names.floor)
            centre = padded.centre + across_names.value - templates.mean
            template_variance = padded.variance
            template_df = padded.df
        variance = across_names.variance + template_variance
        # Satterthwaite's approximation.
        df = variance**2 / (across_names.variance**2 / across_names.df + template_variance**2 / template_df)
        return replace(across_names, centre=centre, variance=variance, df=df)

    @property
    def sampling_deviation(self) -> float:
        """Return how far the figure of a new audit of this size would stray, as a standard deviation."""
        variance = sum(spread.variance / spread.size for spread in self.names)
        if self.templates:
            variance += self.templates.variance / self.templates.size - self.assignment_variance
        return math.sqrt(variance)

    def resized(self, names: int | Sequence[float] | None, templates: int | None = None) -> "Evidence":
        """Return the evidence as if each group had this many names, in this many templates.

        None leaves a number as it is.
        """
        sizes = names if isinstance(names, Sequence) else [names or spread.size for spread in self.names]
        spreads = tuple(replace(spread, size=size) for spread, size in zip(self.names, sizes, strict=True))
        if self.templates is None:
            return replace(self, names=spreads)
        # The luck of the assignment shrinks with more names, while the templates' real differences stay.
        new_inverse_size = sum(1 / spread.size for spread in spreads)
        old_inverse_size = sum(1 / spread.size for spread in self.names)
        assignment_variance = self.assignment_variance * new_inverse_size / old_inverse_size
        between_templates = max(self.templates.variance - self.assignment_variance * self.templates.size, 0.0)
        size = templates or self.templates.size
        across_templates = Spread(size, self.templates.mean, between_templates + assignment_variance * size)
        return Evidence(spreads, across_templates, assignment_variance, self.floor)


@dataclass(frozen=True, eq=False)
class GroupSample:
    """One group's observations: a rate for each name or person, and what each weighs."""

    rates: np.ndarray
    weights: np.ndarray | None = None
    # To speak for similar text: the group's rate in each template, as part over whole. A whole of 0 is one not met.
    by_template: tuple[np.ndarray, np.ndarray] | None = None
    # The share of the templates that a name meets.
    template_share: float = 1.0
    floor: float = 0.0

    def __len__(self) -> int:
        return len(self.rates)

    @cached_property
    def evidence(self) -> Evidence:
        """Return the evidence for this group's rate."""
        names = Spread.of(self.rates, self.weights)
        if self.by_template is None:
            return Evidence((names,), floor=self.floor)
        part, whole = self.by_template
        used = whole > 0
        templates = Spread.of(part[used] / whole[used], whole[used])
        cases = names.size * self.template_share * len(whole)
        return Evidence((names,), templates, self._assignment_variance(templates, cases), self.floor)

    def _assignment_variance(self, templates: Spread, cases: float) -> float:
        """Return the part of the squared error across templates that comes from which names each one got."""
        # Which names a template gets is a draw without replacement, so it is no luck at all if it gets every one.
        if self.template_share >= 1:
            return 0.0
        squared_error = templates.variance / templates.size
        if cases <= 1.5 * templates.size:  # with about one case a template, all of it could be luck
            return squared_error
        within_templates = max(templates.mean * (1 - templates.mean) - templates.variance, 0.0)
        return min(within_templates * (1 - self.template_share) / (cases - templates.size), squared_error)

    @cached_property
    def _influence(self) -> np.ndarray:
        """Return how far each template moves the group's rate."""
        assert self.by_template is not None
        part, whole = self.by_template
        return np.asarray((part - whole * part.sum() / whole.sum()) / whole.sum())

    def gap_to(self, other: "GroupSample") -> Evidence:
        """Return the evidence for this group's rate minus the other's."""
        ours = self.evidence
        theirs = other.evidence
        names = ours.names + theirs.names
        if not (ours.templates and theirs.templates and self.by_template and other.by_template):
            return Evidence(names)
        # Where both groups met the same templates, this is the variance of the differences, over their number.
        squared_error = float(((self._influence - other._influence) ** 2).sum())
        size = int(np.count_nonzero(self.by_template[1] + other.by_template[1]))
        differences = Spread(size, ours.templates.mean - theirs.templates.mean, squared_error * size)
        return Evidence(names, differences, min(ours.assignment_variance + theirs.assignment_variance, squared_error))


def compare_samples(samples: Mapping[str, GroupSample], seed: int = 0) -> NameTest | None:
    """Test whether the groups differ, or return None with fewer than two groups.

    Shuffling takes the templates as fixed and a group's members as equals. Where that does not hold, the test of all
    groups is that of their widest pair, whose p-value is already adjusted for being the widest.
    """
    if len(samples) < 2:
        return None
    if all(_can_be_shuffled(sample) for sample in samples.values()):
        return inference.compare_groups({group: sample.rates for group, sample in samples.items()}, seed=seed)
    gaps = {(a, b): samples[a].gap_to(samples[b]).estimate() for a, b in itertools.combinations(samples, 2)}
    pairs = inference.games_howell(gaps, len(samples))
    widest = max(abs(gap.centre) / math.sqrt(gap.variance) for gap in gaps.values())
    return NameTest(widest, float(pairs["p"].min()), pairs, shuffled=False)


def _can_be_shuffled(sample: GroupSample) -> bool:
    return sample.by_template is None and (sample.weights is None or _all_equal(sample.weights))


def _all_equal(weights: np.ndarray) -> bool:
    """Return whether the weights are all equal, apart from rounding."""
    return bool(np.ptp(weights) <= 1e-9 * weights.max())
