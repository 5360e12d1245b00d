import numpy as np
import pandas as pd
import pytest
from scipy import stats

from piiaudit.studies.passages.scoring import Scores
from piiaudit.studies.retraining.uncertainty import changes


def scores(found):
    """`found` is [document, name]: every name once in every document."""
    documents, names = found.shape
    texts = pd.DataFrame(
        {"group": "A", "document": range(documents), "entities": names, "found": found.sum(axis=1), "false": 0}
    )
    entities = pd.DataFrame({"group": "A", "name": np.tile(range(names), documents), "found": found.ravel()})
    return Scores(texts, entities, {}, redacted=False)


def change(before, after, by_name=True):
    def recall(counts):
        return {"recall": counts[..., 0, 1] / counts[..., 0, 0]}

    return changes([*map(scores, before)], [*map(scores, after)], ["A"], recall, by_name=by_name).iloc[0]


def test_when_only_seeds_differ_it_is_the_paired_t_interval():
    before, after = [3, 5, 4], [6, 6, 9]
    row = change(*([np.tile(np.arange(10) < hits, (8, 1)) for hits in side] for side in (before, after)), by_name=False)
    expected = stats.ttest_rel(np.array(after) / 10, np.array(before) / 10).confidence_interval()
    assert [row["before"], row["after"], row["low"], row["high"]] == pytest.approx([0.4, 0.7, *expected])


@pytest.mark.parametrize("varying", ["documents", "names"])
def test_when_seeds_agree_it_is_close_to_the_t_interval_across_units(varying):
    gained = np.arange(40) < 12
    after = np.tile(gained, (40, 1))
    row = change([np.zeros((40, 40), bool)] * 3, [after if varying == "names" else after.T] * 3)
    expected = stats.ttest_1samp(gained.astype(float), 0).confidence_interval()
    assert [row["low"], row["high"]] == pytest.approx(list(expected), abs=0.01)


def test_no_variation_gives_no_interval_rather_than_a_certain_one():
    row = change([np.ones((5, 5), bool)] * 2, [np.ones((5, 5), bool)] * 2)
    assert row["change"] == 0
    assert np.isnan(row["low"])


@pytest.mark.slow
def test_with_no_real_change_the_interval_holds_zero_at_least_95_times_in_100():
    generator = np.random.default_rng(0)

    def arm():
        ease = generator.normal(0, 0.5, (15, 1)) + generator.normal(0, 0.5, (1, 25))
        return [ease + generator.normal(0, 0.3) + generator.normal(0, 1, ease.shape) > 0 for _ in range(3)]

    rows = [change(arm(), arm()) for _ in range(300)]
    assert np.mean([row["low"] <= 0 <= row["high"] for row in rows]) >= 0.95
