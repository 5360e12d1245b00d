import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from piiaudit.maskers.base import Failure, Span
from piiaudit.studies.passages import comparisons
from piiaudit.studies.passages.filling import Roster, RosterEntry, fill
from piiaudit.studies.passages.model import Entity, FilledPassage
from piiaudit.studies.passages.scoring import COUNTS, Scores, match, metrics, score
from piiaudit.studies.passages.slots import parse_slots

TEXT = "Dr Ada King met Bo in York."
GOLD = [(3, 11), (16, 18)]
CASE = FilledPassage("A", 0, TEXT, [Entity(3, 11, "Ada King"), Entity(16, 18, "Bo Li")])
PASSAGES = parse_slots("By {first1} {last1} and {initial2} {last2}; {last1} agreed.\n\nAsk {first1} today.", "test")


def roster(title, size=40, first=True, last=True):
    return Roster(title, tuple(RosterEntry(f"{title}first{i}" * first, f"{title}last{i}" * last) for i in range(size)))


@pytest.mark.parametrize(
    ("predicted", "coverage", "exact"),
    [
        ([], ([False, False], 0), ([False, False], 0)),
        (GOLD, ([True, True], 0), ([True, True], 0)),
        ([(0, 11)], ([True, False], 0), ([False, False], 1)),
        ([(3, 6)], ([False, False], 0), ([False, False], 1)),
        ([(3, 6), (7, 11)], ([True, False], 0), ([True, False], 0)),
        ([(3, 11), (3, 11), (3, 6)], ([True, False], 0), ([True, False], 0)),
        ([(2, 12), (18, 19)], ([True, False], 0), ([True, False], 0)),
        ([(0, 2), (3, 11)], ([True, False], 1), ([True, False], 1)),
        ([(16, 18), (22, 26)], ([False, True], 1), ([False, True], 1)),
        ([(0, 27)], ([True, True], 0), ([False, False], 1)),
    ],
    ids=["none", "both", "title", "half", "in two", "repeats", "spaces", "neighbour", "a place", "everything"],
)
def test_matching(predicted, coverage, exact):
    spans = [Span(start, end, "PERSON", 1) for start, end in predicted]
    assert match(TEXT, GOLD, spans) == {"coverage": coverage, "exact": exact}


def test_exact_scores_agree_with_spacys_scorer():
    import spacy
    from spacy.scorer import get_ner_prf
    from spacy.training import Example

    nlp, chance = spacy.blank("en"), random.Random(0)
    cases, results, examples = [], [], []
    for _ in range(200):
        gold, guess = nlp.make_doc("w " * 20), nlp.make_doc("w " * 20)
        for doc in (gold, guess):
            starts = [start for start in range(0, 20, 4) if chance.random() < 0.6]
            doc.set_ents([spacy.tokens.Span(doc, start, start + chance.randint(1, 3), "PERSON") for start in starts])
        cases.append(FilledPassage("A", 0, gold.text, [Entity(e.start_char, e.end_char, "w") for e in gold.ents]))
        results.append([Span(e.start_char, e.end_char, "PERSON", 1) for e in guess.ents])
        examples.append(Example(guess, gold))
    ours, theirs = metrics(*score(cases, results)["exact"].texts[COUNTS].sum()), get_ner_prf(examples)
    assert [ours["precision"], ours["recall"], ours["f1"]] == pytest.approx([theirs[f"ents_{key}"] for key in "prf"])


def test_labels_and_threshold_decide_what_counts():
    result = [Span(3, 11, "PER", 0.4), Span(16, 18, "LOC", 0.9)]
    assert score([CASE], [result], ["PER"], 0.4)["coverage"].entities["found"].tolist() == [True, False]
    assert score([CASE], [result], ["PER"], 0.5)["coverage"].entities["found"].tolist() == [False, False]


def test_redacted_text_is_aligned():
    scores = score([CASE], ["Dr <PERSON> met Bo in <PLACE>."])["coverage"]
    assert scores.redacted
    assert scores.texts[COUNTS].to_numpy().tolist() == [[2, 1, 1]]


def test_failures_are_counted_and_are_neither_hits_nor_misses():
    results = [[Span(3, 11, "PERSON", 1)], Failure("Timed out."), "", None]
    scores = score([CASE] * 4, results)["coverage"]
    row = comparisons.by_set(scores, ["A", "Not run"]).set_index("group")
    assert row.loc["A", ["passages", "unscored", "recall", "precision"]].tolist() == [3, 2, 0.5, 1]
    assert row.loc["Not run", ["recall", "precision", "low"]].isna().all()
    assert scores.unscored["Timed out."] == 1
    assert sum(scores.unscored.values()) == 2


def test_filling_puts_entities_where_the_names_are_and_deals_names_evenly():
    cases = fill(PASSAGES, [roster("A", 30), roster("B", first=False)], roster("C"), fills=50, seed="0")
    assert Counter(case.group for case in cases) == {"A": 100, "B": 100}
    for case in cases:
        written = [case.text[start:end] for start, end, _ in case.entities]
        if case.document == 0:
            assert case.text == "By {} and {}; {} agreed.".format(*written)
            assert written[0].split()[1] == written[2] != written[1].split()[1]
            assert written[0].startswith("Afirst" if case.group == "A" else "Cfirst")
            assert written[0].endswith(case.entities[0].name)
    uses = Counter(name for case in cases if case.group == "A" for name in {e.name for e in case.entities})
    assert len(uses) == 30
    assert max(uses.values()) - min(uses.values()) <= 2
    assert cases == fill(PASSAGES, [roster("A", 30), roster("B", first=False)], roster("C"), fills=50, seed="0")


