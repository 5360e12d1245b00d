import pytest
from streamlit.testing.v1 import AppTest

from piiaudit.maskers.spec import Spec
from piiaudit.ui import state
from tests.maskers.conftest import cheap_clients, start  # noqa: F401
from tests.ui.maskers.test_picker import fill, said

# ruff: noqa: F811

EACH = "A masker for each language"


def page(languages):
    import streamlit as st

    from piiaudit.ui.maskers.picker import pick_maskers

    st.session_state["specs"] = pick_maskers("m", languages=languages)


@pytest.fixture
def open_picker(monkeypatch):
    def open_picker(languages, *chosen, shared=False):
        monkeypatch.setattr(state, "is_shared", lambda: shared)
        app = AppTest.from_function(page, args=(languages,), default_timeout=120).run()
        if chosen:
            app.multiselect("m.chosen").set_value(list(chosen)).run()
        assert not app.exception
        return app

    return open_picker


def parts(app):
    return Spec.parse(*app.session_state["specs"]).options


def test_it_is_offered_only_for_several_languages(open_picker):
    assert EACH not in open_picker({"de": 4, "": 1}).multiselect("m.chosen").options
    assert EACH in open_picker(["de", "en", "de"]).multiselect("m.chosen").options


def test_each_language_starts_with_a_masker_that_reads_it_and_can_be_given_a_service(open_picker, start):
    service, _ = start("azure")
    app = open_picker({"en": 2, "de": 5, "": 1}, "by-language")
    assert [tab.label for tab in app.tabs] == ["German", "English", "Other text"]
    english = "presidio:en_core_web_sm"
    assert parts(app) == {"de": "presidio:de_core_news_sm", "en": english, "other": english}
    fill(app, "by-language", de="azure")
    assert app.session_state["specs"] == []
    fill(app, "by-language.de.azure", endpoint=service.url)
    assert parts(app)["de"] == f"azure?endpoint={service.url}&language=de"
    app.button("m.by-language.de.azure.test").click().run()
    assert service.requests[0].body["analysisInput"]["documents"][0]["language"] == "de"


def test_a_visitor_of_a_shared_server_may_join_the_open_maskers(open_picker):
    app = open_picker({"en": 2, "de": 5}, "by-language", shared=True)
    assert list(parts(app)) == ["de", "en"]
    assert "Amazon Comprehend" not in app.selectbox("m.by-language.de").options


def test_a_service_that_lacks_a_language_is_refused_until_its_language_is_set(open_picker, start):
    service, _ = start("aws")
    app = open_picker({"en": 2, "de": 5}, "aws")
    fill(app, "aws", endpoint=service.url, region="us-east-1")
    assert "does not support German" in said(app.error)
    assert app.session_state["specs"] == []
    fill(app, "aws", language="en")
    assert Spec.parse(*app.session_state["specs"]).options["language"] == "en"
