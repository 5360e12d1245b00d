"""First names by gender alone: the births of England and Wales, and NLTK's names corpus."""

import warnings
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from piiaudit.corpus.counts import NEITHER, CountTable, SamplingDefaults, from_long


@cache
def england_and_wales(girls: Path, boys: Path) -> CountTable:
    rows = pd.concat([_read_births(girls).assign(gender="F"), _read_births(boys).assign(gender="M")])
    note = "The source prints names in capitals, so inner capitals are lost: McKenzie is Mckenzie."
    return replace(
        from_long("England and Wales", rows, notes=(note,)), recipe=SamplingDefaults(per_group=300, min_count=20)
    )


def nltk_names(path: Path) -> CountTable:
    with zipfile.ZipFile(path) as archive:
        female, male = (
            {line.strip() for line in archive.read(f"names/{sex}.txt").decode().splitlines()} - {""}
            for sex in ("female", "male")
        )
    genders = dict.fromkeys(female, "F") | dict.fromkeys(male, "M") | dict.fromkeys(female & male, NEITHER)
    labels = pd.DataFrame({"gender": genders}).sort_index()
    note = f"A name that is on both the female and the male list has the gender {NEITHER}."
    return CountTable("NLTK names", labels=labels, notes=(note,), recipe=SamplingDefaults("none", per_group=300))


def _read_births(workbook: Path) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Conditional Formatting extension")
        sheet = pd.read_excel(workbook, "Table 6", usecols="B:C", names=["name", "count"], na_filter=False)
    # Title rows and footnotes have no count. Excel holds the name TRUE as a boolean, hence str.
    count = pd.to_numeric(sheet["count"], errors="coerce").dropna().astype("int64")
    return pd.DataFrame({"name": sheet["name"][count.index].map(str).str.strip().str.title(), "count": count})
