"""Reads mail, from single files and mailboxes, as messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from email.errors import MessageError
from email.message import Message
from typing import overload

import pandas as pd

from piiaudit import limits
from piiaudit.errors import InputError
from piiaudit.inputs import files
from piiaudit.inputs.messages import markup
from piiaudit.inputs.messages.charsets import MailDecoder
from piiaudit.inputs.messages.mail_headers import Correspondent, MailHeaders, is_deleted
from piiaudit.inputs.messages.mailboxes import is_mail, mails_in
from piiaudit.inputs.messages.mime import DAMAGED, ShownText, UnreadableMailError, parse_mail, shown_parts
from piiaudit.inputs.messages.record import (
    RECIPIENT_ADDRESSES,
    RECIPIENTS,
    SENDER,
    SENDER_ADDRESS,
    THREAD,
    Messages,
    Upload,
)
from piiaudit.inputs.messages.unread import with_unread
from piiaudit.inputs.sources import encoding_control
from piiaudit.inputs.texts import TextReading

_HEADINGS = [THREAD, SENDER, SENDER_ADDRESS, RECIPIENTS, RECIPIENT_ADDRESSES]
# What the standard library raises for malformed mail, beside the defects that it records.
_PARSER_ERRORS = (MessageError, ValueError, LookupError, TypeError, RecursionError)
_ADVICE = "Save such mail again from a mail program, as .eml or .mbox, or copy its text into a text file."


@dataclass(slots=True)
class _Mail:
    """What was read of one mail, and of those that it forwards."""

    # The subject first. Rendering HTML is slow, and templates need only a sample, so that is left until it is needed.
    texts: list[ShownText] = field(default_factory=list)
    thread: str = ""
    senders: list[Correspondent] = field(default_factory=list)
    recipients: list[Correspondent] = field(default_factory=list)

    def cells(self) -> tuple[str, ...]:
        """Return its cell under each of `_HEADINGS`."""
        return self.thread, *_names_and_addresses(self.senders), *_names_and_addresses(self.recipients)


def _names_and_addresses(people: list[Correspondent]) -> tuple[str, str]:
    return ";".join(name for name, _ in people if name), ";".join(address for _, address in people if address)


class _MailTexts(Sequence[str]):
    """The mails' texts, each put together when it is asked for."""

    def __init__(self, mails: list[list[ShownText]], render_html: bool) -> None:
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
            return [self._joined(parts) for parts in self._mails[index]]
        return self._joined(self._mails[index])

    def _joined(self, parts: list[ShownText]) -> str:
        texts = (markup.html_to_text(part.text) if part.is_html and self._render_html else part.text for part in parts)
        text = "\n\n".join(texts)
        return text if text.strip() else ""


def read_mail(uploads: Sequence[Upload], encoding: str | None, *, as_written: bool, keep_deleted: bool) -> Messages:
    """Read the subject and body of every mail in the files, with its thread and the people in its headers.

    A mail that cannot be read has no text, and is named in a note. `encoding` is the user's choice, if any.
    `as_written` leaves HTML and obscured addresses as they are.
    """
    mail_files = list(filter(is_mail, uploads))
    title = mail_files[0].name if len(mail_files) == 1 else files.counted(len(mail_files), "file")
    decoder = MailDecoder(encoding)
    texts, cells, labels = [], [], []
    unread = {}
    deleted = set()
    for position, (label, content) in enumerate(raw for upload in mail_files for raw in mails_in(upload)):
        mail = _Mail()
        try:
            parsed = parse_mail(content)
            if is_deleted(parsed) and not keep_deleted:
                deleted.add(position)
                continue
            mail = _read_one(parsed, decoder, as_written)
        except UnreadableMailError as error:
            unread[len(labels)] = str(error)
        except _PARSER_ERRORS:
            unread[len(labels)] = DAMAGED
        texts.append(mail.texts)
        cells.append(mail.cells())
        labels.append(label)
    if not labels:
        raise InputError(f"There is no mail in {title}, or only deleted mail. Export the mailbox again.")
    sentence = f"{files.counted(len(labels), 'mail')} from {title}: the subject and body of each, without attachments."
    messages = Messages(
        _MailTexts(texts, render_html=not as_written),
        TextReading(sentence, (encoding_control(decoder.legacy_encoding),) if decoder.legacy_encoding else ()),
        notes=_notes(decoder, len(deleted), len(uploads) - len(mail_files)),
        other_columns=pd.DataFrame(cells, columns=_HEADINGS),
        given_labels=labels,
        labelled_by="file",
        empty_positions=frozenset(deleted),
    )
    return with_unread(messages, unread, _ADVICE)


def _notes(decoder: MailDecoder, deleted: int, other_files: int) -> tuple[str, ...]:
    notes: list[str] = []
    for encoding, text in decoder.guesses.items():
        notes += files.encoding_notes("Mail with a missing or wrong charset", encoding, text.split())
    if deleted:
        notes.append(f"Left out {files.counted(deleted, 'deleted mail')} that Thunderbird had not yet removed.")
    if other_files:
        notes.append(f"Only the mail was read, and not the {files.counted(other_files, 'other file')} beside it.")
    return tuple(notes)


def _read_one(parsed: Message, decoder: MailDecoder, as_written: bool) -> _Mail:
    """Read a mail, and refuse it if it is past a limit."""
    mail = _with_forwarded(parsed, decoder, as_written)
    mail.recipients = list(dict.fromkeys(mail.recipients))
    if len(mail.senders) + len(mail.recipients) > limits.MESSAGE_PEOPLE:
        raise UnreadableMailError(f"has more people in its headers than the limit of {limits.MESSAGE_PEOPLE:,}")
    if not as_written and any(part.is_html and markup.is_too_deep(part.text) for part in mail.texts):
        raise UnreadableMailError(markup.too_deep_reason())
    return mail


def _with_forwarded(parsed: Message, decoder: MailDecoder, as_written: bool) -> _Mail:
    """Read a mail's headers and parts. A forwarded mail adds its subject, its body and its people."""
    parts = shown_parts(parsed, decoder)
    encoding = next((part.encoding for part in parts if isinstance(part, ShownText)), "")
    headers = MailHeaders(parsed, decoder, encoding)
    mail = _Mail(
        [ShownText(headers.subject())], headers.thread(), headers.people("From", "Reply-To"), headers.people("To", "Cc")
    )
    for part in parts:
        if isinstance(part, ShownText):
            mail.texts.append(part if as_written else part._replace(text=headers.with_plain_addresses(part.text)))
        else:
            forwarded = _with_forwarded(part, decoder, as_written)
            mail.texts += forwarded.texts
            mail.recipients += forwarded.senders + forwarded.recipients
    return mail
