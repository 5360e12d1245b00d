"""Recognises files of mail, and takes the single mails out of them."""

import re
from collections.abc import Iterator, Sequence
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import NamedTuple

from piiaudit.inputs.messages import documents
from piiaudit.inputs.messages.record import Upload

SUFFIXES = (".eml", ".emlx", ".mbox")
# So much of a file is enough to tell whether it holds mail.
_TELLING_BYTES = 50_000

# The standard library's mailbox opens only a path, and an upload must not be written to disk. It also starts a new mail
# at any line that begins with "From ", which not every program escapes. So a separator here has a date, or else is
# Thunderbird's bare "From " above a header.
_SEPARATOR = re.compile(
    rb"^From (?:(?:[^\n]{0,200} )?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3} +\d+ [\d :]{4}[^\n]*\n|[- ]*\r?\n(?=[\w-]+:))",
    re.MULTILINE,
)
_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
_ONLY_IN_MAIL = ("Message-ID", "MIME-Version", "Received", "Content-Type")
_BOM = b"\xef\xbb\xbf"


class RawMail(NamedTuple):
    """One mail, not yet parsed."""

    # Its file, and in a mailbox its number there too.
    label: str
    content: bytes


def is_mail(upload: Upload) -> bool:
    """Say whether a file is a mail or a mailbox, by its name or by headers that only mail has."""
    if upload.name.lower().endswith(SUFFIXES):
        return True
    start = upload.content[:_TELLING_BYTES].removeprefix(_BOM).lstrip()
    if _SEPARATOR.match(start):
        return True
    headers = BytesHeaderParser().parsebytes(start)
    return any(name in headers for name in _ONLY_IN_MAIL)


def holds_mail(path: Path) -> bool:
    """Say whether a file on disk `is_mail`, without reading all of it."""
    try:
        with path.open("rb") as file:
            return is_mail(Upload(path.name, file.read(_TELLING_BYTES)))
    except OSError:  # it may be mail, so let the reading of it report this
        return True


def is_mail_export(uploads: Sequence[Upload]) -> bool:
    """Say whether files are to be read as mail. A text file that opens like a mail is one document among the others."""
    not_documents = (upload for upload in uploads if not upload.name.lower().endswith(documents.SUFFIXES))
    return any(map(is_mail, not_documents)) or all(map(is_mail, uploads))


def mails_in(upload: Upload) -> Iterator[RawMail]:
    """Yield the mails of a mailbox, or the one mail of any other file."""
    content = upload.content.removeprefix(_BOM).lstrip()
    if b"\n" not in content:  # old Macs end a line with a carriage return alone
        content = content.replace(b"\r", b"\n")
    name = upload.name.lower()
    if name.endswith(".emlx"):
        yield RawMail(upload.name, _inside_emlx(content))
        return
    before, *mails = _SEPARATOR.split(content)
    # A single mail may quote a separator.
    if before and not (mails and name.endswith("mbox")):
        yield RawMail(upload.name, content)
        return
    if before:  # a mailbox that was cut out of a larger one
        mails.insert(0, before)
    for number, mail in enumerate(mails, 1):
        yield RawMail(f"{upload.name}#{number}", _ESCAPED_FROM.sub(rb"\1", mail) if b">From " in mail else mail)


def _inside_emlx(content: bytes) -> bytes:
    """Return the mail in a file of Apple Mail's own, which has the mail's length before it and its flags after it."""
    first_line, _, rest = content.partition(b"\n")
    length = first_line.strip()
    return rest[: int(length)] if length.isdigit() and len(length) < 20 else content
