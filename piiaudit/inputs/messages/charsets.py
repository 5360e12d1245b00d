"""Turns the bodies and headers of mail into text, by the charset that each declares."""

import codecs

from piiaudit.inputs import files
from piiaudit.inputs.nested.parsing import storable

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
# Mail programs declare these by default, whatever they write. Each has the encodings that it may stand for.
_DEFAULT_CHARSETS = {
    "": files.DETECTED,
    "ascii": files.DETECTED,
    "utf-8": files.DETECTED,
    "cp1252": ("cp1252", "utf-8"),
}


class MailDecoder:
    """Decodes the mail of one upload. The encoding that the user has `chosen` replaces any from before Unicode."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = files.find_encoding(b"", "", chosen) if chosen else None
        # The first text that was read in each encoding from before Unicode, by which the user can check it.
        self.legacy_texts: dict[str, str] = {}

    def decode(self, data: bytes, declared: str) -> tuple[str, str]:
        """Return the text and the encoding that it was read in. Raises InputError if the bytes are no text."""
        charset = _codec_name(declared)
        candidates = _DEFAULT_CHARSETS.get(charset)
        encoding = files.find_encoding(data, "The mail", among=candidates) if candidates else charset
        if self._chosen and files.is_legacy(encoding):
            encoding = self._chosen
        text = storable(data.decode(encoding, "replace"))
        if files.is_legacy(encoding) and not text.isascii():
            self.legacy_texts.setdefault(encoding, text)
        return text, encoding


def _codec_name(declared: str) -> str:
    """Return Python's name for a declared charset, or "" if it has none."""
    try:
        name = codecs.lookup(declared).name
    except (LookupError, ValueError):
        return ""
    return "" if name in _NO_CHARSETS else _SUPERSETS.get(name, name)
