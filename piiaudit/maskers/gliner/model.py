"""Load and run a GLiNER model. Importing this file imports torch."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gliner import GLiNER

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Span
from piiaudit.maskers.export_runtime.gliner_base import with_base
from piiaudit.maskers.export_runtime.gliner_windows import Windows
from piiaudit.maskers.local.fast_path import Detect
from piiaudit.maskers.local.hub import HubModel
from piiaudit.maskers.local.linear import device
from piiaudit.maskers.local.long_texts import LongTexts

_TEXTS_AT_ONCE = 16


class GlinerModel:
    """A loaded GLiNER model that follows the `fast_path.Model` protocol. Its optimised path batches the texts."""

    def __init__(
        self, model: HubModel, base: Path | None, labels: Sequence[str], threshold: float, long_texts: LongTexts
    ) -> None:
        """`base` is the folder of the model whose tokenizer this one borrows, if it has none."""
        self._long_texts = long_texts
        self._call_options = {"labels": list(labels), "threshold": threshold}
        try:
            with with_base(model.folder, base) as folder:
                self._model = _load(folder)
        except Exception as error:
            raise MaskerError(f"The GLiNER model {model.name} cannot be loaded: {error}") from error
        self._windows = Windows(self._model, labels, split=long_texts.in_windows)
        if self._windows.text_tokens < self._windows.max_tokens // 8:
            raise MaskerError(f"So many labels leave {model.name} no room for the text. Give it fewer.")

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        return self._read(
            texts, lambda parts: [self._model.predict_entities(part, **self._call_options) for part in parts]
        )

    def optimise(self) -> Detect:
        def predict(parts: list[str]) -> Any:
            return self._model.inference(parts, batch_size=_TEXTS_AT_ONCE, **self._call_options)

        return lambda texts: self._read(texts, predict)

    def _read(self, texts: Sequence[str], predict: Any) -> list[list[Span]]:
        self._long_texts.met = self._long_texts.met or any(map(self._windows.is_too_long, texts))
        with warnings.catch_warnings():
            # The masker's note says this once.
            warnings.filterwarnings("ignore", "Sentence of length")
            return [list(map(Span._make, rows)) for rows in self._windows.read(texts, predict)]


def _load(folder: str) -> Any:
    """Left to itself, the library fills in missing weights with random ones."""
    try:
        return GLiNER.from_pretrained(folder, map_location=device().type, strict=True)
    except RuntimeError as error:
        if "Missing key" in str(error):
            raise ValueError("it lacks some of its weights. Save it again.") from error
        return GLiNER.from_pretrained(folder, map_location=device().type)
