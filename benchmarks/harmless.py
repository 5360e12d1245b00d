"""Measures how often a real name passes for a harmless label, and how often a full name is known as one.

    python -m benchmarks.harmless

The names are the commonest of each country, from the folder in PIIAUDIT_DATA. A full name is a first name and a
surname of the same country.
"""

import os
from pathlib import Path

import pandas as pd

from piiaudit.inputs.harmless import is_full_name, is_harmless
from piiaudit.paths import BUILT_IN


def _names(part: str) -> pd.DataFrame:
    file = Path(os.environ["PIIAUDIT_DATA"], "countries", f"common-{part}-by-country.csv")
    table = pd.read_csv(file, keep_default_na=False).rename(columns={"Country": "code", "Romanized Name": "name"})
    return table.loc[table["name"] != "", ["code", "name"]].drop_duplicates()


def main() -> None:
    """Print the percentages for each continent."""
    continents = pd.read_csv(BUILT_IN / "countries.csv", keep_default_na=False).set_index("code")["continent"]
    first, last = _names("forenames"), _names("surnames")
    single = pd.concat([first, last])
    full = first.merge(last, on="code").sample(5_000, random_state=0)
    full["name"] = full["name_x"] + " " + full["name_y"]
    measures = {
        "single name is harmless": (single, is_harmless),
        "full name is harmless": (full, is_harmless),
        "full name is known as one": (full, is_full_name),
    }
    columns = {}
    for title, (table, test) in measures.items():
        passed = table["name"].map(test).astype(float)
        by_continent = passed.groupby(table["code"].map(continents)).mean().to_dict()
        columns[title] = by_continent | {f"All ({len(single):,} single, {len(full):,} full)": passed.mean()}
    print((pd.DataFrame(columns) * 100).round(1).to_string())


if __name__ == "__main__":
    main()
