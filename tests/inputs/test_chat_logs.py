from pathlib import Path

import pytest

from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import SENDER, Upload
from piiaudit.inputs.options import ReadingOptions

TURNS = [
    ("Ada", "Hi Tom,\n\nthe parcel: it never came.\n10:30 would suit me\n\nThanks,\nAda"),
    ("Tom", "Sorry: I will ask Mei"),
    ("Ada", "ok"),
    ("Tom", "she has it"),
]
TRANSCRIPT = "[10:02] Ada: where is it\n[10:03] Tom: with Mei\n[10:04] Ada: thanks"


def read(text, **options):
    return read_messages([Upload("chat.txt", text.encode())], ReadingOptions(**options))


def turns_of(found):
    return list(zip(found.other_columns[SENDER], found.texts, strict=True))


@pytest.mark.parametrize(
    "opening",
    [
        "[12/03/2026, 14:00:07] {}: ",
        "\u200e[3/12/26, 2:00:07\u202fPM] ~\u202f{}: ",
        "[14:00, 12.3.2026] {}: ",
        "[2026/3/12 下午2:00:07] {}: ",
        "12.03.26, 14:00 - {}: ",
        "12/3/26, 2:00\u202fp.\u00a0m. - {}: ",
        "12/03/2026 à 14:00 - {} : ",
        "12.3.2026 klo 14.00 - {}: ",
        "2026. 3. 12. 오후 2:00 - {}: ",
        "١٢\u200f/٣\u200f/٢٠٢٦، ٢:٠٠ م - {}: ",
        "14:00, 12/03/2026 - {}: ",
        "2026-03-12, 14 h 00 - {}: ",
        "12/03/2016, 14:00:07: {}: ",
        "{}, [12.03.26 14:00]\n",
        "[{}] [오후 2:00] ",
        "[14:00] <@{}> ",
        "(2:00:07 PM) {}: ",
        "14:00 < {}> ",
        "Mar 12 14:00:07 <{}>\t",
        "2026-03-12 14:00:07\t{}\t",
        "2026-03-12T14:00:07Z {}: ",
    ],
)
def test_the_time_and_the_sender_are_not_the_message(opening):
    turns = TURNS
    if opening.startswith("14:00 "):  # there, a line that opens with a time is a new message
        turns = [(sender, text.replace("10:30", "noon")) for sender, text in TURNS]
    assert turns_of(read("".join(f"{opening.format(sender)}{text}\n" for sender, text in turns))) == turns


def test_an_export_whose_senders_are_phone_numbers():
    found = read_messages(uploads_at(Path(__file__).parents[1] / "cases/messages/whatsapp.txt"), ReadingOptions())
    assert found.other_columns[SENDER].tolist()[:2] == ["+49 171 555 00 78", "+1 (415) 555‑0101"]
    assert found.texts[0].startswith("@\u2068Oluwaseun Adeyemi\u2069 The parcel never arrived")
    assert "no name is checked there" in found.notes[0]


def test_notices_are_messages_without_a_sender_and_line_ends_stay():
    log = "--- Log opened\r\n14:00 -!- mei has joined: hi\r\n14:01 <ada> tom: one\r\ntwo\r\n14:02 <tom> yes\r\n"
    expected = [("", "--- Log opened"), ("", "-!- mei has joined: hi"), ("ada", "tom: one\r\ntwo"), ("tom", "yes")]
    assert turns_of(read(log)) == expected


def test_a_log_of_nicknames_needs_no_times():
    assert turns_of(read("<ada> where is it\n<tom> Note: with mei")) == [
        ("ada", "where is it"),
        ("tom", "Note: with mei"),
    ]


@pytest.mark.parametrize(
    ("messages", "between"),
    [
        ([TRANSCRIPT] * 3, "\n\n"),
        ([f"Chat 17\n{TRANSCRIPT}"] * 2, "\n\n"),
        ([TRANSCRIPT] * 2, "\n-----\n"),
        (["Agent: hello", "Ada: where is it", "Agent: with Mei", "Ada: thanks"], "\n"),
        (["2026-03-12 14:00:07 ERROR: no login for Ada", "2026-03-12 14:00:09 ERROR: none for Tom"] * 2, "\n"),
        (["10:02 Called Ada Okafor: no answer", "10:15 Wrote to Tom: sent", "10:40 Met Mei: fine"], "\n"),
        (["10:02 the parcel came", "10:15 Ada signed for it"], "\n"),
    ],
)
def test_transcripts_server_logs_and_timed_notes_stay_whole(messages, between):
    assert [text.strip() for text in read(between.join(messages)).texts] == messages


def test_the_user_can_ask_for_a_chat_or_for_whole_lines():
    assert read(TRANSCRIPT, message_break="lines").texts == TRANSCRIPT.split("\n")
    found = read("Agent: hello\nand welcome\nAda Okafor: hi", message_break="chat")
    assert turns_of(found) == [("Agent", "hello\nand welcome"), ("Ada Okafor", "hi")]
