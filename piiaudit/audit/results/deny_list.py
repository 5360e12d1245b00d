"""A masker's miss rate on the names that its deny list holds, and on the others."""

from typing import NamedTuple

import numpy as np

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.text_kinds import Rate, rate_in


class DenyListRates(NamedTuple):
    # Of all the audit's names, scored or not.
    names: int
    on: Rate
    off: Rate


def deny_list_rates(masker: MaskerResults) -> DenyListRates | None:
    """None without a deny list that could be read."""
    if (rows := masker.audit.header.listed.get(masker.position)) is None:
        return None
    outcomes, everywhere = masker.outcomes(), np.ones(masker.audit.plan.template_count, bool)
    on = outcomes.people.index.isin(rows)
    return DenyListRates(len(rows), rate_in(outcomes.only(on), everywhere), rate_in(outcomes.only(~on), everywhere))
