"""From messages to templates, through the command as users run it."""

import csv
import json
import re

import pandas as pd
import phonenumbers
import pytest
from stdnum import iban, luhn

import piiaudit
from piiaudit.corpus.templates import read_templates
from piiaudit.corpus.variants import without_accents
from tests.building import ROOT, cli
from tests.toy_maskers import spec

HELPDESK = ROOT / "tests" / "cases" / "messages" / "helpdesk.csv"
NO_MODEL = spec("nothing")


@pytest.fixture
def convert(tmp_path):
    """Templates with no model among the finders, so that each rule shows by itself."""

    def convert(*messages, names=None, **options):
        with (tmp_path / "messages.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["id", "text"], *enumerate(messages)])
        if names:
            (tmp_path / "names.txt").write_text("\n".join(["name", *names]), encoding="utf-8")
        out = tmp_path / "templates.csv"
        convert.output = piiaudit.make_templates(
            tmp_path / "messages.csv", out, names and tmp_path / "names.txt", NO_MODEL, **options
        )
        return read_templates(out).templates

    return convert


def invented_values(template):
    return [
        part[start:end]
        for part, ranges in zip(template.parts, template.other_pii, strict=True)
        for start, end in ranges
    ]


@pytest.mark.parametrize(
    ("message", "filled"),
    [
        ("pls tell maria that i paid", "pls tell ada that i paid"),
        ("THIS IS DESHAWN AGAIN", "THIS IS ADA AGAIN"),
        ("Dear Mrs. Zielinski, your order is late", "Dear Mr. Okafor, your order is late"),
        ("ask mr zielinski about it", "ask mr okafor about it"),
        ("Name: WEISS, JÜRGEN\nReason: moving house", "Name: OKAFOR, ADA\nReason: moving house"),
        ("Surname: Grabowski\nFirst name: Wojciech", "Surname: Okafor\nFirst name: Ada"),
        (
            "Hi Xochitl,\n\nit is fixed.\n\n> Xochitl Zuniga wrote:\n> Xochitl's app is down\n> Thanks,\n> xochitl",
            "Hi Ada,\n\nit is fixed.\n\n> Ada Okafor wrote:\n> Ada's app is down\n> Thanks,\n> ada",
        ),
        (
            "Sehr geehrter Herr Dr. Yıldırım,\nIhre Rechnung ist seit gestern bezahlt, und wir danken Ihnen dafür.",
            "Guten Tag Herr Dr. Okafor,\nIhre Rechnung ist seit gestern bezahlt, und wir danken Ihnen dafür.",
        ),
        (
            "Bitte geben Sie Frau von Lindenau Bescheid, dass die Lieferung erst am Freitag bei ihr ankommt.",
            "Bitte geben Sie Herr Okafor Bescheid, dass die Lieferung erst am Freitag bei ihr ankommt.",
        ),
        ("{{other:it}} }} {{OTHER:x hi Jennifer}}", "{ {other:it}} }} { {OTHER:x hi Ada}}"),
        ('=1+1 {{name}} [NAME] {name} {{pii:x}} "hi Jennifer"', '=1+1 { {name}} [NAME] {name} { {pii:x}} "hi Ada"'),
    ],
)
def test_one_person_is_the_slot_in_every_mention_and_form(convert, message, filled):
    (template,) = convert(message)
    assert template.fill("Ada Okafor").replace("Ms", "Mr").replace("ms ", "mr ").replace("Frau", "Herr") == filled


def test_a_title_keeps_its_kind_and_does_not_depend_on_the_real_one(convert):
    def titles(title):
        seeds = range(8)
        return [convert(f"Ask {title} Zielinski, {title} Zielinski", "none", seed=seed)[0].fill("Li") for seed in seeds]

    assert titles("Mrs") == titles("Mr") == titles("Miss")
    assert set(titles("Mr")) == {"Ask Mr Li, Mr Li", "Ask Ms Li, Ms Li"}
    assert set(titles("Prof")) == {"Ask Prof Li, Prof Li"}


def test_what_may_be_a_place_is_replaced_but_never_scored(convert):
    (template,) = convert(
        "Hi Jennifer, our shop in Hudson is shut", "We have moved to Virginia", "a Hudson River cruise"
    )
    assert re.fullmatch(r"Hi Ada, our shop in (?!Hudson)\w+ is shut", template.fill("Ada"))
    assert not template.people
    assert len(invented_values(template)) == 1
    assert "2 whose only names seem to be those of places or things" in convert.output[1]


def test_the_slot_does_not_go_to_whoever_is_named_most(convert):
    message = "Dr Zielinski rang, and Dr Zielinski wrote, but Dr Venkataraman came."
    assert {len(convert(message, "none", seed=seed)[0].forms) for seed in range(8)} == {1, 2}


def test_the_users_list_is_matched_without_case_or_accents_and_by_either_part(convert):
    templates = convert(
        "the one for ZOLTÁN is late",
        "parcel for kjaergaard left in the rain",
        "did you get the note that rose bush sent",
        "i will mark the bill as paid",
        "pls tell will about the rose in the garden",
        "invoice copy to MUELLER",
        names=["Zoltan Kjærgaard", "Rose Bush", "Will Mark", "Bill Müller"],
    )
    assert [template.fill("Ada Okafor") for template in templates] == [
        "the one for ADA is late",
        "parcel for okafor left in the rain",
        "did you get the note that ada okafor sent",
        "pls tell ada about the rose in the garden",
        "invoice copy to OKAFOR",
    ]
    assert all("list" in template.origin.found_by for template in templates)
    assert "5 templates from 6 messages. Left out: 1 with no name found." in convert.output


def test_everyone_else_gets_one_invented_name_throughout(convert):
    (template,) = convert(
        "Hi Jennifer, Mr Zielinski rang. Jennifer, is Piotr Zielinski in? Jennifer?? ask pzielinski",
        names=["Jennifer Lund"],
    )
    text = template.fill("Ada")
    _, (surname, full) = ([text[start:end] for start, end in person] for person in template.mentions("Ada"))
    (login,) = invented_values(template)
    assert full.split()[1] == surname
    assert template.fill("Ada") == f"Hi Ada, Mr {surname} rang. Ada, is {full} in? Ada?? ask {login}"
    assert not re.search("piotr|zielinski", template.fill("Ada"), re.IGNORECASE)


def test_the_requester_gets_the_slot_although_the_agent_is_named_more_often_and_is_on_the_list(tmp_path):
    text = "Hi Runa, is Runa Fenlow in? Runa, it is about the parcel that you sent me on the wrong day. Thanks, Adaeze"
    rows = [("Adaeze Okafor", "Runa Fenlow", text), ("Bo Lund", "Runa Fenlow", "Hi Runa, Runa, ask Dr Zielinski")]
    pd.DataFrame(rows, columns=["requester", "agent", "text"]).to_csv(tmp_path / "m.csv", index=False)
    (tmp_path / "names.txt").write_text("name\nRuna Berg\nBo Lund")
    piiaudit.make_templates(tmp_path / "m.csv", tmp_path / "t.csv", tmp_path / "names.txt", NO_MODEL)
    first, second = read_templates(tmp_path / "t.csv").templates
    assert first.fill("Jo Li").endswith("Thanks, Jo")
    assert second.fill("Jo Li").endswith("Dr Li")
    assert [len(person) for person in first.people] == [3]


IDENTIFIERS = [
    *("4111 1111 1111 1111", "DE89 3704 0044 0532 0130 00", "+44 20 7946 0958", "(212) 555-0147", "078-05-1120"),
    *("04/07/1984", "1984-07-04", "RT-66302", "ZX40917755", "48213", "LS6 2QT", "00:1b:44:11:3a:b7", "@j_doe88"),
]


@pytest.mark.parametrize("value", IDENTIFIERS)
def test_an_identifier_gets_another_of_the_same_shape(convert, value):
    (template,) = convert(f"Hi Jennifer, it is {value} as I said: {value}. That was 49.99 at 10:30 in 2024.")
    new, again = invented_values(template)
    assert new == again != value
    assert re.sub(r"\w", "x", new) == re.sub(r"\w", "x", value)
    assert template.fill("Ada") == f"Hi Ada, it is {new} as I said: {new}. That was 49.99 at 10:30 in 2024."
    if value.startswith("4111"):
        assert luhn.is_valid(new.replace(" ", ""))
    if value.startswith("DE"):
        assert iban.is_valid(new, check_country=False)
    if value.startswith("+44"):
        assert phonenumbers.is_possible_number(phonenumbers.parse(new))


def test_addresses_lead_nowhere(convert):
    (template,) = convert(
        "Hi Jennifer, jo.bloggs@acme.co.uk, https://acme.co.uk/u/bloggs, 14 Larch Road, password: hunter"
    )
    assert not re.search("bloggs|acme|Larch|hunter", template.fill("Ada"))
    assert re.fullmatch(r"\w\w\.\w{6}@example\.com", invented_values(template)[0])


def test_the_sample_is_seeded_and_has_no_near_duplicates(convert):
    things = ["sofa", "kettle", "lamp", "tent", "bike", "piano", "drill", "rug"]
    faults = ["came late and wet", "is the wrong colour", "makes a loud noise", "has a part missing", "was never sent"]
    distinct = [f"Hi Jennifer, my {thing} {fault}" for thing in things for fault in faults]
    macro = "Dear {}, we have received your request {} and one of us will reply within two working days."
    macros = [macro.format(name, 1000 + n) for n, name in enumerate(["Maria", "Joseph", "Kenneth Park"] * 200)]
    everything = convert(*distinct, *macros)
    assert sum("working days" in template.parts[-1] for template in everything) == 1
    assert len(everything) > 30
    first, again, other = (convert(*distinct, *macros, sample=10, seed=seed) for seed in (1, 1, 2))
    assert len(first) == 10
    assert first == again != other
    assert re.match(r"10 templates from a random \d+ of 640 messages", convert.output[1])


def test_annotated_text_gives_exact_slots(tmp_path):
    records = [
        {"text": "ask will or the Jennifer Building", "label": [[4, 8, "PER"]], "doc_id": 7},
        {"text": "Mr de Wit of Elm Yard", "label": [[3, 9, "PER"], [13, 21, "ADDRESS"]], "doc_id": 7},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    cli("templates", tmp_path / "a.jsonl", "--out", tmp_path / "t.csv")
    templates = read_templates(tmp_path / "t.csv")
    first, second = templates.templates
    assert re.fullmatch(r"ask ada or the (?!Jennifer)\w+ \w+", first.fill("Ada Okafor"))
    assert not first.people
    assert re.fullmatch(r"M[rs] Okafor of (?!Elm Yard)\w{3} \w{4}", second.fill("Ada Okafor"))
    assert first.origin.found_by == ("annotation",)
    assert templates.clusters.tolist() == [0, 0]


# Everyone in the export, but for the one whom only a review finds.
PEOPLE = """
Callum Reyes Bronwyn maria Priya Raman Chidi Okonkwo xiuying chen88 Adaeze Okafor Hartigan Rose Siobhán Bhriain tendai
Rajesh Venkataraman Hana Kowalczyk Whitfield Oluwaseun Margaret Leonard Ainsworth DeShawn Nguyễn Lan Ximena Farouk
Amin felamin dmitri Yuki Hasegawa Anneliese Merwe Tobias Lindqvist Imogen Faraday baptiste mbeki Aoife Kwame Boateng
Halloran Lucía Mateo Zielinski Jonas Albrecht Yıldırım jürgen weiß Annika Berg Baran Öztürk Svenja Wojciech Grabowski
Helmut Gudrun Pfeiffer stefan Brandstätter Mai Pham Fatima Benali Leander Voß Katharina Obermaier Dragan 55102
7731-20954 900123 Larch Lindenstraße Ahornweg
"""


def people_in(text):
    plain = without_accents(text)
    return [name for name in PEOPLE.split() if re.search(rf"(?i)\b{without_accents(name)}\b", plain)]


@pytest.mark.slow
def test_nobody_in_a_mixed_export_remains_with_the_usual_finders(tmp_path):
    output = cli("templates", HELPDESK, "--out", tmp_path / "t.csv")
    assert len(people_in(HELPDESK.read_text(encoding="utf-8"))) == len(PEOPLE.split()) - 1  # chen88 is inside a login
    assert people_in((tmp_path / "t.csv").read_text(encoding="utf-8") + output.stdout + output.stderr) == []
    assert "4111 1111 1111 1111" not in (tmp_path / "t.csv").read_text(encoding="utf-8")
    table = pd.read_csv(tmp_path / "t.csv")
    assert list(table) == ["template", "message_id", "language", "found_by", "reviewed", "Channel", "Queue"]
    assert table["language"].value_counts().to_dict() == {"en": 27, "de": 13}
    assert "Not known to be ordinary, and so replaced as well" in output.stdout


@pytest.mark.parametrize(
    ("options", "output"),
    [
        (["--split", "Assignee"], "none of them people. Choose from “Channel”, “Queue”"),
        (["--masker", "aws?region=eu-west-1"], "real messages are never sent away"),
        (["--sample", "0"], "1 to 5,000 templates"),
        (["--text-column", "Body"], "has no column “Body”"),
    ],
)
def test_bad_options_are_refused_and_write_nothing(tmp_path, options, output):
    assert output in cli("templates", HELPDESK, *options, "--out", tmp_path / "t.csv", status=2).stderr
    assert not (tmp_path / "t.csv").exists()


def test_an_export_given_as_templates_points_to_the_command(tmp_path):
    assert "`piiaudit templates`" in cli("run", "--templates", HELPDESK, "--out", tmp_path, status=2).stderr
