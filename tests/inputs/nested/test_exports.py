"""Nested exports give each message once, with its author and its conversation. The samples are model-written."""

import csv
import io
import json

import pytest

from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import THREAD, Upload
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.reading import understood_before
from piiaudit.messages.metadata import MessageMetadata
from tests.building import ROOT

CASES = ROOT / "tests" / "cases" / "messages"
A = "Hello, this is Zoë Quill and my parcel is late."
B = "Sorry about that Zoë, I will chase the courier."
C = "Please cancel the booking for Orrin Sole today."
D = "It is cancelled now Orrin, and you owe nothing."


def case(name, **options):
    return read_messages(uploads_at(CASES / name), ReadingOptions(**options))


def read(value, as_written=False, **options):
    return read_messages(
        [Upload("a.json", json.dumps(value).encode())], ReadingOptions(**options), as_written=as_written
    )


def read_rows(*rows, **options):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return read_messages([Upload("a.csv", text.getvalue().encode())], ReadingOptions(**options))


def threads(messages):
    """Number the conversations in the order in which they begin."""
    return messages.other_columns[THREAD].factorize()[0].tolist()


@pytest.mark.parametrize(
    ("name", "paths", "conversations"),
    [
        ("custom-fields.jsonl", {"comments.body": 10}, 4),
        ("nested-replies.json", {"source.body": 3, "conversation_parts.conversation_parts.body": 9}, 3),
        ("topic.json", {"post_stream.posts.cooked": 3}, 1),
        ("turn-pairs.json", {"original.1": 15}, 3),
        ("tool-calls.jsonl", {"messages.content": 6, "messages.tool_calls.function.arguments": 1}, 2),
    ],
)
def test_the_messages_and_their_conversations(name, paths, conversations):
    messages = case(name)
    assert {source.path: len(source.rows) for source in messages.sources} == paths
    assert len(set(threads(messages))) == conversations
    assert len(set(messages.labels)) == len(messages.texts) == sum(paths.values())


def test_every_path_with_text_is_listed_but_no_example_is_stored():
    messages = case("custom-fields.jsonl")
    assert [(path.path, path.texts, path.is_read) for path in messages.reading.text_paths] == [
        ("subject", 4, False),
        ("description", 4, False),
        ("comments.body", 10, True),
        ("comments.html_body", 10, False),
        ("comments.plain_body", 10, False),
    ]
    assert messages.reading.text_paths[0].example == "The parcel never arrived"
    assert "parcel" not in messages.reading.model_dump_json() + " ".join(messages.notes)
    assert "not read: “subject” (4 texts)" in messages.notes[0]
    assert messages.unread_texts == 4


def test_a_question_offers_a_text_once_although_the_export_has_it_twice():
    def record(**texts):
        return {key: {"shown": text, "value": text} for key, text in texts.items()}

    records = [record(description=text, closed=f"{B} {text[:9]}", work=f"{D} {text[:9]}") for text in (A, C)]
    with pytest.raises(Question) as question:
        read(records)
    titles = [choice.label.partition(",")[0] for choice in question.value.choices]
    assert titles == ["“closed.shown”", "“work.shown”", "All of these", "None of these"]


def test_boilerplate_is_no_message():
    assert case("issues.json").texts[1] == "Please refund Ngoc Pham."
    chats = [{"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": t}]} for t in (A, C)]
    assert read(chats).texts == [A, C]


def test_repeated_columns_are_read_together():
    assert len(case("repeated-comment-columns.csv").texts) == 12
    comments = case("repeated-comment-columns.csv", text_column="Comment")
    assert threads(comments) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert "“Description” (3 texts)" in comments.notes[0]
    assert read_rows(["Comment 1", "Comment 2"], [A, B], [C, ""]).texts == [A, B, C]


@pytest.mark.parametrize("name", ["comments.body", "body", "comments", "tickets.comments.body"])
def test_a_path_can_be_named_in_several_ways(name):
    tickets = {"tickets": [{"description": C, "comments": [{"body": A}, {"body": B}]}, {"comments": []}]}
    assert read(tickets, text_column=name).texts == [A, B]


def test_each_message_keeps_its_own_author_and_the_fields_above_it():
    tickets = [{"id": 7, "requester_id": 1, "comments": [{"author_id": 1, "body": A}, {"author_id": 2, "body": B}]}]
    users = [{"id": 1, "name": "Zoë Quill", "notes": "Prefers to be rung"}, {"id": 2, "name": "Tavia Morrick"}]
    messages = read({"tickets": tickets, "users": users})
    assert (messages.texts, messages.labels) == ([A, B], ["7/comments.body/1", "7/comments.body/2"])
    assert messages.other_columns["comments.author.name"].tolist() == ["Zoë Quill", "Tavia Morrick"]
    assert messages.other_columns["requester.name"].tolist() == ["Zoë Quill"] * 2


