"""Time `piiaudit run` at growing sizes, from an empty cache to the report, and watch its main process's memory.

python -m benchmarks.scale [SENTENCES ...] [--masker SPEC] [--against FOLDER]
"""

import argparse
import itertools
import json
import tempfile
from pathlib import Path

from benchmarks.census_names import write_names
from benchmarks.processes import timed
from piiaudit import paths
from piiaudit.maskers.registry import build_masker
from piiaudit.maskers.spec import DEFAULT_MASKER
from piiaudit.progress import silent


def main() -> None:
    """Print a row for each size and version, with a first run and a fully cached one."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[150_000, 500_000, 1_500_000], metavar="SENTENCES")
    parser.add_argument("--masker", default=DEFAULT_MASKER)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, to time side by side")
    arguments = parser.parse_args()
    build_masker(arguments.masker).prepare(silent)  # a download is not timed
    versions = {"this": paths.APP_ROOT}
    if arguments.against:
        versions[arguments.against.name] = arguments.against
    print(
        "| Version | Sentences | Seconds | A second | Peak memory, MB | Seconds, fully cached | Peak memory, MB "
        "| Audit file, MB |"
    )
    print("|---" + "|--:" * 7 + "|")
    for size, (version, code) in itertools.product(arguments.sizes, versions.items()):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            names = write_names(folder / "names.csv", size)
            command = ("run", "--names", names, "--templates", "chat", "--masker", arguments.masker, "--out", folder)
            seconds, peak = timed(folder, *command, code=code)
            cached, cached_peak = timed(folder, *command, code=code)
            run = sum(json.loads((folder / "summary.json").read_text())["maskers"][0]["outcomes"].values())
            file_size = (folder / "audit.piiaudit").stat().st_size / 1e6
        figures = f"{run:,} | {seconds:.0f} | {run / seconds:,.0f} | {peak:,.0f} | {cached:.1f} | {cached_peak:,.0f}"
        print(f"| {version} | {figures} | {file_size:.2f} |", flush=True)


if __name__ == "__main__":
    main()
