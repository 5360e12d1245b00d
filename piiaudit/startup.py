"""Python's garbage collector, set for a process that spends its first seconds importing."""

import atexit
import gc


def collect_less() -> None:
    """The usual setting searches the libraries' objects again and again, and all of them once more at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
