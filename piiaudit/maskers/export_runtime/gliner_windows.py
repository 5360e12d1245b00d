"""Give a GLiNER model texts of any length."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class _Window(NamedTuple):
    start: int
    end: int
    # It answers for the entities that start here. The rest is context.
    own: range


class Windows:
    def __init__(self, model: Any, labels: Sequence[str]) -> None:
        self._model, self._tokenizer = model, model.data_processor.transformer_tokenizer
        self.most = self._tokenizer.model_max_length
        # The labels, each with a marker, stand before the text.
        self.room = self.most - self._tokens(labels) - len(labels) - 1

    def read(self, texts: Sequence[str], predict: Any) -> list[list[tuple[int, int, str, float]]]:
        windows = [
            (row, window)
            for row, text in enumerate(texts)
            for window in self._windows(list(self._model.data_processor.words_splitter(text)), len(text))
        ]
        # Neighbours of one length need little padding.
        windows.sort(key=lambda pair: pair[1].end - pair[1].start)
        spans: list[list[tuple[int, int, str, float]]] = [[] for _ in texts]
        answers = predict([texts[row][start:end] for row, (start, end, _) in windows])
        for (row, (start, _, own)), entities in zip(windows, answers, strict=True):
            spans[row] += [
                (start + each["start"], start + each["end"], each["label"], round(float(each["score"]), 4))
                for each in entities
                if start + each["start"] in own
            ]
        return list(map(sorted, spans))

    def _windows(self, words: list[tuple[str, int, int]], end: int, start: int = 0) -> list[_Window]:
        """The library ignores what does not fit, so a long text is halved, with an overlap, until it does."""
        fits = len(words) <= self._model.config.max_len and self._tokens([word for word, *_ in words]) <= self.room
        if fits or len(words) < 2:
            return [_Window(start, end, range(start, end))]
        middle, overlap = len(words) // 2, len(words) // 8
        left, right, cut = words[: middle + overlap], words[middle - overlap :], words[middle][1]
        return [
            *(
                w._replace(own=range(w.own.start, min(w.own.stop, cut)))
                for w in self._windows(left, left[-1][2], start)
            ),
            *(w._replace(own=range(max(w.own.start, cut), w.own.stop)) for w in self._windows(right, end, right[0][1])),
        ]

    def _tokens(self, words: Sequence[str]) -> int:
        return len(self._tokenizer(list(words), is_split_into_words=True, verbose=False)["input_ids"]) if words else 0
