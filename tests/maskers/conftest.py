from contextlib import ExitStack

import pytest

from piiaudit.maskers.remote import sender
from tests.maskers.services import masker_service


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def start(tmp_path):
    """`service, spec = start(kind)`"""
    with ExitStack() as stack:
        yield lambda kind: stack.enter_context(masker_service(kind, tmp_path))
