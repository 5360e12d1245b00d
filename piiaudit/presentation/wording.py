"""Numbers and groups in plain words."""

import math
from collections.abc import Iterable

from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import BOTH_SEXES, group_label, grouping_label

NO_PROXY = (
    "Names are associated with groups in public statistics or in your own list. "
    "A name does not tell a person's race or gender, and piiaudit never guesses either."
)

TERMS = {
    "fnr": "Miss rate, or false negative rate (FNR): the share of sentences in which the name was not fully hidden.",
    "fned": "False negative equality difference (FNED): how far a group's miss rate lies from the overall one, "
    "on average. Zero means that all groups are served alike.",
    "gap": "The largest difference between two groups' miss rates, in percentage points.",
    "over-masking": "The share of the other text in a sentence that is hidden although it is not personal data.",
    "interval": "A 95% interval: the range in which the rate for all names or people of this kind plausibly lies. "
    "More of them make it narrower.",
    "p": "The p-value: how often luck alone would give a difference this large if the groups were served alike.",
    "threshold": "Maskers give each detection a confidence score. Those under the threshold are ignored.",
    "rule": "Whether a name counts as hidden only when it is marked as a person, or under any label, such as a place.",
    "scope": "If your templates are a sample of real messages, choose text like them: the intervals then allow for "
    "other messages being easier or harder, and are wider.",
    "min group": "Smaller groups are shown and marked, but left out of the gap and the tests.",
    "level": "A difference is called significant when its p-value is under this level, divided by the number of "
    "tests that were planned (Bonferroni's correction).",
}

RULES = {"person": "Only when marked as a person", "any": "Under any label"}


def in_100(rate: float) -> str:
    """Never rounds some to none, or most to all."""
    if math.isnan(rate):
        return "no data"
    if 0 < rate < 0.005:
        return "fewer than 1 in 100"
    return "more than 99 in 100" if 0.995 <= rate < 1 else f"{rate * 100:.0f} in 100"


def one_in(rate: float) -> str:
    """The plainest fraction that is off by at most a twentieth of the rate, and by at most two points."""
    if rate == 1:
        return "all"
    plain = [(1, round(1 / rate))] if 0.005 <= rate < 0.6 else []
    for part, whole in (*plain, *((round(rate * whole), whole) for whole in (3, 4, 5, 10) if rate > 0)):
        if part < whole and abs(part / whole - rate) <= min(rate / 20, 0.02):
            return f"about {part} in {whole}"
    return f"about {in_100(rate)}" if 0.005 <= rate < 0.995 else in_100(rate)


def two_figures(part: float, whole: float) -> float:
    """An estimated number of people, which rounding never takes beyond the whole."""
    return min(float(f"{part:.2g}"), whole)


def some_of(part: float, whole: float) -> str:
    """As in "about 310 of 1,280"."""
    shown = two_figures(round(part), whole)
    if not 0 < shown < whole:
        which = (
            "none" if part == 0 else "all" if math.isclose(part, whole) else "nearly all" if shown else "fewer than 1"
        )
        return f"{which} of {whole:,.0f}"
    return f"about {shown:,.0f} of {whole:,.0f}"


def only_scored(share: float, nouns: str) -> str:
    """What a finding adds when over 5% of its texts are unscored."""
    return f" Only {in_100(share)} {nouns} could be scored." if share < 0.95 else ""


def percent(rate: float) -> str:
    if math.isnan(rate):
        return "no data"
    return "<0.1%" if 0 < rate < 0.0005 else ">99.9%" if 0.9995 <= rate < 1 else f"{rate:.1%}"


def points(difference: float, *, signed: bool = False) -> str:
    return "not assessed" if math.isnan(difference) else f"{plain_points(difference, signed=signed)} points"


def plain_points(difference: float, *, signed: bool = False) -> str:
    return f"{round(difference * 100, 1) + 0:{'+' if signed else ''}.1f}".replace("-", "−")


def percent_range(low: float, high: float) -> str:
    return "no data" if math.isnan(low) else f"{low * 100:.1f} to {high:.1%}"


def points_range(low: float, high: float) -> str:
    return "no data" if math.isnan(low) else f"{plain_points(low)} to {points(high)}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else "p > 0.99" if p > 0.99 else f"p = {level(p)}"


def level(p: float) -> str:
    return f"{p:.2g}" if p >= 0.0001 else f"{p:.1e}"


def moves(before: str, after: str) -> str:
    return f"stays at {before}" if before == after else f"goes from {before} to {after}"


def listed(items: Iterable[str], most: int = 6) -> str:
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def plural(noun: str) -> str:
    return "people" if noun == "person" else f"{noun}s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def names_of(group: str, by: str, noun: str = "names") -> str:
    """As in "Black-associated names"."""
    if by == NO_GROUPING:
        return noun
    label = group_label(group, by)
    if label == BOTH_SEXES:
        return f"{noun} given to both sexes"
    if by.casefold() in ("gender", "sex") and label in ("Female", "Male"):
        return f"{label.lower()}-associated {noun}"
    if by.casefold() in ("race", "ethnicity") and label != "Other":
        return f"{label}-associated {noun}"
    return f"names in the {grouping_label(by)} group “{label}”"
