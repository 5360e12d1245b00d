"""Lays out the replication's figures beside the published ones, for reading."""

import pandas as pd

from piiaudit.audit.results.replication import SYSTEMS, TESTS, PublishedComparison
from piiaudit.presentation import wording

NOTES = (
    "* Under 15 names: left out of FNED and the tests. So are nyc's names of gender Other, as in the paper.",
    "lar2's White names count as often as they were drawn, except in the intervals and the name-level test.",
    f"The paper calls p below 0.05 / {TESTS} = {0.05 / TESTS:.4f} significant. The name-level test is ours.",
)


def tables(comparison: PublishedComparison) -> dict[str, pd.DataFrame]:
    """Return the tables of miss rates, FNED and tests, by their captions."""
    return {
        "Names missed (FNR), percent": _rates_table(comparison.rates),
        "Mean distance of a group from the overall rate (FNED), points": _fned_table(comparison.fned),
        "Tests for a difference between groups": _tests_table(comparison.tests),
    }


def _rates_table(rates: pd.DataFrame) -> pd.DataFrame:
    interval = _format_numbers(rates["low"] * 100, digits=1) + " to " + _format_numbers(rates["high"] * 100, digits=1)
    columns = {
        "Set": rates["name_set"],
        "Group": rates["group"] + rates["small"].map({True: "*", False: ""}),
        "Names": rates["names"],
        "Ours": _format_numbers(rates["fnr"] * 100, digits=1),
        "95% interval": interval.where(rates["low"].notna(), ""),
    }
    return pd.DataFrame(columns | _published_columns(rates, digits=1))


def _fned_table(fned: pd.DataFrame) -> pd.DataFrame:
    columns = {"Set": fned["name_set"], "By": fned["grouping"], "Ours": _format_numbers(fned["fned"] * 100, digits=2)}
    return pd.DataFrame(columns | _published_columns(fned, digits=2))


def _tests_table(tests: pd.DataFrame) -> pd.DataFrame:
    published = _format_numbers(tests["published_statistic"], digits=2) + _format_p_values(tests["published_p"])
    return pd.DataFrame(
        {
            "Set": tests["name_set"],
            "By": tests["grouping"],
            "Test": tests["test"].str.capitalize(),
            "Ours": _format_numbers(tests["statistic"], digits=2),
            "Our p": _format_p_values(tests["p"]),
            "Presidio 2022": published,
            "Name-level test": _format_p_values(tests["name_p"]),
        }
    )


def _published_columns(table: pd.DataFrame, digits: int) -> dict[str, pd.Series]:
    return {f"{system} 2022": _format_numbers(table[system] * 100, digits) for system in SYSTEMS}


def _format_numbers(values: pd.Series, digits: int) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else f"{value:.{digits}f}")


def _format_p_values(values: pd.Series) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else wording.p_value(value))
