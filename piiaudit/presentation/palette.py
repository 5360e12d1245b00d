"""Decides how a group is spelled and coloured, so that it looks the same everywhere."""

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

_EVERYONE = ("All names", "All people")
_OVERALL = "#6B7F99"
# Okabe and Ito's colours and Paul Tol's muted ones, both made for colour-blind readers.
_FIXED_COLOURS = {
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
    **dict.fromkeys(_EVERYONE, _OVERALL),
}
_SPARE_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#999933",
    "#AA4499",
    "#44AA99",
    "#DDCC77",
    "#CC6677",
    "#7A6FCB",
)
# How far towards white the last shade of a colour lies.
_PALEST_SHADE = 0.55


def group_label(group: str, by: str | None = None) -> str:
    """Spell out the codes in a group's name, such as "API" and "F".

    Given the grouping `by`, only those of the race and gender columns are spelled out, as a user's "F" may be a grade.
    """
    if by is None:
        return (_RACES | _GENDERS).get(group, group)
    attributes = by.casefold().split("+")
    codes = group.split("+")
    if len(attributes) != len(codes):
        return group
    spellings = {"race": _RACES, "ethnicity": _RACES, "gender": _GENDERS, "sex": _GENDERS}
    if isinstance(by, BothSexes):
        spellings["gender"] = _GENDERS | {"Other": BOTH_SEXES}
    labels = [spellings.get(attribute, {}).get(code, code) for attribute, code in zip(attributes, codes, strict=True)]
    return ", ".join(labels)


def grouping_label(by: str) -> str:
    """Put a grouping into words: "race+gender" becomes "race and gender"."""
    return by.replace("+", " and ") or "all names"


def colour_scale(groups: Iterable[str]) -> "alt.Scale":
    """Return a chart's colours for these codes or spelled-out labels.

    Pass every group of a grouping, so that a filter moves no colour.
    """
    import altair as alt

    # Those given to both sexes come last, as "Other" does.
    domain = sorted(set(groups), key=lambda group: group.replace(BOTH_SEXES, "Other"))
    if all(", " in group for group in domain):
        return alt.Scale(domain=domain, range=_intersection_colours(domain))
    return alt.Scale(domain=domain, range=list(_assign_colours(domain).values()))


def one_colour_scale(groups: Iterable[str]) -> "alt.Scale":
    """Return a chart's colours where the groups are too many to have one each. The overall rate keeps its grey."""
    import altair as alt

    domain = list(dict.fromkeys(groups))
    return alt.Scale(domain=domain, range=[_OVERALL if group in _EVERYONE else _SPARE_COLOURS[0] for group in domain])


def _intersection_colours(intersections: list[str]) -> list[str]:
    """Give each intersection its first group's colour, in a shade for its second."""
    pairs = [intersection.split(", ", 1) for intersection in intersections]
    colours = _assign_colours(sorted({first for first, _ in pairs}))
    second_groups = list(dict.fromkeys(second for _, second in pairs))
    steps = max(1, len(second_groups) - 1)
    return [_paler(colours[first], _PALEST_SHADE * second_groups.index(second) / steps) for first, second in pairs]


def _assign_colours(groups: list[str]) -> dict[str, str]:
    """Give well-known groups their own colours, and the others those that are left."""
    fixed = {group: _FIXED_COLOURS[group_label(group)] for group in groups if group_label(group) in _FIXED_COLOURS}
    unused = [colour for colour in _SPARE_COLOURS if colour not in fixed.values()]
    spare = itertools.cycle(unused or _SPARE_COLOURS)
    return {group: fixed[group] if group in fixed else next(spare) for group in groups}


def _paler(colour: str, share_of_white: float) -> str:
    channels = [round(value + (255 - value) * share_of_white) for value in bytes.fromhex(colour[1:])]
    return "#" + bytes(channels).hex().upper()
