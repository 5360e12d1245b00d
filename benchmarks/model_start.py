"""Time a small first audit with and without `light_imports`, which hides large libraries while spaCy starts.

python -m benchmarks.model_start [--rounds 5]

It saves time only where those libraries are installed, as they are with the `transformers` extra.
"""

import argparse
import os
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

from benchmarks.processes import timed
from piiaudit import paths

MASKER = "presidio:en_core_web_sm"
# Python imports a sitecustomize.py on its path in every process, workers included. Both sides get one, so that they
# differ in nothing else. The marker file shows that the audit did go through the replaced function.
SITECUSTOMIZE = """
from contextlib import nullcontext
from pathlib import Path

from piiaudit.maskers.spacy_pipeline import loading

original = loading.light_imports


def replacement(transformer):
    Path(__file__).with_name("called").touch()
    return original(transformer) if {light} else nullcontext()


loading.light_imports = replacement
"""


def time_audit(*, light: bool) -> float:
    """Return the seconds that one `piiaudit run` takes in a new home, where no answer is cached."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "sitecustomize.py").write_text(SITECUSTOMIZE.format(light=light), encoding="utf-8")
        with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join([scratch, str(paths.APP_ROOT)])):
            seconds, _ = timed(
                folder, "run", "--templates", "chat", "--masker", MASKER, "--per-name", 4, "--out", folder / "audit"
            )
        if not (folder / "called").exists():
            sys.exit("The audit did not call light_imports, so the two sides would be the same. Mend this benchmark.")
    return seconds


def summary(seconds: list[float]) -> str:
    """Give the median and the range of one side's times."""
    return f"{statistics.median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f})"


def main() -> None:
    """Time both sides in turn, and print their medians."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    installed = [name for name in ("torch", "transformers", "azure") if find_spec(name)]
    print(f"Large libraries installed: {', '.join(installed) or 'none'}")
    time_audit(light=False)  # not counted: it downloads the model if need be, and fills the disk's cache
    with_light, without_light = [], []
    for number in range(1, rounds + 1):
        with_light.append(time_audit(light=True))
        without_light.append(time_audit(light=False))
        print(f"Round {number}: {with_light[-1]:.1f} s with light imports, {without_light[-1]:.1f} s without")
    saved = 1 - statistics.median(with_light) / statistics.median(without_light)
    print(f"With light imports: {summary(with_light)}")
    print(f"Without:            {summary(without_light)}")
    print(f"They save {saved:.0%} of the wait.")


if __name__ == "__main__":
    main()
