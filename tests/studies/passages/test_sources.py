import json

import pytest

from piiaudit.errors import InputError
from piiaudit.inputs.options import ReadingOptions
from piiaudit.studies.passages.slots import parse_slots
from piiaudit.studies.passages.sources import load_passages


@pytest.fixture
def read(tmp_path):
    def read(text, name="upload.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return load_passages(str(tmp_path / name))

    return read


def names(passage):
    return [passage.text[mention.start : mention.end] for mention in passage.mentions]


def conll(tagged):
    return "\n".join(token.replace("/", " ") for token in tagged.split(" ")) + "\n"


def test_built_in_passages_are_many_distinct_and_each_names_several_people():
    source = load_passages("policy")
    assert len({passage.frame for passage in source.passages}) == len(source.passages) >= 60
    assert all(passage.persons >= 2 for passage in source.passages)
    assert not any("{" in part or "}" in part for passage in source.passages for part in passage.frame)


def test_adjacent_slots_are_one_entity(read):
    (passage,) = read("By {first7} {last7} and {initial2} {last2}; {last7},\n{first} agreed.").passages
    assert [(mention.person, mention.parts) for mention in passage.mentions] == [
        (0, ("first", "last")),
        (1, ("initial", "last")),
        (0, ("last",)),
        (2, ("first",)),
    ]


WHOLE, FIRST, LAST = ("first", "last"), ("first",), ("last",)
SPELLINGS = [
    "{{Name}}",
    "{name}",
    "<NAME>",
    "[NAME]",
    "[[name]]",
    "${full_name}",
    "%NAME%",
    "{{ticket.requester.name}}",
]


@pytest.mark.parametrize("slot", SPELLINGS)
def test_a_templates_slot_for_a_whole_name_is_first_name_and_surname(slot):
    (passage,) = parse_slots(f"{slot} called.", "file")
    assert passage.frame == ("", " called.")
    assert [mention.parts for mention in passage.mentions] == [WHOLE]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{Name}} met {first2}. {last1} left.", [(0, WHOLE), (1, FIRST), (0, LAST)]),
        ("{{first_name}} {{middle_initial}}. {{last_name}} is {{Name|last}}.", [(0, WHOLE), (0, LAST)]),
        ("*|FNAME|* *|LNAME|* is *|FNAME|*.", [(0, WHOLE), (0, FIRST)]),
        ("{{Vorname}} {{Name}} kam.", [(0, WHOLE)]),
        ("{name} is {{Name|last}}, not {last2}.", [(0, WHOLE), (0, LAST), (1, LAST)]),
        ("{{last_name}}, {{first_name}} came.", [(0, LAST), (0, FIRST)]),
        ("{{first_name}} {initial1} {{last_name}} came.", [(0, ("first", "initial", "last"))]),
        ("{{customer_name}} told {{agent_name}}. {{customer_first_name}} left.", [(0, WHOLE), (1, WHOLE), (0, FIRST)]),
        ("{{person1}} met {{person2}}, or {initial2} {last2}.", [(0, WHOLE), (1, WHOLE), (1, ("initial", "last"))]),
        ("{{person}} and {{person}} met.", [(0, WHOLE), (1, WHOLE)]),
    ],
)
def test_a_templates_slots_say_whose_name_and_which_part(text, expected):
    (passage,) = parse_slots(text, "file")
    assert [(mention.person, mention.parts) for mention in passage.mentions] == expected
    assert not set("{}|") & set("".join(passage.frame))


@pytest.mark.parametrize("placeholder", ["{{order.id}}", "*|CITY|*", "{{pii:Leeds}}"])
def test_a_templates_placeholder_that_is_no_name_is_refused(placeholder):
    with pytest.raises(InputError, match="is not a slot for a name") as caught:
        parse_slots(f"{{{{Name}}}} asked about {placeholder}.", "file")
    assert placeholder in str(caught.value)


def test_in_a_file_with_only_numbered_slots_in_braces_other_marks_are_text(read):
    passages = read("Pay ${first1} as [NAME].\n\nThe masker wrote <NAME>.").passages
    assert [passage.frame for passage in passages] == [("Pay $", " as [NAME]."), ("The masker wrote <NAME>.",)]


