"""Files as offices export them: what is understood, and what is asked."""

import csv
import io
import json
import re
from collections import Counter

import openpyxl
import pytest

from piiaudit.corpus.name_files import by_person, find_attribute, read_names, read_rows
from piiaudit.errors import Question
from piiaudit.inputs.options import ReadingOptions
from tests.building import ROOT

CASES = ROOT / "tests" / "cases"


@pytest.fixture
def save(tmp_path):
    def write(content):
        """A bar ends a line."""
        (tmp_path / "names.csv").write_bytes(
            content.replace("|", "\n").encode() if isinstance(content, str) else content
        )
        return tmp_path / "names.csv"

    return write


def text(path, **columns):
    return "|".join(",".join(map(str, row)) for row in read_names(path, ReadingOptions(**columns)).listing().to_numpy())


GIRLS, BOYS = "Tavia,F,41|Mirelle,F,33|Odalys,F,20", "Orrin,M,52|Dastan,M,47|Kelvar,M,31"


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("hr_name_mgr_last.csv", "Adaeze Okafor,F|Wei Chen,M|Jose Garcia,M"),
        ("hr_small_pii.csv", "Adaeze Okafor,F|Wei Chen,M|Jose Garcia,M"),
        ("nombres.csv", "José García,M|María López,F|Ana Ruiz,F"),
        ("dependents.csv", "Maria,,F|Wei,Asian,M|John,White,M|Kofi,Black,M"),
        ("row-number.csv", "Tavia Morrick,female|Orrin Velde,male|Mirelle Quast,female|Dastan Orle,male"),
        ("frec.csv", "Orrin,5200|Dastan,310|Kelvar,45"),
        ("geschlecht.csv", "Tavia,F,40|Orrin,M,50|Kimo,Other,10|Rune,Other,10"),
        ("girls-and-boys.csv", f"{GIRLS}|{BOYS}"),
        ("sexes-above-blocks.xlsx", f"{BOYS}|{GIRLS}"),
        ("surname_Person.txt", "De Leon|Okafor|Chen|Van Dyke|Person|Garcia|Smith"),
        (
            "headless_patient.csv",
            "Adaeze,F,staff|Wei,M,staff|Jose,M,staff|Priya,F,customer|John,M,customer|Ann,F,staff",
        ),
        ("enc_cp1250_cz.csv", "Jiří|Tomáš|Zdeněk|Věra|Ondřej"),
        ("enc_cp1254.csv", "Ayşe|Barış|Yiğit|Tuğba"),
    ],
)
def test_small_cases(file, expected):
    assert text(CASES / "names" / file) == expected


def test_titles_in_a_workbook_with_no_headings():
    expected = "tavia,F,41|mirelle,F,33|odalys,F,20|orrin,M,52|dastan,M,47|kelvar,M,31"
    assert text(CASES / "names" / "section-titles.xlsx", count="Column 2") == expected


@pytest.mark.parametrize(
    ("file", "name"),
    [("hr120_empname_mgr.csv", "Employee Name"), ("crm120_company.csv", "Contact"), ("hr120_manager.csv", "Name")],
)
def test_the_people_listed_are_read_and_grouped_by_gender_alone(file, name):
    with (CASES / "names" / file).open() as lines:
        expected = [[row[name], row["Gender"]] for row in csv.DictReader(lines)]
    names = read_names(CASES / "names" / file)
    assert names.listing().to_numpy().tolist() == expected
    assert names.reading.sentence() == f"120 people from the column {name}, grouped by Gender."


def test_last_comma_first_is_one_name():
    path = CASES / "names" / "last_first120.txt"
    assert text(path).split("|") == path.read_text().splitlines()


