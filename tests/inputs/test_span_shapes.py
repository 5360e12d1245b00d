"""Spans that only their shape shows: one span a row, and lists under a key of any name."""

import json
from pathlib import Path

import openpyxl
import pytest

from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.reader import read_messages
from piiaudit.inputs.messages.record import Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.studies.passages.sources import load_passages
from piiaudit.studies.pii_types.reading import read_cases

CASES = Path(__file__).parents[1] / "cases" / "annotated"
TEXT = "Ask Ada King or Bo Li today."
ADA = {"start": 4, "end": 12, "label": "PERSON"}
BO = {"start": 16, "end": 21, "label": "PERSON"}


def as_lines(*records):
    return "\n".join(map(json.dumps, records))


@pytest.fixture
def save(tmp_path):
    def save(text, name="a.jsonl"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def seeds(path, **choices):
    return [case.seed for case in read_cases(path, ReadingOptions(**choices)).cases]


@pytest.mark.parametrize("file", ["one-span-a-row.jsonl", "spans-under-other-key.jsonl"])
def test_the_samples_are_cases_passages_and_messages(file):
    assert seeds(CASES / file) == ["Tavia Morrick", "Oluwaseun Adebayo", "Ngoc Pham"]
    assert [len(passage.mentions) for passage in load_passages(str(CASES / file)).passages] == [1, 1, 1]
    assert read_messages([Upload(file, (CASES / file).read_bytes())], ReadingOptions()).spans[2] == [(13, 22, "PERSON")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"text,start,end,label\n{TEXT},4,12,PER\nNobody.,,,\n{TEXT},16.0,21.0,PER\n{TEXT},4,12,PER"),
        ("a.csv", f"Report\n\nType;Start char;End char;Wording\nPER;4;12;{TEXT}\nPER;16;21;{TEXT}"),
        ("a.tsv", f"sentence\ttext\tbegin\tend\ttag\n{TEXT}\tAda King\t4\t12\tPER\n{TEXT}\tBo Li\t16\t21\tPER"),
        ("a.json", json.dumps({"rows": [{"text": TEXT} | ADA, {"text": TEXT} | BO]})),
        ("a.json", json.dumps({"rows": [{"text": TEXT, "truth": [ADA, BO]}]})),
        ("a.jsonl", as_lines({"text": "Nobody.", "pii": []}, {"text": TEXT, "pii": [[4, 12, "PER"], [16, 21, "PER"]]})),
        ("a.jsonl", as_lines({"text": TEXT, "marks": [ADA | {"start": "4", "end": "12"}, BO]})),
        ("a.jsonl", as_lines({"body": TEXT, "marks": json.dumps([ADA, BO])})),
        ("a.csv", f'text,gold\n{TEXT},"[[4, 12, ""PER""], [16, 21, ""PER""]]"'),
    ],
)
def test_two_spans_of_one_text_in_many_layouts(save, name, content):
    path = save(content, name)
    assert seeds(path) == ["Ada King", "Bo Li"]
    (passage,) = (passage for passage in load_passages(str(path)).passages if passage.mentions)
    assert (passage.text, len(passage.mentions)) == (TEXT, 2)


def test_rows_of_spans_take_the_options_of_any_table(tmp_path):
    book = openpyxl.Workbook()
    for row in (["text", "start", "end", "label", "by"], [TEXT, 4, 12, "PER", "a"], [TEXT, 16, 21, "PER", "b"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert seeds(tmp_path / "a.xlsx", where=("by=b",)) == ["Bo Li"]


def test_a_label_under_an_unknown_heading_is_asked_about(save):
    path = save(f"text,start,end,kind,by\n{TEXT},4,12,PER,sam", "a.csv")
    with pytest.raises(Question) as asked:
        seeds(path)
    assert [choice.option for choice in asked.value.choices] == ["--tag-column kind", "--tag-column by"]
    assert read_cases(path, ReadingOptions(tag_column="kind")).cases[0].type == "PER"


def test_a_row_whose_span_is_faulty_is_named(save):
    with pytest.raises(InputError, match="row 4: a span needs a whole-number start"):
        seeds(save(f"text,start,end,label\n{TEXT},4,12,PER\n{TEXT},16,21,PER\n{TEXT},4,,PER", "a.csv"))


def test_a_table_of_seeds_keeps_its_dimension_beside_offsets(save):
    path = save(as_lines({"text": TEXT, "seed": "Ada King", "dimension": "basic"} | ADA))
    assert read_cases(path).cases[0].dimension == "basic"


@pytest.mark.parametrize(("right", "guessed"), [("gold", "predicted"), ("true_spans", "model_spans")])
def test_two_lists_of_spans_are_asked_about_and_never_mixed(save, right, guessed):
    path = save(as_lines({"text": TEXT, right: [ADA], guessed: [ADA]}, {"text": f"{TEXT}!", right: [], guessed: [BO]}))
    with pytest.raises(Question, match="Which field holds the right spans") as asked:
        seeds(path)
    assert seeds(path, **asked.value.choices[0].columns) == ["Ada King"]
    with pytest.raises(InputError, match="no spans under “other”"):
        seeds(path, tag_column="other")


def test_a_usual_key_is_read_and_the_other_is_named(save):
    cases = read_cases(save(as_lines({"text": TEXT, "predicted": [BO], "spans": [ADA]})))
    assert [case.seed for case in cases.cases] == ["Ada King"]
    assert "The spans under “predicted” were not read." in cases.notes


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "start": 0, "end": 3, "type": "speech"},
        {"text": TEXT, "start": 1500, "end": 4200, "label": "person"},
        {"text": TEXT, "segments": [{"start": 0, "end": 3, "type": "speech"}]},
    ],
)
def test_the_times_of_a_transcript_are_no_spans(record):
    messages = read_messages([Upload("a.jsonl", as_lines(record, record).encode())], ReadingOptions())
    assert messages.texts[0] == TEXT
    assert not messages.spans


def test_the_header_can_still_be_corrected_after_a_faulty_span(save):
    with pytest.raises(InputError, match="does not fit") as refused:
        seeds(save(f'text,spans\n{TEXT},"[[4, 99, ""PER""]]"', "a.csv"))
    assert {"encoding", "header_row", "where"} <= {control.field for control in refused.value.reading.controls}
