"""First names by gender alone: the births of England and Wales, and NLTK's names corpus."""

import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from piiaudit.corpus.counts import NEITHER, CountTable, SamplingDefaults, from_long
from piiaudit.inputs.sheets import workbook_sheets


@cache
def england_and_wales(girls: Path, boys: Path) -> CountTable:
    """Build the table of first names given in England and Wales in 2020, from its two workbooks."""
    rows = pd.concat([_read_births(girls).assign(gender="F"), _read_births(boys).assign(gender="M")])
    note = "The source prints names in capitals, so inner capitals are lost: McKenzie is Mckenzie."
    return replace(
        from_long("England and Wales", rows, notes=(note,)),
        sampling_defaults=SamplingDefaults(per_group=300, min_count=20),
    )


def nltk_names(path: Path) -> CountTable:
    """Build the table of NLTK's female and male first names, which has no counts."""
    with zipfile.ZipFile(path) as archive:
        female, male = (
            {line.strip() for line in archive.read(f"names/{sex}.txt").decode().splitlines()} - {""}
            for sex in ("female", "male")
        )
    genders = dict.fromkeys(female, "F") | dict.fromkeys(male, "M") | dict.fromkeys(female & male, NEITHER)
    labels = pd.DataFrame({"gender": genders}).sort_index()
    note = f"A name that is on both the female and the male list has the gender {NEITHER}."
    return CountTable(
        "NLTK names", labels=labels, notes=(note,), sampling_defaults=SamplingDefaults("none", per_group=300)
    )


def _read_births(workbook: Path) -> pd.DataFrame:
    """Read the `name` and `count` of every name in one of the Office for National Statistics' workbooks."""
    sheet = next(sheet for sheet in workbook_sheets(workbook.read_bytes(), workbook.name) if sheet.name == "Table 6")
    # The columns are rank, name and count. Title rows and footnotes have no count.
    births = [
        (cells[1].strip().title(), int(cells[2])) for _, cells in sheet.rows if len(cells) > 2 and cells[2].isdecimal()
    ]
    return pd.DataFrame(births, columns=["name", "count"])
