"""A masker that can be held in the middle of a run. It runs in a worker process, so files carry its state."""

import os
import time
from pathlib import Path

from tests import toy_maskers

_answered = 0


def hold_file():
    return Path(os.environ["PIIAUDIT_HOME"]).parent / "hold"


def biased_then_held(texts):
    """Misses every name that starts with B, and waits after 600 sentences for as long as the file `hold` exists."""
    global _answered
    while _answered >= 600 and hold_file().exists():
        time.sleep(0.05)
    _answered += len(texts)
    return toy_maskers.only_a(texts)
