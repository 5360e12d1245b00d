"""Check audits of people: compare the Census rates on `lg` with reference values, and time a million-row list.

python -m benchmarks.people [--against FOLDER]
"""

import argparse
import json
import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.processes import timed
from piiaudit import paths
from piiaudit.corpus import census

# Measured apart from this code, with 4,000 draws a group in one template each.
REFERENCE = {"API": 0.243, "Black": 0.211, "Hispanic": 0.168, "Indigenous": 0.164, "Multi-race": 0.169, "White": 0.109}
DRAWS = 4000
ROWS = 1_000_000


def census_rates(folder: Path) -> None:
    """Audit people drawn from the Census, and print each group's miss rate beside its reference value."""
    options = ("--unit", "person", "--per-group", DRAWS, "--per-name", 1, "--by", "race", "--out", folder / "out")
    timed(folder, "run", "--templates", "chat", "--masker", "presidio:en_core_web_lg", *options)
    groups = json.loads((folder / "out/summary.json").read_text())["results"][0]["groups"]
    print("| Group | Reference | Found | Interval | Standard errors apart |\n|---|--:|--:|--:|--:|")
    for group, reference in REFERENCE.items():
        rate = groups[group]["fnr"]
        low, high = groups[group]["ci"]
        apart = (rate - reference) / math.sqrt((rate * (1 - rate) + reference * (1 - reference)) / DRAWS)
        print(f"| {group} | {reference:.1%} | {rate:.1%} | {low:.1%} to {high:.1%} | {apart:+.1f} |")


def write_customers(path: Path) -> None:
    """Write a long list of made-up customers, whose names are as common as in the Census."""
    rng = np.random.default_rng(0)
    columns = {}
    for heading, table in (("First name", census.first_names()), ("Surname", census.surnames())):
        assert table.count is not None
        columns[heading] = rng.choice(table.names, ROWS, p=table.count / table.count.sum())
    regions = rng.choice(["North", "South", "East", "West", "Islands"], ROWS, p=[0.5, 0.3, 0.15, 0.049, 0.001])
    pd.DataFrame(columns | {"Gender": rng.choice(["F", "M"], ROWS), "Region": regions}).to_csv(path, index=False)


def long_list(folder: Path, against: Path | None) -> None:
    """Print the time and memory that a long list takes. `against` is another checkout, to time too."""
    file = folder / "customers.csv"
    write_customers(file)
    ways = {
        "Read and sample the people": (("names", file, "--unit", "person"), paths.APP_ROOT),
        "The whole audit on sm": (
            (
                "run",
                "--templates",
                "chat",
                "--names",
                file,
                "--unit",
                "person",
                "--per-name",
                1,
                "--out",
                folder / "out",
            ),
            paths.APP_ROOT,
        ),
    }
    if against:
        ways[f"Read and sample distinct names, in {against.name}"] = (("names", file, "--per-group", 1200), against)
    print(f"\n| {ROWS:,} rows | Seconds | Peak memory, MB |\n|---|--:|--:|")
    for title, (arguments, code) in ways.items():
        seconds, megabytes = timed(folder, *arguments, code=code)
        print(f"| {title} | {seconds:.1f} | {megabytes:,.0f} |", flush=True)


def main() -> None:
    """Run both measurements."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, to read the list too")
    against = parser.parse_args().against
    with tempfile.TemporaryDirectory() as folder:
        census_rates(Path(folder))
        long_list(Path(folder), against)


if __name__ == "__main__":
    main()
