"""Leaving out messages that are nearly the same as one already taken: auto-replies, macros, resent mail."""

import re
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

# Of the pairs of neighbouring words in either text, the share that both have.
ALIKE = 0.7
_COLUMNS = 2**22
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_WITH_DIGITS = re.compile(r"(?<!\S)[^\s\d@]*[\d@]\S*")
_LONGEST = 3_000


class DuplicateFilter:
    """Remembers the texts that it has let through."""

    def __init__(self) -> None:
        self._kept = sparse.csr_array((0, _COLUMNS), dtype=np.int32)
        self._columns = self._kept.T.tocsr()

    def among(self, texts: Sequence[str]) -> list[bool]:
        new = _word_pairs(texts)
        fresh = _alike(new, self._kept, self._columns).sum(axis=1) == 0
        rest = new[fresh]
        if rest.shape[0]:
            within, kept = _alike(rest, rest, rest.T), np.ones(rest.shape[0], bool)
            for row in range(len(kept)):
                kept[row] = not (within[row, :row] & kept[:row]).any()
            fresh[fresh] = kept
            self._kept = sparse.vstack([self._kept, rest[kept]], format="csr")
            self._columns = self._kept.T.tocsr()
        return list(fresh)


def _word_pairs(texts: Sequence[str]) -> sparse.csr_array:
    rows = []
    for text in texts:
        words = ["", *_WORD.findall(_WITH_DIGITS.sub("0", text[:_LONGEST].casefold())), ""]
        rows.append({zlib.crc32(f"{a} {b}".encode(errors="replace")) % _COLUMNS for a, b in pairwise(words)})
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(rows), _COLUMNS))


def _alike(ours: sparse.csr_array, theirs: sparse.csr_array, turned: sparse.sparray) -> np.ndarray:
    shared = (ours @ turned).toarray()
    either = np.diff(ours.indptr)[:, None] + np.diff(theirs.indptr)[None, :] - shared
    return np.asarray(shared >= ALIKE * either)
