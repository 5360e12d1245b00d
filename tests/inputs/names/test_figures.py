"""Numbers beside names: what is a count, what is a group, and which rows and block a count comes from."""

import pytest

from piiaudit.corpus.name_files import read_names, read_rows
from piiaudit.errors import InputError, Question
from piiaudit.inputs.names.roles import as_read_before
from piiaudit.inputs.options import ReadingOptions
from tests.building import ROOT

CASES = ROOT / "tests" / "cases" / "names"
COUNTS = {"Tavia": 900, "Mirelle": 410, "Isaura": 220, "Nerys": 130, "Odile": 60}


@pytest.fixture
def save(tmp_path):
    def write(content):
        """A bar ends a line."""
        (tmp_path / "names.csv").write_text(content.replace("|", "\n"), encoding="utf-8")
        return tmp_path / "names.csv"

    return write


def options_offered(path, **options):
    with pytest.raises(Question) as asked:
        read_rows(path, ReadingOptions(**options))
    return [choice.option for choice in asked.value.choices]


def by_first_choices(path, **options):
    """Read a file, taking the first choice of every question. Return the options taken, and the first name's row."""
    taken = []
    for _ in range(3):
        try:
            return taken, read_names(path, ReadingOptions(**options)).listing().iloc[0].tolist()
        except Question as question:
            taken.append(question.choices[0].option)
            options |= question.choices[0].columns
    raise AssertionError(f"Still asked after {taken}")


@pytest.mark.parametrize(
    ("file", "answers", "first"),
    [
        ("amount.csv", ["--count-column Amount"], ["Tavia", 41]),
        ("insee-valeur.csv", ["--count-column valeur", "--by sexe"], ["Orrin", "1", 25]),
        ("insee-layout.csv", ["--by sexe"], ["Orrin", "1", 27]),
        ("measure-rows.csv", ["--where Indicator=Frequency"], ["Orrin", "Male", 1800]),
        ("count-and-rank-rows.csv", ["--where 'Statistic Label=Boys Names registered'"], ["Orrin", 1800]),
        ("year-blocks.csv", ["--name-column '2001 Name'"], ["Tavia", 900]),
    ],
)
def test_the_first_choices_read_a_statistics_offices_table(file, answers, first):
    assert by_first_choices(CASES / file) == (answers, first)


@pytest.mark.parametrize(
    ("content", "answers", "first"),
    [
        ("Mary,F,7065|Anna,F,2604|John,M,9655", ["--count-column 'Column 3'"], ["Mary", "F", 7065]),
        ("name,total|Ada,512|Wei,340", ["--count-column total"], ["Ada", 512]),
        ("name,sex,xyz|Ada,2.0,5.12E+02|Tom,1.0,340.0", ["--count-column xyz", "--by sex"], ["Ada", "2.0", 512]),
        ("Surname,Persons|Quill,512|Sole,340", ["--count-column Persons"], ["Quill", 512]),
        ("Name,2019,2020,Total|Ada,5,2,7|Wei,4,9,13", ["--count-column Total"], ["Ada", 7]),
        ("Name,Xyz|Sara Wong,34|Omar Berg,51", ["--count-column none"], ["Sara Wong"]),
        ("2001 Name,Count,2002 Name|Ada,5,Eve|Wei,4,Tom",
         ["--name-column '2001 Name'", "--count-column Count"], ["Ada", 5]),
        ("No.,Name,No. of babies|1,Ada,512|2,Wei,340", [], ["Ada", 512]),
        ("id,name,salary,year,rank,age|71,Ada,52000,2020,2,30|13,Wei,61000,2021,1,30", [], ["Ada"]),
        ("First name,Surname,Xyz|Sara,Wong,40|Omar,Berg,32", [], ["Sara Wong"]),
        ("Employee #,Name,Xyz|104,Sara,40|311,Omar,32", [], ["Sara"]),
    ],
)  # fmt: skip
def test_only_a_clear_heading_makes_a_count_and_only_an_unclear_one_is_asked_about(save, content, answers, first):
    assert by_first_choices(save(content)) == (answers, first)


def test_staff_numbers_do_not_decide_a_names_group():
    path = CASES / "staff-number.csv"
    assert options_offered(path) == ["--count-column none", "--count-column Number"]
    assert by_first_choices(path, count="") == ([], ["Maria", "", "F"])


def test_numbers_and_companies_are_groups_only_if_picked(save):
    path = save(
        "Name,Grade,Employer,Xyz,Company size,Department|Sara Wong,3,Acme,Foo Ltd,small,IT Services|"
        "Omar Berg,3,Acme,Foo Ltd,small,IT Services|Lena Obi,4,Globex,Bar Inc,large,Customer Services"
    )
    assert read_rows(path).attributes == ("Company size", "Department")
    picked = ReadingOptions().picking(["grade+employer"])
    assert read_rows(path, picked).attributes == ("Grade", "Employer", "Company size", "Department")


