"""Notice, over many answers, that a masker counts offsets or scores in another way than we read them."""

import re
from collections.abc import Sequence

from piiaudit.maskers.base import Result, Span

# No single answer shows a wrong way of counting. A pattern is reported once this many spans, and this share, show it.
_MIN_SPANS = 10
_MIN_SHARE = 0.75
_LAST_LETTER_OF_WORD = re.compile(r"\w\b")
_SECOND_LETTER_OF_WORD = re.compile(r"(?<=\b\w)\w")
_INSIDE_WORD = re.compile(r"(?<=\w)\w", re.ASCII)


class OffsetWarnings:
    """Counts one masker's suspicious spans, and turns the counts into notes for the reader of its results."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._spans = 0
        self._ending_early = 0
        self._starting_late = 0
        self._cutting_words = 0
        self._has_score_over_one = False

    def observe(self, texts: Sequence[str], results: Sequence[Result]) -> None:
        """Count the spans in a batch of results."""
        for text, result in zip(texts, results, strict=True):
            if isinstance(result, list):
                for span in result:
                    self._count(text, span)

    def _count(self, text: str, span: Span) -> None:
        self._spans += 1
        if _LAST_LETTER_OF_WORD.match(text, span.end):
            self._ending_early += 1
        if _SECOND_LETTER_OF_WORD.match(text, span.start):
            self._starting_late += 1
        if _INSIDE_WORD.match(text, span.start) or _INSIDE_WORD.match(text, span.end):
            self._cutting_words += 1
        if span.score > 1.01:
            self._has_score_over_one = True

    def notes(self) -> list[str]:
        """Return a warning for each pattern that the spans so far show."""
        enough = max(_MIN_SPANS, _MIN_SHARE * self._spans)
        ends_early = self._ending_early >= enough
        starts_late = self._starting_late >= enough
        notes = []
        if self._has_score_over_one:
            notes.append(
                f"{self._title} gives scores above 1, but thresholds run from 0 to 1, so they discard too little. "
                "Give its highest possible score (in a spec: top_score=100) and run it again."
            )
        if ends_early:
            notes.append(
                f"{self._title} stops one letter short of most words that it marks. If its offsets include the end, "
                "add 1 to each end: until then its miss rates are too high."
            )
        if starts_late:
            notes.append(
                f"{self._title} starts one letter into most words that it marks. If its offsets count from 1, "
                "subtract 1: until then its miss rates are too high."
            )
        if self._cutting_words >= enough and not ends_early and not starts_late:
            notes.append(
                f"{self._title} cuts through a word with most of its detections. Check that its offsets count "
                "characters, not tokens, and that its results keep the order of the texts."
            )
        return notes
