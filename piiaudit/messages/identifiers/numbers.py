"""This module finds the runs of digits, or of words with digits, that are not shown to be ordinary."""

from collections.abc import Iterator

import regex

from piiaudit.messages.identifiers.ordinary_numbers import HOUR, is_ordinary
from piiaudit.messages.identifiers.vocabulary import LETTER, LETTER_OR_DIGIT, words

CLUE = r"\d"

_TIME = regex.compile(rf"(?=\d)(?<![\d:]){HOUR}:[0-5]\d(?::[0-5]\d(?:[.,]\d{{1,6}})?)?(?!:?\d)(?:Z\b)?")
_FROM_DIGIT = rf"{LETTER_OR_DIGIT}*+(?:-{LETTER}{LETTER_OR_DIGIT}*+)*+"
# =20 is a space in quoted-printable mail.
_SEPARATOR = r"(?:[,:'’_*•]|=20|\)?(?:\.| {0,3}(?:[-/] {0,3}|\r?\n)?)\(?| \. )"
# A run is found by its first digit, which is ten times quicker. The group `head` has the letters before that digit.
_RUN = regex.compile(
    rf"\d(?<=(?P<head>(?:{LETTER}++-?){{0,4}}+)\d){_FROM_DIGIT}(?:{_SEPARATOR}\p{{Lu}}{{0,3}}\d{_FROM_DIGIT})*+"
)
_PLUS_SIGN_BEFORE = regex.compile(r"(?r)\(?\+\(?")
_CAPITALS_BEFORE = regex.compile(r"(?<=(?<![\w'’-])(?P<capitals>(?:\p{Lu}{1,3}-)?\p{Lu}{1,2}) )")
_CAPITALS_AFTER = regex.compile(r" (?P<capitals>\p{Lu}{1,3})(?![\w'’:-])")


def numeric_identifiers(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and kind of each number or code that may identify somebody."""
    if ":" in text:  # a time of day is no part of the number beside it
        text = _TIME.sub(lambda time: "|" * len(time[0]), text)
    previous_end = 0
    for run in _RUN.finditer(text):
        start, end = max(run.start("head"), previous_end), run.end()
        if is_ordinary(text, start, end):
            continue
        start, end = _widened(text, start, end, previous_end)
        yield start, end, "code" if any(map(str.isalpha, text[start:end])) else "number"
        previous_end = end


def _widened(text: str, start: int, end: int, previous_end: int) -> tuple[int, int]:
    """Take in a phone number's opening signs, and the capitals of QQ 12 34 56 C or of the number plate AB12 CDE."""
    plus_sign = _PLUS_SIGN_BEFORE.match(text, max(previous_end, start - 3), start)
    if plus_sign:
        return plus_sign.start(), end
    if text[start - 1 : start] == "(" and ")" in text[start:end]:
        return start - 1, end
    before, after = _CAPITALS_BEFORE.match(text, start), _CAPITALS_AFTER.match(text, end)
    if before and before.start("capitals") >= previous_end and _belongs_to_number(before):
        start = before.start("capitals")
    if after and _belongs_to_number(after):
        end = after.end()
    return start, end


def _belongs_to_number(match: regex.Match[str]) -> bool:
    return match["capitals"].lower() not in words("beside_number", "number_label")
