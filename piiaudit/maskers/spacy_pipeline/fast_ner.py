"""Make the choices of the entity recogniser in spaCy's sm, md and lg pipelines for many tokens at once.

spaCy goes through a text a token at a time, and gives each one move: Out, Unit, or Begin, In and Last. Outside an
entity the move depends on that token's vector alone. Inside one it also depends on the entity's first token and on the
token before. So every possible entity can be followed side by side, with spaCy's own weights and rules.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc, Span


class _Scorer:
    """The recogniser's last two layers, which score every move from the vectors of up to three tokens."""

    def __init__(self, model: Any) -> None:
        lower = model.get_ref("lower")
        self._upper = model.get_ref("upper")
        self._weights = lower.get_param("W")
        self._bias = lower.get_param("b")
        (self._padding,) = lower.get_param("pad")
        self._unseen = sorted(model.attrs["unseen_classes"])

    def best_moves(self, vectors: Sequence[np.ndarray], is_valid: np.ndarray) -> np.ndarray:
        """`vectors` has the current tokens and, inside entities, the first and the previous ones."""
        hidden = self._bias + self._padding[len(vectors) :].sum(axis=0)
        for tokens, weights in zip(vectors, self._weights, strict=False):
            hidden = hidden + np.tensordot(tokens, weights, axes=(1, 2))
        # Maxout. NumPy's own `max` is many times slower over so short an axis.
        scores = self._upper.predict(np.maximum.reduce(list(np.moveaxis(hidden, 2, 0))))
        scores[:, self._unseen] = scores.min()
        return np.asarray(np.where(is_valid, scores, -np.inf).argmax(axis=1))


def annotate(ner: Any, docs: Sequence[Doc]) -> None:
    """Set the entities that the component `ner` would, on docs that have no entities and no sentence boundaries."""
    names = [ner.moves.get_class_name(move).partition("-") for move in range(ner.moves.n_moves)]
    actions = np.array([action for action, _, _ in names])
    labels = np.array([label for _, _, label in names])
    scorer = _Scorer(ner.model)
    vectors = ner.model.get_ref("tok2vec").predict(docs)
    doc_ends = np.cumsum([len(doc) for doc in docs])
    has_next = np.ones((len(vectors), 1), bool)
    has_next[doc_ends - 1] = False

    is_word = np.concatenate([doc.to_array(IS_SPACE) for doc in docs])[:, None] == 0
    may_open = is_word & (labels != "") & ((actions == "U") | (has_next & (actions == "B")))
    moves = scorer.best_moves([vectors], may_open | (actions == "O"))
    firsts = np.flatnonzero(actions[moves] != "O")
    first_moves = moves[firsts]

    lasts = firsts.copy()
    still_open = np.flatnonzero(actions[first_moves] == "B")
    while len(still_open):
        lasts[still_open] += 1
        tokens = lasts[still_open]
        same_label = labels[first_moves[still_open], None] == labels
        is_valid = same_label & ((actions == "L") | (has_next[tokens] & (actions == "I")))
        moves = scorer.best_moves([vectors[tokens], vectors[firsts[still_open]], vectors[tokens - 1]], is_valid)
        still_open = still_open[actions[moves] == "I"]
    _set_entities(docs, doc_ends, firsts, lasts, labels[first_moves])


def _set_entities(
    docs: Sequence[Doc], doc_ends: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, labels: np.ndarray
) -> None:
    """Keep the entities that a reading from left to right comes to. Tokens are counted through all the docs."""
    entities: list[list[Span]] = [[] for _ in docs]
    owners = np.searchsorted(doc_ends, firsts, side="right")
    next_free = 0
    for owner, first, last, label in zip(owners, firsts.tolist(), lasts.tolist(), labels.tolist(), strict=True):
        if first >= next_free:
            offset = doc_ends[owner] - len(docs[owner])
            entities[owner].append(Span(docs[owner], first - offset, last + 1 - offset, label))
            next_free = last + 1
    for doc, spans in zip(docs, entities, strict=True):
        doc.set_ents(spans)
