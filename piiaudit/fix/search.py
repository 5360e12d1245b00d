"""The search for the best recipes. Choosing the best of many flatters it, so its figures are only estimates."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.errors import InputError
from piiaudit.fix.available_maskers import AvailableMasker, masker_key
from piiaudit.fix.candidates import Candidate, MaskerStep, RecipeDesign
from piiaudit.fix.estimator import RecipeEstimator
from piiaudit.fix.holdout import Holdout
from piiaudit.maskers.recipe.file import MAX_PARTS

_RECIPES_SHOWN = 5
# Every combination is tried of a masker's extra labels that most often cover a name, up to this many labels.
_LABELS_COMBINED = 4
# Thresholds are tried that drop these shares of a step's false alarms.
_FALSE_ALARM_QUANTILES = (0.5, 0.9, 1)
# Besides its plainest step, this many of a masker's steps are joined with other maskers'.
_STEPS_JOINED = 4
# This many of the best pairs get a third masker.
_COMBINATIONS_EXTENDED = 6
# Of the recipes with the same maskers, power is worked out for the few safest, and then for some simpler ones.
_SAFEST_ASSESSED = 3
_SIMPLEST_ASSESSED = 12
# A deny list that a recipe does not need is added if it lowers the log of the recipe's power by no more than this.
_MOST_POWER_FOR_DENY_LIST = 0.05

Combination = tuple[AvailableMasker, ...]


class RecipeSearch:
    """A finished search for recipes. Making one carries it out.

    `best` has the best recipe for each of a few sets of maskers, best first. `baselines` has each masker as the audit
    ran it, with those in `left_out`, which are there to compare with and go into no recipe.
    """

    def __init__(
        self,
        audit: Audit,
        maskers: Sequence[AvailableMasker],
        holdout: Holdout,
        deny_list: Sequence[str] = (),
        left_out: Sequence[AvailableMasker] = (),
    ) -> None:
        if not maskers:
            raise InputError("No masker has finished with results that a recipe could use. Add one, or resume the run.")
        self.audit = audit
        self.maskers = maskers
        self.left_out = left_out
        self.holdout = holdout
        self.settings = holdout.settings
        self.deny_list = sorted(set(deny_list))
        self.estimator = RecipeEstimator(audit, [*maskers, *left_out], holdout, deny_list)
        self.baselines = {masker: self.estimator.estimate(self._as_audited(masker)) for masker in (*maskers, *left_out)}
        self.recipes_tried = len(maskers)
        self._deny_list_can_help = bool(self.deny_list) and self.estimator.deny_list_credit > 0
        # The steps that are worth joining with other maskers', by masker and by whether they hide whole words.
        self._joinable_steps: dict[tuple[AvailableMasker, bool], list[MaskerStep]] = {}
        self.best = self._search()

    def baseline_of(self, audited: MaskerResults) -> Candidate:
        """Return the baseline of one of the audit's maskers, or the first baseline if that masker has none."""
        for masker, baseline in self.baselines.items():
            if masker_key(masker.record) == masker_key(audited.record):
                return baseline
        return self.baselines[self.maskers[0]]

    def number_of(self, candidate: Candidate) -> int:
        """Return the number, from 1, by which users know one of the best recipes."""
        return self.best.index(candidate) + 1

    def _as_audited(self, masker: AvailableMasker) -> RecipeDesign:
        """Return the recipe that hides just what the audit's settings count for this masker."""
        detections = masker.detections
        labels = tuple(detections.counted_labels(self.settings))
        extra_labels = tuple(label for label in labels if label not in detections.person_labels())
        threshold = 0 if detections.redacts else self.settings.threshold
        return RecipeDesign((MaskerStep(masker, labels, extra_labels, threshold),))

    def _try(self, recipe: RecipeDesign) -> Candidate:
        self.recipes_tried += 1
        return self.estimator.estimate(recipe)

    def _search(self) -> list[Candidate]:
        single = self._best_of_each_masker()
        if not single:
            raise InputError("These maskers found nothing in any name, so no recipe of them can help. Add another.")
        ranked = sorted([*single, *self._best_of_each_combination(single)], key=lambda candidate: candidate.rank)
        return [self._with_deny_list(candidate) for candidate in _without_needless_maskers(ranked)[:_RECIPES_SHOWN]]

    def _with_deny_list(self, candidate: Candidate) -> Candidate:
        """Add the user's deny list where it does the recipe no harm, since it protects those who are on it."""
        recipe = candidate.recipe
        rewrites = any(masker.detections.redacts for masker in recipe.maskers)
        if not self.deny_list or recipe.uses_deny_list or rewrites or candidate.outlook == "over a limit":
            return candidate
        listed = self.estimator.with_power(self._try(replace(recipe, uses_deny_list=True)))
        keeps_power = listed.log_power >= candidate.log_power - _MOST_POWER_FOR_DENY_LIST
        return listed if keeps_power and listed.outlook == candidate.outlook else candidate

    def _best_of_each_masker(self) -> list[Candidate]:
        best = []
        for masker in self.maskers:
            if masker.detections.redacts:  # rewritten text has no spans to widen or join
                candidates = [self.baselines[masker]]
            else:
                candidates = self._try_alone(masker, whole_words=False) + self._try_alone(masker, whole_words=True)
            if candidates:
                best.append(self._best_of(candidates))
        return best

    def _try_alone(self, masker: AvailableMasker, *, whole_words: bool) -> list[Candidate]:
        """Try each step of one masker, note those worth joining, and try those with the deny list too."""
        candidates = [self._try(RecipeDesign((step,), whole_words)) for step in self._steps_of(masker)]
        joinable = _steps_worth_joining(candidates)
        self._joinable_steps[masker, whole_words] = joinable
        if self._deny_list_can_help:
            candidates += [self._try(RecipeDesign((step,), whole_words, uses_deny_list=True)) for step in joinable]
        # Only what will be joined is worth its memory.
        needed = {(step, widened) for (_, widened), steps in self._joinable_steps.items() for step in steps}
        self.estimator.forget_all_but(needed)
        return candidates

    def _steps_of(self, masker: AvailableMasker) -> Iterator[MaskerStep]:
        """Yield the steps to try for a masker, plainest first: each set of labels, and then its thresholds."""
        person_labels = tuple(masker.detections.person_labels())
        for extra_labels in self._extra_label_sets(masker):
            if not person_labels and not extra_labels:
                continue
            step = MaskerStep(masker, (*person_labels, *extra_labels), extra_labels)
            yield step
            for threshold in _useful_thresholds(self.estimator.spans(step)):
                yield replace(step, threshold=threshold)

    def _extra_label_sets(self, masker: AvailableMasker) -> list[tuple[str, ...]]:
        """Return sets of the other labels that a masker gives to names, from none of them up to all."""
        labels = masker.detections.labels
        spans = self.estimator.all_spans(masker)
        hits_on_names = np.bincount(spans["label"], spans["on_name"], len(labels))
        commonest_first = [labels[index] for index in np.argsort(-hits_on_names, kind="stable") if hits_on_names[index]]
        extra_labels = [label for label in commonest_first if label not in masker.detections.person_labels()]

        label_sets: list[tuple[str, ...]] = []
        for size in range(_LABELS_COMBINED + 1):
            label_sets += itertools.combinations(extra_labels[:_LABELS_COMBINED], size)
        if len(extra_labels) > _LABELS_COMBINED:
            label_sets.append(tuple(extra_labels))
        return label_sets

    def _best_of_each_combination(self, single: list[Candidate]) -> list[Candidate]:
        """Join every pair of maskers, and extend the best pairs. `single` has the best recipe of each masker alone."""
        joinable = [masker for masker in self.maskers if self._joinable_steps.get((masker, False))]
        combinations: list[Combination] = list(itertools.combinations(joinable, 2))
        joined: list[Candidate] = []
        for size in range(2, MAX_PARTS + 1):
            best_of_size = [
                self._best_of(self._try_together(combination))
                for combination in combinations
                if not _fewer_maskers_suffice(combination, [*single, *joined])
            ]
            joined += best_of_size
            combinations = _extensions(best_of_size, joinable, size + 1)
        return joined

    def _try_together(self, combination: Combination) -> list[Candidate]:
        deny_list_choices = (False, True) if self._deny_list_can_help else (False,)
        candidates = []
        for whole_words, uses_deny_list in itertools.product((False, True), deny_list_choices):
            steps_by_masker = [self._joinable_steps[masker, whole_words] for masker in combination]
            for steps in itertools.product(*steps_by_masker):
                candidates.append(self._try(RecipeDesign(steps, whole_words, uses_deny_list)))
        return candidates

    def _best_of(self, candidates: list[Candidate]) -> Candidate:
        """Choose among recipes with the same maskers. Power is slow to work out, so only promising ones get it."""
        safest_first = sorted(candidates, key=lambda one: (round(one.estimate.limit_ratio, 2), one.recipe.complexity))
        within_limits = [candidate for candidate in safest_first if candidate.estimate.limit_ratio <= 1]
        if not within_limits:
            return self.estimator.with_power(min(candidates, key=lambda candidate: candidate.rank))

        assessed = [self.estimator.with_power(candidate) for candidate in within_limits[:_SAFEST_ASSESSED]]
        if any(candidate.outlook == "likely" for candidate in assessed):
            # A simpler recipe may be likely to pass as well.
            for candidate in _simplest_first(within_limits)[:_SIMPLEST_ASSESSED]:
                assessed.append(self.estimator.with_power(candidate))
                if assessed[-1].outlook == "likely":
                    break
        return min(assessed, key=lambda candidate: candidate.rank)


