"""Presidio and plain spaCy, against the libraries' own one-text-at-a-time calls."""

import json
import os
import subprocess
import sys
from functools import cache

import pytest
import yaml

from piiaudit.corpus import catalog
from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.local import pipelines
from piiaudit.maskers.local.presidio_config import stock_nlp_configuration
from piiaudit.maskers.spec import build_masker
from piiaudit.progress import silent

SM, LG, TRF = "en_core_web_sm", "en_core_web_lg", "en_core_web_trf"
NAME_ENTITIES = ["PERSON", "LOCATION", "NRP"]
AWKWARD = [
    "\n\nAnn\n",
    "x",
    "😀 José  Núñez’s   order, y'all can't phone 212-555-0147 or ann@example.com",
    # Tokens that are spelt alike and differ in their norm: 's, Mo and ca.
    "Let's go, it's Mo's and I can't find ca Mo. Smith",
    "Maria Garcia met Wei Zhang in Paris on Monday. " * 20,
]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def sentences(names):
    people = catalog.load_names("census-first").table["name"].sample(names, random_state=0).tolist()
    people[::2] = [f"{name} Okafor" for name in people[::2]]
    return [template.fill(name) for name in people for template in catalog.load_templates("chat").templates]


@cache
def masker(spec):
    return build_masker(spec)


@cache
def stock(model):
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    provider = NlpEngineProvider()
    provider.nlp_configuration["models"][0]["model_name"] = pipelines.find(model, silent).source
    return AnalyzerEngine(nlp_engine=provider.create_engine())


def analysed(model, texts, entities):
    results = (stock(model).analyze(text, "en", entities) for text in texts)
    return [sorted((r.start, r.end, r.entity_type, r.score) for r in found) for found in results]


def labelled(spec, text):
    return [(text[span.start : span.end], span.label) for span in build_masker(spec).detect([text])[0]]


@pytest.mark.parametrize(("model", "names"), [(SM, 6), slow(LG, 4), slow(TRF, 1)])
def test_finds_what_stock_presidio_finds(model, names):
    texts = sentences(names) + AWKWARD
    assert masker(f"presidio:{model}").detect(texts) == analysed(model, texts, NAME_ENTITIES)


def test_all_entities_match_stock_presidio_with_scores():
    texts = sentences(2) + AWKWARD
    found = masker(f"presidio:{SM}?entities=all").detect(texts)
    assert {"PHONE_NUMBER", "EMAIL_ADDRESS", "DATE_TIME"} <= {span.label for spans in found for span in spans}
    assert found == analysed(SM, texts, None)


def test_sentence_boundaries_still_split_entities():
    nlp = stock(SM).nlp_engine.nlp["en"]
    texts = ["Thanks, Maria Garcia", "Ask John F ? Smith is here.", "No name"]
    whole = [[(e.start_char, e.end_char, e.label_) for e in nlp(text).ents] for text in texts]
    unparsed = [[(e.start_char, e.end_char, e.label_) for e in nlp(text, disable=["parser"]).ents] for text in texts]
    assert whole != unparsed
    assert [[span[:3] for span in spans] for spans in masker(f"spacy:{SM}").detect(texts)] == whole


@pytest.mark.parametrize("texts", [[], [""], ["", " ", "Ann"], ["Ann"]])
def test_batches_with_little_in_them(texts):
    assert masker(f"presidio:{SM}").detect(texts) == analysed(SM, texts, NAME_ENTITIES)


@pytest.mark.slow
def test_fast_mode_nearly_agrees():
    texts = sentences(4)
    exact, fast = (masker(f"presidio:{TRF}{option}").detect(texts) for option in ("", "?fast=true"))
    assert sum(a != b for a, b in zip(exact, fast, strict=True)) <= 2
    assert masker(f"presidio:{TRF}?fast=true").detect(["", " "]) == [[], []]


@pytest.mark.slow
def test_linear_layers_without_onednn_or_bfloat16(monkeypatch):
    import torch

    from piiaudit.maskers.local import linear

    layer, inputs = torch.nn.Linear(64, 32), torch.randn(5, 64)
    with torch.inference_mode():
        expected = torch.nn.functional.gelu(layer(inputs))
        torch.testing.assert_close(linear.PackedLinear(layer, gelu=True)(inputs), expected)
        monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
        torch.testing.assert_close(linear.PackedLinear(layer, linear.fast_precision(), gelu=True)(inputs), expected)


