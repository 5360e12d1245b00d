"""An audit with many groups stays readable, and its files grow only in step with the groups."""

import json

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.compare import compare
from piiaudit.audit.views import comparison, heatmap, many_groups, summary
from piiaudit.presentation.wording import p_value
from tests.building import audit_of, made_up, outcomes_of
from tests.toy_maskers import erratic


def masker_with(groups):
    table = pd.DataFrame({"name": made_up("A", groups * 15), "team": [f"Team {n // 15}" for n in range(groups * 15)]})
    return AuditResults(audit_of(table, erratic)).maskers[0]


@pytest.fixture(scope="module")
def crowded():
    return masker_with(30)


def test_a_chart_shows_the_worst_those_looked_up_and_the_best():
    rates = pd.DataFrame({"group": list("abcdefghijklmnop"), "fnr": np.arange(16) / 16, "small": False})
    rates.loc[[0, 15], "small"] = True
    assert "".join(many_groups.groups_to_show(rates, many_groups.ROWS, found=["e"])) == "onmlkjeb"
    assert "".join(many_groups.groups_to_show(rates[:4], many_groups.ROWS)) == "dcba"


def test_nemenyis_p_values_for_many_groups_are_those_of_scikit_posthocs(crowded):
    test = crowded.template_test("team")
    expected = scikit_posthocs.posthoc_nemenyi_friedman(test.table)
    assert len(test.pairs) == 435
    assert list(test.pairs["p"]) == pytest.approx(
        [expected.loc[a, b] for a, b in test.pairs[["a", "b"]].values], rel=1e-4
    )


def test_a_heatmap_is_a_triangle_in_the_order_shown_with_each_pairs_own_p_value():
    pairs = pd.DataFrame([("A", "B", 0.2), ("A", "C", 0.01), ("A", "D", 0.5), ("B", "C", 0.3)], columns=["a", "b", "p"])
    cells = heatmap.pair_heatmap(pairs, "team", 0.05, ["C", "A", "B"]).data
    assert cells[["a", "b", "p", "differ"]].values.tolist() == [
        ["C", "A", p_value(0.01), True],
        ["C", "B", p_value(0.3), False],
        ["A", "B", p_value(0.2), False],
    ]


def test_a_comparison_counts_the_groups_that_changed_and_names_the_largest_change():
    hidden, missed = np.zeros((40, 2)), np.ones((40, 2))
    before = outcomes_of(A=hidden, B=hidden, C=hidden)
    after = outcomes_of(A=np.tile([0, 1], (40, 1)), B=missed, C=hidden)
    worse = comparison.headline(compare(before, after, ["team"]), "Old", "New")
    assert "worse for 2 groups" in worse and "“B”" in worse and "“A”" not in worse
    assert "better for 2 groups" in comparison.headline(compare(after, before, ["team"]), "New", "Old")


def test_the_listed_pairs_have_each_groups_clearest_one(crowded):
    pairs = crowded.name_test("team").pairs
    listed = many_groups.pairs_to_list(pairs, crowded, "team")
    for group in crowded.rates("team").ranked["group"]:
        least = [table.loc[(table["a"] == group) | (table["b"] == group), "p"].min() for table in (pairs, listed)]
        assert least[0] == least[1]


def test_the_listed_checks_give_the_same_verdict(crowded):
    verdict = crowded.verdict()
    listed = many_groups.checks_to_list(verdict)
    assert verdict.worst("gap") in listed and len(listed) < 3 * 30
    assert {check.decision for check in listed} >= {verdict.decision}


def test_three_times_the_groups_make_at_most_three_times_the_summary(crowded):
    small, large = (len(json.dumps(summary.summary(masker.results))) for masker in (crowded, masker_with(90)))
    assert large < 3 * small
