import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.files import read_text
from piiaudit.inputs.kinds import ColumnRole, InputKind
from piiaudit.inputs.numerals import parse_number
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.sources import open_source
from piiaudit.inputs.table_reader import read_table
from tests.building import ROOT

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
EXPECT = ("name", "race", "count")
ROWS = [["Muñoz", "Hispanic"], ["O’Brien", "White"], ["NA", "API"]]
CLEAN = "name,race\nMuñoz,Hispanic\nO’Brien,White\nNA,API\n"


def read(path, free_text=False, **options):
    kind = InputKind("tests", tuple(ColumnRole(heading, (heading,)) for heading in EXPECT), free_text=free_text)
    return read_table(path, kind, ReadingOptions(**options))


@pytest.fixture
def save(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


SAME_TABLE = {
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
    "decomposed": CLEAN.replace("ñ", "n\u0303"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "padded quotes": 'name, race\n"Muñoz" , "Hispanic" \nO’Brien, White\nNA, "API"',
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Names, by race, for the review\n\nExported: today\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,\n \n"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "total and source": CLEAN + "Total,3\nSource: our own records\n",
    "footnote": CLEAN + "\n1 Rare names are left out of this table\n",
    "header again": CLEAN.replace("NA,", "name,race\nNA,"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "markdown": "| name | race |\n|---|:-:|\n" + "".join(f"| {a} | {b} |\n" for a, b in ROWS),
    "json records": json.dumps([{"name": a, "race": b} for a, b in ROWS]),
    "json wrapped": json.dumps({"version": 1, "people": [{"name": a, "race": b} for a, b in ROWS]}),
    "json columns": json.dumps({"name": [a for a, _ in ROWS], "race": [b for _, b in ROWS]}),
    "json rows": json.dumps([["name", "race"], *ROWS]),
    "json lines": "\n".join(json.dumps({"name": a, "race": b}) for a, b in ROWS),
    "xlsx": saved(workbook(About=[["Made for a review"]] * 9, Data=[["Title"], [], ["name", "race"], *ROWS])),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(save, form):
    table = read(save(SAME_TABLE[form]))
    assert table.columns == ["name", "race"]
    assert table.frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Muñoz", "cp1252"),
        ("Conceição\nGonçalves", "cp1252"),
        ("Þórður\nPäällysaho", "cp1252"),
        ("Michał\nPaweł\nŁukasz", "cp1250"),
        ("Özgür\nÇağla\nIşıl", "cp1254"),
        ("José\nZoë", "mac_roman"),
        ("Иван\nОльга\n", "cp1251"),
        ("李\n王\n张伟\n", "gbk"),
        ("田中\n佐藤\n", "cp932"),
        ("김민준\n", "cp949"),
        ("Ada\n" * 100_000 + "José", "cp1252"),
    ],
    ids=range(11),
)
def test_code_pages(save, text, encoding):
    assert read_text(save(text.encode(encoding))) == text


@pytest.mark.parametrize("encoding", ["Windows-1252", "mac_roman"])
def test_a_guessed_encoding_is_shown_and_can_be_overruled(save, encoding):
    path = save(CLEAN.encode(encoding))
    guessed = read(path)
    assert f"“{guessed.frame['name'].iloc[0]}”" in open_source(path, None).notes[0]
    assert read(path, encoding=encoding).frame.to_numpy().tolist() == ROWS
    with pytest.raises(InputError, match="is not UTF-8"):
        read_text(path, "utf8")
    for wrong in ("klingon", "hex"):
        with pytest.raises(InputError, match=r"not an encoding.*cp1252"):
            read_text(path, wrong)


def test_rows_keep_their_numbers_in_the_file(save):
    table = read(save('Title\n\nname,race\nA,"two\nlines"\n\nB,x\n'))
    assert table.frame.index.tolist() == [4, 7]
    assert "row 1 “Title”" in table.notes[0]


def test_commas_under_a_lone_heading_are_text(save):
    table = read(save('name\nSmith, Jo\n"Doe, ""JD"" Jane"\n'))
    assert table.frame["name"].tolist() == ["Smith, Jo", 'Doe, "JD" Jane']


def test_exact_cells_are_untouched(save):
    text = "text,seed\n n\u0303 ,a\nTotal: 40,40\n'=1,b\n"
    assert read(save(text), free_text=True).frame["text"].tolist() == [
        " n\u0303 ",
        "Total: 40",
        "'=1",
    ]


def test_workbook_cells_read_as_they_look(save):
    book = workbook(Data=[["name", "race", "count"], [True, "API", 12.0], ["Nan", None, 0.75], ["Null", "x", 1.234]])
    book["Data"]["C3"].number_format = "0%"
    book["Data"].merge_cells("B2:B3")
    table = read(save(saved(book), "misnamed.csv"))
    assert table.frame.to_numpy().tolist() == [["True", "API", "12"], ["Nan", "API", "0.75"], ["Null", "x", "1.234"]]
    assert table.numbers("count").tolist() == [12, 0.75, 1.234]


def test_numbers_stay_numbers_and_text_is_parsed(save):
    cells = [["A", 12.125], ["B", "1.234"], ["C", 7]]
    for content in (saved(workbook(Data=[["name", "count"], *cells])), json.dumps([["name", "count"], *cells])):
        assert read(save(content)).numbers("count", "count").tolist() == [12.125, 1234, 7]


@pytest.mark.parametrize("file", ["counts.xls", "counts.ods"])
def test_other_workbooks(file):
    table = read(ROOT / "tests" / "cases" / "names" / file)
    assert table.frame[["name", "race"]].to_numpy().tolist() == ROWS
    assert table.frame.index.tolist() == [4, 5, 6]
    assert table.numbers("count", "count").tolist() == [12.125, 1234, 7]


def ods(*rows):
    """A number stands for that many empty cells, and anything that begins with < is kept as it is."""

    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell table:number-columns-repeated="{value}"/>'
        text, _, span = value.partition("*")
        said = f'office:value-type="string" table:number-rows-spanned="{span or 1}"'
        return value if value[0] == "<" else f"<table:table-cell {said}><text:p>{text}</text:p></table:table-cell>"

    empty = '<table:table-row table:number-rows-repeated="{}"><table:table-cell/></table:table-row>'
    body = "".join(
        empty.format(row) if isinstance(row, int) else f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in rows
    )
    with (
        zipfile.ZipFile(ROOT / "tests/cases/names/counts.ods") as old,
        zipfile.ZipFile(out := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub("(?s)<table:table-row.*</table:table-row>", body, old.read(name).decode()))
    return out.getvalue()


@pytest.mark.parametrize(("row", "column"), [(1_048_576, 16_384), (1_000_000, 11), (5000, 16_384)])
def test_a_stray_cell_far_out_is_refused_before_the_sheet_is_loaded(save, monkeypatch, row, column):
    monkeypatch.delattr("python_calamine.load_workbook")
    book = workbook(Data=[["name"], ["Ada"]])
    book["Data"].cell(row, column, "x")
    for content in (saved(book), ods(["name"], ["Ada"], row - 3, [column - 1, "x"])):
        with pytest.raises(InputError, match=f"limit of 10,000,000 cells: .* row {row:,} and column {column:,}"):
            read(save(content))


def test_far_cells_that_are_empty_or_hidden_do_not_count(save):
    book = workbook(Data=[["name"], ["Ada"]], Old=[])
    book["Data"]["XFD1048576"].number_format = "0%"
    book["Old"]["XFD1048576"], book["Old"].sheet_state = "x", "hidden"
    for content in (saved(book), ods(["name", 16_000], ["Ada"], 1_000_000)):
        assert read(save(content)).frame["name"].tolist() == ["Ada"]


def test_a_merged_label_is_spread_in_ods(save):
    covered = "<table:covered-table-cell/>"
    content = ods(2, [1, "race", "name"], [1, "API*2", "Wei"], [1, covered, "Mei"], [2, "Jo"], [1, "White", "Tom"])
    table = read(save(content))
    assert table.frame.to_numpy().tolist() == [["API", "Wei"], ["API", "Mei"], ["", "Jo"], ["White", "Tom"]]


def test_choosing_a_sheet(save):
    path = save(saved(workbook(Girls=[["name"], ["Ada"], ["Eve"]], Boys=[["name"], ["Tom"]])))
    assert read(path).notes == ("Only sheet “Girls” was read, not “Boys”.",)
    assert read(path, sheet="boys").frame["name"].tolist() == ["Tom"]
    with pytest.raises(InputError, match=r"no sheet “Men”.*“Girls”, “Boys”"):
        read(path, sheet="Men")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n,,\n", "no rows"),
        ("name,race\n", "no rows below"),
        ("name,race\nA,x\nSmith, Jo,y\n", "row 3: there are 3 values under 2 headings"),
        ('name,race\nA,x\n"B,y\nC,z\n', "row 3: a value starts with a quotation mark"),
        ('[{"name": "A"},\n{"name" "B"}]', "line 2: this is not valid JSON"),
        ('[{"a":' * 500_000, "nested too deeply"),
        ("<html><table>", "web page"),
        (b"%PDF-1.7", "application/pdf"),
        (rb"{\rtf1 Ada}", "rich-text"),
        (b"\xd0\xcf\x11\xe0\xa1", "damaged"),
        (bytes(range(256)) * 4, "not a text file"),
        (SAME_TABLE["xlsx"][:2000], "damaged"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
    ],
    ids=range(14),
)
def test_bad_files_are_refused_with_the_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read(save(content))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="is a folder"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("FILE_BYTES", "MB"),
        ("ROWS", "1 rows"),
        ("COLUMNS", "1 columns"),
        ("CELLS", "cells"),
        ("TEXT_CHARACTERS", "row 2"),
    ],
)
def test_limits(save, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=message):
        read(save(CLEAN))


