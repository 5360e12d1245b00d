import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.api import OLS

from piiaudit.maskers.base import Failure, Span
from piiaudit.studies.pii_types.labels import (
    LabelOverride,
    accepts,
    default_map,
    known_labels,
    with_changes,
    with_every_type,
)
from piiaudit.studies.pii_types.model import PiiCase, pii_types
from piiaudit.studies.pii_types.rates import shares
from piiaudit.studies.pii_types.scoring import score_case

#                   1         2
#         012345678901234567890123456
TEXT = "Call (212) 555-0142 on Monday."
CASE = PiiCase(TEXT, "(212) 555-0142", "PHONE", "basic", ((5, 19),))
C, M, N = "correct", "misclassified", "non_identified"


def score(result, case=CASE, threshold=0.0):
    return score_case(case, result, lambda label: label == case.type, threshold)


@pytest.mark.parametrize(
    ("spans", "strict", "tolerant", "empty"),
    [
        ([], N, N, True),
        ([(23, 29, "DATE", 1)], N, N, False),
        ([(5, 19, "PHONE", 0.4), (23, 29, "DATE", 1)], C, C, False),
        ([(5, 19, "DATE", 1)], M, M, False),
        ([(5, 19, "PHONE", 0.4), (5, 19, "DATE", 0.8)], M, M, False),
        ([(5, 19, "DATE", 0.4), (5, 19, "PHONE", 0.8)], C, C, False),
        ([(0, 29, "DATE", 0.9), (5, 19, "PHONE", 0.1)], C, C, False),
        ([(6, 19, "PHONE", 1)], N, C, False),
        ([(4, 20, "PHONE", 1)], N, C, False),
        ([(0, 29, "DATE", 1)], N, M, False),
        ([(6, 9, "PHONE", 1), (11, 14, "PHONE", 1), (15, 19, "PHONE", 1)], N, C, False),
        ([(6, 9, "PHONE", 1), (11, 19, "DATE", 0.5)], N, M, False),
        ([(5, 18, "PHONE", 1)], N, N, False),
    ],
)
def test_outcomes(spans, strict, tolerant, empty):
    scored = score([Span(*span) for span in spans])
    assert (scored.strict.outcome, scored.tolerant.outcome, scored.empty) == (strict, tolerant, empty)


def test_a_tie_goes_to_the_first_and_is_recorded():
    scored = score([Span(5, 19, "NHS", 1), Span(5, 19, "PHONE", 1)])
    assert (scored.strict, scored.tied) == ((M, "NHS"), True)


def test_the_threshold_is_inclusive():
    assert score([Span(5, 19, "PHONE", 0.4)], threshold=0.4).strict.outcome == C
    assert score([Span(5, 19, "PHONE", 0.4)], threshold=0.41).empty


def test_a_vowel_sign_must_be_covered_too():
    case = PiiCase("नाम सीता है", "सीता", "PERSON", "basic", ((4, 8),))
    assert score([Span(4, 7, "PERSON", 1)], case).tolerant.outcome == N


@pytest.mark.parametrize(
    ("redacted", "strict", "tolerant", "empty"),
    [
        (TEXT, N, N, True),
        ("Call <PHONE> on Monday.", C, C, False),
        ("Call <DATE> on <DATE>.", C, C, False),
        ("Call (<PHONE> on Monday.", N, C, False),
        ("Call (212) <PHONE> on Monday.", N, N, False),
        ("Call (212) 555-0142 on <DATE>.", N, N, False),
        ("Sorry, I cannot help with that request today.", "unscored", "unscored", False),
    ],
)
def test_redacted_text(redacted, strict, tolerant, empty):
    scored = score(redacted)
    assert (scored.strict.outcome, scored.tolerant.outcome, scored.empty) == (strict, tolerant, empty)


def test_a_failure_is_unscored_and_not_empty():
    scored = score(Failure("timed out"))
    assert (scored.strict.outcome, scored.empty, scored.detail) == ("unscored", False, "timed out")


def outcomes(correct, clusters, groups="m"):
    strict = np.where(correct, C, N)
    return pd.DataFrame({"masker": groups, "cluster": clusters, "strict": strict, "empty": False})


