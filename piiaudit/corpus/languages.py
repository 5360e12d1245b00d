"""Finds which language a text is in, by what a column says or else by the CLD2 detector."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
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
_CURRENT_CODES = {"iw": "he", "jw": "jv", "no": "nb"}
# CLD2 refuses control characters, and needs nothing but letters. Codes and addresses are taken to be ASCII, since in a
# script without spaces a whole sentence would be one word. The pattern is for RE2.
_NOT_A_WORD = r"[!-~]*[0-9@/_][!-~]*|[\x00-\x1f\x7f-\x9f\x{fdd0}-\x{fdef}\x{fffe}-\x{10ffff}]"
_CHARACTERS_READ = 2000
# One short text is too little to show that a set has a further language.
_TELLING_LETTERS = 50
# But a few letters show its script. Fewer may be an emoticon.
_TELLING_SCRIPT_LETTERS = 4
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")


def _current_code(written: str) -> str:
    """Reduce a tag such as de-AT, or one of CLD2's older codes, to the language's ISO 639 code."""
    code = written.lower().partition("-")[0]
    return _CURRENT_CODES.get(code, code)


@cache
def _titles() -> dict[str, str]:
    """Map the code of each language that CLD2 knows to its English name."""
    known = ((_current_code(code), name) for name, code in reversed(pycld2.LANGUAGES))
    return {code: name.replace("_", " ").title() for code, name in known if len(code) == 2 and code not in ("xx", "un")}


@cache
def _codes() -> dict[str, str]:
    """Map each known spelling of a language, as a heading key, to its code."""
    codes = {heading_key(name): code for code, names in _NAMES.items() for name in names.split()}
    return codes | {key: code for code, title in _titles().items() for key in (code, heading_key(title))}


def title(code: str) -> str:
    """Return a language's English name, or its code if that is not known."""
    return _titles().get(code, code or "Unknown")


def code_of(cell: str) -> str:
    """Return the code of a language written as de, de-AT, German or Deutsch, or "" for anything else."""
    return _codes().get(heading_key(_current_code(re.split(r"[-_ (]", cell.strip())[0])), "")


def _words_only(texts: Sequence[str]) -> list[str]:
    """Return the start of each text, without what is in no language."""
    starts = pa.array([text[:_CHARACTERS_READ].encode(errors="replace") for text in texts], pa.large_string())
    return list(pc.replace_substring_regex(starts, _NOT_A_WORD, " ").to_pylist())


def _detect(words: str, best_effort: bool = False) -> str:
    """Return the code of the language that CLD2 finds, or "" if it is not sure."""
    reliable, _, guesses = pycld2.detect(words, isPlainText=True, bestEffort=best_effort)
    code = _current_code(guesses[0][1])
    return code if reliable and code in _titles() else ""


def identify(texts: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    """Return the language code of each text. One that is too short to tell takes a language of the others.

    That is never one in another script: a short Japanese text among English ones is Japanese.
    `given` has the codes that are known already, and "" for the other texts.
    """
    given = given or [""] * len(texts)
    words = _words_only(texts)
    detected = [code or _detect(text) for text, code in zip(words, given, strict=True)]
    present = _languages_present(texts, detected, given)
    scripts = {code: _script(words[detected.index(code)]) for code in present}
    return [code if code in present else _likeliest(text, scripts) for text, code in zip(words, detected, strict=True)]


def guess(text: str) -> str:
    """Return the language of a text by itself, or "" if that is not clear. It asks less evidence than `identify`."""
    return _detect(_words_only([text])[0])


def _script(text: str) -> str:
    """Return the first word of Unicode's name for the script of most of a text's letters, such as "LATIN"."""
    letters = _BEYOND_LATIN.findall(text)
    if len(letters) < _TELLING_SCRIPT_LETTERS or 2 * len(letters) < sum(map(str.isalpha, text)):
        return "LATIN"
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in letters)
    # Japanese mixes kana with Chinese characters.
    return "KANA" if scripts["HIRAGANA"] or scripts["KATAKANA"] else scripts.most_common(1)[0][0]


def _languages_present(texts: Sequence[str], detected: Sequence[str], given: Sequence[str]) -> list[str]:
    """List the languages that a set of texts shows enough evidence of, commonest first."""
    texts_by_language = Counter(detected)
    letters: Counter[str] = Counter()
    for text, code, given_code in zip(texts, detected, given, strict=True):
        if letters[code] >= 2 * _TELLING_LETTERS * texts_by_language[code]:  # more would change nothing below
            continue
        letters[code] += _TELLING_LETTERS if given_code else sum(map(str.isalpha, text))
    counts = Counter(code for code in detected if code and letters[code] >= _TELLING_LETTERS)
    given_codes = set(given)
    # In a large set, a stray answer or two is likelier a slip than a language, unless the text is a long one.
    return [
        code
        for code, count in counts.most_common()
        if code in given_codes or count >= len(texts) / 50 or letters[code] >= 2 * _TELLING_LETTERS * count
    ]


def _likeliest(text: str, scripts: dict[str, str]) -> str:
    """Choose among a set's languages by CLD2's best guess, or else take the commonest in the text's script.

    `scripts` has the set's languages, commonest first, each with its script.
    """
    script = _script(text)
    present = [code for code in scripts if scripts[code] == script]
    if script == "CJK" and not present:  # a Japanese name may have no kana
        present = [code for code in scripts if scripts[code] == "KANA"]
    if not present and script != "LATIN":
        return _detect(text, best_effort=True) or next(iter(scripts), "")
    # Any language's text may be no more than a code or a product's name in Latin letters.
    present = present or list(scripts)
    if len(present) > 1:
        guess = _detect(text, best_effort=True)
        if guess in present:
            return guess
    return next(iter(present), "")
