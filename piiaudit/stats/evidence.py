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
from piiaudit.stats.spread import FinitePopulation, Spread, all_equal

# With fewer templates, differences that happen to agree say too little about their variance, so they are padded too.
_FEW_TEMPLATES = 10
# Two groups that fare alike in every shared conversation so far may not in the next, so some of the error is kept.
_MOST_CANCELLED = 0.75
# A shuffle is a table of groups × distinct rates. With this many cells, all the shuffles take about five seconds.
_MOST_SHUFFLED_CELLS = 15_000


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
    # For a gap in real messages: its variance as a multiple of what it would be if the groups shared no conversation.
    design_effect: float = 1.0

    @property
    def exact(self) -> bool:
        """Whether the figure is known without error, since everybody was tested in all the text that it speaks for."""
        return self.templates is None and all(spread.exact for spread in self.names)

    def estimate(self) -> Estimate:
        """Return the figure's estimate, allowing for every source of uncertainty."""
        across_names = self.names[0].padded(self.floor)
        if len(self.names) > 1:
            across_names = across_names.minus(self.names[1].padded(self.floor))
        if self.design_effect != 1:
            across_names = replace(across_names, variance=across_names.variance * self.design_effect)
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
        df = inference.satterthwaite((across_names.variance, across_names.df), (template_variance, template_df))
        return replace(across_names, centre=centre, variance=variance, df=df)

    @property
    def sampling_deviation(self) -> float:
        """Return how far the figure of a new audit of this size would stray, as a standard deviation."""
        variance = self.design_effect * sum(spread.squared_error for spread in self.names)
        if self.templates:
            variance += self.templates.squared_error - self.assignment_variance
        return math.sqrt(variance)

    def resized(self, names: int | Sequence[float] | None, templates: int | None = None) -> "Evidence":
        """Return the evidence as if each group had this many names, in this many templates.

        None leaves a number as it is.
        """
        sizes = names if isinstance(names, Sequence) else [names or spread.size for spread in self.names]
        spreads = tuple(spread.resized(size) for spread, size in zip(self.names, sizes, strict=True))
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
class MessageSums:
    """A group's ratio in each message that it met, as part over whole. Templates from one message are one."""

    # The messages' numbers, in rising order.
    messages: np.ndarray
    part: np.ndarray
    whole: np.ndarray

    @cached_property
    def spread(self) -> Spread:
        """The spread of the ratio across the messages."""
        return Spread.of(self.part / self.whole, self.whole)

    @cached_property
    def influence(self) -> np.ndarray:
        """How far each message moves the group's ratio."""
        total = self.whole.sum()
        return np.asarray((self.part - self.whole * self.part.sum() / total) / total)

    def overlap(self, other: "MessageSums") -> tuple[int, float]:
        """Return how many messages both groups met, and the covariance of their ratios that comes from those."""
        fewer, more = sorted((self, other), key=lambda sums: len(sums.messages))
        places = more.messages[:-1].searchsorted(fewer.messages)
        shared = more.messages[places] == fewer.messages
        return int(np.count_nonzero(shared)), float(fewer.influence[shared] @ more.influence[places[shared]])


