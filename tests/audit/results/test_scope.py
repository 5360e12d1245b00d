"""Intervals for text like the templates, against the method worked out directly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks import designs
from piiaudit.audit.results.compare import compare
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.rates import group_rates, name_test
from piiaudit.audit.results.sample_size import required_size
from piiaudit.audit.results.verdict import verdict
from piiaudit.audit.setup import PolicyLimits
from tests.building import outcomes_of

LAX = {"max_gap": 1, "max_fnr": 1, "max_over_masking": 1}


def similar(**groups):
    return replace(outcomes_of(**groups), scope="similar")


def cells(seed, names, templates, shift=0.0, by_name=1.0, by_template=1.0):
    rng = np.random.default_rng(seed)
    effects = rng.normal(0, by_name, (names, 1)) + rng.normal(0, by_template, templates)
    return effects + rng.normal(0, 1, (names, templates)) + shift > 1.5


def error(values, pad=True):
    values = np.r_[values, 0, 1] if pad else values
    return values.mean(), stats.sem(values) ** 2, len(values) - 1


def interval(centre, *parts, level=0.95):
    variance = sum(part[1] for part in parts)
    df = variance**2 / sum(part[1] ** 2 / part[2] for part in parts)
    return stats.t.interval(level, df, centre, variance**0.5)


def test_a_rate_adds_the_padded_variance_across_templates():
    a = cells(0, 120, 30)
    row = group_rates(similar(A=a), "team").table.iloc[0]
    assert row.fnr == pytest.approx(a.mean())
    assert (row.low, row.high) == pytest.approx(interval(error(a.mean(0))[0], error(a.mean(1)), error(a.mean(0))))


def test_a_gap_adds_the_variance_of_the_differences_by_template():
    a, b = cells(1, 120, 30, 0.8), cells(2, 90, 30)
    found = verdict(Observations(similar(A=a, B=b)), ["team"], PolicyLimits())
    first, second, across = error(a.mean(1)), error(b.mean(1)), error(a.mean(0) - b.mean(0), pad=False)
    expected = interval(first[0] - second[0], first, second, across, level=1 - 0.05 / len(found.checks))
    assert (found.worst("gap").low, found.worst("gap").high) == pytest.approx(expected)


def test_a_gap_from_one_template_is_real_for_these_and_not_for_similar_text():
    a = np.zeros((300, 12))
    b = a.copy()
    b[:, 0] = 1
    assert name_test(outcomes_of(A=a, B=b), "team").p < 0.001
    assert name_test(similar(A=a, B=b), "team").p > 0.2
    assert len(compare(outcomes_of(A=a), outcomes_of(A=b), []).regressions) == 1
    assert len(compare(similar(A=a), similar(A=b), []).regressions) == 0


@pytest.mark.parametrize("templates", [1, 2, 5])
def test_a_few_templates_that_agree_prove_nothing_about_others(templates):
    found = verdict(
        Observations(similar(A=np.zeros((900, templates)), B=np.zeros((900, templates)))), ["team"], PolicyLimits()
    )
    assert found.worst("gap").decision == found.worst("fnr").decision == "not enough evidence"


def test_over_masking_in_one_template_is_uncertain_for_similar_text():
    outcomes = outcomes_of(A=np.zeros((500, 12)))
    outcomes = replace(outcomes, over_masked=np.where(outcomes.template == 0, 10, 0))
    assert verdict(Observations(outcomes), ["team"], PolicyLimits()).worst("over-masking").decision == "pass"
    check = verdict(Observations(replace(outcomes, scope="similar")), ["team"], PolicyLimits()).worst("over-masking")
    assert check.decision == "not enough evidence" and check.value == pytest.approx(1 / 12)


@pytest.mark.parametrize(
    ("names", "templates", "spread", "wants"),
    [(400, 15, {"by_name": 0.2}, (False, True)), (20, 300, {"by_name": 2, "by_template": 0.2}, (True, False))],
)
def test_it_says_whether_names_or_messages_would_settle_it_and_they_do(names, templates, spread, wants):
    pilot = cells(3, names, templates, **spread)
    policy = PolicyLimits(**LAX | {"max_fnr": pilot.mean() + 0.07})
    found = verdict(Observations(similar(A=pilot)), ["team"], policy)
    need = required_size(found)
    assert found.decision == "not enough evidence" and (bool(need.names), bool(need.templates)) == wants
    rng, passed = np.random.default_rng(0), []
    for _ in range(60):  # the pilot's rates are taken for the truth
        rows, columns = (
            rng.integers(names, size=need.names or names),
            rng.integers(templates, size=need.templates or templates),
        )
        passed.append(verdict(Observations(similar(A=pilot[rows][:, columns])), ["team"], policy).decision == "pass")
    assert 0.65 <= np.mean(passed) < 1


@pytest.mark.parametrize(
    ("world", "design"),
    [
        ("skewed", designs.Design("name", "similar", 4)),
        *(
            pytest.param(world, designs.Design(*design), marks=pytest.mark.slow)
            for world, design in [
                ("trf", ("name", "similar", None)),
                ("lg", ("name", "these", 4)),
                ("skewed", ("counts", "these", 1)),
                ("lg", ("counts", "similar", 1)),
                ("lg", ("list", "these", 1)),
            ]
        ),
    ],
    ids=str,
)
def test_simulated_audits_are_seldom_wrong(world, design):
    found = designs.measure(designs.world(world), design, 150)
    # The benchmark's limits, less two standard errors of 150 audits.
    assert min(found["rate"], found["overall"], found["gap"]) >= 0.94 - 0.04
    assert found["false alarms"] <= 0.06 + 0.04 and max(found["max_fnr"], found["max_gap"]) <= 0.05
