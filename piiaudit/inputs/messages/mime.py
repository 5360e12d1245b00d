"""Parses a mail with the standard library, and finds the texts that a mail program would show of it."""

import base64
import re
from email import errors
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from typing import Any, NamedTuple

from piiaudit import limits
from piiaudit.inputs.messages.charsets import MailDecoder

DAMAGED = "is damaged"
_BODY_TYPES = ("text/plain", "text/html", "text/enriched", "text/richtext", "text/markdown")
_ENCRYPTED_TYPES = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_FORWARDED_TYPES = ("message/rfc822", "message/global")
# A mail with any of these may hold other mails, or may be unreadable.
_UNUSUAL = (b"message/", b"encrypted", b"pkcs7-mime", b"ms-tnef")
_MOST_USUAL_MULTIPARTS = 4
_LONGEST_USUAL_HEADERS = 20_000
_EMPTY_LINE = re.compile(rb"\n\r?\n")


class UnreadableMailError(Exception):
    """A mail's text cannot be had. The message says why, in words that follow the mail's name."""


class ShownText(NamedTuple):
    """One decoded part of a mail."""

    text: str
    is_html: bool = False
    encoding: str = ""


class _RawHeaders(Compat32):
    """Hands out headers as they were sent. The modern policy takes ten times as long, and fails on odd ones."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Part(Message):
    """A part that knows how deep it lies, so that the parser stops at the limit."""

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > limits.MIME_DEPTH:
            raise UnreadableMailError(f"has parts within parts beyond the limit of {limits.MIME_DEPTH} levels")
        super().attach(payload)


_PARSER = BytesParser(_Part, policy=_RawHeaders())


def parse_mail(content: bytes) -> Message:
    """Parse a mail, and leave its headers and parts undecoded."""
    mail = _PARSER.parsebytes(content)
    if not mail.keys():
        raise UnreadableMailError("does not start with a mail's headers")
    return mail


def headers_if_ordinary(content: bytes) -> Message | None:
    """Parse only a mail's headers, which is quick. Returns None if anything suggests that the rest needs a look too."""
    end = _EMPTY_LINE.search(content, endpos=_LONGEST_USUAL_HEADERS)
    lowered = content.lower()
    if (
        end is None
        or any(mark in lowered for mark in _UNUSUAL)
        or lowered.count(b"multipart/") > _MOST_USUAL_MULTIPARTS
    ):
        return None
    head = content[: end.end()]
    if not head.isascii() or not (content.isascii() or b"charset" in lowered):
        return None
    headers = _PARSER.parsebytes(head, headersonly=True)
    if not headers.keys() or _has_defect(headers, errors.MissingHeaderBodySeparatorDefect):
        return None
    if headers.get_content_maintype() == "multipart":
        boundary = headers.get_boundary()
        if not boundary or f"\n--{boundary}".encode() not in content:
            return None
    return headers


def shown_parts(part: Message, decoder: MailDecoder) -> list[ShownText | Message]:
    """Return the texts and the forwarded mails in a mail or a part of one, in their order, without attachments."""
    kind = part.get_content_type()
    _check_sound(part, kind)
    if kind in _BODY_TYPES:
        shown = _decoded(part, decoder)
        return [shown] if shown.text.strip() else []
    if kind in _FORWARDED_TYPES:
        return [_forwarded(part)]
    if kind == "multipart/alternative":
        return _best_alternative(part, decoder)
    found: list[ShownText | Message] = []
    if kind.startswith("multipart/"):
        for child in _children(part):
            if not _is_attachment(child, follows_text=bool(found)):
                found += shown_parts(child, decoder)
        if not found and any(child.get_content_type() == "application/ms-tnef" for child in _children(part)):
            raise UnreadableMailError("is in Outlook's own format")
    return found


def _check_sound(part: Message, kind: str) -> None:
    """Refuse a part whose text would be lost, or would be read while it is still encoded."""
    if kind in _ENCRYPTED_TYPES:
        raise UnreadableMailError("is encrypted")
    if kind.startswith("multipart/") and not part.is_multipart():
        raise UnreadableMailError(DAMAGED)
    if _has_defect(part, errors.MissingHeaderBodySeparatorDefect) and not part.is_multipart():
        # The parser takes all that follows a malformed header for the body.
        stray_lines = str(part.get_payload()).replace("\r", "").partition("\n\n")[0].lower()
        if "\ncontent-t" in stray_lines:
            raise UnreadableMailError(DAMAGED)


def _has_defect(part: Message, kind: type[errors.MessageDefect]) -> bool:
    return any(isinstance(defect, kind) for defect in part.defects)


def _children(part: Message) -> list[Message]:
    payload = part.get_payload()
    return [child for child in payload if isinstance(child, Message)]


def _is_attachment(part: Message, follows_text: bool) -> bool:
    """Say whether a part is a file of its own. A mail that is forwarded as an attachment is not."""
    if part.get_content_type() in _FORWARDED_TYPES:
        return False
    if disposition := part.get_content_disposition():
        return disposition == "attachment"
    return follows_text and part.get_param("name") is not None


def _best_alternative(part: Message, decoder: MailDecoder) -> list[ShownText | Message]:
    """Take the plain version of a text, or the first other one if that is missing or empty."""
    for child in sorted(_children(part), key=lambda child: child.get_content_type() != "text/plain"):
        if shown := shown_parts(child, decoder):
            return shown
    return []


def _forwarded(part: Message) -> Message:
    """Return the mail inside a part. Some programs encode it against the standard, which the parser does not undo."""
    mail = _children(part)[0]
    if mail.keys() or part.get("Content-Transfer-Encoding", "").strip().lower() != "base64":
        return mail
    return parse_mail(base64.b64decode(str(mail.get_payload())))


def _decoded(part: Message, decoder: MailDecoder) -> ShownText:
    if transfer_encoding := part.get("Content-Transfer-Encoding"):
        # With a space after its name, the standard library would leave the body encoded.
        part.replace_header("Content-Transfer-Encoding", transfer_encoding.strip())
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    if _is_false_base64(part):
        raise UnreadableMailError(DAMAGED)
    text, encoding = decoder.decode(data, part.get_content_charset(""))
    is_html = part.get_content_subtype() == "html"
    if not is_html and "flowed" in part.get("Content-Type", "").lower():
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return ShownText(text.removeprefix("\ufeff"), is_html, encoding)


def _is_false_base64(part: Message) -> bool:
    """Recognise a body that is declared as base64, and is cut short or has words in it."""
    if _has_defect(part, errors.InvalidBase64CharactersDefect):
        return any(len(line.split()) > 1 for line in str(part.get_payload()).splitlines())
    return _has_defect(part, errors.InvalidBase64LengthDefect)


def _unflowed(text: str, deletes_space: bool) -> str:
    """Join the lines that were wrapped only for sending, as RFC 3676 says. Such a line ends with a space."""
    line_end = "\r\n" if "\r\n" in text else "\n"
    paragraphs: list[list[str]] = []
    is_open = False
    open_depth = 0
    for line in text.split(line_end):
        unquoted = line.lstrip(">")
        depth = len(line) - len(unquoted)
        content = unquoted.removeprefix(" ")
        starts_signature = content == "-- "
        if not is_open or depth != open_depth or starts_signature:
            # The marks of a quotation stay, with their space. Any other leading space was added for sending.
            paragraphs.append([line.removesuffix(content) if depth else ""])
        is_open = content.endswith(" ") and not starts_signature
        open_depth = depth
        paragraphs[-1].append(content[:-1] if is_open and deletes_space else content)
    return line_end.join("".join(pieces) for pieces in paragraphs)
