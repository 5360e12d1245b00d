"""Time `piiaudit run` with more and more groups, and measure the files that it writes.

python -m benchmarks.many_groups [GROUPS ...]
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.processes import timed
from piiaudit.corpus.catalog import load_names
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import silent

NAMES_IN_A_GROUP = 20
FILES = ("summary.json", "tables.xlsx", "report.html")


def main() -> None:
    """Print a row for each number of groups."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", type=int, default=[30, 300], metavar="GROUPS")
    arguments = parser.parse_args()
    build_masker(DEFAULT_MASKER).prepare(silent)  # a download is not timed
    pool = load_names("census-last-all").table[["name"]]
    print("| Groups | Seconds |" + "".join(f" `{name}`, KB |" for name in FILES))
    print("|--:" * (2 + len(FILES)) + "|")
    for groups in arguments.groups:
        names = pool.sample(groups * NAMES_IN_A_GROUP, random_state=0)
        names["team"] = [f"Team {number % groups}" for number in range(len(names))]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            names.to_csv(folder / "names.csv", index=False)
            options = ("--names", folder / "names.csv", "--by", "team", "--templates", "chat", "--per-name", 4)
            seconds, _ = timed(folder, "run", *options, "--out", folder / "out")
            sizes = "".join(f" {(folder / 'out' / file).stat().st_size / 1000:,.0f} |" for file in FILES)
        print(f"| {groups} | {seconds:.0f} |{sizes}", flush=True)


if __name__ == "__main__":
    main()
