"""Where the misses lie, and the gap that remains with the names' features held equal."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from piiaudit.audit.results import explanations
from piiaudit.audit.results.adjustment import adjusted_gap
from piiaudit.audit.setup import Settings
from tests import toy_maskers
from tests.building import audit_of, grid, name_table, outcomes_of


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
