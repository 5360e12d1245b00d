"""The decoder of BIOES tags, against a search of every path."""

import itertools
import re

import numpy as np
import pytest

from piiaudit.maskers.export_runtime.tagging import Viterbi, whole_spans

TAGS = ["B-x", "I-x", "E-x", "S-x", "O", "B-y", "I-y", "E-y", "S-y"]
STEPS = {
    "background_stay": "OO",
    "background_to_start": "O[BS]",
    "inside_to_continue": "[BI]I",
    "inside_to_end": "[BI]E",
    "end_to_background": "[ES]O",
    "end_to_start": "[ES][BS]",
}
VALID = re.compile(r"(O |S-\w+ |B-(\w+) (I-\2 )*E-\2 )*")


def by_brute_force(tags, logs, biases):
    def total(path):
        letters = "".join(tags[tag][0] for tag in path)
        steps = sum(bias * len(re.findall(f"(?={STEPS[step]})", letters)) for step, bias in biases.items())
        return steps + sum(row[tag] for row, tag in zip(logs, path, strict=True))

    paths = itertools.product(range(len(tags)), repeat=len(logs))
    return list(max((path for path in paths if VALID.fullmatch("".join(f"{tags[tag]} " for tag in path))), key=total))


@pytest.mark.parametrize("letters", ["BIES", "BILU", "BMES"])
def test_the_decoder_finds_the_best_valid_path(letters):
    rng, unlike_argmax = np.random.default_rng(list(letters.encode())), 0
    spelt = [tag.translate(str.maketrans("BIES", letters)) for tag in TAGS]
    for turn in range(24):
        scores = rng.dirichlet(np.full(len(TAGS), 0.5), size=1 + turn % 4)
        biases = dict(zip(STEPS, rng.normal(size=6) * 2, strict=True)) if turn >= 8 else {}
        path = Viterbi(spelt, biases).best(scores)
        assert path == by_brute_force(TAGS, np.log(scores), biases)
        unlike_argmax += path != scores.argmax(axis=1).tolist()
    assert unlike_argmax > 10


def test_no_tokens_and_a_model_that_is_sure_of_an_invalid_path():
    assert Viterbi(TAGS, {}).best(np.array([])) == []
    path = Viterbi(TAGS, {}).best(np.eye(len(TAGS), dtype=np.float32)[[0, 1, 1]])
    assert [TAGS[tag] for tag in path] == ["B-x", "I-x", "E-x"]


@pytest.mark.parametrize(
    ("pieces", "tags", "spans"),
    [
        ("Ann Mae Lee", "B-x I-x E-x", ["Ann Mae Lee"]),
        ("Ann Mae Lee", "B-x L-x U-x", ["Ann Mae", "Lee"]),
        ("Ann Mae Lee", "S-x S-x B-x", ["Ann", "Mae", "Lee"]),
        ("Ann Mae Lee", "I-x E-x E-x", ["Ann Mae", "Lee"]),
        ("Ann and Lee", "B-x O E-x", ["Ann", "Lee"]),
        ("Ann Paris", "B-x E-y", ["Ann", "Paris"]),
        ("Xio|mara Oka|for", "B-x B-x E-x E-x", ["Xio|mara Oka|for"]),
    ],
)
def test_each_tokens_own_tag_gives_whole_spans(pieces, tags, spans):
    found = re.finditer(r"\w+", pieces)
    tokens = [
        {"entity": tag, "start": piece.start() - (pieces[piece.start() - 1] == "|"), "end": piece.end()}
        for piece, tag in zip(found, tags.split(), strict=True)
    ]
    assert [pieces[span[0]["start"] : span[-1]["end"]] for span in whole_spans(tokens, join_pieces=True)] == spans