def test_a_workbooks_fraction_is_no_thousand(save):
    book = openpyxl.Workbook()
    for row in (["name", "count"], ["Ada", 12.125], ["Wei", 7]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert text(save(saved.getvalue())) == "Ada,12.125|Wei,7.0"


@pytest.mark.parametrize(
    ("file", "first", "groups"),
    [
        ("ad-users.csv", "Adaeze Okafor", "Enabled|ObjectClass|Department"),
        ("crm-contacts.csv", "Adaeze Okafor", "Salutation|Title|Mailing City"),
        ("crm-deals.csv", "Adaeze Okafor", "Deal Stage"),
        ("emergency-contacts.xlsx", "Adaeze Okafor", "Site|Emergency Contact Relationship"),
        ("helpdesk.csv", "Adaeze Okafor", "Priority"),
        (
            "payroll.csv",
            "Okafor, Adaeze",
            "Co Code|Position Status|Home Department Description|Pay Frequency|EEO Ethnic Code",
        ),
        ("personalstamm.csv", "Adaeze Okafor", "Anrede|Org.-Einheit"),
        ("plantilla.csv", "Adaeze Okafor Ruiz", "Sexo|Centro de trabajo"),
        ("scim-users.json", "Adaeze Okafor", "active|enterprise.department"),
        ("worker-roster.xlsx", "Adaeze Okafor", "Business Title|Gender"),
    ],
)
def test_exports_of_hr_crm_and_directory_systems(file, first, groups):
    names = read_names(CASES / "exports" / file)
    assert (len(names.table), names.table["name"][0], "count" in names.table) == (6, first, False)
    assert names.reading.having("group") == groups.split("|")
    assert not re.search("Berg|Mensah|@", names.table.to_csv() + names.reading.model_dump_json())


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        # Whose name it is
        ("First Name,Last Name,Spouse First Name,Spouse Last Name|Sara,Wong,Tom,Wong", "Sara Wong"),
        ("First Name,Dependent Last Name|Sara,Wong|Omar,Berg", "Sara|Omar"),
        ("Name,Sidekick Last Name|Sara,Wong|Omar,Berg", "Sara|Omar"),
        ("Employee First Name,Surname,managerlastname|Sara,Wong,Li|Omar,Berg,Li", "Sara Wong|Omar Berg"),
        ("Customer Name,Contact First Name,Contact Last Name|Acme Ltd,Sara,Wong|Foo Inc,Omar,Berg|Bar AG,Jo,Li",
         "Sara Wong|Omar Berg|Jo Li"),
        ("Manager Name,Gender|Sara Wong,F|Omar Berg,M", "Sara Wong,F|Omar Berg,M"),
        ("User Name,Full Name|swong,Sara Wong|oberg,Omar Berg", "Sara Wong|Omar Berg"),
        ("Voornaam,Tussenvoegsel,Achternaam|Jan,van der,Berg|Anna,,Smit", "Jan van der Berg|Anna Smit"),
        ("id,value|1,Adaeze|2,Weimin", "Adaeze|Weimin"),
        ("Name,Emergency Contact,Name|Ada Obi,Mother,Ngozi Obi|Tom Wu,Wife,Mei Wu", "Ada Obi|Tom Wu"),
        ("Adaeze,West Africa|Joaquín,Latin America|Kofi,West Africa",
         "Adaeze,West Africa|Joaquín,Latin America|Kofi,West Africa"),
        ("Adaeze, West Africa|Joaquín, Latin America|Kofi, West Africa",
         "Adaeze,West Africa|Joaquín,Latin America|Kofi,West Africa"),
        # What identifies people, in two rows, and what does not
        ("Name,Staff,Ref,Badge,Tel,Born,Buddy,Xyz|Sara Wong,E01,A-1001,B1,55,3 May 1980,Adaeze,48213|"
         "Omar Berg,E02,A-1002,B7,56,4 June 1981,Weimin,77120", "Sara Wong|Omar Berg"),
        ("Name,Manager,Contact type,Mother tongue,Office|Sara,Yes,phone,Thai,Austin|Omar,No,mail,Urdu,Georgia",
         "Sara,Yes,phone,Thai,Austin|Omar,No,mail,Urdu,Georgia"),
        ("name,kind,Vorname Kind|Ada,x,Tom|Wei,y,Eve", "Ada,x|Wei,y"),
        ("Name,Department Head,Team Captain,City|Ada,Obi,Sara Wong,San Jose", "Ada,San Jose"),
        ("surname,zone|North,West|West,North", "North,West|West,North"),
        ("Name,Xyz,Seen by|Ada Obi,Dr Kuznetsov,Oluwaseun Adeyemi|Tom Wu,Dr. Adeyemi,Kofi Boateng", "Ada Obi|Tom Wu"),
        # Counts
        ("Ada,123-45-6789,34|Wei,234-56-7890,51|Tom,345-67-8901,28", "Ada|Wei|Tom"),
        ("Name,Race,Number of children|Maria,Hispanic,1|Maria,White,9|Wei,Asian,2", "Maria,|Wei,Asian"),
        ("Name,Race,Login count|Maria,Hispanic,1|Maria,White,9|Wei,Asian,2", "Maria,|Wei,Asian"),
        ("Name,Born|Sara,1980|Omar,1975", "Sara|Omar"),
        ("name,age|Ada,90|Wei,80|Tom,70", "Ada|Wei|Tom"),
        ("name,Number of girls,Number of boys|Ada,90,1|Wei,20,80", "Ada,F,91|Wei,Other,100"),
        # M is a woman in Spanish, and V in Dutch
        ("nombre,sexo,frecuencia|Cruz,M,95|Cruz,V,5|José,V,9", "Cruz,F,100|José,M,9"),
        ("naam,geslacht,aantal|Cruz,M,95|Cruz,V,5|Anna,V,9", "Cruz,M,100|Anna,F,9"),
        ("Voornaam,Geslacht|Noah,J|Emma,M", "Noah,M|Emma,F"),
        ("Nombre,Sexo|Ana,M|José,H", "Ana,F|José,M"),
        # Names that look like headings or titles
        ("Okafor|Chen|Name|Smith", "Okafor|Chen|Name|Smith"),
        ("Van Dyke|Nombre|Lena", "Van Dyke|Nombre|Lena"),
        ("Nome,F|Sara,F|Omar,M", "Nome,F|Sara,F|Omar,M"),
        ("Donna|Ada|Mann|Tom", "Donna|Ada|Mann|Tom"),
        ("name,team|Adaeze,|John,x|Mary,y|Chukwu,|Peter,x", "Adaeze,|John,x|Mary,y|Chukwu,|Peter,x"),
        ("Acme Holdings|Name|Sara Wong|Omar Berg", "Sara Wong|Omar Berg"),
        ("Smith, Jo|Doe, Jane", "Smith, Jo|Doe, Jane"),
        ("Ada, East|Wei, East|Bo, South", "Ada,East|Wei,East|Bo,South"),
        # Blocks and sections
        ("Rank,Boys,Girls|1,Liam,Olivia|2,Noah,Emma|3,,Ava", "Liam,M|Noah,M|Olivia,F|Emma,F|Ava,F"),
        ("Rank,Male name,Number of males,Female name,Number of females|1,Liam,20,Eve,18", "Liam,M,20|Eve,F,18"),
        ("Rang;Mädchen;Anzahl;Jungen;Anzahl|1;Emma;20;Noah;30|2;Mia;10;;", "Emma,F,20|Mia,F,10|Noah,M,30"),
        ("Girl's name,Boys names,Boys born,Number of girls|Eve,Tom,6,4", "Eve,F,4|Tom,M,6"),
        ("Girls,Count,Boys,Number|Eve,4,Tom,6||Source: the registry of births", "Eve,F,4|Tom,M,6"),
        ("Segundo apellido,Primer apellido,Nombre|Ruiz,Gil,Ana", "Ana Gil Ruiz"),
        ("HOMBRES;;MUJERES;|NOMBRE;FRECUENCIA;NOMBRE;FRECUENCIA|José;525.856;Carmen;363.887",
         "José,M,525856|Carmen,F,363887"),
        ("Nomi maschili;Valori assoluti;Nomi femminili;Valori assoluti|Leo;78;Sofia;54", "Leo,M,78|Sofia,F,54"),
        ("Leeds,,York,|Name,Count,Name,Count|Ada,5,Tom,6", "Ada,Leeds,5|Tom,York,6"),
        ("name,race,,name,race|Muñoz,Hispanic,,NA,API|O’Brien,White,,,", "Muñoz,Hispanic|O’Brien,White|NA,API"),
        ("Girls|Ada|Eve||Boys|Tom", "Ada,F|Eve,F|Tom,M"),
        ("Girls,Count|Ada,5|Eve,4||Boys,Count|Tom,6", "Ada,F,5|Eve,F,4|Tom,M,6"),
        ("Girls|Name,Count|Ada,5||Boys|Name,Count|Tom,6", "Ada,F,5|Tom,M,6"),
        ("Name,Sex|Sales,|Sara,F|Omar,M||Support,|Lena,F", "Sara,F,Sales|Omar,M,Sales|Lena,F,Support"),
        ("Name,Sex|Manager: Ann Lee,|Sara,F|Omar,M|Manager: Bob Ray,|Lena,F", "Sara,F|Omar,M|Lena,F"),
        ("Staff list|Name,Sex|Sara,F|Staff list|Name,Sex|Omar,M", "Sara,F|Omar,M"),
        ("name|MuÃ±oz|JosÃ©|Ãngela", "Muñoz|José|Ãngela"),
    ],
)  # fmt: skip
def test_files_with_one_sensible_reading(save, content, expected):
    assert text(save(content)) == expected


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        (
            "Customer Name,Employee Name|Sara Wong,Omar Berg",
            {"--name-column 'Customer Name'": "Sara Wong", "--name-column 'Employee Name'": "Omar Berg"},
        ),
        (
            "Wer,Manager First Name|Adaeze,Sara|Weimin,Omar",
            {"--name-column Wer": "Adaeze|Weimin", "--name-column 'Manager First Name'": "Sara,Adaeze|Omar,Weimin"},
        ),
        ("Company,Gender|Acme Ltd,F|Foo Inc,M", {"--name-column Company": "Acme Ltd,F|Foo Inc,M"}),
        (
            "Sara,Wong|Lena,Garcia",
            {
                "--name-column 'Column 1+Column 2'": "Sara Wong|Lena Garcia",
                "--name-column 'Column 1'": "Sara,Wong|Lena,Garcia",
            },
        ),
        (
            "Sara,Okafor|Adaeze,Haddad|Weimin,Lin",
            {
                "--name-column 'Column 1+Column 2'": "Sara Okafor|Adaeze Haddad|Weimin Lin",
                "--name-column 'Column 1'": "Sara,Okafor|Adaeze,Haddad|Weimin,Lin",
            },
        ),
        (
            "Name 1,Name 2|Ada,Obi|Tom,Wu",
            {
                "--name-column 'Name 1'": "Ada|Tom",
                "--name-column 'Name 2'": "Obi|Wu",
                "--name-column 'Name 1+Name 2'": "Ada Obi|Tom Wu",
            },
        ),
        (
            "Client;Vis-à-vis|Boulangerie Fleurie;Elise Dupont|Garage Central;Sara Benali",
            {
                "--name-column Client": "Boulangerie Fleurie|Garage Central",
                "--name-column 'Vis-à-vis'": "Elise Dupont,Boulangerie Fleurie|Sara Benali,Garage Central",
            },
        ),
        (
            "Maria,Hispanic,34|Maria,White,81|Wei,Asian,28",
            {"--count-column 'Column 3'": "Wei,Asian,28", "--count-column none": "Maria,|Wei,Asian"},
        ),
        (
            "namn,2020,2021|Alice,600,706|Maja,638,681|Vera,605,674",
            {
                "--count-column 2021": "Alice,706|Maja,681|Vera,674",
                "--count-column 2020": "Alice,600|Maja,638|Vera,605",
                "--count-column none": "Alice|Maja|Vera",
            },
        ),
        (
            "name,kpl,sex|Aino,500,F|Aino,3,M",
            {"--count-column kpl": "Aino,F,503", "--count-column none": "Aino,"},
        ),
        (
            "Name,Email,Frequency|Maria,a@x.test,12",
            {"--count-column Frequency": "Maria,12", "--count-column none": "Maria"},
        ),
        (
            "Adaeze,Upland|Weimin,Lowland",
            {"--header-row 1": "Weimin,Lowland", "--header-row 0": "Adaeze,Upland|Weimin,Lowland"},
        ),
        (
            "Person|Okafor|Smith|Garcia",
            {"--header-row 1": "Okafor|Smith|Garcia", "--header-row 0": "Person|Okafor|Smith|Garcia"},
        ),
        (
            "Quast, Mirelle|Velde, Dastan",
            {"--whole-lines": "Quast, Mirelle|Velde, Dastan", "--no-whole-lines": Question},
        ),
        (
            "Name,Sex|Sales,|Sara Wong,F|Omar Berg,M|Support,|Lena Obi,F",
            {
                "--sections": "Sara Wong,F,Sales|Omar Berg,M,Sales|Lena Obi,F,Support",
                "--no-sections": "Sales,|Sara Wong,F|Omar Berg,M|Support,|Lena Obi,F",
            },
        ),
    ],
)
def test_two_plausible_readings_are_asked_about_and_each_answer_works(save, content, answers):
    with pytest.raises(Question) as asked:
        read_names(path := save(content))
    assert [choice.option for choice in asked.value.choices] == list(answers)
    for choice in asked.value.choices:
        assert choice.option in str(asked.value)
        if answers[choice.option] is Question:
            with pytest.raises(Question, match="headings or data"):
                text(path, **choice.columns)
        else:
            assert text(path, **choice.columns) == answers[choice.option]


