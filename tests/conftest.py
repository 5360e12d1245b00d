import os
from pathlib import Path

import platformdirs
import pytest

ROOT = Path(__file__).resolve().parent.parent

# Models and WordNet are large, so all tests share one download folder.
os.environ.setdefault("PIIAUDIT_MODELS", platformdirs.user_cache_dir("piiaudit-tests"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def public_data():
    """The folder of public data files, which are never committed."""
    folder = os.environ.get("PIIAUDIT_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    if os.environ.get("CI"):
        pytest.fail("PIIAUDIT_DATA must name the public data folder in CI")
    pytest.skip("set PIIAUDIT_DATA to a folder of the public data files")
