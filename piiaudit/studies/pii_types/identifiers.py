"""Draws random card, bank and national numbers that pass their published checks.

Each function returns the number in the groups in which it is printed.
"""

from random import Random
from string import ascii_uppercase

from stdnum import iban, luhn, verhoeff
from stdnum.gb import nhs
from stdnum.in_ import aadhaar
from stdnum.us import rtn, ssn

# Issuer prefix and length: Visa, Mastercard, American Express, Discover.
_CARDS = (("4", 16), ("51", 16), ("55", 16), ("34", 15), ("37", 15), ("6011", 16))
# Mastercard's 2-series, RuPay and 19-digit Visa.
_NEW_CARDS = (("2221", 16), ("2720", 16), ("6521", 16), ("508", 16), ("4", 19))
_ITIN_GROUPS = (*range(70, 89), 90, 91, 92, *range(94, 100))
_NINO_UNUSED = {"BG", "GB", "KN", "NK", "NT", "TN", "ZZ"}


def digits(rng: Random, length: int) -> str:
    """Return a string of random digits, which may start with zeros."""
    return f"{rng.randrange(10**length):0{length}d}"


def _fours(number: str) -> list[str]:
    return [number[start : start + 4] for start in range(0, len(number), 4)]


def card(rng: Random, new: bool) -> list[str]:
    """Draw a payment card's number; if `new`, from a range that was introduced recently."""
    prefix, length = rng.choice(_NEW_CARDS if new else _CARDS)
    number = prefix + digits(rng, length - len(prefix) - 1)
    number += luhn.calc_check_digit(number)
    return [number[:4], number[4:10], number[10:]] if length == 15 else _fours(number)


def iban_code(rng: Random, new: bool) -> list[str]:
    """Draw a British IBAN, or if `new` a Lithuanian one."""
    # App-only banks often issue Lithuanian IBANs.
    bank = rng.choice(("BARC", "HBUK", "LOYD", "NWBK"))
    country, account = ("LT", digits(rng, 16)) if new else ("GB", bank + digits(rng, 14))
    return _fours(country + iban.calc_check_digits(f"{country}00{account}") + account)


def bank_account(rng: Random) -> list[str]:
    """Draw an account number of 10 to 12 digits."""
    return [str(rng.randint(1, 9)) + digits(rng, rng.randint(9, 11))]


def routing_number(rng: Random) -> list[str]:
    """Draw a US bank's routing number."""
    number = f"{rng.randint(1, 12):02d}{digits(rng, 6)}"
    return [number + rtn.calc_check_digit(number)]


def in_aadhaar(rng: Random) -> list[str]:
    """Draw an Indian Aadhaar number."""
    while True:
        number = str(rng.randint(2, 9)) + digits(rng, 10)
        number += verhoeff.calc_check_digit(number)
        if aadhaar.is_valid(number):  # palindromes are not issued
            return _fours(number)


def in_pan(rng: Random) -> list[str]:
    """Draw an Indian tax number, the PAN."""
    # P marks a person. The last letter is a check character whose rule is not published.
    series = "".join(rng.choices(ascii_uppercase, k=3))
    initial, check = rng.choices(ascii_uppercase, k=2)
    return [f"{series}P{initial}{rng.randint(1, 9999):04d}{check}"]


def uk_nino(rng: Random) -> list[str]:
    """Draw a UK National Insurance number."""
    while True:
        prefix = rng.choice("ABCEGHJKLMNOPRSTWXYZ") + rng.choice("ABCEGHJKLMNPRSTWXYZ")
        if prefix not in _NINO_UNUSED:
            return [prefix, digits(rng, 2), digits(rng, 2), digits(rng, 2), rng.choice("ABCD")]


def uk_nhs(rng: Random) -> list[str]:
    """Draw a UK National Health Service number."""
    while True:
        number = "999" + digits(rng, 7)  # the range kept for test patients
        if nhs.is_valid(number):
            return [number[:3], number[3:6], number[6:]]


def us_ssn(rng: Random) -> list[str]:
    """Draw a US Social Security number."""
    while True:
        groups = [digits(rng, 3), digits(rng, 2), digits(rng, 4)]
        if ssn.is_valid("-".join(groups)):
            return groups


def us_itin(rng: Random) -> list[str]:
    """Draw a US Individual Taxpayer Identification Number."""
    return ["9" + digits(rng, 2), str(rng.choice(_ITIN_GROUPS)), digits(rng, 4)]
