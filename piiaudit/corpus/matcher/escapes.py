"""Undoes HTML, JSON, URL and quoted-printable escapes in one pass, and remembers where each character stood."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

_HEX = "[0-9A-F]"


def _escaped_character(mark: str) -> str:
    """Write the pattern of one character as escaped bytes: UTF-8 if they fit, and else a single byte."""
    more = f"(?:{mark}[89AB]{_HEX})"
    return f"{mark}(?:[CD]{_HEX}{more}|E{_HEX}{more}{{2}}|F[0-4]{more}{{3}}|{_HEX}{_HEX})"


_SOFT_BREAK = r"=\r?\n"
_INVISIBLE = "\x00\u00ad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
# The bytes 80 to BF, as Windows-1252 or Latin-1 shows them.
_SECOND_BYTES = "\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore")
_KINDS = {
    "entity": r"&(?:amp;)*(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});",
    "unicode": rf"(?i:\\{{1,4}}uD[89AB]{_HEX}{{2}}\\{{1,4}}uD[C-F]{_HEX}{{2}}|\\{{1,4}}u{_HEX}{{4}})",
    "control": r"""\\{1,4}[nrt"'/]""",
    "percent": f"(?i:{_escaped_character('%(?:25)?')})",
    "nothing": f"{_SOFT_BREAK}|[{_INVISIBLE}]",
    "quoted": _escaped_character(f"(?:{_SOFT_BREAK})?="),
    "mojibake": f"[ÃÄÅ][{_SECOND_BYTES}]",
}
_ESCAPE = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_OPENING = re.compile(rf"[&\\%=ÃÄÅ{_INVISIBLE}]")
_LETTERS = re.compile(r"[^\W\d_]*")
# A number or a code after a key is no escape: pin=2019, age=42, ref=AB12.
_VALUE = re.compile(r"=(?:[0-9A-F]{2}[A-Z]*[0-9]|3[0-9]|[46][1-9A-F]|[57][0-9A])")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
# Outside a word these are likelier a name after a Windows path or a key: \nancy, user=EDWARD.
_MAY_SWALLOW_LETTERS = ("control", "quoted")


class DecodedText(NamedTuple):
    """A text without its escapes. Each character has its range in the original, unless nothing changed."""

    text: str
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()

    def original_range(self, start: int, end: int) -> tuple[int, int]:
        """Map a range back to the one range of the original that covers it."""
        return (self.starts[start], self.ends[end - 1]) if self.starts else (start, end)

    def decoded_range(self, start: int, end: int) -> tuple[int, int]:
        """Map a range of the original to the characters that it touches."""
        return (bisect_right(self.ends, start), bisect_left(self.starts, end)) if self.starts else (start, end)

    def original_ranges(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Map a range back to the original. It falls into pieces where a soft line break was taken out."""
        if not self.starts:
            yield start, end
            return
        first = start
        for place in range(start + 1, end + 1):
            if place == end or self.starts[place] > self.ends[place - 1]:
                yield self.starts[first], self.ends[place - 1]
                first = place


def decode(text: str, is_rather_a_name: Callable[[str, str], bool]) -> DecodedText:
    r"""Undo the escapes in a text.

    `is_rather_a_name("nancy", "ancy")` settles whether `\nancy` is a backslash and a name, or a line break and a word.
    """
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for escape in _escapes(text):
        start, end = escape.span()
        if escape.lastgroup in _MAY_SWALLOW_LETTERS and _swallows_a_name(escape, is_rather_a_name):
            continue
        if escape.lastgroup == "quoted" and _VALUE.match(text, start):
            continue
        plain = _unescaped(escape)
        if plain == escape[0]:
            continue
        pieces += [text[done:start], plain]
        starts += [*range(done, start), *[start] * len(plain)]
        ends += [*range(done + 1, start + 1), *[end] * len(plain)]
        done = end
    if not pieces:
        return DecodedText(text)
    starts += range(done, len(text))
    ends += range(done + 1, len(text) + 1)
    return DecodedText("".join(pieces) + text[done:], starts, ends)


def _escapes(text: str) -> Iterator[re.Match[str]]:
    """Yield the escapes. Looking for their first characters is many times quicker than trying every place."""
    done = 0
    for opening in _OPENING.finditer(text):
        escape = _ESCAPE.match(text, opening.start()) if opening.start() >= done else None
        if escape:
            done = escape.end()
            yield escape


def _swallows_a_name(escape: re.Match[str], is_rather_a_name: Callable[[str, str], bool]) -> bool:
    swallowed = escape[0].lstrip("\\=")
    rest = _LETTERS.match(escape.string, escape.end())
    return rest is not None and swallowed.isalpha() and is_rather_a_name(swallowed + rest[0], rest[0])


def _unescaped(escape: re.Match[str]) -> str:
    written = escape[0]
    match escape.lastgroup:
        case "entity":
            plain = html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", written))
        case "unicode":
            plain = bytes.fromhex(re.sub(r"[\\uU]", "", written)).decode("utf-16-be", "replace")
        case "control":
            plain = _CONTROLS.get(written[-1], written[-1])
        case "percent" | "quoted":
            plain = _from_bytes(bytes.fromhex(re.sub(r"%25(?=\w\w)|[%=\s]", "", written)))
        case "mojibake":
            plain = _from_bytes(b"".join(map(_as_byte, written)))
        case _:
            plain = ""
    return re.sub(f"[{_INVISIBLE}]", "", plain)


def _as_byte(character: str) -> bytes:
    return character.encode("latin-1" if character <= "\xff" else "cp1252")


def _from_bytes(encoded: bytes) -> str:
    try:
        return encoded.decode("utf-8")
    except UnicodeDecodeError:
        return encoded.decode("cp1252", "replace")
