import json
import os
import subprocess
import sys
from collections import Counter
from functools import partial

import pandas as pd
import pytest

from piiaudit.engine.runner import execute
from piiaudit.engine.store import list_runs
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.progress import silent
from piiaudit.studies.pii_types import charts
from piiaudit.studies.pii_types.generator import generate
from piiaudit.studies.pii_types.labels import default_map, known_labels, with_every_type
from piiaudit.studies.pii_types.rates import FIGURES
from piiaudit.studies.pii_types.results import create_study, load_study
from tests.building import cli

MASKERS = r"""
import re

def staff(texts):
    if any("boom" in text for text in texts):
        raise ValueError("exploded")
    return [[(*found.span(), "STAFF_ID", 0.6) for found in re.finditer(r"[EB]-\d+| X-\d+", text)] for text in texts]

def redact(texts):
    return [re.sub(r"[EB]-\d+", "<ID>", text) for text in texts]

def broken(texts):
    raise ValueError("exploded")
"""
CASES = """text,seed,type,dimension
Staff E-1 left.,E-1,Staff ID,plain
Badge B-2 is lost.,B-2,<b>Badge</b>,plain
Staff X-3 left.,X-3,Staff ID,odd
=Staff Q-4 left.,Q-4,Staff ID,odd
Staff Q-5 met E-6.,Q-5,Staff ID,odd
Staff E-7 went boom.,E-7,Staff ID,odd
"""


@pytest.fixture
def types(tmp_path):
    (tmp_path / "own.py").write_text(MASKERS)
    (tmp_path / "cases.csv").write_text(CASES)
    return partial(cli, "types", "--out=out", cwd=tmp_path)


def results(tmp_path):
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["format"] == 1
    return summary["results"]


def figures(result):
    return pytest.approx([result[figure] for figure in FIGURES])


def test_own_cases_types_and_maskers(types, tmp_path):
    done = types("--cases=cases.csv", "--masker=python:own:staff", "--masker=python:own:redact")
    spans, redacted = results(tmp_path)
    assert (spans["masker"], spans["cases"], spans["unscored"], spans["labelled"]) == ("python:own:staff", 6, 1, True)
    assert figures(spans) == [1 / 5, 3 / 5, 1 / 5, 1 / 5]
    assert figures(spans["tolerant"]) == [1 / 5, 2 / 5, 1 / 5, 2 / 5]
    assert figures(spans["by_dimension"]["plain"]) == [0, 0, 1 / 2, 1 / 2]
    assert [row["claimed"] for row in spans["by_type"].values()] == [True, None]
    assert (figures(redacted), redacted["labelled"]) == ([2 / 6, 3 / 6, 0, 3 / 6], False)
    assert "exploded" in done.stderr
    assert "wrong labels cannot be known" in done.stderr

    outcomes = pd.read_csv(tmp_path / "out/outcomes.csv")
    assert outcomes["strict"].tolist()[:6] == ["correct", "misclassified", *["non_identified"] * 3, "unscored"]
    assert outcomes["text"][3] == "'=Staff Q-4 left."
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<svg" in report
    assert "&lt;b&gt;Badge" in report
    assert "<b>Badge" not in report

    study = load_study(list_runs(kind="types")[0])
    assert load_study(list_runs(kind="types")[0], threshold=0.7).outcomes["empty"][:5].all()
    for rows, columns, masker in (("type", "dimension", spans["title"]), ("dimension", "masker", None)):
        for figure in FIGURES:
            for _, cell in charts.heatmap_cells(study, rows, columns, figure, "strict", masker).dropna().iterrows():
                share = len(charts.failing_cases(study, cell, figure, "strict")) / cell["scored"]
                assert share == pytest.approx(1 - cell["rate"] if figure == "correct" else cell["rate"])


def test_an_edited_label_map_is_taken_back(types, tmp_path):
    types("--cases=cases.csv", "--masker=python:own:staff")
    labels = pd.read_csv(tmp_path / "out/labels.csv")
    labels.loc[1, ["labels", "claimed"]] = ["OTHER, STAFF_ID", "no"]
    labels.to_csv(tmp_path / "mine.csv", index=False)
    types("--cases=cases.csv", "--masker=python:own:staff", "--labels=mine.csv")
    [result] = results(tmp_path)
    assert figures(result) == [1 / 5, 3 / 5, 0, 2 / 5]
    assert result["by_type"]["<b>Badge</b>"]["claimed"] is False
    assert result["claimed_types"]["correct"] == 1 / 4


def test_a_masker_that_scores_nothing_has_no_rates_and_fails(types, tmp_path):
    done = types("--cases=cases.csv", "--masker=python:own:broken", status=2)
    assert "exploded" in done.stderr
    assert [results(tmp_path)[0][figure] for figure in FIGURES] == [None] * 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--cases=cases.csv", "--size=5"], "for generated texts"),
        (["--cases=none.csv"], "There is no file"),
        (["--labels=mine.csv", "--size=5"], "No row of the label map fits"),
    ],
)
def test_bad_input_exits_with_2(types, tmp_path, options, message):
    (tmp_path / "mine.csv").write_text("masker,type,labels\naws,PERSON,NAME\n")
    done = types(*options, status=2)
    assert message in done.stderr