@pytest.mark.parametrize(
    ("name", "row", "author"), [("topic.json", 1, "Ngoc Pham"), ("issues.json", 2, "Tavia Morrick")]
)
def test_the_only_person_beside_a_message_is_its_author(name, row, author):
    metadata = MessageMetadata(case(name).other_columns, None)
    assert metadata.people_of(row) == metadata.own_people_of(row) == [author]


def document(*paragraphs):
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": each} for each in paragraphs]}


def words(text):
    return {"type": "text", "text": text}


def test_rich_text_gives_its_words_and_mentions():
    mention = {"type": "mention", "attrs": {"id": "5b1", "text": "@Zoë Quill"}}
    body = document([words("Hi "), mention, words(","), {"type": "hardBreak"}, words("sorry")], [words("Tavia")])
    status = {"name": "Open", "description": "Somebody has yet to begin the work on this issue."}
    fields = {"status": status, "description": document([words(A)]), "comment": {"comments": [{"body": body}]}}
    assert read({"issues": [{"key": "D-1", "fields": fields}]}).texts == [A, "Hi @Zoë Quill,\nsorry\nTavia"]


@pytest.mark.parametrize(
    "value",
    [
        [
            {"chat": [{"role": "user", "content": [words(x)]}, {"role": "bot", "content": y}]}
            for x, y in ((A, B), (C, D))
        ],
        [[{"role": "user", "content": x}, {"role": "bot", "content": y}] for x, y in ((A, B), (C, D))],
        [{"conversations": [{"from": "human", "value": x}, {"from": "gpt", "value": y}]} for x, y in ((A, B), (C, D))],
        [{"history": [[A, B]]}, {"history": [[C, D]]}],
        [{"turns": [A, B]}, {"turns": [C, D]}],
        [{"prompt": A, "completion": B}, {"prompt": C, "completion": D}],
        [{"Description": x, "Notes": {"records": [{"CommentBody": y}]}} for x, y in ((A, B), (C, D))],
        [{"text": x, "replies": [{"text": y}]} for x, y in ((A, B), (C, D))],
        {"c1": [{"text": A}, {"text": B}], "c2": [{"text": C}, {"text": D}]},
        [
            {"mapping": {f"{n}{m}a": {"message": {"content": {"parts": [text]}}} for m, text in enumerate(pair)}}
            for n, pair in enumerate(((A, B), (C, D)))
        ],
        [{"transcript": json.dumps([{"role": "a", "text": x}, {"role": "b", "text": y}])} for x, y in ((A, B), (C, D))],
        [{"id": 1, "text": A}, {"id": 2, "text": B, "parent_id": 1}, {"id": 3, "text": C}, {"parent_id": 3, "text": D}],
        [{"Id": n, "ParentId": 1 + n // 3, "Body": text} for n, text in enumerate((A, B, C, D), 1)],
    ],
)
def test_layouts_of_two_conversations(value):
    messages = read(value)
    assert (messages.texts, threads(messages)) == ([A, B, C, D], [0, 0, 1, 1])


def test_the_stretches_of_a_text_run_on():
    text = [{"type": "mention", "text": "Zoë"}, ", I will chase the courier."]
    assert read([{"text": A}, {"text": text}]).texts == [A, "Zoë, I will chase the courier."]


def test_the_messages_of_different_kinds_of_record_are_all_read():
    assert read([{"post": {"message": A}}] * 2 + [{"post": {"message": B}}, {"direct": {"message": C}}]).texts[3] == C


def test_html_is_a_copy_even_if_it_is_escaped():
    posts = [{"body_html": f'&lt;div class="md"&gt;{text}&lt;/div&gt;', "body": text} for text in (A, C)]
    assert read(posts).texts == [A, C]


def test_a_date_in_words_is_no_unread_text():
    assert read([{"text": A, "created_date": "Monday, March 11, 2024 at 9:10 AM UTC"}]).unread_texts == 0


def test_most_of_the_text_is_never_left_unread_without_a_question():
    ticket = {"description": A, "work_notes": B, "close_notes": C, "follow_up": D}
    with pytest.raises(Question, match="Which other text should be read too") as asked:
        read([ticket])
    assert read([ticket], **asked.value.choices[-2].columns).texts == [A, B, C, D]


def test_replies_to_replies_are_one_path():
    posts = [{"body": A, "replies": [{"body": B, "replies": [{"body": C, "replies": [{"body": D}]}]}]}]
    messages = read(posts)
    assert messages.texts == [A, B, C, D]
    assert [source.path for source in messages.sources] == ["body", "replies.body"]


def test_a_transcript_beside_its_turns_is_no_message():
    calls = [{"transcript": f"Caller: {A} Agent: {B}", "turns": [{"text": A}, {"text": B}]}, {"transcript": C}]
    assert read(calls).texts == [A, B, C]


def test_issues_under_one_parent_stay_apart():
    issues = [{"parent": {"id": 9}, "comments": [{"body": x}, {"body": y}]} for x, y in ((A, B), (C, D))]
    assert threads(read(issues)) == [0, 0, 1, 1]


def test_a_message_that_is_only_in_its_other_form_is_read():
    mails = [{"body_html": f"<p>{A}</p>", "body": A}, {"body_html": f"<p>{C}</p>"}]
    assert read(mails).texts == [A, f"<p>{C}</p>"]


def test_json_within_a_message_is_decoded_for_templates_but_audited_as_written():
    arguments = json.dumps({"name": "Zoë Quill"})
    chat = [{"role": "user", "content": A}, {"role": "assistant", "tool_calls": [{"arguments": arguments}]}]
    assert read(chat).texts == [A, "name: Zoë Quill"]
    assert read(chat, as_written=True).texts == [A, arguments]


def test_cells_of_a_table_that_are_json():
    turns = json.dumps([{"role": "user", "content": A}, {"role": "agent", "content": B}])
    assert read_rows(["id", "log"], [1, turns], [2, "[]"]).texts == [A, B]
    assert read_rows(["id", "content"], [1, json.dumps([words(A)])], [2, C]).texts == [A, C]


def test_other_long_text_is_asked_about_with_counts_and_examples():
    tickets = [{"description": "Parcel is late", "events": [{"detail": A}, {"detail": B}]}]
    with pytest.raises(Question, match=r"“events\.detail”, with 2 texts such as “Hello, this is Zoë") as asked:
        read(tickets)
    assert read(tickets, **asked.value.choices[0].columns).texts == ["Parcel is late", A, B]
    assert [path.path for path in understood_before(asked.value).text_paths] == ["description", "events.detail"]


def test_a_redaction_beside_the_text_is_neither_a_copy_nor_a_reply():
    hidden = A.replace("Zoë Quill", "<PERSON>")
    for heading in ("content", "response"):
        with pytest.raises(Question):
            read_rows(["text", heading], [A, hidden])


def test_a_flat_table_names_its_unread_text():
    messages = read_rows(["text", "what was done"], [A, "Rang her back"], [C, ""])
    assert messages.texts == [A, C]
    assert "not read: “what was done” (1 text)" in messages.notes[0]


def test_conditions_pick_messages_by_any_field():
    chat = [{"messages": [{"role": "user", "content": A}, {"role": "agent", "content": B}]}] * 2
    assert read(chat, where=["messages.role=user"]).texts == [A, A]
    assert read_rows(["to", "text"], ["a", f"{A}\n{B}"], ["b", C], where=["to=b"]).labels == ["3"]


def test_a_folder_of_json_files_is_one_export(tmp_path):
    def posted(user, time, text, **fields):
        blocks = [{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": [words(text)]}]}]
        return {"type": "message", "user": user, "ts": time, "text": text, "blocks": blocks, **fields}

    export = {
        "users.json": [{"id": "U1", "name": "zq", "real_name": "Zoë Quill"}, {"id": "U2", "real_name": "Bram Sole"}],
        "channels.json": [{"id": "C1", "name": "help", "purpose": {"value": "Ask about anything here"}}],
        "help/2026-03-01.json": [posted("U1", "1.1", A, thread_ts="1.1"), posted("U2", "1.2", C)],
        "help/2026-03-02.json": [posted("U2", "2.1", B, thread_ts="1.1")],
    }
    (tmp_path / "help").mkdir()
    for name, value in export.items():
        (tmp_path / name).write_text(json.dumps(value))
    messages = read_messages(uploads_at(tmp_path), ReadingOptions())
    assert (messages.texts, threads(messages)) == ([A, C, B], [0, 1, 0])
    assert messages.labels[1] == "help/2026-03-01.json#2"
    assert messages.other_columns["user.name"].tolist() == ["Zoë Quill", "Bram Sole", "Bram Sole"]
    assert "“purpose.value” (1 text)" in messages.notes[0]


def test_an_unknown_path_is_refused_with_those_that_there_are():
    with pytest.raises(InputError, match=r"no column “reply”.* “comments.body”"):
        case("custom-fields.jsonl", text_column="reply")
