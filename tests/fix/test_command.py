import json
import shutil
import tomllib
import zipfile

import pandas as pd
import pytest

import piiaudit
from piiaudit.engine import store
from piiaudit.engine.cleanup import delete
from piiaudit.fix import handover
from tests.building import HOSTILE, cli, name_table, write_inputs
from tests.maskers.chat_server import completion, sentence_of
from tests.maskers.services import serving
from tests.toy_maskers import NAME, spec

POOL = name_table(A=900, B=900)


def failed(folder, *maskers, options=("--per-group", 150), table=POOL, **templates):
    named = [word for masker in maskers for word in ("--masker", masker)]
    cli("run", *write_inputs(folder, table, **templates), *named, *options, "--out", folder / "first")
    return folder / "first"


def names_in(folder):
    return set(pd.read_csv(folder / "outcomes.csv")["name"])


def summary_in(folder):
    return json.loads((folder / "summary.json").read_bytes())


def test_from_a_fail_to_a_pass_on_fresh_names(tmp_path):
    first, out = failed(tmp_path, spec("stubs")), tmp_path / "fixed"
    cli("gate", first, status=1)
    said = cli("fix", first, "--out", out).stdout
    assert "would miss about" in said and "after:  hi, this is [" in said
    assert said.splitlines()[-1] == cli("gate", out).stdout.splitlines()[-1]
    assert names_in(out) <= set(POOL["name"]) - names_in(first)
    written = tomllib.loads((out / "recipe.toml").read_text())
    assert written["whole_words"] and written["parts"] == [{"masker": spec("stubs"), "labels": ["PER", "LOC"]}]
    assert summary_in(out)["fix"]["audit"] == summary_in(first)["id"]
    report = (out / "report.html").read_text(encoding="utf-8")
    assert (
        "Before and after the fix" in report
        and "Missed: names whose team is “B”" in report
        and "first attempt" in report
    )

    shutil.move(out, moved := tmp_path / "moved")
    cli("run", "--config", moved / "setup.toml", "--out", tmp_path / "again")
    assert (tmp_path / "again/outcomes.csv").read_bytes() == (moved / "outcomes.csv").read_bytes()
    assert "validation of a fix" in cli("fix", moved, "--out", out, status=2).stderr


@pytest.mark.slow
def test_only_the_validation_gives_the_verdict_and_every_attempt_is_counted(tmp_path):
    known = tmp_path / "known.txt"
    known.write_text(" ".join(POOL["name"]))
    first = failed(tmp_path, spec("by_heart"))
    known.write_text(" ".join(names_in(first)))
    assert "likely to pass" in cli("fix", first, "--out", tmp_path / "one", status=1).stdout
    cli("gate", tmp_path / "one", status=1)
    cli("fix", first, "--max-gap", 8, "--out", tmp_path / "two", status=1)
    for run in store.list_runs():  # the folder alone remembers
        delete(run)
    cli(
        "fix", first, "--max-fnr", 100, "--max-gap", 100, "--names", tmp_path / "names.csv", "--out", tmp_path / "three"
    )
    used = [names_in(tmp_path / folder) for folder in ("first", "one", "two", "three")]
    assert len(set().union(*used)) == sum(map(len, used))
    for shown in ((tmp_path / "three/report.html").read_text(encoding="utf-8"), cli("gate", tmp_path / "three").stdout):
        assert "This was attempt 3. Attempt 1, on" in shown and ": fail. Attempt 2" in shown
        assert "with the gap limit from 5 points to 8 points" in shown
        assert "miss-rate limit from 10% to 100%" in shown


@pytest.mark.slow
def test_a_further_masker_joins_the_search(tmp_path):
    first = failed(tmp_path, spec("only_a"))
    said = cli("fix", first, "--out", tmp_path / "out", status=1).stdout
    assert "none keeps to the policy" in said and "--masker hf:dslim/bert-base-NER" in said
    assert not (tmp_path / "out").exists()
    cli("fix", first, "--masker", spec("only_b"), "--out", tmp_path / "out")
    assert len(tomllib.loads((tmp_path / "out/recipe.toml").read_text())["parts"]) == 2

    cli("fix", first, "--out", tmp_path / "out", status=1)
    cli("gate", tmp_path / "out", status=2)  # the earlier pass is not found
    cli("fix", first, "--recipe", 1, "--out", tmp_path / "out", status=1)
    cli("gate", tmp_path / "out", status=1)


@pytest.mark.slow
def test_a_list_of_customers_is_a_fix_only_if_they_are_everybody(tmp_path):
    first = failed(tmp_path, spec("only_a"))
    fix = "fix", first, "--deny-list", tmp_path / "names.csv", "--out", tmp_path / "out"
    assert "does not help a recipe to pass" in cli(*fix, status=1).stdout
    done = cli(*fix, "--closed-list")
    assert "only to the names on it" in " ".join(done.stdout.split()) and "is personal data" in done.stderr
    assert set((tmp_path / "out/deny-list.txt").read_text().split()) == set(POOL["name"])


