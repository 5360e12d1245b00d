"""What every kind of input shares: the header finder, the options, the choice of rows and the reading."""

import openpyxl
import pytest

from piiaudit.corpus.name_files import read_rows
from piiaudit.corpus.templates import TEMPLATE_FILES, read_templates
from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.export_kind import MESSAGE_FILES
from piiaudit.inputs.names.layout import NAME_FILES
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import understood_before
from piiaudit.inputs.table_reader import read_table
from piiaudit.maskers.recorded.precomputed_results import RESULT_FILES
from piiaudit.studies.pii_types.columns import CASE_FILES, LABEL_MAP_FILES
from piiaudit.studies.pii_types.reading import read_cases

LATE = "My parcel is late again."
REFUND = "Please send Calla the refund soon."
ASKED = "asked"


@pytest.fixture
def save(tmp_path):
    def write(content, encoding="utf-8"):
        """A bar ends a line."""
        (tmp_path / "a.csv").write_text(content.replace("|", "\n"), encoding=encoding)
        return tmp_path / "a.csv"

    return write


@pytest.mark.parametrize(
    ("kind", "content", "header_row"),
    [
        (MESSAGE_FILES, f"Timestamp,Requester,Please describe your problem in detail|2026-03-01 09:12,Odile,{LATE}", 1),
        (MESSAGE_FILES, f"Export of 3 May||lfd,wortlaut|1,{LATE}|2,{REFUND}", 3),
        (MESSAGE_FILES, f"2026-03-01,Thanks Odile|2026-03-02,{LATE}", 0),
        (MESSAGE_FILES, f"customer,Hi Odile|agent,{LATE}|agent,{REFUND}", 0),
        (MESSAGE_FILES, f"{LATE}|question|{REFUND}", 0),
        (MESSAGE_FILES, f"Requester,Please describe your problem in detail|Odile,{LATE}", ASKED),
        (MESSAGE_FILES, f"Odile,thanks Nerys|Calla,{LATE}", ASKED),
        (MESSAGE_FILES, f"1,agent,pending,{LATE}|2,Nerys,2026-03-02,{REFUND}", 0),
        (NAME_FILES, "Wer,Wann|Adaeze,3 May 2026|Weimin,4 May 2026", 1),
        (NAME_FILES, "Employee,Sex,2020|Adaeze,F,900|Weimin,M,700", 1),
        (NAME_FILES, "Employee,2020|Adaeze,900|Weimin,700", 1),
        (NAME_FILES, "Adaeze,2020|Weimin,700", ASKED),
        (NAME_FILES, "Maria,34,Manager|Weimin,51,Clerk", 0),
        (NAME_FILES, "Maria,Manager|Weimin,Clerk", ASKED),
        (NAME_FILES, "Maria,unknown|Weimin,34|Kofi,51", ASKED),
        (NAME_FILES, "Tavia Garcia,pending|Weimin Zhou,2026-03-02", ASKED),
        (TEMPLATE_FILES, "key,wording|a,Call {name}", 1),
        (TEMPLATE_FILES, "message,Call {name}|mail,Dear {name}", 0),
        (TEMPLATE_FILES, "1,This one has no slot|2,Call {name}", 0),
        (CASE_FILES, "Satz,Wert,Art|Ruf bitte Odile heute an,Odile,PERSON", 1),
        (CASE_FILES, "Ruf Odile an,Odile,PERSON|Frag Calla heute,Calla,PERSON", 0),
    ],
)
def test_the_header_is_found_or_asked_about(save, kind, content, header_row):
    if header_row != ASKED:
        assert read_table(save(content), kind).header_row == header_row
        return
    with pytest.raises(Question) as asked:
        read_table(path := save(content), kind)
    answers = [ReadingOptions(**choice.columns) for choice in asked.value.choices]
    lines = content.count("|") + 1
    assert sorted(len(read_table(path, kind, answer).frame) for answer in answers) == [lines - 1, lines]


@pytest.mark.parametrize(
    ("content", "header_row"), [("Person|Okafor|Smith|Garcia", 1), ("Tavia Garcia,pending|Weimin Zhou,2026-03-02", 0)]
)
def test_the_likelier_answer_about_the_header_comes_first(save, content, header_row):
    with pytest.raises(Question) as asked:
        read_table(save(content), NAME_FILES)
    assert asked.value.choices[0].columns["header_row"] == header_row


