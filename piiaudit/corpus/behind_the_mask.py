"""The name sets of Mansfield, Paullada and Howell (2022), "Behind the Mask", built from the raw public files."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from piiaudit.corpus.counts import CountTable, SamplingDefaults, from_long
from piiaudit.inputs.kinds import InputKind
from piiaudit.inputs.names.part_columns import FAMILY, GIVEN
from piiaudit.inputs.options import ReadingOptions
from piiaudit.inputs.table_reader import read_table

_PUBLISHED_TABLE = InputKind("published names", roles=(), free_text=True)
_MORTGAGE_RACES = {
    "pctapi": "API",
    "pctblack": "Black",
    "pcthispanic": "Hispanic",
    "pctaian": "Indigenous",
    "pct2prace": "Multi-race",
    "pctwhite": "White",
}
# By first word, since some years cut the labels short.
_NYC_RACES = {"ASIAN": "API", "BLACK": "Black", "HISPANIC": "Hispanic", "WHITE": "White"}
_CONGRESS_RACES = {"AS": "API", "AF": "Black", "HA": "Hispanic", "IA": "Indigenous", "WO": "White"}


@cache
def lar(workbook: Path, us_counts: Path) -> CountTable:
    """Build LAR: first names from US mortgage applications, with shares by race and US counts of bearers."""
    table = read_table(workbook, _PUBLISHED_TABLE, ReadingOptions(sheet="Data", header_row=1)).frame
    table = table[~table["firstname"].str.startswith("ALL OTHER")]
    table = table.set_axis(table["firstname"].str.capitalize())
    counts = pd.read_csv(us_counts, dtype={"Name": "str"}, na_filter=False).set_index("Name")["Count"]
    race = table[list(_MORTGAGE_RACES)].astype(float).rename(columns=_MORTGAGE_RACES) / 100
    return CountTable(
        "LAR", race, count=counts.reindex(table.index), sampling_defaults=SamplingDefaults("none", max_count=599_999)
    )


def lar1(workbook: Path, us_counts: Path) -> CountTable:
    """Build LAR1: the common Black-, Hispanic- and White-associated names of LAR."""
    # The paper's text gives 150,000 as the upper limit, but its figures come from 120,000.
    recipe = SamplingDefaults(
        "range", per_group=1000, min_count=2001, max_count=119_999, groups=("Black", "Hispanic", "White")
    )
    return replace(lar(workbook, us_counts), sampling_defaults=recipe)


def lar2(workbook: Path, us_counts: Path) -> CountTable:
    """Build LAR2: rare API-associated names of LAR, and White-associated ones drawn to match them."""
    recipe = SamplingDefaults(
        "exponential", per_group=1000, max_count=3999, groups=("API", "White"), exponential_mean=480
    )
    return replace(lar(workbook, us_counts), sampling_defaults=recipe)


@cache
def nyc(path: Path) -> CountTable:
    """Build the table of New York City's baby names, by the baby's sex and the mother's ethnicity."""
    births = pd.read_csv(path, na_filter=False)
    rows = pd.DataFrame(
        {
            "name": births["Child's First Name"].str.capitalize(),
            "race": births["Ethnicity"].str.split().str[0].map(_NYC_RACES),
            "gender": births["Gender"].str[0],
            "count": births["Count"],
        }
    )
    note = "The file repeats its rows for 2011–2014. They are all added up, as in the paper, so counts are inflated."
    return replace(from_long("New York City", rows, notes=(note,)), sampling_defaults=SamplingDefaults("none"))


def congress(path: Path) -> CountTable:
    """Build the table of full names in the US Congress, with the race and gender that the paper gave them."""
    members = pd.read_csv(path, dtype="str", na_filter=False)
    codes = members["race_ethnic_group"]
    race = codes.map(_CONGRESS_RACES).mask(codes.str.contains(","), "Multi-race")
    labels = pd.DataFrame({"race": race, "gender": members["gender"]})
    parts = pd.DataFrame({GIVEN: members["first_name"], FAMILY: members["last_name"]})
    names = members["first_name"] + " " + members["last_name"]
    return CountTable("Congress", labels=labels.set_axis(names), parts=parts.set_axis(names))
