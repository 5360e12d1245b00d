"""Python's garbage collector, set for a process with large libraries."""

import atexit
import gc


def collect_less() -> None:
    """The usual setting searches the libraries' objects again and again, and all of them once more at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def set_aside() -> None:
    """Keep all that is now alive out of collections until the next call, which frees what has died since."""
    if gc.get_freeze_count():
        gc.unfreeze()
        gc.collect()
    gc.freeze()
