"""Tells whether a word is a regular English form of another.

NLTK strips endings without applying the rules of spelling, and so takes Jared for a form of "jar".
"""

import re

_VOWEL_GROUP = re.compile("[aeiouy]+")
_SHORT_VOWEL_AND_CONSONANT = re.compile("(?:[^aeiouy]|qu)*[aeiou][^aeiouwxy]")
_CONSONANT_AND_Y = re.compile(".*[^aeiou]y")


def is_regular_form(word: str, base: str, part_of_speech: str) -> bool:
    """Say whether English makes this word from the base. The part of speech is WordNet's "n", "v" or "a"."""
    if part_of_speech == "n":
        return word in _with_s(base) or (base.endswith("man") and word == f"{base[:-3]}men")
    if part_of_speech == "v":
        return word in (*_with_s(base), _with_ending(base, "ed"), _with_ending(base, "ing"))
    return _takes_er(base) and word in (_with_ending(base, "er"), _with_ending(base, "est"))


def _with_s(base: str) -> tuple[str, ...]:
    if base.endswith(("s", "x", "z", "sh")):
        return (f"{base}es",)
    if base.endswith(("ch", "o")):  # churches but monarchs, heroes but pianos
        return f"{base}es", f"{base}s"
    if _CONSONANT_AND_Y.fullmatch(base):
        return (f"{base[:-1]}ies",)
    return (f"{base}s",)


def _with_ending(base: str, ending: str) -> str:
    """Add an ending that starts with a vowel, as in jarred, baked, seeing and tidier."""
    if _SHORT_VOWEL_AND_CONSONANT.fullmatch(base):
        return base + base[-1] + ending
    if ending == "ing" and base.endswith(("ee", "oe", "ye")):
        return base + ending
    if ending != "ing" and _CONSONANT_AND_Y.fullmatch(base):
        return f"{base[:-1]}i{ending}"
    return base.removesuffix("e") + ending


def _takes_er(adjective: str) -> bool:
    """Say whether an adjective is short enough for -er and -est. "Oliver" does not mean "more olive"."""
    syllables = len(_VOWEL_GROUP.findall(adjective.removesuffix("e")))
    return syllables <= 1 or (syllables == 2 and adjective.endswith(("y", "ow", "er")))
