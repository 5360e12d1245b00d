import math
import re

import pytest

from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.views import findings, significance, verdicts
from piiaudit.maskers.base import Span
from piiaudit.presentation import wording
from tests import toy_maskers
from tests.building import audit_of, made_up, name_table


@pytest.mark.parametrize(
    ("rate", "percent"),
    [(0, "0.0%"), (0.0001, "<0.1%"), (0.334, "33.4%"), (0.9999, ">99.9%"), (1, "100.0%"), (math.nan, "no data")],
)
def test_rounding_never_turns_some_into_none(rate, percent):
    assert wording.percent(rate) == percent


def test_the_verdict_names_the_worst_group_and_gives_the_leak_rate_beside_the_gap():
    table = name_table(A=60, B=20).replace({"A": "Hispanic", "B": "Black"}).rename(columns={"team": "race"})
    said = verdicts.opening_sentences(AuditResults(audit_of(table, toy_maskers.biased)).maskers[0])
    assert re.search(r"100\.0% of Black.* 0\.0% of Hispanic.*gap of 100\.0 points.*together.* 25\.0%", said)


def test_a_few_unlucky_names_fool_only_the_template_test():
    unlucky = made_up("B", 2)

    def masker(texts):
        return [[] if any(name in text for name in unlucky) else [Span(0, len(text), "PERSON", 1)] for text in texts]

    templates = [f"{{name}} wrote letter {number}" for number in range(30)]
    results = AuditResults(audit_of(name_table(A=30, B=30, C=30), masker, templates=templates))
    assert "6.7 points could be luck" in verdicts.opening_sentences(results.maskers[0])
    assert findings.qualified_headline(results.maskers[0], "team").endswith("could be luck.")
    assert "could be luck" in significance.headline(results.maskers[0], "team")
    assert "a few unlucky names" in significance.disagreement(results.maskers[0], "team")


def test_significant_overall_but_no_single_pair_has_its_own_sentence():
    def masker(texts):
        leaks = [text.startswith("B") and int(text.split()[-1]) < 6 for text in texts]
        return [[] if leak else [Span(0, 5, "PERSON", 1)] for leak, text in zip(leaks, texts, strict=True)]

    templates = [f"{{name}} wrote letter {number}" for number in range(30)]
    results = AuditResults(audit_of(name_table(A=20, B=20, C=20), masker, templates=templates))
    assert "no single pair" in significance.template_test_result(results.maskers[0], "team")
