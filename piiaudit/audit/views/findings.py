"""Says in a sentence what a masker's rates, its significance tests or a comparison show."""

import math
from collections.abc import Sequence

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.results.compare import Comparison
from piiaudit.audit.results.verdict import Check
from piiaudit.audit.views.unit_and_scope import everyone, group_phrase
from piiaudit.corpus.catalog import NAME_SETS
from piiaudit.corpus.model import EVERYONE, NO_GROUPING, Unit
from piiaudit.maskers.redacted import is_release
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import (
    capitalise_first,
    count,
    format_level,
    in_100,
    is_exact,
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
    with_word_interval,
)
from piiaudit.stats.inference import PERMUTATIONS

NO_SECOND_TEST = (
    "The paper's second test (Friedman, with Nemenyi's pairs) needs every group to be named in the same texts, and a "
    "real message names few people. Pooling messages into blocks would find differences that are not there when the "
    "groups are of unequal size. So only the test across people is given."
)


def headline(masker: MaskerResults, by: str) -> str:
    """Say how often the masker misses its worst-served group in the grouping `by`, against its best-served one."""
    if math.isnan(masker.rates(by).fnr):
        if masker.results.complete:
            return f"{masker.title} gave no answer that could be scored."
        return f"{masker.title} has no results yet."
    if masker.unit == "person":
        return _people_headline(masker, by)
    return _names_headline(masker, by)


def _names_headline(masker: MaskerResults, by: str) -> str:
    title = masker.title
    rates = masker.rates(by)
    if len(rates.ranked) < 2:
        reason = "These names have no groups to compare." if by == NO_GROUPING else _too_few_groups(masker, by)
        return f"{title} misses {in_100(rates.fnr)} names. {reason}"
    worst = rates.ranked.iloc[0]
    best = rates.ranked.iloc[-1]
    if in_100(worst["fnr"]) == in_100(best["fnr"]):
        return f"{title} misses {in_100(worst['fnr'])} names in every {grouping_label(by)} group of a size to compare."
    return (
        f"{title} misses {in_100(worst['fnr'])} {names_of(worst['group'], by)}, "
        f"against {in_100(best['fnr'])} {names_of(best['group'], by, 'ones')}."
    )


def _people_headline(masker: MaskerResults, by: str) -> str:
    ranked = masker.rates(by).ranked
    if by == NO_GROUPING or len(ranked) < 2:
        overall = masker.rates(NO_GROUPING).table.iloc[0]
        sentence = f"{_missed_people(masker, overall, NO_GROUPING)}."
        return sentence if by == NO_GROUPING else f"{sentence} {_too_few_groups(masker, by)}"
    if not masker.outcomes().missed.any():
        return f"{masker.title} missed no name in any group."
    worst = _missed_people(masker, ranked.iloc[0], by)
    if ranked["fnr"].nunique() > 1:
        return f"{worst}, against {_share_of_people(masker, ranked.iloc[-1], by)}."
    return f"{worst}, and the same share in every other {grouping_label(by)} group of a size to compare."


def _missed_people(masker: MaskerResults, rate: pd.Series, by: str) -> str:
    share = _share_of_people(masker, rate, by)
    if not masker.results.as_written:
        return f"{capitalise_first(share)} would be missed by {masker.title}"
    return f"In any one message, {masker.title} misses {share}"


def _share_of_people(masker: MaskerResults, rate: pd.Series, by: str) -> str:
    """Word one row of a table of rates, as in "about 1 in 5 women (20.1%, interval 18.0 to 22.4%)"."""
    figures = f"{percent(rate['fnr'])}, {with_word_interval(percent_range(rate['low'], rate['high']))}"
    is_users_own_list = masker.audit.setup.names not in NAME_SETS
    # Real messages have a true count of people, which an estimated one would seem to contradict.
    if is_users_own_list and not masker.results.as_written:
        people = masker.results.population(by)[rate["group"]]
        figures += f": {some_of(rate['fnr'] * people, people)}"
    share = "no" if rate["fnr"] == 0 else one_in(rate["fnr"])
    return f"{share} {group_phrase('person', rate['group'], by)} ({figures})"


def _too_few_groups(masker: MaskerResults, by: str) -> str:
    least = f"{masker.settings.min_group} {plural(masker.unit)}"
    return f"By {grouping_label(by)} there are not two groups of {least} to compare."


def could_be_luck(masker: MaskerResults, by: str) -> bool:
    """Tell whether a finished run shows a gap that the test across names does not find significant."""
    has_gap = masker.results.complete and masker.rates(by).gap > 0
    if not has_gap:
        return False
    test = masker.name_test(by)
    return test is not None and test.p >= masker.results.level


