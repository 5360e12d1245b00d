"""The review by word on the command line."""

import pandas as pd
import pytest

from tests.building import cli
from tests.toy_maskers import spec


@pytest.fixture
def make(tmp_path):
    texts = ["the courier wants zorvina to sign", "Hi Jennifer, the quixnel is wet"]
    pd.DataFrame({"id": [1, 2], "text": texts}).to_csv(tmp_path / "messages.csv", index=False)

    def make(status=0):
        options = ["--masker", spec("nothing"), "--words", tmp_path / "words.csv", "--out", tmp_path / "t.csv"]
        return cli("templates", tmp_path / "messages.csv", *options, status=status)

    return make


def test_the_words_are_written_once_and_their_decisions_read_back(make, tmp_path):
    make()
    words = pd.read_csv(tmp_path / "words.csv")
    assert sorted(words["word"]) == ["quixnel", "zorvina"]
    words["decision"] = words["word"].map({"zorvina": "Name", "quixnel": "keep"})
    words.to_csv(tmp_path / "words.csv", index=False, sep=";")
    edited = (tmp_path / "words.csv").read_bytes()
    make()
    assert pd.read_csv(tmp_path / "t.csv")["template"].tolist() == [
        "the courier wants {{Name|first|lower}} to sign",
        "Hi {{Name|first}}, the quixnel is wet",
    ]
    assert (tmp_path / "words.csv").read_bytes() == edited


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("word,decision\nzorvina,maybe\n", "“maybe” is no decision"),
        ("word,decision\nzorvina,name\nZORVINA,keep\n", "have different decisions"),
        ("word,decision\nAda Okafor,name\n", "is not one word"),
        ("word,decision,format\nzorvina,name,2\n", "newer version"),
        ("name,region\nAda Okafor,A\n", "word"),
    ],
)
def test_a_faulty_word_file_is_refused_and_left_alone(make, tmp_path, content, error):
    (tmp_path / "words.csv").write_text(content)
    assert error in make(status=2).stderr
    assert (tmp_path / "words.csv").read_text() == content
    assert not (tmp_path / "t.csv").exists()
