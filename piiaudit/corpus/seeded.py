"""Makes seeded choices from a hash, so that they are the same on every platform and library version."""

import hashlib
import random
from collections.abc import Iterable, Iterator

import numpy as np


def number(seed: int, key: str) -> int:
    """Return a 52-bit number that depends only on the seed and the key."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8]) >> 12


def uniform(seed: int, key: str) -> float:
    """Return a number strictly between 0 and 1 that depends only on the seed and the key."""
    return (number(seed, key) + 0.5) / 2**52


def shuffled(names: Iterable[str], seed: int) -> list[str]:
    """Shuffle names so that any two keep their order, whichever others are in the list."""
    return sorted(names, key=lambda name: number(seed, name))


def generator(seed: int, key: str) -> np.random.RandomState:
    """Make a generator for many draws at once. NumPy promises never to change the stream of this class."""
    return np.random.RandomState(list(divmod(number(seed, key), 2**32)))


def epochs(size: int, seed: int) -> Iterator[int]:
    """Yield the indices of so many training examples without end, shuffled anew for each pass."""
    shuffler = random.Random(seed)
    while True:
        yield from shuffler.sample(range(size), size)
