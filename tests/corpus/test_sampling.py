import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import kstest

from piiaudit.corpus import counts, matching, sampling, seeded
from piiaudit.corpus.counts import CountTable
from piiaudit.corpus.model import NameSet, Selection
from piiaudit.errors import InputError


def table_of(**groups):
    """Each group's names, which belong to it alone, from their counts."""
    rows = [(f"{group}{i}", group, int(n)) for group, values in groups.items() for i, n in enumerate(values)]
    return counts.from_long("Test", pd.DataFrame(rows, columns=["name", "race", "count"]))


@pytest.fixture
def skewed():
    """Group b's names are typically three times as common as group a's."""
    random = np.random.default_rng(0)
    return table_of(a=random.lognormal(6, 1, 400) + 1, b=random.lognormal(7.1, 1, 1500) + 1)


def p_of(names):
    return matching.compare_frequencies(names.table.rename(columns={"race": "group"}))["p"].item()


def test_long_rows_are_added_up_and_thresholds_have_the_papers_edges():
    rows = [
        ("Edge", "x", "F", 45), ("Edge", "x", "F", 30), ("Edge", "y", "F", 15), ("Edge", "y", "M", 10),
        ("Below", "x", "F", 74), ("Below", "y", "F", 26),
        ("Above", "y", "M", 91), ("Above", "y", "F", 9),
        ("Unsexed", "x", "", 5),
        ("Nobody", "x", "F", 0),
    ]  # fmt: skip
    table = counts.from_long("Test", pd.DataFrame(rows, columns=["name", "race", "gender", "count"]))
    assert counts.associate(table, Selection()).to_numpy().tolist() == [
        ["Edge", "x", "Other", 100],
        ["Below", "", "F", 100],
        ["Above", "y", "M", 100],
        ["Unsexed", "x", "", 5],
        ["Nobody", "", "", 0],
    ]
    looser = counts.associate(table, Selection(race_threshold=0.7, gender_threshold=0.85))
    assert looser[["race", "gender"]][:2].to_numpy().tolist() == [["x", "F"], ["x", "F"]]


def test_a_percentage_on_the_threshold_reaches_it():
    percent = np.arange(501, 1000) / 10
    table = CountTable("Test", pd.DataFrame({"x": percent / 100, "y": 0.0}, index=percent.astype(str)))
    for value in percent[::7]:
        names = sampling.draw(table, Selection(race_threshold=round(value / 100, 3)))
        assert names.table["name"][0] == str(value)


def test_strata_are_half_a_doubling_wide():
    assert all(matching.stratum(n) == math.floor(2 * math.log2(n)) + 1 for n in range(1, 5000))


def test_strata_are_the_default_and_remove_a_gap_in_frequency(skewed):
    assert p_of(sampling.draw(skewed, Selection(matching="none"))) < 1e-20
    names = sampling.draw(skewed, Selection())
    assert names.table["name"].is_unique and p_of(names) > 0.3
    a, b = (Counter(map(matching.stratum, skewed.count[skewed.race[group] == 1])) for group in "ab")
    for _, drawn in names.table.groupby("race")["count"]:
        assert Counter(map(matching.stratum, drawn)) == a & b
    assert "Turn matching off" in names.notes[-1]


def test_a_larger_draw_holds_the_smaller_one(skewed):
    small, large = (set(sampling.draw(skewed, Selection(per_group=n)).table["name"]) for n in (20, 50))
    assert (len(small), len(large)) == (40, 100) and small < large


def test_strata_balance_gender_between_groups():
    rows = [
        (f"{race}{sex}{i}", race, sex, 100)
        for race, sex, n in [("a", "F", 30), ("a", "M", 10), ("b", "F", 12), ("b", "M", 40)]
        for i in range(n)
    ]
    table = counts.from_long("Test", pd.DataFrame(rows, columns=["name", "race", "gender", "count"]))
    assert sampling.draw(table, Selection()).table.groupby(["race", "gender"]).size().tolist() == [12, 10, 12, 10]


def test_a_tiny_group_does_not_shrink_the_others():
    result = sampling.sample(table_of(a=[100] * 30, b=[100] * 20, c=[7, 8]), Selection())
    assert result.names.table.groupby("race").size().to_dict() == {"a": 20, "b": 20, "c": 2}
    assert result.unmatched == ("c",) and "unmatched: c" in result.names.notes[0]


def test_range_matching_keeps_the_shared_counts_unless_limits_are_given():
    table = table_of(a=range(10, 50), b=range(30, 90))
    shared = sampling.draw(table, Selection(matching="range")).table
    assert shared["count"].tolist() == [*range(30, 50)] * 2
    limited = sampling.draw(table, Selection(matching="range", min_count=20, max_count=60)).table
    assert limited["count"].tolist() == [*range(20, 50), *range(30, 61)]


