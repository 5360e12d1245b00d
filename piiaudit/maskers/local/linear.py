"""Speed up linear layers, which are nine tenths of a transformer's work on a CPU."""

import torch
from torch import Tensor, nn

# About this many tokens go through a model at once, so that their activations stay in the processor's cache.
TOKENS_AT_ONCE = 1024


def device() -> torch.device:
    """Return the GPU if torch has one, or else the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def fast_precision() -> torch.dtype:
    """Return bfloat16 where the hardware computes in it. Elsewhere it is emulated, and slower than float32."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = _has_onednn() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def _has_onednn() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX"))


class PackedLinear(nn.Module):
    """A linear layer for inference, optionally followed by GELU.

    torch multiplies float32 with MKL, which reaches half of an AMD processor's speed. oneDNN, which torch also
    ships, reaches all of it once the weights are laid out for it. These are the calls that torch.compile emits.
    """

    def __init__(self, layer: nn.Linear, precision: torch.dtype = torch.float32, *, gelu: bool = False) -> None:
        super().__init__()
        self._precision = precision
        self._gelu = gelu
        self._packed = layer.weight.device.type == "cpu" and _has_onednn()
        weight = layer.weight.detach().to(precision)
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, TOKENS_AT_ONCE) if self._packed else weight
        self._bias = None if layer.bias is None else layer.bias.detach().to(precision)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.to(self._precision)
        if self._packed:
            after, algorithm = ("gelu", "none") if self._gelu else ("none", "")
            return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self._bias, after, [], algorithm)
        outputs = nn.functional.linear(inputs, self._weight, self._bias)
        return nn.functional.gelu(outputs) if self._gelu else outputs


def pack_linear_layers(model: nn.Module) -> None:
    """Make a model's plain float32 layers compute through `PackedLinear`.

    The layers themselves stay, because some architectures read their weights directly.
    """
    for layer in list(model.modules()):
        if type(layer) is nn.Linear and layer.weight.dtype == torch.float32:
            layer.forward = PackedLinear(layer).forward
