"""Weighs the charset that a mail declares against its bytes, since mail programs often declare a wrong one."""

import codecs
import re

from piiaudit.errors import InputError
from piiaudit.inputs import files

# Mail programs declare the first, and write the second.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}
# Python has codecs by these names, but no text is written in them.
_NO_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape")
_DAMAGE = re.compile("[\x80-\x9f\ufffd]")
# Cyrillic, Greek, Hebrew and Arabic look like this when they are read as Western European.
_ACCENTS_ONLY = re.compile("[À-ÿ]{5}")
# A Chinese or Korean name can be valid UTF-8 by chance. A longer text cannot.
_LONGEST_CHANCE_UTF8 = 8


class UndecodableError(ValueError):
    """Bytes that should be text are in no known encoding."""


class MailDecoder:
    """Turns the bodies and headers of mail into text, and notes where it had to guess the encoding.

    Text in UTF-8 is read so, whatever is declared. Other text is read in the encoding that the user has `chosen`, or
    else in the declared one. Where those do not fit the bytes, the encoding is found as for any other file.
    """

    def __init__(self, chosen: str | None) -> None:
        self._chosen = files.find_encoding(b"", "", chosen) if chosen else ""
        # The first text that was read in each guessed encoding.
        self.guesses: dict[str, str] = {}
        # The first encoding from before Unicode that any text was read in, or "".
        self.legacy_encoding = ""

    def decode(self, data: bytes, declared: str) -> tuple[str, str]:
        """Return the text and the encoding that it was read in. `declared` may be empty."""
        text, encoding = self._decode(data, declared)
        if not self.legacy_encoding and not data.isascii() and files.is_legacy(encoding):
            self.legacy_encoding = encoding
        return text, encoding

    def _decode(self, data: bytes, declared: str) -> tuple[str, str]:
        for encoding in self._candidates(data, declared):
            text = _decoded_if_fitting(data, encoding)
            if text is not None and (encoding == self._chosen or not _is_another_script(text, encoding)):
                return text, encoding
        try:
            encoding = files.find_encoding(data, "")
        except InputError:
            raise UndecodableError from None
        text = data.decode(encoding, "replace")
        if files.is_legacy(encoding):
            self.guesses.setdefault(encoding, text)
        return text, encoding

    def _candidates(self, data: bytes, declared: str) -> list[str]:
        """List the encodings to try, the likeliest first."""
        codec = _codec_name(declared)
        as_declared = [codec, _SUPERSETS.get(codec, "")]
        if data.isascii():
            # ISO-2022, UTF-7 and UTF-16 write other letters with these bytes. Japanese mail often fails to say so.
            if b"\x1b$B" in data:
                as_declared.insert(0, "iso2022_jp_ext")
            candidates = [*as_declared, "ascii"]
        elif len(data) <= _LONGEST_CHANCE_UTF8 and codec.startswith(("gb", "big5", "euc", "cp949")):
            candidates = [self._chosen, *as_declared, "utf-8"]
        else:
            candidates = ["utf-8", self._chosen, *as_declared]
        return [encoding for encoding in candidates if encoding]


def _codec_name(declared: str) -> str:
    """Return Python's name for a declared charset, or "" if it has none."""
    try:
        name = codecs.lookup(declared).name
    except (LookupError, ValueError):
        return ""
    return "" if name in _NO_CHARSETS else name


def _decoded_if_fitting(data: bytes, encoding: str) -> str | None:
    """Decode the bytes, or return None if they are not in this encoding."""
    try:
        text = data.decode(encoding, "replace")
    except (LookupError, ValueError):  # a codec that is not for text, such as base64
        return None
    if encoding.startswith(("utf-16", "utf-32")) and data.isascii() and b"\0" not in data and b" " in data:
        return None  # plain ASCII, which would turn into Chinese characters
    if encoding == "utf-7":  # it can spell half a surrogate pair, which no table can hold
        return text.encode(errors="replace").decode()
    damaged = 0 if text.isascii() else len(_DAMAGE.findall(text))
    if not damaged:
        return text
    if encoding == "utf-8" and text.encode() == data:  # the damage was there before the text was sent
        return text
    # A line that was cut in the middle of a character must not garble all the others.
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    has_wide_characters = len(text) < len(data)
    return text if has_wide_characters and 4 * damaged <= beyond_ascii else None


def _is_another_script(text: str, encoding: str) -> bool:
    """Recognise text that is not Western European, which is what programs declare when they know no better."""
    return encoding in ("iso8859-1", "iso8859-15", "cp1252") and _ACCENTS_ONLY.search(text) is not None
