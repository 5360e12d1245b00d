"""Reads mail, from .eml files and mailboxes."""

import email.policy
import re
from collections.abc import Sequence
from email.message import EmailMessage, Message
from email.parser import BytesHeaderParser, BytesParser
from email.utils import getaddresses
from typing import overload

import pandas as pd

from piiaudit.errors import InputError
from piiaudit.inputs.files import counted
from piiaudit.inputs.messages.markup import html_to_text
from piiaudit.inputs.messages.record import (
    RECIPIENT_ADDRESSES,
    RECIPIENTS,
    SENDER,
    SENDER_ADDRESS,
    THREAD,
    Messages,
    Upload,
)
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
    """The mails' texts, each parsed when asked for: that takes a millisecond, and templates need only a sample."""

    def __init__(self, mails: list[bytes], render_html: bool) -> None:
        self._mails = mails
        self._render_html = render_html

    def __len__(self) -> int:
        return len(self._mails)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [_text(mail, self._render_html) for mail in self._mails[index]]
        return _text(self._mails[index], self._render_html)


def read_mail(uploads: Sequence[Upload], label: str, render_html: bool) -> Messages:
    """Read the subject and body of every mail in the files, with its thread and the people in its headers."""
    mails = []
    labels = []
    for name, content, _ in uploads:
        first, *boxed = _NEXT_MAIL.split(content.removeprefix(_BOM).lstrip())
        if boxed and not first:
            mails += [_QUOTED_FROM.sub(rb"\1", mail) for mail in boxed]
            labels += [f"{name}#{number}" for number in range(1, len(boxed) + 1)]
        elif _HEADER.match(first):
            mails.append(content.removeprefix(_BOM).lstrip())
            labels.append(name)
        else:
            raise InputError(f"{name} does not start with a mail's headers. Save the mail again, as .eml or .mbox.")
    headings = [THREAD, SENDER, SENDER_ADDRESS, RECIPIENTS, RECIPIENT_ADDRESSES]
    sentence = f"{counted(len(mails), 'mail')} from {label}: the subject and body of each, without attachments."
    return Messages(
        _Bodies(mails, render_html),
        TextReading(sentence),
        other_columns=pd.DataFrame(map(_headers, mails), columns=headings),
        given_labels=labels,
        labelled_by="file",
    )


def _headers(mail: bytes) -> tuple[str, ...]:
    """Return the id of the first mail in a mail's thread, then its senders and its recipients as `_people` does."""
    head = _HEADER.match(mail)
    headers = BytesHeaderParser().parsebytes(head[0] if head else b"")
    ids = " ".join(str(headers.get(name, "")) for name in ("References", "In-Reply-To", "Message-ID")).split()
    return ids[0] if ids else "", *_people(headers, "from", "reply-to"), *_people(headers, "to", "cc")


def _people(headers: Message, *wanted: str) -> tuple[str, str]:
    """Return the names in some of a mail's headers, and the addresses, each parted by semicolons."""
    fields = [value for name, value in headers.raw_items() if name.lower() in wanted]
    people = [person for field in fields for person in getaddresses([field])]
    names = (_decoded(name) for name, _ in people if name)
    return ";".join(names), ";".join(_decoded(address) for _, address in people if address)


def _decoded(name: str) -> str:
    return name if name.isascii() and "=?" not in name else str(email.policy.default.header_factory("Subject", name))


def _text(mail: bytes, render_html: bool) -> str:
    """Return a mail's subject and decoded body, or "" if it has no body."""
    parsed = BytesParser(EmailMessage, policy=email.policy.default).parsebytes(mail)
    text = ""
    if body := parsed.get_body(("plain", "html")):
        content = body.get_payload(decode=True)
        assert isinstance(content, bytes)
        try:
            text = content.decode(body.get_content_charset("utf-8"), "replace")
        except LookupError:  # a charset that does not exist
            text = content.decode(errors="replace")
        if render_html and body.get_content_subtype() == "html":
            text = html_to_text(text)
    subject = " ".join(str(parsed.get("Subject", "")).split())
    return f"{subject}\n\n{text}" if text.strip() else ""
