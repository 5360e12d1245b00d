"""Intervals for a closed list and for real messages, against the textbook's formulas and against simulation."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks import populations
from piiaudit.audit.results.compare import compare
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.rates import group_rates, name_test
from piiaudit.audit.results.samples import miss_samples, over_masking_sample
from piiaudit.audit.results.template_tests import template_test
from piiaudit.audit.results.verdict import verdict
from piiaudit.audit.setup import PolicyLimits
from piiaudit.corpus.model import TESTED_SHARE
from tests.building import outcomes_of


def closed(share=1.0, **groups):
    outcomes = outcomes_of(**groups)
    return replace(outcomes, closed_list=True, people=outcomes.people.assign(**{TESTED_SHARE: share}))


def cells(seed, names, templates, shift=0.0):
    rng = np.random.default_rng(seed)
    return rng.normal(shift, 1, (names, 1)) + rng.normal(0, 1, (names, templates)) > 1


def interval(outcomes, by="team"):
    return tuple(group_rates(outcomes, by).table[["low", "high"]].iloc[0])


def width(outcomes):
    low, high = interval(outcomes)
    return high - low


def messages(person, message, missed, groups, **options):
    people = pd.DataFrame({"team": groups, "weight": 1.0})
    cases = np.asarray(person), np.asarray(message), np.asarray(missed, bool)
    return populations.outcomes_of(people, *cases, max(message) + 1, as_written=True, **options)


def test_the_variance_between_people_is_scaled_by_the_share_not_tested():
    a = cells(0, 60, 10)
    padded = np.r_[a.mean(1), 0, 1]
    estimate = miss_samples(closed(0.75, A=a), outcomes_of(A=a).groups("team"))["A"].evidence.estimate()
    assert estimate.variance == pytest.approx(0.25 * stats.sem(padded) ** 2)
    open_interval = np.array(stats.t.interval(0.95, 61, padded.mean(), stats.sem(padded)))
    assert interval(closed(0.75, A=a)) == pytest.approx(a.mean() + 0.5 * (open_interval - a.mean()))


def test_dealt_templates_leave_the_second_stage_of_a_two_stage_sample():
    """The formula is that of Cochran's Sampling Techniques. The sample is large, so the padding hardly counts."""
    drawn = cells(1, 3000, 4)
    outcomes = replace(closed(0.6, A=drawn), outside=np.full(16, 10))
    between, within = drawn.mean(1).var(ddof=1), drawn.var(1, ddof=1).mean()
    expected = 0.4 * between / 3000 + 0.6 * (1 - 4 / 16) * within / (3000 * 4)
    estimate = miss_samples(outcomes, outcomes.groups("team"))["A"].evidence.estimate()
    assert estimate.variance == pytest.approx(expected, rel=0.005)


def test_everybody_in_every_template_is_exact_and_meets_the_limits_directly():
    def found(first, second):
        outcomes = closed(A=(np.arange(20) < first)[:, None], B=(np.arange(20) < second)[:, None])
        return verdict(Observations(outcomes), ["team"], PolicyLimits(max_fnr=0.2))

    assert all(check.low == check.value == check.high for check in found(4, 3).checks)
    # In floating point, 0.2 - 0.15 is just over 0.05.
    assert found(4, 3).decision == found(0, 0).decision == "pass"
    assert found(4, 2).decision == found(5, 5).decision == "fail"


def test_a_list_of_unknown_length_is_not_narrowed():
    outcomes = outcomes_of(A=cells(2, 40, 5))
    assert interval(replace(outcomes, closed_list=True)) == interval(outcomes)


def test_what_was_not_tested_keeps_an_interval_open():
    a = cells(3, 50, 6).astype(float)
    everybody = closed(A=a)
    assert width(everybody) == width(everybody.in_templates(np.arange(6) < 2)) == 0
    assert width(everybody.of_people(np.arange(50) < 25)) == width(outcomes_of(A=a[:25]))
    assert width(everybody.in_cases(everybody.sentence % 4 == 0)) > 0
    assert 0 < width(replace(everybody, scope="similar")) < width(replace(outcomes_of(A=a), scope="similar"))
    a[0, 0] = np.nan
    one_case = width(closed(A=a))
    a[1:6] = np.nan
    assert 0 < one_case < width(closed(A=a)) < width(outcomes_of(A=a))