@pytest.mark.parametrize(
    "tagged",
    [
        "Give/O Ada/I-PER King/I-PER Bo/B-PER Li/I-PER in/O York/I-LOC Cy/I-PER ./O",
        "Give/O Ada/B-PER King/I-PER Bo/B-PER Li/I-PER in/O York/B-LOC Cy/B-PER ./O",
        "Give/O Ada/B-PER King/E-PER Bo/B-PER Li/E-PER in/O York/S-LOC Cy/S-PER ./O",
        "Give/O Ada/B-person King/L-person Bo/B-person Li/L-person in/O York/U-place Cy/U-person ./O",
        "Give/V/O Ada/N/I-PER King/N/E-PER Bo/N/I-PER Li/N/E-PER in/P/O York/N/I-LOC Cy/N/I-PER ././O",
    ],
    ids=["IOB1", "IOB2", "BIOES", "BILOU", "IOE with three columns"],
)
def test_every_tagging_scheme_gives_the_same_entities(read, tagged):
    (passage,) = read(conll(tagged)).passages
    assert passage.text == "Give Ada King Bo Li in York Cy."
    assert names(passage) == ["Ada King", "Bo Li", "Cy"]


def test_conll_sentences_join_within_a_document_but_entities_do_not(read):
    start = "-DOCSTART- -X- O\n\n"
    text = f"# exported\n{start}{conll('Ask/O Ada/I-PER')}\n{conll('Bo/I-PER left/O')}\n{start}{conll('#/O Cy/I-PER')}"
    first, second = read(text).passages
    assert (names(first), first.document) == (["Ada", "Bo"], 0)
    assert (second.text, second.document) == ("# Cy", 1)


def test_conll_without_documents_keeps_sentences_apart(read):
    passages = read(conll("Ask/O Ada/I-PER") + "\t\n" + conll("[/O Bo/I-PER ]/O")).passages
    assert [(passage.text, passage.document) for passage in passages] == [("Ask Ada", 0), ("[Bo]", 1)]


def test_lone_words_refer_back_to_full_names(read):
    tagged = "Ada/I-PER King/I-PER met/O J./I-PER Li/I-PER ;/O King/I-PER ,/O Ada/I-PER ,/O Roe/I-PER"
    (passage,) = read(conll(tagged)).passages
    assert [(mention.person, mention.parts) for mention in passage.mentions] == [
        (0, ("first", "last")),
        (1, ("initial", "last")),
        (0, ("last",)),
        (0, ("first",)),
        (2, ("last",)),
    ]


