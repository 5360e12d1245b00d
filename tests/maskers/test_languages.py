"""Maskers and the languages of the texts."""

import json
import pickle
import re
from collections import Counter
from contextlib import closing
from dataclasses import asdict

import pytest

from piiaudit.engine import attachments, cleanup, in_process, store, stored
from piiaudit.engine.cache import Cache
from piiaudit.engine.preflight import preflight
from piiaudit.engine.runner import execute
from piiaudit.errors import InputError
from piiaudit.maskers.base import Precomputed, Remote
from piiaudit.maskers.by_language import TextWithLanguage, attach_languages
from piiaudit.maskers.languages import fit_to_languages, join_language_specs, language_mismatch_notes
from piiaudit.maskers.permissions import ALLOWED_FILE, check_allowed
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.registry import build_masker, without_paths
from piiaudit.maskers.spec import Spec
from piiaudit.name_labels import is_person
from piiaudit.progress import silent
from tests import toy_maskers
from tests.building import run_of

SMALL, GERMAN = "presidio:en_core_web_sm", "presidio:de_core_news_sm"
EVERYTHING, NOTHING, CAPITALS = map(toy_maskers.spec, ("everything", "nothing", "capitals"))
TEXTS = {"Dave called.": "en", "Dave hat angerufen.": "de", "Dave ha llamado.": "es", "Dave?": "", "Hallo Dave": "de"}


def joined(**parts):
    return str(Spec("by-language", "", parts))


def parts_of(spec):
    return Spec.parse(spec).options


def detect(spec, texts=TEXTS):
    return in_process.detect(spec, list(texts), languages=texts.values())


def run_in(texts, *maskers):
    return run_of(list(texts), *maskers, languages=texts.values())


def test_maskers_given_by_language_fold_into_one_and_a_repeated_language_starts_the_next():
    specs = ["de=a:1", "aws?region=x&rate=2", "EN,fr=b?x=1&y=2+3", "other=c", "de=d", "en=e"]
    first, alone, second = join_language_specs(specs)
    assert parts_of(first) == {"de": "a:1", "en": "b?x=1&y=2+3", "fr": "b?x=1&y=2+3", "other": "c"}
    assert (alone, second) == ("aws?region=x&rate=2", "by-language?de=d&en=e")
    assert join_language_specs(join_language_specs(specs)) == join_language_specs(specs)


@pytest.mark.parametrize(
    ("specs", "said"),
    [
        (["german=" + SMALL], "'german' is not a language's code"),
        (["de="], "Name one masker for German"),
        (["de=" + joined(en=SMALL)], "Name one masker for German"),
        (["de=nonesuch"], "'nonesuch' is not a masker"),
        (["by-language"], "Give a masker for each language"),
        (["by-language?de=aws?region=x&timeout=5"], "give it on its own"),
    ],
)
def test_a_wrong_list_of_languages_is_refused(specs, said):
    with pytest.raises(InputError, match=said):
        build_masker(*join_language_specs(specs))


@pytest.mark.parametrize(
    ("parts", "hidden"),
    [
        ({"de": EVERYTHING, "en": NOTHING}, {"de"}),
        ({"de": NOTHING, "en": EVERYTHING}, {"en", "es", ""}),
        ({"de": NOTHING, "en": NOTHING, "other": EVERYTHING}, {"es", ""}),
        ({"es": EVERYTHING, "de": NOTHING}, {"es", "en", ""}),
    ],
)
def test_each_text_goes_to_its_language_s_masker_or_to_the_one_for_the_rest(parts, hidden):
    assert [bool(spans) for spans in detect(joined(**parts))] == [code in hidden for code in TEXTS.values()]


def test_a_text_keeps_its_language_on_the_way_to_a_worker():
    text = pickle.loads(pickle.dumps(TextWithLanguage("Hallo", "de")))
    assert (text, text.language) == ("Hallo", "de")


