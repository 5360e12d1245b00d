"""Estimates what a recipe would do from an audit's stored detections, without running any masker."""

import operator
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from piiaudit.audit.creation import is_on_deny_list
from piiaudit.audit.plan import interleaved_order
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.corpus import seeded
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.candidates import Candidate, DenyListStep, MaskerStep, RecipeDesign, Step
from piiaudit.fix.coverage_matrix import CoverageMatrix, HiddenFlags
from piiaudit.fix.holdout import Holdout
from piiaudit.fix.power import RecipeEvaluator

# Beyond this many characters, a sample of the names gives as good an estimate.
_MOST_CHARACTERS = 4_000_000
_SMALLEST_SAMPLE = 1000
_TYPICAL_NAME_LENGTH = 10


class RecipeEstimator:
    """Tries recipes on the part of an audit that is not held out."""

    def __init__(
        self, audit: Audit, maskers: Sequence[AvailableMasker], holdout: Holdout, deny_list: Sequence[str] = ()
    ) -> None:
        self._holdout = holdout
        all_spans = [masker.detections.spans for masker in maskers]
        self.matrix = CoverageMatrix(audit, _searched_cases(audit, holdout), all_spans, deny_list)
        self.evaluator = RecipeEvaluator(self.matrix.cases, holdout.settings, holdout.sizes)
        self._masker_spans = dict(zip(maskers, self.matrix.masker_spans, strict=True))
        # The share of the deny list's hits on the searched names that the estimates count.
        self.deny_list_credit = _deny_list_credit(audit, self.matrix.cases, holdout, deny_list)
        self._deny_list_spans = self._credited_deny_list_spans()
        # By step, and by whether it hides whole words.
        self._hidden_flags: dict[tuple[Step, bool], HiddenFlags] = {}

    def estimate(self, recipe: RecipeDesign) -> Candidate:
        """Return the recipe with its estimated figures."""
        return Candidate(recipe, self.evaluator.estimate(self.outcomes(recipe)))

    def with_power(self, candidate: Candidate) -> Candidate:
        """Return the candidate with its chance of passing the largest validation that the holdout allows."""
        checks = self.evaluator.checks(self.outcomes(candidate.recipe))
        log_power = self.evaluator.log_power(checks, self._holdout.sizes, self._holdout.message_count)
        return replace(candidate, checks=checks, log_power=log_power)

    def outcomes(self, recipe: RecipeDesign) -> Outcomes:
        """Return what the recipe would do in each searched case. A case that one masker failed on is unscored."""
        hidden = reduce(operator.or_, (self._hidden_by(step, recipe.whole_words) for step in recipe.steps))
        scored = np.all([step.masker.detections.scored for step in recipe.masker_steps], axis=0)
        return self.matrix.outcomes(hidden, scored[self.matrix.cases.sentence])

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

    def _credited_deny_list_spans(self) -> np.ndarray:
        """Keep the deny list's hits on a seeded share of the names, and all its hits on other text."""
        spans = self.matrix.deny_list_spans
        if self.deny_list_credit == 1:
            return spans
        cases = self.matrix.cases
        is_credited = np.array([seeded.uniform(0, name) < self.deny_list_credit for name in cases.people["name"]])
        credited_sentences = cases.sentence[is_credited[cases.person]]
        return spans[np.isin(spans["sentence"], credited_sentences) | ~self.matrix.touches_name(spans)]


def _searched_cases(audit: Audit, holdout: Holdout) -> Outcomes:
    """Return the cases whose name and template are not held out; in a large audit, those of a sample of names."""
    plan = audit.plan
    lengths = [sum(map(len, template.parts)) + _TYPICAL_NAME_LENGTH for template in plan.templates.templates]
    characters_a_name = np.mean(lengths) * plan.per_name * holdout.templates_searched.mean()
    sample_size = max(_SMALLEST_SAMPLE, int(_MOST_CHARACTERS / characters_a_name))

    rows = interleaved_order(plan.names, plan.setup.selection.seed)
    sampled_rows = rows[holdout.names_searched[rows]][:sample_size]
    cases = audit.outcomes(0, holdout.settings)
    return cases.of_people(cases.people.index.isin(sampled_rows)).in_templates(holdout.templates_searched)


def _deny_list_credit(audit: Audit, cases: Outcomes, holdout: Holdout, deny_list: Sequence[str]) -> float:
    """Return the share of a deny list's hits that should count.

    A list that was made from this audit holds its names and no others. So the search lets it hide no larger a share
    of the searched names than it holds of the held-out ones.
    """
    if not deny_list:
        return 1.0
    share_of_searched = is_on_deny_list(audit.names, deny_list)[cases.people.index].mean()
    if not share_of_searched:
        return 1.0
    if holdout.names is None:
        return 0.0
    share_of_holdout = is_on_deny_list(holdout.names, deny_list).mean()
    return float(min(1.0, share_of_holdout / share_of_searched))
