import base64
from email.message import EmailMessage
from pathlib import Path

import pytest

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs.messages.markup import tidied
from piiaudit.inputs.messages.reader import read_messages, uploads_at
from piiaudit.inputs.messages.record import RECIPIENT_ADDRESSES, RECIPIENTS, SENDER, SENDER_ADDRESS, Upload
from piiaudit.inputs.options import ReadingOptions

CASES = Path(__file__).parents[1] / "cases/mail"
SOUND = b"From: Ada Okafor <ada@a.example>\nSubject: Keys\n\nWho has them?\n"
RUSSIAN = "Здравствуйте, это Иван Петров. Посылка так и не пришла."


def read(content, name="a.eml", as_written=True, **options):
    return read_messages([Upload(name, content)], ReadingOptions(**options), as_written=as_written)


def read_path(path):
    return read_messages(uploads_at(path), ReadingOptions())


def mailbox(*mails, separator=b"From a@a.example Mon Jan  1 00:00:00 2024\n"):
    return b"".join(separator + mail + b"\n" for mail in mails)


def multipart(kind, *parts, boundary=b"b"):
    body = b"".join(b"--%s\n%s\n" % (boundary, part) for part in parts)
    return b"Content-Type: multipart/%s; boundary=%s\n\n%s--%s--\n" % (kind, boundary, body, boundary)


def nested_parts(depth):
    openings = (b"Content-Type: multipart/mixed; boundary=%d.\n\n--%d.\n" % (level, level) for level in range(depth))
    return b"".join(openings) + b"\nHello Ada\n"


def test_a_mailman_archive_with_its_obscured_addresses():
    found = read_path(CASES / "pipermail.mbox")
    assert tidied(found.texts[1]) == "[desk] van\n\nThe van is booked for the whole of Friday.\n\nNgoc"
    assert found.other_columns[[SENDER, SENDER_ADDRESS]].to_numpy().tolist() == [
        ["Oluwaseun Adebayo", "oluwaseun@example.org"],
        ["Ngoc Pham", "ngoc@example.org"],
    ]


def test_obscured_addresses_in_a_body_are_restored_only_for_templates():
    body = "Look at example.org, ask mei.lin at example.org or Tom <tom at example.org>"
    mail = f"From: ada at example.org (Ada)\nSubject: s\n\n{body}".encode()
    assert read(mail).texts[0] == f"s\n\n{body}"
    restored = "s\n\nLook at example.org, ask mei.lin@example.org or Tom <tom@example.org>"
    assert read(mail, as_written=False).texts[0] == restored


@pytest.mark.parametrize("separator", [b"From - Mon Jan 01 00:00:00 2024\r\n", b"From \r\n"])
def test_thunderbirds_mailbox_has_no_suffix_and_keeps_deleted_mail(tmp_path, separator):
    unescaped = b"X-Mozilla-Status: 0001\nSubject: Hours\n\nHello,\n\nFrom 10:00 on Mon we are open.\nNote: ring\n"
    deleted = [b"X-Mozilla-Status: 0009\n" + SOUND, b"X-Mozilla-Status2: 00200000\n" + SOUND]
    (tmp_path / "Inbox").write_bytes(mailbox(*deleted, unescaped, separator=separator))
    (tmp_path / "Inbox.msf").write_bytes(b"// <!-- <mdb:mork:z")
    (tmp_path / "Trash").write_bytes(b"")
    for path in (tmp_path / "Inbox", tmp_path):
        found = read_path(path)
        assert list(map(tidied, found.texts)) == ["Hours\n\nHello,\n\nFrom 10:00 on Mon we are open.\nNote: ring"]
        assert (found.labels, found.positions) == (["Inbox#3"], [2])
        assert "2 deleted mails" in found.notes[0]


def test_a_mailbox_with_old_line_ends():
    assert len(read(mailbox(SOUND, SOUND).replace(b"\n", b"\r"), "a.mbox").texts) == 2


