"""Signs, over many answers, that a masker counts in another way than we read it. No single answer shows these."""

import re
from collections.abc import Sequence

from piiaudit.maskers.base import Result

_ENOUGH_SPANS = 10
_NEARLY_ALL = 0.9
_ONE_LETTER_LEFT = re.compile(r"\w\b")
_ONE_LETTER_IN = re.compile(r"(?<=\b\w)\w")


class Signs:
    def __init__(self, title: str) -> None:
        self._title = title
        self._spans = self._short = self._late = 0
        self._over_one = False

    def seen(self, texts: Sequence[str], results: list[Result]) -> list[Result]:
        for text, result in zip(texts, results, strict=True):
            for span in result if isinstance(result, list) else ():
                self._spans += 1
                self._short += bool(_ONE_LETTER_LEFT.match(text, span.end))
                self._late += bool(_ONE_LETTER_IN.match(text, span.start))
                self._over_one |= span.score > 1.01
        return results

    def notes(self) -> list[str]:
        most = max(_ENOUGH_SPANS, _NEARLY_ALL * self._spans)
        signs = {
            "gives scores above 1, but thresholds run from 0 to 1, so they discard too little. Give its highest "
            "possible score (in a spec: top_score=100) and run it again.": self._over_one,
            "stops one letter short of nearly every word that it marks. If its offsets include the end, add 1 to "
            "each end: until then its miss rates are too high.": self._short >= most,
            "starts one letter into nearly every word that it marks. If its offsets count from 1, subtract 1: "
            "until then its miss rates are too high.": self._late >= most,
        }
        return [f"{self._title} {sign}" for sign, shown in signs.items() if shown]
