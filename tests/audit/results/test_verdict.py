"""When a masker passes or fails, and how much more evidence would settle it."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.simulations import GAP_ONLY, name_rates
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.observations import Observations
from piiaudit.audit.results.sample_size import required_size
from piiaudit.audit.results.verdict import Verdict, make_checks, verdict
from piiaudit.audit.setup import PolicyLimits
from piiaudit.stats.evidence import GroupSample
from tests import toy_maskers
from tests.building import audit_of, name_table, outcomes_of


def clean(names):
    return np.zeros((names, 10))


def judged(policy=None, **groups):
    return verdict(Observations(outcomes_of(**groups)), ["team"], policy or PolicyLimits())


def failed(found):
    return {check.criterion for check in found.failed}


def test_hiding_everything_fails_on_over_masking_and_nothing_on_the_ceiling():
    results = AuditResults(audit_of(name_table(A=200, B=200), toy_maskers.everything, toy_maskers.nothing))
    assert [failed(masker.verdict()) for masker in results.maskers] == [{"over-masking"}, {"fnr"}]


def test_a_flawless_masker_passes_only_with_enough_names():
    assert judged(A=clean(200), B=clean(200)).decision == "pass"
    assert judged(A=clean(15), B=clean(15)).decision == "not enough evidence"


def test_the_intervals_are_simultaneous_over_the_policy():
    rng = np.random.default_rng(0)
    groups = {team: rng.random((50, 10)) < 0.3 for team in "ABC"}
    found = judged(**groups)
    gap = found.worst("gap")
    assert len(found.checks) == 3 + 3 + 1
    welch = stats.ttest_ind(*(np.r_[groups[team].mean(1), 0, 1] for team in gap.groups), equal_var=False)
    assert (gap.low, gap.high) == pytest.approx(tuple(welch.confidence_interval(1 - 0.05 / 7)))


def test_a_small_group_is_named_and_can_fail_but_does_not_block_by_being_small():
    quiet = judged(A=clean(200), B=clean(200), C=clean(4))
    assert (quiet.decision, quiet.small_groups) == ("pass", (("team", "C"),))
    assert failed(judged(A=clean(400), B=clean(400), C=clean(10) + 1)) == {"fnr"}


def test_many_tiny_groups_cannot_hide_a_leak():
    tiny = {team: clean(2) + 1 for team in "CDEFGHIJKLMNOPQRSTUVWXYZ"}
    assert judged(A=clean(100), **tiny).decision == "fail"


def test_one_group_has_no_gap_and_only_tiny_groups_have_no_pass():
    alone = judged(A=clean(200))
    assert (alone.decision, alone.gap_not_assessed) == ("pass", ("team",))
    assert judged(PolicyLimits(max_fnr=1, max_over_masking=1), A=clean(5), B=clean(5)).decision == "not enough evidence"


@pytest.mark.parametrize(("unscored", "decision"), [(19, "pass"), (20, "not enough evidence")])
def test_one_percent_unscored_blocks_a_pass(unscored, decision):
    holes = clean(200)
    holes[:unscored, 0] = np.nan
    assert judged(A=clean(200), B=holes).decision == decision


def test_nothing_scored_is_no_pass():
    assert judged(A=clean(200) + np.nan, B=clean(200) + np.nan).decision == "not enough evidence"


def test_an_unfinished_run_has_no_verdict():
    assert (
        AuditResults(audit_of(name_table(A=200), lambda texts: [[]] * (len(texts) - 1) + [None])).maskers[0].verdict()
        is None
    )


@pytest.mark.parametrize(("means", "decision"), [((0.2, 0.21), "pass"), ((0.2, 0.29), "fail")])
def test_the_suggested_number_of_names_usually_settles_it(means, decision):
    rng = np.random.default_rng(0)

    def found(groups):
        return Verdict(
            make_checks({"team": dict(zip("AB", map(GroupSample, groups), strict=True))}, None, GAP_ONLY, 15),
            (),
            (),
            (),
            False,
        )

    pilot = [name_rates(rng, 60, mean, 0.25) for mean in means]
    pilot = [(rates - rates.mean()) * 0.25 / rates.std() + mean for rates, mean in zip(pilot, means, strict=True)]
    assert found(pilot).decision == "not enough evidence"
    names = required_size(found(pilot)).names
    settled = np.mean(
        [found([name_rates(rng, names, mean, 0.25) for mean in means]).decision == decision for _ in range(400)]
    )
    assert 0.72 <= settled <= 0.92
