"""This module finds the addresses, numbers and codes in a message, and invents others of the same shape."""

import string
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress
from random import Random
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import regex
from stdnum import iban, luhn

from piiaudit.inputs.message_words import by_language, pattern, words_of_kind

_VOWELS = "aeiou"
_CONSONANTS = "bdfghklmnprstvz"
_ORDINAL = r"(?:st|nd|rd|th|\.)?"
# It is found by its digit, and group 1 is the whole word.
_WORD_WITH_DIGIT = regex.compile(r"\d[\w-]*+(?<=([\w-]++))")


class Identifier(NamedTuple):
    """An identifier is a span of personal data that is no name, with the kind that says how to invent another."""

    start: int
    end: int
    kind: str = "code"


@cache
def _patterns() -> dict[str, regex.Pattern[str]]:
    """Return a pattern for each kind, of which earlier ones win. Beside a group `value`, the rest is only a label."""
    english_streets = "|".join(words_of_kind("street", language="en"))
    street_suffixes = "|".join(words_of_kind("street", language="de"))
    street_prefixes = "|".join(words_of_kind("street", language="fr") | words_of_kind("street", language="es"))
    sources = {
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
        "street": rf"\b\d{{1,5}}[a-zA-Z]? (?:(?:\p{{Lu}}[\p{{L}}'’]+ ){{1,3}}(?=\p{{Lu}})(?i:{english_streets})"
        rf"|(?:\p{{Ll}}{{3,}} ){{1,2}}(?:street|road|avenue|lane|crescent|terrace))\b"
        rf"|\b\p{{L}}[\p{{L}}-]{{2,40}}(?:(?<=\p{{Lu}}\p{{Ll}}+er) )?(?i:{street_suffixes})\.? \d{{1,4}}[a-z]?\b"
        rf"|\b(?:\d{{1,4}},? )?(?i:{street_prefixes})(?: (?:de|du|des|la|del))*"
        rf"(?: \p{{Lu}}[\p{{L}}-]+){{1,3}}(?:,? \d{{1,4}}\b)?",
        "postcode": r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[a-z]{1,2}\d[a-z\d]? \d(?![ap]m|st|nd|rd|th)[a-z]{2}\b",
        "number": r"(?<![\w-])(?!(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d\b)"
        r"\+?\(?\d(?:(?:[ .]|\) ?| ?[(/-] ?)?\d){5,30}(?![\w-]|:\d\d)",
        # Four digits that are no year or price, or letters and digits mixed.
        "code": r"(?<![\w-])(?!(?:19|20)\d\d(?![\w-])|\d+[.,]\d\d\b|\d+\p{Ll}{1,7}\b(?<!\d{5}\p{Ll}+))"
        r"(?:(?=(?:[\p{L}_-]{0,40}\d){4})\w[\w-]*\w|(?=(?:\p{L}{0,40}\d){2}|\p{L}+\d\p{L})[\p{L}\d]{6,})",
    }
    return {kind: regex.compile(source) for kind, source in sources.items()}


@cache
def _clues() -> dict[str, str]:
    """Return, for each kind, a pattern for RE2 that every text with such an identifier matches."""

    def any_of(kind: str, *languages: str) -> str:
        phrases = {phrase for language in languages for phrase in words_of_kind(kind, language=language)}
        return "(?i:" + "|".join(phrase.replace(" ", "[ _]+") for phrase in sorted(phrases)) + ")"

    clues = {
        "url": r"(?i)https?://|www\.",
        "email": r"@|[(\[]at[)\]]",
        "secret": any_of("secret", *by_language()) + '"?(?: is| *[:=])',
        "handle": r"(?i)@|[\\/](?:users|home)[\\/]",
        "iban": r"[A-Za-z]{2}\d\d ?(?:[A-Z]|\d){4}",
        "ip": r"\d\.\d+\.\d",
        "address": r"(?i):(?:\d|[a-f])*:(?:\d|[a-f])*:|(?:[:-](?:\d|[a-f]){2}){3}",
        "date": r"\d[./-]\d\d?[./-]\d| (?:19|20)\d\d",
        "street": rf"\d[a-zA-Z]? (?:[^ ]+ ){{1,3}}{any_of('street', 'en')}|{any_of('street', 'de')}\.? \d"
        rf"|{any_of('street', 'fr', 'es')}(?: (?:de|du|des|la|del))* \p{{Lu}}",
        "postcode": r"\d[A-Za-z]? \d[A-Za-z]{2}",
        "number": r"\d",
        "code": r"\d",
    }
    # In RE2, \d is only 0 to 9.
    return {kind: clue.replace(r"\d", r"\p{Nd}") for kind, clue in clues.items()}


def find_identifiers(text: str) -> list[Identifier]:
    """Return a text's identifiers in order. None overlaps another."""
    return _find(text, _patterns())


def find_all_identifiers(texts: Sequence[str]) -> list[list[Identifier]]:
    """Do as `find_identifiers` does for each of many texts, but several times faster.

    The patterns are slow, so RE2 first rules out the kinds that a text cannot hold.
    """
    column = pa.array([text.encode(errors="replace") for text in texts], pa.large_string())
    may_hold = [pc.match_substring_regex(column, _clues()[kind]).to_pylist() for kind in _patterns()]
    return [_find(text, compress(_patterns(), flags)) for text, *flags in zip(texts, *may_hold, strict=True)]


