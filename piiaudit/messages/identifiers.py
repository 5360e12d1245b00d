"""Addresses, numbers and codes in a message, and invented ones of the same shape."""

import string
from collections.abc import Callable
from functools import cache
from random import Random
from typing import NamedTuple

import regex
from stdnum import iban, luhn

from piiaudit.inputs.message_words import listed, pattern

_VOWELS, _CONSONANTS = "aeiou", "bdfghklmnprstvz"
_ORDINAL = r"(?:st|nd|rd|th|\.)?"


class Identifier(NamedTuple):
    start: int
    end: int
    kind: str = "code"


@cache
def _patterns() -> dict[str, regex.Pattern[str]]:
    """Earlier ones win. Where there is a group `value`, the rest is only what announces it."""
    english = "|".join(listed("street", language="en"))
    joined = "|".join(listed("street", language="de"))
    leading = "|".join(listed("street", language="fr") | listed("street", language="es"))
    shapes = {
        "url": r"""(?i)\b(?:https?://|www\.)[^\s<>"'{}]*[^\s<>"'{}.,;:!?)\]]""",
        "email": r"(?<![\w.+'-])[\w.+'-]{1,64}(?:@| ?[(\[]at[)\]] ?)[\w-]+(?:\.[\w-]+)+",
        "secret": rf"""{pattern("secret")}"?(?: is(?= \S*[\d._]\w)| *[:=]) *"?(?P<value>[^\s"{{}}]*[^\s"{{}}.,;])""",
        "handle": r"(?<![\w@])@ ?\w[\w.-]*\w|(?<=[\\/](?i:users|home)[\\/])[\w.-]+",
        "iban": r"\b(?:[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?"
        r"|[a-z]{2}\d\d(?: ?\d{4}){3,7}(?: ?\d{1,3})?)\b",
        "ip": r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}\b(?!\.\d)",
        "address": r"(?i)(?<![\w:])(?:[\da-f]{2}[:-]){5}[\da-f]{2}\b|(?<![\w:])(?:[\da-f]{0,4}:){3,7}[\da-f]{1,4}\b",
        "date": r"(?<![\w./-])(?:\d\d?([./-])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?![\d]|[./-]\d)"
        rf"|\b(?:\d\d?{_ORDINAL} (?:of |de )?\p{{L}}{{3,10}}\.?(?: de)?"
        rf"|\p{{Lu}}\p{{L}}{{2,8}}\.? \d\d?{_ORDINAL}),? (?:19|20)\d\d\b",
        "street": rf"\b\d{{1,5}}[a-zA-Z]? (?:(?:\p{{Lu}}[\p{{L}}'’]+ ){{1,3}}(?=\p{{Lu}})(?i:{english})"
        rf"|(?:\p{{Ll}}{{3,}} ){{1,2}}(?:street|road|avenue|lane|crescent|terrace))\b"
        rf"|\b\p{{L}}[\p{{L}}-]{{2,40}}(?:(?<=\p{{Lu}}\p{{Ll}}+er) )?(?i:{joined})\.? \d{{1,4}}[a-z]?\b"
        rf"|\b(?:\d{{1,4}},? )?(?i:{leading})(?: (?:de|du|des|la|del))*"
        rf"(?: \p{{Lu}}[\p{{L}}-]+){{1,3}}(?:,? \d{{1,4}}\b)?",
        "postcode": r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[a-z]{1,2}\d[a-z\d]? \d(?![ap]m|st|nd|rd|th)[a-z]{2}\b",
        "number": r"(?<![\w-])(?!(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d\b)"
        r"\+?\(?\d(?:(?:[ .]|\) ?| ?[(/-] ?)?\d){5,30}(?![\w-]|:\d\d)",
        # Four digits that are no year or price, or letters and digits mixed.
        "code": r"(?<![\w-])(?!(?:19|20)\d\d(?![\w-])|\d+[.,]\d\d\b|\d+\p{Ll}{1,7}\b(?<!\d{5}\p{Ll}+))"
        r"(?:(?=(?:[\p{L}_-]{0,40}\d){4})\w[\w-]*\w|(?=(?:\p{L}{0,40}\d){2}|\p{L}+\d\p{L})[\p{L}\d]{6,})",
    }
    return {kind: regex.compile(shape) for kind, shape in shapes.items()}


