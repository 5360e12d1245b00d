"""This module separates a masker's miss rate on the names that its deny list holds from that on the others."""

from typing import NamedTuple

import numpy as np

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.text_kinds import Rate, rate_in


class DenyListRates(NamedTuple):
    """A masker's miss rates on the names that are on its deny list and on those that are off it."""

    # How many of the audit's names the list holds, scored or not.
    names: int
    on: Rate
    off: Rate


def deny_list_rates(masker: MaskerResults) -> DenyListRates | None:
    """Return the miss rates on and off the masker's deny list, or None without a list that could be read."""
    listed_rows = masker.audit.header.listed.get(masker.position)
    if listed_rows is None:
        return None
    outcomes = masker.outcomes()
    is_listed = outcomes.people.index.isin(listed_rows)
    all_templates = np.ones(masker.audit.plan.template_count, bool)
    return DenyListRates(
        names=len(listed_rows),
        on=rate_in(outcomes.of_people(is_listed), all_templates),
        off=rate_in(outcomes.of_people(~is_listed), all_templates),
    )
