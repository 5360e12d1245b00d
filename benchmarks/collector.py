"""Show what `collecting_rarely` saves: time one audit of real messages with it, and with Python's usual collector.

python -m benchmarks.collector [MESSAGES]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.as_written import cpu_of_children, write_inputs
from piiaudit import paths

RUN = "from piiaudit.cli import main; main()"
WAYS = {"Collecting rarely": RUN, "The usual collector": f"import gc; gc.set_threshold = lambda *_: None; {RUN}"}


def main(size: int) -> None:
    """Print the CPU seconds of each way."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_inputs(folder, size, "tags")
        environment = os.environ | {"PIIAUDIT_HOME": str(folder / "home"), "PIIAUDIT_MODELS": str(paths.models())}
        inputs = ["--messages", str(folder / "messages.csv"), "--names", str(folder / "people.csv")]
        arguments = ["run", *inputs, "--redacted", "redacted", "--out", str(folder / "out")]
        for title, code in WAYS.items():
            before = cpu_of_children()
            subprocess.run([sys.executable, "-c", code, *arguments], env=environment, check=True, capture_output=True)
            print(f"{title}: {cpu_of_children() - before:.1f} CPU seconds", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
