import csv
import io
import json
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from piiaudit import limits
from piiaudit.errors import InputError, Question
from piiaudit.inputs.options import ReadingOptions
from piiaudit.studies.passages.sources import load_passages
from piiaudit.studies.pii_types.reading import read_cases

CASES = Path(__file__).parents[1] / "cases" / "annotated"
RING = "Ring Tavia Morrick today."


def persons(source):
    return [(each.text, [each.text[m.start : m.end] for m in each.mentions]) for each in source.passages]


def names(source):
    return [name for _, found in persons(source) for name in found]


@pytest.fixture
def save(tmp_path):
    def save(content, name="upload.txt", encoding="utf-8"):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    return lambda content, name="upload.txt", **choices: load_passages(
        str(save(content, name)), choices=ReadingOptions(**choices)
    )


@pytest.mark.parametrize(
    ("file", "text", "expected", "note"),
    [
        ("numbered-one-tag.tsv", "Gestern kam Tavia Morrick an.", ["Tavia Morrick", "Dastan Orle"], "persons: OTH (1)"),
        ("numbered-trailing-columns.iob2", "Gestern kam Tavia Morrick an.", ["Tavia Morrick"], ""),
        ("doccano-utf16.jsonl", "🙏🙏 thanks to Tavia Morrick for the quick refund", ["Tavia Morrick"], "UTF-16"),
        ("prodigy-reject.jsonl", RING, ["Tavia Morrick"], "2 records rejected or ignored in Prodigy: line 2, line 3"),
        ("role-labels.jsonl", "Dr Orrin Velde saw", ["Orrin Velde", "Tavia Morrick", "Dastan Orle"], ""),
        ("numbered-labels.jsonl", "Please send the forms to Sarah Johnson", ["Sarah Johnson"], ""),
        ("double-space.jsonl", "We gave Orrin  Velde the key.", ["Orrin  Velde"], ""),
        ("label-studio.json", RING, ["Tavia Morrick"], ""),
        ("tokens-ner-tags.jsonl", "Ring Tavia Morrick today", ["Tavia Morrick"], ""),
        ("tab-layout.json", RING, ["Tavia Morrick"], ""),
    ],
)
def test_the_sample_files_as_passages_and_as_cases(file, text, expected, note):
    source, cases = load_passages(str(CASES / file)), read_cases(CASES / file)
    assert source.passages[0].text.startswith(text)
    assert names(source) == expected
    assert note in " ".join(source.notes) if note else not source.notes
    assert cases.cases[0].text == source.passages[0].text
    assert " ".join(case.seed for case in cases.cases if case.type != "OTH") == " ".join(expected)


SENTENCES = [
    [("Grüße", "O"), ("an", "O"), ("Tavia", "B-PER"), ("Möller", "I-PER"), (",", "O"), ("Köln", "B-LOC")],
    [("1980", "O"), ("sagte", "O"), ("Orle", "B-PER"), ('"', "O"), ("ja", "O"), ("#", "O")],
]
READ = [("Grüße an Tavia Möller, Köln", ["Tavia Möller"]), ('1980 sagte Orle " ja #', ["Orle"])]


def token_rows(row, between=([],)):
    return [
        cells
        for s, sentence in enumerate(SENTENCES, 1)
        for cells in (*(row(s, n, word, tag) for n, (word, tag) in enumerate(sentence, 1)), *between)
    ]


def joined(rows, separator="\t"):
    return "\n".join(separator.join(map(str, row)) for row in rows)


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue()


