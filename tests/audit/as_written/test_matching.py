"""Who is found in which message. The files are in memory, as the app has them."""

import json

import pytest

from piiaudit import limits
from piiaudit.audit.as_written import preparation
from piiaudit.audit.as_written.account import match_sentences
from piiaudit.audit.as_written.people_index import id_key
from piiaudit.audit.plan import Plan
from piiaudit.audit.setup import Setup
from piiaudit.audit.stored import NamesPlan
from piiaudit.corpus.people_list import read_people
from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.record import Upload
from tests.building import made_up
from tests.toy_maskers import spec

PEOPLE = """id,name,email,team
007,Adaeze Okafor,ada@example.com,A
8,Robert Lund,rl@example.com,B
C 9,Ilan Whitlow,ilan@example.com,A
10,Ilan Whitlow,whitlow@example.com,B
11,Odile Renwick,odile@example.com,B
"""


@pytest.fixture
def plan_for(tmp_path):
    def plan(messages, people=PEOPLE, file="messages.csv", setup=None, **source):
        listed = None
        if people:
            (tmp_path / "people.csv").write_text(people, encoding="utf-8")
            listed = read_people(tmp_path / "people.csv")
        values = {"templates": file, "maskers": [spec("nothing")], "messages": source} | (setup or {})
        chosen = preparation.with_message_defaults(Setup(**values))
        inputs = preparation.read_inputs(
            chosen, preparation.MessageFiles(file, [Upload(file, messages.encode())], listed)
        )
        return preparation.plan_audit(chosen, inputs, preparation.match_inputs(chosen, inputs)).plan

    return plan


def found(plan):
    """List each person in each message: its label, their name, their groups or "other", and their mentions."""
    rows = dict(zip(plan.targets.of_case, plan.forms["name"].to_numpy()[plan.cases.form], strict=True))
    people = []
    for number, message in enumerate(plan.templates.templates):
        for position, mentions in enumerate(message.mentions("")):
            row = rows.get(plan.targets.starts[number] + position)
            groups = "other" if row is None else "+".join(plan.names.table.loc[row, list(plan.names.attributes)])
            words = [message.parts[0][start:end] for start, end in mentions]
            people.append((message.label, message.names[position], groups, words))
    return sorted(people)


@pytest.mark.parametrize("cells", [("007", "7.0", " 7", "'007"), ("C 9", "c9"), ("1,234", "1234.00")])
def test_ids_are_one_however_a_spreadsheet_wrote_them(cells):
    assert len(set(map(id_key, cells))) == 1


def test_other_ids_stay_apart():
    assert len(set(map(id_key, ["7", "70", "7.5", "7,000", "A7", "A07"]))) == 6


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("account", ["7.0", "c9", "10"]),
        ("sender", ["ADA@example.com", "Ilan <ilan@example.com>", "whitlow@example.com "]),
    ],
)
def test_an_id_or_address_ties_parts_of_a_name_and_tells_namesakes_apart(plan_for, heading, cells):
    texts = ["Please ring Adaeze back today", "Mr Whitlow wants his money back", "It was sent to Ilan Whitlow"]
    rows = "".join(f"T{number},{cell},{text}\n" for number, (cell, text) in enumerate(zip(cells, texts, strict=True)))
    assert found(plan_for(f"id,{heading},text\n{rows}", person_column=heading)) == [
        ("T0", "Adaeze Okafor", "A", ["Adaeze"]),
        ("T1", "Ilan Whitlow", "A", ["Whitlow"]),
        ("T2", "Ilan Whitlow", "B", ["Ilan Whitlow"]),
    ]


def test_namesakes_whom_nothing_tells_apart_are_in_no_group(plan_for):
    plan = plan_for(
        'id,customer,text\nT1,"Okafor, Adaeze",Please ring Adaeze back today\n'
        'T2,"Whitlow, Ilan",Mr Whitlow wants his money back\nT3,,It was sent to Ilan Whitlow\n'
    )
    assert [(label, groups) for label, _, groups, _ in found(plan)] == [("T1", "A"), ("T2", "other"), ("T3", "other")]
    assert plan.matches.namesakes == 2


