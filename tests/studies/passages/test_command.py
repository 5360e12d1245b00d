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

def says_human(texts):
    return [[(start, end, "HUMAN_BEING", score) for start, end, _, score in found] for found in spans(texts)]

def refuses_hard_ones(texts):
    return ["I cannot do that." if re.search(r"ro\\b", text) else NAME.sub("[NAME]", text) for text in texts]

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
    assert "100.0%" in done.stdout and "against 50.0%" in done.stdout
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
    assert "60 passages (50.0%) could not be scored" in done.stderr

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


def said(done):
    return " ".join((done.stdout + done.stderr).split())


def test_misses_that_only_a_label_or_the_threshold_makes_are_pointed_out(passages):
    text = said(passages(*OWN, "--masker=python:maskers:says_human"))
    assert "In 75.0% of the mentions, maskers.says_human covered the name with the label “HUMAN_BEING”" in text
    text = said(passages(*OWN, "--masker=python:maskers:spans", "--masker=python:maskers:redacts", "--threshold=0.7"))
    assert text.count("threshold of 0.7 discards every name that maskers.spans found: its highest") == 1
    assert "not scored alike" in text


def test_a_gap_is_not_called_real_when_unscored_passages_could_explain_it(passages, tmp_path):
    masker = "--masker=python:maskers:refuses_hard_ones"
    stems = [f"{a}{b}" for a in "BDKLM" for b in "aeiouy"]
    rows = [f"{stem}{end},{kind}" for stem in stems for end, kind in (("na", "a"), ("nro", "a"), ("mro", "a"))]
    rows += [f"{stem}{end},b" for stem in stems for end in ("né", "ro", "lro")]
    (tmp_path / "names.csv").write_text("name,kind\n" + "\n".join(rows), encoding="utf-8")
    text = said(passages("--passages=text.txt", "--set=names.csv:a", "--set=names.csv:b", "--fills=45", masker))
    assert "Only 33.3% of the passages" in text
    assert "enough to explain that gap" in text
    assert "more than the luck" not in text


def test_a_small_set_is_not_hidden_behind_every_set(passages, tmp_path):
    with (tmp_path / "names.csv").open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{a}{b}la,more" for a in "BDKLM" for b in "aeio") + "\nZoé,few\nÉva,few")
    sets = [f"--set=names.csv:{group}" for group in ("plain", "more", "few")]
    text = said(passages("--passages=text.txt", *sets, "--masker=python:maskers:spans"))
    assert "in every set that can be compared. From “few (names.csv)”, which is too small to test, it finds 0" in text


def test_shared_surnames_count_as_less_evidence_and_no_folder_is_filed(passages, tmp_path):
    """Two surnames a set, which alone decide the outcome, cannot show that the sets differ."""
    firsts = [f"{a}{b}na" for a in "BDKLM" for b in "aeio"]
    surnames = {"Tran": "a", "Pham": "a", "Trần": "b", "Phạm": "b"}
    rows = [f"{first} {last},{kind}" for last, kind in surnames.items() for first in firsts]
    (tmp_path / "names.csv").write_text("name,kind\n" + "\n".join(rows), encoding="utf-8")
    (tmp_path / "text.txt").write_text("we asked {first1} {last1} today.", encoding="utf-8")
    sets = [f"--set={tmp_path}/names.csv:{kind}" for kind in "ab"]
    text = said(passages(f"--passages={tmp_path}/text.txt", *sets, "--fills=30", "--masker=python:maskers:spans"))
    assert "No difference is tested" in text
    assert "count 40 people as 2 in “a (names.csv)”" in text
    assert "Left out of “a (names.csv)”: 10 names, since the passages have too few slots" in text
    for file in (tmp_path / "out").iterdir():
        assert str(tmp_path) not in file.read_text(encoding="utf-8"), file.name