NUMBERED = token_rows(lambda s, n, word, tag: [n, word, tag])
TOKEN_FILES = {
    "spaces": joined(NUMBERED, "  "),
    "trailing tabs": joined(token_rows(lambda s, n, word, tag: [n, word, tag, "", ""])),
    "title and header": "Our corpus\n\nNo\tToken\tNE\n" + joined(NUMBERED),
    "empty rows": "\n\n" + joined(token_rows(lambda s, n, word, tag: [n, word, tag], [["", "", ""], []])),
    "lower-case tags": joined(token_rows(lambda s, n, word, tag: [word, tag.lower()])),
    "tag first": joined(token_rows(lambda s, n, word, tag: [tag, word])),
    "no prefixes": joined(token_rows(lambda s, n, word, tag: [word, tag[2:] or tag])),
    "offsets first": joined(token_rows(lambda s, n, word, tag: [f"{s}-{n}", f"{n}0-{n}5", word, tag])),
    "a document's name first": joined(token_rows(lambda s, n, word, tag: ["news", n, word, "NN", tag, "0.9"])),
    "phrase tags": joined(token_rows(lambda s, n, word, tag: [word, "NN", "I-NP" if n > 1 else "B-NP", tag]), " "),
    "nested tags": joined(token_rows(lambda s, n, word, tag: [n, word, tag, "B-PER" if word == "Möller" else "O"])),
    "tags twice": joined(token_rows(lambda s, n, word, tag: [word, tag, tag])),
    "no empty lines": joined(token_rows(lambda s, n, word, tag: [n, word, tag], ())),
    "a stray empty line": joined([NUMBERED[0], [], *NUMBERED[1:]]),
    "a broken number": joined([["n/a", *NUMBERED[0][1:]], *NUMBERED[1:]]),
    "sentence ids last": as_csv([["Word", "Tag", "Sentence"], *token_rows(lambda s, n, *cells: [*cells, s], ())]),
    "spaces after semicolons": joined(NUMBERED, "; "),
    "spaces in one line": joined(NUMBERED).replace("3\tOrle\t", "3 Orle "),
    "headed, no prefixes": "Token\tEntity\n" + joined(token_rows(lambda s, n, word, tag: [word, tag[2:] or tag])),
    "annotators last": joined(token_rows(lambda s, n, word, tag: [n, word, tag, {3: "m_lee", 4: "jo"}.get(n, "-")])),
    "commas": as_csv(NUMBERED),
    "semicolons, all quoted": as_csv(NUMBERED, delimiter=";", quoting=csv.QUOTE_ALL),
    "tabs by a spreadsheet": as_csv(NUMBERED, delimiter="\t"),
    "sentence ids": as_csv([["sentence_id", "words", "labels"], *token_rows(lambda s, n, *cells: [s, *cells], ())]),
    "a sentence's first row": as_csv(
        [["Sentence #", "Word", "Tag"], *token_rows(lambda s, n, *cells: [f"Sentence: {s}" * (n == 1), *cells], ())]
    ),
}


@pytest.mark.parametrize("layout", TOKEN_FILES)
def test_token_files_in_every_layout(read, layout):
    assert persons(read(TOKEN_FILES[layout])) == READ


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_token_file_from_windows(save, encoding):
    assert persons(load_passages(str(save(joined(NUMBERED).replace("\n", "\r\n"), encoding=encoding)))) == READ


def test_a_token_file_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["No", "Word", "Tag"], *NUMBERED]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert persons(load_passages(str(tmp_path / "a.xlsx"))) == READ


def test_what_is_not_read_of_a_token_file_is_named(read):
    assert "line 1 “Our corpus”" in read(TOKEN_FILES["title and header"]).notes[0]
    assert "Column 4, with 1 span inside" in read(TOKEN_FILES["nested tags"]).notes[0]


def test_tokens_keep_their_spaces_and_get_none_in_chinese(read):
    assert persons(read("Ask\tO\nAda King\tB-PER\nnow\tO\n")) == [("Ask Ada King now", ["Ada King"])]
    assert persons(read("Ask O\nAda King B-PER\nnow O\n")) == [("Ask Ada King now", ["Ada King"])]
    assert persons(read("我 O\n叫 O\n王 B-PER\n小 M-PER\n伟 E-PER\n。 O\n")) == [("我叫王小伟。", ["王小伟"])]


