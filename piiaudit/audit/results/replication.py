"""Repeat "Behind the Mask" (Mansfield, Paullada and Howell, 2022), and set our figures beside the published ones."""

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
    """Rates are fractions. A column named for one of `SYSTEMS` is the paper's, and NaN where it gives no figure."""

    # name_set, grouping, group, names, small, fnr, low, high, then the systems.
    rates: pd.DataFrame
    # name_set, grouping, fned, then the systems.
    fned: pd.DataFrame
    # name_set, grouping, test, statistic, p, name_p, and for the paper's Presidio published_statistic, published_p.
    tests: pd.DataFrame


def setup(name_set: str, masker: str) -> Setup:
    settings = Settings(groupings=GROUPINGS[name_set], tests=TESTS)
    return Setup(names=name_set, templates=TEMPLATES, maskers=(masker,), settings=settings)


def compare(outcomes: Mapping[str, Outcomes]) -> PublishedComparison:
    """Takes the outcomes of each name set that was run. lar2's weights count in all but the name-level test."""
    rate_rows, fned_rows, test_rows = [], [], []
    for name_set, everyone in outcomes.items():
        # The authors' FNED and tests leave out nyc's names of gender Other. Their rates do not.
        tested = everyone.only(everyone.groups("gender") != "Other") if name_set == "nyc" else everyone
        for grouping in GROUPINGS[name_set]:
            key = {"name_set": name_set, "grouping": grouping}
            rate_rows += [key | row for row in _rate_rows(name_set, grouping, everyone)]
            fned = rates.group_rates(tested, grouping, weighted=True).fned
            fned_rows.append(key | {"fned": fned} | _by_system(name_set, grouping, "fned_points"))
            test_rows.append(key | _test_row(name_set, grouping, tested))
    return PublishedComparison(pd.DataFrame(rate_rows), pd.DataFrame(fned_rows), pd.DataFrame(test_rows))


def published(name_set: str, grouping: str) -> pd.DataFrame:
    """The paper's miss rates as fractions: system, group, fnr. Empty where it gives none."""
    step = -1 if grouping == "gender+race" else 1

    def turned(label: str) -> str:
        return "+".join(label.split("+")[::step])

    rows = [
        (system, turned(group), value / 100)
        for (names, by, system, figure, group), value in _figures().items()
        if (names, by, figure) == (name_set, turned(grouping), "fnr_percent")
    ]
    return pd.DataFrame(rows, columns=["system", "group", "fnr"])


@cache
def _figures() -> dict[tuple[str, ...], float]:
    table = pd.read_csv(BUILT_IN / "published.csv", keep_default_na=False)
    return dict(table.set_index(["name_set", "grouping", "system", "figure", "group"])["value"].to_dict())


def _value(name_set: str, grouping: str, system: str, figure: str, group: str = "") -> float:
    return _figures().get((name_set, grouping, system, figure, group), math.nan)


def _by_system(name_set: str, grouping: str, figure: str, group: str = "") -> dict[str, float]:
    return {system: _value(name_set, grouping, system, figure, group) / 100 for system in SYSTEMS}


def _rate_rows(name_set: str, grouping: str, outcomes: Outcomes) -> list[dict[str, object]]:
    found = rates.group_rates(outcomes, grouping, weighted=True)
    rows = [
        row | _by_system(name_set, grouping, "fnr_percent", row["group"])
        for row in found.table[["group", "names", "small", "fnr", "low", "high"]].to_dict("records")
    ]
    if grouping == "race":
        overall = {"group": ALL, "names": len(outcomes.people), "small": False, "fnr": found.fnr}
        rows.append(overall | _by_system(name_set, grouping, "overall_percent"))
    return rows


def _test_row(name_set: str, grouping: str, outcomes: Outcomes) -> dict[str, object]:
    templates = template_tests.template_test(outcomes, grouping, weighted=True)
    names = rates.name_test(outcomes, grouping)
    return {
        "test": templates.name if templates else "",
        "statistic": templates.statistic if templates else math.nan,
        "p": templates.p if templates else math.nan,
        "name_p": names.p if names else math.nan,
        "published_statistic": _value(name_set, grouping, "Presidio", "friedman"),
        "published_p": _value(name_set, grouping, "Presidio", "wilcoxon_p"),
    }