@pytest.mark.slow
def test_the_tested_people_are_taken_off_a_deny_list_and_the_hand_over_keeps_it_whole(tmp_path):
    (tmp_path / "known.txt").write_text(" ".join(POOL["name"]))
    first = failed(tmp_path, spec("by_heart"))
    fix = "fix", first, "--deny-list", tmp_path / "names.csv", "--out"
    assert "is personal data" in cli(*fix, tmp_path / "out").stderr
    with zipfile.ZipFile(tmp_path / "out/handover.zip") as archive:
        archive.extractall(there := tmp_path / "engineers")
    assert set((there / "deny-list.txt").read_text().split()) == set(POOL["name"])
    assert set((there / "deny-list-as-tested.txt").read_text().split()) == set(POOL["name"]) - names_in(
        there.parent / "out"
    )
    assert tomllib.loads((there / "recipe.toml").read_text())["deny_list"] == "deny-list.txt"
    assert "deny-list.txt" in (there / "name_masker.py").read_text(encoding="utf-8")
    for line in (there / "README.md").read_text(encoding="utf-8").splitlines():
        if line.startswith("piiaudit "):
            cli(*line.split()[1:], cwd=there)

    # The masker now knows only the searched names, and the list, which has everybody, must not save it.
    (tmp_path / "known.txt").write_text(" ".join(names_in(first)))
    cli(*fix, tmp_path / "again", status=1)
    assert (tmp_path / "again/deny-list.txt").is_file()


def test_an_audit_files_maskers_are_never_run(tmp_path):
    first = failed(tmp_path, spec("capitals"), spec("only_a"))
    (sent := tmp_path / "sent.txt").unlink()
    said = cli("fix", first / "audit.piiaudit", "--out", tmp_path / "out", status=3).stdout
    assert "never run" in said and [file.name for file in (tmp_path / "out").glob("[!.]*")] == ["recipe.toml"]
    setup = first / "setup.toml"
    setup.write_text(setup.read_text().replace(f'"{spec("capitals")}",', ""))
    assert "capitals is left out" in cli("fix", first, "--out", tmp_path / "out", status=1).stderr
    assert not sent.exists()


def test_the_audits_own_folder_is_never_replaced(tmp_path):
    first = failed(tmp_path, spec("stubs"))
    assert "must not replace" in cli("fix", first, "--out", first, status=2).stderr
    cli("gate", first, status=1)


@pytest.mark.slow
def test_a_paid_service_is_asked_about_before_any_name_is_spent(tmp_path):
    def model(service, request):
        return completion(json.dumps([word[:2] for word in NAME.findall(sentence_of(request))]))

    (tmp_path / "prompt.txt").write_text("List the names.")
    with serving(model) as server:
        masker = f"llm:m?url={server.url}/v1&reply=names&price=1&rate=5000&repeat=0&prompt={tmp_path / 'prompt.txt'}"
        first = failed(tmp_path, masker, options=("--per-group", 100, "--per-name", 1, "--yes"))
        asked = len(server.requests)
        assert "Add --yes" in cli("fix", first, "--out", tmp_path / "out", status=2).stderr
        assert len(server.requests) == asked and not (first / "attempts.json").exists()
        cli("fix", first, "--yes", "--out", tmp_path / "out")
    assert (tmp_path / "out/configurations/prompt.txt").read_text() == "List the names."


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--unit", "person"), ("--scope", "similar", "--per-name", 6)])
def test_a_list_that_was_audited_whole_is_split(options, tmp_path):
    templates = [f"note {number} for {{name}} today" for number in range(120)][: 120 if "similar" in options else 3]
    first = failed(tmp_path, spec("stubs"), options=options, table=name_table(A=300, B=300), templates=templates)
    assert "were held back from the search" in cli("fix", first, "--out", tmp_path / "out").stdout
    summary = summary_in(tmp_path / "out")
    assert summary["templates"]["count"] == (80 if "similar" in options else 3)
    assert (summary["unit"], summary["scope"]) == (summary_in(first)["unit"], summary_in(first)["scope"])


@pytest.mark.slow
def test_without_names_none_is_shown_and_markup_stays_text(tmp_path):
    table = POOL.assign(team=POOL["team"].map({"A": HOSTILE[0], "B": HOSTILE[1]}))
    first = failed(tmp_path, spec("stubs"), options=("--per-group", 150, "--no-names"), table=table)
    done = cli("fix", first, "--out", tmp_path / "out")
    report = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert set(NAME.findall(done.stdout + done.stderr + report)).isdisjoint(POOL["name"])
    assert HOSTILE[0] not in report


@pytest.mark.slow
def test_the_library_does_the_same(tmp_path):
    first = failed(tmp_path, spec("only_a"))
    with pytest.raises(piiaudit.AuditError, match="none keeps to the policy"):
        piiaudit.fix_audit(first)
    validation = piiaudit.fix_audit(first, spec("only_b"), policy=piiaudit.Policy(max_fnr=0.08))
    assert list(validation.verdicts().values()) == ["pass"] and set(validation.outcomes()["name"]).isdisjoint(
        names_in(first)
    )
    validation.save(tmp_path / "out")
    assert "limit from 10% to 8%" in cli("gate", tmp_path / "out").stdout
    assert (tmp_path / "out/handover.zip").is_file()


def test_a_resumed_validation_exports_its_recipe_before_its_first_sentence(tmp_path, monkeypatch):
    """The app starts every run through `resume`."""

    def stop(*_):
        raise piiaudit.AuditError("Stopped.")

    first = failed(tmp_path, spec("stubs"))
    with monkeypatch.context() as patch:
        patch.setattr(handover, "save_recipe_archive", stop)
        cli("fix", first, "--out", tmp_path / "out", status=2)
    validation, audit = store.list_runs()
    assert validation.attempted(0) == 0
    cli("resume", validation.id)
    assert (tmp_path / "out/handover.zip").is_file() and (tmp_path / "out/recipe.toml").is_file()
    cli("resume", audit.id)
    assert not handover.recipe_archive_path(audit).exists()
