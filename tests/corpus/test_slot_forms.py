import pytest

from piiaudit.corpus import languages
from piiaudit.corpus.catalog import load_templates
from piiaudit.corpus.template_syntax import parse_template, show_template
from piiaudit.corpus.templates import read_templates


@pytest.mark.parametrize(
    ("slot", "name", "written"),
    [
        ("{{Name|lower}}", "María", "maría"),
        ("{{Name|upper}}", "Weiß", "WEISS"),
        ("{{Name|first|lower}}", "Ana María de la Cruz", "ana"),
        ("{{Name|last}}", "Ana María de la Cruz", "de la Cruz"),
        ("{{Name|last}}", "Van Morrison", "Morrison"),
        ("{{Name|first}}", "J. Edgar Okafor Jr.", "Edgar"),
        ("{{Name|last}}", "J. Edgar Okafor, Jr.", "Okafor"),
        ("{{Name|first}}", "Okafor, Ada", "Ada"),
        ("{{Name|reversed|upper}}", "Ada Okafor", "OKAFOR, ADA"),
        ("{{Name|full}}", "Ada N. Okafor", "Ada N. Okafor"),
        ("{{Name|last}}", "Ada", "Ada"),
        ("{{ name | capitalize }}", "ada", "ada"),
    ],
)
def test_a_slot_writes_the_name_in_its_form(slot, name, written):
    template = parse_template(f"to {slot}, from {{{{pii:Leeds}}}}")
    assert template.fill(name) == f"to {written}, from Leeds"
    assert template.name_ranges(name) == [(3, 3 + len(written))]
    assert parse_template(show_template(template)) == template


def test_slots_of_several_forms_each_have_their_own_range():
    template = parse_template("Hi {{Name|first}}! -- {{Name|upper}}")
    text = template.fill("Jo Weiß")
    assert [text[start:end] for start, end in template.name_ranges("Jo Weiß")] == ["Jo", "JO WEISS"]


def test_a_table_gives_languages_messages_and_kinds_but_no_people(tmp_path):
    (file := tmp_path / "templates.csv").write_text(
        "template,Sprache,channel,agent,message_id\n"
        "Hallo {{Name}},Deutsch,chat,Priya,ada@example.com\n"
        "Danke {{Name}},de-AT,mail,Tom,ada@example.com\n"
        '"{{Name}} has written to us again about the parcel, which has still not arrived at her house",,chat,Tom,\n'
    )
    found = read_templates(file)
    assert [(one.language, one.kinds, one.message) for one in found.templates] == [
        ("de", (("channel", "chat"),), "1"),
        ("de", (("channel", "mail"),), "1"),
        ("en", (("channel", "chat"),), ""),
    ]
    assert found.clusters.tolist() == [0, 0, 1]
    assert not found.from_messages


def test_short_and_messy_english_is_all_english():
    texts = [" ".join(template.parts) for template in load_templates("chat").templates]
    assert set(languages.identify([*texts, "ok", "hi im \x07\ufffe"])) == {"en"}


def test_a_text_too_short_to_tell_has_no_language_of_its_own():
    assert languages.identify(["Hi", "Name:"]) == ["", ""]
