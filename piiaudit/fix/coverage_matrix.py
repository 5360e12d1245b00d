"""The searched sentences as flags, one a character, so that trying a recipe is a few array operations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from piiaudit.audit.results.saved_audit import Audit
from piiaudit.audit.scoring.coverage import SPAN
from piiaudit.audit.scoring.outcomes import HIDDEN, LEAKED, UNSCORED, Outcomes
from piiaudit.maskers.export_runtime.hiding import WORD, DenyList


@dataclass(frozen=True, eq=False)
class HiddenFlags:
    """For each character of a name, and for each other one that some recipe might hide."""

    name: np.ndarray
    other: np.ndarray

    def __or__(self, more: "HiddenFlags") -> "HiddenFlags":
        return HiddenFlags(self.name | more.name, self.other | more.other)


class CoverageMatrix:
    def __init__(self, audit: Audit, cases: Outcomes, spans: Sequence[np.ndarray], denied: Sequence[str]) -> None:
        """`spans` has all the detections of each masker."""
        self.cases = cases
        self.sentences, self.rows = np.unique(cases.sentence, return_inverse=True)
        self._chunk = chunk = audit.layout.chunk(self.sentences)
        self.texts = [template.fill(name) for name, template in map(audit.plan.sentence, self.sentences.tolist())]
        words = _word_places("\n".join(self.texts))
        # Less the line feeds that were put between the texts.
        words -= (np.searchsorted(chunk.starts + np.arange(len(self.texts)), words[:, 0], "right") - 1)[:, None]
        self._words = np.vstack([words, [[len(chunk.roles) + 1] * 2]])
        self.spans = [found[np.isin(found["sentence"], self.sentences)] for found in spans]
        self.listed = self._find(DenyList(denied)) if denied else np.empty(0, SPAN)
        reached = _covered(*self.places(np.concatenate([*self.spans, self.listed]), widen=True), len(chunk.roles))
        # For each place in the texts, how many characters of either kind come before it.
        self._names, self._others = (
            np.r_[0, np.cumsum(flags, dtype=np.int32)] for flags in (chunk.in_name, chunk.outside & reached)
        )
        # The sentence of each of those characters.
        self._name_of, self._other_of = (
            np.repeat(np.arange(len(self.texts)), np.diff(before[np.r_[chunk.starts, -1]]))
            for before in (self._names, self._others)
        )

    def _find(self, deny: DenyList) -> np.ndarray:
        pairs = zip(self.sentences.tolist(), self.texts, strict=True)
        return np.array([(number, *found, 0, 1.0, False) for number, text in pairs for found in deny.find(text)], SPAN)

    def on_name(self, spans: np.ndarray) -> np.ndarray:
        return self._chunk.touches_name(spans)

    def places(self, spans: np.ndarray, *, widen: bool) -> tuple[np.ndarray, np.ndarray]:
        """In the texts laid end to end."""
        starts, ends = self._chunk.place(spans[spans["start"] < spans["end"]])
        if not widen:
            return starts, ends
        first = self._words[np.searchsorted(self._words[:, 1], starts, "right"), 0]
        last = np.searchsorted(self._words[:, 0], ends) - 1
        return np.minimum(starts, first), np.where(last >= 0, np.maximum(ends, self._words[last, 1]), ends)

    def hidden(self, spans: np.ndarray, *, widen: bool) -> HiddenFlags:
        starts, ends = self.places(spans, widen=widen)
        return HiddenFlags(*(_covered(at[starts], at[ends], at[-1]) for at in (self._names, self._others)))

    def outcomes(self, hidden: HiddenFlags, scored: np.ndarray) -> Outcomes:
        """`scored` has a flag for each case."""
        missed = (self._count(self._name_of[~hidden.name]) > 0) & scored
        outcome = np.where(scored, np.where(missed, LEAKED, HIDDEN), UNSCORED).astype(np.int8)
        over_masked = self._count(self._other_of[hidden.other])
        return replace(self.cases, outcome=outcome, missed=missed, over_masked=over_masked)

    def _count(self, sentences: np.ndarray) -> np.ndarray:
        """For each case."""
        return np.bincount(sentences, minlength=len(self.texts))[self.rows]


def _word_places(text: str) -> np.ndarray:
    """[word, start or end]. No word holds a space, and the same few pieces between spaces come again and again."""
    codes, pieces = pd.factorize(np.array(text.split(" "), object))
    found = [[word.span() for word in WORD.finditer(piece)] for piece in pieces]
    within = np.array([span for spans in found for span in spans], int).reshape(-1, 2)
    counts, steps = np.array(list(map(len, found))), np.array(list(map(len, pieces)))[codes] + 1
    each = counts[codes]
    rows = np.repeat((np.cumsum(counts) - counts)[codes] - (np.cumsum(each) - each), each) + np.arange(each.sum())
    return np.asarray(within[rows] + np.repeat(np.cumsum(steps) - steps, each)[:, None])


def _covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    return np.cumsum(np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1))[:size] > 0