def qualified_headline(masker: MaskerResults, by: str) -> str:
    """Return the headline for a page without the tests, so that a chance difference is never quoted as a finding."""
    sentence = headline(masker, by)
    if could_be_luck(masker, by):
        return f"{sentence} The difference {luck_phrase(masker, by)}."
    return sentence


def luck_phrase(masker: MaskerResults, by: str) -> str:
    """Say of a gap that is not significant that it "could be luck", or what that means if its size is exact."""
    if all(is_exact(row.low, row.high) for row in masker.rates(by).ranked.itertuples()):
        return "is exact for these people, but groups made at random could differ as much"
    return "could be luck"


def leading_grouping(masker: MaskerResults) -> str:
    """Choose the grouping to show first: that of the check which decides the verdict, or else of the clearest gap."""
    verdict = masker.verdict()
    if verdict is not None and verdict.decision != "pass":
        for check in (verdict.worst("gap"), verdict.worst("fnr")):
            if check is not None and check.by != NO_GROUPING and check.decision == verdict.decision:
                return check.by
    clearest = _clearest_gap(masker)
    return masker.results.groupings[0] if clearest is None else clearest.by


def leading_masker(results: AuditResults) -> MaskerResults:
    """Choose the masker to show first: a finished release, or else the one with the clearest gap."""
    for masker in results.maskers:
        if is_release(masker.record.spec):
            return masker

    def least_possible_gap(masker: MaskerResults) -> float:
        clearest = _clearest_gap(masker)
        return 0.0 if clearest is None else clearest.low

    return max(results.maskers, key=least_possible_gap)


def _clearest_gap(masker: MaskerResults) -> Check | None:
    """Return the gap whose interval lies furthest above zero, or None if none lies above it."""
    verdict = masker.verdict()
    if verdict is None:
        return None
    clear_gaps = [check for check in verdict.checks if check.criterion == "gap" and check.low > 0]
    return max(clear_gaps, key=lambda check: (check.low, check.by), default=None)


def _with_differing_pairs(finding: str, pairs: pd.DataFrame, by: str, significance_level: float) -> str:
    """Add to a significant finding which pairs of groups differ, unless there is only one pair."""
    if len(pairs) == 1:
        return finding
    significant = pairs[pairs["p"] < significance_level]
    if significant.empty:
        no_pair = "The difference is significant overall, but no single pair of groups stands out at this level."
        return f"{finding} {no_pair}"
    differing = [f"{group_label(pair.a, by)} against {group_label(pair.b, by)}" for pair in significant.itertuples()]
    return f"{finding} The pairs that differ: {listed(differing)}."


def _why_untestable(results: AuditResults, by: str) -> str:
    units = plural(results.unit)
    if by == NO_GROUPING:
        return f"These {units} have no groups, so there is no difference to test. Add a column of groups to the list."
    return f"There is nothing to test: that needs two groups of at least {results.settings.min_group} scored {units}."


def plain_name_test(masker: MaskerResults, by: str) -> str:
    """Give the result of the test across names or people, without any statistics."""
    test = masker.name_test(by)
    if test is None:
        return _why_untestable(masker.results, by)
    if test.p < masker.results.level:
        return _with_differing_pairs("Luck does not explain the difference.", test.pairs, by, masker.results.level)
    return f"The difference {luck_phrase(masker, by)}. That does not show equal treatment."


def plain_template_test(masker: MaskerResults, by: str, *, pairs: bool = True) -> str:
    """Give the result of the test across templates, without any statistics. `pairs` names the groups that differ."""
    test = masker.template_test(by)
    if test is None:
        return "This test needs at least two templates with a result for every group."
    if test.p < masker.results.level:
        finding = "The groups differ consistently from template to template."
        return _with_differing_pairs(finding, test.pairs, by, masker.results.level) if pairs else finding
    return "No group is consistently served worse from template to template."


def name_test_sentence(masker: MaskerResults, by: str) -> str:
    """Give the statistics behind `plain_name_test`, as its small print."""
    test = masker.name_test(by)
    if test is None:
        return _why_untestable(masker.results, by)
    units = plural(masker.unit)
    if test.shuffled:
        times_as_large = round(test.p * (PERMUTATIONS + 1)) - 1
        evidence = (
            f"Shuffling the {units} between the groups {PERMUTATIONS:,} times gave a difference this "
            f"large {count(times_as_large, 'time')} ({p_value(test.p)})"
        )
    else:
        texts = "messages" if masker.results.as_written else "templates"
        sampled = f"{units} and {texts}" if masker.settings.scope == "similar" else units
        evidence = (
            f"Allowing for which {sampled} happened to be drawn, the clearest gap is {test.statistic:.1f} standard "
            f"errors wide ({p_value(test.p)})"
        )
    if test.p < masker.results.level:
        return f"{evidence}, so luck does not explain it."
    return f"{evidence}, so at the level {format_level(masker.results.level)} it could be luck."


