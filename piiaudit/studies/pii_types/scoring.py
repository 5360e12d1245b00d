"""What became of one seed, under strict and under tolerant matching."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.presentation.sanitising import without_folders
from piiaudit.studies.pii_types.model import PiiCase, Range

CORRECT, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED = "correct", "misclassified", "non_identified", "unscored"
# Stands in for the label of a range that is gone from a redacted text.
HIDDEN = "(hidden)"
# Opens the detail of a seed that only the threshold keeps from being found.
DISCARDED = "Not counted, for a score under the threshold:"

# Whether a label is right for the case's type.
Accepts = Callable[[str], bool]


class Match(NamedTuple):
    outcome: str
    # The label that decided the outcome.
    label: str = ""


class ScoredCase(NamedTuple):
    strict: Match
    tolerant: Match
    empty: bool = False
    # Misclassified, though a right label had the same range and score.
    tied: bool = False
    # What the masker marked on the seed, or why the case is unscored.
    detail: str = ""


def score_case(case: PiiCase, result: Result | None, accepts: Accepts, threshold: float = 0.0) -> ScoredCase:
    if result is None or isinstance(result, Failure):
        return _unscored(result.reason if result else "Not run yet.")
    if isinstance(result, str):
        return _score_redacted(case, result)
    # The sort is stable: among equal scores the masker's own order decides.
    spans = sorted((span for span in result if span.score >= threshold), key=lambda span: -span.score)
    scored = _score_spans(case, spans, accepts)
    if scored.tolerant.outcome == NON_IDENTIFIED and len(spans) < len(result):
        unfiltered = _score_spans(case, result, accepts)
        if unfiltered.tolerant.outcome != NON_IDENTIFIED:
            return scored._replace(detail=f"{DISCARDED} {unfiltered.detail}")
    return scored


def _unscored(reason: str) -> ScoredCase:
    return ScoredCase(Match(UNSCORED), Match(UNSCORED), detail=without_folders(reason))


def _score_redacted(case: PiiCase, redacted: str) -> ScoredCase:
    """Redacted text has no reliable labels, so hiding the seed counts as correct."""
    ranges = hidden_ranges(case.text, redacted, case.places)
    if isinstance(ranges, Failure):
        return _unscored(ranges.reason)
    scored = _score_spans(case, [Span(start, end, HIDDEN, 1.0) for start, end in ranges], lambda label: True)
    return scored._replace(detail=redacted)


def _score_spans(case: PiiCase, spans: Sequence[Span], accepts: Accepts) -> ScoredCase:
    near = [span for span in spans if any(span.start < end and start < span.end for start, end in case.places)]
    detail = "; ".join(f"{span.label} {span.score:.2f}: {case.text[span.start : span.end]}" for span in near)
    if exact := [span for span in near if (span.start, span.end) in case.places]:
        match = _judge(exact[0], accepts)
        tied = match.outcome == MISCLASSIFIED and any(s.score == exact[0].score and accepts(s.label) for s in exact)
        return ScoredCase(match, match, tied=tied, detail=detail)
    needs = [_must_cover(case.text, place) for place in case.places]
    return ScoredCase(Match(NON_IDENTIFIED), _tolerant(needs, near, accepts), empty=not spans, detail=detail)


def _judge(span: Span, accepts: Accepts) -> Match:
    return Match(CORRECT if accepts(span.label) else MISCLASSIFIED, span.label)


def _tolerant(needs: list[list[int]], spans: Sequence[Span], accepts: Accepts) -> Match:
    """The best span that covers the seed decides. Failing one, pieces may cover it together."""
    whole = next((span for span in spans if _covers([span], needs)), None)
    if whole:
        return _judge(whole, accepts)
    right = [span for span in spans if accepts(span.label)]
    if _covers(right, needs):
        return Match(CORRECT, right[0].label)
    if _covers(spans, needs):
        return Match(MISCLASSIFIED, next(span.label for span in spans if not accepts(span.label)))
    return Match(NON_IDENTIFIED)


def _must_cover(text: str, place: Range) -> list[int]:
    """The seed's letters and digits, with their accents and vowel signs. A seed that has none needs all of itself."""
    positions = range(*place)
    return [index for index in positions if unicodedata.category(text[index])[0] in "LNM"] or list(positions)


def _covers(spans: Sequence[Span], needs: list[list[int]]) -> bool:
    return any(all(any(span.start <= index < span.end for span in spans) for index in need) for need in needs)
