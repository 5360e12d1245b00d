"""This module counts how often a sentence's outcome changed when the masker was asked a second time."""

from dataclasses import dataclass

import numpy as np

from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.results.observing import second_detections
from piiaudit.audit.scoring.outcomes import UNSCORED


@dataclass(frozen=True)
class Repeats:
    """How many sentences a masker was asked about twice, and how many of them came out differently."""

    planned: int
    # Answered both times. A reply that is unscored is an answer, and a lost request is not.
    asked: int
    changed: int
    # Of the changed: hidden once, and missed once.
    flipped: int

    @property
    def interval(self) -> tuple[float, float]:
        """Return the exact 95% interval of the share of sentences that changed."""
        from scipy.stats import binomtest

        low, high = binomtest(self.changed, self.asked).proportion_ci()
        return low, high


def compare_repeated_answers(masker: MaskerResults) -> Repeats | None:
    """Compare the masker's first and second answers under the same settings. Returns None if it is asked only once."""
    audit = masker.audit
    record = audit.maskers[masker.position]
    if not record.second_answers:
        return None
    with audit.lock:
        second = second_detections(audit, masker.position)
        sentences = np.flatnonzero(second.attempted)
        targets, rows = audit.plan.targets.in_sentences(sentences)
        first_outcome, first_missed = masker.detections.judge(sentences[rows], targets, masker.settings)
        second_outcome, second_missed = second.judge(sentences[rows], targets, masker.settings)
    scored_twice = (first_outcome != UNSCORED) & (second_outcome != UNSCORED)
    return Repeats(
        planned=len(record.second_answers),
        asked=len(sentences),
        changed=len(np.unique(rows[first_outcome != second_outcome])),
        flipped=len(np.unique(rows[scored_twice & (first_missed != second_missed)])),
    )