def test_a_workbook_that_unpacks_past_the_limit_is_not_opened(save, monkeypatch):
    buffer = io.BytesIO(SAME_TABLE["xlsx"])
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 3_000_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**21)
    monkeypatch.setattr("python_calamine.load_workbook", None)
    with pytest.raises(InputError, match="unpacks to more than the limit of 2 MB"):
        read(save(buffer.getvalue()))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234", 1234),
        ("1'234", 1234),
        ("1,23,456", 123456),
        ("0,125", 0.125),
        ("75%", 0.75),
        ("12,5 %", 0.125),
        ("1.2E+03", 1200),
        ("１２", 12),
    ],
)
def test_numbers(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["1,234", "1.234", "1,2,3", "inf", "1e999", "1_000", "about 5", ""])
def test_what_is_not_one_number(text):
    with pytest.raises(ValueError, match=r"not a number|could mean"):
        parse_number(text)


def test_a_column_settles_its_ambiguous_numbers(save):
    def numbers(cells, kind=None):
        return read(save("name;count\n" + "".join(f"A;{cell}\n" for cell in cells))).numbers("count", kind).tolist()

    assert numbers(["1.234", "2,5"]) == [1234, 2.5]
    assert numbers(["1.234", "2.5"]) == [1.234, 2.5]
    assert numbers(["1.234", "7"], "count") == [1234, 7]
    assert numbers(["1,234", "7"], "share") == [1.234, 7]
    with pytest.raises(InputError, match=r"row 3: “1\.234” in column “count” could mean 1234"):
        numbers(["7", "1.234"])


