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
TOKEN = re.compile(rf"{WORD.pattern}|\S")

_BARE = "PERSON|PERSONAL|PER|NAME|NAMES|REDACTED|MASKED|REMOVED|HIDDEN|ANONYMI[SZ]ED|PII|ENTITY|LOCATION|LOC|ORG|NRP"
# A placeholder's own words. Those that are names too, such as Given, Street and Pan, need their usual partner.
_OWN = (
    f"{_BARE}|(?:FIRST|MIDDLE|LAST|FULL|GIVEN|FAMILY|SUR)[_ ]?NAME|CUSTOMER|PATIENT|USER|PRIVATE|ORGANI[SZ]ATION|GPE|"
    "DATE|TIME|EMAIL|PHONE|NUMBER|URL|ID|(?:(?:STREET|IP|MAC)[_ ])?ADDRESS|CREDIT[_ ]CARD|IBAN_CODE|"
    "(?:US|UK|IN)_(?:SSN|ITIN|BANK|DRIVER_LICENSE|PASSPORT|NHS|NINO|PAN|AADHAAR)"
)
_LABEL = rf"(?i:(?:{_OWN})(?:[-_ ](?:{_OWN}))*)"
_NUMBER = r"(?:[-_ :#]?\d{1,3})?"
_LETTERED = r"(?:Person|Name|Customer|Patient|User)[_ ](?:[A-Z]|\d{1,2})\b"
_KNOWN_TAG = re.compile(rf"[<\[{{(]*/?{_LABEL}{_NUMBER}[>\]}})]*|{_LETTERED}")
# Known labels in any case, and other labels in capitals, between brackets; or a known label that stands alone.
_FORMS = [
    *(
        rf"{left}/?(?:{_LABEL}|[A-Z][A-Z_]{{1,40}}){_NUMBER}{right}"
        for left, right in [(r"\{\{", r"\}\}"), (r"\{", r"\}"), (r"\[", r"\]"), ("<", ">")]
    ),
    rf"\({_LABEL}\)",
    rf"(?<![A-Za-z])(?:(?:{_BARE})(?:_[A-Z0-9]+)*(?![A-Za-z])|{_LETTERED})",
]
TAG = re.compile(rf"(?=[<\[{{(A-Z])(?:{'|'.join(_FORMS)})")
_TAG_OR_TOKEN = re.compile(rf"(?P<tag>{TAG.pattern})|{TOKEN.pattern}")
TAG_KEY = ""
NOTICE = re.compile("ERROR|TRUNCAT|BLOCKED|FILTERED|REFUS|FAIL|TIMEOUT|CONTINU")
SEAM = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d)")
_CODE = "[A-Za-z0-9+/_=-]"
# A hash or a cipher keeps changing case, or from letters to digits. It holds short names and words by chance.
RANDOM = re.compile(rf"(?<!{_CODE})((?>{_CODE}*?(?:[a-z][A-Z]|[A-Za-z](?=\d)|\d(?=[A-Za-z]))){{4}}{_CODE}*)")
MASK = re.compile(r"[*#█■•●]+|[Xx]{2,}")

# The last eight are Cyrillic and Greek letters that look Latin.
_PLAIN = str.maketrans(
    "‘’‚`´“”„‐‑–—øłđðıаеорсхіο", "'''''\"\"\"----olddiaeopcxio", "ʻʼ" + "".join(map(chr, range(0x300, 0x370)))
)


class Token(NamedTuple):
    start: int
    end: int
    text: str
    # What is compared: a name that lost only its capitals or accents is still there.
    key: str

    @property
    def is_word(self) -> bool:
        return self.key[:1].isalnum()

    @property
    def is_tag(self) -> bool:
        return self.key == TAG_KEY

    @property
    def is_mark(self) -> bool:
        """A placeholder or a mask, which shows that something was taken out on purpose."""
        return not NOTICE.search(self.text) if self.is_tag else bool(MASK.fullmatch(self.text))

    @property
    def is_plain(self) -> bool:
        """An ordinary word: with no capital and no digit, it is unlikely to be personal data or to stand for some."""
        return self.key.isalpha() and not self.text[0].isupper() and self.key != "s"


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    return unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN) or word


def original_tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    found = TOKEN.finditer(text, start, len(text) if end is None else end)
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


@lru_cache(maxsize=2**12)
def is_known(tag: str) -> bool:
    """Whether a tag is all a placeholder's own words, and so can hold no name."""
    return bool(_KNOWN_TAG.fullmatch(tag))


def is_tag(candidate: str, text: str) -> bool:
    """Not so for what stood in the text already, nor for `[DAVE]`, which only puts brackets round a word of it."""
    if candidate in text:
        return False
    if candidate[0].isalpha() or is_known(candidate):
        return True
    inner = candidate.strip("<>[]{}/")
    return inner not in text.upper() or not re.search(rf"\b{inner}\b", text, re.IGNORECASE)
