"""This module finds words that are joined by dots or underscores: web addresses, file names and account names."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

import regex

from piiaudit.messages.identifiers.shapes import ADDRESS_TAIL
from piiaudit.messages.identifiers.vocabulary import LETTER, LETTER_OR_DIGIT, words

if TYPE_CHECKING:
    from tldextract import TLDExtract

CLUE = r"[^\s.]\.\pL|_[^\s_]|[^\s]\\[^\s]"

_PART = rf"{LETTER_OR_DIGIT}++"
_JOINED = regex.compile(rf"(?<!{LETTER_OR_DIGIT}){_PART}(?:(?:[.\\-]|_++){_PART})++")
_JOINT = regex.compile(rf"\.{LETTER}|[_\\]")
_PATH = regex.compile(rf"(?::\d{{2,5}})?[/?#](?=\w){ADDRESS_TAIL}")
_ABBREVIATION = regex.compile(r"[\d.-]*(?:\p{L}|\p{Lu}\p{L})(?:\.(?:\p{L}|\p{Lu}\p{L}))+(?:-\p{L}+)*|(?i:ph\.d|p\.ex)")
# A space was left out, as in "late.Please" or "Dr.Okafor". A name there is found as a word.
_MISSING_SPACE = regex.compile(r"[^._\\]+(?:\.(?:\p{Lu}[\p{Ll}\p{M}]*)(?:-\p{L}+)*)+")
_AFTER_KEY = regex.compile(r""" ?=|["'] ?:""")


def joined_identifiers(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each group of joined words that is not shown to be ordinary."""
    position = 0
    while joined := _JOINED.search(text, position):
        start, position = joined.span()
        if not _JOINT.search(joined[0]):
            continue
        path = _PATH.match(text, position)
        ending = joined[0].rpartition(".")[2]
        if ending.lower() in words("file_extension") and not path:
            yield start, position, "file"
        elif _is_host(joined[0], has_path=path is not None):
            position = path.end() if path else position
            yield start, position, "url"
        elif not _is_ordinary(joined):
            yield start, position, "handle"


def _is_host(name: str, *, has_path: bool) -> bool:
    """Say whether a name ends as a site's does. Many endings are words too, so "late.It" needs a path to count."""
    might_be_prose = _ABBREVIATION.fullmatch(name) or _MISSING_SPACE.fullmatch(name)
    if might_be_prose and not has_path and not name.lower().endswith((".com", ".org", ".net")):
        return False
    return "." in name and bool(_public_suffixes()(name).suffix)


def _is_ordinary(joined: regex.Match[str]) -> bool:
    """Say whether joined words are a field's name before its value, an abbreviation, or prose that lacks a space."""
    is_field_name = "." not in joined[0] and not regex.search(r"\d", joined[0])
    if is_field_name and _AFTER_KEY.match(joined.string, joined.end()):
        return True
    return bool(_ABBREVIATION.fullmatch(joined[0]) or _MISSING_SPACE.fullmatch(joined[0]))


@cache
def _public_suffixes() -> "TLDExtract":
    """Return a reader of the Public Suffix List that comes with tldextract. It downloads and writes nothing."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=())
