"""Choose between a model's plain path and its optimised one, which patches private parts of its libraries."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from piiaudit.maskers.base import Result

Detect = Callable[[Sequence[str]], Sequence[Result]]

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
    """A loaded model that can be run in two ways, which must agree."""

    def plain(self, texts: Sequence[str]) -> Sequence[Result]:
        """Detect through the library's public calls alone."""

    def optimise(self) -> Detect:
        """Patch the model in place, and return the quicker way to detect. `plain` is then no longer plain."""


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
        self._title = title
        self._load = load
        self._optimise = optimise
        self._importing = importing
        # Fast mode changes about one answer in a thousand by design, and that one may be here.
        self._allowed_differences = 0 if exact else 1
        self._detect: Detect | None = None
        self.notes: list[str] = []

    def detect(self, texts: Sequence[str]) -> list[Result]:
        if self._detect is None:
            self._detect = self._load_detector()
        # A text of nothing but spaces has no entities, and crashes a transformer pipeline.
        nonblank = [text for text in texts if text.strip()]
        answers = iter(self._detect(nonblank) if nonblank else [])
        return [next(answers) if text.strip() else [] for text in texts]

    def _load_detector(self) -> Detect:
        """Load the model with its shortcuts, or else plainly and with a note that says why."""
        if not (self._optimise or self._importing):
            return self._load().plain
        try:
            return self._load_with_shortcuts()
        except FastPathMismatch:
            problem = "gave other answers on a few test sentences"
        except Exception as error:
            problem = f"failed ({type(error).__name__})"
        # The model may be half patched, so it is loaded again. One that cannot be loaded at all says so here.
        plain = self._load().plain
        self.notes.append(
            f"{self._title} ran through its library's ordinary calls, which is slower. With the versions installed "
            f"here, the quicker way {problem}. The results are not affected."
        )
        return plain

    def _load_with_shortcuts(self) -> Detect:
        with self._importing() if self._importing else nullcontext():
            model = self._load()
        if not self._optimise:
            return model.plain
        expected = model.plain(SENTENCES)
        optimised = model.optimise()
        differing = sum(not _same_spans(*pair) for pair in zip(optimised(SENTENCES), expected, strict=True))
        if differing > self._allowed_differences:
            raise FastPathMismatch
        return optimised


def _same_spans(optimised: Result, plain: Result) -> bool:
    if not (isinstance(optimised, list) and isinstance(plain, list)):
        return optimised == plain
    return len(optimised) == len(plain) and all(
        a[:3] == b[:3] and math.isclose(a.score, b.score, abs_tol=_SCORE_TOLERANCE)
        for a, b in zip(optimised, plain, strict=True)
    )
