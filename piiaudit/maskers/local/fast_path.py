"""Choose between a model's plain path and its optimised one, which patches private parts of its libraries."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from piiaudit.maskers.base import Result, Span

Detect = Callable[[Sequence[str]], list[list[Span]]]

# Between them: repeated words, equal and unequal lengths, an entity that a sentence's end cuts, offsets past an
# emoji, and patterns whose score depends on a lemma nearby.
SENTENCES = (
    "Please call Maria Garcia in Paris on Monday.",
    "Please call John Smith in London on Friday.",
    "Ask John F ? Smith is here.",
    "😀 José Núñez’s birthday is 12/03/1990, he said.",
    "Sarah Miller phoned from 212-555-0147 about the German order at Microsoft.",
)
# A model in half precision gives slightly different scores in a batch.
_SCORE_TOLERANCE = 0.02


class FastPathMismatch(Exception):
    """The optimised path does not compute what the plain one does."""


class Model(Protocol):
    def plain(self, texts: Sequence[str]) -> list[list[Span]]:
        """Through the library's public calls alone."""

    def optimise(self) -> Detect:
        """Patch the model in place, after which `plain` is no longer plain."""


class ModelRunner:
    """Loads a model on first use. Its optimised path runs only if it answers `SENTENCES` as the plain one does."""

    def __init__(
        self,
        title: str,
        load: Callable[[], Model],
        *,
        optimise: bool,
        exact: bool = True,
        importing: Callable[[], AbstractContextManager[None]] | None = None,
    ) -> None:
        self._title, self._load, self._optimise, self._importing = title, load, optimise, importing
        # Fast mode changes about one answer in a thousand by design, and that one may be here.
        self._may_differ = 0 if exact else 1
        self._detect: Detect | None = None
        self.notes: list[str] = []

    def detect(self, texts: Sequence[str]) -> list[Result]:
        self._detect = self._detect or self._choose()
        # A text of nothing but spaces has no entities, and crashes a transformer pipeline.
        written = [text for text in texts if text.strip()]
        found = iter(self._detect(written) if written else [])
        return [next(found) if text.strip() else [] for text in texts]

    def _choose(self) -> Detect:
        if not (self._optimise or self._importing):
            return self._load().plain
        try:
            return self._checked()
        except FastPathMismatch:
            fault = "gave other answers on a few test sentences"
        except Exception as error:
            fault = f"failed ({type(error).__name__})"
        # The model may be half patched, so it is loaded again. One that cannot be loaded at all says so here.
        plain = self._load().plain
        self.notes.append(
            f"{self._title} ran through its library's ordinary calls, which is slower. With the versions installed "
            f"here, the quicker way {fault}. The results are not affected."
        )
        return plain

    def _checked(self) -> Detect:
        with (self._importing or nullcontext)():
            model = self._load()
        if not self._optimise:
            return model.plain
        expected = model.plain(SENTENCES)
        optimised = model.optimise()
        differing = sum(not _same(*pair) for pair in zip(optimised(SENTENCES), expected, strict=True))
        if differing > self._may_differ:
            raise FastPathMismatch
        return optimised


def _same(ours: list[Span], theirs: list[Span]) -> bool:
    return len(ours) == len(theirs) and all(
        a[:3] == b[:3] and math.isclose(a.score, b.score, abs_tol=_SCORE_TOLERANCE)
        for a, b in zip(ours, theirs, strict=True)
    )
