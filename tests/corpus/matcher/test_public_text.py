"""The matcher on text that people labelled. benchmarks/matcher.py defines the measures."""

import pytest

from benchmarks import matcher as benchmark
from piiaudit.corpus.matcher import NameMatcher

pytestmark = pytest.mark.slow

# The aim is 97% for both. Where it is not met, the floor is just under the figure that was measured: WikiGold has firms
# that bear their founders' names, and EWT leaves the names in e-mail addresses unlabelled.
FLOORS = {
    "WikiGold": (0.97, 0.945),
    "Universal NER, EWT": (0.97, 0.91),
    "Universal NER, PUD": (0.97, 0.97),
    "GermEval": (0.97, 0.97),
    "WNUT-17, test": (0.95, 0.965),
}


@pytest.mark.parametrize("corpus", benchmark.CORPORA, ids=lambda corpus: corpus.title)
def test_recall_and_precision(public_data, corpus):
    counts = benchmark.score(benchmark.documents(public_data, corpus), corpus.language, by_column=True, errors=[])
    recall, precision = FLOORS[corpus.title]
    assert counts["listed"] > 300
    assert counts["found"] / counts["listed"] >= recall
    assert counts["right"] / counts["matches"] >= precision


def test_long_notes_agree_with_a_plain_search(public_data):
    agreed, differences = benchmark.compare_on_notes(public_data)
    assert agreed > 80
    assert differences == []


def test_a_hundred_thousand_strangers_are_hardly_ever_tied(public_data):
    matcher = NameMatcher(benchmark.census_people(100_000))
    for corpus in benchmark.CORPORA:
        counts = benchmark.count_ties(matcher, benchmark.documents(public_data, corpus), corpus.language, errors=[])
        assert counts["false"] <= counts["words"] / 10_000
