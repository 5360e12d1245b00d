"""Works out which characters a masker's spans cover, once for all thresholds.

This is `scoring.spans.covers` on arrays, for a million sentences at a time. A property test holds the two together.
"""

import numpy as np

from piiaudit.audit.array_ranges import positions_in
from piiaudit.audit.plan import Plan
from piiaudit.audit.scoring.roles import CharacterRoles, Chunk

# A span's `label` indexes its masker's list of labels. `on_name` says that it touches an audited name.
SPAN = np.dtype(
    [("sentence", "i4"), ("start", "i4"), ("end", "i4"), ("label", "i4"), ("score", "f8"), ("on_name", "?")]
)
# A run of characters outside any name, in one sentence, that are hidden up to the same score.
_PIECE = np.dtype([("sentence", "i4"), ("characters", "i4"), ("score", "f8")])


class Coverage:
    """For each target, the highest threshold at which a set of spans still covers its mentions.

    `whole_name_score` is that for all of them, and `any_part_score` for any character of them.
    Minus infinity means that no threshold would do.
    """

    def __init__(self, plan: Plan, *, whole_only: bool = False) -> None:
        self._sentence_count = plan.size
        self.whole_name_score = np.full(len(plan.targets), -np.inf)
        self.any_part_score = np.full(0 if whole_only else len(plan.targets), -np.inf)
        self._pieces = [np.empty(0, _PIECE)]

    def add(self, chunk: Chunk, spans: np.ndarray) -> None:
        """Take in all the spans of the chunk's sentences."""
        best = _best_scores(chunk, spans)
        scores = best[chunk.name_positions]
        self.whole_name_score[chunk.name_targets] = np.inf
        np.minimum.at(self.whole_name_score, chunk.name_targets, scores)
        if len(self.any_part_score):
            np.maximum.at(self.any_part_score, chunk.name_targets, scores)
        self._add_over_masking(chunk, best)

    def _add_over_masking(self, chunk: Chunk, best: np.ndarray) -> None:
        hidden = np.flatnonzero(chunk.outside & (best > -np.inf))
        if not len(hidden):
            return
        sentences = chunk.sentences[np.searchsorted(chunk.starts, hidden, "right") - 1]
        scores = best[hidden]
        starts_a_piece = np.r_[True, (sentences[1:] != sentences[:-1]) | (scores[1:] != scores[:-1])]
        firsts = np.flatnonzero(starts_a_piece)
        pieces = np.empty(len(firsts), _PIECE)
        pieces["sentence"] = sentences[firsts]
        pieces["score"] = scores[firsts]
        pieces["characters"] = np.diff(firsts, append=len(hidden))
        self._pieces.append(pieces)

    def over_masked(self, threshold: float) -> np.ndarray:
        """Return, for each sentence, how many characters outside any name are hidden."""
        all_pieces = np.concatenate(self._pieces)
        self._pieces = [all_pieces]  # so that the next call has less to join
        pieces = all_pieces[all_pieces["score"] >= threshold]
        hidden = np.zeros(self._sentence_count, np.int32)
        np.add.at(hidden, pieces["sentence"], pieces["characters"])
        return hidden.astype(np.min_scalar_type(hidden.max()))


def _best_scores(chunk: Chunk, spans: np.ndarray) -> np.ndarray:
    """Return, for each character of the chunk, the highest score of a span on it, or minus infinity."""
    starts, ends = chunk.span_positions(spans)
    lengths = ends - starts
    best = np.full(len(chunk.roles), -np.inf)
    np.maximum.at(best, positions_in(starts, lengths), np.repeat(spans["score"], lengths))
    return best


def cover(layout: CharacterRoles, spans: np.ndarray) -> Coverage:
    """Work out the coverage of any set of spans, such as those of two maskers together."""
    coverage = Coverage(layout.plan)
    spans = spans[np.argsort(spans["sentence"], kind="stable")]
    sentences = np.unique(spans["sentence"])
    for page in layout.pages(sentences):
        batch = sentences[page]
        first, last = np.searchsorted(spans["sentence"], (batch[0], batch[-1] + 1))
        coverage.add(layout.chunk(batch), spans[first:last])
    return coverage
