"""How much more evidence would settle a verdict, and of which kind."""

import math

from piiaudit import limits
from piiaudit.audit.results.verdict import Verdict
from piiaudit.audit.sizing import POWER, RequiredSize, smallest_sufficient
from piiaudit.stats import inference

MOST_NAMES = 100_000
# Names cost only time, and messages have to be found, so names may grow this much more before messages are asked for.
_PREFER_NAMES = 4


def required_size(found: Verdict, min_group: int = 15) -> RequiredSize | None:
    """The size at which a new audit would probably decide, if the rates seen so far are the true ones.

    None when the rates sit so close to a limit that `MOST_NAMES` in the most templates allowed would not do.
    """
    checks = [check for check in found.checks if found.too_few_names or not check.small]
    level = inference.simultaneous(len(found.checks))
    over = [check for check in checks if check.value > check.limit]
    # One clear excess fails a masker; a pass needs every check, so they share the chance of bad luck.
    luck = inference.normal_quantile(POWER if over else inference.simultaneous(len(found.unsettled), POWER))

    def settles(names: int | None, templates: int | None) -> bool:
        projected = ((check.evidence.resized(names, templates), check.limit) for check in over or checks)
        if over:
            return any(new.estimate().interval(level)[0] - luck * new.drift > limit for new, limit in projected)
        return all(new.estimate().interval(level)[1] + luck * new.drift <= limit for new, limit in projected)

    names = smallest_sufficient(min_group, MOST_NAMES, lambda size: settles(size, None))
    alone = RequiredSize(names, None) if names else None
    if not (used := [check.evidence.templates.size for check in checks if check.evidence.templates]):
        return alone
    have_names = max(min_group, round(min(spread.size for check in checks for spread in check.evidence.names)))
    have_templates = math.ceil(max(used))
    templates = (
        None
        if found.too_few_names
        else smallest_sufficient(have_templates, limits.TEMPLATES, lambda n: settles(None, n))
    )
    if templates and not (names and names / have_names <= _PREFER_NAMES * templates / have_templates):
        return RequiredSize(None, templates)
    # Twice the templates that would do with names to spare, since at that bare number the names never end.
    bare = smallest_sufficient(have_templates, limits.TEMPLATES, lambda size: settles(MOST_NAMES, size))
    more = min(limits.TEMPLATES, 2 * (bare or 0))
    fewer = bare and smallest_sufficient(have_names, MOST_NAMES, lambda size: settles(size, more))
    return RequiredSize(fewer, more) if fewer and (not names or names > _PREFER_NAMES * fewer) else alone
