"""Samples of people, against sums over the whole table."""

import numpy as np
import pandas as pd
import pytest

from piiaudit.corpus import catalog, people
from piiaudit.corpus.model import Selection
from piiaudit.errors import InputError
from piiaudit.paths import BUILT_IN

RACES = ["API", "Black", "Hispanic", "Indigenous", "Multi-race", "White"]
PINNED = ["Michael", "Tiffany", "Connor", "Norma", "Phylis", "Yunhee", "Gregory", "Maggie"]


def load(source, **selection):
    return catalog.load_names(str(source), Selection(unit="person", **selection))


def listed(rows):
    return people.from_rows("list", rows, [c for c in rows if c not in ("name", "count")], "", ())


@pytest.mark.parametrize(("source", "file"), [("census-first", "first_names"), ("census-last", "surnames")])
def test_census_people_bear_names_as_often_as_the_table_says(source, file):
    table = pd.read_csv(BUILT_IN / "census" / f"{file}.csv.gz", dtype={"name": str}, na_filter=False)
    names = load(source, per_group=4000)
    drawn, long = names.table, table["name"].str.len() > 6
    assert names.population.people == table["count"].sum()
    for by, groups in {"race": RACES, "gender": ["F", "M"] * ("F" in table)}.items():
        for group in groups:
            bearers, own = table["count"] * table[group] / 100, drawn[drawn[by] == group]
            assert len(own) == 4000
            assert names.population.groups[by][group] == pytest.approx(bearers.sum(), rel=1e-4)
            assert (own["name"].str.len() > 6).mean() == pytest.approx(bearers[long].sum() / bearers.sum(), abs=0.025)
    overall = np.average(drawn["name"].str.len() > 6, weights=drawn["weight"])
    assert overall == pytest.approx(table["count"][long].sum() / table["count"].sum(), abs=0.015)
    assert drawn["weight"].sum() == pytest.approx(table["count"].sum())
    assert "true rates are probably higher" in names.notes[0]


def test_michael_counts_in_every_group_and_nobody_has_both_a_race_and_a_sex():
    drawn = load("census-first", per_group=2000).table
    assert set(drawn["race"][drawn["name"] == "Michael"]) == {*RACES, ""}
    assert ((drawn["race"] == "") != (drawn["gender"] == "")).all()


def test_a_seed_always_draws_the_same_people():
    # A set-up file names a built-in set by its seed and hash, so this must hold on every version of NumPy.
    assert list(load("census-first", per_group=1).table["name"]) == PINNED
    assert list(load("census-first", per_group=1, seed=1).table["name"]) != PINNED


def test_a_list_keeps_every_row_in_its_own_groups(tmp_path):
    (tmp_path / "staff.csv").write_text("name,team\nMaria,A\nMaria,B\nMaria,B\nOmar,A\nWei,\n")
    names = load(tmp_path / "staff.csv")
    assert names.table[["name", "team", "weight", "count"]].to_numpy().tolist() == [
        ["Maria", "A", 1, 3],
        ["Maria", "B", 1, 3],
        ["Maria", "B", 1, 3],
        ["Omar", "A", 1, 1],
        ["Wei", "", 1, 1],
    ]
    assert (names.population.people, names.population.groups) == (5, {"team": {"A": 2, "B": 2}})


@pytest.mark.parametrize(
    "text",
    [
        "name,race,count\nMaria,White,1000\nMaria,Black,3\nOmar,White,3000\nOmar,Black,1\n",
        "name,White,Black\nMaria,1000,3\nOmar,3000,1\n",
    ],
)
def test_a_table_of_counts_draws_from_a_large_group_and_takes_a_small_one_whole(text, tmp_path):
    (tmp_path / "counts.csv").write_text(text)
    names = load(tmp_path / "counts.csv", per_group=2000)
    white, black = (names.table[names.table["race"] == race] for race in ("White", "Black"))
    assert sorted(black["name"]) == ["Maria", "Maria", "Maria", "Omar"] and set(black["weight"]) == {1}
    assert len(white) == 2000 and list(white["weight"]) == pytest.approx([2] * 2000)
    assert (white["name"] == "Maria").mean() == pytest.approx(0.25, abs=0.03)
    assert names.population.groups["race"] == {"Black": 4, "White": 4000}


def test_a_long_list_gives_every_group_its_number_and_each_person_a_known_chance():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"name": [f"P{n}" for n in range(3000)]})
    rows["team"], rows["site"] = rng.choice(list("ABC"), 3000, p=[0.8, 0.19, 0.01]), rng.choice(["x", "y", ""], 3000)
    stood_for = pd.Series(0.0, rows["name"])
    for seed in range(60):
        drawn = people.draw(listed(rows), ["team", "site"], 100, seed).table
        assert drawn["name"].is_unique
        sizes = pd.concat([drawn["team"].value_counts(), drawn["site"].value_counts()])
        assert sizes["C"] == (rows["team"] == "C").sum() and sizes.drop(["C", ""]).min() >= 98
        stood_for[drawn["name"]] += drawn["weight"].to_numpy() / 60
    by_cell = stood_for.groupby([rows["team"].to_numpy(), rows["site"].to_numpy()]).mean()
    assert list(by_cell) == pytest.approx([1] * 9, abs=0.02)
    assert stood_for[:1500].mean() == pytest.approx(stood_for[1500:].mean(), abs=0.05)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name,pct white,pct black\nMaria,60,40\nOmar,10,90\n", "does not say how many people"),
        ("name,race,percent\nMaria,White,60\nMaria,Black,40\nOmar,White,10\nOmar,Black,90\n", "does not say how many"),
        ("name,count\nMaria,0\nOmar,0\n", "add up to nobody"),
    ],
)
def test_a_table_that_counts_nobody_is_refused(text, said, tmp_path):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(InputError, match=said):
        load(tmp_path / "names.csv")


def test_a_set_without_people_names_those_that_have_them():
    with pytest.raises(InputError, match="census-first, census-last"):
        load("faker-first")


def test_the_other_sets_of_people(public_data):
    assert load("congress").population.groups["gender"] == {"F": 148, "M": 392}
    babies = load("uk-first", per_group=500)
    assert babies.table["gender"].value_counts().to_dict() == {"F": 500, "M": 500}
    assert babies.population.people == catalog.load_pool("uk-first").count.sum()
