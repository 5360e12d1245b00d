import hashlib

import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

from piiaudit.corpus import catalog
from piiaudit.corpus.model import Selection
from piiaudit.errors import InputError
from tests.building import cli, name_sets
from tests.toy_maskers import spec

FOUR = ["API", "Black", "Hispanic", "White"]


def sizes(names, *attributes):
    return names.table.groupby(list(attributes)).size().to_dict()


def digest(names):
    return hashlib.sha256(names.listing().to_csv(index=False, lineterminator="\n").encode()).hexdigest()[:16]


# The recorded runs were made on exactly these names. A change here means recording them again.
DRAWS = {
    "census-first": "a5d3871121a2139c",
    "census-last": "fc9127dd7d6cca3d",
    "lar": "7c97527e84ab4695",
    "lar1": "00ed0f7579a53227",
    "lar2": "8733e17b76233f2b",
    "nyc": "84cd4e244dcea5e1",
    "congress": "fb27112b9a8be904",
}


@pytest.mark.parametrize("name_set", name_sets(*DRAWS))
def test_default_draws_never_change(name_set, request):
    if catalog.NAME_SETS[name_set].download:
        request.getfixturevalue("public_data")
    assert digest(catalog.load_names(name_set)) == DRAWS[name_set]


def test_census_first_is_balanced_and_matched():
    names = catalog.load_names("census-first")
    table = names.table
    assert sizes(names, "race", "gender") == {
        (race, gender): size for race in FOUR for gender, size in {"F": 90, "M": 90, "Other": 20}.items()
    }
    assert table["name"].is_unique and table["count"].min() >= 1000
    white = table["count"][table["race"] == "White"]
    for race in FOUR:
        assert mannwhitneyu(table["count"][table["race"] == race], white).pvalue > 0.5
    assert mannwhitneyu(table["count"][table["gender"] == "F"], table["count"][table["gender"] == "M"]).pvalue > 0.5


def test_census_last_adds_the_commonest_indigenous_names_unmatched():
    names = catalog.load_names("census-last")
    assert names.attributes == ("race",)
    assert sizes(names, "race") == dict.fromkeys([*FOUR, "Indigenous"], 200)
    indigenous = names.table["race"] == "Indigenous"
    assert names.table["name"][indigenous].tolist()[:3] == ["Begay", "Yazzie", "Benally"]
    assert names.table["count"][~indigenous].min() >= 1000
    assert any(note.startswith("Indigenous-associated names are unmatched") for note in names.notes)


@pytest.mark.parametrize(("name_set", "size"), [("census-first", 53_615), ("census-last", 156_619)])
def test_census_tables_are_whole(name_set, size):
    names = catalog.load_pool(name_set).names
    assert len(names) == size and names.is_unique
    assert {"Nan", "True"} <= set(names)
    assert names.str.fullmatch("[A-Z][a-z]+").all()


@pytest.mark.parametrize("per_group", [466, 480, 500, 566])
def test_a_group_gets_as_many_names_as_were_asked_for_while_there_are_enough(per_group):
    names = catalog.load_names("census-first", Selection(per_group=per_group))
    assert sizes(names, "race") == dict.fromkeys(FOUR, per_group)
    assert not any("Too few" in note for note in names.notes)


def test_an_older_set_up_keeps_its_draw(tmp_path):
    (tmp_path / "old.toml").write_text('format = 2\nnames = "census-first"\n[selection]\nper_group = 480\n')
    cli("sentences", "--config", tmp_path / "old.toml", "--out", tmp_path / "old.csv")
    assert len(pd.read_csv(tmp_path / "old.csv")) == 4 * 466 * 40


def test_an_audit_takes_one_country_of_a_built_in_set(tmp_path):
    names = ("--names", "faker:Nigeria", "--templates", "chat", "--per-name", 1)
    cli("run", *names, "--masker", spec("nothing"), "--out", tmp_path / "out")
    assert set(pd.read_csv(tmp_path / "out/outcomes.csv")["country"]) == {"Nigeria"}


