"""Messages from several paths or columns each get their own redacted output."""

import json

import pytest

from piiaudit.errors import InputError
from piiaudit.inputs.messages.reader import read_messages
from piiaudit.inputs.messages.record import Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.released import ReleaseChoices, ReleaseFiles, read_release, release_source

TEXTS = [f"Please tell Ada about the {thing} today." for thing in ("parcel", "refund", "invoice", "cable")]


def hidden(text):
    return text.replace("Ada", "<PERSON>")


def upload(value, name="a.json", **fields):
    return Upload(name, json.dumps(value).encode(), **fields)


def tickets(change=str):
    """The first ticket's description is also its first comment."""
    first, second, third, fourth = map(change, TEXTS)
    return [
        {"id": 1, "description": first, "comments": [{"body": first}, {"body": second}]},
        {"id": 2, "description": third, "comments": [{"body": fourth}]},
    ]


def originals(*uploads, not_text=(), **options):
    return read_messages(uploads, ReadingOptions(**options), as_written=True, not_text=not_text)


def from_files(messages, *uploads, **choices):
    return read_release(ReleaseFiles("out", uploads), messages, ReleaseChoices(**choices))


def from_column(file, given, **options):
    messages = originals(file, not_text=[given], **options)
    return messages, read_release(release_source(given, messages), messages, ReleaseChoices())


def test_an_export_that_was_redacted_in_place():
    messages = originals(upload(tickets()))
    release = from_files(messages, upload(tickets(hidden)))
    assert messages.texts == TEXTS
    assert (release.texts, release.unjoined) == (list(map(hidden, TEXTS)), 0)


def test_tickets_in_another_order_are_joined_by_their_ids():
    release = from_files(originals(upload(tickets())), upload(tickets(hidden)[::-1]), join="id")
    assert release.texts == list(map(hidden, TEXTS))


def test_a_repeat_that_was_not_redacted_is_refused():
    output = tickets(hidden)
    output[0]["description"] = TEXTS[0]
    with pytest.raises(InputError, match="“description” repeats other messages, and has the original text of 1 "):
        from_files(originals(upload(tickets())), upload(output))
    assert from_files(originals(upload(tickets()), text_column="comments.body"), upload(output)).unjoined == 0


def with_output_beside():
    value = tickets()
    for ticket in value:
        ticket["redacted_description"] = hidden(ticket["description"])
        for comment in ticket["comments"]:
            comment["redacted_body"] = hidden(comment["body"])
    return upload(value)


@pytest.mark.parametrize("given", ["redacted", "comments.redacted_body"])
def test_output_beside_each_path(given):
    messages, release = from_column(with_output_beside(), given)
    assert (messages.texts, release.texts) == (TEXTS, list(map(hidden, TEXTS)))


def test_a_second_file_with_the_output_beside_the_originals():
    assert from_files(originals(upload(tickets())), with_output_beside()).texts == list(map(hidden, TEXTS))


def test_repeated_columns_take_the_repeated_outputs_in_turn():
    rows = ["Comment,Comment,Redacted comment,Redacted comment"]
    rows += [",".join([*pair, *map(hidden, pair)]) for pair in (TEXTS[:2], TEXTS[2:])]
    messages, release = from_column(Upload("a.csv", "\n".join(rows).encode()), "Redacted comment")
    assert (messages.texts, release.texts) == (TEXTS, list(map(hidden, TEXTS)))


def test_a_column_without_output_is_named_as_unread_or_refused():
    file = upload([{"question": TEXTS[0], "answer": "It comes on Monday.", "masked": hidden(TEXTS[0])}])
    messages, release = from_column(file, "masked")
    assert release.texts == [hidden(TEXTS[0])]
    assert "not read: “answer”" in messages.notes[0]
    with pytest.raises(InputError, match="Name only those that have output"):
        from_column(file, "masked", text_column=("question", "answer"))


def test_a_redacted_copy_of_a_whole_list():
    turns = {"log": [{"text": text} for text in TEXTS], "redacted": [{"text": hidden(text)} for text in TEXTS]}
    messages, release = from_column(upload([turns]), "redacted")
    assert (messages.texts, release.texts) == (TEXTS, list(map(hidden, TEXTS)))


def test_a_folder_of_json_files():
    def folder(change):
        days = {"a/1.json": TEXTS[:3], "a/2.json": TEXTS[3:]}
        return [upload([{"text": change(t)} for t in texts], name, in_folder=True) for name, texts in days.items()]

    assert from_files(originals(*folder(str)), *folder(hidden)).texts == list(map(hidden, TEXTS))
