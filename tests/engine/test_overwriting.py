"""No command or library call replaces a file that must be kept, and none leaves an earlier verdict behind."""

import gzip
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

import piiaudit
from piiaudit import earlier_outputs, paths
from piiaudit.engine import result_files, store, unrecorded_folders
from piiaudit.engine.output_file import OutputFile
from piiaudit.engine.overwriting import input_paths
from piiaudit.engine.results_folder import MARK, RECORD, ResultsFolder
from piiaudit.errors import OverwriteError, StorageError
from tests.audit.commands.test_gate import TABLE, exported, perfect
from tests.building import ROOT, cli, name_table, write_inputs
from tests.fix.test_command import failed
from tests.toy_maskers import spec

RELEASED = ROOT / "tests/formats"
AUDIT_FILES = {"setup.toml", "audit.piiaudit", "outcomes.csv", "summary.json", "tables.xlsx", "report.html"}


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != RECORD]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def publish(folder, files, inputs=(), run_id=""):
    with ResultsFolder(folder, input_paths(inputs)).publishing(run_id) as scratch:
        paths.write_files(scratch, files)


def test_another_run_removes_only_the_earlier_runs_unedited_files_that_it_does_not_read(tmp_path):
    out = tmp_path / "out"
    publish(out, dict.fromkeys(["a", "stale", "edited", "read", "model/ner/weights", "configurations/Ada.txt"], b"1"))
    paths.write_files(out, {"edited": b"mine", "notes.txt": b"mine", "configurations/own.txt": b"mine"})
    assert "Ada" not in (out / RECORD).read_text() and tmp_path.name not in (out / RECORD).read_text()
    publish(out, {"a": b"2"}, inputs=[out / "read"])
    mine = dict.fromkeys(["edited", "notes.txt", "configurations/own.txt"], b"mine")
    assert contents(out) == {"a": b"2", "read": b"1", **mine}
    assert not (out / "model").exists()
    publish(out, {"a": b"3"})
    assert contents(out) == {"a": b"3", **mine}


def test_writing_the_same_run_again_keeps_its_other_files(tmp_path):
    summary = {"summary.json": b'{"id": "one"}'}
    publish(tmp_path / "out", summary | {"handover.zip": b"1"}, run_id="one")
    publish(tmp_path / "out", summary, run_id="one")
    assert (tmp_path / "out/handover.zip").exists()


@pytest.mark.parametrize(
    ("name", "reason"),
    [("edited", "edited since"), ("own", "no record"), ("link", "no record"), ("model/weights", "an input")],
)
def test_a_file_to_keep_is_refused_before_and_after_the_work(tmp_path, name, reason):
    out = tmp_path / "out"
    publish(out, {"a": b"1", "edited": b"1", "model/weights": b"1"})
    paths.write_files(out, {"edited": b"mine", "own": b"mine"})
    (out / "link").symlink_to("own")
    (tmp_path / "pipeline").symlink_to(out / "model")
    before = contents(out)
    with pytest.raises(OverwriteError, match=f"{name} .*{reason}"):
        ResultsFolder(out, input_paths([], [f"spacy:{tmp_path / 'pipeline'}"])).check([name.partition("/")[0]])
    with pytest.raises(OverwriteError, match=reason):
        publish(out, {"a": b"2", name: b"2"}, inputs=[tmp_path / "pipeline"])
    (out / MARK).unlink()
    assert contents(out) == before


def test_a_run_that_is_killed_among_its_files_does_not_block_the_next(tmp_path):
    out = tmp_path / "out"
    publish(out, {"a": b"1", "b": b"1"})
    replace = Path.replace

    def stop_at_b(path, target):
        if target.name == "b":
            raise KeyboardInterrupt
        return replace(path, target)

    with mock.patch.object(Path, "replace", stop_at_b), pytest.raises(KeyboardInterrupt):
        publish(out, {"a": b"2", "b": b"2"})
    publish(out, {"a": b"3", "b": b"3"})
    assert contents(out) == {"a": b"3", "b": b"3"}


def test_a_record_from_a_newer_version_is_refused(tmp_path):
    (tmp_path / RECORD).write_text('{"format": 2, "other": []}')
    with pytest.raises(StorageError, match="newer version"):
        ResultsFolder(tmp_path).check([])


