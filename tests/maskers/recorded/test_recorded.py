import csv
import json

import pandas as pd
import pytest

from piiaudit.errors import InputError
from piiaudit.maskers.base import Failure
from piiaudit.maskers.recorded.sentences import export_sentences, sentence_id
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent

TEXTS = [' 😀 "Muñoz", hi', "=Nobody\nhere", "NA and Dave"]
IDS = [sentence_id(text) for text in TEXTS]
SPANS = [[(4, 9, "PERSON", 0.5)], [], [(0, 2, "PERSON", 1.0), (7, 11, "PERSON", 0.25)]]
ROWS = [(IDS[0], *SPANS[0][0]), (IDS[1], *[None] * 4), (IDS[2], *SPANS[2][0]), (IDS[2], *SPANS[2][1])]
LONG = pd.DataFrame(ROWS, columns=["id", "start", "end", "label", "score"])


@pytest.fixture
def spec(tmp_path):
    def write(content):
        (tmp_path / "results.csv").write_text(content, encoding="utf-8")
        return f"recorded:{tmp_path / 'results.csv'}"

    return write


def test_sentences_are_exported_exactly_and_once(tmp_path):
    expected = [{"id": key, "text": text} for key, text in zip(IDS, TEXTS, strict=True)]
    assert export_sentences(iter(TEXTS * 2), tmp_path / "s.csv") == 3
    export_sentences(TEXTS, tmp_path / "s.jsonl")
    with (tmp_path / "s.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.DictReader(file)) == expected
    assert list(map(json.loads, (tmp_path / "s.jsonl").read_text().splitlines())) == expected
    with pytest.raises(InputError, match=r"\.csv or \.jsonl"):
        export_sentences(TEXTS, tmp_path / "s.pdf")


def test_ids_never_change():
    """Results that users have already made depend on it. This is the start of the SHA-256 of "abc"."""
    assert sentence_id("abc") == "sba7816bf8f01cfea"


def as_presidio(spans):
    return [{"entity_type": label, "start": start, "end": end, "score": score} for start, end, label, score in spans]


WRITERS = {
    "rows.csv": lambda path: LONG.to_csv(path, index=False),
    "german.csv": lambda path: LONG.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16"),
    "rows.xlsx": lambda path: LONG.rename(columns=str.title).to_excel(path, index=False),
    "pandas.csv": lambda path: pd.DataFrame({"id": IDS, "text": TEXTS, "spans": SPANS}).to_csv(path),
    "no ids.jsonl": lambda path: pd.DataFrame({"text": TEXTS, "spans": SPANS}).to_json(
        path, orient="records", lines=True
    ),
    "presidio.json": lambda path: path.write_text(
        json.dumps([{"id": key, "entities": as_presidio(spans)} for key, spans in zip(IDS, SPANS, strict=True)])
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_layout_gives_the_same_spans(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert build_masker(f"recorded:{tmp_path / name}").detect(TEXTS) == SPANS
    assert build_masker(f"recorded:{tmp_path / name}").check_texts(TEXTS) == []


def test_redacted_text_errors_and_missing_sentences(spec):
    masker = build_masker(spec(f'id,redacted,error\n{IDS[0]}," 😀 ***, hi",\n{IDS[1]},,Timed out\n'))
    assert masker.detect(TEXTS) == [
        " 😀 ***, hi",
        Failure("Timed out"),
        Failure("results.csv has no result for this sentence."),
    ]


def test_offsets_in_another_unit(spec):
    file = spec(f"id,start,end,label\n{IDS[0]},7,13,PERSON\n")
    assert build_masker(file + "?offsets=bytes").detect(TEXTS[:1]) == [[(4, 9, "PERSON", 1.0)]]


def test_a_blank_cell_of_spans_is_not_nothing_found(spec):
    assert "Write []" in build_masker(spec(f"id,spans\n{IDS[0]},\n{IDS[1]},[]\n")).detect(TEXTS)[0].reason


def test_missing_and_unknown_ids_are_reported(spec):
    missing, unknown = build_masker(spec(f"id,start,end,label\n{IDS[0]},4,9,PERSON\nstray,0,1,PERSON\n")).check_texts(
        TEXTS
    )
    assert "2 of 3 sentences" in missing
    assert IDS[1] in missing
    assert "miss rates are too low" in missing
    assert "1 unknown id" in unknown
    assert "stray" in unknown


def test_another_file_under_the_same_name_is_another_masker(spec):
    first = build_masker(spec(f"id,redacted\n{IDS[0]},a\n")).prepare(silent)
    second = build_masker(spec(f"id,redacted\n{IDS[0]},b\n"))
    assert second.prepare(silent).key != first.key
    assert second.detect(TEXTS[:1]) == ["b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\ns1,Hello\n", "holds no results"),
        ("key,redacted\ns1,Hello\n", "no column “id”"),
        ("id,redacted\ns1,a\ns1,b\n", "row 3: the id “s1” has two different results"),
        ("id,spans\ns1,[]\ns2,PERSON\n", "row 3: a span needs"),
        ("id,start,end,label\ns1,1,,PERSON\n", "row 2: a span needs"),
        ("id,start,end,label\ns1,0,1,HUMAN\n", "mark a name.*It has: HUMAN"),
    ],
)
def test_a_bad_file_is_explained(spec, content, message):
    with pytest.raises(InputError, match=message):
        build_masker(spec(content)).prepare(silent)
