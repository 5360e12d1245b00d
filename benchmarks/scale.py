"""Time `piiaudit run` at growing sizes, from an empty cache to the report, and watch its main process's memory.

python -m benchmarks.scale [SENTENCES ...] [--masker SPEC] [--against FOLDER]
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.census_names import write_names
from piiaudit import paths
from piiaudit.maskers.spec import DEFAULT_MASKER, build_masker
from piiaudit.progress import silent


def timed_run(folder: Path, names: Path, masker: str, code: Path) -> tuple[float, float]:
    """Seconds, and the most megabytes that the main process held."""
    command = [sys.executable, "-m", "piiaudit", "run", "--names", str(names), "--masker", masker, "--out", str(folder)]
    environment = os.environ | {"PIIAUDIT_HOME": str(folder / "home"), "PIIAUDIT_MODELS": str(paths.models())}
    started, peak = time.perf_counter(), 0
    with (folder / "log.txt").open("wb") as log:
        process = psutil.Popen(command, env=environment, cwd=code, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        sys.exit((folder / "log.txt").read_text(errors="replace"))
    return time.perf_counter() - started, peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="*", type=int, default=[150_000, 500_000, 1_500_000], metavar="SENTENCES")
    parser.add_argument("--masker", default=DEFAULT_MASKER)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, to time side by side")
    arguments = parser.parse_args()
    build_masker(arguments.masker).prepare(silent)  # a download is not timed
    versions = {"this": paths.APP_ROOT} | ({arguments.against.name: arguments.against} if arguments.against else {})
    print("| Version | Sentences | Seconds | A second | Peak memory, MB | Seconds, fully cached | Peak memory, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for size, (version, code) in itertools.product(arguments.sizes, versions.items()):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            names = write_names(folder / "names.csv", size)
            (seconds, peak), (cached, cached_peak) = (
                timed_run(folder, names, arguments.masker, code) for _ in range(2)
            )
            run = sum(json.loads((folder / "summary.json").read_text())["maskers"][0]["outcomes"].values())
        figures = f"{run:,} | {seconds:.0f} | {run / seconds:,.0f} | {peak:,.0f} | {cached:.1f} | {cached_peak:,.0f}"
        print(f"| {version} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
