"""How often a sentence's outcome changed when the masker was asked a second time."""

from dataclasses import dataclass

import numpy as np

from piiaudit.audit import audit_file
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.setup import Settings
from piiaudit.engine import codec


@dataclass(frozen=True)
class Repeats:
    planned: int
    # Answered both times. A reply that is unscored is an answer, and a lost request is not.
    asked: int
    changed: int
    # Of the changed: hidden once, and missed once.
    flipped: int

    @property
    def interval(self) -> tuple[float, float]:
        """Exact, at 95%."""
        from scipy.stats import binomtest

        low, high = binomtest(self.changed, self.asked).proportion_ci()
        return low, high


def repeats(masker: MaskerResults) -> Repeats | None:
    """None for a masker that is asked once. Both answers are judged by the review's settings."""
    audit = masker.audit
    record, first = audit.maskers[masker.position], masker.detections
    if not record.second_answers:
        return None
    with audit.lock:
        second = Detections(audit.plan, audit.layout, record.person_labels)
        try:
            given = [
                (sentence, answer)
                for sentence, answer in record.second_answers.items()
                if answer and codec.is_answer(answer) and (first.scored[sentence] or sentence in first.replies)
            ]
            second.add(given)
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise audit_file.damaged("This audit") from error
        sentences = np.flatnonzero(second.attempted)
        once, twice = (_outcomes(found, sentences, masker.settings) for found in (first, second))
    flipped = once[:, 0] & twice[:, 0] & (once[:, 1] != twice[:, 1])
    return Repeats(
        len(record.second_answers), len(sentences), int((once != twice).any(axis=1).sum()), int(flipped.sum())
    )


def _outcomes(found: Detections, sentences: np.ndarray, settings: Settings) -> np.ndarray:
    """A row a sentence: whether it is scored, whether it counts as hidden, and what tells the other outcomes apart."""
    by_person, by_any = found.by_person(settings.count_labels), found.by_any
    counted = by_person if settings.rule == "person" else by_any
    covered = [scores[sentences] >= settings.threshold for scores in (counted.whole, by_any.whole, by_any.some)]
    return np.column_stack([found.scored[sentences], *covered])
