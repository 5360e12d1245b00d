"""Cuts an original and a redacted text into comparable tokens."""

import re
import unicodedata
from functools import cache, lru_cache, partial
from typing import NamedTuple

from piiaudit.alignment.char_ranges import Range

FULL_STOPS = ".?!。"

# Chinese and Japanese have no spaces, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_ACCENTS = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code)).startswith("M"))
_LETTER = rf"[^\W_{_UNSPACED}]"
WORD = re.compile(rf"{_LETTER}+(?:[{_ACCENTS}]+{_LETTER}*)*|[{_UNSPACED}]")
_TOKEN = re.compile(rf"{WORD.pattern}|\S")

# These are tags even without brackets.
_BARE_LABEL = (
    "PERSON|PERSONAL|PER|NAME|NAMES|REDACTED|MASKED|REMOVED|HIDDEN|ANONYMI[SZ]ED|PII|ENTITY|LOCATION|LOC|ORG|NRP"
)
# A placeholder's own words. Those that are names too, such as Given, Street and Pan, need their usual partner.
_LABEL_WORD = (
    f"{_BARE_LABEL}|(?:FIRST|MIDDLE|LAST|FULL|GIVEN|FAMILY|SUR)[_ ]?NAME|CUSTOMER|PATIENT|USER|PRIVATE|"
    "ORGANI[SZ]ATION|GPE|DATE|TIME|EMAIL|PHONE|NUMBER|URL|ID|(?:(?:STREET|IP|MAC)[_ ])?ADDRESS|CREDIT[_ ]CARD|"
    "IBAN_CODE|(?:US|UK|IN)_(?:SSN|ITIN|BANK|DRIVER_LICENSE|PASSPORT|NHS|NINO|PAN|AADHAAR)"
)
_LABEL = rf"(?i:(?:{_LABEL_WORD})(?:[-_ ](?:{_LABEL_WORD}))*)"
_TAG_NUMBER = r"(?:[-_ :#]?\d{1,3})?"
_NUMBERED_PERSON = r"(?:Person|Name|Customer|Patient|User)[_ ](?:[A-Z]|\d{1,2})\b"
_KNOWN_TAG = re.compile(rf"[<\[{{(]*/?{_LABEL}{_TAG_NUMBER}[>\]}})]*|{_NUMBERED_PERSON}")
# Known labels in any case, and other labels in capitals, between brackets; or a known label that stands alone.
_TAG_CONTENT = rf"/?(?:{_LABEL}|[A-Z][A-Z_]{{1,40}}){_TAG_NUMBER}"
_TAG_FORMS = [
    r"\{\{" + _TAG_CONTENT + r"\}\}",
    r"\{" + _TAG_CONTENT + r"\}",
    r"\[" + _TAG_CONTENT + r"\]",
    "<" + _TAG_CONTENT + ">",
    rf"\({_LABEL}\)",
    rf"(?<![A-Za-z])(?:(?:{_BARE_LABEL})(?:_[A-Z0-9]+)*(?![A-Za-z])|{_NUMBERED_PERSON})",
]
TAG = re.compile(rf"(?=[<\[{{(A-Z])(?:{'|'.join(_TAG_FORMS)})")
_TAG_OR_TOKEN = re.compile(rf"(?P<tag>{TAG.pattern})|{_TOKEN.pattern}")
# No token of the original has this key.
_TAG_KEY = ""
# A tag with one of these in it is a message from the masker, such as `[TRUNCATED]`.
NOTICE = re.compile("ERROR|TRUNCAT|BLOCKED|FILTERED|REFUS|FAIL|TIMEOUT|CONTINU")
CASE_OR_DIGIT_BOUNDARY = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[A-Za-z])|(?<=[A-Za-z])(?=\d)"
)
_CODE = "[A-Za-z0-9+/_=-]"
# A hash or a cipher keeps changing case, or from letters to digits. It holds short names and words by chance.
RANDOM_CODE = re.compile(rf"(?<!{_CODE})((?>{_CODE}*?(?:[a-z][A-Z]|[A-Za-z](?=\d)|\d(?=[A-Za-z]))){{4}}{_CODE}*)")
MASK = re.compile(r"[*#█■•●]+|[Xx]{2,}")

# Curly quotes, dashes and special letters become plain ones, and accents go.
# The last eight are Cyrillic and Greek letters that look Latin.
_PLAIN_CHARACTERS = str.maketrans(
    "‘’‚`´“”„‐‑–—øłđðıаеорсхіο", "'''''\"\"\"----olddiaeopcxio", "ʻʼ" + "".join(map(chr, range(0x300, 0x370)))
)


class Token(NamedTuple):
    """A token is a word, a tag or any other single character but a space, with its place in its text."""

    start: int
    end: int
    text: str
    # What is compared: a name that lost only its capitals or accents is still there.
    key: str

    @property
    def span(self) -> Range:
        return self.start, self.end

    @property
    def is_word(self) -> bool:
        return self.key[:1].isalnum()

    @property
    def is_tag(self) -> bool:
        return self.key == _TAG_KEY

    @property
    def is_mark(self) -> bool:
        """Tell whether this is a placeholder or a mask, which shows that something was taken out on purpose."""
        if self.is_tag:
            return NOTICE.search(self.text) is None
        return MASK.fullmatch(self.text) is not None

    @property
    def is_plain(self) -> bool:
        """Tell whether this is an ordinary word. With no capital or digit, it is seldom personal data or a stand-in."""
        return self.key.isalpha() and not self.text[0].isupper() and self.key != "s"


@lru_cache(maxsize=2**16)
def fold(word: str) -> str:
    """Return the form in which a word is compared: without its capitals, accents and look-alike letters."""
    folded = unicodedata.normalize("NFKD", word).casefold().translate(_PLAIN_CHARACTERS)
    return folded or word


def original_tokens(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Cut a text, or a part of it, into words and single characters, taking nothing for a tag."""
    if end is None:
        end = len(text)
    return [Token(match.start(), match.end(), match[0], fold(match[0])) for match in _TOKEN.finditer(text, start, end)]


def redacted_tokens(redacted: str, text: str) -> list[Token]:
    """Cut a reply into tokens. A tag is one token that matches nothing, so `[NAME]` is not taken for "name"."""
    tokens = []
    is_new_tag = cache(partial(is_placeholder, text=text))  # each call searches the whole text
    for match in _TAG_OR_TOKEN.finditer(redacted):
        if match["tag"] is None:
            tokens.append(Token(match.start(), match.end(), match[0], fold(match[0])))
        elif is_new_tag(match[0]):
            tokens.append(Token(match.start(), match.end(), match[0], _TAG_KEY))
        else:
            tokens += original_tokens(redacted, match.start(), match.end())
    return tokens


@lru_cache(maxsize=2**12)
def is_known_tag(tag: str) -> bool:
    """Tell whether a tag is all a placeholder's own words, and so can hold no name."""
    return _KNOWN_TAG.fullmatch(tag) is not None


def is_placeholder(tag: str, text: str) -> bool:
    """Tell whether something that looks like a tag was put in place of a part of the text.

    That is not so for what stood in the text already, nor for `[DAVE]`, which only puts brackets round a word of it.
    """
    if tag in text:
        return False
    if tag[0].isalpha() or is_known_tag(tag):
        return True
    label = tag.strip("<>[]{}/")
    return label not in text.upper() or not re.search(rf"\b{label}\b", text, re.IGNORECASE)