def test_a_sampled_part_of_a_group_is_not_hidden_by_a_part_that_was_tested_whole():
    missed = np.r_[np.zeros(1000), np.arange(100) % 2][:, None]
    outcomes = closed(np.repeat([1, 0.5], [1000, 100]), A=missed)
    outcomes = replace(outcomes, unit="person", people=outcomes.people.assign(weight=np.repeat([1, 2], [1000, 100])))
    stratified = (200 / 1200) ** 2 * 0.5 * 0.25 / 99
    assert miss_samples(outcomes, outcomes.groups("team"))["A"].evidence.estimate().variance >= stratified


def test_the_test_of_luck_is_the_same_for_a_closed_list():
    groups = {"A": cells(4, 30, 3), "B": cells(5, 30, 3, 0.3), "C": np.zeros((30, 3))}
    ours, theirs = name_test(closed(**groups), "team"), name_test(outcomes_of(**groups), "team")
    assert ours.p == theirs.p and ours.pairs.equals(theirs.pairs)


def test_an_exact_change_is_a_regression_only_if_the_rate_rose():
    before = np.zeros((30, 10))
    before[0, :3] = 1
    moved = np.zeros((30, 10))
    moved[1, :1] = moved[2, :2] = 1
    assert compare(closed(A=before), closed(A=moved), ["team"]).regressions.empty
    moved[3, 0] = 1
    assert list(compare(closed(A=before), closed(A=moved), []).regressions["low"]) == pytest.approx([1 / 300])


def test_people_with_one_message_each_count_once_for_similar_messages():
    missed = np.arange(80) % 5 == 0
    outcomes = messages(range(80), range(80), missed, ["A"] * 80, scope="similar")
    padded = np.r_[missed, 0, 1]
    assert interval(outcomes) == pytest.approx(stats.t.interval(0.95, 81, padded.mean(), stats.sem(padded)))
    assert interval(replace(outcomes, closed_list=True)) == pytest.approx(interval(outcomes))
    assert interval(replace(outcomes, closed_list=True, scope="these")) == (0.2, 0.2)


@pytest.mark.parametrize("closed_list", [False, True])
def test_three_documents_prove_little_about_others_however_many_they_name(closed_list):
    outcomes = messages(range(900), np.arange(900) % 3, np.zeros(900), ["A"] * 900, scope="similar")
    assert interval(replace(outcomes, closed_list=closed_list))[1] > 0.5


def test_a_gap_is_less_certain_where_a_message_misses_one_group_or_the_other():
    first = np.arange(500) % 2 == 0
    outcomes = messages(range(1000), np.arange(1000) % 500, np.r_[first, ~first], np.repeat(["A", "B"], 500))
    samples = miss_samples(replace(outcomes, scope="similar"), outcomes.groups("team"))
    paired_error = stats.sem(first.astype(int) - ~first) ** 2
    assert samples["A"].gap_to(samples["B"]).estimate().variance == pytest.approx(paired_error, rel=0.02)


def test_someone_who_wrote_half_the_messages_does_not_leave_over_masking_open():
    person = np.r_[np.zeros(300, int), np.arange(400)]
    outcomes = messages(person, range(700), np.zeros(700), ["A"] * 400, scope="similar")
    outcomes = replace(outcomes, over_masked=np.arange(700) % 3)
    estimate = over_masking_sample(outcomes).evidence.estimate()
    padded = np.r_[outcomes.over_masked / 10, 0, 1]
    assert estimate.value == pytest.approx(outcomes.over_masking)
    assert estimate.interval() == pytest.approx(stats.t.interval(0.95, 701, padded.mean(), stats.sem(padded)))


def test_many_groups_in_many_messages_take_little_memory():
    rows = np.arange(30_000)
    outcomes = messages(rows, rows, rows % 7 == 0, (rows % 100).astype(str), scope="similar")
    tracemalloc.start()
    rates = group_rates(outcomes, "team")
    assert template_test(outcomes, "team") is None
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(rates.table) == 100 and peak < 100 * 30_000 * 8 / 2


@pytest.mark.slow
@pytest.mark.parametrize("design", populations.DESIGNS)
@pytest.mark.parametrize("rate", [0.03, 0.3])
def test_simulated_intervals_hold_the_truth(design, rate):
    for found in populations.measure(design, rate, 300):
        # 95%, less two and a half standard errors of 300 audits.
        assert found.held >= 0.918
        # Where misses are rare, the pseudo-observations decide the width.
        assert rate < 0.1 or found.width < 1.9