def test_tag_columns_that_disagree_are_asked_about(read):
    text = "Ada B-PER B-PER\nmet O O\nBo B-PER O\nin O O\nYork B-LOC B-PER\n"
    with pytest.raises(Question, match=r"(?s)Column 2.*“Bo”.*Column 3.*“York”"):
        read(text)
    assert names(read(text, tag_column="2")) == ["Ada", "Bo"]
    assert names(read(text, tag_column="3")) == ["Ada", "York"]
    with pytest.raises(InputError, match=r"no tags in column 1. Choose one of 2, 3"):
        read(text, tag_column="1")


def test_another_column_of_tokens_can_be_chosen(read):
    assert persons(read("ask Asked O\nada Ada B-PER\n", text_column="2")) == [("Asked Ada", ["Ada"])]


def result(start, end, label, text=RING):
    return {"type": "labels", "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]}}


def test_label_studios_full_export(read):
    choice = {"type": "choices", "value": {"choices": ["Urgent"]}}
    relation = {"type": "relation", "from_id": "a", "to_id": "b", "labels": []}
    remark = {"type": "textarea", "value": {"start": 5, "end": 18, "text": ["the caller"]}}
    tasks = [
        {
            "data": {"channel": "a long telephone line", "body": RING},
            "annotations": [
                {"was_cancelled": False, "result": [result(0, 4, "PER")]},
                {"ground_truth": True, "result": [choice, result(5, 18, "PER"), relation, remark]},
            ],
        },
        {"data": {"body": "Skipped Bo"}, "annotations": [{"was_cancelled": True, "result": []}]},
        {"data": {"body": RING + "!"}, "annotations": [], "predictions": [{"result": [result(5, 18, "PER")]}]},
        {"data": {"body": "Nobody."}, "annotations": [{"result": [{"value": {"start": 0, "end": 6, "labels": []}}]}]},
    ]
    source = read(json.dumps(tasks), "project-1.json")
    assert persons(source) == [(RING, ["Tavia Morrick"]), ("Nobody.", [])]
    assert source.notes == (
        "Left out 2 records skipped or not yet annotated: record 2, record 3.",
        "Left out 1 span without a label.",
    )


SHORT_EXPORT = [
    {"id": 1, "note": RING, "ner": [result(5, 10, "PER")["value"]], "annotator": 1, "annotation_id": 1},
    {"id": 1, "note": RING, "ner": [result(a, b, "PER")["value"] for a, b in ((5, 18), (0, 4))], "annotation_id": 2},
    {"id": 2, "note": "Nobody.", "annotator": 1, "annotation_id": 3, "created_at": "2024-01-02T10:00:00.000000Z"},
    {"id": 3, "note": "Not yet, Bo."},
]


def test_label_studios_short_export_as_json_and_as_csv(read):
    keys = ["id", "note", "ner", "annotation_id"]
    rows = [[json.dumps(v) if isinstance(v := each.get(key, ""), list) else v for key in keys] for each in SHORT_EXPORT]
    for source in (read(json.dumps(SHORT_EXPORT)), read(as_csv([keys, *rows]), "a.csv")):
        assert persons(source) == [(RING, ["Ring", "Tavia"]), ("Nobody.", [])]
        assert "not yet annotated" in source.notes[0]
        assert "put together for 1 text" in source.notes[1]


def test_two_fields_that_could_be_the_text_are_asked_about(read):
    record = {"question": "Who is Ada?", "reply": "I know Bob.", "label": [[7, 10, "PER"]]}
    with pytest.raises(Question, match="Which field"):
        read([record])
    assert names(read([record], text_column="reply")) == ["Bob"]


def test_annotators_who_agree_make_one_case(save):
    mention = {"entity_type": "PERSON", "start_offset": 5, "end_offset": 18, "span_text": "Tavia Morrick"}
    date = {"entity_type": "DATETIME", "start_offset": 19, "end_offset": 24, "span_text": "today"}
    annotations = {"annotator1": {"entity_mentions": [mention]}, "annotator7": {"entity_mentions": [mention, date]}}
    cases = read_cases(save([{"doc_id": "1", "text": RING, "annotations": annotations}])).cases
    assert [case.seed for case in cases] == ["Tavia Morrick", "today"]


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "data": RING, "label": [[5.0, 18.0, "PER"]]},
        {"text": RING, "label": [], "entities": [{"id": 3, "label": "PER", "start_offset": 5, "end_offset": 18}]},
        {"text": RING, "annotations": [{"label": "PER", "start_offset": 5, "end_offset": 18, "user": 1}]},
        {
            "text": RING,
            "tokens": [{"text": "Ring", "start": 0, "end": 4}],
            "spans": [[5, 18, "PER"]],
            "answer": "accept",
        },
        {
            "full_text": RING,
            "tokens": ["Ring", "Tavia", "Morrick", "today", "."],
            "labels": ["O", "B-NAME", "I-NAME", "O", "O"],
        },
        {"classes": ["PER"], "annotations": [[RING, {"entities": [[5, 18, "PER"]]}]]},
        {"generated_text": RING, "pii_spans": json.dumps([{"start": 5, "end": 18, "label": "name"}])},
    ],
    ids=[
        "doccano 1.3",
        "doccano's relations",
        "doccano 1.0",
        "Prodigy",
        "tokens of a text",
        "wrapped pairs",
        "a string of spans",
    ],
)
def test_other_exports(read, record):
    assert persons(read([record])) == [(RING, ["Tavia Morrick"])]