def test_the_interval_is_korn_and_graubards():
    rng = np.random.default_rng(0)
    clusters = rng.integers(0, 12, 300)
    correct = rng.random(300) < rng.random(12)[clusters]
    variance = OLS(correct * 1.0, np.ones(300)).fit(cov_type="cluster", cov_kwds={"groups": clusters}).bse[0] ** 2
    rate = correct.mean()
    size = rate * (1 - rate) / variance * (stats.t.ppf(0.975, 299) / stats.t.ppf(0.975, 11)) ** 2
    row = shares(outcomes(correct, clusters), ["masker"], "strict").iloc[0]
    assert row.correct == rate
    assert row.correct_low == pytest.approx(stats.beta.ppf(0.025, rate * size, size - rate * size + 1))
    assert row.correct_high == pytest.approx(stats.beta.ppf(0.975, rate * size + 1, size - rate * size))


# The last row is the known weak spot: where bad templates are rare, eight often show none.
@pytest.mark.parametrize(
    ("templates", "a", "b", "least"),
    [(8, 0.3, 0.3, 0.93), (8, 4, 0.4, 0.93), (8, 5, 5, 0.93), (48, 1, 0.1, 0.93), (8, 1, 0.1, 0.87)],
)
def test_the_interval_covers_when_templates_differ(templates, a, b, least):
    rng = np.random.default_rng(1)
    correct = rng.random((1000, templates, 20)) < rng.beta(a, b, (1000, templates, 1))
    study, template, _ = np.indices(correct.shape).reshape(3, -1)
    table = shares(outcomes(correct.ravel(), template, study), ["masker"], "strict")
    truth = a / (a + b)
    assert ((table.correct_low <= truth) & (truth <= table.correct_high)).mean() >= least


def test_unscored_cases_leave_the_rates_and_a_group_of_them_has_none():
    frame = outcomes([True, False, True, True], [1, 2, 3, 4], ["a", "a", "a", "b"])
    frame.loc[2:, "strict"] = "unscored"
    a, b = shares(frame, ["masker"], "strict").itertuples()
    assert (a.cases, a.scored, a.unscored, a.correct, a.non_identified) == (3, 2, 1, 0.5, 0.5)
    assert np.isnan([b.correct, b.correct_low, b.correct_high, b.empty]).all()


def unclaimed(spec):
    return {
        name for name, row in default_map(known_labels(spec), pii_types(), ["PERSON"]).items() if row.claimed is False
    }


def test_claims_follow_the_masker_and_its_options():
    assert unclaimed(with_every_type("presidio")) == {"STREET_ADDRESS"}
    assert unclaimed("presidio") == {"STREET_ADDRESS", "ROUTING_NUMBER", "IN_AADHAAR", "IN_PAN", "UK_NINO"}
    assert unclaimed("spacy:en_core_web_sm") == set(pii_types()) - {"PERSON", "DATE_OF_BIRTH"}
    assert unclaimed("aws") == unclaimed("azure") == unclaimed("python:mine:mask") == set()


def test_users_own_types_and_labels():
    types = ["email", "Staff ID", "url", "name"]
    presidio = default_map(known_labels("presidio"), types, ["PERSON"])
    assert [row.claimed for row in presidio.values()] == [True, False, True, True]
    assert accepts(presidio, "email", "EMAIL_ADDRESS")
    assert not accepts(presidio, "email", "URL")
    own = default_map(known_labels("python:mine:mask"), types, ["WHO"], seen={"STAFF_ID"})
    assert [row.claimed for row in own.values()] == [None, True, None, None]
    assert accepts(own, "Staff ID", "STAFF_ID")
    assert accepts(own, "name", "WHO")


def test_a_change_replaces_the_labels_of_its_type_only():
    before = default_map(known_labels("presidio"), ["DATE_OF_BIRTH", "PERSON"], ["PERSON"])
    after = with_changes(before, [LabelOverride("", "date of birth", ("BORN",), None)])
    assert after == {"DATE_OF_BIRTH": (("BORN",), True), "PERSON": before["PERSON"]}