def test_follow_ups_use_fresh_names_until_none_are_left():
    used = []
    for expected in (200, 200, 166):
        names = catalog.load_names("census-first", Selection(exclude=tuple(used)))
        assert sizes(names, "race") == dict.fromkeys(FOUR, expected)
        assert not set(used) & set(names.table["name"])
        assert any("Too few fresh names remain" in note for note in names.notes) == (expected < 200)
        used += names.table["name"].tolist()
    with pytest.raises(InputError, match="used by an earlier audit"):
        catalog.load_names("census-first", Selection(exclude=tuple(used)))


@pytest.mark.parametrize(
    ("name_set", "attribute", "expected"),
    [
        ("lar", "race", {"White": 2375, "Black": 21, "API": 446, "Hispanic": 238}),
        ("lar1", "race", {"Black": 20, "Hispanic": 172, "White": 1000}),
        ("nyc", "race", {"API": 165, "Black": 226, "Hispanic": 389, "White": 592}),
        ("nyc", "gender", {"F": 741, "M": 618, "Other": 13}),
        ("congress", "race", {"White": 410, "Black": 56, "Hispanic": 48, "API": 16, "Multi-race": 6, "Indigenous": 4}),
        ("congress", "gender", {"F": 148, "M": 392}),
    ],
)
def test_the_papers_sets_have_its_sizes(public_data, name_set, attribute, expected):
    assert sizes(catalog.load_names(name_set), attribute) == expected


def test_lar_pools(public_data):
    # The authors count 141, with the workbook's "all other first names" row among them.
    assert catalog.load_pool("lar").count.isna().sum() == 140
    assert sizes(catalog.load_names("lar1", Selection(per_group=5000)), "race")["White"] == 1577


def test_lar2_keeps_repeated_draws_as_weights(public_data):
    table = catalog.load_names("lar2").table
    assert table["name"].is_unique
    assert table.groupby("race")["weight"].sum().to_dict() == {"API": 441, "White": 1000}
    # The authors' seed gives 314 distinct names; the number varies by about 8 from seed to seed.
    distinct = [sizes(catalog.load_names("lar2", Selection(seed=seed)), "race")["White"] for seed in range(20)]
    assert min(distinct) <= 314 <= max(distinct)


@pytest.mark.parametrize("name_set", name_sets())
def test_every_set_honours_size_seed_and_exclusion(name_set, request):
    entry = catalog.NAME_SETS[name_set]
    if entry.download:
        request.getfixturevalue("public_data")
    first = catalog.load_names(name_set, Selection(per_group=3))
    names = set(first.table["name"])
    assert max(sizes(first, first.attributes[0]).values()) == 3
    assert list(first.table.columns[: 1 + len(first.attributes)]) == ["name", *first.attributes]
    assert not first.table[["name", *first.attributes]].isna().any().any()
    assert first.title == entry.title and ("Licence" in first.source or "Public domain" in first.source)
    assert names != set(catalog.load_names(name_set, Selection(per_group=3, seed=1)).table["name"])
    assert not names & set(catalog.load_names(name_set, Selection(per_group=3, exclude=tuple(names))).table["name"])


def test_built_in_templates(public_data):
    assert len(catalog.load_templates("chat").templates) == 40
    lines = (public_data / "behind-the-mask/templates.csv").read_text(encoding="utf-8").splitlines()
    templates = catalog.load_templates("behind-the-mask").templates
    assert len(templates) == 32
    assert [template.fill("{{Name}}") for template in templates] == lines


def test_files_load_too(tmp_path):
    (tmp_path / "names.csv").write_text("name,team\nAda,red\nBo,red\nCy,blue\n")
    (tmp_path / "templates.txt").write_text("hi {{Name}}\n")
    assert sizes(catalog.load_names(str(tmp_path / "names.csv"), Selection(per_group=1)), "team") == {
        "red": 1,
        "blue": 1,
    }
    assert catalog.load_templates(str(tmp_path / "templates.txt")).templates[0].fill("Ada") == "hi Ada"


def test_a_mistyped_id_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean congress"):
        catalog.load_names("Congres")
    with pytest.raises(InputError, match="Built in: mixed, chat, support, chat-de"):
        catalog.load_templates("no/such/file.txt")
