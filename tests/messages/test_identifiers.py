"""Identifiers are found however they are written, ordinary numbers stay, and what is invented leads to nobody."""

import ipaddress
import re
import socket
from itertools import pairwise
from random import Random

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban, luhn
from stdnum.us import ssn

from piiaudit.messages.identifiers import find_all_identifiers, find_identifiers, invent, joined_words

# Each identifier stands between « and ».
MARKED = [
    "see «WWW.example.com/a», «example.com/in/zorvina» and «zorvinaquellmark.co.uk».",
    "at «https://example.com/?q=Tavia%20Morrick&id=7» or «t.co/abc»",
    "«ada (at) example.com», «ada.o @ example.com», «ada at kelp dot test» and «ada&#64;example.com»",
    "look at «example.com» or ask «@j_doe88», [~«karen.okonjo»] and <@«U04XK|dszabados»>",
    "«CV-TavrekOlundi-final.docx», «scan_vantrook.jpg» and «invoiceolundi.pdf»",
    "«mark.brown», «mirzelle_v», «j.li», «tolundi77» and «CORP\\zquellmark»",
    "in «C:\\Users\\tom\\notes» and «/home/ada/notes»",
    'my password is «sunshine», pwd=«Zebra!fish», pin «2019», db_password = "«two words»"',
    'Mot de_passe": "«hunter2»", {"user":"«zquellmark»"} and pin=«4471»',
    "«de89 3704 0044 0532 0130 00» or «GB82 WEST 1234 5698 7654 32» AND more",
    "from «10.0.0.1», «fe80::a:b» and «AA-BB-CC-DD-EE-FF»",
    "«3rd of May, 1984», «14-Mar-1987», «14Mar87», «4. Juli 1922», «14/3/87» or «1987-03-14»T00:00",
    "«12a Mill Lane», Flat «3», «9 QUILLBROOK STREET», «1600 N 5th Ave», PO Box «471», «EC1A 1BB»",
    "«Hauptstraße 5», «12 rue de la Paix», «Via Roma 12» or Zorvanka «17», «10115» Berlin",
    "my address is «7» Varnhollow Spinney",
    "«+44 (0)7700 900412», «(202) 555-0147», «202 555 0153x12», «Tel-2025550152» or «06 12 34\n56 78»",
    "at 10:30 «0161 496 0753» rang about «RT-66302» for 49.99",
    "cvv «737», card ending in «2019», born in «1987»",
    "«QQ 12 34 56 C», «AB12 CDE», «M-AB 1234» and «ZTR 947»",
    "電話は«090-1234-5678»です, «010-1234-5678»로",
    "it is «oh seven seven double nine one two» thanks",
]
ORDINARY = [
    "It cost $1,299.99, 1.299,00 €, EUR 12500, £4750, 12 500 kr or 49.99, which is 25% off.",
    "Open 9am-5.30pm, 10:30-11:00 or 24/7, since 2019, in 2019-2020, in the 1990s and until 1886.",
    "3 of 12 items, 1500 mg, 1250kg, 50 000 people, 1,250,000 views, 90x200cm, 100-250 a day, BP 120/80",
    "The 3rd try on 5 March: a 24-hour wait, a 3-year-old, A4 paper, v2.3.1, COVID-19, 2 Apple Watches.",
    "It was late.Please ask Dr.Okafor, e.g. in the U.S. at 5 p.m. and/or meet @ 5pm, 2 miles down the road.",
    "My password is wrong, the pin was blocked, Skype is great, and I cannot login to Outlook.",
    '{"customer_name": "x"}\nUser: hello there',
]
SEPARATORS = [*" \u00a0\u202f\u2009\u3000\t-\u2010\u2011\u2013\u2212./", "  ", " - ", "&nbsp;", "&#8209;", "%20"]
SEPARATORS += ["=C2=A0", "=20", "\\u00a0", "\u200b"]


def found(text):
    return [text[start:end] for start, end, _ in find_identifiers(text)]


def invented(value, seed=0):
    ((start, end, kind),) = find_identifiers(value)
    assert value[start:end] == value
    return invent(value, kind, Random(seed))