def test_a_weight_is_how_often_a_name_was_drawn_unless_it_could_be_a_bodys(save):
    assert read_rows(save("name,weight,race|Ada,2,Black|Tom,1,White")).reading.having("weight") == ["weight"]
    assert not read_rows(save("name,weight,race|Ada,62,Black|Tom,81,White")).reading.having("weight")


def test_a_row_for_each_dependant(save):
    rows = read_rows(save("Employee,Dependant Sex,Employee Sex|Ada Obi,M,F|Ada Obi,F,F|Tom Wu,F,M"))
    assert find_attribute(rows.attributes, "gender") == "Employee Sex"
    assert "(“Ada Obi”). Each row counts as a person." in by_person(rows).notes[-1]


SHORT = "name,race\nMuñoz,Hispanic\nO’Brien,White\nNA,API\n"


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (SHORT.encode("cp1252"), "cp1252"),
        (SHORT.encode("mac_roman"), "mac_roman"),
        (SHORT.encode().replace("ñ".encode(), b"\xf1"), "cp1252"),
    ],
    ids=["Windows-1252", "Mac Roman", "partly UTF-8"],
)
def test_a_list_too_short_to_show_its_encoding_has_its_accents_shown_and_reads_right_when_told(save, content, encoding):
    guessed = read_names(path := save(content))
    assert f"“{guessed.table['name'][0]}”" in " ".join(note for note in guessed.notes if "another encoding" in note)
    assert text(path, encoding=encoding) == "Muñoz,Hispanic|O’Brien,White|NA,API"


