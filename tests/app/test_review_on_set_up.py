"""The review of messages on Set up, and what is left of the messages once they are forgotten."""

import gc
import weakref

import pytest

from piiaudit.engine import jobs, uploads
from piiaudit.engine.store import LOCAL
from piiaudit.messages.ui import held_messages
from tests.app.test_real_messages_on_set_up import labelled, open_page, said, upload

TICKETS = """id,text
1,"Hi Jennifer, the zorblat came with bill today"
2,"Dear Jennifer, two zorblats are wet"
"""


@pytest.fixture
def app(monkeypatch):
    monkeypatch.setattr(jobs, "start", lambda run: None)
    monkeypatch.setattr("piiaudit.audit.ui.current_audit.show", lambda run: None)
    monkeypatch.setattr("piiaudit.messages.draft_builder.mark_by_models", lambda *_: set())
    app = open_page().radio(key="setup.templates.way").set_value("Your messages").run()
    app.radio(key="setup.templates.use").set_value("Make templates from them").run()
    upload(app, "File of messages", {"tickets.csv": TICKETS})
    return click(app, "Find the names")


def click(app, label):
    return labelled(app.button, label).click().run()


def decide(app, word, choice):
    return app.button(key=f"setup.templates.messages.review.list.{word}.{choice}").click().run()


def templates_on_disk():
    return [path.read_text(encoding="utf-8") for path in uploads.stored(LOCAL)]


def test_words_are_decided_and_taken_back_but_only_reading_makes_a_template_reviewed(app):
    assert "0 of 2 words decided" in said(app)
    click(app, "Next")
    assert "stay as written unless you decide: bill." in said(app)
    click(app, "Go back to the 2 words")
    decide(app, "bill", "name")
    decide(app, "zorblat", "keep")
    click(app, "Next")
    assert "You are done with the words" in app.success[0].value
    click(app, "Back to Set up")
    assert "2 of 2 words decided" in said(app) and "0 of 2 templates reviewed" in said(app)
    (templates,) = templates_on_disk()
    assert "bill" not in templates and "two zorblats" in templates

    click(app, "Read the messages")
    click(click(app, "Accept"), "Back to Set up")
    assert "1 of 2 templates reviewed" in said(app)
    click(app, "Decide about the words")
    click(app, "Previous words")
    decide(app, "bill", "back")
    assert "changed 1 accepted message" in said(app)
    assert "0 of 2 templates reviewed" in said(click(app, "Back to Set up"))


@pytest.mark.parametrize("confirmation", ["Forget them", "Clear these choices"])
def test_forgetting_leaves_nothing_although_another_tab_shows_the_review(app, confirmation):
    ((held, _),) = [
        entry for folder, entry in held_messages._held.items() if folder in uploads.stored(LOCAL)[0].parents
    ]
    review = weakref.ref(held.review)
    del held
    other_tab = decide(open_page(), "zorblat", "keep")
    click(app, "Back to Set up")
    assert any("zorblat" in templates for templates in templates_on_disk())
    click(app, confirmation)
    gc.collect()
    assert review() is None
    assert templates_on_disk() == []
    assert "words decided" not in said(decide(other_tab, "bill", "name"))


def test_forgetting_keeps_the_templates_that_an_audit_uses(app):
    click(click(app, "Back to Set up"), "Run the audit")
    used = templates_on_disk()
    click(app, "Forget them")
    assert templates_on_disk() == used != []
