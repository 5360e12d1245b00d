"""The hand-over, as the engineers would use it: unpacked elsewhere, and in processes that cannot import piiaudit."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.maskers.recipe.export import export_recipe
from piiaudit.maskers.recipe.file import read_recipe
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spacy_pipeline import pipelines
from piiaudit.maskers.spec import Spec
from piiaudit.paths import write_files
from piiaudit.progress import silent
from tests.building import cli, name_table, write_inputs
from tests.maskers.test_recipe import recipe

MODULE = "from name_masker import NameMasker; find = NameMasker().spans"
PRESIDIO = (
    "from presidio_analyzer import AnalyzerEngineProvider\n"
    "engine = AnalyzerEngineProvider('presidio.yaml').create_engine()\n"
    "find = lambda text, language: [(one.start, one.end) for one in engine.analyze(text, language)]"
)
OWN_MASKER = """
import re
from team_words import PATTERN

def find(texts):
    return [[{"start": m.start(), "end": m.start() + 2, "label": "PER"} for m in PATTERN.finditer(t)] for t in texts]
"""
TEXTS = [
    "Sarah O'Neil-Smith flew from Berlin on 12/03/2024, and Zoë's aunt Adaeze stayed in Lagos until Monday.",
    "Frau Müller von Siemens wohnt seit dem 01.02.2020 in Köln, sagt Will.",
    "will you ask mary ann, or the French team at Acme? " * 60,
]


def spans_there(folder, script, texts, *models, language="en"):
    """A spaCy pipeline's folder stands in for its installed package."""
    for model in models:
        if not (folder / model).exists():
            (folder / model).symlink_to(pipelines.find(model, silent).folder)
    # Presidio would spend most of its start on importing transformers.
    absent = ["piiaudit", *{"transformers"} - set(re.findall(r"\w+", (folder / "requirements.txt").read_text()))]
    program = (
        f"import json, sys; sys.modules.update(dict.fromkeys({absent}))\n{script}\n"
        f"print(json.dumps([find(text, {language!r}) for text in json.load(sys.stdin)]))"
    )
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(texts),
        cwd=folder,
        env=environment,
        text=True,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def covered(spans):
    return {at for start, end, *_ in spans for at in range(start, end)}


def assert_same_as_the_audit(out, script, *models):
    with zipfile.ZipFile(out / "handover.zip") as archive:
        archive.extractall(there := out.parent / "engineers")
    audit = Audit.open(there / "confirming-audit")
    found = spans_there(there, script, list(audit.plan.texts()), *models)
    assert list(map(covered, found)) == [covered(json.loads(one)) for one in audit.source.encoded_results(0)]
    missed = []
    for sentence in audit.outcomes().sentence:
        name, template = audit.plan.sentence(sentence)
        missed.append(not covered(template.name_ranges(name)) <= covered(found[sentence]))
    assert missed == list(pd.read_csv(out / "outcomes.csv")["missed"] == 1)
    return there


@pytest.mark.slow
def test_the_teams_own_function_travels_with_it_and_the_commands_for_ci_work(tmp_path):
    (tmp_path / "team_masker.py").write_text(OWN_MASKER)
    (tmp_path / "team_words.py").write_text("import re\nPATTERN = re.compile('[A-Z][a-z]+')")
    inputs = write_inputs(tmp_path, name_table(A=400, B=400))
    cli("run", *inputs, "--masker", "python:team_masker:find", "--out", "first", cwd=tmp_path, process=True)
    cli("fix", "first", "--out", "out", cwd=tmp_path, process=True)
    for file in tmp_path.glob("team_*.py"):
        file.unlink()
    there = assert_same_as_the_audit(tmp_path / "out", MODULE)
    assert re.fullmatch(r"regex==[\d.]+\n", (there / "requirements.txt").read_text())
    readme = (there / "README.md").read_text(encoding="utf-8")
    assert "The fix passes its validation" in readme and str(tmp_path) not in readme
    run, gate = (line.split()[1:] for line in readme.splitlines() if line.startswith("piiaudit "))
    assert "python:name_masker:detect" in run
    cli(*run, cwd=there, process=True)
    cli(*gate, cwd=there)


