"""What users have stored must open in every later release. The files in 1/ are never made again."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from piiaudit.engine import store
from piiaudit.studies.names import config
from piiaudit.studies.names.plan import make_plan
from piiaudit.studies.names.results.audit import Audit
from piiaudit.studies.passages.results import read_study
from piiaudit.studies.pii_types.results import load_study
from piiaudit.studies.retraining.results import read_retraining
from tests.building import grid

STORED = Path(__file__).parent / "1"
NAMES = {"name": ["Ann", "Abe", "Bea", "None"], "team": ["A", "A", "B", "B"]}


def saved(kind):
    folder = store.owner_folder("audits", store.LOCAL) / "old"
    folder.mkdir()
    with closing(sqlite3.connect(folder / "run.sqlite")) as db:
        db.executescript((STORED / f"{kind}.sql").read_text(encoding="utf-8"))
    (run,) = store.list_runs(kind=kind)
    assert run.status().state == "done"
    return run


@pytest.mark.parametrize("opened", [lambda: Audit.of(saved("names")), lambda: Audit.open(STORED / "audit.piiaudit")])
def test_a_name_audit(opened):
    audit = opened()
    assert (audit.names.table.to_dict("list"), audit.settings.policy.max_gap) == (NAMES, 0.07)
    assert grid(audit.outcomes()).tolist() == [[False, False], [False, False], [True, True], [False, False]]


def test_a_set_up():
    plan = make_plan(*config.read_config(STORED / "setup.toml"))
    assert plan.names.table.to_dict("list") == NAMES
    assert list(plan.texts()) == list(saved("names").texts())


def test_a_passage_study():
    (outcome,) = read_study(saved("passages")).under("coverage")
    assert list(outcome.sets["recall"]) == [1, 0.5]


def test_a_retraining():
    result = read_retraining(saved("retrain"))
    assert result.choosing_recall == {"B (many.csv)": 0, "A (many.csv)": 1}
    assert result.trades["coverage"].measure("gap")["masker"] == 1


def test_a_types_study():
    assert list(load_study(saved("types")).outcomes["strict"]) == [
        "correct",
        "misclassified",
        "non_identified",
        "correct",
    ]
