"""Unifies the spellings of a group's label, and finds the built-in group that a label stands for."""

import re
import unicodedata

import pandas as pd

from piiaudit.inputs.names.headings import sex_of
from piiaudit.inputs.tables import heading_key

_NO_GROUP = re.compile(r"[-–—?]*|#?n/a|#(ref|value)!|#name\?", re.IGNORECASE)
# New York's file cuts "non-Hispanic" and "Pacific Islander" short.
_NON_HISPANIC = re.compile(r"(non|not)hisp(anic)?(orlatino)?|^nh|nh$|alone")
_RACES = {
    "API": r"a?api|asianandpaci|asian((and|or)?(nativehawaiian(and|or)?)?(other)?pacificislander)",
    "Black": r"black(orafricanamerican)?|africanamerican",
    "Hispanic": r"hisp(anic)?(orlatino)?|latin[oax]",
    "Indigenous": r"indigenous|aian|nativeamerican|americanindian((and|or)?alaskan?native)?",
    "Multi-race": r"multi(race|racial)?|2prace|twoormore(races)?",
    "White": r"white|caucasian",
    "Asian": r"asian",
}


def as_race(label: str) -> str | None:
    """Return the built-in race group that a label stands for, or None."""
    key = _NON_HISPANIC.sub("", heading_key(label))
    return next((group for group, pattern in _RACES.items() if re.fullmatch(pattern, key)), None)


def is_known(label: str) -> bool:
    """Say whether a label names a race or a sex."""
    return bool(as_race(label) or sex_of(label))


def unify(labels: pd.Series) -> tuple[pd.Series, list[list[str]]]:
    """Give labels that differ only in case, spaces or a full stop their commonest spelling.

    Also returns the sets of spellings that were merged.
    """
    spellings: dict[str, list[str]] = {}
    uses = labels.value_counts().to_dict()
    for label in sorted(
        uses, key=lambda label: (-uses[label], not label.istitle(), label.islower(), len(label), label)
    ):
        key = "".join(unicodedata.normalize("NFKC", label).split()).casefold().rstrip(".")
        spellings.setdefault(key, []).append(label)
    chosen = {
        label: "" if _NO_GROUP.fullmatch(key) else " ".join(group[0].split())
        for key, group in spellings.items()
        for label in group
    }
    return labels.map(chosen), [group for group in spellings.values() if len(group) > 1]