def test_apple_mails_folders(tmp_path):
    (tmp_path / "Work.mbox/Messages").mkdir(parents=True)
    (tmp_path / "Work.mbox/mbox").write_bytes(mailbox(SOUND))
    (tmp_path / "Work.mbox/table_of_contents").write_bytes(b"\0\r\xbb\xa0")
    (tmp_path / "Work.mbox/Messages/7.emlx").write_bytes(
        b"%d   \n%s<?xml version='1.0'?><plist/>" % (len(SOUND), SOUND)
    )
    found = read_path(tmp_path / "Work.mbox")
    assert found.labels == ["Messages/7.emlx", "mbox#1"]
    assert list(map(tidied, found.texts)) == ["Keys\n\nWho has them?"] * 2


@pytest.mark.parametrize(
    ("mail", "body"),
    [
        (
            b"Content-Type: text/plain; format=flowed\r\n\r\nAsk Ada \r\nOkafor.\r\n From me\r\n> Tom \r\n> Dacre \r\n"
            b">> Mei\r\n-- \r\nZoe",
            "Ask Ada Okafor.\r\nFrom me\r\n> Tom Dacre \r\n>> Mei\r\n-- \r\nZoe",
        ),
        (b"Content-Type: text/plain; format=Flowed; DelSp=Yes\n\nAda Oka \nfor  \nwrote", "Ada Okafor wrote"),
        (multipart(b"mixed", b"\nBefore", b"Content-Type: image/png\n\nPNG", b"\nAfter"), "Before\n\nAfter"),
        (multipart(b"mixed", b"\nText", b"Content-Type: text/plain; name=a.txt\n\nFile"), "Text"),
        (multipart(b"alternative", b"\n \n", b"Content-Type: text/html\n\n<p>Ada</p>"), "<p>Ada</p>"),
        (multipart(b"alternative", b"Content-Type: text/html\n\n<p>Ada</p>", b"\nAda"), "Ada"),
        (b"Content-Transfer-Encoding: BASE64 \n\nQWRh \n", "Ada"),
        (
            b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(SOUND),
            "Keys\n\nWho has them?\n",
        ),
    ],
)
def test_the_body_is_what_a_mail_program_shows(mail, body):
    assert list(read(b"Subject: s\n" + mail).texts) == [f"s\n\n{body}"]


def test_a_mail_with_only_a_subject_is_read():
    assert list(read(b"Subject: Call Ada Okafor\n\n").texts) == ["Call Ada Okafor"]


def test_a_forwarded_mail_adds_its_text_and_its_people():
    inner, outer = EmailMessage(), EmailMessage()
    inner["From"], inner["Subject"], outer["Subject"] = "Zoë Weiß <z@a.example>", "Grüße", "Fwd"
    inner.set_content("Hi Tom")
    outer.set_content("See below")
    outer.add_attachment(inner)
    found = read(outer.as_bytes())
    assert found.texts[0].split() == ["Fwd", "See", "below", "Grüße", "Hi", "Tom"]
    assert found.other_columns[RECIPIENTS].tolist() == ["Zoë Weiß"]


def test_a_missing_or_wrong_charset():
    found = read_path(CASES / "no-charset.eml")
    assert "schöne Grüße" in found.texts[0]
    assert "Windows-1252" in found.notes[0]
    assert [(control.field, control.selected) for control in found.reading.controls] == [("encoding", "cp1252")]
    assert "Šimon Žižka" in read_path(CASES / "wrong-charset.eml").texts[0]


