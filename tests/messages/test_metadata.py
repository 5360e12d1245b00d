import pandas as pd
import pytest

from piiaudit.corpus import languages
from piiaudit.messages.identifiers import find_all_identifiers, find_identifiers
from piiaudit.messages.metadata import MessageMetadata, role_of


@pytest.mark.parametrize(
    ("role", "headings"),
    [
        ("own", ["requester.name", "Customer", "patient_id", "From", "Name", "E-mail", "Kundin"]),
        ("staff", ["Agent", "assignee_email", "Customer service agent", "Attending physician", "Bearbeiter"]),
        ("other", ["To", "Next of kin", "Patient's mother", "id"]),
    ],
)
def test_a_heading_says_whom_a_column_gives(role, headings):
    assert {heading: role_of(heading) for heading in headings} == dict.fromkeys(headings, role)


def test_a_messages_own_person_is_told_from_its_staff():
    frame = pd.DataFrame({"agent": ["Runa Fenlow"], "requester": ["Ada Okafor"], "operator": ["Vodafone"]})
    metadata = MessageMetadata(frame, None)
    assert (metadata.own_people_of(0), metadata.staff_of(0)) == (["Ada Okafor"], ["Runa Fenlow"])
    assert metadata.people_of(0) == ["Runa Fenlow", "Ada Okafor"]


def test_the_search_of_many_texts_finds_what_that_of_one_does():
    kinds = {
        "see WWW.example.com/a": "url",
        "ada (at) example.com": "email",
        'Mot de_passe": "hunter2"': "secret",
        "C:\\Users\\ada": "handle",
        "de89 3704 0044 0532 0130 00": "iban",
        "at 10.0.0.1": "ip",
        "AA-BB-CC-DD-EE-FF": "address",
        "fe80::a:b": "address",
        "on 3rd of May, 1984": "date",
        "12a Mill Lane": "street",
        "Hauptstraße 5": "street",
        "rue de la Paix": "street",
        "in EC1A 1BB": "postcode",
        "٠١٢٣٤٥٦٧": "number",
        "order AB-12-34": "code",
    }
    found = find_all_identifiers(list(kinds))
    assert found == list(map(find_identifiers, kinds))
    assert [[identifier.kind for identifier in identifiers] for identifiers in found] == [
        [kind] for kind in kinds.values()
    ]


def test_a_number_does_not_hide_a_sentence_without_spaces():
    english = "Please could you tell me when the parcel that I ordered last week will arrive at my house?"
    japanese = "注文番号12345の商品がまだ届いていません。いつ届くのか教えていただけますでしょうか。"
    japanese += "どうぞよろしくお願いいたします。"
    assert languages.identify([english, japanese]) == ["en", "ja"]
