"""Reads a mail's subject, thread and people from its headers."""

import email.utils
import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from typing import Any, NamedTuple

from piiaudit.inputs.messages.charsets import MailDecoder

# Only these are given to `decode_header`, which garbles any letters beyond ASCII that stand beside them.
_ENCODED_WORDS = re.compile(r"=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s*=\?[^?\s]+\?[bq]\?[^?]*\?=)*", re.IGNORECASE)
_UP_TO_SEMICOLON = re.compile(r'(?:"[^"]*"|[^;])+')
# Mailman's archives write "ada at example.org (Ada Okafor)", with the word for "at" in the list's language.
_OBSCURED_SENDER = re.compile(r"([\w.+'=-]+)( \w{1,3} )([\w-]+(?:\.[\w-]+)+)(?= \(|$)")
# Newer Pythons return nothing for a list that breaks the standard, as many real ones do.
_LENIENT: dict[str, Any] = {"strict": False} if getattr(email.utils, "supports_strict_parsing", False) else {}
# Thunderbird leaves a deleted mail in its mailbox, with one of these bits set, until the folder is compacted.
_DELETED_BITS = {"X-Mozilla-Status": 0x0008, "X-Mozilla-Status2": 0x00200000}
_HEXADECIMAL = re.compile("[0-9a-fA-F]+")


class Correspondent(NamedTuple):
    """Somebody in a header. Either part may be empty."""

    name: str
    address: str


def is_deleted(mail: Message) -> bool:
    """Say whether a mail is marked as deleted."""
    flags = ((mail.get(header, "").strip(), bit) for header, bit in _DELETED_BITS.items())
    return any(_HEXADECIMAL.fullmatch(value) and int(value, 16) & bit for value, bit in flags)


class MailHeaders:
    """The decoded headers of one mail. Raw bytes in them are likely in the `encoding` of its body."""

    def __init__(self, mail: Message, decoder: MailDecoder, encoding: str) -> None:
        self._raw: dict[str, list[str]] = {}
        for name, value in mail.raw_items():
            self._raw.setdefault(name.lower(), []).append(value)
        self._decoder = decoder
        self._encoding = encoding

    def subject(self) -> str:
        """Return the subject, on one line."""
        return " ".join(self._without_encoded_words(" ".join(self._values("Subject")[:1])).split())

    def thread(self) -> str:
        """Return the id of the first mail in the thread, or "" if there is none."""
        ids = " ".join(self._values("References", "In-Reply-To", "Message-ID")).split()
        return ids[0] if ids else ""

    def people(self, *headers: str) -> list[Correspondent]:
        """Return the people in these headers."""
        # Outlook parts people with semicolons, and leaves "Okafor, Ada" without quotation marks.
        entries = [entry.strip() for value in self._values(*headers) for entry in _UP_TO_SEMICOLON.findall(value)]
        people = [person for entry in entries for person in _people_in(entry)]
        return [Correspondent(*map(self._without_encoded_words, person)) for person in people]

    def with_plain_addresses(self, text: str) -> str:
        """Restore the addresses in a text, if Mailman has obscured those of this mail."""
        sender = _OBSCURED_SENDER.match(" ".join(self._values("From")))
        if sender is None:
            return text

        def restored(found: re.Match[str]) -> str:
            # "Look at example.org" is no address.
            is_address = found["opening"] or not found["user"].isalpha() or found["user"] == sender[1]
            return found[0].replace(sender[2], "@") if is_address else found[0]

        return re.sub(rf"(?P<opening><|mailto:)?(?<![\w.+-])(?P<user>[\w.+-]+){sender[2]}[\w-]+\.\w", restored, text)

    def _values(self, *headers: str) -> list[str]:
        """Return the headers' values as text, each on one line."""
        values = [value for header in headers for value in self._raw.get(header.lower(), ())]
        return [" ".join(self._without_raw_bytes(value).split()) for value in values]

    def _without_raw_bytes(self, value: str) -> str:
        if value.isascii() and "\x1b" not in value:  # an escape starts Japanese text
            return value
        return self._decoder.decode(value.encode("ascii", "surrogateescape"), self._encoding)[0]

    def _without_encoded_words(self, text: str) -> str:
        return _ENCODED_WORDS.sub(self._decoded_words, text) if "=?" in text else text

    def _decoded_words(self, words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        # A charset may be followed by a language, as in utf-8*de.
        return "".join(self._decoder.decode(data, (charset or "").partition("*")[0])[0] for data, charset in pieces)


def _people_in(entry: str) -> list[Correspondent]:
    """Parse a list of people that has no semicolon."""
    if "@" not in entry and _OBSCURED_SENDER.match(entry):
        entry = _OBSCURED_SENDER.sub(r"\1@\3", entry, count=1)
    if "@" not in entry and "<" not in entry and "(" not in entry:
        # A name alone, or an empty group such as "undisclosed-recipients:".
        name = entry.strip('" ,')
        return [Correspondent(name, "")] if name and not name.endswith(":") else []
    people = []
    surname = ""
    for name, address in email.utils.getaddresses([entry], **_LENIENT):
        if not name and "@" not in address:
            surname = address
        else:
            people.append(Correspondent(f"{surname}, {name}" if surname and name else name, address))
            surname = ""
    return people
