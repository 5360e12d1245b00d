"""Checks that piiaudit installs without a compiler on other machines, by asking pip to find wheels for them.

python scripts/check_wheels.py [--python 3.11 3.14] [--platform Windows ...]

pip reads environment markers for the machine that it runs on, so a package that only another system needs is missed.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# pip takes a macOS tag to include the older ones, but not so for Linux.
PLATFORMS = {
    "Windows": ["win_amd64"],
    "macOS-Arm": ["macosx_14_0_arm64"],
    "macOS-Intel": ["macosx_14_0_x86_64"],
    "Linux-Arm": ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 37))],
}


def lacking_wheels(python: str, tags: list[str], folder: str) -> str:
    """Return pip's complaint, or "" if it finds a wheel for the tested version of every requirement."""
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", "--dest", folder]
    command += ["--python-version", python, *(f"--platform={tag}" for tag in tags)]
    command += ["-r", str(ROOT / "requirements.txt"), "-c", str(ROOT / "constraints.txt")]
    done = subprocess.run(command, capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if line.startswith("ERROR")]
    return " ".join(errors[-2:]) or "pip failed" if done.returncode else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", nargs="+", default=["3.11", "3.14"])
    parser.add_argument("--platform", nargs="+", choices=PLATFORMS, default=list(PLATFORMS))
    options = parser.parse_args()
    complaints = []
    with tempfile.TemporaryDirectory() as folder:
        for python in options.python:
            for platform in options.platform:
                complaints.append(lacking_wheels(python, PLATFORMS[platform], folder))
                print(f"Python {python} on {platform}: {complaints[-1] or 'every package has a wheel'}", flush=True)
    return int(any(complaints))


if __name__ == "__main__":
    sys.exit(main())
