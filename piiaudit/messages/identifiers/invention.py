"""This module invents identifiers. Where a range is set aside for examples or given to nobody, they come from it."""

import string
import unicodedata
from collections.abc import Callable
from random import Random

import phonenumbers
import regex
from stdnum import iban, luhn

from piiaudit.messages.identifiers.plain_text import plain_text
from piiaudit.messages.identifiers.shapes import AT_SIGN
from piiaudit.messages.identifiers.vocabulary import any_of, months, spelt_digits, words

_VOWELS = "aeiou"
_CONSONANTS = "bdfghklmnprstvz"
_TEST_CARD_PREFIX = "411111"
_UNISSUED_SOCIAL_SECURITY_AREA = "666"
# A number without a country code could be dialled anywhere. It is checked against the plans of these countries.
_PHONE_REGIONS = ("DE", "US", "GB", "FR", "IN", "ES", "IT", "NL", "BR", "AU")
_PHONE_LENGTHS = range(7, 16)
_ATTEMPTS = 40


def invent(value: str, kind: str, random: Random) -> str:
    """Return another value of this kind. It depends on the real one only through its shape, so nothing leads back."""
    inventor = _INVENTORS.get(kind, _scrambled)
    plain = plain_text(value).text
    for _ in range(_ATTEMPTS):
        invented = inventor(plain, random)
        if invented != plain:
            break
    return _spelt_like(value, invented)


def _spelt_like(value: str, invented: str) -> str:
    """Give an invented value the real one's kinds of spaces, hyphens and digits, if the two line up."""
    plain = plain_text(value)
    if plain.text == value or len(plain.text) != len(invented):
        return invented
    characters = []
    for position, (real, new) in enumerate(zip(plain.text, invented, strict=True)):
        written = value[slice(*plain.original_range(position, position + 1))]
        if new == real and not new.isalnum():
            characters.append(written)
        elif new.isdecimal() and written.isdecimal():
            zero = ord(written) - unicodedata.decimal(written)
            characters.append(chr(zero + int(new)))
        else:
            characters.append(new)
    return "".join(characters)


def _scrambled(value: str, random: Random) -> str:
    """Return random digits for the digits, and pronounceable letters of the same case for the letters."""
    return "".join(_random_like(character, position, random) for position, character in enumerate(value))


def _random_like(character: str, position: int, random: Random) -> str:
    if character.isnumeric():
        return random.choice("123456789" if position == 0 else string.digits)
    if not unicodedata.category(character).startswith(("L", "M")):
        return character
    letter = random.choice(_VOWELS if position % 2 else _CONSONANTS)
    return letter.upper() if character.isupper() else letter


def _random_digits(count: int, random: Random) -> str:
    return "".join(random.choices(string.digits, k=count))


def _with_digits(value: str, digits: str) -> str:
    """Write these digits in the places of the value's own."""
    remaining = iter(digits)
    return regex.sub("[0-9]", lambda _: next(remaining), value)


def _invent_secret(value: str, random: Random) -> str:
    """Replace the symbols too, since they are a part of a password."""
    return regex.sub(r"[^\w\s.-]", lambda _: random.choice("!#*+?"), _scrambled(value, random))


def _invent_email(value: str, random: Random) -> str:
    local_part, at_sign, domain = regex.split(f"({AT_SIGN})", value, maxsplit=1)
    example = "example dot com" if " dot " in domain else "example.com"
    return _scrambled(local_part, random) + at_sign + (example.upper() if domain.isupper() else example)


def _invent_url(value: str, random: Random) -> str:
    start, rest = regex.fullmatch(r"(?is)((?:[a-z]+://)?(?:www\.)?)[^/?#]*(.*)", value).groups()
    return f"{start}example.com{_invent_path(rest, random)}"


def _invent_path(value: str, random: Random) -> str:
    """Write every escaped byte as a space, since random digits would make escapes that cannot be read."""
    return "%20".join(_scrambled(piece, random) for piece in regex.split(r"%[\dA-Fa-f]{2}", value))


def _invent_file(value: str, random: Random) -> str:
    stem, dot, extension = value.rpartition(".")
    return _scrambled(stem, random) + dot + extension


def _invent_iban(value: str, random: Random) -> str:
    """Keep the country, which sets the length. The account's first four digits become 0000, as few banks' do."""
    account = _scrambled(value[4:], random)
    invented = value[:4] + regex.sub(r"\d", "0", account, count=4)
    return value[:2] + iban.calc_check_digits(invented) + invented[4:]


