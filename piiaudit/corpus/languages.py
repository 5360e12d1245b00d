"""Finds which language a text is in, by what a column says or else by the py3langid detector."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from piiaudit.inputs.tables import heading_key
from piiaudit.paths import BUILT_IN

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
# Older or wider codes that are still in use.
_CURRENT_CODES = {"iw": "he", "jw": "jv", "no": "nb"}
# Codes and addresses are in no language. They are taken to be ASCII, since in a script without spaces a whole sentence
# would be one word. The pattern is for RE2.
_NOT_A_WORD = r"[!-~]*[0-9@/_][!-~]*"
_CHARACTERS_READ = 1000
# From this probability up, the detector is wrong on about one in a thousand lines of ordinary text.
_SURE_FROM = 0.5
# Below this, its guess is not even used to choose among the languages that a set has.
_GUESS_FROM = 0.05
# The detector's label for what is not language.
_NO_LANGUAGE = "zxx"
# One short text is too little to show that a set has a further language.
_TELLING_LETTERS = 50
# But a few letters show its script. Fewer may be an emoticon.
_TELLING_SCRIPT_LETTERS = 4
_BEYOND_LATIN = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")


def _current_code(written: str) -> str:
    """Reduce a tag such as de-AT, or an older code, to the language's ISO 639 code."""
    code = written.lower().partition("-")[0]
    return _CURRENT_CODES.get(code, code)


@cache
def _titles() -> dict[str, str]:
    """Map the code of each language to its English name."""
    with (BUILT_IN / "languages.csv").open(encoding="utf-8", newline="") as file:
        return {row["code"]: row["name"] for row in csv.DictReader(file)}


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


@cache
def _detector() -> Any:
    """Load the detector, which takes a second. Its dialects are left out, since they would take a language's votes."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([label for label in detector.labels if _current_code(label) in (*_titles(), _NO_LANGUAGE)])
    return detector


def _detect(words: str, sure_from: float = _SURE_FROM) -> str:
    """Return the code of the text's language, or "" if the detector is not so sure."""
    label, probability = _detector().classify(words)
    return _current_code(label) if probability >= sure_from and label != _NO_LANGUAGE else ""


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
    """Choose among a set's languages by the detector's best guess, or else take the commonest in the text's script.

    `scripts` has the set's languages, commonest first, each with its script.
    """
    script = _script(text)
    present = [code for code in scripts if scripts[code] == script]
    if script == "CJK" and not present:  # a Japanese name may have no kana
        present = [code for code in scripts if scripts[code] == "KANA"]
    if not present and script != "LATIN":
        return _detect(text, sure_from=0) or next(iter(scripts), "")
    # Any language's text may be no more than a code or a product's name in Latin letters.
    present = present or list(scripts)
    if len(present) > 1:
        guess = _detect(text, sure_from=_GUESS_FROM)
        if guess in present:
            return guess
    return next(iter(present), "")