def test_staff_are_other_people_even_if_they_are_listed(plan_for):
    messages = (
        "id,agent,text\nT1,Runa Fenlow,Runa has written to Adaeze Okafor\n"
        "T2,Odile Renwick,This is Odile from the desk\n"
        "T3,Runa Fenlow,Nobody is named in this one\nT4,Acme Support,Acme Support has closed the ticket\n"
    )
    plan = plan_for(messages)
    assert found(plan) == [
        ("T1", "Adaeze Okafor", "A", ["Adaeze Okafor"]),
        ("T1", "Runa Fenlow", "other", ["Runa"]),
        ("T2", "Odile Renwick", "other", ["Odile"]),
    ]
    assert (plan.size, len(plan.names.table), plan.names.population.people) == (2, 1, 1)
    assert "leave out 4 people" in " ".join(match_sentences(plan.matches))
    assert "other" not in [groups for _, _, groups, _ in found(plan_for(messages, other_columns=["none"]))]


def test_a_company_is_no_other_person(plan_for):
    plan = plan_for("id,provider,text\nT1,Vodafone,Robert Lund has left Vodafone\n")
    assert found(plan) == [("T1", "Robert Lund", "B", ["Robert Lund"])]


def test_a_name_beside_an_id_is_that_persons_too(plan_for):
    messages = "id,customer_id,customer_name,text\nT1,8,Bobby Lund,Please tell Bobby that it is ready\n"
    assert found(plan_for(messages, person_column="customer_id")) == [("T1", "Robert Lund", "B", ["Bobby"])]


def test_a_longer_name_in_a_column_is_not_the_listed_one(plan_for):
    messages = "id,customer,text\nT1,Nerys Odile Renwick,Please ring Nerys today\nT2,Robert Lund,Lund has paid us\n"
    assert [groups for _, _, groups, _ in found(plan_for(messages))] == ["other", "B"]


def crowd(size):
    names = [f"{first} {last}" for first, last in zip(made_up("A", size), made_up("B", size), strict=True)]
    people = "".join(f"{number},{name},{'XY'[number % 2]}\n" for number, name in enumerate(names))
    return names, f"id,name,team\n{people}"


def test_the_text_shows_which_column_has_the_lists_ids(plan_for):
    names, people = crowd(40)
    rows = [f"{row},{39 - row},Please call {names[39 - row].split()[0]} about the order\n" for row in range(40)]
    plan = plan_for("id,ref,text\n" + "".join(rows), people)
    assert plan.matches.person_columns == ("ref",)
    assert {label: name for label, name, _, _ in found(plan)} == {str(row): names[39 - row] for row in range(40)}


def test_a_column_that_may_share_ids_by_chance_is_asked_about(plan_for):
    messages = "id,text\n7,Please ring Adaeze back today\n8,It was sent to Odile Renwick\n"
    with pytest.raises(Question) as asked:
        plan_for(messages)
    counts = [plan_for(messages, **choice.columns).matches.matched_people for choice in asked.value.choices]
    assert counts == [2, 1]


def test_without_a_list_a_column_of_names_is_the_list(plan_for):
    plan = plan_for(
        "id,patient_first_name,patient_last_name,ethnicity,doctor,text\n"
        "N1,Ilan,Whitlow,White,Ruth Fenlow,Mr Whitlow was seen by Dr Fenlow\n"
        "N2,Ilan,Whitlow,Black,Ruth Fenlow,Ilan is feeling much better\n"
        "N3,ILAN,WHITLOW,White,Ruth Fenlow,We have discharged Ilan today\n",
        people=None,
    )
    assert [(label, groups) for label, _, groups, _ in found(plan)] == [
        ("N1", "White"),
        ("N1", "other"),
        ("N2", "Black"),
        ("N3", "White"),
    ]
    assert (plan.matches.source, plan.matches.people) == ("column", 2)


def annotated(text, *marked):
    spans = []
    for words, label in marked:
        start = text.index(words, spans[-1][1] if spans else 0)
        spans.append([start, start + len(words), label])
    return json.dumps({"text": text, "label": spans}) + "\n"


