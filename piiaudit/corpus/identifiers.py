"""Columns of a user's table that point at people instead of sorting them into groups."""

import re

import pandas as pd

from piiaudit.corpus import census

_COMMON_FIRST_NAMES = 3000
_ABOUT_A_PERSON = re.compile(
    r"manager|mgr|supervisor|boss|reports to|contact|spouse|partner|kin\b|parent|guardian|owner|agent|mentor|"
    r"teacher|doctor|physician|(first|last|given|family|full|sur|nick|user|maiden)[ _]?name",
    re.IGNORECASE,
)
_ABOUT_A_NUMBER = re.compile(
    r"phone|mobile|\btel\b|\bssn\b|passport|(staff|employee|customer|account)[ _]?(id|n)", re.I
)
# Such as 1980-1989 or $25,000 to $49,999.
_RANGE = r"\D*\d[\d,.]*\D{0,2}\s*(?:-|–|to)\s*\D?\d[\d,.]*\D*"


def identifies_people(table: pd.DataFrame, column: str) -> str | None:
    """What the column seems to hold, if that is no kind of group."""
    filled = table[column][table[column] != ""]
    values = pd.Series(filled.unique(), dtype=str)
    if values.empty:
        return None

    def most(flags: pd.Series) -> bool:
        return bool(flags.mean() > 0.5)

    digits = values.str.count(r"\d")
    if most(values.str.contains(r"\w@\w")):
        return "e-mail addresses"
    if most((digits >= 6) & ~values.str.fullmatch(_RANGE)) or (_ABOUT_A_NUMBER.search(column) and most(digits >= 3)):
        return "personal numbers or dates"
    if most(values.isin(table["name"]) & (values.str.len() > 2)) or _look_like_names(values, column):
        return "people's names"
    if len(filled) >= 10 and len(values) > 0.8 * len(filled):
        return "a value of its own for nearly every name"
    return None


def _look_like_names(values: pd.Series, heading: str) -> bool:
    """Full names do by themselves. Single words could be anything, so they need a heading that suggests a person."""
    suggested = bool(_ABOUT_A_PERSON.search(heading))
    words = values.str.title().str.findall(r"[^\W\d_]{2,}")
    candidates = words[words.str.len().between(1 if suggested else 2, 4)]
    if len(candidates) <= len(values) / 2:
        return False
    first_names = set(census.first_names().commonest()[:_COMMON_FIRST_NAMES])
    known = sum(not first_names.isdisjoint(found) for found in candidates)
    return known > len(values) / 2 or (
        suggested and len(values) > 2 and (words.str.len() > 1).mean() > 0.8 and known > 0
    )
