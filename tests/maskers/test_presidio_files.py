"""A team's own Presidio configuration, against Presidio loading the same file."""

import pytest
import yaml

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.presidio.installation import installed_presidio
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent

SM, BERT = "en_core_web_sm", "dslim/bert-base-NER"
NO_ENGINE = {"nlp_engine_name": "no_op", "models": [{"lang_code": "en", "model_name": "no_op"}]}
STAFF = {"name": "Staff", "supported_language": "en", "supported_entity": "PERSON", "deny_list": ["zzyzx", "Wei"]}
TEXTS = [
    "Please call Xiomara Nguyen-O’Neil in Paris on Monday.",
    "😀 José Núñez of Microsoft wrote to ann@example.com",
    "tell zzyzx that Wei Zhang and John Smith left the German class",
]

pytestmark = pytest.mark.filterwarnings("ignore:NLP recognizer")


def written(folder, content):
    (folder / "own.yaml").write_text(yaml.safe_dump(content))
    return folder / "own.yaml"


def by_presidio(file, texts, language="en", **asked):
    from presidio_analyzer import AnalyzerEngineProvider
    from tldextract import tldextract

    tldextract.TLD_EXTRACTOR = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
    analyzer = AnalyzerEngineProvider(analyzer_engine_conf_file=file).create_engine()
    results = (analyzer.analyze(text, language, **asked) for text in texts)
    rows = (sorted((r.start, r.end, r.entity_type, r.score) for r in found) for found in results)
    return [[(*row[:3], pytest.approx(row[3], abs=1e-4)) for row in found] for found in rows]


def engine(name="spacy", **models):
    return {"nlp_engine_name": name, "models": [{"lang_code": code, "model_name": m} for code, m in models.items()]}


def folder_of(pipeline):
    """Presidio itself would look for it on GitHub."""
    return str(pipelines.find(pipeline, silent).folder)


def names_in(results):
    return {t[s[0] : s[1]] for t, spans in zip(TEXTS, results, strict=True) for s in spans if s[2] == "PERSON"}


@pytest.mark.slow
def test_the_transformers_engine(tmp_path):
    def content(pipeline):
        nlp = engine("transformers", en={"spacy": pipeline, "transformers": BERT})
        return {"nlp_configuration": nlp | {"ner_model_configuration": {"aggregation_strategy": "first"}}}

    # The last is longer than the model's window.
    texts = [*TEXTS, "We waited for the parcel all day. " * 80 + "Please call Maria Garcia."]
    expected = by_presidio(written(tmp_path, content(folder_of(SM))), texts)
    masker = build_masker(f"presidio?config={written(tmp_path, content(SM))}&entities=all")
    assert masker.detect(texts) == expected and "John Smith" in names_in(expected[:-1])
    assert masker.traits.title == "Presidio (bert-base-NER, own.yaml, all entities)"
    assert f"{BERT} {build_masker(f'hf:{BERT}').prepare(silent).version[:12]}" in masker.prepare(silent).version


@pytest.mark.slow
def test_a_hugging_face_recogniser_beside_spacy_in_one_of_two_languages(tmp_path):
    model = {"name": "HuggingFaceNerRecognizer", "type": "predefined", "aggregation_strategy": "simple"}
    recognisers = [
        model | {"model_name": BERT, "supported_languages": ["en"], "label_mapping": {"PER": "PERSON"}},
        {"name": "EmailRecognizer", "type": "predefined"},
        STAFF,
    ]
    nlp = engine(en=folder_of(SM), de=folder_of("de_core_news_sm"))
    content = {"supported_languages": ["en", "de"], "nlp_configuration": nlp, "default_score_threshold": 0.6}
    file = written(tmp_path, content | {"recognizer_registry": {"recognizers": recognisers}})
    expected = by_presidio(file, TEXTS)
    # The recogniser also reports labels that it has no mapping for.
    assert {"MISC", "EMAIL_ADDRESS"} <= {span[2] for spans in expected for span in spans}
    found = build_masker(f"presidio?config={file}").detect(TEXTS)
    assert found == [[span for span in spans if span[2] != "EMAIL_ADDRESS"] for spans in expected]

    recognisers[0]["model_name"] = str(tmp_path / "only English needs this")
    written(tmp_path, content | {"recognizer_registry": {"recognizers": recognisers}})
    german = build_masker(f"presidio?config={file}&language=de").detect(TEXTS)
    written(tmp_path, content | {"recognizer_registry": {"recognizers": recognisers[1:]}})
    assert [[s for s in spans if s[2] != "EMAIL_ADDRESS"] for spans in by_presidio(file, TEXTS, "de")] == german