@seeded
@given(st.integers(0, 10**12), st.integers(0, 99), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouped_number_is_read_back(whole, cents, marks):
    text = f"{whole:,}".replace(",", marks[0]) + f"{marks[1]}{cents:02}"
    assert parse_number(text) == float(f"{whole}.{cents:02}")


@seeded
@given(
    st.lists(st.lists(st.text("ab é李,;\t|\"'\n{[", max_size=8).map("x{}".format), min_size=3, max_size=3), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_the_csv_module_writes_is_read_back(save, rows, separator, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([EXPECT, *rows])
    table = read(save(text.getvalue().encode(encoding)), free_text=True)
    assert table.frame.to_numpy().tolist() == rows


def test_the_further_header_rows_of_a_survey_are_left_out_and_named(save):
    further = "Start Date,Your name,Why?\nImportId: startDate,ImportId: name,ImportId: QID2\n"
    table = read(save(f"StartDate,name,Q2\n{further}2025-01-02,Ada,late\n2025-01-03,Bo,no\n2025-01-04,Cy,fine\n"))
    assert table.frame["name"].tolist() == ["Ada", "Bo", "Cy"]
    assert "Left out 2 rows" in table.notes[0]


def test_a_first_row_that_happens_to_repeat_two_headings_is_data(save):
    table = read(save("name,comment,count\nName Withheld,no comment,3\nAda,late,4\nBo,fine,5\n"))
    assert table.frame["name"].tolist() == ["Name Withheld", "Ada", "Bo"]
