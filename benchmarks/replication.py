"""Run whole name sets of "Behind the Mask" through `piiaudit replicate`, and check them against reference values.

    python -m benchmarks.replication [sm] [trf]

Exits 1 if a figure is off. The references for sm were measured through stock Presidio 2.2.366; trf's is the paper's.
On two cores sm takes a minute, and trf four.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import pandas as pd

from piiaudit import paths

TEMPLATES = 32
# The White names of lar1 are a seeded draw, for which there is no reference.
SM_MISSED = {
    "congress": {"API": 172, "Black": 359, "Hispanic": 320, "White": 1589, "All": 2509},
    "lar1": {"Black": 364, "Hispanic": 3246},
}

# What is checked, our figure, the reference, and how far apart they may be.
Check = tuple[str, float, float, float]


def replicate(model: str, *name_sets: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run the replication from an empty cache, and return its rates and its tests by race."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "piiaudit", "replicate", "--masker", f"presidio:{model}", "--out", folder]
        command += [f"--names={name_set}" for name_set in name_sets]
        environment = os.environ | {"PIIAUDIT_HOME": folder, "PIIAUDIT_MODELS": str(paths.models())}
        subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
        rates, tests = (pd.read_csv(f"{folder}/{name}.csv").query("grouping == 'race'") for name in ("rates", "tests"))
    return rates.set_index(["name_set", "group"]), tests.set_index("name_set")


def small() -> Iterator[Check]:
    """Yield the checks of spaCy's small model, whose counts must match exactly."""
    rates, tests = replicate("en_core_web_sm", *SM_MISSED)
    missed = (rates["fnr"] * rates["names"] * TEMPLATES).round()
    for name_set, groups in SM_MISSED.items():
        for group, expected in groups.items():
            yield f"{name_set}, {group}, missed", missed[name_set, group], expected, 0
    yield "congress, Friedman statistic", tests["statistic"]["congress"], 77.01, 0.005


def transformer() -> Iterator[Check]:
    """Yield the check of spaCy's transformer against the paper."""
    rates, _ = replicate("en_core_web_trf", "congress")
    yield "congress, All, percent missed", 100 * rates["fnr"]["congress", "All"], 8.2, 1


CASES = {"sm": small, "trf": transformer}


def main() -> None:
    """Print every check, and exit with 1 if one fails."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; default: both")
    chosen = parser.parse_args().cases or list(CASES)
    if unknown := set(chosen) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    print("| Model | Figure | Ours | Reference | Agrees |\n|---|---|--:|--:|---|")
    agreed = []
    for case in chosen:
        for figure, ours, reference, tolerance in CASES[case]():
            agreed.append(abs(ours - reference) <= tolerance)
            print(f"| {case} | {figure} | {ours:.4g} | {reference:g} | {'yes' if agreed[-1] else 'NO'} |", flush=True)
    sys.exit(0 if all(agreed) else 1)


if __name__ == "__main__":
    main()
