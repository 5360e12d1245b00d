"""Takes off what a reply's format adds to the sentence: escapes, and a preamble, JSON or a note round it."""

import html
import json
import re
import unicodedata
from collections.abc import Callable
from urllib.parse import unquote

from piiaudit.alignment.pairs import common_length
from piiaudit.alignment.tokens import WORD

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_ESCAPE = re.compile(r"&(?:amp;)*#?\w+;|(?:%[0-9A-Fa-f]{2})+|(?:\\u[0-9A-Fa-f]{4})+|\\x[0-9a-f]{2}|\\[^\w\s]|\\[_nrt]")
# The byte behind each character where Windows-1252 differs from Latin-1.
_WINDOWS_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}
_WINDOWS_CHARACTERS = "".join(map(chr, _WINDOWS_BYTES))
# UTF-8 that was read as Latin-1 or Windows-1252.
_MOJIBAKE = re.compile(f"(?:[Â-ô][\x80-\xbf{_WINDOWS_CHARACTERS}]+)+")
# Where a preamble or a JSON key may end, and where a note or the next JSON field may begin.
_OPENING_BREAK = re.compile(r'\n|:\s+["“]?|:"')
_CLOSING_BREAK = re.compile(r'\n|["”]\s*(?:[,}\]]|$)')
# Each cut costs a comparison with the whole text.
_MOST_CUTS = 40


def unescape(reply: str, text: str) -> str:
    """Return the reply as a reader would see it. An escape that the text has too is part of the text."""
    reply = _replace_unless_in_text(_ESCAPE, _decode_escape, reply, text)
    if reply.isascii():
        return reply
    reply = _replace_unless_in_text(_MOJIBAKE, _repair_mojibake, reply, text)
    reply = _replace_unless_in_text(_INVISIBLE, lambda _: "", reply, text)
    if unicodedata.is_normalized("NFC", text):
        return unicodedata.normalize("NFC", reply)
    return reply


def _replace_unless_in_text(pattern: re.Pattern[str], decode: Callable[[str], str], reply: str, text: str) -> str:
    def replacement(match: re.Match[str]) -> str:
        return match[0] if match[0] in text else decode(match[0])

    return pattern.sub(replacement, reply)


def _decode_escape(escape: str) -> str:
    """Decode an HTML entity, a URL escape, or a backslash escape of JSON, Python or Markdown."""
    if escape.startswith("&"):
        return html.unescape(re.sub("(amp;)+(?=.)", "", escape))
    if escape.startswith("%"):
        return unquote(escape)
    if escape.startswith(("\\u", "\\x", "\\n", "\\r", "\\t")):
        json_escape = escape.replace("\\x", "\\u00")
        return str(json.loads(f'"{json_escape}"'))
    return escape.removeprefix("\\")


def _repair_mojibake(garbled: str) -> str:
    try:
        return garbled.translate(_WINDOWS_BYTES).encode("latin-1").decode()
    except UnicodeError:
        return garbled


def unwrap(reply: str, text: str) -> str:
    """Return the reply less the lines and fields at its ends that bring it no closer to the text."""
    starts, ends = _possible_cuts(reply, text)
    if not starts and not ends:
        return reply
    text_words = WORD.findall(text)

    def shared_words(start: int, end: int) -> int:
        return common_length(text_words, WORD.findall(reply, start, end))

    start = 0
    end = len(reply)
    shared_by_whole_reply = shared_words(start, end)
    if not shared_by_whole_reply:
        return reply
    for later_start in starts:
        if shared_words(later_start, end) < shared_by_whole_reply:
            break
        start = later_start
    for earlier_end in ends:
        if shared_words(start, earlier_end) < shared_by_whole_reply:
            break
        end = earlier_end
    return reply[start:end]


def _possible_cuts(reply: str, text: str) -> tuple[list[int], list[int]]:
    """Return where in the reply the sentence may start, and where it may end, each from the outside inwards."""
    starts = [match.end() for match in _OPENING_BREAK.finditer(reply)]
    ends = [match.start() for match in _CLOSING_BREAK.finditer(reply)]
    # As many breaks as the text has are its own: beyond one may stand nothing but a placeholder.
    openings_in_text = len(_OPENING_BREAK.findall(text))
    closings_in_text = len(_CLOSING_BREAK.findall(text))
    if openings_in_text:
        starts = starts[:-openings_in_text]
    ends = ends[closings_in_text:]
    ends.reverse()
    return starts[:_MOST_CUTS], ends[:_MOST_CUTS]
