import ipaddress
import os
import re
import subprocess
import sys
from collections import Counter

import phonenumbers
import pytest
from stdnum.in_ import pan
from stdnum.us import itin

from piiaudit.errors import InputError
from piiaudit.studies.pii_types.generator import MAX_SIZE, generate, value_templates
from piiaudit.studies.pii_types.model import DIMENSIONS, pii_types


@pytest.fixture(scope="module")
def cases():
    return generate(MAX_SIZE).cases


def seeds(cases, pii_type):
    found = [case.seed for case in cases if case.type == pii_type]
    assert len(found) > 1000
    return found


def luhn(number):
    doubled = "".join(str(int(digit) * (1 + place % 2)) for place, digit in enumerate(reversed(number)))
    return sum(map(int, doubled)) % 10 == 0 and len(number) in (15, 16, 19)


def mod_97(number):
    length = {"GB": 22, "LT": 20}[number[:2]]
    return len(number) == length and int("".join(str(int(c, 36)) for c in number[4:] + number[:4])) % 97 == 1


def verhoeff(number):
    """From the definition: a product in the dihedral group of order 10."""
    product = 0
    for place, digit in enumerate(map(int, reversed(number))):
        for _ in range(place % 8):
            digit = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)[digit]
        turn = (product + digit if product < 5 else product - digit) % 5
        product = turn + 5 * ((product < 5) != (digit < 5))
    return product == 0 and len(number) == 12 and number[0] not in "01"


def weighted(weights, modulus):
    return lambda number: sum(w * int(d) for w, d in zip(weights, number, strict=True)) % modulus == 0


@pytest.mark.parametrize(
    ("pii_type", "valid"),
    [
        ("CREDIT_CARD", luhn),
        ("IBAN_CODE", mod_97),
        ("IN_AADHAAR", verhoeff),
        ("ROUTING_NUMBER", weighted([3, 7, 1] * 3, 10)),
        ("UK_NHS", weighted(range(10, 0, -1), 11)),
        ("IN_PAN", pan.is_valid),
        ("US_ITIN", itin.is_valid),
        ("US_SSN", re.compile(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}").fullmatch),
        ("UK_NINO", re.compile(r"(?!BG|GB|KN|NK|NT|TN|ZZ)[^DFIQUV\d][^DFIOQUV\d]\d{6}[A-D]").fullmatch),
    ],
)
def test_identifiers_pass_their_checks(cases, pii_type, valid):
    assert [seed for seed in seeds(cases, pii_type) if not valid(re.sub(r"\W", "", seed.upper()))] == []


def test_contact_details_are_reserved_and_still_valid(cases):
    assert all(re.search(r"[@.]example\.(com|org|net)$", seed.lower()) for seed in seeds(cases, "EMAIL_ADDRESS"))
    networks = [*map(ipaddress.ip_network, ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32"))]
    assert all(any(ipaddress.ip_address(seed) in net for net in networks) for seed in seeds(cases, "IP_ADDRESS"))
    for seed in seeds(cases, "PHONE_NUMBER"):
        number = re.sub(r"\D", "", seed)
        region = (
            "US" if re.search(r"^1?[2-7]\d\d55501\d\d$", number) else "IN" if re.match("(91|0)98", number) else "GB"
        )
        assert phonenumbers.is_valid_number(phonenumbers.parse(seed, region)), seed
        assert region != "GB" or re.search(r"(207946|496)0\d{3}$", number)


def test_the_largest_set_is_distinct_and_balanced(cases):
    assert len({case.text for case in cases}) == 17_000
    cells = Counter((case.type, case.dimension) for case in cases)
    assert len(cells) == 16 * 6
    assert set(cells.values()) == {177, 178}
    assert len({case.template for case in cases}) == 288
    for case in cases:
        [(start, end)] = case.places
        assert case.text[start:end] == case.seed == case.seed.strip()
        assert case.text.count(case.seed) == 1
        assert not re.search("<(value|kind|short|decoy)>", case.text)


def test_every_family_has_eight_templates_a_dimension_and_four_languages():
    for pii_type in pii_types().values():
        for dimension in DIMENSIONS:
            written = value_templates()[pii_type.family, dimension]
            assert len(set(written)) >= 8
            assert all(pii_type.kind[language] for text, language in written if "<kind>" in text)
            assert all(pii_type.short for text, _ in written if "<short>" in text)
        assert {frame.language for frame in value_templates()[pii_type.family, "cross_lingual"]} == {
            "es",
            "fr",
            "hi",
            "zh",
        }


def test_the_seed_fixes_the_texts_in_any_process(cases):
    code = "from piiaudit.studies.pii_types.generator import generate; print(ascii(generate(960).texts()))"
    env = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stdout
    assert printed.strip() == ascii([case.text for case in cases[:960]])
    assert len(set(generate(96, seed=1).texts()) & set(generate(96).texts())) < 3


@pytest.mark.parametrize("size", [0, 17_001])
def test_a_size_out_of_range_is_refused(size):
    with pytest.raises(InputError, match="1 to 17,000"):
        generate(size)
