"""A recipe that the search has tried: its steps, its estimated figures, and how it ranks among the others."""

import math
from dataclasses import dataclass
from typing import Literal

from piiaudit.audit.setup import PolicyLimits
from piiaudit.audit.validation_record import RealTextResult
from piiaudit.fix.available_maskers import AvailableMasker
from piiaudit.fix.estimates import RecipeEstimate
from piiaudit.fix.power import ExpectedChecks
from piiaudit.fix.training.model import TrainedModel

Outlook = Literal["likely", "uncertain", "over a limit"]

# The power from which a recipe is called likely to pass.
_LIKELY_POWER = 0.8
# In sentences a second: the speed assumed where none is known, and the one beyond which more makes no difference.
_ASSUMED_SPEED = 10
_FAST_ENOUGH = 500


@dataclass(frozen=True)
class MaskerStep:
    """A step that hides what one masker finds under some labels, from a threshold up."""

    masker: AvailableMasker
    labels: tuple[str, ...]
    # Those of the labels that do not mark a name, such as LOCATION.
    extra_labels: tuple[str, ...] = ()
    threshold: float = 0.0


@dataclass(frozen=True)
class DenyListStep:
    """The step that hides every name on the user's deny list."""


Step = MaskerStep | DenyListStep


@dataclass(frozen=True)
class RecipeDesign:
    """What a recipe does, apart from how well it does it."""

    masker_steps: tuple[MaskerStep, ...]
    whole_words: bool = False
    uses_deny_list: bool = False

    @property
    def steps(self) -> list[Step]:
        steps: list[Step] = list(self.masker_steps)
        if self.uses_deny_list:
            steps.append(DenyListStep())
        return steps

    @property
    def maskers(self) -> frozenset[AvailableMasker]:
        return frozenset(step.masker for step in self.masker_steps)

    @property
    def trained_model(self) -> TrainedModel | None:
        return next((step.masker.trained for step in self.masker_steps if step.masker.trained), None)

    def on_real_text(self, policy: PolicyLimits) -> RealTextResult | None:
        """Return how its trained model does on real text, with the recipe's settings, if that is known."""
        for step in self.masker_steps:
            if step.masker.trained:
                limit = policy.max_over_masking
                return step.masker.trained.on_real_text(step.threshold, widens=self.whole_words, max_over_masking=limit)
        return None

    @property
    def per_second(self) -> float | None:
        """Sentences a second through all its maskers in turn, or None if the speed of one is unknown."""
        seconds = 0.0
        for step in self.masker_steps:
            if not step.masker.per_second:
                return None
            seconds += 1 / step.masker.per_second
        return 1 / seconds

    @property
    def dollars_a_million(self) -> float | None:
        """The services' fees for a million messages, or None if a price is unknown. Other maskers count as free."""
        total = 0.0
        for step in self.masker_steps:
            costs = step.masker.costs
            if costs.place != "service":
                continue
            if costs.dollars_a_million is None:
                return None
            total += costs.dollars_a_million
        return total

    @property
    def complexity(self) -> tuple[float, ...]:
        """A sort key that puts simpler and cheaper recipes first. Speeds within a factor of about two are alike."""
        fee = math.inf if self.dollars_a_million is None else self.dollars_a_million
        speed = min(self.per_second or _ASSUMED_SPEED, _FAST_ENOUGH)
        slowness = -round(math.log2(speed))
        changed_settings = int(self.whole_words)
        for step in self.masker_steps:
            changed_settings += len(step.extra_labels)
            if step.threshold:
                changed_settings += 1
        return len(self.masker_steps), fee, self.uses_deny_list, slowness, changed_settings


@dataclass(frozen=True, eq=False)
class Candidate:
    """A recipe with its estimated figures on the searched names."""

    recipe: RecipeDesign
    estimate: RecipeEstimate
    # Power is slow to work out, so only promising candidates have these two.
    checks: ExpectedChecks | None = None
    # The logarithm of the chance that the largest possible validation passes.
    log_power: float = -math.inf

    @property
    def outlook(self) -> Outlook:
        if self.estimate.limit_ratio > 1 and not self._may_be_over_by_luck:
            return "over a limit"
        if self.log_power >= math.log(_LIKELY_POWER):
            return "likely"
        return "uncertain"

    @property
    def _may_be_over_by_luck(self) -> bool:
        """Say whether only single groups or kinds of text are over a limit, and no group is shown to be.

        That counts only for a trained model. Its search has so few cases that two misses can make a gap, and only a
        handful of templates of each kind, none of which is in the validation.
        """
        estimate = self.estimate
        if self.checks is None or self.recipe.trained_model is None or estimate.obstacles:
            return False
        of_few = (estimate.worst_group, estimate.gap)
        of_everyone = [check for check in estimate.checks if check not in of_few and check.part != "kind of text"]
        is_within = estimate.fnr <= estimate.worst_group.limit and all(check.limit_ratio <= 1 for check in of_everyone)
        return is_within and all(check.decision != "fail" for check in self.checks.checks)

    @property
    def rank(self) -> tuple[float, ...]:
        """A sort key, best first: likely recipes by simplicity, uncertain ones by power, the rest by how far over."""
        complexity = self.recipe.complexity
        limit_ratio = self.estimate.limit_ratio
        if self.outlook == "likely":
            return 0, *complexity, limit_ratio
        if self.outlook == "uncertain":
            return 1, -round(self.log_power, 2), round(limit_ratio, 2), *complexity
        return 2, round(self.estimate.excess, 2), *complexity
