"""Every command says what it understood of a file of texts, and takes the option that its question names."""

import json
import shlex
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from piiaudit.audit.stored import NamesPlan
from piiaudit.engine import store
from piiaudit.studies.retraining.design import RetrainPlan
from tests.building import cli, made_up
from tests.toy_maskers import spec

CASES = Path(__file__).parents[1] / "cases" / "annotated"


def command(name, tmp_path, *options, **more):
    return cli(name, "--out", tmp_path / "out", "--masker", spec("capitals"), *options, **more)


def answer(asked, label):
    """The options that the question gives for this answer."""
    line = next(line for line in asked.stderr.splitlines() if line.strip().startswith(label))
    return shlex.split(line[line.index(": --") + 2 :])


def test_passages(tmp_path):
    (tmp_path / "a.conll").write_bytes("Ada B-PER O\nmet O O\nJiří B-JUDGE B-PER\n".encode("cp1250"))
    passages = partial(command, "passages", tmp_path, "--passages", tmp_path / "a.conll", "--set", "us-common")
    column = answer(passages(status=2), "Column 2")
    done = passages(*column, "--person-label", "JUDGE", "--encoding", "cp1250", "--fills", 2)
    for said in ("1 passage with 2 names, from a.conll", "“Jiří”", "Taken for persons by your choice: JUDGE."):
        assert said in done.stderr
        assert said in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    reading = json.loads((tmp_path / "out" / "summary.json").read_text(encoding="utf-8"))["setup"]["reading"]
    assert (reading["tag_column"], reading["person_labels"], reading["encoding"]) == ("2", ["JUDGE"], "cp1250")


@pytest.mark.slow
def test_retraining(tmp_path):
    records = [
        {"text": f"Day {n}: {name} sat.", "label": [[8, 8 + len(name), "JUDGE"]]}
        for n, name in enumerate(made_up("J", 30), 10)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    small = (
        "--set",
        "us-common",
        "--set",
        "double-barrelled",
        "--worst",
        1,
        "--seeds",
        2,
        "--steps",
        1,
        "--mentions",
        10,
    )
    retrain = partial(command, "retrain", tmp_path, "--passages", tmp_path / "a.jsonl", *small)
    assert "30 passages with 30 names" in retrain(*answer(retrain(status=2), "JUDGE")).stderr
    assert store.list_runs()[0].plan(RetrainPlan).setup.reading.person_labels == ("JUDGE",)


def outcomes(tmp_path):
    return pd.read_csv(tmp_path / "out" / "outcomes.csv")


def test_a_numbered_name_label_takes_person_for_right(tmp_path):
    command("types", tmp_path, "--cases", CASES / "numbered-labels.jsonl")
    assert outcomes(tmp_path)[["type", "strict"]].values.tolist() == [
        ["GIVENNAME1", "correct"],
        ["LASTNAME1", "correct"],
    ]


def test_types(tmp_path):
    (tmp_path / "a.csv").write_text("Owner,Text,Value,Entity\nSam,we asked Ada twice,Ada,JUDGE\n")
    types = partial(command, "types", tmp_path, "--cases", tmp_path / "a.csv")
    column = answer(types(status=2), "“Entity”")
    assert "Labels not taken for persons: JUDGE (1)." in types(*column).stderr
    assert outcomes(tmp_path)["strict"].tolist() == ["misclassified"]
    assert "the type in “Entity”" in types(*column, "--person-label", "JUDGE").stderr
    assert outcomes(tmp_path)["strict"].tolist() == ["correct"]


@pytest.mark.parametrize(("names", "templates"), [("utf-8", "cp1250"), ("cp1250", "utf-8"), ("cp1250", "cp1250")])
@pytest.mark.slow
def test_a_name_audit_whose_encoding_spares_a_unicode_file(tmp_path, names, templates):
    (tmp_path / "n.csv").write_bytes("name\nJiří\n".encode(names))
    (tmp_path / "t.csv").write_bytes("English,Czech\n{name} came,{name} přišel\n".encode(templates))
    files = ("--names", tmp_path / "n.csv", "--templates", tmp_path / "t.csv", "--encoding", "cp1250")
    audit = partial(command, "run", tmp_path, *files)
    assert "1 template from column “Czech”" in audit(*answer(audit(status=2), "“Czech”")).stderr
    (run,) = store.list_runs()
    assert list(run.texts()) == ["Jiří přišel"]
    assert run.plan(NamesPlan).setup.template_reading.text_column == "Czech"
    cli("run", "--config", tmp_path / "out" / "setup.toml", "--out", tmp_path / "again")
