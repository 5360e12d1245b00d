"""One decision about a word holds in every message."""

import pandas as pd
import pytest

from piiaudit.errors import InputError
from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.reading import Reading
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import TemplateReview
from piiaudit.messages.sample import SampleOptions, sample_messages
from tests.toy_maskers import spec

NO_MODEL = spec("nothing")


def review_of(*texts, language="en", names=()):
    columns = pd.DataFrame({"language": [language] * len(texts)})
    messages = Messages(list(texts), Reading(), other_columns=columns)
    options = SampleOptions(names=names, maskers=[NO_MODEL])
    return TemplateReview(sample_messages(messages, MessageMetadata(columns, None), options), [])


def filled(review):
    return [template.fill("Ada Okafor") for template in review.generated.templates]


def test_a_name_is_one_in_every_message_case_and_ending_until_that_is_undone():
    review = review_of("the courier wants zorvina to sign", "ZORVINA is late again", "we lost Zorvinas parcel")
    assert filled(review) == []
    (listed,) = review.words_to_decide(10)
    assert (listed.word.lower(), listed.treatment, listed.count, listed.messages) == ("zorvina", "replaced", 3, 3)
    assert {example.before + example.written + example.after for example in listed.examples} == {
        draft.text for draft in review.waiting
    }

    review.decide("name", "Zorvinas")
    assert filled(review) == ["the courier wants ada to sign", "ADA is late again", "we lost Adas parcel"]
    assert {template.origin.found_by for template in review.generated.templates} == {("reviewer",)}
    assert review.words_to_decide(10) == []
    review.undo()
    assert filled(review) == []
    assert review.decisions == {}


@pytest.mark.slow
def test_a_decision_covers_the_endings_of_the_language():
    review = review_of("paczka dla zorvin jest gotowa", "proszę przekazać zorvinowi nowy termin", language="pl")
    review.decide("name", "zorvin")
    assert filled(review) == ["paczka dla ada jest gotowa", "proszę przekazać adaowi nowy termin"]


def test_a_replaced_word_is_restored_everywhere_and_the_decision_can_be_withdrawn_later():
    texts = ["Hi Jennifer, the Zorblat is wet", "Dear Jennifer, two zorblats came late"]
    review = review_of(*texts)
    before = filled(review)
    assert "zorblat" not in " ".join(before).lower()
    review.decide("keep", "zorblat")
    assert filled(review) == [text.replace("Jennifer", "Ada") for text in texts]
    review.accept(1)
    review.withdraw("ZORBLAT")
    assert filled(review) == before
    assert review.generated.table()["reviewed"].tolist() == ["yes", "no"]


def test_a_wrong_mark_goes_from_every_message_but_not_from_a_person():
    review = review_of(
        "our Alexa does not answer",
        "Hi Jennifer, when I say Alexa nothing happens",
        "why is Alexa so loud",
        "ask Dr Alexa about it",
        "it was sold to Alexa Quellmark",
        names=["Alexa Quellmark"],
    )
    review.decide("keep", "alexa")
    assert filled(review) == [
        "Hi Ada, when I say Alexa nothing happens",
        "ask Dr Ada about it",
        "it was sold to Ada Okafor",
    ]


def test_a_name_that_is_also_a_word_leaves_the_plain_word_unless_its_place_is_marked():
    review = review_of("send the copy to rose by post", "Hi Jennifer, i rose late and the rose died")
    review.decide("name", "rose")
    assert filled(review) == ["send the copy to ada by post", "Hi Ada, i rose late and the rose died"]
    draft = next(draft for draft in review.waiting if draft.number == 2)
    review.mark_place(2, draft.scan.words[-2])
    assert filled(review)[1].count("rose") == 1


def test_the_list_has_kept_words_then_doubtful_slots_then_the_most_often_replaced():
    review = review_of(
        "Hi Jennifer, the quixnel and the zorblat came with bill today",
        "Dear Jennifer, our zorblat is wet",
        "why is Alexa so loud",
    )
    assert [(listed.word, listed.treatment) for listed in review.words_to_decide(10)] == [
        ("bill", "kept"),
        ("Alexa", "slot"),
        ("zorblat", "replaced"),
        ("quixnel", "replaced"),
    ]
    review.decide("keep", "bill", "zorblat")
    review.drop(3)
    assert [listed.word for listed in review.words_to_decide(10)] == ["quixnel"]
    assert review.look_up("JENNIFER").treatment == "name"
    assert review.look_up("nowhere") is None


def test_what_is_not_one_word_is_refused():
    review = review_of("Hi Jennifer, it is late")
    with pytest.raises(InputError, match="not one word"):
        review.decide("name", "Ada Okafor")
    assert not review.can_undo
