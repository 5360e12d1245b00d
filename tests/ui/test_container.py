"""In a container the app listens on every address, and still belongs to its one user."""

import os
import runpy
import sys
from unittest import mock

import pytest
from streamlit import config

from piiaudit.commands.app import app
from piiaudit.ui import state


@pytest.mark.parametrize(
    ("container", "headers", "is_shared"),
    [
        (True, {"Host": "localhost:8501"}, False),
        (True, {"Host": "build-server:8501"}, True),
        (True, {"Host": "localhost:8501", "X-Forwarded-For": "10.0.0.7"}, True),
        (False, {"Host": "localhost:8501"}, True),
    ],
)
def test_only_a_visit_to_localhost_in_a_container_is_the_machines_own(container, headers, is_shared, monkeypatch):
    monkeypatch.setattr(runpy, "run_module", lambda *arguments, **options: None)
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(os, "environ", os.environ.copy())
    app(mock.Mock(args=[] if container else ["--server.address", "0.0.0.0"]), None, container)
    address = sys.argv[sys.argv.index("--server.address") + 1]
    assert address == "0.0.0.0"

    streamlit = mock.Mock(session_state={}, context=mock.Mock(headers=headers))
    streamlit.get_option = lambda name: address if name == "server.address" else config.get_option(name)
    monkeypatch.setattr(state, "st", streamlit)
    assert state.is_shared() == is_shared
