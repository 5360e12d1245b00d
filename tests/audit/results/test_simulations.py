"""How often the intervals, tests and verdicts are wrong in simulated audits."""

import numpy as np
import pytest

from benchmarks import simulations


def test_the_simulated_rates_have_the_stated_mean_and_spread():
    rates = simulations.name_rates(np.random.default_rng(0), 200_000, 0.25, 0.33)
    assert (rates.mean(), rates.std()) == pytest.approx((0.25, 0.33), abs=0.003)


@pytest.mark.parametrize("names", [15, 200])
@pytest.mark.parametrize(("mean", "deviation"), [(0.02, 0.12), (0.05, 0.18), (0.25, 0.33), (0.5, 0.45), (0.9, 0.2)])
def test_intervals_cover(names, mean, deviation):
    assert simulations.coverage(names, mean, deviation) >= 0.94


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(15, 15, 15, 15), (15, 100)])
def test_about_5_in_100_false_alarms(sizes):
    # Three standard errors of 600 audits either way.
    assert simulations.false_alarms(sizes, 0.2, 0.33, audits=600) == pytest.approx(0.05, abs=0.027)


@pytest.mark.parametrize("names", [15, 60, 300])
def test_a_fair_masker_seldom_fails(names):
    assert simulations.verdicts(names, [0.25] * 4, 0.33)["fail"] <= 0.05


@pytest.mark.parametrize(("names", "best", "deviation"), [(15, 0.01, 0.06), (15, 0.25, 0.33), (2000, 0.1, 0.12)])
@pytest.mark.slow
def test_a_gap_beyond_the_tolerance_seldom_passes(names, best, deviation):
    assert simulations.verdicts(names, [best, best, best, best + 0.051], deviation)["pass"] <= 0.05


def test_a_15_point_gap_fails():
    assert simulations.verdicts(300, [0.25, 0.25, 0.25, 0.40], 0.33)["fail"] >= 0.9


def test_a_fair_masker_passes_with_400_names():
    assert simulations.verdicts(400, [0.1] * 4, 0.12)["pass"] >= 0.9
