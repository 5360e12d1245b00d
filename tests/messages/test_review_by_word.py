"""One decision about a word holds in every message."""

import pandas as pd
import pytest

from piiaudit.inputs.messages.record import Messages
from piiaudit.inputs.reading import Reading
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import ShownMessage, TemplateReview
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


def shown(review, number):
    return ShownMessage.of(next(draft for draft in review.generated.drafts if draft.number == number))


def reviewed(review):
    return review.generated.table()["reviewed"].tolist()


def test_a_name_is_one_in_every_message_case_and_ending_until_that_is_undone():
    review = review_of("the courier wants zorvina to sign", "ZORVINA is late again", "we lost Zorvinas parcel")
    assert filled(review) == []
    (listed,) = review.listed_words
    assert (listed.word.lower(), listed.treatment, listed.count, listed.messages) == ("zorvina", "replaced", 3, 3)
    assert {example.before + example.written + example.after for example in listed.examples} == {
        draft.text for draft in review.generated.drafts
    }

    review.decide("Zorvinas", "name")
    assert filled(review) == ["the courier wants ada to sign", "ADA is late again", "we lost Adas parcel"]
    assert {template.origin.found_by for template in review.generated.templates} == {("reviewer",)}
    assert review.decision_on(listed) == "name"
    assert list(review.outcomes(listed).values()) == ["slot"] * 3
    review.undo()
    assert filled(review) == []
    assert review.decided_words == []


@pytest.mark.slow
def test_a_decision_covers_the_endings_of_the_language():
    review = review_of("paczka dla zorvin jest gotowa", "proszę przekazać zorvinowi nowy termin", language="pl")
    review.decide("zorvin", "name")
    assert filled(review) == ["paczka dla ada jest gotowa", "proszę przekazać adaowi nowy termin"]


def test_a_replaced_word_is_restored_everywhere_and_the_decision_can_be_withdrawn_later():
    texts = ["Hi Jennifer, the Zorblat is wet", "Dear Jennifer, two zorblats came late"]
    review = review_of(*texts)
    before = filled(review)
    assert "zorblat" not in " ".join(before).lower()
    review.decide("zorblat", "keep")
    assert filled(review) == [text.replace("Jennifer", "Ada") for text in texts]
    review.accept(shown(review, 1))
    review.decide("ZORBLAT", None)
    assert filled(review) == before
    assert reviewed(review) == ["yes", "no"]


def test_a_wrong_mark_goes_from_every_message_but_not_from_a_person():
    review = review_of(
        "our Alexa does not answer",
        "Hi Jennifer, when I say Alexa nothing happens",
        "why is Alexa so loud",
        "ask Dr Alexa about it",
        "it was sold to Alexa Quellmark",
        names=["Alexa Quellmark"],
    )
    review.decide("alexa", "keep")
    assert filled(review) == [
        "Hi Ada, when I say Alexa nothing happens",
        "ask Dr Ada about it",
        "it was sold to Ada Okafor",
    ]


def test_a_name_that_is_also_a_word_leaves_the_plain_word_unless_its_place_is_marked():
    review = review_of("send the copy to rose by post", "Hi Jennifer, i rose late and the rose died")
    review.decide("rose", "name")
    assert filled(review) == ["send the copy to ada by post", "Hi Ada, i rose late and the rose died"]
    assert sorted(review.outcomes(review.words.look_up("rose")).values()) == ["slot", "stays", "stays"]
    review.mark_in_message(2, "rose")
    assert "rose" not in filled(review)[1]
    review.decide("rose", None)
    assert filled(review) == ["Hi Ada, i rose late and the rose died"]


def test_the_list_has_kept_words_then_doubtful_slots_then_the_most_often_replaced():
    review = review_of(
        "Hi Jennifer, the quixnel and the zorblat came with bill today",
        "Dear Jennifer, our zorblat is wet",
        "why is Alexa so loud",
    )
    assert [(listed.word, listed.treatment) for listed in review.listed_words] == [
        ("bill", "kept"),
        ("Alexa", "slot"),
        ("zorblat", "replaced"),
        ("quixnel", "replaced"),
    ]
    assert review.words.look_up("JENNIFER").treatment == "name"
    assert review.words.look_up("nowhere") is None
    assert [found.word for found in review.words.search("ZORB, today?", 5)] == ["today", "zorblat"]
    assert review.words.search("?!", 5) == []


def test_the_list_stays_as_it_is_until_more_words_are_asked_for(monkeypatch):
    monkeypatch.setattr("piiaudit.messages.review.WORDS_AT_ONCE", 1)
    review = review_of("Hi Jennifer, the quixnel, the vexlor and the zorblat came with bill today")
    review.decide("bill", "name")
    review.decide("quixnel", "keep")
    assert [listed.word for listed in review.listed_words] == ["bill"]
    assert review.unlisted_words == {"kept": 0, "slot": 0, "replaced": 2}
    review.list_more_words()
    assert [listed.word for listed in review.listed_words] == ["bill", "vexlor"]
    assert [decided.word for decided in review.decided_words] == ["quixnel", "bill"]


def test_deciding_about_every_word_reviews_nothing():
    review = review_of("Hi Jennifer, the zorblat came with bill today")
    for listed in review.listed_words:
        review.decide(listed.word, "name")
    assert reviewed(review) == ["no"]


def test_a_message_is_open_again_while_it_keeps_more_than_when_it_was_accepted():
    review = review_of("Hi Jennifer, the zorblat came with bill today", "Dear Jennifer, it is wet")
    review.accept(shown(review, 1))
    review.accept(shown(review, 2))
    review.decide("bill", "name")
    review.decide("bill", None)
    assert reviewed(review) == ["yes", "yes"]
    review.decide("zorblat", "keep")
    assert (reviewed(review), review.reopened) == (["no", "yes"], [1])
    review.decide("zorblat", None)
    assert (reviewed(review), review.reopened) == (["yes", "yes"], [])


def test_accepting_holds_only_for_what_was_shown():
    review = review_of("Hi Jennifer, the zorblat is wet")
    in_first_tab = shown(review, 1)
    review.decide("zorblat", "keep")
    review.accept(in_first_tab)
    assert reviewed(review) == ["no"]


def test_a_message_that_was_passed_as_nameless_gives_no_reviewed_template():
    review = review_of("the courier wants zorvina to sign")
    review.accept(shown(review, 1))
    review.decide("zorvina", "name")
    assert reviewed(review) == ["no"]


def test_a_dropped_message_stays_dropped_whatever_is_decided():
    review = review_of("Hi Jennifer, the zorblat is wet")
    review.accept(shown(review, 1))
    review.drop(1)
    review.decide("zorblat", "name")
    assert filled(review) == []
    assert list(review.outcomes(review.words.look_up("zorblat")).values()) == ["unused"]
