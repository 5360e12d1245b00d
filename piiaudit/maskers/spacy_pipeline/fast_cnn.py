"""Run the convolutional encoder of spaCy's sm, md and lg pipelines once for each distinct window of tokens.

Each layer computes a token's vector from its own and its two neighbours'. An audit repeats every template for every
name, so most windows in a batch are repeats. Equal windows give equal vectors, so nothing is approximated.
"""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import NORM, ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

# All that the embedding layer reads of a token follows from these.
_FEATURES = [ORTH, NORM, SPACY]


def speed_up(nlp: Language) -> None:
    """Replace the pipeline's two encoders, the shared one and the NER's own, with ones that skip repeats."""
    # thinc's own BLAS falls back to a generic kernel on processors that are newer than it.
    ops = NumpyOps(use_blis=False)
    for name in ("tok2vec", "parser", "ner"):
        for node in nlp.get_pipe(name).model.walk():
            node.ops = ops
    shared = nlp.get_pipe("tok2vec")
    shared.model = _without_repeats(shared.model)
    ner = nlp.get_pipe("ner").model
    ner_encoder = ner.get_ref("tok2vec").layers[0]
    ner.replace_node(ner_encoder, _without_repeats(ner_encoder))


def _without_repeats(tok2vec: Model) -> Model:
    embed = tok2vec.get_ref("embed")
    # Each is residual(expand_window >> maxout with layer norm).
    layers = [residual.layers[0].layers[1] for residual in tok2vec.get_ref("encode").layers[0].layers]
    width = tok2vec.get_dim("nO")

    def forward(_: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[np.ndarray], None]:
        lengths = np.array([len(doc) for doc in docs])
        tokens, token_ids = _distinct_tokens(docs)
        vectors = np.vstack([np.zeros((1, width), np.float32), embed.predict([tokens])[0]])
        # As in spaCy, the texts lie end to end, parted by a blank row for each layer. `rows` points into `vectors`.
        positions = np.arange(len(token_ids)) + len(layers) * np.repeat(np.arange(1, len(docs) + 1), lengths)
        rows = np.zeros(positions[-1] + 1 + len(layers), np.int64)
        rows[positions] = token_ids + 1
        for layer in layers:
            windows, rows = _distinct_rows(np.column_stack([np.roll(rows, 1), rows, np.roll(rows, -1)]))
            vectors = vectors[windows[:, 1]] + layer.predict(vectors[windows].reshape(len(windows), -1))
        return np.split(vectors[rows[positions]], lengths.cumsum()[:-1]), None

    return Model("without_repeats", forward, dims={"nO": width})


def _distinct_tokens(docs: Sequence[Doc]) -> tuple[Doc, np.ndarray]:
    """Return a doc with each distinct token once, and where each token of `docs` is in it."""
    features, token_ids = _distinct_rows(np.vstack([doc.to_array(_FEATURES) for doc in docs]))
    vocab = docs[0].vocab
    tokens = Doc(vocab, [vocab.strings[orth] for orth in features[:, 0].tolist()], features[:, 2].astype(bool).tolist())
    return tokens.from_array([NORM], features[:, 1].copy()), token_ids


def _distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like `np.unique(table, axis=0, return_inverse=True)`, which is several times slower."""
    order = np.lexsort(table.T)
    ordered = table[order]
    first = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    inverse = np.empty(len(table), np.int64)
    inverse[order] = first.cumsum() - 1
    return ordered[first], inverse
