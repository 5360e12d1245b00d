"""Signs, over many answers, that a masker counts in another way than we read it. No single answer shows these."""

import re
from collections.abc import Sequence

from piiaudit.maskers.base import Result

_ENOUGH_SPANS = 10
_MOST = 0.75
_ONE_LETTER_LEFT = re.compile(r"\w\b")
_ONE_LETTER_IN = re.compile(r"(?<=\b\w)\w")
_IN_A_WORD = re.compile(r"(?<=\w)\w", re.ASCII)


class OffsetWarnings:
    def __init__(self, title: str) -> None:
        self._title = title
        self._spans = self._short = self._late = self._cut = 0
        self._over_one = False

    def seen(self, texts: Sequence[str], results: list[Result]) -> list[Result]:
        for text, result in zip(texts, results, strict=True):
            for span in result if isinstance(result, list) else ():
                self._spans += 1
                self._short += bool(_ONE_LETTER_LEFT.match(text, span.end))
                self._late += bool(_ONE_LETTER_IN.match(text, span.start))
                self._cut += bool(_IN_A_WORD.match(text, span.start) or _IN_A_WORD.match(text, span.end))
                self._over_one |= span.score > 1.01
        return results

    def notes(self) -> list[str]:
        most = max(_ENOUGH_SPANS, _MOST * self._spans)
        signs = {
            "gives scores above 1, but thresholds run from 0 to 1, so they discard too little. Give its highest "
            "possible score (in a spec: top_score=100) and run it again.": self._over_one,
            "stops one letter short of most words that it marks. If its offsets include the end, add 1 to "
            "each end: until then its miss rates are too high.": self._short >= most,
            "starts one letter into most words that it marks. If its offsets count from 1, subtract 1: "
            "until then its miss rates are too high.": self._late >= most,
            "cuts through a word with most of its detections. Check that its offsets count characters, not tokens, "
            "and that its results keep the order of the texts.": self._cut >= most > max(self._short, self._late),
        }
        return [f"{self._title} {sign}" for sign, shown in signs.items() if shown]
