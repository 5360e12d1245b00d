"""The parts of a name, from a list through a plan to the sentences and their scores."""

import csv
import json

import pytest

from piiaudit.audit import audit_file
from piiaudit.audit.creation import load_plan
from piiaudit.audit.plan import Plan
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.roles import CharacterRoles
from piiaudit.audit.setup import Setup
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.model import TESTED_SHARE, Selection
from piiaudit.corpus.name_files import read_names, read_rows
from piiaudit.fix.holdout_names import holdout_source
from piiaudit.inputs.names import extracts
from tests.building import ROOT

CASES = ROOT / "tests/cases/names"
PARTS = "{{Name|first}}/{{Name|last}}"
OWN_COLUMNS = "surname,first,team\nRuiz Molina,Elena,A\nPellam,Mary Ann,A\nAnn Pellam,Mary,B\nOkafor MD,Dr. Ada,B\n"


def plan_from(tmp_path, names, template=PARTS, **setup):
    (tmp_path / "names.csv").write_text(names, encoding="utf-8")
    (tmp_path / "templates.txt").write_text(template, encoding="utf-8")
    return load_plan(Setup(names=str(tmp_path / "names.csv"), templates=str(tmp_path / "templates.txt"), **setup))


def test_titles_and_degrees_are_no_first_names_or_surnames():
    texts = set(load_plan(Setup(names=str(CASES / "full-names.csv"), templates=str(CASES / "parts.txt"))).texts())
    assert texts >= {
        "F=Odile L=Thorne R=Thorne, Odile",
        "F=Nerys L=Ibbot R=Ibbot, Nerys",
        "F=Calla L=Renwick R=Renwick, Calla",
        "F=Joris L=van 't Hof R=van 't Hof, Joris",
    }


def test_namesakes_who_are_split_differently_have_their_own_sentences_also_when_stored(tmp_path):
    plan = plan_from(tmp_path, OWN_COLUMNS, selection=Selection(unit="person"))
    assert sorted(plan.texts()) == ["Ada/Okafor", "Elena/Ruiz Molina", "Mary Ann/Pellam", "Mary/Ann Pellam"]
    reread = Plan.of(NamesPlan.from_json(json.loads(json.dumps(plan.stored().to_json())), "the plan"))
    assert list(reread.texts()) == list(plan.texts())
    assert reread.names.table.equals(plan.names.table)


@pytest.mark.parametrize("unit", ["name", "person"])
@pytest.mark.parametrize(
    "names",
    [
        "first name,surname,team\nElena,Ruiz Molina,A\nMary Ann,Pellam,B\n",
        "first name,surname,race,count\nElena,Ruiz Molina,A,90\nElena,Ruiz Molina,B,2\nMary Ann,Pellam,B,50\n",
    ],
)
def test_own_columns_survive_sampling(tmp_path, names, unit):
    plan = plan_from(tmp_path, names, selection=Selection(unit=unit, per_group=1))
    assert set(plan.texts()) <= {"Elena/Ruiz Molina", "Mary Ann/Pellam"}
    assert not [column for column in plan.names.listing() if "+" in column]


def test_an_extract_keeps_the_parts_and_one_of_version_1_still_opens(tmp_path):
    (file := tmp_path / "names.csv").write_text(OWN_COLUMNS, encoding="utf-8")
    rows = read_rows(file)
    file.write_bytes(extracts.dump(rows))
    assert read_rows(file).frame.equals(rows.frame)
    earlier = json.loads(file.read_bytes()) | {"piiaudit_extract": 1}
    del earlier["parts"]
    file.write_text(json.dumps(earlier))
    assert read_rows(file).frame.equals(rows.frame[["name", "team"]])


def test_variants_change_the_parts_and_spare_the_titles(tmp_path):
    names = "first name,surname\nDr. Zoë Ann,Ruiz Molina PhD\n"
    variants = ("no-accents", "double-barrelled", "typo")
    _, plain, double, typo = plan_from(tmp_path, names, "{{Name}}/" + PARTS, variants=variants).texts()
    assert plain == "Dr. Zoe Ann Ruiz Molina PhD/Zoe Ann/Ruiz Molina"
    assert double.split("/")[2].startswith("Ruiz Molina-")
    for text in (double, typo):
        whole, given, family = text.split("/")
        assert whole == f"Dr. {given} {family} PhD" != "Dr. Zoë Ann Ruiz Molina PhD"


