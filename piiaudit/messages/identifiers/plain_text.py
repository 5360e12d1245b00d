"""This module gives each space, hyphen and digit one spelling, so that no pattern needs to know the others."""

import unicodedata
from functools import cache

import regex

from piiaudit.corpus.matcher.escapes import DecodedText, decode

_VARIANT = regex.compile(r"(?![\x00-\x7f])[\p{Zs}\p{Pd}\p{Nd}−·・（）＋．／：＠＿Ａ-Ｚａ-ｚ]")
# An equals sign starts no escape in `pin=4471`, but it does in `=C2=A0`.
_PLAIN_EQUALS_SIGN = regex.compile(r"=(?![CE][\dA-F]=|A0|\r?\n)")
# An escaped space does not end a web address.
_PERCENT_SIGN_IN_ADDRESS = regex.compile(r"%(?<=/\S{1,500}?)")
_HIDDEN_EQUALS_SIGN = "\x01"
_HIDDEN_PERCENT_SIGN = "\x02"


def plain_text(text: str) -> DecodedText:
    """Return a text without escapes, and with ASCII spaces, hyphens and digits. It knows where each character stood."""
    protected = _PLAIN_EQUALS_SIGN.sub(_HIDDEN_EQUALS_SIGN, text)
    protected = _PERCENT_SIGN_IN_ADDRESS.sub(_HIDDEN_PERCENT_SIGN, protected)
    # WhatsApp writes a mention as "@" and an invisible mark before the person's whole name, which is no handle.
    protected = protected.replace("@\u2068", " \u2068")
    has_windows_path = ":\\" in text
    decoded = decode(protected, lambda _with_letter, _without_letter: has_windows_path)
    plain = decoded.text.replace(_HIDDEN_EQUALS_SIGN, "=").replace(_HIDDEN_PERCENT_SIGN, "%").replace("\t", " ")
    if not plain.isascii():
        plain = _VARIANT.sub(lambda variant: _plain_character(variant[0]), plain)
    return DecodedText(plain, decoded.starts, decoded.ends)


@cache
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Zs":
        return " "
    if category == "Pd" or character in "−·・":
        return "-"
    return unicodedata.normalize("NFKC", character)
