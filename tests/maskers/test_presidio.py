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
from piiaudit.maskers.presidio.config import stock_nlp_configuration
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import fast_cnn, loading, pipelines
from piiaudit.progress import silent

SM, LG, TRF = "en_core_web_sm", "en_core_web_lg", "en_core_web_trf"
GERMAN = "de_core_news_sm"
NER_LABELS = {"PERSON", "LOCATION", "NRP", "DATE_TIME"}
AWKWARD = [
    "\n\nAnn\n",
    "x",
    "Her birthday is 12/03/1990, not the date 3/91 that April gave.",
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
    from tldextract import tldextract

    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
    provider = NlpEngineProvider()
    provider.nlp_configuration["models"][0]["model_name"] = pipelines.find(model, silent).source
    return AnalyzerEngine(nlp_engine=provider.create_engine())


def analysed(model, texts, labels=None):
    """Presidio as its users call it, with no list of entities."""
    results = ([r for r in stock(model).analyze(text, "en") if not labels or r.entity_type in labels] for text in texts)
    return [sorted((r.start, r.end, r.entity_type, r.score) for r in found) for found in results]


def labelled(spec, text):
    return [(text[span.start : span.end].strip(), span.label) for span in build_masker(spec).detect([text])[0]]


@pytest.mark.parametrize(("model", "names"), [(SM, 6), slow(LG, 4), slow(TRF, 1)])
def test_finds_what_stock_presidio_finds(model, names):
    texts = sentences(names) + AWKWARD
    assert masker(f"presidio:{model}").detect(texts) == analysed(model, texts, NER_LABELS)
    assert not masker(f"presidio:{model}").notes()


@pytest.mark.parametrize(("model", "step"), [(SM, 12), slow(SM, 1), slow(LG, 3), slow(TRF, 100)])
def test_finds_what_stock_presidio_finds_in_documents(model, step):
    templates = catalog.load_templates("mixed").templates[::-step]
    # The second name meets the spans that the transformer has kept from the first.
    for name in ("Keisha", "Wei de la Cruz"):
        texts = [template.fill(name) for template in templates]
        assert masker(f"presidio:{model}").detect(texts) == analysed(model, texts, NER_LABELS)
    assert not masker(f"presidio:{model}").notes()


@pytest.mark.slow
def test_a_text_of_sixty_pages_is_read_as_spacy_reads_it():
    templates = catalog.load_templates("mixed").templates
    text = "\n\n".join(template.fill(name) for name in ("Keisha", "Wei") for template in templates)[:200_000]
    expected = [(e.start_char, e.end_char, e.label_, 1) for e in stock(SM).nlp_engine.nlp["en"](text).ents]
    assert masker(f"spacy:{SM}").detect([text]) == [expected]
    assert expected[-1][0] > 199_000


def test_a_name_that_is_taken_for_a_date_is_covered():
    templates = catalog.load_templates("chat").templates
    texts = [template.fill(name) for name in ("April", "June") for template in templates]
    found = masker(f"presidio:{SM}").detect(texts)
    dates = [
        text[s.start : s.end] for text, spans in zip(texts, found, strict=True) for s in spans if s.label == "DATE_TIME"
    ]
    assert dates.count("April") > 20 and dates.count("June") > 20
    assert found == analysed(SM, texts, NER_LABELS)


def test_the_plain_path_patches_nothing(monkeypatch):
    monkeypatch.setattr(loading, "speed_up", pytest.fail)
    monkeypatch.setattr(loading, "light_imports", pytest.fail)
    texts = sentences(1) + AWKWARD
    assert build_masker("presidio?plain=true").detect(texts) == analysed(SM, texts, NER_LABELS)
    expected = [
        [(e.start_char, e.end_char, e.label_, 1) for e in stock(SM).nlp_engine.nlp["en"](t).ents] for t in texts
    ]
    assert build_masker(f"spacy:{SM}?plain=true").detect(texts) == expected


def spoil_the_weights(nlp):
    for node in nlp.get_pipe("ner").model.walk():
        if node.name == "maxout":
            node.set_param("W", node.get_param("W") * 0.5)


def spoil_then_raise(nlp):
    spoil_the_weights(nlp)
    raise AttributeError("a private name has gone")


@pytest.mark.parametrize(
    ("patch", "cause"), [(spoil_the_weights, "gave other answers"), (spoil_then_raise, "failed (AttributeError)")]
)
def test_a_patch_that_no_longer_fits_falls_back_with_a_note(monkeypatch, patch, cause):
    monkeypatch.setattr(fast_cnn, "speed_up", patch)
    fallen, texts = build_masker("presidio"), sentences(1)
    assert fallen.detect(texts) == analysed(SM, texts, NER_LABELS)
    (note,) = fallen.notes()
    assert note.startswith(f"Presidio ({SM}) ran through") and cause in note


def test_all_entities_match_stock_presidio_with_scores():
    texts = sentences(2) + AWKWARD
    found = masker(f"presidio:{SM}?entities=all").detect(texts)
    assert {"PHONE_NUMBER", "EMAIL_ADDRESS", "DATE_TIME"} <= {span.label for spans in found for span in spans}
    assert found == analysed(SM, texts)


def test_sentence_boundaries_still_split_entities():
    nlp = stock(SM).nlp_engine.nlp["en"]
    texts = ["Thanks, Maria Garcia", "Ask John F ? Smith is here.", "No name"]
    whole = [[(e.start_char, e.end_char, e.label_) for e in nlp(text).ents] for text in texts]
    unparsed = [[(e.start_char, e.end_char, e.label_) for e in nlp(text, disable=["parser"]).ents] for text in texts]
    assert whole != unparsed
    assert [[span[:3] for span in spans] for spans in masker(f"spacy:{SM}").detect(texts)] == whole


@pytest.mark.parametrize("texts", [[], [""], ["", " ", "Ann"], ["Ann"]])
def test_batches_with_little_in_them(texts):
    assert masker(f"presidio:{SM}").detect(texts) == analysed(SM, texts, NER_LABELS)


@pytest.mark.slow
def test_fast_mode_nearly_agrees():
    texts = sentences(4)
    exact, fast = (masker(f"presidio:{TRF}{option}").detect(texts) for option in ("", "?fast=true"))
    assert sum(a != b for a, b in zip(exact, fast, strict=True)) <= 2
    assert masker(f"presidio:{TRF}?fast=true").detect(["", " "]) == [[], []]
    assert not masker(f"presidio:{TRF}?fast=true").notes()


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
    specs = [
        SM,
        f"{SM}?plain=true",
        f"{SM}?entities=all",
        f"{SM}?entities=all&recognisers=all",
        TRF,
        f"{TRF}?fast=true",
    ]
    assert len({build_masker(f"presidio:{spec}").prepare(silent).key for spec in specs}) == len(specs)
    assert build_masker("presidio?fast=true").prepare(silent) == build_masker(f"presidio:{SM}").prepare(silent)


def test_recognisers_that_ship_switched_off():
    text = "My national insurance number is AB123456C"
    assert "UK_NINO" not in {span.label for span in masker(f"presidio:{SM}?entities=all").detect([text])[0]}
    assert ("AB123456C", "UK_NINO") in labelled("presidio?entities=all&recognisers=all", text)


@pytest.mark.parametrize("model", [SM, pytest.param(GERMAN, marks=pytest.mark.slow)])
def test_a_worker_starts_light_and_stays_offline(tmp_path, model):
    pipelines.find(model, silent)
    script = """
import json, sys
attempts = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        attempts.append(event)
        raise OSError("offline")
sys.addaudithook(refuse)
from piiaudit.maskers.registry import build_masker
masker = build_masker(f"presidio:{sys.argv[1]}?entities=all")
masker.prepare(print)
early = [name for name in ("spacy", "torch") if name in sys.modules]
labels = [span.label for span in masker.detect(["write to ann@example.com"])[0]]
print(json.dumps([early, "torch" in sys.modules, attempts, "EMAIL_ADDRESS" in labels, masker.notes()]))
"""
    environment = os.environ | {"PIIAUDIT_WORKER": "1", "TLDEXTRACT_CACHE": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script, model], env=environment)
    assert json.loads(output) == [[], False, [], True, []]


