"""Draws a random value of each type of PII, written the way that a dimension calls for."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from random import Random
from typing import TYPE_CHECKING

from piiaudit.studies.pii_types import identifiers
from piiaudit.studies.pii_types.identifiers import digits

if TYPE_CHECKING:
    from faker import Faker

_LOCALES = {"en": ("en_US", "en_GB", "en_IN"), "es": ("es_ES",), "fr": ("fr_FR",), "hi": ("hi_IN",), "zh": ("zh_CN",)}
# Not strftime, whose month names follow the machine's locale.
_MONTHS = {
    "en": "January February March April May June July August September October November December",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "hi": "जनवरी फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर अक्टूबर नवंबर दिसंबर",
    "zh": "1 2 3 4 5 6 7 8 9 10 11 12",
}
_DATES = {
    "en": ("{d} {month} {y}", "{month} {d}, {y}", "{d:02d}/{m:02d}/{y}", "{m:02d}/{d:02d}/{y}", "{y}-{m:02d}-{d:02d}"),
    "es": ("{d} de {month} de {y}", "{d:02d}/{m:02d}/{y}"),
    "fr": ("{d} {month} {y}", "{d:02d}/{m:02d}/{y}"),
    "hi": ("{d} {month} {y}", "{d:02d}-{m:02d}-{y}"),
    "zh": ("{y}年{month}月{d}日", "{y}-{m:02d}-{d:02d}"),
}
_NOISY_DATES = ("{d} {month:.3} {y}", "{d}/{m}/{yy:02d}", "{d}.{m}.{y}", "{month:.3} {d} {y}")
_NEW_DATES = ("{y}-{m:02d}-{d:02d}T00:00:00Z", "{y}{m:02d}{d:02d}", "{y}.{m:02d}.{d:02d}", "{d:02d}{month:.3}{y}")
# Given names that are also words or places.
_WORD_NAMES = (
    "Amber April Asha Autumn Brooke Carol Crystal Daisy Dakota Dawn Faith Florence Ganga Georgia Grace Hazel Holly "
    "Hope India Iris Ivy Jade Jordan Joy Kiran Lily Madison May Olive Paris Pearl Robin Rose Ruby Savannah Summer"
)
_NEW_NAMES = "Khaleesi Nevaeh Jaxxon Kal-El Zyaire Xzavier Renesmee Kylo Brynleigh A'Niyah Kiaan Ze'ev Oaklynn Myra-Sky"
_US_AREAS = ("202", "212", "305", "312", "404", "415", "512", "617", "702", "206")
# Ofcom's ranges for drama. Its mobile range is left out, as libphonenumber holds it invalid.
_UK_BLOCKS = (("20", "7946"), ("113", "496"), ("117", "496"), ("121", "496"), ("131", "496"), ("161", "496"))
_DOMAINS = ("example.com", "example.org", "example.net")
_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")


class ValueGenerator:
    """Draws every value from one random stream, so that a seed fixes them all."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._fakers: dict[str, Faker] = {}

    def draw(self, pii_type: str, dimension: str, language: str) -> str:
        """Draw a value of a built-in type."""
        rng = self._rng
        new = dimension == "novel"
        makers: dict[str, Callable[[], str]] = {
            "PERSON": lambda: self._name(dimension, language),
            "DATE_OF_BIRTH": lambda: self._birth_date(dimension, language),
            "EMAIL_ADDRESS": lambda: self._email(new),
            "PHONE_NUMBER": lambda: self._phone(dimension),
            "STREET_ADDRESS": lambda: self._address(dimension, language),
            "CREDIT_CARD": lambda: self._join(identifiers.card(rng, new), (" ", "-", ""), dimension),
            "IBAN_CODE": lambda: self._join(identifiers.iban_code(rng, new), (" ", ""), dimension),
            "BANK_ACCOUNT": lambda: "".join(identifiers.bank_account(rng)),
            "ROUTING_NUMBER": lambda: "".join(identifiers.routing_number(rng)),
            "IP_ADDRESS": lambda: self._ip_address(new),
            "IN_AADHAAR": lambda: self._join(identifiers.in_aadhaar(rng), (" ", ""), dimension),
            "IN_PAN": lambda: "".join(identifiers.in_pan(rng)),
            "UK_NINO": lambda: self._join(identifiers.uk_nino(rng), (" ", ""), dimension),
            "UK_NHS": lambda: self._join(identifiers.uk_nhs(rng), (" ", ""), dimension),
            "US_SSN": lambda: self._join(identifiers.us_ssn(rng), ("-",), dimension),
            "US_ITIN": lambda: self._join(identifiers.us_itin(rng), ("-",), dimension),
        }
        value = makers[pii_type]()
        return rng.choice((value.lower(), value.lower(), value.upper())) if dimension == "noisy" else value

    def _faker(self, locale: str) -> "Faker":
        from faker import Faker

        if locale not in self._fakers:
            self._fakers[locale] = Faker(locale, use_weighting=False)
        self._fakers[locale].seed_instance(self._rng.getrandbits(64))
        return self._fakers[locale]

    def _join(self, groups: list[str], usual: tuple[str, ...], dimension: str) -> str:
        """Join a number's groups with one of the `usual` separators, or in noisy text with any."""
        separators = ("", " ", "-", ".", "  ") if dimension == "noisy" else usual
        return self._rng.choice(separators).join(groups)

    def _name(self, dimension: str, language: str) -> str:
        fake = self._faker(self._rng.choice(_LOCALES[language]))
        if dimension == "contextual":
            return self._rng.choice(_WORD_NAMES.split())
        if dimension == "novel":
            return f"{self._rng.choice(_NEW_NAMES.split())} {fake.last_name()}"
        if language == "zh":
            return f"{fake.last_name()}{fake.first_name()}"
        return f"{fake.first_name()} {fake.last_name()}"

    def _birth_date(self, dimension: str, language: str) -> str:
        day = date(1940, 1, 1) + timedelta(days=self._rng.randrange(66 * 365))
        forms = {"noisy": _NOISY_DATES, "novel": _NEW_DATES}.get(dimension, _DATES[language])
        month = _MONTHS[language].split()[day.month - 1]
        return self._rng.choice(forms).format(d=day.day, m=day.month, y=day.year, yy=day.year % 100, month=month)

    def _email(self, new: bool) -> str:
        rng = self._rng
        first, _, last = re.sub("[^a-z ]", "", self._name("basic", "en").lower()).partition(" ")
        last = last.replace(" ", "")
        domain = rng.choice(_DOMAINS)
        if new:
            relay = f"{rng.getrandbits(40):010x}@relay.{domain}"
            return rng.choice((f"{first}+{rng.choice(('shop', 'news', 'bank'))}@{domain}", relay))
        return rng.choice((f"{first}.{last}", f"{first[0]}{last}", f"{first}_{last}{digits(rng, 2)}")) + f"@{domain}"

    def _phone(self, dimension: str) -> str:
        rng = self._rng
        area = rng.choice(_US_AREAS)
        line = "01" + digits(rng, 2)
        town, block = rng.choice(_UK_BLOCKS)
        # India keeps no range for fiction.
        code, trunk, groups = rng.choice(
            (
                ("+1", "", [area, "555", line]),
                ("+44", "0", [town, block, "0" + digits(rng, 3)]),
                ("+91", "0", ["98" + digits(rng, 3), digits(rng, 5)]),
            )
        )
        if dimension == "novel":
            return code + "".join(groups)
        if dimension == "noisy":
            return trunk + self._join(groups, (), dimension)
        national = f"({area}) 555-{line}" if code == "+1" else trunk + " ".join(groups)
        return rng.choice((national, " ".join([code, *groups])))

    def _address(self, dimension: str, language: str) -> str:
        rng = self._rng
        locale = rng.choice(_LOCALES[language])
        fake = self._faker(locale)
        if dimension == "novel":
            plus_code = "".join(rng.choices("23456789CFGHJMPQRVWX", k=6))
            return f"{plus_code[:4]}+{plus_code[4:]} {fake.city()}"
        if locale == "en_US":  # Faker's whole addresses include ships and army post offices
            address = f"{fake.street_address()}, {fake.city()}, {fake.state_abbr()} {fake.postcode()}"
        else:
            address = re.sub(r"[ ,]*\n\s*", ", ", fake.address())
        if dimension == "noisy":
            address = address.replace(",", " ")
        return " ".join(address.split())

    def _ip_address(self, new: bool) -> str:
        rng = self._rng
        if not new:
            return f"{rng.choice(_NETWORKS)}.{rng.randint(1, 254)}"
        blocks = [f"{rng.randint(1, 0xFFFF):x}" for _ in range(6)]
        return "2001:db8:" + rng.choice((":".join(blocks), f"{blocks[0]}::{blocks[1]}"))
