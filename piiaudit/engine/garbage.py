"""Keeps the garbage collector from slowing a large audit down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Collect garbage rarely within a block or a decorated function.

    An audit of real messages holds millions of objects, which the usual setting searches again and again.
    `python -m benchmarks.collector` shows what this saves.
    """
    usual = gc.get_threshold()
    gc.set_threshold(_NEW_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
