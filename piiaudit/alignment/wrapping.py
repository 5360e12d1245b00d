"""Take off what a reply's format adds to the sentence: escapes, and a preamble, JSON or a note round it."""

import html
import json
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from piiaudit.alignment.pairs import common_length
from piiaudit.alignment.tokens import WORD

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ESCAPE = re.compile(r"&(?:amp;)*#?\w+;|(?:%[0-9A-Fa-f]{2})+|(?:\\u[0-9A-Fa-f]{4})+|\\x[0-9a-f]{2}|\\[^\w\s]|\\[_nrt]")
# UTF-8 that was read as Latin-1 or Windows-1252.
_WINDOWS = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}
_MISREAD = re.compile(f"(?:[Â-ô][\x80-\xbf{''.join(map(chr, _WINDOWS))}]+)+")
_OPENS = re.compile(r'\n|:\s+["“]?|:"')
_CLOSES = re.compile(r'\n|["”]\s*(?:[,}\]]|$)')
# Each cut costs a comparison with the whole text.
_MOST_CUTS = 40


def unescaped(reply: str, text: str) -> str:
    """The reply as a reader would see it. An escape that the text has too is part of the text."""
    for pattern, decode in ((_ESCAPE, _decoded), (_MISREAD, _reread), (_INVISIBLE, lambda _: "")):
        reply = pattern.sub(partial(_unless_in, text, decode), reply)
    return unicodedata.normalize("NFC", reply) if unicodedata.is_normalized("NFC", text) else reply


def _unless_in(text: str, decode: Callable[[str], str], found: re.Match[str]) -> str:
    return found[0] if found[0] in text else decode(found[0])


def _decoded(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(re.sub("(amp;)+(?=.)", "", escape))
    if escape[0] == "%":
        return unquote(escape)
    if escape[1:2] in ("u", "x", "n", "r", "t"):
        return str(json.loads('"' + escape.replace("\\x", "\\u00") + '"'))
    return escape[1:]


def _reread(run: str) -> str:
    try:
        return run.translate(_WINDOWS).encode("latin-1").decode()
    except UnicodeError:
        return run


def body(reply: str, text: str) -> str:
    """The reply, less the lines and fields at its ends that bring it no closer to the text."""
    # As many breaks as the text has are its own: beyond one may stand nothing but a placeholder.
    opens = [cut.end() for cut in _OPENS.finditer(reply)][: -len(_OPENS.findall(text)) or None]
    closes = [cut.start() for cut in _CLOSES.finditer(reply)][len(_CLOSES.findall(text)) :]
    if not opens and not closes:
        return reply
    original = WORD.findall(text)

    def shared(start: int, end: int) -> int:
        return common_length(original, WORD.findall(reply, start, end))

    start, end = 0, len(reply)
    if not (whole := shared(start, end)):
        return reply
    for cut in opens[:_MOST_CUTS]:
        if shared(cut, end) < whole:
            break
        start = cut
    for cut in closes[::-1][:_MOST_CUTS]:
        if shared(start, cut) < whole:
            break
        end = cut
    return reply[start:end]