def test_a_label_marks_a_name_only_for_the_part_that_says_so():
    own = toy_maskers.spec("own_label")
    spec = joined(de=f"{own}?labels=KUNDE", en=own)
    masker = build_masker(spec)
    found = detect(spec, {"Dave": "de", "Li": "en"})
    assert [is_person(spans[0].label, masker.traits.person_labels) for spans in found] == [True, False]
    assert masker.prepare(silent) != build_masker(joined(de=own, en=f"{own}?labels=KUNDE")).prepare(silent)


def test_identity_and_title_say_which_masker_has_which_language():
    one, swapped = build_masker(joined(de=EVERYTHING, en=NOTHING)), build_masker(joined(de=NOTHING, en=EVERYTHING))
    assert one.prepare(silent).key != swapped.prepare(silent).key
    assert one.traits.title == "tests.toy_maskers.everything for German + tests.toy_maskers.nothing for English"
    assert not one.traits.pinned and not isinstance(one, Remote | Precomputed)
    shared = build_masker(joined(de=SMALL, fr=SMALL, other="spacy:en_core_web_sm")).traits
    assert shared.title == "Presidio (en_core_web_sm) for German and French + spaCy (en_core_web_sm) for other text"
    assert shared.pinned and shared.worker_megabytes == 2 * build_masker(SMALL).traits.worker_megabytes


def test_the_cache_tells_one_text_in_two_languages_apart_and_forgets_both():
    spec = joined(de=EVERYTHING, en=NOTHING)
    runs = [run_in({"Dave": code, "Hallo Dave": "de"}, spec) for code in ("de", "en")]
    for run in runs:
        run.put(stored.RUN_OPTIONS, stored.RunOptions(reuse=True))
        execute(run)
    assert [[bool(spans) for spans in run.results(0)] for run in runs] == [[True, True], [False, True]]
    assert runs[1].maskers()[0].reused.count == 1
    key = runs[0].maskers()[0].identity.key
    cleanup.delete(runs[0])
    with closing(Cache()) as cache:
        assert all(cache.get(key, [TextWithLanguage("Dave", "en"), TextWithLanguage("Hallo Dave", "de")]))
        cleanup.delete(runs[1])
        assert cache.maskers() == []


def test_a_study_without_languages_refuses_a_masker_for_each():
    with pytest.raises(InputError, match="does not know its texts' languages"):
        run_of(["Dave"], joined(de=EVERYTHING, en=NOTHING))


def told(service):
    """The language that the service was told for each text."""
    found = {}
    for body in (request.body for request in service.requests):
        if "analysisInput" in body:
            found |= {document["text"]: document["language"] for document in body["analysisInput"]["documents"]}
        elif "LanguageCode" in body:
            found[body["Text"]] = body["LanguageCode"]
        else:
            found |= dict.fromkeys(body["text"], body["language"])
    found.pop("Hello.", None)
    return found


@pytest.mark.parametrize("kind", ["aws", "azure", "presidio server"])
def test_a_service_is_told_each_text_s_language_unless_its_spec_sets_one(start, tmp_path, kind):
    service, spec = start(kind)
    if kind == "presidio server":
        file = tmp_path / "service.toml"
        file.write_text(file.read_text() + '\nlanguages = ["de", "en", "es"]')
    texts = {text: code for text, code in TEXTS.items() if kind != "aws" or code != "de"}
    (fitted,) = fit_to_languages([spec], texts.values())
    assert fit_to_languages([fitted], texts.values()) == (fitted,)
    assert all(detect(fitted, texts))
    assert told(service) == {text: code or "en" for text, code in texts.items()}
    assert language_mismatch_notes([fitted], Counter(texts.values())) == []

    assert fit_to_languages([spec], ["es"]) == (f"{spec}&language=es",)
    assert fit_to_languages([spec], ["en", ""]) == (spec,)
    fixed = f"{spec}&language=en"
    assert fit_to_languages([fixed], TEXTS.values()) == (fixed,)
    assert "is set up for English, but the text is in German" in language_mismatch_notes([fixed], {"de": 3})[0]


