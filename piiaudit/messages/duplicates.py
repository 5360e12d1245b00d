"""This module leaves out messages that are nearly the same as one already taken: auto-replies, macros, resent mail."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

# Two texts are alike if they share this much of their pairs of neighbouring words (the Jaccard index).
ALIKE = 0.7
# But not if they differ in more pairs than this: long notes on one form, or replies that quote one mail, share most of
# their words and still each say something new.
_MOST_DIFFERENT = 80
_COLUMNS = 2**22
_WORD = re.compile(r"[\u3040-\u9fff]|\w+")
_WITH_DIGITS = re.compile(r"(?<!\S)[^\s\d@]*[\d@]\S*")


class DuplicateFilter:
    """A duplicate filter lets a text through unless it is nearly the same as one that it has let through before."""

    def __init__(self) -> None:
        self._seen = sparse.csr_array((0, _COLUMNS), dtype=np.int32)
        self._seen_transposed = self._seen.T.tocsr()

    def admit(self, texts: Sequence[str]) -> list[bool]:
        """Say of each text in turn whether it is new, and remember those that are."""
        pairs = _word_pairs(texts)
        is_new = _alike(pairs, self._seen, self._seen_transposed).sum(axis=1) == 0
        candidates = pairs[is_new]
        if candidates.shape[0]:
            is_first = _first_of_their_kind(candidates)
            is_new[is_new] = is_first
            self._seen = sparse.vstack([self._seen, candidates[is_first]], format="csr")
            self._seen_transposed = self._seen.T.tocsr()
        return list(is_new)


def _first_of_their_kind(pairs: sparse.csr_array) -> np.ndarray:
    """Say of each row whether it is unlike all the earlier rows that were let through."""
    alike = _alike(pairs, pairs, pairs.T)
    is_first = np.ones(pairs.shape[0], bool)
    for row in range(len(is_first)):
        is_first[row] = not (alike[row, :row] & is_first[:row]).any()
    return is_first


def _word_pairs(texts: Sequence[str]) -> sparse.csr_array:
    """Return a row for each text, with a 1 at the hash of each pair of neighbouring words. Numbers are all alike."""
    rows = []
    for text in texts:
        words = ["", *_WORD.findall(_WITH_DIGITS.sub("0", text.casefold())), ""]
        # Each repeat of a pair counts apart, or all long texts with a small vocabulary would be alike.
        pairs = (f"{a} {b} {repeat}" for (a, b), times in Counter(pairwise(words)).items() for repeat in range(times))
        rows.append({zlib.crc32(pair.encode(errors="replace")) % _COLUMNS for pair in pairs})
    columns = np.fromiter((column for row in rows for column in row), np.int32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(rows), _COLUMNS))


def _alike(ours: sparse.csr_array, theirs: sparse.csr_array, theirs_transposed: sparse.sparray) -> np.ndarray:
    """Return a matrix that says which of our rows are nearly the same as which of theirs."""
    shared = (ours @ theirs_transposed).toarray()
    either = np.diff(ours.indptr)[:, None] + np.diff(theirs.indptr)[None, :] - shared
    return np.asarray((shared >= ALIKE * either) & (either - shared <= _MOST_DIFFERENT))