def test_a_mixed_list_is_split_name_by_name_but_a_list_of_first_names_is_not(tmp_path):
    assert "Ada/Okafor" in plan_from(tmp_path, "name\nAda Okafor\nBo\nCy\nDee\n").texts()
    first_names = "name\nMary Ann\n" + "".join(f"Ad{letter}\n" for letter in "abcdefghijkl")
    assert "Mary Ann/Mary Ann" in plan_from(tmp_path, first_names).texts()


def test_a_title_and_a_degree_need_not_be_hidden(tmp_path):
    plan = plan_from(tmp_path, 'name\n"Dr. Jo Weiß, MD"\n', "{{Name}} or {{Name|upper}} or {{Name|reversed}}.")
    [text] = plan.texts()
    assert text == "Dr. Jo Weiß, MD or DR. JO WEISS, MD or Weiß, Jo."
    chunk = CharacterRoles(plan).chunk(plan.cases.sentence)
    assert "".join(text[position] for position in chunk.name_positions) == "JoWeißJOWEISSWeißJo"
    assert "".join(sign for sign, is_outside in zip(text, chunk.outside, strict=True) if is_outside) == "oror."


def test_a_title_after_the_comma_need_not_be_hidden_and_stays_in_place_in_a_variant(tmp_path):
    plan = plan_from(tmp_path, 'name\n"Okafor, Dr. Ada"\n', "{{Name}} or {{Name|upper}}.", variants=["typo"])
    text, with_typo = plan.texts()
    assert text == "Okafor, Dr. Ada or OKAFOR, DR. ADA."
    assert ", Dr. " in with_typo
    chunk = CharacterRoles(plan).chunk(plan.cases.sentence[:1])
    assert "".join(text[position] for position in chunk.name_positions) == "Okafor,AdaOKAFOR,ADA"


def test_an_audit_of_format_2_keeps_its_sentences_and_outcomes():
    """The three files were written by version 0.1, with a masker that hides everything but titles and degrees."""
    audit = Audit.in_memory(audit_file.read(CASES / "format-2/audit.piiaudit"))
    with (CASES / "format-2/sentences.csv").open(encoding="utf-8-sig", newline="") as file:
        assert set(audit.plan.texts()) == {row["text"] for row in csv.DictReader(file)}
    with (CASES / "format-2/outcomes.csv").open(encoding="utf-8-sig", newline="") as file:
        expected = {(row["name"], row["template"]): row["missed"] for row in csv.DictReader(file) if not row["variant"]}
    outcomes = audit.outcomes(0)
    cases = zip(outcomes.people["name"].iloc[outcomes.person], outcomes.template, outcomes.missed, strict=True)
    assert {(name, str(template + 1)): str(int(missed)) for name, template, missed in cases} == expected
    assert expected["Dr. Ada Okafor MD", "2"] == "1"


def test_the_tested_share_is_that_of_each_groups_listed_names(tmp_path):
    names = "name,team\n" + "".join(f"Ad{letter},{'A' if letter < 'i' else 'B'}\n" for letter in "abcdefghij")
    for unit in ("name", "person"):
        plan = plan_from(tmp_path, names, selection=Selection(unit=unit, per_group=2))
        assert dict(plan.names.table[["team", TESTED_SHARE]].to_numpy()) == {"A": 0.25, "B": 1}
        assert TESTED_SHARE not in holdout_source(plan, ("team",), None).trim(plan.names, 1).table
    assert set(read_names(tmp_path / "names.csv").table[TESTED_SHARE]) == {1}
    follow_up = read_names(tmp_path / "names.csv", selection=Selection(exclude=("Ada", "Adb")))
    assert dict(follow_up.table[["team", TESTED_SHARE]].to_numpy()) == {"A": 0.75, "B": 1}


def test_names_that_were_chosen_by_their_counts_have_no_tested_share(tmp_path):
    (file := tmp_path / "names.csv").write_text("name,count\nAda,120\nBo,40\nCy,3\n")
    assert TESTED_SHARE not in read_names(file, selection=Selection(min_count=10)).table