TABLES = [
    (NAME_FILES, ["name"], ["Zoë"]),
    (TEMPLATE_FILES, ["template"], ["Zoë rang {name}"]),
    (MESSAGE_FILES, ["text"], ["Zoë rang about the parcel"]),
    (CASE_FILES, ["text", "seed", "type"], ["Zoë rang twice", "Zoë", "PERSON"]),
    (LABEL_MAP_FILES, ["type", "labels"], ["Zoë", "PER"]),
    (RESULT_FILES, ["id", "redacted"], ["Zoë", "<PERSON>"]),
]


@pytest.mark.parametrize(("kind", "header", "row"), TABLES, ids=[kind.name for kind, *_ in TABLES])
def test_every_kind_takes_a_sheet_a_header_row_an_encoding_and_conditions(tmp_path, save, kind, header, row):
    rows = [[*header, "old"], [*header, "site"], [*row, "York"], [*row, "Leeds"]]
    book = openpyxl.Workbook()
    second = book.create_sheet("Second")
    for cells in rows:
        second.append(cells)
    for cells in [*rows, *rows]:
        book.active.append([*cells[:-1], "other"])
    book.save(tmp_path / "a.xlsx")
    text = save("|".join(map(",".join, rows)), "cp850")
    for path, choice in ((tmp_path / "a.xlsx", {"sheet": "Second"}), (text, {"encoding": "cp850"})):
        table = read_table(path, kind, ReadingOptions(header_row=2, where="site=Leeds", **choice))
        assert table.frame.to_numpy().tolist() == [[*row, "Leeds"]]
        assert (table.reading.rows, table.reading.left_out, table.reading.header_row) == (1, 2, 2)


MEASURES = "name,Measure,a=b|Ada,Count,1|Ada,Rank,2|Tom,count,2|Eve,,3"


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (["measure = COUNT"], [2, 4]),
        (["Measure=Count", "Measure=Rank"], [2, 3, 4]),
        (["Measure=Count", "name=Tom"], [4]),
        (["Measure="], [5]),
        (["a=b=2"], [3, 4]),
    ],
)
def test_conditions_on_one_column_are_alternatives_and_on_several_must_all_hold(save, where, rows):
    assert read_table(save(MEASURES), NAME_FILES, ReadingOptions(where=where)).frame.index.tolist() == rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "Measure=Total"}, "no row in which “Measure” is “Total”. Its values are “Count”, “Rank”"),
        ({"where": "Year=2020"}, "no column “Year”. Its columns are “name”, “Measure”"),
        ({"where": "Count"}, "COLUMN=VALUE"),
        ({"where": ["Measure=Rank", "name=Tom"]}, "“Measure” is “Rank” and “name” is “Tom”"),
        ({"sheet": "Staff"}, "not a workbook"),
        ({"header_row": 9}, "row 9: the row is empty"),
        ({"seed_column": "x"}, r"\(--seed-column\) does not apply to a file of names"),
    ],
)
def test_an_option_that_cannot_be_followed_is_refused(save, options, message):
    with pytest.raises(InputError, match=message):
        read_rows(save(MEASURES), ReadingOptions(**options))


def test_options_are_refused_for_templates_that_are_lines_too(save):
    with pytest.raises(InputError, match=r"sections \(--sections\) does not apply to a file of templates"):
        read_templates(save("Call {name}"), ReadingOptions(sections=True))
    with pytest.raises(InputError, match="read as whole lines, so it has no sheet"):
        read_templates(save("Call {name}"), ReadingOptions(sheet="Chats"))


def test_conditions_survive_as_a_query():
    options = ReadingOptions(where=("Measure=Count", "Year=2020 & after"))
    assert ReadingOptions.of_query(options.query()[1:], "") == options


def test_an_error_carries_what_was_understood_and_what_can_be_corrected(save):
    with pytest.raises(InputError, match="is not in the text") as refused:
        read_cases(save("Cases|text,seed,type,other|Call Odile,Calla,PERSON,Odile"))
    reading = understood_before(refused.value)
    assert (reading.kind, reading.header_row, reading.having("seed")) == ("cases", 2, ["seed"])
    assert reading.first_rows[:2] == ((1, ("Cases",)), (2, ("text", "seed", "type", "other")))
    selected = {control.field: control.selected for control in reading.controls}
    assert selected.items() >= {"encoding": "utf-8", "header_row": "2", "seed_column": "seed"}.items()
    assert "Odile" not in reading.model_dump_json()


def test_a_file_that_cannot_be_decoded_offers_the_other_encodings(save):
    with pytest.raises(InputError, match="is not UTF-8") as refused:
        read_rows(save("Zoë", "cp1252"), ReadingOptions(encoding="utf-8"))
    (control,) = understood_before(refused.value).controls
    assert (control.field, "cp1252" in control.options) == ("encoding", True)
