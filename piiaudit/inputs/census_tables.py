"""The Census tables in data/census/. They give built-in name sets, and help to recognise a user's column of names."""

from functools import cache

import pandas as pd

from piiaudit.paths import BUILT_IN


@cache
def read(stem: str) -> pd.DataFrame:
    """Read the table "first_names" or "surnames", indexed by name. Callers share the result, and must not change it."""
    # Nan and True are names here.
    table = pd.read_csv(BUILT_IN / "census" / f"{stem}.csv.gz", dtype={"name": "str"}, na_filter=False)
    return table.set_index("name")
