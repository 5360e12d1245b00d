"""Reading a list with a row a person."""

import pytest

from piiaudit.audit.stored import StoredNames
from piiaudit.corpus.model import TESTED_SHARE, bearers_column
from piiaudit.corpus.name_files import read_rows
from piiaudit.corpus.people_list import people_list, read_people
from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from tests.building import ROOT

PEOPLE = ROOT / "tests/cases/names/people.csv"


def file_of(tmp_path, text):
    (file := tmp_path / "people.csv").write_text(text, encoding="utf-8")
    return file


def test_people_keep_their_order_parts_groups_and_ids():
    listed = read_people(PEOPLE)
    assert len(listed) == 6
    assert listed.names[2] == ("Đình Long Nguyễn", "Đình Long", "Nguyễn")
    assert listed.groups.to_dict("list") == {"country": ["Nigeria", "UK", "Vietnam", "Germany", "Nigeria", "UK"]}
    assert listed.other_columns["customer_id"].tolist() == ["C1", "C2", "C3", "C4", "C5", "C6"]


def test_some_of_the_people_make_a_name_set_without_their_ids(tmp_path):
    rows = "id,name,e-mail,team\nK71,Ada Bell,ab@x.test,A\nK72,Bo Dunn,bd@x.test,B\nK73,Ada Bell,a2@x.test,A\n"
    names = read_people(file_of(tmp_path, rows + "K74,Cy Orr,co@x.test,B\n")).name_set([3, 0, 2])
    assert names.unit == "person"
    assert names.table["name"].tolist() == ["Cy Orr", "Ada Bell", "Ada Bell"]
    assert names.table["weight"].tolist() == names.table[TESTED_SHARE].tolist() == [1, 1, 1]
    assert names.table[bearers_column("team")].tolist() == [1, 2, 2]
    assert (names.population.people, names.population.groups) == (3, {"team": {"A": 2, "B": 1}})
    stored = StoredNames.of(names).model_dump_json()
    assert "K7" not in stored
    assert "@" not in stored


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("surname,first name\nRuiz Molina,Ana Sofía\n", None, ("Ana Sofía Ruiz Molina", "Ana Sofía", "Ruiz Molina")),
        ("last,first\nLong,Thanh Mai\n", ReadingOptions(name="last+first"), ("Long Thanh Mai", "Thanh Mai", "Long")),
        ("full name,family name,given name\nMori Ken,Mori,Ken\n", None, ("Mori Ken", "Ken", "Mori")),
        ("name,surname\nElena Ruiz Molina,Ruiz Molina\n", None, ("Elena Ruiz Molina", "Elena", "Ruiz Molina")),
        ("name,surname\nMary Ann,Pellam\n", None, ("Mary Ann Pellam", "Mary Ann", "Pellam")),
        ("voornaam,tussenvoegsel,achternaam\nJoris,van 't,Hof\n", None, ("Joris van 't Hof", "Joris", "van 't Hof")),
        ("first,last\nMARY ANN,O'DEA\nBOBBY,DUNN\n", None, ("Mary Ann O'Dea", "Mary Ann", "O'Dea")),
        (
            "a,b\nMary Ann,Pellam\n",
            ReadingOptions(header_row=1, name="a", last_name="b"),
            ("Mary Ann Pellam", "Mary Ann", "Pellam"),
        ),
        ("name,manager first name\nMary Ann Pellam,Ann\n", None, ("Mary Ann Pellam", "Mary", "Pellam")),
        ("name\nDr. Ada Okafor MD\n", None, ("Dr. Ada Okafor MD", "Ada", "Okafor")),
    ],
)
def test_the_lists_own_columns_split_the_name(tmp_path, text, columns, expected):
    assert read_people(file_of(tmp_path, text), columns).names[0] == expected


def test_a_table_of_counts_is_no_list_of_people(tmp_path):
    file = file_of(tmp_path, "name,count\nAda,120\nBo,40\n")
    with pytest.raises(InputError, match="a row a person"):
        people_list(read_rows(file))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("customer_id,first name\nC101,Ada\nC102,Bo\nC103,Cy\n", True),
        ("name,e-mail\nAda,a@x.test\nBo,b@x.test\n", True),
        ("first name,surname\nAda,Bell\nBo,Dunn\n", True),
        ("name,team\nAda Bell,A\nBo Dunn,B\n", True),
        ("name,team\nAda,A\nBo,B\nAda,A\nCy,B\nBo,B\nAda,B\n", True),
        ("name,team\nAda,A\nBo,B\nCy,B\n", False),
        ("name,country\nMaria,Spain\nMaria,Italy\nAnna,Italy\nAnna,Poland\n", False),
        ("name,sex,count\nAda,F,120\nBo,M,40\nBo,F,12\n", False),
        ("name,count\nAda Bell,12\nBo Dunn,4\n", False),
    ],
)
def test_a_list_of_people_is_told_from_a_list_of_names(tmp_path, text, expected):
    assert read_rows(file_of(tmp_path, text)).lists_people is expected
