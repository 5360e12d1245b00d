from contextlib import ExitStack
from functools import cache
from unittest import mock

import pytest

from piiaudit.maskers.remote import sender
from tests.maskers.services import masker_service


@pytest.fixture(scope="session")
def cheap_clients():
    """Each new client would read all of AWS's endpoints again."""
    import botocore.session

    with mock.patch("botocore.session.create_loader", cache(botocore.session.create_loader)):
        yield


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def start(tmp_path, cheap_clients):
    """`service, spec = start(kind)`"""
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(masker_service(kind, tmp_path))