def test_a_service_among_the_parts_is_told_the_language_too():
    azure = "azure?endpoint=https://ours.example.com"
    (fitted,) = fit_to_languages([f"de={azure}", f"en={SMALL}"], ["de", "en"])
    assert parts_of(fitted) == {"de": f"{azure}&language=de", "en": SMALL}
    (fitted,) = fit_to_languages([f"en={SMALL}", f"other={azure}"], ["de", "en", "fr", ""])
    assert parts_of(fitted) == {"en": SMALL, "other": azure, "de": f"{azure}&language=de", "fr": f"{azure}&language=fr"}
    assert fit_to_languages([fitted], ["de", "en", "fr", ""]) == (fitted,)


@pytest.mark.parametrize(
    ("kind", "code", "said"),
    [
        ("aws", "de", "Amazon Comprehend does not support German.* only English and Spanish.*de=SPEC.*language=en"),
        ("azure", "is", "Azure Language does not support Icelandic"),
        ("presidio server", "de", "only English. If the service does read German, add 'de'"),
    ],
)
def test_a_service_that_lacks_a_language_is_refused_before_anything_is_sent(start, kind, code, said):
    service, spec = start(kind)
    for specs in ([spec], [f"en={spec}"], [f"{code}={spec}", f"en={SMALL}"]):
        with pytest.raises(InputError, match=said):
            fit_to_languages(specs, ["en", code])
    assert fit_to_languages([f"en={spec}", f"{code}={SMALL}"], ["en", code])
    assert not service.requests


def test_a_service_that_takes_no_language_is_left_as_it_is(start):
    for _, spec in (start("gcp"), start("company spans")):
        assert fit_to_languages([spec], ["de", "en"]) == (spec,)
        assert language_mismatch_notes([spec], {"de": 1}) == []
    with pytest.raises(InputError, match=re.escape("service.toml has no {{language}}")):
        build_masker(f"{spec}&language=de")


def test_a_web_service_gets_the_language_as_its_file_spells_it(tmp_path):
    file = tmp_path / "ours.toml"
    file.write_text(
        'format = 1\nurl = "http://127.0.0.1:9/{{language}}/mask"\nlanguages = ["en-GB", "de-DE"]\nreply.redacted = ""'
    )
    (spec,) = fit_to_languages([f"http:{file}"], ["de"])
    assert build_masker(spec).config.url == "http://127.0.0.1:9/de-DE/mask"
    assert build_masker(f"http:{file}").config.url == "http://127.0.0.1:9/en-GB/mask"
    assert build_masker(spec).prepare(silent) != build_masker(f"http:{file}").prepare(silent)
    with pytest.raises(InputError, match="is not a language's code"):
        build_masker(f'http:{file}?language=de"/../x')


def test_a_presidio_server_in_english_is_the_masker_that_it_was_with_the_language_written_in(tmp_path):
    head = 'format = 1\npreset = "presidio"\nurl = "http://127.0.0.1:9"\n'
    (tmp_path / "a.toml").write_text(head)
    (tmp_path / "b.toml").write_text(head + """request.body = '{"text": "{{texts}}", "language": "en"}'""")
    preset, written = (f"http:{tmp_path / name}" for name in ("a.toml", "b.toml"))
    assert build_masker(preset).prepare(silent) == build_masker(written).prepare(silent)
    assert "is set up for English" in language_mismatch_notes([written], {"de": 1})[0]


