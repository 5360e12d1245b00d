"""Hiding large libraries while spaCy starts. A stand-in takes spaCy's place, since the real one is imported once."""

import sys
from types import SimpleNamespace

import pytest

from piiaudit.maskers.spacy_pipeline.loading import light_imports

LIBRARIES = ("transformers", "azure", "torch")


@pytest.fixture
def registry(monkeypatch):
    """The registry of a spaCy that a new worker has yet to import."""
    monkeypatch.setenv("PIIAUDIT_WORKER", "1")
    for name in ("spacy", *LIBRARIES):
        monkeypatch.delitem(sys.modules, name, raising=False)
    registry = SimpleNamespace()
    monkeypatch.setitem(sys.modules, "spacy.util", SimpleNamespace(registry=registry))
    return registry


def test_libraries_and_plugins_are_hidden_only_while_it_loads(registry):
    plugins = registry._entry_point_factories = SimpleNamespace(entry_points=True)
    with pytest.raises(ImportError), light_imports(transformer=False):
        assert not plugins.entry_points
        assert [sys.modules[name] for name in LIBRARIES] == [None] * 3
        import torch  # noqa: F401
    assert plugins.entry_points
    assert not set(LIBRARIES) & set(sys.modules)


def test_a_spacy_without_the_private_registry_still_loads(registry):
    with light_imports(transformer=False):
        assert sys.modules["torch"] is None
    assert "torch" not in sys.modules


def test_nothing_is_hidden_outside_a_worker(registry, monkeypatch):
    monkeypatch.delenv("PIIAUDIT_WORKER")
    with light_imports(transformer=False):
        assert not set(LIBRARIES) & set(sys.modules)