def test_numbered_tags_are_asked_about(read):
    records = [{"tokens": ["Ring", "Tavia", "Morrick", "Ltd"], "ner_tags": [0, 3, 4, 1]}]
    with pytest.raises(Question, match="3 on “Tavia”"):
        read(records)
    assert names(read(records, tag_names="O, B-ORG, I-ORG, B-PER, I-PER")) == ["Tavia Morrick"]
    with pytest.raises(InputError, match="line 1: 1 tag for 2 tokens"):
        read([{"tokens": ["a", "b"], "ner_tags": ["O"]}])


def marked(text, name, count=len, /, **more):
    """The span as a tool would give it that measures text with `count`."""
    start = count(text[: text.index(name)])
    return {"text": text, "spans": [{"start": start, "end": start + count(name), "label": "PER", **more}]}


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize("quote", [{}, {"text": "Tavia Morrick"}])
@pytest.mark.parametrize(
    ("text", "count", "note"),
    [
        ("🙏 hi\r\nTavia Morrick here", len, None),
        ("🙏 thanks Tavia Morrick", utf16, "UTF-16"),
        ("Hi\r\n\r\nTavia Morrick here", lambda text: len(text.replace("\r", "")), "Windows line end as one"),
        ("Hi\n\nTavia Morrick here", lambda text: len(text) + text.count("\n"), "line end as two"),
        ("🙏🙏🙏\r\nTavia Morrick here", lambda text: utf16(text.replace("\r", "")), "(UTF-16) and a Windows"),
    ],
)
def test_offsets_are_corrected_where_one_counting_explains_them(read, text, count, note, quote):
    source = read([marked(RING, "Tavia Morrick"), marked(text, "Tavia Morrick", count, **quote)])
    assert names(source) == ["Tavia Morrick"] * 2
    assert note in source.notes[0] if note else not source.notes


@pytest.mark.parametrize(
    "records",
    [
        [marked("Grüße an Tavia Morrick heute", "Tavia Morrick", lambda text: len(text) + 3)],
        [marked("🙏 thanks Tavia Morrick again", "Tavia Morrick", utf16), marked(RING, "via Morr")],
        [marked(f"{n} {RING}", "Tavia Morrick") for n in range(50)]
        + [marked("🙏 thanks Tavia Morrick again", "Tavia Morrick", count) for count in (utf16, len)],
    ],
    ids=["no known unit", "UTF-16 explains only some", "two countings in one file"],
)
def test_cuts_that_nothing_explains_are_refused(read, records):
    with pytest.raises(InputError, match=r"cut through words.*Neither UTF-16 nor line ends"):
        read(records)
    assert len(names(read(records, offsets="codepoints"))) == len({record["text"] for record in records})


