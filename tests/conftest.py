import os
from pathlib import Path

import platformdirs
import pytest

from tests.maskers.services import SECRET

ROOT = Path(__file__).resolve().parent.parent

# Models and WordNet are large, so all tests share one download folder.
os.environ.setdefault("PIIAUDIT_MODELS", platformdirs.user_cache_dir("piiaudit-tests"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PIIAUDIT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def dummy_credentials(monkeypatch, tmp_path):
    """The SDKs find these first, and never look for real ones or for a metadata server."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "GOOGLE_", "AZURE_")):
            monkeypatch.delenv(name)
    absent = str(tmp_path / "absent")
    for name, value in {
        "AWS_ACCESS_KEY_ID": "DUMMYKEYID",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": absent,
        "AWS_SHARED_CREDENTIALS_FILE": absent,
        "GOOGLE_APPLICATION_CREDENTIALS": absent,
        "NO_GCE_CHECK": "true",
        "AZURE_LANGUAGE_KEY": SECRET,
        "MASKER_TOKEN": SECRET,
    }.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def public_data():
    """The folder of public data files, which are never committed."""
    folder = os.environ.get("PIIAUDIT_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder)
    if os.environ.get("CI"):
        pytest.fail("PIIAUDIT_DATA must name the public data folder in CI")
    pytest.skip("set PIIAUDIT_DATA to a folder of the public data files")
