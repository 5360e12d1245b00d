import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from piiaudit.audit.results import explanations
from piiaudit.audit.results.adjustment import adjusted_gap
from piiaudit.audit.results.compare import compare, compare_audits, matching_masker, variant_costs
from piiaudit.audit.setup import Settings
from piiaudit.errors import InputError
from tests import toy_maskers
from tests.building import TEMPLATES, audit_of, grid, name_table, outcomes_of


def confounded():
    """Ambiguous names fail, and team B has more of them."""
    rng = np.random.default_rng(0)
    ambiguous = rng.random(600) < np.repeat([0.1, 0.6], 300)
    cells = rng.random((600, 20)) < np.where(ambiguous, 0.7, 0.1)[:, None]
    outcomes = outcomes_of(A=cells[:300], B=cells[300:])
    outcomes.people["name"] += ["x" * extra for extra in rng.integers(0, 6, 600)]
    outcomes.people["count"] = rng.integers(100, 90_000, 600)
    return outcomes, pd.Series(ambiguous)


def test_the_adjusted_gap_against_statsmodels():
    outcomes, ambiguous = confounded()
    found = adjusted_gap(outcomes, "team", ambiguous)
    data = outcomes.names.assign(ambiguous=ambiguous * 1.0, size=np.log1p(outcomes.people["count"]))
    data["length"] = data["name"].str.len()
    data["bend"] = data["length"] ** 2
    formula, term = "rate ~ team + length + bend + size + ambiguous", "team[T.B]"
    assert found.gap == pytest.approx(smf.ols(formula, data).fit().params[term])

    typical = data.groupby("team", as_index=False)[["length", "bend", "size", "ambiguous"]].mean()
    fit = smf.ols(formula, pd.concat([data, typical.assign(rate=0), typical.assign(rate=1)], ignore_index=True)).fit(
        cov_type="HC3"
    )
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 301, fit.params[term], fit.bse[term]))
    assert found.raw > 0.25
    assert found.low < 0 < found.high


def test_groups_that_share_no_like_names_cannot_be_adjusted():
    outcomes, _ = confounded()
    assert adjusted_gap(outcomes, "team", outcomes.people["team"] == "B") is None


def test_rates_by_feature_and_template():
    outcomes, _ = confounded()
    levels = explanations.bands(explanations.name_lengths(outcomes.people))
    table = explanations.by_feature(outcomes, "team", levels, 15)
    assert table["names"].sum() == 600
    for row in table.itertuples():
        bounds = [int(bound) for bound in row.level.split("–")]
        inside = outcomes.people["name"].str.len().between(bounds[0], bounds[-1]) & (
            outcomes.people["team"] == row.group
        )
        assert row.fnr == pytest.approx(grid(outcomes)[inside].mean())
    assert list(explanations.by_template(outcomes)["fnr"]) == pytest.approx(list(grid(outcomes).mean(0)))


def test_what_missed_names_were_taken_for():
    audit = audit_of(name_table(A=3, B=2, C=1), toy_maskers.biased)
    outcomes = audit.outcomes(0, Settings(threshold=0.5))
    table = explanations.taken_for(audit, 0, outcomes, "team", Settings(threshold=0.5))
    assert table.to_numpy().tolist() == [["B", "LOCATION", 8, 1.0], ["C", explanations.NOTHING, 4, 1.0]]


def test_the_threshold_curve():
    audit = audit_of(name_table(A=3, C=3), toy_maskers.biased, toy_maskers.redacting)
    curve = explanations.threshold_curve(audit, 0, Settings(), "team").set_index(["group", "threshold"])["fnr"]
    assert [curve["C", 0.4], curve["C", 0.45], curve["A", 0.9], curve["A", 0.95]] == [0, 1, 0, 1]
    assert [list(explanations.distinct_scores(audit, masker, Settings())) for masker in (0, 1)] == [[0.4, 0.9], []]


def test_a_comparison_is_paired_by_name():
    rng = np.random.default_rng(0)
    before = rng.random((80, 10)) < rng.random((80, 1))
    after = before | (rng.random((80, 10)) < np.repeat([0, 0.6], 40)[:, None])
    found = compare(outcomes_of(A=before[:40], B=before[40:]), outcomes_of(B=after[40:], A=after[:40]), ["team"])
    row = found.groups.set_index("group").loc["B"]
    changes = np.r_[after[40:].mean(1) - before[40:].mean(1), -1, 1]
    assert (row["low"], row["high"]) == pytest.approx(
        tuple(stats.ttest_1samp(changes, 0).confidence_interval(1 - 0.05 / 3))
    )
    assert list(found.regressions["group"]) == ["B", "All names"]
    assert (found.names["newly_leaked"].sum(), found.names["newly_hidden"].sum()) == ((after & ~before).sum(), 0)


def test_audits_are_compared_on_what_they_share():
    before = audit_of(name_table(A=30, B=30), toy_maskers.erratic)
    after = audit_of(name_table(B=20, C=20), toy_maskers.erratic, templates=["new {name}", *TEMPLATES[:0:-1]])
    found = compare_audits(before, 0, after, 0, Settings())
    assert (len(found.names), found.templates) == (20, 3)
    assert found.names["before"].mean() > 0
    assert not found.names[["newly_leaked", "newly_hidden"]].any(axis=None)
    with pytest.raises(InputError, match="share no name"):
        compare_audits(before, 0, audit_of(name_table(C=5), toy_maskers.erratic), 0, Settings())


def test_a_masker_is_matched_with_its_earlier_self():
    table = name_table(A=2)
    before = audit_of(table, toy_maskers.nothing, toy_maskers.biased)
    after = audit_of(table, toy_maskers.biased, toy_maskers.erratic)
    assert [matching_masker(before, after, masker) for masker in (0, 1)] == [1, 0]
    with pytest.raises(InputError, match="no masker that clearly matches"):
        matching_masker(before, audit_of(table, toy_maskers.erratic), 0)


def test_variants_are_paired_and_stay_out_of_the_rates():
    audit = audit_of(name_table(A=20, B=20), toy_maskers.biased, variants=["lower", "no-accents"])
    costs = variant_costs(audit, 0, Settings(), "team").set_index(["variant", "group"])
    assert audit.outcomes().fnr == 0.5
    assert list(costs.loc["lower", "change"]) == [1, 0]
    assert costs.loc["no-accents", ["names", "unchanged"]].to_numpy().tolist() == [[0, 20], [0, 20]]
