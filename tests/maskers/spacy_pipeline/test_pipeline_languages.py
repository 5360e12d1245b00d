"""Local maskers in other languages than English."""

import pytest

from piiaudit.maskers.permissions import check_allowed
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent

GERMAN, ANY, ENGLISH = "de_core_news_sm", "xx_ent_wiki_sm", "en_core_web_sm"
NAMES = ["Angela Merkel", "Özlem Yıldız", "Siemens", "Mercedes", "Nguyen Thi Lan", "jürgen", "Paris Weiß"]
TEXTS = [
    template.format(name)
    for name in NAMES
    for template in ("Bitte ruf {} am 3.4.2024 in Köln an.", "{} hat die Rechnung bezahlt.", "Viele Grüße\n{}")
]


def as_the_manual_says(model, language):
    """From "Supporting new models and languages" in Presidio's tutorial."""
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    models = [{"lang_code": language, "model_name": pipelines.find(model, silent).source}]
    engine = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models}).create_engine()
    analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[language])
    return [sorted((r.start, r.end, r.entity_type, r.score) for r in analyzer.analyze(t, language)) for t in TEXTS]


@pytest.mark.parametrize(
    ("spec", "model", "language"),
    [
        (f"presidio:{GERMAN}", GERMAN, "de"),
        pytest.param(f"presidio:{ANY}", ANY, "xx", marks=pytest.mark.slow),
        pytest.param(f"presidio:{ANY}?language=de", ANY, "de", marks=pytest.mark.slow),
    ],
)
def test_finds_what_presidio_finds_when_set_up_as_its_manual_says(spec, model, language):
    masker = build_masker(spec)
    identity = masker.prepare(silent)
    assert (identity.model, identity.options["language"]) == (model, language)
    found = masker.detect(TEXTS)
    assert {"PERSON", "ORGANIZATION", "LOCATION"} <= {span.label for spans in found for span in spans}
    assert found == as_the_manual_says(model, language)
    assert not masker.notes()


def test_the_language_is_in_the_identity_unless_it_is_english():
    def options(spec):
        return build_masker(f"presidio{spec}").prepare(silent).options

    assert options("") == options(f":{ENGLISH}?language=en") == {"entities": "PERSON,LOCATION,NRP,DATE_TIME"}
    assert options("?language=de") == options(f":{GERMAN}") != options(f":{GERMAN}?language=en")


def test_a_language_that_is_not_the_pipelines_is_allowed_with_a_note():
    masker = build_masker(f"presidio:{ENGLISH}?language=de")
    assert masker.prepare(silent).options["language"] == "de"
    assert masker.traits.title == f"Presidio ({ENGLISH}, language de)"
    assert masker.notes() == [f"Presidio was told to read 'de', but its pipeline {ENGLISH} was made for 'en'."]


def test_a_folder_gives_its_language_and_its_own_word_for_a_name(tmp_path):
    import spacy

    nlp = spacy.blank("sv")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PRS", "pattern": "Åsa"}])
    nlp.to_disk(tmp_path / "svenska")
    for kind, label in (("spacy", "PRS"), ("presidio", "PERSON")):
        masker = build_masker(f"{kind}:{tmp_path / 'svenska'}")
        masker.prepare(silent)
        assert masker.languages() == ("sv",)
        assert [span[:3] for span in masker.detect(["Ring Åsa nu"])[0]] == [(5, 8, label)]
    assert "PRS, which was mapped to PERSON" in masker.notes()[0]


@pytest.mark.parametrize(
    ("spec", "languages"),
    [
        ("presidio", ("en",)),
        ("presidio:fr_core_news_lg", ("fr",)),
        ("presidio?language=es", ("es",)),
        (f"presidio:{ANY}", ()),
        (f"presidio:{ANY}?language=it", ("it",)),
        ("spacy:pl_core_news_md", ("pl",)),
        (f"spacy:{ANY}", ()),
        ("hf:dslim/bert-base-NER", ("en",)),
        ("hf:someone/not-downloaded", ()),
    ],
)
def test_languages_are_known_without_a_download_and_open_to_visitors(spec, languages, tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_MODELS", str(tmp_path / "models"))
    assert build_masker(spec).languages() == languages
    assert not list(tmp_path.glob("models/*"))
    check_allowed(spec, shared=True)


@pytest.mark.parametrize(
    ("card", "languages"),
    [
        ("---\nlanguage: de\n---\n# A model", ("de",)),
        ("---\nlanguage:\n- no\n- pt-BR\n---", ("no", "pt")),
        ("---\nlanguage: [en, multilingual]\n---", ()),
        ("---\nlicense: mit\n---", ()),
        ("No heading", ()),
    ],
)
def test_a_models_card_gives_its_languages(tmp_path, card, languages):
    (tmp_path / "README.md").write_text(card)
    assert build_masker(f"hf:{tmp_path}").languages() == languages
