"""`make` finds a supported Python, and never leaves a .venv that breaks the next try."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.specifiers import SpecifierSet

from tests.building import ROOT

SCRIPT = ROOT / "scripts" / "make_venv.sh"
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has commands of its own")


def fake_python(path, minor):
    """It answers the question about its version truly, and makes a .venv that holds only a copy of itself."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -S\nimport os, shutil, sys\nif sys.argv[1] == '-c':\n"
        f"    sys.version_info = (3, {minor}, 0)\n    exec(sys.argv[2])\n"
        "if '--clear' in sys.argv:\n    shutil.rmtree('.venv', ignore_errors=True)\n"
        "os.makedirs('.venv/bin')\nshutil.copy(sys.argv[0], '.venv/bin/python')\n"
    )
    path.chmod(0o755)


def make_venv(folder, **minors):
    for name, minor in minors.items():
        fake_python(folder / "bin" / name.replace("_", "."), minor)
    command = [shutil.which("sh"), SCRIPT]
    return subprocess.run(command, cwd=folder, env={"PATH": str(folder / "bin")}, capture_output=True, text=True)


def minor_of_venv(folder):
    return int(re.search(r"\(3, (\d+), 0\)", (folder / ".venv/bin/python").read_text())[1])


@pytest.mark.parametrize("minor", range(9, 17))
def test_it_takes_the_pythons_that_the_package_declares(minor, tmp_path):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["requires-python"]
    done = make_venv(tmp_path, python3=minor)
    is_supported = f"3.{minor}" in SpecifierSet(declared)
    assert (done.returncode == 0, (tmp_path / ".venv").exists()) == (is_supported, is_supported)
    assert is_supported or ("Install Python 3.13" in done.stderr and done.stderr.count("\n") == 1)


def test_it_replaces_what_an_old_python_left_and_keeps_a_good_one(tmp_path):
    fake_python(tmp_path / ".venv/bin/python", 9)
    assert make_venv(tmp_path, python3=9, python3_12=12).returncode == 0
    assert minor_of_venv(tmp_path) == 12
    assert make_venv(tmp_path, python3=13).returncode == 0
    assert minor_of_venv(tmp_path) == 12
