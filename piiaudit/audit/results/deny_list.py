"""A masker's miss rate on the names that its deny list holds, and on the others."""

from typing import NamedTuple

import numpy as np

from piiaudit.audit.results.audit_results import Review
from piiaudit.audit.results.text_kinds import Rate, rate_in


class Listed(NamedTuple):
    # Of all the audit's names, scored or not.
    names: int
    on: Rate
    off: Rate


def on_and_off(review: Review, masker: int) -> Listed | None:
    """None without a deny list that could be read."""
    if (rows := review.audit.header.listed.get(masker)) is None:
        return None
    outcomes, everywhere = review.outcomes(masker), np.ones(review.audit.plan.template_count, bool)
    on = outcomes.people.index.isin(rows)
    return Listed(len(rows), rate_in(outcomes.only(on), everywhere), rate_in(outcomes.only(~on), everywhere))