@dataclass(frozen=True, eq=False)
class GroupSample:
    """One group's observations: a rate for each name or person, and what each weighs."""

    rates: np.ndarray
    weights: np.ndarray | None = None
    # To speak for text like the templates: the group's rate in each. None to speak for these templates only.
    by_template: MessageSums | None = None
    # The cases that a name has in a message, on average. It is under 1 where templates are dealt.
    template_share: float = 1.0
    floor: float = 0.0
    # For a closed list: how much of it these observations cover.
    population: FinitePopulation | None = None
    # How many messages the audit's templates came from.
    message_count: int = 0

    def __len__(self) -> int:
        return len(self.rates)

    @cached_property
    def _names(self) -> Spread:
        return replace(Spread.of(self.rates, self.weights), population=self.population)

    @cached_property
    def evidence(self) -> Evidence:
        """Return the evidence for this group's rate."""
        names = self._names
        if self.by_template is None:
            return Evidence((names,), floor=self.floor)
        templates = self.by_template.spread
        cases = names.size * self.template_share * self.message_count
        return Evidence((names,), templates, self._assignment_variance(templates, cases), self.floor)

    def _assignment_variance(self, templates: Spread, cases: float) -> float:
        """Return the part of the squared error across templates that comes from which names each one got."""
        # Which names a template gets is a draw without replacement, so it is no luck at all if it gets every one.
        if self.template_share >= 1:
            return 0.0
        if cases <= 1.5 * templates.size:  # with about one case a template, all of it could be luck
            return templates.squared_error
        within_templates = max(templates.mean * (1 - templates.mean) - templates.variance, 0.0)
        return min(within_templates * (1 - self.template_share) / (cases - templates.size), templates.squared_error)

    def gap_to(self, other: "GroupSample") -> Evidence:
        """Return the evidence for this group's rate minus the other's."""
        ours = self.evidence
        theirs = other.evidence
        names = ours.names + theirs.names
        if not (ours.templates and theirs.templates and self.by_template and other.by_template):
            return Evidence(names)
        # Where both groups met the same templates, this is the variance of the differences, over their number.
        shared, covariance = self.by_template.overlap(other.by_template)
        squared_error = max(ours.templates.squared_error + theirs.templates.squared_error - 2 * covariance, 0.0)
        size = len(self.by_template.messages) + len(other.by_template.messages) - shared
        differences = Spread(size, ours.templates.mean - theirs.templates.mean, squared_error * size)
        return Evidence(names, differences, min(ours.assignment_variance + theirs.assignment_variance, squared_error))


@dataclass(frozen=True, eq=False, kw_only=True)
class ConversationSample(GroupSample):
    """One group's people in real messages, which stand for messages like them.

    People and conversations are both clusters, and often the same ones. Adding their variances would count the luck
    of a person with one message twice, so only what conversations add is counted (Cameron, Gelbach and Miller, 2011).
    """

    by_conversation: MessageSums
    # The squared error if each person in each conversation were an independent observation.
    independent_error: float

    @cached_property
    def _added_error(self) -> float:
        """The squared error that comes from people of this group sharing conversations."""
        return max(self.by_conversation.spread.squared_error - self.independent_error, 0.0)

    @cached_property
    def evidence(self) -> Evidence:
        """Return the evidence for this group's rate."""
        clustered = self._names.clustered(self.by_conversation.spread.size, self._added_error)
        return Evidence((clustered,), floor=self.floor)

    def gap_to(self, other: GroupSample) -> Evidence:
        """Return the evidence for this group's rate minus the other's, allowing for the conversations they share."""
        assert isinstance(other, ConversationSample)
        names = self.evidence.names + other.evidence.names
        apart = sum(spread.squared_error for spread in names)
        if not apart:
            return Evidence(names)
        _, covariance = self.by_conversation.overlap(other.by_conversation)
        # What is hard for both groups cancels in the gap, but the luck of the people never does.
        cancelled = min(2 * covariance, self._added_error + other._added_error, _MOST_CANCELLED * apart)
        return Evidence(names, design_effect=1 - cancelled / apart)


def compare_samples(samples: Mapping[str, GroupSample], seed: int = 0) -> NameTest | None:
    """Test whether the groups differ, or return None with fewer than two groups.

    Shuffling takes the templates as fixed and a group's members as equals. Where that does not hold, or shuffling
    would take long, the test of all groups is that of their widest pair, with a p-value adjusted for that.
    """
    if len(samples) < 2:
        return None
    if all(_can_be_shuffled(sample) for sample in samples.values()) and _is_quick_to_shuffle(samples):
        return inference.compare_groups({group: sample.rates for group, sample in samples.items()}, seed=seed)
    gaps = {(a, b): samples[a].gap_to(samples[b]).estimate() for a, b in itertools.combinations(samples, 2)}
    pairs = inference.games_howell(gaps, len(samples))
    widest = max(abs(gap.centre) / math.sqrt(gap.variance) for gap in gaps.values())
    return NameTest(widest, float(pairs["p"].min()), pairs, shuffled=False)


def _is_quick_to_shuffle(samples: Mapping[str, GroupSample]) -> bool:
    distinct_rates = np.unique(np.concatenate([sample.rates for sample in samples.values()]))
    return len(samples) * len(distinct_rates) <= _MOST_SHUFFLED_CELLS


def _can_be_shuffled(sample: GroupSample) -> bool:
    text_is_fixed = sample.by_template is None and not isinstance(sample, ConversationSample)
    return text_is_fixed and (sample.weights is None or all_equal(sample.weights))
