import csv

import pytest
from faker.providers.person import en_GB, ig_NG

from piiaudit.corpus import catalog, world


@pytest.mark.parametrize("kind", ["first", "last"])
def test_faker_covers_africa_and_south_asia_with_no_download(kind, monkeypatch, tmp_path):
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    table = catalog.load_names(f"faker-{kind}").table
    sizes = table["country"].value_counts()
    assert table["name"].is_unique and sizes.max() == 30
    assert (sizes[["Algeria", "Ghana", "Kenya", "Nigeria", "South Africa", "India", "Pakistan"]] == 30).all()
    assert table["continent"][table["continent"] != ""].nunique() == 6


def test_listings_are_fakers_own_lists():
    listings = world.faker_listings("first")
    british = listings[listings["country"] == "United Kingdom"]
    assert set(british["name"]) == set(en_GB.Provider.first_names)
    assert set(british["name"][british["gender"] == "F"]) == set(en_GB.Provider.first_names_female)
    surnames = world.faker_listings("last")
    assert set(surnames["name"][surnames["country"] == "Nigeria"]) >= set(ig_NG.Provider.last_names)
    assert not listings.isna().any().any()


def test_a_shared_name_keeps_only_what_its_listings_agree_on():
    labels = catalog.load_pool("faker-first").labels
    assert labels.loc["Adaeze"].tolist() == ["Nigeria", "West Africa", "Africa", "F"]
    assert labels.loc["Andrea"].tolist() == ["", "", "", "Other"]
    assert ((labels["country"] == "") & (labels["continent"] == "Europe")).sum() > 100


@pytest.mark.parametrize("kind", ["first", "last"])
def test_wikipedia_lists_keep_every_country(public_data, kind):
    with (public_data / world.WIKIPEDIA_FILES[kind]).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    listings = world.wikipedia_listings(kind)
    assert not listings.isna().any().any()
    assert listings["country"].nunique() == len({row["Country"] for row in rows})
    assert set(listings["name"][listings["country"] == "India"]) == {
        row["Romanized Name"] for row in rows if row["Country"] == "IN"
    }


def test_wikipedia_surnames_are_cleaned(public_data):
    names = set(world.wikipedia_listings("last")["name"])
    assert {"Vũ", "Võ", "Pokhrel", "O'Brien", "de la Cruz"} <= names
    assert not {"", "means", "Серик", "Vũ/Võ"} & names


def test_england_and_wales(public_data):
    pool = catalog.load_pool("uk-first")
    assert pool.count["Olivia"] == 3640 and "Lily-Rose" in pool.names
    assert pool.count["True"] == 11 and pool.gender.loc["True", "F"] == pytest.approx(7 / 11)
    sizes = catalog.load_names("uk-first").table["gender"].value_counts()
    assert sizes["F"] == sizes["M"] == 300 and sizes["Other"] > 15


def test_nltk_names(public_data):
    sizes = catalog.load_pool("nltk-first").labels["gender"].value_counts()
    # The corpus has 5,001 female lines, two of which differ only by a trailing space.
    assert (sizes["F"] + sizes["Other"], sizes["M"] + sizes["Other"]) == (5000, 2943)


def test_double_barrelled_names_join_two_unused_surnames_of_their_group():
    table = catalog.load_names("double-barrelled").table
    race_of = catalog.load_names("census-last-all").table.set_index("name")["race"]
    parts = table.assign(part=table["name"].str.split("-")).explode("part")
    assert parts["part"].is_unique and (parts["part"].map(race_of) == parts["race"]).all()
    assert (table["name"].str.contains("-") == (table["form"] == "double-barrelled")).all()
    assert set(table.groupby(["form", "race"]).size()) == {140}