def _invent_ip(value: str, random: Random) -> str:
    """Return an address from the ranges that are set aside for documentation."""
    if ":" in value:
        return f"2001:db8::{random.getrandbits(16):x}"
    return f"203.0.113.{random.randint(1, 254)}"


def _invent_mac(value: str, random: Random) -> str:
    """Return an address from the range that is set aside for documentation."""
    invented = value[2].join(["00", "00", "5e", "00", "53", f"{random.getrandbits(8):02x}"])
    return invented.upper() if value.isupper() else invented


def _invent_postcode(value: str, random: Random) -> str:
    """Begin with Q, as no British or Canadian postcode does."""
    return ("Q" if value.isupper() else "q") + _scrambled(value, random)[1:]


def _invent_number(value: str, random: Random) -> str:
    digits = regex.sub("[^0-9]", "", value)
    is_international = "+" in value
    if regex.fullmatch(r"\d{3}-\d\d-\d{4}", value):
        return _with_digits(value, _UNISSUED_SOCIAL_SECURITY_AREA + _random_digits(6, random))
    if 13 <= len(digits) <= 19 and not is_international and luhn.is_valid(digits):
        card = _TEST_CARD_PREFIX + _random_digits(len(digits) - len(_TEST_CARD_PREFIX) - 1, random)
        return _with_digits(value, card + luhn.calc_check_digit(card))
    if len(digits) in _PHONE_LENGTHS:
        return _invent_phone(value, digits, random)
    return _scrambled(value, random)


def _invent_phone(value: str, digits: str, random: Random) -> str:
    """Keep the country code or the leading zeros, and draw the rest until it is a number that nobody can be given."""
    prefix = regex.match("0{0,2}", digits)[0]
    if "+" in value:
        codes = (digits[:length] for length in (1, 2, 3))
        prefix = next((code for code in codes if int(code) in phonenumbers.COUNTRY_CODE_TO_REGION_CODE), "")
    if "(0)" in value and digits.startswith(prefix + "0"):
        prefix += "0"
    for _ in range(_ATTEMPTS):
        rest = random.choice("123456789") + _random_digits(len(digits) - len(prefix) - 1, random)
        invented = _with_digits(value, prefix + rest)
        if not any(_is_valid_phone(invented, region) for region in _PHONE_REGIONS):
            return invented
    # Nearly every number with one leading zero is valid somewhere, but none with three is.
    return _with_digits(value, prefix + "00" + rest[2:])


def _is_valid_phone(number: str, region: str) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _invent_spelt_number(value: str, random: Random) -> str:
    return regex.sub(r"\w+", lambda word: random.choice(spelt_digits().get(word[0].lower(), ["one"])), value)


def _invent_date(value: str, random: Random) -> str:
    def invent_part(part: regex.Match[str]) -> str:
        written = part[0]
        if written.lower() in months():
            return _in_case_of(written, random.choice(months()[written.lower()]))
        if written.lower() in ("st", "nd", "rd"):
            return _in_case_of(written, "th")
        if not written.isdecimal():
            return written
        if len(written) == 4:
            return str(random.randint(1950, 2020))
        # From 4 to 12, a number is a day or a month, and its English ordinal ends in "th".
        return str(random.randint(4, 12 if len(written) > 1 else 9)).zfill(len(written))

    return regex.sub(r"\d+|\p{L}+", invent_part, value)


def _in_case_of(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word.capitalize() if model.istitle() else word


def _invent_street(value: str, random: Random) -> str:
    """Keep the word that says what kind of street it is, but only one: in "Green Lane", Green is the street's name."""
    kinds = any_of(words("street_after", "street_after_capital", "street_before", "street_before_number"))
    last_word = regex.search(rf"\b{kinds}$", value)
    first_word = regex.search(rf"^(?:\d\S* )?\K{kinds}\b", value)
    ending = regex.search(rf"{any_of(words('street_ending'))}(?=\.? ?\d)", value)
    kept = last_word or first_word or ending
    invented = _scrambled(value, random)
    if kept is None:
        return invented
    return invented[: kept.start()] + kept[0] + invented[kept.end() :]


_INVENTORS: dict[str, Callable[[str, Random], str]] = {
    "url": _invent_url,
    "email": _invent_email,
    "secret": _invent_secret,
    "path": _invent_path,
    "spelt number": _invent_spelt_number,
    "file": _invent_file,
    "iban": _invent_iban,
    "ip": _invent_ip,
    "mac": _invent_mac,
    "date": _invent_date,
    "street": _invent_street,
    "postcode": _invent_postcode,
    "number": _invent_number,
}
