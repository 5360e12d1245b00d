"""This module says whether digits are shown to be a price, a quantity, a time or a year, and so may stay."""

from functools import cache

import regex

from piiaudit.messages.identifiers.vocabulary import LETTER, LETTER_OR_DIGIT, YEAR, any_of, months, words

# Small numbers are the parts of a longer one if together they have this many digits, as in 06 12 34.
_DIGITS_OF_A_GROUPED_NUMBER = 6

HOUR = r"(?:[01]?\d|2[0-4])"
# Thousands are grouped in the English, Indian, Swiss or continental way.
_AMOUNT = r"(?:[1-9]\d{0,2}(?:,\d\d){0,2}(?:[,.'’ ]\d{3}){1,3}|[1-9]\d{0,6}|0)(?:[.,]\d{1,4})?"
_AMOUNTS = regex.compile(rf"{_AMOUNT}(?: ?[-/] ?{_AMOUNT})?(?i:k|m|bn)?")
_PLAIN_NUMBER = regex.compile(r"[\d()+/-]+")
_SPACED_QUANTITY = regex.compile(
    rf"{YEAR} (?:{YEAR}|\d\d?)|\d\d? {YEAR}|[1-9]\d{{0,2}}(?: 000)+|[1-9]\d? \d00(?: 000)?"
)
_SPACED_POSTCODE = regex.compile(r"\d{3} \d\d")
# After capitals it would be a number plate, and before a town a postcode.
_EARLY_YEAR = regex.compile(r"(?<!\p{Lu} )(?!1000)1[0-8]\d\d(?! \p{Lu})")

_CURRENCY_SIGN_BEFORE = regex.compile(r"(?<=\p{Sc} ?)")
_UNIT_AFTER = regex.compile(rf" ?(?:(?P<sign>[\p{{Sc}}%°円元원])|(?P<word>{LETTER}++[23]?+)(?![\d:]|[.-]\w))")
_LABEL_BEFORE = regex.compile(r"""(?<=(?P<label>[\w ]{0,30}\w)[ .:#="']{1,4})""")
_LINKING_WORDS = frozenset({"is", "was", "no", "nr", "number"})
# An identifier that was found before has been blanked by now.
_IDENTIFIER_BEFORE = regex.compile(r"(?<=\0[ ./-])")
_IDENTIFIER_AFTER = regex.compile(r"\)?[ ./-]\0")


def is_ordinary(text: str, start: int, end: int) -> bool:
    """Say whether this run of digits, or of words with digits, is shown to identify nobody."""
    run = text[start:end]
    if text[start - 1 : start] == "+" and sum(map(str.isdigit, run)) >= _DIGITS_OF_A_GROUPED_NUMBER:
        return False
    if _AMOUNTS.fullmatch(run) and _has_unit(text, start, end):
        return True
    if len(run) == 4 and _EARLY_YEAR.match(text, start):
        return not _labels_before(text, start).isdisjoint(_year_labels())
    pieces = [piece.strip("()") for piece in run.split() if piece not in ("-", "/", ".")]
    if not all(map(_ordinary_number().fullmatch, pieces)) or _is_one_grouped_number(pieces):
        return False
    if run.isdecimal() and (_IDENTIFIER_BEFORE.match(text, start) or _IDENTIFIER_AFTER.match(text, end)):
        return False
    return _labels_before(text, start).isdisjoint(words("number_label"))


