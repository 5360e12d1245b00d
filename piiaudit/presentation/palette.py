"""How a group is spelled and coloured, the same everywhere."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING

from piiaudit.corpus.model import BothSexes

if TYPE_CHECKING:
    import altair as alt

# Marks in this colour take the page's text colour, light or dark.
INK = "currentColor"

_RACES = {"API": "Asian or Pacific Islander"}
_GENDERS = {"F": "Female", "M": "Male"}
BOTH_SEXES = "Given to both sexes"

# Okabe and Ito's colours and Paul Tol's muted ones, both made for colour-blind readers.
_FIXED = {
    "Asian or Pacific Islander": "#E69F00",
    "Black": "#0072B2",
    "Hispanic": "#009E73",
    "White": "#CC79A7",
    "Indigenous": "#D55E00",
    "Multi-race": "#56B4E9",
    "Female": "#AA4499",
    "Male": "#44AA99",
    "Other": "#999933",
    BOTH_SEXES: "#999933",
    "All names": "#6B7F99",
    "All people": "#6B7F99",
}
_SPARE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#AA4499", "#44AA99", "#DDCC77", "#CC6677", "#7A6FCB"),
)
_PALEST = 0.55


def group_label(group: str, by: str | None = None) -> str:
    """Codes spelled out. With `by`, only those of the race and gender columns, as a user's "F" may be a grade."""
    if by is None:
        return (_RACES | _GENDERS).get(group, group)
    attributes, parts = by.casefold().split("+"), group.split("+")
    if len(attributes) != len(parts):
        return group
    genders = _GENDERS | {"Other": BOTH_SEXES} if isinstance(by, BothSexes) else _GENDERS
    spellings = {"race": _RACES, "ethnicity": _RACES, "gender": genders, "sex": _GENDERS}
    return ", ".join(spellings.get(key, {}).get(part, part) for key, part in zip(attributes, parts, strict=True))


def grouping_label(by: str) -> str:
    return " and ".join(by.split("+")) or "all names"


def colour_scale(groups: Iterable[str]) -> "alt.Scale":
    """For codes or spelled-out labels. Pass every group of a grouping, so that a filter moves no colour."""
    import altair as alt

    # Those given to both sexes come last, as "Other" does.
    domain = sorted(set(groups), key=lambda group: group.replace(BOTH_SEXES, "Other"))
    if not all(", " in group for group in domain):
        return alt.Scale(domain=domain, range=list(_colours(domain).values()))
    # An intersection has its first group's colour, in a shade for its second.
    parts = [group.split(", ", 1) for group in domain]
    colours, seconds = _colours(sorted({first for first, _ in parts})), list(dict.fromkeys(rest for _, rest in parts))
    shades = [_paler(colours[first], _PALEST * seconds.index(rest) / max(1, len(seconds) - 1)) for first, rest in parts]
    return alt.Scale(domain=domain, range=shades)


def _colours(groups: list[str]) -> dict[str, str]:
    fixed = {group: _FIXED[group_label(group)] for group in groups if group_label(group) in _FIXED}
    spare = itertools.cycle([colour for colour in _SPARE if colour not in fixed.values()] or _SPARE)
    return {group: fixed.get(group) or next(spare) for group in groups}


def _paler(colour: str, share: float) -> str:
    return "#" + "".join(f"{round(value + (255 - value) * share):02X}" for value in bytes.fromhex(colour[1:]))
