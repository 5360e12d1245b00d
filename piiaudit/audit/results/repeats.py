"""This module counts how often a sentence's outcome changed when the masker was asked a second time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from piiaudit.audit import audit_file
from piiaudit.audit.results.audit_results import MaskerResults
from piiaudit.audit.scoring.detections import Detections
from piiaudit.audit.setup import Settings
from piiaudit.engine import codec
from piiaudit.engine.stored import MaskerRecord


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
        second_detections = _second_detections(masker, record)
        sentences = np.flatnonzero(second_detections.attempted)
        first = _judgements(masker.detections, sentences, masker.settings)
        second = _judgements(second_detections, sentences, masker.settings)
    differs = first != second
    flipped = first["scored"] & second["scored"] & differs["hidden"]
    return Repeats(
        planned=len(record.second_answers),
        asked=len(sentences),
        changed=int(differs.any(axis=1).sum()),
        flipped=int(flipped.sum()),
    )


def _second_detections(masker: MaskerResults, record: MaskerRecord) -> Detections:
    """Read the second answers to those sentences that were answered both times."""
    first = masker.detections
    second = Detections(masker.audit.plan, masker.audit.layout, record.person_labels)
    try:
        answers = [
            (sentence, answer)
            for sentence, answer in record.second_answers.items()
            if answer and codec.is_answer(answer) and (first.scored[sentence] or sentence in first.replies)
        ]
        second.add(answers)
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise audit_file.damaged("This audit") from error
    return second


def _judgements(detections: Detections, sentences: np.ndarray, settings: Settings) -> pd.DataFrame:
    """Return a row of flags for each sentence, which between them tell all the outcomes apart."""
    by_person = detections.person_coverage(settings.count_labels)
    by_any = detections.any_label_coverage
    counted = by_person if settings.rule == "person" else by_any
    return pd.DataFrame(
        {
            "scored": detections.scored[sentences],
            "hidden": counted.whole_name_score[sentences] >= settings.threshold,
            "covered by any label": by_any.whole_name_score[sentences] >= settings.threshold,
            "partly covered": by_any.any_part_score[sentences] >= settings.threshold,
        }
    )