def test_annotated_names_are_grouped_into_people_within_a_document(plan_for):
    text = "Adaeze Okafor met Mei Okafor in Leeds. Ms Okafor left, and Adaeze's son rang Bo."
    marked = [("Adaeze Okafor", "PER"), ("Mei Okafor", "PER"), ("Leeds", "LOC"), ("Okafor", "PER")]
    messages = annotated(text, *marked, ("Adaeze's", "PER"), ("Bo", "PER")) + annotated("Ask Bo now", ("Bo", "PER"))
    plan = plan_for(messages, people=None, file="gold.jsonl")
    assert found(plan) == [
        ("1", "Adaeze Okafor", "", ["Adaeze Okafor", "Adaeze's"]),
        ("1", "Bo", "", ["Bo"]),
        ("1", "Mei Okafor", "", ["Mei Okafor", "Okafor"]),
        ("2", "Bo", "", ["Bo"]),
    ]
    assert len(plan.names.table) == 4
    assert {message.other_pii for message in plan.templates.templates} == {(((32, 37),),), ((),)}
    assert [groups for _, _, groups, _ in found(plan_for(messages, file="gold.jsonl"))] == [
        "other",
        "other",
        "A",
        "other",
    ]


def test_a_message_has_its_language_conversation_kind_and_other_pii(plan_for):
    english = "Please send the parcel to Adaeze Okafor and write to a.b@example.com when it has left"
    german = "Bitte schicken Sie das Paket an Robert Lund und rufen Sie uns danach unter 0171 2345678 an"
    plan = plan_for(f"thread id,channel,text\nK7,chat,{english}\nK7,chat,{english}\nK9,mail,{german}\n")
    described = sorted(
        (one.label, one.language, one.message, one.kinds, [one.parts[0][start:end] for start, end in one.other_pii[0]])
        for one in plan.templates.templates
    )
    assert described == [
        ("2", "en", "1", (("channel", "chat"),), ["a.b@example.com"]),
        ("3", "en", "1", (("channel", "chat"),), ["a.b@example.com"]),
        ("4", "de", "2", (("channel", "mail"),), ["0171 2345678"]),
    ]


