import json
from collections import Counter

import pytest

from piiaudit.errors import InputError, Question
from piiaudit.studies.pii_types.labels import LabelOverride
from piiaudit.studies.pii_types.reading import load_cases, read_cases, read_changes


def write(tmp_path, content, name="cases.csv"):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return tmp_path / name


def test_a_table_keeps_its_text_and_leading_zeros(tmp_path):
    rows = 'Text;Seed;Type;Dimension\n" Ring\n0113 now";0113;Phone;noisy\nOr +44 20; \'+44 20;PHONE;\n'
    first, second = read_cases(write(tmp_path, rows)).cases
    assert first == (" Ring\n0113 now", "0113", "Phone", "noisy", ((6, 10),), "")
    assert second == ("Or +44 20", "+44 20", "Phone", "unspecified", ((3, 9),), "")


def test_a_sentence_is_not_a_total_and_accents_may_be_encoded_either_way(tmp_path):
    [case] = read_cases(write(tmp_path, "text,seed,type\nTotal: 4 for Jose\u0301,Jos\u00e9,PERSON\n")).cases
    assert case.places == ((13, 18),)


def test_a_seed_that_occurs_twice_has_both_places_but_not_those_inside_words(tmp_path):
    found = read_cases(write(tmp_path, "text,seed,type\nAnnual: Ann met Ann,Ann,PERSON\n我叫王伟。,王伟,PERSON\n"))
    assert [case.places for case in found.cases] == [((8, 11), (16, 19)), ((2, 4),)]
    assert "In 1 row (2) the seed occurs more than once" in found.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("text,seed,type\nHi Ann,Ann,P\nHi Bo,Cy,P\nHi Di,,P\n", "row 3: the seed “Cy” is not in the text.*rows: 4"),
        ("text,seed,type\nHi Ann,ann,P\n", "row 2: .*capitals differ"),
        ("text,seed,type\nHi Ann,Ann,\n", "row 2: the type is empty"),
        ("text,type\nHi Ann,P\n", "no column “seed”"),
        ("text,seed,type\n", "no rows"),
    ],
)
def test_bad_tables_say_where(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_cases(write(tmp_path, rows))


def test_each_span_is_a_case_at_its_own_place(tmp_path):
    records = [
        {"text": "😀 Ann met Ann", "spans": [{"start": 9, "end": 13, "label": "PERSON"}]},
        {"text": "Nothing", "spans": []},
    ]
    found = read_cases(write(tmp_path, "\n".join(map(json.dumps, records)), "cases.jsonl"))
    assert [(case.seed, case.places) for case in found.cases] == [("Ann", ((10, 13),))]
    assert "Left out 1 text without a span." in found.notes


def test_json_records_may_hold_the_columns_of_a_table(tmp_path):
    path = write(tmp_path, '[{"text": "Hi Ann", "seed": "Ann", "type": "PERSON"}]', "cases.json")
    assert read_cases(path).cases[0].places == ((3, 6),)


def test_presidio_researchs_file(public_data):
    records = json.loads((public_data / "presidio-research/synth_dataset_v2.json").read_text(encoding="utf-8"))
    expected = Counter((s["entity_value"], s["entity_type"]) for record in records for s in record["spans"])
    found = load_cases("presidio-research")
    assert Counter((case.seed, case.type) for case in found.cases) == expected
    assert len(found.types()) == 17


def test_label_rows_add_up_and_those_for_one_masker_come_last(tmp_path):
    rows = "masker,type,label,claimed\naws,ID,X,no\n,ID,A; B,yes\n,id,C,\n"
    assert read_changes(write(tmp_path, rows)) == [
        LabelOverride("", "ID", ("A", "B", "C"), True),
        ("aws", "ID", ("X",), False),
    ]
    with pytest.raises(InputError, match="row 2: claimed is “maybe”"):
        read_changes(write(tmp_path, "type,labels,claimed\nID,A,maybe\n"))


@pytest.mark.parametrize("header", ["Satz;Wert;Art\n", "Art;Wert;Satz\n", ""])
def test_columns_under_other_headings_or_none_are_told_by_their_content(tmp_path, header):
    rows = [["Mail an a@b.org bitte", "a@b.org", "E-MAIL"], ["Ruf 0113 4960 an", "0113 4960", "TELEFON"]]
    text = header + "\n".join(";".join(row[::-1] if header.startswith("Art") else row) for row in rows)
    assert [list(case[:3]) for case in read_cases(write(tmp_path, text)).cases] == rows


@pytest.mark.parametrize(
    ("header", "option"),
    [("sentence,paragraph,seed,type", "--text-column paragraph"), ("text,note,seed,remark", "--type-column remark")],
)
def test_a_column_in_doubt_is_asked_about(tmp_path, header, option):
    with pytest.raises(Question, match=option):
        read_cases(write(tmp_path, f"{header}\nHi Ann,Hi Ann. Bye,Ann,P\n"))