def _useful_thresholds(spans: np.ndarray) -> list[float]:
    """Return thresholds, in hundredths, that drop some or all of the false alarms but not every span."""
    false_alarm_scores = spans["score"][~spans["on_name"] & (spans["score"] < 1)]
    if not len(false_alarm_scores):
        return []
    scores = np.quantile(false_alarm_scores, _FALSE_ALARM_QUANTILES, method="lower")
    just_above = {(math.floor(round(score * 100, 6)) + 1) / 100 for score in scores}
    return sorted(threshold for threshold in just_above if threshold <= spans["score"].max())


def _steps_worth_joining(candidates: list[Candidate]) -> list[MaskerStep]:
    """Return the plainest step, and a spread of those that no other beats on both misses and over-masking."""
    if not candidates:
        return []
    front = _pareto_front(candidates)
    # Joining only adds to what is hidden needlessly.
    within_limit = [candidate for candidate in front if candidate.estimate.over_masking.limit_ratio <= 1]
    front = within_limit or front[:1]
    spread = [front[round(position)] for position in np.linspace(0, len(front) - 1, _STEPS_JOINED)]
    return list(dict.fromkeys(candidate.recipe.masker_steps[0] for candidate in [candidates[0], *spread]))


def _pareto_front(candidates: list[Candidate]) -> list[Candidate]:
    """Order candidates by over-masking, and keep each that misses fewer names than all before it."""

    def sort_key(candidate: Candidate) -> tuple[float, float, tuple[float, ...]]:
        return candidate.estimate.over_masking.value, candidate.estimate.fnr, candidate.recipe.complexity

    front: list[Candidate] = []
    for candidate in sorted(candidates, key=sort_key):
        if not front or candidate.estimate.fnr < front[-1].estimate.fnr:
            front.append(candidate)
    return front


