import os
from contextlib import ExitStack

import pytest

from piiaudit.maskers.remote import sender
from tests.maskers.services import SECRET, masker_service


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
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def start(tmp_path):
    """`service, spec = start(kind)`"""
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(masker_service(kind, tmp_path))
