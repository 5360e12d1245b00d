"""The replication's figures, laid out for reading."""

import pandas as pd

from piiaudit.audit.results.replication import SYSTEMS, TESTS, PublishedComparison
from piiaudit.presentation import wording

NOTES = (
    "* Under 15 names: left out of FNED and the tests. So are nyc's names of gender Other, as in the paper.",
    "lar2's White names count as often as they were drawn, except in the intervals and the name-level test.",
    f"The paper calls p below 0.05 / {TESTS} = {0.05 / TESTS:.4f} significant. The name-level test is ours.",
)


def tables(comparison: PublishedComparison) -> dict[str, pd.DataFrame]:
    return {
        "Names missed (FNR), percent": _rates(comparison.rates),
        "Mean distance of a group from the overall rate (FNED), points": _fned(comparison.fned),
        "Tests for a difference between groups": _tests(comparison.tests),
    }


def _rates(rates: pd.DataFrame) -> pd.DataFrame:
    interval = _number(rates["low"] * 100, 1) + " to " + _number(rates["high"] * 100, 1)
    columns = {
        "Set": rates["name_set"],
        "Group": rates["group"] + rates["small"].map({True: "*", False: ""}),
        "Names": rates["names"],
        "Ours": _number(rates["fnr"] * 100, 1),
        "95% interval": interval.where(rates["low"].notna(), ""),
    }
    return pd.DataFrame(columns | _published(rates, 1))


def _fned(fned: pd.DataFrame) -> pd.DataFrame:
    columns = {"Set": fned["name_set"], "By": fned["grouping"], "Ours": _number(fned["fned"] * 100, 2)}
    return pd.DataFrame(columns | _published(fned, 2))


def _tests(tests: pd.DataFrame) -> pd.DataFrame:
    published = _number(tests["published_statistic"], 2) + _p(tests["published_p"])
    return pd.DataFrame(
        {
            "Set": tests["name_set"],
            "By": tests["grouping"],
            "Test": tests["test"].str.capitalize(),
            "Ours": _number(tests["statistic"], 2),
            "Our p": _p(tests["p"]),
            "Presidio 2022": published,
            "Name-level test": _p(tests["name_p"]),
        }
    )


def _published(table: pd.DataFrame, digits: int) -> dict[str, pd.Series]:
    return {f"{system} 2022": _number(table[system] * 100, digits) for system in SYSTEMS}


def _number(values: pd.Series, digits: int) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else f"{value:.{digits}f}")


def _p(values: pd.Series) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else wording.p_value(value))