def test_a_message_over_the_limit_is_left_out_and_never_cut(plan_for, monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_CHARACTERS", 40)
    plan = plan_for(f"text\nIt went to Robert Lund today\nOdile Renwick wrote {'and wrote ' * 5}\n")
    assert list(plan.texts()) == ["It went to Robert Lund today"]
    assert "not check 1 message of over 40" in " ".join(match_sentences(plan.matches))


def test_a_sample_takes_people_with_all_their_messages(plan_for):
    names, people = crowd(40)
    rows = [f"We wrote to {name} and to {names[number - 1]} today\n" for number, name in enumerate(names)]
    plan = plan_for("text\n" + "".join(rows), people, setup={"selection": {"per_group": 5}})
    assert plan.names.table.groupby("team")["weight"].agg(["size", "sum"]).to_numpy().tolist() == [[5, 20], [5, 20]]
    assert len(plan.cases) == len(plan.targets) == 20
    # The people who were not drawn are not scored, and may be hidden.
    assert all(len(message.people) + len(message.other_pii[0]) == 2 for message in plan.templates.templates)


@pytest.mark.parametrize(
    ("messages", "people", "source", "said"),
    [
        ("customer,text\nAdaeze Okafor,<PERSON> has called us today\n", PEOPLE, {}, "may be redacted already"),
        (
            "customer_id,text\nC1,<PERSON> has called us today\n",
            "customer_id,name\nC1,Adaeze Okafor\nC2,Robert Lund\n",
            {},
            "may be redacted already",
        ),
        ("text\nPlease ring Adaeze back today\n", "name,team\nAdaeze,A\nMaria,B\n", {}, "has no full names"),
        ("text\nPlease ring Adaeze back today\n", PEOPLE, {}, "no column ties them"),
        ("text\nPlease ring Adaeze back today\n", None, {}, "Nothing says whom to look for"),
        (
            "ref,text\nX1,Please ring Adaeze today\n",
            PEOPLE,
            {"person_column": "ref"},
            "gives nobody who is on the list",
        ),
        ("ref,text\n1.2E+11,Ring Adaeze back today\n", PEOPLE, {"person_column": "ref"}, "has rounded the ids"),
        ("ref,text\nX1,Please ring Adaeze today\n", PEOPLE, {"person_column": "who"}, "have no column “who”"),
        ("ref,text\nX1,Please ring Adaeze today\n", None, {"person_column": "ref"}, "holds no names"),
    ],
)
def test_when_nobody_is_matched_the_cause_is_named(plan_for, messages, people, source, said):
    with pytest.raises(InputError, match=said):
        plan_for(messages, people, **source)


def test_invisible_characters_stay_in_a_cell_so_that_offsets_are_the_files(plan_for):
    text = "Hello.\n\ufeffThis is\x00 Adaeze Okafor."
    joined_file = f'\ufeffaccount,text\n7,"{text}"\n\ufeff8,Robert called again today.\n\x00\x00'
    plan = plan_for(joined_file, person_column="account")
    messages = {message.parts[0]: message.mentions("") for message in plan.templates.templates}
    start = text.index("Adaeze")
    assert messages == {text: [[(start, start + 13)]], "Robert called again today.": [[(0, 6)]]}


def test_the_account_says_which_names_were_not_looked_for(plan_for):
    people = PEOPLE + "12,Sukarno,s@example.com,A\n13,J. Pellam,j@example.com,A\n8,Robert Lund,rl@example.com,B\n"
    messages = "account,text\n8,Robert called again today.\n,Sukarno and Odile called too.\n"
    counts = plan_for(messages, people, person_column="account").matches
    assert (counts.people, counts.repeated_rows, counts.matched_people) == (7, 1, 1)
    account = " ".join(match_sentences(counts))
    assert "No column links 1 message" in account
    assert "2 people without a full name" in account
    assert "may still be visible" in account


def test_stored_messages_are_read_back_whole_and_refused_if_their_columns_disagree(plan_for):
    plan = plan_for("agent,text\nOdo Fenn,Odo asked Robert Lund (rl@example.com) and Adaeze Okafor to call Robert.\n")
    stored = json.loads(json.dumps(plan.stored().to_json()))
    [before] = plan.templates.templates
    [after] = Plan.of(NamesPlan.from_json(stored, "it")).templates.templates
    assert vars(after) == vars(before)
    for damage in ({"people": [2]}, {"labels": []}, {"texts": ["Odo"]}, {"digests": [""]}):
        with pytest.raises(ValueError):
            Plan.of(NamesPlan.from_json(stored | {"templates": stored["templates"] | damage}, "it"))


@pytest.mark.parametrize("heading", ["clinician", "Treating doctor", "agent"])
def test_staff_are_scored_however_rare_their_names_are(plan_for, heading):
    plan = plan_for(f"{heading},text\nRuna Fenlow,Robert Lund was seen by Runa today.\n")
    assert ("2", "Runa Fenlow", "other", ["Runa"]) in found(plan)


def test_the_exact_spelling_tells_apart_two_names_that_are_spelt_alike(plan_for):
    people = 'name,team\nMichael Quarrel,A\n"Quarrel, Michal",B\n'
    plan = plan_for("text\nWe wrote to Michal Quarrel today.\nWe wrote to Michael Quarrel today.\n", people)
    assert [groups for _, _, groups, _ in found(plan)] == ["B", "A"]


HANDLED = (
    "customer,agent,text\n"
    "Adaeze Okafor,Odile Renwick,Adaeze has paid. Odile\n"
    "Robert Lund,Odile Renwick,Robert has paid. Odile\n"
    "Odile Renwick,Odile Renwick,Odile has paid\n"
)


def test_a_listed_agent_is_an_other_person_in_the_messages_that_they_only_handle(plan_for):
    assert [groups for _, name, groups, _ in found(plan_for(HANDLED)) if "Odile" in name] == ["other", "other", "B"]


def test_agents_stay_listed_where_the_audit_is_about_them(plan_for):
    asked_for = plan_for(HANDLED, person_column="agent")
    assert [groups for _, name, groups, _ in found(asked_for) if "Odile" in name] == ["B"] * 3
    only_staff = plan_for("agent,text\nOdile Renwick,Paid. Odile\nRobert Lund,Sent. Robert\n")
    assert [groups for _, _, groups, _ in found(only_staff)] == ["B", "B"]
