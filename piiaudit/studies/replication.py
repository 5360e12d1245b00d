"""Repeat "Behind the Mask" (Mansfield, Paullada and Howell, 2022), and set our figures beside the published ones."""

from functools import cache

import pandas as pd

from piiaudit.paths import BUILT_IN


@cache
def _figures() -> pd.DataFrame:
    return pd.read_csv(BUILT_IN / "published.csv", keep_default_na=False)


def published(name_set: str, grouping: str) -> pd.DataFrame:
    """The paper's miss rates as fractions: system, group, fnr. Empty where it gives none."""
    table = _figures()
    attributes = grouping.split("+")
    stored = "+".join(sorted(attributes, reverse=True))
    rows = table[(table["name_set"] == name_set) & (table["grouping"] == stored) & (table["figure"] == "fnr_percent")]
    groups = ["+".join(group.split("+")[:: 1 if stored == grouping else -1]) for group in rows["group"]]
    return pd.DataFrame({"system": rows["system"], "group": groups, "fnr": rows["value"] / 100}).reset_index(drop=True)