@pytest.mark.slow
def test_presidio_matches_a_direct_count_with_the_library(monkeypatch):
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider
    from tldextract import tldextract

    from piiaudit.maskers.presidio.config import stock_nlp_configuration

    cases = generate(288)
    run = create_study(cases, ["presidio:en_core_web_sm?recognisers=stock"])
    execute(run)
    study = load_study(run)

    monkeypatch.setattr(tldextract, "TLD_EXTRACTOR", tldextract.TLDExtract(cache_dir=None, suffix_list_urls=()))
    models = [{"lang_code": "en", "model_name": pipelines.find("en_core_web_sm", silent).source}]
    nlp = NlpEngineProvider(nlp_configuration=stock_nlp_configuration() | {"models": models}).create_engine()
    analyzer = AnalyzerEngine(nlp_engine=nlp)
    renamed = {"DATE_TIME": "DATE_OF_BIRTH", "LOCATION": "STREET_ADDRESS", "US_BANK_NUMBER": "BANK_ACCOUNT"}
    expected = []
    for case in cases.cases:
        found = sorted(analyzer.analyze(case.text, "en"), key=lambda each: (-each.score, each.entity_type))
        labels = [each.entity_type for each in found if case.text[each.start : each.end] == case.seed]
        right = labels and renamed.get(labels[0], labels[0]) == case.type
        expected.append(("correct" if right else "misclassified" if labels else "non_identified", not found))
    assert list(zip(study.outcomes["strict"], study.outcomes["empty"], strict=True)) == expected
    assert min(Counter(expected).values()) > 10

    listed = set(known_labels("presidio").offered)
    assert listed - set(analyzer.get_supported_entities("en")) == set()
    assert set(analyzer.get_supported_entities("en")) - listed <= {"ORGANIZATION"}


@pytest.mark.slow
def test_presidio_uses_every_recogniser_and_context_and_no_network(tmp_path):
    spec = with_every_type("presidio:en_core_web_sm")
    build_masker(spec).prepare(silent)
    script = f"""
import json, sys
attempts = []
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        attempts.append(event)
        raise OSError("offline")
sys.addaudithook(refuse)
from piiaudit.maskers.registry import build_masker
from piiaudit.studies.pii_types.generator import generate
found = build_masker({spec!r}).detect(["My phone is 212-555-0142", "It is 212-555-0142", *generate(192).texts()])
print(json.dumps([attempts, found]))
"""
    env = os.environ | {"PIIAUDIT_WORKER": "1", "TLDEXTRACT_CACHE": str(tmp_path)}
    printed = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, check=True).stdout
    attempts, found = json.loads(printed)
    assert attempts == []
    with_context, without = ([score for *_, label, score in spans if label == "PHONE_NUMBER"] for spans in found[:2])
    assert with_context > without > []
    used = {span[2] for spans in found for span in spans}
    for pii_type, row in default_map(known_labels(spec), generate(16).types(), ["PERSON"]).items():
        assert used & set(row.labels), pii_type


@pytest.mark.parametrize(
    ("spec", "label"),
    [
        *(("gcp?project=p", label) for label in ("INDIA_PAN_INDIVIDUAL", "FINANCIAL_ACCOUNT_NUMBER", "DOMAIN_NAME")),
        ("gcp?project=p", "ORGANIZATION_NAME"),
        ("azure", "UKNationalHealthNumber"),
    ],
)
def test_cloud_services_are_asked_for_every_type(spec, label):
    assert label in with_every_type(spec)
    assert with_every_type("azure?categories=Person") == "azure?categories=Person"


@pytest.mark.slow
def test_what_makes_a_figure_misleading_is_said_beside_it(tmp_path):
    (tmp_path / "own.py").write_text(MASKERS.replace('"exploded"', "__file__"))
    rows = [f"Staff E-{number} {'left' if number < 8 else 'went boom'}.,E-{number},Badge" for number in range(10)]
    (tmp_path / "cases.csv").write_text("\n".join(["text,seed,type", *rows]))
    maskers = "--masker=python:own:staff", "--masker=python:own:redact"

    def report(*options):
        cli("types", f"--cases={tmp_path}/cases.csv", *maskers, "--out=out", *options, cwd=tmp_path)
        files = {file.name: file.read_text(encoding="utf-8") for file in (tmp_path / "out").iterdir()}
        assert not [name for name, text in files.items() if str(tmp_path) in text]
        return files["report.html"]

    text = report()
    assert "Only 80.0% of the cases could be scored" in text
    assert "covered the item with the label “STAFF_ID”, which does not count here" in text
    assert "Compare it with a masker that gives labels" in text
    text = report("--threshold=0.7", "--reuse")
    assert "The score threshold of 0.7 discards every item that own.staff found" in text
    assert "10 answers were reused" in text