@pytest.mark.parametrize("marked", MARKED)
def test_identifiers_are_found_whole(marked):
    assert found(re.sub("[«»]", "", marked)) == re.findall("«(.*?)»", marked, re.DOTALL)


@pytest.mark.parametrize("text", ORDINARY)
def test_prices_quantities_and_times_stay(text):
    assert found(text) == []


@pytest.mark.parametrize("digits", ["0123456789", "٠١٢٣٤٥٦٧٨٩", "०१२३४५६७८९", "０１２３４５６７８９"])
def test_a_number_is_found_with_any_separator_and_in_any_script(digits):
    groups = "06 12 34 56 78".translate(str.maketrans("0123456789", digits)).split()
    for separator in SEPARATORS:
        number = separator.join(groups)
        assert found(f"My number is {number}.") == [number]


def test_an_invented_number_is_spelt_like_the_real_one():
    assert re.fullmatch(r"0\d(&nbsp;\d\d){4}", invented("06&nbsp;12&nbsp;34&nbsp;56&nbsp;78"))
    assert re.fullmatch("[٠-٩]{3}\u2011[٠-٩]{4}", invented("٥٥٥\u2011٠١٤٧"))


def test_the_search_of_many_texts_finds_what_that_of_one_does():
    texts = [re.sub("[«»]", "", piece) for text in MARKED + ORDINARY for piece in [text, *text.split(", ")]]
    assert find_all_identifiers(texts) == list(map(find_identifiers, texts))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("RT-66302", "ZQ-10944"),
        ("4111 1111 1111 1111", "5555 5555 5555 4444"),
        ("GB82 WEST 1234 5698 7654 32", "GB29 NWBK 6016 1331 9268 19"),
        ("14 March 1987", "22 April 2001"),
        ("14 Green Lane", "73 Larch Lane"),
        ("ada.okafor@acme.com", "tom.dacres@kelp.org"),
        ("06 12 34 56 78", "01 99 00 12 34"),
    ],
)
def test_an_invented_value_depends_only_on_the_shape(one, other):
    assert invented(one) == invented(other)


@pytest.mark.parametrize("seed", range(10))
def test_invented_values_belong_to_nobody(seed):
    for value, region in [("+44 20 7946 0958", None), ("(212) 555-0147", "US"), ("030 1234567", "DE")]:
        number = phonenumbers.parse(invented(value, seed), region)
        assert phonenumbers.is_possible_number(number)
        assert not phonenumbers.is_valid_number(number)
    card = invented("5555555555554444", seed)
    assert card.startswith("411111")
    assert luhn.is_valid(card)
    assert iban.is_valid(invented("DE89 3704 0044 0532 0130 00", seed), check_country=False)
    assert not ssn.is_valid(invented("536-90-4399", seed))
    assert not any(ipaddress.ip_address(invented(value, seed)).is_global for value in ("8.8.4.4", "2a00:1450::200e"))
    assert invented("zorvina.co.uk/cv", seed).startswith("example.com/")


def test_the_list_of_domain_endings_is_not_downloaded(monkeypatch):
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: lookups.append(address) or [])
    joined_words._public_suffixes.cache_clear()
    assert find_identifiers("zorvina.co.uk")[0].kind == "url"
    assert lookups == []


FRAGMENTS = [*'0179aZé٣ .-_/@:=%+(),\n\\"', "06", "2019", "AB", "www.", ".com", "pin", " at ", " dot ", "&nbsp;", "%40"]
FRAGMENTS += [" Road", "March", "GB82", "1234", "\u00a0", "=C2=A0", "\\n", "&fjlig;", "²"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
def test_any_text_gives_separate_identifiers_that_can_be_replaced(text):
    identifiers = find_identifiers(text)
    assert find_all_identifiers([text]) == [identifiers]
    assert all(first.end <= second.start for first, second in pairwise(identifiers))
    for start, end, kind in identifiers:
        assert start < end
        assert invent(text[start:end], kind, Random(0))


def test_a_name_that_whatsapp_marks_as_a_mention_is_no_handle():
    assert find_identifiers("@\u2068Oluwaseun Adeyemi\u2069 the parcel never arrived") == []
