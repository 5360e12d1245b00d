"""Try recipes on stored detections. Choosing the best of many flatters it, so all of this is an estimate."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from piiaudit.audit.creation import on_list
from piiaudit.audit.plan import interleaved
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus import seeded
from piiaudit.errors import InputError
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.coverage_matrix import CoverageMatrix, HiddenFlags
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.power import ExpectedChecks, RecipeEstimate, RecipeEvaluator
from piiaudit.maskers.recipe.file import MOST_PARTS

Outlook = Literal["likely", "uncertain", "over a limit"]
LIKELY = 0.8
SHOWN = 5
# Beyond this, a sample of the names gives as good an estimate.
_MOST_CHARACTERS = 4_000_000
_MOST_LABELS, _WAYS_JOINED, _PAIRS_EXTENDED, _TRIES = 4, 4, 6, 12


@dataclass(frozen=True)
class MaskerStep:
    """One masker, with what to hide of it."""

    source: AvailableMasker
    labels: tuple[str, ...]
    # Those of them that do not mark a name.
    further: tuple[str, ...] = ()
    threshold: float = 0.0


@dataclass(frozen=True, eq=False)
class Candidate:
    ways: tuple[MaskerStep, ...]
    whole_words: bool
    deny_list: bool
    estimate: RecipeEstimate
    checks: ExpectedChecks | None = None
    log_chance: float = -math.inf

    @property
    def outlook(self) -> Outlook:
        if self.estimate.strain > 1:
            return "over a limit"
        return "likely" if self.log_chance >= math.log(LIKELY) else "uncertain"

    @property
    def sources(self) -> frozenset[AvailableMasker]:
        return frozenset(way.source for way in self.ways)

    @property
    def steps(self) -> tuple[MaskerStep | None, ...]:
        """None is the deny list."""
        return *self.ways, *[None] * self.deny_list

    @property
    def per_second(self) -> float | None:
        speeds = [way.source.per_second for way in self.ways]
        return 1 / sum(1 / speed for speed in filter(None, speeds)) if all(speeds) else None

    @property
    def dollars_a_million(self) -> float | None:
        """The user's own code is taken to have no fee. None where a service's price is unknown."""
        fees = [way.source.costs.dollars_a_million for way in self.ways if way.source.costs.place == "service"]
        return None if None in fees else sum(filter(None, fees))

    @property
    def burden(self) -> tuple[float, ...]:
        """Less is simpler and cheaper. Speeds within a factor of about two are alike."""
        fee = math.inf if self.dollars_a_million is None else self.dollars_a_million
        slow = -round(math.log2(min(self.per_second or 10, 500)))
        changes = self.whole_words + sum(len(way.further) + bool(way.threshold) for way in self.ways)
        return len(self.ways), fee, self.deny_list, slow, changes

    @property
    def rank(self) -> tuple[float, ...]:
        if self.outlook == "likely":
            return 0, *self.burden, self.estimate.strain
        if self.outlook == "uncertain":
            return 1, -round(self.log_chance, 2), round(self.estimate.strain, 2), *self.burden
        return 2, round(self.estimate.strain, 2), *self.burden


class RecipeSearch:
    """`best` has the best recipe for each of a few sets of maskers, in order."""

    def __init__(
        self, audit: Audit, sources: Sequence[AvailableMasker], reserve: Holdout, denied: Sequence[str] = ()
    ) -> None:
        if not sources:
            raise InputError("No masker has finished with results that a recipe could use. Add one, or resume the run.")
        self.audit, self.sources, self.reserve, self.denied = audit, sources, reserve, denied
        self.settings, self.tried = reserve.settings, 0
        self.board = CoverageMatrix(audit, self._cases(), [source.detections.spans for source in sources], denied)
        self.judge = RecipeEvaluator(self.board.cases, self.settings, reserve.sizes)
        self._spans = dict(zip(sources, self.board.spans, strict=True))
        self._hidden: dict[tuple[MaskerStep | None, bool], HiddenFlags] = {}
        self.list_credit, self._listed = self._credited()
        self.as_they_are = [self._try((self._counted(source),), False, False) for source in sources]
        self.best = self._search()

    def as_it_is(self, masker: int) -> Candidate:
        """One of the audit's maskers; the first that was searched, if that one was not."""
        found = self.audit.detections(masker)
        return next((one for one in self.as_they_are if one.ways[0].source.detections is found), self.as_they_are[0])

    def outcomes(self, candidate: Candidate) -> Outcomes:
        return self._outcomes(candidate.ways, candidate.whole_words, candidate.deny_list)

    def spans(self, way: MaskerStep | None) -> np.ndarray:
        """What it hides before any widening. None is the deny list."""
        if way is None:
            return self._listed
        spans = self._spans[way.source]
        return spans[way.source.detections.has_label(spans, way.labels) & (spans["score"] >= way.threshold)]

    def _cases(self) -> Outcomes:
        plan, cases = self.audit.plan, self.audit.outcomes(0, self.settings)
        length = np.mean([sum(map(len, template.parts)) + 10 for template in plan.templates.templates])
        a_name = length * plan.per_name * self.reserve.templates_searched.mean()
        order = interleaved(plan.names, plan.setup.selection.seed)
        order = order[self.reserve.names_searched[order]][: max(1000, int(_MOST_CHARACTERS / a_name))]
        return cases.only(cases.people.index.isin(order)).in_templates(self.reserve.templates_searched)

    def _credited(self) -> tuple[float, np.ndarray]:
        """A list that was made from this audit holds its names and no others. So the search lets it hide no larger a
        share of the searched names than it holds of the fresh ones."""
        listed, cases = self.board.listed, self.board.cases
        here = on_list(self.audit.names, self.denied)[cases.people.index].mean() if self.denied else 0
        if not here:
            return 1.0, listed
        fresh = on_list(self.reserve.most, self.denied).mean() if self.reserve.most else 0
        credited = np.array([seeded.uniform(0, name) < fresh / here for name in cases.people["name"]])
        kept = np.isin(listed["sentence"], cases.sentence[credited[cases.person]]) | ~self.board.on_name(listed)
        return min(1.0, fresh / here), listed[kept]

    def _outcomes(self, ways: tuple[MaskerStep, ...], whole_words: bool, deny_list: bool) -> Outcomes:
        hidden = None
        for way in (*ways, *[None] * deny_list):
            if (way, whole_words) not in self._hidden:
                self._hidden[way, whole_words] = self.board.hidden(self.spans(way), widen=whole_words)
            hidden = hidden | self._hidden[way, whole_words] if hidden else self._hidden[way, whole_words]
        assert hidden
        scored = np.all([way.source.detections.scored for way in ways], axis=0)
        return self.board.outcomes(hidden, scored[self.board.cases.sentence])

    def _try(self, ways: tuple[MaskerStep, ...], whole_words: bool, deny_list: bool) -> Candidate:
        self.tried += 1
        return Candidate(
            ways, whole_words, deny_list, self.judge.estimate(self._outcomes(ways, whole_words, deny_list))
        )

    def _counted(self, source: AvailableMasker) -> MaskerStep:
        found = source.detections
        counted = found.counted_labels(self.settings)
        further = tuple(label for label in counted if label not in found.person_labels())
        return MaskerStep(source, tuple(counted), further, 0 if found.redacts else self.settings.threshold)

    def _ways(self, source: AvailableMasker) -> Iterator[MaskerStep]:
        """Its name labels with others that it gives to names, and thresholds that drop some of its false alarms."""
        found, spans = source.detections, self._spans[source]
        names = tuple(found.person_labels())
        on_names = np.bincount(spans["label"], spans["on_name"], len(found.labels))
        others = [found.labels[at] for at in np.argsort(-on_names, kind="stable") if on_names[at]]
        others = [label for label in others if label not in names]
        some = (itertools.combinations(others[:_MOST_LABELS], size) for size in range(_MOST_LABELS + 1))
        for further in dict.fromkeys([*itertools.chain(*some), tuple(others)]):
            if names or further:
                yield (way := MaskerStep(source, (*names, *further), further))
                hidden = self.spans(way)
                alarms = hidden["score"][~hidden["on_name"] & (hidden["score"] < 1)]
                marks = np.quantile(alarms, [0.5, 0.9, 1], method="lower") if len(alarms) else ()
                for threshold in sorted({(math.floor(round(mark * 100, 6)) + 1) / 100 for mark in marks}):
                    if threshold <= hidden["score"].max():
                        yield replace(way, threshold=threshold)

    def _search(self) -> list[Candidate]:
        lists = [False, True] if self.denied else [False]
        best: list[Candidate] = []
        joinable: dict[tuple[AvailableMasker, bool], list[MaskerStep]] = {}
        for source, as_it_is in zip(self.sources, self.as_they_are, strict=True):
            if source.detections.redacts:  # it gives no places to widen or join
                best.append(self._choose([as_it_is]))
                continue
            alone = []
            for widen in (False, True):
                found = [self._try((way,), widen, False) for way in self._ways(source)]
                joinable[source, widen] = kept = _worth_joining(found)
                alone += found + [self._try((way,), widen, True) for way in kept if self.denied]
                # Only what will be joined is worth its memory.
                self._hidden = {key: flags for key, flags in self._hidden.items() if _is_kept(key, joinable)}
            best += [self._choose(alone)] if alone else []
        joining = [source for source in self.sources if joinable.get((source, False))]
        teams: list[tuple[AvailableMasker, ...]] = list(itertools.combinations(joining, 2))
        for size in range(2, MOST_PARTS + 1):
            for team in teams:
                if not any(one.outlook == "likely" and one.sources < set(team) for one in best):
                    found = [
                        self._try(ways, widen, deny)
                        for widen, deny in itertools.product((False, True), lists)
                        for ways in itertools.product(*(joinable[source, widen] for source in team))
                    ]
                    best.append(self._choose(found))
            leading = sorted((one for one in best if len(one.ways) == size), key=lambda one: one.rank)
            larger = {one.sources | {added} for one in leading[:_PAIRS_EXTENDED] for added in joining}
            teams = [team for team in itertools.combinations(joining, size + 1) if frozenset(team) in larger]
        ranked = sorted(best, key=lambda one: one.rank)
        if not ranked:
            raise InputError("These maskers found nothing in any name, so no recipe of them can help. Add another.")
        # A further masker that brings nothing is no alternative.
        useful = [one for at, one in enumerate(ranked) if not any(o.sources < one.sources for o in ranked[:at])]
        return useful[:SHOWN]

    def _choose(self, found: list[Candidate]) -> Candidate:
        """Of recipes with the same maskers. Working out a chance is slow, so only the promising ones get it."""
        by_strain = sorted(found, key=lambda one: (round(one.estimate.strain, 2), one.burden))
        within = [one for one in by_strain if one.estimate.strain <= 1]
        judged = [self._judged(one) for one in within[:3] or by_strain[:1]]
        if any(one.outlook == "likely" for one in judged):
            for one in _simplest(within)[:_TRIES]:
                judged.append(self._judged(one))
                if judged[-1].outlook == "likely":
                    break
        return min(judged, key=lambda one: one.rank)

    def _judged(self, one: Candidate) -> Candidate:
        checks = self.judge.checks(self.outcomes(one))
        chance = self.judge.log_chance(checks, self.reserve.sizes, self.reserve.messages)
        return replace(one, checks=checks, log_chance=chance)


