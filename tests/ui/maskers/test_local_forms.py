"""The forms of the local models, and of maskers in another interpreter."""

import sys

from piiaudit.maskers.permissions import ALLOWED_FILE
from tests.ui.maskers.test_picker import fill, open_picker, said  # noqa: F401

# ruff: noqa: F811


def test_models_are_chosen_without_typing_a_spec(open_picker):
    ready = ["presidio:de_core_news_sm", "hf:openai/privacy-filter"]
    app = open_picker(*ready, "gliner")
    fill(app, "gliner", labels="person,city", threshold="0.3")
    assert app.session_state["specs"] == [*ready, "gliner:urchade/gliner_multi_pii-v1?labels=person,city&threshold=0.3"]
    offered = set(open_picker(shared=True).multiselect("m.chosen").options)
    assert {"Presidio German", "Privacy filter"} <= offered
    assert not {"GLiNER model", "Presidio, your configuration"} & offered


def test_a_listed_interpreter_is_offered_and_tested(open_picker, home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "listed.py").write_text("def detect(texts):\n    return [[(25, 36, 'PER', 1)] for _ in texts]")
    home.mkdir(exist_ok=True)
    (home / ALLOWED_FILE).write_text(spec := f"python:listed:detect?python={sys.executable}")
    app = open_picker(f"listed {spec}", shared=True)
    assert app.session_state["specs"] == [spec]
    app.button(f"m.listed {spec}.test").click().run()
    assert "It marked “Sarah Smith” as a name" in said(app.success)
