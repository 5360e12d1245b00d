"""What a model learns from: the labels are right, and nothing reserved is among them."""

import itertools
import re

import pytest
import wordfreq

from piiaudit.corpus import catalog, census
from piiaudit.corpus.name_parts import PersonName, name_words
from piiaudit.corpus.template_syntax import parse_template
from piiaudit.errors import DownloadError
from piiaudit.fix.training import material
from piiaudit.fix.training.frames import frame_of_template, keys_of, with_doubts
from piiaudit.fix.training.names import NameMaker
from piiaudit.progress import silent
from tests.building import message_plan_of, name_table

ADA = PersonName("Ada Lovelace", "Ada", "Lovelace")
BO = PersonName("Bo Li", "Bo", "Li")


def pieces(text, ranges):
    return [text[start:end] for start, end in ranges]


@pytest.fixture
def offline(monkeypatch):
    def fail(*arguments):
        raise DownloadError("No connection.")

    monkeypatch.setattr(material.public_files, "fetch", fail)


def test_everybody_in_a_template_gets_a_new_name_in_the_same_form():
    template = parse_template("{{other1:kim}} asked {{Name|last|upper}} for {{Name|first}} and {{other1:Kim Park}}")
    example = frame_of_template(template).fill({-1: ADA, 0: BO})
    assert example.text == "bo asked LOVELACE for Ada and Bo Li"
    assert pieces(example.text, example.names) == ["bo", "LOVELACE", "Ada", "Bo Li"]


def test_a_name_that_nobody_marked_in_a_real_message_is_not_taught_as_an_ordinary_word():
    plan = message_plan_of(name_table(A=1), ["Dear [0:Auaaa], the parcel went to Rose and to okonkwo. Sorry"])
    example = with_doubts(frame_of_template(plan.templates.templates[0]), "en").fill({0: ADA})
    assert example.text == "Dear Ada, the parcel went to Rose and to okonkwo. Sorry"
    unlabelled = pieces(example.text, example.unlabelled)
    assert {"Rose", "okonkwo"} <= set(unlabelled) and {"the", "and", "to"}.isdisjoint(unlabelled)


def test_texts_that_differ_only_in_names_case_or_punctuation_are_one():
    same = ["Hi {name}, call {{other1:Kim}} today!", "hi  {name} call {{other1:Lee Ode}} today"]
    assert len(keys_of(map(parse_template, same))) == 1
    assert len(keys_of(map(parse_template, [*same, "Hi {name}, call tomorrow"]))) == 2


def test_made_up_people_are_diverse_and_share_no_word_with_the_reserved():
    first_names = census.all_first_names()
    commonest = first_names.count.nlargest(3000).index
    reserved = {word for name in commonest for word in name_words(name)}
    own = [(PersonName(f"Zq{letter}xa", "", ""), 1.0) for letter in "abcdefghij"] + [(PersonName("María", "", ""), 9.0)]
    maker = NameMaker(reserved, own, "en", seed=0)
    people = [maker.person().written for _ in range(5000)]
    words = {word for name in people for word in name_words(name)}
    assert words == maker.words and words.isdisjoint(reserved) and "maria" in reserved
    assert len(set(people)) > 4000 and any(name.startswith("Zq") for name in people)
    for shape in (r"\w+-\w+", r"^\w\. ", r" (de|van|al) ", r"[^\x00-\x7f]"):
        assert any(re.search(shape, name) for name in people), shape
    assert sum(wordfreq.zipf_frequency(word, "en") >= 4.3 for word in words) > 100  # such as Bank or Street


def test_reserved_texts_are_left_out_and_missing_public_text_is_only_a_note(offline):
    chat = catalog.load_templates("chat").templates
    sources, notes = material.sources_for([frame_of_template(chat[0])], ["en"], keys_of(chat[1:]), silent)
    keys = [frame.key for source in sources for frame in source.frames]
    assert set(keys) & keys_of(chat) == keys_of(chat[:1]) and keys.count(frame_of_template(chat[0]).key) == 1
    assert "no public text" in notes[0] and "No connection." in notes[0]


def test_the_examples_follow_the_seed_and_label_only_made_up_people(offline):
    sources, _ = material.sources_for([], ["de"], set(), silent)

    def first_examples(seed):
        maker = NameMaker((), (), "de", seed)
        return list(itertools.islice(material.examples(sources, maker, seed), 300)), maker.words

    examples, words = first_examples(0)
    assert examples == first_examples(0)[0] != first_examples(1)[0]
    labelled = {word for one in examples for name in pieces(one.text, one.names) for word in name_words(name)}
    assert len(labelled - words) < 0.01 * len(labelled)  # upper case writes ß and ı otherwise
    assert any(" und " in example.text for example in examples)
