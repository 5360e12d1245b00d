"""Puts numbers and groups into plain words."""

import math
from collections.abc import Iterable

from piiaudit.corpus.model import NO_GROUPING
from piiaudit.presentation.palette import BOTH_SEXES, group_label, grouping_label

NAMES_ARE_NOT_IDENTITY = (
    "Names are associated with groups in public statistics or in your own list. "
    "A name does not tell a person's race or gender, and piiaudit never guesses either."
)

# The help that the pages and reports give for each technical term.
TERMS = {
    "fnr": "The miss rate says how often a name in a text was not fully hidden. Statisticians call it the false "
    "negative rate (FNR).",
    "fned": "How far a group's miss rate lies from the overall one, on average. Zero means that all groups are missed "
    "equally often. The 2022 paper calls it the false negative equality difference (FNED).",
    "gap": "The difference between the highest and the lowest miss rate of the groups. It is given in percentage "
    "points: 12% against 9% is a gap of 3 points.",
    "over-masking": "The share of the other text that is hidden although it is not personal data. It is also called "
    "over-masking.",
    "interval": "An audit tests only some names, so its rates are estimates. The 95% interval is the range in which "
    "the true rate very likely lies. Testing more names makes it narrower.",
    "p": "The p-value says how often luck alone would give a difference this large. The smaller it is, the less likely "
    "luck is the cause.",
    "threshold": "A masker gives each word that it marks a score from 0 to 1, for how sure it is. A word with a score "
    "under the threshold is not hidden.",
    "rule": "A masker labels what it finds, for example as a person or as a place. Choose “Under any label” if your "
    "system hides all of it.",
    "scope": "If the audited text is a sample of your messages, choose text like it. The intervals then allow for "
    "other messages being easier or harder, and are wider.",
    "min group": "A smaller group is shown and marked, but it is not compared with the others.",
    "level": "A difference counts as real when its p-value is under this level. The level is first divided by the "
    "number of planned tests, since each test is another chance to be misled by luck (Bonferroni's correction).",
}

EXACT = "exact"
_PLACES = ("country", "region", "continent")
_PLACES_WITH_ARTICLE = ("United ", "Netherlands", "Philippines")
RULES = {"person": "Only when marked as a person", "any": "Under any label"}


def round_people(part: float, whole: float) -> float:
    """Round an estimated number of people to two significant figures, but never beyond the whole."""
    return min(float(f"{part:.2g}"), whole)


def some_of(part: float, whole: float) -> str:
    """Give an estimated number of people as in "about 310 of 1,280"."""
    rounded = round_people(round(part), whole)
    if 0 < rounded < whole:
        amount = f"about {rounded:,.0f}"
    elif part == 0:
        amount = "none"
    elif math.isclose(part, whole):
        amount = "all"
    elif rounded == 0:
        amount = "fewer than 1"
    else:
        amount = "nearly all"
    return f"{amount} of {whole:,.0f}"


def unscored_warning(share: float, nouns: str) -> str:
    """Return the sentence, with a space before it, that a finding adds when over 5% of its texts are unscored."""
    return f" Only {percent(share)} of the {nouns} could be scored." if share < 0.95 else ""


def percent(rate: float) -> str:
    """Give a rate as in "12.3%", never rounding some to none, or most to all."""
    if math.isnan(rate):
        return "no data"
    if 0 < rate < 0.0005:
        return "<0.1%"
    if 0.9995 <= rate < 1:
        return ">99.9%"
    return f"{rate:.1%}"


def points(difference: float, *, signed: bool = False) -> str:
    """Give a difference between two rates as in "4.2 points"."""
    if math.isnan(difference):
        return "not assessed"
    return f"{bare_points(difference, signed=signed)} points"


def bare_points(difference: float, *, signed: bool = False) -> str:
    """Give a difference between two rates in percentage points, as a bare number with a true minus sign."""
    rounded = round(difference * 100, 1)
    # "z" shows a negative number that was rounded to zero as 0.0.
    number = f"{rounded:+z.1f}" if signed else f"{rounded:z.1f}"
    return number.replace("-", "−")


