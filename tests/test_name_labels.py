import json

import pytest

from piiaudit.inputs.annotated.record import AnnotatedText
from piiaudit.maskers.registry import build_masker
from piiaudit.name_labels import USUAL, from_format_1, is_person
from piiaudit.studies.passages.annotated import to_passages
from piiaudit.studies.pii_types import labels

NAMES = (
    "PER Person person first_name B-PER I-person S-private_person CUSTOMER_NAME GIVENNAME1 LASTNAME2 NAME_GIVEN "
    "FULLNAME PATIENT HCW customerName PERSON_NAME FEMALE_NAME [PERSON_1] NAME_STUDENT patient.last_name SURNAME"
)
OTHERS = (
    "USERNAME user_name COMPANY_NAME FILE_NAME DOMAIN_NAME ORGANIZATION_NAME STREET_NAME ACCOUNTNAME PersonType "
    "PERCENT PATIENT_ID CUSTOMER CUSTOMER_ID B-LOC O LABEL_1 PERSONAL_ID 地名"
)


def test_the_list_knows_names_and_nothing_else():
    assert [label for label in NAMES.split() if not is_person(label)] == []
    assert [label for label in ["", *OTHERS.split()] if is_person(label)] == []


def test_chosen_labels_count_alone_and_as_spelt():
    chosen = build_masker("python:ours:detect?labels=PERSON,who").traits.person_labels
    assert [label for label in ("PERSON", "who", "PER", "person") if is_person(label, chosen)] == ["PERSON", "who"]


@pytest.mark.parametrize("spec", ["presidio", "spacy:x", "hf:a/b", "aws", "gcp", "azure", "recorded:x", "python:a:b"])
def test_every_kind_knows_the_list(spec):
    assert all(is_person(label, build_masker(spec).traits.person_labels) for label in NAMES.split())


def test_format_1_keeps_chosen_labels_and_widens_defaults():
    assert from_format_1("python:ours:detect", ("PERSON",)) == (USUAL,)
    assert from_format_1("python:ours:detect?labels=PERSON", ("PERSON",)) == ("PERSON",)
    assert from_format_1("http:ours.toml", ("human",)) == ("human",)


def test_a_results_file_may_mix_spellings(tmp_path):
    file = tmp_path / "results.jsonl"
    rows = [{"text": "Ann Lee", "spans": [[0, 3, "GIVENNAME1"], [4, 7, "SURNAME"]]}, {"text": "Hi", "spans": []}]
    file.write_text("\n".join(map(json.dumps, rows)))
    masker = build_masker(f"recorded:{file}")
    masker.prepare(print)
    assert all(is_person(span.label, masker.traits.person_labels) for span in masker.detect(["Ann Lee"])[0])


def test_annotated_text_takes_roles_and_numbered_parts():
    text = "Dr Orrin Velde saw Tavia Morrick as user tm."
    spans = [(3, 14, "DOCTOR"), (19, 24, "GIVENNAME1"), (25, 32, "LASTNAME1"), (41, 43, "USERNAME")]
    (passage,) = to_passages([AnnotatedText(text, spans, "1")], "notes")
    assert [text[mention.start : mention.end] for mention in passage.mentions] == ["Orrin Velde", "Tavia Morrick"]


def test_the_types_study_takes_any_name_label_for_any_other():
    stock = labels.default_map(labels.known_labels("presidio"), ["GIVENNAME1", "USERNAME"], (USUAL,), {"PERSON"})
    assert labels.accepts(stock, "GIVENNAME1", "PERSON") and stock["GIVENNAME1"].claimed
    assert not labels.accepts(stock, "USERNAME", "PERSON")
    own = labels.default_map(
        labels.known_labels("python:a:b"), ["PERSON"], (USUAL,), {"private_person", "COMPANY_NAME"}
    )
    assert labels.accepts(own, "PERSON", "private_person") and not labels.accepts(own, "PERSON", "COMPANY_NAME")
