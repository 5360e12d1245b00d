"""Rates and tests, each said in a sentence."""

import math
from collections.abc import Sequence

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison
from piiaudit.audit.views.unit_and_scope import everyone, whom
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, Unit
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    count,
    in_100,
    level,
    listed,
    names_of,
    one_in,
    p_value,
    percent,
    percent_range,
    plural,
    points,
    points_range,
    some_of,
)
from piiaudit.stats.inference import PERMUTATIONS


def headline(masker: MaskerResults, by: str) -> str:
    title, rates = masker.title, masker.rates(by)
    if math.isnan(rates.fnr):
        return (
            f"{title} has no results yet."
            if not masker.results.complete
            else f"{title} gave no answer that could be scored."
        )
    if masker.unit == "person":
        return _exposed(masker, by)
    ranked = rates.ranked
    if len(ranked) < 2:
        reason = (
            "These names have no groups to compare."
            if by == NO_GROUPING
            else f"By {grouping_label(by)} there are not two groups of {masker.settings.min_group} names to compare."
        )
        return f"{title} misses {in_100(rates.fnr)} names. {reason}"
    worst, best = ranked.iloc[0], ranked.iloc[-1]
    if in_100(worst["fnr"]) == in_100(best["fnr"]):
        return f"{title} misses {in_100(worst['fnr'])} names in every {grouping_label(by)} group of a size to compare."
    return (
        f"{title} misses {in_100(worst['fnr'])} {names_of(worst['group'], by)}, "
        f"against {in_100(best['fnr'])} {names_of(best['group'], by, 'ones')}."
    )


def _exposed(masker: MaskerResults, by: str) -> str:
    ranked = masker.rates(by).ranked
    grouping, rest = by if len(ranked) > 1 else NO_GROUPING, ""
    worst = (ranked if grouping else masker.rates(grouping).table).iloc[0]

    def share(row: pd.Series) -> str:
        said = f"{percent(row['fnr'])}, interval {percent_range(row['low'], row['high'])}"
        if masker.audit.setup.names not in NAME_SETS:
            people = masker.results.population(grouping)[row["group"]]
            said += f": {some_of(row['fnr'] * people, people)}"
        return f"{one_in(row['fnr'])} {whom('person', row['group'], grouping)} ({said})"

    if grouping and ranked["fnr"].nunique() > 1:
        rest = f", against {share(ranked.iloc[-1])}"
    elif grouping:
        rest = f", and the same share in every other {grouping_label(by)} group of a size to compare"
    elif by:
        rest = f". By {grouping_label(by)} there are not two groups of {masker.settings.min_group} people to compare"
    start = share(worst)
    return f"{start[0].upper()}{start[1:]} would be left exposed by {masker.title}{rest}."


def could_be_luck(masker: MaskerResults, by: str) -> bool:
    test = masker.name_test(by) if masker.results.complete and masker.rates(by).gap > 0 else None
    return test is not None and test.p >= masker.results.level


def qualified_headline(masker: MaskerResults, by: str) -> str:
    """For a page that does not go on to the tests, so that a chance difference is never quoted as a finding."""
    return headline(masker, by) + " The difference could be luck." * could_be_luck(masker, by)


def _clearest_gap(masker: MaskerResults) -> tuple[float, str]:
    """The least that the gap can be, and its grouping. 0 and the first grouping where no gap is clear."""
    verdict = masker.verdict()
    gaps = [check for check in verdict.checks if check.criterion == "gap" and check.low > 0] if verdict else []
    return max(((check.low, check.by) for check in gaps), default=(0.0, masker.results.groupings[0]))


def leading_grouping(masker: MaskerResults) -> str:
    """That of the check which decides the verdict, or else of the clearest gap."""
    verdict = masker.verdict()
    checks = [verdict.worst("gap"), verdict.worst("fnr")] if verdict and verdict.decision != "pass" else []
    deciding = [check.by for check in checks if check and check.by and verdict and check.decision == verdict.decision]
    return deciding[0] if deciding else _clearest_gap(masker)[1]


def leading_masker(results: AuditResults) -> MaskerResults:
    return max(results.maskers, key=lambda masker: _clearest_gap(masker)[0])


def _differing(pairs: pd.DataFrame, by: str, threshold: float) -> list[str]:
    significant = pairs[pairs["p"] < threshold]
    return [f"{group_label(pair.a, by)} against {group_label(pair.b, by)}" for pair in significant.itertuples()]


def _pairs_sentence(pairs: pd.DataFrame, by: str, threshold: float) -> str:
    if len(pairs) == 1:
        return ""
    if differing := _differing(pairs, by, threshold):
        return f" The pairs that differ: {listed(differing)}."
    return " The difference is significant overall, but no single pair of groups stands out at this level."


def untestable(results: AuditResults, by: str) -> str:
    units = plural(results.unit)
    if by == NO_GROUPING:
        return f"These {units} have no groups, so there is no difference to test. Add a column of groups to the list."
    return f"There is nothing to test: that needs two groups of at least {results.settings.min_group} scored {units}."


