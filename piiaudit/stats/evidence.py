"""What an interval rests on: names or people, perhaps weighted, and perhaps a sample of templates too."""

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
    """`variance / size` is the squared standard error of `mean`. With weights, `size` is Kish's effective size."""

    size: float
    mean: float
    variance: float

    @classmethod
    def of(cls, values: np.ndarray, weights: np.ndarray | None = None) -> "Spread":
        if weights is None or _alike(weights):
            return cls(len(values), float(np.mean(values)), float(np.var(values)))
        mean, squares = float(np.average(values, weights=weights)), np.square(weights, dtype=float)
        variance = float(np.average((values - mean) ** 2, weights=squares))
        return cls(float(weights.sum() ** 2 / squares.sum()), mean, variance)

    def padded(self, floor: float = 0.0) -> Estimate:
        return inference.from_moments(self.size, self.mean, self.variance, floor)


@dataclass(frozen=True)
class Evidence:
    """For one rate, for a change in it (`floor` -1), or for the gap between two (two spreads across `names`)."""

    names: tuple[Spread, ...]
    # Across templates, of the rate or of the difference. None when the figure speaks for these templates alone.
    templates: Spread | None = None
    # The part of its squared error that is only the luck of which names were dealt to which template.
    deal: float = 0.0
    floor: float = 0.0

    def estimate(self) -> Estimate:
        first, *other = (spread.padded(self.floor) for spread in self.names)
        return self.widen(first.minus(other[0]) if other else first)

    def widen(self, found: Estimate) -> Estimate:
        """An estimate across names, with the variance across templates added."""
        if (templates := self.templates) is None:
            return found
        if found.floor < 0 and round(templates.size) >= _FEW_TEMPLATES:
            centre, added, df = found.centre, templates.variance / (templates.size - 1), templates.size - 1
        else:
            padded = templates.padded(found.floor)
            centre, added, df = padded.centre + found.value - templates.mean, padded.variance, padded.df
        variance = found.variance + added
        df = variance**2 / (found.variance**2 / found.df + added**2 / df)  # Satterthwaite
        return Estimate(found.value, centre, variance, df, found.floor)

    @property
    def drift(self) -> float:
        """How far the figure of a new audit of this size would stray, as a standard deviation."""
        across = sum(spread.variance / spread.size for spread in self.names)
        return math.sqrt(across + (self.templates.variance / self.templates.size - self.deal if self.templates else 0))

    def resized(self, names: int | Sequence[float] | None, templates: int | None = None) -> "Evidence":
        """As if each group had this many names, in this many templates. None leaves a number as it is."""
        sizes = names if isinstance(names, Sequence) else [names or spread.size for spread in self.names]
        spreads = tuple(replace(spread, size=size) for spread, size in zip(self.names, sizes, strict=True))
        if (old := self.templates) is None:
            return replace(self, names=spreads)
        deal = self.deal * sum(1 / spread.size for spread in spreads) / sum(1 / spread.size for spread in self.names)
        size = templates or old.size
        between = max(old.variance - self.deal * old.size, 0.0)
        return Evidence(spreads, Spread(size, old.mean, between + deal * size), deal, self.floor)


@dataclass(frozen=True, eq=False)
class GroupSample:
    """One group: a rate for each name or person, and what each weighs."""

    rates: np.ndarray
    weights: np.ndarray | None = None
    # To speak for similar text: the group's rate in each template, as part over whole. A whole of 0 is one not met.
    by_template: tuple[np.ndarray, np.ndarray] | None = None
    # The share of the templates that a name meets.
    met: float = 1.0
    floor: float = 0.0

    def __len__(self) -> int:
        return len(self.rates)

    @cached_property
    def evidence(self) -> Evidence:
        names = Spread.of(self.rates, self.weights)
        if self.by_template is None:
            return Evidence((names,), floor=self.floor)
        part, whole = self.by_template
        templates = Spread.of(part[whole > 0] / whole[whole > 0], whole[whole > 0])
        # Which names a template gets is a draw without replacement, so it is no luck at all if it gets every one.
        within = max(templates.mean * (1 - templates.mean) - templates.variance, 0.0)
        cases = names.size * self.met * len(whole)
        luck = within * (1 - self.met) / (cases - templates.size) if cases > 1.5 * templates.size else math.inf
        deal = min(luck if self.met < 1 else 0.0, templates.variance / templates.size)
        return Evidence((names,), templates, deal, self.floor)

    @cached_property
    def _pull(self) -> np.ndarray:
        """How far each template moves the group's rate."""
        assert self.by_template is not None
        part, whole = self.by_template
        return np.asarray((part - whole * part.sum() / whole.sum()) / whole.sum())

    def gap_to(self, other: "GroupSample") -> Evidence:
        ours, theirs = self.evidence, other.evidence
        if not (ours.templates and theirs.templates and self.by_template and other.by_template):
            return Evidence(ours.names + theirs.names)
        # Where both groups met the same templates, this is the variance of the differences, over their number.
        error = float(((self._pull - other._pull) ** 2).sum())
        size = int(np.count_nonzero(self.by_template[1] + other.by_template[1]))
        differences = Spread(size, ours.templates.mean - theirs.templates.mean, error * size)
        return Evidence(ours.names + theirs.names, differences, min(ours.deal + theirs.deal, error))


def compare_samples(samples: Mapping[str, GroupSample], seed: int = 0) -> NameTest | None:
    """None with fewer than two groups.

    Shuffling takes the templates as fixed and a group's members as equals. Where that does not hold, the test of all
    groups is that of their widest pair, whose p-value is already adjusted for being the widest.
    """
    if len(samples) < 2:
        return None
    if all(one.by_template is None and (one.weights is None or _alike(one.weights)) for one in samples.values()):
        return inference.compare_groups({group: one.rates for group, one in samples.items()}, seed=seed)
    gaps = {(a, b): samples[a].gap_to(samples[b]).estimate() for a, b in itertools.combinations(samples, 2)}
    pairs = inference.games_howell(gaps, len(samples))
    widest = max(abs(gap.centre) / math.sqrt(gap.variance) for gap in gaps.values())
    return NameTest(widest, float(pairs["p"].min()), pairs, shuffled=False)


def _alike(weights: np.ndarray) -> bool:
    return bool(np.ptp(weights) <= 1e-9 * weights.max())
