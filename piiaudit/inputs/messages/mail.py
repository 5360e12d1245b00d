"""Reads mail, from .eml files and mailboxes."""

import email.policy
import re
from collections.abc import Sequence
from email.message import EmailMessage
from email.parser import BytesHeaderParser, BytesParser
from email.utils import getaddresses
from typing import overload

import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted
from piiaudit.inputs.messages.markup import html_to_text
from piiaudit.inputs.messages.record import PEOPLE, THREAD, Messages, Upload
from piiaudit.inputs.texts import TextReading

_NEXT_MAIL = re.compile(rb"^From \S+ +\w{3} \w{3} [^\n]*\n(?=[\w-]+:)", re.MULTILINE)
_QUOTED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_HEADER = re.compile(rb"(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)+")
_ONLY_IN_MAIL = re.compile(rb"^(message-id|mime-version|received|content-type):", re.IGNORECASE | re.MULTILINE)
_BOM = b"\xef\xbb\xbf"


def is_mail(upload: Upload) -> bool:
    """Say whether a file is a mail or a mailbox, by its name or by headers that only mail has."""
    start = upload.content[:50_000].removeprefix(_BOM)
    if upload.name.lower().endswith((".eml", ".mbox")) or _NEXT_MAIL.match(start):
        return True
    header = _HEADER.match(start)
    return header is not None and _ONLY_IN_MAIL.search(header[0]) is not None


class _Bodies(Sequence[str]):
    """The mails' texts, each parsed when it is asked for: that takes a millisecond, and only a sample is read."""

    def __init__(self, mails: list[bytes]) -> None:
        self._mails = mails

    def __len__(self) -> int:
        return len(self._mails)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return list(map(_text, self._mails[index])) if isinstance(index, slice) else _text(self._mails[index])


def read_mail(uploads: Sequence[Upload], label: str) -> Messages:
    """Read the subject and body of every mail in the files, with its thread and the people in its headers."""
    mails = []
    for name, content in uploads:
        first, *boxed = _NEXT_MAIL.split(content.removeprefix(_BOM).lstrip())
        if boxed and not first:
            mails += [_QUOTED_FROM.sub(rb"\1", mail) for mail in boxed]
        elif _HEADER.match(first):
            mails.append(content.removeprefix(_BOM).lstrip())
        else:
            raise InputError(f"{name} does not start with a mail's headers. Save the mail again, as .eml or .mbox.")
    headers = pd.DataFrame(map(_headers, mails), columns=[THREAD, PEOPLE])
    sentence = f"{counted(len(mails), 'mail')} from {label}: the subject and body of each, without attachments."
    return Messages(_Bodies(mails), TextReading(sentence), other_columns=headers)


def _headers(mail: bytes) -> tuple[str, str]:
    """Return the id of the first mail in a mail's thread, and the names beside its addresses."""
    head = _HEADER.match(mail)
    headers = BytesHeaderParser().parsebytes(head[0] if head else b"")
    ids = " ".join(str(headers.get(name, "")) for name in ("References", "In-Reply-To", "Message-ID")).split()
    fields = [value for name, value in headers.raw_items() if name.lower() in ("from", "to", "cc", "reply-to")]
    names = (name for field in fields for name, _ in getaddresses([field]) if name)
    return ids[0] if ids else "", ";".join(map(_decoded, names))


def _decoded(name: str) -> str:
    return name if name.isascii() and "=?" not in name else str(email.policy.default.header_factory("Subject", name))


def _text(mail: bytes) -> str:
    """Return a mail's subject and body as plain text, or "" if it has no body."""
    parsed = BytesParser(EmailMessage, policy=email.policy.default).parsebytes(mail)
    text = ""
    if body := parsed.get_body(("plain", "html")):
        content = body.get_payload(decode=True)
        assert isinstance(content, bytes)
        try:
            text = content.decode(body.get_content_charset("utf-8"), "replace")
        except LookupError:  # a charset that does not exist
            text = content.decode(errors="replace")
        text = html_to_text(text) if body.get_content_subtype() == "html" else text
    subject = " ".join(str(parsed.get("Subject", "")).split())
    return f"{subject}\n\n{text}" if text.strip() else ""
