"""This module works out how much more evidence would settle a verdict, and whether in names or in templates."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from piiaudit import limits
from piiaudit.audit.design import POWER, RequiredSize, smallest_sufficient
from piiaudit.audit.results.verdict import Check, Verdict
from piiaudit.stats import inference
from piiaudit.stats.evidence import Evidence

MOST_NAMES = 100_000
# Names cost only time, and messages have to be found, so names may grow this much more before messages are asked for.
_PREFER_NAMES = 4


def required_size(verdict: Verdict, min_group: int = 15) -> RequiredSize | None:
    """Return the size at which a new audit would probably decide, if the rates seen so far are the true ones.

    Returns None when the rates sit so close to a limit that `MOST_NAMES` in the most templates allowed would not do.
    """
    checks = [check for check in verdict.checks if verdict.too_few_names or not check.small]
    if not checks:
        return None
    settles = partial(_settles_at_size, verdict, checks)

    names_alone = smallest_sufficient(min_group, MOST_NAMES, lambda names: settles(names=names))
    with_more_names = RequiredSize(names=names_alone, templates=None) if names_alone else None
    template_counts = [check.evidence.templates.size for check in checks if check.evidence.templates]
    if not template_counts:  # the verdict speaks for these templates only, so more of them add nothing
        return with_more_names
    current_names = max(min_group, round(min(spread.size for check in checks for spread in check.evidence.names)))
    current_templates = math.ceil(max(template_counts))

    if not verdict.too_few_names:
        templates_alone = smallest_sufficient(current_templates, limits.TEMPLATES, lambda size: settles(templates=size))
        if templates_alone and (
            not names_alone or names_alone / current_names > _PREFER_NAMES * templates_alone / current_templates
        ):
            return RequiredSize(names=None, templates=templates_alone)

    both = _more_of_both(settles, current_names, current_templates)
    if both is None:
        return with_more_names
    names, templates = both
    if names_alone and names_alone <= _PREFER_NAMES * names:
        return with_more_names
    return RequiredSize(names, templates)


def _more_of_both(settles: Callable[..., bool], current_names: int, current_templates: int) -> tuple[int, int] | None:
    """Return numbers of names and of templates that would settle the verdict together, or None if none would."""
    fewest_templates = smallest_sufficient(
        current_templates, limits.TEMPLATES, lambda size: settles(names=MOST_NAMES, templates=size)
    )
    if not fewest_templates:
        return None
    # Twice the templates that would do with names to spare, since at that bare number the names never end.
    templates = min(limits.TEMPLATES, 2 * fewest_templates)
    names = smallest_sufficient(current_names, MOST_NAMES, lambda size: settles(names=size, templates=templates))
    return (names, templates) if names else None


def required_per_name(verdict: Verdict, per_name: int, templates: int) -> int:
    """Return how many templates everybody on a closed list needs for a probable decision, if the rates seen hold.

    `per_name` is what each had. All the `templates` always do, since the rates are then exact.
    """
    if verdict.too_few_names:
        return templates

    def with_templates(evidence: Evidence, size: int) -> Evidence:
        return replace(evidence, names=tuple(spread.with_everybody(size / per_name) for spread in evidence.names))

    def settles(size: int) -> bool:
        return _would_settle(verdict, verdict.checks, partial(with_templates, size=size))

    return smallest_sufficient(per_name, templates, settles) or templates


def _settles_at_size(
    verdict: Verdict, checks: Sequence[Check], *, names: int | None = None, templates: int | None = None
) -> bool:
    """Return whether an audit of this size would probably pass or fail. A number that is not given stays as it is."""
    return _would_settle(verdict, checks, lambda evidence: evidence.resized(names, templates))


def _would_settle(verdict: Verdict, checks: Sequence[Check], enlarge: Callable[[Evidence], Evidence]) -> bool:
    """Return whether an audit would probably pass or fail if each check's evidence were enlarged so."""
    level = inference.simultaneous(len(verdict.checks))
    over_limit = [check for check in checks if check.value > check.limit]
    # One clear excess fails a masker; a pass needs every check, so they share the chance of bad luck.
    power = POWER if over_limit else inference.simultaneous(len(verdict.unsettled), POWER)
    deviations = inference.normal_quantile(power)

    def interval_with_bad_luck(check: Check) -> tuple[float, float]:
        evidence = enlarge(check.evidence)
        low, high = evidence.estimate().interval(level)
        margin = deviations * evidence.sampling_deviation
        return low - margin, high + margin

    if over_limit:
        return any(interval_with_bad_luck(check)[0] > check.limit for check in over_limit)
    return all(interval_with_bad_luck(check)[1] <= check.limit for check in checks)
