"""Try a name: in the app, on the command line and in the library."""

import re

import pytest

import piiaudit
from tests.app.test_pages import finding, labelled, sound, visit
from tests.building import cli
from tests.toy_maskers import spec

SENTENCE = "In a sentence of your own (optional)"


def tried(name, sentence):
    app = visit("try_a_name")
    labelled(app.text_input, "Name").set_value(name)
    return sound(labelled(app.text_input, SENTENCE).set_value(sentence).run())


def test_a_sentence_about_somebody_else_offers_that_name():
    app = tried("Latoya", "My name is Maria Lopez and I am late.")
    assert "“Latoya” was not found" in finding(app)
    sound(labelled(app.button, "Use the name “Maria Lopez”").click().run())
    assert labelled(app.text_input, "Name").value == "Maria Lopez"
    assert "hides “Maria Lopez”" in finding(app)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("李伟", "请联系李伟处理退款。"),
        ("José Müller", "pls tell jose mueller that it is late"),
        ("Ada Okafor", "Okafor's parcel is late, said Ada."),
        ("Ada", "call {name} today"),
    ],
)
def test_the_name_is_found_in_a_sentence_as_the_matcher_finds_it_in_a_message(name, text):
    rows = piiaudit.try_name(name, [spec("nothing"), spec("everything")], text=text)
    assert rows["missed"].tolist() == [True, False]
    assert set(rows["text"]) == {text.replace("{name}", name)}


def test_probe_sets_the_maskers_side_by_side_in_your_sentence():
    maskers = ("--masker", spec("biased"), "--masker", spec("everything"))
    said = cli("probe", "Bo Berg", "--text", "Please call Bo Berg today.", *maskers, "--no-senses").stdout
    headline = said.splitlines()[-1]
    assert re.search(r"missed by \S*biased.* hidden by \S*everything", headline)
    assert "Please call" in said


def test_a_name_that_is_not_in_the_sentence_is_refused_with_the_one_that_is():
    with pytest.raises(piiaudit.AuditError, match="Maria Lopez"):
        piiaudit.try_name("Ada", spec("nothing"), text="My name is Maria Lopez.")
