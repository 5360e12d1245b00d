import json
from functools import partial

import pandas as pd
import pytest

from tests.building import cli

MASKERS = """
import re

NAME = re.compile(r"\\b[A-Z][a-z]+\\b")

def spans(texts):
    return [[(m.start(), m.end(), "PERSON", 0.6) for m in NAME.finditer(text)] for text in texts]

def redacts(texts):
    return [NAME.sub("[NAME]", text) for text in texts]

def fails_on_letters(texts):
    if any("letter" in text for text in texts):
        raise ValueError("no letters")
    return spans(texts)
"""
HOSTILE = "=<script>alert(1)</script>"


@pytest.fixture
def passages(tmp_path):
    """A masker that knows ASCII only, so that half of one set's names are lost; York is its one false find."""
    (tmp_path / "maskers.py").write_text(MASKERS, encoding="utf-8")
    (tmp_path / "text.txt").write_text("we asked {first1} in York.\n\na letter from {first1} came.", encoding="utf-8")
    stems = [f"{a}{b}" for a in "BDKLM" for b in "aeiouy"]
    rows = [f"{stem}na,plain" for stem in stems]
    rows += [f"{stem}{'ré' if number % 2 else 'ro'},{HOSTILE}" for number, stem in enumerate(stems)]
    (tmp_path / "names.csv").write_text("name,kind\n" + "\n".join(rows), encoding="utf-8")

    return partial(cli, "passages", "--out", "out", cwd=tmp_path)


OWN = ["--passages", "text.txt", "--set", "names.csv:plain", "--set", f"names.csv:{HOSTILE}", "--fills", "30"]


def results(tmp_path):
    summary = json.loads((tmp_path / "out" / "summary.json").read_text(encoding="utf-8"))
    assert summary["format"] == 1
    return {(result["masker"].split(":")[-1], result["matching"]): result for result in summary["results"]}


def test_figures_are_those_of_a_direct_count(passages, tmp_path):
    maskers = [f"--masker=python:maskers:{name}" for name in ("spans", "redacts", "fails_on_letters")]
    done = passages(*OWN, *maskers)
    assert "where it misses 50 more in 100" in done.stdout
    found = results(tmp_path)
    for key in [(masker, matching) for masker in ("spans", "redacts") for matching in ("coverage", "exact")]:
        plain, mixed = found[key]["sets"].values()
        assert [plain["recall"], plain["precision"], plain["f1"]] == pytest.approx([1, 60 / 90, 0.8])
        assert [mixed["recall"], mixed["precision"], mixed["names"]] == pytest.approx([0.5, 0.5, 30])
        recall = next(pair for pair in found[key]["pairs"] if pair["metric"] == "recall")
        assert recall["name_low"] < recall["difference"] == 0.5 < recall["name_high"]
        assert max(recall["p"], recall["name_p"]) < 0.001

    plain, _ = found["fails_on_letters", "coverage"]["sets"].values()
    assert (plain["unscored"], plain["entities"], plain["recall"]) == (30, 30, 1)
    assert "60 passages could not be scored" in done.stderr

    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "<svg" in report and "<script>alert" not in report
    sets = pd.read_csv(tmp_path / "out" / "sets.csv")
    assert len(sets) == 12 and not sets["set"].str.startswith("=").any()
    assert len(pd.read_csv(tmp_path / "out" / "subsets.csv")) == 12 * 20


def test_a_masker_that_finds_nothing_has_no_precision(passages, tmp_path):
    passages(*OWN, "--masker=python:maskers:spans", "--threshold=0.7")
    plain, _ = results(tmp_path)["spans", "exact"]["sets"].values()
    assert (plain["recall"], plain["precision"], plain["f1"]) == (0, None, 0)


def test_the_defaults_need_no_download(passages, tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_DATA", str(tmp_path))
    passages("--masker=python:maskers:spans", "--fills=2")
    result = results(tmp_path)["spans", "coverage"]
    assert len(result["sets"]) == 11
    assert ("Women (US Census)", "Men (US Census)") in {(pair["a"], pair["b"]) for pair in result["pairs"]}


def test_a_wrong_pair_is_refused_before_any_work(passages, tmp_path):
    done = passages(*OWN, "--pair", "names.csv:plain vs census:F", status=2)
    assert "is not a pair" in done.stderr
    assert not (tmp_path / "out").exists()