def test_the_exponential_draw_follows_the_rarest_groups_mean():
    table = table_of(rare=[400, 600] * 500, common=range(1, 6000))
    names = sampling.draw(table, Selection(matching="exponential")).table
    rare, common = names[names["race"] == "rare"], names[names["race"] == "common"]
    assert len(rare) == rare["weight"].sum() == common["weight"].sum() == 1000 > len(common)
    assert kstest(np.repeat(common["count"], common["weight"]), "expon", args=(0, 500)).pvalue > 0.05


def test_every_name_left_out_has_its_reason():
    race = pd.DataFrame({"x": [0.6, 1, 1, 1, 1, 1]}, index=["Mixed", "Rare", "Common", "Used", "Unknown", "In"])
    table = CountTable("Test", race, count=pd.Series([50, 1, 900, 50, None, 50], index=race.index))
    result = sampling.sample(table, Selection(matching="none", min_count=10, max_count=100, exclude=("USED",)))
    assert result.statuses["fate"].tolist() == [
        sampling.NO_GROUP,
        sampling.TOO_RARE,
        sampling.TOO_COMMON,
        sampling.USED,
        sampling.NO_COUNT,
        sampling.SELECTED,
    ]
    assert result.names.table.to_numpy().tolist() == [["In", "x", 50]]


def test_mann_whitney_against_a_direct_count():
    a, b = [1, 5, 9, 30], [4, 20, 25]
    rows = pd.DataFrame({"group": ["a"] * 4 + ["b"] * 3 + [""], "count": [*a, *b, 99]})
    [test] = matching.compare_frequencies(rows).itertuples()
    assert test.commoner == pytest.approx(np.mean([x > y for x in a for y in b]))
    assert test.p == pytest.approx(2 * 15 / 35)  # 15 of the 35 orders have U of 5 or less
    assert matching.compare_frequencies(rows.assign(count=7))["p"].item() == 1


def test_a_plain_list_is_left_alone_unless_asked():
    frame = pd.DataFrame({"name": ["Zoe", "NA", "Al", "Bo"], "fate": ["x", "x", "", "y"], "weight": [1, 2, 3, 4]})
    names = NameSet("List", frame, ("fate",))
    pd.testing.assert_frame_equal(sampling.subsample(names, Selection()).table, frame)
    assert sorted(sampling.subsample(names, Selection(per_group=1)).table["fate"]) == ["", "x", "y"]
    bare = NameSet("List", frame[["name"]])
    assert len(sampling.subsample(bare, Selection(per_group=3)).table) == 3
    with pytest.raises(InputError, match="does not say how many people"):
        sampling.subsample(bare, Selection(matching="strata"))


def test_impossible_settings_say_why(skewed):
    with pytest.raises(InputError, match="is above the most"):
        sampling.draw(skewed, Selection(min_count=10, max_count=5))
    with pytest.raises(InputError, match=r"No name is left in Test \(too few people have it: 1,900\)"):
        sampling.draw(skewed, Selection(min_count=10**9))


def test_seeded_numbers_are_pinned():
    # The first 13 hex digits of sha256("0:Ada").
    assert seeded.number(0, "Ada") == 0x666BEEF2BD8EB


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    groups=st.lists(st.lists(st.integers(0, 300), min_size=1, max_size=40), min_size=1, max_size=3),
    method=st.sampled_from(["strata", "range", "exponential", "none"]),
    per_group=st.none() | st.integers(1, 20),
    seed=st.integers(0, 5),
)
def test_any_table_gives_distinct_names_that_its_fates_account_for(groups, method, per_group, seed):
    table = table_of(**dict(zip("abc", groups, strict=False)))
    result = sampling.sample(table, Selection(matching=method, per_group=per_group, seed=seed, exclude=("a0",)))
    names = result.names.table
    assert names["name"].is_unique and "a0" not in set(names["name"]) and not names.isna().any().any()
    assert result.statuses["name"].tolist() == table.names.tolist()
    assert result.statuses["name"][result.statuses["fate"] == sampling.SELECTED].tolist() == names["name"].tolist()
    assert (names.groupby("race").size() <= (per_group or 40)).all()


def test_coverage_counts_people_not_names():
    rows = [("A", "x", 80), ("A", "y", 20), ("B", "x", 20), ("B", "y", 20), ("C", "y", 60), ("C", "z", 5)]
    table = counts.from_long("Test", pd.DataFrame(rows, columns=["name", "race", "count"]))
    shares = counts.coverage(table, Selection()).set_index("group")[["own", "none", "another"]]
    np.testing.assert_allclose(shares.loc[["x", "y", "z"]], [[0.8, 0.2, 0], [0.6, 0.2, 0.2], [0, 0, 1]], atol=1e-12)
