"""What users have stored must open in every later release. The files in 1/ and 2/ are never made again."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from piiaudit import paths
from piiaudit.audit import audit_file, setup_file
from piiaudit.audit.plan import make_plan
from piiaudit.audit.results.audit_results import AuditResults
from piiaudit.audit.results.saved_audit import Audit
from piiaudit.engine import store, stored
from piiaudit.engine.cache import Cache
from piiaudit.fix import attempts
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from piiaudit.studies.passages.results import read_study
from piiaudit.studies.pii_types.results import load_study
from piiaudit.studies.retraining.results import read_retraining
from tests.building import cli, grid

NAMES = {"name": ["Ann", "Abe", "Bea", "None"], "team": ["A", "A", "B", "B"]}
MISSED = [[False, False], [False, False], [True, True], [False, False]]


@pytest.fixture(params=["1", "2"])
def samples(request):
    return Path(__file__).parent / request.param


def restore(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def saved(samples, kind, then=""):
    folder = store.owner_folder("audits", store.LOCAL) / "old"
    folder.mkdir()
    restore(folder / "run.sqlite", (samples / f"{kind}.sql").read_text(encoding="utf-8") + then)
    (run,) = store.list_runs(kind=kind)
    assert then or run.status().state == "done"
    return run


@pytest.mark.parametrize("way", ["saved", "file", "imported", "exported again"])
def test_a_name_audit(samples, way, tmp_path):
    audit = Audit.of(saved(samples, "names")) if way == "saved" else Audit.open(samples / "audit.piiaudit")
    if way == "imported":
        audit = Audit.of(audit_file.save(audit.source, store.LOCAL))
    if way == "exported again":
        audit.export(tmp_path / "again")
        audit = Audit.open(tmp_path / "again")
    assert (audit.names.table.to_dict("list"), audit.settings.policy.max_gap) == (NAMES, 0.07)
    assert grid(audit.outcomes()).tolist() == MISSED


def test_a_name_audit_that_was_cut_off_resumes(samples):
    run = saved(samples, "names", "DELETE FROM results")
    cli("resume", run.id)
    assert grid(Audit.of(run).outcomes()).tolist() == MISSED


def test_a_run_of_format_1_in_which_everything_failed_is_listed_as_failed():
    everything = """UPDATE meta SET value = replace(value, '"failed": 0', '"failed": 8') WHERE key = 'status'"""
    assert saved(Path(__file__).parent / "1", "names", everything).status().state == "failed"


def test_format_2_keeps_the_options():
    run = saved(Path(__file__).parent / "2", "names")
    assert run.get(stored.RUN_OPTIONS) == stored.RunOptions(out=Path("results"), with_names=False)
    assert Audit.of(run).settings.count_labels == ("CLIENT",)


def test_a_set_up(samples):
    plan = make_plan(*setup_file.read_config(samples / "setup.toml"))
    assert plan.names.table.to_dict("list") == NAMES
    assert list(plan.texts()) == list(saved(samples, "names").texts())


def test_a_passage_study(samples):
    (outcome,) = read_study(saved(samples, "passages")).under("coverage")
    assert list(outcome.sets["recall"]) == [1, 0.5]


def test_a_retraining(samples):
    result = read_retraining(saved(samples, "retrain"))
    assert result.choosing_recall == {"B (many.csv)": 0, "A (many.csv)": 1}
    assert result.trades["coverage"].measure("gap")["masker"] == 1


def test_a_types_study(samples):
    outcomes = load_study(saved(samples, "types")).outcomes
    assert list(outcomes["strict"]) == ["correct", "misclassified", "non_identified", "correct"]


@pytest.mark.parametrize("kind", ["names", "passages", "types"])
def test_a_finished_run_of_format_1_is_exported(kind, tmp_path):
    cli("resume", saved(Path(__file__).parent / "1", kind).id, "--out", tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))["results"]


def test_a_cache_of_format_1_keeps_its_answers_and_dates_new_ones():
    text = hashlib.blake2b(b"ask Ann now", digest_size=16).hexdigest()
    restore(
        paths.home() / "cache.sqlite",
        f"""CREATE TABLE detections (masker BLOB, text BLOB, result TEXT, PRIMARY KEY (masker, text)) WITHOUT ROWID;
        INSERT INTO detections VALUES (x'ab', x'{text}', '[]'); PRAGMA user_version = 1""",
    )
    with closing(Cache()) as cache:
        cache.put("ab", [("new", '"***"')])
        old, new = cache.get("ab", ["ask Ann now", "new"])
    assert (old.result, old.day, new.result, type(new.day)) == ("[]", None, '"***"', date)


def test_a_cache_of_format_2():
    samples = Path(__file__).parent / "2"
    restore(paths.home() / "cache.sqlite", (samples / "cache.sql").read_text(encoding="utf-8"))
    with closing(Cache()) as cache:
        (hit,) = cache.get(saved(samples, "names").maskers()[0].identity.key, ["ask Ann now"])
    assert (hit.result, hit.day) == ('[[4,7,"PERSON",0.9]]', date(2026, 12, 26))


def test_an_audit_of_people_opens_and_its_set_up_gives_the_same_draw_and_deal():
    samples = Path(__file__).parent / "2"
    audit = Audit.open(samples / "people.piiaudit")
    results = AuditResults(audit)
    assert (results.unit, results.settings.scope, audit.plan.per_name) == ("person", "similar", 2)
    assert results.population("gender") == {"F": 143_189_936, "M": 140_044_688}
    assert results.maskers[0].outcomes().fnr == pytest.approx(0.4803978)
    assert list(make_plan(*setup_file.read_config(samples / "people.toml")).texts()) == list(audit.plan.texts())


def test_templates_from_messages_keep_their_forms_languages_and_origins():
    samples = Path(__file__).parent / "2"
    audit = Audit.open(samples / "messages.piiaudit")
    for plan in (audit.plan, make_plan(*setup_file.read_config(samples / "messages.toml"))):
        templates = plan.templates
        assert {"hello from Bo", "pls tell bo soon", "bitte an Diaz senden"} < set(plan.texts())
        assert [template.language for template in templates.templates] == ["en", "en", "de"]
        assert (templates.unreviewed, plan.message_count) == (1, 2)
    assert grid(audit.outcomes()).tolist() == [[False, True, False]] * 4


def test_a_recipe_its_attempt_and_its_proof():
    samples = Path(__file__).parent / "2"
    recipe = build_masker(f"recipe:{samples / 'recipe.toml'}")
    recipe.prepare(silent)
    (found,) = recipe.detect(["ask Auaab now"])
    assert [span[:2] for span in found] == [(4, 9)]
    proof = Audit.open(samples / "proof.piiaudit")
    (entry,) = attempts.read([samples], "1871aca57d01e556-bc88b23f4227c576")
    assert (entry.attempt.id, list(entry.table["name"])) == (proof.header.id, list(proof.names.table["name"]))
    assert (proof.header.validation.before.verdict, AuditResults(proof).maskers[0].verdict().decision) == (
        "fail",
        "pass",
    )


def test_the_record_of_a_decision():
    samples = Path(__file__).parent / "2"
    said = cli("verify", samples / "decision.html", "--audit", samples / "proof.piiaudit").stdout
    assert "Conditions: Gate every release." in said and "Fingerprint now: 94a8b1df 024d7efd" in said
