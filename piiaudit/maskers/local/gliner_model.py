"""A loaded GLiNER model."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gliner import GLiNER

from piiaudit.errors import MaskerError
from piiaudit.maskers.base import Span
from piiaudit.maskers.local.fallback import Detect
from piiaudit.maskers.local.hub import HubModel
from piiaudit.maskers.local.linear import device

_TEXTS_AT_ONCE = 16


class _Window(NamedTuple):
    start: int
    end: int
    # It answers for the entities that start here. The rest is context.
    own: range


class GlinerModel:
    def __init__(self, model: HubModel, labels: Sequence[str], threshold: float) -> None:
        self._asked = {"labels": list(labels), "threshold": threshold}
        try:
            self._model = _load(str(model.folder))
        except Exception as error:
            raise MaskerError(f"The GLiNER model {model.name} cannot be loaded: {error}") from error
        self._tokenizer = self._model.data_processor.transformer_tokenizer
        # The labels, each with a marker, stand before the text.
        self._room = self._tokenizer.model_max_length - self._tokens(labels) - len(labels) - 1
        if self._room < self._tokenizer.model_max_length // 8:
            raise MaskerError(f"So many labels leave {model.name} no room for the text. Give it fewer.")

    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        return self._read(texts, lambda parts: [self._model.predict_entities(part, **self._asked) for part in parts])

    def optimise(self) -> Detect:
        def predict(parts: list[str]) -> Any:
            return self._model.inference(parts, batch_size=_TEXTS_AT_ONCE, **self._asked)

        return lambda texts: self._read(texts, predict)

    def _read(self, texts: Sequence[str], predict: Any) -> list[list[Span]]:
        windows = [
            (row, window)
            for row, text in enumerate(texts)
            for window in self._windows(list(self._model.data_processor.words_splitter(text)), len(text))
        ]
        # Neighbours of one length need little padding.
        windows.sort(key=lambda pair: pair[1].end - pair[1].start)
        spans: list[list[Span]] = [[] for _ in texts]
        answers = predict([texts[row][start:end] for row, (start, end, _) in windows])
        for (row, (start, _, own)), entities in zip(windows, answers, strict=True):
            spans[row] += [
                Span(start + each["start"], start + each["end"], each["label"], round(float(each["score"]), 4))
                for each in entities
                if start + each["start"] in own
            ]
        return list(map(sorted, spans))

    def _windows(self, words: list[tuple[str, int, int]], end: int, start: int = 0) -> list[_Window]:
        """The library ignores what does not fit, so a long text is halved, with an overlap, until it does."""
        fits = len(words) <= self._model.config.max_len and self._tokens([word for word, *_ in words]) <= self._room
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


def _load(folder: str) -> Any:
    """Left to itself, the library fills in missing weights with random ones."""
    try:
        return GLiNER.from_pretrained(folder, map_location=device().type, strict=True)
    except RuntimeError as error:
        if "Missing key" in str(error):
            raise ValueError("it lacks some of its weights. Save it again.") from error
        return GLiNER.from_pretrained(folder, map_location=device().type)