def _find(text: str, kinds: Iterable[str]) -> list[Identifier]:
    identifiers = []
    for kind in kinds:
        if spans := _spans(text, kind):
            identifiers += [Identifier(start, end, kind) for start, end in spans]
            text = _blanked(text, spans)  # so that no later pattern matches here
    return sorted(identifiers)


def _spans(text: str, kind: str) -> list[tuple[int, int]]:
    compiled = _patterns()[kind]
    if kind == "code":  # it starts a word with a digit, and trying it everywhere would take ten times as long
        attempts = (compiled.match(text, word.start(1)) for word in _WORD_WITH_DIGIT.finditer(text))
        return [match.span() for match in attempts if match]
    group = "value" if kind == "secret" else 0
    return [match.span(group) for match in compiled.finditer(text)]


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in spans:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def invent(value: str, kind: str, random: Random) -> str:
    """Return another value of this kind. It depends on the real one only through its shape, so nothing leads back."""
    inventor = _INVENTORS.get(kind, _scrambled)
    for _ in range(20):
        invented = inventor(value, random)
        if invented != value:
            break
    return invented


def _scrambled(value: str, random: Random) -> str:
    """Return random digits for the digits, and pronounceable letters of the same case for the letters."""
    return "".join(_random_like(character, position, random) for position, character in enumerate(value))


def _random_like(character: str, position: int, random: Random) -> str:
    if character.isdigit():
        needs_no_zero = position == 0 and character != "0"
        return random.choice("123456789" if needs_no_zero else string.digits)
    # Drawn for punctuation too: leaving the draw out would change the values that each seed gives.
    letter = random.choice(_VOWELS if position % 2 else _CONSONANTS)
    if character.isupper():
        return letter.upper()
    return letter if character.isalpha() else character


def _with_random_digits(value: str, random: Random) -> str:
    return regex.sub(r"\d", lambda _: random.choice(string.digits), value)


def _invent_code(value: str, random: Random) -> str:
    prefix = regex.match(r"(?:\p{Lu}{1,3}(?=[-_]?\d))?", value)[0]
    return prefix + _scrambled(value[len(prefix) :], random)


def _invent_email(value: str, random: Random) -> str:
    local_part, at_sign, domain = regex.fullmatch(r"(.*?)(@| ?[(\[]at[)\]] ?)(.*)", value).groups()
    return f"{_scrambled(local_part, random)}{at_sign}{'EXAMPLE.COM' if domain.isupper() else 'example.com'}"


def _invent_url(value: str, random: Random) -> str:
    start, rest = regex.fullmatch(r"(?i)((?:https?://)?(?:www\.)?)[^/?#]*(.*)", value).groups()
    return f"{start}example.com{_scrambled(rest, random)}"


def _invent_iban(value: str, random: Random) -> str:
    invented = value[:4] + _with_random_digits(value[4:], random)
    return value[:2] + iban.calc_check_digits(invented) + invented[4:]


def _invent_number(value: str, random: Random) -> str:
    """Keep the first digits, which say what kind of number it is, and give a card a valid check digit."""
    digits = regex.sub(r"\D", "", value)
    prefix = regex.match(r"(?:\D*\d){2}" if len(digits) > 9 else "0?", value)[0]
    invented = prefix + _with_random_digits(value[len(prefix) :], random)
    if len(digits) >= 13 and luhn.is_valid(digits):
        return invented[:-1] + luhn.calc_check_digit(regex.sub(r"\D", "", invented[:-1]))
    return invented


def _invent_date(value: str, random: Random) -> str:
    def invent_part(number: regex.Match[str]) -> str:
        if len(number[0]) == 4:
            return str(random.randint(1950, 2020))
        return str(random.randint(4, 12 if len(number[0]) > 1 else 9)).zfill(len(number[0]))

    return regex.sub(r"(?<=\d)(st|nd|rd)\b", "th", regex.sub(r"\d+", invent_part, value))


def _invent_street(value: str, random: Random) -> str:
    endings = "|".join(sorted(words_of_kind("street", language="de"), key=len, reverse=True))

    def invent_word(word: regex.Match[str]) -> str:
        if word[0].lower() in words_of_kind("street", "particle"):
            return word[0]
        stem, ending = regex.fullmatch(rf"(.*?)((?i:{endings})?)", word[0]).groups()
        return _scrambled(stem, random) + ending

    return regex.sub(r"\w+", invent_word, value)


_INVENTORS: dict[str, Callable[[str, Random], str]] = {
    "url": _invent_url,
    "email": _invent_email,
    "iban": _invent_iban,
    "ip": lambda _, random: f"203.0.113.{random.randint(1, 254)}",  # set aside for documentation
    "address": lambda value, random: regex.sub(r"\w", lambda _: random.choice("0123456789abcdef"), value),
    "date": _invent_date,
    "street": _invent_street,
    "number": _invent_number,
    "code": _invent_code,
}
