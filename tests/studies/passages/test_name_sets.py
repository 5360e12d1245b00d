import pytest

from piiaudit.corpus import catalog, world
from piiaudit.errors import InputError
from piiaudit.studies.passages.filling import fill
from piiaudit.studies.passages.name_sets import DEFAULT_SETS, MAX_NAMES, available_sets, load_rosters
from piiaudit.studies.passages.slots import parse_slots
from piiaudit.studies.passages.sources import load_passages
from piiaudit.studies.retraining.split import name_words, split
from tests.building import made_up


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
    assert list(available_sets(str(path))) == [f"{path}:R+D", f"{path}:Sales"]
    path.write_text("name\nAda van Dijk\nBo Li\n", encoding="utf-8")
    assert set(people(str(path))) == {("Ada", "van Dijk"), ("Bo", "Li")}


@pytest.mark.parametrize(
    ("spec", "message"),
    [("martian", "is not a name set"), ("faker:Nigerria", "nearest are: Nigeria"), ("census:F+M", "no usable name")],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        load_rosters([spec])


def own(tmp_path, header, rows):
    path = tmp_path / "staff.csv"
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return str(path)


def test_people_who_share_a_name_or_have_only_one_are_all_used(tmp_path):
    names = ["Anh Nguyen", "Binh Nguyen", "Chi Nguyen", "Anh Tran", "Sukarno"]
    spec = own(tmp_path, "name", names)
    rosters = load_rosters([spec])
    assert rosters.left_out == {spec: {}}
    passages = parse_slots("{first1} {last1}", "")
    cases = fill(passages, [rosters.by_spec[spec]], rosters.companions, fills=5, seed="0")
    assert sorted(case.text for case in cases) == sorted(names)
    # Kish, by surname: 5² / (3² + 1² + 1²) names' worth.
    assert rosters.by_spec[spec].worth * 5 == pytest.approx(25 / 11)


def test_those_who_are_left_out_are_counted_and_not_named(tmp_path):
    spec = own(tmp_path, "name,team", [f"{name} Lee,{'AB'[n >= 320]}" for n, name in enumerate(made_up("A", 330))])
    rosters = load_rosters([f"{spec}:A"])
    assert list(rosters.left_out[f"{spec}:A"].values()) == [320 - MAX_NAMES]
    assert rosters.notes[1:] == ("Names of staff.csv that are in none of the chosen sets: 10.",)


def test_columns_with_the_same_labels_each_give_their_sets(tmp_path):
    spec = own(tmp_path, "name,team,site", ["Ada,North,South", "Bo,South,North", "Cy,North,North", "Di,East,South"])
    found = {title: {first for first, _ in people(each)} for each, title in available_sets(spec).items()}
    assert found == {
        "team: North (staff.csv)": {"Ada", "Cy"},
        "team: South (staff.csv)": {"Bo"},
        "East (staff.csv)": {"Di"},
        "site: North (staff.csv)": {"Bo", "Cy"},
        "site: South (staff.csv)": {"Ada", "Di"},
    }
    assert people(f"{spec}:team=North+site=North") == (("Cy", ""),)
    assert load_rosters([f"{spec}:North"]).by_spec[f"{spec}:North"].title == "site: North (staff.csv)"


def test_retraining_keeps_shared_names_on_one_side_and_uses_each_once(tmp_path):
    rows = [
        f"{first} {last}" for first in made_up("A", 20) for last in made_up("B", 30)[:: 3 if first < "Auaak" else 4]
    ]
    spec = own(tmp_path, "name", [*rows, *made_up("C", 12)])
    rosters = load_rosters([spec])
    sides = split(load_passages("policy"), [rosters.by_spec[spec]], rosters.companions, 0)
    (train,), (test,) = sides.train.rosters, sides.test.rosters
    assert train.worth == test.worth == 1
    assert name_words(" ".join(p.name for p in train.people)).isdisjoint(
        name_words(" ".join(p.name for p in test.people))
    )
    assert {person.name for person in train.people + test.people if not person.last} == set(made_up("C", 12))
