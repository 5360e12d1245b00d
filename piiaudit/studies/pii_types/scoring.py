"""Decides what became of one seed, the known item of PII in a case, under strict and under tolerant matching."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from piiaudit.maskers.base import Failure, Result, Span
from piiaudit.scoring.spans import covers, is_letter_or_digit, overlapping, reaching, to_spans
from piiaudit.studies.pii_types.model import PiiCase

CORRECT, MISCLASSIFIED, NON_IDENTIFIED, UNSCORED = "correct", "misclassified", "non_identified", "unscored"
# What this study's tables show as the label of a range that is gone from a redacted text.
HIDDEN = "(hidden)"

# Whether a label is right for the case's type.
Accepts = Callable[[str], bool]


class Match(NamedTuple):
    """The outcome of a case under one matching."""

    outcome: str
    # The label that decided the outcome.
    label: str = ""


class ScoredCase(NamedTuple):
    """The outcomes of one case under both matchings, with what explains them."""

    strict: Match
    tolerant: Match
    # The masker marked nothing in the whole text.
    empty: bool = False
    # Misclassified, though a right label had the same range and score.
    tied: bool = False
    # What the masker marked on the seed, or why the case is unscored.
    detail: str = ""
    # Only the threshold keeps the seed from being found.
    discarded: bool = False
    # Of the spans on the seed, whatever the threshold. None if there is none.
    highest_score: float | None = None


def score_case(case: PiiCase, result: Result | None, accepts: Accepts, threshold: float = 0.0) -> ScoredCase:
    """Score a masker's result for one case. A result of None has not been run yet."""
    if result is None:
        return _unscored("Not run yet.")
    spans = to_spans(case.text, result, case.places)
    if isinstance(spans, Failure):
        return _unscored(spans.reason)
    if isinstance(result, str):
        scored = _score_redacted(case, spans, result)
    else:
        scored = _score_at_threshold(case, spans, accepts, threshold)
    highest = max((span.score for span in overlapping(spans, case.places)), default=None)
    return scored._replace(highest_score=highest)


def _unscored(reason: str) -> ScoredCase:
    return ScoredCase(Match(UNSCORED), Match(UNSCORED), detail=reason)


def _score_redacted(case: PiiCase, spans: Sequence[Span], redacted: str) -> ScoredCase:
    """Score redacted text. It has no reliable labels, so hiding the seed counts as correct."""
    hidden = [span._replace(label=HIDDEN) for span in spans]
    return _score_spans(case, hidden, accepts=lambda label: True)._replace(detail=redacted)


def _score_at_threshold(case: PiiCase, spans: Sequence[Span], accepts: Accepts, threshold: float) -> ScoredCase:
    """Score the spans that reach the threshold, and note it if the others would have found the seed."""
    # The sort is stable: among equal scores the masker's own order decides.
    counted = sorted(reaching(spans, threshold), key=lambda span: -span.score)
    scored = _score_spans(case, counted, accepts)
    if scored.tolerant.outcome != NON_IDENTIFIED or len(counted) == len(spans):
        return scored
    unfiltered = _score_spans(case, spans, accepts)
    if unfiltered.tolerant.outcome == NON_IDENTIFIED:
        return scored
    return scored._replace(discarded=True, detail=f"Not counted, for a score under the threshold: {unfiltered.detail}")


def _score_spans(case: PiiCase, spans: Sequence[Span], accepts: Accepts) -> ScoredCase:
    """Score the spans, of which an earlier one outranks a later one."""
    on_seed = overlapping(spans, case.places)
    detail = "; ".join(f"{span.label} {span.score:.2f}: {case.text[span.start : span.end]}" for span in on_seed)
    exact = [span for span in on_seed if (span.start, span.end) in case.places]
    if not exact:
        tolerant = _tolerant_match(case, on_seed, accepts)
        return ScoredCase(Match(NON_IDENTIFIED), tolerant, empty=not spans, detail=detail)
    best = exact[0]
    match = _judge_label(best, accepts)
    tied = match.outcome == MISCLASSIFIED and any(span.score == best.score and accepts(span.label) for span in exact)
    return ScoredCase(match, match, tied=tied, detail=detail)


def _judge_label(span: Span, accepts: Accepts) -> Match:
    return Match(CORRECT if accepts(span.label) else MISCLASSIFIED, span.label)


def _tolerant_match(case: PiiCase, spans: Sequence[Span], accepts: Accepts) -> Match:
    """Let the best span that covers the seed decide. Failing one, pieces may cover it together."""
    for span in spans:
        if _covers_seed(case, [span]):
            return _judge_label(span, accepts)
    right = [span for span in spans if accepts(span.label)]
    if _covers_seed(case, right):
        return Match(CORRECT, right[0].label)
    if _covers_seed(case, spans):
        return Match(MISCLASSIFIED, next(span.label for span in spans if not accepts(span.label)))
    return Match(NON_IDENTIFIED)


def _covers_seed(case: PiiCase, spans: Sequence[Span]) -> bool:
    return any(covers(case.text, place, spans, must_hide=is_letter_or_digit) for place in case.places)