@pytest.mark.slow
def test_presidio_with_further_labels_and_a_deny_list_as_module_and_as_yaml(tmp_path):
    first = tmp_path / "first"
    (customers := tmp_path / "customers.csv").write_text(cli("names", "census-first").stdout, encoding="utf-8")
    size = "--templates", "chat", "--per-group", 40, "--per-name", 4
    cli("run", "--names", customers, *size, "--by", "race", "--closed-list", "--out", first)
    fix = "fix", first, "--deny-list", customers, "--max-fnr", 15, "--max-gap", 20
    cli(*fix, "--out", tmp_path / "out")
    for script in (MODULE, PRESIDIO):
        there = assert_same_as_the_audit(tmp_path / "out", script, "en_core_web_sm")
    assert "is personal data" in (there / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_presidio_and_bert_on_whole_words(tmp_path):
    maskers = "--masker", "presidio:en_core_web_sm", "--masker", "hf:dslim/bert-base-NER"
    size = "--templates", "chat", "--per-group", 30, "--per-name", 2
    cli("run", *maskers, *size, "--by", "race", "--out", tmp_path / "first")
    # The built-in table would give the proof thousands of sentences.
    fresh = tmp_path / "fresh.csv"
    fresh.write_text(cli("names", "census-first", "--per-group", 40, "--seed", 1).stdout, encoding="utf-8")
    limits = "--max-fnr", 50, "--max-gap", 50
    cli("fix", tmp_path / "first", "--names", fresh, *limits, "--recipe", 1, "--out", tmp_path / "out")
    there = assert_same_as_the_audit(tmp_path / "out", MODULE, "en_core_web_sm")
    assert re.search(r"revision='[0-9a-f]{40}'", (there / "name_masker.py").read_text(encoding="utf-8"))
    assert not (there / "presidio.yaml").exists()


def assert_exports(folder, part, *models, scripts=(MODULE,), language="en", **settings):
    masker = recipe(folder, part, **settings)
    exported = export_recipe(read_recipe(folder / "recipe.toml"), silent)
    write_files(folder, exported.files)
    assert ("presidio.yaml" in exported.files) == (PRESIDIO in scripts)
    expected = list(map(covered, build_masker(masker).detect(TEXTS)))
    assert any(expected)
    for script in scripts:
        assert list(map(covered, spans_there(folder, script, TEXTS, *models, language=language))) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "labels", "threshold"),
    [
        ("en_core_web_sm", ["PERSON", "NRP", "DATE_TIME"], 0),
        ("en_core_web_sm", ["LOCATION", "DATE_TIME"], 0.86),
        ("de_core_news_sm", ["PERSON", "ORGANIZATION", "DATE_TIME"], 0.61),
    ],
)
def test_stock_presidio(model, labels, threshold, tmp_path):
    (tmp_path / "deny-list.txt").write_text("Mary\nMary Ann\nWill\n")
    part = {"masker": f"presidio:{model}", "labels": labels, "threshold": threshold}
    assert_exports(tmp_path, part, model, scripts=(MODULE, PRESIDIO), language=model[:2], deny_list="deny-list.txt")


@pytest.mark.slow
@pytest.mark.parametrize("plain", ["false", "true"])
def test_bert_reads_as_much_of_a_long_text_as_it_did_in_the_audit(plain, tmp_path):
    assert_exports(tmp_path, {"masker": f"hf:dslim/bert-base-NER?plain={plain}", "labels": ["PER", "ORG"]})


@pytest.mark.slow
def test_presidios_own_files(tmp_path):
    own = {"name": "Ours", "supported_language": "en", "supported_entity": "CLIENT", "deny_list": ["Acme"]}
    (tmp_path / "own.yaml").write_text(json.dumps({"recognizers": [own, "SpacyRecognizer"]}))
    (tmp_path / "allowed.txt").write_text("Berlin")
    configured = "presidio:en_core_web_sm?config=own.yaml&allow_list=allowed.txt"
    assert_exports(tmp_path, {"masker": configured, "labels": ["CLIENT", "LOCATION"]}, "en_core_web_sm")


@pytest.mark.slow
def test_spacy_with_a_pipeline_for_each_language(tmp_path):
    joined = str(Spec("by-language", "", {"de": "spacy:de_core_news_sm", "en": "spacy:en_core_web_sm"}))
    part = {"masker": joined, "labels": ["PERSON", "PER"]}
    assert_exports(tmp_path, part, "de_core_news_sm", "en_core_web_sm", whole_words=True)


def test_a_service_is_left_to_the_engineers_own_call(tmp_path):
    part = {"masker": "llm:m?url=http://127.0.0.1:9/v1&reply=names", "labels": ["PERSON", "'); raise SystemExit #"]}
    recipe(tmp_path, part, whole_words=True)
    exported = export_recipe(read_recipe(tmp_path / "recipe.toml"), silent)
    write_files(tmp_path, exported.files)
    script = "from name_masker import NameMasker; find = NameMasker(own_1=lambda *_: [(4, 6, 'PERSON', 1)]).mask"
    assert list(exported.own_calls) == ["own_1"]
    assert spans_there(tmp_path, script, ["ask Adaeze now"]) == ["ask [hidden] now"]
