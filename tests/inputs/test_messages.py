import json
import mailbox
from email.message import EmailMessage

import openpyxl
import pytest

from piiaudit.errors import InputError, Question
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import RECIPIENTS, SENDER, THREAD, Upload
from piiaudit.inputs.options import ReadingOptions

FIRST = 'Hi Tom,\n\nthe parcel, a "big" one; never came.\n\nThanks,\nZoë'
SECOND = "Dear team,\n\nplease close it.\n\nKind regards,\nAda Okafor\n\n> On Monday, Tom wrote:\n> Hello Ada,\n> why?"
LINES = ["hi, this is ada, where is my order", "thanks", "pls tell maria; she has the key", "{name} is my nickname"]


def read(name, content, **choices):
    content = content.encode() if isinstance(content, str) else content
    return read_messages([Upload(name, content)], ReadingOptions(**choices))


def texts(*arguments, **choices):
    return [tidied(text) for text in read(*arguments, **choices).texts]


def quote(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"id,Subject,Description\n1,Parcel,{quote(FIRST)}\n2,Account,{quote(SECOND)}\n"),
        (
            "a.csv",
            f"Export of 3 March\n\nNr;Inhalt\r\n1;{quote(FIRST)}\r\n2;{quote(SECOND)}\r\n3;\r\n".encode("cp1252"),
        ),
        ("a.csv", f"id,what they said\n1,{quote(FIRST)}\n2,{quote(SECOND)}\n"),
        ("a.csv", f"{quote(FIRST)}\n{quote(SECOND)}\n"),
        ("a.csv", f"1,{quote(FIRST)}\n2,{quote(SECOND)}\n"),
        ("a.txt", f"id\tbody\n1\t{quote(FIRST)}\n2\t{quote(SECOND)}\n".encode("utf-16")),
        ("a.jsonl", "\n".join(json.dumps({"text": text, "tags": ["vip"], "labels": []}) for text in (FIRST, SECOND))),
        ("a.json", json.dumps({"tickets": [{"id": 1, "comments": [{"body": FIRST}, {"body": SECOND}]}]})),
        ("a.json", json.dumps([{"source": {"body": text}} for text in (FIRST, SECOND)], indent=2)),
        ("a.json", json.dumps([FIRST, SECOND])),
        ("a.txt", f"{FIRST}\n\n{SECOND}\n"),
        ("a.txt", f"{FIRST}\n{SECOND}\n"),
        ("a.txt", f"{FIRST}\n-----\n{SECOND}\n-----\n"),
    ],
)
def test_messages_span_lines_in_every_kind_of_file(name, content):
    assert texts(name, content) == [FIRST, SECOND]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Ticket", "Message"], [1, FIRST], [2, SECOND]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert texts("a.xlsx", (tmp_path / "a.xlsx").read_bytes()) == [FIRST, SECOND]


def test_plain_text_is_parted_as_it_looks_or_as_the_user_says():
    assert texts("a.txt", "\n".join(LINES)) == LINES
    assert texts("a.txt", "one\ntwo\n\nthree\nfour") == ["one\ntwo", "three\nfour"]
    assert texts("a.txt", FIRST) == [FIRST]
    assert texts("a.txt", "\n".join(LINES), message_break="none") == ["\n".join(LINES)]
    with pytest.raises(InputError, match="--message-break is one of lines"):
        read("a.txt", FIRST, message_break="commas")


def test_two_columns_of_text_are_a_question():
    table = "id,asked,answered\n1,where is the parcel for Ada,it comes on Monday at noon\n"
    with pytest.raises(Question, match="--text-column answered"):
        read("a.csv", table)
    assert texts("a.csv", table, text_column="asked") == ["where is the parcel for Ada"]


def test_a_very_long_cell_and_html_in_a_cell():
    long = "word " * 40_000
    assert texts("a.csv", f"id,body\n1,{long}\n2,<p>Hi&nbsp;<b>Ada</b></p><style>p{{}}</style><p>a &lt; b</p>\n") == [
        long.strip(),
        "Hi Ada\n\na < b",
    ]