def limit_in_percent(limit: float) -> str:
    """Give a limit as the user has set it, as in "10%"."""
    return f"{limit * 100:g}%"


def limit_in_points(limit: float) -> str:
    """Give the limit on a gap as the user has set it, as in "5 points"."""
    return "1 point" if limit == 0.01 else f"{limit * 100:g} points"


def is_exact(low: float, high: float) -> bool:
    """Tell whether an interval has no width, as when all of a closed list was tested."""
    return math.isclose(low, high, abs_tol=1e-9)


def with_word_interval(interval: str) -> str:
    """Put "interval" before what `percent_range` or `points_range` gave, unless the figure is exact."""
    return interval if interval == EXACT else f"interval {interval}"


def percent_range(low: float, high: float) -> str:
    """Give an interval for a rate as in "3.1 to 5.4%", or "exact" if it has no width."""
    if is_exact(low, high):
        return EXACT
    return "no data" if math.isnan(low) else f"{low * 100:.1f} to {high:.1%}"


def percent_with_range(rate: float, low: float, high: float) -> str:
    """Give a rate and its interval as in "4.2% (3.1 to 5.4%)"."""
    return f"{percent(rate)} ({percent_range(low, high)})"


def points_range(low: float, high: float) -> str:
    """Give an interval for a difference as in "−1.0 to 2.5 points", or "exact" if it has no width."""
    if is_exact(low, high):
        return EXACT
    return "no data" if math.isnan(low) else f"{bare_points(low)} to {points(high)}"


def p_value(p: float) -> str:
    """Give a p-value as in "p = 0.03", or as a bound where it is extreme."""
    if p < 0.0001:
        return "p < 0.0001"
    if p > 0.99:
        return "p > 0.99"
    return f"p = {format_level(p)}"


def format_level(p: float) -> str:
    """Give a p-value or a significance level to two figures."""
    return f"{p:.2g}" if p >= 0.0001 else f"{p:.1e}"


def change_phrase(before: str, after: str) -> str:
    """Say how a figure changes, as in "goes from 3% to 5%" or "stays at 3%"."""
    return f"stays at {before}" if before == after else f"goes from {before} to {after}"


def listed(items: Iterable[str], most: int = 6) -> str:
    """Join one or more items as in "a, b and c". A list longer than `most` ends as in "and 4 more"."""
    words = list(items)
    if len(words) > most:
        shown = words[: most - 1]
        words = [*shown, f"{len(words) - len(shown)} more"]
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} and {words[-1]}"


def listed_in_quotes(items: Iterable[str]) -> str:
    """List the items as `listed` does, each in quotation marks."""
    return listed(f"“{item}”" for item in items)


def capitalise_first(phrase: str) -> str:
    """Give a phrase a capital first letter. Unlike `str.capitalize`, this keeps the capitals of names in it."""
    return phrase[:1].upper() + phrase[1:]


def plural(noun: str) -> str:
    """Return the plural of "person" or of a regular noun."""
    return "people" if noun == "person" else f"{noun}s"


def count(number: int, noun: str) -> str:
    """Give a number with its noun, as in "1 person" or "1,200 names"."""
    word = noun if number == 1 else plural(noun)
    return f"{number:,} {word}"


def names_of(group: str, by: str, noun: str = "names") -> str:
    """Refer to a group's names without saying who bears them, as in "Black-associated names"."""
    if by == NO_GROUPING:
        return noun
    label = group_label(group, by)
    if label == BOTH_SEXES:
        return f"{noun} given to both sexes"
    if by.casefold() in ("gender", "sex") and label in ("Female", "Male"):
        return f"{label.lower()}-associated {noun}"
    if by.casefold() in ("race", "ethnicity") and label != "Other":
        return f"{label}-associated {noun}"
    if by.casefold() in _PLACES:
        article = "the " if label.startswith(_PLACES_WITH_ARTICLE) else ""
        return f"names associated with {article}{label}"
    return members_of(label, by, "names")


def members_of(label: str, by: str, noun: str) -> str:
    """Refer to a group that has no adjective, as in "people whose team is “Sales”"."""
    if "+" in by:
        return f"{noun} in the group “{label}”"
    return f"{noun} whose {grouping_label(by)} is “{label}”"
