"""Works on many ranges of positions at once, without a loop."""

import numpy as np


def positions_in(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return every position of the ranges with these starts and sizes, laid end to end."""
    starts_in_result = sizes.cumsum() - sizes
    offsets = np.repeat((starts - starts_in_result).astype(np.int32), sizes)
    return offsets + np.arange(len(offsets), dtype=np.int32)


def covered_flags(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    """Return a flag for each of `size` positions that says whether it lies in one of these ranges."""
    opened = np.bincount(starts, minlength=size + 1)
    closed = np.bincount(ends, minlength=size + 1)
    return np.cumsum(opened - closed)[:size] > 0