TEXT = "😀 Zoë Li left York."


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": [{"start": 2, "end": 8, "label": "PERSON"}, {"start": 14, "end": 18, "label": "GPE"}]},
        {"full_text": TEXT, "spans": [{"start_position": 2, "end_position": 8, "entity_type": "PERSON"}]},
        {"text": TEXT, "label": [[1, 9, "PER"]]},
        {"text": TEXT, "entities": [[2, 5, "FIRST_NAME"], [6, 8, "LAST_NAME"]]},
        {"text": TEXT, "entities": [[2, 8, "NAME"], [6, 8, "SURNAME"]]},
        [TEXT, {"entities": [[2, 8, "PERSON"]]}],
    ],
)
@pytest.mark.parametrize("layout", ["list", "lines", "single"])
def test_span_json_layouts(read, record, layout):
    other = {"text": "Nobody here."}
    text = {
        "list": json.dumps([record, other], indent=1),
        "lines": f"{json.dumps(record)}\n\n{json.dumps(other)}\n",
        "single": json.dumps(record),
    }[layout]
    assert [names(passage) for passage in read(text).passages] == [["Zoë Li"]] + [[]] * (layout != "single")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Fine {last1}.\n\n\nBy {first1} {city1}.", "line 4: {city1} is not a slot for a name"),
        ("By {first1} in {{City}}.", "{{City}} is not a slot for a name"),
        ("By {first1}, {name} and {{Name|lower}}.", "a form of the name that only templates have"),
        ("By {first1}, {{first_name1}} {{last_name2}}.", "joins two people"),
        ("By {first1} {last2}.", "joins two people"),
        ("Ada B-PER\nJust some prose here.", "line 2: expected a token and then a tag"),
        ("York B-LOC\n", "LOC (1): --person-label LOC"),
        ('{"text": "Ada", "spans": []}\n{"text": ', "line 2: this is not valid JSON"),
        ('[{"text": "Ada", "spans": [[0, 9, "PER"]]}]', "record 1: the span from 0 to 9 does not fit"),
        ('{"text": "Ada", "spans": [[0.5, 3, "PER"]]}', "whole-number start"),
        ('{"body": "Ada"}', "marks no names"),
        ('{"spans": []}', "expected a text"),
        ('{"text": "\\ud83d Ada", "spans": [[2, 5, "PER"]]}', "half of a character"),
        ('{"text": "😀 Ada.", "spans": [{"start": 1, "end": 4, "label": "PER", "text": "Ada"}]}', "Neither UTF-16"),
        ("{last1} " + "word " * 5000, "Split it"),
        ("[" * 100_000, "expected records"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_say_where_and_why(read, text, message):
    with pytest.raises(InputError) as caught:
        read(text)
    assert message in str(caught.value)


@pytest.mark.parametrize("slot", SPELLINGS)
@pytest.mark.parametrize(
    ("name", "layout"), [("a.txt", "SLOT called.\n\nAsk SLOT."), ("a.csv", "id,text\n1,SLOT called.\n2,Ask SLOT.")]
)
def test_a_file_may_have_only_a_templates_slots(read, slot, name, layout):
    source = read(layout.replace("SLOT", slot), name)
    assert [passage.frame for passage in source.passages] == [("", " called."), ("Ask ", ".")]
    assert not source.annotated


def test_a_table_may_mix_numbered_slots_with_a_templates(read):
    passages = read("id,text\n1,Dear {{Name}}\n2,Ask {first1} or {{person2}}\n", "a.csv").passages
    assert [passage.persons for passage in passages] == [1, 2]


def test_a_placeholder_in_annotated_text_is_no_slot(read):
    (passage,) = read(conll("Ask/O [NAME]/O or/O {name}/O or/O Ada/B-PER")).passages
    assert names(passage) == ["Ada"]


def test_repeated_passages_are_left_out_and_counted(read):
    source = read("Ask {last1}.\n\nAsk {last1}.\n\nTell {first1}.")
    assert len(source.passages) == 2
    assert "repeat an earlier one: 1" in source.notes[0]


def test_wikigold_has_its_published_number_of_people_and_articles(public_data):
    passages = load_passages("wikigold").passages
    assert sum(len(passage.mentions) for passage in passages) == 934
    assert len({passage.document for passage in passages}) == 145


def test_presidio_research_keeps_every_person(public_data):
    path = public_data / "presidio-research" / "synth_dataset_v2.json"
    expected = {
        record["full_text"]: sorted(s["entity_value"] for s in record["spans"] if s["entity_type"] == "PERSON")
        for record in json.loads(path.read_text(encoding="utf-8"))
    }
    assert {passage.text: sorted(names(passage)) for passage in load_passages(str(path)).passages} == expected


def test_wnut_is_read_with_its_own_labels(public_data):
    path = public_data / "wnut17" / "emerging.dev.conll"
    starts = sum(line.endswith("B-person") for line in path.read_text(encoding="utf-8").splitlines())
    assert 0.97 * starts <= sum(len(passage.mentions) for passage in load_passages(str(path)).passages) <= starts


@pytest.mark.parametrize("header", ["id,passage\n", "Nr,Absatz\n", ""])
def test_each_row_of_a_table_is_a_passage(read, header):
    source = read(f'{header}1,"Dear {{last1}},\n\nthanks"\n2,Ask {{first1}}\xa0{{last1}}\n3,\n', "a.csv")
    assert [passage.text for passage in source.passages] == ["Dear {last1},\n\nthanks", "Ask {first1}\xa0{last1}"]
    assert source.how_read.summary.startswith("2 passages with 2 slots, from column")
    assert "Left out 1 row with nothing in" in source.notes[0]


def test_paragraphs_under_a_title_are_no_table(read):
    paragraphs = ["Passages", "Dear {last1},\nthanks,again", "Ask {first1}"]
    assert [passage.text for passage in read("\n\n".join(paragraphs)).passages] == paragraphs


def test_a_built_in_set_takes_no_encoding():
    with pytest.raises(InputError, match="--encoding is for your own file"):
        load_passages("policy", choices=ReadingOptions(encoding="cp1250"))