@pytest.mark.parametrize(
    ("text", "actual", "declared"),
    [
        ("Grüße von Zoë", "utf-8", "iso-8859-1"),
        ("Grüße von Zoë", "cp1252", "utf-8"),
        ("Grüße von Zoë", "cp1252", "us-ascii"),
        ("Grüße von Zoë", "cp1252", "unknown-8bit"),
        ("Grüße von Zoë", "utf-16", "utf-16"),
        ("Ana Muñoz", "cp1252", "iso-8859-1"),
        ("Łukasz Wąs", "iso-8859-2", "iso-8859-2"),
        (RUSSIAN, "cp1251", "us-ascii"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        ("田中です", "iso-2022-jp", "iso-2022-jp"),
        ("田中です", "iso-2022-jp", "us-ascii"),
        ("王喆的订单", "gbk", "gb2312"),
        ("谢伟", "gbk", "gb2312"),
    ],
)
def test_bodies_and_encoded_words_are_read_by_a_right_or_a_default_charset(text, actual, declared):
    encoded = base64.b64encode(text.encode(actual)).decode()
    word = f"=?{declared}?b?{encoded}?="
    headers = f"From: {word} <a@a.example>\nSubject: {word}\nContent-Type: text/plain; charset={declared}\n"
    found = read(f"{headers}Content-Transfer-Encoding: base64\n\n{encoded}".encode())
    assert (found.texts[0], found.other_columns[SENDER][0]) == (f"{text}\n\n{text}", text)


def test_another_wrong_charset_is_shown_and_can_be_corrected():
    mail = f"Subject: s\nContent-Type: text/plain; charset=iso-8859-1\n\n{RUSSIAN}".encode("cp1251")
    unicode_mail = "Subject: s\nContent-Type: text/plain; charset=utf-8\n\nZoë".encode()
    assert "was read as Windows-1252 (Western European): “Çäðàâñòâóéòå,”" in read(mail).notes[0]
    corrected = read(mailbox(mail, unicode_mail), "a.mbox", encoding="cp1251")
    assert list(corrected.texts) == [f"s\n\n{RUSSIAN}\n", "s\n\nZoë\n"]


def test_one_spoilt_character_does_not_garble_the_rest():
    mail = "Subject: s\nContent-Type: text/plain; charset=utf-8\n\nSchöne Grüße, Zoë ".encode() + b"\xc3"
    assert read(mail).texts[0] == "s\n\nSchöne Grüße, Zoë \ufffd"


def test_half_a_surrogate_pair_in_a_header_is_replaced():
    assert read(b"From: =?utf-7?q?Ada+2AA-?= <a@a.example>\n\nHello").other_columns[SENDER][0] == "Ada?"


def test_raw_headers_follow_the_body_and_the_user_can_choose_the_encoding():
    mail = "From: Łukasz Wąs <l@a.example>\nSubject: Wąs =?utf-8?q?Zo=C3=AB?=\n"
    mail += "Content-Type: text/plain; charset={}\n\nŁódź"
    rightly = read(mail.format("iso-8859-2").encode("iso-8859-2"))
    wrongly = read(mail.format("iso-8859-1").encode("iso-8859-2"), encoding="iso-8859-2")
    for found in (rightly, wrongly):
        assert (found.texts[0], found.other_columns[SENDER][0]) == ("Wąs Zoë\n\nŁódź", "Łukasz Wąs")
    with pytest.raises(InputError, match="is not an encoding"):
        read(SOUND, encoding="nonsense")


@pytest.mark.parametrize(
    ("header", "names", "addresses"),
    [
        ("Ada Okafor <a@a.example>; Mei Lin <m@a.example>;", "Ada Okafor;Mei Lin", "a@a.example;m@a.example"),
        ('Okafor, Ada <a@a.example>; "Lin, Mei" <m@a.example>', "Okafor, Ada;Lin, Mei", "a@a.example;m@a.example"),
        ("a@a.example,\n Mei Lin <m@a.example>,", "Mei Lin", "a@a.example;m@a.example"),
        ("team: a@a.example, m@a.example;", "", "a@a.example;m@a.example"),
        ("Pellam, Karen; David Vasko", "Pellam, Karen;David Vasko", ""),
        ("undisclosed-recipients:;", "", ""),
    ],
)
def test_lists_of_recipients(header, names, addresses):
    columns = read(f"To: {header}\n\nHello".encode()).other_columns
    assert (columns[RECIPIENTS][0], columns[RECIPIENT_ADDRESSES][0]) == (names, addresses)


def test_an_odd_mail_is_skipped_and_named():
    found = read_path(CASES / "one-odd-mail.mbox")
    assert [text.partition("Hello ")[2][:8] for text in found.texts] == ["Qabebola", "", "Qasimola", "Qatimola"]
    assert list(found.unread) == [1]
    assert "“one-odd-mail.mbox#2” is damaged" in found.notes[0]


@pytest.mark.parametrize(
    ("mail", "reason"),
    [
        (b"no header here\n", "does not start with a mail's headers"),
        (b"Content-Transfer-Encoding: base64\n\nHello Ada Okafor\n", "is damaged"),
        (b"Subject: a\nbroken line\nContent-Transfer-Encoding: base64\n\nQWRh\n", "is damaged"),
        (b"To: " + b"(" * 5_000 + b"a@a.example\n\nHello\n", "is damaged"),
        (multipart(b"encrypted", b"Content-Type: application/pgp-encrypted\n\nVersion: 1"), "is encrypted"),
        (nested_parts(1_500), "beyond the limit of 100 levels"),
        (b"Content-Type: text/html\n\n" + b"<div>" * 3_000 + b"Ada", "beyond the limit of 500 levels"),
        (
            b"To: " + b", ".join(b"%d@a.example" % number for number in range(1_001)) + b"\n\nHello\n",
            "than the limit of 1,000",
        ),
    ],
    ids=range(8),
)
def test_a_mail_that_cannot_be_read_is_skipped_among_others_and_refused_alone(mail, reason):
    found = read(mailbox(SOUND, mail), "a.mbox", as_written=False)
    assert (found.texts[1], list(found.unread)) == ("", [1])
    assert reason in found.notes[0]
    with pytest.raises(InputError, match=reason):
        read(mail, as_written=False)


def test_a_large_mailbox_reads_the_same_although_its_bodies_are_parsed_late(monkeypatch):
    hidden_fault = b"Content-Transfer-Encoding: base64\n\nHello Ada Okafor\n"
    mails = [SOUND, multipart(b"mixed", b"\nText"), b"Content-Type: multipart/mixed\n\nText\n", hidden_fault]
    at_once = read(mailbox(*mails), "a.mbox", as_written=False)
    monkeypatch.setattr("piiaudit.inputs.messages.mail._PARSED_AT_ONCE", 0)
    late = read(mailbox(*mails), "a.mbox", as_written=False)
    assert list(late.unread) == [2]
    assert list(late.texts) == list(at_once.texts)
    assert late.unread == at_once.unread == {2: "is damaged", 3: "is damaged"}
    assert late.other_columns.equals(at_once.other_columns)


def test_nesting_is_read_up_to_the_limits():
    assert read(nested_parts(limits.MIME_DEPTH)).texts[0].strip() == "Hello Ada"
    assert tidied("<div>" * (limits.HTML_DEPTH - 3) + "Hello Ada</div>") == "Hello Ada"


def test_text_after_the_end_of_html_is_kept():
    assert tidied("<html><body><p>Hello</p></body></html>Sent by Ada").split() == ["Hello", "Sent", "by", "Ada"]


def test_too_deep_html_in_a_cell_is_skipped_unless_it_is_read_as_written():
    deep = "<div>" * 600 + "Hello Ada, it is here</div>"
    table = f'id,body\nT1,Where is my parcel\nT2,"{deep}"\n'.encode()
    found = read(table, "a.csv", as_written=False)
    assert list(found.texts) == ["Where is my parcel", ""]
    assert "message “T2” has HTML that is nested" in found.notes[0]
    assert read(table, "a.csv").texts[1] == deep