@pytest.mark.parametrize("name", ["no_op", "slim"])
def test_engines_without_an_entity_recogniser(tmp_path, name):
    nlp = NO_ENGINE if name == "no_op" else engine("slim", en=folder_of(SM))
    file = written(tmp_path, {"nlp_configuration": nlp, "recognizer_registry": {"recognizers": [STAFF]}})
    masker = build_masker(f"presidio?config={file}")
    assert str(installed_presidio()) in masker.prepare(silent).version
    assert masker.detect(TEXTS) == by_presidio(file, TEXTS)
    assert names_in(masker.detect(TEXTS)) == {"zzyzx", "Wei"}


def test_recognisers_of_a_language_that_is_not_listed_are_left_out_as_presidio_does(tmp_path):
    recognisers = {"recognizers": [STAFF | {"supported_language": "de"}]}
    file = written(tmp_path, {"nlp_configuration": engine(de=folder_of(SM)), "recognizer_registry": recognisers})
    masker = build_masker(f"presidio?config={file}&entities=all")
    found = masker.detect(TEXTS)
    assert found == by_presidio(file, TEXTS, "de") and "zzyzx" not in names_in(found)
    assert "does not list 'de'" in masker.notes()[0]


def test_allow_lists(tmp_path):
    content = {"nlp_configuration": engine(en=folder_of(SM)), "recognizer_registry": {"recognizers": [STAFF]}}
    file, words, keys = written(tmp_path, content), tmp_path / "allowed.txt", set()
    for match, entries, gone in [("exact", ["zzyzx", "Smith"], {"zzyzx"}), ("regex", ["smit{1,2}h$"], {"John Smith"})]:
        words.write_text("\ufeff" + "\r\n\r\n".join(entries), encoding="utf-8")
        masker = build_masker(f"presidio?config={file}&allow_list={words}&allow_list_match={match}")
        found = masker.detect(TEXTS)
        assert found == by_presidio(file, TEXTS, allow_list=entries, allow_list_match=match)
        assert {"zzyzx", "John Smith"} - names_in(found) == gone
        keys.add(masker.prepare(silent).key)
        assert "zzyzx" not in repr([masker.traits, masker.prepare(silent)])
    assert len(keys) == 2
    words.write_text("John Smith")
    optimised = build_masker(f"presidio?allow_list={words}")
    assert "John Smith" not in names_in(optimised.detect(TEXTS)) and not optimised.notes()
    words.write_text("a(")
    with pytest.raises(InputError, match="no regular expression"):
        build_masker(f"presidio?allow_list={words}&allow_list_match=regex")


def registry(*recognisers):
    return {"nlp_configuration": NO_ENGINE, "recognizer_registry": {"recognizers": list(recognisers)}}


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ({"allow_list": ["Ann"]}, "Unknown configuration key(s) in analyzer configuration: ['allow_list']"),
        ({"nlp_configuration": {"nlp_engine_name": "spacy"}}, "missing required fields: ['models']"),
        ({"nlp_configuration": engine("flair", en="ner")}, "NLP engine 'flair' is not available"),
        ({"nlp_configuration": NO_ENGINE, "default_score_threshold": 50}, "between 0.0 and 1.0"),
        ({"nlp_configuration": NO_ENGINE, "supported_languages": ["en", "German"]}, "Invalid language code format"),
        (registry({"name": "OurRecognizer"}), "Predefined recognizer 'OurRecognizer' not found"),
        (registry(STAFF | {"deny_list": []}), "must have at least one of 'patterns' or 'deny_list'"),
    ],
)
def test_a_file_that_presidio_refuses_is_refused_with_its_reason(tmp_path, content, reason):
    file = written(tmp_path, content)
    with pytest.raises(ValueError) as its_own:
        by_presidio(file, TEXTS)
    assert reason in f"{its_own.value} {its_own.value.__cause__}"
    with pytest.raises((InputError, MaskerError), match=r"own\.yaml") as refusal:
        build_masker(f"presidio?config={file}").detect(TEXTS)
    assert reason in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_recogniser_that_calls_a_service_is_noted(tmp_path):
    (note,) = build_masker(f"presidio?config={written(tmp_path, registry('AzureAILanguageRecognizer'))}").notes()
    assert "AzureAILanguageRecognizer, which sends the texts to a service" in note