def test_the_estimate_counts_only_the_texts_that_each_service_gets(start):
    (aws_service, aws), (azure_service, azure) = start("aws"), start("azure")
    texts = list(attach_languages(TEXTS, TEXTS.values()))
    ((_, estimate),) = preflight([joined(es=aws, de=azure, other=NOTHING)], texts).remote
    # One text at Comprehend's minimum of three units, and two of Azure's records in one request.
    assert (estimate.requests, estimate.dollars, estimate.paid) == (2, pytest.approx(0.0003 + 0.002), True)
    assert estimate.destination == f"{aws_service.url} and {azure_service.url}"
    ((_, idle),) = preflight([joined(fr=azure, en=NOTHING)], texts).remote
    assert (idle.requests, idle.destination) == (0, azure_service.url)


def test_a_part_s_upload_is_kept_with_the_run_checked_against_its_own_texts_and_filed_without_its_folder():
    upload = store.owner_folder("uploads", store.LOCAL) / "x y" / "deutsch.csv"
    upload.parent.mkdir()
    upload.write_text(f"id,redacted\n{sentence_id('Hallo Dave')},Hallo ***\n")
    spec = joined(de=f"recorded:{upload}?version=2+b", en=NOTHING)
    (warning,) = preflight([spec], list(attach_languages(TEXTS, TEXTS.values()))).warnings
    assert "has no result for 1 of 2 sentences" in warning
    assert parts_of(without_paths(spec)) == {"de": "recorded:deutsch.csv?version=2+b", "en": NOTHING}

    run = run_in({"Hallo Dave": "de", "Hi Dave": "en"}, spec)
    assert attachments.uploads_needed_by(run) == {upload}
    upload.unlink()
    execute(run)
    assert run.results(0) == ["Hallo ***", []]
    assert "x y" not in json.dumps(asdict(run.maskers()[0].identity))


def test_on_a_shared_server_every_part_must_be_allowed(home):
    check_allowed(joined(de="hf:dslim/bert-base-NER", en=SMALL), shared=True)
    with pytest.raises(InputError, match="runs code"):
        check_allowed(joined(de=CAPITALS, en=SMALL), shared=False)
    (spec,) = fit_to_languages(["aws?region=eu-west-1"], ["en", "es"])
    with pytest.raises(InputError, match=ALLOWED_FILE):
        check_allowed(spec, shared=True)
    (home / ALLOWED_FILE).write_text("aws?region=eu-west-1")
    check_allowed(spec, shared=True)


@pytest.mark.parametrize(
    ("spec", "counts", "said"),
    [
        (SMALL, {"en": 40, "": 3}, None),
        (SMALL, {"": 3}, None),
        ("spacy:xx_ent_wiki_sm", {"de": 3}, None),
        (CAPITALS, {"de": 3}, None),
        (SMALL, {"de": 40}, "Presidio (en_core_web_sm) is set up for English, but the text is in German."),
        (SMALL, {"en": 4, "fr": 1, "de": 3, "": 2}, "but 40% of the text is in German and French."),
        (SMALL, {"en": 999, "de": 1}, "but under 1% of the text is in German."),
        (joined(de=GERMAN, en=SMALL), {"en": 5, "de": 5}, None),
        (joined(de=GERMAN, en=SMALL), {"en": 5, "de": 4, "fr": 1}, "English, but 10% of the text is in French."),
        (joined(de=CAPITALS, es=NOTHING), {"de": 1, "fr": 1}, "German, but 50% of the text is in French."),
        ("azure?endpoint=https://ours.example.com&language=pt-BR", {"pt": 1}, None),
        # A finished audit's masker may be gone.
        ("presidio:de_core_news_sm?config=/gone/ours.yaml", {"en": 1}, "presidio:de_core_news_sm is set up for German"),
        ("presidio?config=/gone/ours.yaml&language=de", {"en": 1}, "presidio is set up for German"),
        ("presidio?config=/gone/ours.yaml", {"de": 1}, None),
        ("gone:x", {"de": 1}, None),
        ("by-language", {"de": 1}, None),
    ],
)
def test_a_masker_that_gets_text_in_another_language_is_named(spec, counts, said):
    found = language_mismatch_notes([spec], counts)
    assert [said in sentence for sentence in found] == [True] if said else found == []
