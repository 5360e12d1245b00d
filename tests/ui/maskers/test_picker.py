import tomllib
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.maskers.permissions import ALLOWED_FILE
from piiaudit.maskers.recorded.sentences import sentence_id
from piiaudit.maskers.spec import Spec
from piiaudit.ui import state
from tests.building import files_holding
from tests.maskers.conftest import cheap_clients, short_waits, start  # noqa: F401
from tests.maskers.services import SECRET

# ruff: noqa: F811


def page():
    import streamlit as st

    from piiaudit.ui.maskers.picker import pick_maskers

    if not st.session_state.get("elsewhere"):
        st.session_state["specs"] = pick_maskers("m", texts=lambda: ["Hi Dave", "Hi Li"])


@pytest.fixture
def open_picker(monkeypatch):
    def open_picker(*chosen, shared=False):
        monkeypatch.setattr(state, "is_shared", lambda: shared)
        app = AppTest.from_function(page, default_timeout=120).run()
        if chosen:
            app.multiselect("m.chosen").set_value(list(chosen)).run()
        assert not app.exception
        return app

    return open_picker


def fill(app, prefix, **values):
    for name, value in values.items():
        key = f"m.{prefix}.{name}"
        next(widget for widget in app.main if getattr(widget, "key", None) == key).set_value(value).run()
    assert not app.exception


def said(messages):
    return " ".join(message.value for message in messages).replace("\\", "").replace("\u2060", "")


def test_presidio_is_chosen_at_first(open_picker):
    assert open_picker().session_state["specs"] == ["presidio:en_core_web_sm"]


def test_several_maskers_keep_their_settings_across_a_page_change(open_picker):
    app = open_picker("presidio:en_core_web_trf", "hf")
    app.multiselect("m.chosen").select("hf#2").run()
    fill(app, "presidio:en_core_web_trf", fast=True, entities=True)
    fill(app, "hf#2", aggregation="first")
    for elsewhere in (True, False):
        app.session_state["elsewhere"] = elsewhere
        app.run()
    assert app.session_state["specs"] == [
        "presidio:en_core_web_trf?entities=all&fast=true",
        "hf:dslim/bert-base-NER",
        "hf:dslim/bert-base-NER?aggregation=first",
    ]


@pytest.mark.parametrize("unfinished", ["presidio", "azure", "aws", "http", "recorded"])
def test_an_unfinished_masker_is_not_silently_left_out(open_picker, unfinished):
    app = open_picker("presidio:en_core_web_sm", unfinished)
    assert app.session_state["specs"] == []
    assert app.info or app.error


@pytest.mark.parametrize(
    ("kind", "values"),
    [("aws", {"region": "us-east-1"}), ("gcp", {"project": "p1"}), ("azure", {})],
)
def test_a_cloud_service_gets_one_sentence_and_only_on_request(open_picker, start, kind, values):
    service, _ = start(kind)
    app = open_picker(kind)
    fill(app, kind, endpoint=service.url, version="June", **values)
    assert Spec.parse(*app.session_state["specs"]) == Spec(
        kind, "", {"endpoint": service.url, "version": "June"} | values
    )
    assert service.url in said(app.caption)
    assert not service.requests
    app.button(f"m.{kind}.test").click().run()
    assert "marked “Sarah Smith”" in said(app.success)
    assert len(service.requests) == 1


def test_the_http_form_reaches_a_service_and_stores_no_secret(open_picker, start, home):
    service, _ = start("company redacted")
    app = open_picker("http")
    fill(app, "http", url=service.url, headers=f"Authorization: Bearer {SECRET}")
    assert "looks like a secret" in said(app.error)
    app.session_state["tab"].choices["m.http.headers"] = ""
    app.run().button("m.http.test").click().run()
    assert "rejected the credentials" in said(app.error)

    fill(app, "http", headers="Authorization: Bearer ${MASKER_TOKEN}", body='{"documents": "{{texts}}"}')
    fill(app, "http", item='{"ref": "{{id}}", "content": "{{text}}"}', results="data.results")
    fill(app, "http", kind="The redacted text", redacted="clean")
    app.button("m.http.test").click().run()
    assert "hid “Sarah Smith”" in said(app.success)
    saved = tomllib.loads(Path(Spec.parse(*app.session_state["specs"]).target).read_text())
    assert saved["reply"] == {"results": "data.results", "redacted": "clean"}
    assert not files_holding(home, "s3cret")


def test_a_results_file_is_tested_on_an_exported_sentence(open_picker, tmp_path):
    (tmp_path / "r.csv").write_text(f"id,redacted\n{sentence_id('Hi Dave')},Hi ***\n")
    app = open_picker("recorded")
    app.session_state["tab"].choices["m.recorded.target"] = tmp_path / "r.csv"
    app.run().button("m.recorded.test").click().run()
    assert "hid “Dave”" in said(app.success)


def test_the_rows_that_are_chosen_of_a_results_file_go_into_the_spec(open_picker, tmp_path):
    dave, li = sentence_id("Hi Dave"), sentence_id("Hi Li")
    (tmp_path / "r.csv").write_text(f"id,redacted,run\n{dave},Hi Dave,old\n{dave},Hi ***,new\n{li},Hi ***,new\n")
    app = open_picker("recorded")
    app.session_state["tab"].choices["m.recorded.target"] = tmp_path / "r.csv"
    assert "two different results" in said(app.run().error)
    assert app.session_state["specs"] == []
    next(field for field in app.multiselect if field.label == "Only the rows where").select("run=new").run()
    assert "Results for 2 sentences" in said(app.markdown)
    assert Spec.parse(*app.session_state["specs"]).options == {"where": "run=new"}


def test_a_shared_server_offers_the_operator_s_services_and_no_others(open_picker, start, home, tmp_path):
    _, spec = start("company spans")
    home.mkdir(exist_ok=True)
    (home / ALLOWED_FILE).write_text(spec)
    app = open_picker(f"listed {spec}", shared=True)
    offered = app.multiselect("m.chosen").options
    assert "Company, on this server" in offered
    assert not {"Amazon Comprehend", "Your own web service", "Presidio, your configuration"} & set(offered)
    assert app.session_state["specs"] == [spec]

    app = open_picker("spacy", shared=True)
    fill(app, "spacy", target=str(tmp_path))
    assert ALLOWED_FILE in said(app.error)
    assert app.session_state["specs"] == []
    assert not app.button
