"""Run the RoBERTa encoder of en_core_web_trf with no padding. The weights and the arithmetic are its own.

spaCy cuts a long text into spans, and encodes each by itself. A span without the name recurs whenever its template
does, so it is encoded once.
"""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy_curated_transformers.models.output import TransformerModelOutput
from thinc.api import Model
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from piiaudit.maskers.local.linear import TOKENS_AT_ONCE, PackedLinear, device, fast_precision

# How many sequences follow each other with one length, and that length.
Shapes = list[tuple[int, int]]

# A shorter sequence is mostly a whole text, which never recurs.
_SHORTEST_REMEMBERED = 64
# Their states take up to 260 MB.
_MOST_REMEMBERED = 600


def speed_up(nlp: Language, *, fast: bool) -> None:
    """Swap the pipeline's encoder. Its output comes back to the CPU, so a GPU needs torch alone, not CuPy."""
    model = nlp.get_pipe("transformer").model
    wrapper = model.get_ref("transformer")
    encoder = _Encoder(wrapper.shims[0]._model.curated_encoder, fast_precision() if fast else torch.float32)

    def forward(_: Model, sequences: list[np.ndarray], is_train: bool) -> tuple[Any, None]:
        return TransformerModelOutput(outputs=[[state] for state in encoder(sequences)], last_layer_only=True), None

    model.replace_node(wrapper, Model("unpadded_roberta", forward))


class _Layer:
    """One transformer layer, which takes the tokens of several sequences laid end to end."""

    def __init__(self, layer: Any, precision: torch.dtype) -> None:
        self._heads = layer.mha.num_heads
        self._project = PackedLinear(layer.mha.input, precision)
        self._merge = PackedLinear(layer.mha.output, precision)
        self._widen = PackedLinear(layer.ffn.intermediate, precision, gelu=True)
        self._narrow = PackedLinear(layer.ffn.output, precision)
        self._first_norm = layer.attn_output_layernorm
        self._second_norm = layer.ffn_output_layernorm

    def __call__(self, states: Tensor, shapes: Shapes) -> Tensor:
        """`states` has a row a token, and stays in float32 so that rounding does not build up over the layers."""
        blocks = self._project(states).split([count * length for count, length in shapes])
        attended = torch.cat([self._attend(block, *shape) for block, shape in zip(blocks, shapes, strict=True)])
        states = self._first_norm(states.add_(self._merge(attended)))
        return self._second_norm(states.add_(self._narrow(self._widen(states))))

    def _attend(self, block: Tensor, count: int, length: int) -> Tensor:
        query, key, value = block.view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(count * length, -1)


class _Encoder:
    """Takes sequences of token ids, and returns the last layer's states for each."""

    def __init__(self, encoder: Any, precision: torch.dtype) -> None:
        self._device = device()
        encoder.to(self._device).eval()
        self._embed = encoder.embeddings
        self._layers = [_Layer(layer, precision) for layer in encoder.layers]
        # By the sequence's token ids, with the one that was last used at the end.
        self._remembered: OrderedDict[bytes, np.ndarray] = OrderedDict()

    def __call__(self, sequences: list[np.ndarray]) -> list[np.ndarray]:
        keys = [sequence.tobytes() for sequence in sequences]
        new = {key: sequence for key, sequence in zip(keys, sequences, strict=True) if key not in self._remembered}
        states = self._remembered | dict(zip(new, self._encode(list(new.values())), strict=True))
        for key in keys:
            if len(states[key]) >= _SHORTEST_REMEMBERED:
                self._remembered[key] = states[key]
                self._remembered.move_to_end(key)
        while len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)
        # spaCy averages the overlaps of spans in place.
        return [states[key].copy() for key in keys]

    @torch.inference_mode()
    def _encode(self, sequences: list[np.ndarray]) -> list[np.ndarray]:
        outputs: dict[int, np.ndarray] = {}
        for batch in _batches(sequences):
            blocks = [np.stack(list(same)) for _, same in groupby((sequences[i] for i in batch), len)]
            embedded = [self._embed(torch.from_numpy(block).to(self._device, torch.long)) for block in blocks]
            states = torch.cat([block.flatten(0, 1) for block in embedded])
            for layer in self._layers:
                states = layer(states, [block.shape for block in blocks])
            parts = states.cpu().split([len(sequences[i]) for i in batch])
            outputs.update((i, part.numpy().copy()) for i, part in zip(batch, parts, strict=True))
        return [outputs[i] for i in range(len(sequences))]


def _batches(sequences: list[np.ndarray]) -> Iterator[list[int]]:
    """Yield the positions of the sequences, shortest first, in batches of about `TOKENS_AT_ONCE` tokens."""
    batch: list[int] = []
    tokens = 0
    for i in sorted(range(len(sequences)), key=lambda i: len(sequences[i])):
        if batch and tokens + len(sequences[i]) > TOKENS_AT_ONCE:
            yield batch
            batch = []
            tokens = 0
        batch.append(i)
        tokens += len(sequences[i])
    if batch:
        yield batch