def test_a_killed_runs_scratch_folder_goes_with_the_next_run_and_a_living_ones_stays(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    script = (
        "import pathlib, sys; from piiaudit import paths\n"
        "with paths.scratch_folder(pathlib.Path(sys.argv[1])) as folder:\n"
        "    (folder / 'outcomes.csv').write_text('Ada'); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script, out], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        publish(out, {"a": b"1"})
        assert b"Ada" in contents(out).values()
        run.kill()
    publish(out, {"a": b"2"})
    assert sorted(path.name for path in out.iterdir()) == [RECORD, "a"]


def released_folder(folder, version):
    """A results folder as a release left it, with the set-up and the audit file that it wrote."""
    paths.write_files(folder, dict.fromkeys([*AUDIT_FILES, "names.csv", "numbers.csv"], b"1"))
    (folder / "summary.json").write_text('{"format": 1, "piiaudit": "0.1.0"}')
    for name in ("setup.toml", "audit.piiaudit"):
        shutil.copyfile(RELEASED / version / name, folder / name)
    return folder


@pytest.mark.parametrize("version", ["1", "2"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("max_gap = 0.07", "max_gap = 0.02"), (":biased", ":perfect"), ("seed = 0", "seed = 1"), ("[sel", "# Ours\n[sel")],
)
def test_a_released_folder_is_written_again_unless_its_set_up_was_edited(tmp_path, version, old, new):
    out = released_folder(tmp_path / "out", version)
    assert {file.name for file in unrecorded_folders.own_files(out)} == AUDIT_FILES
    (out / "setup.toml").write_text((out / "setup.toml").read_text().replace(old, new))
    with pytest.raises(OverwriteError, match=r"setup\.toml"):
        ResultsFolder(out).check(result_files.AUDIT)


def test_a_released_folders_file_that_was_saved_later_is_kept(tmp_path):
    out = released_folder(tmp_path / "out", "2")
    later = (out / "summary.json").stat().st_mtime + 300
    os.utime(out / "tables.xlsx", (later, later))
    with pytest.raises(OverwriteError, match=r"tables\.xlsx"):
        ResultsFolder(out).check(result_files.AUDIT)


def test_a_released_recipe_is_written_again_and_other_programs_files_are_not(tmp_path):
    shutil.copyfile(RELEASED / "2/recipe.toml", tmp_path / "recipe.toml")
    paths.write_files(tmp_path, {"summary.json": b'{"format": 1}', "handover.txt": b"1"})
    (tmp_path / "audit.piiaudit").write_bytes(gzip.compress(b"{}"))
    assert unrecorded_folders.own_files(tmp_path) == [tmp_path / "recipe.toml"]


def test_a_single_file_is_replaced_through_a_link_until_it_is_edited(tmp_path):
    (link := tmp_path / "link.csv").symlink_to("real.csv")
    for content in ("one", "two"):
        with OutputFile(link).writing() as path, paths.replacing(path) as scratch:
            scratch.write_text(content)
    assert link.is_symlink() and link.read_text() == "two"
    with pytest.raises(OverwriteError, match="an input"):
        OutputFile(link, input_paths([tmp_path / "real.csv"])).check()
    link.write_text("reviewed")
    with pytest.raises(OverwriteError, match="edited since"):
        OutputFile(tmp_path / "real.csv").check()


@pytest.mark.slow
def test_templates_replace_neither_the_customer_list_nor_a_reviewed_file(tmp_path):
    (tmp_path / "customers.csv").write_text(customers := "name\nAdaeze Okoro\n")
    (tmp_path / "tickets.txt").write_text("Please call Adaeze Okoro today.\nThe parcel is for Adaeze Okoro.\n")
    (tmp_path / "link.csv").symlink_to("customers.csv")
    finder = "python:tests.toy_maskers:nothing"
    command = "templates", "tickets.txt", "--names", "customers.csv", "--masker", finder, "--out"
    for out in ("customers.csv", "link.csv", f"../{tmp_path.name}/customers.csv"):
        assert "is an input" in cli(*command, out, cwd=tmp_path, status=2).stderr
    assert (tmp_path / "customers.csv").read_text() == customers

    out = tmp_path / "templates.csv"
    cli(*command, out, cwd=tmp_path)
    piiaudit.make_templates(tmp_path / "tickets.txt", out, tmp_path / "customers.csv", finder)
    out.write_text(reviewed := out.read_text().replace(",no", ",yes"))
    assert "edited since" in cli(*command, out, cwd=tmp_path, status=2).stderr
    with pytest.raises(piiaudit.AuditError, match="edited since"):
        piiaudit.make_templates(tmp_path / "tickets.txt", out, maskers=finder)
    assert out.read_text() == reviewed


@pytest.mark.parametrize("name", ["sentences.csv", "sentences.jsonl"])
def test_sentences_replace_an_earlier_export_from_any_machine_and_never_masked_ones(tmp_path, name):
    command = "sentences", *write_inputs(tmp_path, name_table(A=3)), "--out"
    assert "is an input" in cli(*command, tmp_path / "names.csv", status=2).stderr
    for home in ("one", "two"):
        cli(*command, tmp_path / name, env={"PIIAUDIT_HOME": str(tmp_path / home)})
    (tmp_path / name).write_text((tmp_path / name).read_text().replace("Auaaa", "[NAME]"))
    assert "not overwritten" in cli(*command, tmp_path / name, status=2).stderr


@pytest.mark.parametrize("fault", [["--max-gap", "five"], ["--max-gpa", "5"], ["--max-gap", "500"], ["--max-gap"]])
def test_a_mistyped_gate_leaves_no_earlier_pass(tmp_path, fault):
    audit = exported(tmp_path, "audit", TABLE, perfect)
    paths.write_files(tmp_path, {"gate.md": b"## piiaudit: gate passed\n"})
    (tmp_path / "gate.json").write_text('{"format": 1, "decision": "pass", "exit_status": 0, "reason": "Passed."}')
    cli("gate", audit, "--json=gate.json", "--markdown", "gate.md", *fault, cwd=tmp_path, status=2)
    assert json.loads((tmp_path / "gate.json").read_text())["decision"] == "error"
    assert (tmp_path / "gate.md").read_text().startswith("## piiaudit: no verdict")


def test_the_gate_keeps_a_users_file_and_sets_an_edited_summary_aside(tmp_path):
    command = "gate", exported(tmp_path, "audit", TABLE, perfect), "--json", "gate.json", "--markdown"
    cli(*command, "gate.md", cwd=tmp_path)
    (tmp_path / "gate.md").write_text(edited := "Dear team,\n" + (tmp_path / "gate.md").read_text())
    cli(*command, "gate.md", "--typo", cwd=tmp_path, status=2)
    assert (tmp_path / "gate.edited-1.md").read_text() == edited
    assert "pass" not in (tmp_path / "gate.md").read_text()

    cli(*command, "gate.md", cwd=tmp_path)
    (tmp_path / "README.md").write_text("Ours")
    assert "README.md is there already" in cli(*command, "README.md", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "README.md").read_text() == "Ours"
    assert json.loads((tmp_path / "gate.json").read_text())["decision"] == "error"


def test_a_gate_that_cannot_write_one_file_has_no_pass_in_the_other_and_an_empty_file_is_free(tmp_path):
    command = "gate", exported(tmp_path, "audit", TABLE, perfect), "--json", "gate.json"
    for _ in range(2):
        (tmp_path / "gate.json").write_text("")
        cli(*command, cwd=tmp_path)
    cli(*command, "--markdown", "gate.json/gate.md", cwd=tmp_path, status=2)
    assert "cannot be written" in json.loads((tmp_path / "gate.json").read_text())["reason"]


@pytest.mark.parametrize(
    ("command", "at_terminal", "is_marked"),
    [
        ("gate out --out out", False, False),
        ("verify record.html --out=out", False, False),
        ("fix out --out out --typo", False, False),
        ("run --typo --out out", True, False),
        ("run --typo --out out", False, True),
    ],
)
def test_only_a_pipelines_run_withdraws_results_at_once(tmp_path, monkeypatch, command, at_terminal, is_marked):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", mock.Mock(isatty=lambda: at_terminal))
    paths.write_files(tmp_path, {"out/audit.piiaudit": b"1"})
    with earlier_outputs.withdrawn(command.split()):
        assert (tmp_path / "out" / MARK).exists() == is_marked


@pytest.mark.slow
def test_a_run_repeats_from_its_own_set_up_until_that_is_edited(tmp_path):
    out = tmp_path / "out"
    cli("run", *write_inputs(tmp_path, name_table(A=200)), "--masker", "python:tests.toy_maskers:biased", "--out", out)
    again = "run", "--config", out / "setup.toml", "--out", out
    cli(*again)
    (out / RECORD).unlink()
    cli(*again)
    piiaudit.open_audit(out).save(out)
    (out / "setup.toml").write_text("# Ours\n" + (out / "setup.toml").read_text())
    before, runs = contents(out), len(store.list_runs())
    assert "setup.toml is an input" in cli(*again, status=2).stderr
    with pytest.raises(piiaudit.AuditError, match="edited since"):
        piiaudit.open_audit(out).save(out)
    assert (contents(out), len(store.list_runs())) == (before, runs)


@pytest.mark.slow
@pytest.mark.parametrize("has_record", [True, False])
def test_a_run_into_a_fixs_folder_leaves_no_hand_over_and_keeps_a_recipe_that_it_reads(tmp_path, has_record):
    first, fixed, repeated = failed(tmp_path, spec("stubs")), tmp_path / "fixed", tmp_path / "repeated"
    cli("fix", first, "--search-only", "--out", fixed, status=3)
    cli("fix", first, "--out", fixed)
    with pytest.raises(piiaudit.AuditError, match="must not replace"):
        piiaudit.open_audit(fixed).save(first)
    if not has_record:
        (fixed / RECORD).unlink()
    (fixed / "minutes.txt").write_text("Ours")
    shutil.copytree(fixed, repeated)
    cli("run", "--config", first / "setup.toml", "--out", fixed)
    assert contents(fixed).keys() == {*AUDIT_FILES, "minutes.txt"}
    cli("run", "--config", repeated / "setup.toml", "--out", repeated)
    cli("resume", store.list_runs()[0].id)
    assert contents(repeated).keys() == {*AUDIT_FILES, "minutes.txt", "recipe.toml"}
