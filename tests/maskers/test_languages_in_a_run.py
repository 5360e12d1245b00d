"""A mixed set of templates through real maskers."""

import json

import pandas as pd
import pytest
import yaml

from piiaudit.engine.preflight import preflight
from piiaudit.engine.runner import execute
from piiaudit.maskers.by_language import attach_languages
from piiaudit.maskers.languages import fit_to_languages
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.paths import BUILT_IN
from piiaudit.progress import silent
from tests import toy_maskers
from tests.building import cli, run_of
from tests.maskers.chat_server import chat_server, sentence_of

NAMES = ["Sarah", "Jürgen", "Mehmet", "Aaliyah", "Wei", "Katrin"]
MODELS = {"en": "en_core_web_sm", "de": "de_core_news_sm"}
LINES = {
    code: (BUILT_IN / "templates" / file).read_text(encoding="utf-8").splitlines()[:12]
    for code, file in (("en", "chat.txt"), ("de", "chat-de.txt"))
}

pytestmark = pytest.mark.slow


def test_a_masker_for_each_language_answers_as_its_parts_do_alone(tmp_path):
    rows = [(line, code) for pair in zip(*LINES.values(), strict=True) for line, code in zip(pair, LINES, strict=True)]
    pd.DataFrame(rows, columns=["template", "language"]).to_csv(tmp_path / "mixed.csv", index=False)
    pd.DataFrame({"name": NAMES}).to_csv(tmp_path / "names.csv", index=False)
    specs = {code: f"presidio:{model}" for code, model in MODELS.items()}
    maskers = [part for code, spec in specs.items() for part in ("--masker", f"{code}={spec}", "--masker", spec)]
    cli("run", "--names", "names.csv", "--templates", "mixed.csv", *maskers, "--out", "out", cwd=tmp_path)

    joined, *_ = json.loads((tmp_path / "out/summary.json").read_bytes())["maskers"]
    assert joined["title"] == "Presidio (en_core_web_sm) for English + Presidio (de_core_news_sm) for German"
    outcomes = pd.read_csv(tmp_path / "out/outcomes.csv").pivot(
        index=["template", "name"], columns="masker", values="outcome"
    )
    english = outcomes.index.get_level_values("template") % 2 == 1
    assert (outcomes[specs["en"]] != outcomes[specs["de"]]).sum() > 20
    assert outcomes[joined["masker"]].equals(outcomes[specs["en"]].where(english, outcomes[specs["de"]]))
    judged = cli("gate", tmp_path / "out", *maskers[:2], *maskers[4:6], status=1).stdout
    assert judged.splitlines()[-1].startswith(
        "Gate failed: Presidio small for English + Presidio German for German misses"
    )


def test_a_presidio_configuration_gets_each_text_in_its_own_language(tmp_path):
    from presidio_analyzer import AnalyzerEngineProvider

    models = [{"lang_code": code, "model_name": pipelines.find(name, silent).source} for code, name in MODELS.items()]
    settings = {
        "supported_languages": list(MODELS),
        "nlp_configuration": {"nlp_engine_name": "spacy", "models": models},
    }
    (file := tmp_path / "ours.yaml").write_text(yaml.safe_dump(settings))
    texts = {
        line.replace("{{Name}}", name): code for code in LINES for line in LINES[code][:6] for name in NAMES[:3]
    } | {"Sarah Smith a appelé.": "fr"}
    (spec,) = fit_to_languages([f"presidio?config={file}"], texts.values())
    assert fit_to_languages([spec], texts.values()) == (spec,)
    execute(run := run_of(list(texts), spec, languages=texts.values()))

    analyzer = AnalyzerEngineProvider(analyzer_engine_conf_file=file).create_engine()
    theirs = [analyzer.analyze(text, code if code in MODELS else "en", ["PERSON"]) for text, code in texts.items()]
    ours = [sorted(span[:2] for span in spans if span.label == "PERSON") for spans in run.results(0)]
    assert ours == [sorted((found.start, found.end) for found in each) for each in theirs]
    assert sum(map(bool, ours)) > 10
    assert not any("say nothing of" in note for note in run.status().notes)


def test_a_language_model_among_the_parts_keeps_its_tokens_its_prompt_and_its_second_answers():
    texts = {f"{word} Dave {n}": code for n in range(15) for word, code in (("Hallo", "de"), ("Hi", "en"))}
    with chat_server() as server:
        (spec,) = fit_to_languages([f"de={server.spec}&price=2", f"en={toy_maskers.spec('nothing')}"], texts.values())
        ((_, estimate),) = preflight([spec], list(attach_languages(texts, texts.values()))).remote
        execute(run := run_of(list(texts), spec, languages=texts.values()))
    (record,) = run.maskers()
    asked_twice = [number for number in record.second_answers if number % 2 == 0]
    assert {sentence_of(request).split()[0] for request in server.requests} == {"Hallo"}
    assert len(server.requests) == record.costs.usage.replies == 15 + len(asked_twice) > 15
    assert [json.loads(record.second_answers[number]) for number in asked_twice] == [
        f"Hallo [NAME] {number // 2}" for number in asked_twice
    ]
    assert (estimate.requests, estimate.repeats) == (15, 10)
    # Only half of the messages are paid for.
    assert record.costs.dollars_a_million == pytest.approx(2 * estimate.tokens / 30)
    assert record.prompt.startswith("For German:\n")


def test_a_text_keeps_its_language_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    texts = {"Dave": "de", "Li": "en", "Ann": "de"}
    (spec,) = fit_to_languages([f"de={toy_maskers.spec('everything')}", f"en={toy_maskers.spec('nothing')}"], ["de"])
    with distributed.LocalCluster(1, host="127.0.0.1", dashboard_address=None, processes=True) as cluster:
        execute(run := run_of(list(texts), spec, languages=texts.values()), scheduler=cluster.scheduler_address)
    assert list(map(bool, run.results(0))) == [True, False, True]


def test_a_part_that_needs_torch_runs_after_one_that_does_without():
    pytest.importorskip("transformers")
    texts = {"Ich habe mit Angela Schneider gesprochen.": "de", "I spoke to Sarah Smith about it.": "en"}
    (spec,) = fit_to_languages(["de=presidio:de_core_news_sm", "en=hf:dslim/bert-base-NER"], texts.values())
    execute(run := run_of(list(texts), spec, languages=texts.values()))
    assert [[span[:3] for span in spans] for spans in run.results(0)] == [[(13, 29, "PERSON")], [(11, 22, "PER")]]
