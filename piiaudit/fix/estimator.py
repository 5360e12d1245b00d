"""Estimates what a recipe would do from an audit's stored detections, without running any masker."""

import operator
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from piiaudit.audit.creation import is_on_deny_list
from piiaudit.audit.results import text_kinds
from piiaudit.audit.results.samples import rows_by_group
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus import seeded
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.candidates import Candidate, DenyListStep, MaskerStep, RecipeDesign, Step
from piiaudit.fix.coverage_matrix import CoverageMatrix, HiddenFlags, TargetOutcomes
from piiaudit.fix.estimates import Obstacle, ValidationSize
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.power import RecipeEvaluator
from piiaudit.fix.searched_cases import searched_cases, sentences_of


class RecipeEstimator:
    """Tries recipes on the part of an audit that is not held out."""

    def __init__(
        self, audit: Audit, maskers: Sequence[AvailableMasker], holdout: Holdout, deny_list: Sequence[str] = ()
    ) -> None:
        self._templates = audit.templates
        self._holdout = holdout
        self.searched = searched_cases(audit, holdout)
        all_spans = [masker.detections.spans for masker in maskers]
        self.matrix = CoverageMatrix(audit, sentences_of(self.searched), all_spans, deny_list)
        self._masker_spans = dict(zip(maskers, self.matrix.masker_spans, strict=True))
        # The templates whose slot each masker's own model had proposed.
        self._self_found = {masker: self._slots_found_by(masker) for masker in maskers}
        # The share of the deny list's hits on the searched names that the estimates count.
        self.deny_list_credit = _deny_list_credit(audit, self.searched.audited, holdout, deny_list)
        self._deny_list_spans = self._credited_deny_list_spans()
        # By step, and by whether it hides whole words.
        self._hidden_flags: dict[tuple[Step, bool], HiddenFlags] = {}
        # By those of a recipe's maskers that change what a verdict checks.
        self._evaluators: dict[frozenset[AvailableMasker], RecipeEvaluator] = {}

    def estimate(self, recipe: RecipeDesign) -> Candidate:
        """Return the recipe with its estimated figures."""
        estimate = self._evaluator(recipe).estimate(self._target_outcomes(recipe))
        real_text = recipe.on_real_text(self._holdout.settings.policy)
        if real_text and real_text.is_clearly_worse:
            estimate = replace(estimate, obstacles=(*estimate.obstacles, "real text"))
        return Candidate(recipe, estimate)

    def with_power(self, candidate: Candidate) -> Candidate:
        """Return the candidate with its chance of passing the largest validation that the holdout allows."""
        evaluator = self._evaluator(candidate.recipe)
        found = self._target_outcomes(candidate.recipe)
        checks = evaluator.checks(found)
        of_policy = evaluator.log_power(checks, self._holdout.largest)
        of_guards = evaluator.log_chance_of_guards(found, candidate.estimate) if found.scored.any() else 0.0
        return replace(candidate, checks=checks, log_power=of_policy + of_guards)

    def log_power_at(self, candidate: Candidate, size: ValidationSize) -> float:
        """Return the log of the chance that a candidate from `with_power` meets the policy's checks at this size."""
        assert candidate.checks is not None
        return self._evaluator(candidate.recipe).log_power(candidate.checks, size)

    def outcomes(self, recipe: RecipeDesign, cases: Outcomes | None = None) -> Outcomes:
        """Return what the recipe would do in some of the `searched` cases, by default those of the audited names.

        A case that one masker failed on is unscored.
        """
        cases = cases or self.searched.audited
        return self._target_outcomes(recipe).of_cases(cases, self.matrix.positions_of(cases))

    def all_spans(self, masker: AvailableMasker) -> np.ndarray:
        """Return all that a masker found in the searched sentences, under any label and with any score."""
        return self._masker_spans[masker]

    def spans(self, step: Step) -> np.ndarray:
        """Return what a step hides in the searched sentences, before any widening to whole words."""
        if isinstance(step, DenyListStep):
            return self._deny_list_spans
        spans = self._masker_spans[step.masker]
        has_label = step.masker.detections.has_label(spans, step.labels)
        return spans[has_label & (spans["score"] >= step.threshold)]

    def forget_all_but(self, needed: Collection[tuple[MaskerStep, bool]]) -> None:
        """Free the remembered flags of masker steps, but for these pairs of a step and its `whole_words`."""
        self._hidden_flags = {
            (step, whole_words): flags
            for (step, whole_words), flags in self._hidden_flags.items()
            if isinstance(step, DenyListStep) or (step, whole_words) in needed
        }

    def _hidden_by(self, step: Step, whole_words: bool) -> HiddenFlags:
        if (step, whole_words) not in self._hidden_flags:
            self._hidden_flags[step, whole_words] = self.matrix.hidden(self.spans(step), whole_words=whole_words)
        return self._hidden_flags[step, whole_words]

    def _target_outcomes(self, recipe: RecipeDesign) -> TargetOutcomes:
        hidden = reduce(operator.or_, (self._hidden_by(step, recipe.whole_words) for step in recipe.steps))
        scored = np.all([step.masker.detections.scored for step in recipe.masker_steps], axis=0)
        return self.matrix.outcomes(hidden, scored)

    def _slots_found_by(self, masker: AvailableMasker) -> set[int]:
        if not self._templates.from_messages:
            return set()
        return set(np.flatnonzero(text_kinds.slots_found_by(self._templates, masker.record)).tolist())

    def _evaluator(self, recipe: RecipeDesign) -> RecipeEvaluator:
        special = frozenset(masker for masker in recipe.maskers if masker.deny_listed or self._self_found[masker])
        if special not in self._evaluators:
            self._evaluators[special] = self._new_evaluator(special)
        return self._evaluators[special]

    def _new_evaluator(self, maskers: Collection[AvailableMasker]) -> RecipeEvaluator:
        """Allow for the slots that these maskers found themselves, and for the deny lists that are built into them."""
        settings = self._holdout.settings
        obstacles: list[Obstacle] = []
        self_found = set[int]().union(*(self._self_found[masker] for masker in maskers))
        searched = replace(self.searched, self_found=sorted(self_found))
        if len(self_found) == len(self._templates.templates) and self._templates.unreviewed:
            obstacles.append("own slots")

        rows = searched.audited.people.index
        is_listed = rows.isin([row for masker in maskers for row in masker.deny_listed])
        if is_listed.any() and not settings.closed_list:
            if _lists_a_whole_group(searched.audited, is_listed, settings.groupings or ()):
                obstacles.append("own deny list")
            else:
                searched = replace(searched.of_names(rows[~is_listed]), other_people=searched.other_people)
        return RecipeEvaluator(searched, self.matrix, settings, self._holdout.largest, tuple(obstacles))

    def _credited_deny_list_spans(self) -> np.ndarray:
        """Keep the deny list's hits on a seeded share of the names, and all its hits on other text."""
        spans = self.matrix.deny_list_spans
        if self.deny_list_credit == 1:
            return spans
        cases = self.searched.audited
        is_credited = np.array([seeded.uniform(0, name) < self.deny_list_credit for name in cases.people["name"]])
        credited_sentences = cases.sentence[is_credited[cases.person]]
        return spans[np.isin(spans["sentence"], credited_sentences) | ~spans["on_name"]]


def _lists_a_whole_group(cases: Outcomes, is_listed: np.ndarray, groupings: Sequence[str]) -> bool:
    groups = (rows for by in groupings for rows in rows_by_group(cases.groups(by)).values() if len(rows) > 1)
    return bool(is_listed.all()) or any(is_listed[rows].all() for rows in groups)


def _deny_list_credit(audit: Audit, cases: Outcomes, holdout: Holdout, deny_list: Sequence[str]) -> float:
    """Return the share of a deny list's hits on names that should count, which is what the validation will allow.

    For an open list that is none, since the tested people are taken off it. For a closed one, a list that was made
    from this audit holds its names and no others, so it may hide no larger a share than it holds of the held-out ones.
    """
    if not deny_list:
        return 1.0
    if holdout.names is None or not holdout.settings.closed_list:
        return 0.0
    share_of_searched = is_on_deny_list(audit.names, deny_list)[cases.people.index].mean()
    if not share_of_searched:
        return 1.0
    share_of_holdout = is_on_deny_list(holdout.names, deny_list).mean()
    return float(min(1.0, share_of_holdout / share_of_searched))
