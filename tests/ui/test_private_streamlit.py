"""The app outlives the removal of the private parts of Streamlit that it calls."""

import ast
import importlib
import sys
from types import SimpleNamespace

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

import piiaudit.ui
from tests.building import ROOT


@pytest.mark.parametrize(
    "module",
    [None, SimpleNamespace(), SimpleNamespace(PagesManager=object)],
    ids=["no module", "no class", "no attribute"],
)
def test_a_page_is_drawn_without_them(module, monkeypatch):
    monkeypatch.delattr(config, "is_manually_set")
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "streamlit.runtime.pages_manager", module)
        importlib.reload(piiaudit.ui)
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180).switch_page("pages/saved_audits.py").run()
    assert [title.value for title in app.title] == ["Saved audits"]
    assert not app.exception and not app.error


def test_no_other_file_imports_from_inside_streamlit():
    def imports_from_inside(node):
        if isinstance(node, ast.ImportFrom):
            return (node.module or "").partition(".")[0] == "streamlit"
        return isinstance(node, ast.Import) and any(alias.name.startswith("streamlit.") for alias in node.names)

    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("piiaudit/**/*.py")]
    importers = [file.name for file in files if any(map(imports_from_inside, ast.walk(ast.parse(file.read_bytes()))))]
    assert importers == ["private_streamlit.py"]
