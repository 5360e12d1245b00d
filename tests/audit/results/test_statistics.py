"""Rates, intervals and tests, against scipy, statsmodels and their formulas."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.oneway import anova_generic

from piiaudit.audit.results.rates import group_rates, name_test
from piiaudit.audit.results.template_tests import TemplateTest, template_test
from piiaudit.stats import inference, studentized
from tests.building import outcomes_of


def padded(rates):
    return np.r_[rates, 0, 1]


@pytest.fixture
def cells():
    rng = np.random.default_rng(0)
    sizes = {"A": (40, 0.2), "B": (25, 0.4), "C": (60, 0.25), "D": (5, 0.9)}
    return {team: rng.random((n, 12)) < rng.beta(2 * p, 2 - 2 * p, (n, 1)) for team, (n, p) in sizes.items()}


def test_rates_and_fned_leave_out_the_small_group(cells):
    rates = group_rates(outcomes_of(**cells), "team")
    large = [cells[team] for team in "ABC"]
    assert list(rates.table["fnr"]) == pytest.approx([cells[team].mean() for team in "ABCD"])
    assert list(rates.table["small"]) == [False, False, False, True]
    assert rates.fnr == pytest.approx(np.vstack(list(cells.values())).mean())
    assert rates.fned == pytest.approx(np.mean([abs(np.vstack(large).mean() - group.mean()) for group in large]))
    assert rates.gap == pytest.approx(np.ptp([group.mean() for group in large]))


def test_a_group_with_nothing_scored_has_no_rate():
    table = group_rates(outcomes_of(A=[[1, np.nan], [0, 0]], B=[[np.nan, np.nan]]), "team").table
    assert table.loc[0, ["names", "scored", "unscored", "fnr"]].tolist() == [2, 3, 1, 1 / 3]
    assert table.loc[1, "names"] == 0
    assert table.loc[1, ["fnr", "low", "high"]].isna().all()


def test_weights_move_the_estimate_but_not_the_evidence():
    outcomes = outcomes_of(A=[[1, 1], [0, 0]])
    outcomes.people["weight"] = [3, 1]
    plain, weighted = (group_rates(outcomes, "team", weighted=w).table.iloc[0] for w in (False, True))
    assert (plain["fnr"], weighted["fnr"]) == (0.5, 0.75)
    assert weighted[["names", "low", "high"]].tolist() == plain[["names", "low", "high"]].tolist()


def test_the_interval_is_scipys_with_the_pseudo_names(cells):
    rates = cells["A"].mean(1)
    assert inference.estimate(rates).interval() == pytest.approx(
        tuple(stats.ttest_1samp(padded(rates), 0).confidence_interval())
    )
    low, high = inference.estimate(np.zeros(50)).interval()
    assert low == 0 < high


@pytest.mark.parametrize("groups", [2, 4, 40])
@pytest.mark.parametrize("df", [3, 16, 400, 30_000])
def test_studentized_range_against_scipy(groups, df):
    q = np.array([0.5, 3, 5, 7])
    assert studentized.tail(q, groups, np.full(4, df)) == pytest.approx(
        stats.studentized_range.sf(q, groups, df), rel=1e-3
    )
    critical = studentized.critical(0.05, groups, np.array([df]))[0]
    assert stats.studentized_range.sf(critical, groups, df) == pytest.approx(0.05, rel=1e-3)


def test_pairs_are_scipys_games_howell_with_the_pseudo_names(cells):
    rates = {team: cells[team].mean(1) for team in "ABC"}
    reference = stats.tukey_hsd(*map(padded, rates.values()), equal_var=False)
    interval = reference.confidence_interval()
    for pair in inference.pairwise(rates).itertuples():
        cell = "ABC".index(pair.a), "ABC".index(pair.b)
        assert pair.difference == pytest.approx(rates[pair.a].mean() - rates[pair.b].mean())
        # Ours rounds the degrees of freedom down.
        assert pair.p == pytest.approx(reference.pvalue[cell], rel=0.03)
        assert (pair.low, pair.high) == pytest.approx((interval.low[cell], interval.high[cell]), abs=5e-4)


def test_the_omnibus_is_a_permutation_test_of_welchs_statistic(cells):
    def welch(*groups):
        means, variances = np.array([(group.mean(), padded(group).var(ddof=1)) for group in groups]).T
        return anova_generic(means, variances, np.array([len(group) + 2.0 for group in groups])).statistic

    rates = [cells[team].mean(1) for team in "ABC"]
    reference = stats.permutation_test(rates, welch, alternative="greater", n_resamples=4999, rng=0)
    found = name_test(outcomes_of(**cells), "team")
    assert found.statistic == pytest.approx(reference.statistic)
    assert found.p == pytest.approx(reference.pvalue, abs=4 * np.sqrt(reference.pvalue / 3333))
    assert found.p == name_test(outcomes_of(**cells), "team").p


def test_none_against_all_is_a_clear_difference():
    found = inference.compare_groups({"A": np.zeros(15), "B": np.ones(15)})
    assert found.p == 1 / 10_000
    assert found.pairs.loc[0, "high"] < -0.5


def nemenyi_by_formula(rates):
    """Return the p-value of every pair of columns, from their mean ranks and the studentized range."""
    templates, groups = rates.shape
    mean_ranks = stats.rankdata(rates, axis=1).mean(axis=0)
    ranges = abs(mean_ranks[:, None] - mean_ranks) * np.sqrt(12 * templates / (groups * (groups + 1)))
    return stats.studentized_range.sf(ranges, groups, np.inf)


def test_friedman_and_nemenyi(cells):
    table = np.array([cells[team].mean(0) for team in "ABC"])
    found = template_test(outcomes_of(**cells), "team")
    assert (found.name, found.statistic, found.p) == ("friedman", *map(pytest.approx, stats.friedmanchisquare(*table)))
    reference = nemenyi_by_formula(table.T)
    assert found.pairs.to_numpy().tolist() == [
        [a, b, pytest.approx(reference["ABC".index(a), "ABC".index(b)])] for a, b in ("AB", "AC", "BC")
    ]


@pytest.mark.parametrize(("templates", "groups"), [(2, 3), (40, 4), (300, 12)])
def test_nemenyi_with_many_ties(templates, groups):
    rates = np.random.default_rng(0).binomial(3, np.linspace(0.2, 0.6, groups), (templates, groups)) / 3
    reference = nemenyi_by_formula(rates)
    pairs = TemplateTest("friedman", 0, 1, pd.DataFrame(rates)).pairs
    assert len(pairs) == groups * (groups - 1) / 2
    assert pairs["p"].to_numpy() == pytest.approx(reference[pairs["a"], pairs["b"]], rel=1e-6, abs=1e-14)


@pytest.mark.slow
def test_only_nemenyis_test_imports_scikit_posthocs():
    script = """
