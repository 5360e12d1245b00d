"""Which language a text is in: by what a column says, or else by CLD2."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import pycld2

from piiaudit.inputs.tables import heading_key

HEADINGS = ("language", "lang", "locale", "language code", "Sprache", "langue", "idioma", "taal", "lingua")
# The names that exports use beside the English ones.
_NAMES = {
    "en": "englisch anglais inglés eng",
    "de": "deutsch allemand alemán deu ger",
    "fr": "français französisch francés fra fre",
    "es": "español spanisch espagnol castellano spa",
    "it": "italiano italienisch italien ita",
    "nl": "nederlands niederländisch néerlandais nld dut",
    "pt": "português portugiesisch portugais por",
    "pl": "polski polnisch pol",
    "tr": "türkçe türkisch tur",
}
# CLD2 has older codes for these.
_CURRENT = {"iw": "he", "jw": "jv", "no": "nb"}
# CLD2 refuses control characters, and needs nothing but letters.
_NOT_A_WORD = re.compile(
    r"\S*[\d@/_]\S*|[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff\U00010000-\U0010ffff]"
)
# One short text is too little to show that a set has a further language.
_TELLING_LETTERS = 50


def _code(written: str) -> str:
    code = written.lower().partition("-")[0]
    return _CURRENT.get(code, code)


@cache
def _titles() -> dict[str, str]:
    known = ((_code(code), name) for name, code in reversed(pycld2.LANGUAGES))
    return {code: name.replace("_", " ").title() for code, name in known if len(code) == 2 and code not in ("xx", "un")}


@cache
def _codes() -> dict[str, str]:
    codes = {heading_key(name): code for code, names in _NAMES.items() for name in names.split()}
    return codes | {key: code for code, title in _titles().items() for key in (code, heading_key(title))}


def title(code: str) -> str:
    return _titles().get(code, code or "Unknown")


def code_of(cell: str) -> str:
    """From de, de-AT, German or Deutsch. "" for anything else."""
    return _codes().get(heading_key(_code(re.split(r"[-_ (]", cell.strip())[0])), "")


def _detect(text: str, best_effort: bool = False) -> str:
    reliable, _, found = pycld2.detect(_NOT_A_WORD.sub(" ", text[:2000]), isPlainText=True, bestEffort=best_effort)
    return code if reliable and (code := _code(found[0][1])) in _titles() else ""


def identify(texts: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """`given` has the codes that are known already. A text too short to tell takes a language of the others."""
    given = given or [""] * len(texts)
    found = [code or _detect(text) for text, code in zip(texts, given, strict=True)]
    letters: Counter[str] = Counter()
    for text, code, known in zip(texts, found, given, strict=True):
        letters[code] += _TELLING_LETTERS if known else sum(map(str.isalpha, text))
    counts = Counter(code for code in found if code and letters[code] >= _TELLING_LETTERS)
    # In a large set, a stray answer or two is likelier a slip than a language, unless the text is a long one.
    present = [
        code
        for code, count in counts.most_common()
        if code in given or count >= len(texts) / 50 or letters[code] >= 2 * _TELLING_LETTERS * count
    ]

    def settled(text: str, code: str) -> str:
        if code in present or not present:
            return code if present else ""
        return guess if present[1:] and (guess := _detect(text, best_effort=True)) in present else present[0]

    return list(map(settled, texts, found))