def utf8(text):
    return len(text.encode("utf-8"))


@pytest.mark.parametrize("is_quoted", [False, True])
@pytest.mark.parametrize(
    ("text", "name", "count", "counting"),
    [
        ("Grüße an Zoë Muñoz heute und morgen", "Zoë Muñoz", utf8, "bytes"),
        ("谢谢王伟的帮助", "王伟", utf8, "bytes"),
        ("🙏 thanks Tavia Morrick again", "Tavia Morrick", utf8, "bytes"),
        (
            "Grüße für\r\n\r\nTavia Morrick heute",
            "Tavia Morrick",
            lambda text: utf8(text.replace("\r", "")),
            "bytes+lf",
        ),
        (
            "Grüße für\n\nTavia Morrick heute",
            "Tavia Morrick",
            lambda text: utf8(text.replace("\n", "\r\n")),
            "bytes+crlf",
        ),
    ],
)
def test_offsets_in_bytes_are_found_and_can_be_set(read, text, name, count, counting, is_quoted):
    quote = {"text": name} if is_quoted else {}
    records = [marked(RING, "Tavia Morrick"), marked(text, name, count, **quote)]
    for source in (read(records), read(records, offsets=counting)):
        assert names(source) == ["Tavia Morrick", name]
        (note,) = source.notes
        assert "count UTF-8 bytes" in note
        assert [control.selected for control in source.how_read.controls if control.field == "offsets"] == [counting]


def test_bytes_are_among_the_answers_where_several_units_fit(read):
    records = [marked("🙏谢谢王伟的帮助，我们下个星期一再联系你", "王伟", utf8)]
    with pytest.raises(Question, match=r"(?s)several ways.*“王伟”, counting UTF-8 bytes.*--offsets bytes"):
        read(records)
    assert names(read(records, offsets="bytes")) == ["王伟"]


def test_line_ends_that_leave_bytes_in_doubt_are_asked_about(read):
    records = [marked("谢谢\r\n\r\n\r\n的王伟的帮助", "王伟", utf8)]
    with pytest.raises(Question, match=r"(?s)two ways.*“王伟”.*“伟的”.*--offsets bytes\+lf"):
        read(records)


def test_a_file_that_fits_as_characters_and_as_bytes_is_asked_about(read):
    records = [marked("谢谢王伟的帮助，我们下个星期一再联系你", "王伟", utf8)]
    with pytest.raises(Question, match=r"(?s)“助，我们下个”.*--offsets codepoints.*“王伟”.*--offsets bytes"):
        read(records)
    assert names(read(records, offsets="bytes")) == ["王伟"]
    assert names(read(records, offsets="codepoints")) == ["助，我们下个"]


def test_a_few_sloppy_spans_are_listed_and_do_not_hide_utf16(read):
    records = [marked(f"🙏 {n} {RING}", "Tavia Morrick", utf16) for n in range(30)] + [marked(RING, "Tavia Morric")]
    source = read(records)
    assert Counter(names(source)) == {"Tavia Morrick": 30, "Tavia Morric": 1}
    assert "“Tavia Morric” in line 31" in source.notes[1]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Tavia's car", "Tavia"),
        ("Tavias Auto", "Tavia"),
        ("我叫王伟。\n你好", "王伟"),
        ("你好\n我叫王伟。再见", "王伟"),
        ("김민수가 왔다", "김민수"),
        ("ถามสมชายก่อน", "สมชาย"),
        ("@helloTavia99", "Tavia"),
    ],
)
def test_a_name_need_not_stand_between_spaces(read, text, name):
    source = read([marked(text, name)])
    assert (names(source), source.notes) == ([name], ())


def test_an_emoji_in_a_script_without_spaces_is_asked_about(read):
    records = [marked("🙏谢谢王伟的帮助", "王伟", utf16)]
    with pytest.raises(Question, match=r"(?s)“伟的”.*“王伟”"):
        read(records)
    assert names(read(records, offsets="utf16")) == ["王伟"]
    assert names(read([*records, marked("🙏 thanks Tavia", "Tavia", utf16)])) == ["王伟", "Tavia"]


