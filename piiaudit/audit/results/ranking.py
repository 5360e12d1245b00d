"""All of an audit's maskers under one rule, with the paired differences between them."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import LEAST_PAIRED
from piiaudit.audit.results.samples import samples
from piiaudit.audit.setup import Settings
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.engine.costs import Costs, with_place
from piiaudit.stats import inference
from piiaudit.stats.evidence import GroupSample


@dataclass(frozen=True)
class MaskerStanding:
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
        return 1 - self.unscored / self.cases if self.cases else 0.0


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float

    @property
    def could_be_luck(self) -> bool:
        return self.low <= 0 <= self.high

    def __neg__(self) -> "Difference":
        return Difference(-self.value, -self.high, -self.low)


@dataclass(frozen=True)
class MaskerPair:
    """The first masker less the second, on the cases that both scored. None where those are too few."""

    paired: int
    fnr: Difference | None
    over_masking: Difference | None

    def __neg__(self) -> "MaskerPair":
        return MaskerPair(self.paired, self.fnr and -self.fnr, self.over_masking and -self.over_masking)


@dataclass(frozen=True, eq=False)
class MaskerRanking:
    # Under the one rule, which need not be the audit's.
    results: AuditResults
    # By verdict, and then by miss rate.
    standings: list[MaskerStanding]
    # Both ways round. Empty until the run is complete. The intervals hold together at 95%.
    pairs: dict[tuple[MaskerResults, MaskerResults], MaskerPair]

    @property
    def leader(self) -> MaskerStanding | None:
        """It misses least, of those with enough scored to be compared."""
        able = [standing for standing in self.standings if standing.scored_share >= LEAST_PAIRED]
        return min(able, key=lambda standing: standing.fnr, default=None)


def one_rule(results: AuditResults) -> Settings:
    """Redacted text has no labels, so beside it a name that is hidden under any label must count for all."""
    scored = [masker for masker in results.maskers if masker.outcomes().scored.any()]
    mixed = len({masker.detections.redacts for masker in scored}) > 1
    return results.settings.model_copy(update={"rule": "any"}) if mixed else results.settings


def rank_maskers(results: AuditResults) -> MaskerRanking:
    if (settings := one_rule(results)) != results.settings:
        results = AuditResults(results.audit, settings, with_names=results.with_names)

    def rank(standing: MaskerStanding) -> tuple[int, float]:
        verdict = standing.masker.verdict()
        order = ("pass", "not enough evidence", "fail").index(verdict.decision) if verdict else 3
        return order, math.inf if math.isnan(standing.fnr) else standing.fnr

    standings = sorted((_standing(masker) for masker in results.maskers), key=rank)
    return MaskerRanking(results, standings, _pairs(results) if results.complete else {})


def _standing(masker: MaskerResults) -> MaskerStanding:
    outcomes, overall = masker.outcomes(), masker.rates(NO_GROUPING)
    low, high = overall.table[["low", "high"]].iloc[0] if len(overall.table) else (math.nan, math.nan)
    grouped = {by: rates for by in masker.results.groupings if not math.isnan((rates := masker.rates(by)).gap)}
    worst = [(by, rates.ranked["group"].iloc[0], rates.ranked["fnr"].iloc[0]) for by, rates in grouped.items()]
    record = masker.audit.maskers[masker.position]
    return MaskerStanding(
        masker,
        overall.fnr,
        low,
        high,
        max(worst, key=lambda row: row[2], default=None),
        max(((by, rates.gap) for by, rates in grouped.items()), key=lambda row: row[1], default=None),
        outcomes.over_masking,
        int((~outcomes.scored).sum()),
        outcomes.scored.size,
        with_place(record.costs, record.spec),
    )


def _pairs(results: AuditResults) -> dict[tuple[MaskerResults, MaskerResults], MaskerPair]:
    """Every pair is allowed for, since the one that is read is picked after seeing the results."""
    wanted = list(itertools.combinations(results.maskers, 2))
    level = inference.simultaneous(2 * len(wanted))

    def difference(sample: GroupSample | None) -> Difference | None:
        if sample is None:
            return None
        estimate = sample.evidence.estimate()
        return Difference(estimate.value, *estimate.interval(level))

    pairs = {}
    for a, b in wanted:
        one, other = a.outcomes(), b.outcomes()
        both = one.scored & other.scored
        everyone = {"": np.arange(len(one.people))} if both.sum() >= LEAST_PAIRED * both.size else {}
        missed = (one.missed.astype(np.int8) - other.missed) * both
        hidden = (one.over_masked.astype(np.int32) - other.over_masked.astype(np.int32)) * both
        found = (
            samples(one, everyone, missed, both, floor=-1),
            samples(one, everyone, hidden, one.other_characters()[1] * both, by_size=True, floor=-1),
        )
        pairs[a, b] = MaskerPair(int(both.sum()), *(difference(each.get("")) for each in found))
        pairs[b, a] = -pairs[a, b]
    return pairs
