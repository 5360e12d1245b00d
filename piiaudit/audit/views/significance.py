"""Words the two tests of whether groups differ: the one across names, and the 2022 paper's across templates."""

import pandas as pd

from piiaudit.audit.results.audit_results import AuditResults, MaskerResults
from piiaudit.audit.views.findings import luck_phrase
from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import group_label, grouping_label
from piiaudit.presentation.wording import count, format_level, listed, p_value, plural, points
from piiaudit.stats.inference import PERMUTATIONS

NO_SECOND_TEST = (
    "The 2022 paper has a second test (Friedman's, with Nemenyi's heatmap). It needs every group to be named in the "
    "same texts, but a real message names only a few people. So real messages get only the test across people."
)
_MOST_PAIRS_NAMED = 2


def headline(masker: MaskerResults, by: str) -> str:
    """Say in one sentence whether the gap between the groups could be luck."""
    if masker.name_test(by) is None:
        return _why_untestable(masker.results, by)
    gap = masker.rates(by).gap
    if gap == 0:
        return f"{masker.title} misses every group equally often, so there is no gap to explain."
    subject = f"{masker.title} has a gap of {points(gap)} by {grouping_label(by)}"
    if not masker.results.complete:
        return f"So far, {subject}. The tests below may change until the run has finished."
    return f"{subject}. That {luck_phrase(masker, by)}."


def _why_untestable(results: AuditResults, by: str) -> str:
    units = plural(results.unit)
    if by == NO_GROUPING:
        return f"These {units} have no groups, so there is no difference to test. Add a column of groups to the list."
    return f"There is nothing to test. A test needs two groups of at least {results.settings.min_group} scored {units}."


def name_test_title(masker: MaskerResults) -> str:
    """Return the heading of the test across names or people."""
    return f"Test across {plural(masker.unit)}"


def template_test_title(masker: MaskerResults, by: str) -> str:
    """Return the heading of the test across templates, with the name of the test that its heatmap shows."""
    has_two_groups = len(masker.rates(by).ranked) == 2
    return f"Test across templates ({'Wilcoxon' if has_two_groups else 'Nemenyi'})"


def name_test_result(masker: MaskerResults, by: str) -> str:
    """Give the result of the test across names or people, without any statistics."""
    test = masker.name_test(by)
    if test is None:
        return _why_untestable(masker.results, by)
    if test.p < masker.results.level:
        return f"Luck does not explain the gap. {_differing_pairs(test.pairs, by, masker.results.level)}".strip()
    return "Luck could explain the gap. That does not show that the groups are treated alike."


def template_test_result(masker: MaskerResults, by: str) -> str:
    """Give the result of the test across templates, without any statistics."""
    test = masker.template_test(by)
    if test is None:
        return "This test needs at least two templates with a result for every group."
    if test.p < masker.results.level:
        pairs = _differing_pairs(test.pairs, by, masker.results.level)
        return f"The same groups are missed more in one template after another. {pairs}".strip()
    return "No group is missed more in one template after another."


def _differing_pairs(pairs: pd.DataFrame, by: str, level: float) -> str:
    """Say which pairs of groups a significant test tells apart. Return "" if there is only one pair."""
    if len(pairs) == 1:
        return ""
    differing = pairs[pairs["p"] < level]
    if differing.empty:
        return "The groups differ overall, but no single pair of them stands out."
    sentence = (
        f"Of the {len(pairs):,} pairs of groups, {len(differing):,} {'differs' if len(differing) == 1 else 'differ'}"
    )
    if len(differing) > _MOST_PAIRS_NAMED:
        return f"{sentence}."
    named = listed(f"{group_label(pair.a, by)} against {group_label(pair.b, by)}" for pair in differing.itertuples())
    return f"{sentence}: {named}."


def name_test_statistics(masker: MaskerResults, by: str) -> str:
    """Give the statistics behind `name_test_result`, as its small print."""
    test = masker.name_test(by)
    if test is None:
        return _why_untestable(masker.results, by)
    units = plural(masker.unit)
    if test.shuffled:
        times_as_large = round(test.p * (PERMUTATIONS + 1)) - 1
        how_often = f"in {times_as_large:,} of them" if times_as_large else "in none of them"
        return (
            f"The {units} were put into groups at random {PERMUTATIONS:,} times. The groups differed this much "
            f"{how_often} ({p_value(test.p)})."
        )
    texts = "messages" if masker.results.as_written else "templates"
    sampled = f"{units} and {texts}" if masker.settings.scope == "similar" else units
    return (
        f"The test allows for which {sampled} happened to be drawn. It looks at the clearest gap between two groups, "
        f"and gives {p_value(test.p)}."
    )


def template_test_statistics(masker: MaskerResults, by: str) -> str:
    """Give the statistics behind `template_test_result`, as its small print, or "" if there was no test."""
    test = masker.template_test(by)
    if test is None:
        return ""
    name = "Wilcoxon's signed-rank test" if test.name == "wilcoxon" else "Friedman's test"
    if test.table.nunique(axis=1).max() == 1:
        return f"Every group has the same miss rate in every template, so {name} finds no difference."
    return (
        f"{name} over {count(len(test.table), 'template')} gives the statistic {test.statistic:.2f} "
        f"({p_value(test.p)})."
    )


def level_sentence(results: AuditResults) -> str:
    """Say under which p-value a difference counts as real."""
    planned = round(results.settings.alpha / results.level)
    divided = f", which is {results.settings.alpha:g} divided by the {planned:,} planned tests" if planned > 1 else ""
    return f"A difference counts as real if its p-value is under {format_level(results.level)}{divided}."


def disagreement(masker: MaskerResults, by: str) -> str | None:
    """Say where the two tests differ, why they can, and which to trust. Return None if they agree throughout."""
    name_test, template_test = masker.name_test(by), masker.template_test(by)
    if name_test is None or template_test is None:
        return None
    level = masker.results.level
    trust = f"Trust the test across {plural(masker.unit)}."
    if (name_test.p < level) != (template_test.p < level):
        return f"The two tests disagree. {trust} {_weakness(masker, finds_too_much=template_test.p < level)}"
    pairs = name_test.pairs.merge(template_test.pairs, on=["a", "b"], suffixes=("_names", "_templates"))
    only_across_templates = int(((pairs["p_templates"] < level) & (pairs["p_names"] >= level)).sum())
    only_across_names = int(((pairs["p_names"] < level) & (pairs["p_templates"] >= level)).sum())
    if differing := only_across_templates + only_across_names:
        weakness = _weakness(masker, finds_too_much=only_across_templates >= only_across_names)
        return f"The two tests disagree on {count(differing, 'pair')} of groups. {trust} {weakness}"
    return None


def _weakness(masker: MaskerResults, *, finds_too_much: bool) -> str:
    """Say why the test across templates can find a difference that is not there, or overlook one that is."""
    if not finds_too_much or masker.audit.plan.per_name == 1:
        return "The other one looks only at the order of the groups in each template, and not at the size of a gap."
    return "The other one counts a name again in each of its templates, so a few unlucky names can mislead it."
