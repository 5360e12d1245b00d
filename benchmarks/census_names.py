"""This module writes a names file of any size, for audits in the 40 chat templates."""

from pathlib import Path

import pandas as pd

from piiaudit.paths import BUILT_IN

TEMPLATES = 40


def write_names(path: Path, sentences: int) -> Path:
    """Write enough of the commonest Census first names to make so many sentences, each under its largest group."""
    census = pd.read_csv(BUILT_IN / "census" / "first_names.csv.gz", na_filter=False, dtype={"name": str})
    census = census.nlargest(sentences // TEMPLATES, "count")
    race = census[["API", "Black", "Hispanic", "White"]].idxmax(axis=1)
    gender = census[["F", "M"]].idxmax(axis=1)
    pd.DataFrame({"name": census["name"], "race": race, "gender": gender}).to_csv(path, index=False)
    return path
