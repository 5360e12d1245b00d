"""This module splits names as audits of plan formats 1 and 2 did, so that their sentences can be made again.

It must never change, since those audits' results point into the sentences that it gives.
"""

import re

_SUFFIX = re.compile(r",? (jr|sr|ii|iii|iv)\.?$", re.IGNORECASE)
_PARTICLES = """
    al bin bint binti da das de del della den der di dos du el ibn la las le los st ten ter van von zu zur
"""
_PARTICLE_WORDS = frozenset(_PARTICLES.split())


def legacy_form_parts(listed: list[str], forms: list[str]) -> dict[str, list[str]]:
    """Return the columns of `Plan.forms` that those formats lack, from the listed names and the forms' texts."""
    are_full = sum(" " in name for name in listed) > len(listed) / 2
    parts = [_first_and_last(text) if are_full and " " in text else ("", "") for text in forms]
    # Those audits asked a masker to hide titles and degrees too.
    return {
        "given": [first for first, _ in parts],
        "family": [last for _, last in parts],
        "title": [""] * len(forms),
        "degree": [""] * len(forms),
    }


def _first_and_last(name: str) -> tuple[str, str]:
    """Split a full name into its first word that is no initial, and its last with any particles: Ana, de la Cruz."""
    before_comma, _, after_comma = _SUFFIX.sub("", name).partition(", ")
    words = (after_comma or before_comma).split() or [name]
    if after_comma:
        surname = before_comma
        given_names = words
    else:
        start = len(words) - 1
        while start > 1 and words[start - 1].lower() in _PARTICLE_WORDS:
            start -= 1
        surname = " ".join(words[start:])
        given_names = words[:start] or words
    spelt_out = [word for word in given_names if len(word.rstrip(".")) > 1]
    return (spelt_out or given_names)[0], surname
