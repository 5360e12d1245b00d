"""GLiNER needs an older transformers than the other tests run on, so its library runs in a second environment."""

import importlib.util
import os
import subprocess
import tomllib

import pytest

from piiaudit.errors import InputError, MaskerError
from piiaudit.maskers.registry import build_masker
from piiaudit.progress import silent
from tests.building import ROOT
from tests.environments import environment


@pytest.mark.slow
def test_through_the_real_library():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    python = environment(
        "gliner", [*extras["gliner"], *(pin for pin in pins if pin.startswith("gliner=="))], borrow=True
    )
    command = [python, "-m", "pytest", "-p", "no:cacheprovider", "tests/maskers/with_gliner.py"]
    # A borrowed package's plug-in may belong to another version than the one that is imported.
    settings = os.environ | {"HF_HUB_OFFLINE": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, env=settings)
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr


def test_some_label_must_mark_a_name():
    assert build_masker("gliner:a/b?labels=client,city&name_labels=client").traits.person_labels == ("client",)
    assert build_masker("gliner:a/b?labels=full name,city&threshold=0.3").traits.title == (
        "GLiNER (b, full name, city, threshold 0.3)"
    )
    for options in ("labels=client,city", "name_labels=client"):
        with pytest.raises(InputError, match="mark a name"):
            build_masker(f"gliner:a/b?{options}")
    with pytest.raises(InputError, match="from 0 to 1"):
        build_masker("gliner:a/b?threshold=50")


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(MaskerError, match=r'pip install "\.\[gliner\]"'):
        build_masker("gliner:a/b").prepare(silent)
