"""Reads mail, from single files and mailboxes, as messages."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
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
from piiaudit.inputs.messages.mime import (
    DAMAGED,
    ShownText,
    UnreadableMailError,
    headers_if_ordinary,
    parse_mail,
    shown_parts,
)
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
from piiaudit.inputs.reading import Reading
from piiaudit.inputs.sources import encoding_control

_HEADINGS = [THREAD, SENDER, SENDER_ADDRESS, RECIPIENTS, RECIPIENT_ADDRESSES]
# What parsing and decoding raise for malformed mail, beside the defects that the parser records.
_PARSER_ERRORS = (MessageError, InputError, ValueError, LookupError, TypeError, RecursionError)
_ADVICE = "Save such mail again from a mail program, as .eml or .mbox, or copy its text into a text file."
# Templates need only a sample. So after this many mails, an ordinary one's body is parsed only if it is drawn.
_PARSED_AT_ONCE = 1_000


@dataclass(slots=True)
class _Mail:
    """What was read of one mail, and of those that it forwards."""

    thread: str = ""
    senders: list[Correspondent] = field(default_factory=list)
    recipients: list[Correspondent] = field(default_factory=list)
    # The subject first. HTML is not yet rendered, since that is slow.
    texts: list[ShownText] = field(default_factory=list)
    is_deleted: bool = False
    # Why it cannot be read, if so.
    fault: str = ""
    # The whole mail, if only its headers were parsed.
    unparsed: bytes = b""

    def cells(self) -> tuple[str, ...]:
        """Return its cell under each of `_HEADINGS`."""
        return self.thread, *_names_and_addresses(self.senders), *_names_and_addresses(self.recipients)


def _names_and_addresses(people: list[Correspondent]) -> tuple[str, str]:
    return ";".join([name for name, _ in people if name]), ";".join([address for _, address in people if address])


class _MailTexts(Sequence[str]):
    """The texts of the mails that were added, each put together when it is asked for."""

    def __init__(self, decoder: MailDecoder, as_written: bool) -> None:
        self._decoder = decoder
        self._as_written = as_written
        self._mails: list[Sequence[ShownText] | bytes] = []
        # The reasons by row. It grows if a mail that was left unparsed turns out to be unreadable.
        self.unread: dict[int, str] = {}

    def add(self, mail: _Mail) -> None:
        """Add a mail, whether it could be read or not."""
        if mail.fault:
            self.unread[len(self)] = mail.fault
        self._mails.append(mail.unparsed or mail.texts)

    def __len__(self) -> int:
        return len(self._mails)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        parts = self._mails[index]
        if isinstance(parts, bytes):
            mail = _read_one(parts, self._decoder, self._as_written)
            if mail.fault:
                self.unread[index] = mail.fault
            parts = mail.texts
        text = "\n\n".join(map(self._shown, parts))
        return text if text.strip() else ""

    def _shown(self, part: ShownText) -> str:
        return markup.html_to_text(part.text) if part.is_html and not self._as_written else part.text


def read_mail(uploads: Sequence[Upload], encoding: str | None, *, as_written: bool, keep_deleted: bool) -> Messages:
    """Read the subject and body of every mail in the files, with its thread and the people in its headers.

    A mail that cannot be read has no text, and is named in a note. `encoding` is the user's choice, if any.
    `as_written` leaves HTML and obscured addresses as they are.
    """
    mail_files = list(filter(is_mail, uploads))
    title = mail_files[0].name if len(mail_files) == 1 else files.counted(len(mail_files), "file")
    decoder = MailDecoder(encoding)
    texts = _MailTexts(decoder, as_written)
    cells, labels = [], []
    deleted = set()
    for position, (label, content) in enumerate(raw for upload in mail_files for raw in mails_in(upload)):
        mail = _read_one(content, decoder, as_written, may_wait=not as_written and position >= _PARSED_AT_ONCE)
        if mail.is_deleted and not keep_deleted:
            deleted.add(position)
        else:
            texts.add(mail)
            cells.append(mail.cells())
            labels.append(label)
    if not labels:
        raise InputError(f"There is no mail in {title}, or only deleted mail. Export the mailbox again.")
    summary = f"{files.counted(len(labels), 'mail')} from {title}: the subject and body of each, without attachments."
    controls = tuple(map(encoding_control, decoder.legacy_texts))[:1]
    messages = Messages(
        texts,
        Reading(summary=summary, controls=controls),
        notes=_notes(decoder, len(deleted), len(uploads) - len(mail_files)),
        other_columns=pd.DataFrame(cells, columns=_HEADINGS),
        given_labels=labels,
        labelled_by="file",
        empty_positions=frozenset(deleted),
    )
    return replace(with_unread(messages, texts.unread, _ADVICE), unread=texts.unread)


def _notes(decoder: MailDecoder, deleted: int, other_files: int) -> tuple[str, ...]:
    notes: list[str] = []
    for encoding, text in decoder.legacy_texts.items():
        notes += files.encoding_notes("Some of the mail", encoding, text.split())
    if deleted:
        notes.append(f"Left out {files.counted(deleted, 'deleted mail')} that Thunderbird had not yet removed.")
    if other_files:
        notes.append(f"Only the mail was read, and not the {files.counted(other_files, 'other file')} beside it.")
    return tuple(notes)


def _read_one(content: bytes, decoder: MailDecoder, as_written: bool, may_wait: bool = False) -> _Mail:
    """Read a mail, or say why that cannot be done. If it `may_wait`, the body of an ordinary one is left unparsed."""
    deleted = False
    try:
        head = headers_if_ordinary(content) if may_wait else None
        parsed = parse_mail(content) if head is None else head
        deleted = is_deleted(parsed)
        if head is None:
            mail = _with_forwarded(parsed, decoder, as_written)
            _check_limits(mail, as_written)
        else:
            mail = _from_headers(MailHeaders(head, decoder, ""))
            mail.unparsed = content
    except UnreadableMailError as error:
        mail = _Mail(fault=str(error))
    except _PARSER_ERRORS:
        mail = _Mail(fault=DAMAGED)
    mail.is_deleted = deleted
    return mail


def _check_limits(mail: _Mail, as_written: bool) -> None:
    if len({*mail.senders, *mail.recipients}) > limits.MESSAGE_PEOPLE:
        raise UnreadableMailError(f"has more people in its headers than the limit of {limits.MESSAGE_PEOPLE:,}")
    if not as_written and any(part.is_html and markup.is_too_deep(part.text) for part in mail.texts):
        raise UnreadableMailError(markup.too_deep_reason())


def _from_headers(headers: MailHeaders) -> _Mail:
    return _Mail(headers.thread(), headers.people("From", "Reply-To"), headers.people("To", "Cc"))


def _with_forwarded(parsed: Message, decoder: MailDecoder, as_written: bool) -> _Mail:
    """Read a mail's headers and parts. A forwarded mail adds its subject, its body and its people."""
    parts = shown_parts(parsed, decoder)
    encoding = next((part.encoding for part in parts if isinstance(part, ShownText)), "")
    headers = MailHeaders(parsed, decoder, encoding)
    mail = _from_headers(headers)
    mail.texts.append(ShownText(headers.subject()))
    for part in parts:
        if isinstance(part, ShownText):
            mail.texts.append(part if as_written else part._replace(text=headers.with_plain_addresses(part.text)))
        else:
            forwarded = _with_forwarded(part, decoder, as_written)
            mail.texts += forwarded.texts
            mail.recipients = list(dict.fromkeys(mail.recipients + forwarded.senders + forwarded.recipients))
    return mail
