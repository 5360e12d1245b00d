"""This module sums up one sample, and estimates its mean for an open or a closed list."""

import math
from dataclasses import dataclass, replace

import numpy as np

from piiaudit.stats import inference
from piiaudit.stats.inference import Estimate


@dataclass(frozen=True)
class FinitePopulation:
    """How much of a closed list a sample covers, in two stages: some of the people, each in some of their cases."""

    # The share of the people that was tested, and the share of those people's possible cases.
    people_tested: float
    cases_tested: float
    # The effective number of cases a person, and the variance among one person's cases.
    cases_each: float = 1.0
    within_variance: float = 0.0


@dataclass(frozen=True)
class Spread:
    """The size, mean and variance of a sample.

    For an open list, `variance / size` is the squared standard error of `mean`. With weights, `size` is Kish's
    effective size.
    """

    size: float
    mean: float
    variance: float
    # None for an open list, whose sample stands for endless people.
    population: FinitePopulation | None = None
    # How many independent clusters the observations lie in, for each observation. Fewer make the interval wider.
    clusters_each: float = 1.0

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None = None) -> "Spread":
        """Summarise these values, each with its weight if weights are given."""
        if weights is None or all_equal(weights):
            return cls(len(values), float(np.mean(values)), float(np.var(values)))
        mean = float(np.average(values, weights=weights))
        squares = np.square(weights, dtype=float)
        variance = float(np.average((values - mean) ** 2, weights=squares))
        return cls(float(weights.sum() ** 2 / squares.sum()), mean, variance)

    @property
    def exact(self) -> bool:
        """Whether the sample is the whole of a closed list, in all its cases."""
        population = self.population
        return population is not None and population.people_tested == population.cases_tested == 1

    @property
    def squared_error(self) -> float:
        """The squared standard error of the mean, without pseudo-observations."""
        across_people = self.variance / self.size
        population = self.population
        if population is None:
            return across_people
        across_cases = (1 - population.cases_tested) * population.within_variance / (self.size * population.cases_each)
        tested = population.people_tested
        return (1 - tested) * across_people + tested * min(across_cases, across_people)

    def padded(self, floor: float = 0.0) -> Estimate:
        """Return the estimate of the mean, with a pseudo-observation added at each end of the scale.

        For a closed list this is the two-stage estimate: the variance between people counts for the share that was
        not tested, and for the rest there is only the luck of which cases they got.
        """
        if self.exact:
            return Estimate.exactly(self.mean, floor)
        share = self.clusters_each
        across_people = inference.from_moments(self.size * share, self.mean, self.variance * share, floor)
        population = self.population
        if population is None:
            return across_people
        cases = self.size * population.cases_each
        across_cases = inference.from_moments(cases, self.mean, population.within_variance, floor)
        tested = population.people_tested
        closed = _mixed((1 - tested, across_people), (tested * (1 - population.cases_tested), across_cases))
        # The variance across people holds that of their cases too, so it is never too small.
        return min(closed, across_people, key=lambda estimate: estimate.variance)

    def resized(self, size: float) -> "Spread":
        """Return the spread as if the sample had this size, or the whole of a closed list that is shorter."""
        population = self.population
        if population is None:
            return replace(self, size=size)
        listed = self.size / population.people_tested
        size = min(size, listed)
        return replace(self, size=size, population=replace(population, people_tested=size / listed))

    def with_everybody(self, case_factor: float) -> "Spread":
        """Return the spread as if all of a closed list were tested, each in so many times as many cases."""
        if self.population is None:
            return self
        population = self.population
        cases_tested = min(1.0, population.cases_tested * case_factor)
        larger = FinitePopulation(1.0, cases_tested, population.cases_each * case_factor, population.within_variance)
        return replace(self, size=self.size / population.people_tested, population=larger)

    def clustered(self, clusters: float, added_error: float) -> "Spread":
        """Return the spread of observations that lie in this many clusters, which add this much squared error."""
        population = self.population
        if population is not None:
            # Closing the list takes away the luck of the people, and none of the clusters' luck.
            within_error = population.within_variance / (self.size * population.cases_each) + added_error
            cases_each = min(population.cases_each, clusters / self.size)
            within_variance = within_error * self.size * cases_each
            population = replace(population, cases_each=cases_each, within_variance=within_variance)
        variance = self.variance + added_error * self.size
        return replace(self, variance=variance, population=population, clusters_each=min(1.0, clusters / self.size))


def _mixed(*parts: tuple[float, Estimate]) -> Estimate:
    """Add up shares of the variances of several estimates of one mean.

    The pseudo-observations' pull on the centre shrinks as the standard error does, so that the interval keeps its
    shape. If it shrank faster, a rare miss among the few untested people would fall outside.
    """
    _, first = parts[0]
    variances = [(share * estimate.variance, estimate.df) for share, estimate in parts]
    pull = math.sqrt(sum(share * (estimate.centre - estimate.value) ** 2 for share, estimate in parts))
    return replace(
        first,
        centre=first.value + math.copysign(pull, first.centre - first.value),
        variance=sum(variance for variance, _ in variances),
        df=inference.satterthwaite(*variances),
    )


def all_equal(weights: np.ndarray) -> bool:
    """Return whether the weights are all equal, apart from rounding."""
    return bool(np.ptp(weights) <= 1e-9 * weights.max())
