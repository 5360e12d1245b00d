"""Maskers in the user's own interpreter."""

import ast
import gc
import os
import platform
import subprocess
import sys
import textwrap
import venv
from pathlib import Path

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers import subprocess_worker
from piiaudit.maskers.base import Failure
from piiaudit.maskers.file_lookup import FileLookup
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.building import cli, command, wait_for
from tests.processes import has_ended

# It leaves a process of its own behind, and says which two must be ended.
STARTS_A_HELPER = """
import os, subprocess
helper = subprocess.run("sleep 600 >/dev/null 2>&1 & echo $!", shell=True, stdout=subprocess.PIPE).stdout.decode()
with open("started", "a") as file:
    file.write(f"{os.getpid()} {helper}")
"""
# Without letting go of Python's lock.
HANGS = "import ctypes; ctypes.PyDLL(None).sleep(600)"


@pytest.fixture
def env(tmp_path, monkeypatch):
    """An environment with nothing in it, not even pip."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "team", symlinks=True)
    return tmp_path / "team"


def packages(env):
    return next(env.rglob("site-packages"))


def spec_of(env, body, head=""):
    source = f"{head}\ndef detect(texts):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    (packages(env) / "ours.py").write_text(source)
    return f"python:ours:detect?python={env / 'bin' / 'python'}"


def all_ended(count):
    started = list(map(int, Path("started").read_text().split()))
    return len(started) == count and wait_for(lambda: all(map(has_ended, started)), 20)


def test_it_runs_there_and_whatever_it_prints_or_reads_changes_nothing(env, capfd):
    (packages(env) / "noise.pth").write_text("import os; os.write(1, b'{\"value\": []}\\nno end of line')")
    body = """
        print('{"value": [[], []]}', "x" * 200_000)
        ctypes.CDLL(None).printf(b"from C \\xff")
        ctypes.CDLL(None).fflush(None)
        os.system("echo from a child; cat")
        assert sys.stdin.read() == "" and not any(map(importlib.util.find_spec, ["pip", "piiaudit", "serve"]))
        return [[(0, len(text), os.path.basename(sys.prefix), 1)] for text in texts]
    """
    masker = build_masker(spec_of(env, body, "import ctypes, importlib.util, os, sys; print('loading')"))
    texts = ["😀 José\n\u2028", "\ud83d", "a" * 100_000]
    for _ in range(2):
        assert masker.detect(texts) == [[(0, len(text), "team", 1)] for text in texts]
    assert masker.traits.title == "ours.detect (in team)"


def test_answers_and_faults_are_read_as_they_are_here(env):
    body = """
        answers = {"text": "****", "row": iter([(0, 3, "P", decimal.Decimal("0.5"))]), "odd": object(), "none": None}
        answers["keys"] = [types.MappingProxyType({"start": 0, "end": 4, "entity_type": "P"})]
        return (answers[text] for text in texts)
    """
    spec, texts = spec_of(env, body, "import decimal, types"), ["text", "row", "odd", "unknown", "none", "keys"]
    there = build_masker(spec).detect(texts)
    assert there[:2] == ["****", [(0, 3, "P", 0.5)]] and there[3] == Failure("KeyError: 'unknown'")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(packages(env))
        assert there == build_masker("python:ours:detect").detect(texts)
    del sys.modules["ours"]


@pytest.mark.parametrize(
    ("body", "head", "message"),
    [
        ("texts.sort(); return texts", "", "sorts the texts"),
        ("pass", "import yaml", "could not be imported. ModuleNotFoundError: No module named 'yaml'"),
        ("raise SystemExit('no licence')", "", "crashed .SystemExit: no licence"),
    ],
)
def test_a_function_that_cannot_work_stops_the_run(env, body, head, message):
    with pytest.raises(MaskerError, match=message):
        build_masker(spec_of(env, body, head)).detect(["b", "a"])


def test_the_versions_are_that_environments(env):
    spec = spec_of(env, "pass", "raise SystemExit") + "&version=June"
    (packages(env) / "presidio_analyzer-2.2.33.dist-info").mkdir()
    before = build_masker(spec).prepare(silent)
    assert before.version == f"June, Python {platform.python_version()}, presidio-analyzer 2.2.33"
    assert build_masker(f"python:ours:detect?python={env}&version=June").prepare(silent) == before
    (packages(env) / "regex-1.0-py3.7.egg-info").mkdir()
    assert build_masker(spec).prepare(silent).key != before.key
    assert str(env) not in repr(before)


def test_a_set_up_file_finds_its_interpreter_and_its_module_beside_itself(env, tmp_path, monkeypatch):
    (tmp_path / "beside.py").write_text("def detect(texts):\n    return [[(0, len(t), 'PER', 1)] for t in texts]")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    monkeypatch.setattr(sys, "path", list(sys.path))
    spec = FileLookup([tmp_path, Path.cwd()], tmp_path).masker("python:beside:detect?python=team/bin/python")
    assert build_masker(spec).detect(["Ann"]) == [[(0, 3, "PER", 1)]]
    # A module that is installed here is not lent.
    with pytest.raises(MaskerError, match="yaml was not found"):
        build_masker(f"python:yaml:safe_load?python={env}").prepare(silent)


def test_a_crash_is_tried_again_twice(env):
    body = """
        if len(open("started").readlines()) < int(texts[0]):
            os.fork() or __import__("time").sleep(600)
            os.kill(os.getpid(), 9)
        return texts
    """
    masker = build_masker(spec_of(env, body, STARTS_A_HELPER))
    with pytest.raises(MaskerError, match="crashed 3 times: its process died with status -9"):
        masker.detect(["4"])
    assert all_ended(6)
    assert masker.detect(["6"]) == ["6"]
    del masker
    gc.collect()
    assert all_ended(12)


def test_a_hang_is_ended(env):
    masker = build_masker(spec_of(env, f"if texts == ['hang']: {HANGS}\nreturn texts", STARTS_A_HELPER) + "&timeout=2")
    with pytest.raises(MaskerError, match="gave no answer for 2 seconds"):
        masker.detect(["hang"])
    assert all_ended(2)


@pytest.mark.slow
def test_a_run_leaves_no_process_when_it_finishes_hangs_or_is_killed(env):
    body = f"if os.path.exists('hang'): open('hanging', 'w'); {HANGS}\nreturn [[] for _ in texts]"
    arguments = ["run", "--per-group", 1, "--masker", spec_of(env, body, STARTS_A_HELPER), "--out"]
    cli(*arguments, "finished", cwd=Path.cwd())
    assert all_ended(2)
    Path("hang").touch()
    said = cli(*arguments, "hung", cwd=Path.cwd(), env={"PIIAUDIT_TIMEOUT": "6"}, status=2)
    assert "gave no answer for 6 seconds" in " ".join(said.stderr.split()) and all_ended(4)
    Path("hanging").unlink()
    ours = os.environ | {"PYTHONPATH": str(Path(subprocess_worker.__file__).parents[3])}
    with subprocess.Popen(command(*arguments, "killed"), env=ours) as run:
        wait_for(Path("hanging").exists)
        run.kill()
    assert all_ended(6)


def test_what_is_no_interpreter_or_lacks_presidio_is_explained(env, tmp_path):
    (tmp_path / "script").write_text("#!/bin/sh\nexit 7")
    (tmp_path / "script").chmod(0o755)
    for python, message in [("absent/python", "was not found"), ("./script", "ended at once, with status 7")]:
        masker = build_masker(f"python:ours:detect?python={python}")
        with pytest.raises(MaskerError, match=message):
            masker.prepare(silent)
    with pytest.raises(InputError, match="presidio-analyzer is not installed in that environment"):
        build_masker(f"presidio?python={env}").prepare(silent)


def test_a_pipeline_is_not_downloaded_for_a_spacy_that_cannot_load_it(env):
    (packages(env) / "presidio_analyzer").mkdir()
    (packages(env) / "presidio_analyzer" / "__init__.py").touch()
    (packages(env) / "spacy-3.4.4.dist-info").mkdir()
    with pytest.raises(InputError, match=r"has no en_core_web_sm, and its spaCy 3\.4\.4 cannot load"):
        build_masker(f"presidio?python={env}").prepare(silent)


@pytest.mark.parametrize(
    "file",
    [Path(subprocess_worker.__file__).with_name(name) for name in ("server.py", "presidio_engine.py")],
    ids=lambda file: file.name,
)
def test_what_runs_there_keeps_to_python_3_7_and_needs_nothing_of_ours(file):
    ast.parse(file.read_bytes(), feature_version=(3, 7))
    assert "piiaudit." not in file.read_text(encoding="utf-8")
