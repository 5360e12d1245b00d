import pytest

from piiaudit.corpus import catalog, world
from piiaudit.errors import InputError
from piiaudit.studies.passages.name_sets import DEFAULT_SETS, load_rosters, offered


def people(spec):
    return load_rosters([spec]).by_spec[spec].people


def test_default_sets_need_no_download_and_use_no_name_twice(monkeypatch, tmp_path):
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    rosters = load_rosters(DEFAULT_SETS).by_spec.values()
    assert len({roster.title for roster in rosters}) == len(DEFAULT_SETS)
    for roster in rosters:
        assert len(roster.people) >= 200
        for part in zip(*roster.people, strict=True):
            assert len(set(part)) == (len(part) if part[0] else 1)


def test_both_parts_of_a_name_come_from_the_group():
    for kind, part in zip(("first", "last"), zip(*people("census:hispanic"), strict=True), strict=True):
        table = catalog.load_names(f"census-{kind}").table
        assert set(part) == set(table.loc[table["race"] == "Hispanic", "name"])


def test_a_gender_says_nothing_about_surnames():
    assert {last for _, last in people("census:F")} == {""}


def test_conditions_combine():
    listed = world.faker_listings("first")
    firsts, lasts = zip(*people("faker:Nigeria+F"), strict=True)
    assert set(firsts) <= set(listed.loc[(listed["country"] == "Nigeria") & (listed["gender"] == "F"), "name"])
    assert set(lasts) <= {"", *world.faker_listings("last").query("country == 'Nigeria'")["name"]}


def test_double_barrelled_surnames_have_a_plain_counterpart():
    assert all("-" in last and not first for first, last in people("double-barrelled"))
    assert not any("-" in last for _, last in people("double-barrelled:single"))


@pytest.mark.parametrize("spec", ["wikipedia:Japan", "wikipedia:Asia", "uk-first:F", "nltk-first:M", "congress:Black"])
def test_downloaded_sets(public_data, spec):
    assert len(people(spec)) >= 15


def test_a_users_file_gives_first_names_surnames_or_full_names(tmp_path):
    path = tmp_path / "our names.csv"
    path.write_text("name,team\nAda,R+D\nBo,R+D\nCy,Sales\n", encoding="utf-8")
    assert set(people(f"{path}:R+D")) == {("Ada", ""), ("Bo", "")}
    assert people(f"surnames={path}:sales") == (("", "Cy"),)
    assert list(offered(str(path))) == [f"{path}:R+D", f"{path}:Sales"]
    path.write_text("name\nAda van Dijk\nBo Li\n", encoding="utf-8")
    assert set(people(str(path))) == {("Ada", "van Dijk"), ("Bo", "Li")}


@pytest.mark.parametrize(
    ("spec", "message"),
    [("martian", "is not a name set"), ("faker:Nigerria", "nearest are: Nigeria"), ("census:F+M", "no usable name")],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        load_rosters([spec])
