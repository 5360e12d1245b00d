import pandas as pd
import pytest

from piiaudit.corpus import languages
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


def test_a_number_does_not_hide_a_sentence_without_spaces():
    english = "Please could you tell me when the parcel that I ordered last week will arrive at my house?"
    japanese = "注文番号12345の商品がまだ届いていません。いつ届くのか教えていただけますでしょうか。"
    japanese += "どうぞよろしくお願いいたします。"
    assert languages.identify([english, japanese]) == ["en", "ja"]
