"""What pip installs works from another folder, with its pages, theme and data."""

import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from piiaudit.audit import creation
from tests.browser import assert_sound, go, open_page, serve
from tests.building import ROOT, name_table, plan_of, wait_for
from tests.environments import BASE


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def sources(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    (wheel,) = folder.glob("*.whl")
    return [wheel, f"git+{ROOT.as_uri()}"] if (ROOT / ".git").exists() else [wheel]


def install(source, folder):
    """The new environment's Python, and its folder of packages."""
    builder = venv.EnvBuilder()
    builder.create(folder)
    python = Path(builder.ensure_directories(folder).env_exe)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-compile", source)
    return python, Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))


def contents(packages):
    """All but pip's notes of where the copy came from and went."""
    files = (file for file in packages.rglob("*") if file.is_file() and file.name not in ("RECORD", "direct_url.json"))
    return frozenset((file.relative_to(packages), file.read_bytes()) for file in files)


@pytest.mark.slow
def test_a_copy_from_a_wheel_or_from_the_repository_runs_from_another_folder(tmp_path):
    copies = [install(source, tmp_path / f"env {n}") for n, source in enumerate(sources(tmp_path))]
    # With everything committed, the two are the same byte for byte, and one stands for both.
    for n, (python, packages) in enumerate({contents(copy[1]): copy for copy in copies}.values()):
        (elsewhere := tmp_path / f"elsewhere {n}").mkdir()
        assert_runs(python, packages, elsewhere, tmp_path / f"home {n}")


def assert_runs(python, packages, elsewhere, home):
    # The dependencies are borrowed. A .pth file's folders come after the new copy, and bring no editable install.
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert run(python, "-c", "import piiaudit; print(piiaudit.__file__)", cwd=elsewhere).startswith(str(packages))

    declared = run(
        python, "-c", "import importlib.metadata as m; print(*m.requires('piiaudit'), sep='\\n')", cwd=elsewhere
    )
    assert {Requirement(line) for line in declared.splitlines() if "extra ==" not in line} == set(BASE)

    piiaudit = python.with_name("piiaudit")
    run(piiaudit, "run", "--per-group", 3, "--out", "results", cwd=elsewhere)
    assert json.loads((elsewhere / "results/summary.json").read_text())["results"][0]["groups"]["Black"]["names"] == 3
    assert "<svg" in (elsewhere / "results/report.html").read_text(encoding="utf-8")

    with serve(home, (piiaudit, "app"), cwd=elsewhere) as url, open_page(url) as page:
        expect(page.get_by_text("This is an example")).to_be_visible()
        expect(page.locator("html")).to_have_css("font-size", "15px")
        for title in ("Set up", "Passages", "PII types", "About the data"):
            go(page, title)
            assert_sound(page)


START_A_RUN = """
import importlib.util, sys
assert getattr(importlib.util.find_spec("piiaudit"), "origin", None) is None
sys.path.insert(0, sys.argv[1])  # as Streamlit does with the folder of app.py
from piiaudit.engine import jobs, store
jobs.start(store.open_run(sys.argv[2]))
"""


def test_a_clone_with_only_its_requirements_runs_an_audit_from_another_folder(tmp_path, monkeypatch):
    builder = venv.EnvBuilder()
    builder.create(tmp_path / "env")
    python = builder.ensure_directories(tmp_path / "env").env_exe
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.py").write_text("def detect(texts):\n    return [[] for text in texts]\n")
    saved = creation.create_audit(plan_of(name_table(A=2), maskers=["python:ours:detect"]))

    run(python, "-c", START_A_RUN, ROOT, saved.id)
    wait_for(lambda: not saved.status().active)
    assert (saved.status().state, saved.status().done, saved.status().failed) == ("done", 8, 0)
