"""Paired comparisons between outcomes, audits and variants of the names."""

import numpy as np
import pytest
from scipy import stats

from piiaudit.audit.results.compare import compare, compare_audits, matching_masker, variant_costs
from piiaudit.audit.setup import Settings
from piiaudit.errors import InputError
from tests import toy_maskers
from tests.building import TEMPLATES, audit_of, name_table, outcomes_of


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