def test_coded_sexes_are_not_lost_in_silence(save):
    path = save("Name,Sexe,Site|Ada,2,Leeds|Tom,1,York")
    assert options_offered(path) == ["--by Sexe --by Site", "--ignore-column Sexe"]
    assert read_rows(path, ReadingOptions(picked=("gender",))).attributes == ("Sexe", "Site")
    assert read_rows(path, ReadingOptions(ignored=("Sexe",))).attributes == ("Site",)


def long_table(other_figure):
    """Two rows a name, under labels that say nothing: its count, and a figure made from its rank and count."""
    ranked = enumerate(COUNTS.items(), 1)
    return "name,xyz,count|" + "|".join(f"{name},a,{n}|{name},b,{other_figure(rank, n)}" for rank, (name, n) in ranked)


@pytest.mark.parametrize("other_figure", [lambda rank, _: rank, lambda _, count: round(count / 17.3, 1)])
def test_ranks_and_percentages_show_in_the_numbers_alone(save, other_figure):
    path = save(long_table(other_figure))
    assert options_offered(path) == ["--where xyz=a", "--by xyz"]
    assert read_names(path, ReadingOptions(where="xyz=a")).table["count"].tolist() == list(COUNTS.values())
    assert read_rows(path, ReadingOptions(picked=("xyz",))).attributes == ("xyz",)


@pytest.mark.parametrize(
    ("content", "first_choice"),
    [
        ("name,xyz,Girls,Boys|Kim,Births,90,40|Kim,Rank,1,2|Jo,Births,30,70|Jo,Rank,2,1", "--where xyz=Births"),
        ("name,Measure code,count|Kim,1,90|Kim,2,57|Jo,1,30|Jo,2,203", "--where 'Measure code=1'"),
    ],
)
def test_measures_in_a_wide_table_or_in_codes(save, content, first_choice):
    assert options_offered(save(content))[0] == first_choice


def test_a_total_under_an_ignored_heading_is_not_added(save):
    assert by_first_choices(save("name,age,count|Kim,1,90|Kim,2,10|Kim,Total,100")) == ([], ["Kim", 100])


def test_counts_of_two_regions_are_added_up(save):
    rows = read_rows(save(long_table(lambda _, count: count // 60)))
    assert (rows.attributes, len(rows.frame)) == (("xyz",), 10)


@pytest.mark.parametrize("options", [{}, {"picked": ("Indicator", "UOM")}])
def test_measures_are_not_added_up_even_if_the_count_is_given(options):
    assert options_offered(CASES / "measure-rows.csv", count="VALUE", **options) == ["--where Indicator=Frequency"]
    for where in ("Indicator=Rank", ("Indicator=Frequency", "Indicator=Rank")):
        with pytest.raises(InputError, match="the rows of “Rank” hold no counts"):
            read_rows(CASES / "measure-rows.csv", ReadingOptions(count="VALUE", where=where, **options))


@pytest.mark.parametrize("count", [None, "Number of Babies"])
@pytest.mark.parametrize(("year", "first"), [(2002, ["Nerys", 1801]), (2003, ["Sunniva", 2702])])
def test_a_count_comes_from_its_own_years_block(year, first, count):
    assert by_first_choices(CASES / "year-blocks.csv", name=f"{year} Name", count=count) == ([], first)


@pytest.mark.parametrize(
    ("content", "name", "first"),
    [
        ("Girl Names,Girls Born,Boy Names,Boys Born|Ada,9,Tom,7|Eve,8,Bram,6", "Boy Names", ["Tom", 7]),
        ("Count,Girls 2019,Count,Girls 2020|9,Ada,7,Eve|8,Nerys,6,Calla", "Girls 2020", ["Eve", 7]),
        ("Name 1,Sex,Name 2,Sex|Ada,F,Tom,M|Eve,F,Bram,M", "Name 2", ["Tom", "M"]),
    ],
)
def test_other_blocks_give_neither_counts_nor_groups(save, content, name, first):
    assert by_first_choices(save(content), name=name) == ([], first)


@pytest.mark.parametrize(
    ("content", "first_choice"),
    [
        ("NAME,Xyz|N001,Sara|N002,Omar", "--name-column Xyz"),
        ("NAME,Label|N001,Tavia|N002,Odile", "--name-column Label"),
        ("XY1C01|XY1C02|XY1C03", "--name-column 'Column 1'"),
        ("men,women,last|Orrin,Tavia,Quill|Bram,Odile,Sole", "--name-column men"),
    ],
)
def test_codes_and_unrelated_lists_are_not_taken_for_the_names(save, content, first_choice):
    assert options_offered(save(content))[0] == first_choice


def test_a_file_is_read_again_as_an_audit_read_it(save):
    path = save("Ada,1,900|Ada,2,5|Tom,1,70")
    chosen = ReadingOptions(count="Column 3", picked=("Column 2",))
    earlier = read_rows(path, chosen)
    assert read_rows(path, as_read_before(None, earlier.reading)).frame.equals(earlier.frame)