def template_test_sentence(masker: MaskerResults, by: str) -> str:
    """Give the statistics behind `plain_template_test`, as its small print, or "" if there was no test."""
    test = masker.template_test(by)
    if test is None:
        return ""
    name = "Wilcoxon's signed-rank test" if test.name == "wilcoxon" else "Friedman's test"
    if test.table.nunique(axis=1).max() == 1:
        return f"Every group has the same miss rate in every template, so {name} finds no difference."
    result = f"over {count(len(test.table), 'template')} (statistic {test.statistic:.2f}, {p_value(test.p)})"
    if test.p < masker.results.level:
        return f"{name} finds that the groups differ consistently {result}."
    return f"{name} finds no consistent difference between the groups {result}."


def significance_headline(masker: MaskerResults, by: str) -> str:
    """Say in one sentence whether the difference between the groups could be luck."""
    test = masker.name_test(by)
    if test is None:
        return _why_untestable(masker.results, by)
    if masker.rates(by).gap == 0:
        return f"{masker.title} misses every group equally often: there is no difference to explain."
    subject = f"The difference by {grouping_label(by)} in {masker.title}"
    if test.p < masker.results.level:
        return f"{subject} is too large to be luck."
    return f"{subject} {luck_phrase(masker, by)}."


def disagreement(masker: MaskerResults, by: str) -> str | None:
    """Explain why only one of the two tests is significant, and which to trust. Return None unless they disagree."""
    name_test = masker.name_test(by)
    template_test = masker.template_test(by)
    if name_test is None or template_test is None:
        return None
    significant_across_names = name_test.p < masker.results.level
    significant_across_templates = template_test.p < masker.results.level
    if significant_across_names == significant_across_templates:
        return None
    trust = f"Trust the test across {plural(masker.unit)}."
    if significant_across_templates and masker.audit.plan.per_name == 1:
        return f"The two tests disagree. The template test only ranks the groups within each template. {trust}"
    if significant_across_templates:
        return (
            "The two tests disagree. The template test counts the same names again in each of their templates, so "
            f"a few unlucky names can make a group look different. {trust}"
        )
    return (
        "The two tests disagree. The template test asks whether the groups keep their order from one template to the "
        f"next, and can miss a gap that comes from a few templates. {trust}"
    )


def comparison_headline(comparison: Comparison, before: str, after: str, thin: Sequence[tuple[str, str]] = ()) -> str:
    """Say how the masker called `after` compares with the one called `before`, overall and for its groups.

    `thin` has each (grouping, group) in which too little was compared to rule out a regression.
    """
    overall = comparison.overall
    if overall is None:
        return "The two have no scored name in common."
    unit = comparison.unit
    rates = (
        f"{after} misses {percent(overall['after'])} of {plural(unit)}, "
        f"against {percent(overall['before'])} for {before}."
    )
    if comparison.partial:
        shared = f"{count(len(comparison.names), unit)} and {count(comparison.templates, comparison.shared_text)}"
        rates = f"On the {shared} that both scored, {rates}"
    sentences = [rates]
    if change := comparison.exposure:
        sentences.append(f"Newly exposed: {count(change.newly, 'person')}. No longer exposed: {change.no_longer:,}.")
    if comparison.rule_changed:
        sentences.append("One of the two returns redacted text, so for both a name hidden under any label counts.")
    sentences.append(_change_for_groups(comparison, thin))
    return " ".join(sentences)


def _change_for_groups(comparison: Comparison, thin_groups: Sequence[tuple[str, str]]) -> str:
    unit = comparison.unit
    if not comparison.regressions.empty:
        return f"It is clearly worse on {_describe_change(comparison.regressions.iloc[0], unit)}."
    if (NO_GROUPING, EVERYONE) in thin_groups:
        return "The two have too little in common to rule out a regression."
    if thin_groups:
        groups = listed(group_phrase(unit, group, by) for by, group in thin_groups)
        return f"The two have too little in common to rule out a regression for {groups}."
    if not comparison.improvements.empty:
        improvement = _describe_change(comparison.improvements.iloc[0], unit)
        return f"It is clearly better on {improvement}, and clearly worse for no group."
    if all(is_exact(row.low, row.high) for row in comparison.groups.itertuples()):
        return "No group's miss rate has changed."
    return "No group's change is larger than luck could explain."


def _describe_change(row: pd.Series, unit: Unit) -> str:
    group = f"{everyone(unit)} together" if row["by"] == NO_GROUPING else group_phrase(unit, row["group"], row["by"])
    interval = with_word_interval(points_range(row["low"], row["high"]))
    return f"{group}: {points(row['change'], signed=True)} ({interval})"