def deny_list(*words, label="PERSON", language="en"):
    return [{"name": "Staff", "supported_language": language, "supported_entity": label, "deny_list": list(words)}]


def configured(tmp_path, content):
    (tmp_path / "own.yaml").write_text(yaml.safe_dump(content))
    return f"config={tmp_path / 'own.yaml'}"


def engine(**models):
    return stock_nlp_configuration() | {"models": [{"lang_code": code, "model_name": m} for code, m in models.items()]}


def test_a_configuration_is_asked_for_its_own_labels_and_can_take_every_recogniser(tmp_path):
    nlp = engine(en=SM)
    nlp["ner_model_configuration"]["labels_to_ignore"] = ["CARDINAL"]
    registry = {"recognizers": [*deny_list("zzyzx", label="STAFF"), {"name": "EmailRecognizer", "type": "predefined"}]}
    config = configured(tmp_path, {"nlp_configuration": nlp, "recognizer_registry": registry})
    text = "I told zzyzx that I work at Microsoft. My national insurance number is AB123456C, at a@example.com"
    found = labelled(f"presidio?{config}", text)
    assert {("zzyzx", "STAFF"), ("Microsoft", "ORGANIZATION")} <= set(found)
    assert "EMAIL_ADDRESS" not in dict(found).values()
    found = labelled(f"presidio?{config}&entities=all&recognisers=all", text)
    assert {("zzyzx", "STAFF"), ("AB123456C", "UK_NINO"), ("a@example.com", "EMAIL_ADDRESS")} <= set(found)


def test_a_context_enhancer_works_or_is_refused(tmp_path):
    enhancer = {"context_similarity_factor": 0.1, "min_score_with_context_similarity": 0.1}
    config = configured(tmp_path, {"context_aware_enhancer": enhancer})
    try:
        own = build_masker(f"presidio:{SM}?{config}&entities=all")
    except InputError as refusal:
        assert "would ignore context_aware_enhancer" in str(refusal)
    else:
        scores = {span.label: span.score for span in own.detect(["my phone is 212-555-0147"])[0]}
        assert scores["PHONE_NUMBER"] == pytest.approx(0.4 + 0.1)


