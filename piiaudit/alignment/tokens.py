"""Cut an original and a redacted text into comparable tokens."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Chinese and Japanese have no spaces, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c).startswith("M"))
_LETTER = rf"[^\W_{_UNSPACED}]"
WORD = re.compile(rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*|[{_UNSPACED}]")
_TOKEN = re.compile(rf"{WORD.pattern}|\S")

_LABEL = "PERSON|PERSONAL|PER|NAME|NAMES|REDACTED|MASKED|REMOVED|HIDDEN|ANONYMI[SZ]ED|PII|ENTITY|LOCATION|LOC|ORG|NRP"
_ANY_LABEL = rf"(?i:(?:(?:first|last|full|given|family|sur)[_ ]?)?(?:{_LABEL})(?:[_ ]name)?)"
_NUMBER = r"(?:[-_ :#]?\d+)?"
_KNOWN_TAG = re.compile(rf"[<\[{{(]{{1,2}}/?{_ANY_LABEL}{_NUMBER}[>\]}})]{{1,2}}")
# Known labels in any case, and other labels in capitals, between brackets; or a known label in capitals alone.
TAG = re.compile(
    "|".join(
        [
            *(
                rf"{left}/?(?:{_ANY_LABEL}|[A-Z][A-Z_]{{1,40}}){_NUMBER}{right}"
                for left, right in [(r"\{\{", r"\}\}"), (r"\{", r"\}"), (r"\[", r"\]"), ("<", ">")]
            ),
            rf"(?<![A-Za-z])(?:{_LABEL})(?:_[A-Z0-9]+)*(?![A-Za-z])",
        ]
    )
)
_TAG_OR_TOKEN = re.compile(rf"(?P<tag>{TAG.pattern})|{_TOKEN.pattern}")
TAG_KEY = ""

_PLAIN = str.maketrans("‘’‚`´“”„‐‑–—øłđðı", "'''''\"\"\"----olddi", "ʻʼ" + "".join(map(chr, range(0x300, 0x370))))


class Token(NamedTuple):
    start: int
    end: int
    text: str
    # What is compared: a name that lost only its capitals or accents is still there.
    key: str

    @property
    def is_word(self) -> bool:
        return self.key[:1].isalnum()


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    return unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN) or word


def original_tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    found = _TOKEN.finditer(text, start, len(text) if end is None else end)
    return [Token(match.start(), match.end(), match[0], fold(match[0])) for match in found]


def redacted_tokens(redacted: str, text: str) -> list[Token]:
    """A tag is one token that matches nothing, so that `[NAME]` is not taken for the word "name"."""
    tokens = []
    for match in _TAG_OR_TOKEN.finditer(redacted):
        if not match.lastgroup:
            tokens.append(Token(match.start(), match.end(), match[0], fold(match[0])))
        elif is_tag(match[0], text):
            tokens.append(Token(match.start(), match.end(), match[0], TAG_KEY))
        else:
            tokens += original_tokens(redacted, *match.span())
    return tokens


def is_tag(candidate: str, text: str) -> bool:
    """Not so for what stood in the text already, nor for `[DAVE]`, which only puts brackets round a word of it."""
    if candidate in text:
        return False
    if candidate[0].isalpha() or _KNOWN_TAG.fullmatch(candidate):
        return True
    inner = candidate.strip("<>[]{}/")
    return inner not in text.upper() or not re.search(rf"\b{inner}\b", text, re.IGNORECASE)