def find_identifiers(text: str) -> list[Identifier]:
    found = []
    for kind, shape in _patterns().items():
        spans = [match.span("value" if "value" in shape.groupindex else 0) for match in shape.finditer(text)]
        found += [Identifier(start, end, kind) for start, end in spans]
        for start, end in spans:  # so that no later pattern matches here
            text = text[:start] + "\0" * (end - start) + text[end:]
    return sorted(found)


def invent(value: str, kind: str, random: Random) -> str:
    """It depends on the real value only through its shape, so nothing leads back to that."""
    for _ in range(20):
        if (invented := _INVENTORS.get(kind, _scrambled)(value, random)) != value:
            break
    return invented


def _scrambled(value: str, random: Random) -> str:
    def other(place: int, character: str) -> str:
        if character.isdigit():
            return random.choice(string.digits[not place and character != "0" :])
        letter = random.choice(_VOWELS if place % 2 else _CONSONANTS)
        return letter.upper() if character.isupper() else letter if character.isalpha() else character

    return "".join(other(*each) for each in enumerate(value))


def _digits(value: str, random: Random) -> str:
    return regex.sub(r"\d", lambda _: random.choice(string.digits), value)


def _code(value: str, random: Random) -> str:
    prefix = regex.match(r"(?:\p{Lu}{1,3}(?=[-_]?\d))?", value)[0]
    return prefix + _scrambled(value[len(prefix) :], random)


def _email(value: str, random: Random) -> str:
    own, at, domain = regex.fullmatch(r"(.*?)(@| ?[(\[]at[)\]] ?)(.*)", value).groups()
    return f"{_scrambled(own, random)}{at}{'EXAMPLE.COM' if domain.isupper() else 'example.com'}"


def _url(value: str, random: Random) -> str:
    start, rest = regex.fullmatch(r"(?i)((?:https?://)?(?:www\.)?)[^/?#]*(.*)", value).groups()
    return f"{start}example.com{_scrambled(rest, random)}"


def _iban(value: str, random: Random) -> str:
    invented = value[:4] + _digits(value[4:], random)
    return value[:2] + iban.calc_check_digits(invented) + invented[4:]


def _number(value: str, random: Random) -> str:
    """A card's or phone's first digits say what kind of number it is, and a card's last one checks the others."""
    digits = regex.sub(r"\D", "", value)
    kept = regex.match(r"(?:\D*\d){2}" if len(digits) > 9 else "0?", value)[0]
    invented = kept + _digits(value[len(kept) :], random)
    if len(digits) >= 13 and luhn.is_valid(digits):
        return invented[:-1] + luhn.calc_check_digit(regex.sub(r"\D", "", invented[:-1]))
    return invented


def _date(value: str, random: Random) -> str:
    def other(number: regex.Match[str]) -> str:
        if len(number[0]) == 4:
            return str(random.randint(1950, 2020))
        return str(random.randint(4, 12 if len(number[0]) > 1 else 9)).zfill(len(number[0]))

    return regex.sub(r"(?<=\d)(st|nd|rd)\b", "th", regex.sub(r"\d+", other, value))


def _street(value: str, random: Random) -> str:
    endings = "|".join(sorted(listed("street", language="de"), key=len, reverse=True))

    def other(word: regex.Match[str]) -> str:
        if word[0].lower() in listed("street", "particle"):
            return word[0]
        own, ending = regex.fullmatch(rf"(.*?)((?i:{endings})?)", word[0]).groups()
        return _scrambled(own, random) + ending

    return regex.sub(r"\w+", other, value)


_INVENTORS: dict[str, Callable[[str, Random], str]] = {
    "url": _url,
    "email": _email,
    "iban": _iban,
    "ip": lambda _, random: f"203.0.113.{random.randint(1, 254)}",  # set aside for documentation
    "address": lambda value, random: regex.sub(r"\w", lambda _: random.choice("0123456789abcdef"), value),
    "date": _date,
    "street": _street,
    "number": _number,
    "code": _code,
}