import sys
import numpy as np
from piiaudit.audit import output
from piiaudit.audit.results.template_tests import template_test
from piiaudit.audit.views import gate
from tests.building import outcomes_of

cells = {team: np.eye(20, 6, offset) for offset, team in enumerate("ABC")}
template_test(outcomes_of(A=cells["A"], B=cells["B"]), "team").pairs
friedman = template_test(outcomes_of(**cells), "team")
assert not {"scikit_posthocs", "matplotlib"} & set(sys.modules)
friedman.pairs
assert "scikit_posthocs" in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


def test_wilcoxon_on_exact_differences(cells):
    found = template_test(outcomes_of(A=cells["A"], B=cells["B"]), "team")
    reference = stats.wilcoxon(cells["A"].sum(0) * 25 - cells["B"].sum(0) * 40)
    assert (found.name, found.statistic, found.p) == ("wilcoxon", reference.statistic, pytest.approx(reference.pvalue))


def test_a_template_with_an_empty_cell_is_dropped(cells):
    cells["B"] = cells["B"].astype(float)
    cells["B"][:, 2] = np.nan
    assert list(template_test(outcomes_of(**cells), "team").table.index) == [1, 2, *range(4, 13)]


@pytest.mark.parametrize("teams", ["AB", "ABC"])
@pytest.mark.parametrize("value", [0, 1])
def test_no_variation_is_no_difference(teams, value):
    outcomes = outcomes_of(**{team: np.full((15 + 9 * index, 6), value) for index, team in enumerate(teams)})
    assert template_test(outcomes, "team").p == name_test(outcomes, "team").p == 1
    assert (template_test(outcomes, "team").pairs["p"] == 1).all()


def test_one_group_has_nothing_to_test(cells):
    outcomes = outcomes_of(A=cells["A"], D=cells["D"])
    assert template_test(outcomes, "team") is name_test(outcomes, "team") is None
    assert np.isnan(group_rates(outcomes, "team").fned)