@cache
def _ordinary_number() -> regex.Pattern[str]:
    """Return the pattern of the numbers that are ordinary by their form alone."""
    currency, unit = any_of(words("currency")), any_of(words("currency", "unit"))
    decimal = r"(?:[1-9]\d{0,4}|0)[.,]\d\d?|\d[.,]\d{3,4}|[1-9]\d\d?\.\d{3}|[1-9]\d{0,2}(?:\.\d{3})+,\d\d"
    round_number = r"[1-9]\d?0{3,5}|[1-9]\d{0,2}(?:\.000)+"
    with_commas = r"[1-9]\d{0,2}(?:,\d{3}){1,3}(?:\.\d\d?)?"
    quantity = rf"(?:\d{{1,3}}|{decimal}|{round_number}|{with_commas})"
    time = rf"{HOUR}(?:[.h][0-5]\d)?(?i:[ap]m|h)?"
    # Each form stands under an example of it.
    forms = {
        "49.99": quantity,
        "2019/20": rf"{YEAR}(?:[-/](?:{YEAR}|\d\d))?",
        "9am-5.30pm": rf"{time}(?:-{time})?",
        "24/7": r"\d\d?[-/:]\d\d?",
        "100-250": r"[1-9]0-[12]?\d0|[1-9]\d0-(?:\d\d0|\d[05]00)",
        "120/80": r"[1-9]\d\d?/[1-9]\d",
        "v2.3.1": r"[vV]?\d\d?(?:\.\d\d?){1,2}",
        "1,2,3": r"\d(?:[-,/]\d){1,3}",
    }
    forms_with_letters = {
        "1990s": r"[12]\d\d0(?:['’]?s|ern?)(?:-\p{L}+)?",
        "4th-7th": r"\d\d?(?:st|nd|rd|th)-\d\d?(?:st|nd|rd|th)",
        "3-year-old": rf"(?:{quantity}|\d\d?[-:]\d\d?)(?:-?\p{{Ll}}{{1,12}}|-\p{{Lu}}\p{{Ll}}+)(?:-\p{{L}}+)*",
        "mid-2019": rf"(?:\p{{L}}+-)*(?<!\p{{Lu}}-)\p{{L}}+-(?:\d\d?|{YEAR})(?:s|th)?(?:-\p{{Ll}}+)*",
        "2019-built": rf"{YEAR}(?:-\p{{L}}{{3,}})+",
        "A4": rf"{LETTER_OR_DIGIT}{{1,3}}(?:-\p{{L}}{{4,}})*",
        "1080p": r"(?:480|720|1080|1440|2160)p",
        "1500mg": rf"(?:{quantity}-)?{_AMOUNT}{unit}|{quantity}-{unit}(?:-\p{{L}}+)*",
        "90x200cm": rf"\d{{1,4}}(?:x\d{{1,4}}){{1,2}}{unit}?",
        "EUR1250": rf"{currency}{_AMOUNT}",
        "covid-19": any_of(words("term")),
    }
    # Most numbers have no letter, and need not be tried against every unit.
    return regex.compile(rf"{'|'.join(forms.values())}|(?=.*\p{{L}})(?:{'|'.join(forms_with_letters.values())})")


def _has_unit(text: str, start: int, end: int) -> bool:
    after = _UNIT_AFTER.match(text, end)
    if after and (after["sign"] or after["word"].lower() in words("currency", "unit")):
        return True
    has_sign = _CURRENCY_SIGN_BEFORE.match(text, start) is not None
    return has_sign or not _labels_before(text, start).isdisjoint(words("currency"))


def _labels_before(text: str, start: int) -> set[str]:
    """Return the last one, two and three words before a number. "Card ending in" and "my PIN is" end in labels."""
    before = _LABEL_BEFORE.match(text, start)
    if before is None:
        return set()
    preceding = before["label"].lower().replace("_", " ").split()
    while preceding and preceding[-1] in _LINKING_WORDS:
        preceding.pop()
    return {" ".join(preceding[-length:]) for length in (1, 2, 3)}


@cache
def _year_labels() -> frozenset[str]:
    return words("year_label").union(months())


def _is_one_grouped_number(pieces: list[str]) -> bool:
    """Say whether small numbers in a row make up a long one. Two years do not, and nor does "50 000"."""
    joined = " ".join(pieces)
    if len(pieces) == 1 or _SPACED_QUANTITY.fullmatch(joined):
        return False
    digits = sum(character.isdigit() for piece in pieces if _PLAIN_NUMBER.fullmatch(piece) for character in piece)
    return digits >= _DIGITS_OF_A_GROUPED_NUMBER or _SPACED_POSTCODE.fullmatch(joined) is not None
