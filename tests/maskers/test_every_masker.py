"""The contract that every masker keeps."""

import json
from dataclasses import asdict

import pytest

from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.engine import codec
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.registry import build_masker
from piiaudit.name_labels import is_person
from piiaudit.progress import silent
from tests.maskers.services import SERVICES, Service

# Each name follows characters that are longer in UTF-8 or UTF-16 than in code points.
CASES = [
    ("Yesterday I spoke to Dave Jones about the lease.", "Dave Jones"),
    ("😀👍🏽 Great news! I spoke to Sarah Smith about the lease.", "Sarah Smith"),
    ("At the café, I spoke to José Muñoz about the lease.", "José Muñoz"),
    ("It’s true, and I’m sure that Dave Jones didn’t sign.", "Dave Jones"),
    ('She wrote "a\\b" {x} 100%s.\nThen I spoke to Sarah Smith about it.', "Sarah Smith"),
]
WITHOUT_NAMES = ["", "   ", "The parcel has not arrived."]
TEXTS = [text for text, _ in CASES] + WITHOUT_NAMES
LOCAL = [
    "presidio:en_core_web_sm",
    "spacy:en_core_web_sm",
    pytest.param("hf:dslim/bert-base-NER", marks=pytest.mark.slow),
]


def own_function(texts):
    return [[(start, end, "PERSON", 0.9) for start, end in Service(None).find(text)] for text in texts]


@pytest.fixture(params=[*LOCAL, *SERVICES, "python", "recorded"])
def spec(request, start, tmp_path):
    if request.param in SERVICES:
        return start(request.param)[1]
    if request.param == "python":
        return "python:tests.maskers.test_every_masker:own_function"
    if request.param == "recorded":
        rows = [{"id": sentence_id(text), "spans": own_function([text])[0]} for text in TEXTS]
        (tmp_path / "results.json").write_text(json.dumps(rows))
        return f"recorded:{tmp_path / 'results.json'}"
    if request.param.startswith("hf:"):
        pytest.importorskip("transformers")
    return request.param


def hidden_as_names(masker, text, result):
    if isinstance(result, str):
        ranges = hidden_ranges(text, result)
    else:
        ranges = [(span.start, span.end) for span in result if is_person(span.label, masker.traits.person_labels)]
    return {at for start, end in ranges for at in range(start, end) if not text[at].isspace()}


def test_contract(spec):
    """One test, so that each model is loaded once."""
    masker = build_masker(spec)
    identity = masker.prepare(silent)
    assert identity == build_masker(spec).prepare(silent)
    assert "s3cret" not in json.dumps(asdict(identity))
    assert masker.detect([]) == []

    results = masker.detect(TEXTS)
    assert len(results) == len(TEXTS)
    for (text, name), result in zip(CASES, results, strict=False):
        start = text.index(name)
        letters = {at for at in range(start, start + len(name)) if text[at] != " "}
        assert hidden_as_names(masker, text, result) == letters, text
    for text, result in zip(WITHOUT_NAMES, results[len(CASES) :], strict=True):
        assert not hidden_as_names(masker, text, result)
    for result in results:
        assert codec.decode(codec.encode(result)) == result
        assert isinstance(result, str) or all(0 <= span.score <= 1 for span in result)

    # Neither order nor company changes an answer, beyond the last digits of a score.
    def places(result):
        return result if isinstance(result, str) else [span[:3] for span in result]

    assert [places(result) for result in masker.detect(TEXTS[::-1])[::-1]] == list(map(places, results))
    assert places(masker.detect(TEXTS[1:2])[0]) == places(results[1])
