"""Says in a sentence or two what a masker's miss rates show. Every page words a gap through this module."""

import math

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views.unit_and_scope import group_phrase
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation.palette import grouping_label
from piiaudit.presentation.wording import is_exact, percent, plural, points, some_of


def headline(masker: MaskerResults, by: str) -> str:
    """Say how often the masker misses the group of `by` that it misses most, and the one that it misses least."""
    rates = masker.rates(by)
    if math.isnan(rates.fnr):
        if masker.results.complete:
            return f"{masker.title} gave no answer that could be scored."
        return f"{masker.title} has no results yet."

    misses = f"In a single message, {masker.title} misses" if masker.unit == "person" else f"{masker.title} misses"
    units = plural(masker.unit)
    if len(rates.ranked) < 2:
        return f"{misses} {percent(rates.fnr)} of the {units}. {_why_no_comparison(masker, by)}"
    if not masker.outcomes().missed.any():
        return f"{masker.title} missed no name in any group."
    worst, best = rates.ranked.iloc[0], rates.ranked.iloc[-1]
    if percent(worst["fnr"]) == percent(best["fnr"]):
        which = "that is large enough to compare" if rates.table["small"].any() else f"by {grouping_label(by)}"
        return f"{misses} {percent(worst['fnr'])} of the {units} in every group {which}."
    return f"{misses} {_share(masker, worst, by)}, against {_share(masker, best, by)}."


def _share(masker: MaskerResults, rate: pd.Series, by: str) -> str:
    return f"{percent(rate['fnr'])} of {group_phrase(masker.unit, rate['group'], by)}"


def _why_no_comparison(masker: MaskerResults, by: str) -> str:
    units = plural(masker.unit)
    if by == NO_GROUPING:
        return f"These {units} have no groups to compare."
    least = f"{masker.settings.min_group} {units}"
    return f"Comparing by {grouping_label(by)} would take two groups of at least {least}."


def people_missed_sentence(masker: MaskerResults, by: str) -> str:
    """Turn the highest miss rate into a number of people on the user's own list. Return "" for any other audit.

    Real messages have a true count of people, which an estimated one would seem to contradict.
    """
    is_own_list = masker.unit == "person" and masker.audit.setup.names not in NAME_SETS
    if not is_own_list or masker.results.as_written or not masker.outcomes().missed.any():
        return ""
    if len(masker.rates(by).ranked) < 2:
        by = NO_GROUPING
    rates = masker.rates(by)
    worst = (rates.table if by == NO_GROUPING else rates.ranked).iloc[0]
    people = masker.results.population(by)[worst["group"]]
    whom = group_phrase("person", worst["group"], by)
    return f"Of the {whom} on your list, it would miss {some_of(worst['fnr'] * people, people)}."


def has_real_gap(masker: MaskerResults, by: str) -> bool:
    """Tell whether a finished run shows a gap that the test across names finds significant."""
    test = masker.name_test(by) if masker.results.complete and masker.rates(by).gap > 0 else None
    return test is not None and test.p < masker.results.level


def could_be_luck(masker: MaskerResults, by: str) -> bool:
    """Tell whether a finished run shows a gap that the test across names does not find significant."""
    return masker.results.complete and masker.rates(by).gap > 0 and not has_real_gap(masker, by)


def luck_phrase(masker: MaskerResults, by: str) -> str:
    """Say whether a finished run's gap "could be luck", or what that means if its size is exact."""
    if has_real_gap(masker, by):
        return "is too large to be luck"
    if all(is_exact(row.low, row.high) for row in masker.rates(by).ranked.itertuples()):
        return "is exact for these people, but groups made at random could differ as much"
    return "could be luck"


def gap_sentence(masker: MaskerResults, by: str) -> str:
    """Give the gap that `headline` has just shown, and say whether it is luck. Return "" if there is none."""
    gap = masker.rates(by).gap
    if not gap > 0:
        return ""
    if not masker.results.complete:
        return f"So far, that is a gap of {points(gap)}."
    return f"That gap of {points(gap)} {luck_phrase(masker, by)}."


def gap_by_sentence(masker: MaskerResults, by: str) -> str:
    """Do as `gap_sentence` does, where no headline has named the groups."""
    return f"By {grouping_label(by)}, its gap of {points(masker.rates(by).gap)} {luck_phrase(masker, by)}."


def qualified_headline(masker: MaskerResults, by: str) -> str:
    """Return the headline with its gap, so that a chance difference is never quoted as a finding."""
    return f"{headline(masker, by)} {gap_sentence(masker, by)}".strip()


def groupings_with_real_gaps(masker: MaskerResults) -> list[str]:
    """Return the groupings whose gap is too large to be luck, the widest first."""
    real = [by for by in masker.results.groupings if has_real_gap(masker, by)]
    return sorted(real, key=lambda by: -masker.rates(by).gap)


def leading_grouping(masker: MaskerResults) -> str:
    """Choose the grouping to show first.

    It is the one whose gap fails the masker, or else has the widest real gap, or else decides the verdict.
    """
    verdict = masker.verdict()
    if verdict is None:
        return masker.results.groupings[0]
    gap_check = verdict.worst("gap")
    if gap_check is not None and gap_check.decision == "fail":
        return gap_check.by
    if real := groupings_with_real_gaps(masker):
        return real[0]
    for check in (gap_check, verdict.worst("fnr")):
        if check is not None and check.by != NO_GROUPING and check.decision == verdict.decision != "pass":
            return check.by
    return masker.results.groupings[0]


def leading_masker(results: AuditResults) -> MaskerResults:
    """Choose the masker to show first: a finished release, or else the one with the clearest gap."""
    for masker in results.maskers:
        if is_release(masker.record.spec):
            return masker
    return max(results.maskers, key=_least_possible_gap)


def _least_possible_gap(masker: MaskerResults) -> float:
    verdict = masker.verdict()
    checks = verdict.checks if verdict else ()
    return max([0.0, *(check.low for check in checks if check.criterion == "gap")])