def test_a_list_that_was_encoded_twice(save):
    assert text(save(SHORT.encode().decode("cp1252"))) == "Muñoz,Hispanic|O’Brien,White|NA,API"


def test_every_row_is_accounted_for(save):
    rows = read_rows(save("Staff list||Name,Team|Ada,x|,y|Page 1 of 2,|Name,Team|Wei,y|Total,2"))
    assert (rows.reading.rows, rows.reading.left_out, rows.reading.header_row) == (2, 5, 3)
    assert re.findall(r"row (\d)", " ".join(rows.notes)) == ["1", "7", "9", "5", "6"]
    both = json.dumps({"staff": [{"name": "Ada"}, {"name": "Wei"}], "guests": [{"name": "Tom"}]})
    assert read_rows(save(both)).notes == ("Only the list “staff” was read, not “guests”.",)


def test_without_names_no_heading_gives_one_away(save):
    reading = read_rows(save("Sara Wong,Mentored by Ann Lee|Omar Berg,a@x.test"), ReadingOptions(header_row=1)).reading
    assert "Sara Wong" in reading.sentence()
    assert not re.search("Sara|Ann", " ".join(reading.lines(with_names=False)))


def test_choices_survive_as_a_query():
    columns = ReadingOptions(name="A+B: c?", count="", groups=(), picked=("x&y", "z"), header_row=0, sections=False)
    assert not re.search("[:?]", columns.query()[1:])
    assert ReadingOptions.of_query(columns.query()[1:], "") == columns


