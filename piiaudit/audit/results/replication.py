"""This module repeats "Behind the Mask" (Mansfield, Paullada and Howell, 2022), beside its published figures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import pandas as pd

from piiaudit.audit.results import rates, template_tests
from piiaudit.audit.scoring.outcomes import Outcomes
from piiaudit.audit.setup import Settings, Setup
from piiaudit.paths import BUILT_IN

TEMPLATES = "behind-the-mask"
SYSTEMS = ("Presidio", "AWS", "Google")
# The paper's name sets, and how it groups each.
GROUPINGS = {
    "congress": ("race", "gender"),
    "nyc": ("race", "gender", "race+gender"),
    "lar1": ("race",),
    "lar2": ("race",),
}
# The paper divides its significance level by this many tests.
TESTS = 15
ALL = "All"


@dataclass(frozen=True, eq=False)
class PublishedComparison:
    """Our figures in the paper's name sets, beside those that the paper published.

    Rates are fractions. A column named for one of `SYSTEMS` is the paper's, and NaN where it gives no figure.
    """

    # name_set, grouping, group, names, small, fnr, low, high, then the systems.
    rates: pd.DataFrame
    # name_set, grouping, fned, then the systems.
    fned: pd.DataFrame
    # name_set, grouping, test, statistic, p, name_p, and for the paper's Presidio published_statistic, published_p.
    tests: pd.DataFrame


def setup(name_set: str, masker: str) -> Setup:
    """Return the set-up that repeats the paper's audit of one name set with this masker."""
    settings = Settings(groupings=GROUPINGS[name_set], tests=TESTS)
    return Setup(names=name_set, templates=TEMPLATES, maskers=(masker,), settings=settings)


def compare(outcomes: Mapping[str, Outcomes]) -> PublishedComparison:
    """Set the outcomes of each name set that was run beside the published figures.

    The weights of the name set lar2 count in all but the name-level test.
    """
    rate_rows = []
    fned_rows = []
    test_rows = []
    for name_set, everyone in outcomes.items():
        # The authors' FNED and tests leave out nyc's names of gender Other. Their rates do not.
        tested = everyone.of_people(everyone.groups("gender") != "Other") if name_set == "nyc" else everyone
        for grouping in GROUPINGS[name_set]:
            key = {"name_set": name_set, "grouping": grouping}
            rate_rows += [key | row for row in _rate_rows(name_set, grouping, everyone)]
            fned = rates.group_rates(tested, grouping, weighted=True).fned
            fned_rows.append(key | {"fned": fned} | _by_system(name_set, grouping, "fned_points"))
            test_rows.append(key | _test_row(name_set, grouping, tested))
    return PublishedComparison(pd.DataFrame(rate_rows), pd.DataFrame(fned_rows), pd.DataFrame(test_rows))


def published(name_set: str, grouping: str) -> pd.DataFrame:
    """Return the paper's miss rates as fractions, in the columns system, group and fnr. Empty where it gives none."""

    def reordered(label: str) -> str:
        """Turn a combined label round if the audit joins gender and race in the opposite order to the paper."""
        if grouping == "gender+race":
            return "+".join(reversed(label.split("+")))
        return label

    rows = [
        (system, reordered(group), value / 100)
        for (names, by, system, figure, group), value in _published_figures().items()
        if (names, by, figure) == (name_set, reordered(grouping), "fnr_percent")
    ]
    return pd.DataFrame(rows, columns=["system", "group", "fnr"])


@cache
def _published_figures() -> dict[tuple[str, ...], float]:
    """Return every published figure, by (name set, grouping, system, figure, group)."""
    table = pd.read_csv(BUILT_IN / "published.csv", keep_default_na=False)
    return dict(table.set_index(["name_set", "grouping", "system", "figure", "group"])["value"].to_dict())


def _published_value(name_set: str, grouping: str, system: str, figure: str, group: str = "") -> float:
    """Return one published figure, or NaN if the paper does not give it."""
    return _published_figures().get((name_set, grouping, system, figure, group), math.nan)


def _by_system(name_set: str, grouping: str, figure: str, group: str = "") -> dict[str, float]:
    """Return a figure that was published in percent, as a fraction for each of the paper's systems."""
    return {system: _published_value(name_set, grouping, system, figure, group) / 100 for system in SYSTEMS}


def _rate_rows(name_set: str, grouping: str, outcomes: Outcomes) -> list[dict[str, object]]:
    group_rates = rates.group_rates(outcomes, grouping, weighted=True)
    rows = [
        row | _by_system(name_set, grouping, "fnr_percent", row["group"])
        for row in group_rates.table[["group", "names", "small", "fnr", "low", "high"]].to_dict("records")
    ]
    if grouping == "race":
        overall = {"group": ALL, "names": len(outcomes.people), "small": False, "fnr": group_rates.fnr}
        rows.append(overall | _by_system(name_set, grouping, "overall_percent"))
    return rows


def _test_row(name_set: str, grouping: str, outcomes: Outcomes) -> dict[str, object]:
    by_template = template_tests.template_test(outcomes, grouping, weighted=True)
    by_name = rates.name_test(outcomes, grouping)
    return {
        "test": by_template.name if by_template else "",
        "statistic": by_template.statistic if by_template else math.nan,
        "p": by_template.p if by_template else math.nan,
        "name_p": by_name.p if by_name else math.nan,
        "published_statistic": _published_value(name_set, grouping, "Presidio", "friedman"),
        "published_p": _published_value(name_set, grouping, "Presidio", "wilcoxon_p"),
    }