def test_a_quote_that_differs_is_refused_and_one_with_a_spelt_line_end_is_not(read):
    with pytest.raises(InputError, match="line 1: the span from 5 to 18 holds “Tavia Morrick”, not “Dastan Orle”"):
        read([marked(RING, "Tavia Morrick", span_text="Dastan Orle")])
    assert names(read([{"text": "Ada\nKing", "spans": [{"start": 0, "end": 8, "label": "PER", "text": "Ada\\nKing"}]}]))


def test_labels_can_be_added(read):
    records = [{"text": "Ada told Bo in York.", "spans": [[0, 3, "PER"], [9, 11, "Witness"], [15, 19, "LOC"]]}]
    assert read(records).notes == ("Labels not taken for persons: Witness (1), LOC (1).",)
    source = read(records, person_labels=("WITNESS",))
    assert names(source) == ["Ada", "Bo"]
    assert source.notes == ("Taken for persons by your choice: Witness.", "Labels not taken for persons: LOC (1).")
    with pytest.raises(InputError, match=r"no label “Judge”. Its labels are: LOC, PER, Witness"):
        read(records, person_labels=("Judge",))


def test_a_long_document_is_split_between_spans(read):
    lines = [f"{number:05} was signed by Ada\n" for number in range(2000)]
    text = "".join(lines)
    spans = [[start + 20, start + 23, "PER"] for start in range(0, len(text), len(lines[0]))]
    source = read([{"text": text, "spans": spans}])
    assert "".join(passage.text for passage in source.passages) == text
    assert (names(source), len(source.passages)) == (["Ada"] * 2000, 3)
    assert {passage.document for passage in source.passages} == {0}


def test_limits(read):
    with pytest.raises(InputError, match="over the limit of 20,000 characters"):
        read([marked("Ada " + "x" * limits.TEXT_CHARACTERS, "Ada")])
    with pytest.raises(InputError, match="over the limit of 1,000,000 rows"):
        read("a O\n" * (2 * limits.ROWS + 3))


def tagged_in(path, word, tag):
    """Each entity's tokens and label, by the plain rule of IOB2."""
    found = []
    for line in path.read_text(encoding="utf-8").split("\n"):
        cells = line.split("\t")
        if len(cells) > tag and (word == 0 or cells[0].isdigit()) and cells[tag][:2] in ("B-", "I-"):
            if cells[tag].startswith("B-"):
                found.append(["", cells[tag][2:]])
            found[-1][0] += cells[word].replace("\ufeff", "")
    return [tuple(each) for each in found]


@pytest.mark.parametrize(
    ("file", "published"), [("germeval/NER-de-dev.tsv", 711), ("universal-ner/en_pud-ud-test.iob2", 414)]
)
def test_public_token_files_are_read_as_published(public_data, file, published):
    expected = tagged_in(public_data / file, 1, 2)
    found = [name.replace(" ", "") for name in names(load_passages(str(public_data / file)))]
    assert found == [words for words, label in expected if label == "PER"]
    assert len(found) == published
    assert [(case.seed.replace(" ", ""), case.type) for case in read_cases(public_data / file).cases] == expected


def test_universal_ner_keeps_its_own_wording(public_data):
    path = public_data / "universal-ner" / "en_pud-ud-test.iob2"
    lines = path.read_text(encoding="utf-8").splitlines()
    text = " ".join(passage.text for passage in load_passages(str(path)).passages)
    assert text == " ".join(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))


@pytest.mark.parametrize("file", ["emerging.dev.conll", "emerging.test.annotated", "wnut17train.conll"])
def test_wnut_gives_every_entity(public_data, file):
    path = public_data / "wnut17" / file
    assert [(case.seed.replace(" ", ""), case.type) for case in read_cases(path).cases] == tagged_in(path, 0, 1)
