"""Messages become templates whole, however long they are."""

import json
import random

import pandas as pd
import pytest

import piiaudit
from piiaudit import limits
from piiaudit.corpus.templates import read_templates
from piiaudit.inputs.messages.reader import read_messages
from piiaudit.inputs.messages.record import Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.messages.duplicates import DuplicateFilter
from piiaudit.messages.metadata import MessageMetadata
from piiaudit.messages.review import ShownMessage, TemplateReview
from piiaudit.messages.sample import SampleOptions, sample_messages
from tests.building import ROOT, cli
from tests.toy_maskers import spec

VERDICTS = ROOT / "tests" / "cases" / "verdicts"
STAND_INS = "python:tests.cases.verdicts.stand_ins:"
NO_MODEL = spec("nothing")
WORDS = ["the", "boiler", "was", "late", "and", "nobody", "came", "to", "our", "door", "again", "meter"]


def prose(characters, seed=0):
    words = random.Random(seed).choices(WORDS, k=characters // 3)
    return " ".join(words)[:characters].rpartition(" ")[0] + "."


def convert(folder, messages, finder=NO_MODEL, **options):
    pd.DataFrame({"id": range(len(messages)), "text": messages}).to_csv(folder / "messages.csv", index=False)
    account = piiaudit.make_templates(folder / "messages.csv", folder / "templates.csv", None, finder, **options)
    return read_templates(folder / "templates.csv").templates, " ".join(account)


@pytest.mark.slow
def test_a_masker_that_reads_only_the_start_fails_on_long_tickets(tmp_path):
    cli("templates", VERDICTS / "long-tickets.csv", "--masker", NO_MODEL, "--out", tmp_path / "t.csv")
    assert len(read_templates(tmp_path / "t.csv").templates) == len(pd.read_csv(VERDICTS / "long-tickets.csv"))
    maskers = [STAND_INS + "reads_the_start", STAND_INS + "perfect"]
    results = piiaudit.run_audit(VERDICTS / "names.csv", tmp_path / "t.csv", maskers, per_name=8)
    assert results.verdicts()[maskers[0]] == "fail"
    assert results.rates()["fnr"].tolist() == [1, 0]


@pytest.mark.slow
def test_a_name_at_the_end_of_a_long_message_with_quoted_history_is_found(tmp_path):
    message = f"{prose(140_000)}\n\n-- \n> an earlier mail\n> Please ask Dr Zielinski."
    (template,), _ = convert(tmp_path, [message, "no name"])
    assert template.fill("Ada Okafor") == message.replace("Zielinski", "Okafor")


def test_a_finder_that_reads_only_the_start_is_given_every_part(tmp_path):
    message = f"{prose(5_000)} qanopera {prose(5_000, seed=1)}"
    (template,), _ = convert(tmp_path, [message, "no name"], STAND_INS + "reads_the_start")
    assert template.fill("Ada") == message.replace("qanopera", "ada")


def test_a_message_over_the_limit_with_or_without_its_marks_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_CHARACTERS", 1_000)
    messages = [f"Dr Zielinski: {prose(length, seed=length)}" for length in (900, 985, 1_100)]
    assert len(messages[1]) <= 1_000
    (template,), account = convert(tmp_path, messages)
    assert template.fill("Zielinski") == messages[0]
    assert "1 template from 3 messages. Left out: 0 with no name found and 2 over the limit of 1,000" in account


def test_three_page_notes_fill_the_sample_although_half_have_no_name(tmp_path, monkeypatch):
    monkeypatch.setattr("piiaudit.messages.sample.USUAL_SIZE", 10)  # the search is as long as for this many at least
    notes = [f"{prose(9_000, seed)} {'Ask Dr Zielinski.' if seed % 2 else ''}" for seed in range(24)]
    templates, _ = convert(tmp_path, notes, sample=10)
    assert len(templates) == 10


def test_long_messages_are_duplicates_only_if_little_is_new():
    form = prose(8_000)
    texts = [f"{form} {prose(800, 1)}", f"{form} {prose(800, 2)}", f"{form} ticket 81 {prose(800, 1)}"]
    assert DuplicateFilter().admit([*texts, prose(50_000, 3), prose(50_000, 4)]) == [True, True, False, True, True]


def test_annotated_texts_and_documents_are_read_whole():
    text = "\n".join(prose(100, seed) for seed in range(300)) + " Ada"
    record = json.dumps({"text": text, "label": [[len(text) - 3, len(text), "PER"]]})
    assert read_messages([Upload("a.jsonl", record.encode())], ReadingOptions()).texts == [text]
    document = "-DOCSTART- O\n\n" + "Ada B-PER\nleft O\n. O\n\n" * 50
    messages = read_messages([Upload("a.conll", (document * 2).encode())], ReadingOptions())
    assert messages.texts == [" ".join(["Ada left."] * 50)] * 2


def test_a_message_is_reviewed_only_if_all_of_it_was_shown():
    text = f"{prose(3_000)} Ask Dr Zielinski. {prose(3_000, 1)} with bill today {prose(3_000, 2)}"
    messages = read_messages([Upload("a.txt", text.encode())], ReadingOptions(message_break="none"))
    metadata = MessageMetadata(messages.other_columns, None)
    review = TemplateReview(sample_messages(messages, metadata, SampleOptions(maskers=[NO_MODEL])), [])
    (draft,) = review.messages("open")
    first, second = (text[start:end] for start, end in draft.shown_ranges)
    assert "Zielinski" in first and "with bill" in second and len(first + second) < 700

    review.accept(ShownMessage.of(draft))
    assert not review.messages("open")
    assert review.generated.table()["reviewed"].tolist() == ["no"]
    review.unfold(1)
    (unfolded,) = review.messages("open")
    assert unfolded.shown_ranges == [(0, len(text))]
    review.accept(ShownMessage.of(draft))  # in a tab that still shows the passages
    assert review.generated.table()["reviewed"].tolist() == ["no"]
    review.accept(ShownMessage.of(unfolded))
    assert review.generated.table()["reviewed"].tolist() == ["yes"]


def test_a_message_with_too_many_people_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGE_PEOPLE", 2)
    templates, account = convert(tmp_path, ["Ask Dr Zielinski, Dr Okafor or Dr Lund", "Hi Jennifer, it is late"])
    assert len(templates) == 1
    assert "1 template from 2 messages. Left out: 0 with no name found and 1 with over 2 people." in account
