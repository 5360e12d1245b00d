"""What pip installs works from another folder, with its pages, theme and data."""

import json
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import assert_sound, go, open_page, serve
from tests.building import ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def wheel(folder):
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repository(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git repository")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [wheel, repository])
def test_an_installed_copy_runs_from_another_folder(source, tmp_path, home):
    builder = venv.EnvBuilder()
    builder.create(tmp_path / "env")
    python = Path(builder.ensure_directories(tmp_path / "env").env_exe)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source(tmp_path))
    # The dependencies are borrowed. A .pth file's folders come after the new copy, and bring no editable install.
    packages = Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    assert run(python, "-c", "import piiaudit; print(piiaudit.__file__)", cwd=elsewhere).startswith(str(packages))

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
