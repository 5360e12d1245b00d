"""The rules by which every study turns a masker's result into spans, and decides whether those cover a target.

A target is the `Range` of a text that should be hidden: a name, or an item of PII. A `Span` is a range that a masker
marked, with its label and score.
"""

import math
import unicodedata
from collections.abc import Callable, Iterable, Sequence

from piiaudit.alignment.char_ranges import Range
from piiaudit.alignment.ranges import hidden_ranges
from piiaudit.engine import codec
from piiaudit.maskers.base import Failure, Result, Span

# The label of a range that is gone from a redacted text. Nobody knows what the masker took it for, so it always counts.
REDACTED = codec.REDACTED


def to_spans(text: str, result: Result, targets: Sequence[Range]) -> list[Span] | Failure:
    """Return the spans that a masker's result marks in the text, or the reason why the text is unscored.

    Redacted text is aligned with the original. What it hides has the label `REDACTED`, and reaches every threshold.
    If it cannot be aligned, the failure holds it as the masker's reply.
    """
    if not isinstance(result, str):
        return result
    hidden = hidden_ranges(text, result, targets)
    if isinstance(hidden, Failure):
        return Failure(hidden.reason, reply=result)
    return [Span(start, end, REDACTED, math.inf) for start, end in hidden]


def reaching(spans: Iterable[Span], threshold: float) -> list[Span]:
    """Return the spans whose score is at or above the threshold."""
    return [span for span in spans if span.score >= threshold]


def overlap(first: Range, second: Range) -> bool:
    """Tell whether two ranges overlap. Neighbours that only touch do not."""
    return first[0] < second[1] and second[0] < first[1]


def overlapping(spans: Iterable[Span], targets: Sequence[Range]) -> list[Span]:
    """Return the spans that overlap any of the targets."""
    return [span for span in spans if any(overlap((span.start, span.end), target) for target in targets)]


def trimmed(text: str, place: Range) -> Range | None:
    """Return the range without the white space at its ends, or None if it holds nothing else."""
    start, end = place
    piece = text[start:end]
    if not piece.strip():
        return None
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def is_visible(character: str) -> bool:
    """Tell whether a character of a name must be hidden. Only white space may stay."""
    return not character.isspace()


def is_letter_or_digit(character: str) -> bool:
    """Tell whether a character must be hidden where punctuation may stay. Accents and vowel signs must be."""
    return unicodedata.category(character)[0] in "LNM"


def covers(text: str, target: Range, spans: Sequence[Span], must_hide: Callable[[str], bool] = is_visible) -> bool:
    """Tell whether the spans together hold each character of the target that must be hidden.

    They may reach beyond it. A target with no such character has to be covered whole.
    """
    positions = range(*target)
    required = [position for position in positions if must_hide(text[position])] or positions
    covered: set[int] = set()
    for span in spans:
        covered.update(range(max(span.start, positions.start), min(span.end, positions.stop)))
    return covered.issuperset(required)