def _is_kept(
    key: tuple[MaskerStep | None, bool], joinable: dict[tuple[AvailableMasker, bool], list[MaskerStep]]
) -> bool:
    way, widen = key
    return way is None or way in joinable.get((way.source, widen), ())


def _simplest(found: list[Candidate]) -> list[Candidate]:
    """Simplest first; each keeps further within the limits than all simpler ones."""
    kept: list[Candidate] = []
    for one in sorted(found, key=lambda one: (one.burden, one.estimate.strain)):
        if not kept or (one.burden != kept[-1].burden and one.estimate.strain < kept[-1].estimate.strain):
            kept.append(one)
    return kept


def _worth_joining(found: list[Candidate]) -> list[MaskerStep]:
    """The plainest way, and a spread of those that no other beats on both misses and over-masking."""
    front: list[Candidate] = []
    for one in sorted(found, key=lambda one: (one.estimate.over_masking.value, one.estimate.fnr, one.burden)):
        if not front or one.estimate.fnr < front[-1].estimate.fnr:
            front.append(one)
    # Joining only adds to what is hidden needlessly.
    front = [one for one in front if one.estimate.over_masking.strain <= 1] or front[:1]
    spread = [front[round(at)] for at in np.linspace(0, len(front) - 1, _WAYS_JOINED)] if front else []
    return list(dict.fromkeys(one.ways[0] for one in [*found[:1], *spread]))
