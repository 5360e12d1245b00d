"""This module ranks an audit's maskers under one rule, with the paired differences between them."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import MIN_PAIRED_SHARE
from piiaudit.audit.results.samples import ratio_samples
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.costs import Costs, with_inferred_place
from piiaudit.stats import inference
from piiaudit.stats.evidence import GroupSample


@dataclass(frozen=True)
class MaskerStanding:
    """The figures by which one masker is compared with the others."""

    masker: MaskerResults
    # The miss rate over all names or people, with its 95% interval. NaN with nothing scored.
    fnr: float
    low: float
    high: float
    # Over all the verdict's groupings: (grouping, group, miss rate), and (grouping, gap). None without two groups.
    worst: tuple[str, str, float] | None
    gap: tuple[str, float] | None
    over_masking: float
    unscored: int
    cases: int
    costs: Costs

    @property
    def scored_share(self) -> float:
        """Return the share of the masker's cases that could be scored."""
        return 1 - self.unscored / self.cases if self.cases else 0.0


@dataclass(frozen=True)
class Difference:
    """A difference between two maskers' rates, with its interval."""

    value: float
    low: float
    high: float

    @property
    def could_be_luck(self) -> bool:
        """Return whether the interval includes 0. An exact difference has no interval, and owes nothing to luck."""
        return self.low <= 0 <= self.high and self.low < self.high

    def __neg__(self) -> "Difference":
        return Difference(-self.value, -self.high, -self.low)


@dataclass(frozen=True)
class MaskerPair:
    """The first masker's rates minus the second's, on the cases that both scored.

    A difference is None where those cases are too few.
    """

    paired: int
    fnr: Difference | None
    over_masking: Difference | None

    def __neg__(self) -> "MaskerPair":
        return MaskerPair(
            paired=self.paired,
            fnr=None if self.fnr is None else -self.fnr,
            over_masking=None if self.over_masking is None else -self.over_masking,
        )


@dataclass(frozen=True, eq=False)
class MaskerRanking:
    """An audit's maskers in order of merit, with the difference between every two of them."""

    # Under the one rule, which need not be the audit's.
    results: AuditResults
    # By verdict, and then by miss rate.
    standings: list[MaskerStanding]
    # Both ways round. Empty until the run is complete. The intervals hold together at 95%.
    pairs: dict[tuple[MaskerResults, MaskerResults], MaskerPair]

    @property
    def leader(self) -> MaskerStanding | None:
        """Return the masker that misses least, of those with enough scored to be compared."""
        comparable = [standing for standing in self.standings if standing.scored_share >= MIN_PAIRED_SHARE]
        return min(comparable, key=lambda standing: standing.fnr, default=None)


def settings_for_comparison(results: AuditResults) -> Settings:
    """Return the settings under which all the audit's maskers can be compared fairly.

    Redacted text has no labels, so beside it a name that is hidden under any label must count for all.
    """
    redacts = {masker.detections.redacts for masker in results.maskers if masker.outcomes().scored.any()}
    if len(redacts) > 1:
        return results.settings.model_copy(update={"rule": "any"})
    return results.settings


def rank_maskers(results: AuditResults) -> MaskerRanking:
    """Rank the audit's maskers by verdict and then by miss rate, judging them all by the same rule."""
    settings = settings_for_comparison(results)
    if settings != results.settings:
        results = AuditResults(results.audit, settings)
    standings = sorted((_standing(masker) for masker in results.maskers), key=_rank)
    return MaskerRanking(results, standings, pairs=_pairs(results) if results.complete else {})


def _rank(standing: MaskerStanding) -> tuple[int, float]:
    """Return the key that sorts the best masker first, and one with no verdict or no rate last."""
    decisions = ("pass", "not enough evidence", "fail")
    verdict = standing.masker.verdict()
    verdict_rank = decisions.index(verdict.decision) if verdict else len(decisions)
    return verdict_rank, math.inf if math.isnan(standing.fnr) else standing.fnr


def _standing(masker: MaskerResults) -> MaskerStanding:
    overall = masker.rates(NO_GROUPING)
    low = high = math.nan
    if len(overall.table):
        low, high = overall.table[["low", "high"]].iloc[0]
    worst_groups = []
    gaps = []
    for by in masker.results.groupings:
        rates = masker.rates(by)
        if not math.isnan(rates.gap):
            worst_groups.append((by, rates.ranked["group"].iloc[0], rates.ranked["fnr"].iloc[0]))
            gaps.append((by, rates.gap))
    outcomes = masker.outcomes()
    record = masker.audit.maskers[masker.position]
    return MaskerStanding(
        masker=masker,
        fnr=overall.fnr,
        low=low,
        high=high,
        worst=max(worst_groups, key=lambda row: row[2], default=None),
        gap=max(gaps, key=lambda row: row[1], default=None),
        over_masking=outcomes.over_masking,
        unscored=int((~outcomes.scored).sum()),
        cases=outcomes.scored.size,
        costs=with_inferred_place(record.costs, record.spec),
    )


def _pairs(results: AuditResults) -> dict[tuple[MaskerResults, MaskerResults], MaskerPair]:
    """Compare every two maskers, both ways round."""
    combinations = list(itertools.combinations(results.maskers, 2))
    # Both measures of every pair are allowed for, since the one that is read is picked after seeing the results.
    level = inference.simultaneous(2 * len(combinations))
    pairs = {}
    for first, second in combinations:
        pairs[first, second] = _compare_pair(first.outcomes(), second.outcomes(), level)
        pairs[second, first] = -pairs[first, second]
    return pairs


def _compare_pair(first: Outcomes, second: Outcomes, level: float) -> MaskerPair:
    both_scored = first.scored & second.scored
    paired = int(both_scored.sum())
    if paired < MIN_PAIRED_SHARE * both_scored.size:
        return MaskerPair(paired, fnr=None, over_masking=None)
    everyone = {"": np.arange(len(first.people))}
    extra_misses = (first.missed.astype(np.int8) - second.missed) * both_scored
    first_hidden, other_characters = first.other_characters()
    second_hidden, _ = second.other_characters()
    extra_hidden = (first_hidden.astype(float) - second_hidden) * both_scored
    fnr = ratio_samples(first, everyone, extra_misses, both_scored, floor=-1)
    over_masking = ratio_samples(first, everyone, extra_hidden, other_characters * both_scored, by_size=True, floor=-1)
    return MaskerPair(paired, _difference(fnr.get(""), level), _difference(over_masking.get(""), level))


def _difference(sample: GroupSample | None, level: float) -> Difference | None:
    if sample is None:
        return None
    estimate = sample.evidence.estimate()
    low, high = estimate.interval(level)
    return Difference(estimate.value, low, high)