def plain_name_test(masker: MaskerResults, by: str) -> str:
    if (test := masker.name_test(by)) is None:
        return untestable(masker.results, by)
    if test.p < masker.results.level:
        return f"Luck does not explain the difference.{_pairs_sentence(test.pairs, by, masker.results.level)}"
    return "The difference could be luck. That does not show equal treatment."


def plain_template_test(masker: MaskerResults, by: str, *, pairs: bool = True) -> str:
    if (test := masker.template_test(by)) is None:
        return "This test needs at least two templates with a result for every group."
    if test.p < masker.results.level:
        detail = _pairs_sentence(test.pairs, by, masker.results.level) if pairs else ""
        return f"The groups differ consistently from template to template.{detail}"
    return "No group is consistently served worse from template to template."


def name_test_sentence(masker: MaskerResults, by: str) -> str:
    """The small print under `plain_name_test`."""
    test = masker.name_test(by)
    if test is None:
        return untestable(masker.results, by)
    if test.shuffled:
        reached = round(test.p * (PERMUTATIONS + 1)) - 1
        shuffles = (
            f"Shuffling the {plural(masker.unit)} between the groups {PERMUTATIONS:,} times gave a difference this "
            f"large {count(reached, 'time')} ({p_value(test.p)})"
        )
    else:
        luck = plural(masker.unit) + " and templates" * (masker.settings.scope == "similar")
        shuffles = (
            f"Allowing for which {luck} happened to be drawn, the clearest gap is {test.statistic:.1f} standard "
            f"errors wide ({p_value(test.p)})"
        )
    if test.p < masker.results.level:
        return f"{shuffles}, so luck does not explain it."
    return f"{shuffles}, so at the level {level(masker.results.level)} it could be luck."


def template_test_sentence(masker: MaskerResults, by: str) -> str:
    """The small print under `plain_template_test`."""
    if (test := masker.template_test(by)) is None:
        return ""
    name = "Wilcoxon's signed-rank test" if test.name == "wilcoxon" else "Friedman's test"
    if test.table.nunique(axis=1).max() == 1:
        return f"Every group has the same miss rate in every template, so {name} finds no difference."
    result = f"over {count(len(test.table), 'template')} (statistic {test.statistic:.2f}, {p_value(test.p)})"
    if test.p < masker.results.level:
        return f"{name} finds that the groups differ consistently {result}."
    return f"{name} finds no consistent difference between the groups {result}."


def significance_headline(masker: MaskerResults, by: str) -> str:
    test, subject = masker.name_test(by), f"The difference by {grouping_label(by)} in {masker.title}"
    if test is None:
        return untestable(masker.results, by)
    if masker.rates(by).gap == 0:
        return f"{masker.title} misses every group equally often: there is no difference to explain."
    return f"{subject} is too large to be luck." if test.p < masker.results.level else f"{subject} could be luck."


def disagreement(masker: MaskerResults, by: str) -> str | None:
    by_name, by_template = masker.name_test(by), masker.template_test(by)
    if (
        by_name is None
        or by_template is None
        or (by_name.p < masker.results.level) == (by_template.p < masker.results.level)
    ):
        return None
    trust = f"Trust the test across {plural(masker.unit)}."
    if by_template.p < masker.results.level and masker.audit.plan.per_name == 1:
        return f"The two tests disagree. The template test only ranks the groups within each template. {trust}"
    if by_template.p < masker.results.level:
        return (
            "The two tests disagree. The template test counts the same names again in each of their templates, so "
            f"a few unlucky names can make a group look different. {trust}"
        )
    return (
        "The two tests disagree. The template test asks whether the groups keep their order from one template to the "
        f"next, and can miss a gap that comes from a few templates. {trust}"
    )


def comparison_headline(comparison: Comparison, before: str, after: str, thin: Sequence[tuple[str, str]] = ()) -> str:
    """`thin` are the groups in which too little was compared."""
    overall, unit = comparison.overall, comparison.unit
    if overall is None:
        return "The two have no scored name in common."
    was, now = percent(overall["before"]), percent(overall["after"])
    start = f"{after} misses {now} of {plural(unit)}, against {was} for {before}."
    if comparison.partial:
        shared = f"{count(len(comparison.names), unit)} and {count(comparison.templates, 'template')}"
        start = f"On the {shared} that both scored, {start}"
    if comparison.rule_changed:
        start += " One of the two returns redacted text, so for both a name hidden under any label counts."
    if len(worse := comparison.regressions):
        row = worse.iloc[0]
        return f"{start} It is clearly worse on {_change(row, unit)}."
    if thin:
        which = "" if (NO_GROUPING, EVERYONE) in thin else f" for {listed(whom(unit, group, by) for by, group in thin)}"
        return f"{start} The two have too little in common to rule out a regression{which}."
    if len(better := comparison.improvements):
        return f"{start} It is clearly better on {_change(better.iloc[0], unit)}, and clearly worse for no group."
    return f"{start} No group's change is larger than luck could explain."


def _change(row: pd.Series, unit: Unit) -> str:
    who = f"{everyone(unit)} together" if row["by"] == NO_GROUPING else whom(unit, row["group"], row["by"])
    return f"{who}: {points(row['change'], signed=True)} (interval {points_range(row['low'], row['high'])})"
