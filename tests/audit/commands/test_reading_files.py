"""What was understood of a file, on the command line, in the library and in what is stored."""

import tomllib

import pytest

import piiaudit
from piiaudit.errors import Question
from piiaudit.studies.passages import name_sets
from tests.building import ROOT, cli
from tests.toy_maskers import spec

CASES = ROOT / "tests" / "cases" / "names"
SENTENCE = "120 people from the column Employee Name, grouped by Gender."


@pytest.fixture
def sales(tmp_path):
    text = "Customer Name,Employee Name,Count,Gender\nSara Wong,Omar Muñoz,17,F\nWei Li,Lena Obi,5,M\n"
    (tmp_path / "sales.csv").write_bytes(text.encode("mac_roman"))
    return tmp_path / "sales.csv"


def test_questions_exit_2_and_options_settle_them(sales):
    assert "--name-column 'Employee Name'" in cli("names", sales, status=2).stderr
    options = ("--name-column", "Employee Name", "--encoding", "mac-roman")
    assert "--count-column Count" in cli("names", sales, *options, status=2).stderr
    done = cli("names", sales, *options, "--count-column", "none", "--by", "Customer Name")
    assert done.stdout.lstrip("\ufeff").splitlines()[:2] == ["name,Customer Name,gender", "Omar Muñoz,Sara Wong,F"]
    assert "Mac Roman: “Omar Muñoz”" in done.stderr
    assert "Group: Customer Name (your choice); Gender (by its heading)." in done.stderr


def test_the_audit_its_set_up_and_its_report_keep_the_reading(tmp_path):
    inputs = ("--names", CASES / "hr120_empname_mgr.csv", "--masker", spec("erratic"))
    assert SENTENCE in cli("run", *inputs, "--out", tmp_path / "a").stderr
    assert SENTENCE in cli("run", "--config", tmp_path / "a/setup.toml", "--out", tmp_path / "b").stderr
    stored = tomllib.loads((tmp_path / "b/setup.toml").read_text())["own_names"]
    assert list(stored["table"]) == ["name", "gender", "tested+share"]
    assert [column["role"] for column in stored["reading"]["columns"]] == ["name", "group", "ignored", "ignored"]
    assert SENTENCE in (tmp_path / "b/report.html").read_text()
    assert piiaudit.open_audit(tmp_path / "b").reading().sentence() == SENTENCE


def test_a_program_can_answer_a_question(sales):
    with pytest.raises(piiaudit.Question) as asked:
        piiaudit.run_audit(sales, maskers=spec("erratic"))
    columns = asked.value.choices[0].columns | {"count": ""}
    results = piiaudit.run_audit(sales, maskers=spec("erratic"), columns=columns)
    assert set(results.outcomes()["name"]) == {"Sara Wong", "Wei Li"}


def test_a_passage_studys_set_takes_the_same_choices(sales):
    with pytest.raises(Question, match=r"--set 'sales.csv\?name=Employee\+Name'"):
        name_sets.load_rosters([f"{sales}:F"])
    chosen = f"{sales}?name=Employee+Name&count=&encoding=mac-roman:F"
    rosters = name_sets.load_rosters([chosen])
    assert rosters.by_spec[chosen].people == (("Omar", "Muñoz"),)
    assert "2 people from the column Employee Name" in rosters.notes[0]
    path = str(CASES / "last_first120.txt")
    people = name_sets.load_rosters([path]).by_spec[path].people
    assert ("Sara", "Wong") in people


def test_exporting_sentences_takes_the_options_that_its_questions_name(sales, tmp_path):
    command = ("sentences", "--names", sales, "--out", tmp_path / "sentences.csv")
    assert "--name-column 'Employee Name'" in cli(*command, status=2).stderr
    cli(*command, "--name-column", "Employee Name", "--encoding", "mac-roman", "--count-column", "none")
    assert (tmp_path / "sentences.csv").read_text(encoding="utf-8").count("Omar Muñoz") >= 40


@pytest.mark.slow
def test_a_question_offers_the_flags_of_its_own_file_in_the_command_at_hand(tmp_path):
    names, templates, messages = (tmp_path / f"{name}.csv" for name in ("names", "templates", "messages"))
    names.write_text("Adaeze,Upland\nWeimin,Lowland\n")
    templates.write_text("English,German\nHi {name},Hallo {name}\n")
    messages.write_text("wer,wortlaut\nAdaeze,Adaeze here and my parcel is late.\nWeimin,Please call Weimin back.\n")
    run = ("run", "--masker", spec("erratic"), "--out", tmp_path / "out")
    make = ("templates", messages, "--out", tmp_path / "made.csv")
    asked = {
        "Headings: --header-row 1": (*run, "--names", names),
        "--template-column English": (*run, "--templates", templates),
        "--message-header-row 1": (*run, "--messages", messages, "--names", names, "--header-row", "0"),
        "--names-header-row 1": (*make, "--names", names),
        "no headings: --header-row 0": make,
    }
    for flag, command in asked.items():
        assert flag in cli(*command, status=2).stderr


@pytest.mark.slow
def test_rows_are_chosen_on_the_command_line_and_in_the_set_up(tmp_path):
    names = tmp_path / "names.csv"
    names.write_text("name,year,sex\nAda,2020,F\nTom,2021,M\nEve,2021,F\n")
    cli("run", "--names", names, "--where", "year=2021", "--masker", spec("erratic"), "--out", tmp_path / "a")
    assert tomllib.loads((tmp_path / "a/setup.toml").read_text())["columns"]["where"] == ["year=2021"]
    assert set(piiaudit.open_audit(tmp_path / "a").outcomes()["name"]) == {"Tom", "Eve"}
    assert "--where is for your own file" in cli("names", "census-first", "--where", "race=API", status=2).stderr