@pytest.mark.parametrize(
    ("entry", "pinned"),
    [
        (deny_list("Ann")[0], True),
        ({"name": "UkNinoRecognizer", "type": "predefined"}, True),
        ({"name": "GLiNERRecognizer", "type": "predefined", "enabled": False}, True),
        ({"name": "AzureAILanguageRecognizer", "type": "predefined"}, False),
        ({"name": "EmailRecognizer", "class_name": "HuggingFaceNerRecognizer", "type": "predefined"}, False),
        ("OurOwnRecognizer", False),
        ({"name": "HuggingFaceNerRecognizer", "model_name": "a/b"}, True),
        ({"name": "HuggingFaceNerRecognizer", "model_name": "a/b", "tokenizer_name": "c/d"}, False),
        ({"name": "GLiNERRecognizer", "model_name": "a/b", "load_onnx_model": True}, False),
    ],
)
def test_a_recogniser_is_pinned_only_if_the_identity_covers_it(tmp_path, entry, pinned):
    assert build_masker(f"presidio:{SM}?{configured(tmp_path, {'recognizers': [entry]})}").traits.pinned is pinned


@pytest.mark.parametrize(
    "content",
    [
        engine(de=GERMAN, en=SM),
        {"supported_languages": ["de", "en"], "nlp_configuration": engine(de=GERMAN, en=SM, es="es_core_news_md")},
        {"supported_languages": ["de", "en"], "recognizers": deny_list("Ann")},
        {"recognizers": deny_list("Ann", language="de")},
    ],
)
def test_a_configuration_in_two_languages_says_which_is_audited(tmp_path, content):
    config = configured(tmp_path, content)
    free, named = build_masker(f"presidio?{config}"), build_masker(f"presidio:{SM}?{config}")
    assert (free.languages(), set(free.offers())) == (("en",), {"en", "de"})
    assert (named.languages(), named.offers()) == (("en",), ())
    (note,) = named.notes()
    assert "These results are for 'en', and say nothing of 'de'." in note
    assert "language en" in named.traits.title
    for spec in (f"presidio?{config}&language=de", f"presidio:{GERMAN}?{config}"):
        assert (build_masker(spec).languages(), build_masker(spec).offers()) == (("de",), ())
    assert not build_masker(f"presidio:{SM}?{config}&language=en").notes()


def test_a_configuration_in_german(tmp_path):
    import spacy

    text = "Gestern hat Angela Merkel in Berlin mit zzyzx gesprochen."
    labels = {"PER": "PERSON", "LOC": "LOCATION"}
    entities = spacy.load(pipelines.find(GERMAN, silent).source)(text).ents
    expected = [(entity.text, labels[entity.label_]) for entity in entities if entity.label_ in labels]
    assert ("Angela Merkel", "PERSON") in expected

    registry = {"recognizers": deny_list("zzyzx", label="STAFF", language="de") + deny_list("Gestern")}
    both = {"supported_languages": ["en", "de"], "nlp_configuration": engine(en=SM, de=GERMAN)}
    spec = f"presidio?{configured(tmp_path, both | {'recognizer_registry': registry})}"
    assert set(labelled(f"{spec}&language=de", text)) == {*expected, ("zzyzx", "STAFF")}
    assert build_masker(f"{spec}&language=de").prepare(silent).model == GERMAN
    with pytest.raises(InputError, match="It has: en, de"):
        build_masker(f"{spec}&language=fr")
    assert build_masker(f"presidio?{configured(tmp_path, engine(de=GERMAN))}").languages() == ("de",)


def test_own_recognisers_run_and_the_file_is_in_the_identity(tmp_path):
    file = tmp_path / "own.yaml"
    spec = f"presidio:{SM}?config={file}"
    file.write_text(yaml.safe_dump({"recognizers": deny_list("zzyzx")}))
    before = build_masker(spec).prepare(silent)
    assert labelled(spec, "ask zzyzx or John Smith") == [("zzyzx", "PERSON"), ("John Smith", "PERSON")]
    file.write_text(yaml.safe_dump({"recognizers": deny_list("other")}))
    assert build_masker(spec).prepare(silent).key != before.key


def test_own_engine_file_names_the_model_and_the_labels(tmp_path):
    nlp = engine(es="es_core_news_md", en=SM)
    nlp["ner_model_configuration"]["model_to_presidio_entity_mapping"]["GPE"] = "PERSON"
    file = tmp_path / "own.yaml"
    file.write_text(yaml.safe_dump(nlp))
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
        ("recognizers: 5", "must be a list"),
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
    [
        ("presidio?entities=some", "names, all"),
        ("presidio?speed=1", "no option"),
        ("presidio?language=sw", "pipeline for the language .sw."),
        (f"spacy:{TRF}?fast=true&plain=true", "Leave one"),
        ("spacy", "Name a spaCy pipeline"),
    ],
)
def test_bad_options(spec, message):
    with pytest.raises(InputError, match=message):
        build_masker(spec)