def mail(subject, body, subtype="plain", charset="utf-8", **headers):
    message = EmailMessage()
    for name, value in {"Subject": subject, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(
        body, subtype=subtype, charset=charset, cte="base64" if subtype == "html" else "quoted-printable"
    )
    return message


def test_mail_gives_bodies_threads_and_the_people_in_its_headers(tmp_path):
    first = mail(
        "Grüße", FIRST + "\nFrom here on", charset="latin-1", From="Zoë Weiß <z@a.example>", Message_ID="<1@a>"
    )
    first.add_attachment(b"Secret Person", maintype="text", subtype="plain", filename="a.txt")
    reply = mail("Re", "<p>Hi Zo&euml;,<br>sorry</p>", "html", To='"Weiß, Zoë" <z@a.example>', References="<1@a> <2@a>")
    box = mailbox.mbox(tmp_path / "box")
    (tmp_path / "mails").mkdir()
    for number, message in enumerate((first, reply)):
        box.add(message)
        (tmp_path / f"mails/{number}.eml").write_bytes(message.as_bytes().replace(b"\n", b"\r\n"))
    box.close()
    for path in (tmp_path / "box", tmp_path / "mails"):
        found = read_messages(uploads_at(path), ReadingOptions())
        assert list(map(tidied, found.texts)) == [f"Grüße\n\n{FIRST}\nFrom here on", "Re\n\nHi Zoë,\nsorry"]
        assert found.other_columns[THREAD].tolist() == ["<1@a>", "<1@a>"]
        assert found.other_columns[[SENDER, RECIPIENTS]].to_numpy().tolist() == [["Zoë Weiß", ""], ["", "Weiß, Zoë"]]


def test_annotated_text_keeps_its_spans():
    found = read("a.jsonl", json.dumps({"text": "ask will at Leeds", "label": [[4, 8, "PER"], [12, 17, "LOC"]]}))
    assert found.spans == [[(4, 8, "PERSON"), (12, 17, "LOC")]]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.csv", "id,amount\n1,20\n2,30\n", "no column of sentences"),
        ("a.csv", "id,requester,description\n1,Ada Okafor,\n2,Wei Li Chen,\n", "no column of sentences"),
        ("a.eml", "just some words", "does not start with a mail's headers"),
        ("a.msg", "anything", "Outlook's own format"),
        ("a.txt", " \n", "is empty"),
    ],
)
def test_what_holds_no_messages_is_refused(name, content, said):
    with pytest.raises(InputError, match=said):
        read(name, content)


def test_a_table_keeps_the_line_ends_in_its_cells_and_labels_rows_as_a_spreadsheet_does():
    content = b'to,text\r\n"a\r\nb","one two\r\nthree\nfour"\r\nc,\r\n\r\nd,"five six\rseven"\r\n'
    found = read_messages([Upload("a.csv", content)], ReadingOptions())
    assert found.texts == ["one two\r\nthree\nfour", "five six\rseven"]
    assert (found.labels, found.positions) == (["2", "5"], [0, 2])


def test_plain_text_keeps_its_line_ends():
    content = b"one\r\ntwo\r\n\r\none\ntwo"
    found = read_messages([Upload("a.txt", content)], ReadingOptions(message_break="blank-lines"))
    assert found.texts == ["one\r\ntwo", "one\ntwo"]


def test_a_folder_has_a_document_in_each_text_file(tmp_path):
    (tmp_path / "notes/b").mkdir(parents=True)
    for name, content in {
        "a.txt": b"one\n\ntwo",
        "b/a.txt": "Zoë".encode("utf-16"),
        "c.txt": b"",
        ".d.txt": b"x",
    }.items():
        (tmp_path / "notes" / name).write_bytes(content)
    found = read_messages(uploads_at(tmp_path / "notes"), ReadingOptions())
    assert dict(zip(found.labels, found.texts, strict=True)) == {"a.txt": "one\n\ntwo", "b/a.txt": "Zoë"}
    assert found.notes == ("Left out 1 empty file.",)