SAVINGS = {
    "semicolons": lambda rows: written(rows, ";").encode(),
    "tabs in UTF-16": lambda rows: written(rows, "\t").encode("utf-16"),
    "Windows-1252": lambda rows: written(rows, ",").encode("cp1252"),
    "capital headings": lambda rows: written([[cell.upper() for cell in rows[0]], *rows[1:]], ",").encode(),
    "empty rows": lambda rows: written([line for row in rows for line in (row, [""] * len(row))], ",").encode(),
    "a title": lambda rows: written([["Export of 3 May"], [], *rows], ",").encode(),
}


def written(rows, separator):
    csv.writer(saved := io.StringIO(), delimiter=separator).writerows(rows)
    return saved.getvalue()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize(
    "file", ["hr120_empname_mgr", "crm120_company", "nombres", "girls-and-boys", "dependents", "headless_patient"]
)
def test_other_savings_give_the_same_names(save, file, saving):
    path = CASES / "names" / f"{file}.csv"
    rows = list(csv.reader(path.read_text(encoding="utf-8").splitlines()))
    if (file, saving) != ("headless_patient", "capital headings"):
        assert text(save(SAVINGS[saving](rows))) == text(path)


def births(path):
    """Bearers by name and sex, counted with no code of the product."""
    if path.suffix == ".xlsx":
        rows = list(openpyxl.load_workbook(path).active.values)[3:]
        return [found for row in rows for found in ((row[1], "M", row[2]), (row[5], "F", row[6]))]
    header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
    if header[0] == "vorname":
        return [(row[0], {"w": "F", "m": "M"}[row[2]], int(row[1])) for row in rows]
    return [found for row in rows for found in ((row[0], "F", int(row[1])), (row[2], "M", int(row[3])))]


@pytest.mark.parametrize(
    "file", ["berlin/mitte-2023.csv", "australia/queensland-2023.csv", "australia/victoria-2017.xlsx"]
)
def test_offices_files_are_read_as_published(public_data, file):
    bearers = {}
    for name, sex, count in births(public_data / file):
        bearers.setdefault(name.strip(), Counter())[sex] += count
    expected = {
        name: [next((sex for sex in "FM" if by_sex[sex] > 0.9 * by_sex.total()), "Other"), by_sex.total()]
        for name, by_sex in bearers.items()
    }
    table = read_names(public_data / file).listing()
    assert {name: rest for name, *rest in table.to_numpy().tolist()} == expected


def test_logins_under_the_heading_name_are_not_taken_for_the_people_beside_them(save):
    people = ["Sara Wong", "Omar Berg", "Lena Obi", "David Reid", "Maria Conti"]
    rows = [f"{(name[0] + name.split()[1]).lower()},{name}" for name in people]
    with pytest.raises(Question) as asked:
        read_names(path := save("|".join(["name,real_name", *rows])))
    assert text(path, **asked.value.choices[1].columns) == "|".join(people)
