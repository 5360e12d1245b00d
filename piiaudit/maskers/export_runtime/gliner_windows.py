"""Give a GLiNER model texts of any length."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class _Window(NamedTuple):
    start: int
    end: int
    # The window answers for the entities that start in this range. The rest of it is context.
    core: range


class Windows:
    """Cuts texts into overlapping windows that fit a GLiNER model, and joins the model's answers again.

    Without `split`, each text goes to the library whole.
    """

    def __init__(self, model: Any, labels: Sequence[str], *, split: bool) -> None:
        self._model = model
        self._splits = split
        self._tokenizer = model.data_processor.transformer_tokenizer
        self.max_tokens = self._tokenizer.model_max_length
        # The labels, each with a marker, stand before the text.
        self.text_tokens = self.max_tokens - self._count_tokens(labels) - len(labels) - 1

    def read(self, texts: Sequence[str], predict: Any) -> list[list[tuple[int, int, str, float]]]:
        """Return each text's (start, end, label, score). `predict` gives the model's entities for a list of texts."""
        windows = [
            (row, window)
            for row, text in enumerate(texts)
            for window in self._split(list(self._model.data_processor.words_splitter(text)), 0, len(text))
        ]
        # Neighbours of one length need little padding.
        windows.sort(key=lambda pair: pair[1].end - pair[1].start)
        spans: list[list[tuple[int, int, str, float]]] = [[] for _ in texts]
        answers = predict([texts[row][window.start : window.end] for row, window in windows])
        for (row, window), entities in zip(windows, answers, strict=True):
            for entity in entities:
                start = window.start + entity["start"]
                end = window.start + entity["end"]
                if start in window.core:
                    spans[row].append((start, end, entity["label"], round(float(entity["score"]), 4)))
        return [sorted(text_spans) for text_spans in spans]

    def is_too_long(self, text: str) -> bool:
        """Say whether the library would ignore the end of this text."""
        return not self._fits([word for word, _, _ in self._model.data_processor.words_splitter(text)])

    def _split(self, words: list[tuple[str, int, int]], start: int, end: int) -> list[_Window]:
        """The library ignores what does not fit, so a long text is halved, with an overlap, until it does."""
        if not self._splits or len(words) < 2 or self._fits([word for word, _, _ in words]):
            return [_Window(start, end, range(start, end))]
        middle = len(words) // 2
        overlap = len(words) // 8
        left = words[: middle + overlap]
        right = words[middle - overlap :]
        _, cut, _ = words[middle]
        _, _, left_end = left[-1]
        _, right_start, _ = right[0]
        windows = []
        for window in self._split(left, start, left_end):
            windows.append(window._replace(core=range(window.core.start, min(window.core.stop, cut))))
        for window in self._split(right, right_start, end):
            windows.append(window._replace(core=range(max(window.core.start, cut), window.core.stop)))
        return windows

    def _fits(self, words: Sequence[str]) -> bool:
        return len(words) <= self._model.config.max_len and self._count_tokens(words) <= self.text_tokens

    def _count_tokens(self, words: Sequence[str]) -> int:
        return len(self._tokenizer(list(words), is_split_into_words=True, verbose=False)["input_ids"]) if words else 0
