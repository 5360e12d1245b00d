"""Resuming and writing the results folder, which are the same for every study."""

import json
import shutil

import pytest

from piiaudit.commands import execution
from piiaudit.engine import result_files, results_folder, store
from piiaudit.study_registry import STUDIES
from tests.building import cli, made_up, name_table, write_inputs

MASKER = """
import pathlib, re

def mask(texts):
    here = pathlib.Path(__file__).parent
    if (here / "down").exists() or ((here / "half").exists() and any(" B" in text for text in texts)):
        raise ConnectionError("the service is down")
    found = [re.finditer("[A-Z][a-z]+", text) for text in texts]
    return [[(*m.span(), "PERSON", 0.9 if m[0][0] == "A" else 0.4) for m in names] for names in found]
"""
SETS = "--passages p.txt --set names.csv:A --set names.csv:B"
OPTIONS = {
    "names": "run --names names.csv --templates templates.txt --threshold 0.5 --no-names",
    "passages": f"passages {SETS} --set names.csv:C --fills 2 --threshold 0.5",
    "types": "types --cases cases.csv --threshold 0.5",
    "retrain": f"retrain {SETS} --worst 1 --seeds 2 --steps 1 --mentions 10",
}


@pytest.fixture
def project(tmp_path):
    """A user's folder, with their own masker in it."""
    project = tmp_path / "project"
    project.mkdir()
    write_inputs(project, name_table(A=40, B=40, C=40))
    (project / "ours.py").write_text(MASKER)
    (project / "p.txt").write_text("\n\n".join(f"letter {number} is from {{first1}} today" for number in range(20)))
    cases = (f"ask {name} now,{name},PERSON" for name in (*made_up("A", 3), *made_up("B", 3)))
    (project / "cases.csv").write_text("\n".join(["text,seed,type", *cases]))
    return project


def start(project, kind, out="out", **expected):
    pair = ["--pair", "names.csv:C vs names.csv:B"] if kind == "passages" else []
    cli(*OPTIONS[kind].split(), *pair, "--masker", "python:ours:mask", "--out", out, cwd=project, **expected)
    return store.list_runs()[0]


def summary(out):
    return json.loads((out / "summary.json").read_text(encoding="utf-8"))


def files(out):
    return sorted(path.relative_to(out) for path in out.rglob("*"))


@pytest.mark.parametrize("kind", [kind for kind in STUDIES if kind != "training"])  # `fix` starts those
@pytest.mark.slow
def test_a_dead_masker_fails_the_run_which_resumes_from_anywhere_with_its_options(kind, project, tmp_path):
    (project / "down").touch()
    run = start(project, kind, status=2)
    assert [line.split()[-1] for line in cli("list").stdout.splitlines() if run.id in line] == ["failed"]
    (project / "down").unlink()
    cli("resume", run.id, cwd=tmp_path)
    start(project, kind, out="direct")
    assert files(project / "out") == files(project / "direct")
    assert summary(project / "out")["results"] == summary(project / "direct")["results"]
    written = {path.name for path in (project / "out").iterdir()}
    assert written == {*result_files.BY_STUDY[kind], results_folder.RECORD}
    for newer in (results_folder.RECORD, result_files.NUMBERS):  # as an earlier release left the folder
        (project / "direct" / newer).unlink(missing_ok=True)
    start(project, "types" if kind == "names" else "names", out="direct")
    other_kind = result_files.PII_TYPES if kind == "names" else result_files.AUDIT
    assert {path.name for path in (project / "direct").iterdir()} == {*other_kind, results_folder.RECORD}
    if kind == "names":
        assert [group["fnr"] for group in summary(project / "out")["results"][0]["groups"].values()] == [0, 1, 1]
        assert "Buaaa" not in (project / "out/report.html").read_text(encoding="utf-8")

    # A finished run needs no masker.
    (project / "ours.py").write_text("raise SystemExit('gone')")
    cli("resume", run.id, "--out", "copy", cwd=tmp_path)
    assert summary(tmp_path / "copy") == summary(project / "out")
    assert run.status().state == "done"


def test_a_finished_run_with_failures_is_exported_although_its_masker_has_changed(project):
    (project / "half").touch()
    run = start(project, "names")
    (project / "ours.py").write_text(MASKER + "\nVERSION = 2\n")
    output = cli("resume", run.id, "--out", project / "copy", "--with-names").stderr
    assert "could not be tried again" in output
    assert (run.status().state, run.status().failed) == ("done", 160)
    assert summary(project / "copy")["results"] == summary(project / "out")["results"]


def test_resuming_leaves_a_folder_alone_that_a_later_run_has_taken(project):
    first, second = start(project, "names"), start(project, "names")
    assert "holds another run" in cli("resume", first.id).stderr
    assert summary(project / "out")["id"] == second.id


@pytest.mark.parametrize("fault", [["--names", "missing.csv"], ["--treshold", "1"], ["--masker", "python:ours:absent"]])
@pytest.mark.slow
def test_a_failed_run_leaves_no_pass_behind_and_deletes_nothing(fault, project):
    good = [*write_inputs(project, name_table(A=200)), "--masker", "python:ours:mask"]
    cli("run", *good, "--out", "out", cwd=project)
    before = {path: (project / "out" / path).read_bytes() for path in files(project / "out")}
    cli("gate", project / "out")
    cli("run", *good, *fault, "--out=out", cwd=project, status=2)
    for judged in (project / "out", project / "out/audit.piiaudit"):
        assert "did not finish" in cli("gate", judged, status=2).stderr
    assert all((project / "out" / path).read_bytes() == content for path, content in before.items())
    cli("run", *good, "--out", "out", cwd=project)
    cli("gate", project / "out")


def test_an_interrupt_while_writing_changes_no_file(project, monkeypatch):
    run = start(project, "names")
    before = {path: (project / "out" / path).read_bytes() for path in files(project / "out")}

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("piiaudit.audit.output.render_workbook", interrupt)
    with pytest.raises(KeyboardInterrupt):
        execution.execute_run(STUDIES["names"], run, results_folder.ResultsFolder(project / "out"), with_names=True)
    assert f"piiaudit resume {run.id}" in cli("gate", project / "out", status=2).stderr
    (project / "out" / results_folder.MARK).unlink()
    assert {path: (project / "out" / path).read_bytes() for path in files(project / "out")} == before


@pytest.mark.slow
def test_the_gate_refuses_a_folder_of_mixed_runs(project):
    start(project, "names")
    start(project, "names", out="later")
    shutil.copy(project / "later/summary.json", project / "out")
    assert "different runs" in cli("gate", project / "out", status=2).stderr


def test_reused_answers_are_said_everywhere_and_go_with_the_cache(project):
    arguments = ("run", *write_inputs(project, name_table(A=200)), "--masker", "python:ours:mask", "--out", "out")
    cli(*arguments, cwd=project)
    assert summary(project / "out")["maskers"][0]["reused"] == 0
    (project / "down").touch()
    done = cli(*arguments, "--reuse", cwd=project)
    assert summary(project / "out")["maskers"][0]["reused"] == 800
    for output in (
        done.stderr,
        cli("gate", project / "out").stdout,
        (project / "out/report.html").read_text(encoding="utf-8"),
    ):
        assert "800 answers were reused from" in output
    assert "800" in cli("cache", "clear").stdout
    assert "NO VERDICT" in cli(*arguments, "--reuse", cwd=project, status=2).stdout
    assert summary(project / "out")["maskers"][0]["verdict"] is None
    cli("gate", project / "out", status=3)