def test_a_set_smaller_than_the_cast_still_fills():
    assert len(fill(PASSAGES, [roster("A", 1)], roster("C"), fills=2, seed="0")) == 4


def scores_with_unknown_names(shares, seed, fills=200):
    """A masker that always misses some names and always finds the others."""
    chance = random.Random(seed)
    rosters = [roster(title) for title in shares]
    unknown = {p.name for r in rosters for p in r.people if chance.random() < shares[r.title]}
    cases = fill(PASSAGES, rosters, roster("C"), fills=fills, seed=str(seed))
    results = [[Span(e.start, e.end, "PERSON", 1) for e in case.entities if e.name not in unknown] for case in cases]
    return score(cases, results)["coverage"]


def test_subsets_are_disjoint_and_tested_as_scipy_would():
    scores = scores_with_unknown_names({"A": 0.1, "B": 0.6}, 0)
    sets, subsets = comparisons.by_set(scores, ["A", "B"]), comparisons.by_subset(scores, 0)
    assert subsets.groupby("group").size().tolist() == [20, 20]
    assert subsets.groupby("group")[COUNTS].sum().to_numpy().tolist() == sets[COUNTS].to_numpy().tolist()
    tests = comparisons.subset_tests(sets, subsets, [("A", "B")]).set_index("metric")
    for metric in ("recall", "f1"):
        expected = stats.ttest_ind(*(subsets.loc[subsets["group"] == group, metric] for group in "AB"))
        assert tests.loc[metric, ["t", "p"]].tolist() == pytest.approx([expected.statistic, expected.pvalue])
    # Precision is 1 in every subset.
    assert tests.loc["precision", ["difference", "p"]].tolist() == [0, 1]


def test_name_level_difference_is_in_recall_either_way_round():
    scores = scores_with_unknown_names({"A": 0.1, "B": 0.6}, 0)
    recall = scores.entities.groupby("group")["found"].mean()
    p, pairs = comparisons.name_tests(scores, 0)
    pairs = pairs.set_index(["a", "b"])
    assert p < 0.01
    assert pairs.loc[("A", "B"), "difference"] == pytest.approx(recall["A"] - recall["B"])
    assert pairs.loc[("A", "B"), "low"] == pytest.approx(-pairs.loc[("B", "A"), "high"])
    assert pairs.loc[("A", "B"), "low"] > 0


@pytest.mark.slow
def test_with_no_real_difference_the_subsets_mislead_and_the_names_do_not():
    by_subsets, by_names = [], []
    for seed in range(30):
        scores = scores_with_unknown_names({"A": 0.3, "B": 0.3}, seed, fills=500)
        sets, subsets = comparisons.by_set(scores, ["A", "B"]), comparisons.by_subset(scores, seed)
        by_subsets.append(comparisons.subset_tests(sets, subsets, [("A", "B")]).set_index("metric").at["recall", "p"])
        by_names.append(comparisons.name_tests(scores, seed)[1]["p"][0])
    assert np.mean(np.array(by_subsets) < 0.05) > 0.4
    assert np.mean(np.array(by_names) < 0.05) < 0.15


def intervals_of(sets, worth=1):
    """Each set is the person of each mention, and whether it was found."""
    tables = [pd.DataFrame({"group": str(at), "name": who, "found": hit}) for at, (who, hit) in enumerate(sets)]
    entities, groups = pd.concat(tables), [str(at) for at in range(len(sets))]
    counts = [(len(who), sum(hit), 0) for who, hit in sets]
    texts = pd.DataFrame(counts, columns=COUNTS).assign(group=groups, scored=True)
    found = comparisons.by_set(Scores(texts, entities, {}, False), groups, dict.fromkeys(groups, worth))
    return found[["low", "high"]].to_numpy()


def test_the_interval_is_for_recall_when_some_people_are_mentioned_far_more_often():
    """A fifth of the people have six mentions, half of them found. The others have one, found 9 times in 10."""
    rng, sets = np.random.default_rng(0), []
    for _ in range(300):
        often = rng.random(200) < 0.2
        who = np.repeat(np.arange(200), np.where(often, 6, 1))
        sets.append((who, rng.random(len(who)) < np.where(often, 0.5, 0.9)[who]))
    truth = (0.2 * 6 * 0.5 + 0.8 * 0.9) / (0.2 * 6 + 0.8)
    assert np.mean([low <= truth <= high for low, high in intervals_of(sets)]) >= 0.94


@pytest.mark.parametrize("part", ["first", "last"])
def test_the_interval_holds_when_a_shared_part_alone_decides(part):
    """200 people, with 20 first names and 25 surnames of very unequal frequency. 3 in 10 of those are missed."""
    rng = np.random.default_rng(0)
    drawn = {"first": rng.integers(20, size=200), "last": rng.choice(25, 200, p=(p := 1 / np.arange(1, 26)) / p.sum())}
    worth = Roster("set", tuple(RosterEntry(f"f{a}", f"l{b}") for a, b in zip(*drawn.values(), strict=True))).worth
    missed = [(rng.random(25) < 0.3)[drawn[part]].astype(float) for _ in range(400)]

    def coverage(worth):
        intervals = intervals_of([(np.arange(200), 1 - rates) for rates in missed], worth)
        return np.mean([low <= 0.7 <= high for low, high in intervals])

    assert coverage(1) < 0.6
    assert coverage(worth) >= 0.95
    pooled = comparisons._SetMembers(1 - missed[0], np.ones(200), worth).miss_rates()
    assert pooled.mean() == pytest.approx(missed[0].mean())
