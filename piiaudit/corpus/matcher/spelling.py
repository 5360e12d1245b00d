"""Says what a word is, and gives all the spellings of a name one key."""

import re
import sys
import unicodedata
from functools import cache

from anyascii import anyascii

APOSTROPHES = "'’‘`´ʼʻʹʾʿ′＇׳"
HYPHENS = "-‐‑‒–−－־"
# Hangul is written with spaces, but a name runs on into its particles and titles.
HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"  # Thai, Lao, Burmese and Khmer
    "\u3005\u3041-\u309a\u30a1-\u30fa\u30fc\uff66-\uff9f"  # kana
    f"\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af{HANGUL}"
)

_JOINERS = re.escape(APOSTROPHES + HYPHENS)
_ASCII_WORD = re.compile(r"([A-Za-z][A-Za-z]*+(?:['`-][A-Za-z]++)*+)")
_WITHOUT_JOINERS = str.maketrans("", "", APOSTROPHES + HYPHENS)
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Accents, the vowel points of Hebrew and Arabic, and the stroke that stretches Arabic. Other marks spell a sound.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
# Latin, Greek and Cyrillic.
_ALPHABETIC = re.compile("[\x80-\u052f\u1e00-\u1fff]+")
_INTERCHANGED_LETTERS = str.maketrans("ىیةکəƏ", "ييهكaa")
# The second letter of ae, oe, ue, aa and dj, which stand for ä, ö or ø, ü, å and đ. Zoe and Joey keep their e.
_SPELT_OUT_ACCENT = re.compile("(?<=[aou])e(?=[^aeiouy])|(?<=a)a|(?<=d)j")


@cache
def _word_pattern() -> re.Pattern[str]:
    """Compile the pattern of a word in any script. `re` is quicker than `regex`, but has no class for marks."""
    marks = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code)).startswith("M"))
    letter = rf"[^\W\d_{UNSPACED}{_JOINERS}]"
    letters = f"{letter}+(?:[{marks}]+{letter}*)*"
    return re.compile(f"({letters}(?:[{_JOINERS}]{letters})*|[{UNSPACED}]+)")


def split_words(text: str) -> list[str]:
    """Cut a text into gaps and words by turns, starting and ending with a gap.

    A word keeps its inner hyphens and apostrophes. In a script without spaces, it is a whole run of characters.
    """
    return (_ASCII_WORD if text.isascii() else _word_pattern()).split(text)


def is_unspaced(word: str) -> bool:
    """Say whether a word is in a script whose names have no space after them, such as Chinese."""
    return not word.isascii() and _UNSPACED.match(word) is not None


def plain(word: str) -> str:
    """Write a word in lower case, with no accents, hyphens or apostrophes. Greek and Cyrillic become Latin."""
    if word.isascii():
        return word.lower() if word.isalpha() else word.lower().translate(_WITHOUT_JOINERS)
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", word.translate(_WITHOUT_JOINERS)))
    bare = unicodedata.normalize("NFC", bare).translate(_INTERCHANGED_LETTERS).casefold()
    return _ALPHABETIC.sub(lambda letters: anyascii(letters[0]), bare).lower().translate(_WITHOUT_JOINERS)


def has_other_accents(word: str, name: str) -> bool:
    """Say whether a word and a part of a name both have accents, and differ in them: nguyện and Nguyễn."""
    if word.isascii() or name.isascii():
        return False
    key = fold(word)
    # Vietnamese puts a tone on either of two vowels, so the order of the marks does not count.
    letters, *spellings = (
        sorted(unicodedata.normalize("NFD", spelling.casefold()))
        for spelling in [word, *split_words(name)[1::2]]
        if fold(spelling) == key and not spelling.isascii()
    )
    return bool(spellings) and letters not in spellings


def fold(word: str) -> str:
    """Return the key that a name's spellings share: Müller, MUELLER and muller, or O'Neil and Oneil."""
    # One object for each key saves memory, and makes comparing keys quick.
    return sys.intern(_SPELT_OUT_ACCENT.sub("", plain(word)))