@pytest.mark.slow
def test_whatever_changes_answers_changes_the_identity():
    specs = [SM, f"{SM}?entities=all", f"{SM}?entities=all&recognisers=all", TRF, f"{TRF}?fast=true"]
    assert len({build_masker(f"presidio:{spec}").prepare(silent).key for spec in specs}) == len(specs)
    assert build_masker("presidio?fast=true").prepare(silent) == build_masker(f"presidio:{SM}").prepare(silent)


def test_recognisers_that_ship_switched_off():
    text = "My national insurance number is AB123456C"
    assert "UK_NINO" not in {span.label for span in masker(f"presidio:{SM}?entities=all").detect([text])[0]}
    assert ("AB123456C", "UK_NINO") in labelled("presidio?entities=all&recognisers=all", text)


def test_a_worker_starts_light_and_stays_offline(tmp_path):
    pipelines.find(SM, silent)
    script = """
import json, sys
attempts = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        attempts.append(event)
        raise OSError("offline")
sys.addaudithook(refuse)
from piiaudit.maskers.spec import build_masker
masker = build_masker("presidio?entities=all")
masker.prepare(print)
early = [name for name in ("spacy", "torch") if name in sys.modules]
labels = [span.label for span in masker.detect(["write to ann@example.com"])[0]]
print(json.dumps([early, "torch" in sys.modules, attempts, "EMAIL_ADDRESS" in labels]))
"""
    environment = os.environ | {"PIIAUDIT_WORKER": "1", "TLDEXTRACT_CACHE": str(tmp_path)}
    output = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True).stdout
    assert json.loads(output) == [[], False, [], True]


def deny_list(*words):
    return [{"name": "Staff", "supported_language": "en", "supported_entity": "PERSON", "deny_list": list(words)}]


@pytest.mark.filterwarnings("ignore:NLP recognizer")
def test_own_recognisers_run_and_the_file_is_in_the_identity(tmp_path):
    file = tmp_path / "own.yaml"
    spec = f"presidio:{SM}?config={file}"
    file.write_text(yaml.safe_dump({"recognizers": deny_list("zzyzx")}))
    before = build_masker(spec).prepare(silent)
    assert labelled(spec, "ask zzyzx or John Smith") == [("zzyzx", "PERSON"), ("John Smith", "PERSON")]
    file.write_text(yaml.safe_dump({"recognizers": deny_list("other")}))
    assert build_masker(spec).prepare(silent).key != before.key


def test_own_engine_file_names_the_model_and_the_labels(tmp_path):
    engine = stock_nlp_configuration()
    engine["models"] = [{"lang_code": "es", "model_name": "es_core_news_md"}, {"lang_code": "en", "model_name": SM}]
    engine["ner_model_configuration"]["model_to_presidio_entity_mapping"]["GPE"] = "PERSON"
    file = tmp_path / "own.yaml"
    file.write_text(yaml.safe_dump(engine))
    assert build_masker(f"presidio?config={file}").prepare(silent).model == SM
    assert labelled(f"presidio?config={file}", "I live in France") == [("France", "PERSON")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot be read"),
        ("a: [", "cannot be read"),
        ("", "not a Presidio configuration"),
        ("colour: red", "not a Presidio configuration"),
        ("nlp_engine_name: spacy", "needs nlp_engine_name, and models"),
        ("nlp_engine_name: stanza", "only 'spacy' runs here"),
    ],
)
def test_a_bad_configuration_is_refused_not_replaced_by_the_default(tmp_path, content, message):
    file = tmp_path / "own.yaml"
    if content is not None:
        file.write_text(content)
    with pytest.raises(InputError, match=message):
        build_masker(f"presidio?config={file}")


def test_a_configuration_that_presidio_rejects(tmp_path):
    file = tmp_path / "own.yaml"
    file.write_text(yaml.safe_dump({"recognizers": [{"name": "NoSuchRecognizer", "type": "predefined"}]}))
    with pytest.raises(MaskerError, match=r"own\.yaml"):
        build_masker(f"presidio:{SM}?config={file}").detect(["Ann"])


@pytest.mark.parametrize(
    ("spec", "message"),
    [("presidio?entities=some", "names, all"), ("presidio?speed=1", "no option"), ("spacy", "Name a spaCy pipeline")],
)
def test_bad_options(spec, message):
    with pytest.raises(InputError, match=message):
        build_masker(spec)