def _simplest_first(candidates: list[Candidate]) -> list[Candidate]:
    """Order candidates by complexity, and keep each that is further within the limits than all simpler ones."""
    simplest, *others = sorted(candidates, key=lambda one: (one.recipe.complexity, one.estimate.limit_ratio))
    ladder = [simplest]
    for candidate in others:
        is_more_complex = candidate.recipe.complexity != ladder[-1].recipe.complexity
        if is_more_complex and candidate.estimate.limit_ratio < ladder[-1].estimate.limit_ratio:
            ladder.append(candidate)
    return ladder


def _fewer_maskers_suffice(combination: Combination, candidates: list[Candidate]) -> bool:
    return any(one.outlook == "likely" and one.recipe.maskers < set(combination) for one in candidates)


def _extensions(candidates: list[Candidate], maskers: list[AvailableMasker], size: int) -> list[Combination]:
    """Return the combinations of `size` maskers that add one to the maskers of a leading candidate."""
    leading = sorted(candidates, key=lambda candidate: candidate.rank)[:_COMBINATIONS_EXTENDED]
    extended = {candidate.recipe.maskers | {masker} for candidate in leading for masker in maskers}
    return [combination for combination in itertools.combinations(maskers, size) if frozenset(combination) in extended]


def _without_needless_maskers(ranked: list[Candidate]) -> list[Candidate]:
    """Drop each recipe that ranks below one with only some of its maskers, since it is no real alternative."""
    return [
        candidate
        for position, candidate in enumerate(ranked)
        if not any(better.recipe.maskers < candidate.recipe.maskers for better in ranked[:position])
    ]
